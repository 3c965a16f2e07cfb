//! Stand-ins for the programs of compiler courses, one module a course. A course's formats, message
//! texts and exit statuses live here, and never in a front end.

mod cool;
mod cycles;
mod ncku;
mod p523;
mod streams;
mod viper;

use clap::Subcommand;
use lectern_driver::Error;

/// The doc comments here are the text of `lectern course --help`.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Course {
    /// The NCKU judge's C-- compiler: Jasmin text for the one class `Main`
    #[command(after_help = "Example:\n  lectern course ncku test.cpp Main.j")]
    Ncku(ncku::Arguments),
    /// Indiana's first Scheme assignment: verify a register program and print x86-64 assembly
    #[command(
        after_help = "Example:\n  lectern course p523 registers.ss > t.s && gcc t.s runtime.c"
    )]
    P523(p523::Arguments),
    /// Stanford's COOL lexer: the tokens of the files
    #[command(after_help = "Example:\n  lectern course cool-lexer list.cl main.cl | ./parser")]
    CoolLexer(cool::Arguments),
    /// Stanford's COOL parser: tokens on standard input, to a syntax tree
    #[command(after_help = "Example:\n  ./lexer main.cl | lectern course cool-parser")]
    CoolParser(cool::Arguments),
    /// Stanford's COOL semantic phase: a syntax tree on standard input, to a typed one
    #[command(after_help = "Example:\n  ./lexer main.cl | ./parser | lectern course cool-semant")]
    CoolSemant(cool::Arguments),
    /// The Viper labs' semantic analyser: the typed tree, or the errors
    #[command(after_help = "Example:\n  lectern course viper --lab 6 grading/arith.vp")]
    Viper(viper::Arguments),
    /// The Viper labs' search for inheritance cycles
    #[command(after_help = "Example:\n  lectern course cycles classes.g")]
    Cycles(cycles::Arguments),
}

impl Course {
    /// Does what the course's program does, on the standard streams, and gives its exit status.
    pub fn run(self) -> Result<u8, Error> {
        match self {
            Course::Ncku(arguments) => ncku::run(arguments),
            Course::P523(arguments) => p523::run(arguments),
            Course::CoolLexer(arguments) => cool::lexer(arguments),
            Course::CoolParser(_) => cool::parser(),
            Course::CoolSemant(_) => cool::semant(),
            Course::Viper(arguments) => viper::run(arguments),
            Course::Cycles(arguments) => cycles::run(arguments),
        }
    }
}
