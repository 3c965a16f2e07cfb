//! Between the analysis's frames and the stack maps that code carries.

use rustc_hash::FxHashMap;

use super::hierarchy::UNKNOWN;
use super::{Analysis, Context, Frame, Type, Value};
use crate::{Code, Item, Label, OBJECT, StackMap};

/// What makes code fit for the type-checking verifier.
pub(crate) struct Framing {
    /// For each block, its first item and what becomes of it.
    blocks: Vec<(usize, Change)>,
    /// The new labels of the `new` instructions that frames mention.
    sites: FxHashMap<usize, Label>,
}

enum Change {
    Keep,
    AddFrame(Box<StackMap>),
    /// No path reaches it, so no frame can be inferred for it.
    Remove,
}

impl Context<'_> {
    pub(super) fn declared_frame(&self, map: &StackMap) -> Frame {
        let resolve = |ty: &Type<Label>| ty.map_site(|&label| self.position(label));
        let stack = map.stack.iter().map(|ty| Value { ty: resolve(ty), pushed_by: None }).collect();
        Frame { stack, ..Frame::with_locals(map.locals.iter().map(resolve)) }
    }
}

impl Analysis<'_> {
    pub(crate) fn framing(&self) -> Framing {
        let mut sites = FxHashMap::default();
        let mut state = |ty: &Type| match ty {
            Type::Object(class) if class.contains(UNKNOWN) => {
                Type::Object(class.replace(UNKNOWN, OBJECT).into())
            }
            _ => ty.map_site(|&site| {
                let fresh = Label((self.context.code.label_count() + sites.len()) as u32);
                *sites.entry(site).or_insert(fresh)
            }),
        };
        let blocks = self.blocks.iter().map(|block| {
            let change = match &block.entry {
                None => Change::Remove,
                Some(frame) if block.is_target && !block.declared => {
                    let locals = frame.local_values().map(&mut state).collect();
                    let stack = frame.stack.iter().map(|value| state(&value.ty)).collect();
                    Change::AddFrame(Box::new(StackMap { locals, stack }))
                }
                Some(_) => Change::Keep,
            };
            (block.start, change)
        });
        Framing { blocks: blocks.collect(), sites }
    }
}

impl Framing {
    pub(crate) fn apply(self, code: &mut Code) {
        if self.blocks.iter().all(|(_, change)| matches!(change, Change::Keep)) {
            return;
        }
        self.sites.keys().for_each(|_| _ = code.new_label());
        let items = Vec::with_capacity(code.items.len() + self.blocks.len());
        let mut blocks = self.blocks.into_iter().peekable();
        let mut is_removed = false;
        for (at, item) in std::mem::replace(&mut code.items, items).into_iter().enumerate() {
            if let Some((_, change)) = blocks.next_if(|&(start, _)| start == at) {
                is_removed = matches!(change, Change::Remove);
                if let Change::AddFrame(map) = change {
                    code.items.push(Item::Frame(map));
                }
            }
            if let Item::Instruction(instruction) = &item {
                if is_removed {
                    // Its line number would otherwise pass to the next instruction that stays.
                    code.items.pop_if(|last| matches!(last, Item::Line(_)));
                    continue;
                }
                if instruction.opcode == crate::Opcode::New {
                    code.items.extend(self.sites.get(&at).copied().map(Item::Label));
                }
            }
            code.items.push(item);
        }
    }
}

impl Code {
    /// Drops the handlers that cover no instruction, which the JVM refuses.
    pub(crate) fn remove_idle_handlers(&mut self) {
        if !self.handlers.is_empty() {
            let positions = self.label_positions();
            self.handlers.retain(|handler| {
                positions[handler.start.index()] != positions[handler.end.index()]
            });
        }
    }
}
