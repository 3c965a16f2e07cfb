//! The values of static expressions: integers and fractions of any size.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use crate::ast::Op;

/// Far beyond any machine number, yet quick to compute with.
const MOST_BITS: u64 = 1 << 15;

/// A value of an enumeration is its position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Exact {
    Small(i64),
    /// Never one that `Small` could hold.
    Big(Box<BigRational>),
}

/// Why a static operation has no value.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Undefined {
    DivisionByZero,
    NegativeExponent,
    TooLarge,
}

impl From<BigRational> for Exact {
    fn from(value: BigRational) -> Exact {
        let small = value.is_integer().then(|| value.numer().to_i64()).flatten();
        small.map_or_else(|| Exact::Big(Box::new(value)), Exact::Small)
    }
}

impl From<bool> for Exact {
    fn from(value: bool) -> Exact {
        Exact::Small(value.into())
    }
}

impl Exact {
    pub(crate) const ZERO: Exact = Exact::Small(0);

    /// The value of a decimal or based literal, or what is wrong with it.
    pub(crate) fn of_literal(text: &[u8]) -> Result<Exact, &'static str> {
        if let Some(small) = str::from_utf8(text).ok().and_then(|text| text.parse().ok()) {
            return Ok(Exact::Small(small));
        }
        let text = String::from_utf8_lossy(text).replace('_', "").to_ascii_lowercase();
        let (base, mantissa, exponent) = match text.split('#').collect::<Vec<_>>()[..] {
            [base, mantissa, exponent] => (base, mantissa, exponent.trim_start_matches('e')),
            [decimal] => decimal.split_once('e').map_or(("10", decimal, ""), |(m, e)| ("10", m, e)),
            _ => return Err("this based number has no closing `#`"),
        };
        let base = base.parse().ok().filter(|base| (2..=16).contains(base));
        let base: u32 = base.ok_or("a number's base must be from 2 to 16")?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let too_large = "this number is too large, or has too many digits";
        let exponent: i32 =
            if exponent.is_empty() { 0 } else { exponent.parse().or(Err(too_large))? };
        if mantissa.len() as u64 > MOST_BITS {
            return Err(too_large);
        }
        let digits = BigInt::parse_bytes([whole, fraction].concat().as_bytes(), base);
        let digits =
            BigRational::from(digits.ok_or("this number has a digit that its base lacks")?);
        let scale = Exact::Small(base.into()).power(i64::from(exponent) - fraction.len() as i64);
        Ok((digits * scale.or(Err(too_large))?.fraction()).into())
    }

    /// None for an infinity.
    pub(crate) fn of_float(value: f64) -> Option<Exact> {
        BigRational::from_float(value).map(Exact::from)
    }

    pub(crate) fn to_i64(&self) -> Option<i64> {
        match self {
            Exact::Small(value) => Some(*value),
            Exact::Big(_) => None,
        }
    }

    pub(crate) fn is_integer(&self) -> bool {
        !matches!(self, Exact::Big(value) if !value.is_integer())
    }

    /// The nearest float of 32 or 64 bits.
    pub(crate) fn to_float(&self, bits: u32) -> f64 {
        let wide = self.fraction().to_f64().unwrap_or(f64::INFINITY);
        if bits == 64 {
            return wide;
        }
        // Rounding twice goes wrong where the first lands just between two floats, so step off
        // such a point toward the true value.
        let is_midway = wide.to_bits() & ((1 << 29) - 1) == 1 << 28;
        let unambiguous = match Exact::of_float(wide).filter(|_| is_midway).map(|w| self.cmp(&w)) {
            Some(Ordering::Less) => wide.next_down(),
            Some(Ordering::Greater) => wide.next_up(),
            _ => wide,
        };
        f64::from(unambiguous as f32)
    }

    /// The nearest integer, with halves going away from zero.
    pub(crate) fn round(&self) -> Exact {
        match self {
            Exact::Small(_) => self.clone(),
            Exact::Big(value) => value.round().into(),
        }
    }

    fn fraction(&self) -> BigRational {
        match self {
            Exact::Small(value) => BigInt::from(*value).into(),
            Exact::Big(value) => (**value).clone(),
        }
    }

    pub(crate) fn unary(&self, op: Op) -> Exact {
        match (op, self) {
            (Op::Not, _) => (*self == Exact::ZERO).into(),
            (Op::Abs, _) if *self >= Exact::ZERO => self.clone(),
            (Op::Minus | Op::Abs, &Exact::Small(value)) if value > i64::MIN => Exact::Small(-value),
            (Op::Minus | Op::Abs, _) => (-self.fraction()).into(),
            _ => self.clone(),
        }
    }

    pub(crate) fn binary(
        &self,
        op: Op,
        other: &Exact,
        is_integer: bool,
    ) -> Result<Exact, Undefined> {
        Ok(match op {
            Op::Equal => (self == other).into(),
            Op::NotEqual | Op::Xor => (self != other).into(),
            Op::Less => (self < other).into(),
            Op::LessEqual => (self <= other).into(),
            Op::Greater => (self > other).into(),
            Op::GreaterEqual => (self >= other).into(),
            Op::Min | Op::And | Op::AndThen => self.min(other).clone(),
            Op::Max | Op::Or | Op::OrElse => self.max(other).clone(),
            Op::Power if is_integer && *other < Exact::ZERO => {
                return Err(Undefined::NegativeExponent);
            }
            Op::Power => self.power(other.to_i64().ok_or(Undefined::TooLarge)?)?,
            Op::Divide | Op::Mod | Op::Rem if *other == Exact::ZERO => {
                return Err(Undefined::DivisionByZero);
            }
            _ => return self.arithmetic(op, other, is_integer),
        })
    }

    fn arithmetic(&self, op: Op, other: &Exact, is_integer: bool) -> Result<Exact, Undefined> {
        let quick = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| match op {
            Op::Plus => a.checked_add(b),
            Op::Minus => a.checked_sub(b),
            Op::Times => a.checked_mul(b),
            _ => None,
        });
        if let Some(result) = quick {
            return Ok(Exact::Small(result));
        }
        let (a, b) = (self.fraction(), other.fraction());
        let result = match op {
            Op::Plus => a + b,
            Op::Minus => a - b,
            Op::Times => a * b,
            Op::Divide if is_integer => (a / b).trunc(),
            Op::Divide => a / b,
            Op::Rem => a % b,
            _ => &a - (&a / &b).floor() * b,
        };
        if bits(&result) > MOST_BITS { Err(Undefined::TooLarge) } else { Ok(result.into()) }
    }

    fn power(&self, exponent: i64) -> Result<Exact, Undefined> {
        if *self == Exact::ZERO && exponent < 0 {
            return Err(Undefined::DivisionByZero);
        }
        let base = self.fraction();
        let size = (bits(&base) - 1).saturating_mul(exponent.unsigned_abs());
        let exponent = i32::try_from(exponent).ok().filter(|_| size <= MOST_BITS);
        Ok(base.pow(exponent.ok_or(Undefined::TooLarge)?).into())
    }
}

fn bits(value: &BigRational) -> u64 {
    value.numer().abs().bits().max(value.denom().bits())
}

impl Ord for Exact {
    fn cmp(&self, other: &Exact) -> Ordering {
        match (self, other) {
            (Exact::Small(a), Exact::Small(b)) => a.cmp(b),
            _ => self.fraction().cmp(&other.fraction()),
        }
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Exact) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Exact {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Exact::Small(value) => value.fmt(out),
            Exact::Big(value) if value.is_integer() && bits(value) <= 128 => value.fmt(out),
            Exact::Big(_) => write!(out, "{:?}", self.to_float(64)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn literal(text: &str) -> Exact {
        Exact::of_literal(text.as_bytes()).unwrap()
    }

    #[test]
    fn literals_are_exact_in_every_base() {
        assert_eq!(literal("16#F.8#E1"), Exact::Small(248));
        assert_eq!(literal("1_0e+2"), Exact::Small(1000));
        let hundredth = literal("0.1").binary(Op::Times, &literal("0.1"), false);
        assert_eq!(hundredth, Ok(literal("1.0E-2")));
        assert!(Exact::of_literal(b"2#12#").is_err() && Exact::of_literal(b"1e99999999").is_err());
    }

    #[test]
    fn a_float_is_rounded_only_once() {
        let above_midway = literal("1.000000059604644775390625000000001");
        assert_eq!(above_midway.to_float(32), f64::from(1f32.next_up()));
    }

    #[test]
    fn mod_follows_the_divisor_and_rem_the_dividend() {
        let (a, b) = (Exact::Small(-13), Exact::Small(5));
        let results = [Op::Mod, Op::Rem, Op::Divide].map(|op| a.binary(op, &b, true).unwrap());
        assert_eq!(results, [2, -3, -2].map(Exact::Small));
    }
}
