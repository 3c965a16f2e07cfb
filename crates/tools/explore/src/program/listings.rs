//! The targets that give a text for the whole program: Jasmin with its operand stack, and C.

use std::io;

use lectern_classfile::{Analysis, Class, Hierarchy, Lines, Opcode, Options, assemble};
use lectern_driver::Compilation;
use lectern_ir::Module;
use lectern_source::{Diagnostics, SourceFile, Sources};

use crate::deck::notice;
use crate::{NOWHERE, Rows, SourceMap, View};

pub(super) fn views(compilation: &Compilation, module: &Module, map: &SourceMap) -> Vec<View> {
    let sources = compilation.diagnostics().1;
    let view = |stage, title, rows: &dyn Fn(&str) -> Rows| {
        let deck = match compilation.listing(stage, module)? {
            Ok(text) => rows(&text).into_listing(),
            Err(cause) => notice(format!("There is no {title}: {cause}.")),
        };
        Some(View::new(stage, title, stage, vec![deck]))
    };
    let (jasmin, c) = rayon::join(
        || view("jasmin", "Jasmin", &|text| jasmin(text, sources, map)),
        || view("c", "C", &|text| c(text, sources, map)),
    );
    jasmin.into_iter().chain(c).collect()
}

fn jasmin(text: &str, sources: &Sources, map: &SourceMap) -> Rows {
    let (mut rows, mut at, mut file, mut quoted) = (Rows::default(), NOWHERE, 0, None);
    for line in text.lines() {
        match line.trim_start().split_once(' ').unwrap_or((line, "")) {
            (";", source) => quoted = Some(source),
            (".line", number) => {
                // A class has one source file, so only the quoted line tells which of several it is.
                let (number, quoted) = (number.parse().unwrap_or(0), quoted.take());
                let holds = |file: &SourceFile| {
                    quoted.is_some_and(|text| {
                        file.line(number).trim_ascii().starts_with(text.as_bytes())
                    })
                };
                file = sources.files().iter().position(holds).map_or(file, |index| index as u32);
                at = map.line(file, number);
            }
            (".end", "method") => at = NOWHERE,
            _ => {}
        }
        let is_instruction = line.starts_with(' ') && !line.trim_start().starts_with([';', '.']);
        rows.push(line, if is_instruction { at } else { NOWHERE });
    }
    add_stacks(text, &mut rows);
    rows
}

/// Assembles the text, and asks the verifier for the operand stack after each instruction.
fn add_stacks(text: &str, rows: &mut Rows) {
    let (text, read_file) =
        (Sources::single("Main.j", text), &|_: &str| Err(io::ErrorKind::NotFound.into()));
    let options = Options { strict: false, keep_limits: false, lines: Lines::Declared, read_file };
    let assembled = assemble(text.files(), &options, &mut Diagnostics::default());
    let classes: Vec<Class> = assembled.into_iter().map(|each| each.class).collect();
    let (hierarchy, file) = (Hierarchy::of(&classes), &text.files()[0]);
    for class in &classes {
        for analysis in
            class.methods.iter().filter_map(|method| Analysis::of(class, method, &hierarchy))
        {
            let mut unfinished = None;
            analysis.visit(|_, instruction, before| {
                let row = file.locate(instruction.span).line as usize - 1;
                unfinished
                    .take()
                    .into_iter()
                    .for_each(|row| rows.set_aside(row, before.stack_text()));
                match instruction.opcode {
                    opcode if opcode.falls_through() => unfinished = Some(row),
                    Opcode::Goto => rows.set_aside(row, before.stack_text()),
                    _ => {}
                }
            });
        }
    }
}

/// The `#line` marks become the rows' places, and only the source that they quote stays.
fn c(text: &str, sources: &Sources, map: &SourceMap) -> Rows {
    let (mut rows, mut file, mut number, mut quoted) = (Rows::default(), None, 0, None);
    for line in text.lines() {
        if let Some(mark) = line.strip_prefix("#line ") {
            let (mark, comment) = mark.split_at(mark.find(" /* ").unwrap_or(mark.len()));
            let (digits, name) = mark.split_once(' ').unwrap_or((mark, ""));
            if !name.is_empty() {
                let is_named = |file: &SourceFile| name.trim_matches('"') == file.name;
                let is_own = name != "\"<lectern>\"";
                file = sources.files().iter().position(is_named).or(is_own.then_some(0));
            }
            (number, quoted) = (digits.parse().unwrap_or(0), comment.get(1..));
            continue;
        }
        let margin = &line[..line.len() - line.trim_start().len()];
        quoted
            .take()
            .into_iter()
            .for_each(|source| rows.push(format!("{margin}{source}"), NOWHERE));
        let file = file.filter(|_| line.contains(char::is_alphanumeric));
        rows.push(line, file.map_or(NOWHERE, |file| map.line(file as u32, number)));
        number += 1;
    }
    rows
}
