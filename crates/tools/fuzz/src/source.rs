//! The front ends, and the passes and back ends behind them.

use lectern_driver::{Compilation, Input, Language, Level, Options, Target};
use lectern_source::Sources;

use crate::{message_format, pick};

pub fn cmm(data: &[u8]) {
    front_end("cmm", data);
}

pub fn viper(data: &[u8]) {
    front_end("viper", data);
}

pub fn cool(data: &[u8]) {
    front_end("cool", data);
}

pub fn ada(data: &[u8]) {
    front_end(pick(&["ada", "adacs"], data.len()), data);
}

pub fn scheme(data: &[u8]) {
    match data.len() % 53 {
        week @ 1..=15 => front_end(&format!("scheme-{week}"), data),
        _ => front_end("scheme", data),
    }
}

pub fn ir(data: &[u8]) {
    front_end("ir", data);
}

/// All the way to a target's file, with every checker on. The first byte picks the language.
pub fn pipeline(data: &[u8]) {
    let Some((&first, text)) = data.split_first() else { return };
    let language = pick(&["cmm", "viper", "cool", "adacs", "ada", "scheme", "ir"], first.into());
    let targets: Vec<&Target> = Target::buildable().collect();
    let level = pick(&[Level::O2, Level::O2, Level::O0], text.len() / targets.len());
    let _ = compilation(language, text, level).build(pick(&targets, text.len()));
}

/// Mostly lowers a program to verified IR, and otherwise checks it or shows an earlier stage.
pub(crate) fn front_end(language: &str, data: &[u8]) {
    let mut compilation = compilation(language, data, Level::O0);
    let stages = Language::named(language).expect("it is in the table").stages;
    let _ = match data.len() % 19 {
        index if index < stages.len() => compilation.show(stages[index].name()).map(drop),
        5..=7 => compilation.check(),
        _ => compilation.show("ir").map(drop),
    };
    compilation.messages(message_format(data));
}

fn compilation(language: &str, text: &[u8], level: Level) -> Compilation {
    let language = Language::named(language).expect("it is in the table");
    let input = Input { language, sources: Sources::single("fuzz", text) };
    Compilation::new(input, Options { level, verify: true, ..Options::default() })
}
