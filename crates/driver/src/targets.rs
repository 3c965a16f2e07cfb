//! The table of targets.

use std::ffi::OsString;

use lectern_ir::Module;

use crate::{Compilation, Cpu, Error, Level, Options, c, jvm, launch};

/// The first that can do a job is the default for it.
pub const TARGETS: &[Target] = &[
    Target {
        name: "x86-64",
        is_native: true,
        file: Some(("", |module, compilation| {
            let executable =
                lectern_x64::executable(module, &x64_options(compilation), &compilation.timings);
            executable.map_err(|error| Error::Failed(error.to_string()))
        })),
        listing: Some(("asm", |module, compilation| {
            let Compilation { timings, sources, .. } = compilation;
            Ok(lectern_x64::assembly(module, &x64_options(compilation), timings, sources))
        })),
        run: launch::NATIVE,
    },
    Target {
        name: "interp",
        is_native: false,
        file: None,
        listing: None,
        run: Some(Run::Module(launch::interpret)),
    },
    jvm::TARGET,
    c::TARGET,
];

pub struct Target {
    /// As `-t` takes it.
    pub name: &'static str,
    /// Whether it takes lowered IR, allocates registers and makes an executable file.
    pub is_native: bool,
    /// The extension of the file that `build` writes, and how its bytes are made.
    pub(crate) file: Option<(&'static str, Generate<Vec<u8>>)>,
    /// The stage by which `show` prints its code, and how that text is made.
    pub(crate) listing: Option<(&'static str, Generate<String>)>,
    /// None if this host cannot run its code.
    pub(crate) run: Option<Run>,
}

/// A back end. The module is optimized, and lowered if the target is native.
pub(crate) type Generate<T> = fn(&mut Module, &Compilation) -> Result<T, Error>;

/// How a program is started with its arguments, to give its exit status.
pub(crate) enum Run {
    Module(fn(&Module, &Compilation, &[OsString]) -> Result<u8, Error>),
    /// From the bytes that `build` would write.
    File(fn(&[u8], &[OsString]) -> Result<u8, Error>),
}

impl Target {
    pub fn named(name: &str) -> Option<&'static Target> {
        TARGETS.iter().find(|target| target.name == name)
    }

    /// The one whose code `show` prints as this stage.
    pub(crate) fn listed_as(stage: &str) -> Option<(&'static Target, Generate<String>)> {
        TARGETS.iter().find_map(|target| {
            let (name, list) = target.listing?;
            (name == stage).then_some((target, list))
        })
    }

    /// Whether its code is compiled again as it runs.
    pub fn has_jit(&self) -> bool {
        self.name == jvm::TARGET.name
    }

    /// Whether people read its code, and another compiler optimizes it.
    pub fn is_source(&self) -> bool {
        self.name == c::TARGET.name
    }

    /// Those that `build` takes.
    pub fn buildable() -> impl Iterator<Item = &'static Target> {
        TARGETS.iter().filter(|target| target.file.is_some())
    }

    /// Those that `run` takes on this host.
    pub fn runnable() -> impl Iterator<Item = &'static Target> {
        TARGETS.iter().filter(|target| target.run.is_some())
    }
}

pub(crate) fn x64_options(compilation: &Compilation) -> lectern_x64::Options {
    let Options { level, debug, cpu, registers, gc_stress, verify, .. } = compilation.options;
    let (cpu, registers) = (cpu.unwrap_or_else(Cpu::of_host), registers.map(usize::from));
    lectern_x64::Options { cpu, registers, optimize: level == Level::O2, verify, debug, gc_stress }
}
