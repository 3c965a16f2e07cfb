//! Allocation, tags, class tests and dispatch.

use cranelift_entity::EntityRef;
use lectern_ir::{
    Block, Cond, Edge, Flags, FuncId, Host, Inst, Objects, Opcode, Shape, ShapeKind, Type, Value,
};

use super::Lowering;

/// Larger records are left to the run-time library.
const INLINE_OBJECT_BYTES: u64 = 256;

/// How far past a `new` to look for the stores that initialize it.
const INITIALIZER_WINDOW: usize = 100;

impl Lowering<'_> {
    pub(super) fn object(&mut self, value: Value) -> Value {
        let (inst, types) = (&self.old[value], &self.decls.types);
        if inst.op == Opcode::StackMark {
            return self.call(Host::StackMark, &[]);
        }
        let (operand, from) = (self.get(inst.args[0]), self.old[inst.args[0]].ty);
        match (inst.op, inst.ty) {
            (Opcode::NewVector, Type::Ref(vector)) => {
                let length = self.widen(operand);
                let bytes = self.scale(length, types.element_of(inst.ty).expect("a vector"));
                let bytes = self.op_with(Opcode::Add, bytes, Objects::HEADER_BYTES);
                let header = self.op_with(Opcode::Shl, length, 32);
                let header = self.op_with(Opcode::Or, header, self.objects.header(vector));
                self.obtain(Host::Allocate, [header, bytes], self.decls.heap_failure())
            }
            (Opcode::StackArray, Type::Slice(element)) => {
                self.map.lengths[value] = operand;
                let args = [self.widen(operand), self.layout(element)];
                self.obtain(Host::StackAllocate, args, self.decls.stack_failure())
            }
            (Opcode::StackRelease, _) => self.call(Host::StackRelease, &[operand]),
            (Opcode::Box, _) if from == Type::I64 => {
                let shifted = self.op_with(Opcode::Shl, operand, Objects::TAG_BITS);
                let tagged = self.op_with(Opcode::Add, shifted, Objects::INT_TAG);
                self.op(Opcode::Bitcast, Type::Any, &[tagged])
            }
            (Opcode::Unbox, Type::I64) => {
                let bits = self.op(Opcode::Bitcast, Type::I64, &[operand]);
                self.op_with(Opcode::Sar, bits, Objects::TAG_BITS)
            }
            (Opcode::Box | Opcode::Unbox | Opcode::Cast, _) => operand,
            (Opcode::IsInt, _) => self.test_tag(Cond::Ne, operand, Objects::INT_TAG),
            (Opcode::IsInstance, _) => self.is_instance(operand, from, inst.handle()),
            (Opcode::Method, _) => {
                let table = self.new.constant(Opcode::Methods, Type::Addr, inst.imm);
                self.look_up(table, operand, Shape::I64)
            }
            _ => unreachable!("the verifier refuses this"),
        }
    }

    pub(super) fn new_record(&mut self, value: Value, following: &[Value]) -> Value {
        let Type::Ref(shape) = self.old[value].ty else { unreachable!("`new` gives a reference") };
        let size = self.objects.size(&self.decls.types, shape);
        if size > INLINE_OBJECT_BYTES {
            let args = [self.long(self.objects.header(shape)), self.long(size as i64)];
            return self.obtain(Host::Allocate, args, self.decls.heap_failure());
        }
        self.fresh = Some(value);
        let object = self.emit(Inst::new(Opcode::Allocate, Type::Any, &[]).with_handle(shape));
        let start = self.objects.payload_offset(shape);
        let mut stored = self.initialized_at_once(value, following);
        stored.sort_unstable();
        let mut done = 0;
        for (from, to) in stored.into_iter().chain([(self.decls.types.size_of(shape), 0)]) {
            self.zero_inline(object, start + done as i64, start + from as i64);
            done = to;
        }
        object
    }

    /// The byte ranges of a new record that are stored to before anything can look at them.
    fn initialized_at_once(&self, object: Value, following: &[Value]) -> Vec<(u64, u64)> {
        let types = &self.decls.types;
        let is_field =
            |place: Value| self.old[place].op == Opcode::Field && self.old[place].args[0] == object;
        let reveals = |&arg: &Value| arg == object || is_field(arg);
        let mut stored = vec![];
        for inst in following.iter().take(INITIALIZER_WINDOW).map(|&inst| &self.old[inst]) {
            match inst.op {
                Opcode::Field if !is_field(inst.args[0]) => {}
                Opcode::Store if is_field(inst.args[0]) && !reveals(&inst.args[1]) => {
                    let field = &types.fields[self.old[inst.args[0]].handle()];
                    stored.push((field.offset, field.offset + types.size_of(field.shape)));
                }
                op if op.has(Flags::RAISES) || inst.args.iter().any(reveals) => break,
                _ => {}
            }
        }
        stored
    }

    /// Calls an allocator that gives null when it has no room.
    fn obtain(&mut self, allocator: Host, args: [Value; 2], failure: FuncId) -> Value {
        let memory = self.call(allocator, &args);
        let succeeded = self.compare_with(Cond::Ne, memory, 0);
        let (failure, line) =
            (self.function(failure), self.new.number(Type::I32, self.pos.line.into()));
        self.op(Opcode::Check, Type::Void, &[succeeded, failure, line]);
        memory
    }

    /// Compares some of the tag bits with zero.
    fn test_tag(&mut self, cond: Cond, any: Value, mask: i64) -> Value {
        let bits = self.op(Opcode::Bitcast, Type::I64, &[any]);
        let tag = self.op_with(Opcode::And, bits, mask);
        self.compare_with(cond, tag, 0)
    }

    fn is_instance(&mut self, object: Value, from: Type, class: Shape) -> Value {
        if self.objects.is_pair(class) {
            return self.test_tag(Cond::Ne, object, Objects::PAIR_TAG);
        }
        let done = self.new.add_block();
        if !matches!(from, Type::Ref(shape) if !self.objects.is_pair(shape)) {
            let has_header = self.test_tag(Cond::Eq, object, Objects::TAG_MASK);
            self.answer_no_unless(has_header, done);
        }
        let exists = self.compare_with(Cond::Ne, object, 0);
        self.answer_no_unless(exists, done);
        let answer = self.test_header(object, class);
        self.terminate(Opcode::Jump, &[], [Edge::new(done, &[answer])], done);
        self.new.add_param(done, Type::Bool)
    }

    fn answer_no_unless(&mut self, condition: Value, done: Block) {
        let (next, no) = (self.new.add_block(), self.new.number(Type::Bool, 0));
        self.terminate(Opcode::Branch, &[condition], [next.into(), Edge::new(done, &[no])], next);
    }

    fn test_header(&mut self, object: Value, class: Shape) -> Value {
        let types = &self.decls.types;
        if matches!(types[class], ShapeKind::Record(record) if types.records[record].is_interface) {
            let table = self.new.constant(Opcode::Members, Type::Addr, class.index() as i64);
            return self.look_up(table, object, Shape::BOOL);
        }
        let (header, first) = (self.read(Shape::I32, object, 0), self.objects.header(class));
        let last = Objects::header_of(self.objects.classes.range(class).end - 1);
        if first == last {
            return self.compare_with(Cond::Eq, header, first);
        }
        let distance = self.op_with(Opcode::Add, header, -first);
        self.compare_with(Cond::ULe, distance, last - first)
    }

    /// An object's entry in a table that is indexed by header.
    fn look_up(&mut self, table: Value, object: Value, entry: Shape) -> Value {
        let header = self.read(Shape::I32, object, 0);
        let index = self.widen(header);
        let address = self.op(Opcode::Offset, Type::Addr, &[table, index]);
        self.read(entry, address, 0)
    }
}
