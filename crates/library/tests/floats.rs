//! Reading and printing floating numbers, held to Rust's own.

use std::fmt::{Display, LowerExp};
use std::str::FromStr;

use fastrand::Rng;
use lectern_interp::Environment;
use lectern_source::{Diagnostics, Sources};

/// What a program prints that reads each numeral as a `ty` and writes it back.
fn echo(ty: &str, numerals: &[String]) -> Vec<String> {
    let text = format!("int main() {{ {ty} x; while (cin >> x) cout << x << endl; }}");
    let (sources, mut module) =
        (Sources::single("echo.cmm", text), lectern_library::declarations());
    lectern_cmm::compile(
        &sources,
        &mut module,
        lectern_cmm::Mode::Program,
        &mut Diagnostics::default(),
    );
    lectern_ir::analysis::reach(&mut module, lectern_library::body);
    let (input, mut output) = (numerals.join("\n"), vec![]);
    let environment = Environment {
        input: &mut input.as_bytes(),
        output: &mut output,
        errors: &mut vec![],
        arguments: &[],
    };
    assert_eq!(lectern_interp::run(&module, environment, &Default::default()).unwrap(), 0);
    String::from_utf8(output).unwrap().lines().map(String::from).collect()
}

trait Float: Copy + PartialEq + Display + LowerExp + FromStr + Into<f64> {}
impl Float for f32 {}
impl Float for f64 {}

/// Java's text: of the fewest digits that identify the number, but two at least, the nearest.
fn java_text<F: Float>(value: F) -> String {
    let shortest = format!("{value:e}");
    let count =
        shortest.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count();
    let nearest = format!("{value:.*e}", count.max(2) - 1);
    let chosen = if nearest.parse().ok() == Some(value) { nearest } else { shortest };
    let (digits, exponent) = chosen.split_once('e').unwrap();
    if (-3..7).contains(&exponent.parse::<i32>().unwrap()) {
        let (sign, digits) = digits.split_at(digits.starts_with('-').into());
        let (digits, point) = (digits.replace('.', ""), exponent.parse::<i32>().unwrap() + 4);
        let padded = format!("000{digits}0000000");
        let (whole, fraction) = padded.split_at(point as usize);
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        return format!("{sign}{whole:0>1}.{fraction:0<1}");
    }
    format!("{digits}E{exponent}")
}

fn agrees<F: Float>(ty: &str, numerals: impl Iterator<Item = String>) {
    let parse = |numeral: String| Some((numeral.parse::<F>().ok()?, numeral));
    let (values, numerals): (Vec<F>, Vec<String>) =
        numerals.filter_map(parse).filter(|&(value, _)| value.into().is_finite()).unzip();
    let printed = echo(ty, &numerals);
    for ((numeral, value), text) in numerals.iter().zip(values).zip(&printed) {
        assert_eq!(*text, java_text(value), "{ty} {numeral}");
    }
    assert_eq!(printed.len(), numerals.len(), "{:?} is refused", numerals.get(printed.len()));
}

#[test]
fn random_bits() {
    let mut random = Rng::with_seed(1);
    agrees::<f32>("float", (0..30_000).map(|_| format!("{:e}", f32::from_bits(random.u32(..)))));
    agrees::<f64>("double", (0..20_000).map(|_| format!("{:e}", f64::from_bits(random.u64(..)))));
}

#[test]
fn random_numerals() {
    let mut random = Rng::with_seed(2);
    let mut numeral = |range: i32| {
        let mut digits =
            |most| (0..random.usize(1..most)).map(|_| random.digit(10)).collect::<String>();
        format!("{}.{}e{}", digits(8), digits(25), random.i32(-range..range))
    };
    for range in [8, 60, 350] {
        agrees::<f32>("float", (0..4_000).map(|_| numeral(range)));
        agrees::<f64>("double", (0..4_000).map(|_| numeral(range)));
    }
}

#[test]
fn powers_of_two_with_their_neighbours_and_the_least_numbers() {
    let around = |bits: u64| [bits - 1, bits, bits + 1];
    let singles = (1..=255).flat_map(|exponent| around(exponent << 23)).chain(0..2_000);
    agrees::<f32>("float", singles.map(|bits| format!("{:e}", f32::from_bits(bits as u32))));
    let doubles = (1..=2047).flat_map(|exponent| around(exponent << 52)).chain(0..500);
    agrees::<f64>("double", doubles.map(|bits| format!("{:e}", f64::from_bits(bits))));
}

#[test]
fn ties_go_to_even_unless_a_distant_digit_breaks_them() {
    let mut random = Rng::with_seed(3);
    let with_tail = |tie: String| [format!("{tie}{}1", "0".repeat(900)), tie];
    let singles = (0..300).map(|_| random.u32(..0x7f00_0000)).chain(0..4).flat_map(|bits| {
        let [low, high] = [bits, bits + 1].map(|bits| f64::from(f32::from_bits(bits)));
        with_tail(format!("{:.160}", low.midpoint(high)))
    });
    agrees::<f32>("float", singles);
    let odd = (0..300).map(|_| u128::from(random.u64(1 << 53..1 << 54) | 1) << random.u32(..70));
    agrees::<f64>("double", odd.flat_map(|tie| with_tail(format!("{tie}."))));
}

#[test]
fn what_is_too_large_or_malformed_fails() {
    for numeral in ["3.5e38", "1e999999999999999999999", "1e", "1e+", ".", "-", "x"] {
        assert_eq!(echo("float", &["1".into(), numeral.into(), "2".into()]), ["1.0"], "{numeral}");
    }
    assert_eq!(
        echo("double", &["-1e-999999999999999999999 0e999 1.8e308".into()]),
        ["-0.0", "0.0"]
    );
}
