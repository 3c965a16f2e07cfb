//! How values are represented, converted and tested.
//!
//! | Kind | Where the kind is certain | As an `any` |
//! |---|---|---|
//! | fixnum | `i64`, times 8, so that the IR's overflow is the fixnum's | the integer |
//! | flonum | `f64` | a record |
//! | boolean | `bool` | a byte-string constant, as are void and the end of file |
//! | character | `i32` | a record, the only one with its code |
//! | `()` | | null |
//! | symbol | | its bytes, the only ones with that content |
//! | string, vector | | a vector of `i32`, of `any` |

use lectern_ir::{Cond, Field, Opcode, Record, Shape, ShapeKind, Type, Types, Value};

use super::{Helper, Lowerer};
use crate::kinds::{Kinds, Sort};
use crate::primitives::Sequence;
use crate::program::Constant;

/// The bits by which a fixnum is shifted in an `i64`.
pub(super) const SCALE: i32 = 3;

/// The constants that are byte strings. No symbol is among them, since they are not UTF-8.
const MARKS: [(Kinds, &[u8]); 5] = [
    (Kinds::FALSE, b"\xff#f"),
    (Kinds::TRUE, b"\xff#t"),
    (Kinds::VOID, b"\xffvoid"),
    (Kinds::EOF, b"\xffeof"),
    (Kinds::UNASSIGNED, b"\xffunassigned"),
];

/// A value with the kinds that it may have. If they leave no choice of value, `ir` means nothing.
#[derive(Clone, Copy)]
pub(super) struct Val {
    pub ir: Value,
    pub kinds: Kinds,
}

impl Val {
    /// A value that its kind tells, or with no kind the value of what never returns.
    pub(super) fn only(kinds: Kinds) -> Val {
        Val { ir: Value::default(), kinds }
    }

    pub(super) fn is_only(self) -> bool {
        self.kinds.is_empty()
            || self.kinds == Kinds::NULL
            || MARKS.iter().any(|&(kind, _)| kind == self.kinds)
    }

    pub(super) fn narrowed(self, kinds: Kinds) -> Val {
        Val { kinds: self.kinds & kinds, ..self }
    }
}

pub(super) fn representation(kinds: Kinds) -> Type {
    match kinds {
        Kinds::FIXNUM => Type::I64,
        Kinds::FLONUM => Type::F64,
        Kinds::CHAR => Type::I32,
        Kinds::BOOLEAN | Kinds::TRUE | Kinds::FALSE => Type::Bool,
        _ => Type::Any,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shapes {
    pub pair: Record,
    /// The car and the cdr.
    pub parts: [Field; 2],
    pub procedure: Record,
    /// The parent of every record type.
    pub record: Record,
    flonum: Field,
    char: Field,
    sequences: [Shape; 3],
}

impl Shapes {
    pub(super) fn declare(types: &mut Types) -> Shapes {
        let [pair, flonum, char, procedure, record] =
            ["pair", "flonum", "char", "procedure", "any-record"]
                .map(|name| types.add_record(name, None));
        Shapes {
            pair,
            parts: ["car", "cdr"].map(|name| types.add_field(pair, name, Shape::ANY)),
            procedure,
            record,
            flonum: types.add_field(flonum, "value", Shape::F64),
            char: types.add_field(char, "code", Shape::I32),
            sequences: [Shape::ANY, Shape::I32, Shape::I8]
                .map(|element| types.shape(ShapeKind::Vector(element))),
        }
    }

    pub(super) fn of(&self, sequence: Sequence) -> Shape {
        self.sequences[sequence as usize]
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn constant(&mut self, constant: Constant) -> Val {
        let ir = match constant {
            Constant::Fixnum(value) => self.fixnum(value),
            Constant::Flonum(value) => self.b.f64(value),
            Constant::Char(character) => self.b.i32(character as i32),
            Constant::Symbol(symbol) => self.symbol(symbol.text.as_bytes()),
            Constant::Only(kind) => return Val::only(kind),
        };
        Val { ir, kinds: constant.kinds() }
    }

    pub(super) fn fixnum(&mut self, value: i64) -> Value {
        self.b.int(Type::I64, value << SCALE)
    }

    pub(super) fn symbol(&mut self, text: &[u8]) -> Value {
        let bytes = self.b.bytes(text);
        self.erased(bytes)
    }

    /// A reference as an `any`.
    pub(super) fn erased(&mut self, reference: Value) -> Value {
        self.b.op(Opcode::Box, Type::Any, &[reference])
    }

    /// The reference in a value that is known to have this shape.
    pub(super) fn object(&mut self, value: Val, shape: Shape) -> Value {
        let any = self.convert(value, Type::Any);
        self.b.op(Opcode::Unbox, Type::Ref(shape), &[any])
    }

    pub(super) fn load_field(&mut self, object: Value, field: Field) -> Value {
        let place = self.b.field(object, field);
        self.b.load(place)
    }

    pub(super) fn store_field(&mut self, object: Value, field: Field, value: Value) {
        let place = self.b.field(object, field);
        self.b.store(place, value);
    }

    pub(super) fn new_object(
        &mut self,
        record: Record,
        fields: &[Field],
        values: &[Value],
    ) -> Value {
        let object = self.b.new_record(record);
        fields
            .iter()
            .zip(values)
            .for_each(|(&field, &value)| self.store_field(object, field, value));
        object
    }

    /// The fixnum for an `i64` or an `i32` that fits one.
    pub(super) fn scaled(&mut self, integer: Value) -> Value {
        let is_narrow = self.b.type_of(integer) == Type::I32;
        let wide = if is_narrow { self.b.op(Opcode::Sext, Type::I64, &[integer]) } else { integer };
        let scale = self.b.i32(SCALE);
        self.b.binary(Opcode::Shl, wide, scale)
    }

    /// The integer of this type that a fixnum stands for.
    pub(super) fn unscaled(&mut self, fixnum: Value, ty: Type) -> Value {
        if let Some(bits) = self.b.body().bits_of(fixnum) {
            return self.b.int(ty, bits >> SCALE);
        }
        let scale = self.b.i32(SCALE);
        let wide = self.b.binary(Opcode::SarExact, fixnum, scale);
        if ty == Type::I32 { self.b.op(Opcode::Trunc, ty, &[wide]) } else { wide }
    }

    /// The value's kinds must allow the representation, unless this code never runs.
    pub(super) fn convert(&mut self, value: Val, to: Type) -> Value {
        if value.is_only() {
            return match MARKS.iter().find(|&&(kind, _)| kind == value.kinds) {
                Some((_, bytes)) if to == Type::Any => self.symbol(bytes),
                _ => self.b.int(to, (value.kinds == Kinds::TRUE).into()),
            };
        }
        let (ir, Shapes { flonum, char, .. }) = (value.ir, self.shapes);
        match (self.b.type_of(ir), to) {
            (from, _) if from == to => ir,
            (Type::I64, Type::Any) => {
                let integer = self.unscaled(ir, Type::I64);
                self.b.op(Opcode::Box, to, &[integer])
            }
            (Type::F64, Type::Any) => {
                let object = self.new_object(self.owner(flonum), &[flonum], &[ir]);
                self.erased(object)
            }
            (Type::Bool, Type::Any) => {
                let [yes, no] =
                    [Kinds::TRUE, Kinds::FALSE].map(|kind| self.convert(Val::only(kind), to));
                self.b.op(Opcode::Select, to, &[ir, yes, no])
            }
            (Type::I32, Type::Any) => {
                let function = self.helper(
                    Helper::Char,
                    "char of code",
                    (&[Type::I32], to),
                    Self::intern_char,
                );
                self.b.call(function, &[ir])
            }
            (Type::Any, Type::I64) => {
                let integer = self.b.op(Opcode::Unbox, to, &[ir]);
                self.scaled(integer)
            }
            (Type::Any, Type::Bool) => self.has_kind(value, !Kinds::FALSE),
            (Type::Any, Type::F64 | Type::I32) => {
                let field = if to == Type::F64 { flonum } else { char };
                let object = self.object(value, self.shape_of(self.owner(field)));
                self.load_field(object, field)
            }
            _ => self.b.int(to, 0),
        }
    }

    fn owner(&self, field: Field) -> Record {
        self.b.module.decls.types.fields[field].owner
    }

    /// Finds the record of a character in a table, which grows to hold it.
    fn intern_char(&mut self, params: &[Value]) {
        let (code, vector) = (params[0], Type::Ref(self.shapes.of(Sequence::Vector)));
        let shape = self.b.types().scalar(vector);
        let [table, room] = [("chars", shape), ("char-room", Shape::I32)].map(|(name, shape)| {
            let global = self.b.module.decls.declare_global(name, shape);
            self.b.global(global)
        });
        let (old, old_room) = (self.b.load(table), self.b.load(room));
        let has_room = self.b.compare(Cond::Lt, code, old_room);
        let table = self.choose(
            has_room,
            vector,
            |_| old,
            |this| {
                let (zero, least) = (this.b.i32(0), this.b.i32(128));
                let double = this.b.binary(Opcode::Add, code, code);
                let length = this.b.binary(Opcode::Add, double, least);
                let new = this.b.op(Opcode::NewVector, vector, &[length]);
                this.b.store(table, new);
                this.b.store(room, length);
                let has_old = this.b.compare(Cond::Ne, old_room, zero);
                let copy = |this: &mut Self| {
                    let (to, from) = (this.b.view(new), this.b.view(old));
                    let to = this.b.op(Opcode::Subslice, this.b.type_of(to), &[to, zero, old_room]);
                    this.b.copy(to, from);
                    new
                };
                this.choose(has_old, vector, copy, |_| new)
            },
        );
        let entry = self.b.element(table, code);
        let known = Val { ir: self.b.load(entry), kinds: Kinds::CHAR | Kinds::NULL };
        let is_known = self.has_kind(known, Kinds::CHAR);
        self.leave_if(is_known, |this| this.b.ret(Some(known.ir)));
        let object = self.new_object(self.owner(self.shapes.char), &[self.shapes.char], &[code]);
        let (character, entry) = (self.erased(object), self.b.element(table, code));
        self.b.store(entry, character);
        self.b.ret(Some(character));
    }

    // Tests.

    pub(super) fn is(&mut self, value: Val, sort: Sort) -> Value {
        match sort {
            Sort::Record(record) if value.kinds.meets(Kinds::LATE_RECORDS) => {
                let class = self.record_class(record).record;
                self.b.is_instance(value.ir, self.shape_of(class))
            }
            Sort::AnyRecord if value.kinds.meets(Kinds::RECORDS) => {
                self.b.is_instance(value.ir, self.shape_of(self.shapes.record))
            }
            _ => self.has_kind(value, sort.kinds()),
        }
    }

    /// Tests for the wanted kinds or for the others, whichever is cheaper.
    pub(super) fn has_kind(&mut self, value: Val, wanted: Kinds) -> Value {
        let (present, others) = (value.kinds & wanted, value.kinds & !wanted);
        if present.is_empty() || others.is_empty() {
            return self.b.bool(others.is_empty());
        }
        let is_boolean = self.b.type_of(value.ir) == Type::Bool;
        if is_boolean && present == Kinds::TRUE {
            return value.ir;
        }
        if !is_boolean && test_cost(present, value.kinds) <= test_cost(others, value.kinds) {
            return self.is_any_of(value, present);
        }
        let is_other = if is_boolean { value.ir } else { self.is_any_of(value, others) };
        self.b.not(is_other)
    }

    fn is_any_of(&mut self, value: Val, kinds: Kinds) -> Value {
        let mut any = None;
        for kind in kinds.each() {
            let test = self.is_kind(value, kind);
            any = Some(any.map_or(test, |earlier| self.b.binary(Opcode::Or, earlier, test)));
        }
        any.expect("there is a kind")
    }

    fn is_kind(&mut self, value: Val, kind: Kinds) -> Value {
        let record = match kind {
            Kinds::FIXNUM => return self.b.op(Opcode::IsInt, Type::Bool, &[value.ir]),
            Kinds::VECTOR => return self.b.is_instance(value.ir, self.shapes.of(Sequence::Vector)),
            Kinds::STRING => return self.b.is_instance(value.ir, self.shapes.of(Sequence::String)),
            Kinds::SYMBOL => {
                let is_bytes = self.b.is_instance(value.ir, Shape::BYTES);
                return MARKS.iter().filter(|(mark, _)| value.kinds.meets(*mark)).fold(
                    is_bytes,
                    |so_far, (_, mark)| {
                        let mark = self.symbol(mark);
                        let differs = self.b.compare(Cond::Ne, value.ir, mark);
                        self.b.binary(Opcode::And, so_far, differs)
                    },
                );
            }
            _ if Val::only(kind).is_only() => {
                let constant = self.convert(Val::only(kind), Type::Any);
                return self.b.compare(Cond::Eq, value.ir, constant);
            }
            Kinds::PAIR => self.shapes.pair,
            Kinds::FLONUM => self.owner(self.shapes.flonum),
            Kinds::CHAR => self.owner(self.shapes.char),
            Kinds::PROCEDURE => self.shapes.procedure,
            _ => self.record_class(kind.record_type()).record,
        };
        self.b.is_instance(value.ir, self.shape_of(record))
    }

    /// `eq?`, or with `by_value` `eqv?`.
    pub(super) fn same(&mut self, left: Val, right: Val, by_value: bool) -> Value {
        let shared = left.kinds & right.kinds;
        let certain = [(left, right), (right, left)].into_iter().find(|(one, _)| {
            one.is_only() || matches!(one.kinds, Kinds::CHAR | Kinds::FLONUM) || shared.is_empty()
        });
        match certain {
            _ if shared.is_empty() => self.b.bool(false),
            Some((one, other)) if one.is_only() => self.has_kind(other, one.kinds),
            Some((one, other)) => self.same_contents(one, other, one.kinds),
            None if by_value && shared.meets(Kinds::FLONUM) => {
                let function = self.helper(
                    Helper::Eqv,
                    "eqv?",
                    (&[Type::Any; 2], Type::Bool),
                    |this, params| {
                        let [left, right] =
                            [0, 1].map(|index| Val { ir: params[index], kinds: Kinds::ALL });
                        let is_flonum = this.has_kind(left, Kinds::FLONUM);
                        let compare =
                            |this: &mut Self| this.same_contents(left, right, Kinds::FLONUM);
                        let same = this.choose(is_flonum, Type::Bool, compare, |this| {
                            this.same(left, right, false)
                        });
                        this.b.ret(Some(same));
                    },
                );
                self.b.call(function, &[left.ir, right.ir])
            }
            None => {
                let is_plain = self.b.type_of(left.ir) == self.b.type_of(right.ir);
                let ty = if is_plain { self.b.type_of(left.ir) } else { Type::Any };
                let (left, right) = (self.convert(left, ty), self.convert(right, ty));
                self.b.compare(Cond::Eq, left, right)
            }
        }
    }

    /// Compares a character or a flonum with any value, and boxes neither.
    fn same_contents(&mut self, one: Val, other: Val, kind: Kinds) -> Value {
        let compare = |this: &mut Self| {
            let [one, other] = [one, other].map(|value| {
                let contents = this.convert(value.narrowed(kind), representation(kind));
                if kind == Kinds::CHAR {
                    contents
                } else {
                    this.b.op(Opcode::Bitcast, Type::I64, &[contents])
                }
            });
            this.b.compare(Cond::Eq, one, other)
        };
        if other.kinds == kind {
            return compare(self);
        }
        let is_alike = self.has_kind(other, kind);
        self.choose(is_alike, Type::Bool, compare, |this| this.b.bool(false))
    }
}

/// Roughly the instructions that it takes to tell some kinds from the other possible ones.
fn test_cost(kinds: Kinds, possible: Kinds) -> usize {
    let cost = |kind: Kinds| match kind {
        Kinds::NULL => 1,
        Kinds::FIXNUM | Kinds::PAIR => 2,
        Kinds::SYMBOL => 5 + 2 * MARKS.iter().filter(|(mark, _)| possible.meets(*mark)).count(),
        Kinds::LATE_RECORDS => 1000,
        _ if Val::only(kind).is_only() => 2,
        _ => 5,
    };
    kinds.each().map(cost).sum()
}
