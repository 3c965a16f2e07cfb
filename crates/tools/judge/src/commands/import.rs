//! `lectern judge import`: the Scheme course keeps a week's tests in one file, as
//! `(define tests '(...))` and `(define invalid-tests '(...))`.

use std::path::PathBuf;
use std::slice;

use clap::Args;
use lectern_driver::{Compilation, Error, Input, Language, MessageFormat, Options};
use lectern_source::{OutlineRow, Stage, plural};

use super::Setting;
use super::bless::{bless, save};
use crate::config::Config;
use crate::suite::{Case, Expected};
use crate::{files, print};

#[derive(Args)]
pub struct Arguments {
    /// A file that defines `tests`, `invalid-tests` or both
    file: PathBuf,
    /// The folder, among the cases, to put them in
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    #[command(flatten)]
    setting: Setting,
}

impl Arguments {
    /// Whether every program now has its expected results.
    pub(super) fn run(self) -> Result<bool, Error> {
        let config = Config::load(&self.setting.config)?;
        let cases = self.read()?;
        for case in &cases {
            let path = config.source(&case.name);
            if path.exists() && files::read(&path)? != case.source {
                let path = files::shown(&path);
                let advice = "`--group NAME` imports into a folder of its own";
                return Err(Error::Failed(format!("`{path}` holds another program; {advice}")));
            }
        }
        for case in &cases {
            files::write(&config.source(&case.name), &case.source)?;
            save(&config, &case.name, &case.expected, false)?;
        }
        let (invalid, valid): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|it| it.expected.is_refused);
        print(&format!(
            "imported {} valid and {}\n",
            valid.len(),
            plural(invalid.len(), "invalid program")
        ))?;
        let mut stored = crate::suite::read_cases(&config)?;
        stored.retain(|case| valid.iter().any(|new| new.name == case.name));
        bless(&self.setting.workshop(&config, false, &[])?, &stored, false)
    }

    fn read(&self) -> Result<Vec<Case>, Error> {
        let input = Input::read(slice::from_ref(&self.file), Language::named("scheme"))?;
        let compilation = Compilation::new(input, Options::default());
        let ((tree, found), sources) =
            (compilation.outline(Stage::Cst), compilation.diagnostics().1);
        let Some(tree) = tree else {
            let errors = found.render(sources, MessageFormat::Short);
            return Err(Error::Failed(errors.trim().replacen(": error: ", ": ", 1)));
        };
        let (file, mut cases) = (&sources.files()[0], vec![]);
        let spelling = |form: &[OutlineRow]| file.slice(form[0].span);
        let prefix = self.group.as_ref().map(|group| format!("{group}/")).unwrap_or_default();
        for definition in forms(tree.rows()) {
            let [define, name, value] = forms(&definition[1..])[..] else { continue };
            let [_quote, list] = forms(&value[1..])[..] else { continue };
            let kind = match (spelling(define), spelling(name)) {
                (b"define", b"tests") => "valid",
                (b"define", b"invalid-tests") => "invalid",
                _ => continue,
            };
            for (program, number) in forms(&list[1..]).into_iter().zip(1..) {
                let indent = file.locate(program[0].span).column as usize - 1;
                cases.push(Case {
                    name: format!("{prefix}{kind}-{number:03}"),
                    source: outdent(spelling(program), indent),
                    input: vec![],
                    expected: Expected { is_refused: kind == "invalid", ..Expected::default() },
                });
            }
        }
        if cases.is_empty() {
            let path = files::shown(&self.file);
            return Err(Error::Failed(format!("`{path}` has no `(define tests '(...))`")));
        }
        Ok(cases)
    }
}

/// Splits rows into the trees that they list.
fn forms(rows: &[OutlineRow]) -> Vec<&[OutlineRow]> {
    rows.chunk_by(|_, next| next.depth > rows[0].depth).collect()
}

fn outdent(program: &[u8], indent: usize) -> Vec<u8> {
    let lines = program.split_inclusive(|&byte| byte == b'\n').flat_map(|line| {
        &line[line.iter().take(indent).take_while(|&&byte| byte == b' ').count()..]
    });
    lines.chain(b"\n").copied().collect()
}
