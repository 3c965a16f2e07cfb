//! The courses' configurations, which are the files in `presets/`.

use std::ops::RangeInclusive;
use std::path::Path;

struct Preset {
    /// Here and in the text, `@N@` stands for the number of the lab or week.
    name: &'static str,
    numbers: RangeInclusive<u8>,
    text: &'static str,
}

const fn one(name: &'static str, text: &'static str) -> Preset {
    Preset { name, numbers: 0..=0, text }
}

const fn each(name: &'static str, numbers: RangeInclusive<u8>, text: &'static str) -> Preset {
    Preset { name, numbers, text }
}

const PRESETS: &[Preset] = &[
    one("ncku", include_str!("../presets/ncku.toml")),
    each("viper-@N@", 6..=7, include_str!("../presets/viper-checker.toml")),
    each("viper-@N@", 9..=10, include_str!("../presets/viper-code.toml")),
    one("cycles", include_str!("../presets/cycles.toml")),
    one("cool-lexer", include_str!("../presets/cool-lexer.toml")),
    one("cool-parser", include_str!("../presets/cool-parser.toml")),
    one("cool-semant", include_str!("../presets/cool-semant.toml")),
    one("cool-cgen", include_str!("../presets/cool-cgen.toml")),
    each("scheme-@N@", 1..=15, include_str!("../presets/scheme.toml")),
    one("kth-1", include_str!("../presets/kth-grammar.toml")),
    each("kth-@N@", 2..=6, include_str!("../presets/kth-checker.toml")),
    each("kth-@N@", 7..=8, include_str!("../presets/kth-code.toml")),
];

fn all() -> impl Iterator<Item = (&'static Preset, u8)> {
    PRESETS.iter().flat_map(|preset| preset.numbers.clone().map(move |number| (preset, number)))
}

fn fill(template: &str, number: u8) -> String {
    // Viper's lab 6 has two exercises, and so an option to choose between them.
    let option = if number == 6 { "-viper " } else { "" };
    template.replace("@N@", &number.to_string()).replace("@OPTION@", option)
}

pub(crate) fn names() -> impl Iterator<Item = String> {
    all().map(|(preset, number)| fill(preset.name, number))
}

/// `name` is one of the [`names`].
pub(crate) fn text(name: &str) -> String {
    let found = all().find(|&(preset, number)| fill(preset.name, number) == name);
    let (preset, number) = found.expect("the command line takes no other");
    format!(
        "# How `lectern judge` builds a student's compiler and tries it on each case.\n\
         # Commands are for `sh`, as if in the student's folder. See lectern's docs/judge.md.\n\
         version = 1\n{}",
        fill(preset.text, number)
    )
}

/// A course's own file, for a folder that lacks it.
pub(crate) fn support(name: &Path) -> Option<&'static str> {
    (name == Path::new("runtime.c")).then_some(include_str!("../presets/runtime.c"))
}
