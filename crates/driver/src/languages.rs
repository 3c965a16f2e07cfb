//! The table of languages.

use std::path::Path;

use lectern_ada::Dialect;
use lectern_ir::Module;
use lectern_source::{Diagnostic, Diagnostics, Sources, Span};

pub const LANGUAGES: &[Language] = &[
    Language {
        name: "cmm",
        extensions: &["cmm", "cpp"],
        compile: compile_cmm,
        check: |sources, found| lectern_cmm::check(sources, lectern_cmm::Mode::Program, found),
        stages: &["tokens", "cst", "ast", "symbols", "typed"],
        show: Some(show_cmm),
    },
    Language { extensions: &["ss", "scm"], ..scheme::<0>("scheme") },
    scheme::<1>("scheme-1"),
    scheme::<2>("scheme-2"),
    scheme::<3>("scheme-3"),
    scheme::<4>("scheme-4"),
    scheme::<5>("scheme-5"),
    scheme::<6>("scheme-6"),
    scheme::<7>("scheme-7"),
    scheme::<8>("scheme-8"),
    scheme::<9>("scheme-9"),
    scheme::<10>("scheme-10"),
    scheme::<11>("scheme-11"),
    scheme::<12>("scheme-12"),
    scheme::<13>("scheme-13"),
    scheme::<14>("scheme-14"),
    scheme::<15>("scheme-15"),
    Language {
        name: "cool",
        extensions: &["cl"],
        compile: |sources, module, extent, found| {
            lectern_cool::compile(sources, module, cool_mode(extent), found);
        },
        check: |sources, found| {
            lectern_cool::analyse(sources, lectern_cool::Mode::Program, found);
        },
        stages: &["tokens", "cst", "ast", "symbols", "typed"],
        show: Some(show_cool),
    },
    Language {
        name: "cool-typed",
        extensions: &[],
        compile: |sources, module, extent, found| {
            lectern_cool_typed::compile(sources, module, cool_mode(extent), found);
        },
        check: |sources, found| {
            lectern_cool_typed::analyse(sources, lectern_cool::Mode::Program, found);
        },
        stages: &[],
        show: None,
    },
    Language {
        name: "viper",
        extensions: &["vp"],
        compile: compile_viper,
        check: lectern_viper::check,
        stages: lectern_viper::STAGES,
        show: Some(|stage, sources, found| {
            lectern_viper::show(sources, stage, found).unwrap_or_default()
        }),
    },
    Language {
        name: "adacs",
        extensions: &["adacs"],
        compile: |sources, module, extent, found| {
            lectern_ada::compile(sources, Dialect::AdaCs, extent == Extent::Fragment, module, found)
        },
        check: |sources, found| lectern_ada::check(sources, Dialect::AdaCs, found),
        stages: lectern_ada::STAGES,
        show: Some(|stage, sources, found| {
            lectern_ada::show(sources, Dialect::AdaCs, stage, found).unwrap_or_default()
        }),
    },
    Language {
        name: "ada",
        extensions: &["adb", "ada"],
        compile: |sources, module, extent, found| {
            lectern_ada::compile(sources, Dialect::Core, extent == Extent::Fragment, module, found)
        },
        check: |sources, found| lectern_ada::check(sources, Dialect::Core, found),
        stages: lectern_ada::STAGES,
        show: Some(|stage, sources, found| {
            lectern_ada::show(sources, Dialect::Core, stage, found).unwrap_or_default()
        }),
    },
    Language {
        name: "ir",
        extensions: &["lir"],
        compile: compile_ir,
        check: |sources, found| compile_ir(sources, &mut library(), Extent::Fragment, found),
        stages: &[],
        show: None,
    },
];

pub struct Language {
    /// As `--lang` takes it.
    pub name: &'static str,
    /// In lower case.
    pub extensions: &'static [&'static str],
    /// Adds a program to a module that holds the library's declarations.
    pub(crate) compile: fn(&Sources, &mut Module, Extent, &mut Diagnostics),
    /// Finds all that `compile` would, and builds no more than it must.
    pub(crate) check: fn(&Sources, &mut Diagnostics),
    /// The stages before the IR that `show` can print.
    pub stages: &'static [&'static str],
    pub(crate) show: Option<ShowStage>,
}

type ShowStage = fn(&str, &Sources, &mut Diagnostics) -> String;

/// How much of a program the source must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Program,
    /// Functions with no main program, or bare statements, will do too.
    Fragment,
}

impl Language {
    pub fn named(name: &str) -> Option<&'static Language> {
        LANGUAGES.iter().find(|language| language.name == name)
    }

    /// By the extension, in any letter case.
    pub fn of_path(path: &Path) -> Option<&'static Language> {
        let extension = path.extension()?;
        let matches = |known: &&str| extension.eq_ignore_ascii_case(known);
        LANGUAGES.iter().find(|language| language.extensions.iter().any(matches))
    }
}

/// The module that every program is added to.
pub(crate) fn library() -> Module {
    lectern_library::declarations()
}

fn compile_cmm(sources: &Sources, module: &mut Module, extent: Extent, found: &mut Diagnostics) {
    let mode = match extent {
        Extent::Program => lectern_cmm::Mode::Program,
        Extent::Fragment => lectern_cmm::Mode::Fragment,
    };
    lectern_cmm::compile(sources, module, mode, found);
}

fn compile_viper(sources: &Sources, module: &mut Module, extent: Extent, found: &mut Diagnostics) {
    let mode = match extent {
        Extent::Program => lectern_viper::Mode::Program,
        Extent::Fragment => lectern_viper::Mode::Fragment,
    };
    lectern_viper::compile(sources, module, mode, found);
}

fn show_cmm(stage: &str, sources: &Sources, found: &mut Diagnostics) -> String {
    let stage = match stage {
        "tokens" => lectern_cmm::Stage::Tokens,
        "cst" => lectern_cmm::Stage::Cst,
        "ast" => lectern_cmm::Stage::Ast,
        "symbols" => lectern_cmm::Stage::Symbols,
        _ => lectern_cmm::Stage::Typed,
    };
    lectern_cmm::show(sources, stage, found).unwrap_or_default()
}

/// The language of one week, or for 0 whichever of Scheme's languages a program is in.
const fn scheme<const WEEK: u8>(name: &'static str) -> Language {
    use lectern_scheme::{Stage, Week};
    Language {
        name,
        extensions: &[],
        compile: |sources, module, _, found| {
            lectern_scheme::compile(sources, Week::numbered(WEEK), module, found);
        },
        check: |sources, found| lectern_scheme::check(sources, Week::numbered(WEEK), found),
        stages: &["tokens", "cst", "ast", "typed"],
        show: Some(|stage, sources, found| {
            let stage = match stage {
                "tokens" => Stage::Tokens,
                "cst" => Stage::Cst,
                "ast" => Stage::Ast,
                _ => Stage::Typed,
            };
            lectern_scheme::show(sources, Week::numbered(WEEK), stage, found).unwrap_or_default()
        }),
    }
}

fn cool_mode(extent: Extent) -> lectern_cool::Mode {
    match extent {
        Extent::Program => lectern_cool::Mode::Program,
        Extent::Fragment => lectern_cool::Mode::Fragment,
    }
}

fn show_cool(stage: &str, sources: &Sources, found: &mut Diagnostics) -> String {
    let stage = match stage {
        "tokens" => lectern_cool::Stage::Tokens,
        "cst" => lectern_cool::Stage::Cst,
        "ast" => lectern_cool::Stage::Ast,
        "symbols" => lectern_cool::Stage::Symbols,
        _ => lectern_cool::Stage::Typed,
    };
    lectern_cool::show(sources, stage, found).unwrap_or_default()
}

fn compile_ir(sources: &Sources, module: &mut Module, extent: Extent, found: &mut Diagnostics) {
    for file in sources.files() {
        lectern_ir::text::parse(file, module, found);
        if found.has_errors() {
            return;
        }
    }
    if extent == Extent::Program && module.decls.entry.is_none() {
        let error = Diagnostic::error(Span::default(), "the program has no entry function");
        found.push(error.help("name one with `entry @main`"));
    }
}
