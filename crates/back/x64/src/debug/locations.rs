//! From what the machine layer knows at each point to a list of locations for each variable.
//!
//! A variable may have been moved into a frame record, and either may have been split into parts.
//! So each local is taken as a run of bytes in a *root*, and a variable is put together from the
//! locals of its root that hold its bytes.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::{Decls, Function, Local, Opcode};
use lectern_machine::{Constant, Knowledge, Loc, Reg, Whereabouts};

use crate::emit::{Emitter, Frame};

/// Offsets are from the canonical frame address, which is just above the return address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    /// Its own memory in the frame.
    Home(i64),
    /// A slot that has a copy of its value for now.
    Slot(i64),
    Register(Reg),
    Constant(Constant),
    /// Its value is this address in the frame.
    FrameAddress(i64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Piece {
    /// From the start of the variable.
    pub offset: u64,
    pub size: u64,
    pub location: Location,
}

#[derive(Clone)]
pub(crate) struct Stretch {
    pub code: Range<u32>,
    /// In order of offset.
    pub pieces: Vec<Piece>,
}

/// What stays the same all through a function.
pub(super) struct Variables {
    /// By local: its root, and its bytes there.
    extents: Vec<(Local, Range<u64>)>,
    homes: Vec<Option<i64>>,
    /// By root: its locals that are variables, and those that have homes.
    variables: SecondaryMap<Local, Vec<Local>>,
    residents: SecondaryMap<Local, Vec<Local>>,
    stack_pointer: i64,
}

impl Variables {
    pub(super) fn new(
        function: &Function,
        decls: &Decls,
        emitter: &Emitter,
        frame: &Frame,
    ) -> Variables {
        let stack_pointer = -8 - i64::from(frame.size);
        let (mut variables, mut residents) =
            (SecondaryMap::<_, Vec<_>>::new(), SecondaryMap::<_, Vec<_>>::new());
        let (mut extents, mut homes) = (vec![], vec![]);
        for (local, data) in &function.locals {
            let (mut root, mut start) = (local, 0);
            while let Some((whole, offset)) = function.locals[root].debug.within {
                (root, start) = (whole, start + u64::from(offset));
            }
            extents.push((root, start..start + decls.types.size_of(data.shape)));
            let home = emitter.local_offsets[local].map(|offset| stack_pointer + i64::from(offset));
            homes.push(home);
            variables[root].extend(data.debug.ty.map(|_| local));
            residents[root].extend(home.map(|_| local));
        }
        Variables { extents, homes, variables, residents, stack_pointer }
    }

    fn location(&self, at: Whereabouts) -> Option<Location> {
        Some(match at {
            Whereabouts::At(Loc::Reg(reg)) => Location::Register(reg),
            Whereabouts::At(Loc::Slot(slot)) => {
                Location::Slot(self.stack_pointer + 8 * i64::from(slot))
            }
            Whereabouts::At(Loc::Const(_)) => return None,
            Whereabouts::Constant(Constant::Address { op: Opcode::Local, index, offset }) => {
                Location::FrameAddress(self.homes[index as usize]? + i64::from(offset))
            }
            Whereabouts::Constant(constant) => Location::Constant(constant),
        })
    }

    fn pieces(&self, variable: Local, bound: &[(Local, Whereabouts)]) -> Vec<Piece> {
        let (root, wanted) = &self.extents[variable.index()];
        let homes = self.residents[*root]
            .iter()
            .map(|&it| (it, self.homes[it.index()].map(Location::Home)));
        let values = bound.iter().map(|&(local, at)| (local, self.location(at)));
        let piece = |(local, location): (Local, Option<Location>)| {
            let (own_root, held) = &self.extents[local.index()];
            let common = held.start.max(wanted.start)..held.end.min(wanted.end);
            let location = match location.filter(|_| own_root == root && !common.is_empty())? {
                Location::Home(at) => Location::Home(at + (common.start - held.start) as i64),
                other => other,
            };
            Some(Piece {
                offset: common.start - wanted.start,
                size: common.end - common.start,
                location,
            })
        };
        let mut pieces: Vec<Piece> = homes.chain(values).filter_map(piece).collect();
        pieces.sort_by_key(|piece| piece.offset);
        pieces.dedup_by(|next, last| next.offset < last.offset + last.size);
        pieces
    }
}

/// Collects the changes along a run of code.
pub(super) struct Timeline<'a> {
    variables: &'a Variables,
    declared: Vec<u64>,
    bound: Vec<(Local, Whereabouts)>,
    /// By local. The last stretch is still open if it ends at `u32::MAX`.
    stretches: Vec<Vec<Stretch>>,
}

impl<'a> Timeline<'a> {
    pub(super) fn new(variables: &'a Variables) -> Self {
        let count = variables.extents.len();
        Timeline {
            variables,
            declared: vec![0; count.div_ceil(64)],
            bound: vec![],
            stretches: vec![vec![]; count],
        }
    }

    /// From this offset on, this is what is known.
    pub(super) fn note(&mut self, offset: u32, known: &Knowledge) {
        let mut changed: Vec<Local> = vec![];
        for (index, word) in self.declared.iter_mut().enumerate() {
            let now = known.declared.get(index).copied().unwrap_or(0);
            let mut flipped = std::mem::replace(word, now) ^ now;
            while flipped != 0 {
                changed.push(Local::new(index * 64 + flipped.trailing_zeros() as usize));
                flipped &= flipped - 1;
            }
        }
        if !known.variables().eq(self.bound.iter().copied()) {
            let before = std::mem::replace(&mut self.bound, known.variables().collect());
            let gone = before.iter().filter(|fact| !self.bound.contains(fact));
            for (local, _) in gone.chain(self.bound.iter().filter(|fact| !before.contains(fact))) {
                changed.extend(&self.variables.variables[self.variables.extents[local.index()].0]);
            }
        }
        for variable in changed {
            let is_declared =
                self.declared[variable.index() / 64] >> (variable.index() % 64) & 1 != 0;
            let pieces =
                if is_declared { self.variables.pieces(variable, &self.bound) } else { vec![] };
            let stretches = &mut self.stretches[variable.index()];
            close(stretches, offset);
            if !pieces.is_empty() {
                join(stretches, [Stretch { code: offset..u32::MAX, pieces }]);
            }
        }
    }

    pub(super) fn end(mut self, offset: u32) -> Vec<Vec<Stretch>> {
        self.stretches.iter_mut().for_each(|stretches| close(stretches, offset));
        self.stretches
    }
}

fn close(stretches: &mut Vec<Stretch>, offset: u32) {
    if let Some(last) = stretches.last_mut() {
        last.code.end = last.code.end.min(offset);
    }
    stretches.pop_if(|last| last.code.is_empty());
}

/// Appends stretches, making one of two that touch and agree.
pub(super) fn join(stretches: &mut Vec<Stretch>, more: impl IntoIterator<Item = Stretch>) {
    for next in more {
        match stretches.last_mut() {
            Some(last) if last.code.end == next.code.start && last.pieces == next.pieces => {
                last.code.end = next.code.end
            }
            _ => stretches.push(next),
        }
    }
}
