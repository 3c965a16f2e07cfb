//! Small edits and questions that several passes share.

use lectern_ir::{
    Args, Block, Edge, Function, Inst, Local, LocalData, Opcode, Pos, Shape, Type, Value,
};

/// Makes instructions for one block and position, and lists them in `insts`.
pub(crate) struct Emitter<'a> {
    pub function: &'a mut Function,
    pub block: Block,
    pub pos: Pos,
    pub insts: &'a mut Vec<Value>,
}

impl<'a> Emitter<'a> {
    /// For code that takes the place of `inst`.
    pub(crate) fn at(function: &'a mut Function, inst: Value, insts: &'a mut Vec<Value>) -> Self {
        Emitter { block: function[inst].block, pos: function[inst].pos, function, insts }
    }

    pub(crate) fn emit(&mut self, inst: Inst) -> Value {
        let value = self.function.create(self.block, inst.at(self.pos));
        self.insts.push(value);
        value
    }

    pub(crate) fn op(&mut self, op: Opcode, ty: Type, args: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, args))
    }

    pub(crate) fn store(&mut self, place: Value, value: Value) {
        self.op(Opcode::Store, Type::Void, &[place, value]);
    }

    pub(crate) fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }
}

/// Lists instructions just before a block's terminator.
pub(crate) fn insert_at_end(function: &mut Function, block: Block, insts: &mut Vec<Value>) {
    let end = function[block].insts.len() - 1;
    function[block].insts.splice(end..end, insts.drain(..));
}

/// Ends a block that has no terminator yet.
pub(crate) fn jump(function: &mut Function, block: Block, pos: Pos, edge: Edge) {
    function.terminate(block, Inst::new(Opcode::Jump, Type::Void, &[]).at(pos), [edge]);
}

/// The same with a branch.
pub(crate) fn branch(
    function: &mut Function,
    block: Block,
    pos: Pos,
    condition: Value,
    edges: [Edge; 2],
) {
    function.terminate(block, Inst::new(Opcode::Branch, Type::Void, &[condition]).at(pos), edges);
}

/// A new block whose parameters have the types of another's.
pub(crate) fn block_like(function: &mut Function, model: Block) -> Block {
    let block = function.add_block();
    for index in 0..function[model].params.len() {
        function.add_param(block, function[function[model].params[index]].ty);
    }
    block
}

pub(crate) fn temporary(function: &mut Function, shape: Shape) -> Local {
    let (name, debug, declared_at) = Default::default();
    function.locals.push(LocalData { name, debug, shape, declared_at })
}

/// The terminator of a block.
#[inline]
pub(crate) fn ending(function: &Function, block: Block) -> &Inst {
    &function[function.terminator(block)]
}

/// The local whose place a value is.
#[inline]
pub(crate) fn local_of(function: &Function, value: Value) -> Option<Local> {
    (function[value].op == Opcode::Local).then(|| function[value].handle())
}

/// The reference of which a condition asks whether it is null, or whether it is not.
pub(crate) fn compared_with_null(function: &Function, condition: Value) -> Option<Value> {
    let Inst { op: Opcode::Cmp, args, .. } = &function[condition] else { return None };
    let is_reference = matches!(function[args[0]].ty, Type::Ref(_));
    (is_reference && function.bits_of(args[1]) == Some(0)).then_some(args[0])
}

/// What a value of an edge's target stands for on that edge: an argument, or else itself.
pub(crate) fn passed(function: &Function, edge: &Edge, value: Value) -> Value {
    if function[value].op != Opcode::Param || function[value].block != edge.target {
        return value;
    }
    // Parameters are nearly always numbered in order, and a block may have thousands.
    let params = &function[edge.target].params;
    let index = params
        .binary_search(&value)
        .ok()
        .or_else(|| params.iter().position(|&param| param == value));
    edge.args[index.expect("it is a parameter of the target")]
}

/// A new empty block that passes its parameters on to `target`.
pub(crate) fn antechamber(function: &mut Function, target: Block) -> Block {
    let block = block_like(function, target);
    let edge = Edge::new(target, &function[block].params);
    jump(function, block, function[function[target].insts[0]].pos, edge);
    block
}

/// The instructions that take room in the code. A `bind` does not, so that `-g` sways no budget.
pub(crate) fn size(function: &Function, blocks: &[Block]) -> usize {
    let insts = blocks.iter().flat_map(|&block| &function[block].insts);
    insts.filter(|&&inst| !matches!(function[inst].op, Opcode::Bind | Opcode::Jump)).count()
}

/// Takes replaced and removed parameters out of these blocks and out of the edges between them.
pub(crate) fn drop_dead_params(function: &mut Function, blocks: &[Block]) {
    let is_alive = |function: &Function, param: Value| function[param].op == Opcode::Param;
    for &block in blocks {
        for index in 0..function[block].edges.len() {
            let Edge { target, ref args } = function[block].edges[index];
            let params = &function[target].params;
            if !params.iter().all(|&param| is_alive(function, param)) {
                let kept = args.iter().zip(params).filter(|&(_, &param)| is_alive(function, param));
                function[block].edges[index].args = kept.map(|(&arg, _)| arg).collect();
            }
        }
    }
    for &block in blocks {
        let mut params: Args = std::mem::take(&mut function[block].params);
        params.retain(|&mut param| is_alive(function, param));
        function[block].params = params;
    }
}

/// What a parameter's edges pass it, as far as they have been seen.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Incoming {
    #[default]
    Nothing,
    Only(Value),
    Several,
}

impl Incoming {
    pub(crate) fn meet(self, value: Value) -> Incoming {
        match self {
            Incoming::Nothing => Incoming::Only(value),
            Incoming::Only(only) if only == value => self,
            _ => Incoming::Several,
        }
    }
}
