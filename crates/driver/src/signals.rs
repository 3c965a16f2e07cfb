//! Putting off an interrupt until no temporary file is left.

pub use implementation::{is_interrupted, uninterrupted};

#[cfg(unix)]
#[allow(unsafe_code)]
mod implementation {
    use std::ffi::c_int;
    use std::sync::atomic::{AtomicI32, Ordering};
    use std::sync::{Mutex, PoisonError};

    use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};

    static ARRIVED: AtomicI32 = AtomicI32::new(0);
    static TURN: Mutex<()> = Mutex::new(());

    extern "C" fn note(signal: c_int) {
        // Without its signal, a limit on file size is a failed write like any other.
        if signal != SIGXFSZ as c_int {
            ARRIVED.store(signal, Ordering::SeqCst);
        }
    }

    /// Does short work to its end, and only then lets a signal that came meanwhile have its effect.
    /// A mask would not do, since the signal would go to another thread.
    pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let noting =
            SigAction::new(SigHandler::Handler(note), SaFlags::SA_RESTART, SigSet::empty());
        let previous = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ]
            // SAFETY: the handler only stores to an atomic.
            .map(|signal| (signal, unsafe { sigaction(signal, &noting) }));
        let result = work();
        for (signal, action) in previous {
            // SAFETY: this action was in place before.
            let _ = action.and_then(|action| unsafe { sigaction(signal, &action) });
        }
        let _ = Signal::try_from(ARRIVED.swap(0, Ordering::SeqCst)).and_then(raise);
        result
    }

    /// Whether a signal waits, for work that can be cut short.
    pub fn is_interrupted() -> bool {
        ARRIVED.load(Ordering::SeqCst) != 0
    }
}

#[cfg(not(unix))]
mod implementation {
    pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    pub fn is_interrupted() -> bool {
        false
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use nix::sys::signal::{Signal, raise};

    /// Starts itself again, to have a process that it can end.
    #[test]
    fn a_signal_waits_for_the_work_and_then_ends_the_process() {
        if std::env::var_os("IS_INTERRUPTED").is_some() {
            return super::uninterrupted(|| {
                raise(Signal::SIGTERM).unwrap();
                eprint!("finished");
            });
        }
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["a_signal_waits", "--nocapture"]).env("IS_INTERRUPTED", "1");
        let output = again.output().unwrap();
        assert_eq!(output.stderr, b"finished");
        assert_eq!(output.status.signal(), Some(Signal::SIGTERM as i32));
    }
}
