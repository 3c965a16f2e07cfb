//! Writes values as their language does, cut short where they are long, deep or cyclic.

use super::view::number_as;
use super::{Array, Dimension, Object, Record, Scalar, Storage, Value, View};
use crate::Error;
use crate::plumbing::Result;
use crate::program::Style;
use crate::stack::Inspector;

/// How much of a value is shown.
#[derive(Clone, Copy)]
struct Limits {
    /// The fields and elements in all, and those of one array or list.
    parts: u64,
    elements: u64,
    characters: u64,
    depth: usize,
}

const FULL: Limits = Limits { parts: 400, elements: 100, characters: 200, depth: 8 };
const BRIEF: Limits = Limits { parts: 8, elements: 6, characters: 30, depth: 2 };

struct Printer<'a, 'p> {
    inspector: Inspector<'a, 'p>,
    style: Style,
    left: Limits,
    /// The objects that are being written, to which a cycle would lead back.
    open: Vec<u64>,
}

impl<'a, 'p> Inspector<'a, 'p> {
    pub(crate) fn show(self, value: &Value<'p>) -> String {
        self.printer(FULL).value(value)
    }

    /// For the arguments in a frame's line.
    pub(crate) fn show_briefly(self, value: &Value<'p>) -> String {
        self.printer(BRIEF).value(value)
    }

    /// The indices of the first element in which two states of an array differ, and its two values.
    /// None for what is no array, and for a string.
    pub(crate) fn changed_element(self, value: &Value<'p>, old: &[u8], new: &[u8]) -> Option<(String, String, String)> {
        let array = match self.view(value).ok()? {
            View::Array(array) if !array.is_text && !value.holds_references() && array.size_from(0) == new.len() as u64 => array,
            _ => return None,
        };
        let at = old.iter().zip(new).position(|(old, new)| old != new)? as u64;
        let index = |(dimension, Dimension { first, length, .. }): (usize, &Dimension)| {
            let position = at / array.size_from(dimension + 1) % length;
            Some(self.show(&Value::Computed(array.dimensions[dimension].index_at((*first)? + position as i64))))
        };
        let indices: Vec<String> = array.dimensions.iter().enumerate().map(index).collect::<Option<_>>()?;
        let size = array.element.size()?;
        let [old, new] = [old, new].map(|bytes| {
            let element = bytes[(at - at % size) as usize..][..size as usize].iter().copied().map(Some);
            self.show(&Value::Object(Object::new(array.element, Storage::Copy(element.collect()))))
        });
        let is_ada = self.program.style == Style::Ada;
        Some((if is_ada { format!(" ({})", indices.join(", ")) } else { format!("[{}]", indices.join("][")) }, old, new))
    }

    fn printer(self, left: Limits) -> Printer<'a, 'p> {
        Printer { inspector: self, style: self.program.style, left, open: vec![] }
    }
}

impl<'p> Printer<'_, 'p> {
    fn value(&mut self, value: &Value<'p>) -> String {
        if matches!(value, Value::Object(Object { storage: Storage::Copy(bytes), .. }) if bytes.iter().all(Option::is_none)) {
            return "<optimized out>".into();
        }
        match self.inspector.view(value).and_then(|view| self.view(view)) {
            Ok(text) => text,
            Err(Error::OptimizedOut) => "<optimized out>".into(),
            Err(cause) => format!("<{cause}>"),
        }
    }

    fn view(&mut self, view: View<'p>) -> Result<String> {
        let outer = self.open.len();
        let text = match view {
            View::Scalar(scalar) => Ok(self.scalar(&scalar)),
            View::Array(array) if array.is_text && array.dimensions.len() == 1 => self.string(&array),
            View::Record(Record { address: Some(address), .. }) if self.open.contains(&address) => Ok("<cycle>".into()),
            _ if self.left.depth == 0 => Ok("...".into()),
            whole => {
                self.left.depth -= 1;
                let text = match whole {
                    View::Array(array) => Ok(self.array(&array)),
                    View::Record(pair) if self.style == Style::Scheme && pair.is_a("pair") => self.list(pair),
                    View::Record(record) => Ok(self.record(&record)),
                    View::Scalar(_) => unreachable!("it was dealt with"),
                };
                self.left.depth += 1;
                text
            }
        };
        self.open.truncate(outer);
        text
    }

    /// Writes each part while the limits allow, and then `...`.
    fn parts<T>(&mut self, parts: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T) -> String) -> Vec<String> {
        let mut texts = vec![];
        for part in parts {
            if self.left.parts == 0 || texts.len() as u64 == self.left.elements {
                texts.push("...".into());
                break;
            }
            self.left.parts -= 1;
            texts.push(write(self, part));
        }
        texts
    }

    fn record(&mut self, record: &Record<'p>) -> String {
        self.open.extend(record.address);
        let joint = match self.style {
            Style::C | Style::Cool => " = ",
            Style::Ada => " => ",
            Style::Scheme => "=",
        };
        let named = record.fields.iter().filter(|(name, _)| !name.is_empty());
        let fields = self.parts(named, |this, (name, field)| match this.value(&Value::Object(field.clone())) {
            text if *name == "all" && this.style == Style::Ada => text,
            text => format!("{name}{joint}{text}"),
        });
        let (class, list) = (record.ty.name(), fields.join(", "));
        match (self.style, record.address) {
            (Style::Ada, None) if fields.is_empty() => "(null record)".into(),
            (Style::Ada, None) => format!("({list})"),
            (Style::Ada, Some(_)) if list.starts_with('(') => format!("new {class}'{list}"),
            (Style::Ada, Some(_)) => format!("new {class}'({list})"),
            (Style::Scheme, _) => {
                let kind = record.is_a("procedure").then(|| "procedure".to_owned());
                let words: Vec<String> = kind.into_iter().chain([class.to_owned()]).chain(fields).collect();
                format!("#<{}>", words.join(" "))
            }
            (_, None) => format!("{{{list}}}"),
            (_, Some(_)) => format!("{class} {{{list}}}"),
        }
    }

    fn list(&mut self, mut pair: Record<'p>) -> Result<String> {
        let mut items = vec![];
        loop {
            if self.left.parts == 0 || items.len() as u64 == self.left.elements {
                items.push("...".into());
                break;
            }
            self.left.parts -= 1;
            self.open.extend(pair.address);
            let [car, cdr] = [0, 1].map(|at| Value::Object(pair.fields[at].1.clone()));
            items.push(self.value(&car));
            match self.inspector.view(&cdr)? {
                View::Scalar(Scalar::Null) => break,
                View::Record(next) if next.is_a("pair") && next.address.is_some_and(|it| !self.open.contains(&it)) => pair = next,
                tail => {
                    items.extend([".".into(), self.view(tail)?]);
                    break;
                }
            }
        }
        Ok(format!("({})", items.join(" ")))
    }

    fn array(&mut self, array: &Array<'p>) -> String {
        let dimension = array.dimensions[0];
        let mut elements = self.parts(0..dimension.length, |this, at| {
            let element = this.value(&array.part(at));
            // Ada's indices are named where they are no plain count from 1.
            let is_named = dimension.index.is_some() || dimension.first != Some(1) || dimension.length == 1;
            match dimension.first.filter(|_| this.style == Style::Ada && is_named) {
                Some(first) => format!("{} => {element}", this.scalar(&dimension.index_at(first + at as i64))),
                None if dimension.first.is_none() && this.style == Style::Ada => format!("? => {element}"),
                None => element,
            }
        });
        if let Some(last) = elements.last_mut().filter(|last| *last == "..." && dimension.length > self.left.elements) {
            *last = format!("... {} in all", dimension.length);
        }
        match self.style {
            Style::C | Style::Cool => format!("{{{}}}", elements.join(", ")),
            Style::Ada => format!("({})", elements.join(", ")),
            Style::Scheme => format!("#({})", elements.join(" ")),
        }
    }

    fn string(&self, array: &Array<'p>) -> Result<String> {
        let (text, length) = (self.inspector.text(array, self.left.characters)?, array.dimensions[0].length);
        let rest = if length > self.left.characters { format!("... {length} in all") } else { String::new() };
        Ok(self.quoted(&text, '"') + &rest)
    }

    /// No control character of the program's reaches the terminal.
    fn quoted(&self, text: &[u8], quote: char) -> String {
        let mut quoted = String::from(quote);
        for chunk in text.utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '"' if self.style == Style::Ada && quote == '"' => quoted += "\"\"",
                    _ if self.style == Style::Ada && !character.is_control() => quoted.push(character),
                    '"' | '\'' if character != quote => quoted.push(character),
                    _ => quoted.extend(character.escape_debug()),
                }
            }
            quoted += &chunk.invalid().escape_ascii().to_string();
        }
        quoted.push(quote);
        quoted
    }

    fn scalar(&self, scalar: &Scalar) -> String {
        let by_style = |words: [&str; 4]| words[self.style as usize].to_owned();
        match *scalar {
            Scalar::Integer(value) => value.to_string(),
            Scalar::Float(value, true) => format!("{:?}", value as f32),
            Scalar::Float(value, false) => format!("{value:?}"),
            Scalar::Boolean(true) => by_style(["true", "true", "TRUE", "#t"]),
            Scalar::Boolean(false) => by_style(["false", "false", "FALSE", "#f"]),
            Scalar::Character(code) if self.style == Style::Scheme => match char::from_u32(code) {
                Some(' ') => "#\\space".into(),
                Some('\n') => "#\\newline".into(),
                Some(character) if !character.is_control() => format!("#\\{character}"),
                _ => format!("#\\x{code:x}"),
            },
            Scalar::Character(code @ 0x100..) => {
                let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                self.quoted(character.to_string().as_bytes(), '\'')
            }
            Scalar::Character(code) => self.quoted(&[code as u8], '\''),
            Scalar::Literal(ty, value) => ty.literal(value).map_or_else(|| format!("<invalid {value}>"), str::to_owned),
            Scalar::Text(ref text) => self.quoted(text, '"'),
            Scalar::Symbol(ref name) => name.replace(char::is_control, "?"),
            Scalar::Null => by_style(["null", "void", "null", "()"]),
            Scalar::Address(address) => format!("{address:#x}"),
        }
    }
}

impl<'p> Dimension<'p> {
    pub(super) fn index_at(&self, position: i64) -> Scalar<'p> {
        self.index.map_or(Scalar::Integer(position), |ty| number_as(ty.bare(), position as u64))
    }
}
