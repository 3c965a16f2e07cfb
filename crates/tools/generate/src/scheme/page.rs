//! Lays out s-expressions as a Scheme editor would, gives out names, and plants the mistake.

use super::features::*;
use super::mistakes::MISTAKES;
use crate::skeleton::{Context, Generator};

const WIDTH: usize = 96;

pub(super) struct Page {
    pub cx: Context,
    pub week: u32,
    /// The last line, which closing brackets may yet join.
    pending: String,
    /// Of the line being begun.
    indent: usize,
    suffixes: usize,
}

enum Form<'a> {
    Atom(&'a str),
    /// Its whole text, its opening bracket with any quote before it, and its items.
    List(&'a str, &'a str, Vec<Form<'a>>),
}

impl Generator for Page {
    fn context(&mut self) -> &mut Context {
        &mut self.cx
    }
}

impl Page {
    pub(super) fn new(mut cx: Context) -> Page {
        let week = week_of(&cx);
        cx.language = LANGUAGE_NAMES[week as usize - 1];
        Page { pending: format!("; {}", cx.command), cx, week, indent: 0, suffixes: 0 }
    }

    pub(super) fn finish(mut self) -> Context {
        self.cx.text.line(self.pending);
        self.cx
    }

    pub(super) fn is_full(&self, percent: usize) -> bool {
        self.cx.lines() * 100 >= self.cx.size * percent
    }

    /// A name as the week wants it: before week 15, with a mark and a number of its own.
    pub(super) fn name(&mut self, stem: &str, mark: char) -> String {
        self.suffixes += 1;
        if self.week < 15 { format!("{stem}{mark}{}", self.suffixes) } else { stem.into() }
    }

    pub(super) fn variable(&mut self) -> String {
        let noun = self.cx.names.noun();
        self.name(&noun, '.')
    }

    /// For a procedure. Until there are closures, that is a label.
    pub(super) fn procedure(&mut self) -> String {
        let verb = self.cx.names.verb();
        self.name(&verb, if self.week < 12 { '$' } else { '.' })
    }

    /// Starts a line with some text.
    pub(super) fn line(&mut self, indent: usize, text: &str) {
        self.start_line(indent, false);
        self.append(text);
    }

    pub(super) fn append(&mut self, text: &str) {
        self.pending += text;
    }

    /// Goes on with a form, where the last line ends.
    pub(super) fn form(&mut self, text: &str) {
        self.lay_out(&parse(&mut &text[..]));
    }

    /// Puts a form on a line before which an effect could stand.
    pub(super) fn step(&mut self, indent: usize, text: &str) {
        self.start_line(indent, true);
        self.form(text);
    }

    /// The last such form.
    pub(super) fn last_step(&mut self, indent: usize, text: &str) {
        self.cx.last_chance();
        self.step(indent, text);
    }

    /// Writes a `letrec` up to its body, from the bindings that `next` gives.
    pub(super) fn letrec<G>(
        generator: &mut G,
        page: fn(&mut G) -> &mut Page,
        mut next: impl FnMut(&mut G) -> Option<String>,
    ) {
        page(generator).line(0, "(letrec (");
        let mut is_first = true;
        while let Some(binding) = next(generator) {
            let page = page(generator);
            if !std::mem::take(&mut is_first) {
                page.line("(letrec (".len(), "");
            }
            page.form(&binding);
        }
        page(generator).append(")");
    }

    /// A line for the place where a mistake may go.
    pub(super) fn indented(&self, text: &str) -> String {
        " ".repeat(self.indent) + text
    }

    fn start_line(&mut self, indent: usize, may_plant: bool) {
        let last = std::mem::replace(&mut self.pending, " ".repeat(indent));
        self.cx.text.line(last);
        self.indent = indent;
        if may_plant {
            self.offer_mistakes(MISTAKES);
        }
    }

    fn lay_out(&mut self, form: &Form) {
        let (text, opener, items) = match form {
            Form::Atom(text) => return self.append(text),
            Form::List(text, opener, items) => (text, opener, items),
        };
        let column = self.pending.len();
        let head = if let Some(Form::Atom(head)) = items.first() { head } else { "" };
        let is_sequence = head == "begin" && items.len() > 3;
        if column + text.len() <= WIDTH && !is_sequence || items.is_empty() {
            return self.append(text);
        }
        // How many items share the first line, and where the others go.
        let inside = column + opener.len();
        let (first, indent) = match (head, items.get(1)) {
            ("begin" | "cond", _) => (1, inside + 1),
            ("let", Some(Form::Atom(_))) => (3, inside + 1),
            ("define" | "lambda" | "let" | "let*" | "letrec" | "do" | "when" | "unless", _)
            | ("case" | "locals" | "locate" | "define-record-type", _) => (2, inside + 1),
            ("", _) => (1, inside),
            _ if head.len() > 6 || column > WIDTH / 2 => (1, inside + 1),
            _ => (2, inside + head.len() + 1),
        };
        self.append(opener);
        for (index, item) in items.iter().enumerate() {
            match index {
                0 => {}
                _ if index < first => self.append(" "),
                _ => self.start_line(indent, head == "begin"),
            }
            self.lay_out(item);
        }
        self.append(&text[text.len() - 1..]);
    }
}

/// Takes one form off the text. Its strings hold no bracket or quote.
fn parse<'a>(rest: &mut &'a str) -> Form<'a> {
    let whole = rest.trim_start();
    let end = match whole.strip_prefix('"') {
        Some(string) => string.find('"').expect("a string is closed") + 2,
        None => whole.find([' ', '(', ')', '[', ']']).unwrap_or(whole.len()),
    };
    if !whole[end..].starts_with(['(', '[']) {
        *rest = &whole[end..];
        return Form::Atom(&whole[..end]);
    }
    *rest = &whole[end + 1..];
    let mut items = vec![];
    while !rest.trim_start().starts_with([')', ']']) {
        assert!(!rest.is_empty(), "a list is not closed: {whole}");
        items.push(parse(rest));
    }
    *rest = &rest.trim_start()[1..];
    Form::List(&whole[..whole.len() - rest.len()], &whole[..=end], items)
}
