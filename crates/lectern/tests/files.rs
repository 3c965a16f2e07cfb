//! The file tests: every source under `tests/` and `examples/` is a case. See `docs/testing.md`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Output};
use std::time::Duration;

use lectern_driver::{Compilation, Input, Language, Options, Target};
use libtest_mimic::{Arguments, Failed, Trial};
use snapbox::cmd::Command;
use snapbox::{Assert, Data, IntoData};
use walkdir::WalkDir;

type Outcome = Result<(), Failed>;

/// The way of running whose results are written down when expectations are regenerated.
const REFERENCE: [&str; 3] = ["-t", "interp", "-O0"];

fn main() -> ExitCode {
    let mut trials = vec![];
    let mut add = |path: &Path, way: &str, test: Box<dyn FnOnce(&Path) -> Outcome + Send>| {
        let name = format!("{} {way}", path.strip_prefix(root()).unwrap().display());
        let path = path.to_owned();
        trials.push(Trial::test(name.trim_end(), move || test(&path)));
    };
    for path in sources("tests/programs").chain(sources("examples")) {
        for way in ways() {
            add(&path, &way.join(" "), Box::new(move |path| program(path, &way)));
        }
    }
    for path in sources("tests/errors") {
        add(&path, "", Box::new(errors));
    }
    for path in sources("tests/passes") {
        add(&path, "", Box::new(passes));
    }
    for path in sources("tests/show") {
        add(&path, "", Box::new(show));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn sources(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(root().join(folder)).sort_by_file_name().into_iter().flatten();
    entries.map(|entry| entry.into_path()).filter(|path| Language::of_path(path).is_some())
}

fn is_regenerating() -> bool {
    std::env::var_os("SNAPSHOTS").is_some_and(|action| action == "overwrite")
}

/// The flags of each way in which a program is run.
fn ways() -> Vec<Vec<&'static str>> {
    if is_regenerating() {
        return vec![REFERENCE.to_vec()];
    }
    let mut ways = vec![];
    for target in Target::runnable() {
        for level in ["-O0", "-O2"] {
            ways.push(vec!["-t", target.name, level]);
            if target.is_native {
                ways.push(vec!["-t", target.name, level, "--registers", "4"]);
            }
        }
    }
    ways
}

/// Runs the binary in the case's folder, so that messages name the file alone.
fn lectern(case: &Path, words: &[&str], last: &[&str], input: Vec<u8>) -> Result<Output, Failed> {
    let output = Command::new(env!("CARGO_BIN_EXE_lectern"))
        .current_dir(case.parent().unwrap())
        .env("NO_COLOR", "1")
        .args(words)
        .arg(case.file_name().unwrap())
        .args(last)
        .stdin(Data::binary(input))
        .timeout(Duration::from_secs(120))
        .output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    if output.status.code().is_none() || errors.contains("internal fault") {
        return Err(format!("{}\n{errors}", output.status).into());
    }
    Ok(output)
}

/// The file with this extension beside a case; empty if there is none.
fn beside(case: &Path, extension: &str) -> Vec<u8> {
    fs::read(case.with_extension(extension)).unwrap_or_default()
}

/// Holds `actual` to a file beside the case. No file stands for no text.
fn expect(case: &Path, extension: &str, actual: &[u8]) -> Outcome {
    let (path, expected) = (case.with_extension(extension), beside(case, extension));
    if actual == expected {
        return Ok(());
    }
    if is_regenerating() {
        return Ok(if actual.is_empty() {
            fs::remove_file(path)
        } else {
            fs::write(path, actual)
        }?);
    }
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned().raw();
    let difference = Assert::new().try_eq(None, text(actual), text(&expected)).err();
    let difference = difference.map(|difference| difference.to_string()).unwrap_or_default();
    Err(format!("{} differs{difference}", path.display()).into())
}

fn program(case: &Path, way: &[&str]) -> Outcome {
    let flags = String::from_utf8(beside(case, "flags"))?;
    let flags: Vec<&str> = flags.split_whitespace().collect();
    let output = lectern(case, &[&["run", "--verify"], way].concat(), &flags, beside(case, "in"))?;
    let status = output.status.code().filter(|&status| status != 0);
    // Only native code adds a backtrace, which depends on the level.
    let lines = output.stderr.split_inclusive(|&byte| byte == b'\n');
    let errors: Vec<&[u8]> = lines.filter(|line| !line.starts_with(b"    at ")).collect();
    expect(case, "err", &errors.concat())?;
    expect(case, "out", &output.stdout)?;
    expect(case, "status", status.map(|status| format!("{status}\n")).unwrap_or_default().as_ref())
}

fn errors(case: &Path) -> Outcome {
    let output = lectern(case, &["check"], &[], vec![])?;
    expect(case, "err", &output.stderr)?;
    let has_error = output.stderr.split(|&byte| byte == b'\n').any(|l| l.starts_with(b"error"));
    if output.stderr.is_empty() || output.status.code() != Some(has_error.into()) {
        return Err(format!("expected a diagnostic and its status, got {}", output.status).into());
    }
    Ok(())
}

/// What follows `key` in the comment on a case's first line.
fn directive(case: &Path, key: &str) -> Result<String, Failed> {
    let text = fs::read(case)?;
    let text = String::from_utf8_lossy(&text);
    let found = text.lines().next().and_then(|line| line.split_once(key));
    Ok(found.ok_or(format!("the first line needs `{key}`"))?.1.to_owned())
}

fn passes(case: &Path) -> Outcome {
    let names = directive(case, "passes:")?;
    let names: Vec<&str> = names.split([',', ' ']).filter(|name| !name.is_empty()).collect();
    let options = Options { verify: true, ..Options::default() };
    let mut compilation = Compilation::new(Input::read(&[case.to_owned()], None)?, options);
    let after = (compilation.show_passes(&names))
        .map_err(|error| format!("{error}\n{}", compilation.messages(Default::default())))?;
    expect(case, "after", after.as_bytes())?;

    // The interpreter is the oracle: a whole program must do the same after the passes.
    if after.lines().any(|line| line.starts_with("entry ")) {
        let is_lowered = after.lines().any(|line| line.ends_with(" lowered {"));
        let target = Target::runnable().find(|target| target.is_native && is_lowered);
        let target = target.map_or("interp", |target| target.name);
        let run = |path: &Path, target| {
            let words = ["run", "--verify", "-O0", "--lang", "ir", "-t", target];
            let output = lectern(path, &words, &[], beside(case, "in"))?;
            Ok::<_, Failed>((output.status, String::from_utf8_lossy(&output.stdout).into_owned()))
        };
        let (before, after) = (run(case, "interp")?, run(&case.with_extension("after"), target)?);
        if before != after {
            return Err(format!("the passes changed {before:?} to {after:?}").into());
        }
    }
    Ok(())
}

/// The first line lists what to show, as in `show: ast, ir -O0`; `NAME.ast` and `NAME.ir-O0` are
/// then the expected texts.
fn show(case: &Path) -> Outcome {
    for request in directive(case, "show:")?.split(',') {
        let words: Vec<&str> = request.split_whitespace().collect();
        let output = lectern(case, &[&["show", "--verify"], &words[..]].concat(), &[], vec![])?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        expect(case, &words.concat(), &output.stdout)?;
    }
    Ok(())
}
