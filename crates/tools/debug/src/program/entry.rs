//! The tree of DWARF entries: functions, scopes, variables and types.

use std::ops::Range;

use gimli::{AttributeValue, DebuggingInformationEntry, DwAt, DwTag};

use super::{Expression, Program, Reader};
use crate::plumbing::Result;

pub(super) struct Node {
    data: DebuggingInformationEntry<Reader>,
    parent: usize,
    children: Vec<usize>,
    code: Vec<Range<u64>>,
    /// The code of the scopes directly inside, in order of address.
    inner: Vec<(Range<u64>, usize)>,
}

/// In order of offset, so the root comes first.
pub(super) fn read_tree(dwarf: &gimli::Dwarf<Reader>, unit: &gimli::Unit<Reader>) -> Result<Vec<Node>> {
    let (mut nodes, mut path, mut cursor) = (Vec::<Node>::new(), vec![], unit.entries());
    while let Some(data) = cursor.next_dfs()? {
        let (index, mut ranges, mut code) = (nodes.len(), dwarf.die_ranges(unit, data)?, vec![]);
        while let Some(range) = ranges.next()? {
            code.push(range.begin..range.end);
        }
        path.truncate(data.depth() as usize);
        let parent = path.last().copied().unwrap_or(0);
        if let Some(parent) = nodes.get_mut(parent) {
            parent.children.push(index);
            let within = code.iter().filter(|_| data.tag() != gimli::DW_TAG_subprogram);
            parent.inner.extend(within.map(|code| (code.clone(), index)));
        }
        nodes.push(Node { data: data.clone(), parent, children: vec![], code, inner: vec![] });
        path.push(index);
    }
    nodes.iter_mut().for_each(|node| node.inner.sort_by_key(|(code, _)| code.start));
    Ok(nodes)
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<'p> {
    pub(super) program: &'p Program,
    pub(super) index: usize,
}

impl PartialEq for Entry<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'p> Entry<'p> {
    fn node(self) -> &'p Node {
        &self.program.nodes[self.index]
    }

    fn at(self, index: usize) -> Entry<'p> {
        Entry { index, ..self }
    }

    pub(crate) fn tag(self) -> DwTag {
        self.node().data.tag()
    }

    pub(crate) fn parent(self) -> Option<Entry<'p>> {
        (self.index != 0).then(|| self.at(self.node().parent))
    }

    pub(crate) fn children(self) -> impl DoubleEndedIterator<Item = Entry<'p>> {
        self.node().children.iter().map(move |&index| self.at(index))
    }

    pub(crate) fn child_named(self, name: &str) -> Option<Entry<'p>> {
        self.children().find(|child| self.program.is_same_name(child.name(), name))
    }

    // Attributes.

    fn value(self, attribute: DwAt) -> Option<AttributeValue<Reader>> {
        self.node().data.attr_value(attribute)
    }

    pub(crate) fn has(self, attribute: DwAt) -> bool {
        self.node().data.has_attr(attribute)
    }

    pub(crate) fn is_artificial(self) -> bool {
        self.has(gimli::DW_AT_artificial)
    }

    pub(crate) fn number(self, attribute: DwAt) -> Option<u64> {
        let value = self.node().data.attr_value_raw(attribute)?;
        value.udata_value().or(value.sdata_value().map(|signed| signed as u64))
    }

    pub(crate) fn link(self, attribute: DwAt) -> Option<Entry<'p>> {
        let AttributeValue::UnitRef(offset) = self.value(attribute)? else { return None };
        self.program.nodes.binary_search_by_key(&offset, |node| node.data.offset()).ok().map(|index| self.at(index))
    }

    pub(crate) fn text(self, attribute: DwAt) -> &'static str {
        let Some(AttributeValue::String(text)) = self.value(attribute) else { return "" };
        text.to_string().unwrap_or("?")
    }

    /// As the source spells it.
    pub(crate) fn name(self) -> &'static str {
        let is_folded = self.has(gimli::DW_AT_description);
        self.text(if is_folded { gimli::DW_AT_description } else { gimli::DW_AT_name })
    }

    pub(crate) fn line(self) -> u32 {
        self.number(gimli::DW_AT_decl_line).unwrap_or(0) as u32
    }

    /// An index into [`Program::files`].
    pub(crate) fn file(self, attribute: DwAt) -> usize {
        self.number(attribute).map_or(0, |number| number as usize - 1)
    }

    /// The expression that holds at this address, if any does.
    pub(crate) fn expression(self, attribute: DwAt, address: u64) -> Result<Option<Expression>> {
        let Some(value) = self.value(attribute) else { return Ok(None) };
        let Some(mut list) = self.program.dwarf.attr_locations(&self.program.unit, value)? else {
            return Ok(value.exprloc_value());
        };
        while let Some(entry) = list.next()? {
            if (entry.range.begin..entry.range.end).contains(&address) {
                return Ok(Some(entry.data));
            }
        }
        Ok(None)
    }

    // Scopes.

    pub(crate) fn code(self) -> &'p [Range<u64>] {
        &self.node().code
    }

    pub(super) fn inner_scope_at(self, address: u64) -> Option<Entry<'p>> {
        let inner = &self.node().inner;
        let (code, index) = inner[..inner.partition_point(|(code, _)| code.start <= address)].last()?;
        code.contains(&address).then(|| self.at(*index))
    }

    /// This scope and those around it, up to its function or inlined call.
    pub(crate) fn scopes(self) -> impl Iterator<Item = Entry<'p>> {
        std::iter::successors(Some(self), |scope| scope.parent().filter(|_| scope.tag() == gimli::DW_TAG_lexical_block))
    }

    /// The function or inlined call that this scope belongs to.
    pub(crate) fn instance(self) -> Entry<'p> {
        self.scopes().last().unwrap_or(self)
    }

    /// The entry that all copies of this scope's function share, which has its name.
    pub(crate) fn routine(self) -> Entry<'p> {
        self.instance().link(gimli::DW_AT_abstract_origin).unwrap_or(self.instance())
    }

    /// In order of declaration.
    pub(crate) fn variables(self) -> impl DoubleEndedIterator<Item = Entry<'p>> {
        self.children().filter(|child| matches!(child.tag(), gimli::DW_TAG_variable | gimli::DW_TAG_formal_parameter))
    }

    // Types.

    /// The type of a variable, a member or an element, or what a type points to or renames.
    pub(crate) fn ty(self) -> Result<Entry<'p>> {
        self.link(gimli::DW_AT_type).ok_or_else(|| error!("`{}` has no type", self.name()))
    }

    /// A type without its other names and its `const`.
    pub(crate) fn bare(self) -> Entry<'p> {
        let is_wrapper = matches!(self.tag(), gimli::DW_TAG_typedef | gimli::DW_TAG_const_type);
        self.link(gimli::DW_AT_type).filter(|_| is_wrapper).map_or(self, Entry::bare)
    }

    /// None for an array whose bounds are not fixed.
    pub(crate) fn size(self) -> Option<u64> {
        let bare = self.bare();
        if bare.tag() != gimli::DW_TAG_array_type {
            return bare.number(gimli::DW_AT_byte_size);
        }
        let element = bare.ty().ok()?.size()?;
        bare.children().try_fold(element, |size, range| size.checked_mul(range.number(gimli::DW_AT_count)?))
    }

    /// The name of an enumeration's value.
    pub(crate) fn literal(self, value: i64) -> Option<&'static str> {
        self.children().find(|literal| literal.number(gimli::DW_AT_const_value) == Some(value as u64)).map(Entry::name)
    }
}
