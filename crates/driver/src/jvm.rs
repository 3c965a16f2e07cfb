//! The JVM target, and the one place that starts `java`.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;

use lectern_ir::Module;
use lectern_jvm::Style;

use crate::targets::Run;
use crate::{Compilation, Error, Level, Target};

pub(crate) const TARGET: Target = Target {
    name: "jvm",
    is_native: false,
    file: Some(("jar", jar)),
    listing: Some(("jasmin", |module, this| jasmin(module, this, false))),
    run: Some(Run::File(run_jar)),
};

/// The text of the whole program as the single class `Main`, for courses that allow no other. It
/// is no row of the table, since only `lectern course` builds it.
pub const ONE_JASMIN_CLASS: Target = Target {
    file: Some(("j", |module, this| Ok(jasmin(module, this, true)?.into_bytes()))),
    listing: None,
    run: None,
    ..TARGET
};

fn generate<T>(
    compilation: &Compilation,
    one_class: bool,
    work: impl FnOnce(lectern_jvm::Options) -> Result<T, lectern_jvm::Error>,
) -> Result<T, Error> {
    let style = if compilation.options.level == Level::O0 { Style::Model } else { Style::Fast };
    let options = lectern_jvm::Options { style, one_class, sources: Some(&compilation.sources) };
    let result = compilation.timings.time("jvm", || work(options));
    result.map_err(|error| Error::Failed(error.to_string()))
}

fn jar(module: &mut Module, compilation: &Compilation) -> Result<Vec<u8>, Error> {
    generate(compilation, false, |options| lectern_jvm::jar(module, options))
}

fn jasmin(
    module: &mut Module,
    compilation: &Compilation,
    one_class: bool,
) -> Result<String, Error> {
    Ok(generate(compilation, one_class, |options| lectern_jvm::jasmin(module, options))?.join("\n"))
}

/// Runs a jar by way of a file in memory, and becomes `java`. So there is nothing to clean up, and
/// the program's exit status and signals are lectern's.
#[cfg(target_os = "linux")]
pub(crate) fn run_jar(jar: &[u8], arguments: &[OsString]) -> Result<u8, Error> {
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;

    let file = crate::launch::in_memory(jar, nix::sys::memfd::MFdFlags::empty());
    let file = file.map_err(|cause| Error::io("hold the program in memory", &cause))?;
    let path = format!("/proc/self/fd/{}", file.as_raw_fd());
    Err(cannot_start(&java(Path::new(&path), arguments).exec()))
}

/// Runs a jar by way of a temporary file.
#[cfg(not(target_os = "linux"))]
pub(crate) fn run_jar(jar: &[u8], arguments: &[OsString]) -> Result<u8, Error> {
    use std::io::Write;

    let hold = || -> io::Result<tempfile::TempPath> {
        let mut file = tempfile::NamedTempFile::with_suffix(".jar")?;
        file.write_all(jar).map(|()| file.into_temp_path())
    };
    let path = hold().map_err(|cause| Error::io("write a temporary file", &cause))?;
    let status = java(&path, arguments).status().map_err(|cause| cannot_start(&cause))?;
    Ok(status.code().map_or(1, |code| code as u8))
}

/// The serial collector starts soonest, and the performance counters would need a file.
fn java(jar: &Path, arguments: &[OsString]) -> Command {
    let mut command = Command::new("java");
    command.args(["-XX:+UseSerialGC", "-XX:-UsePerfData", "-jar"]).arg(jar).args(arguments);
    command
}

fn cannot_start(cause: &io::Error) -> Error {
    if cause.kind() != io::ErrorKind::NotFound {
        return Error::io("start `java`", cause);
    }
    Error::Failed(
        "running on the JVM needs the `java` command, and there is none on the PATH; install Java \
         8 or later (on Debian, `apt-get install default-jre-headless`)"
            .into(),
    )
}
