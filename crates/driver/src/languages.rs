//! The table of languages.

use std::path::Path;

use lectern_ada::Dialect;
use lectern_ir::Module;
use lectern_library::declarations;
use lectern_source::{Diagnostic, Diagnostics, Extent, Outline, Sources, Span, Stage};

pub const LANGUAGES: &[Language] = &[
    Language {
        name: "cmm",
        extensions: &["cmm", "cpp"],
        compile: compile_cmm,
        check: |sources, found| lectern_cmm::check(sources, lectern_cmm::Mode::Program, found),
        stages: Stage::ALL,
        show: Some(lectern_cmm::show),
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
        compile: lectern_cool::compile,
        check: |sources, found| {
            lectern_cool::analyse(sources, Extent::Program, found);
        },
        stages: Stage::ALL,
        show: Some(lectern_cool::show),
    },
    Language {
        name: "cool-typed",
        extensions: &[],
        compile: lectern_cool_typed::compile,
        check: |sources, found| {
            lectern_cool_typed::analyse(sources, Extent::Program, found);
        },
        stages: &[],
        show: None,
    },
    Language {
        name: "viper",
        extensions: &["vp"],
        compile: lectern_viper::compile,
        check: lectern_viper::check,
        stages: Stage::ALL,
        show: Some(lectern_viper::show),
    },
    Language {
        name: "adacs",
        extensions: &["adacs"],
        compile: |sources, module, extent, found| {
            lectern_ada::compile(sources, Dialect::AdaCs, extent, module, found)
        },
        check: |sources, found| lectern_ada::check(sources, Dialect::AdaCs, found),
        stages: Stage::ALL,
        show: Some(|sources, stage, found| {
            lectern_ada::show(sources, Dialect::AdaCs, stage, found)
        }),
    },
    Language {
        name: "ada",
        extensions: &["adb", "ada"],
        compile: |sources, module, extent, found| {
            lectern_ada::compile(sources, Dialect::Core, extent, module, found)
        },
        check: |sources, found| lectern_ada::check(sources, Dialect::Core, found),
        stages: Stage::ALL,
        show: Some(|sources, stage, found| lectern_ada::show(sources, Dialect::Core, stage, found)),
    },
    Language {
        name: "ir",
        extensions: &["lir"],
        compile: compile_ir,
        check: |sources, found| compile_ir(sources, &mut declarations(), Extent::Fragment, found),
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
    pub stages: &'static [Stage],
    pub(crate) show: Option<ShowStage>,
}

/// Gives none if mistakes kept the stage from being reached.
type ShowStage = fn(&Sources, Stage, &mut Diagnostics) -> Option<Outline>;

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

fn compile_cmm(sources: &Sources, module: &mut Module, extent: Extent, found: &mut Diagnostics) {
    let mode = match extent {
        Extent::Program => lectern_cmm::Mode::Program,
        Extent::Fragment => lectern_cmm::Mode::Fragment,
    };
    lectern_cmm::compile(sources, module, mode, found);
}

/// The language of one week, or for 0 whichever of Scheme's languages a program is in.
const fn scheme<const WEEK: u8>(name: &'static str) -> Language {
    use lectern_scheme::Week;
    Language {
        name,
        extensions: &[],
        compile: |sources, module, _, found| {
            lectern_scheme::compile(sources, Week::numbered(WEEK), module, found);
        },
        check: |sources, found| lectern_scheme::check(sources, Week::numbered(WEEK), found),
        stages: &[Stage::Tokens, Stage::Cst, Stage::Ast, Stage::Typed],
        show: Some(|sources, stage, found| {
            lectern_scheme::show(sources, Week::numbered(WEEK), stage, found)
        }),
    }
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
