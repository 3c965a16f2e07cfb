//! The command that repeats a failure by hand.

use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::text::quote;

/// One line for a shell in the current folder, which takes a case through its steps.
pub(crate) fn by_hand(config: &Config, student: &Path, case: &str) -> String {
    let is_here = student == Path::new(".");
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
    let word = |path: &Path| quote(&path.to_string_lossy()).into_owned();
    let from_student = |path: &Path| if is_here { word(path) } else { word(&absolute(path)) };
    let source = from_student(&config.source(case));
    let step = |command: &str, input: Option<PathBuf>| {
        // Within other quotes the name would have to be quoted twice.
        let command = match command.contains('\'') {
            true => command.trim().to_owned(),
            false => command.trim().replace("\"$SOURCE\"", &source),
        };
        let is_list = command.contains([';', '#', '\n'])
            || ["||", "cd "].iter().any(|it| command.contains(it));
        let command = match is_list || (input.is_some() && command.contains(['|', '&'])) {
            true => format!("({command}{})", if command.contains('#') { "\n" } else { "" }),
            false => command,
        };
        command + &input.map(|path| format!(" < {}", from_student(&path))).unwrap_or_default()
    };

    // The student's own files are never replaced.
    let lacking = config.build.files.iter().filter(|file| !student.join(file.get_ref()).exists());
    let mut steps: Vec<String> = lacking
        .map(|file| format!("cp {} {}", from_student(&config.locate(file)), word(file.get_ref())))
        .collect();
    let compiling = config.build.command.iter().chain([&config.compile.command]);
    steps.extend(compiling.map(|command| step(command, None)));
    if let Some(run) = &config.run {
        steps.extend(config.compile.bytecode.as_deref().map(verification));
        steps.extend(config.link.as_ref().map(|link| step(&link.command, None)));
        steps.push(step(&run.command, config.input(case)));
    }

    let mut setting = Vec::from_iter((!is_here).then(|| format!("cd {}", from_student(student))));
    for folder in config.path_folders.iter().rev() {
        setting.push(format!("PATH={}:\"$PATH\"", word(&absolute(&config.locate(folder)))));
    }
    if steps.iter().any(|step| step.contains("SOURCE")) {
        setting.push(format!("export SOURCE={source}"));
    }
    let line = [&setting[..], &steps].concat().join(" && ");
    if setting.is_empty() { line } else { format!("({line})") }
}

fn verification(pattern: &str) -> String {
    let parts =
        pattern.split('*').map(|part| if part.is_empty() { "".into() } else { quote(part) });
    format!("lectern check --keep-limits {}", parts.collect::<Vec<_>>().join("*"))
}
