//! What every front end writes alike: its entry, its calls of the library, its positions and the
//! joins of its choices.

use lectern_source::{SourceFile, Span};

use super::Builder;
use crate::{Block, Cond, Edge, FuncId, Type, Value};

/// The block where the arms of a choice meet, with the value that they bring.
#[derive(Clone, Copy)]
pub struct Meeting {
    block: Block,
    value: Option<Value>,
}

impl Builder<'_> {
    // The entry and the library.

    /// Makes the function just begun the program's entry. Its first act is to give the library the
    /// file name for run-time errors.
    pub fn start_program(&mut self) {
        self.make_entry("fail_stack_overflow", "fail_heap_exhausted");
        let file = self.file_name();
        self.call_routine("error_set_file", &[file]);
    }

    /// Makes this function the entry, and names the routines that run when memory is exhausted.
    pub fn make_entry(&mut self, on_stack_overflow: &str, on_heap_exhausted: &str) {
        self.module.decls.entry = Some(self.body().id);
        self.module.decls.on_stack_overflow = Some(self.routine(on_stack_overflow));
        self.module.decls.on_heap_exhausted = Some(self.routine(on_heap_exhausted));
    }

    /// A function of the library. It was declared first, so a program cannot take its name.
    pub fn routine(&self, name: &str) -> FuncId {
        self.module.decls.routine(name)
    }

    pub fn call_routine(&mut self, name: &str, args: &[Value]) -> Value {
        self.call(self.routine(name), args)
    }

    // Positions.

    /// Declares a function that starts on this line of the first file.
    pub fn declare_function(
        &mut self,
        name: &str,
        params: &[Type],
        result: Type,
        line: u32,
    ) -> FuncId {
        let id = self.module.declare_function(name, params, result);
        self.module.decls.functions[id].line = line;
        id
    }

    /// Places the instructions that follow at the start of a span.
    pub fn locate_span(&mut self, file: &SourceFile, span: Span) {
        self.locate(file.locate_near(span, self.line()));
    }

    /// The line of the instructions being emitted.
    pub fn line(&self) -> u32 {
        self.open.last().expect("a function is under way").pos.line
    }

    /// That line as an `i32`, for a run-time error to name.
    pub fn line_number(&mut self) -> Value {
        self.i32(self.line() as i32)
    }

    /// The name of this function's file as bytes, for the same.
    pub fn file_name(&mut self) -> Value {
        let decls = &self.module.decls;
        let name = decls.files[decls.functions[self.body().id].file as usize].clone();
        self.bytes(name.as_bytes())
    }

    // Conditions and choices.

    /// Compares with the zero, `false` or null of the value's type.
    pub fn compare_with_zero(&mut self, cond: Cond, value: Value) -> Value {
        let zero = self.int(self.type_of(value), 0);
        self.compare(cond, value, zero)
    }

    /// The condition to check before a division; none if the divisor is a constant that meets it.
    pub fn divisor_test(&mut self, divisor: Value) -> Option<Value> {
        let may_be_zero = self.body().bits_of(divisor).is_none_or(|bits| bits == 0);
        may_be_zero.then(|| self.compare_with_zero(Cond::Ne, divisor))
    }

    pub fn new_blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.new_block())
    }

    /// Goes on if the condition holds, and otherwise jumps.
    pub fn continue_if(&mut self, condition: Value, otherwise: Block) {
        let next = self.new_block();
        self.branch(condition, next, otherwise);
        self.switch_to(next);
    }

    /// The arms bring a value of this type, or none if it is void.
    pub fn meeting(&mut self, ty: Type) -> Meeting {
        let block = self.new_block();
        Meeting { block, value: (ty != Type::Void).then(|| self.add_param(block, ty)) }
    }

    pub fn go_to(&mut self, meeting: Meeting, value: Value) {
        self.jump(Edge::new(meeting.block, meeting.value.and(Some(value)).as_slice()));
    }

    /// Goes on where the arms have met. The value of a void meeting must not be used.
    pub fn arrive(&mut self, meeting: Meeting) -> Value {
        self.switch_to(meeting.block);
        meeting.value.unwrap_or_default()
    }
}
