//! Turns calls of methods into direct calls, which can then be inlined.
//!
//! The whole program is at hand, so a receiver has one of the classes that some `new` names (after
//! Bacon and Sweeney's rapid type analysis). If those share one implementation, the call is direct.
//! If they have a few small ones, class tests choose among direct calls, and the last needs no test.

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use lectern_ir::{
    Block, Classes, Decls, Edge, FuncId, Function, Inst, Method, Module, Opcode, Record, Shape,
    Symbol, Type, Value, parallel,
};
use smallvec::SmallVec;

use super::is_whole_and_typed;
use crate::edit::{Emitter, branch, jump, size};
use crate::graph::Graph;
use crate::pipeline::{Notes, Session};

/// A call is guarded if it has up to this many targets, and all but one at most are small.
const MOST_TARGETS: usize = 4;
const SMALL: usize = 30;
/// A method with more overrides below the receiver's type is not looked into.
const MOST_OVERRIDES: usize = 64;

pub(crate) fn run(module: &mut Module, session: &mut Session) {
    if module.decls.types.methods.is_empty() || !is_whole_and_typed(module) {
        return;
    }
    let hierarchy = Hierarchy::new(module);
    let notes = parallel::map_functions(module, |graph: &mut Graph, function, decls| {
        let mut notes = session.fresh_notes();
        graph.invalidate();
        graph.require_cfg(function);
        // A protected block must stay whole, and splitting others hides which those are.
        let may_split = |&block: &Block| (block, graph.cfg.protector(function, block).is_none());
        let blocks: Vec<(Block, bool)> = graph.cfg.order.iter().map(may_split).collect();
        for (block, may_split) in blocks {
            hierarchy.rewrite(function, block, may_split, decls, &mut notes);
        }
        notes
    });
    notes.into_iter().for_each(|notes| session.notes.append(notes));
}

/// A record that defines or overrides a method.
#[derive(Clone)]
struct Target {
    shape: Shape,
    /// The class numbers of the record and its heirs.
    numbers: Range<u32>,
    function: FuncId,
}

type Targets = SmallVec<[Target; MOST_TARGETS]>;

struct Hierarchy {
    classes: Classes,
    /// For each class number, how many lower ones have objects.
    live_below: Vec<u32>,
    /// In order of class number.
    definitions: SecondaryMap<Method, Vec<Target>>,
    sizes: SecondaryMap<FuncId, usize>,
}

impl Hierarchy {
    fn new(module: &mut Module) -> Hierarchy {
        let surveys = parallel::map_functions(module, |graph: &mut Graph, function, _| {
            graph.invalidate();
            graph.require_cfg(function);
            let insts = graph.cfg.order.iter().flat_map(|&block| &function[block].insts);
            let made =
                insts.map(|&inst| &function[inst]).filter_map(|inst| match (inst.op, inst.ty) {
                    (Opcode::New, Type::Ref(shape)) => Some(shape),
                    _ => None,
                });
            (function.id, size(function, &graph.cfg.order), made.collect::<Vec<Shape>>())
        });
        let (classes, mut sizes) = (Classes::new(&module.decls.types), SecondaryMap::new());
        let mut live_below = vec![0; classes.all().end as usize + 1];
        for (id, size, made) in surveys {
            sizes[id] = size;
            made.into_iter().for_each(|shape| live_below[classes.number(shape) as usize + 1] = 1);
        }
        for number in 1..live_below.len() {
            live_below[number] += live_below[number - 1];
        }
        let mut definitions: SecondaryMap<Method, Vec<Target>> = SecondaryMap::new();
        for record in module.decls.types.records.values() {
            for &(method, function) in &record.methods {
                let (shape, numbers) = (record.shape, classes.range(record.shape));
                definitions[method].push(Target { shape, numbers, function });
            }
        }
        definitions.values_mut().for_each(|list| list.sort_by_key(|each| each.numbers.start));
        Hierarchy { classes, live_below, definitions, sizes }
    }

    fn live(&self, numbers: &Range<u32>) -> u32 {
        self.live_below[numbers.end as usize] - self.live_below[numbers.start as usize]
    }

    /// The implementations that a receiver of this type can reach, each before its ancestors'.
    fn targets(&self, method: Method, receiver: Record, decls: &Decls) -> Option<Targets> {
        let record = &decls.types.records[receiver];
        let (numbers, all) = (self.classes.range(record.shape), &self.definitions[method]);
        let count_below = |number| all.partition_point(|each| each.numbers.start < number);
        let overrides = &all[count_below(numbers.start + 1)..count_below(numbers.end)];
        if record.is_interface || overrides.len() > MOST_OVERRIDES {
            return None;
        }
        let inherited = decls.types.implementation(receiver, method);
        let own = inherited.map(|function| Target { shape: record.shape, numbers, function });
        let mut candidates: Targets = overrides.iter().cloned().chain(own).collect();
        candidates.sort_by_key(|each| (each.numbers.end, Reverse(each.numbers.start)));

        // In postorder, the subtrees just finished that lie within a class are its children's.
        let (mut finished, mut targets) = (SmallVec::<[Range<u32>; 8]>::new(), Targets::new());
        for candidate in candidates {
            let mut live = self.live(&candidate.numbers);
            while let Some(child) = finished.last().filter(|c| c.start > candidate.numbers.start) {
                live -= self.live(child);
                finished.pop();
            }
            finished.push(candidate.numbers.clone());
            targets.extend((live > 0).then_some(candidate));
        }
        Some(targets)
    }

    fn is_worth_guarding(&self, targets: &[Target]) -> bool {
        let large = targets.iter().filter(|target| self.sizes[target.function] > SMALL);
        (2..=MOST_TARGETS).contains(&targets.len()) && large.count() <= 1
    }

    fn rewrite(
        &self,
        function: &mut Function,
        mut block: Block,
        may_split: bool,
        decls: &Decls,
        notes: &mut Notes,
    ) {
        let lookup_of = |function: &Function, inst: Value| {
            let is_call = matches!(function[inst].op, Opcode::Call | Opcode::TailCall);
            is_call
                .then(|| function[inst].args[0])
                .filter(|&callee| function[callee].op == Opcode::Method)
        };
        if !function[block].insts.iter().any(|&inst| lookup_of(function, inst).is_some()) {
            return;
        }
        let edges = std::mem::take(&mut function[block].edges);
        for inst in std::mem::take(&mut function[block].insts) {
            function[inst].block = block;
            let Some(lookup) = lookup_of(function, inst) else {
                function[block].insts.push(inst);
                continue;
            };
            let (method, pos) = (function[lookup].handle::<Method>(), function[inst].pos);
            let receiver = decls.types.record_of(function[function[inst].args[1]].ty);
            let targets = receiver.and_then(|record| self.targets(method, record, decls));
            let name = |target: &Target| decls.functions[target.function].name.as_str();
            match targets.as_deref() {
                Some([only]) => {
                    notes.add(function, pos, || format!("this call can only reach {}", name(only)));
                    let call = call_directly(function, block, inst, only, decls);
                    function.replace(inst, call);
                }
                Some(few)
                    if may_split
                        && function[inst].op == Opcode::Call
                        && self.is_worth_guarding(few) =>
                {
                    notes.add(function, pos, || {
                        let names: Vec<&str> = few.iter().map(name).collect();
                        format!("class tests choose among {}", names.join(", "))
                    });
                    block = call_one_of(function, block, inst, few, decls);
                }
                _ => {
                    let name = &decls.types.methods[method].name;
                    notes.add(function, pos, || format!("this call of {name} stays dynamic"));
                    function[block].insts.push(inst);
                }
            }
        }
        function[block].edges = edges;
    }
}

/// Appends a copy of `call` that goes straight to the target.
fn call_directly(
    function: &mut Function,
    block: Block,
    call: Value,
    target: &Target,
    decls: &Decls,
) -> Value {
    let (mut direct, mut insts) =
        (function[call].clone(), std::mem::take(&mut function[block].insts));
    direct.args[0] = decls.symbol_value(function, Symbol::Function(target.function));
    let mut out = Emitter { function, block, pos: direct.pos, insts: &mut insts };
    let wanted = decls.signature(target.function).params[0];
    if !decls.types.is_subtype(out.ty(direct.args[1]), wanted) {
        direct.args[1] = out.op(Opcode::Cast, wanted, &[direct.args[1]]);
    }
    let direct = out.emit(direct);
    function[block].insts = insts;
    direct
}

/// Ends `block` with the tests, and gives the block where the calls meet again.
fn call_one_of(
    function: &mut Function,
    mut block: Block,
    call: Value,
    targets: &[Target],
    decls: &Decls,
) -> Block {
    let (receiver, ty, pos) = (function[call].args[1], function[call].ty, function[call].pos);
    let rest = function.add_block();
    for (index, target) in targets.iter().enumerate() {
        let mut arm = block;
        if index + 1 < targets.len() {
            let test =
                Inst::new(Opcode::IsInstance, Type::Bool, &[receiver]).with_handle(target.shape);
            let fits = function.append(block, test.at(pos));
            let (yes, no) = (function.add_block(), function.add_block());
            branch(function, block, pos, fits, [yes.into(), no.into()]);
            (arm, block) = (yes, no);
        }
        let result = [call_directly(function, arm, call, target, decls)];
        jump(function, arm, pos, Edge::new(rest, if ty == Type::Void { &[] } else { &result }));
    }
    if ty == Type::Void {
        function.remove(call);
    } else {
        let result = function.add_param(rest, ty);
        function.replace(call, result);
    }
    rest
}
