//! Names that every JVM, file system and Jasmin accepts, kept as near to the source's as can be.

use lectern_classfile::{Name, is_reserved};
use rustc_hash::FxHashSet;

const LONGEST: usize = 100;

/// The methods that `Main` or a record's class has before the program adds any.
const INHERITED_METHODS: &str = "clone close equals finalize flush getClass hashCode notify \
    notifyAll nullOutputStream run toString wait write";

/// `Main`, and what Windows will not have as the name of a file.
const TAKEN_FILES: &str = "main aux con nul prn";

/// One name space. A `$` in a name that it gives is always followed by a number, which leaves
/// every other use of `$` to the back end.
pub(crate) struct Names {
    taken: FxHashSet<String>,
    /// A field or class stands alone in Jasmin text, where a method has its descriptor attached.
    stands_alone: bool,
    is_file: bool,
}

impl Names {
    pub(crate) fn of_methods() -> Names {
        Names { stands_alone: false, ..Names::without(INHERITED_METHODS) }
    }

    pub(crate) fn of_fields() -> Names {
        Names::without("")
    }

    pub(crate) fn of_classes() -> Names {
        Names { is_file: true, ..Names::without(TAKEN_FILES) }
    }

    fn without(words: &str) -> Names {
        let taken = words.split_whitespace().map(String::from).collect();
        Names { taken, stands_alone: true, is_file: false }
    }

    pub(crate) fn claim(&mut self, wanted: &str) -> Name {
        let legal = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let mut name: String = wanted.chars().take(LONGEST).map(legal).collect();
        if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            name.insert(0, '_');
        }
        let key = if self.is_file { name.to_ascii_lowercase() } else { name.clone() };
        if self.stands_alone && is_jasmin_word(&name) || !self.taken.insert(key) {
            name = format!("{name}${}", self.taken.len());
            self.taken.insert(name.clone());
        }
        name.into()
    }
}

/// Debian's Jasmin reserves one word more than Jasmin 2.4.
pub(crate) fn is_jasmin_word(word: &str) -> bool {
    is_reserved(word) || word == "strictfp"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn illegal_reserved_and_clashing_names_change() {
        let mut fields = Names::of_fields();
        let names = ["x", "set-car!", "set_car?", "pop", "1+", ""].map(|name| fields.claim(name));
        assert_eq!(names, ["x", "set_car_", "set_car_$2", "pop$3", "_1_", "_"]);
        assert!(names.iter().all(|name| lectern_classfile::Version::JASMIN.allows_name(name)));
        let mut classes = Names::of_classes();
        let names = ["Main", "List", "list"].map(|name| classes.claim(name));
        assert_eq!(names, ["Main$5", "List", "list$7"]);
    }
}
