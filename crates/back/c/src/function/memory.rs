//! Places, slices and allocation, as expressions.

use lectern_ir::{Inst, Opcode, ShapeKind, Type, Value};

use super::Translator;
use crate::Need;
use crate::adapters::Callee;
use crate::expr::{Expr, Level};
use crate::names::BASE;

/// An ancestor further up than this is reached by a cast, and not by its members' names.
const MOST_BASES: usize = 2;

/// A place is had in whichever form comes first, so that no `*&` is ever written.
enum Place {
    Object(Expr),
    Pointer(Expr),
}

impl Translator<'_> {
    fn place(&mut self, value: Value) -> Place {
        use Opcode::*;
        match self.inline_op(value) {
            Some(Global | Local | Field | Element) => {
                Place::Object(self.computed_object(&self.body[value]))
            }
            Some(Const) => {
                Place::Pointer(self.value(value).cast(&self.writer.type_name(self.body[value].ty)))
            }
            _ => Place::Pointer(self.value(value)),
        }
    }

    /// What is assigned to, to store in a place.
    pub(super) fn object(&mut self, place: Value) -> Expr {
        match self.place(place) {
            Place::Object(object) => object,
            Place::Pointer(pointer) => pointer.prefixed("*"),
        }
    }

    fn computed_object(&mut self, inst: &Inst) -> Expr {
        match inst.op {
            Opcode::Global => {
                self.writer.needs.insert(Need::Global(inst.handle()));
                Expr::word(&self.program.names.globals[inst.handle()])
            }
            Opcode::Local => self.read(self.variables.of_local[inst.handle()].expect("it is used")),
            Opcode::Field => self.field(inst),
            _ => self.elements(inst.args[0]).suffixed(&format!("[{}]", self.value(inst.args[1]))),
        }
    }

    fn field(&mut self, inst: &Inst) -> Expr {
        let (types, field) = (&self.program.decls.types, inst.handle());
        let (owner, name) = (types.fields[field].owner, &self.program.names.fields[field]);
        let record = types.record_of(self.body[inst.args[0]].ty);
        let bases = std::iter::successors(record, |&record| self.program.base_of(record));
        let bases = bases.take(MOST_BASES + 1).position(|record| record == owner);
        self.writer.needs.insert(Need::Fields(owner));
        record.inspect(|&record| _ = self.writer.needs.insert(Need::Fields(record)));
        let Some(bases) = bases else {
            let part = self.value(inst.args[0]).cast(&format!("{} *", self.writer.record(owner)));
            return part.suffixed(&format!("->{name}"));
        };
        let path = format!("{BASE}.").repeat(bases) + name;
        match self.place(inst.args[0]) {
            Place::Object(object) => object.suffixed(&format!(".{path}")),
            Place::Pointer(pointer) => pointer.suffixed(&format!("->{path}")),
        }
    }

    /// The address of the first element of a slice, an array or a vector.
    pub(super) fn elements(&mut self, array: Value) -> Expr {
        let inst = &self.body[array];
        match (self.inline_op(array), inst.ty) {
            (Some(Opcode::View | Opcode::Subslice), _) => self.computed_elements(inst),
            (_, Type::Slice(_)) => self.value(array).suffixed(".at"),
            // An array stands for the address of its first element.
            _ => match self.place(array) {
                Place::Object(address) | Place::Pointer(address) => address,
            },
        }
    }

    fn computed_elements(&mut self, slice: &Inst) -> Expr {
        let whole = self.elements(slice.args[0]);
        match slice.args.get(1).filter(|&&start| self.body.bits_of(start) != Some(0)) {
            Some(&start) => whole.binary("+", &self.value(start)),
            None => whole,
        }
    }

    pub(super) fn length(&mut self, array: Value) -> Expr {
        let inst = &self.body[array];
        match (self.inline_op(array), inst.ty) {
            (Some(Opcode::View | Opcode::Subslice), _) => self.computed_length(inst),
            (_, Type::Place(shape)) => match self.program.decls.types[shape] {
                ShapeKind::Array(_, length) => Expr::word(length.to_string()),
                _ => unreachable!("only an array's place has a length"),
            },
            (_, Type::Slice(_)) => self.value(array).suffixed(".length"),
            _ => {
                let vector = self.value(array);
                self.helper("rt_length", [vector])
            }
        }
    }

    fn computed_length(&mut self, slice: &Inst) -> Expr {
        match slice.args.get(2) {
            Some(&length) => self.signed(length),
            None => self.length(slice.args[0]),
        }
    }

    pub(super) fn memory_operation(&mut self, value: Value) -> Expr {
        use Opcode::*;
        let (inst, types) = (&self.body[value], &self.program.decls.types);
        match (inst.op, inst.ty) {
            (Global | Local | Field | Element, _) if types.element_of(inst.ty).is_some() => {
                self.computed_object(inst)
            }
            (Global | Local | Field | Element, _) => self.computed_object(inst).prefixed("&"),
            (Load, _) => self.object(inst.args[0]),
            (Length, _) => self.length(inst.args[0]),
            (View, Type::Place(shape)) if self.body[inst.args[0]].ty == Type::Ref(shape) => {
                self.value(inst.args[0])
            }
            (View, Type::Place(_)) => {
                self.value(inst.args[0]).cast(&self.writer.type_name(inst.ty))
            }
            (View | Subslice, _) => {
                let (at, length) = (self.computed_elements(inst), self.computed_length(inst));
                self.slice(inst.ty, at, length)
            }
            (StackMark, _) => Expr::word(self.writer.support("rt_stack_mark")),
            (New, Type::Ref(shape)) => {
                let has_header =
                    self.program.survey.needs_classes && !self.program.is_tagged(shape);
                let mut args = vec![self.writer.size_of(shape)];
                args.extend(has_header.then(|| self.writer.class(shape)));
                self.allocation(
                    value,
                    if has_header { Callee::New } else { Callee::Allocate },
                    args,
                )
            }
            (NewVector | StackArray, _) => {
                let element = types.element_of(inst.ty).expect("it has elements");
                let has_pointers = Expr::word(types.holds_traced(element).to_string());
                let mut args =
                    vec![self.value(inst.args[0]), self.writer.size_of(element), has_pointers];
                if let Type::Ref(shape) = inst.ty {
                    args.push(self.writer.class(shape));
                    return self.allocation(value, Callee::NewVector, args);
                }
                let (at, length) =
                    (self.allocation(value, Callee::StackArray, args), self.signed(inst.args[0]));
                self.slice(inst.ty, at, length)
            }
            (op, _) => unreachable!("typed code whose functions are lifted has no `{}`", op.name()),
        }
    }

    fn slice(&mut self, ty: Type, at: Expr, length: Expr) -> Expr {
        Expr::new(format!("({}){{{at}, {length}}}", self.writer.type_name(ty)), Level::Postfix)
    }

    fn allocation(&mut self, value: Value, allocator: Callee, mut args: Vec<Expr>) -> Expr {
        let Inst { ty, pos, .. } = self.body[value];
        args.push(Expr::word(pos.line.to_string()));
        let call = self.call(value, allocator, args);
        // An assignment converts `void *` by itself.
        let needs_type = matches!(ty, Type::Ref(_)) && self.inline_op(value).is_some();
        if needs_type { call.cast(&self.writer.type_name(ty)) } else { call }
    }
}
