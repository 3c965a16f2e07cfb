//! Reading the constant pool, and following indices into it.
//!
//! A bad index is reported and then stands in as a name such as `#12?`, so that reading goes on.

use std::sync::Arc;

use lectern_source::Diagnostic;
use smol_str::format_smolstr;

use super::input::{Index, Input, Read, span};
use super::{Counting, Reader};
use crate::constant::tag;
use crate::{Constant, Dynamic, Handle, JavaString, MAX_DEPTH, Member, Name};

/// Where the first entry is.
const POOL_START: usize = 10;

pub(super) struct Entry {
    pub(super) offset: usize,
    pub(super) tag: u8,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    Text(JavaString, Name),
    Number(Constant),
    One(Index),
    Two(Index, Index),
    /// A handle's kind or a bootstrap method's index, and an entry.
    Numbered(u16, Index),
}

const MEMBERS: &[u8] = &[tag::FIELD, tag::METHOD, tag::INTERFACE_METHOD];
pub(super) const LOADABLE: &[u8] = &[
    tag::INTEGER,
    tag::FLOAT,
    tag::LONG,
    tag::DOUBLE,
    tag::STRING,
    tag::CLASS,
    tag::METHOD_TYPE,
    tag::METHOD_HANDLE,
    tag::DYNAMIC,
];
/// What a field's value can be.
pub(super) const LITERALS: &[u8] = LOADABLE.split_at(5).0;
/// What attributes refer to.
pub(super) const VALUES: &[u8] = &[
    tag::UTF8,
    tag::INTEGER,
    tag::FLOAT,
    tag::LONG,
    tag::DOUBLE,
    tag::CLASS,
    tag::NAME_AND_TYPE,
    tag::MODULE,
    tag::PACKAGE,
];

fn tag_name(tag: u8) -> &'static str {
    const NAMES: &str = "? Utf8 ? Integer Float Long Double Class String Fieldref Methodref \
        InterfaceMethodref NameAndType ? ? MethodHandle MethodType Dynamic InvokeDynamic Module \
        Package";
    NAMES.split(' ').nth(tag.into()).unwrap_or("?")
}

fn placeholder(index: Index) -> Name {
    format_smolstr!("#{}?", index.value)
}

impl Reader {
    pub(super) fn read_pool(&mut self, input: &mut Input, counting: Counting) -> Read {
        input.inside = "the constant pool";
        let (count, mut counted) = (usize::from(input.u2()?), counting.first);
        self.pool.push(None);
        while counted < count {
            let (offset, tag) = (input.at, input.u1()?);
            let contents = self.read_entry(tag, input)?;
            self.pool.push(Some(Entry { offset, tag, contents }));
            let is_wide = matches!(tag, tag::LONG | tag::DOUBLE);
            counted += 1 + usize::from(is_wide && counting.counts_wide_twice);
            if is_wide && counting.numbers_wide_twice {
                self.pool.push(None);
            }
            if counted > count {
                return Err(Diagnostic::error(
                    span(offset, input.at),
                    "this entry's second slot is past the pool's count",
                ));
            }
        }
        Ok(())
    }

    fn read_entry(&mut self, tag: u8, input: &mut Input) -> Read<Contents> {
        Ok(match tag {
            tag::UTF8 => {
                let length = input.u2()?.into();
                let bytes = input.bytes(length)?;
                let text = JavaString::from_encoded(bytes).unwrap_or_else(|| {
                    let message = "this text is not modified UTF-8";
                    let help = "NUL is written c0 80, and a character past U+FFFF as two \
                        surrogates; or is the length wrong?";
                    self.report(Diagnostic::error(input.last(length), message).help(help));
                    String::from_utf8_lossy(bytes).as_ref().into()
                });
                let name = text.to_name();
                Contents::Text(text, name)
            }
            tag::INTEGER => Contents::Number(Constant::Int(input.u4()? as i32)),
            tag::FLOAT => Contents::Number(Constant::Float(input.u4()?)),
            tag::LONG => Contents::Number(Constant::Long(i64::from_be_bytes(input.array()?))),
            tag::DOUBLE => Contents::Number(Constant::Double(u64::from_be_bytes(input.array()?))),
            tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => {
                Contents::One(input.index()?)
            }
            tag::FIELD..=tag::NAME_AND_TYPE => Contents::Two(input.index()?, input.index()?),
            tag::METHOD_HANDLE => Contents::Numbered(input.u1()?.into(), input.index()?),
            tag::DYNAMIC | tag::CALL_SITE => Contents::Numbered(input.u2()?, input.index()?),
            _ => {
                let message = format!("pool entry #{} has the unknown tag {tag}", self.pool.len());
                return Err(Diagnostic::error(input.last(1), message).help(
                    "the pool's count may be too large, or the length of the entry before wrong",
                ));
            }
        })
    }

    /// The JVM checks the indices in every entry, used or not.
    pub(super) fn check_pool(&mut self) {
        for at in 0..self.pool.len() {
            let Some(entry) = &self.pool[at] else { continue };
            match (entry.tag, entry.contents.clone()) {
                (_, Contents::One(text)) => _ = self.utf8(text),
                (tag::NAME_AND_TYPE, Contents::Two(name, ty)) => {
                    _ = (self.utf8(name), self.utf8(ty))
                }
                (_, Contents::Two(class, pair)) => {
                    _ = (self.class(class), self.name_and_type(pair))
                }
                (tag::METHOD_HANDLE, Contents::Numbered(_, member)) => {
                    _ = self.entry(member, MEMBERS)
                }
                (_, Contents::Numbered(_, pair)) => _ = self.name_and_type(pair),
                _ => {}
            }
        }
    }

    fn entry(&mut self, index: Index, tags: &[u8]) -> Option<(u8, Contents)> {
        match self.pool.get(usize::from(index.value)) {
            Some(Some(entry)) if tags.contains(&entry.tag) => {
                return Some((entry.tag, entry.contents.clone()));
            }
            _ if self.has_room_for_faults() => self.report(self.bad_index(index, tags)),
            _ => {}
        }
        None
    }

    fn bad_index(&self, index: Index, tags: &[u8]) -> Diagnostic {
        let value = usize::from(index.value);
        let wanted = match tags {
            [only] | [only, _] => format!("a {} entry", tag_name(*only)),
            MEMBERS => "a field or a method".into(),
            _ => "a constant".into(),
        };
        let found = match self.pool.get(value) {
            _ if value == 0 => "entries are numbered from 1".into(),
            Some(Some(entry)) => format!("#{value} is a {} entry", tag_name(entry.tag)),
            Some(None) => format!("#{value} is the second slot of a long or a double"),
            None => format!("the pool ends at #{}", self.pool.len() - 1),
        };
        let fault = format!("pool index {value} should be that of {wanted}, but {found}");
        let fits = |entry: &Entry| tags.contains(&entry.tag);
        let starts_there =
            |entry: &Entry| fits(entry) && [value, value + POOL_START].contains(&entry.offset);
        let meant = self.pool.iter().position(|entry| entry.as_ref().is_some_and(starts_there));
        match meant {
            Some(meant) if value > 0 => Diagnostic::error(
                index.span,
                format!("{fault}; it looks like a byte offset, that of entry #{meant}"),
            )
            .help(format!("an index counts entries, not bytes: write {meant}")),
            _ => Diagnostic::error(index.span, fault),
        }
    }

    fn text(&mut self, index: Index) -> (JavaString, Name) {
        match self.entry(index, &[tag::UTF8]) {
            Some((_, Contents::Text(text, name))) => (text, name),
            _ => (placeholder(index).as_str().into(), placeholder(index)),
        }
    }

    pub(super) fn utf8(&mut self, index: Index) -> Name {
        match self.pool.get(usize::from(index.value)) {
            Some(Some(Entry { contents: Contents::Text(_, name), .. })) => name.clone(),
            _ => self.text(index).1,
        }
    }

    pub(super) fn class(&mut self, index: Index) -> Name {
        match self.entry(index, &[tag::CLASS]) {
            Some((_, Contents::One(name))) => self.utf8(name),
            _ => placeholder(index),
        }
    }

    pub(super) fn optional_class(&mut self, index: Index) -> Option<Name> {
        (index.value != 0).then(|| self.class(index))
    }

    fn name_and_type(&mut self, index: Index) -> (Name, Name) {
        match self.entry(index, &[tag::NAME_AND_TYPE]) {
            Some((_, Contents::Two(name, descriptor))) => (self.utf8(name), self.utf8(descriptor)),
            _ => (placeholder(index), "?".into()),
        }
    }

    pub(super) fn member(&mut self, index: Index, is_field: bool) -> Member {
        let tags = if is_field { &MEMBERS[..1] } else { &MEMBERS[1..] };
        let Some((tag, Contents::Two(class, pair))) = self.entry(index, tags) else {
            return Member {
                class: placeholder(index),
                name: "?".into(),
                descriptor: "?".into(),
                on_interface: false,
            };
        };
        let (class, (name, descriptor)) = (self.class(class), self.name_and_type(pair));
        Member { class, name, descriptor, on_interface: tag == tag::INTERFACE_METHOD }
    }

    fn handle(&mut self, index: Index) -> Option<Handle> {
        let (_, Contents::Numbered(kind, member)) = self.entry(index, &[tag::METHOD_HANDLE])?
        else {
            return None;
        };
        if !(1..=9).contains(&kind) {
            self.report(Diagnostic::error(
                member.span,
                format!("there is no method handle of kind {kind}"),
            ));
            return None;
        }
        Some(Handle { kind: kind as u8, member: self.member(member, kind <= 4) })
    }

    pub(super) fn call_site(&mut self, index: Index) -> Option<Arc<Dynamic>> {
        self.dynamic(index, tag::CALL_SITE, &mut 0)
    }

    /// `expanded` counts the dynamic constants within one use, which ends a cycle of them.
    fn dynamic(&mut self, index: Index, tag: u8, expanded: &mut usize) -> Option<Arc<Dynamic>> {
        let (_, Contents::Numbered(number, pair)) = self.entry(index, &[tag])? else { return None };
        *expanded += 1;
        let Some((method, arguments)) =
            self.bootstraps.get(usize::from(number)).filter(|_| *expanded <= MAX_DEPTH).cloned()
        else {
            let message = match *expanded {
                ..=MAX_DEPTH => format!(
                    "entry #{} names bootstrap method {number}, which the class lacks",
                    index.value
                ),
                _ => format!("more than {MAX_DEPTH} dynamic constants are nested here"),
            };
            self.report(Diagnostic::error(index.span, message));
            return None;
        };
        let ((name, descriptor), bootstrap) = (self.name_and_type(pair), self.handle(method)?);
        let arguments =
            arguments.iter().map(|&each| self.nested_constant(each, LOADABLE, expanded));
        Some(Arc::new(Dynamic {
            name,
            descriptor,
            bootstrap,
            arguments: arguments.collect::<Option<_>>()?,
        }))
    }

    pub(super) fn constant(&mut self, index: Index, tags: &[u8]) -> Constant {
        self.nested_constant(index, tags, &mut 0)
            .unwrap_or_else(|| Constant::Class(placeholder(index)))
    }

    fn nested_constant(
        &mut self,
        index: Index,
        tags: &[u8],
        expanded: &mut usize,
    ) -> Option<Constant> {
        Some(match self.entry(index, tags)? {
            (_, Contents::Number(number)) => number,
            (_, Contents::Text(text, _)) => Constant::Utf8(text),
            (tag::STRING, Contents::One(text)) => Constant::String(self.text(text).0),
            (tag::CLASS, Contents::One(name)) => Constant::Class(self.utf8(name)),
            (tag::MODULE, Contents::One(name)) => Constant::Module(self.utf8(name)),
            (tag::PACKAGE, Contents::One(name)) => Constant::Package(self.utf8(name)),
            (_, Contents::One(descriptor)) => Constant::MethodType(self.utf8(descriptor)),
            (_, Contents::Two(..)) => Constant::NameAndType(Arc::new(self.name_and_type(index))),
            (tag::METHOD_HANDLE, _) => Constant::MethodHandle(Arc::new(self.handle(index)?)),
            _ => Constant::Dynamic(self.dynamic(index, tag::DYNAMIC, expanded)?),
        })
    }
}

/// The pool as a table, a line an entry, with what each index leads to.
pub(super) fn listing(pool: &[Option<Entry>]) -> impl Iterator<Item = String> {
    pool.iter().enumerate().filter_map(|(index, entry)| {
        let Entry { offset, tag, contents } = entry.as_ref()?;
        let shown = match contents {
            Contents::Text(text, _) => text.to_string(),
            Contents::Number(number) => number.to_string(),
            Contents::One(only) => format!("#{}", only.value),
            Contents::Two(first, second) => format!("#{} #{}", first.value, second.value),
            Contents::Numbered(number, entry) => format!("{number} #{}", entry.value),
        };
        let meaning = if matches!(contents, Contents::Text(..)) {
            String::new()
        } else {
            texts(pool, contents, 3)
        };
        let line = format!(
            "{:>6} {offset:>7}  {:<19}{shown:<13}{meaning}",
            format!("#{index}"),
            tag_name(*tag)
        );
        Some(line.trim_end().to_owned())
    })
}

fn texts(pool: &[Option<Entry>], contents: &Contents, depth: usize) -> String {
    let follow = |index: &Index| match pool.get(usize::from(index.value)) {
        Some(Some(entry)) if depth > 0 => texts(pool, &entry.contents, depth - 1),
        _ => " ?".into(),
    };
    match contents {
        Contents::Text(_, name) => format!(" {}", name.escape_debug()),
        Contents::Number(_) => String::new(),
        Contents::One(only) | Contents::Numbered(_, only) => follow(only),
        Contents::Two(first, second) => follow(first) + &follow(second),
    }
}
