//! The judge's side of its wardens, each of which runs one step at a time.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Finished, Step};

pub(crate) struct Pool {
    lectern: PathBuf,
    scratch: PathBuf,
    idle: Mutex<Vec<Child>>,
}

impl Pool {
    /// The wardens start now: one that started later could inherit a file that is being copied,
    /// which then could not be executed. They remove `scratch` when the judge ends in any way.
    pub(crate) fn new(lectern: &Path, scratch: &Path, size: usize) -> io::Result<Pool> {
        let mut pool =
            Pool { lectern: lectern.into(), scratch: scratch.into(), idle: Mutex::default() };
        pool.idle = Mutex::new((0..size).map(|_| pool.start()).collect::<io::Result<_>>()?);
        Ok(pool)
    }

    pub(crate) fn run(&self, step: &Step) -> io::Result<Finished> {
        let idle = self.idle.lock().expect("no holder panics").pop();
        let mut warden = idle.map_or_else(|| self.start(), Ok)?;
        let reply = send(warden.stdin.as_mut().expect("it is piped"), step)
            .and_then(|()| receive::<Reply>(warden.stdout.as_mut().expect("it is piped")));
        let Ok(reply) = reply else {
            let _ = warden.kill();
            let status = warden.wait()?;
            return Err(io::Error::other(format!("the process that watched it ended ({status})")));
        };
        self.idle.lock().expect("no holder panics").push(warden);
        reply.map_err(io::Error::other)
    }

    /// In a group of its own, a warden outlives an interrupt for long enough to clear up.
    fn start(&self) -> io::Result<Child> {
        let mut command = Command::new(&self.lectern);
        command.args(["judge", "warden"]).env_clear().process_group(0);
        let mut warden = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        send(warden.stdin.as_mut().expect("it is piped"), &self.scratch)?;
        Ok(warden)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for warden in self.idle.get_mut().into_iter().flatten() {
            // Waiting closes its input, which tells it to end.
            let _ = warden.wait();
        }
    }
}

pub(super) type Reply = Result<Finished, String>;

pub(super) fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    to.write_all(&[&bytes.len().to_ne_bytes()[..], &bytes].concat())?;
    to.flush()
}

pub(super) fn receive<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    let (mut length, mut bytes) = (0usize.to_ne_bytes(), vec![]);
    from.read_exact(&mut length)?;
    from.take(usize::from_ne_bytes(length) as u64).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
