//! From SSA values back to variables. A block's parameter shares one with its arguments, and the
//! values of one source variable share its name, wherever their lifetimes do not meet.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use lectern_ir::analysis::{Cfg, Dominators};
use lectern_ir::{Block, Flags, Function, Local, Opcode, Shape, ShapeKind, Type, Value};
use lectern_typed::{Plan, Trees};
use rustc_hash::FxHashMap;

use super::lifetimes::{Lifetimes, Spans};
use super::prepare::Prepared;
use crate::Program;
use crate::names::Names;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Var(u32);
entity_impl!(Var);

#[derive(Clone, Copy)]
pub(super) enum Holds {
    Value(Type),
    Memory(Shape),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Parameter,
    Function,
    /// It is set before it is read on every path, so the block around its uses will do.
    Innermost,
}

pub(super) struct Variable {
    pub name: String,
    pub holds: Holds,
    pub scope: Scope,
    pub reads: u32,
}

#[derive(Default)]
pub(super) struct Variables {
    pub all: PrimaryMap<Var, Variable>,
    pub of_value: SecondaryMap<Value, Option<Var>>,
    pub of_local: SecondaryMap<Local, Option<Var>>,
    /// The loads and stores that need no code, since their value is in their local's own variable.
    pub idle: EntitySet<Value>,
}

/// Values that share a variable.
#[derive(Default)]
struct Class {
    spans: Option<Spans>,
    name: Option<Local>,
}

struct Classes<'a> {
    body: &'a Function,
    prepared: &'a Prepared,
    lifetimes: Lifetimes<'a>,
    /// Union-find links.
    leaders: SecondaryMap<Value, Option<Value>>,
    classes: FxHashMap<Value, Class>,
}

impl Classes<'_> {
    fn leader(&self, mut value: Value) -> Value {
        while let Some(leader) = self.leaders[value] {
            value = leader;
        }
        value
    }

    fn take(&mut self, leader: Value) -> Class {
        let fresh =
            || Class { spans: self.lifetimes.of(leader), name: self.prepared.bound[leader] };
        self.classes.remove(&leader).unwrap_or_else(fresh)
    }

    fn name(&self, leader: Value) -> Option<Local> {
        self.classes.get(&leader).map_or(self.prepared.bound[leader], |class| class.name)
    }

    fn try_to_merge(&mut self, one: Value, other: Value) {
        let (one, other) = (self.leader(one), self.leader(other));
        if one == other || self.body[one].ty != self.body[other].ty {
            return;
        }
        let mut pair = [one, other].map(|leader| (leader, self.take(leader)));
        pair.sort_by_key(|(_, class)| class.spans.as_ref().map(Spans::len));
        let [(lesser, mut small), (greater, mut large)] = pair;
        let name_of = |class: &Class| class.name.map(|local| &self.body.locals[local].name);
        let agree = name_of(&small).zip(name_of(&large)).is_none_or(|(a, b)| a == b);
        if let (Some(few), Some(many)) = (&small.spans, &mut large.spans)
            && agree
            && let Some(left) = self.lifetimes.budget.checked_sub(few.len())
        {
            self.lifetimes.budget = left;
            if !few.iter().any(|span| many.meets(span)) {
                few.iter().for_each(|span| many.insert(span));
                large.name = large.name.or(small.name);
                self.leaders[lesser] = Some(greater);
                small = Class::default();
            }
        }
        self.classes.extend([(lesser, small), (greater, large)]);
    }
}

/// What a function does with one of its locals.
#[derive(Default)]
struct Accesses {
    stores: Spans,
    /// The block of a store that comes before all else.
    home: Option<Block>,
}

impl Variables {
    pub(super) fn new(
        body: &Function,
        cfg: &Cfg,
        trees: &Trees,
        prepared: &Prepared,
        program: &Program,
    ) -> Variables {
        let (leaders, classes) = Default::default();
        let lifetimes = Lifetimes::new(body, cfg, trees);
        let mut classes = Classes { body, prepared, lifetimes, leaders, classes };
        let (mut this, mut names) = (Variables::default(), Names::within(&program.names.all));
        let accesses = this.add_locals(cfg, trees, &classes.lifetimes, body, program, &mut names);

        let mut values: Vec<Value> = vec![];
        for block in cfg.order.iter().map(|&block| &body[block]) {
            let statements =
                block.insts.iter().filter(|&&inst| trees.plans[inst] == Plan::Statement);
            values.extend(block.params.iter().chain(statements).filter(|&&value| {
                let is_tested =
                    prepared.protected.contains(value) && body[value].op.has(Flags::CHECKS);
                (trees.uses[value] > 0 || is_tested) && this.of_value[value].is_none()
            }));
        }
        values.retain(|&value| {
            let load = (body[value].op == Opcode::Load).then(|| body[value].args[0]);
            let Some(local) = load.and_then(|place| program.survey.private_local(body, place))
            else {
                return true;
            };
            let is_current =
                |spans: &Spans| !spans.iter().any(|span| accesses[&local].stores.meets(span));
            let class = classes.take(value);
            if class.spans.as_ref().is_some_and(is_current) {
                this.of_value[value] = this.of_local[local];
                return !this.idle.insert(value);
            }
            classes.classes.insert(value, class);
            true
        });

        let mut is_free = EntitySet::new();
        is_free.extend(values.iter().copied());
        for edge in cfg.order.iter().rev().flat_map(|&block| &body[block].edges) {
            for (&param, &arg) in body[edge.target].params.iter().zip(&edge.args) {
                if is_free.contains(param) && is_free.contains(arg) {
                    classes.try_to_merge(param, arg);
                }
            }
        }
        let mut first: SecondaryMap<Local, Option<Value>> = SecondaryMap::new();
        for &value in &values {
            if let Some(local) = prepared.bound[value] {
                classes.try_to_merge(*first[local].get_or_insert(value), value);
            }
        }
        let unused = body.params().iter().filter(|&&param| trees.uses[param] == 0);
        values.extend(unused);
        this.add_values(&values, &classes, program, &mut names);
        this
    }

    fn add_locals(
        &mut self,
        cfg: &Cfg,
        trees: &Trees,
        lifetimes: &Lifetimes,
        body: &Function,
        program: &Program,
        names: &mut Names,
    ) -> FxHashMap<Local, Accesses> {
        let (dominators, mut all) = (Dominators::new(cfg), FxHashMap::<Local, Accesses>::default());
        let mut stores: SecondaryMap<Local, u32> = SecondaryMap::new();
        for inst in cfg.order.iter().flat_map(|&block| &body[block].insts).map(|&inst| &body[inst])
        {
            if inst.op == Opcode::Store && body[inst.args[0]].op == Opcode::Local {
                stores[body[inst.args[0]].handle()] += 1;
            }
        }
        for &block in &cfg.order {
            let live = body[block].insts.iter().filter(|&&inst| trees.plans[inst] != Plan::Dead);
            let operands =
                live.flat_map(|&inst| body[inst].args.iter().map(move |arg| (inst, arg)));
            let passed = body[block].edges.iter().flat_map(|edge| &edge.args);
            for (user, &place) in operands.chain(passed.map(|arg| (body.terminator(block), arg))) {
                if body[place].op != Opcode::Local {
                    continue;
                }
                let (local, is_store) = (body[place].handle(), body[user].op == Opcode::Store);
                let stored = (is_store && body[user].args[0] == place).then(|| body[user].args[1]);
                let accesses = all.entry(local).or_default();
                let var = *self.of_local[local].get_or_insert_with(|| {
                    let (data, is_private) =
                        (&body.locals[local], program.survey.private_local(body, place).is_some());
                    accesses.home = (is_store && is_private).then_some(block);
                    let scope =
                        if accesses.home.is_some() { Scope::Innermost } else { Scope::Function };
                    let name = names.claim(if data.name.is_empty() { "temp" } else { &data.name });
                    let var = self.all.push(Variable {
                        name,
                        holds: Holds::Memory(data.shape),
                        scope,
                        reads: 0,
                    });
                    let is_whole = |param: Value| {
                        program.decls.types[data.shape] == ShapeKind::Scalar(body[param].ty)
                    };
                    if let Some(param) = stored.filter(|&value| body[value].op == Opcode::Param)
                        && (block, self.of_value[param]) == (Function::ENTRY, None)
                        && (trees.uses[param] == 1 || is_private && stores[local] == 1)
                        && is_whole(param)
                    {
                        self.all[var].scope = Scope::Parameter;
                        self.of_value[param] = Some(var);
                        self.idle.insert(user);
                    }
                    var
                });
                if accesses.home.is_some_and(|home| !dominators.dominates(home, block)) {
                    self.all[var].scope = Scope::Function;
                }
                if stored.is_some() {
                    accesses
                        .stores
                        .insert(lifetimes.written_at[user]..lifetimes.written_at[user] + 1);
                }
            }
        }
        all
    }

    fn add_values(
        &mut self,
        values: &[Value],
        classes: &Classes,
        program: &Program,
        names: &mut Names,
    ) {
        let (body, mut temporaries) = (classes.body, 0);
        // The source's names have the first claim.
        for is_named in [true, false] {
            for &value in values {
                let leader = classes.leader(value);
                let source_name = classes.name(leader).map(|local| &body.locals[local].name);
                if source_name.is_some() != is_named {
                    continue;
                }
                let var = *self.of_value[leader].get_or_insert_with(|| {
                    let name = source_name.or_else(|| name_of_origin(body, value, program));
                    temporaries += u32::from(name.is_none());
                    let name =
                        names.claim(&name.cloned().unwrap_or_else(|| format!("t{temporaries}")));
                    self.all.push(Variable {
                        name,
                        holds: Holds::Value(body[value].ty),
                        scope: Scope::Innermost,
                        reads: 0,
                    })
                });
                self.of_value[value] = Some(var);
                if (body[value].op, body[value].block) == (Opcode::Param, Function::ENTRY) {
                    self.all[var].scope = Scope::Parameter;
                }
            }
        }
    }
}

/// The name of the field that a value is loaded from.
fn name_of_origin<'a>(body: &Function, value: Value, program: &Program<'a>) -> Option<&'a String> {
    let place = &body[*body[value].args.first().filter(|_| body[value].op == Opcode::Load)?];
    (place.op == Opcode::Field).then(|| &program.decls.types.fields[place.handle()].name)
}
