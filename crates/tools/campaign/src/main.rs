//! Compares lectern's targets and levels with each other and with outside compilers, on generated
//! programs. `docs/campaign.md` is the manual.

mod cases;
mod findings;
mod jvm;
mod peers;
mod run;
mod ways;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{io, thread};

use clap::Parser;
use clap::builder::PossibleValuesParser;
use lectern_driver::{TARGETS, Target};
use lectern_generate::{DEFAULT_SIZE, LANGUAGES, Language};

use cases::{Case, Trial};
use findings::Finding;
use peers::Peer;
use run::Runner;
use ways::Way;

/// A program that takes this long has sent the compiler into a loop.
const HANG: Duration = Duration::from_secs(600);

/// Compare lectern's targets and levels with each other and with outside compilers
#[derive(Parser)]
struct Arguments {
    /// Try these programs on every target, in place of generated ones
    files: Vec<PathBuf>,
    /// Only these languages
    #[arg(long, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(LANGUAGES.iter().map(|it| it.name)))]
    lang: Vec<String>,
    /// Programs a language for the interpreter and native code
    #[arg(long, value_name = "N", default_value_t = 100)]
    native: u64,
    /// Programs a language for the targets that need an outside program
    #[arg(long, value_name = "N", default_value_t = 0)]
    hosted: u64,
    /// Programs a language for g++, GNAT and Chez Scheme
    #[arg(long, value_name = "N", default_value_t = 0)]
    peer: u64,
    /// Programs a language with random edits, for the interpreter and native code
    #[arg(long, value_name = "N", default_value_t = 0)]
    mutant: u64,
    /// Programs a language with a planted error
    #[arg(long, value_name = "N", default_value_t = 0)]
    invalid: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// About how many lines a program has
    #[arg(long, default_value_t = DEFAULT_SIZE)]
    size: usize,
    /// Leave out these targets
    #[arg(long, value_name = "TARGET", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(TARGETS.iter().map(|it| it.name)))]
    skip: Vec<String>,
    /// The compiler for the `c` target, with its flags
    #[arg(long, default_value = "cc -w")]
    cc: String,
    /// How many programs to try at once [default: one for each processor]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
    /// Stop after this many findings
    #[arg(long, value_name = "N", default_value_t = 5)]
    findings: usize,
    /// The time to reduce each finding
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    reduce: u64,
    /// Where findings are saved
    #[arg(long, value_name = "FOLDER", default_value = "target/campaign")]
    keep: PathBuf,
}

#[derive(Clone, Copy)]
enum Job<'a> {
    Generated(&'static Language, Trial, u64),
    File(&'a PathBuf),
}

#[derive(Default)]
struct Tally {
    programs: usize,
    run_time_errors: usize,
    findings: usize,
}

struct Campaign {
    arguments: Arguments,
    tallies: Mutex<BTreeMap<(&'static str, Trial), Tally>>,
    findings: AtomicUsize,
}

fn main() -> ExitCode {
    // A panic in the compiler is a finding, and is reported as one.
    std::panic::set_hook(Box::new(|_| {}));
    let campaign =
        Campaign { arguments: Arguments::parse(), tallies: Mutex::default(), findings: 0.into() };
    let jobs = Mutex::new(campaign.jobs());
    let threads = campaign.arguments.jobs.or(thread::available_parallelism().ok());
    let outcome = thread::scope(|scope| {
        let work = || campaign.work(|| jobs.lock().expect("no job panics here").next());
        let workers: Vec<_> =
            (0..threads.map_or(1, usize::from)).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("jobs catch their panics"))
    });
    println!(
        "| Language | Trial | Programs | End in a run-time error | Findings |\n|---|---|---|---|---|"
    );
    for ((language, trial), tally) in campaign.tallies.lock().expect("all have ended").iter() {
        let Tally { programs, run_time_errors, findings } = tally;
        println!("| {language} | {trial:?} | {programs} | {run_time_errors} | {findings} |");
    }
    if let Err(cause) = &outcome {
        eprintln!("error: {cause}");
    }
    ExitCode::from(u8::from(outcome.is_err() || campaign.findings.load(Ordering::Relaxed) > 0))
}

impl Campaign {
    /// The languages take turns, and no seed serves two trials.
    fn jobs(&self) -> impl Iterator<Item = Job<'_>> + Send {
        let Arguments { files, lang, native, hosted, peer, mutant, invalid, seed, .. } =
            &self.arguments;
        let counts = [
            (Trial::Native, native),
            (Trial::Hosted, hosted),
            (Trial::Peer, peer),
            (Trial::Mutant, mutant),
            (Trial::Invalid, invalid),
        ];
        let trials = counts.into_iter().flat_map(|(trial, &count)| (0..count).map(move |_| trial));
        let generated =
            trials.filter(|_| files.is_empty()).zip(*seed..).flat_map(move |(trial, seed)| {
                (LANGUAGES.iter())
                    .filter(move |it| lang.is_empty() || lang.iter().any(|name| name == it.name))
                    .filter(move |it| trial != Trial::Peer || Peer::of(it.name).is_some())
                    .map(move |&language| Job::Generated(language, trial, seed))
            });
        files.iter().map(Job::File).chain(generated)
    }

    fn work<'a>(&self, next: impl Fn() -> Option<Job<'a>>) -> io::Result<()> {
        let mut runner = Runner::new(&self.arguments.cc)?;
        while self.findings.load(Ordering::Relaxed) < self.arguments.findings
            && let Some(job) = next()
        {
            let name = match job {
                Job::Generated(language, trial, seed) => {
                    format!("{} {trial:?} {seed}", language.name)
                }
                Job::File(path) => path.display().to_string(),
            };
            // On a thread of its own, a stack overflow names the program, and a hang can be seen.
            let (alive, ended) = mpsc::channel::<()>();
            let runner = &mut runner;
            thread::scope(|scope| {
                let attempt =
                    thread::Builder::new().name(name.clone()).spawn_scoped(scope, move || {
                        let _alive = alive;
                        ways::guard(|| self.attempt(job, runner))
                    })?;
                let patience = HANG + Duration::from_secs(self.arguments.reduce);
                if ended.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout) {
                    eprintln!("error: {name}: the compiler does not end");
                    std::process::exit(1);
                }
                let outcome = attempt.join().expect("it is guarded");
                outcome.unwrap_or_else(|fault| Err(io::Error::other(format!("{name}: {fault}"))))
            })
            .inspect_err(|_| self.findings.store(usize::MAX / 2, Ordering::Relaxed))?;
        }
        Ok(())
    }

    fn attempt(&self, job: Job, runner: &mut Runner) -> io::Result<()> {
        let (case, language, trial, turn) = match job {
            Job::Generated(language, trial, seed) => {
                let case = Case::generate(language, trial, seed, self.arguments.size);
                (case.map_err(io::Error::other)?, language.name, trial, seed)
            }
            Job::File(path) => {
                (Case::read(path).map_err(io::Error::other)?, "files", Trial::Hosted, 2)
            }
        };
        let is_wanted = |target: &&Target| {
            let is_hosted = !target.is_native && target.name != Way::reference().target.name;
            (matches!(job, Job::File(_)) || is_hosted == (trial == Trial::Hosted))
                && !self.arguments.skip.iter().any(|name| name == target.name)
        };
        let ways = Way::all(&Target::runnable().filter(is_wanted).collect::<Vec<_>>(), turn);
        let peer = Peer::of(language).filter(|_| trial == Trial::Peer);
        let has_error: Result<bool, Finding> = match &case.planted {
            Some(planted) => findings::check_refusal(&case, planted).map(|()| false),
            None => findings::compare(&case, &ways, peer, runner).map(|it| !it.errors.is_empty()),
        };

        let mut tallies = self.tallies.lock().expect("no job panics here");
        let tally = tallies.entry((language, trial)).or_default();
        tally.programs += 1;
        tally.run_time_errors += usize::from(matches!(has_error, Ok(true)));
        tally.findings += usize::from(has_error.is_err());
        let programs: usize = tallies.values().map(|tally| tally.programs).sum();
        drop(tallies);
        if programs.is_multiple_of(5000) {
            eprintln!("{programs} programs so far");
        }
        if let Err(finding) = has_error {
            self.findings.fetch_add(1, Ordering::Relaxed);
            let Arguments { keep, reduce, .. } = &self.arguments;
            let report = finding.investigate(&case, keep, Duration::from_secs(*reduce), runner)?;
            println!("after {programs} programs: {report}");
        }
        Ok(())
    }
}
