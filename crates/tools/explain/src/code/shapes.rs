//! One instruction, in the spellings that handouts use.

use super::Role;
use crate::lexer::{Kind, Word};

/// Before a `[`, these mean memory as a whole, and any other name is an array's address.
const MEMORY: [&str; 5] = ["mem", "Mem", "MEM", "M", "memory"];

/// The infix operators, each with its operation. Any other sign compares.
#[rustfmt::skip]
const OPERATORS: [(&str, &str); 18] = [
    ("+", "add"), ("-", "sub"), ("*", "mul"), ("/", "div"), ("div", "div"), ("%", "rem"),
    ("mod", "rem"), ("rem", "rem"), ("&", "and"), ("&&", "and"), ("and", "and"), ("|", "or"),
    ("||", "or"), ("or", "or"), ("^", "xor"), ("xor", "xor"), ("<<", "shl"), (">>", "shr"),
];

pub(super) struct Shape<'a> {
    pub role: Role,
    pub operation: String,
    pub result: Option<&'a Word>,
    pub operands: Vec<&'a Word>,
    pub target: Option<&'a Word>,
    /// The operation's name, if nothing but its place tells it from an operand.
    pub bare_operation: Option<&'a Word>,
}

impl<'a> Shape<'a> {
    pub(super) fn new(role: Role, operation: &str, operands: Vec<&'a Word>) -> Shape<'a> {
        let operation = operation.into();
        Shape { role, operation, result: None, operands, target: None, bare_operation: None }
    }
}

pub(super) fn starts_branch(word: &Word) -> bool {
    word.text.to_lowercase().starts_with("if")
}

pub(super) fn statement(line: &[Word]) -> Option<Shape<'_>> {
    Some(match line {
        [goto, label] if goto.is_any(&["goto", "jump", "jmp"]) => {
            Shape { target: Some(label), ..Shape::new(Role::Jump, "goto", vec![]) }
        }
        [keyword, condition @ .., goto, label] if goto.is("goto") && starts_branch(keyword) => {
            let operands = arithmetic(bare(condition))?.operands;
            Shape { target: Some(label), ..Shape::new(Role::Branch, "if", operands) }
        }
        [keyword, rest @ ..] if keyword.is_any(&["return", "ret"]) => {
            Shape::new(Role::Return, "return", operand_list(bare(rest))?)
        }
        [keyword, name] if keyword.is_any(&["read", "input"]) && name.kind == Kind::Name => {
            Shape { result: Some(name), ..Shape::new(Role::Call, "read", vec![]) }
        }
        [name, assign, value @ ..] if name.kind == Kind::Name && assign.kind == Kind::Assign => {
            let load = access(value).map(|operands| Shape::new(Role::Load, "load", operands));
            let shape = load.or_else(|| arithmetic(value)).or_else(|| named(value))?;
            Shape { result: Some(name), ..shape }
        }
        _ if let Some(at) = line.iter().position(|word| word.kind == Kind::Assign) => {
            let mut operands = access(&line[..at])?;
            operands.push(operand(&line[at + 1..])?);
            Shape::new(Role::Store, "store", operands)
        }
        _ if line[0].is_any(&["param", "print", "write", "output"]) => {
            let shape = named(line)?;
            Shape::new(Role::Call, &shape.operation, shape.operands)
        }
        _ => named(line).filter(|shape| matches!(shape.role, Role::Store | Role::Call))?,
    })
}

/// Without a last `then`, and without parentheses around the whole.
fn bare(words: &[Word]) -> &[Word] {
    match &words[..words.len() - usize::from(words.last().is_some_and(|last| last.is("then")))] {
        [open, inner @ .., close] if open.is("(") && close.is(")") => inner,
        words => words,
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
        return Some(Shape::new(role, name, vec![only]));
    }
    let is_sign = |word: &Word| matches!(word.kind, Kind::Operator | Kind::Minus | Kind::Assign);
    if let [sign, only] = words
        && is_sign(sign)
        && only.is_operand()
    {
        return Some(Shape::new(
            Role::Compute,
            if sign.is("-") { "neg" } else { "not" },
            vec![only],
        ));
    }
    let name_of = |word: &Word| match OPERATORS.iter().find(|(symbol, _)| word.is(symbol)) {
        Some(&(_, name)) => Some(name),
        None => is_sign(word).then_some("cmp"),
    };
    let (at, name) = (1..words.len()).find_map(|at| Some((at, name_of(&words[at])?)))?;
    Some(Shape::new(Role::Compute, name, vec![operand(&words[..at])?, operand(&words[at + 1..])?]))
}

/// `add a, b`, `call f, a` or `f(a, b)`.
fn named(words: &[Word]) -> Option<Shape<'_>> {
    let (word, rest) = words.split_first().filter(|(name, _)| name.kind == Kind::Name)?;
    let name = word.text.to_lowercase();
    let call = |arguments| Some(Shape::new(Role::Call, "call", operand_list(arguments)?));
    match (name.as_str(), rest) {
        ("call", [_, comma, arguments @ ..]) if comma.is(",") => call(arguments),
        ("call", [function, arguments @ ..]) if function.is_operand() => call(bare(arguments)),
        (_, [open, arguments @ .., close]) if open.is("(") && close.is(")") => call(arguments),
        ("load" | "ld" | "lw", _) => Some(Shape::new(Role::Load, &name, operand_list(rest)?)),
        ("store" | "st" | "sw", _) => Some(Shape::new(Role::Store, &name, operand_list(rest)?)),
        ("move" | "mov" | "copy", [source]) if source.kind == Kind::Name => {
            Some(Shape::new(Role::Copy, &name, vec![source]))
        }
        _ => {
            let operands = operand_list(rest).filter(|operands| !operands.is_empty())?;
            let role =
                if rest.iter().any(|word| word.is("[")) { Role::Load } else { Role::Compute };
            let bare_operation = rest.iter().all(Word::is_operand).then_some(word);
            Some(Shape { bare_operation, ..Shape::new(role, &name, operands) })
        }
    }
}
