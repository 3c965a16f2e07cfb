//! The reader: text to s-expressions, the same for every week and for everyday Scheme.

mod datum;
mod lexer;
mod literal;

use bumpalo::Bump;
use lectern_source::{Diagnostic, MAX_NESTING, Name, SourceFile, Span, Stray, Token};
use logos::Logos;
use rustc_hash::FxHashMap;
use string_interner::Symbol as _;

pub(crate) use datum::{Datum, Form, Symbol};
use lexer::Kind;

/// A short text such as `#3(0)` may not stand for more elements than this.
const LONGEST_VECTOR: u32 = 1 << 24;

type Outcome<T> = Result<T, Diagnostic>;

pub(crate) struct Reader<'a> {
    arena: &'a Bump,
    symbols: FxHashMap<&'a [u8], &'a Symbol<'a>>,
    /// The finished parts of all the forms that are open.
    parts: Vec<Form<'a>>,
    open: Vec<Open>,
}

/// A bracket that waits for its mate, or a prefix that waits for its datum.
struct Open {
    kind: Kind,
    span: Span,
    first_part: usize,
    /// The number of parts when a dot was read, and the dot's place.
    dot: Option<(usize, Span)>,
}

/// A text and the offset of its first byte.
#[derive(Clone, Copy)]
struct Text<'a>(&'a [u8], u32);

impl<'a> Text<'a> {
    fn at(self, span: Span) -> &'a [u8] {
        &self.0[(span.start - self.1) as usize..(span.end - self.1) as usize]
    }
}

pub(crate) fn tokens(file: &SourceFile) -> Vec<Token<Kind>> {
    let token = |(kind, range): (Result<Kind, ()>, _)| {
        Some(Token { kind: kind.ok()?, span: file.span(range) })
    };
    Kind::lexer(&file.text).spanned().filter_map(token).collect()
}

impl<'a> Reader<'a> {
    pub(crate) fn new(arena: &'a Bump) -> Reader<'a> {
        Reader { arena, symbols: FxHashMap::default(), parts: vec![], open: vec![] }
    }

    /// The forms of a file. The first error ends the reading: past it, brackets mean little.
    pub(crate) fn file(&mut self, file: &'a SourceFile) -> Outcome<&'a [Form<'a>]> {
        let base = file.span(0..0).start;
        self.text(&file.text, base).map_err(|error| {
            let offset = (error.span.start - base) as usize;
            if error.message.is_empty() { Stray::at(file, offset).error } else { error }
        })
    }

    /// An error with no message marks a stray character.
    pub(crate) fn text(&mut self, bytes: &'a [u8], base: u32) -> Outcome<&'a [Form<'a>]> {
        let text = Text(bytes, base);
        self.parts.clear();
        self.open.clear();
        for (kind, range) in Kind::lexer(bytes).spanned() {
            let span = Span { start: base + range.start as u32, end: base + range.end as u32 };
            let token = &bytes[range];
            let fail = |message: &str| Err(Diagnostic::error(span, message));
            let form = match kind {
                Ok(Kind::Atom) if token == b"." => {
                    self.dot(span)?;
                    continue;
                }
                Ok(kind @ (Kind::Atom | Kind::Char | Kind::String | Kind::BarredSymbol)) => {
                    Form { datum: self.atom(kind, token, span)?, span }
                }
                Ok(Kind::Close) => self.close(text, span)?,
                Ok(Kind::UnclosedComment) => return fail("this comment is never closed by `|#`"),
                Ok(_) if self.open.len() == MAX_NESTING as usize => {
                    return fail(&format!(
                        "nesting is deeper than the limit of {MAX_NESTING} levels"
                    ));
                }
                Ok(kind) => {
                    self.open.push(Open { kind, span, first_part: self.parts.len(), dot: None });
                    continue;
                }
                Err(()) if token[0] == b'"' => return fail("this string is never closed"),
                Err(()) if token[0] == b'|' => return fail("this `|` is never closed"),
                Err(()) => return fail(""),
            };
            self.finish(form);
        }
        match self.open.last() {
            Some(open) => Err(unfinished(open, text)),
            None => Ok(self.arena.alloc_slice_copy(&self.parts)),
        }
    }

    pub(crate) fn symbol(&mut self, text: &'a str) -> &'a Symbol<'a> {
        let name = Name::try_from_usize(self.symbols.len()).expect("sources are limited in size");
        self.symbols
            .entry(text.as_bytes())
            .or_insert_with(|| self.arena.alloc(Symbol { name, text }))
    }

    fn atom(&mut self, kind: Kind, token: &'a [u8], span: Span) -> Outcome<Datum<'a>> {
        if kind == Kind::Atom
            && let Some(symbol) = self.symbols.get(token)
            && is_plain(token)
        {
            return Ok(Datum::Symbol(symbol));
        }
        let arena = self.arena;
        let text = str::from_utf8(token)
            .unwrap_or_else(|_| arena.alloc_str(&String::from_utf8_lossy(token)));
        let error = |message: String| Diagnostic::error(span, message);
        if kind == Kind::Char {
            let unknown = || error(format!("there is no character called `{text}`"));
            return literal::character(&text[2..]).map(Datum::Char).ok_or_else(unknown);
        }
        if kind != Kind::Atom {
            let plain = literal::unescape(&text[1..text.len() - 1])
                .map_err(|letter| error(format!("`\\{letter}` starts no valid escape sequence")))?;
            let plain = &*arena.alloc_str(&plain);
            let is_string = kind == Kind::String;
            return Ok(if is_string {
                Datum::String(plain)
            } else {
                Datum::Symbol(self.symbol(plain))
            });
        }
        if let Some(number) = literal::number(text) {
            return Ok(number);
        }
        if let Some(offset) = text.find(is_pasted) {
            let start = span.start + offset.min(token.len() - 1) as u32;
            return Err(Diagnostic::error(Span { start, end: start }, ""));
        }
        match text {
            "#t" | "#T" | "#true" => Ok(Datum::Boolean(true)),
            "#f" | "#F" | "#false" => Ok(Datum::Boolean(false)),
            _ if text.starts_with('#') => {
                Err(error(format!("`{text}` is no boolean, number, character or vector")))
            }
            _ => Ok(Datum::Symbol(self.symbol(text))),
        }
    }

    fn dot(&mut self, span: Span) -> Outcome<()> {
        let count = self.parts.len();
        let takes_dot = |open: &&mut Open| {
            open.kind == Kind::Open && open.dot.is_none() && open.first_part < count
        };
        let open = self.open.last_mut().filter(takes_dot).ok_or_else(|| misplaced_dot(span))?;
        open.dot = Some((count, span));
        Ok(())
    }

    fn close(&mut self, text: Text, end: Span) -> Outcome<Form<'a>> {
        let closer = text.at(end)[0] as char;
        let Some(open) = self.open.pop() else {
            return Err(Diagnostic::error(end, format!("this `{closer}` closes nothing")));
        };
        if !matches!(open.kind, Kind::Open | Kind::OpenVector) {
            return Err(unfinished(&open, text));
        }
        let (opener, span) = (text.at(open.span), open.span.to(end));
        let mate = if opener == b"[" { ']' } else { ')' };
        if closer != mate {
            let error = Diagnostic::error(end, format!("expected `{mate}`, found `{closer}`"));
            return Err(error.related(open.span, "to close this"));
        }
        let mut is_dotted = false;
        if let Some((count, dot)) = open.dot {
            let [tail] = self.parts[count..] else { return Err(misplaced_dot(dot)) };
            is_dotted = tail.list().is_none();
            if let Datum::List(items) | Datum::Dotted(items) = tail.datum {
                self.parts.splice(count.., items.iter().copied());
            }
        }
        let items = &*self.arena.alloc_slice_copy(&self.parts[open.first_part..]);
        self.parts.truncate(open.first_part);
        let datum = match open.kind {
            Kind::OpenVector => Datum::Vector(items, vector_length(opener, items.len(), span)?),
            _ if is_dotted => Datum::Dotted(items),
            _ => Datum::List(items),
        };
        Ok(Form { datum, span })
    }

    /// Hands a form to the prefixes that wait for it, and the outcome to the list that is open.
    fn finish(&mut self, mut form: Form<'a>) {
        let is_prefix = |open: &mut Open| !matches!(open.kind, Kind::Open | Kind::OpenVector);
        while let Some(Open { kind, span, .. }) = self.open.pop_if(is_prefix) {
            let keyword = self.symbol(match kind {
                Kind::Quote => "quote",
                Kind::Quasiquote => "quasiquote",
                Kind::Unquote => "unquote",
                Kind::UnquoteSplicing => "unquote-splicing",
                _ => return,
            });
            let items = self.arena.alloc([Form { datum: Datum::Symbol(keyword), span }, form]);
            form = Form { datum: Datum::List(items), span: span.to(form.span) };
        }
        self.parts.push(form);
    }
}

/// Whether an atom that is spelt like a known symbol is sure to be it: `|1|` must not hide `1`.
fn is_plain(token: &[u8]) -> bool {
    !matches!(token, [b'0'..=b'9' | b'#', ..] | [b'+' | b'-' | b'.', _, ..])
}

/// Curly quotes, odd blanks and typographic dashes come from a handout, and belong in no name.
fn is_pasted(character: char) -> bool {
    matches!(
        character,
        '\u{a0}' | '\u{2000}'..='\u{201e}' | '−' | '\u{3000}' | '\u{feff}' | '（' | '）'
    )
}

fn vector_length(opener: &[u8], given: usize, span: Span) -> Outcome<u32> {
    let digits = String::from_utf8_lossy(&opener[1..opener.len() - 1]);
    match digits.parse() {
        _ if digits.is_empty() => Ok(given as u32),
        Ok(length) if (given as u32..=LONGEST_VECTOR).contains(&length) => Ok(length),
        _ => {
            let rule =
                format!("the length of this vector must be from {given} to {LONGEST_VECTOR}");
            Err(Diagnostic::error(span, rule))
        }
    }
}

fn unfinished(open: &Open, text: Text) -> Diagnostic {
    let opener = String::from_utf8_lossy(text.at(open.span));
    let is_bracket = matches!(open.kind, Kind::Open | Kind::OpenVector);
    let fault = if is_bracket { "is never closed" } else { "must be followed by a datum" };
    Diagnostic::error(open.span, format!("this `{opener}` {fault}"))
}

fn misplaced_dot(span: Span) -> Diagnostic {
    Diagnostic::error(span, "a dot must stand in a list, between its last two data")
}
