//! The binary: arguments in, a call to the driver, exit status out.

mod arguments;
mod bytecode;
mod debug;
mod explore;
mod fault;
mod generate;
mod install;
mod memory;
mod output_name;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::builder::styling::AnsiColor;
use lectern_driver::{
    Bytecode, Compilation, Destination, Error, JasminOptions, MessageFormat, Options, Target,
    print, tell,
};

use arguments::{Command, Source};

fn main() -> ExitCode {
    memory::share_one_heap();
    let status = fault::guard(|| {
        perform(Command::of_process()).unwrap_or_else(|error| {
            if let Error::Usage(cause) | Error::Failed(cause) = &error {
                print_error(cause);
            }
            error.exit_status()
        })
    });
    status.into()
}

fn perform(command: Command) -> Result<u8, Error> {
    match &command {
        Command::Build { output: Some(output), source, target, .. } => {
            output_name::check(output, &source.files, target)?
        }
        Command::Run { source, .. } => source.refuse_stray_argument()?,
        _ => {}
    }
    match command {
        Command::Run { source, target, tuning, arguments } if source.is_bytecode() => {
            return bytecode::run(&source, target, tuning.into(), &arguments);
        }
        Command::Build { source, target, output, .. }
            if source.is_bytecode() && bytecode::is_jvm(target) =>
        {
            let program = on_bytecode(source.bytecode(), Bytecode::load)?;
            Destination::new(output, &source.files, target)?.write(program.jar())?;
        }
        Command::Check { source, keep_limits } if source.is_bytecode() => {
            on_bytecode(source.bytecode().keeping_limits(keep_limits), Bytecode::check)?;
        }
        Command::Jasmin { files, folder, own_lines, encoding, strict } => {
            let options = JasminOptions { folder, own_lines, encoding, strict };
            on_bytecode(Bytecode::new(&files, MessageFormat::Human), |job| job.jasmin(&options))?;
        }
        Command::Disasm { files, verbose, folder } => {
            let job = Bytecode::new(&files, MessageFormat::Human);
            on_bytecode(job, |job| job.disassemble(verbose, folder.as_deref()))?;
        }
        Command::Run { source, target, tuning, arguments } => {
            let target =
                target.or(Target::runnable().next()).expect("the interpreter runs anywhere");
            let (launch, compilation) = compile(&source, tuning.into(), |c| c.load(target))?;
            return launch(&compilation, &arguments);
        }
        Command::Build { source, target, output, tuning } => {
            let name = output.as_deref().and_then(|path| path.file_name()?.to_str());
            let output_name = name.filter(|&name| name != "-").map(String::from);
            let options = Options { output_name, ..tuning.into() };
            let (bytes, _) = compile(&source, options, |c| c.build(target))?;
            Destination::new(output, &source.files, target)?.write(&bytes)?;
        }
        Command::Debug(debug) => return debug.run(),
        Command::Course(course) => return course.run(),
        Command::Explore(explore) => return explore.run(),
        Command::Explain(explain) => return explain.run(),
        Command::Generate(generate) => generate.run()?,
        Command::Judge(judge) => return judge.run(),
        Command::Reduce(arguments) => arguments.run()?,
        Command::Completions(completions) => completions.run()?,
        Command::Man(man) => man.run()?,
        Command::Check { source, .. } => {
            compile(&source, Options::default(), Compilation::check)?;
        }
        Command::Show { stage, source, tuning } => {
            let (text, compilation) = compile(&source, tuning.into(), |c| c.show(&stage))?;
            print(&text)?;
            return Ok(compilation.is_refused().into());
        }
    }
    Ok(0)
}

/// Reads the source, does the work and prints what it found. The compilation is never freed: the
/// system does that faster at exit.
fn compile<T>(
    source: &Source,
    options: Options,
    work: impl FnOnce(&mut Compilation) -> Result<T, Error>,
) -> Result<(T, ManuallyDrop<Compilation>), Error> {
    let input = source.read()?;
    let mut compilation = ManuallyDrop::new(Compilation::new(input, options));
    let result = work(&mut compilation);
    tell(&(compilation.messages(source.message_format) + &compilation.timings()));
    Ok((result?, compilation))
}

/// Does the work and prints what it has to say, even if it failed.
fn on_bytecode<'a, T>(
    mut job: Bytecode<'a>,
    work: impl FnOnce(&mut Bytecode<'a>) -> Result<T, Error>,
) -> Result<T, Error> {
    let result = work(&mut job);
    let printed = print(&job.output);
    tell(&job.messages);
    printed.and(result)
}

fn print_error(cause: &str) {
    let style = AnsiColor::BrightRed.on_default().bold();
    tell(&format!("{style}error{style:#}: {cause}\n"));
}
