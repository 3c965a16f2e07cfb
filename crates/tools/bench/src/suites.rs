//! The table of languages and their peers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::generate::{self, Size};

const CPP: &[&str] = &["-O2", "-fwrapv", "-ffp-contract=off", "-include", "prelude.h", "-x", "c++"];
const C: &[&str] = &["-O2", "-ffp-contract=off"];

pub(crate) const SUITES: &[Suite] = &[Suite {
    name: "cmm",
    extension: "cmm",
    run_peers: &[Compiler { name: "g++", flags: CPP }, Compiler { name: "clang++-19", flags: CPP }],
    build_peers: &[Compiler { name: "gcc", flags: C }, Compiler { name: "clang-19", flags: C }],
    generate: generate::cmm,
}];

pub(crate) struct Suite {
    /// Its folder under `bench/`.
    pub name: &'static str,
    pub extension: &'static str,
    /// They compile the benchmarks themselves.
    pub run_peers: &'static [Compiler],
    /// They compile the generated program's twin in C.
    pub build_peers: &'static [Compiler],
    generate: fn(&Size) -> String,
}

impl Suite {
    /// Writes a generated program, its twin in C and their input, and gives the three paths.
    pub(crate) fn write_twins(&self, size: &Size, folder: &Path) -> io::Result<[PathBuf; 3]> {
        let paths = [self.extension, "c", "in"].map(|e| folder.join(size.name).with_extension(e));
        let texts = [(self.generate)(size), generate::c(size), generate::INPUT.to_owned()];
        paths.iter().zip(texts).try_for_each(|(path, text)| fs::write(path, text))?;
        Ok(paths)
    }
}

pub(crate) struct Compiler {
    pub name: &'static str,
    pub flags: &'static [&'static str],
}

impl Compiler {
    /// It runs in the source's folder, where the flags may name other files.
    pub(crate) fn command(&self, source: &Path) -> Command {
        let mut command = Command::new(self.name);
        command.current_dir(source.parent().unwrap_or(source)).args(self.flags).arg(source);
        command
    }
}
