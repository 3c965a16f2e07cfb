//! The JDK's own classes, which `jimage` extracts, through the checker and both directions of text.

use std::path::Path;
use std::process::Command;

use lectern_classfile::{Lines, Options, Reading, assemble, check, disassemble};
use lectern_source::{Diagnostics, MessageFormat, Sources};

fn text_of(bytes: &[u8]) -> String {
    let reading = Reading::of(bytes);
    assert_eq!(reading.faults, []);
    disassemble(&reading, bytes, false)
}

#[test]
fn java_base_verifies_and_survives_the_round_trip() {
    let settings = Command::new("java").args(["-XshowSettings:properties", "-version"]).output();
    let settings = String::from_utf8(settings.expect("this test needs a JDK").stderr).unwrap();
    let home = Path::new(
        settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).unwrap(),
    );
    let folder = tempfile::tempdir().unwrap();
    let mut extract = Command::new(home.join("bin/jimage"));
    extract.args(["extract", "--include", "regex:/java.base/.*class", "--dir"]).arg(folder.path());
    assert!(extract.arg(home.join("lib/modules")).status().unwrap().success());
    let entries =
        walkdir::WalkDir::new(folder.path()).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = entries
        .filter(|path| path.is_file())
        .map(|path| (path.display().to_string(), std::fs::read(path).unwrap()))
        .collect();
    assert!(files.len() > 5000);

    let mut failures = Vec::new();
    for ((name, bytes), faults) in files.iter().zip(check(&files)) {
        failures.extend(faults.iter().map(|fault| format!("{name}: {}", fault.message)));
        let text = text_of(bytes);
        let (sources, mut found) = (Sources::single(name, text.clone()), Diagnostics::default());
        let options = Options {
            strict: true,
            keep_limits: false,
            lines: Lines::Declared,
            read_file: &|_| unreachable!(),
        };
        match &assemble(sources.files(), &options, &mut found)[..] {
            [class] if found.all().is_empty() => {
                let again = text_of(&class.bytes);
                let difference = text.lines().zip(again.lines()).find(|(old, new)| old != new);
                failures.extend((text != again).then(|| format!("{name}: {difference:?}")));
            }
            _ => failures.push(found.render(&sources, MessageFormat::Short)),
        }
    }
    assert!(
        failures.is_empty(),
        "{} failures:\n{}",
        failures.len(),
        failures[..failures.len().min(30)].join("\n")
    );
}
