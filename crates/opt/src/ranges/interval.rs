//! Intervals of signed integers, and what each operation makes of them.

use lectern_ir::{Opcode, Type};

/// Both ends belong to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Default for Interval {
    fn default() -> Interval {
        Interval::of(Type::I64)
    }
}

impl Interval {
    pub(super) const fn new(low: i64, high: i64) -> Interval {
        Interval { low, high }
    }

    pub(super) const fn point(value: i64) -> Interval {
        Interval::new(value, value)
    }

    /// Every value of a type.
    #[inline]
    pub(super) const fn of(ty: Type) -> Interval {
        match ty {
            Type::Bool => Interval::new(0, 1),
            Type::I32 => Interval::new(i32::MIN as i64, i32::MAX as i64),
            _ => Interval::new(i64::MIN, i64::MAX),
        }
    }

    /// Every value of an integer with this many bits.
    pub(super) fn narrow(bits: u32, signed: bool) -> Interval {
        let low = if signed { -1 << (bits - 1) } else { 0 };
        Interval::new(low, low + (1 << bits) - 1)
    }

    pub(super) fn is_natural(self) -> bool {
        self.low >= 0
    }

    /// Intervals that do not meet describe code that never runs, where either will do.
    #[inline]
    pub(super) fn meet(self, other: Interval) -> Interval {
        let both = Interval::new(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { other }
    }

    pub(super) fn join(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// None if it would leave the type.
    #[inline]
    pub(super) fn shifted(self, by: i64, ty: Type) -> Option<Interval> {
        Interval::new(self.low.checked_add(by)?, self.high.checked_add(by)?).within(ty)
    }

    fn within(self, ty: Type) -> Option<Interval> {
        Interval::of(ty).contains(self).then_some(self)
    }

    pub(super) fn contains(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The results of an operation that is monotonic in each operand.
    fn corners(self, other: Interval, apply: impl Fn(i64, i64) -> Option<i64>) -> Option<Interval> {
        let row = |a| {
            Some(Interval::point(apply(a, other.low)?).join(Interval::point(apply(a, other.high)?)))
        };
        Some(row(self.low)?.join(row(self.high)?))
    }
}

/// The results of a binary operation. None if nothing is known, and for a sum, difference or product
/// exactly if it may wrap.
pub(super) fn binary(op: Opcode, ty: Type, a: Interval, b: Interval) -> Option<Interval> {
    let count = (b.low == b.high).then_some(b.low as u32 & (ty.bits() - 1));
    let result = match op {
        Opcode::Add => Interval::new(a.low.checked_add(b.low)?, a.high.checked_add(b.high)?),
        Opcode::Sub => Interval::new(a.low.checked_sub(b.high)?, a.high.checked_sub(b.low)?),
        Opcode::Mul => a.corners(b, i64::checked_mul)?,
        Opcode::Shl => a.corners(
            Interval::point(1i64.checked_shl(count?).filter(|&by| by > 0)?),
            i64::checked_mul,
        )?,
        Opcode::Sar | Opcode::SarExact => Interval::new(a.low >> count?, a.high >> count?),
        Opcode::Shr if a.is_natural() => {
            count.map_or(Interval::new(0, a.high), |by| Interval::new(a.low >> by, a.high >> by))
        }
        Opcode::Shr => Interval::new(0, Interval::of(ty).high >> count?.checked_sub(1)?),
        // The divisor is not zero.
        Opcode::Div if b.is_natural() => {
            a.corners(Interval::new(b.low.max(1), b.high.max(1)), i64::checked_div)?
        }
        Opcode::UDiv if a.is_natural() && b.is_natural() => return binary(Opcode::Div, ty, a, b),
        Opcode::Rem => {
            let most = (b.low.unsigned_abs().max(b.high.unsigned_abs()).max(1) - 1) as i64;
            Interval::new(a.low.clamp(-most, 0), a.high.clamp(0, most))
        }
        Opcode::URem if b.is_natural() => Interval::new(0, b.high.max(1) - 1),
        Opcode::And => Interval::new(
            0,
            [a, b].iter().filter(|side| side.is_natural()).map(|side| side.high).min()?,
        ),
        Opcode::Or | Opcode::Xor if a.is_natural() && b.is_natural() => {
            Interval::new(0, i64::MAX >> ((a.high | b.high).leading_zeros() - 1))
        }
        _ => return None,
    };
    result.within(ty)
}

/// The results of a checked sum, difference or product that may fail.
pub(super) fn saturated(op: Opcode, ty: Type, a: Interval, b: Interval) -> Interval {
    let apply = |a: i64, b: i64| match op {
        Opcode::Add => Some(a.saturating_add(b)),
        Opcode::Sub => Some(a.saturating_sub(b)),
        _ => Some(a.saturating_mul(b)),
    };
    a.corners(b, apply).unwrap_or_default().meet(Interval::of(ty))
}

/// The results of a conversion between integers, or from a boolean.
pub(super) fn conversion(op: Opcode, a: Interval) -> Option<Interval> {
    let kept_within = |limits: Interval| if limits.contains(a) { a } else { limits };
    match op {
        Opcode::Sext => Some(a),
        Opcode::Zext => Some(kept_within(Interval::narrow(32, false))),
        Opcode::Trunc => a.within(Type::I32),
        Opcode::Sext8 => Some(kept_within(Interval::narrow(8, true))),
        Opcode::Sext16 => Some(kept_within(Interval::narrow(16, true))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use lectern_ir::eval;

    use super::*;

    #[test]
    fn every_result_is_inside() {
        use Opcode::*;
        for ty in [Type::I32, Type::I64] {
            let Interval { low, high } = Interval::of(ty);
            let points = [low, low + 1, -70, -2, -1, 0, 1, 2, 31, 63, 70, high / 2, high - 1, high];
            let spans =
                || (0..points.len()).flat_map(|from| (from..points.len()).map(move |to| from..=to));
            let interval = |span: &[i64]| Interval::new(span[0], span[span.len() - 1]);
            for op in [Add, Sub, Mul, Shl, Sar, Shr, Div, UDiv, Rem, URem, And, Or, Xor] {
                for (a, b) in spans().flat_map(|a| spans().map(move |b| (a.clone(), b))) {
                    let (a, b) = (&points[a], &points[b]);
                    let Some(claim) = binary(op, ty, interval(a), interval(b)) else { continue };
                    for (&x, &y) in a.iter().flat_map(|x| b.iter().map(move |y| (x, y))) {
                        let is_inside = |result| (claim.low..=claim.high).contains(&result);
                        assert!(eval::binary(op, ty, x, y).is_none_or(is_inside), "{op:?} {x} {y}");
                    }
                }
            }
        }
    }
}
