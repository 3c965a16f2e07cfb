//! How front ends write typed IR.
//!
//! A front end keeps every variable in a local, and leaves SSA form to the optimizer. It may go on
//! emitting after a `return` or a jump: that code lands in a block that nothing reaches.

mod describe;
mod idioms;

use cranelift_entity::EntityRef;
use lectern_source::Location;

use crate::{
    Args, Block, Cond, Edge, Field, Flags, FuncId, Function, Global, Inst, Local, LocalData,
    Method, Module, Opcode, Pos, Record, Scope, Shape, ShapeKind, Stage, Symbol, Type, Types,
    Value,
};

pub use idioms::Meeting;

/// What a failed check calls.
#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub function: FuncId,
    pub args: &'a [Value],
}

pub struct Builder<'m> {
    pub module: &'m mut Module,
    /// The functions under way; all but the last wait for one that is nested in them.
    open: Vec<OpenFunction>,
}

struct OpenFunction {
    body: Function,
    /// None just after a terminator.
    block: Option<Block>,
    pos: Pos,
    handler: Option<Block>,
    outer_scopes: Vec<u16>,
    /// Whether no position has been set since [`Builder::begin_body`].
    is_at_entry: bool,
}

impl<'m> Builder<'m> {
    pub fn new(module: &'m mut Module) -> Builder<'m> {
        Builder { module, open: vec![] }
    }

    /// Starts a declared function at its entry block and gives its parameters. Any function under
    /// way resumes after [`Builder::end_function`].
    pub fn begin_function(&mut self, id: FuncId) -> Args {
        let decls = &self.module.decls;
        let body = Function::new(id, Stage::Typed, decls.signature(id).params.iter().copied());
        let params = Args::from_slice(body.params());
        let pos = Pos { line: decls.functions[id].line, column: 0, scope: 0 };
        let block = Some(Function::ENTRY);
        let (handler, outer_scopes, is_at_entry) = (None, vec![], false);
        self.open.push(OpenFunction { body, block, pos, handler, outer_scopes, is_at_entry });
        self.module.under_way = Some(id);
        params
    }

    pub fn end_function(&mut self) {
        self.unreachable();
        let OpenFunction { mut body, .. } = self.open.pop().expect("a function is under way");
        if self.module.decls.debug.is_wanted {
            body.drop_repeated_marks();
        }
        body.trim();
        let id = body.id;
        self.module.bodies[id] = Some(body);
        self.module.under_way = self.open.last().map(|outer| outer.body.id);
    }

    fn current(&mut self) -> &mut OpenFunction {
        self.open.last_mut().expect("a function is under way")
    }

    pub fn body(&self) -> &Function {
        &self.open.last().expect("a function is under way").body
    }

    pub fn types(&mut self) -> &mut Types {
        &mut self.module.decls.types
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.body()[value].ty
    }

    // Positions and scopes.

    /// Sets the position of the instructions that follow.
    pub fn locate(&mut self, location: Location) {
        let pos = &mut self.current().pos;
        *pos = Pos::new(location, pos.scope);
        if self.module.decls.debug.is_wanted {
            self.mark_line();
        }
    }

    pub fn open_scope(&mut self) {
        self.open_scope_catching(None);
    }

    /// See [`Scope::catches`].
    pub fn open_scope_catching(&mut self, catches: Option<u32>) {
        let open = self.current();
        let scope = Scope { catches, ..Scope::new(open.body.id, open.pos) };
        open.outer_scopes.push(open.pos.scope);
        open.pos.scope = open.body.add_scope(scope);
    }

    pub fn close_scope(&mut self) {
        let open = self.current();
        open.pos.scope = open.outer_scopes.pop().expect("a scope is open");
    }

    // Constants and variables.

    /// An integer wrapped to its type, or with 0 the zero, `false` or null of any scalar type.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.current().body.number(ty, value)
    }

    pub fn i32(&mut self, value: i32) -> Value {
        self.int(Type::I32, value.into())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.int(Type::Bool, value.into())
    }

    pub fn f32(&mut self, value: f32) -> Value {
        self.int(Type::F32, value.to_bits().into())
    }

    pub fn f64(&mut self, value: f64) -> Value {
        self.int(Type::F64, value.to_bits() as i64)
    }

    pub fn bytes(&mut self, text: &[u8]) -> Value {
        let index = self.module.decls.intern_bytes(text).index() as i64;
        self.current().body.constant(Opcode::Bytes, Type::Ref(Shape::BYTES), index)
    }

    pub fn function(&mut self, function: FuncId) -> Value {
        self.symbol(Symbol::Function(function))
    }

    pub fn global(&mut self, global: Global) -> Value {
        self.symbol(Symbol::Global(global))
    }

    fn symbol(&mut self, symbol: Symbol) -> Value {
        let open = self.open.last_mut().expect("a function is under way");
        self.module.decls.symbol_value(&mut open.body, symbol)
    }

    pub fn declare_local(&mut self, name: &str, shape: Shape) -> Local {
        let open = self.current();
        let (name, debug) = (name.into(), Default::default());
        open.body.locals.push(LocalData { name, debug, shape, declared_at: open.pos })
    }

    /// The place of a fresh local with no name.
    pub fn temporary(&mut self, shape: Shape) -> Value {
        let local = self.declare_local("", shape);
        self.current().body.local_place(local)
    }

    /// The place of a local of `owner`, which is this function or one that encloses it.
    pub fn local(&mut self, owner: FuncId, local: Local) -> Value {
        if owner == self.body().id {
            return self.current().body.local_place(local);
        }
        let mut open = self.open.iter().rev().map(|open| &open.body);
        let body = open.find(|body| body.id == owner).or(self.module.bodies[owner].as_ref());
        let shape = body.expect("the enclosing function has been begun").locals[local].shape;
        self.current().body.outer_place(owner, local, shape)
    }

    // Instructions.

    /// Appends any instruction but a terminator. Under a handler, one that may raise gets a
    /// protected block to itself.
    pub fn emit(&mut self, inst: Inst) -> Value {
        let protected = self.protect(inst.op);
        let block = self.block();
        let open = self.current();
        let value = open.body.append(block, inst.at(open.pos));
        if protected {
            let next = self.new_block();
            self.continue_in(next);
        }
        value
    }

    fn protect(&mut self, op: Opcode) -> bool {
        let Some(handler) = self.current().handler.filter(|_| op.has(Flags::RAISES)) else {
            return false;
        };
        let protected = self.new_block();
        self.terminate(Opcode::Try, &[], [protected.into(), handler.into()]);
        self.switch_to(protected);
        true
    }

    /// An instruction with no immediate, whose result type is given.
    pub fn op(&mut self, op: Opcode, ty: Type, args: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, args))
    }

    /// Arithmetic, logic or a shift: the result has the left operand's type.
    pub fn binary(&mut self, op: Opcode, left: Value, right: Value) -> Value {
        self.op(op, self.type_of(left), &[left, right])
    }

    pub fn not(&mut self, condition: Value) -> Value {
        let truth = self.bool(true);
        self.binary(Opcode::Xor, condition, truth)
    }

    /// `cmp` or `fcmp`, as the operands need.
    pub fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Value {
        let op = if self.type_of(left).is_float() { Opcode::FCmp } else { Opcode::Cmp };
        self.emit(Inst::compare(op, cond, left, right))
    }

    pub fn check(&mut self, condition: Value, failure: Failure) {
        self.guarded_by(Opcode::Check, Type::Void, &[condition], failure);
    }

    pub fn checked(&mut self, op: Opcode, left: Value, right: Value, failure: Failure) -> Value {
        self.guarded_by(op, self.type_of(left), &[left, right], failure)
    }

    fn guarded_by(&mut self, op: Opcode, ty: Type, args: &[Value], failure: Failure) -> Value {
        let mut inst = Inst::new(op, ty, args);
        inst.args.push(self.function(failure.function));
        inst.args.extend_from_slice(failure.args);
        self.emit(inst)
    }

    pub fn load(&mut self, place: Value) -> Value {
        let Type::Place(shape) = self.type_of(place) else { panic!("a load needs a place") };
        let ty = self.types().loaded_type(shape).expect("a load needs a scalar");
        self.op(Opcode::Load, ty, &[place])
    }

    pub fn store(&mut self, place: Value, value: Value) {
        self.op(Opcode::Store, Type::Void, &[place, value]);
    }

    pub fn copy(&mut self, to: Value, from: Value) {
        self.op(Opcode::Copy, Type::Void, &[to, from]);
    }

    pub fn clear(&mut self, aggregate: Value) {
        self.op(Opcode::Clear, Type::Void, &[aggregate]);
    }

    pub fn field(&mut self, record: Value, field: Field) -> Value {
        let ty = Type::Place(self.types().fields[field].shape);
        self.emit(Inst::new(Opcode::Field, ty, &[record]).with_handle(field))
    }

    pub fn element(&mut self, array: Value, index: Value) -> Value {
        let ty = self.type_of(array);
        let element = self.types().element_of(ty).expect("an element needs an array");
        self.op(Opcode::Element, Type::Place(element), &[array, index])
    }

    /// A constant where the type gives the length.
    pub fn length(&mut self, array: Value) -> Value {
        if let Type::Place(shape) = self.type_of(array)
            && let ShapeKind::Array(_, length) = self.types()[shape]
        {
            return self.int(Type::I32, length.into());
        }
        self.op(Opcode::Length, Type::I32, &[array])
    }

    /// An array or vector as a slice, or a referenced record as a place.
    pub fn view(&mut self, whole: Value) -> Value {
        let ty = self.type_of(whole);
        match (ty, self.types().element_of(ty)) {
            (Type::Slice(_), _) | (Type::Place(_), None) => whole,
            (_, Some(element)) => self.op(Opcode::View, Type::Slice(element), &[whole]),
            (Type::Ref(record), None) => self.op(Opcode::View, Type::Place(record), &[whole]),
            _ => panic!("a view needs an aggregate"),
        }
    }

    pub fn new_record(&mut self, record: Record) -> Value {
        let ty = Type::Ref(self.types().records[record].shape);
        self.op(Opcode::New, ty, &[])
    }

    pub fn is_instance(&mut self, object: Value, shape: Shape) -> Value {
        self.emit(Inst::new(Opcode::IsInstance, Type::Bool, &[object]).with_handle(shape))
    }

    pub fn method(&mut self, receiver: Value, method: Method) -> Value {
        let ty = Type::Func(self.types().methods[method].sig);
        self.emit(Inst::new(Opcode::Method, ty, &[receiver]).with_handle(method))
    }

    pub fn call(&mut self, function: FuncId, args: &[Value]) -> Value {
        let callee = self.function(function);
        self.call_value(callee, args)
    }

    pub fn call_value(&mut self, callee: Value, args: &[Value]) -> Value {
        let Type::Func(sig) = self.type_of(callee) else { panic!("a call needs a function") };
        let mut inst = Inst::new(Opcode::Call, self.types()[sig].result, &[callee]);
        inst.args.extend_from_slice(args);
        self.emit(inst)
    }

    // Control flow.

    pub fn new_block(&mut self) -> Block {
        self.current().body.add_block()
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        self.current().body.add_param(block, ty)
    }

    /// Goes on in an empty block. The previous one must have ended.
    pub fn switch_to(&mut self, block: Block) {
        let previous = self.current().block.replace(block);
        debug_assert!(previous.is_none(), "the previous block has no terminator");
    }

    /// Falls through into an empty block.
    pub fn continue_in(&mut self, block: Block) {
        self.jump(block);
        self.switch_to(block);
    }

    /// Sets the block, with no parameters, that exceptions go to from here on, and gives back the
    /// previous one.
    pub fn set_handler(&mut self, handler: Option<Block>) -> Option<Block> {
        std::mem::replace(&mut self.current().handler, handler)
    }

    fn block(&mut self) -> Block {
        let open = self.current();
        *open.block.get_or_insert_with(|| open.body.add_block())
    }

    fn terminate(&mut self, op: Opcode, args: &[Value], edges: impl IntoIterator<Item = Edge>) {
        let open = self.current();
        if let Some(block) = open.block.take() {
            open.body.terminate(block, Inst::new(op, Type::Void, args).at(open.pos), edges);
        }
    }

    pub fn jump(&mut self, edge: impl Into<Edge>) {
        self.terminate(Opcode::Jump, &[], [edge.into()]);
    }

    pub fn branch(&mut self, condition: Value, yes: impl Into<Edge>, no: impl Into<Edge>) {
        self.terminate(Opcode::Branch, &[condition], [yes.into(), no.into()]);
    }

    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) {
        let ty = self.type_of(value);
        let mut args = vec![value];
        args.extend(cases.iter().map(|&(case, _)| self.int(ty, case)));
        let targets = cases.iter().map(|&(_, target)| target).chain([default]);
        self.terminate(Opcode::Switch, &args, targets.map(Edge::from));
    }

    pub fn ret(&mut self, result: Option<Value>) {
        self.terminate(Opcode::Return, result.as_slice(), []);
    }

    pub fn tail_call(&mut self, callee: Value, args: &[Value]) {
        assert!(self.current().handler.is_none(), "a call under a handler is no tail call");
        self.terminate(Opcode::TailCall, &[&[callee], args].concat(), []);
    }

    pub fn raise(&mut self, exception: Value) {
        self.protect(Opcode::Raise);
        self.terminate(Opcode::Raise, &[exception], []);
    }

    pub fn unreachable(&mut self) {
        self.terminate(Opcode::Unreachable, &[], []);
    }
}
