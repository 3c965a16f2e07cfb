//! One case through a student's compiler, to a verdict.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Instant;

use lectern_driver::Error;

use crate::config::{Pattern, Run};
use crate::process::{Bounds, Ending, Finished, Limit};
use crate::results::{Outcome, Verdict};
use crate::room::{Built, Room};
use crate::suite::{Case, Status};
use crate::workshop::{Task, Workshop};
use crate::{compare, text};

/// What run-time systems print when a program dies with a status that a refusal might have too:
/// the JVM, Python, Rust, OCaml, Go, C++, C, AddressSanitizer, and a script or `make` around it.
const CRASH_SIGNS: &[&str] = &[
    "Exception in thread \"",
    "Error: Could not find or load main class",
    "Error: Unable to access jarfile",
    "Traceback (most recent call last)",
    " panicked at ",
    "Fatal error: exception ",
    "\ngoroutine 1 [",
    "ERROR: AddressSanitizer",
    "terminate called ",
    ": Assertion `",
    "Segmentation fault",
    "Floating point exception",
    "(core dumped)",
    "] Aborted",
];

/// A run-time system with a heap of its own may give up before the judge's limit is reached.
const MEMORY_SIGNS: &[&str] = &["java.lang.OutOfMemoryError", "std::bad_alloc", "\nMemoryError"];

/// Why a trial stops short of a pass.
enum Stop {
    Verdict(Outcome),
    SetUp(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::SetUp(error)
    }
}

fn stop<T>(verdict: Verdict, detail: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Verdict(Outcome { detail: detail.into(), ..Outcome::of(verdict) }))
}

struct Trial<'a> {
    workshop: &'a Workshop<'a>,
    case: &'a Case,
    room: &'a Room,
}

impl Workshop<'_> {
    pub(crate) fn judge(
        &self,
        built: &Built,
        case: &Case,
        bounds: Bounds,
    ) -> Result<Outcome, Error> {
        let mut room = built.lend(|| self.room())?;
        room.admit(self.config, case)?;
        room.bounds = bounds;
        let started = Instant::now();
        let held = Trial { workshop: self, case, room: &room }.hold();
        built.take_back(room);
        let outcome = match held {
            Ok(()) => Outcome::of(Verdict::Passed),
            Err(Stop::Verdict(outcome)) => outcome,
            Err(Stop::SetUp(error)) => return Err(error),
        };
        Ok(Outcome { seconds: started.elapsed().as_millis() as f64 / 1e3, ..outcome })
    }
}

impl Trial<'_> {
    fn hold(&self) -> Result<(), Stop> {
        let (config, expected) = (self.workshop.config, &self.case.expected);
        let is_merged = config.run.is_none() && config.compare.with_errors;
        let task = Task { is_merged, ..Task::new(&config.compile.command) };
        let compiled = self.step("the compiler", &task)?;
        let is_refused = self.is_refusal(&compiled)?;

        // Some graders know a refusal only by its text, and ignore the status.
        let text = expected.text.as_ref().filter(|_| config.run.is_none());
        let says_refused =
            |text: &Vec<u8>| self.finds(&config.compile.message, &text::decode(text));
        let must_refuse = expected.is_refused || text.is_some_and(says_refused);
        let compared = text.map_or(Ok(()), |text| self.compare(text, &compiled.output));
        if text.is_some() && compared.is_ok() && !expected.is_refused {
            return Ok(());
        }
        match (must_refuse, is_refused) {
            (true, false) if !says_refused(&compiled.output) || expected.is_refused => {
                return stop(Verdict::WronglyAccepted, "the compiler exited with status 0");
            }
            (false, true) => return self.fail(Verdict::WronglyRefused, "the compiler", &compiled),
            (true, true)
                if config.compile.message.is_some() && !says_refused(&compiled.said().into()) =>
            {
                let said = text::excerpt(&compiled.said());
                return stop(
                    Verdict::WrongOutput,
                    format!("nothing in the refusal fits `compile.message` of judge.toml\n{said}"),
                );
            }
            _ => compared?,
        }
        match &config.run {
            Some(run) if !must_refuse => self.verify().and_then(|()| self.run(run)),
            _ => Ok(()),
        }
    }

    fn is_refusal(&self, compiled: &Finished) -> Result<bool, Stop> {
        let rules = &self.workshop.config.compile;
        let may_refuse = match (compiled.ending, &rules.refusal) {
            (Ending::Status(0), _) => return Ok(false),
            (Ending::Status(status), Some(statuses)) => statuses.contains(&status),
            // 101 is a panic in Rust, and a shell keeps 126 and 127 for what it cannot start.
            (Ending::Status(status), None) => !matches!(status, 101 | 126 | 127),
            _ => false,
        };
        let said = compiled.said();
        if may_refuse && !has_any(&said, CRASH_SIGNS) && !self.finds(&rules.crash, &said) {
            return Ok(true);
        }
        self.fail(Verdict::CompilerCrashed, "the compiler", compiled)
    }

    /// Before it runs, since `lectern run` forgives some of what a JVM would not.
    fn verify(&self) -> Result<(), Stop> {
        let Some(pattern) = &self.workshop.config.compile.bytecode else { return Ok(()) };
        let (folder, name) = pattern.rsplit_once('/').unwrap_or(("", pattern));
        let entries = fs::read_dir(self.room.folder.join(folder)).into_iter().flatten().flatten();
        let mut found: Vec<OsString> = (entries.map(|entry| entry.file_name()))
            .filter(|file| text::fits(name, &file.to_string_lossy()))
            .map(|file| Path::new(folder).join(file).into())
            .collect();
        if found.is_empty() {
            return stop(Verdict::BadBytecode, format!("the compiler wrote no `{pattern}`"));
        }
        found.sort();
        let words = [["check", "--keep-limits", "--"].map(Into::into).into(), found].concat();
        let checked =
            self.within_limits("the verifier", self.workshop.lectern(self.room, words)?)?;
        match checked.is_success() {
            true => Ok(()),
            false => stop(Verdict::BadBytecode, text::excerpt(&checked.said())),
        }
    }

    fn run(&self, run: &Run) -> Result<(), Stop> {
        let (config, expected) = (self.workshop.config, &self.case.expected);
        if let Some(link) = &config.link {
            let linked = self.step("linking", &Task::new(&link.command))?;
            if !linked.is_success() {
                return self.fail(Verdict::BadAssembly, "linking", &linked);
            }
        }
        let (input, is_merged) = (&self.case.input[..], config.compare.with_errors);
        let ran =
            self.step("the program", &Task { input, is_merged, ..Task::new(&run.command) })?;
        let reports_failure = |bytes: &[u8]| self.finds(&run.failure, &text::decode(bytes));
        let status = match ran.ending {
            Ending::Status(0) if reports_failure(&ran.output) || reports_failure(&ran.errors) => {
                Some(1)
            }
            Ending::Status(status) => Some(status),
            _ => None,
        };
        let wanted = match expected.text.as_deref().is_some_and(reports_failure) {
            true => Status::Failure,
            false => expected.status,
        };
        let is_right = match (wanted, status) {
            _ if run.ignore_status => true,
            (Status::Exactly(wanted), _) => status == Some(wanted),
            (Status::Failure, _) => matches!(status, Some(1..=127)),
        };
        let compared =
            expected.text.as_ref().map_or(Ok(()), |text| self.compare(text, &ran.output));
        let has_died = status.is_none() || (status != Some(0) && !is_right);
        if has_died && !(is_right && compared.is_ok()) {
            let (ending, said) = match ran.is_success() {
                true => ("reported a run-time error".into(), ran.said()),
                false => (ran.ending.describe(&self.room.bounds), text::decode(&ran.errors)),
            };
            let detail = format!("the program {ending}\n{}", text::excerpt(&said));
            return stop(Verdict::ProgramFailed, detail.trim_end());
        }
        compared?;
        match wanted {
            _ if is_right => Ok(()),
            Status::Failure => stop(Verdict::WrongOutput, "the program must end in an error"),
            Status::Exactly(wanted) => {
                stop(Verdict::WrongOutput, format!("the program must exit with status {wanted}"))
            }
        }
    }

    fn compare(&self, expected: &[u8], actual: &[u8]) -> Result<(), Stop> {
        // The expected text has been read so, and may have been blessed from the same bytes.
        let actual = &*text::unmarked(actual);
        if expected == actual {
            return Ok(());
        }
        let normal =
            |bytes: &[u8]| compare::normalize(self.workshop.config, &self.case.name, bytes);
        let (mut expected, actual) = (normal(expected), normal(actual));
        if expected != actual
            && let Some([slipped, corrected]) = self.workshop.slips(self.case)?
            && normal(&slipped) == expected
        {
            expected = compare::forgive(&expected, &normal(&corrected), &actual);
        }
        if expected == actual {
            return Ok(());
        }
        Err(Stop::Verdict(Outcome {
            detail: compare::first_difference(&expected, &actual),
            diff: compare::diff(&expected, &actual),
            ..Outcome::of(Verdict::WrongOutput)
        }))
    }

    fn step(&self, who: &str, task: &Task) -> Result<Finished, Stop> {
        self.within_limits(who, self.workshop.run(self.room, task)?)
    }

    fn within_limits(&self, who: &str, finished: Finished) -> Result<Finished, Stop> {
        let verdict = match finished.ending {
            Ending::Exceeded(Limit::Processor | Limit::Clock) => Verdict::TimeLimit,
            Ending::Exceeded(Limit::Memory | Limit::Processes) => Verdict::MemoryLimit,
            Ending::Exceeded(Limit::Output | Limit::File) => Verdict::OutputLimit,
            _ if !finished.is_success()
                && self.case.expected.status == Status::default()
                && has_any(&finished.said(), MEMORY_SIGNS) =>
            {
                return self.fail(Verdict::MemoryLimit, who, &finished);
            }
            _ => return Ok(finished),
        };
        let ending = finished.ending.describe(&self.room.bounds);
        stop(verdict, format!("{who} {ending}"))
    }

    fn fail<T>(&self, verdict: Verdict, who: &str, finished: &Finished) -> Result<T, Stop> {
        stop(verdict, finished.account(who, &self.room.bounds))
    }

    fn finds(&self, pattern: &Option<Pattern>, text: &str) -> bool {
        let source = self.workshop.config.source_in_room(&self.case.name);
        pattern.as_ref().is_some_and(|pattern| pattern.finds(&source, text))
    }
}

fn has_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| text.contains(sign))
}
