//! `lectern generate`, and the promises that its programs keep in every language.

use std::collections::BTreeSet;

use lectern_generate::{LANGUAGES, Language, Program, Request, generate};
use snapbox::cmd::Command;

fn lectern() -> Command {
    Command::new(env!("CARGO_BIN_EXE_lectern")).env("NO_COLOR", "1")
}

fn program(language: &str, seed: u64, size: usize, features: &str, invalid: bool) -> Program {
    generate(&Request { language, seed, size, features, invalid }).unwrap()
}

/// The exit status and the messages of a command that is given the program and its input.
fn outcome(command: &[&str], program: &Program) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = format!("test.{}", program.extension);
    std::fs::write(folder.path().join(&file), &program.text).unwrap();
    let options = [&file, "--lang", program.language, "--message-format", "short"];
    let command = lectern().current_dir(folder.path()).args(command).args(options);
    let output = command.stdin(program.input.clone()).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
}

fn assert_runs(program: &Program) {
    let (status, messages) = outcome(&["run", "-O0", "-t", "interp"], program);
    assert_eq!(status, Some(0), "{messages}\n{}", program.text);
}

/// The list less `errors`, if the language has that feature.
fn without_errors(language: &Language, list: &str) -> String {
    let has_errors = language.features.iter().any(|feature| feature.name == "errors");
    format!("{list}{}", if has_errors { ",no-errors" } else { "" })
}

#[test]
fn programs_of_every_set_run_to_their_end() {
    for language in LANGUAGES {
        let sets = language.sets.iter().map(|set| set.name).chain(["all"; 8]);
        for (seed, set) in (0..).zip(sets) {
            assert_runs(&program(language.name, seed, 120, &without_errors(language, set), false));
        }
    }
}

#[test]
fn any_mix_of_features_gives_a_valid_program() {
    for language in LANGUAGES {
        for seed in 1..12_u64 {
            let bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let chosen = (0..).zip(language.features).filter(|(index, _)| bits >> index & 1 == 1);
            let names: Vec<_> = chosen.map(|(_, feature)| feature.name).collect();
            let list = without_errors(language, &names.join(","));
            assert_runs(&program(language.name, seed, 80, &list, false));
        }
    }
}

#[test]
fn a_planted_error_is_reported_at_its_line() {
    for (language, seed) in LANGUAGES.iter().flat_map(|it| (0..12).map(|seed| (it.name, seed))) {
        let invalid = program(language, seed, 60, "", true);
        let planted = invalid.planted.clone().unwrap();
        let (status, messages) = outcome(&["check"], &invalid);
        let first = messages.lines().find(|line| line.contains(": error: ")).unwrap_or_default();
        let found = (status, first.split(':').nth(1).and_then(|line| line.parse().ok()));
        assert_eq!(found, (Some(1), Some(planted.line)), "{planted:?}\n{}", invalid.text);
    }
}

#[test]
fn planting_changes_nothing_else() {
    for language in LANGUAGES.iter().map(|it| it.name) {
        for seed in 0..40 {
            let [valid, invalid] = [false, true].map(|flag| program(language, seed, 90, "", flag));
            let mut lines: Vec<_> = invalid.text.lines().collect();
            lines.remove(invalid.planted.unwrap().line - 1);
            // The first line has the command.
            assert!(valid.text.lines().skip(1).eq(lines[1..].iter().copied()), "{language} {seed}");
        }
    }
}

#[test]
fn the_size_is_about_the_number_of_lines() {
    for language in LANGUAGES {
        let lines = program(language.name, 1, 5000, "", false).text.lines().count();
        assert!((4000..6000).contains(&lines), "{} has {lines}", language.name);
    }
}

/// The words in many programs of one set.
fn words(language: &str, set: &str) -> BTreeSet<String> {
    let text: String = (0..20).map(|seed| program(language, seed, 120, set, false).text).collect();
    let code = text.lines().filter(|line| !line.contains("lectern generate"));
    let quotes = ['"', if language == "viper" { '\'' } else { '"' }];
    let outside_strings = code.flat_map(|line| line.split(quotes).step_by(2));
    outside_strings
        .flat_map(|part| part.split(|c: char| !c.is_alphabetic()))
        .map(Into::into)
        .collect()
}

#[test]
fn a_stage_uses_nothing_of_a_later_one() {
    for (language, earlier, later, added) in [
        ("cmm", "subtask-2", "subtask-3", "true"),
        ("cmm", "subtask-3", "subtask-4", "float"),
        ("cmm", "subtask-5", "subtask-6", "if else"),
        ("cmm", "subtask-6", "subtask-7", "while"),
        ("cmm", "subtask-7", "subtask-8", "for"),
        ("cmm", "subtask-8", "subtask-9", "void"),
        ("cmm", "subtask-10", "subtask-11", "auto"),
        ("cmm", "subtask-11", "subtask-12", "break continue"),
        ("cmm", "course", "all", "long double char const do switch struct cin"),
        ("viper", "lab-6", "lab-7", "if while"),
        ("viper", "lab-7", "lab-9", "input charAt"),
        ("cool", "one-class", "inheritance", "new isvoid"),
        ("cool", "inheritance", "course", "case copy"),
        ("scheme", "week-2", "week-3", "locate if"),
        ("scheme", "week-7", "week-8", "alloc mref"),
        ("scheme", "week-9", "week-10", "cons vector"),
        ("scheme", "week-14", "week-15", "and or not"),
        ("scheme", "week-15", "all", "define do cond"),
        ("adacs", "lab-4", "lab-5", "if while"),
        ("adacs", "lab-5", "lab-6", "procedure function"),
        ("adacs", "lab-6", "lab-7", "Read"),
        ("adacs", "lab-8", "lab-8,optional", "declare constant mod"),
        ("adacs", "lab-8", "course", "for exit case subtype record exception use"),
        ("adacs", "course", "all", "access new"),
    ] {
        let (before, after) = (words(language, earlier), words(language, later));
        for word in added.split(' ') {
            assert!(!before.contains(word) && after.contains(word), "{word} after {earlier}");
        }
    }
}

#[test]
fn the_command_writes_the_program_and_its_input() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "generate --lang cmm --seed 3 --invalid -o a.cmm --input a.in".split(' ');
    let Program { text, input, planted, .. } = program("cmm", 3, 150, "", true);
    let note = planted.map(|planted| format!("line {}: {}\n", planted.line, planted.what));
    let command = lectern().current_dir(folder.path()).args(arguments);
    command.assert().success().stdout_eq("").stderr_eq(note.unwrap());
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!((read("a.cmm"), read("a.in")), (text, input));
}

#[test]
fn wrong_usage_names_the_cause() {
    for (arguments, message) in [
        ("--features arrays", "error: viper has no feature or set `arrays`; [..] lists them\n"),
        ("--size 0", "error: the size 0 is not between 1 and 500000\n"),
        ("--input -", "error: the program and its input need different files\n"),
    ] {
        let command = lectern().args(["generate", "--lang", "viper", "--seed", "1"]);
        command.args(arguments.split(' ')).assert().code(2).stdout_eq("").stderr_eq(message);
    }
}

#[test]
fn features_and_sets_are_listed() {
    let listing = lectern().args(["generate", "--lang", "ada", "--list-features"]).assert();
    listing
        .success()
        .stdout_eq("Features of ada:\n...\n  slices [..]\n...\n  portable [..]\n...\n");
}

/// Fuel alone would let cheap calls nest in each other's arguments a thousand deep.
#[test]
fn expressions_stay_shallow() {
    for (language, features) in [("scheme", "week-7"), ("scheme", "all"), ("cool", "all")] {
        for seed in 2400..2430 {
            let text = program(language, seed, 150, features, false).text;
            assert!(text.len() < 50_000, "{language} {seed} has {} bytes", text.len());
        }
    }
}

/// Whether the program runs to its end when its sums and differences are checked, as under SPIM.
fn stays_in_range(program: &Program) -> bool {
    let show = lectern().args(["show", "ir", "--lang", "cool", "-"]).stdin(program.text.clone());
    let wrapping = String::from_utf8(show.assert().success().get_output().stdout.clone()).unwrap();
    let check = |line: &str| {
        let code = line.split(" ; ").next().unwrap().trim_end();
        let checked = code
            .replace("i32 = add ", "i32 = checked_add ")
            .replace("i32 = sub ", "i32 = checked_sub ");
        if checked == code { format!("{line}\n") } else { checked + ", @overflow(0L)\n" }
    };
    let text = wrapping.lines().map(check).collect::<String>()
        + "fn @overflow(%code: i64) {\n    %thrown: any = box %code\n    raise %thrown\n}\n";
    let checked = Program { text, language: "ir", extension: "lir", ..program.clone() };
    assert_eq!(outcome(&["check"], &checked), (Some(0), String::new()));
    outcome(&["run", "-O0", "-t", "interp"], &checked).0 == Some(0)
}

#[test]
fn cool_overflows_only_with_that_feature() {
    let is_safe = |seed, features| stays_in_range(&program("cool", seed, 120, features, false));
    assert!((0..20).all(|seed| is_safe(seed, "course")));
    assert!(!(0..20).all(|seed| is_safe(seed, "course,overflow")));
}
