//! Interned identifiers, and suggestions for misspelt ones.

use rustc_hash::FxBuildHasher;
use string_interner::backend::StringBackend;
use string_interner::{DefaultSymbol, StringInterner};

pub type Name = DefaultSymbol;
pub type Names = StringInterner<StringBackend, FxBuildHasher>;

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
