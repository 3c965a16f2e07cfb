//! Programs for timing builds: invented once, and printed in each language and in C and Java.

mod invent;
mod languages;
mod model;
mod print;

use std::path::{Path, PathBuf};
use std::{fs, io};

use languages::{ADA, C, CMM, COOL, JAVA, SCHEME, VIPER};
use print::Syntax;

const INPUT: &str = "12345\n";

pub(crate) const SMALL: Size = Size { name: "small", lines: 100, shape: Shape::Loops };
pub(crate) const LARGE: Size = Size { name: "large", lines: 12_000, shape: Shape::Loops };
pub(crate) const HUGE: Size = Size { name: "huge", lines: 120_000, ..LARGE };
pub(crate) const HELD_OUT: Size = Size { name: "held-out", shape: Shape::Decisions, ..LARGE };
pub(crate) const ONE_FUNCTION: Size =
    Size { name: "one-function", shape: Shape::OneFunction, ..LARGE };
pub(crate) const HUGE_FUNCTION: Size =
    Size { name: "huge-function", shape: Shape::OneFunction, ..HUGE };

pub(crate) const SIZES: &[Size] = &[SMALL, LARGE, HELD_OUT, ONE_FUNCTION, HUGE, HUGE_FUNCTION];

pub(crate) const FAMILIES: &[Family] = &[
    Family { name: "arrays", languages: &[("cmm", CMM), ("adacs", ADA), ("scheme", SCHEME)] },
    Family { name: "scalars", languages: &[("viper", VIPER), ("cool", COOL)] },
];

pub(crate) struct Size {
    pub name: &'static str,
    /// Of the twin in C.
    pub lines: usize,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// Functions of 12 to 60 lines, mostly loops, in a shallow call graph.
    Loops,
    /// The same statements, with no calls.
    OneFunction,
    /// Many tiny functions and a few long ones, mostly tests, in a deep call graph with recursion.
    Decisions,
}

/// Languages that can express the same programs, and so share their twins.
pub(crate) struct Family {
    pub name: &'static str,
    pub languages: &'static [(&'static str, Syntax)],
}

impl Family {
    /// The path of a program's input, from which its sources differ in their extension.
    pub(crate) fn input(&self, size: &Size, folder: &Path) -> PathBuf {
        folder.join(self.name).join(size.name).with_extension("in")
    }

    /// Writes a program in each language, its twins and its input.
    pub(crate) fn write(&self, size: &Size, folder: &Path) -> io::Result<()> {
        let syntaxes = self.languages.iter().map(|(_, syntax)| syntax);
        let functions = invent::functions(size, syntaxes.clone().all(|s| s.data.is_some()));
        fs::create_dir_all(folder.join(self.name))?;
        let input = self.input(size, folder);
        for syntax in syntaxes.chain([&C, &JAVA]) {
            fs::write(input.with_extension(syntax.extension), syntax.program(&functions))?;
        }
        fs::write(input, INPUT)
    }
}
