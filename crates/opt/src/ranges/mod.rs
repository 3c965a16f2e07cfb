//! Range analysis. One walk of the dominator tree learns from definitions, branches and checks, and
//! finds the checks that always pass, the branches that go one way and the checked arithmetic that
//! cannot overflow. In lowered code it also picks the cheaper unsigned form of an operation on
//! values that are not negative; the JVM has no such forms.
//!
//! Nothing is changed until a walk ends with every guess about a loop proved. Otherwise the walk is
//! repeated without the guesses that failed.

mod facts;
mod induction;
mod interval;

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::{Block, Function, Inst, Opcode, ShapeKind, Stage, Type, Value};

use crate::edit::ending;
use crate::graph::Graph;
use crate::pipeline::{Context, FunctionPass};
use facts::{Facts, Prover, Side};
use induction::Trend;
use interval::Interval;

/// The walk after these makes no guesses, and so succeeds.
const GUESSING_WALKS: usize = 3;

enum Finding {
    /// The value of the condition of a check, branch or select.
    Condition(bool),
    Opcode(Opcode),
    Equals(Value),
}

#[derive(Default)]
pub(crate) struct Ranges {
    facts: Facts,
    /// The union of what the forward edges pass to a parameter.
    incoming: SecondaryMap<Value, Option<Interval>>,
    trends: SecondaryMap<Value, Option<Trend>>,
    refuted: EntitySet<Value>,
    may_guess: bool,
    is_sound: bool,
    findings: Vec<(Value, Finding)>,
}

impl FunctionPass for Ranges {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        let mut insts = cx.graph.cfg.order.iter().flat_map(|&block| &function[block].insts);
        // Lowered code has had its checks removed, and gains much only in a division by a constant.
        let gains = |inst: &Inst| {
            matches!(inst.op, Opcode::Div | Opcode::Rem) && function.bits_of(inst.args[1]).is_some()
        };
        if function.stage == Stage::Lowered && !insts.any(|&inst| gains(&function[inst])) {
            return;
        }
        cx.graph.require_dominators(function);
        self.refuted.clear();
        for walk in 0.. {
            self.may_guess = walk < GUESSING_WALKS;
            self.walk(function, cx);
            if self.is_sound || self.findings.is_empty() {
                break;
            }
        }
        if !self.findings.is_empty() {
            cx.request_follow_up();
        }
        for (inst, finding) in self.findings.drain(..) {
            apply(function, inst, finding, cx);
        }
    }
}

impl Ranges {
    fn walk(&mut self, function: &Function, cx: &Context) {
        let graph = &*cx.graph;
        self.facts.reset(function);
        self.incoming.clear();
        self.trends.clear();
        self.findings.clear();
        self.is_sound = true;
        for &block in &graph.dominators.preorder {
            let depth = graph.dominators.depth(block);
            self.facts.enter(depth);
            if let Some((condition, truth)) = graph.entry_condition(function, block) {
                self.facts.assume(function, condition, truth);
            }
            if block != Function::ENTRY && !graph.is_tangled(block) {
                (0..function[block].params.len())
                    .for_each(|index| self.visit_param(function, graph, block, index));
            }
            function[block].insts.iter().for_each(|&inst| self.visit(function, inst, cx));
            for (index, edge) in
                function[block].edges.iter().enumerate().filter(|(_, edge)| !edge.args.is_empty())
            {
                self.facts.enter(depth + 1);
                if let branch = ending(function, block)
                    && branch.op == Opcode::Branch
                {
                    self.facts.assume(function, branch.args[0], index == 0);
                }
                let comes_round = graph.cfg.rank(edge.target) <= graph.cfg.rank(block);
                let prover = Prover { facts: &self.facts, function, graph };
                for (&param, &arg) in function[edge.target].params.iter().zip(&edge.args) {
                    if !comes_round && function[param].ty.is_int() {
                        let range = prover.range(arg);
                        self.incoming[param] =
                            Some(self.incoming[param].map_or(range, |seen| seen.join(range)));
                    } else if self.trends[param]
                        .is_some_and(|trend| !trend.is_kept(prover, param, arg))
                    {
                        self.refuted.insert(param);
                        self.is_sound = false;
                    }
                }
            }
        }
    }

    fn visit_param(&mut self, function: &Function, graph: &Graph, block: Block, index: usize) {
        let param = function[block].params[index];
        let Some(entering) = self.incoming[param] else { return };
        let passed = |&(pred, edge): &(Block, u32)| function[pred].edges[edge as usize].args[index];
        let Some(next) = graph.retreating_preds(block).last().map(passed) else {
            return self.facts.define(param, entering);
        };
        let first = match graph.forward_preds(block) {
            [entry] => Some(passed(entry)),
            _ => None,
        };
        let prover = Prover { facts: &self.facts, function, graph };
        let may_guess = self.may_guess && !self.refuted.contains(param);
        let trend = may_guess.then(|| induction::guess(prover, param, next, entering)).flatten();
        let mut range = trend.map_or(Interval::default(), |trend| trend.range(entering));
        let closing =
            induction::closing_bound(prover, block, next).filter(|&(side, limit, slack)| {
                let limits = prover.range(limit);
                match side {
                    Side::Upper => {
                        range.high =
                            range.high.min(entering.high.max(limits.high.saturating_add(slack)))
                    }
                    Side::Lower => {
                        range.low =
                            range.low.max(entering.low.min(limits.low.saturating_sub(slack)))
                    }
                }
                first.is_some_and(|first| match side {
                    Side::Upper => prover.is_at_most(first, limit, slack),
                    Side::Lower => prover.is_at_most(limit, first, slack),
                })
            });
        self.trends[param] = trend;
        self.facts.define(param, range);
        if let Some((side, first)) = trend.and_then(Trend::side_of_first).zip(first) {
            self.facts.define_bound(function, param, side, first, 0);
        }
        if let Some((side, limit, slack)) = closing {
            self.facts.define_bound(function, param, side, limit, slack);
        }
    }

    fn visit(&mut self, function: &Function, value: Value, cx: &Context) {
        let inst = &function[value];
        let prover = Prover { facts: &self.facts, function, graph: cx.graph };
        if let Some(finding) = find(prover, value) {
            self.findings.push((value, finding));
        }
        if inst.op == Opcode::Check {
            self.facts.assume(function, inst.args[0], true);
        } else if inst.ty.is_int() {
            self.define(function, value, cx);
        }
    }

    fn define(&mut self, function: &Function, value: Value, cx: &Context) {
        let inst = &function[value];
        let prover = Prover { facts: &self.facts, function, graph: cx.graph };
        let of_memory = |shape| match cx.decls.types[shape] {
            ShapeKind::Narrow { bytes, signed } => {
                Some(Interval::narrow(8 * u32::from(bytes), signed))
            }
            _ => None,
        };
        let range = match (inst.op, &inst.args[..]) {
            (Opcode::Length, _) => Some(Interval::narrow(31, false)),
            (Opcode::Unbox, _) => Some(Interval::narrow(61, true)),
            (Opcode::Load, &[place]) if let Type::Place(shape) = function[place].ty => {
                of_memory(shape)
            }
            (Opcode::Read, _) => of_memory(inst.handle()),
            (Opcode::Select, &[_, a, b]) => Some(prover.range(a).join(prover.range(b))),
            (Opcode::Call, _) => None,
            (op, &[a]) => interval::conversion(op, prover.range(a)),
            (_, [_, _, ..]) => return self.define_binary(function, value, cx.graph),
            _ => None,
        };
        if let Some(range) = range {
            self.facts.define(value, range);
        }
    }

    fn define_binary(&mut self, function: &Function, value: Value, graph: &Graph) {
        let inst = &function[value];
        let prover = Prover { facts: &self.facts, function, graph };
        let (op, a, b) = (inst.op.unchecked(), inst.args[0], inst.args[1]);
        let (left, right) = (prover.range(a), prover.range(b));
        let exact = interval::binary(op, inst.ty, left, right);
        if exact.is_none() && op == inst.op {
            return;
        }
        let mut range = exact.unwrap_or_else(|| interval::saturated(op, inst.ty, left, right));
        if op == Opcode::Sub && range.low < 0 && prover.is_at_most(b, a, 0) {
            range = Interval::new(prover.is_at_most(b, a, -1).into(), i64::MAX).meet(range);
        }
        self.facts.define(value, range);
        let mut bound =
            |side, other, slack| self.facts.define_bound(function, value, side, other, slack);
        match op {
            // A constant addend is looked through instead.
            Opcode::Add | Opcode::Sub
                if right.low == right.high && function[b].op == Opcode::Const => {}
            Opcode::Add => {
                for (base, addend) in
                    [(a, right), (b, left)].into_iter().filter(|side| side.1.is_natural())
                {
                    bound(Side::Lower, base, -addend.low);
                }
            }
            Opcode::Sub if right.is_natural() => bound(Side::Upper, a, -right.low),
            Opcode::Rem | Opcode::URem if right.is_natural() => bound(Side::Upper, b, -1),
            Opcode::Div | Opcode::UDiv | Opcode::Sar | Opcode::Shr if left.is_natural() => {
                bound(Side::Upper, a, 0)
            }
            Opcode::And if right.is_natural() => bound(Side::Upper, b, 0),
            _ => {}
        }
    }
}

fn find(prover: Prover, value: Value) -> Option<Finding> {
    let inst = &prover.function[value];
    let range = |index: usize| prover.range(inst.args[index]);
    match inst.op {
        Opcode::Check | Opcode::Branch | Opcode::Select
            if prover.function.stage == Stage::Lowered =>
        {
            None
        }
        Opcode::Check => prover.proves_all(inst.args[0]).then_some(Finding::Condition(true)),
        Opcode::Branch | Opcode::Select => prover.decide(inst.args[0]).map(Finding::Condition),
        Opcode::CheckedAdd | Opcode::CheckedSub | Opcode::CheckedMul => {
            let op = inst.op;
            interval::binary(op.unchecked(), inst.ty, range(0), range(1))
                .map(|_| Finding::Opcode(op.unchecked()))
        }
        Opcode::Rem if range(0).is_natural() && range(0).high < range(1).low => {
            Some(Finding::Equals(inst.args[0]))
        }
        Opcode::Sext8 | Opcode::Sext16
            if interval::conversion(inst.op, Interval::default())?.contains(range(0)) =>
        {
            Some(Finding::Equals(inst.args[0]))
        }
        op => {
            let unsigned = unsigned_form(op).filter(|_| prover.function.stage == Stage::Lowered)?;
            inst.args.iter().all(|&arg| prover.is_natural(arg)).then_some(Finding::Opcode(unsigned))
        }
    }
}

fn apply(function: &mut Function, inst: Value, finding: Finding, cx: &mut Context) {
    let (old, pos) = (function[inst].op, function[inst].pos);
    cx.notes.add(function, pos, || match finding {
        Finding::Condition(truth) => {
            format!("the condition of this {} is always {truth}", old.name())
        }
        Finding::Opcode(new) => {
            format!("the ranges of its operands let this {} be {}", old.name(), new.name())
        }
        Finding::Equals(_) => {
            format!("the range of its operand leaves this {} nothing to do", old.name())
        }
    });
    match finding {
        Finding::Condition(truth) => {
            function[inst].args[0] = function.number(Type::Bool, truth.into())
        }
        Finding::Opcode(new) => {
            function[inst].op = new;
            function[inst].args.truncate(2);
        }
        Finding::Equals(value) => function.replace(inst, value),
    }
}

fn unsigned_form(op: Opcode) -> Option<Opcode> {
    match op {
        Opcode::Div => Some(Opcode::UDiv),
        Opcode::Rem => Some(Opcode::URem),
        Opcode::Sext => Some(Opcode::Zext),
        _ => None,
    }
}
