//! A processor's registers and calling convention.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u8);

/// Registers of different classes never stand in for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);

    pub const fn of(mut regs: &[Reg]) -> RegSet {
        let mut bits = 0;
        while let [reg, rest @ ..] = regs {
            (bits, regs) = (bits | 1 << reg.0, rest);
        }
        RegSet(bits)
    }

    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Reg> {
        (0..(u64::BITS - self.0.leading_zeros()) as u8)
            .map(Reg)
            .filter(move |&reg| self.contains(reg))
    }
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> RegSet {
        RegSet(1 << reg.0)
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;

    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl<R: Into<RegSet>> BitOr<R> for RegSet {
    type Output = RegSet;

    fn bitor(self, other: R) -> RegSet {
        RegSet(self.0 | other.into().0)
    }
}

impl<R: Into<RegSet>> Sub<R> for RegSet {
    type Output = RegSet;

    fn sub(self, other: R) -> RegSet {
        RegSet(self.0 & !other.into().0)
    }
}

impl<R: Into<RegSet>> BitOrAssign<R> for RegSet {
    fn bitor_assign(&mut self, other: R) {
        *self = *self | other;
    }
}

impl<R: Into<RegSet>> SubAssign<R> for RegSet {
    fn sub_assign(&mut self, other: R) {
        *self = *self - other;
    }
}

/// The arrays are indexed by [`Class`].
#[derive(Clone, Debug)]
pub struct Registers {
    /// Those that the allocator may use, in order of preference. A target keeps one more of each
    /// class to itself, so that it can move anything anywhere.
    pub allocatable: [Vec<Reg>; 2],
    pub callee_saved: RegSet,
    pub arguments: [&'static [Reg]; 2],
    pub result: [Reg; 2],
}

impl Registers {
    pub(crate) fn sets(&self) -> [RegSet; 2] {
        self.allocatable.each_ref().map(|regs| RegSet::of(regs))
    }

    pub fn argument_places(&self) -> ArgumentPlaces {
        ArgumentPlaces { registers: self.arguments, counts: [0; 2], overflow: 0 }
    }
}

/// Where an argument travels. Those that find no register go through a static area rather than the
/// stack, so that a tail call may have any number of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passed {
    In(Reg),
    Overflow(u32),
}

/// Hands out the places of one call's arguments in turn.
pub struct ArgumentPlaces {
    registers: [&'static [Reg]; 2],
    counts: [usize; 2],
    overflow: u32,
}

impl ArgumentPlaces {
    pub fn take(&mut self, class: Class) -> Passed {
        let reg = self.registers[class as usize].get(self.counts[class as usize]);
        self.counts[class as usize] += 1;
        self.overflow += u32::from(reg.is_none());
        reg.map_or_else(|| Passed::Overflow(self.overflow - 1), |&reg| Passed::In(reg))
    }
}

/// Carries out `(to, from)` moves as if all at once, breaking each cycle with a scratch register.
pub fn shuffle(
    moves: &mut Vec<(Reg, Reg)>,
    scratch: impl Fn(Reg) -> Reg,
    mut emit: impl FnMut(Reg, Reg),
) {
    moves.retain(|(to, from)| to != from);
    while let Some(&(first, _)) = moves.first() {
        match moves.iter().position(|&(to, _)| moves.iter().all(|&(_, from)| from != to)) {
            Some(free) => {
                let (to, from) = moves.remove(free);
                emit(to, from);
            }
            None => {
                emit(scratch(first), first);
                moves
                    .iter_mut()
                    .filter(|(_, from)| *from == first)
                    .for_each(|m| m.1 = scratch(first));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shuffle_of_four_registers_is_parallel() {
        for choice in 0..256 {
            let sources = [0, 2, 4, 6].map(|shift| (choice >> shift & 3) as u8);
            let mut moves = (0..4).map(|to| (Reg(to), Reg(sources[to as usize]))).collect();
            let mut held = [0, 1, 2, 3, 9];
            shuffle(&mut moves, |_| Reg(4), |to, from| held[to.0 as usize] = held[from.0 as usize]);
            assert_eq!(held[..4], sources);
        }
    }
}
