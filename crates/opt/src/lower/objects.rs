//! Allocation, tags, class tests and dispatch.

use cranelift_entity::EntityRef;
use lectern_ir::{
    Cond, Edge, Flags, FuncId, Host, Inst, Objects, Opcode, Shape, ShapeKind, Type, Value,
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
            // Unlike a sum, this has the tag of an integer even if it is computed ahead of a check.
            (Opcode::Box, _)
                if let Some(shifted) = self.shifted_by_tag(inst.args[0], Opcode::SarExact) =>
            {
                let shifted = self.get(shifted);
                let tagged = self.op_with(Opcode::Or, shifted, Objects::INT_TAG);
                self.op(Opcode::Bitcast, Type::Any, &[tagged])
            }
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
            (Opcode::IsInstance, _) => self.is_instance(inst.args[0], inst.handle()),
            (Opcode::Method, _) => {
                let table = self.new.constant(Opcode::Methods, Type::Addr, inst.imm);
                self.look_up(table, operand, Shape::I64)
            }
            _ => unreachable!("the verifier refuses this"),
        }
    }

    /// What an old value shifts, if it is this shift by the width of a tag.
    pub(super) fn shifted_by_tag(&self, value: Value, shift: Opcode) -> Option<Value> {
        let Inst { op, ref args, .. } = self.old[value];
        (op == shift && self.old.bits_of(args[1]) == Some(Objects::TAG_BITS)).then(|| args[0])
    }

    /// The old `any` whose bits, but for the tag, an old value is.
    fn untagged(&self, value: Value) -> Option<Value> {
        let integer = &self.old[self.shifted_by_tag(value, Opcode::Shl)?];
        (integer.op == Opcode::Unbox).then(|| integer.args[0])
    }

    /// A shift or a comparison that can work on the bits of boxed integers as they are.
    pub(super) fn on_tagged_bits(&mut self, value: Value) -> Option<Value> {
        let bits = |this: &mut Self, any: Value| {
            let any = this.get(any);
            this.op(Opcode::Bitcast, Type::I64, &[any])
        };
        if let Some(any) = self.untagged(value) {
            let bits = bits(self, any);
            return Some(self.op_with(Opcode::Add, bits, -Objects::INT_TAG));
        }
        let inst = Some(&self.old[value]).filter(|inst| inst.op == Opcode::Cmp)?;
        let left = self.untagged(inst.args[0])?;
        let right = match self.untagged(inst.args[1]) {
            Some(right) => bits(self, right),
            None => {
                let constant =
                    self.old.bits_of(inst.args[1]).filter(|c| c & Objects::TAG_MASK == 0)?;
                self.long(constant + Objects::INT_TAG)
            }
        };
        let left = bits(self, left);
        Some(self.emit(Inst::compare(Opcode::Cmp, inst.cond(), left, right)))
    }

    /// None for a vector that is not known to be small.
    pub(super) fn new_small_vector(&mut self, value: Value, following: &[Value]) -> Option<Value> {
        let (inst, types) = (&self.old[value], &self.decls.types);
        let (Type::Ref(shape), length) = (inst.ty, self.old.bits_of(inst.args[0])?) else {
            return None;
        };
        let payload =
            types.size_of(types.element_of(inst.ty)?).checked_mul(length.try_into().ok()?)?;
        (payload < INLINE_OBJECT_BYTES).then(|| {
            let length = self.new.number(Type::I32, length);
            self.allocate(value, shape, &[length], payload, following)
        })
    }

    pub(super) fn new_record(&mut self, value: Value, following: &[Value]) -> Value {
        let Type::Ref(shape) = self.old[value].ty else { unreachable!("`new` gives a reference") };
        let size = self.objects.size(&self.decls.types, shape);
        if size > INLINE_OBJECT_BYTES {
            let args = [self.long(self.objects.header(shape)), self.long(size as i64)];
            return self.obtain(Host::Allocate, args, self.decls.heap_failure());
        }
        self.allocate(value, shape, &[], self.decls.types.size_of(shape), following)
    }

    fn allocate(
        &mut self,
        value: Value,
        shape: Shape,
        length: &[Value],
        payload: u64,
        following: &[Value],
    ) -> Value {
        self.fresh = Some(value);
        let object = self.emit(Inst::new(Opcode::Allocate, Type::Any, length).with_handle(shape));
        let start = self.objects.payload_offset(shape);
        let mut stored = self.initialized_at_once(value, following);
        stored.sort_unstable();
        let mut done = 0;
        for (from, to) in stored.into_iter().chain([(payload, 0)]) {
            self.zero_inline(object, start + done as i64, start + from as i64);
            done = to;
        }
        object
    }

    /// The byte ranges of a new object that are stored to before anything can look at them.
    fn initialized_at_once(&self, object: Value, following: &[Value]) -> Vec<(u64, u64)> {
        let types = &self.decls.types;
        let range = |place: Value| {
            let (offset, shape) = match self.old[place] {
                Inst { ref args, .. } if args.first() != Some(&object) => return None,
                ref inst @ Inst { op: Opcode::Field, ty: Type::Place(shape), .. } => {
                    (types.fields[inst.handle()].offset, shape)
                }
                Inst { op: Opcode::Element, ty: Type::Place(shape), ref args, .. } => {
                    (u64::try_from(self.old.bits_of(args[1])?).ok()? * types.size_of(shape), shape)
                }
                _ => return None,
            };
            Some((offset, offset + types.size_of(shape)))
        };
        let reveals = |&arg: &Value| arg == object || range(arg).is_some();
        let mut stored = vec![];
        for &value in following.iter().take(INITIALIZER_WINDOW) {
            let inst = &self.old[value];
            match inst.op {
                _ if range(value).is_some() => {}
                Opcode::Store if range(inst.args[0]).is_some() && !reveals(&inst.args[1]) => {
                    stored.extend(range(inst.args[0]));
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

    fn is_instance(&mut self, old: Value, class: Shape) -> Value {
        let (object, types) = (self.get(old), &self.decls.types);
        if self.objects.is_pair(class) {
            return self.test_tag(Cond::Ne, object, Objects::PAIR_TAG);
        }
        if matches!(types[class], ShapeKind::Record(record) if types.records[record].is_interface) {
            let table = self.new.constant(Opcode::Members, Type::Addr, class.index() as i64);
            return self
                .unless_headless(old, Type::Bool, |this| this.look_up(table, object, Shape::BOOL));
        }
        let is_record = types.record_of(self.old[old].ty).is_some();
        if !is_record {
            return self.unless_headless(old, Type::Bool, |this| {
                let header = this.read(Shape::I32, object, 0);
                this.test_header(header, class)
            });
        }
        // Tests of one record come in runs, which share the test for null and the header.
        let header = match self.tested {
            Some((tested, header)) if tested == old => header,
            _ => self.unless_headless(old, Type::I32, |this| this.read(Shape::I32, object, 0)),
        };
        self.tested = Some((old, header));
        self.test_header(header, class)
    }

    /// What `inspect` finds in an object with a header, and zero for anything else.
    fn unless_headless(
        &mut self,
        old: Value,
        ty: Type,
        inspect: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (object, done, zero) = (self.get(old), self.new.add_block(), self.new.number(ty, 0));
        let otherwise = Edge::new(done, &[zero]);
        if !matches!(self.old[old].ty, Type::Ref(shape) if !self.objects.is_pair(shape)) {
            let has_header = self.test_tag(Cond::Eq, object, Objects::TAG_MASK);
            self.go_on_if(has_header, otherwise.clone());
        }
        let exists = self.compare_with(Cond::Ne, object, 0);
        self.go_on_if(exists, otherwise);
        let found = inspect(self);
        self.terminate(Opcode::Jump, &[], [Edge::new(done, &[found])], done);
        self.new.add_param(done, ty)
    }

    fn go_on_if(&mut self, condition: Value, otherwise: Edge) {
        let next = self.new.add_block();
        self.terminate(Opcode::Branch, &[condition], [next.into(), otherwise], next);
    }

    fn test_header(&mut self, header: Value, class: Shape) -> Value {
        let first = self.objects.header(class);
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
