//! Decides comparisons with null, by following where null can flow in the whole program.
//!
//! Null starts at its constant, and wherever a reference is loaded or comes from unknown code. It
//! flows through parameters and results, but not past a test or check that has ruled it out.

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::{
    Block, Cond, Flags, FuncId, Function, Method, Module, Opcode, Type, Value, parallel,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_whole_and_typed;
use crate::graph::Graph;
use crate::pipeline::Session;
use crate::scoped::ScopedMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Null,
    /// A parameter of a block, or the result of a direct call.
    Value(FuncId, Value),
    Parameter(FuncId, usize),
    Result(FuncId),
}

/// What one function adds to the graph.
#[derive(Default)]
struct Flows {
    edges: Vec<(Node, Node)>,
    /// Comparisons with null, each with where its operand comes from; none if that is never null.
    tests: Vec<(Value, Option<Node>)>,
    /// The functions that it uses as values, whose callers are not known.
    values: Vec<FuncId>,
    methods: Vec<Method>,
}

pub(crate) fn run(module: &mut Module, session: &mut Session) {
    let has_records = module.decls.types.records.len() > module.decls.library_records;
    if !has_records || !is_whole_and_typed(module) {
        return;
    }
    let flows = parallel::map_functions(module, |walk: &mut Walk, function, _| {
        (function.id, walk.flows(function))
    });
    let nullable = spread(module, &flows);
    for (id, Flows { tests, .. }) in flows {
        let function = module.bodies[id].as_mut().expect("it has been walked");
        for (test, source) in tests {
            if source.is_none_or(|source| !nullable.contains(&source)) {
                let outcome = function[test].cond() == Cond::Ne;
                session.notes.add(function, function[test].pos, || "this is never null".into());
                let outcome = function.number(Type::Bool, outcome.into());
                function.replace(test, outcome);
            }
        }
    }
}

/// The nodes that null reaches.
fn spread(module: &Module, flows: &[(FuncId, Flows)]) -> FxHashSet<Node> {
    let mut successors: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
    let (mut pending, mut is_dispatched) = (vec![Node::Null], EntitySet::new());
    // The first parameter that may be null, of each function that is called indirectly.
    let mut exposed: SecondaryMap<FuncId, Option<usize>> = SecondaryMap::new();
    for (_, flows) in flows {
        flows.edges.iter().for_each(|&(from, to)| successors.entry(from).or_default().push(to));
        flows.values.iter().for_each(|&id| exposed[id] = Some(0));
        flows.methods.iter().for_each(|&method| _ = is_dispatched.insert(method));
    }
    for &(method, id) in module.decls.types.records.values().flat_map(|record| &record.methods) {
        if is_dispatched.contains(method) {
            exposed[id].get_or_insert(1);
        }
    }
    for (id, body) in &module.bodies {
        let count = module.decls.signature(id).params.len();
        pending
            .extend((exposed[id].unwrap_or(count)..count).map(|index| Node::Parameter(id, index)));
        pending.extend(body.is_none().then_some(Node::Result(id)));
    }
    let mut nullable = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if nullable.insert(node) {
            pending.extend(successors.remove(&node).unwrap_or_default());
        }
    }
    nullable
}

#[derive(Default)]
struct Walk {
    graph: Graph,
    /// The references that are not null in the block being visited.
    is_present: ScopedMap<Value, bool>,
}

impl Walk {
    fn flows(&mut self, function: &Function) -> Flows {
        self.graph.invalidate();
        self.graph.require_dominators(function);
        self.is_present.reset(function.values.len());
        let (id, mut flows) = (function.id, Flows::default());
        for (index, &param) in function.params().iter().enumerate() {
            if is_reference(function[param].ty) {
                flows.edges.push((Node::Parameter(id, index), Node::Value(id, param)));
            }
        }
        for position in 0..self.graph.dominators.preorder.len() {
            let block = self.graph.dominators.preorder[position];
            self.is_present.enter(self.graph.dominators.depth(block));
            if let Some((condition, truth)) = self.graph.entry_condition(function, block) {
                self.learn(function, condition, truth);
            }
            self.visit(function, block, &mut flows);
        }
        flows
    }

    fn visit(&mut self, function: &Function, block: Block, flows: &mut Flows) {
        let id = function.id;
        for &value in &function[block].insts {
            let inst = &function[value];
            let callee = inst.op.callee_index().map(|at| (at, function.function_of(inst.args[at])));
            for (index, &arg) in inst.args.iter().enumerate() {
                match callee {
                    Some((at, _)) if index == at => {}
                    Some((at, Some(callee))) if index > at => {
                        self.pass(function, arg, Node::Parameter(callee, index - at - 1), flows);
                    }
                    _ => flows.values.extend(function.function_of(arg)),
                }
            }
            let result = callee.and_then(|(_, callee)| callee).map_or(Node::Null, Node::Result);
            match inst.op {
                Opcode::Call if is_reference(inst.ty) => {
                    flows.edges.push((result, Node::Value(id, value)))
                }
                Opcode::TailCall => flows.edges.push((result, Node::Result(id))),
                Opcode::Return if !inst.args.is_empty() => {
                    self.pass(function, inst.args[0], Node::Result(id), flows);
                }
                Opcode::Check => self.learn(function, inst.args[0], true),
                Opcode::Method => flows.methods.push(inst.handle()),
                _ => {
                    if let Some(tested) = compared_with_null(function, value) {
                        flows.tests.push((value, self.source(function, tested)));
                    }
                }
            }
        }
        for edge in &function[block].edges {
            for (&arg, &param) in edge.args.iter().zip(&function[edge.target].params) {
                self.pass(function, arg, Node::Value(id, param), flows);
            }
        }
    }

    fn pass(&self, function: &Function, value: Value, to: Node, flows: &mut Flows) {
        flows.values.extend(function.function_of(value));
        if is_reference(function[value].ty) {
            flows.edges.extend(self.source(function, value).map(|from| (from, to)));
        }
    }

    /// Where a null in this reference would come from.
    fn source(&self, function: &Function, value: Value) -> Option<Node> {
        let value = original(function, value);
        match function[value].op {
            _ if self.is_present[value] => None,
            Opcode::Param | Opcode::Call => Some(Node::Value(function.id, value)),
            // What `original` leaves of a box holds an integer.
            Opcode::Box | Opcode::Bytes => None,
            op => (!op.has(Flags::ALLOCATES)).then_some(Node::Null),
        }
    }

    fn learn(&mut self, function: &Function, condition: Value, truth: bool) {
        let test = &function[condition];
        let present = match test.op {
            Opcode::IsInstance if truth => Some(test.args[0]),
            _ => compared_with_null(function, condition)
                .filter(|_| truth == (test.cond() == Cond::Ne)),
        };
        if let Some(present) = present {
            self.is_present.set(original(function, present), true);
        }
    }
}

fn is_reference(ty: Type) -> bool {
    matches!(ty, Type::Ref(_) | Type::Any)
}

fn compared_with_null(function: &Function, test: Value) -> Option<Value> {
    match function[test].args[..] {
        [tested, null] if function[test].op == Opcode::Cmp && function.bits_of(null) == Some(0) => {
            is_reference(function[tested].ty).then_some(tested)
        }
        _ => None,
    }
}

/// The same reference before any change of its type.
fn original(function: &Function, mut value: Value) -> Value {
    while matches!(function[value].op, Opcode::Cast | Opcode::Box | Opcode::Unbox)
        && is_reference(function[function[value].args[0]].ty)
    {
        value = function[value].args[0];
    }
    value
}
