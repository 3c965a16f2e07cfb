//! Where steps run: their scratch folders, their environment and their sandbox.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use lectern_driver::Error;
use tempfile::TempDir;

use crate::config::Config;
use crate::files::{self, Tree, cannot};
use crate::process::{Bounds, Finished, Grants, Pool, Step};
use crate::reach::Reach;
use crate::suite::Case;
use crate::text;

pub(crate) struct Workshop<'a> {
    pub config: &'a Config,
    pub jobs: usize,
    reach: Reach,
    /// The real paths of the suite, of other submissions and of results.
    withheld: Vec<PathBuf>,
    environment: Vec<(OsString, OsString)>,
    pool: Pool,
    scratch: TempDir,
    rooms: AtomicUsize,
}

/// A scratch folder that holds a working folder, a home and a place for temporary files.
pub(crate) struct Room {
    root: PathBuf,
    pub folder: PathBuf,
    variables: Vec<(&'static str, OsString)>,
    /// The working folder of the build that it draws on.
    built: Option<PathBuf>,
}

/// One step, as a caller sees it.
pub(crate) struct Task<'a> {
    pub command: &'a str,
    pub input: &'a [u8],
    pub is_merged: bool,
    pub is_build: bool,
}

impl<'a> Task<'a> {
    pub(crate) fn new(command: &'a str) -> Task<'a> {
        Task { command, input: &[], is_merged: false, is_build: false }
    }
}

impl<'a> Workshop<'a> {
    /// `private` names what else no submission may see.
    pub(crate) fn new(
        config: &'a Config,
        jobs: usize,
        is_sandboxed: bool,
        private: &[PathBuf],
    ) -> Result<Workshop<'a>, Error> {
        let temporary = files::real(&env::temp_dir())?;
        let scratch = tempfile::Builder::new().prefix("lectern-judge").tempdir_in(&temporary);
        let scratch = scratch.map_err(cannot("make a folder in", &temporary))?;
        let own: Vec<_> = config.suite_folders().map(|folder| config.locate(folder)).collect();
        let withheld = own.iter().chain(private).map(PathBuf::as_path);
        let withheld: Vec<_> =
            withheld.chain([scratch.path()]).flat_map(fs::canonicalize).collect();

        // The `lectern` of every command is this one.
        let lectern = env::current_exe().map_err(|cause| Error::io("find lectern", &cause))?;
        let bin = scratch.path().join("bin");
        files::make_folder(&bin)?;
        files::link(&lectern, &bin.join("lectern")).map_err(cannot("write in", &bin))?;
        let reach = Reach::new(config, is_sandboxed, &withheld, bin, &lectern)?;

        let mut environment =
            vec![("PATH".into(), reach.path()), ("LANG".into(), "C.UTF-8".into())];
        let kept = config.environment.iter().map(|name| Some((name.into(), env::var_os(name)?)));
        environment.extend(kept.flatten());
        let pool = Pool::new(&lectern, scratch.path(), jobs);
        let pool = pool.map_err(|cause| Error::io("start a process", &cause))?;
        let rooms = AtomicUsize::new(0);
        let workshop =
            Workshop { config, jobs, reach, withheld, environment, pool, scratch, rooms };
        if is_sandboxed {
            workshop.try_sandbox()?;
        }
        Ok(workshop)
    }

    fn try_sandbox(&self) -> Result<(), Error> {
        let room = self.room()?;
        let attempt = |is_build| self.run(&room, &Task { is_build, ..Task::new("lectern -V") });
        let cause = match attempt(false) {
            Ok(finished) if finished.is_success() => None,
            Ok(finished) => Some(text::excerpt(&finished.said())),
            Err(error) => Some(error.to_string()),
        };
        if let Some(cause) = cause {
            return Err(Reach::no_sandbox(&cause));
        }
        if self.config.sandbox.loopback {
            attempt(true).map_err(|error| {
                Reach::no_sandbox(&format!("`loopback` needs network namespaces ({error})"))
            })?;
        }
        Ok(())
    }

    pub(crate) fn require_tools(&self) -> Result<(), Error> {
        for tool in &self.config.tools {
            self.reach
                .lack(tool.get_ref())
                .map_or(Ok(()), |it| Err(self.config.mistake(tool, it)))?;
        }
        Ok(())
    }

    pub(crate) fn list(&self, submission: &Path) -> Result<Tree, Error> {
        let own = files::real(submission)?;
        let others = self.withheld.iter().filter(|&path| *path != own);
        Tree::list(&own, &others.cloned().collect::<Vec<_>>())
    }

    /// Builds a copy of the submission. A build that fails gives what it said.
    pub(crate) fn build(&self, submission: &Tree) -> Result<Result<Room, String>, Error> {
        let (room, config) = (self.room()?, self.config);
        submission.copy_to(&room.folder)?;
        for file in &config.build.files {
            let (from, mut to) = (config.find(file)?, room.folder.clone());
            // No part of the way may be a link of the submission's.
            for part in file.get_ref() {
                to.push(part);
                let _ = fs::remove_file(&to);
            }
            files::discard(&to);
            to.parent().map(files::make_folder).transpose()?;
            fs::copy(&from, to).map_err(cannot("copy", &from))?;
        }
        for folder in config.sandbox.copy.iter().filter(|_| self.reach.is_sandboxed()) {
            let name = folder.get_ref().file_name().unwrap_or("copy".as_ref());
            Tree::list(&config.find(folder)?, &self.withheld)?.copy_to(&room.home().join(name))?;
        }
        let Some(command) = &config.build.command else { return Ok(Ok(room)) };
        let finished =
            self.run(&room, &Task { is_build: true, is_merged: true, ..Task::new(command) })?;
        if finished.is_success() {
            return Ok(Ok(room));
        }
        let ending = finished.ending.describe(&config.limits.of_build());
        let said = text::excerpt(&finished.said());
        Ok(Err(format!("the build {ending}\n{said}").trim_end().into()))
    }

    /// A room with the case's program. The built submission's files seem to be there too, so the
    /// course's own commands work as they stand.
    pub(crate) fn room_for(&self, case: &Case, built: Option<&Room>) -> Result<Room, Error> {
        let (mut room, cases) = (self.room()?, &self.config.cases);
        let stem = case.name.rsplit('/').next().unwrap_or_default();
        let place = cases.place.as_ref().map(|place| place.get_ref().as_path());
        // It must not look like an option.
        let place = place.unwrap_or(if stem.starts_with('-') { "." } else { "" }.as_ref());
        let source = place.join(format!("{stem}.{}", cases.extension));
        let path = room.folder.join(&source);
        path.parent().map(files::make_folder).transpose()?;
        fs::write(&path, &case.source).map_err(cannot("write", &path))?;
        room.variables.push(("SOURCE", source.into()));

        room.built = built.map(|built| built.folder.clone());
        for entry in room.built.iter().flat_map(fs::read_dir).flatten().flatten() {
            let (name, compile) = (entry.file_name(), &self.config.compile);
            let bytecode = compile.bytecode.iter().filter_map(|path| path.split('/').next());
            let mut made = compile.makes.iter().map(String::as_str).chain(bytecode);
            let link = room.folder.join(&name);
            if !made.any(|made| text::fits(made, &name.to_string_lossy())) && !link.exists() {
                files::link(&entry.path(), &link).map_err(cannot("write", &link))?;
            }
        }
        Ok(room)
    }

    fn room(&self) -> Result<Room, Error> {
        let root = self.scratch.path().join(self.rooms.fetch_add(1, Ordering::Relaxed).to_string());
        let mut room = Room { folder: root.join("work"), root, variables: vec![], built: None };
        room.variables = vec![("HOME", room.home().into()), ("TMPDIR", room.home().into())];
        for folder in [&room.root, &room.folder, &room.home()] {
            fs::create_dir(folder).map_err(cannot("make the folder", folder))?;
        }
        Ok(room)
    }

    /// Runs a shell command. A tool that it lacks is an error, and no verdict.
    pub(crate) fn run(&self, room: &Room, task: &Task) -> Result<Finished, Error> {
        let finished =
            self.start(room, ["/bin/sh", "-c", task.command].map(Into::into).into(), task)?;
        match self.reach.missing_tool(&finished) {
            Some(message) => Err(Error::Failed(message)),
            None => Ok(finished),
        }
    }

    pub(crate) fn lectern(&self, room: &Room, words: Vec<OsString>) -> Result<Finished, Error> {
        let lectern = self.scratch.path().join("bin/lectern").into();
        self.start(room, [vec![lectern], words].concat(), &Task::new("lectern"))
    }

    fn start(&self, room: &Room, words: Vec<OsString>, task: &Task) -> Result<Finished, Error> {
        let limits = &self.config.limits;
        let bounds: Bounds = if task.is_build { limits.of_build() } else { limits.of_case() };
        let own = room.variables.iter().map(|(name, value)| (name.into(), value.clone()));
        let sandbox = self.reach.grants.clone().map(|mut grants| {
            grants.read.extend(room.built.clone());
            grants.write.extend([room.folder.clone(), room.home()]);
            Grants { has_loopback: task.is_build && self.config.sandbox.loopback, ..grants }
        });
        let step = Step {
            words,
            folder: room.folder.clone(),
            environment: own.chain(self.environment.iter().cloned()).collect(),
            input: task.input.into(),
            is_merged: task.is_merged,
            bounds,
            sandbox,
        };
        let finished = self.pool.run(&step);
        finished.map_err(|cause| Error::Failed(format!("cannot run `{}`: {cause}", task.command)))
    }
}

impl Room {
    fn home(&self) -> PathBuf {
        self.root.join("home")
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        files::discard(&self.root);
    }
}
