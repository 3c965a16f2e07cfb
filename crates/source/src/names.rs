//! Interned identifiers, and suggestions for misspelt ones.

use std::ops::Index;

use rustc_hash::FxBuildHasher;
use string_interner::backend::StringBackend;
use string_interner::{DefaultSymbol, StringInterner};

use crate::Span;

/// Looking for a suggestion reads every name in scope, so only this many errors get one.
pub const MOST_SUGGESTIONS: usize = 100;

pub type Name = DefaultSymbol;

/// A name where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

/// The names of one program. Indexing gives a name's text.
pub struct Names(StringInterner<StringBackend, FxBuildHasher>);

impl Names {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Name {
        self.0.get_or_intern(text)
    }

    /// None if the program never spells it.
    pub fn get(&self, text: &str) -> Option<Name> {
        self.0.get(text)
    }
}

impl Default for Names {
    fn default() -> Names {
        Names(StringInterner::new())
    }
}

impl Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        self.0.resolve(name).expect("the name was interned here")
    }
}

/// The candidate that `misspelt` most likely stands for, if one is near enough to be obvious.
/// Ties go to the first in alphabetical order, so that the candidates' order does not show.
pub fn closest<'a>(
    misspelt: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let allowed = (misspelt.len() / 3).min(3);
    let folded = misspelt.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|name| *name != misspelt && name.len().abs_diff(misspelt.len()) <= allowed)
        .map(|name| (strsim::osa_distance(&folded, &name.to_ascii_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn suggests_only_what_is_near() {
        assert_eq!(closest("cuont", ["total", "count"]), Some("count"));
        assert_eq!(closest("N", ["n", "m"]), Some("n"));
        assert_eq!(closest("i", ["j"]), None);
    }
}
