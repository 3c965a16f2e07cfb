//! The places of the flow graph, what is known of each, and the links between them.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::kinds::Kinds;
use crate::program::{Expr, Lambda, handles};

handles!(Slot, Class, LinkId);

impl Slot {
    /// The slot of all that is never reached.
    pub(super) const UNREACHED: Slot = Slot(0);
    /// All that any pair or vector holds, as an observer sees it.
    const EVERYTHING: Slot = Slot(1);
    /// The slots from this one on each hold one kind, for the constants to share.
    const FIRST_CONSTANT: u32 = 2;
}

impl Class {
    /// The pairs and vectors that an observer sees.
    const OBSERVED: Class = Class(0);
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Callee {
    #[default]
    None,
    One(Lambda),
    Many,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Fact {
    pub kinds: Kinds,
    pub callee: Callee,
    /// The class of its pairs and vectors.
    pub class: PackedOption<Class>,
}

impl From<Kinds> for Fact {
    fn from(kinds: Kinds) -> Fact {
        Fact { kinds, ..Fact::default() }
    }
}

/// A place in each pair or vector of a class.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    Car,
    Cdr,
    Element,
}

/// What follows once a slot has any of a link's kinds.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// Values of those kinds go on to another slot.
    Copy(Slot),
    /// The same, but what they hold is forgotten, so that meeting there ties them to nothing.
    Observe(Slot),
    /// A slot gets the kind with this index.
    Yield(Slot, u8),
    /// The second slot is a fixnum if the first may be one too.
    BothFixnums(Slot, Slot),
    Load(Cell, Slot),
    Store(Cell, Slot),
    /// An expression can run, and gives its value to a slot.
    Enter(Expr, Slot),
    /// The call with this number has a new operator.
    Call(u32),
}

#[derive(Clone, Copy)]
struct Link {
    kinds: Kinds,
    action: Action,
    next: PackedOption<LinkId>,
}

/// What the graph cannot settle by itself.
pub(super) enum Event {
    Enter(Expr, Slot),
    Call(u32, Callee),
    Escape(Lambda),
}

#[derive(Default)]
pub(super) struct Graph {
    pub facts: PrimaryMap<Slot, Fact>,
    first_link: SecondaryMap<Slot, PackedOption<LinkId>>,
    links: PrimaryMap<LinkId, Link>,
    cells: PrimaryMap<Class, [Slot; 3]>,
    /// The union-find forest of the classes.
    parents: PrimaryMap<Class, Class>,
    changed: Vec<Slot>,
    meetings: Vec<(Class, Class)>,
    events: Vec<Event>,
}

impl Graph {
    pub(super) fn new() -> Graph {
        let mut graph = Graph::default();
        graph.facts.extend([Fact::default(); 2]);
        graph.facts.extend(Kinds::ALL.each().map(Fact::from));
        graph.cells.push([Slot::EVERYTHING; 3]);
        graph.parents.push(Class::OBSERVED);
        graph
    }

    pub(super) fn slot(&mut self, fact: impl Into<Fact>) -> Slot {
        self.facts.push(fact.into())
    }

    /// The slot, which never changes, that holds exactly one kind.
    pub(super) fn constant(&self, kind: Kinds) -> Slot {
        Slot(Slot::FIRST_CONSTANT + kind.index() as u32)
    }

    pub(super) fn enter(&mut self, expr: Expr, to: Slot) {
        self.events.push(Event::Enter(expr, to));
    }

    /// A slot for the pairs or vectors of a new class, and the slots of their cells.
    pub(super) fn allocation(&mut self, kinds: Kinds) -> (Slot, [Slot; 3]) {
        let cells = [(); 3].map(|()| self.slot(Kinds::NONE));
        cells
            .into_iter()
            .for_each(|cell| self.link(cell, Kinds::ALL, Action::Observe(Slot::EVERYTHING)));
        self.parents.push(self.cells.next_key());
        let class = self.cells.push(cells).into();
        (self.slot(Fact { kinds, class, callee: Callee::None }), cells)
    }

    pub(super) fn copy(&mut self, from: Slot, to: Slot) {
        self.link(from, Kinds::ALL, Action::Copy(to));
    }

    pub(super) fn link(&mut self, from: Slot, kinds: Kinds, action: Action) {
        let is_constant = from.0 < Slot::FIRST_CONSTANT + u64::BITS && from != Slot::EVERYTHING;
        if !kinds.is_empty() && !self.fire(from, kinds, action) && !is_constant {
            let next = self.first_link[from];
            self.first_link[from] = self.links.push(Link { kinds, action, next }).into();
        }
    }

    /// Goes on to the next event; none at the fixed point.
    pub(super) fn next_event(&mut self) -> Option<Event> {
        while self.events.is_empty() {
            if let Some((first, second)) = self.meetings.pop() {
                self.unite(first, second);
                continue;
            }
            let slot = self.changed.pop()?;
            let mut next = self.first_link[slot];
            while let Some(id) = next.expand() {
                let link = self.links[id];
                if self.fire(slot, link.kinds, link.action) {
                    self.links[id].kinds = Kinds::NONE;
                }
                next = link.next;
            }
        }
        self.events.pop()
    }

    /// Tells whether the link has done all that it ever can.
    fn fire(&mut self, from: Slot, kinds: Kinds, action: Action) -> bool {
        let mut fact = self.facts[from];
        fact.kinds = fact.kinds & kinds;
        if fact.kinds.is_empty() {
            return false;
        }
        let class = fact.class.expand().filter(|_| fact.kinds.meets(Kinds::CONTAINERS));
        let callee = if fact.kinds.meets(Kinds::PROCEDURE) { fact.callee } else { Callee::None };
        match action {
            Action::Copy(to) => {
                self.join(to, Fact { kinds: fact.kinds, callee, class: class.into() })
            }
            Action::Observe(to) => self.join(
                to,
                Fact { class: class.and(Some(Class::OBSERVED)).into(), ..fact.kinds.into() },
            ),
            Action::Yield(to, kind) => self.join(to, Kinds::from_index(kind).into()),
            Action::BothFixnums(other, to) => {
                self.join(to, (self.facts[other].kinds & Kinds::FIXNUM).into())
            }
            Action::Load(cell, to) => {
                self.copy(self.cells[class.expect("a container has one")][cell as usize], to)
            }
            Action::Store(cell, value) => {
                self.copy(value, self.cells[class.expect("a container has one")][cell as usize])
            }
            Action::Enter(expr, to) => self.enter(expr, to),
            Action::Call(call) => self.events.push(Event::Call(call, callee)),
        }
        !matches!(action, Action::Copy(_) | Action::Observe(_) | Action::Call(_))
    }

    pub(super) fn join(&mut self, slot: Slot, new: Fact) {
        let old = self.facts[slot];
        let callee = match (old.callee, new.callee) {
            (only, Callee::None) | (Callee::None, only) => only,
            (first, second) if first == second => first,
            (first, second) => {
                for callee in [first, second] {
                    if let Callee::One(lambda) = callee {
                        self.events.push(Event::Escape(lambda));
                    }
                }
                Callee::Many
            }
        };
        self.meetings.extend(old.class.expand().zip(new.class.expand()).filter(|(a, b)| a != b));
        let class = if old.class.is_some() { old.class } else { new.class };
        let joined = Fact { kinds: old.kinds | new.kinds, callee, class };
        if joined != old {
            self.facts[slot] = joined;
            self.changed.push(slot);
        }
    }

    fn unite(&mut self, first: Class, second: Class) {
        let (first, second) = (self.root(first), self.root(second));
        if first != second {
            self.parents[second] = first;
            for (one, other) in self.cells[first].into_iter().zip(self.cells[second]) {
                self.copy(one, other);
                self.copy(other, one);
            }
        }
    }

    fn root(&mut self, mut class: Class) -> Class {
        while self.parents[class] != class {
            self.parents[class] = self.parents[self.parents[class]];
            class = self.parents[class];
        }
        class
    }
}
