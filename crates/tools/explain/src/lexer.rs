//! The words of an exercise, a line at a time.

use lectern_source::{SourceFile, Span};
use logos::Logos;

use crate::Mistake;

#[derive(Clone, Copy, Debug, PartialEq, Logos)]
#[logos(utf8 = false, skip r"[ \t\r\x0c]+|\u{a0}")]
#[logos(skip(r"(?-u)(#|//)[^\n]*", allow_greedy = true))]
pub(crate) enum Kind {
    #[regex(r"[%$]?[A-Za-z_][A-Za-z0-9_.']*|%[0-9]+")]
    Name,
    #[regex(r"[0-9]+(\.[0-9]+)?")]
    Number,
    #[regex(r"=|:=|<-|←")]
    Assign,
    #[regex(r"->|→|::=")]
    Arrow,
    /// Handouts and word processors have many dashes.
    #[regex(r"-|--|−|–|—")]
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

    pub(crate) fn is_operand(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Number)
    }
}

/// The lines that have words. Comments start with `#` or `//`.
pub(crate) fn lines(file: &SourceFile) -> Vec<Vec<Word>> {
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
    words
        .split(|word| word.kind == Kind::LineEnd)
        .filter(|line| !line.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}

/// The same, where a `;` starts a comment too, and there must be a line.
pub(crate) fn statements(file: &SourceFile, forms: &str) -> Result<Vec<Vec<Word>>, Mistake> {
    let mut lines = lines(file);
    for line in &mut lines {
        line.truncate(line.iter().position(|word| word.is(";")).unwrap_or(line.len()));
    }
    lines.retain(|line| !line.is_empty());
    match lines.is_empty() {
        true => Err(Mistake::at(file.span(0..0), "there is nothing to work on", forms)),
        false => Ok(lines),
    }
}

pub(crate) fn span_of(words: &[Word]) -> Span {
    words[0].span.to(words[words.len() - 1].span)
}
