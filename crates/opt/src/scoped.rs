//! A table that follows a walk of the dominator tree: what a block sets is seen by the blocks that
//! it dominates, and by no others.

use std::ops::Index;

use cranelift_entity::{EntityRef, SecondaryMap};

pub(crate) struct ScopedMap<K: EntityRef, V: Clone> {
    current: SecondaryMap<K, V>,
    /// What each change overwrote.
    undo: Vec<(K, V)>,
    /// The length of `undo` at the start of each open scope.
    marks: Vec<usize>,
}

impl<K: EntityRef, V: Clone + Default> Default for ScopedMap<K, V> {
    fn default() -> Self {
        ScopedMap { current: SecondaryMap::new(), undo: vec![], marks: vec![] }
    }
}

impl<K: EntityRef, V: Clone> ScopedMap<K, V> {
    /// Forgets everything, and makes room for this many keys.
    pub(crate) fn reset(&mut self, keys: usize) {
        self.current.clear();
        self.current.resize(keys);
        self.undo.clear();
        self.marks.clear();
    }

    /// Closes the scopes at this depth and below, and opens a new one there.
    pub(crate) fn enter(&mut self, depth: u32) {
        if let Some(&mark) = self.marks.get(depth as usize) {
            self.marks.truncate(depth as usize);
            for (key, old) in self.undo.drain(mark..).rev() {
                self.current[key] = old;
            }
        }
        self.marks.push(self.undo.len());
    }

    #[inline]
    pub(crate) fn set(&mut self, key: K, value: V) {
        self.undo.push((key, std::mem::replace(&mut self.current[key], value)));
    }

    /// The entry of a key that no open scope has set, for a change that outlives them all.
    #[inline]
    pub(crate) fn lasting(&mut self, key: K) -> &mut V {
        &mut self.current[key]
    }
}

impl<K: EntityRef, V: Clone> Index<K> for ScopedMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        &self.current[key]
    }
}
