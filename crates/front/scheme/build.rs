//! Writes the tables of Unicode that the character procedures look in. `library/text.ss` has their
//! format. The facts are those of Rust's own `char`.

use std::path::PathBuf;
use std::{env, fs, io};

type Property = fn(char) -> i32;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let properties: [(&str, Property); 5] = [
        ("upcase", |c| distance(c, c.to_uppercase())),
        ("downcase", |c| distance(c, c.to_lowercase())),
        ("alphabetic", |c| c.is_alphabetic().into()),
        ("numeric", |c| c.is_numeric().into()),
        ("whitespace", |c| c.is_whitespace().into()),
    ];
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for (name, property) in properties {
        let (mut table, mut previous) = (vec![], None);
        for character in '\0'..=char::MAX {
            let value = property(character);
            if previous.replace(value) != Some(value) {
                table.extend(&(character as i32).to_be_bytes()[1..]);
                table.extend(&(value + 0x80_0000).to_be_bytes()[1..]);
            }
        }
        fs::write(folder.join(name), table)?;
    }
    Ok(())
}

/// From a character to its other case, if that is a single character.
fn distance(from: char, mut to: impl ExactSizeIterator<Item = char>) -> i32 {
    let is_single = to.len() == 1;
    to.next().filter(|_| is_single).map_or(0, |to| to as i32 - from as i32)
}
