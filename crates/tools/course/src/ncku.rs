//! The C-- compiler that the judge of NCKU's compiler course runs as `compiler IN.cpp Main.j`. The
//! judge assembles that one file, so all of the program must be in the class `Main`.

use std::path::PathBuf;

use clap::Args;
use lectern_driver::{
    Compilation, Destination, Error, Input, Language, Level, ONE_JASMIN_CLASS, Options,
};
use lectern_source::{Diagnostic, Location, Severity, Sources};

use crate::streams::complain;

#[derive(Args)]
pub struct Arguments {
    /// The C-- program, whatever its extension; `-` is standard input
    #[arg(value_name = "IN.cpp")]
    input: PathBuf,
    /// The file to write; `-` is standard output
    #[arg(value_name = "OUT.j", default_value = "-")]
    output: PathBuf,
    /// How much to optimize; level 0 reads as a model answer
    #[arg(short = 'O', default_value = "0", value_parser = ["0", "2"], overrides_with = "level")]
    level: String,
}

pub(crate) fn run(Arguments { input, output, level }: Arguments) -> Result<u8, Error> {
    let inputs = [input];
    let level = if level == "0" { Level::O0 } else { Level::O2 };
    let input = Input::read(&inputs, Language::named("cmm"))?;
    let mut compilation = Compilation::new(input, Options { level, ..Options::default() });
    let text = compilation.build(&ONE_JASMIN_CLASS);
    let (diagnostics, sources) = compilation.diagnostics();
    let mut diagnostics: Vec<&Diagnostic> = diagnostics.all().iter().collect();
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    let messages: String = diagnostics.iter().map(|each| message(each, sources)).collect();
    complain(messages.as_bytes());
    let text = text?;
    Destination::new(Some(output), &inputs, &ONE_JASMIN_CLASS)?.write(&text)?;
    Ok(0)
}

/// As the course's starter code reports an error: its place, the source line and a caret.
fn message(diagnostic: &Diagnostic, sources: &Sources) -> String {
    /// How many bytes of the line are shown on each side of the caret.
    const CONTEXT: usize = 200;
    let file = sources.file_of(diagnostic.span);
    let Location { line, column } = file.locate(diagnostic.span);
    let text = file.line(line);
    let caret = text.len().min(column as usize - 1);
    let start = caret.saturating_sub(CONTEXT);
    let printable = |bytes| {
        String::from_utf8_lossy(bytes)
            .replace(|letter: char| letter.is_control() && letter != '\t', " ")
    };
    let shown = printable(&text[start..text.len().min(caret + CONTEXT)]);
    let indent = printable(&text[start..caret]).replace(|letter| letter != '\t', " ");
    let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    format!(
        "{}:{line}:{column}: {severity}: {}\n{shown}\n{indent}^\n",
        file.name, diagnostic.message
    )
}
