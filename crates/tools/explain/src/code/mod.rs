//! Three-address code: its statements, variables and labels.

mod shapes;

use indexmap::IndexMap;
use lectern_source::{SourceFile, Span, closest};

use crate::Mistake;
use crate::declarations::Declaration;
use crate::lexer::{Kind, Word, span_of};
use shapes::Shape;

pub(crate) const FORMS: &str = "a line is `x = add a, b`, `x = a + b`, `x = a`, `x = mem[a]`, \
    `mem[a] = x`, `x = f(a, b)`, `L:`, `goto L`, `if a < b goto L` or `return a, b`";

#[derive(Default)]
pub(crate) struct Program {
    /// Each with its first mention.
    pub variables: IndexMap<String, Span>,
    pub statements: Vec<Statement>,
    /// Each with the statement that it stands before.
    pub labels: IndexMap<String, usize>,
    /// The sign of assignment, as it is first spelt.
    pub assign: String,
    bare_operations: Vec<Word>,
}

#[derive(Clone)]
pub(crate) struct Statement {
    pub role: Role,
    /// As `--latency` names it.
    pub operation: String,
    pub result: Option<usize>,
    /// None for a constant.
    pub operands: Vec<Option<usize>>,
    pub target: Option<Word>,
    /// The text around the variables: one more piece than there are variables, the result first.
    pub pieces: Vec<String>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Copy,
    Compute,
    Load,
    Store,
    Call,
    Jump,
    Branch,
    Return,
}

pub(crate) fn parse(file: &SourceFile, lines: &[Vec<Word>]) -> Result<Program, Mistake> {
    let assign = lines.iter().flatten().find(|word| word.kind == Kind::Assign);
    let assign = assign.map_or("=", |word| &word.text).into();
    let mut program = Program { assign, ..Program::default() };
    for line in lines {
        let mut line = match &line[..] {
            [open, number, close, rest @ ..]
                if open.is("(") && number.kind == Kind::Number && close.is(")") =>
            {
                program.label(number)?;
                rest
            }
            [number, mark, rest @ ..]
                if number.kind == Kind::Number && (mark.is(".") || mark.is(")")) =>
            {
                program.label(number)?;
                rest
            }
            line => line,
        };
        while let [label, colon, rest @ ..] = line
            && label.is_operand()
            && colon.is(":")
        {
            program.label(label)?;
            line = rest;
        }
        // `if c goto A else goto B` is two instructions.
        let is_branch = line.first().is_some_and(shapes::starts_branch);
        for part in line.split(|word| is_branch && word.is("else")).filter(|part| !part.is_empty())
        {
            program.statement(file, part)?;
        }
    }
    program.check_operations()?;
    for target in program.statements.iter().filter_map(|statement| statement.target.as_ref()) {
        if !program.labels.contains_key(&target.text) {
            let label = closest(&target.text, program.labels.keys().map(String::as_str))
                .unwrap_or(&target.text);
            let help = format!("a label is written `{label}:`, before its instruction");
            return Err(Mistake::at(
                target.span,
                format!("there is no label `{}`", target.text),
                &help,
            ));
        }
    }
    match program.statements.is_empty() {
        true => Err(Mistake::at(file.span(0..0), "there is no instruction", FORMS)),
        false => Ok(program),
    }
}

impl Program {
    fn label(&mut self, label: &Word) -> Result<(), Mistake> {
        match self.labels.insert(label.text.clone(), self.statements.len()) {
            Some(_) => Err(Mistake::at(
                label.span,
                format!("there are two labels `{}`", label.text),
                "give one another name",
            )),
            None => Ok(()),
        }
    }

    pub(crate) fn variable(&mut self, name: &str, span: Span) -> usize {
        let entry = self.variables.entry(name.into());
        let index = entry.index();
        entry.or_insert(span);
        index
    }

    fn statement(&mut self, file: &SourceFile, line: &[Word]) -> Result<(), Mistake> {
        if let Some(stray) =
            line.iter().find(|word| matches!(word.kind, Kind::Other | Kind::Arrow) || word.is(":"))
        {
            return Err(Mistake::at(
                stray.span,
                format!("`{}` has no meaning here", stray.text),
                FORMS,
            ));
        }
        let shape = shapes::statement(line).ok_or_else(|| {
            Mistake::at(span_of(line), "this is not one operation of three-address code", FORMS)
        })?;
        self.push(file, span_of(line), shape);
        Ok(())
    }

    /// Ends the code with a `live-out` line, which reads its names as `return` does.
    pub(crate) fn keep_alive(
        &mut self,
        file: &SourceFile,
        live_out: &Declaration,
    ) -> Result<(), Mistake> {
        if let Some(exit) = self.statements.iter().find(|statement| statement.role == Role::Return)
        {
            let help = "name what is live at the end here, and leave out `live-out`";
            return Err(Mistake::at(exit.span, "this leaves before the `live-out` line", help));
        }
        let shape = Shape::new(Role::Return, "return", live_out.names.iter().collect());
        self.push(file, span_of(&live_out.line), shape);
        Ok(())
    }

    /// Any name may be an operation, but in `y = a b` a variable is more likely a lost operator.
    fn check_operations(&self) -> Result<(), Mistake> {
        match self.bare_operations.iter().find(|word| self.variables.contains_key(&word.text)) {
            Some(word) => {
                let message =
                    format!("`{}` is a variable, and stands where an operation belongs", word.text);
                Err(Mistake::at(word.span, message, FORMS))
            }
            None => Ok(()),
        }
    }

    fn push(&mut self, file: &SourceFile, span: Span, shape: Shape) {
        let Shape { role, operation, result, operands, target, bare_operation } = shape;
        self.bare_operations.extend(bare_operation.cloned());
        let variables: Vec<&Word> = result
            .into_iter()
            .chain(operands.iter().copied().filter(|word| word.kind == Kind::Name))
            .collect();
        let starts = [span.start].into_iter().chain(variables.iter().map(|word| word.span.end));
        let ends = variables.iter().map(|word| word.span.start).chain([span.end]);
        let pieces = starts.zip(ends).map(|(start, end)| {
            String::from_utf8_lossy(file.slice(Span { start, end })).replace('\t', " ")
        });
        let operands = operands
            .iter()
            .map(|word| (word.kind == Kind::Name).then(|| self.variable(&word.text, word.span)))
            .collect();
        let result = result.map(|word| self.variable(&word.text, word.span));
        self.statements.push(Statement {
            role,
            operation,
            result,
            operands,
            target: target.cloned(),
            pieces: pieces.collect(),
            span,
        });
    }
}
