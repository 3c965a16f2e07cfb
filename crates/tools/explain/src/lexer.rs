//! The words of an exercise, a line at a time.

use lectern_source::{SourceFile, Span};
use logos::Logos;

use crate::Mistake;

const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Logos)]
#[logos(utf8 = false, skip r"[ \t\r\x0c]+|\u{a0}")]
#[logos(skip(r"(?-u)//[^\n]*", allow_greedy = true))]
pub(crate) enum Kind {
    #[regex(r"\$?[A-Za-z_][A-Za-z0-9_.']*")]
    Name,
    #[regex(r"[0-9]+(\.[0-9]+)?")]
    Number,
    #[regex(r"=|:=|<-|←")]
    Assign,
    #[regex(r"->|→|::=")]
    Arrow,
    /// Handouts and word processors have many dashes.
    #[regex(r"-|−|–|—")]
    Minus,
    #[regex(r"[+*/%&|^<>!~]|×|<<|>>|<=|>=|==|!=|&&|\|\|")]
    Operator,
    #[regex(r"[(),:;\[\]]")]
    Mark,
    #[token("\n")]
    LineEnd,
    Other,
}

#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub kind: Kind,
    pub text: String,
    pub span: Span,
}

impl Word {
    pub(crate) fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub(crate) fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub(crate) fn is_operand(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Number)
    }
}

/// The lines that have words, without their comments.
pub(crate) fn lines(file: &SourceFile) -> Result<Vec<Vec<Word>>, Mistake> {
    if file.text.len() > MOST_BYTES || file.is_binary() {
        let message = format!("an exercise is a text of at most {} MiB", MOST_BYTES >> 20);
        return Err(Mistake::at(file.span(0..0), message, "is this the right file?"));
    }
    let words = Kind::lexer(&file.text).spanned().map(|(kind, range)| {
        let (kind, span) = (kind.unwrap_or(Kind::Other), file.span(range));
        let text = match String::from_utf8_lossy(file.slice(span)) {
            _ if kind == Kind::Minus => "-".into(),
            text if text == "×" => "*".into(),
            text => text.into_owned(),
        };
        Word { kind, text, span }
    });
    let words: Vec<Word> = words.collect();
    let lines = words.split(|word| word.kind == Kind::LineEnd);
    Ok(lines.map(resolve_signs).filter(|line| !line.is_empty()).collect())
}

/// What `#` and `%` mean depends on their neighbours. A `#` starts a comment, but marks an
/// immediate in `add a, #4`. A `%` is an operator, but part of a name in `add %a, %1`.
fn resolve_signs(mut line: &[Word]) -> Vec<Word> {
    let mut words: Vec<Word> = vec![];
    while let Some(word) = line.split_off_first() {
        let next = line.first().filter(|next| next.span.start == word.span.end);
        let follows_operand = words.last().is_some_and(|last| {
            (last.is_operand() || last.is_any(&[")", "]"])) && last.span.end == word.span.start
        });
        let is_immediate = |next: &Word| next.kind == Kind::Number || next.is_any(&["$", "-"]);
        match (word.text.as_str(), next) {
            ("#", Some(next)) if is_immediate(next) && !words.is_empty() => {}
            ("#", _) => break,
            ("%", Some(next)) if next.is_operand() && !follows_operand => {
                let (text, span) = (format!("%{}", next.text), word.span.to(next.span));
                words.push(Word { kind: Kind::Name, text, span });
                line = &line[1..];
            }
            _ => words.push(word.clone()),
        }
    }
    words
}

/// As [`lines`], where a `;` ends a line too, and there must be one.
pub(crate) fn statements(file: &SourceFile, forms: &str) -> Result<Vec<Vec<Word>>, Mistake> {
    let lines = lines(file)?;
    let lines = lines.iter().flat_map(|line| line.split(|word| word.is(";")));
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).map(<[_]>::to_vec).collect();
    match lines.is_empty() {
        true => Err(Mistake::at(file.span(0..0), "there is nothing to work on", forms)),
        false => Ok(lines),
    }
}

pub(crate) fn span_of(words: &[Word]) -> Span {
    words[0].span.to(words[words.len() - 1].span)
}
