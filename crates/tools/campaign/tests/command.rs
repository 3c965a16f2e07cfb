//! The campaign's own reports. `.ci/run` has the run that looks for faults.

use std::fs;
use std::process::Command;

fn campaign(folder: &tempfile::TempDir, words: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lectern-campaign"));
    let done = command.args(words.split(' ')).current_dir(folder).output().unwrap();
    (done.status.code(), String::from_utf8(done.stdout).unwrap())
}

#[test]
fn trials_are_counted() {
    let folder = tempfile::tempdir().unwrap();
    let (status, report) = campaign(&folder, "--lang viper --native 2 --invalid 3 --size 30");
    assert_eq!(status, Some(0), "{report}");
    assert!(
        report.contains("| viper | Native | 2 |") && report.contains("| viper | Invalid | 3 |")
    );
}

/// `false` stands for a C compiler that refuses what it is given.
#[cfg(unix)]
#[test]
fn a_finding_is_saved_reduced_and_placed() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.cmm"), "int main() {\n    cout << 1;\n}\n").unwrap();
    let (status, report) = campaign(&folder, "t.cmm --skip jvm --cc false --keep found");
    assert_eq!(status, Some(1));
    assert!(report.contains("-t c -O0: false refused it"), "{report}");
    assert!(report.contains("the fault is in the c target"), "{report}");
    let small = fs::read_to_string(folder.path().join("found/t-small.cmm")).unwrap();
    assert_eq!(small, "int main() {}\n");
}
