//! The `-viper` run of labs 6 and 7 in Universidad Galileo's course CC4: the typed tree of a
//! correct program, or its errors. The autograder compares the text exactly, slips included.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use lectern_driver::{Error, Input, Language, MessageFormat};
use lectern_source::{Diagnostics, Extent, Location, SourceFile, Span, Token, with_stack};
use lectern_viper::ast::{ExprId, ExprKind, Function, Operator, StmtId, StmtKind, Tree, Type};
use lectern_viper::{CheckError, Checked, Kind, Problem, Rules};

const SYNTAX_ERROR: u8 = 1;
const OTHER_ERROR: u8 = 255;

#[derive(Args)]
pub struct Arguments {
    /// The Viper program; `-` is standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Lab 6 checks only functions, returns, literals and arithmetic; lab 7 checks everything
    #[arg(long, default_value = "7", value_parser = ["6", "7"])]
    lab: String,
    /// Call a bad `+` `'+'`, as the lab text does, and not `'-'`, as the autograder expects
    #[arg(long)]
    handout: bool,
    /// Have none of the course's slips: as `--handout`, and `+` in the tree is `+`, not `/`
    #[arg(long)]
    corrected: bool,
}

pub(crate) fn run(Arguments { file, lab, handout, corrected }: Arguments) -> Result<u8, Error> {
    let Input { sources, .. } = Input::read(&[file], Language::named("viper"))?;
    let (file, mut diagnostics) = (&sources.files()[0], Diagnostics::default());
    let parsed = lectern_viper::parse(file, Extent::Program, &mut diagnostics);
    let mut errors = BufWriter::new(io::stderr().lock());
    let status = if let Some(token) = parsed.first_unexpected {
        syntax_error(&mut errors, file, token)
    } else if diagnostics.has_errors() {
        // The course has no message for lectern's limit on nesting.
        let message = diagnostics.render(&sources, MessageFormat::Short);
        errors.write_all(message.as_bytes()).map(|()| SYNTAX_ERROR)
    } else {
        let checked = lectern_viper::check_tree(&parsed.tree, rules(&lab));
        if checked.errors.is_empty() {
            let out = BufWriter::new(io::stdout().lock());
            let mut dump = Dump { out, file, tree: &parsed.tree, checked: &checked, corrected };
            dump.program().map(|()| 0)
        } else {
            let handout = handout || corrected;
            semantic_errors(&mut errors, file, &checked.errors, handout).map(|()| OTHER_ERROR)
        }
    };
    status.map_err(|cause| Error::io("write the output", &cause))
}

/// The labs have no type for a mistake, so one mistake often causes more.
fn rules(lab: &str) -> Rules {
    let full = Rules { undeclared: Type::Void, bad_arithmetic: Type::Int, ..Rules::default() };
    if lab != "6" {
        return full;
    }
    Rules {
        needs_main: false,
        covers_statement: |statement| matches!(statement, StmtKind::Expr(_) | StmtKind::Return(_)),
        covers_expr: |expr| match expr {
            ExprKind::Integer(_) | ExprKind::Boolean(_) | ExprKind::Text(_) => true,
            ExprKind::Binary(op, ..) => op.is_arithmetic(),
            _ => false,
        },
        ..full
    }
}

fn syntax_error(out: &mut impl Write, file: &SourceFile, token: Token<Kind>) -> io::Result<u8> {
    let Token { kind, span } = token;
    let end_of_file = file.whole().after();
    let (at, shown) = match kind {
        Kind::End => (end_of_file, b"eof".to_vec()),
        Kind::OpenText => (span.after(), b"error".to_vec()),
        Kind::LongText | Kind::Invalid => (position(file, span), b"error".to_vec()),
        Kind::Text => {
            let inside = Span { start: span.start + 1, end: span.end - 1 };
            (position(file, span), spelling(file, inside))
        }
        _ => (span, file.slice(span).to_vec()),
    };
    let place = file.locate_character(at);
    write!(out, "{}:{}: parse error at or near: ", place.line, place.column)?;
    out.write_all(&shown)?;
    if at == end_of_file && place.column == 1 {
        // The course's driver looks for a line past the last.
        writeln!(out, "\nCompilation halted due to unexpected exception")?;
        return Ok(OTHER_ERROR);
    }
    quote_line(out, file, place)?;
    writeln!(out, "Compilation halted due to syntax errors")?;
    Ok(SYNTAX_ERROR)
}

fn semantic_errors(
    out: &mut impl Write,
    file: &SourceFile,
    errors: &[CheckError],
    handout: bool,
) -> io::Result<()> {
    // The course's checker lets a void be printed, and only its assembler then fails.
    let is_otherwise_correct = errors.iter().all(|error| error.problem == Problem::PrintsVoid);
    for CheckError { problem, span, .. } in errors {
        match problem {
            Problem::PrintsVoid if !is_otherwise_correct => {}
            Problem::NoMain => writeln!(out, "error: {}", message(problem, handout))?,
            _ => {
                let place = file.locate_character(position(file, *span));
                write!(out, "error:{}:{} {}", place.line, place.column, message(problem, handout))?;
                quote_line(out, file, place)?;
                writeln!(out)?;
            }
        }
    }
    writeln!(out, "Compilation halted due to static semantic errors.")
}

fn message(problem: &Problem, handout: bool) -> String {
    use Problem::*;
    match problem {
        RepeatedFunction(name) => format!("function {name} is already defined"),
        RepeatedParameter(name) => format!("formal parameter {name} is already defined"),
        RepeatedVariable(name) => format!("variable {name} is already defined"),
        NoMain => "no main function".into(),
        MainHasParameters => "'main' function should have no arguments".into(),
        MainResult => "'main' function should have an int return type".into(),
        UndeclaredVariable { name, .. } | UndeclaredFunction { name, .. } => {
            format!("cannot find symbol '{name}'")
        }
        IntegerOutOfRange => "integer constant out of range".into(),
        Mismatch { expected, found } => {
            format!("incompatible types: {} cannot be converted to {expected}", type_name(*found))
        }
        BadOperand { op, .. } => {
            let op = if *op == Operator::Add && !handout { Operator::Subtract } else { *op };
            format!("bad operand types for binary operator '{op}'")
        }
        BadNegation(found) => format!("bad operand type {found} for unary operator '!'"),
        Incomparable(left, right) => format!("incomparable types {left} and {right}"),
        ArgumentCount { name, .. } => {
            format!("function '{name}' called with wrong number of arguments")
        }
        PrintsVoid => "cannot print a void value".into(),
        UnexpectedResult => "incompatible types: unexpected return value".into(),
        MissingResult { .. } => "missing return statement".into(),
    }
}

fn type_name(ty: Type) -> String {
    if ty == Type::Unchecked { "notype".into() } else { ty.to_string() }
}

/// A token sits at its first character, but a string at its closing quote.
fn position(file: &SourceFile, token: Span) -> Span {
    match file.slice(token) {
        [b'\'' | b'"', ..] => Span { start: token.end - 1, ..token },
        _ => token,
    }
}

/// Ends a message, and shows its line with a caret.
fn quote_line(out: &mut impl Write, file: &SourceFile, place: Location) -> io::Result<()> {
    out.write_all(&[b"\n\n", file.line(place.line), b"\n"].concat())?;
    writeln!(out, "{}^", " ".repeat(place.column as usize - 1))
}

/// The inside of a string as written, but with an escaped line break as `\n`.
fn spelling(file: &SourceFile, inside: Span) -> Vec<u8> {
    let text = file.slice(inside);
    let shown = text.iter().enumerate().filter_map(|(at, &byte)| match byte {
        b'\r' if text.get(at + 1) == Some(&b'\n') => None,
        b'\r' | b'\n' => Some(b'n'),
        _ => Some(byte),
    });
    shown.collect()
}

struct Dump<'a, W> {
    out: W,
    file: &'a SourceFile,
    tree: &'a Tree,
    checked: &'a Checked,
    corrected: bool,
}

impl<W: Write> Dump<'_, W> {
    fn program(&mut self) -> io::Result<()> {
        self.line(0, format!("Program({})", self.file.name))?;
        for Function { ident, params, result, body, .. } in self.tree.functions.values() {
            self.line(1, format!("def {}:{result}", self.tree.name(ident.name)))?;
            for param in params.iter().map(|&param| self.tree.variables[param]) {
                self.line(2, format!("{}:{}", self.tree.name(param.ident.name), param.ty))?;
            }
            self.statements(2, &body.statements)?;
            if self.tree.returned(&body.statements).is_none() {
                self.line(2, "NoReturn")?;
                self.line(2, ":void")?;
            }
        }
        self.out.flush()
    }

    fn statements(&mut self, depth: usize, statements: &[StmtId]) -> io::Result<()> {
        with_stack(|| statements.iter().try_for_each(|&it| self.statement(depth, it)))
    }

    fn statement(&mut self, depth: usize, id: StmtId) -> io::Result<()> {
        let tree = self.tree;
        match tree.statements[id].kind {
            StmtKind::Error => unreachable!("the program has no mistakes"),
            StmtKind::Expr(expr) => self.expr(depth, expr),
            StmtKind::Declaration(variable, value) => {
                self.line(depth, "Declaration")?;
                self.node(depth + 1, tree.name(tree.variables[variable].ident.name), &[value])
            }
            StmtKind::If(condition, ref then, ref otherwise) => {
                self.node(depth, "If", &[condition])?;
                self.statements(depth + 1, &then.statements)?;
                self.statements(depth + 1, &otherwise.statements)
            }
            StmtKind::While(condition, ref body) => {
                self.node(depth, "While", &[condition])?;
                self.statements(depth + 1, &body.statements)
            }
            StmtKind::Return(value) => {
                self.node(depth, "Return", &[value])?;
                self.type_line(depth, value)
            }
        }
    }

    fn expr(&mut self, depth: usize, id: ExprId) -> io::Result<()> {
        let (tree, token) = (self.tree, self.file.slice(self.tree.exprs[id].anchor));
        match tree.exprs[id].kind {
            ExprKind::Assign(_, value) => {
                self.line(depth, "Assign")?;
                return self.node(depth + 1, token, &[value]);
            }
            ExprKind::Call(name, ref args) => {
                return self.node(depth, format!("Call({})", tree.name(name)), args);
            }
            // A slip of the course's skeleton.
            ExprKind::Binary(Operator::Add, left, right) if !self.corrected => {
                self.node(depth, "/", &[left, right])?
            }
            ExprKind::Binary(_, left, right) => self.node(depth, token, &[left, right])?,
            ExprKind::Not(operand) => self.node(depth, token, &[operand])?,
            ExprKind::Text(inside) => self.line(depth, spelling(self.file, inside))?,
            _ => self.line(depth, token)?,
        }
        self.type_line(depth, id)
    }

    fn node(&mut self, depth: usize, text: impl AsRef<[u8]>, below: &[ExprId]) -> io::Result<()> {
        self.line(depth, text)?;
        with_stack(|| below.iter().try_for_each(|&child| self.expr(depth + 1, child)))
    }

    fn type_line(&mut self, depth: usize, expr: ExprId) -> io::Result<()> {
        self.line(depth, format!(":{}", type_name(self.checked.types[expr])))
    }

    fn line(&mut self, depth: usize, text: impl AsRef<[u8]>) -> io::Result<()> {
        self.out.write_all(&[&b"  ".repeat(depth), text.as_ref(), b"\n"].concat())
    }
}
