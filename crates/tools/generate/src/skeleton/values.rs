//! Constants and indexes, drawn mostly from where compilers go wrong.

use super::Dice;

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) low: i64,
    pub(crate) high: i64,
}

impl Interval {
    pub(crate) fn new(low: i64, high: i64) -> Self {
        Interval { low, high }
    }

    /// The values of a two's complement integer.
    pub(crate) fn signed(bits: u32) -> Self {
        Interval::new(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits))
    }

    pub(crate) fn count(self) -> i64 {
        self.high - self.low + 1
    }

    pub(crate) fn contains(self, inner: Interval) -> bool {
        self.low <= inner.low && inner.high <= self.high
    }

    /// One of its values, often an end.
    pub(crate) fn sample(self, dice: &mut Dice) -> i64 {
        match dice.below(5) {
            0 => self.low,
            1 => self.high,
            _ => dice.between(self.low, self.high),
        }
    }
}

/// A signed integer of so many bits: mostly small, or else beside a power of two or a limit.
pub(crate) fn integer(dice: &mut Dice, bits: u32) -> i64 {
    let all = Interval::signed(bits);
    let value = match dice.below(20) {
        0..=8 => dice.between(0, 12),
        9..=11 => dice.between(-12, -1),
        12..=14 => dice.between(-300, 1000),
        15..=17 => boundary(dice, bits),
        _ => dice.between(all.low, all.high),
    };
    value.clamp(all.low, all.high)
}

/// An integer where some encoding or type ends.
pub(crate) fn boundary(dice: &mut Dice, bits: u32) -> i64 {
    let any = dice.below(bits as usize) as u32;
    let power = dice.pick(&[7, 8, 15, 16, 31, 32, any, any, bits - 1, bits - 1]).min(bits - 1);
    let value = (dice.pick(&[1, 1, -1]) << power) + i128::from(dice.between(-1, 1));
    let all = Interval::signed(bits);
    value.clamp(all.low.into(), all.high.into()) as i64
}

/// A constant to divide by, which is not 0 or -1.
pub(crate) fn divisor(dice: &mut Dice, bits: u32) -> i64 {
    let value = match dice.below(8) {
        0..=3 => dice.between(2, 13),
        4 => 1 << dice.between(1, 10),
        5 => dice.pick(&[100, 641, 1000, 10_007, 65_537, 1_000_000_007]),
        6 => -dice.between(2, 16),
        _ => boundary(dice, bits),
    };
    let all = Interval::signed(bits);
    if matches!(value, -1 | 0) { 1 } else { value.clamp(all.low, all.high) }
}

/// The length of an array: mostly short, or around where unrolling and bulk moves begin.
pub(crate) fn length(dice: &mut Dice) -> i64 {
    match dice.below(4) {
        0 => dice.between(1, 5),
        1 => dice.between(6, 17),
        2 => dice.pick(&[8, 16, 31, 32, 33]),
        _ => dice.between(18, 100),
    }
}

/// A real literal from 0.125 to below 100, with digits on both sides of its point.
pub(crate) fn real(dice: &mut Dice) -> String {
    match dice.below(3) {
        0 => dice.pick(&["0.125", "0.25", "0.5", "1.0", "1.5", "2.0", "3.0", "10.0"]).into(),
        1 => format!("{}.{}", dice.below(10), dice.between(2, 9)),
        _ => format!("{}.{:02}", dice.between(1, 99), dice.below(100)),
    }
}

/// The text of a string, which needs no escape in any language.
pub(crate) fn word(dice: &mut Dice) -> &'static str {
    dice.pick(&[
        "north",
        "south",
        "east",
        "west",
        "dawn",
        "dusk",
        "Rain",
        "snow",
        "a",
        "ab",
        "abc",
        "Z",
        "two words",
        "x = 1;",
        "if",
        "42",
        "",
    ])
}

/// An index `scale * counter + offset` that stays within `bounds`, and often reaches one of them.
/// The text is a sum or a difference.
pub(crate) fn affine_index(
    dice: &mut Dice,
    counter: &str,
    values: Interval,
    bounds: Interval,
) -> Option<String> {
    let scale = dice.pick(&[1, 1, 1, 1, 1, -1, 2, 3]);
    let (one, other) = (values.low.checked_mul(scale)?, values.high.checked_mul(scale)?);
    let offsets = Interval::new(bounds.low - one.min(other), bounds.high - one.max(other));
    if offsets.count() < 1 || one.abs().max(other.abs()) > 1 << 30 {
        return None;
    }
    let plain = (offsets.low..=offsets.high).contains(&0) && dice.chance(50);
    let offset = if plain { 0 } else { offsets.sample(dice) };
    let term = if scale > 1 { format!("{scale} * {counter}") } else { counter.into() };
    Some(match (scale, offset) {
        (-1, _) => format!("{offset} - {term}"),
        (_, 0) => term,
        (_, 1..) => format!("{term} + {offset}"),
        _ => format!("{term} - {}", -offset),
    })
}
