//! Other people's bytes as text that is safe to compare and to show.

use std::borrow::Cow;

use lectern_source::plural;

/// A byte that is not UTF-8 stands as this private character plus its value, so none is lost.
const RAW_BYTES: u32 = 0x10_FE00;

const MOST_LINES: usize = 30;
const MOST_COLUMNS: usize = 240;

/// What starts with a byte-order mark is an editor's text, and becomes plain UTF-8. All else stays
/// as it is, since a case may be about odd bytes.
pub(crate) fn unmarked(bytes: &[u8]) -> Cow<'_, [u8]> {
    let ([0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) = bytes else {
        return bytes.into();
    };
    let text = lectern_source::read_text(bytes, 2 * bytes.len() as u64);
    text.expect("UTF-16 grows by no more than half").into()
}

/// A carriage return before a line feed is dropped.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        let raw = chunk.invalid().iter().map(|&byte| RAW_BYTES + u32::from(byte));
        text.extend(raw.filter_map(char::from_u32));
    }
    text.replace("\r\n", "\n")
}

/// One line with nothing in it that a terminal would obey, or that XML forbids.
pub(crate) fn printable(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for letter in line.chars() {
        match u32::from(letter).checked_sub(RAW_BYTES) {
            Some(byte @ ..256) => shown += &format!("\\x{byte:02x}"),
            _ if letter == '\t' => shown.push(letter),
            _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => {
                shown.extend(letter.escape_default())
            }
            _ => shown.push(letter),
        }
    }
    shown
}

/// The start and the end of a long text, printable.
pub(crate) fn excerpt(text: &str) -> String {
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let show = |lines: &[&str]| lines.iter().map(|line| clip(line)).collect::<Vec<_>>().join("\n");
    if lines.len() <= MOST_LINES {
        return show(&lines);
    }
    let (head, tail) = (&lines[..MOST_LINES / 2], &lines[lines.len() - MOST_LINES / 2..]);
    format!(
        "{}\n... {} more ...\n{}",
        show(head),
        plural(lines.len() - MOST_LINES, "line"),
        show(tail)
    )
}

pub(crate) fn clip(line: &str) -> String {
    match line.char_indices().nth(MOST_COLUMNS) {
        Some((end, _)) => printable(&line[..end]) + "...",
        None => printable(line),
    }
}

pub(crate) fn indent(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

/// As one word of a shell's command.
pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only a NUL can be refused")
}

/// Whether all of `name` fits a pattern in which `*` is any text.
pub(crate) fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(head).is_some_and(|name| {
        let mut starts = name.char_indices().map(|(start, _)| start).chain([name.len()]);
        starts.any(|start| fits(rest, &name[start..]))
    })
}

/// Whether the pattern fits the case, or a folder that holds it.
pub(crate) fn selects(pattern: &str, case: &str) -> bool {
    fits(pattern, case) || fits(&format!("{}/*", pattern.trim_end_matches('/')), case)
}
