//! A symbol table for block-structured languages, with every operation in constant time.

use string_interner::Symbol;

use crate::Name;

/// A stack of bindings, each linked to the one that it hides.
pub struct Scopes<T> {
    bindings: Vec<Binding<T>>,
    /// For each name, where its innermost binding stands.
    innermost: Vec<Option<u32>>,
    /// Where each open scope's bindings start. The outermost scope is always open.
    starts: Vec<usize>,
}

struct Binding<T> {
    name: Name,
    meaning: T,
    hidden: Option<u32>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Scopes { bindings: vec![], innermost: vec![], starts: vec![] }
    }
}

impl<T> Scopes<T> {
    pub fn open(&mut self) {
        self.starts.push(self.bindings.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().expect("a scope is open");
        for binding in self.bindings.drain(start..).rev() {
            self.innermost[binding.name.to_usize()] = binding.hidden;
        }
    }

    /// How many scopes are open inside the outermost one.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    /// Binds a name in the innermost scope, hiding any earlier binding of it.
    pub fn declare(&mut self, name: Name, meaning: T) {
        if self.innermost.len() <= name.to_usize() {
            self.innermost.resize(name.to_usize() + 1, None);
        }
        let hidden = self.innermost[name.to_usize()].replace(self.bindings.len() as u32);
        self.bindings.push(Binding { name, meaning, hidden });
    }

    pub fn lookup(&self, name: Name) -> Option<&T> {
        Some(&self.bindings[self.position(name)?].meaning)
    }

    /// What the name means in the innermost scope alone.
    pub fn lookup_here(&self, name: Name) -> Option<&T> {
        let start = self.starts.last().copied().unwrap_or(0);
        Some(&self.bindings[self.position(name).filter(|&at| at >= start)?].meaning)
    }

    /// The names of all open scopes, for suggestions.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.bindings.iter().map(|binding| binding.name)
    }

    fn position(&self, name: Name) -> Option<usize> {
        Some((*self.innermost.get(name.to_usize())?)? as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_name_hides_an_outer_one_until_its_scope_closes() {
        let x = crate::Names::default().intern("x");
        let mut scopes = Scopes::default();
        scopes.declare(x, 1);
        scopes.open();
        assert_eq!((scopes.lookup(x), scopes.lookup_here(x)), (Some(&1), None));
        scopes.declare(x, 2);
        assert_eq!(scopes.lookup_here(x), Some(&2));
        scopes.close();
        assert_eq!(scopes.lookup_here(x), Some(&1));
    }
}
