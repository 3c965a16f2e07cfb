//! Escape analysis: an object that is only read, written and copied where it is made becomes a
//! local record, which `split-aggregates` and `promote-locals` then take out of memory.
//!
//! Nothing may pass the object or one of its places to another block's parameter. So when a loop
//! comes round to the `new` again, the previous object is dead, and one local serves them all.

use cranelift_entity::SecondaryMap;
use lectern_ir::{Function, Inst, Opcode, Type, Value};

use crate::edit::temporary;
use crate::pipeline::{Context, FunctionPass};

/// A larger object would swell the frame of a recursive function.
const MOST_BYTES: u64 = 256;

#[derive(Default)]
pub(crate) struct ReplaceObjects {
    objects: Vec<Value>,
    /// The places in the objects.
    parts: Vec<Value>,
    /// For an object and each place in it, that object.
    owners: SecondaryMap<Value, Option<Value>>,
    /// What first lets an object escape.
    escapes: SecondaryMap<Value, Option<Opcode>>,
    locals: SecondaryMap<Value, Option<Value>>,
}

impl FunctionPass for ReplaceObjects {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !function.values.values().any(|inst| inst.op == Opcode::New) {
            return;
        }
        cx.graph.require_cfg(function);
        self.survey(function, cx);
        self.locals.clear();
        for &object in &self.objects {
            let Inst { ty: Type::Ref(shape), pos, block, .. } = function[object] else { continue };
            if let Some(op) = self.escapes[object] {
                cx.notes.add(function, pos, || format!("this object escapes by a {}", op.name()));
                continue;
            }
            cx.notes.add(function, pos, || {
                "this object does not escape, so it is not allocated".into()
            });
            let local = temporary(function, shape);
            function.locals[local].declared_at = pos;
            let place = function.local_place(local);
            function[object] =
                Inst { pos, block, ..Inst::new(Opcode::Clear, Type::Void, &[place]) };
            self.locals[object] = Some(place);
            cx.request_follow_up();
        }
        for &part in &self.parts {
            match (function[part].op, self.locals[function[part].args[0]]) {
                (_, None) => {}
                (Opcode::Field, Some(place)) => function[part].args[0] = place,
                (Opcode::View, Some(place)) => function.replace(part, place),
                (_, Some(_)) => function[part].args.clear(),
            }
        }
    }
}

impl ReplaceObjects {
    /// Every value is seen before its uses, but for the parameters of blocks.
    fn survey(&mut self, function: &Function, cx: &Context) {
        self.objects.clear();
        self.parts.clear();
        self.owners.clear();
        self.escapes.clear();
        for &block in &cx.graph.cfg.order {
            for &value in &function[block].insts {
                let inst = &function[value];
                if let (Opcode::New, Type::Ref(shape)) = (inst.op, inst.ty)
                    && cx.decls.types.size_of(shape) <= MOST_BYTES
                    && cx.graph.cfg.protector(function, block).is_none()
                {
                    self.objects.push(value);
                    self.owners[value] = Some(value);
                }
                for (index, &arg) in inst.args.iter().enumerate() {
                    self.see_use(function, value, index, arg);
                }
            }
            for &arg in function[block].edges.iter().flat_map(|edge| &edge.args) {
                if let Some(object) = self.owners[arg] {
                    self.escapes[object].get_or_insert(Opcode::Jump);
                }
            }
        }
    }

    fn see_use(&mut self, function: &Function, user: Value, index: usize, used: Value) {
        let Some(object) = self.owners[used] else { return };
        let Inst { op, ty, .. } = function[user];
        let is_whole =
            |ty| matches!((ty, function[object].ty), (Type::Place(a), Type::Ref(b)) if a == b);
        match op {
            Opcode::Load | Opcode::Copy | Opcode::Clear => {}
            Opcode::Store if index == 0 => {}
            Opcode::Bind => self.parts.push(user),
            // A local has no view as its ancestor.
            Opcode::Field | Opcode::View if op == Opcode::Field || is_whole(ty) => {
                self.parts.push(user);
                self.owners[user] = Some(object);
            }
            _ => _ = self.escapes[object].get_or_insert(op),
        }
    }
}
