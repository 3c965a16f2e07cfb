//! The constant data: strings, dispatch tables, and the tables of classes and call sites.

use std::ops::Range;

use lectern_ir::{Bytes, Method, Objects, Opcode, Record, Shape, ShapeKind, Type, Types};
use lectern_machine::{Kind, Loc};
use lectern_runtime::abi;

use super::Linker;
use crate::Compiled;

/// With more than this, a frame's locals get a layout of their own that all its sites refer to.
const MOST_RUNS_REPEATED: usize = 4;

impl Linker<'_> {
    /// The address that a constant of the IR stands for.
    pub(super) fn add_constant(&mut self, op: Opcode, index: u32) -> u32 {
        let (types, objects) = (&self.decls.types, &self.program.objects);
        match op {
            Opcode::Bytes => {
                let text = &self.decls.bytes[Bytes::from_u32(index)];
                let address =
                    self.add_words([objects.header(Shape::BYTES) as u32, text.len() as u32]);
                self.bytes.extend(text);
                address
            }
            Opcode::Methods => {
                let method = Method::from_u32(index);
                let owner = &types.records[types.methods[method].owner];
                let classes = if owner.is_interface {
                    objects.classes.all()
                } else {
                    objects.classes.range(owner.shape)
                };
                self.add_table(classes, |this, record| {
                    types
                        .implementation(record, method)
                        .map_or(0, |function| this.functions[function])
                })
            }
            Opcode::Members => {
                let ShapeKind::Record(interface) = types[Shape::from_u32(index)] else {
                    unreachable!("verified")
                };
                self.add_table(objects.classes.all(), |_, record| {
                    types.inherits(record, interface).into()
                })
            }
            _ => self.layout_of(Shape::from_u32(index)),
        }
    }

    /// A table with an entry for some classes, whose address is such that a header indexes it.
    fn add_table(&mut self, classes: Range<u32>, entry: impl Fn(&Self, Record) -> u32) -> u32 {
        let entries = classes.clone().flat_map(|class| {
            match self.decls.types[self.program.objects.classes.shape(class)] {
                ShapeKind::Record(record) => [entry(self, record), 0],
                _ => [0, 0],
            }
        });
        self.add_words(entries.collect::<Vec<_>>()) - Objects::header_of(classes.start) as u32
    }

    pub(super) fn add_classes(&mut self) -> u32 {
        let (types, objects) = (&self.decls.types, &self.program.objects);
        let classes: Vec<abi::Class> = (objects
            .classes
            .all()
            .map(|class| objects.classes.shape(class)))
        .map(|shape| match types[shape] {
            ShapeKind::Vector(element) => abi::Class { size: 0, layout: self.layout_of(element) },
            _ => abi::Class {
                size: objects.size(types, shape) as u32
                    + if holds_text(types, shape) { abi::HOLDS_TEXT } else { 0 },
                layout: self.layout_of(shape),
            },
        })
        .collect();
        self.add_words(classes.into_iter().flat_map(abi::Class::words))
            - Objects::header_of(1) as u32
    }

    /// Gives the hash table's address and mask.
    pub(super) fn add_sites(&mut self, functions: &[Compiled]) -> (u32, u32) {
        let count: usize = functions.iter().map(|function| function.frame.sites.len()).sum();
        let mut table = vec![abi::Site::default(); (count * 3 / 2 + 1).next_power_of_two()];
        let mask = table.len() - 1;
        for Compiled { id, code, frame, .. } in
            functions.iter().filter(|function| !function.frame.sites.is_empty())
        {
            let (start, mut locals) = (self.functions[*id], self.runs_of(&frame.traced_locals));
            if locals.len() > MOST_RUNS_REPEATED {
                locals = vec![abi::Run { offset: 0, count: 1, kind: self.add_layout(0, locals) }];
            }
            let address = |label: crate::asm::Label| start + code.offsets[label.0 as usize];
            for site in &frame.sites {
                let (mut runs, mut registers) = (locals.clone(), 0);
                for root in &site.roots {
                    let kind = if root.kind == Kind::Ref { abi::ANY } else { abi::INTERIOR };
                    match root.loc {
                        Loc::Slot(slot) => runs.push(abi::Run { offset: slot * 8, count: 1, kind }),
                        Loc::Reg(reg) => {
                            registers |= 1 << reg.0 << if kind == abi::ANY { 0 } else { 16 }
                        }
                        Loc::Const(_) => {}
                    }
                }
                let (return_address, handler) =
                    (address(site.after), site.handler.map_or(0, address));
                let layout = self.add_layout(0, runs);
                let mut probes =
                    (abi::site_hash(return_address) as usize..).map(|index| index & mask);
                let free =
                    probes.find(|&index| table[index].return_address == 0).expect("there is room");
                table[free] = abi::Site {
                    return_address,
                    frame_size: frame.size,
                    handler,
                    catches: site.catches,
                    layout,
                    registers,
                };
            }
        }
        (self.add_words(table.into_iter().flat_map(abi::Site::words)), mask as u32)
    }
}

fn holds_text(types: &Types, shape: Shape) -> bool {
    let ShapeKind::Record(record) = types[shape] else { return false };
    let mut fields = types.ancestry(record).flat_map(|record| &types.records[record].fields);
    let first = fields.find(|&&field| types.fields[field].offset == 0);
    first.is_some_and(|&field| {
        matches!(types[types.fields[field].shape], ShapeKind::Scalar(Type::Ref(vector))
            if matches!(types[vector], ShapeKind::Vector(element) if !types.holds_traced(element)))
    })
}
