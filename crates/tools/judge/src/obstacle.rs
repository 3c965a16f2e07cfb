//! What kept a step from starting a program, and whose fault that is.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::process::{Ending, Finished};
use crate::reach::Reach;
use crate::text;

/// How shells, `env` and `make` say that a program cannot be started.
static NOT_STARTED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "(?m)^[^:\n]+: (?:(?:line )?\\d+: )?(?:exec: )?['‘]?([\\w.+/][\\w.+/-]*)['’]?: \
                   (?:(?:[Cc]ommand )?not found|No such file|Permission denied|cannot execute\
                   |.*: bad interpreter)";
    Regex::new(pattern).expect("the pattern is sound")
});

/// The seccomp filter ends a process so when it makes a call of another architecture.
const BAD_SYSTEM_CALL: u8 = 31;

pub(crate) enum Obstacle {
    SetUp(String),
    /// In clearer words than the shell's.
    Student(String),
}

impl Obstacle {
    /// The step ran in `folder`, which lies in `scratch`.
    pub(crate) fn find(
        finished: &Finished,
        reach: &Reach,
        folder: &Path,
        scratch: &Path,
    ) -> Option<Obstacle> {
        let status = match finished.ending {
            Ending::Status(status @ 1..) => status,
            Ending::Signal(BAD_SYSTEM_CALL) if reach.is_sandboxed() => {
                let cause = "a step ran 32-bit code, which the sandbox does not allow";
                return Some(Obstacle::SetUp(cause.into()));
            }
            _ => return None,
        };
        let said = text::excerpt(&finished.said());
        if said.contains("needs the `java` command") {
            return reach.lack("java").map(Obstacle::SetUp);
        }
        if !matches!(status, 126 | 127)
            && !said.contains("Error 127")
            && !said.contains("Error 126")
        {
            return None;
        }
        NOT_STARTED.captures_iter(&said).find_map(|found| {
            let (name, path) = (&found[1], folder.join(&found[1]));
            if !name.contains('/') || !path.starts_with(scratch) {
                return reach.lack(name).map(Obstacle::SetUp);
            }
            // A shell says the same of a script that is there, if its interpreter is not.
            let interpreter = interpreter(&path, scratch)?;
            if interpreter.ends_with('\r') {
                let cause = format!("`{name}` has CR LF line ends, and a script needs LF");
                return Some(Obstacle::Student(cause));
            }
            let lack = reach.lack(&interpreter).filter(|_| interpreter.starts_with('/'))?;
            Some(Obstacle::SetUp(format!("for `{name}`, {}", text::clip(&lack))))
        })
    }
}

/// The program that a script's `#!` line names. No link is followed out of `scratch`.
fn interpreter(script: &Path, scratch: &Path) -> Option<String> {
    const LONGEST_LINE: u64 = 256;
    let script = fs::canonicalize(script).ok().filter(|it| it.starts_with(scratch) && it.is_file());
    let mut start = vec![];
    File::open(script?).ok()?.take(LONGEST_LINE).read_to_end(&mut start).ok()?;
    let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    line.trim_start_matches(' ').split([' ', '\t', '\n']).next().map(Into::into)
}
