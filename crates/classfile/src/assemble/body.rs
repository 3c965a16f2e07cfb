//! A method's body while it is parsed: its labels, and what can be placed only once it has ended.

use lectern_source::{Diagnostic, Diagnostics, Span, closest};
use rustc_hash::FxHashMap;

use super::attributes::AttributeList;
use crate::layout::Layout;
use crate::{Code, Item, Label, Name, StackMap};

#[derive(Default)]
pub(super) struct Body {
    pub(super) code: Code,
    pub(super) attributes: AttributeList,
    /// Each `.stack` frame, with the label of its place.
    pub(super) frames: Vec<(Label, StackMap)>,
    /// The spans of `.limit stack` and `.limit locals`.
    pub(super) limits: [Option<Span>; 2],
    by_name: FxHashMap<Name, usize>,
    named: Vec<NamedLabel>,
    offsets: Vec<OffsetLabel>,
}

struct NamedLabel {
    label: Label,
    uses: Vec<Span>,
    /// Its item's index, and its span.
    definition: Option<(usize, Span)>,
    /// What it means if it is a number that no line defines.
    offset: Option<i64>,
}

/// A place given in bytes, from an item or else from the start of the code.
struct OffsetLabel {
    label: Label,
    from: usize,
    bytes: i64,
    span: Span,
}

impl Body {
    fn entry(&mut self, name: Name) -> &mut NamedLabel {
        let index = *self.by_name.entry(name).or_insert_with_key(|name| {
            let label = self.code.named_label(name.clone());
            self.named.push(NamedLabel { label, uses: vec![], definition: None, offset: None });
            self.named.len() - 1
        });
        &mut self.named[index]
    }

    pub(super) fn refer(&mut self, name: Name, span: Span, offset: Option<i64>) -> Label {
        let entry = self.entry(name);
        if entry.definition.is_none() {
            entry.uses.push(span);
        }
        entry.offset = entry.offset.or(offset);
        entry.label
    }

    /// A label this many bytes from the next instruction to be added.
    pub(super) fn refer_nearby(&mut self, bytes: i64, span: Span) -> Label {
        let label = self.code.new_label();
        self.offsets.push(OffsetLabel { label, from: self.code.items.len(), bytes, span });
        label
    }

    /// Returns the span of an earlier definition, which this one replaces.
    pub(super) fn define(&mut self, name: Name, span: Span) -> Option<Span> {
        let at = self.code.items.len();
        let entry = self.entry(name);
        let (label, earlier) = (entry.label, entry.definition.replace((at, span)));
        self.code.place(label);
        let (earlier_at, earlier_span) = earlier?;
        self.code.items[earlier_at] = Item::Label(self.code.new_label());
        Some(earlier_span)
    }

    /// Reports undefined labels, and places the labels given in bytes and the frames.
    pub(super) fn resolve(&mut self, diagnostics: &mut Diagnostics) {
        for entry in self.named.iter().filter(|entry| entry.definition.is_none()) {
            if let Some(bytes) = entry.offset {
                self.offsets.push(OffsetLabel {
                    label: entry.label,
                    from: 0,
                    bytes,
                    span: entry.uses[0],
                });
                continue;
            }
            let name = |entry: &NamedLabel| self.code.label_name(entry.label).unwrap_or_default();
            let defined = self.named.iter().filter(|other| other.definition.is_some()).map(name);
            // Suggestions take time in proportion to the labels, so a flood of errors gets none.
            let similar =
                (diagnostics.error_count() < 100).then(|| closest(name(entry), defined)).flatten();
            let message =
                format!("the label `{}` is not defined in this method", name(entry).escape_debug());
            diagnostics.extend(
                entry.uses.iter().map(|&span| Diagnostic::error(span, &message).suggest(similar)),
            );
        }
        if !self.offsets.is_empty() {
            self.place_offsets(diagnostics);
        }
        if !self.frames.is_empty() {
            let positions = self.code.label_positions();
            let frames = self.frames.drain(..);
            let items =
                frames.map(|(label, map)| (positions[label.index()], Item::Frame(Box::new(map))));
            insert(&mut self.code.items, items.collect());
        }
    }

    fn place_offsets(&mut self, diagnostics: &mut Diagnostics) {
        let layout = Layout::of(&self.code, |_| false);
        let mut labels = Vec::new();
        for &OffsetLabel { label, from, bytes, span } in &self.offsets {
            let offset = bytes.saturating_add(layout.offsets[from] as i64);
            let at = layout.offsets.partition_point(|&start| (start as i64) < offset);
            if layout.offsets.get(at).is_some_and(|&start| start as i64 == offset) {
                labels.push((at, Item::Label(label)));
            } else {
                diagnostics.push(Diagnostic::error(
                    span,
                    format!("no instruction starts at offset {offset}"),
                ));
            }
        }
        insert(&mut self.code.items, labels);
    }
}

/// Puts each new item before the old one with its index.
fn insert(items: &mut Vec<Item>, mut new: Vec<(usize, Item)>) {
    new.extend(items.drain(..).enumerate());
    new.sort_by_key(|&(at, _)| at);
    items.extend(new.into_iter().map(|(_, item)| item));
}
