//! All the processes below this one: what they use, and how to end them.
//!
//! Memory is what is resident. A limit on address space would stop every JVM, and would show as a
//! crash and not as a verdict of its own.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::DirEntryExt;
use std::process::{self, Command};
use std::time::Duration;
use std::{fs, io, mem, thread};

use nix::libc;
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, SysconfVar, getpgrp, sysconf};

use super::Ending;

#[derive(Default)]
pub(super) struct Tree {
    first: i32,
    /// How the first process ended.
    pub ending: Option<Ending>,
    pub peak_bytes: u64,
    pub peak_processes: usize,
    reaped_seconds: f64,
    measured_seconds: f64,
    /// Other people's processes, which need no second look. A number that is used again comes
    /// with another inode.
    strangers: HashSet<(i32, u64)>,
}

/// From `/proc/PID/stat`.
struct Process {
    id: i32,
    parent: i32,
    group: i32,
    ticks: u64,
    pages: u64,
}

impl Tree {
    /// Takes the command so as to close this process's copies of the child's pipes.
    pub(super) fn start(mut command: Command) -> io::Result<Tree> {
        Ok(Tree { first: command.spawn()?.id() as i32, ..Tree::default() })
    }

    pub(super) fn seconds(&self) -> f64 {
        self.reaped_seconds.max(self.measured_seconds)
    }

    /// Collects the children that have ended, and tells whether any are left.
    #[allow(unsafe_code)]
    pub(super) fn reap(&mut self) -> bool {
        loop {
            // SAFETY: zero is a valid `rusage`, and both pointers are to locals.
            let (id, status, usage) = unsafe {
                let (mut status, mut usage) = (0, mem::zeroed::<libc::rusage>());
                let id = libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage);
                (id, status, usage)
            };
            if id <= 0 {
                return id == 0;
            }
            let times = [usage.ru_utime, usage.ru_stime];
            let seconds = times.map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6);
            self.reaped_seconds += seconds[0] + seconds[1];
            self.peak_bytes = self.peak_bytes.max(usage.ru_maxrss as u64 * 1024);
            if id == self.first && self.ending.is_none() {
                self.ending = Some(Ending::of_status(match libc::WIFEXITED(status) {
                    true => libc::WEXITSTATUS(status),
                    false => 128 + libc::WTERMSIG(status),
                }));
            }
        }
    }

    pub(super) fn measure(&mut self) {
        let unit = |name| sysconf(name).ok().flatten().expect("Linux defines it") as u64;
        let processes = self.descendants();
        let ticks: u64 = processes.iter().map(|process| process.ticks).sum();
        let pages: u64 = processes.iter().map(|process| process.pages).sum();
        let seconds = ticks as f64 / unit(SysconfVar::CLK_TCK) as f64;
        self.measured_seconds = self.reaped_seconds + seconds;
        self.peak_bytes = self.peak_bytes.max(pages * unit(SysconfVar::PAGE_SIZE));
        self.peak_processes = self.peak_processes.max(processes.len());
    }

    /// Kills this process's children until it has none; theirs become its own meanwhile. A child
    /// keeps its number until it is reaped, and its group lies within the step's sessions, so no
    /// stranger is hit.
    pub(super) fn end(&mut self) {
        while self.reap() {
            let processes = self.descendants();
            for child in processes.iter().filter(|it| it.parent == process::id() as i32) {
                if child.group > 1 && child.group != getpgrp().as_raw() {
                    let _ = killpg(Pid::from_raw(child.group), Signal::SIGKILL);
                }
                let _ = kill(Pid::from_raw(child.id), Signal::SIGKILL);
            }
            thread::sleep(Duration::from_micros(200));
        }
    }

    fn descendants(&mut self) -> Vec<Process> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let listed: HashMap<i32, u64> = entries
            .filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.ino())))
            .collect();
        let mut children: HashMap<i32, Vec<Process>> = HashMap::new();
        let unknown = listed.iter().filter(|&(&id, &inode)| !self.strangers.contains(&(id, inode)));
        for process in unknown.filter_map(|(&id, _)| Process::read(id)) {
            children.entry(process.parent).or_default().push(process);
        }
        let ours = below(vec![process::id() as i32], &mut children);
        // One whose parent ended during the look belongs to neither side yet.
        let known = self.strangers.iter().filter(|(id, inode)| listed.get(id) == Some(inode));
        let strangers = below(known.map(|&(id, _)| id).chain([0]).collect(), &mut children);
        self.strangers.extend(strangers.iter().map(|process| (process.id, listed[&process.id])));
        ours
    }
}

/// Takes all that descends from these processes.
fn below(mut parents: Vec<i32>, children: &mut HashMap<i32, Vec<Process>>) -> Vec<Process> {
    let mut found = vec![];
    while let Some(parent) = parents.pop() {
        for child in children.remove(&parent).unwrap_or_default() {
            parents.push(child.id);
            found.push(child);
        }
    }
    found
}

impl Process {
    fn read(id: i32) -> Option<Process> {
        let line = fs::read(format!("/proc/{id}/stat")).ok()?;
        // The second field is the program's name, which may hold any byte.
        let rest = str::from_utf8(line.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<&str> = rest.split_whitespace().collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Process {
            id,
            parent: field(4)? as i32,
            group: field(5)? as i32,
            ticks: (14..=17).map(field).sum::<Option<u64>>()?,
            pages: field(24)?,
        })
    }
}
