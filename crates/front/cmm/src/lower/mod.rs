//! A checked tree to typed IR. Every variable lives in a local or a global, in source order.

mod aggregates;
mod expressions;
mod functions;
mod places;
mod statements;
mod strings;
mod variables;

use cranelift_entity::SecondaryMap;
use lectern_ir::debug::Member;
use lectern_ir::{
    Args, Block, Builder, Cond, Failure, Field, FuncId, Global, Local, Module, Opcode, Shape,
    ShapeKind, Type, Value,
};
use lectern_source::{SourceFile, Span};
use rustc_hash::FxHashMap;

use crate::Mode;
use crate::arithmetic::number_type;
use crate::ast::{ExprId, FunctionId, StmtId, Tree, VarId};
use crate::check::{Checked, Effect};
use crate::types::{Ty, TyKind};
use variables::Slot;

struct Lowerer<'a> {
    tree: &'a Tree,
    checked: &'a Checked,
    file: &'a SourceFile,

    mode: Mode,
    b: Builder<'a>,
    /// For an array of variable length, the shape of its largest part of fixed size.
    shapes: SecondaryMap<Ty, Shape>,
    fields: SecondaryMap<Ty, Vec<Field>>,
    functions: SecondaryMap<FunctionId, FuncId>,
    slots: SecondaryMap<VarId, Slot>,
    /// The lengths of each array whose rows have variable length, outermost first.
    lengths: FxHashMap<VarId, Vec<Local>>,
    labels: FxHashMap<StmtId, Block>,
    /// The global that keeps each literal's string once it is built.
    literals: FxHashMap<&'a [u8], Global>,
    /// For each struct, the function that shares its strings.
    sharers: FxHashMap<Ty, FuncId>,
    frame: Frame,
}

/// What is known of the function being lowered.
#[derive(Default)]
struct Frame {
    result: Ty,
    /// Where a struct result goes.
    result_place: Option<Value>,
    /// The loops and switches around the statement, innermost last.
    targets: Vec<statements::JumpTarget>,
    /// The stack marks taken before the variable-length arrays in scope.
    marks: Vec<Value>,
}

pub(crate) fn lower(
    tree: &Tree,
    checked: &Checked,
    file: &SourceFile,
    module: &mut Module,
    mode: Mode,
) {
    if mode != Mode::Library {
        module.decls.files.push(file.name.clone());
    }
    let mut lowerer = Lowerer {
        tree,
        checked,
        file,
        mode,
        b: Builder::new(module),
        shapes: SecondaryMap::new(),
        fields: SecondaryMap::new(),
        functions: SecondaryMap::new(),
        slots: SecondaryMap::with_capacity(tree.declarators.len()),
        lengths: FxHashMap::default(),
        labels: FxHashMap::default(),
        literals: FxHashMap::default(),
        sharers: FxHashMap::default(),
        frame: Frame::default(),
    };
    lowerer.declare_shapes();
    lowerer.describe_members();
    lowerer.declare_functions();
    lowerer.top_level();
}

impl Lowerer<'_> {
    fn declare_shapes(&mut self) {
        let (source, types) = (&self.checked.types, self.b.types());
        for ty in source.all() {
            self.shapes[ty] = match (ty, &source[ty].kind) {
                (Ty::CHAR, _) => Shape::I8,
                (Ty::BYTES, _) => types.scalar(Type::Ref(Shape::BYTES)),
                (Ty::STRING, _) => {
                    let record = types.record_named("text_data").expect("the library is declared");
                    types.scalar(Type::Ref(types.records[record].shape))
                }
                _ if ty.is_arithmetic() => types.scalar(number_type(ty)),
                (_, TyKind::BuiltIn) => continue,
                (_, &TyKind::Array { element, length }) => match length {
                    Some(length) if !source[ty].is_dynamic => {
                        types.shape(ShapeKind::Array(self.shapes[element], length))
                    }
                    _ => self.shapes[element],
                },
                (_, TyKind::Struct { name, fields }) => {
                    let record = types.add_record(name, None);
                    let add = |&(name, ty)| {
                        types.add_field(record, self.tree.name(name), self.shapes[ty])
                    };
                    self.fields[ty] = fields.iter().map(add).collect();
                    types.records[record].shape
                }
            };
        }
    }

    fn describe_members(&mut self) {
        for whole in self.checked.types.all() {
            for (rank, &(name, ty)) in (0..).zip(self.checked.types.fields(whole)) {
                let Some(ty) = self.source_type(ty) else { return };
                let member = Member { name: self.tree.name(name).into(), ty, rank, guard: None };
                self.b.module.decls.debug.members.insert(self.fields[whole][rank as usize], member);
            }
        }
    }

    /// The IR type of an expression's value. An aggregate stands for its place.
    fn value_type(&self, ty: Ty) -> Type {
        match ty {
            Ty::VOID | Ty::INPUT => Type::Void,
            _ if ty.is_aggregate() => self.reference_type(ty),
            _ => self.b.module.decls.types.loaded_type(self.shapes[ty]).expect("it is a scalar"),
        }
    }

    fn reference_type(&self, ty: Ty) -> Type {
        match self.checked.types[ty].is_dynamic {
            true => Type::Slice(self.shapes[ty]),
            false => Type::Place(self.shapes[ty]),
        }
    }

    /// Zero, `false` or the empty string.
    fn zero(&mut self, ty: Ty) -> Value {
        self.b.int(self.value_type(ty), 0)
    }

    fn type_of(&self, expr: ExprId) -> Ty {
        self.checked.exprs[expr].ty
    }

    fn has_effect(&self, expr: ExprId) -> bool {
        self.checked.exprs[expr].effect != Effect::None
    }

    /// The line of a declaration. The library has none.
    fn line_of(&self, span: Span) -> u32 {
        if self.mode == Mode::Library { 0 } else { self.file.locate(span).line }
    }

    /// Places the instructions that follow at this offset of the source.
    fn locate(&mut self, offset: u32) {
        if self.mode != Mode::Library {
            self.b.locate_span(self.file, Span { start: offset, end: offset });
        }
    }

    fn locate_operator(&mut self, expr: ExprId) {
        self.locate(self.tree[expr].operator);
    }

    /// Ends the program unless a condition holds. The routine gets the line, then `details`.
    fn check(&mut self, condition: Value, failure: &str, details: &[Value]) {
        let mut args = Args::from_slice(&[self.b.line_number()]);
        args.extend_from_slice(details);
        self.b.check(condition, Failure { function: self.b.routine(failure), args: &args });
    }

    /// Runs `body` for each index below `count`, given the block that goes on to the next index
    /// and the block after the loop.
    fn count_up(&mut self, count: Value, body: impl FnOnce(&mut Self, Value, Block, Block)) {
        let [test, inside, next, after] = self.b.new_blocks();
        let (counter, zero, one) = (self.b.temporary(Shape::I32), self.b.i32(0), self.b.i32(1));
        self.b.store(counter, zero);
        self.b.continue_in(test);
        let index = self.b.load(counter);
        let has_more = self.b.compare(Cond::Lt, index, count);
        self.b.branch(has_more, inside, after);
        self.b.switch_to(inside);
        body(self, index, next, after);
        self.b.continue_in(next);
        let following = self.b.binary(Opcode::Add, index, one);
        self.b.store(counter, following);
        self.b.jump(test);
        self.b.switch_to(after);
    }
}
