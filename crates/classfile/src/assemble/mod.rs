//! The assembler: Jasmin text to verified classes.

mod attributes;
mod body;
mod class;
mod constants;
mod cursor;
mod instruction;
mod lexer;
mod method;

use std::io;

use lectern_source::{Diagnostic, Diagnostics, Severity, SourceFile, Stray, closest};

use self::{cursor::Parser, lexer::Token, method::Limits};
use crate::{Class, Code, Hierarchy, Item, Method, verify};

pub struct Options<'a> {
    /// Whether what the verifier finds is an error. Otherwise it is a warning, and the class stays.
    pub strict: bool,
    /// Whether a limit that is too small is an error. One that is missing is then 1, as in Jasmin.
    pub keep_limits: bool,
    pub lines: Lines,
    /// Reads the file of an `.attribute` directive.
    pub read_file: &'a dyn Fn(&str) -> io::Result<Vec<u8>>,
}

/// What the line table points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lines {
    /// The `.line` directives.
    Declared,
    /// The lines of the Jasmin file itself.
    Own,
    /// Its own lines, unless it has `.line` directives or names a source that is not Jasmin.
    Either,
}

/// A class and its class file.
#[derive(Debug)]
pub struct Assembled {
    pub class: Class,
    /// The relative path that the class's name gives.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// Assembles the files of one program, each class knowing the others. A file with an error gives
/// no class, and does not stop the rest.
pub fn assemble(
    files: &[SourceFile],
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Vec<Assembled> {
    let (mut classes, mut limits) = (Vec::new(), Vec::new());
    for file in files {
        let mut found = Diagnostics::default();
        let name = file.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let drafts = Parser::new(file, options, &mut found).file(name);
        match Stray::binary_file(file).filter(|_| found.has_errors()) {
            Some(error) => diagnostics.push(error.help("`lectern disasm` reads class files")),
            None => diagnostics.extend(found.all().iter().cloned()),
        }
        for mut draft in drafts.into_iter().filter(|_| !found.has_errors()) {
            number_lines(&mut draft.class, file, options.lines);
            classes.push(draft.class);
            limits.push(draft.limits);
        }
    }
    let hierarchy = Hierarchy::of(&classes);
    diagnostics.extend(verify::links(&classes).into_iter().map(|(_, warning)| warning));
    diagnostics.extend(
        verify::entry_point(&classes)
            .map(|(_, fault)| Diagnostic { severity: Severity::Warning, ..fault }),
    );
    let severity = if options.strict { Severity::Error } else { Severity::Warning };
    let mut assembled = Vec::new();
    for (mut class, limits) in classes.into_iter().zip(limits) {
        let errors = diagnostics.error_count();
        let mut problems = verify::declarations(&class);
        for (index, limits) in limits.iter().enumerate() {
            let faults = verify::method(&class, &class.methods[index]);
            let flow = class.finish_method(index, &hierarchy);
            problems.extend(if faults.is_empty() { flow } else { faults });
            diagnostics.extend(small_limits(&class.methods[index], limits, options.keep_limits));
        }
        diagnostics.extend(problems.into_iter().map(|problem| Diagnostic { severity, ..problem }));
        match (class.to_bytes(), class.file_name()) {
            (Err(error), _) => diagnostics.push(error),
            (Ok(bytes), Some(path)) if diagnostics.error_count() == errors => {
                assembled.push(Assembled { class, path, bytes });
            }
            _ => {}
        }
    }
    assembled
}

fn small_limits(
    method: &Method,
    limits: &Limits,
    are_kept: bool,
) -> impl Iterator<Item = Diagnostic> {
    let needs = |code: &Code| [("stack", code.max_stack), ("locals", code.max_locals)];
    let needs = method.code.iter().flat_map(needs);
    limits.iter().zip(needs).filter_map(move |(declared, (what, needed))| {
        let (limit, span) = declared.or(are_kept.then_some((1, method.span)))?;
        let limit = Some(limit).filter(|&limit| limit < needed)?;
        let message = format!("`.limit {what} {limit}` is too small: the method needs {needed}");
        Some(match (are_kept, declared) {
            (true, Some(_)) => Diagnostic::error(span, message),
            (true, None) => Diagnostic::error(span, message).help("a limit that is missing is 1"),
            _ => Diagnostic::warning(span, message).help(format!("{needed} is written instead")),
        })
    })
}

fn number_lines(class: &mut Class, file: &SourceFile, lines: Lines) {
    let is_line = |item: &Item| matches!(item, Item::Line(_));
    let mut items =
        class.methods.iter().flat_map(|method| &method.code).flat_map(|code| &code.items);
    let is_own_source = class.source_file.as_ref().is_some_and(|name| name.ends_with(".j"));
    if lines == Lines::Declared || lines == Lines::Either && (!is_own_source || items.any(is_line))
    {
        return;
    }
    for code in class.methods.iter_mut().flat_map(|method| &mut method.code) {
        for item in std::mem::take(&mut code.items).into_iter().filter(|item| !is_line(item)) {
            if let Item::Instruction(instruction) = &item {
                code.line(file.locate(instruction.span).line);
            }
            code.items.push(item);
        }
    }
}

/// The error for a directive that is unknown, or that cannot stand in this `place`.
fn misplaced(directive: Token, place: &str) -> Diagnostic {
    const DIRECTIVES: &str = ".annotation .attribute .bytecode .catch .class .debug .deprecated \
        .enclosing .end .field .implements .inner .interface .limit .line .method .nesthost \
        .nestmember .permits .set .signature .source .stack .super .throws .var";
    let (word, shown) = (directive.word(), directive.described());
    let message = match word {
        ".end" => "this `.end` closes nothing".into(),
        _ if DIRECTIVES.split(' ').any(|known| known == word) => {
            format!("{shown} cannot stand {place}")
        }
        _ => {
            let error = Diagnostic::error(directive.span, format!("{shown} is not a directive"));
            return error.suggest(closest(word, DIRECTIVES.split(' ')));
        }
    };
    Diagnostic::error(directive.span, message)
}
