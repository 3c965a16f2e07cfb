//! Building a constant pool.
//!
//! An entry gets its index when it is first asked for, and the entries that it refers to get
//! theirs only when the pool is written. So what `ldc` loads can have all the one-byte indices.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::Output;
use crate::constant::{modified_utf8, tag};
use crate::{Constant, Dynamic, Handle, Member};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Entry<'a> {
    Utf8(Cow<'a, [u8]>),
    /// A tag and the bits.
    Number(u8, u64),
    /// A tag and the text of the one Utf8 entry that it refers to.
    Text(u8, Cow<'a, [u8]>),
    Member(u8, &'a Member),
    NameAndType(&'a str, &'a str),
    Handle(&'a Handle),
    /// A tag, the index of a bootstrap method, a name and a descriptor.
    Dynamic(u8, usize, &'a str, &'a str),
}

#[derive(Default)]
pub(super) struct Pool<'a> {
    entries: IndexMap<Entry<'a>, u16, FxBuildHasher>,
    /// Indices past 65535 wrap round, and the caller then refuses the class.
    slots: usize,
    /// The indices of each bootstrap method and of its arguments.
    pub(super) bootstraps: IndexSet<(u16, Vec<u16>), FxBuildHasher>,
    pub(super) longest_text: usize,
}

impl<'a> Pool<'a> {
    fn add(&mut self, entry: Entry<'a>) -> u16 {
        let is_wide = matches!(entry, Entry::Number(tag::LONG | tag::DOUBLE, _));
        *self.entries.entry(entry).or_insert_with(|| {
            let index = self.slots + 1;
            self.slots += 1 + usize::from(is_wide);
            index as u16
        })
    }

    pub(super) fn utf8(&mut self, text: &'a str) -> u16 {
        self.add(Entry::Utf8(modified_utf8(text)))
    }

    pub(super) fn class(&mut self, name: &'a str) -> u16 {
        self.add(Entry::Text(tag::CLASS, modified_utf8(name)))
    }

    pub(super) fn member(&mut self, member: &'a Member, is_field: bool) -> u16 {
        let tag = match (is_field, member.on_interface) {
            (true, _) => tag::FIELD,
            (false, false) => tag::METHOD,
            (false, true) => tag::INTERFACE_METHOD,
        };
        self.add(Entry::Member(tag, member))
    }

    pub(super) fn dynamic(&mut self, tag: u8, dynamic: &'a Dynamic) -> u16 {
        let method = self.add(Entry::Handle(&dynamic.bootstrap));
        let arguments = dynamic.arguments.iter().map(|argument| self.constant(argument)).collect();
        let (bootstrap, _) = self.bootstraps.insert_full((method, arguments));
        self.add(Entry::Dynamic(tag, bootstrap, &dynamic.name, &dynamic.descriptor))
    }

    pub(super) fn constant(&mut self, constant: &'a Constant) -> u16 {
        self.add(match constant {
            Constant::Int(value) => Entry::Number(tag::INTEGER, (*value as u32).into()),
            Constant::Float(bits) => Entry::Number(tag::FLOAT, (*bits).into()),
            Constant::Long(value) => Entry::Number(tag::LONG, *value as u64),
            Constant::Double(bits) => Entry::Number(tag::DOUBLE, *bits),
            Constant::String(text) => Entry::Text(tag::STRING, text.encoded().into()),
            Constant::Class(name) => Entry::Text(tag::CLASS, modified_utf8(name)),
            Constant::MethodType(name) => Entry::Text(tag::METHOD_TYPE, modified_utf8(name)),
            Constant::Module(name) => Entry::Text(tag::MODULE, modified_utf8(name)),
            Constant::Package(name) => Entry::Text(tag::PACKAGE, modified_utf8(name)),
            Constant::MethodHandle(handle) => Entry::Handle(handle),
            Constant::Dynamic(dynamic) => return self.dynamic(tag::DYNAMIC, dynamic),
            Constant::Utf8(text) => Entry::Utf8(text.encoded().into()),
            Constant::NameAndType(pair) => Entry::NameAndType(&pair.0, &pair.1),
        })
    }

    /// Writes the entries, adding those that they refer to, and returns the slots used.
    pub(super) fn write(&mut self, out: &mut Output) -> usize {
        let mut next = 0;
        while let Some((entry, _)) = self.entries.get_index(next) {
            next += 1;
            match entry.clone() {
                Entry::Utf8(bytes) => {
                    self.longest_text = self.longest_text.max(bytes.len());
                    out.u1(tag::UTF8).u2(bytes.len() as u16).bytes(&bytes)
                }
                Entry::Number(tag @ (tag::LONG | tag::DOUBLE), bits) => {
                    out.u1(tag).bytes(&bits.to_be_bytes())
                }
                Entry::Number(tag, bits) => out.u1(tag).u4(bits as u32),
                Entry::Text(tag, text) => out.u1(tag).u2(self.add(Entry::Utf8(text))),
                Entry::Member(tag, Member { class, name, descriptor, .. }) => out
                    .u1(tag)
                    .u2(self.class(class))
                    .u2(self.add(Entry::NameAndType(name, descriptor))),
                Entry::NameAndType(name, descriptor) => {
                    out.u1(tag::NAME_AND_TYPE).u2(self.utf8(name)).u2(self.utf8(descriptor))
                }
                Entry::Handle(handle) => {
                    let member = self.member(&handle.member, handle.is_field());
                    out.u1(tag::METHOD_HANDLE).u1(handle.kind).u2(member)
                }
                Entry::Dynamic(tag, bootstrap, name, descriptor) => out
                    .u1(tag)
                    .u2(bootstrap as u16)
                    .u2(self.add(Entry::NameAndType(name, descriptor))),
            };
        }
        self.slots
    }
}
