//! Expressions and patterns, which share one syntax: infix as in C, or prefix as in `*(a, b)`.

use lectern_source::Span;

use crate::Mistake;
use crate::lexer::{Kind, Word};

const MOST_WORDS: usize = 500;

/// From the loosest to the tightest.
const PRECEDENCE: [&[&str]; 7] = [
    &["|"],
    &["^"],
    &["&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The textbooks' names for the operators.
#[rustfmt::skip]
const ALIASES: [(&str, &str); 13] = [
    ("add", "+"), ("plus", "+"), ("sub", "-"), ("minus", "-"), ("mul", "*"), ("times", "*"),
    ("div", "/"), ("mem", "mem"), ("load", "mem"), ("m", "mem"), ("move", "="), ("store", "="),
    ("assign", "="),
];

/// Appel writes a leaf as `TEMP t` or `CONST(4)`.
const TAGS: [&str; 3] = ["temp", "const", "name"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Expression,
    Pattern,
}

pub(super) struct Term {
    /// An operator, a name or a number.
    pub head: String,
    pub parts: Vec<Term>,
    pub span: Span,
}

impl Term {
    pub(super) fn number(&self) -> Option<i64> {
        self.head.parse().ok().filter(|_| self.parts.is_empty())
    }

    pub(super) fn size(&self) -> usize {
        1 + self.parts.iter().map(Term::size).sum::<usize>()
    }

    pub(super) fn leaves(&self) -> Vec<&Term> {
        if self.parts.is_empty() {
            vec![self]
        } else {
            self.parts.iter().flat_map(Term::leaves).collect()
        }
    }
}

/// In prefix form.
impl std::fmt::Display for Term {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parts: Vec<String> = self.parts.iter().map(Term::to_string).collect();
        if parts.is_empty() {
            write!(out, "{}", self.head)
        } else {
            write!(out, "{}({})", self.head, parts.join(", "))
        }
    }
}

/// `end` is where something missing would belong, and `forms` the help for any mistake.
pub(super) fn parse(
    words: &[Word],
    end: Span,
    syntax: Syntax,
    forms: &str,
) -> Result<Term, Mistake> {
    if let Some(extra) = words.get(MOST_WORDS) {
        return Err(Mistake::at(
            extra.span,
            format!("a tree may have {MOST_WORDS} symbols"),
            "`lectern explore` takes whole programs",
        ));
    }
    let mut parser = Parser { words, end, syntax, forms };
    let term = parser.assignment()?;
    if parser.words.is_empty() { Ok(term) } else { Err(parser.expected("an operator")) }
}

fn alias_of(name: &str) -> Option<&'static str> {
    ALIASES
        .iter()
        .find(|(alias, _)| alias.eq_ignore_ascii_case(name))
        .map(|&(_, operator)| operator)
}

struct Parser<'a> {
    words: &'a [Word],
    end: Span,
    syntax: Syntax,
    forms: &'a str,
}

impl<'a> Parser<'a> {
    fn take(&mut self, is_wanted: impl Fn(&Word) -> bool) -> Option<&'a Word> {
        self.words.first().is_some_and(is_wanted).then(|| self.words.split_off_first())?
    }

    fn expect(&mut self, mark: &str) -> Result<(), Mistake> {
        self.take(|word| word.is(mark)).map(drop).ok_or_else(|| self.expected(&format!("`{mark}`")))
    }

    fn expected(&self, what: &str) -> Mistake {
        match self.words.first() {
            Some(word) => Mistake::at(
                word.span,
                format!("expected {what}, found `{}`", word.text),
                self.forms,
            ),
            None => Mistake::at(self.end, format!("expected {what}, and it ends here"), self.forms),
        }
    }

    /// assignment = binary ["=" binary]
    fn assignment(&mut self) -> Result<Term, Mistake> {
        let left = self.binary(0)?;
        let Some(assign) = self.take(|word| word.kind == Kind::Assign) else { return Ok(left) };
        Ok(Term { head: "=".into(), parts: vec![left, self.binary(0)?], span: assign.span })
    }

    fn binary(&mut self, level: usize) -> Result<Term, Mistake> {
        let Some(operators) = PRECEDENCE.get(level) else {
            return lectern_source::with_stack(|| self.primary());
        };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.take(|word| operators.contains(&word.text.as_str())) {
            left = Term {
                head: operator.text.clone(),
                parts: vec![left, self.binary(level + 1)?],
                span: operator.span,
            };
        }
        Ok(left)
    }

    /// primary = "(" assignment ")" | head "(" parts ")" | (tag | "-") primary
    ///         | name ["[" binary "]"] | number
    fn primary(&mut self) -> Result<Term, Mistake> {
        if self.take(|word| word.is("(")).is_some() {
            let inner = self.assignment()?;
            return self.expect(")").map(|()| inner);
        }
        let is_call = self.words.get(1).is_some_and(|next| next.is("("));
        let may_start = |word: &Word| match word.kind {
            Kind::Name | Kind::Minus => true,
            Kind::Number => word.text.parse::<i64>().is_ok(),
            Kind::Operator | Kind::Assign => is_call,
            _ => false,
        };
        let word =
            self.take(may_start).ok_or_else(|| self.expected("a name, an integer or `(`"))?;
        let node = |head: &str, parts| Term { head: head.into(), parts, span: word.span };
        if word.is_any(&TAGS) && self.words.first().is_some_and(|next| is_call || next.is_operand())
        {
            let leaf = lectern_source::with_stack(|| self.primary())?;
            // In a pattern, the `c` of `CONST c` stands for any.
            let is_any = self.syntax == Syntax::Pattern && leaf.number().is_none();
            return Ok(if is_any { node(&word.text, vec![]) } else { leaf });
        }
        let alias = alias_of(&word.text);
        if is_call && word.kind != Kind::Number {
            self.expect("(")?;
            let mut parts = vec![self.assignment()?];
            while self.take(|word| word.is(",")).is_some() {
                parts.push(self.assignment()?);
            }
            self.expect(")")?;
            if word.is("binop") && parts.len() == 3 && parts[0].parts.is_empty() {
                let operator = parts.remove(0).head;
                return Ok(node(alias_of(&operator).unwrap_or(&operator), parts));
            }
            return Ok(node(
                if word.kind == Kind::Assign { "=" } else { alias.unwrap_or(&word.text) },
                parts,
            ));
        }
        if word.kind == Kind::Minus {
            let operand = lectern_source::with_stack(|| self.primary())?;
            return Ok(match operand.number() {
                Some(number) => node(&(-number).to_string(), vec![]),
                None => node("-", vec![operand]),
            });
        }
        if word.kind != Kind::Name || self.take(|word| word.is("[")).is_none() {
            return Ok(node(&word.text, vec![]));
        }
        let mut address = self.binary(0)?;
        self.expect("]")?;
        if alias != Some("mem") || word.text == "m" {
            address = node(
                "+",
                vec![node(&word.text, vec![]), node("*", vec![address, node("8", vec![])])],
            );
        }
        Ok(node("mem", vec![address]))
    }
}
