//! The typed program to IR.
//!
//! Records and arrays with static bounds are flat. An array with run-time bounds is a slice with
//! its bounds beside it; as a component of something else it is a vector that the whole owns.
//! Arrays of several dimensions are stored row by row.

mod aggregates;
mod arithmetic;
mod arrays;
mod calls;
mod checks;
mod composites;
mod describe;
mod expressions;
mod layout;
mod objects;
mod places;
mod scalars;
mod statements;
mod subprograms;
mod text;

use cranelift_entity::SecondaryMap;
use lectern_ir::{Block, Builder, Cond, Edge, FuncId, Module, Opcode, Type, Value};
use lectern_source::{SourceFile, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use self::layout::Layouts;
use self::objects::{Binding, SavedRange, Storage};
use self::scalars::Scalar;
use crate::Dialect;
use crate::typed::{LabelId, ObjectId, Program, Role, SubprogramId, TypeId, Types};

struct Lowerer<'a> {
    program: &'a Program,
    types: &'a Types,
    dialect: Dialect,
    file: &'a SourceFile,
    b: Builder<'a>,
    layouts: Layouts,
    bindings: SecondaryMap<ObjectId, Option<Binding>>,
    /// The bounds of the subtypes that are not static.
    subtypes: FxHashMap<TypeId, SavedRange>,
    functions: SecondaryMap<SubprogramId, Option<FuncId>>,
    /// Whether the body has been elaborated, for each subprogram that may be called before that.
    elaborated: FxHashMap<SubprogramId, Storage>,
    /// The subprograms that have others declared in them.
    parents: FxHashSet<SubprogramId>,
    /// Each label's block, and how many stack marks are in force there.
    labels: FxHashMap<LabelId, (Block, usize)>,
    /// The main procedure, if it is never called: what it shares with others can then be globals.
    outermost: Option<SubprogramId>,
    /// Whether any handler may find stack arrays to release.
    has_stack_arrays: bool,
    raise: FuncId,
    frame: Frame,
}

/// What is known of the subprogram being lowered.
#[derive(Default)]
struct Frame {
    subprogram: SubprogramId,
    /// Whether other subprograms are declared in it.
    has_nested: bool,
    /// Where a composite result or its bounds go.
    result_place: Option<Value>,
    /// The scalar parameters to copy back, each with where it goes unless it is the result.
    outputs: Vec<(Value, TypeId, Option<Value>)>,
    /// The stack marks of the enclosing blocks that have arrays on the stack.
    marks: Vec<Value>,
    /// How many of those were in force when the innermost block began.
    outer_marks: usize,
    /// The exceptions that the enclosing handlers have caught.
    caught: Vec<Value>,
}

pub(crate) fn lower(program: &Program, dialect: Dialect, file: &SourceFile, module: &mut Module) {
    module.decls.files.push(file.name.clone());
    // A global cannot hold the place that a renaming stands for.
    let needs_frame = program.subprograms[program.main].is_called
        || module.decls.keeps_nesting && program.main != SubprogramId::ROOT
        || (program.objects.values()).any(|o| {
            o.owner == program.main && o.is_captured && matches!(o.role, Role::Renaming { .. })
        });
    let mut lowerer = Lowerer {
        program,
        types: &program.types,
        dialect,
        file,
        raise: module.decls.routine("ada_raise"),
        b: Builder::new(module),
        layouts: Layouts::default(),
        bindings: SecondaryMap::with_capacity(program.objects.len()),
        subtypes: FxHashMap::default(),
        functions: SecondaryMap::new(),
        elaborated: FxHashMap::default(),
        parents: program.subprograms.values().map(|subprogram| subprogram.parent).collect(),
        labels: FxHashMap::default(),
        outermost: (!needs_frame).then_some(program.main),
        has_stack_arrays: false,
        frame: Frame::default(),
    };
    lowerer.has_stack_arrays = program.objects.keys().any(|object| lowerer.is_stack_array(object));
    lowerer.body(program.main);
    lowerer.entry();
}

impl Lowerer<'_> {
    /// Runs the main procedure, and reports an exception that leaves it.
    fn entry(&mut self) {
        let main = self.function(self.program.main);
        let entry = self.b.module.declare_function("ada_entry", &[], Type::I32);
        self.b.begin_function(entry);
        self.b.make_entry("ada_stack_overflow", "ada_heap_exhausted");
        let handler = self.b.new_block();
        self.b.set_handler(Some(handler));
        self.b.open_scope_catching(Some(0));
        self.b.call(main, &[]);
        self.b.close_scope();
        self.b.set_handler(None);
        self.b.call_routine("ada_end_output", &[]);
        let success = self.b.i32(0);
        self.b.ret(Some(success));

        self.b.switch_to(handler);
        let caught = self.b.op(Opcode::Caught, Type::Any, &[]);
        let occurrence = self.b.op(Opcode::Unbox, Type::I64, &[caught]);
        let names: String = self.program.exceptions.values().flat_map(|name| [name, " "]).collect();
        let (names, file) = (self.b.bytes(names.as_bytes()), self.b.file_name());
        self.b.call_routine("ada_unhandled", &[occurrence, names, file]);
        self.b.end_function();
        if let Some(debug) = self.b.debug() {
            debug.ignores_case = true;
            debug.exceptions = self.program.exceptions.values().cloned().collect();
        }
    }

    fn locate(&mut self, span: Span) {
        self.b.locate_span(self.file, span);
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.b.op(Opcode::Select, self.b.type_of(yes), &[condition, yes, no])
    }

    /// Emits code that runs only if the condition holds, or always if there is none.
    fn when(&mut self, condition: Option<Value>, emit: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return emit(self) };
        let end = self.b.new_block();
        self.b.continue_if(condition, end);
        emit(self);
        self.b.continue_in(end);
    }

    /// Emits a loop over `start .. end - 1`.
    fn for_each(&mut self, start: Scalar, end: Scalar, emit: impl FnOnce(&mut Self, Scalar)) {
        match start.constant().zip(end.constant()) {
            Some((start, end)) if start >= end => return,
            Some((first, end)) if first + 1 == end => return emit(self, start),
            _ => {}
        }
        let [head, exit] = self.b.new_blocks();
        let index = self.b.add_param(head, Type::I32);
        self.b.jump(Edge::new(head, &[start.value]));
        self.b.switch_to(head);
        let is_inside = self.b.compare(Cond::Lt, index, end.value);
        self.b.continue_if(is_inside, exit);
        emit(self, Scalar::between(index, 0, i32::MAX.into()));
        let one = self.b.i32(1);
        let next = self.b.binary(Opcode::Add, index, one);
        self.b.jump(Edge::new(head, &[next]));
        self.b.switch_to(exit);
    }

    /// The Boolean value of a test, which `emit` makes by jumping to its first block for true or
    /// to its second for false.
    fn truth(&mut self, emit: impl FnOnce(&mut Self, Block, Block)) -> Scalar {
        let [yes, no] = self.b.new_blocks();
        let meeting = self.b.meeting(Type::Bool);
        emit(self, yes, no);
        for (block, value) in [(yes, true), (no, false)] {
            self.b.switch_to(block);
            let value = self.b.bool(value);
            self.b.go_to(meeting, value);
        }
        Scalar::between(self.b.arrive(meeting), 0, 1)
    }
}
