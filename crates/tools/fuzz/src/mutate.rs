//! Changes to a text that mostly keep its syntax. Changes of bytes seldom get past a parser, and so
//! seldom reach the checker and what follows it.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: [&str; 16] = [
    "0",
    "1",
    "2",
    "31",
    "32",
    "64",
    "255",
    "256",
    "65536",
    "1000000000",
    "2147483647",
    "2147483648",
    "1152921504606846975",
    "9223372036854775807",
    "0.0",
    "1.0e308",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    Number,
    Operator,
    Other,
}

fn class_of(byte: u8) -> Class {
    match byte {
        _ if byte.is_ascii_alphanumeric() || byte == b'_' => Class::Word,
        _ if b"+-*/%<>=!&|^~".contains(&byte) => Class::Operator,
        _ => Class::Other,
    }
}

/// The words, numbers and operators.
fn tokens(text: &[u8]) -> Vec<(Class, Range<usize>)> {
    let mut end = 0;
    let runs = text.chunk_by(|&a, &b| class_of(a) == class_of(b)).map(|run| {
        end += run.len();
        let class = if run[0].is_ascii_digit() { Class::Number } else { class_of(run[0]) };
        (class, end - run.len()..end)
    });
    runs.filter(|(class, _)| *class != Class::Other).collect()
}

fn line_at(text: &[u8], at: usize) -> Range<usize> {
    let start = text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    start..text[at..].iter().position(|&byte| byte == b'\n').map_or(text.len(), |to| at + to + 1)
}

/// From the next `(` to its `)`, with the word before it, which may be a callee.
fn group_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let open = at + text[at..].iter().position(|&byte| byte == b'(')?;
    let name = text[..open].iter().rev().take_while(|&&byte| class_of(byte) == Class::Word);
    let mut depth = 0;
    let length = text[open..].iter().position(|&byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    })?;
    Some(open - name.count()..open + length + 1)
}

/// A part of the text, and what to put in its place.
fn change<'a>(text: &'a [u8], random: &mut Rng) -> Option<(Range<usize>, &'a [u8])> {
    let tokens = tokens(text);
    let (class, token) = random.choice(&tokens)?.clone();
    let other = random.choice(&tokens)?.1.clone();
    let line = line_at(text, token.start);
    Some(match random.u8(..10) {
        0 => (line, b""),
        1 => (line.start..line.start, &text[line_at(text, other.start)]),
        2 => (group_at(text, token.start)?, &text[group_at(text, other.start)?]),
        3 => (token, &text[group_at(text, other.start)?]),
        4 => (token, &text[other]),
        5..=7 if class == Class::Number => (token, random.choice(NUMBERS)?.as_bytes()),
        _ => {
            let alike: Vec<_> = tokens.iter().filter(|(other, _)| *other == class).collect();
            (token, &text[random.choice(alike)?.1.clone()])
        }
    })
}

/// Changes the first `size` bytes of the buffer and gives their new number, or leaves the turn to
/// libFuzzer.
pub fn mutate_words(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> Option<usize> {
    let mut random = Rng::with_seed(seed.into());
    let text = buffer.get(..size).filter(|_| random.u8(..4) > 0)?;
    let (old, new) = change(text, &mut random)?;
    let changed = [&text[..old.start], new, &text[old.end..]].concat();
    buffer[..most].get_mut(..changed.len())?.copy_from_slice(&changed);
    Some(changed.len())
}
