//! The classes that have objects. Each meets every virtual call, whichever of the two is found
//! first, and wakes the handlers that catch it.

use super::Walk;
use crate::program::{ClassId, MethodId};

impl Walk<'_, '_> {
    pub(super) fn has_objects(&self, class: ClassId) -> bool {
        self.found.instantiated.iter().any(|&other| self.program.is_subtype(other, class))
    }

    pub(super) fn dispatch(&mut self, receiver: ClassId, method: MethodId) -> usize {
        if let Some(index) = self.found.dispatches.get_index_of(&(receiver, method)) {
            return index;
        }
        let (index, _) = self.found.dispatches.insert_full((receiver, method), vec![]);
        for class in 0..self.found.instantiated.len() {
            self.meet(index, self.found.instantiated[class]);
        }
        index
    }

    pub(super) fn instantiate(&mut self, class: ClassId) {
        if !self.found.instantiated.insert(class) {
            return;
        }
        self.needs_exceptions |= self.program.is_throwable(class);
        self.found.arrays.extend(self.program.classes[class].is_array().then_some(class));
        (0..self.found.dispatches.len()).for_each(|dispatch| self.meet(dispatch, class));
        let catches = |handler: &mut (ClassId, _, _)| self.program.is_subtype(class, handler.0);
        let woken = self.idle_handlers.extract_if(.., catches);
        self.pending.extend(woken.map(|(_, method, at)| (method, at)));
    }

    fn meet(&mut self, dispatch: usize, class: ClassId) {
        let (&(receiver, method), _) =
            self.found.dispatches.get_index(dispatch).expect("it is one");
        if !self.program.is_subtype(class, receiver) {
            return;
        }
        if let Some(target) = self.program.select(class, method) {
            self.found.dispatches[dispatch].push((class, target));
            return self.reach(target);
        }
        let (class, wanted) = (self.program.name(class), self.program.method(method));
        let cause = format!("`{class}` has no code for `{}{}`", wanted.name, wanted.descriptor);
        self.program.refuse(method, None, cause);
    }
}
