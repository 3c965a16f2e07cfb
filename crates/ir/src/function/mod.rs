//! A function's body: values, blocks, and the edits that passes share.
//!
//! There are no use lists. A pass calls [`Function::replace`] and [`Function::remove`], which leave
//! markers; it sees through the markers with [`Function::resolve`] while it runs, and one
//! [`Function::sweep`] afterwards clears them away. Blocks that the entry cannot reach are garbage:
//! nothing looks at them or keeps them right.

mod compact;

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, PrimaryMap};
use lectern_source::Location;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::debug::Variable;
use crate::{Cond, Flags, FuncId, Opcode, Shape, Type};

handles! {
    /// An instruction and its result, a block parameter or a constant.
    Value "%";
    Block "b";
    /// A variable in the function's frame.
    Local "local";
}

pub type Args = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Typed,
    Lowered,
}

/// Where an instruction came from. Line 0 means nowhere, as in the library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pos {
    pub line: u32,
    /// In bytes from 1; it saturates.
    pub column: u16,
    /// An index into [`Function::scopes`].
    pub scope: u16,
}

impl Pos {
    pub fn new(Location { line, column }: Location, scope: u16) -> Pos {
        Pos { line, column: column.try_into().unwrap_or(u16::MAX), scope }
    }
}

/// A lexical scope, or the body of an inlined call. Scope 0 is the function itself.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scope {
    /// The source function whose text this is, which also gives the file.
    pub function: FuncId,
    /// Where it opens, in its parent scope. For an inlined body, that is the call.
    pub opened_at: Pos,
    pub is_inlined_call: bool,
    /// Where a front end gives this for all its handlers, an exception that none will handle is
    /// known when it is raised. Bit k is set if the handler around this scope does more than raise
    /// kind k again. An exception's kind is its integer from bit 32 up, but at most 31.
    pub catches: Option<u32>,
}

impl Scope {
    pub fn new(function: FuncId, opened_at: Pos) -> Scope {
        Scope { function, opened_at, is_inlined_call: false, catches: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LocalData {
    /// The source's name, or empty for a temporary.
    pub name: String,
    pub debug: Variable,
    pub shape: Shape,
    pub declared_at: Pos,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inst {
    pub op: Opcode,
    pub ty: Type,
    /// What [`Opcode::immediate`] says.
    pub imm: i64,
    pub args: Args,
    pub pos: Pos,
    /// Where it lies; the entry block for a constant.
    pub block: Block,
}

impl Inst {
    pub fn new(op: Opcode, ty: Type, args: &[Value]) -> Inst {
        let args = Args::from_slice(args);
        Inst { op, ty, imm: 0, args, pos: Pos::default(), block: Function::ENTRY }
    }

    pub fn compare(op: Opcode, cond: Cond, left: Value, right: Value) -> Inst {
        Inst { imm: cond as i64, ..Inst::new(op, Type::Bool, &[left, right]) }
    }

    pub fn with_handle(self, handle: impl EntityRef) -> Inst {
        Inst { imm: handle.index() as i64, ..self }
    }

    pub fn at(self, pos: Pos) -> Inst {
        Inst { pos, ..self }
    }

    /// The immediate, as the field, shape, method, function, global or local that it names.
    pub fn handle<H: EntityRef>(&self) -> H {
        H::new(self.imm as usize)
    }

    pub fn cond(&self) -> Cond {
        Cond::ALL[self.imm as usize]
    }

    /// The function and local that an `outer` constant names.
    pub fn outer(&self) -> (FuncId, Local) {
        (FuncId::new((self.imm >> 32) as usize), Local::new(self.imm as u32 as usize))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub target: Block,
    /// One for each parameter of the target.
    pub args: Args,
}

impl Edge {
    pub fn new(target: Block, args: &[Value]) -> Edge {
        Edge { target, args: Args::from_slice(args) }
    }
}

impl From<Block> for Edge {
    fn from(target: Block) -> Edge {
        Edge::new(target, &[])
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BlockData {
    pub params: Args,
    /// The last is the terminator.
    pub insts: Vec<Value>,
    pub edges: SmallVec<[Edge; 2]>,
    /// A hint that it seldom runs, as the fallback of a loop does.
    pub is_rare: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub id: FuncId,
    pub stage: Stage,
    pub values: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Only those that an instruction still uses take room in the frame.
    pub locals: PrimaryMap<Local, LocalData>,
    pub scopes: Vec<Scope>,
    constants: FxHashMap<(Opcode, Type, i64), Value>,
    needs_sweep: bool,
}

impl Function {
    /// No edge leads here.
    pub const ENTRY: Block = Block(0);

    /// A body with an empty entry block that has these parameters.
    pub fn new(id: FuncId, stage: Stage, params: impl IntoIterator<Item = Type>) -> Function {
        let mut function = Function {
            id,
            stage,
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            locals: PrimaryMap::new(),
            scopes: vec![Scope::new(id, Pos::default())],
            constants: FxHashMap::default(),
            needs_sweep: false,
        };
        let entry = function.add_block();
        for ty in params {
            function.add_param(entry, ty);
        }
        function
    }

    pub fn params(&self) -> &[Value] {
        &self[Function::ENTRY].params
    }

    pub fn terminator(&self, block: Block) -> Value {
        *self[block].insts.last().expect("a block ends in a terminator")
    }

    /// The bits of a number or null constant.
    pub fn bits_of(&self, value: Value) -> Option<i64> {
        (self[value].op == Opcode::Const).then_some(self[value].imm)
    }

    /// The function that a function constant names.
    pub fn function_of(&self, value: Value) -> Option<FuncId> {
        (self[value].op == Opcode::Func).then(|| self[value].handle())
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.create(block, Inst::new(Opcode::Param, ty, &[]));
        self[block].params.push(param);
        param
    }

    /// Adds a scope. Positions can name 65,536; later ones merge into their parents.
    pub fn add_scope(&mut self, scope: Scope) -> u16 {
        let Ok(index) = u16::try_from(self.scopes.len()) else { return scope.opened_at.scope };
        self.scopes.push(scope);
        index
    }

    /// A scope and those around it, innermost first.
    pub fn scopes_around(&self, scope: u16) -> impl Iterator<Item = u16> {
        let parent = |&scope: &u16| self.scopes[usize::from(scope)].opened_at.scope;
        std::iter::successors(Some(scope), move |scope| (*scope != 0).then(|| parent(scope)))
    }

    /// The one value for this constant.
    pub fn constant(&mut self, op: Opcode, ty: Type, imm: i64) -> Value {
        debug_assert!(op.has(Flags::CONSTANT));
        let make = || self.values.push(Inst { imm, ..Inst::new(op, ty, &[]) });
        *self.constants.entry((op, ty, imm)).or_insert_with(make)
    }

    /// An integer wrapped to its type, a boolean, a float given by its bits, or with 0 a null.
    pub fn number(&mut self, ty: Type, bits: i64) -> Value {
        self.constant(Opcode::Const, ty, crate::eval::wrap(ty, bits))
    }

    pub fn local_place(&mut self, local: Local) -> Value {
        let ty = match self.stage {
            Stage::Typed => Type::Place(self.locals[local].shape),
            Stage::Lowered => Type::Addr,
        };
        self.constant(Opcode::Local, ty, local.index() as i64)
    }

    pub(crate) fn outer_place(&mut self, owner: FuncId, local: Local, shape: Shape) -> Value {
        let imm = (owner.index() as i64) << 32 | local.index() as i64;
        self.constant(Opcode::Outer, Type::Place(shape), imm)
    }

    /// Makes an instruction for `block`, and leaves it to the caller to list it there.
    pub fn create(&mut self, block: Block, inst: Inst) -> Value {
        self.values.push(Inst { block, ..inst })
    }

    pub fn append(&mut self, block: Block, inst: Inst) -> Value {
        let value = self.create(block, inst);
        self[block].insts.push(value);
        value
    }

    /// Ends a block that has no terminator yet.
    pub fn terminate(&mut self, block: Block, inst: Inst, edges: impl IntoIterator<Item = Edge>) {
        self.append(block, inst);
        self[block].edges = edges.into_iter().collect();
    }

    /// Turns a block's terminator into a jump.
    pub fn redirect(&mut self, block: Block, edge: Edge) {
        let terminator = self.terminator(block);
        self[terminator].op = Opcode::Jump;
        self[terminator].args.clear();
        self[block].edges = smallvec::smallvec![edge];
    }

    /// Turns a `tail_call` into a `call` and a `return` of its result.
    pub fn demote_tail_call(&mut self, call: Value, result: Type) {
        (self[call].op, self[call].ty) = (Opcode::Call, result);
        let results = if result == Type::Void { &[][..] } else { &[call] };
        let exit = Inst::new(Opcode::Return, Type::Void, results).at(self[call].pos);
        self.append(self[call].block, exit);
    }

    /// Puts an empty block on an edge, which takes over the edge's arguments.
    pub fn split_edge(&mut self, block: Block, index: usize) -> Block {
        let middle = self.add_block();
        let edge = std::mem::replace(&mut self[block].edges[index], middle.into());
        let pos = self[self.terminator(block)].pos;
        self.terminate(middle, Inst::new(Opcode::Jump, Type::Void, &[]).at(pos), [edge]);
        middle
    }

    /// Makes every use of `old` a use of `new`, and deletes `old`. A replaced parameter must also
    /// be taken out of its block and that block's edges.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        debug_assert!(old != new && !self[old].op.has(Flags::CONSTANT));
        self[old].op = Opcode::Alias;
        self[old].args = smallvec::smallvec![new];
        self.needs_sweep = true;
    }

    /// Deletes a value that nothing uses. A variable that is bound to it loses its value.
    pub fn remove(&mut self, value: Value) {
        self[value].op = Opcode::Removed;
        self.needs_sweep = true;
    }

    /// What a value has been replaced by, or else itself.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while self[value].op == Opcode::Alias {
            value = self[value].args[0];
        }
        value
    }

    /// Resolves an instruction's operands in place.
    #[inline]
    pub fn resolve_args(&mut self, inst: Value) {
        if self.any_replaced(&self[inst].args) {
            for index in 0..self[inst].args.len() {
                self[inst].args[index] = self.resolve_and_shorten(self[inst].args[index]);
            }
        }
    }

    #[inline]
    fn any_replaced(&self, values: &[Value]) -> bool {
        values.iter().any(|&value| self[value].op == Opcode::Alias)
    }

    /// Resolves the arguments on a block's edges in place.
    #[inline]
    pub fn resolve_edges(&mut self, block: Block) {
        if !self[block].edges.iter().any(|edge| self.any_replaced(&edge.args)) {
            return;
        }
        for edge in 0..self[block].edges.len() {
            for index in 0..self[block].edges[edge].args.len() {
                let arg = self.resolve_and_shorten(self[block].edges[edge].args[index]);
                self[block].edges[edge].args[index] = arg;
            }
        }
    }

    /// Path compression, as in union-find, keeps long chains of replacements from being quadratic.
    #[inline]
    fn resolve_and_shorten(&mut self, mut value: Value) -> Value {
        let end = self.resolve(value);
        while value != end {
            value = std::mem::replace(&mut self[value].args[0], end);
        }
        end
    }

    /// Gives back the tables' spare room, which is a third of a large program's memory.
    pub fn trim(&mut self) {
        self.values.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }

    /// For a pass that has itself unlisted what it replaced or removed, and resolved every use in
    /// the blocks that the entry reaches.
    pub fn declare_swept(&mut self) {
        self.needs_sweep = false;
    }

    /// Clears away what [`Function::replace`] and [`Function::remove`] left.
    pub fn sweep(&mut self) {
        if !std::mem::take(&mut self.needs_sweep) {
            return;
        }
        for block in self.blocks.keys() {
            let mut insts = std::mem::take(&mut self[block].insts);
            insts.retain(|&inst| {
                if matches!(self[inst].op, Opcode::Alias | Opcode::Removed) {
                    return false;
                }
                self.resolve_args(inst);
                let is_lost = |&arg: &Value| self[arg].op == Opcode::Removed;
                if self[inst].op == Opcode::Bind && self[inst].args.iter().any(is_lost) {
                    self[inst].args.clear();
                }
                true
            });
            self[block].insts = insts;
            self.resolve_edges(block);
        }
    }
}

macro_rules! index_by {
    ($handle:ty => $table:ident: $data:ty) => {
        impl Index<$handle> for Function {
            type Output = $data;

            #[inline]
            fn index(&self, handle: $handle) -> &$data {
                &self.$table[handle]
            }
        }

        impl IndexMut<$handle> for Function {
            #[inline]
            fn index_mut(&mut self, handle: $handle) -> &mut $data {
                &mut self.$table[handle]
            }
        }
    };
}

index_by!(Value => values: Inst);
index_by!(Block => blocks: BlockData);
