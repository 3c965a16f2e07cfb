//! One look at the whole program, for the facts that decide how its data and calls are represented.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::analysis::Cfg;
use lectern_ir::{
    Field, FuncId, Function, Global, Inst, Local, Method, Module, Opcode, Record, Shape, ShapeKind,
    Sig, Type, Types, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::is_defined;

/// What a call may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Function(FuncId),
    Method(Method),
    /// Any function of this signature that is used as a value.
    Value(Sig),
}

impl Target {
    pub fn of(callee: &Inst) -> Target {
        match (callee.op, callee.ty) {
            (Opcode::Func, _) => Target::Function(callee.handle()),
            (Opcode::Method, _) => Target::Method(callee.handle()),
            (_, Type::Func(sig)) => Target::Value(sig),
            _ => unreachable!("a callee has the type of a function"),
        }
    }
}

/// A variable of any kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Local(FuncId, Local),
    Global(Global),
    Field(Field),
}

#[derive(Default)]
pub struct Survey {
    /// The variables whose place is used for more than to load and store.
    pub escaping: FxHashSet<Root>,
    /// The elements of which some slice may be only a part of its array.
    pub subsliced: EntitySet<Shape>,
    /// The vectors that an `any` may hold or is tested for, and of those the ones tested for.
    pub boxed_vectors: BTreeSet<Shape>,
    pub tested_vectors: EntitySet<Shape>,
    pub function_values: BTreeMap<Sig, BTreeSet<FuncId>>,
    /// The signatures of the function values that are called.
    pub called_signatures: BTreeSet<Sig>,
    /// Without the calls of a function to itself, which become loops.
    tail_calls: Vec<(Target, Target)>,
    /// The records that define each method, with those of their functions that exist.
    pub implementations: SecondaryMap<Method, Vec<(Record, FuncId)>>,
    /// The records that are made on the heap.
    pub created: BTreeSet<Record>,
    /// Whether it asks an object for its class.
    pub needs_classes: bool,
    pub has_handlers: bool,
}

impl Survey {
    pub fn of(module: &Module) -> Survey {
        let (mut survey, mut cfg) = (Survey::default(), Cfg::default());
        for body in module.functions() {
            cfg.compute(body);
            for block in cfg.order.iter().map(|&block| &body[block]) {
                for &inst in &block.insts {
                    survey.visit(body, &body[inst], &module.decls.types);
                }
                let passed = block.edges.iter().flat_map(|edge| &edge.args);
                passed.for_each(|&arg| survey.escape(body, arg));
            }
        }
        for (record, data) in &module.decls.types.records {
            for &(method, function) in data.methods.iter().filter(|(_, id)| is_defined(module, *id))
            {
                survey.implementations[method].push((record, function));
            }
        }
        survey
    }

    /// The local that a place is, if only its own function's loads and stores reach it.
    pub fn private_local(&self, body: &Function, place: Value) -> Option<Local> {
        let local = (body[place].op == Opcode::Local).then(|| body[place].handle())?;
        (!self.escaping.contains(&Root::Local(body.id, local))).then_some(local)
    }

    /// The targets whose tail calls may go on without end. The graph of tail calls is stripped of
    /// every target that starts or ends all its chains; the rest lie on a cycle or between two.
    pub fn endless_chains(&self) -> FxHashSet<Target> {
        let mut edges = self.tail_calls.clone();
        for (&sig, functions) in &self.function_values {
            edges.extend(functions.iter().map(|&id| (Target::Value(sig), Target::Function(id))));
        }
        for (method, functions) in self.implementations.iter() {
            let targets = functions.iter().map(|&(_, id)| Target::Function(id));
            edges.extend(targets.map(|function| (Target::Method(method), function)));
        }
        for _forward_and_backward in 0..2 {
            let mut nodes: FxHashMap<Target, (usize, Vec<Target>)> = FxHashMap::default();
            for &(from, to) in &edges {
                nodes.entry(from).or_default().1.push(to);
                nodes.entry(to).or_default().0 += 1;
            }
            let unentered = nodes.iter().filter(|(_, (entries, _))| *entries == 0);
            let mut stripped: Vec<Target> = unentered.map(|(&node, _)| node).collect();
            while let Some(node) = stripped.pop() {
                for next in nodes.remove(&node).map(|(_, next)| next).unwrap_or_default() {
                    let (entries, _) = nodes.entry(next).or_default();
                    *entries -= 1;
                    stripped.extend((*entries == 0).then_some(next));
                }
            }
            edges.retain(|(from, _)| nodes.contains_key(from));
            edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        }
        edges.into_iter().map(|(node, _)| node).collect()
    }

    fn visit(&mut self, body: &Function, inst: &Inst, types: &Types) {
        let is_vector = |shape| matches!(types[shape], ShapeKind::Vector(_));
        let operand = || &body[inst.args[0]];
        match (inst.op, inst.ty) {
            (Opcode::Bind, _) => return,
            (Opcode::Subslice, Type::Slice(element)) => _ = self.subsliced.insert(element),
            (Opcode::Box, _) => match operand().ty {
                Type::Ref(shape) if is_vector(shape) => _ = self.boxed_vectors.insert(shape),
                _ => {}
            },
            (Opcode::IsInstance, _) => {
                self.needs_classes = true;
                if is_vector(inst.handle()) {
                    self.boxed_vectors.insert(inst.handle());
                    self.tested_vectors.insert(inst.handle());
                }
            }
            (Opcode::Method, _) => self.needs_classes = true,
            (Opcode::New, ty) => self.created.extend(types.record_of(ty)),
            (Opcode::Try, _) => self.has_handlers = true,
            (Opcode::TailCall, _) => {
                let (from, to) = (Target::Function(body.id), Target::of(operand()));
                self.tail_calls.extend((from != to).then_some((from, to)));
            }
            _ => {}
        }
        if let Some(callee) = inst.op.callee_index()
            && let Target::Value(sig) = Target::of(&body[inst.args[callee]])
        {
            self.called_signatures.insert(sig);
        }
        let is_access = matches!(inst.op, Opcode::Load | Opcode::Store);
        let used_in_place = if is_access { Some(0) } else { inst.op.callee_index() };
        for (index, &arg) in inst.args.iter().enumerate() {
            if used_in_place != Some(index) {
                self.escape(body, arg);
            }
        }
    }

    fn escape(&mut self, body: &Function, value: Value) {
        let inst = &body[value];
        let root = match (inst.op, inst.ty) {
            (Opcode::Local, _) => Root::Local(body.id, inst.handle()),
            (Opcode::Global, _) => Root::Global(inst.handle()),
            (Opcode::Field, _) => Root::Field(inst.handle()),
            (Opcode::Func, Type::Func(sig)) => {
                self.function_values.entry(sig).or_default().insert(inst.handle());
                return;
            }
            _ => return,
        };
        self.escaping.insert(root);
    }
}
