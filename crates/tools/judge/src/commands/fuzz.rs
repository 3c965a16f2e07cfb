//! `lectern judge fuzz`.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::ProgressBar;
use lectern_driver::{Error, Language};
use lectern_generate::{Request, generate};
use lectern_reduce::{Program, Progress, line_count, reduce};
use lectern_source::plural;

use super::bless::save;
use super::{Setting, Student};
use crate::config::{Config, Fuzz};
use crate::grade::progress_bar;
use crate::process::Bounds;
use crate::report::{by_hand, terminal};
use crate::results::{Outcome, Verdict};
use crate::room::Built;
use crate::suite::{Case, Expected, FUZZ_GROUP, INPUT, Status};
use crate::workshop::Workshop;
use crate::{files, print, text};

/// In lines, by turns. A long program is likelier to show a fault, and a short one shrinks sooner.
const SIZES: [usize; 3] = [25, 60, 150];

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    student: Student,
    /// What the programs may use; `lectern generate --lang LANG --list-features` lists the names
    #[arg(long, value_name = "NAMES")]
    features: Option<String>,
    /// How long to search and shrink; the search gets at most two thirds of it
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    time_limit: u32,
    /// Try no more programs than this
    #[arg(long, value_name = "N")]
    programs: Option<u64>,
    /// The seed of the first program
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    #[command(flatten)]
    setting: Setting,
}

struct Hunt<'a> {
    workshop: &'a Workshop<'a>,
    rules: &'a Fuzz,
    request: Request<'a>,
    built: Built,
    progress: ProgressBar,
    /// The longest that the student has taken to pass a program.
    slowest_ms: AtomicU64,
}

/// A program on which the student and lectern disagree.
struct Finding {
    case: Case,
    outcome: Outcome,
    /// Whether lectern has no warning about it.
    is_clean: bool,
}

impl Arguments {
    /// Whether the two agreed throughout.
    pub(super) fn run(self) -> Result<bool, Error> {
        let config = Config::load(&self.setting.config)?;
        let Some(rules) = &config.fuzz else {
            let path = files::shown(&config.path);
            return Err(Error::Failed(format!(
                "`{path}` has no `[fuzz]`, to say what to generate"
            )));
        };
        let features = self.features.as_deref().unwrap_or(rules.features.get_ref());
        let request = Request { features, ..Request::new(rules.language.get_ref(), 0) };
        let sample = generate(&Request { size: 1, ..request }).map_err(|error| match error {
            lectern_generate::Error::UnknownLanguage(_) => config.mistake(&rules.language, error),
            _ if self.features.is_some() => Error::Usage(error.to_string()),
            _ => config.mistake(&rules.features, error),
        })?;
        let language = config.reference.language.as_ref().map(|name| name.get_ref().as_str());
        let language = Language::named(language.unwrap_or(sample.language));

        let workshop = self.setting.workshop(&config, self.student.sandbox, &[])?;
        workshop.require_tools()?;
        let unwrapped = self.student.open(&workshop)?;
        let progress = progress_bar(None, "building");
        let built = match workshop.build(&unwrapped.tree)? {
            Ok(built) => built,
            Err(problem) => return progress.suspend(|| print(&(problem + "\n"))).map(|()| false),
        };
        let slowest_ms = AtomicU64::new(0);
        let hunt = Hunt { workshop: &workshop, rules, request, built, progress, slowest_ms };
        let (started, limit) = (Instant::now(), Duration::from_secs(self.time_limit.into()));
        let (found, tried) =
            hunt.search(self.seed.into(), self.programs, started + limit * 2 / 3)?;
        let Some(mut finding) = found else {
            drop(hunt);
            if tried == 0 {
                return Err(Error::Failed("no program was tried on the student's compiler".into()));
            }
            let programs = plural(tried as usize, "program");
            return print(&format!("no disagreement in {programs}\n")).map(|()| true);
        };

        let lines = line_count(&finding.case.source);
        let language = language.expect("the configuration and the generator name known languages");
        let is_complete =
            hunt.shrink(&mut finding, language, limit.saturating_sub(started.elapsed()))?;
        drop(hunt);
        let name = store(&config, &finding.case)?;
        let command = by_hand(&config, &unwrapped.place, &name);
        print(&format!(
            "a disagreement after {}; {lines} lines became {}{}, saved as {}\n\n{}\n{}",
            plural(tried as usize, "program"),
            line_count(&finding.case.source),
            if is_complete { "" } else { " before time ran out" },
            files::shown(&config.source(&name)),
            text::indent(&text::excerpt(&text::decode(&finding.case.source))),
            terminal::failure(&name, &finding.outcome, false, Some(command)),
        ))?;
        Ok(false)
    }
}

impl Hunt<'_> {
    /// Also gives how many programs reached the student.
    fn search(
        &self,
        first: u64,
        most: Option<u64>,
        deadline: Instant,
    ) -> Result<(Option<Finding>, u64), Error> {
        let (taken, tried, stopped) = (AtomicU64::new(0), AtomicU64::new(0), OnceLock::new());
        let attempt = |seed: u64| {
            let size = SIZES[(seed % SIZES.len() as u64) as usize];
            let invalid = self.rules.invalid && seed.is_multiple_of(4);
            let program = generate(&Request { seed, size, invalid, ..self.request });
            let program = program.map_err(|error| Error::Failed(error.to_string()))?;
            let name = format!("{FUZZ_GROUP}/seed-{seed}");
            let (source, input) = (program.text.as_bytes(), program.input.as_bytes());
            let finding = self.hold(&name, source, input, self.bounds())?;
            let tried = tried.fetch_add(finding.is_some().into(), Ordering::Relaxed);
            self.progress.set_message(format!("searching: {tried} programs agree"));
            Ok(finding.filter(|finding| !finding.outcome.is_pass()))
        };
        let found = self.workshop.in_parallel(0..self.workshop.jobs, |_| {
            while stopped.get().is_none() && Instant::now() < deadline {
                let index = taken.fetch_add(1, Ordering::Relaxed);
                if most.is_some_and(|most| index >= most) {
                    break;
                }
                if let Some(result) = attempt(first + index).transpose() {
                    stopped.get_or_init(|| ());
                    return result.map(|finding| Some((index, finding)));
                }
            }
            Ok(None)
        });
        // Every earlier seed has been tried too, so the number of threads does not matter.
        let earliest = found?.into_iter().flatten().min_by_key(|&(index, _)| index);
        Ok((earliest.map(|(_, finding)| finding), tried.into_inner()))
    }

    fn bounds(&self) -> Bounds {
        self.workshop.config.limits.of_case()
    }

    /// Waiting out the whole limit for each candidate that loops would leave time for only a few.
    fn hasty_bounds(&self) -> Bounds {
        let (bounds, slowest_ms) = (self.bounds(), self.slowest_ms.load(Ordering::Relaxed));
        let ample = (slowest_ms as f64 / 1e3 * 4.0).max(0.5).min(bounds.seconds);
        Bounds { seconds: if slowest_ms == 0 { bounds.seconds } else { ample }, ..bounds }
    }

    /// None for a program whose result the course does not define: lectern has no answer, or ends
    /// it with a status that a student's run-time system need not give, or it is excused.
    fn hold(
        &self,
        name: &str,
        source: &[u8],
        input: &[u8],
        bounds: Bounds,
    ) -> Result<Option<Finding>, Error> {
        let (source, input, expected) = (source.into(), input.into(), Expected::default());
        let mut case = Case { name: name.into(), source, input, expected };
        let Ok(answer) = self.workshop.answer(&case)? else { return Ok(None) };
        let ignores_status = self.workshop.config.run.as_ref().is_some_and(|run| run.ignore_status);
        if matches!(answer.expected.status, Status::Exactly(1..)) && !ignores_status {
            return Ok(None);
        }
        case.expected = answer.expected;
        let outcome = self.workshop.judge(&self.built, &case, bounds)?;
        if outcome.is_pass() {
            self.slowest_ms.fetch_max((outcome.seconds * 1e3) as u64 + 1, Ordering::Relaxed);
        }
        let source = self.workshop.config.source_in_room(name);
        if self.rules.excuse.as_ref().is_some_and(|it| it.finds(&source, &outcome.detail)) {
            return Ok(None);
        }
        Ok(Some(Finding { case, outcome, is_clean: answer.is_clean }))
    }

    /// Whether it got as small as it can in the time.
    fn shrink(
        &self,
        finding: &mut Finding,
        language: &'static Language,
        limit: Duration,
    ) -> Result<bool, Error> {
        let Case { name, source, input, .. } = &finding.case;
        let path = self.workshop.config.source_in_room(name);
        let is_kept = |text: &[u8]| {
            self.rules.keep.as_ref().is_none_or(|keep| keep.finds(&path, &text::decode(text)))
        };
        let (wanted, mut failure) = (symptom(&finding.outcome), None);
        let is_alike = |new: &Finding| symptom(&new.outcome) == wanted;
        let holds = |candidate: &[u8]| {
            if failure.is_some() || !is_kept(candidate) {
                return false;
            }
            let loops = finding.outcome.verdict == Verdict::TimeLimit;
            let bounds = if loops { self.hasty_bounds() } else { self.bounds() };
            let held = self.hold(name, candidate, input, bounds).map_err(|it| failure = Some(it));
            held.ok()
                .flatten()
                .is_some_and(|new| is_alike(&new) && new.is_clean >= finding.is_clean)
        };
        let report = |Progress { best, tests }: Progress| {
            self.progress
                .set_message(format!("shrinking: {} lines, {tests} tests", line_count(best)))
        };
        // The result is tried once more, under the course's own limits.
        let limit = limit.saturating_sub(Duration::from_secs_f64(finding.outcome.seconds));
        let reduced = reduce(&Program { language, text: source, input }, limit, holds, report);
        if let Some(error) = failure {
            return Err(error);
        }
        let confirm = |input: &[u8]| {
            self.hold(name, &reduced.text, input, self.bounds()).map(|new| new.filter(is_alike))
        };
        let confirmed = match confirm(&[])? {
            None if !input.is_empty() => confirm(input)?,
            found => found,
        };
        if let Some(confirmed) = confirmed {
            *finding = confirmed;
        }
        Ok(reduced.is_complete)
    }
}

/// What must stay the same as a program shrinks. A refusal in other words is of another construct,
/// and perhaps of one that the course does not ask for.
fn symptom(outcome: &Outcome) -> (Verdict, String) {
    let lines = match outcome.verdict {
        Verdict::WronglyRefused => 2,
        Verdict::CompilerCrashed | Verdict::ProgramFailed => 1,
        _ => 0,
    };
    let letters = outcome.detail.lines().take(lines).flat_map(str::chars);
    (outcome.verdict, letters.filter(|letter| letter.is_alphabetic()).collect())
}

/// Saves the case under a name that no other program has, and gives that.
fn store(config: &Config, case: &Case) -> Result<String, Error> {
    let others = (2u32..).map(|number| format!("{}-{number}", case.name));
    let mut names = [case.name.clone()].into_iter().chain(others);
    let is_free = |name: &String| {
        let path = config.source(name);
        !path.exists() || files::read(&path).is_ok_and(|stored| stored == case.source)
    };
    let name = names.find(is_free).expect("there are names enough");
    // The program comes last, so that the suite never has a case with no expected result.
    save(config, &name, &case.expected, !config.source(&name).exists())?;
    if !case.input.is_empty() {
        files::write(&config.source(&name).with_extension(INPUT), &case.input)?;
    }
    files::write(&config.source(&name), &case.source)?;
    Ok(name)
}
