//! The expressions that commands take: one infix grammar with every language's spelling of each
//! operator, and for Scheme also its own prefix form.

use super::Scalar;
use crate::plumbing::Result;
use crate::program::Style;

/// Parsing and evaluation recurse, and nobody types more.
const MOST_TOKENS: usize = 500;

#[derive(Clone)]
pub(crate) enum Expr {
    Constant(Scalar<'static>),
    Name(String),
    Field(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    /// An operator under its C spelling, an attribute such as `'First`, or a Scheme procedure.
    Apply(String, Vec<Expr>),
}

#[derive(Clone, PartialEq)]
enum Token {
    Constant(Scalar<'static>),
    Word(String),
    Sign(&'static str),
}

/// Longer ones come first.
const SIGNS: [&str; 29] = [
    "==", "!=", "/=", "<>", "<=", ">=", "&&", "||", "=", "<", ">", "+", "-", "*", "/", "%", "!", "~", "&", "|", "^", "(", ")", "[", "]", ".", ",", "'", "$",
];

/// Each binary operator's spellings, the C one first, from the loosest to the tightest.
const LEVELS: [&[&[&str]]; 9] = [
    &[&["||", "or"]],
    &[&["&&", "and"]],
    &[&["|"]],
    &[&["^"]],
    &[&["&"]],
    &[&["==", "=", "eq?", "eqv?"], &["!=", "/=", "<>"]],
    &[&["<"], &["<="], &[">"], &[">="]],
    &[&["+"], &["-"]],
    &[&["*"], &["/"], &["quotient"], &["%", "rem", "remainder"], &["mod", "modulo"]],
];
const BITS: std::ops::Range<usize> = 2..5;
const COMPARISON: usize = BITS.end;
const PRODUCT: usize = LEVELS.len() - 1;

pub(crate) fn parse(text: &str, style: Style) -> Result<Expr> {
    let mut tokens = tokens(text, style)?;
    tokens.reverse();
    let mut parser = Parser { tokens, style };
    let expr = parser.binary(0)?;
    if parser.tokens.is_empty() { Ok(expr) } else { Err(parser.expected("an operator")) }
}

fn tokens(text: &str, style: Style) -> Result<Vec<Token>> {
    let (mut tokens, mut rest) = (vec![], text.trim_start());
    while !rest.is_empty() {
        // After a name, Ada's `'` starts an attribute.
        let follows_operand = text[..text.len() - rest.len()].ends_with(|last: char| last.is_alphanumeric() || last == ')');
        let (token, length) = token(rest, style, follows_operand)?;
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    if tokens.len() <= MOST_TOKENS { Ok(tokens) } else { Err(error!("the expression is too long")) }
}

/// The first token of a text, with its length.
fn token(text: &str, style: Style, follows_operand: bool) -> Result<(Token, usize)> {
    let is_scheme = style == Style::Scheme;
    let in_name = |c: char| c.is_alphanumeric() || c == '_' || is_scheme && "!$%&*/:<=>?^~+-#\\".contains(c);
    let name_at = |start: usize| &text[start..][..text[start..].find(|c| !in_name(c)).unwrap_or(text.len() - start)];
    let constant = |scalar, length| Ok((Token::Constant(scalar), length));
    match text.chars().take(3).collect::<Vec<_>>()[..] {
        ['"', ..] => string(text, style),
        ['\'', ..] if is_scheme && text.starts_with("'()") => constant(Scalar::Null, 3),
        ['\'', ..] if is_scheme => constant(Scalar::Symbol(name_at(1).into()), 1 + name_at(1).len()),
        ['\'', '\\', _] if !follows_operand && text.get(3..4) == Some("'") => {
            constant(Scalar::Character(escaped(text.as_bytes()[2] as char).into()), 4)
        }
        ['\'', only, '\''] if !follows_operand => constant(Scalar::Character(only.into()), 2 + only.len_utf8()),
        ['#', '\\', first] if is_scheme => match name_at(2) {
            "space" => constant(Scalar::Character(32), 7),
            "newline" => constant(Scalar::Character(10), 9),
            _ => constant(Scalar::Character(first.into()), 2 + first.len_utf8()),
        },
        ['0'..='9', ..] => number(text),
        ['-', '0'..='9', ..] if is_scheme => number(text),
        _ if !name_at(0).is_empty() => Ok((Token::Word(name_at(0).into()), name_at(0).len())),
        _ => {
            let sign = SIGNS.into_iter().find(|sign| text.starts_with(sign));
            let sign = sign.ok_or_else(|| error!("`{}` cannot be part of an expression", text.chars().next().unwrap_or(' ')))?;
            Ok((Token::Sign(sign), sign.len()))
        }
    }
}

fn number(text: &str) -> Result<(Token, usize)> {
    let goes_on = |at: usize, c: char| c.is_alphanumeric() || "._".contains(c) || "+-".contains(c) && text[..at].ends_with(['e', 'E']);
    let length = text.char_indices().skip(1).find(|&(at, c)| !goes_on(at, c)).map_or(text.len(), |(at, _)| at);
    let digits = text[..length].replace('_', "");
    let integer = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i64::from_str_radix(hex, 16));
    let float = || digits.parse().ok().filter(|_| digits.contains(['.', 'e', 'E'])).map(|it| Scalar::Float(it, false));
    let scalar = integer.ok().map(Scalar::Integer).or_else(float);
    Ok((Token::Constant(scalar.ok_or_else(|| error!("`{digits}` is no number of 64 bits"))?), length))
}

fn string(text: &str, style: Style) -> Result<(Token, usize)> {
    let (mut value, mut rest) = (String::new(), text.char_indices().skip(1).peekable());
    while let Some((at, character)) = rest.next() {
        match character {
            '"' if style == Style::Ada && rest.next_if(|&(_, next)| next == '"').is_some() => value.push('"'),
            '"' => return Ok((Token::Constant(Scalar::Text(value.into_bytes())), at + 1)),
            '\\' if style != Style::Ada => value.extend(rest.next().map(|(_, next)| escaped(next))),
            other => value.push(other),
        }
    }
    Err(error!("the string has no end"))
}

fn escaped(letter: char) -> char {
    [('n', '\n'), ('t', '\t'), ('0', '\0')].into_iter().find(|&(own, _)| own == letter).map_or(letter, |(_, it)| it)
}

struct Parser {
    /// The next is last.
    tokens: Vec<Token>,
    style: Style,
}

impl Parser {
    fn next_text(&self) -> Option<&str> {
        match self.tokens.last()? {
            Token::Word(word) => Some(word),
            Token::Sign(sign) => Some(sign),
            Token::Constant(_) => None,
        }
    }

    fn eat(&mut self, spellings: &[&str]) -> bool {
        let is_next = self.next_text().is_some_and(|next| spellings.iter().any(|it| it.eq_ignore_ascii_case(next)));
        self.tokens.pop_if(|_| is_next).is_some()
    }

    fn expected(&self, what: &str) -> crate::Error {
        match self.next_text() {
            Some(next) => error!("expected {what}, found `{next}`"),
            None if self.tokens.is_empty() => error!("expected {what} at the end of the expression"),
            None => error!("expected {what}, found a constant"),
        }
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(&[sign]) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn word(&mut self) -> Result<String> {
        match self.tokens.pop_if(|next| matches!(next, Token::Word(_))) {
            Some(Token::Word(word)) => Ok(word),
            _ => Err(self.expected("a name")),
        }
    }

    /// binary = unary { operator unary }
    fn binary(&mut self, level: usize) -> Result<Expr> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        // In Ada, `&` would mean something else.
        if BITS.contains(&level) && self.style != Style::C {
            return Ok(left);
        }
        while let Some(spellings) = operators.iter().find(|spellings| self.eat(spellings)) {
            // Ada's `and then` and `or else`.
            _ = level < 2 && self.style == Style::Ada && self.eat(&["then", "else"]);
            left = Expr::Apply(spellings[0].into(), vec![left, self.binary(level + 1)?]);
        }
        Ok(left)
    }

    /// unary = ("-" | "~" | "!" | "not" | "isvoid") unary | postfix
    fn unary(&mut self) -> Result<Expr> {
        let (minus, complement, is_void): (&[&str], &[&str], &[&str]) = match self.style {
            Style::Cool => (&["-", "~"], &[], &["isvoid"]),
            _ => (&["-"], &["~"], &[]),
        };
        for (name, spellings) in [("-", minus), ("~", complement), ("not", &["!", "not"]), ("null?", is_void)] {
            if self.eat(spellings) {
                let operand = match (self.style, name) {
                    (Style::Cool, "not") => self.binary(COMPARISON),
                    // So `-7 mod 3` is -1.
                    (Style::Ada, "-") => self.binary(PRODUCT),
                    _ => self.unary(),
                };
                return Ok(Expr::Apply(name.into(), vec![operand?]));
            }
        }
        self.postfix()
    }

    /// postfix = primary { "." name [ "(" ")" ] | "[" binary "]" | "(" binary { "," binary } ")" | "'" name }
    fn postfix(&mut self) -> Result<Expr> {
        let mut expr = self.primary()?;
        loop {
            if self.eat(&["."]) {
                let name = self.word()?;
                let is_length = self.style != Style::Ada && ["length", "size"].contains(&&*name) && self.eat(&["("]);
                expr = match is_length {
                    true => self.expect(")").map(|()| Expr::Apply("length".into(), vec![expr]))?,
                    false => Expr::Field(expr.into(), name),
                };
            } else if self.eat(&["["]) {
                expr = Expr::Index(expr.into(), self.binary(0)?.into());
                self.expect("]")?;
            } else if self.style == Style::Ada && self.eat(&["("]) {
                expr = Expr::Index(expr.into(), self.binary(0)?.into());
                while self.eat(&[","]) {
                    expr = Expr::Index(expr.into(), self.binary(0)?.into());
                }
                self.expect(")")?;
            } else if self.eat(&["'"]) {
                expr = Expr::Apply(format!("'{}", self.word()?.to_lowercase()), vec![expr]);
            } else if self.style != Style::Scheme && self.next_text() == Some("(") {
                return Err(error!("an expression cannot call a function"));
            } else {
                return Ok(expr);
            }
        }
    }

    /// primary = constant | name | "(" binary ")", or in Scheme "(" name { postfix } ")"
    fn primary(&mut self) -> Result<Expr> {
        if let Some(Token::Constant(constant)) = self.tokens.pop_if(|next| matches!(next, Token::Constant(_))) {
            return Ok(Expr::Constant(constant));
        }
        if self.eat(&["$"]) {
            return Ok(Expr::Name(format!("${}", self.word()?)));
        }
        if !self.eat(&["("]) {
            return self.word().map(Expr::Name).map_err(|_| self.expected("a value"));
        }
        if self.style != Style::Scheme {
            let inner = self.binary(0)?;
            return self.expect(")").map(|()| inner);
        }
        let (name, mut operands) = (self.word()?, vec![]);
        while !self.eat(&[")"]) {
            operands.push(self.postfix()?);
        }
        let operator = LEVELS.iter().copied().flatten().find(|spellings| spellings.contains(&&*name));
        Ok(Expr::Apply(operator.map_or(name, |spellings| spellings[0].into()), operands))
    }
}
