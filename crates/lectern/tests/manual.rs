//! Runs the manual. Each page's `console` blocks run in order, in a fresh folder that holds the
//! examples, and must print what the page shows. `[..]` stands for any text and `...` for any lines.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::path::{Path, PathBuf};
use std::{env, fs};

use snapbox::cmd::Command;
use walkdir::WalkDir;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Each command with its output. A command goes on after a backslash, and through a here-document.
fn transcript(page: &str) -> Vec<(String, String)> {
    let mut steps: Vec<(String, String)> = vec![];
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|&line| line != "```") {
            match (line.strip_prefix("$ "), steps.last_mut()) {
                (_, Some((command, _))) if goes_on(command) => *command += &format!("\n{line}"),
                (Some(command), _) => steps.push((command.into(), String::new())),
                (None, Some((_, output))) => *output += &format!("{line}\n"),
                (None, None) => panic!("`{line}` follows no command"),
            }
        }
    }
    steps
}

fn goes_on(command: &str) -> bool {
    command.ends_with('\\') || command.contains("<<'EOF'") && !command.ends_with("\nEOF")
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let top = ["README.md", "ARCHITECTURE.md", "CHANGELOG.md"].map(|name| root().join(name));
    docs.filter(|path| path.extension().is_some_and(|end| end == "md")).chain(top).collect()
}

#[test]
fn commands_print_what_the_manual_shows() {
    let lectern = Path::new(env!("CARGO_BIN_EXE_lectern")).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths([lectern].into_iter().chain(env::split_paths(&path))).unwrap();
    let mut count = 0;
    for page in pages() {
        let folder = tempfile::tempdir().unwrap();
        for entry in WalkDir::new(root().join("examples")).into_iter().map(Result::unwrap) {
            let copy = folder.path().join(entry.path().strip_prefix(root()).unwrap());
            match entry.file_type().is_dir() {
                true => fs::create_dir(copy).unwrap(),
                false => _ = fs::copy(entry.path(), copy).unwrap(),
            }
        }
        for (command, output) in transcript(&fs::read_to_string(&page).unwrap()) {
            println!("{}: {command}", page.display());
            let shell = Command::new("sh").args(["-c", &command]).current_dir(folder.path());
            let expected = snapbox::Data::text(output);
            let paths_as_they_are = snapbox::Assert::new().normalize_paths(false);
            shell
                .env("PATH", &path)
                .stderr_to_stdout()
                .with_assert(paths_as_they_are)
                .assert()
                .stdout_eq(expected);
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn links_lead_to_files() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split('`').step_by(2).collect::<String>();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let leads_somewhere = link.contains("://") || page.with_file_name(link).exists();
            assert!(leads_somewhere, "{} links to {link}", page.display());
        }
    }
}

#[test]
fn every_help_page_has_an_example() {
    let mut pending = vec![vec![]];
    while let Some(words) = pending.pop() {
        let lectern = Command::new(env!("CARGO_BIN_EXE_lectern")).arg("help").args(&words);
        let help = String::from_utf8(lectern.output().unwrap().stdout).unwrap();
        assert!(help.contains("\nExample"), "`lectern help {}` has none", words.join(" "));
        let commands = help.lines().skip_while(|&line| line != "Commands:").skip(1);
        let names = commands.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
        for name in names.filter(|&name| name != "help" && !name.is_empty()) {
            pending.push([words.clone(), vec![name.to_owned()]].concat());
        }
    }
}
