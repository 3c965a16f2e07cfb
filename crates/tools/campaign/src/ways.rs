//! The ways to compile one program. They share every step that they can.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lectern_driver::{Compilation, Cpu, Input, Level, MessageFormat, Options, Target};
use lectern_ir::Module;
use lectern_source::{Extent, Sources};

use crate::cases::Case;
use crate::run::{Outcome, Runner, interpret};

/// How the message of a panic begins.
pub(crate) const FAULT: &str = "internal fault";

/// Hundreds of times what a generated program needs.
const MOST_STEPS: u64 = 50_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Way {
    pub target: &'static Target,
    pub level: Level,
    pub debug: bool,
    /// With collector stress; natively also with four registers and the oldest instructions.
    pub is_stressed: bool,
}

impl Way {
    /// What all others are compared with.
    pub(crate) fn reference() -> Way {
        let target = Target::named("interp").expect("every host has the interpreter");
        Way { target, level: Level::O0, debug: false, is_stressed: false }
    }

    /// The other ways on these targets. `turn` picks among the rarer options.
    pub(crate) fn all(targets: &[&'static Target], turn: u64) -> Vec<Way> {
        let mut ways = vec![];
        for level in [Level::O0, Level::O2] {
            for &target in targets {
                let debug = target.is_native && turn % 7 == 3;
                let way = Way { target, level, debug, is_stressed: false };
                match (target.name == Way::reference().target.name, level) {
                    (true, Level::O0) => {}
                    (true, _) => ways.push(Way { is_stressed: turn % 5 == 1, ..way }),
                    (false, _) => ways.push(way),
                }
                if target.is_native && (level == Level::O2 || turn % 5 == 2) {
                    ways.push(Way { is_stressed: true, ..way });
                }
            }
        }
        ways
    }

    fn options(self) -> Options {
        let is_cramped = self.is_stressed && self.target.is_native;
        Options {
            level: self.level,
            debug: self.debug,
            cpu: is_cramped.then_some(Cpu::Baseline),
            registers: is_cramped.then_some(4),
            gc_stress: self.is_stressed,
            verify: true,
            ..Options::default()
        }
    }
}

/// As `lectern run` takes it.
impl fmt::Display for Way {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let options = self.options();
        write!(out, "-t {} -{:?}", self.target.name, self.level)?;
        let flags = [
            (options.debug, " -g"),
            (options.registers.is_some(), " --registers 4 --cpu x86-64"),
            (options.gc_stress, " --gc-stress"),
        ];
        flags.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, flag)| out.write_str(flag))
    }
}

/// A program that has been through its front end.
pub(crate) struct Subject<'a> {
    case: &'a Case,
    compilation: Compilation,
    front: Module,
    made: Vec<(Recipe, Module)>,
}

/// All that tells one module of a program from another.
#[derive(Clone, PartialEq)]
struct Recipe {
    level: Level,
    debug: bool,
    for_jit: bool,
    for_reader: bool,
    is_lowered: bool,
    last: Option<String>,
}

impl<'a> Subject<'a> {
    /// The error is a refusal's messages, or a fault's.
    pub(crate) fn new(case: &'a Case) -> Result<Subject<'a>, String> {
        let sources = Sources::single(case.file_name(), &case.text[..]);
        let input = Input { language: case.language, sources };
        let mut compilation = Compilation::new(input, Way::reference().options());
        match guard(|| compilation.translate(Extent::Program))? {
            Ok(front) => Ok(Subject { case, compilation, front, made: vec![] }),
            Err(_) => Err(compilation.messages(MessageFormat::Short)),
        }
    }

    /// Runs it with the passes up to `last`, and those that the target cannot do without.
    pub(crate) fn run(&mut self, way: Way, last: Option<&String>, runner: &mut Runner) -> Outcome {
        self.compilation.set_options(way.options());
        let attempt = || {
            let index = self.make(way, way.target.is_native, last);
            let (module, input) = (&self.made[index].1, &self.case.input);
            if way.target.name == Way::reference().target.name {
                return interpret(module, input, way.is_stressed, MOST_STEPS);
            }
            match self.compilation.generate(way.target, &mut module.clone()) {
                Ok(file) => runner.run(way, &file, input),
                Err(error) => Outcome::broken(error),
            }
        };
        let mut outcome = guard(attempt).unwrap_or_else(Outcome::broken);
        // Only native code adds a backtrace, and what that shows depends on the level.
        let lines = outcome.errors.split_inclusive(|&byte| byte == b'\n');
        outcome.errors =
            lines.take_while(|line| !line.starts_with(b"    at ")).flatten().copied().collect();
        outcome
    }

    /// Whether it runs so long that it may have no end.
    pub(crate) fn is_slow(&mut self) -> bool {
        let attempt = || {
            let index = self.make(Way::reference(), false, None);
            interpret(&self.made[index].1, &self.case.input, false, MOST_STEPS / 100).status
        };
        guard(attempt) == Ok(Err(lectern_interp::Error::OutOfSteps.to_string()))
    }

    /// The same passes as for `way`, but run by the interpreter.
    pub(crate) fn interpret(&mut self, way: Way, last: &String) -> Outcome {
        self.compilation.set_options(way.options());
        let attempt = || {
            let index = self.make(way, false, Some(last));
            interpret(&self.made[index].1, &self.case.input, false, MOST_STEPS)
        };
        guard(attempt).unwrap_or_else(Outcome::broken)
    }

    /// A place in `made`.
    fn make(&mut self, way: Way, is_lowered: bool, last: Option<&String>) -> usize {
        let Way { target, level, debug, .. } = way;
        let recipe = Recipe {
            level,
            debug,
            for_jit: target.has_jit(),
            for_reader: target.is_source(),
            is_lowered,
            last: last.cloned(),
        };
        if let Some(index) = self.made.iter().position(|(known, _)| *known == recipe) {
            return index;
        }
        let module = if is_lowered {
            let typed = self.make(way, false, last);
            let mut module = self.made[typed].1.clone();
            self.compilation.lower_for(target, &mut module, last);
            module
        } else {
            let mut module = match debug {
                true => {
                    self.compilation.translate_for(Extent::Program, true).expect("it was valid")
                }
                false => self.front.clone(),
            };
            self.compilation.optimize_for(target, &mut module, last);
            module
        };
        self.made.push((recipe, module));
        self.made.len() - 1
    }
}

/// Turns a panic into its message.
pub(crate) fn guard<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|payload| format!("{FAULT}: {}", lectern_ir::fault::message(&*payload)))
}
