//! The command line. The doc comments here are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, value_parser};
use lectern_driver::{
    Bytecode, BytecodeForm, Cpu, Error, Input, LANGUAGES, Language, Level, MessageFormat, Options,
    Target,
};

/// One optimizing compiler for the languages that compiler courses teach with
#[derive(Parser)]
#[command(name = "lectern", version, after_help = "Example:\n  lectern run hello.cmm")]
// Describing every command's arguments would take a twentieth of the time of a small build.
#[command(defer = true)]
pub(crate) enum Command {
    /// Compile a program and run it
    #[command(after_help = "Example:\n  lectern run sort.cmm < numbers.txt")]
    Run {
        #[command(flatten)]
        source: Source,
        /// What to run it on [default: the first of these; `jvm` for bytecode that needs it]
        #[arg(short, long, value_parser = targets(Target::runnable()))]
        target: Option<&'static Target>,
        #[command(flatten)]
        tuning: Tuning,
        /// The program's own arguments
        #[arg(last = true, value_name = "ARGS")]
        arguments: Vec<OsString>,
    },
    /// Compile a program to a file
    #[command(after_help = "Example:\n  lectern build sort.cmm -o sort")]
    Build {
        #[command(flatten)]
        source: Source,
        /// What to compile for
        #[arg(short, long, value_parser = targets(Target::buildable()))]
        #[arg(default_value = Target::buildable().next().map(|target| target.name))]
        target: &'static Target,
        /// The file to write, `-` for standard output, or for `jvm` a folder [default: named after the first FILE]
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        #[command(flatten)]
        tuning: Tuning,
    },
    /// Report a program's errors, and build nothing
    #[command(after_help = "Example:\n  lectern check sort.cmm --message-format short")]
    Check {
        #[command(flatten)]
        source: Source,
        /// Hold Jasmin text to its own `.limit` lines, as Jasmin and a JVM would
        #[arg(long)]
        keep_limits: bool,
    },
    /// Print a program, or a fragment of one, at some stage of its compilation
    #[command(after_help = "Examples:\n  lectern show ir -O0 sort.cmm\n  \
                            echo 'int x = 6 * 7;' | lectern show ast --lang cmm -")]
    Show {
        /// A stage of the front end, `ir`, a pass of the optimizer, or a target's code
        #[arg(value_parser = PossibleValuesParser::new(lectern_driver::stages()))]
        stage: String,
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        tuning: Tuning,
    },
    /// Debug a program at the level of its source
    Debug(crate::debug::Debug),
    /// Write every stage and decision as one HTML page, and open it
    #[command(after_help = "Example:\n  lectern explore sort.cmm --registers 4")]
    Explore(crate::explore::Explore),
    /// Work an exam exercise step by step, with the compiler's own passes
    #[command(after_help = "Example:\n  lectern explain color square.graph -k 2 -o square.html")]
    Explain(crate::explore::Explain),
    /// Stand in for a course's own program, in its exact formats
    #[command(subcommand, after_help = "Example:\n  lectern course ncku test.cpp Main.j")]
    Course(lectern_course::Course),
    /// Write a random program that is well typed, ends soon and prints what it computes
    Generate(crate::generate::Generate),
    /// Test, grade and fuzz a student's compiler
    #[command(subcommand)]
    #[command(after_help = "Example:\n  lectern judge init --course ncku && lectern judge run")]
    Judge(lectern_judge::Judge),
    /// Shrink a program for as long as a command succeeds on it
    Reduce(lectern_reduce::Arguments),
    /// Assemble Jasmin text into class files, and verify them
    #[command(version, after_help = "Example:\n  lectern jasmin -g Main.j -d out")]
    Jasmin {
        /// The files to assemble; `-` is standard input
        #[arg(required = true, value_name = "FILE.j")]
        files: Vec<PathBuf>,
        /// Write the classes under this folder [default: the current one]
        #[arg(short = 'd', value_name = "DIR", overrides_with = "folder")]
        folder: Option<PathBuf>,
        /// Make stack traces show the lines of the .j file, ignoring `.line`
        #[arg(short = 'g', overrides_with = "own_lines")]
        own_lines: bool,
        /// The files' encoding [default: UTF-8]
        #[arg(short = 'e')]
        encoding: Option<String>,
        /// Make what the verifier finds an error, and write no class that has one
        #[arg(long)]
        strict: bool,
    },
    /// Print class files or jars as Jasmin text
    #[command(after_help = "Example:\n  lectern disasm -v Main.class")]
    Disasm {
        /// Class files or jars; `-` is standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Add the constant pool, offsets and flags, and print all that can be read of a damaged file
        #[arg(short)]
        verbose: bool,
        /// Write a .j file for each class under this folder
        #[arg(short = 'd', value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    /// Print a shell's completions for lectern
    Completions(crate::install::Completions),
    /// Write a man page for each command
    Man(crate::install::Man),
}

impl Command {
    /// Parses lectern's own arguments. Jasmin and gdb spell some long flags with one dash.
    pub(crate) fn of_process() -> Command {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        let long: &[&str] = match words.get(1).and_then(|command| command.to_str()) {
            Some("jasmin") => &["-version", "-help"],
            Some("debug") => &["-ex", "-batch"],
            _ => &[],
        };
        let own = words.iter_mut().take_while(|word| *word != "--");
        for word in own.filter(|word| long.iter().any(|flag| *word == flag)) {
            *word = format!("-{}", word.display()).into();
        }
        Command::parse_from(words)
    }
}

#[derive(Args)]
pub(crate) struct Source {
    /// The program's files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The language; `scheme-1` to `scheme-15` are the course's weeks [default: told by the extension]
    #[arg(long, value_parser = languages())]
    lang: Option<Lang>,
    /// How to print errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human", value_parser = one_of([
        ("human", MessageFormat::Human),
        ("short", MessageFormat::Short),
        ("json", MessageFormat::Json),
    ]))]
    pub message_format: MessageFormat,
}

#[derive(Clone, Copy)]
enum Lang {
    Source(&'static Language),
    Bytecode(BytecodeForm),
}

fn languages() -> impl TypedValueParser<Value = Lang> {
    let sources = LANGUAGES.iter().map(|language| (language.name, Lang::Source(language)));
    one_of(sources.chain(BytecodeForm::NAMES.map(|(name, form)| (name, Lang::Bytecode(form)))))
}

impl Source {
    pub(crate) fn is_bytecode(&self) -> bool {
        match self.lang {
            Some(lang) => matches!(lang, Lang::Bytecode(_)),
            None => self.files.iter().all(|path| BytecodeForm::of_path(path).is_some()),
        }
    }

    /// After a program's first file, a word that names no language was likely meant for the program.
    pub(crate) fn refuse_stray_argument(&self) -> Result<(), Error> {
        let is_source = |path: &&PathBuf| {
            Language::of_path(path).is_some() || BytecodeForm::of_path(path).is_some()
        };
        let begins_well = self.lang.is_none() && self.files.first().as_ref().is_some_and(is_source);
        let stray = self.files.iter().find(|path| !is_source(path) && path.as_os_str() != "-");
        match stray.filter(|_| begins_well) {
            Some(word) => Err(Error::Usage(format!(
                "`{}` has no language's extension; the program's arguments go after `--`, and its input after `<`",
                word.display()
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn bytecode(&self) -> Bytecode<'_> {
        let form = if let Some(Lang::Bytecode(form)) = self.lang { Some(form) } else { None };
        Bytecode::new(&self.files, self.message_format).in_form(form)
    }

    pub(crate) fn read(&self) -> Result<Input, Error> {
        match self.lang {
            Some(Lang::Bytecode(_)) => self.bytecode().input(),
            Some(Lang::Source(language)) => Input::read(&self.files, Some(language)),
            None => Input::read(&self.files, None),
        }
    }
}

#[derive(Args)]
pub(crate) struct Tuning {
    /// How much to optimize; run-time checks stay on at every level
    #[arg(short = 'O', default_value = "2", overrides_with = "level")]
    #[arg(value_parser = one_of([("0", Level::O0), ("2", Level::O2)]))]
    level: Level,
    /// Keep what a debugger needs
    #[arg(short = 'g')]
    debug: bool,
    /// The instructions that native code may use [default: this processor's]
    #[arg(long, value_name = "LEVEL")]
    #[arg(value_parser = one_of([("x86-64", Cpu::Baseline), ("x86-64-v3", Cpu::V3)]))]
    cpu: Option<Cpu>,
    /// Allocate only N general registers, from 4 to 14, to force spills
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(4..=14))]
    registers: Option<u8>,
    /// Collect garbage at each of the first 10,000 allocations, then at growing intervals
    #[arg(long)]
    gc_stress: bool,
    /// Check lectern's own work: the IR after each pass, and each register allocation
    #[arg(long)]
    verify: bool,
    /// Print the time that each phase takes
    #[arg(long)]
    timings: bool,
}

impl From<Tuning> for Options {
    fn from(tuning: Tuning) -> Options {
        let Tuning { level, debug, cpu, registers, gc_stress, verify, timings } = tuning;
        Options { level, debug, cpu, registers, gc_stress, verify, timings, output_name: None }
    }
}

fn targets(
    targets: impl Iterator<Item = &'static Target>,
) -> impl TypedValueParser<Value = &'static Target> {
    one_of(targets.map(|target| (target.name, target)))
}

/// Takes exactly these words, each for its value. Scheme's weeks would swamp the list in `--help`.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<(&str, T)> = choices.into_iter().collect();
    let is_week = |word: &str| word.starts_with("scheme-");
    let words = choices.iter().map(|&(word, _)| PossibleValue::new(word).hide(is_week(word)));
    PossibleValuesParser::new(words).map(move |given| {
        choices.iter().find(|(word, _)| *word == given).expect("clap took only these words").1
    })
}
