//! Scalar replacement: gives each field of a local record, and each element of a small local
//! array, a local of its own, which `promote-locals` may then take out of memory.
//!
//! The whole must only be projected, cleared and copied. The place of a part may go anywhere, since
//! no place leads from a part to its siblings.

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::{Field, Function, Inst, Local, Opcode, Shape, ShapeKind, Type, Types, Value};
use smallvec::SmallVec;

use crate::edit::{Emitter, local_of, temporary};
use crate::pipeline::{Context, FunctionPass};

/// An array with more elements stays whole, as does a copied record with more fields.
const MOST_PARTS: usize = 16;
const MOST_BYTE_PARTS: usize = 4;
/// Each round takes aggregates apart by one level.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Field(Field),
    Element(u32),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Fate {
    #[default]
    Unused,
    Splittable,
    Whole,
    /// Its parts are consecutive locals, from this one on.
    Split(Local),
}

#[derive(Default)]
pub(crate) struct Split {
    fates: SecondaryMap<Local, Fate>,
    old: Vec<Value>,
}

impl FunctionPass for Split {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        let types = &cx.decls.types;
        let mut fresh = 0;
        for _ in 0..ROUNDS {
            let mut locals = function.locals.values().skip(fresh);
            if !locals.any(|local| is_splittable(types, local.shape)) {
                return;
            }
            fresh = function.locals.len();
            cx.graph.require_cfg(function);
            self.survey(function, cx);
            if !self.declare_parts(function, cx) {
                return;
            }
            for &block in &cx.graph.cfg.order {
                self.old.append(&mut function[block].insts);
                let mut insts = std::mem::take(&mut function[block].insts);
                for &inst in &self.old {
                    function.resolve_args(inst);
                    self.rewrite(inst, &mut Emitter::at(function, inst, &mut insts), types);
                }
                self.old.clear();
                function[block].insts = insts;
            }
            function.sweep();
        }
    }
}

impl Split {
    fn survey(&mut self, function: &Function, cx: &Context) {
        self.fates.clear();
        let mut note_use = |local: Local, allows_split: bool| {
            let fate = &mut self.fates[local];
            *fate =
                if allows_split && *fate != Fate::Whole { Fate::Splittable } else { Fate::Whole };
        };
        for block in cx.graph.cfg.order.iter().map(|&block| &function[block]) {
            for inst in block.insts.iter().map(|&inst| &function[inst]) {
                for local in inst.args.iter().filter_map(|&arg| local_of(function, arg)) {
                    let shape = function.locals[local].shape;
                    note_use(local, allows_split(function, inst, shape, &cx.decls.types));
                }
            }
            let passed = block.edges.iter().flat_map(|edge| &edge.args);
            passed
                .filter_map(|&arg| local_of(function, arg))
                .for_each(|local| note_use(local, false));
        }
    }

    fn declare_parts(&mut self, function: &mut Function, cx: &mut Context) -> bool {
        let (types, count) = (&cx.decls.types, function.locals.len());
        for local in function.locals.keys() {
            if self.fates[local] != Fate::Splittable
                || !is_splittable(types, function.locals[local].shape)
            {
                continue;
            }
            let whole = function.locals[local].clone();
            self.fates[local] = Fate::Split(function.locals.next_key());
            for (part, shape) in parts(types, whole.shape) {
                let name = match part {
                    _ if whole.name.is_empty() => String::new(),
                    Part::Field(field) => format!("{}.{}", whole.name, types.fields[field].name),
                    Part::Element(index) => format!("{}[{index}]", whole.name),
                };
                let offset = match part {
                    Part::Field(field) => types.fields[field].offset,
                    Part::Element(index) => u64::from(index) * types.size_of(shape),
                };
                let part = temporary(function, shape);
                function.locals[part].debug.within =
                    whole.debug.is_followed().then_some((local, offset as u32));
                (function.locals[part].name, function.locals[part].declared_at) =
                    (name, whole.declared_at);
            }
            let name = if whole.name.is_empty() { "a temporary" } else { &whole.name };
            cx.notes.add(function, whole.declared_at, || format!("split {name} into its parts"));
        }
        function.locals.len() > count
    }

    fn first_part(&self, function: &Function, whole: Value) -> Option<Local> {
        match self.fates[local_of(function, whole)?] {
            Fate::Split(first) => Some(first),
            _ => None,
        }
    }

    fn rewrite(&self, inst: Value, out: &mut Emitter, types: &Types) {
        let is_split = |&arg: &Value| self.first_part(out.function, arg).is_some();
        if !out.function[inst].args.iter().any(is_split) {
            return out.insts.push(inst);
        }
        let data = out.function[inst].clone();
        let Type::Place(whole) = out.ty(data.args[0]) else {
            unreachable!("it is or matches a local")
        };
        let selected = match data.op {
            Opcode::Field => Some(Part::Field(data.handle())),
            Opcode::Element => Some(Part::Element(out.function[data.args[1]].imm as u32)),
            _ => None,
        };
        for (index, (part, shape)) in parts(types, whole).into_iter().enumerate() {
            if selected.is_some_and(|selected| selected != part) {
                continue;
            }
            let place = self.place_of(out, data.args[0], index, part, shape);
            match (data.op, types.loaded_type(shape)) {
                (Opcode::Field | Opcode::Element, _) => return out.function.replace(inst, place),
                (Opcode::Clear, None) => _ = out.op(Opcode::Clear, Type::Void, &[place]),
                // A cleared place leads nowhere, so nothing reads it before it is set.
                (Opcode::Clear, Some(ty)) if ty.is_borrowed() => {}
                (Opcode::Clear, Some(ty)) => {
                    let zero = out.function.number(ty, 0);
                    out.store(place, zero);
                }
                (_, loaded) => {
                    let source = self.place_of(out, data.args[1], index, part, shape);
                    let (op, value) = match loaded {
                        Some(ty) => (Opcode::Store, out.op(Opcode::Load, ty, &[source])),
                        None => (Opcode::Copy, source),
                    };
                    out.op(op, Type::Void, &[place, value]);
                }
            }
        }
        out.function.remove(inst);
    }

    fn place_of(
        &self,
        out: &mut Emitter,
        whole: Value,
        index: usize,
        part: Part,
        shape: Shape,
    ) -> Value {
        if let Some(first) = self.first_part(out.function, whole) {
            return out.function.local_place(Local::new(first.index() + index));
        }
        match part {
            Part::Field(field) => {
                out.emit(Inst::new(Opcode::Field, Type::Place(shape), &[whole]).with_handle(field))
            }
            Part::Element(index) => {
                let index = out.function.number(Type::I32, index.into());
                out.op(Opcode::Element, Type::Place(shape), &[whole, index])
            }
        }
    }
}

fn is_splittable(types: &Types, shape: Shape) -> bool {
    match types[shape] {
        // A string is cheaper to copy in words than byte by byte.
        ShapeKind::Array(element, length) => {
            let most = if types.size_of(element) == 1 { MOST_BYTE_PARTS } else { MOST_PARTS };
            (1..=most).contains(&(length as usize))
        }
        ShapeKind::Record(_) => types.size_of(shape) > 0,
        _ => false,
    }
}

fn allows_split(function: &Function, user: &Inst, whole: Shape, types: &Types) -> bool {
    match (user.op, types[whole]) {
        (Opcode::Field | Opcode::Clear, _) => true,
        (Opcode::Element, ShapeKind::Array(_, length)) => {
            function.bits_of(user.args[1]).is_some_and(|index| (0..length.into()).contains(&index))
        }
        (Opcode::Copy, _) => {
            is_splittable(types, whole)
                && !types.holds_borrowed(whole)
                && parts(types, whole).len() <= MOST_PARTS
        }
        _ => false,
    }
}

fn parts(types: &Types, whole: Shape) -> SmallVec<[(Part, Shape); MOST_PARTS]> {
    match types[whole] {
        ShapeKind::Array(element, length) => {
            (0..length).map(|index| (Part::Element(index), element)).collect()
        }
        ShapeKind::Record(record) => {
            let fields = types.ancestry(record).flat_map(|record| &types.records[record].fields);
            fields.map(|&field| (Part::Field(field), types.fields[field].shape)).collect()
        }
        _ => SmallVec::new(),
    }
}
