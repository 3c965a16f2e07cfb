//! The C that programs share, in pieces, of which a file gets only those that it needs.
//!
//! A piece starts with a line such as `//# rt_allocate with a collector <string.h>`: its name, the
//! programs that it is for, and its headers. It needs every piece whose name it mentions. A piece
//! `for each width` stands for two, with 32 and 64 for `@`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::Program;

/// What precedes the program, and what follows it. The system's headers come as late as they can,
/// so that their macros leave the program's names alone.
const PARTS: [&str; 2] = [include_str!("support/declarations.c"), include_str!("support/system.c")];

struct Piece {
    part: usize,
    headers: Vec<&'static str>,
    text: String,
    is_needed: bool,
}

#[derive(Default)]
pub(crate) struct Support {
    pieces: Vec<Piece>,
    /// Those that are not yet needed.
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Support {
    pub(crate) fn new(program: &Program) -> Support {
        let mut support = Support::default();
        for (part, source) in PARTS.into_iter().enumerate() {
            for piece in source.split("//# ").skip(1) {
                let (marker, text) = piece.split_once('\n').expect("a piece has a first line");
                let mut words = marker.split_whitespace();
                let name = words.next().expect("a piece has a name");
                let (headers, condition): (Vec<_>, Vec<_>) =
                    words.partition(|w| w.starts_with('<'));
                let has = |feature: &[&str]| match feature {
                    ["a", "collector"] => program.facts.needs_collector,
                    ["handlers"] => program.survey.has_handlers,
                    ["stack", "arrays"] => program.facts.has_stack_arrays,
                    _ => unreachable!("no program has {feature:?}"),
                };
                let widths: &[&str] = match &condition[..] {
                    ["for", "each", "width"] => &["32", "64"],
                    [with, feature @ ..] if has(feature) != (*with == "with") => &[],
                    _ => &[""],
                };
                for width in widths {
                    let pieces = support.by_name.entry(name.replace('@', width)).or_default();
                    pieces.push(support.pieces.len());
                    let (headers, text) = (headers.clone(), text.trim_end().replace('@', width));
                    support.pieces.push(Piece { part, headers, text, is_needed: false });
                }
            }
        }
        support
    }

    /// Takes in the pieces of this name, and gives the words that they mention.
    pub(crate) fn take(&mut self, name: &str) -> Vec<String> {
        let mut mentioned = vec![];
        for index in self.by_name.remove(name).unwrap_or_default() {
            self.pieces[index].is_needed = true;
            mentioned.extend(words(&self.pieces[index].text).map(String::from));
        }
        mentioned
    }

    /// The `#include` lines of a part, and its code.
    pub(crate) fn part(&self, part: usize) -> (String, String) {
        let needed =
            |part| self.pieces.iter().filter(move |piece| piece.is_needed && piece.part == part);
        let headers = |part| needed(part).flat_map(|piece| &piece.headers).collect::<BTreeSet<_>>();
        let earlier = (0..part).flat_map(headers).collect();
        let includes =
            headers(part).difference(&earlier).map(|name| format!("#include {name}\n")).collect();
        let mut code = String::new();
        let mut was_long = false;
        for piece in needed(part).filter(|piece| !piece.text.is_empty()) {
            let is_long = piece.text.contains('\n');
            code += if !code.is_empty() && (is_long || was_long) { "\n" } else { "" };
            code += &piece.text;
            code += "\n";
            was_long = is_long;
        }
        (includes, code)
    }
}

/// The words of some C that may name a piece.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with("rt_") || *word == "any")
}
