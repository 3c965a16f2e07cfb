//! `judge.toml`. People keep these files: a later version may add keys, but a file of version 1
//! keeps its meaning, defaults included.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use lectern_driver::{Error, Language};
use regex_lite::{Regex, RegexBuilder, escape};
use serde::Deserialize;
use toml::Spanned;

use crate::files;
use crate::process::Bounds;

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Config {
    #[serde(rename = "version")]
    _version: u32,
    pub title: String,
    /// Programs that must be installed.
    #[serde(default)]
    pub tools: Vec<Spanned<String>>,
    /// Folders with the course's own programs.
    #[serde(default, rename = "path")]
    pub path_folders: Vec<Spanned<PathBuf>>,
    /// The variables that steps get from the judge's own environment.
    #[serde(default)]
    pub environment: Vec<String>,
    pub cases: Cases,
    #[serde(default)]
    pub build: Build,
    pub compile: Compile,
    pub link: Option<Link>,
    /// With none, the compiler's own output is compared.
    pub run: Option<Run>,
    #[serde(default)]
    pub compare: Compare,
    #[serde(default)]
    pub score: Score,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub sandbox: Sandbox,
    #[serde(default)]
    pub reference: Reference,
    pub fuzz: Option<Fuzz>,
    #[serde(default)]
    pub gradescope: Gradescope,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    pub text: String,
    /// The suite's files whose extensions are in another letter case, by their usual paths.
    #[serde(skip)]
    pub respelled: OnceLock<HashMap<PathBuf, PathBuf>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cases {
    pub folder: Spanned<PathBuf>,
    /// Where the files that go with each program are, if not beside it.
    pub answers: Option<Spanned<PathBuf>>,
    pub extension: String,
    /// The extensions of expected text; the first that exists counts. With none, no text does.
    #[serde(default = "out")]
    pub expected: Vec<String>,
    /// The folder, within a case's own, where the compiler finds the program.
    pub place: Option<Spanned<PathBuf>>,
    #[serde(default)]
    pub hidden: Vec<Spanned<String>>,
}

fn out() -> Vec<String> {
    vec!["out".into()]
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Build {
    pub command: Option<String>,
    /// The course's own files, which replace the submission's.
    pub files: Vec<Spanned<PathBuf>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Compile {
    pub command: String,
    /// What the steps write, so that a copy left in the submission is not taken for it.
    #[serde(default)]
    pub makes: Vec<String>,
    /// The files to verify, with `*` in the last part.
    pub bytecode: Option<String>,
    /// The exit statuses of a refusal.
    pub refusal: Option<Vec<u8>>,
    /// What every refusal says.
    pub message: Option<Pattern>,
    /// What only a crash says.
    pub crash: Option<Pattern>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Link {
    pub command: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Run {
    pub command: String,
    #[serde(default)]
    pub ignore_status: bool,
    /// How a simulator that always exits with 0 reports a run-time error.
    pub failure: Option<Pattern>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Compare {
    pub with_errors: bool,
    pub trim: bool,
    pub rewrite: Vec<Rewrite>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rewrite {
    pub pattern: Pattern,
    #[serde(default)]
    pub with: String,
    #[serde(default)]
    pub except: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Score {
    pub all_or_nothing: bool,
    /// By group or by case.
    pub points: BTreeMap<Spanned<String>, Amount>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Limits {
    seconds: Positive,
    build_seconds: Positive,
    memory_mib: Positive,
    build_memory_mib: Positive,
    output_mib: Positive,
    file_mib: Positive,
    processes: Positive,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            seconds: Positive(10.0),
            build_seconds: Positive(300.0),
            memory_mib: Positive(1024.0),
            build_memory_mib: Positive(4096.0),
            output_mib: Positive(8.0),
            file_mib: Positive(256.0),
            processes: Positive(256.0),
        }
    }
}

impl Limits {
    pub(crate) fn of_case(&self) -> Bounds {
        self.bounds(self.seconds, self.memory_mib)
    }

    pub(crate) fn of_build(&self) -> Bounds {
        self.bounds(self.build_seconds, self.build_memory_mib)
    }

    fn bounds(&self, seconds: Positive, memory: Positive) -> Bounds {
        let bytes = |mib: Positive| (mib.0 * f64::from(1 << 20)) as u64;
        Bounds {
            seconds: seconds.0,
            memory_bytes: bytes(memory),
            output_bytes: bytes(self.output_mib),
            file_bytes: bytes(self.file_mib),
            processes: self.processes.0 as usize,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Sandbox {
    pub read: Vec<Spanned<PathBuf>>,
    /// Folders of which each build gets a copy in its home, to write in.
    pub copy: Vec<Spanned<PathBuf>>,
    pub loopback: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Reference {
    pub language: Option<Spanned<String>>,
    /// Prints the expected text, in place of `lectern run`.
    pub command: Option<String>,
    /// Prints that text without the course's slips.
    pub corrected: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fuzz {
    pub language: Spanned<String>,
    pub features: Spanned<String>,
    /// Whether some programs have a static error.
    #[serde(default)]
    pub invalid: bool,
    /// What a program must still contain as it shrinks.
    pub keep: Option<Pattern>,
    /// What explains a failure on a program whose result the course does not define.
    pub excuse: Option<Pattern>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Gradescope {
    pub packages: Vec<String>,
    /// Commands that finish the image.
    pub setup: Option<String>,
}

/// A regular expression in which `^` and `$` match at each line.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Regex);

impl Pattern {
    /// With the path of a case's program for each `$SOURCE`, which could not match otherwise.
    pub(crate) fn about(&self, source: &str) -> Cow<'_, Regex> {
        let text = self.0.as_str();
        let filled = text.contains("$SOURCE").then(|| text.replace("$SOURCE", &escape(source)));
        let filled = filled.and_then(|text| Pattern::try_from(text).ok());
        filled.map_or(Cow::Borrowed(&self.0), |pattern| Cow::Owned(pattern.0))
    }

    pub(crate) fn finds(&self, source: &str, text: &str) -> bool {
        self.about(source).is_match(text)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Pattern, String> {
        let built = RegexBuilder::new(&text).multi_line(true).build();
        built.map(Pattern).map_err(|cause| format!("this is no regular expression: {cause}"))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Amount(pub f64);

impl TryFrom<f64> for Amount {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Amount, Self::Error> {
        (0.0..=1e9).contains(&number).then_some(Amount(number)).ok_or("expected 0 to 1000000000")
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Amount")]
struct Positive(f64);

impl TryFrom<Amount> for Positive {
    type Error = &'static str;

    fn try_from(Amount(number): Amount) -> Result<Positive, Self::Error> {
        (number > 0.0).then_some(Positive(number)).ok_or("a limit must be above 0")
    }
}

impl Config {
    pub(crate) fn load(path: &Path) -> Result<Config, Error> {
        if !path.exists() {
            let path = files::shown(path);
            return Err(Error::Failed(format!(
                "there is no `{path}`; `lectern judge init --course NAME` writes one"
            )));
        }
        Config::parse(path, String::from_utf8_lossy(&files::read_text(path)?).into_owned())
    }

    pub(crate) fn parse(path: &Path, text: String) -> Result<Config, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: Spanned<u32>,
        }
        let refuse = |error: toml::de::Error| {
            mistake(path, &text, error.span().unwrap_or_default(), error.message())
        };
        // A later version may have keys that this one would call mistakes.
        let Header { version } = toml::from_str(&text).map_err(refuse)?;
        if *version.get_ref() != VERSION {
            let message =
                format!("this lectern reads version {VERSION}; upgrade it for a later one");
            return Err(mistake(path, &text, version.span(), message));
        }
        let config: Config = toml::from_str(&text).map_err(refuse)?;
        let config = Config { path: path.into(), text, ..config };
        config.check().map(|()| config)
    }

    fn check(&self) -> Result<(), Error> {
        for path in self.cases.place.iter().chain(&self.build.files) {
            self.require_inner(path)?;
        }
        for folder in self.suite_folders() {
            if folder.get_ref().components().all(|part| part == Component::CurDir) {
                return Err(self.mistake(folder, "the cases need a folder of their own"));
            }
        }
        match &self.reference.language {
            Some(name) if Language::named(name.get_ref()).is_none() => {
                Err(self.mistake(name, "no such language; `lectern run --help` lists them"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn require_inner(&self, path: &Spanned<PathBuf>) -> Result<(), Error> {
        let has_name = path.get_ref().components().any(|part| part != Component::CurDir);
        (has_name && files::stays_inside(path.get_ref()))
            .then_some(())
            .ok_or_else(|| self.mistake(path, "expected a relative path with no `..`"))
    }

    pub(crate) fn mistake<T>(&self, value: &Spanned<T>, message: impl Display) -> Error {
        mistake(&self.path, &self.text, value.span(), message)
    }

    /// The real path of something that must exist.
    pub(crate) fn find(&self, path: &Spanned<PathBuf>) -> Result<PathBuf, Error> {
        files::real(&self.locate(path)).map_err(|error| self.mistake(path, error))
    }

    /// Paths are relative to the file.
    pub(crate) fn locate(&self, path: &Spanned<PathBuf>) -> PathBuf {
        self.path.parent().unwrap_or("".as_ref()).join(path.get_ref())
    }

    pub(crate) fn answers(&self) -> &Spanned<PathBuf> {
        self.cases.answers.as_ref().unwrap_or(&self.cases.folder)
    }

    pub(crate) fn suite_folders(&self) -> impl Iterator<Item = &Spanned<PathBuf>> {
        [&self.cases.folder].into_iter().chain(&self.cases.answers)
    }
}

fn mistake(path: &Path, text: &str, span: Range<usize>, message: impl Display) -> Error {
    let before = &text[..text.floor_char_boundary(span.start)];
    let (line, start) =
        (before.matches('\n').count() + 1, before.rfind('\n').map_or(0, |at| at + 1));
    let column = before[start..].chars().count() + 1;
    let source = crate::text::clip(text[start..].lines().next().unwrap_or_default());
    Error::Failed(format!("{}:{line}:{column}: {message}\n    {source}", files::shown(path)))
}
