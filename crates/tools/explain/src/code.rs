//! Three-address code, in the spellings that handouts use.

use indexmap::IndexMap;
use lectern_source::{SourceFile, Span, closest};

use crate::Mistake;
use crate::lexer::{Kind, Word, span_of};

pub(crate) const FORMS: &str = "a line is `x = add a, b`, `x = a + b`, `x = a`, `x = mem[a]`, \
    `mem[a] = x`, `x = f(a, b)`, `L:`, `goto L`, `if a < b goto L` or `return a, b`";

/// Before a `[`, these mean memory as a whole, and any other name is an array's address.
const MEMORY: [&str; 5] = ["mem", "Mem", "MEM", "M", "memory"];

#[derive(Default)]
pub(crate) struct Program {
    /// Each with its first mention.
    pub variables: IndexMap<String, Span>,
    pub statements: Vec<Statement>,
    /// Each with the statement that it stands before.
    pub labels: IndexMap<String, usize>,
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
    let mut program = Program::default();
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
        if !line.is_empty() {
            program.statement(file, line)?;
        }
    }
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

/// A statement's role and operation, and its words that may be operands.
type Shape<'a> = (Role, String, Vec<&'a Word>);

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
        let (mut result, mut target) = (None, None);
        let shape = match line {
            [goto, label] if goto.is("goto") || goto.is("jump") || goto.is("jmp") => {
                target = Some(label.clone());
                Some((Role::Jump, "goto".into(), vec![]))
            }
            [keyword, condition @ .., goto, label]
                if goto.is("goto") && keyword.text.to_lowercase().starts_with("if") =>
            {
                target = Some(label.clone());
                let condition = match condition {
                    [open, inner @ .., close] if open.is("(") && close.is(")") => inner,
                    bare => bare,
                };
                arithmetic(condition).map(|(_, _, operands)| (Role::Branch, "if".into(), operands))
            }
            [keyword, rest @ ..] if keyword.is("return") || keyword.is("ret") => {
                operand_list(rest).map(|operands| (Role::Return, "return".into(), operands))
            }
            [name, assign, value @ ..]
                if name.kind == Kind::Name && assign.kind == Kind::Assign =>
            {
                result = Some(name);
                access(value)
                    .map(|operands| (Role::Load, "load".into(), operands))
                    .or_else(|| arithmetic(value))
                    .or_else(|| named(value))
            }
            _ => match line.iter().position(|word| word.kind == Kind::Assign) {
                Some(at) => access(&line[..at]).zip(operand(&line[at + 1..])).map(
                    |(mut operands, value)| {
                        operands.push(value);
                        (Role::Store, "store".into(), operands)
                    },
                ),
                None => named(line)
                    .filter(|(role, name, _)| {
                        *role != Role::Compute || name == "param" || name == "print"
                    })
                    .map(|(role, name, operands)| {
                        (if role == Role::Compute { Role::Call } else { role }, name, operands)
                    }),
            },
        };
        let span = span_of(line);
        let shape = shape.filter(|(role, ..)| *role != Role::Load || result.is_some());
        let (role, operation, operands) = shape.ok_or_else(|| {
            Mistake::at(span, "this is not one operation of three-address code", FORMS)
        })?;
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
            target,
            pieces: pieces.collect(),
            span,
        });
        Ok(())
    }
}

/// A name, or a number that may have a sign.
fn operand(words: &[Word]) -> Option<&Word> {
    match words {
        [word] if word.is_operand() => Some(word),
        [minus, number] if minus.kind == Kind::Minus && number.kind == Kind::Number => Some(number),
        _ => None,
    }
}

/// Operands or addresses between commas or blanks.
fn operand_list(words: &[Word]) -> Option<Vec<&Word>> {
    if words.iter().all(Word::is_operand) {
        return Some(words.iter().collect());
    }
    let item = |item| operand(item).map(|word| vec![word]).or_else(|| access(item));
    Some(words.split(|word| word.is(",")).map(item).collect::<Option<Vec<_>>>()?.concat())
}

/// `*p`, `[p + 4]`, `mem[p + 4]`, `a[i]` or `4(p)`.
fn access(words: &[Word]) -> Option<Vec<&Word>> {
    let (base, inside) = match words {
        [star, pointer] if star.is("*") && pointer.is_operand() => return Some(vec![pointer]),
        [open, inside @ .., close] if open.is("[") && close.is("]") => (None, inside),
        [base, open, inside @ .., close]
            if base.kind == Kind::Name && open.is("[") && close.is("]") =>
        {
            (Some(base).filter(|base| !MEMORY.contains(&base.text.as_str())), inside)
        }
        [offset, open, inside @ .., close]
            if offset.kind == Kind::Number && open.is("(") && close.is(")") =>
        {
            (None, inside)
        }
        _ => return None,
    };
    let alternates = |(index, word): (usize, &Word)| match index % 2 {
        0 => word.is_operand(),
        _ => matches!(word.kind, Kind::Operator | Kind::Minus),
    };
    let is_address = inside.len() % 2 == 1 && inside.iter().enumerate().all(alternates);
    is_address.then(|| base.into_iter().chain(inside.iter().step_by(2)).collect())
}

/// `a`, `-a` or `a + b`.
fn arithmetic(words: &[Word]) -> Option<Shape<'_>> {
    if let Some(only) = operand(words) {
        let (role, name) =
            if only.kind == Kind::Name { (Role::Copy, "move") } else { (Role::Compute, "const") };
        return Some((role, name.into(), vec![only]));
    }
    let is_operator =
        |word: &Word| matches!(word.kind, Kind::Operator | Kind::Minus | Kind::Assign);
    if let [operator, only] = words
        && is_operator(operator)
        && only.is_operand()
    {
        return Some((
            Role::Compute,
            if operator.is("-") { "neg" } else { "not" }.into(),
            vec![only],
        ));
    }
    let at = 1 + words.iter().skip(1).position(is_operator)?;
    let names = [
        ("+", "add"),
        ("-", "sub"),
        ("*", "mul"),
        ("/", "div"),
        ("%", "rem"),
        ("&", "and"),
        ("&&", "and"),
        ("|", "or"),
        ("||", "or"),
        ("^", "xor"),
        ("<<", "shl"),
        (">>", "shr"),
    ];
    let name =
        names.iter().find(|(symbol, _)| words[at].is(symbol)).map_or("cmp", |(_, name)| name);
    Some((Role::Compute, name.into(), vec![operand(&words[..at])?, operand(&words[at + 1..])?]))
}

/// `add a, b`, `call f, a` or `f(a, b)`.
fn named(words: &[Word]) -> Option<Shape<'_>> {
    let (name, rest) = words.split_first().filter(|(name, _)| name.kind == Kind::Name)?;
    let name = name.text.to_lowercase();
    Some(match (name.as_str(), rest) {
        ("call", [_, open, inside @ .., close]) if open.is("(") && close.is(")") => {
            (Role::Call, name, operand_list(inside)?)
        }
        ("call", [_, comma, rest @ ..]) if comma.is(",") => (Role::Call, name, operand_list(rest)?),
        ("call", [_, rest @ ..]) => (Role::Call, name, operand_list(rest)?),
        (_, [open, inside @ .., close]) if open.is("(") && close.is(")") => {
            (Role::Call, "call".into(), operand_list(inside)?)
        }
        ("load" | "ld" | "lw", _) => (Role::Load, name, operand_list(rest)?),
        ("store" | "st" | "sw", _) => (Role::Store, name, operand_list(rest)?),
        ("move" | "mov" | "copy", [source]) if source.kind == Kind::Name => {
            (Role::Copy, name, vec![source])
        }
        _ => {
            let operands = operand_list(rest).filter(|operands| !operands.is_empty())?;
            (
                if rest.iter().any(|word| word.is("[")) { Role::Load } else { Role::Compute },
                name,
                operands,
            )
        }
    })
}
