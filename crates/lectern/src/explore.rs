//! `explore` and `explain`. The doc comments here are the text of `--help`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, value_parser};
use lectern_driver::{Destination, Error, Level, Options, print, tell};
use lectern_explain::{ColorOptions, Refusal, ScheduleOptions};

use crate::arguments::{Source, Tuning};
use crate::compile;

#[derive(Args)]
pub(crate) struct Explore {
    #[command(flatten)]
    source: Source,
    /// Write the page here, or with `-` to standard output, and do not open it [default: NAME.explore.html]
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Args)]
pub(crate) struct Explain {
    #[command(subcommand)]
    exercise: Exercise,
    /// Write the steps as a page, in place of text
    #[arg(short, long, value_name = "PAGE", global = true)]
    output: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Exercise {
    /// Colour an interference graph, or allocate registers for three-address code
    #[command(
        visible_alias = "colour",
        after_help = "A graph has lines such as `a - b` (they interfere), `a = b` (a move) and `a : R1`.\n\
        Code has lines such as `v0 = add v1, v2`, `x = a + b`, `L:`, `if a < b goto L` and `return x`.\n\n\
        Example:\n  lectern explain color square.graph -k 2 --spill c --color a=R2"
    )]
    Color {
        /// The graph or the code; `-` is standard input
        file: PathBuf,
        /// How many registers there are [default: 3, or those that a line `registers ...` names]
        #[arg(short, value_parser = value_parser!(u8).range(1..=32))]
        k: Option<u8>,
        /// Make each operation overwrite its left operand, as on x86
        #[arg(long)]
        two_address: bool,
        /// Choose these as the candidates for a spill, in this order
        #[arg(long, value_name = "NODE", value_delimiter = ',')]
        spill: Vec<String>,
        /// Give a node this register, if that is free when its turn comes
        #[arg(long, alias = "colour", value_name = "NODE=REGISTER", value_delimiter = ',', value_parser = pair)]
        color: Vec<(String, String)>,
    },
    /// Cover an expression with tiles by maximal munch
    #[command(after_help = "Example:\n  lectern explain select '(a+b)*(c+d)' --rules dsp.rules")]
    Select {
        #[arg(allow_hyphen_values = true)]
        expression: String,
        /// Your own rules, a line each, as in `R -> *(R, +(R, R)) ; instruction ; cost` [default: x86-64's]
        #[arg(long, value_name = "FILE")]
        rules: Option<PathBuf>,
        /// Let your rules match with the operands of + * & | ^ swapped, as x86-64's do
        #[arg(long)]
        commute: bool,
    },
    /// List-schedule a block, or a loop's body, of three-address code
    #[command(
        after_help = "Example:\n  lectern explain schedule dot.tac --latency mul=4,load=3 --time mul=2"
    )]
    Schedule {
        /// The code; `-` is standard input
        file: PathBuf,
        /// The cycles from an operation's start until its result can be used [default: load=2, mul=3, div=6, rem=6, others 1]
        #[arg(long, value_name = "OP=CYCLES", value_delimiter = ',', value_parser = cycles)]
        latency: Vec<(String, u8)>,
        /// Execution times: the cycles for which an operation keeps its unit busy [default: 1]
        #[arg(long, value_name = "OP=CYCLES", value_delimiter = ',', value_parser = cycles)]
        time: Vec<(String, u8)>,
        /// How many instructions can start at once
        #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u8).range(1..))]
        units: u8,
    },
    /// Lift the nested functions of a C-- or Ada program, with static links
    #[command(after_help = "Example:\n  lectern explain links outersum.cmm")]
    Links {
        #[command(flatten)]
        source: Source,
    },
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and a value")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn cycles(text: &str) -> Result<(String, u8), String> {
    let (name, value) = pair(text)?;
    let cycles = value.parse().ok().filter(|&cycles| cycles > 0);
    Ok((name.to_lowercase(), cycles.ok_or("expected from 1 to 255 cycles, as in `mul=3`")?))
}

impl Explore {
    pub(crate) fn run(self) -> Result<u8, Error> {
        let Explore { source, output, tuning } = self;
        let stem = source
            .files
            .iter()
            .filter(|path| *path != Path::new("-"))
            .find_map(|path| path.file_stem());
        let default =
            Path::new(stem.unwrap_or("program".as_ref())).with_added_extension("explore.html");
        let destination =
            Destination::plain(output.clone().unwrap_or(default.clone()), &source.files)?;
        let (page, compilation) = compile(&source, tuning.into(), lectern_explore::explore)?;
        destination.write(page.into_html().as_bytes())?;
        if output.is_none() {
            print(format!("{}\n", default.display()))?;
            // The name is printed, which is all that is lost where no browser starts.
            if io::stdout().is_terminal() {
                let _ = std::path::absolute(default).and_then(open::that_detached);
            }
        }
        Ok(compilation.is_refused().into())
    }
}

impl Explain {
    pub(crate) fn run(self) -> Result<u8, Error> {
        let (lesson, inputs) = match self.exercise {
            Exercise::Color { file, k, two_address, spill, color } => {
                let options = ColorOptions { k, two_address, spill, color };
                (lectern_explain::color(&file, &options).map_err(report)?, vec![file])
            }
            Exercise::Select { expression, rules, commute } => {
                let lesson = lectern_explain::select(&expression, rules.as_deref(), commute);
                (lesson.map_err(report)?, Vec::from_iter(rules))
            }
            Exercise::Schedule { file, latency, time, units } => {
                let options = ScheduleOptions { latency, time, units };
                (lectern_explain::schedule(&file, &options).map_err(report)?, vec![file])
            }
            Exercise::Links { source } => {
                let options = Options { level: Level::O0, ..Options::default() };
                (compile(&source, options, lectern_explain::links)?.0, source.files)
            }
        };
        match self.output {
            Some(path) => {
                Destination::plain(path, &inputs)?.write(lesson.page.into_html().as_bytes())?
            }
            None => print(&lesson.text)?,
        }
        Ok((!lesson.is_solved).into())
    }
}

fn report(Refusal { error, messages }: Refusal) -> Error {
    tell(&messages);
    error
}
