//! The C target, and the one place that starts a C compiler.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use lectern_ir::{Module, fault};

use crate::signals::uninterrupted;
use crate::targets::Run;
use crate::{Compilation, Error, Level, Target};

pub(crate) const TARGET: Target = Target {
    name: "c",
    is_native: false,
    file: Some(("c", |module, this| Ok(translate(module, this).text.into_bytes()))),
    listing: Some(("c", |module, this| Ok(translate(module, this).text))),
    run: Some(Run::Module(run)),
};

/// How much of a compiler's complaint is passed on.
const MOST_LINES: usize = 20;

fn translate(module: &Module, compilation: &Compilation) -> lectern_c::File {
    let file_name = compilation.options.output_name.as_deref();
    let options = lectern_c::Options { sources: Some(&compilation.sources), file_name };
    compilation.timings.time("c", || fault::in_pass("c", || lectern_c::translate(module, options)))
}

/// The folder is gone before the program starts, or as soon as it has.
fn run(module: &Module, compilation: &Compilation, arguments: &[OsString]) -> Result<u8, Error> {
    let file = translate(module, compilation);
    let finish = uninterrupted(|| {
        let folder = tempfile::Builder::new().prefix("lectern").tempdir();
        let folder = folder.map_err(|cause| Error::io("make a temporary folder", &cause))?;
        let (source, executable) = (folder.path().join("program.c"), folder.path().join("program"));
        fs::write(&source, &file.text)
            .map_err(|cause| Error::io("write a temporary file", &cause))?;
        compile(&source, &file.libraries, &executable, compilation.options.level)?;
        start(&executable, arguments).map_err(|cause| Error::io("start the program", &cause))
    })?;
    finish().map_err(|cause| Error::io("start the program", &cause))
}

fn compile(
    source: &Path,
    libraries: &[&str],
    executable: &Path,
    level: Level,
) -> Result<(), Error> {
    let words = |variable| -> Vec<String> {
        env::var(variable).unwrap_or_default().split_whitespace().map(String::from).collect()
    };
    let compiler = words("CC");
    let name = compiler.first().map_or("cc", |name| name);
    let output = Command::new(name)
        .args(compiler.iter().skip(1))
        .arg(if level == Level::O0 { "-O0" } else { "-O2" })
        .args(lectern_c::COMPILER_FLAGS)
        .args(words("CFLAGS"))
        .args([source, Path::new("-o"), executable])
        .args(libraries)
        .stdin(Stdio::null())
        .output();
    let output = output.map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Error::Failed(format!(
            "running C needs a C compiler, and there is no `{name}`; install one (on Debian, \
             `apt-get install gcc`) or name it in `CC`"
        )),
        _ => Error::io(&format!("start `{name}`"), &cause),
    })?;
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let misses_collector = |line: &str| {
        line.contains("gc.h") && line.contains("fatal")
            || ["-lgc", "'gc'"].iter().any(|name| line.contains(name)) && line.contains("ld: ")
    };
    Err(Error::Failed(if complaint.lines().any(misses_collector) {
        format!(
            "this program needs the collector libgc, which `{name}` cannot find; install it (on \
             Debian, `apt-get install libgc-dev`) or give its `-I` and `-L` in `CFLAGS`"
        )
    } else {
        let lines: Vec<&str> = complaint.lines().take(MOST_LINES).collect();
        format!("`{name}` could not compile the program ({})\n{}", output.status, lines.join("\n"))
    }))
}

/// Holds the file open and then becomes it, so the program's exit status and signals are lectern's.
#[cfg(target_os = "linux")]
fn start(executable: &Path, arguments: &[OsString]) -> io::Result<Finish> {
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;

    let file = fs::File::open(executable)?;
    let mut command = Command::new(format!("/proc/self/fd/{}", file.as_raw_fd()));
    command.arg0("program").args(arguments);
    Ok(Box::new(move || {
        let _open = file;
        Err(command.exec())
    }))
}

#[cfg(not(target_os = "linux"))]
fn start(executable: &Path, arguments: &[OsString]) -> io::Result<Finish> {
    let mut child = Command::new(executable).args(arguments).spawn()?;
    Ok(Box::new(move || Ok(child.wait()?.code().map_or(1, |code| code as u8))))
}

/// Runs a program whose file may be gone, and gives its exit status.
type Finish = Box<dyn FnOnce() -> io::Result<u8>>;
