//! Where steps run: their threads, their environment and their sandbox.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use lectern_driver::Error;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tempfile::TempDir;

use crate::config::Config;
use crate::copy::Tree;
use crate::files::{self, cannot};
use crate::obstacle::Obstacle;
use crate::process::{Finished, Grants, Pool, Step};
use crate::reach::Reach;
use crate::room::{Built, Room};
use crate::suite::Case;
use crate::text;

/// The usual name of the zip that `pack` writes.
pub(crate) const PACK: &str = "autograder.zip";

pub(crate) struct Workshop<'a> {
    pub config: &'a Config,
    pub jobs: usize,
    reach: Reach,
    /// The real paths of the suite, of other submissions and of results.
    withheld: Vec<PathBuf>,
    environment: Vec<(OsString, OsString)>,
    pool: Pool,
    /// As many as the pool has wardens.
    threads: ThreadPool,
    scratch: TempDir,
    rooms: AtomicUsize,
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
        let mut withheld: Vec<_> = own.iter().chain(private).flat_map(fs::canonicalize).collect();
        // A repository or a pack holds the same things again.
        let around = withheld.iter().flat_map(|path| path.ancestors());
        let copies: BTreeSet<_> = around.flat_map(|it| [it.join(".git"), it.join(PACK)]).collect();
        withheld.extend(copies.iter().flat_map(fs::canonicalize));
        withheld.push(scratch.path().into());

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
        let threads = ThreadPoolBuilder::new().num_threads(jobs).build();
        let threads =
            threads.map_err(|cause| Error::Failed(format!("cannot start a thread: {cause}")))?;
        let rooms = AtomicUsize::new(0);
        let workshop =
            Workshop { config, jobs, reach, withheld, environment, pool, threads, scratch, rooms };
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

    pub(crate) fn is_withheld(&self, path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|real| self.withheld.contains(&real))
    }

    pub(crate) fn list(&self, submission: &Path) -> Result<Tree, Error> {
        let own = files::real(submission)?;
        let others = self.withheld.iter().filter(|&path| *path != own);
        Tree::list(&own, &others.cloned().collect::<Vec<_>>())
    }

    /// Builds a copy of the submission. A build that fails gives what it said.
    pub(crate) fn build(&self, submission: &Tree) -> Result<Result<Built, String>, Error> {
        let (mut room, config) = (self.room()?, self.config);
        room.bounds = config.limits.of_build();
        submission.copy_to(&room.folder)?;
        for file in &config.build.files {
            let (from, to) = (config.find(file)?, room.make_way(file.get_ref())?);
            fs::copy(&from, to).map_err(cannot("copy", &from))?;
        }
        for folder in config.sandbox.copy.iter().filter(|_| self.reach.is_sandboxed()) {
            let name = folder.get_ref().file_name().unwrap_or("copy".as_ref());
            Tree::list(&config.find(folder)?, &self.withheld)?.copy_to(&room.home().join(name))?;
        }
        if let Some(command) = &config.build.command {
            let task = Task { is_build: true, is_merged: true, ..Task::new(command) };
            let finished = self.run(&room, &task)?;
            if !finished.is_success() {
                return Ok(Err(finished.account("the build", &room.bounds)));
            }
        }
        Built::new(config, room).map(Ok)
    }

    /// A room with the case's program and no submission.
    pub(crate) fn room_for(&self, case: &Case) -> Result<Room, Error> {
        let mut room = self.room()?;
        room.admit(self.config, case).map(|()| room)
    }

    pub(crate) fn room(&self) -> Result<Room, Error> {
        let number = self.rooms.fetch_add(1, Ordering::Relaxed);
        Room::new(self.scratch.path().join(number.to_string()), self.config.limits.of_case())
    }

    /// Runs a shell command. A tool that it lacks is an error, and no verdict.
    pub(crate) fn run(&self, room: &Room, task: &Task) -> Result<Finished, Error> {
        let mut finished =
            self.start(room, ["/bin/sh", "-c", task.command].map(Into::into).into(), task)?;
        match Obstacle::find(&finished, &self.reach, &room.folder, self.scratch.path()) {
            Some(Obstacle::SetUp(cause)) => return Err(Error::Failed(cause)),
            Some(Obstacle::Student(cause)) => finished.errors.extend(cause.bytes().chain(*b"\n")),
            None => {}
        }
        Ok(finished)
    }

    /// The results come in the order of the items. After an error no more work is begun. Calls may
    /// nest: a thread that finds no more submissions helps with the cases of a slow one.
    pub(crate) fn in_parallel<T: Send, R: Send>(
        &self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let done =
            items.enumerate().par_bridge().map(|(index, item)| work(item).map(|it| (index, it)));
        let done: BTreeMap<usize, R> = self.threads.install(|| done.collect::<Result<_, _>>())?;
        Ok(done.into_values().collect())
    }

    pub(crate) fn lectern(&self, room: &Room, words: Vec<OsString>) -> Result<Finished, Error> {
        let lectern = self.scratch.path().join("bin/lectern").into();
        self.start(room, [vec![lectern], words].concat(), &Task::new("lectern"))
    }

    fn start(&self, room: &Room, words: Vec<OsString>, task: &Task) -> Result<Finished, Error> {
        let sandbox = self.reach.grants.clone().map(|mut grants| {
            grants.read.extend(room.built.clone());
            grants.write.extend([room.folder.clone(), room.home()]);
            Grants { has_loopback: task.is_build && self.config.sandbox.loopback, ..grants }
        });
        let step = Step {
            words,
            folder: room.folder.clone(),
            environment: room.variables().chain(self.environment.iter().cloned()).collect(),
            input: task.input.into(),
            is_merged: task.is_merged,
            bounds: room.bounds,
            sandbox,
        };
        let finished = self.pool.run(&step);
        finished.map_err(|cause| Error::Failed(format!("cannot run `{}`: {cause}", task.command)))
    }
}
