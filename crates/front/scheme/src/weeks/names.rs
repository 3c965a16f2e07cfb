//! The course's conventions for names.

pub(crate) const REGISTERS: [&str; 15] = [
    "rax", "rcx", "rdx", "rbx", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
    "r15",
];

/// A place of the register machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    /// An index into [`REGISTERS`].
    Register(usize),
    /// The word so many words above `rbp`.
    Frame(u32),
}

pub(crate) fn location(word: &str) -> Option<Location> {
    match word.strip_prefix("fv").filter(|digits| is_index(digits)) {
        // An index that saturates is far outside the stack either way.
        Some(index) => Some(Location::Frame(index.parse().unwrap_or(u32::MAX))),
        None => REGISTERS.iter().position(|&name| name == word).map(Location::Register),
    }
}

/// The suffix of a name such as `f$1`, with its mark.
pub(super) fn label_suffix(word: &str) -> Option<&str> {
    suffix(word, '$')
}

/// The suffix of a name such as `x.1`, with its mark.
pub(super) fn uvar_suffix(word: &str) -> Option<&str> {
    suffix(word, '.')
}

fn suffix(word: &str, mark: char) -> Option<&str> {
    word.rfind(mark).map(|at| &word[at..]).filter(|suffix| is_index(&suffix[1..]))
}

fn is_index(digits: &str) -> bool {
    matches!(digits.as_bytes(), [b'0'] | [b'1'..=b'9', ..])
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}
