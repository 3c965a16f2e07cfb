//! What steps can reach: the files that the sandbox grants, and so the tools.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use lectern_driver::{Error, tell};

use crate::config::{Config, Sandbox};
use crate::process::{self, Grants};
use crate::{files, text};

/// Landlock keeps other processes' memory, environment and files in `/proc` out of reach.
const SYSTEM: &[&str] = &[
    "/bin",
    "/dev/random",
    "/dev/urandom",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/opt",
    "/proc",
    "/sbin",
    "/sys/devices/system",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
    "/usr",
];
const SINKS: &[&str] = &["/dev/null", "/dev/zero"];

/// What compilers and their run-time systems read in `/etc`. The rest may hold secrets.
const SETTINGS: &str = "clang* crypto-policies gradle group hosts java* ld.so* locale* localtime \
                        maven nsswitch.conf os-release passwd perl python* racket timezone";

pub(crate) struct Reach {
    /// None with no sandbox.
    pub grants: Option<Grants>,
    /// The judge's own `PATH`, after the folder with `lectern` and the course's folders.
    search: Vec<PathBuf>,
}

impl Reach {
    pub(crate) fn new(
        config: &Config,
        is_sandboxed: bool,
        withheld: &[PathBuf],
        bin: PathBuf,
        lectern: &Path,
    ) -> Result<Reach, Error> {
        let path = env::var_os("PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin".into());
        let search = env::split_paths(&path).filter(|folder| folder.is_absolute());
        let own = config.path_folders.iter().flat_map(|folder| config.find(folder));
        let grants = is_sandboxed.then(|| grants(config, withheld)).transpose()?;
        Ok(Reach {
            grants: grants.map(|mut grants| {
                grants.read.extend([bin.clone(), lectern.into()]);
                grants
            }),
            search: [bin].into_iter().chain(own).chain(search).collect(),
        })
    }

    pub(crate) fn no_sandbox(cause: &str) -> Error {
        Error::Failed(format!(
            "there is no sandbox here: {cause}\n\
             `--no-sandbox` runs the submissions with all of your own rights"
        ))
    }

    pub(crate) fn is_sandboxed(&self) -> bool {
        self.grants.is_some()
    }

    /// The steps' `PATH`. A folder that they cannot read would hide a tool further on.
    pub(crate) fn path(&self) -> OsString {
        let open = self.search.iter().filter(|folder| self.can_read(folder));
        env::join_paths(open).unwrap_or_default()
    }

    fn can_read(&self, path: &Path) -> bool {
        self.grants.as_ref().is_none_or(|grants| {
            fs::canonicalize(path).is_ok_and(|it| grants.read.iter().any(|top| it.starts_with(top)))
        })
    }

    /// Why steps cannot start this program, if they cannot.
    pub(crate) fn lack(&self, tool: &str) -> Option<String> {
        let found = self.search.iter().map(|folder| folder.join(tool));
        let found: Vec<_> = found.filter(|path| files::is_executable(path)).collect();
        let is_open = |path: &PathBuf| {
            self.can_read(path) && path.parent().is_some_and(|folder| self.can_read(folder))
        };
        match found.first() {
            None => Some(format!("`{tool}` is not installed, or not on the PATH")),
            Some(_) if found.iter().any(is_open) => None,
            Some(path) => Some(format!(
                "`{}` is outside the sandbox; add its folder to `read` under `[sandbox]`",
                files::shown(path)
            )),
        }
    }
}

fn grants(config: &Config, withheld: &[PathBuf]) -> Result<Grants, Error> {
    if let Some(warning) = process::check_sandbox().map_err(|cause| Reach::no_sandbox(&cause))? {
        tell(&format!("warning: {warning}\n"));
    }
    let settings = fs::read_dir("/etc").into_iter().flatten().flatten().filter(|entry| {
        SETTINGS.split(' ').any(|pattern| text::fits(pattern, &entry.file_name().to_string_lossy()))
    });
    let usual = SYSTEM.iter().map(PathBuf::from).chain(settings.map(|entry| entry.path()));
    // A course may well live under `/opt` or `/usr`, with its solutions beside its cases.
    let course = files::real(&config.path)?.parent().map(Path::to_owned);
    let unasked = [withheld, course.as_slice()].concat();
    let mut read = all_but(usual.flat_map(fs::canonicalize).collect(), &unasked);

    let Sandbox { read: granted, copy, .. } = &config.sandbox;
    let tools = config.path_folders.iter().filter(|folder| config.locate(folder).exists());
    for folder in granted.iter().chain(tools.clone()).chain(copy) {
        let path = config.find(folder)?;
        if withheld.iter().any(|private| path.starts_with(private)) {
            return Err(config.mistake(folder, "this lies among the cases, submissions or results"));
        }
    }
    let asked = granted.iter().chain(tools).flat_map(|folder| config.find(folder));
    read.extend(all_but(asked.collect(), withheld));
    read.sort();
    read.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(Grants { read, write: SINKS.iter().map(PathBuf::from).collect(), has_loopback: false })
}

/// Landlock only grants, so a folder with something private in it is granted a part at a time.
fn all_but(mut open: Vec<PathBuf>, withheld: &[PathBuf]) -> Vec<PathBuf> {
    let mut granted = vec![];
    while let Some(path) = open.pop() {
        if !withheld.iter().any(|private| private.starts_with(&path)) {
            granted.push(path);
        } else if !withheld.contains(&path) {
            let parts = fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path());
            open.extend(parts.filter(|part| !part.is_symlink()));
        }
    }
    granted
}
