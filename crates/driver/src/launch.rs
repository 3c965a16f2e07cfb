//! Starting a compiled program on lectern's own standard streams.

use std::ffi::OsString;
use std::io;

use lectern_ir::{Module, fault};

use crate::targets::Run;
use crate::{Compilation, Error};

/// How to run an x86-64 executable, on a host that can.
pub(crate) const NATIVE: Option<Run> = cfg_select! {
    all(target_os = "linux", target_arch = "x86_64") => Some(Run::File(execute)),
    _ => None,
};

pub(crate) fn interpret(
    module: &Module,
    Compilation { options, .. }: &Compilation,
    arguments: &[OsString],
) -> Result<u8, Error> {
    let arguments: Vec<Vec<u8>> = arguments.iter().map(|a| a.as_encoded_bytes().to_vec()).collect();
    let environment = lectern_interp::Environment {
        input: &mut io::stdin().lock(),
        output: &mut io::stdout().lock(),
        errors: &mut io::stderr(),
        arguments: &arguments,
    };
    let options = lectern_interp::Options { gc_stress: options.gc_stress, ..Default::default() };
    let outcome = fault::in_pass("interp", || lectern_interp::run(module, environment, &options));
    outcome.map_err(|error| match error {
        lectern_interp::Error::Output(cause) => Error::io("write the output", &cause),
        other => Error::Failed(other.to_string()),
    })
}

/// Becomes the executable, by way of a file in memory. So there is nothing to clean up, and the
/// program's exit status and signals are lectern's.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn execute(executable: &[u8], arguments: &[OsString]) -> Result<u8, Error> {
    use std::ffi::CString;
    use std::os::unix::ffi::OsStringExt;

    use nix::sys::memfd::MFdFlags;
    use nix::sys::signal::{SigHandler, Signal, signal};

    let start = || -> io::Result<std::convert::Infallible> {
        let file = in_memory(executable, MFdFlags::MFD_CLOEXEC)?;
        let words = ["program".into()].into_iter().chain(arguments.iter().cloned());
        let words =
            words.map(|word| CString::new(word.into_vec())).collect::<Result<Vec<_>, _>>()?;
        // Rust ignores SIGPIPE, and the program would inherit that.
        #[allow(unsafe_code)]
        // SAFETY: the default action runs no code of ours, and the old handler is not used.
        unsafe { signal(Signal::SIGPIPE, SigHandler::SigDfl) }?;
        Ok(nix::unistd::fexecve(&file, &words, &[] as &[CString])?)
    };
    let Err(cause) = start();
    Err(Error::io("start the program", &cause))
}

/// A file that has no name, and is gone once it is closed.
#[cfg(target_os = "linux")]
pub(crate) fn in_memory(
    bytes: &[u8],
    flags: nix::sys::memfd::MFdFlags,
) -> io::Result<std::fs::File> {
    let mut file = std::fs::File::from(nix::sys::memfd::memfd_create(c"lectern", flags)?);
    io::Write::write_all(&mut file, bytes).map(|()| file)
}
