//! `run` and `build` on bytecode, which may take the way through the IR or go to `java` as it is.

use std::ffi::OsString;
use std::mem::ManuallyDrop;

use lectern_driver::{Bytecode, Compilation, Error, Options, Target, tell};

use crate::arguments::Source;
use crate::on_bytecode;

/// Whether this target takes the classes themselves.
pub(crate) fn is_jvm(target: &Target) -> bool {
    target.name == "jvm"
}

/// With no target, `java` runs whatever the front end refuses.
pub(crate) fn run(
    source: &Source,
    target: Option<&Target>,
    options: Options,
    arguments: &[OsString],
) -> Result<u8, Error> {
    let (mut job, mut obstacle) = (source.bytecode(), None);
    if !target.is_some_and(is_jvm) {
        let chosen = target.or(Target::runnable().next()).expect("the interpreter runs anywhere");
        let mut compilation = ManuallyDrop::new(Compilation::new(job.input()?, options));
        let launch = compilation.load(chosen);
        if target.is_some() || !compilation.is_refused() {
            tell(&(compilation.messages(source.message_format) + &compilation.timings()));
            return launch?(&compilation, arguments);
        }
        obstacle = compilation.first_error();
    }
    let program = on_bytecode(job, Bytecode::load)?;
    if let Some(obstacle) =
        obstacle.filter(|_| source.message_format != lectern_driver::MessageFormat::Json)
    {
        tell(&format!("note: running on `java`, since {obstacle}\n"));
    }
    program.run(arguments)
}
