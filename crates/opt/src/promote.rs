//! Turns scalar locals that are only loaded and stored into SSA values, after Cytron, Ferrante,
//! Rosen, Wegman and Zadeck: a parameter at each iterated dominance frontier of the stores, then
//! one walk of the dominator tree.
//!
//! Most variables have a *home*: a store that dominates all their other accesses. Such a variable
//! is dead wherever its home does not dominate, so the search for frontiers stops there. That keeps
//! a function with thousands of short-lived variables linear.

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::{Block, Decls, Function, Inst, Local, Opcode, ShapeKind, Type, Value};

use crate::edit::{Emitter, local_of};
use crate::graph::Graph;
use crate::pipeline::{Context, FunctionPass};
use crate::scoped::ScopedMap;

/// Frontier entries and edge arguments allowed for each value of the function, and in any case.
/// SSA form can be quadratic in size; what would exceed this stays in memory.
const BUDGET_PER_VALUE: usize = 16;
const BUDGET_BASE: usize = 20_000;

#[derive(Clone, Copy, Default)]
struct Variable {
    is_used: bool,
    stays_in_memory: bool,
    home: Option<Block>,
    /// The list, in `Promote::links`, of the blocks other than its home that store to it.
    stores: List,
}

/// A place in `Promote::links` counted from 1, or 0 for the empty list.
type List = u32;

#[derive(Default)]
pub(crate) struct Promote {
    variables: SecondaryMap<Local, Variable>,
    frontiers: SecondaryMap<Block, List>,
    links: Vec<(Block, List)>,
    /// The last variable that was given a parameter in a block.
    merged: SecondaryMap<Block, Option<Local>>,
    joins: Vec<Block>,
    pending: Vec<Block>,
    /// The variable of each new parameter. They are numbered consecutively from `first_param`.
    param_locals: Vec<Local>,
    first_param: usize,
    current: ScopedMap<Local, Option<Value>>,
    insts: Vec<Value>,
}

impl FunctionPass for Promote {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if function.locals.is_empty() {
            return;
        }
        cx.graph.require_dominators(function);
        self.survey(function, cx.graph);
        self.place_params(function, cx);
        if self.variables.values().any(|variable| variable.is_used && !variable.stays_in_memory) {
            self.rename(function, cx);
        }
    }
}

impl Promote {
    fn survey(&mut self, function: &Function, graph: &Graph) {
        self.variables.clear();
        self.links.clear();
        for &block in &graph.dominators.preorder {
            for inst in function[block].insts.iter().map(|&inst| &function[inst]) {
                for (index, &arg) in inst.args.iter().enumerate() {
                    let Some(local) = local_of(function, arg) else { continue };
                    if index == 0 && matches!(inst.op, Opcode::Load | Opcode::Store) {
                        self.note_access(local, block, inst.op == Opcode::Store, graph);
                    } else {
                        self.variables[local].stays_in_memory = true;
                    }
                }
            }
            let passed = function[block].edges.iter().flat_map(|edge| &edge.args);
            for local in passed.filter_map(|&arg| local_of(function, arg)) {
                self.variables[local].stays_in_memory = true;
            }
        }
    }

    fn note_access(&mut self, local: Local, block: Block, is_store: bool, graph: &Graph) {
        let variable = &mut self.variables[local];
        if !std::mem::replace(&mut variable.is_used, true) {
            variable.home = is_store.then_some(block);
        } else if let Some(home) = variable.home
            && !graph.dominators.dominates(home, block)
        {
            variable.home = None;
            push_once(&mut self.links, &mut variable.stores, home);
        }
        if is_store && variable.home != Some(block) {
            push_once(&mut self.links, &mut variable.stores, block);
        }
    }

    /// False if the frontiers are over budget.
    fn find_frontiers(&mut self, graph: &Graph, budget: usize) -> bool {
        self.frontiers.clear();
        for &join in graph.cfg.order.iter().filter(|&&block| graph.cfg.preds(block).len() > 1) {
            let parent = graph.dominators.parent(join);
            for &(pred, _) in graph.cfg.preds(join) {
                let mut runner = Some(pred);
                while let Some(block) = runner.filter(|_| runner != parent)
                    && push_once(&mut self.links, &mut self.frontiers[block], join)
                {
                    runner = graph.dominators.parent(block);
                }
            }
            if self.links.len() > budget {
                return false;
            }
        }
        true
    }

    fn place_params(&mut self, function: &mut Function, cx: &mut Context) {
        let mut budget = BUDGET_BASE + BUDGET_PER_VALUE * function.values.len();
        let has_frontiers = self.links.is_empty() || self.find_frontiers(cx.graph, budget);
        self.merged.clear();
        self.param_locals.clear();
        self.first_param = function.values.len();
        for local in function.locals.keys() {
            let variable = self.variables[local];
            if !variable.is_used {
                continue;
            }
            let ty = cx.decls.types.loaded_type(function.locals[local].shape).expect("a scalar");
            // No constant could stand for a place before its first store.
            let is_undefined_place = ty.is_borrowed() && variable.home.is_none();
            let obstacle = if variable.stays_in_memory {
                Some("its place is passed on")
            } else if is_undefined_place {
                Some("it may be read before it is set")
            } else if variable.stores != 0 && !has_frontiers
                || !self.find_joins(local, cx.graph, &mut budget)
            {
                Some("the function is too tangled")
            } else {
                None
            };
            let data = &function.locals[local];
            if !data.name.is_empty() {
                cx.notes.add(function, data.declared_at, || match obstacle {
                    Some(obstacle) => format!("{} stays in memory: {obstacle}", data.name),
                    None => format!(
                        "{} becomes SSA values; block parameters needed: {}",
                        data.name,
                        self.joins.len()
                    ),
                });
            }
            self.variables[local].stays_in_memory = obstacle.is_some();
            for &join in self.joins.iter().filter(|_| obstacle.is_none()) {
                function.add_param(join, ty);
                self.param_locals.push(local);
            }
        }
    }

    /// Fills `joins` with the blocks where a variable's stores meet; false if that is over budget.
    fn find_joins(&mut self, local: Local, graph: &Graph, budget: &mut usize) -> bool {
        let Variable { home, stores, .. } = self.variables[local];
        let may_be_live =
            |join| home.is_none_or(|home| home != join && graph.dominators.dominates(home, join));
        self.joins.clear();
        self.pending.clear();
        self.pending.extend(members(&self.links, stores));
        while let Some(block) = self.pending.pop() {
            for join in members(&self.links, self.frontiers[block]) {
                if self.merged[join] != Some(local) && may_be_live(join) {
                    let Some(left) = budget.checked_sub(graph.cfg.preds(join).len()) else {
                        return false;
                    };
                    *budget = left;
                    self.merged[join] = Some(local);
                    self.joins.push(join);
                    self.pending.push(join);
                }
            }
        }
        true
    }

    fn rename(&mut self, function: &mut Function, cx: &Context) {
        self.current.reset(function.locals.len());
        let mut old = std::mem::take(&mut self.insts);
        for &block in &cx.graph.dominators.preorder {
            self.current.enter(cx.graph.dominators.depth(block));
            old.append(&mut function[block].insts);
            let mut insts = std::mem::take(&mut function[block].insts);
            for index in 0..function[block].params.len() {
                let param = function[block].params[index];
                if let Some(local) = self.local_of_param(param) {
                    self.define(local, param, &mut Emitter::at(function, old[0], &mut insts), cx);
                }
            }
            for inst in old.drain(..) {
                self.rename_inst(inst, &mut Emitter::at(function, inst, &mut insts), cx);
            }
            function[block].insts = insts;
            function.resolve_edges(block);
            self.pass_values(block, function, cx.decls);
        }
        self.insts = old;
        function.declare_swept();
    }

    fn rename_inst(&mut self, inst: Value, out: &mut Emitter, cx: &Context) {
        let Inst { op, ref args, .. } = out.function[inst];
        let place = matches!(op, Opcode::Load | Opcode::Store).then(|| args[0]);
        let local = place.and_then(|place| local_of(out.function, place));
        let Some(local) = local.filter(|&local| !self.variables[local].stays_in_memory) else {
            out.function.resolve_args(inst);
            return out.insts.push(inst);
        };
        if op == Opcode::Load {
            let value = self.value_of(local, out.function, cx.decls);
            return out.function.replace(inst, value);
        }
        let stored = out.function.resolve(args[1]);
        let value = as_loaded(out, stored, cx.decls.types[out.function.locals[local].shape]);
        self.define(local, value, out, cx);
        out.function.remove(inst);
    }

    fn define(&mut self, local: Local, value: Value, out: &mut Emitter, cx: &Context) {
        self.current.set(local, Some(value));
        let data = &out.function.locals[local];
        if cx.options.debug && (!data.name.is_empty() || data.debug.is_followed()) {
            out.emit(Inst::new(Opcode::Bind, Type::Void, &[value]).with_handle(local));
        }
    }

    fn pass_values(&self, block: Block, function: &mut Function, decls: &Decls) {
        for edge in 0..function[block].edges.len() {
            let target = function[block].edges[edge].target;
            for index in function[block].edges[edge].args.len()..function[target].params.len() {
                let local = self.local_of_param(function[target].params[index]).expect("it is new");
                let value = self.value_of(local, function, decls);
                function[block].edges[edge].args.push(value);
            }
        }
    }

    fn local_of_param(&self, param: Value) -> Option<Local> {
        Some(self.param_locals[param.index().checked_sub(self.first_param)?])
    }

    /// Before its first store a variable may hold anything, so zero will do.
    fn value_of(&self, local: Local, function: &mut Function, decls: &Decls) -> Value {
        self.current[local].unwrap_or_else(|| {
            let ty = decls.types.loaded_type(function.locals[local].shape).expect("a scalar");
            function.number(ty, 0)
        })
    }
}

/// What a load gives back after a value is stored in memory of this kind.
fn as_loaded(out: &mut Emitter, stored: Value, kind: ShapeKind) -> Value {
    match kind {
        ShapeKind::Narrow { bytes: 1, signed: true } => out.op(Opcode::Sext8, Type::I32, &[stored]),
        ShapeKind::Narrow { signed: true, .. } => out.op(Opcode::Sext16, Type::I32, &[stored]),
        ShapeKind::Narrow { bytes, .. } => {
            let mask = out.function.number(Type::I32, (1 << (8 * bytes)) - 1);
            out.op(Opcode::And, Type::I32, &[stored, mask])
        }
        _ => stored,
    }
}

/// Puts a block at the head of a list, unless it is already there.
fn push_once(links: &mut Vec<(Block, List)>, list: &mut List, block: Block) -> bool {
    let is_new = members(links, *list).next() != Some(block);
    if is_new {
        links.push((block, *list));
        *list = links.len() as List;
    }
    is_new
}

fn members(links: &[(Block, List)], list: List) -> impl Iterator<Item = Block> {
    let link = |list: List| list.checked_sub(1).map(|index| links[index as usize]);
    std::iter::successors(link(list), move |&(_, next)| link(next)).map(|(block, _)| block)
}
