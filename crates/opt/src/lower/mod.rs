//! From the typed stage to addresses, for native code. [`Objects`] gives the representation.
//!
//! Each function is copied, in block order. A place becomes an address and a slice becomes an
//! address and a length. An address may point into the middle of a heap object, even across a
//! collection: stack maps mark it so, and the collector finds the object.

mod memory;
mod objects;
pub(crate) mod switches;

use cranelift_entity::SecondaryMap;
use lectern_ir::analysis::Cfg;
use lectern_ir::{
    Args, Block, Cond, Decls, Edge, Flags, FuncId, Function, Inst, Local, Module, Objects, Opcode,
    Pos, Shape, Stage, Symbol, Type, Value, parallel,
};

use crate::edit::temporary;
use crate::pipeline::Session;

pub(crate) fn run(module: &mut Module, _: &mut Session) {
    let objects = Objects::new(&module.decls.types);
    parallel::map_functions(module, |scratch: &mut Scratch, function, decls| {
        if function.stage == Stage::Typed {
            *function = lower(function, decls, &objects, scratch);
        }
    });
}

#[derive(Default)]
struct Scratch {
    cfg: Cfg,
    blocks: SecondaryMap<Block, Block>,
    values: SecondaryMap<Value, Option<Value>>,
    /// The second half of each slice.
    lengths: SecondaryMap<Value, Value>,
    length_locals: SecondaryMap<Local, Option<Local>>,
    /// [`Lowering::tested`] at the end of each old block.
    tested: SecondaryMap<Block, Option<(Value, Value)>>,
}

struct Lowering<'a> {
    old: &'a Function,
    new: Function,
    decls: &'a Decls,
    objects: &'a Objects,
    map: &'a mut Scratch,
    /// Where the next instruction goes, and its position.
    block: Block,
    pos: Pos,
    /// The old value of an object that is certainly still in the nursery.
    fresh: Option<Value>,
    /// The old value of the reference whose class was last tested, and its header or else 0.
    tested: Option<(Value, Value)>,
}

fn lower(old: &Function, decls: &Decls, objects: &Objects, map: &mut Scratch) -> Function {
    let mut new = Function::new(old.id, Stage::Lowered, []);
    (new.locals, new.scopes) = (old.locals.clone(), old.scopes.clone());
    let mut cfg = std::mem::take(&mut map.cfg);
    cfg.compute(old);
    map.values.clear();
    map.length_locals.clear();
    new.blocks.reserve(cfg.order.len());
    new.values.reserve(cfg.order.iter().map(|&block| old[block].insts.len() * 2).sum());
    let (block, pos) = (Function::ENTRY, Pos::default());
    let mut lowering =
        Lowering { old, new, decls, objects, map, block, pos, fresh: None, tested: None };
    for &block in &cfg.order {
        lowering.declare_block(block);
    }
    for &block in &cfg.order {
        let handler = cfg.protector(old, block).map(|protector| &old[protector].edges[1]);
        lowering.tested = match cfg.preds(block) {
            &[(only, _)] => lowering.map.tested[only],
            _ => None,
        };
        lowering.fill_block(block, handler);
        lowering.map.tested[block] = lowering.tested;
    }
    lowering.map.cfg = cfg;
    lowering.new
}

impl Lowering<'_> {
    fn declare_block(&mut self, old: Block) {
        let block = if old == Function::ENTRY { old } else { self.new.add_block() };
        self.map.blocks[old] = block;
        self.new[block].is_rare = self.old[old].is_rare;
        self.new[block].insts.reserve(self.old[old].insts.len() * 3 / 2);
        for &param in &self.old[old].params {
            let mut parts = self.old[param].ty.lowered().map(|ty| self.new.add_param(block, ty));
            self.map.values[param] = parts.next();
            if let Some(length) = parts.next() {
                self.map.lengths[param] = length;
            }
        }
    }

    /// Some instructions become branches, which a protected block cannot have. So a `try` is put
    /// anew around just the instruction that may raise.
    fn fill_block(&mut self, old: Block, handler: Option<&Edge>) {
        (self.block, self.fresh) = (self.map.blocks[old], None);
        let insts = &self.old[old].insts;
        for (index, &value) in insts.iter().enumerate() {
            let op = self.old[value].op;
            self.pos = self.old[value].pos;
            let handler = handler.filter(|_| op.has(Flags::RAISES));
            if let Some(handler) = handler {
                let (protected, handler) = (self.new.add_block(), self.edge(handler));
                self.terminate(Opcode::Try, &[], [protected.into(), handler], protected);
            }
            if op.has(Flags::RAISES) && !op.has(Flags::CHECKS) {
                self.fresh = None;
            }
            if op.has(Flags::ENDS_BLOCK) {
                self.terminator(value, old);
                continue;
            }
            self.map.values[value] = self.instruction(value, &insts[index + 1..]);
            if handler.is_some() {
                let next = self.new.add_block();
                self.terminate(Opcode::Jump, &[], [next.into()], next);
            }
        }
    }

    fn terminator(&mut self, value: Value, old_block: Block) {
        let (inst, edges) = (&self.old[value], &self.old[old_block].edges);
        let (op, edges) = match inst.op {
            Opcode::Try => (Opcode::Jump, &edges[..1]),
            op => (op, &edges[..]),
        };
        let inst = Inst { op, args: self.flatten(&inst.args), ..Inst::new(op, Type::Void, &[]) };
        self.emit(inst);
        self.new[self.block].edges = edges.iter().map(|edge| self.edge(edge)).collect();
    }

    /// Gives the value, or the address of a slice.
    fn instruction(&mut self, value: Value, following: &[Value]) -> Option<Value> {
        use Opcode::*;
        let inst = &self.old[value];
        match inst.op {
            Field | Element | Length | View | Subslice | Load | Store | Copy | Clear => {
                self.memory(value)
            }
            New => Some(self.new_record(value, following)),
            NewVector if let Some(vector) = self.new_small_vector(value, following) => Some(vector),
            Shl | Cmp if let Some(result) = self.on_tagged_bits(value) => Some(result),
            op if op.has(Flags::TYPED) => Some(self.object(value)),
            op => {
                let mut args = self.flatten(&inst.args);
                if op == Bind && args.len() == 2 {
                    let length = self.length_local(inst.handle());
                    self.emit(
                        Inst::new(Bind, Type::Void, args.pop().as_slice()).with_handle(length),
                    );
                }
                Some(self.emit(Inst {
                    args,
                    imm: inst.imm,
                    ..Inst::new(op, first_part(inst.ty), &[])
                }))
            }
        }
    }

    /// The local that stands for the length in a local slice, for a debugger.
    fn length_local(&mut self, slice: Local) -> Local {
        *self.map.length_locals[slice].get_or_insert_with(|| {
            let length = temporary(&mut self.new, Shape::I32);
            self.new.locals[length].debug.within = Some((slice, 8));
            length
        })
    }

    fn edge(&mut self, edge: &Edge) -> Edge {
        Edge { target: self.map.blocks[edge.target], args: self.flatten(&edge.args) }
    }

    fn flatten(&mut self, args: &[Value]) -> Args {
        let mut flat = Args::new();
        for &arg in args {
            flat.push(self.get(arg));
            if matches!(self.old[arg].ty, Type::Slice(_)) {
                flat.push(self.length(arg));
            }
        }
        flat
    }

    /// What stands for an old value. Constants are made on first use.
    fn get(&mut self, old: Value) -> Value {
        if let Some(new) = self.map.values[old] {
            return new;
        }
        let constant = &self.old[old];
        let new = self.new.constant(constant.op, first_part(constant.ty), constant.imm);
        *self.map.values[old].insert(new)
    }

    // Shorthands for emitting.

    fn emit(&mut self, inst: Inst) -> Value {
        self.new.append(self.block, inst.at(self.pos))
    }

    fn op(&mut self, op: Opcode, ty: Type, args: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, args))
    }

    /// An operation on a value and a constant of its type, or for a shift of type `i32`.
    fn op_with(&mut self, op: Opcode, left: Value, right: i64) -> Value {
        let ty = self.new[left].ty;
        let is_shift = op.typing() == lectern_ir::Typing::Shift;
        let right = self.new.number(if is_shift { Type::I32 } else { ty }, right);
        self.op(op, ty, &[left, right])
    }

    fn compare_with(&mut self, cond: Cond, left: Value, right: i64) -> Value {
        let right = self.new.number(self.new[left].ty, right);
        self.emit(Inst::compare(Opcode::Cmp, cond, left, right))
    }

    fn long(&mut self, value: i64) -> Value {
        self.new.number(Type::I64, value)
    }

    fn function(&mut self, function: FuncId) -> Value {
        self.decls.symbol_value(&mut self.new, Symbol::Function(function))
    }

    fn call(&mut self, host: lectern_ir::Host, args: &[Value]) -> Value {
        let mut call = Inst::new(Opcode::Call, host.signature().1, &[self.function(host.id())]);
        call.args.extend_from_slice(args);
        self.emit(call)
    }

    /// Ends the block and goes on in `next`.
    fn terminate<const N: usize>(
        &mut self,
        op: Opcode,
        args: &[Value],
        edges: [Edge; N],
        next: Block,
    ) {
        self.new.terminate(self.block, Inst::new(op, Type::Void, args).at(self.pos), edges);
        self.block = next;
    }
}

fn first_part(ty: Type) -> Type {
    ty.lowered().next().expect("every type has a part")
}
