//! The cases on disk. All are read before any step runs, so no submission can change them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lectern_driver::Error;
use lectern_source::MAX_SOURCE_BYTES;
use toml::Spanned;
use walkdir::WalkDir;

use crate::config::Config;
use crate::files;
use crate::fingerprint::Fingerprint;
use crate::results::{Entry, Outline};
use crate::text::{self, printable};

/// The group in which `fuzz` saves cases. It scores nothing unless it is given points.
pub(crate) const FUZZ_GROUP: &str = "fuzz";

pub(crate) const INPUT: &str = "in";
pub(crate) const REFUSAL: &str = "reject";
pub(crate) const FAILURE: &str = "fails";

pub(crate) struct Case {
    /// Its path among the cases, with no extension.
    pub name: String,
    pub source: Vec<u8>,
    pub input: Vec<u8>,
    pub expected: Expected,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Expected {
    pub text: Option<Vec<u8>>,
    pub is_refused: bool,
    pub status: Status,
}

/// Of the compiled program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Exactly(u8),
    /// Any from 1 to 127.
    Failure,
}

impl Default for Status {
    fn default() -> Status {
        Status::Exactly(0)
    }
}

pub(crate) struct Suite {
    pub cases: Vec<Case>,
    /// With an entry for each case.
    pub outline: Outline,
    /// The patterns of hidden cases that fit nothing, as in a student's copy of the suite.
    pub absent: Vec<Spanned<String>>,
}

impl Suite {
    /// The cases that fit one of the patterns, or all if there are none.
    pub(crate) fn load(config: &Config, only: &[String]) -> Result<Suite, Error> {
        let cases = read_cases(config)?;
        let mut absent = config.cases.hidden.clone();
        absent.retain(|it| !cases.iter().any(|case| text::selects(it.get_ref(), &case.name)));
        let entries = entries(config, &cases, &absent)?;
        let mut digest = Fingerprint::default();
        digest.add(&config.text);
        for path in &config.build.files {
            digest.add(files::read(&config.find(path)?)?);
        }
        let (cases, entries): (Vec<_>, _) =
            select(cases.into_iter().zip(entries), only, |it| &it.0)?.into_iter().unzip();
        for Case { name, source, input, expected } in &cases {
            if !expected.is_given(config) {
                return Err(Error::Failed(format!(
                    "there is no `{}`; `lectern judge bless` writes expected results",
                    files::shown(&config.answer(name, &config.cases.expected[0])),
                )));
            }
            digest.add(name).add(source).add(input);
            for (extension, bytes) in expected.files(config) {
                digest.add(extension).add(bytes);
            }
        }
        let (title, all_or_nothing) = (printable(&config.title), config.score.all_or_nothing);
        let outline = Outline { title, digest: digest.finish(), all_or_nothing, cases: entries };
        Ok(Suite { cases, outline, absent })
    }

    /// For grades. A pattern with a slip in it would show the cases that it was to hide.
    pub(crate) fn require_whole(&self, config: &Config) -> Result<(), Error> {
        let refuse = |pattern| Err(config.mistake(pattern, "no group or case fits this"));
        self.absent.first().map_or(Ok(()), refuse)
    }
}

pub(crate) fn select<T>(
    items: impl IntoIterator<Item = T>,
    only: &[String],
    case: impl Fn(&T) -> &Case,
) -> Result<Vec<T>, Error> {
    let fits =
        |pattern: &String, item: &T| text::selects(&format!("*{pattern}*"), &case(item).name);
    // A case's whole name means that case alone.
    let mut items: Vec<T> = items.into_iter().collect();
    let is_exact: Vec<bool> =
        only.iter().map(|pattern| items.iter().any(|item| case(item).name == *pattern)).collect();
    let chooses = |index: usize, item: &T| match is_exact[index] {
        true => case(item).name == only[index],
        false => fits(&only[index], item),
    };
    if let Some(unused) = (0..only.len()).find(|&it| !items.iter().any(|item| chooses(it, item))) {
        return Err(Error::Failed(format!("no case's name contains `{}`", only[unused])));
    }
    items.retain(|item| only.is_empty() || (0..only.len()).any(|index| chooses(index, item)));
    Ok(items)
}

pub(crate) fn read_cases(config: &Config) -> Result<Vec<Case>, Error> {
    let folder = config.find(&config.cases.folder)?;
    let (mut cases, mut names) = (vec![], HashMap::new());
    for entry in files::list(WalkDir::new(&folder).follow_links(true), files::is_clutter)? {
        let path = entry.path().strip_prefix(&folder).expect("the walk began there");
        let lossy = path.to_string_lossy();
        let Some(name) = stem(&lossy, &config.cases.extension) else { continue };
        if !entry.file_type().is_file() {
            continue;
        }
        if path.to_str().is_none() {
            return Err(Error::Failed(format!(
                "the name of `{}` is not UTF-8",
                files::shown(path)
            )));
        }
        if let Some(twin) = names.insert(name.to_owned(), files::shown(path)) {
            let path = files::shown(path);
            return Err(Error::Failed(format!("`{twin}` and `{path}` are one case; rename one")));
        }
        let input = config.input(name).map(|path| files::read_text(&path)).transpose()?;
        cases.push(Case {
            name: name.into(),
            source: read_unmarked(entry.path())?,
            input: input.unwrap_or_default(),
            expected: Expected::read(config, name)?,
        });
    }
    if cases.is_empty() {
        let message = format!("no file there ends in `.{}`", config.cases.extension);
        return Err(config.mistake(&config.cases.folder, message));
    }
    Ok(cases)
}

/// The path less the extension, which may be in any letter case.
fn stem<'a>(path: &'a str, extension: &str) -> Option<&'a str> {
    let (rest, own) = path.split_at_checked(path.len().checked_sub(extension.len())?)?;
    rest.strip_suffix('.').filter(|_| own.eq_ignore_ascii_case(extension))
}

fn read_unmarked(path: &Path) -> Result<Vec<u8>, Error> {
    files::read_at_most(path, MAX_SOURCE_BYTES).map(|bytes| text::unmarked(&bytes).into())
}

/// A group's points are shared among its cases in proportion to their own.
fn entries(
    config: &Config,
    cases: &[Case],
    absent: &[Spanned<String>],
) -> Result<Vec<Entry>, Error> {
    let group = |case: &Case| case.name.split_once('/').map_or("", |(group, _)| group).to_owned();
    let (points, hidden) = (&config.score.points, &config.cases.hidden);
    let is_absent = |name: &String| {
        let names = [name.clone(), format!("{name}/")];
        absent.iter().any(|it| names.iter().any(|name| text::selects(it.get_ref(), name)))
    };
    for name in points.keys().filter(|name| !is_absent(name.get_ref())) {
        if !cases.iter().any(|case| [&case.name, &group(case)].contains(&name.get_ref())) {
            return Err(config.mistake(name, "no group or case has this name"));
        }
    }
    let given = |name: &str| points.get(name).map(|amount| amount.0);
    let weight = |case: &Case| {
        let is_spare = group(case) == FUZZ_GROUP && given(FUZZ_GROUP).is_none();
        given(&case.name).unwrap_or(if is_spare { 0.0 } else { 1.0 })
    };
    let mut weights: HashMap<String, f64> = HashMap::new();
    for case in cases {
        *weights.entry(group(case)).or_default() += weight(case);
    }
    let entry = |case: &Case| {
        let group = group(case);
        let scale =
            given(&group).filter(|_| weights[&group] > 0.0).map(|all| all / weights[&group]);
        Entry {
            name: printable(&case.name),
            group: printable(&group),
            points: weight(case) * scale.unwrap_or(1.0),
            hidden: hidden.iter().any(|pattern| text::selects(pattern.get_ref(), &case.name)),
        }
    };
    Ok(cases.iter().map(entry).collect())
}

impl Expected {
    fn read(config: &Config, name: &str) -> Result<Expected, Error> {
        let existing =
            |extension: &str| Some(config.answer(name, extension)).filter(|it| it.exists());
        let text = config.cases.expected.iter().find_map(|extension| existing(extension));
        Ok(Expected {
            text: text.map(|path| read_unmarked(&path)).transpose()?,
            is_refused: existing(REFUSAL).is_some(),
            status: existing(FAILURE)
                .map(|path| Status::read(&path))
                .transpose()?
                .unwrap_or_default(),
        })
    }

    pub(crate) fn is_given(&self, config: &Config) -> bool {
        self.text.is_some() || self.is_refused || config.cases.expected.is_empty()
    }

    /// The extension and contents of each file that states it.
    pub(crate) fn files<'a>(&self, config: &'a Config) -> Vec<(&'a str, Vec<u8>)> {
        let extensions = &config.cases.expected;
        let extension = if self.is_refused { extensions.last() } else { extensions.first() };
        let status = match self.status {
            Status::Exactly(0) => None,
            Status::Exactly(status) => Some(format!("{status}\n").into()),
            Status::Failure => Some(vec![]),
        };
        let files = [
            self.is_refused.then(|| (REFUSAL, vec![])),
            status.map(|status| (FAILURE, status)),
            extension.map(String::as_str).zip(self.text.clone()),
        ];
        files.into_iter().flatten().collect()
    }
}

impl Status {
    fn read(path: &Path) -> Result<Status, Error> {
        match text::decode(&files::read_text(path)?).trim() {
            "" => Ok(Status::Failure),
            number => number.parse().map(Status::Exactly).map_err(|_| {
                let path = files::shown(path);
                Error::Failed(format!("`{path}` must be empty, or hold one exit status"))
            }),
        }
    }
}

impl Config {
    pub(crate) fn source(&self, case: &str) -> PathBuf {
        self.file(&self.cases.folder, case, &self.cases.extension)
    }

    /// The path by which steps know a case's program.
    pub(crate) fn source_in_room(&self, case: &str) -> String {
        let stem = case.rsplit('/').next().unwrap_or_default();
        let place = self.cases.place.as_ref().map(|place| place.get_ref().as_path());
        // It must not look like an option.
        let place = place.unwrap_or(if stem.starts_with('-') { "." } else { "" }.as_ref());
        place.join(format!("{stem}.{}", self.cases.extension)).to_string_lossy().into()
    }

    pub(crate) fn answer(&self, case: &str, extension: &str) -> PathBuf {
        self.file(self.answers(), case, extension)
    }

    /// Beside the program, or else among the answers.
    pub(crate) fn input(&self, case: &str) -> Option<PathBuf> {
        let beside = self.file(&self.cases.folder, case, INPUT);
        [beside, self.answer(case, INPUT)].into_iter().find(|path| path.exists())
    }

    /// One of a case's files, with its extension as it is spelled on disk.
    fn file(&self, folder: &Spanned<PathBuf>, case: &str, extension: &str) -> PathBuf {
        let path = self.locate(folder).join(format!("{case}.{extension}"));
        let respelled = self.respelled.get_or_init(|| self.find_respelled());
        respelled.get(&path).filter(|_| !path.exists()).cloned().unwrap_or(path)
    }

    fn find_respelled(&self) -> HashMap<PathBuf, PathBuf> {
        let own = self.cases.expected.iter().chain([&self.cases.extension]).map(String::as_str);
        let extensions: Vec<&str> = own.chain([INPUT, REFUSAL, FAILURE]).collect();
        let walk = |folder| WalkDir::new(self.locate(folder)).follow_links(true);
        let mut respelled = HashMap::new();
        for entry in self.suite_folders().flat_map(walk).flatten() {
            let name = entry.file_name().to_string_lossy();
            for &extension in extensions.iter().filter(|&&it| !name.ends_with(it)) {
                if let Some(stem) = stem(&name, extension) {
                    let usual = entry.path().with_file_name(format!("{stem}.{extension}"));
                    respelled.insert(usual, entry.path().to_owned());
                }
            }
        }
        respelled
    }
}
