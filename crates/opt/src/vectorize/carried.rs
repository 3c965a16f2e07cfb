//! What a loop carries from round to round: counters, and integers that it sums up or takes the
//! least or greatest of. Each lane keeps a partial result, and they are combined after the loop.

use lectern_ir::{Block, Cond, Edge, Function, Inst, Opcode, Type, Value};

use super::lanes::{Lanes, Parts};
use super::{Refusal, Subject};
use crate::edit::passed;
use crate::memory::split_index;

/// While each of eight partial sums is within this many bits and the first value within three
/// more, no sum in the order of the source can overflow.
const PARTIAL_SUM_BITS: i64 = 27;

pub(super) struct Carried {
    /// The parameters that move as the loop's counter does, which is one of them.
    pub counters: Vec<Value>,
    pub reductions: Vec<Reduction>,
}

pub(super) struct Reduction {
    pub param: Value,
    /// What comes round.
    pub next: Value,
    combine: Opcode,
    /// The parameter and all that is computed from it.
    pub chain: Vec<Value>,
}

impl Carried {
    pub(super) fn find(function: &Function, subject: Subject) -> Result<Carried, Refusal> {
        let header = subject.entry.target;
        let (latch, edge) = subject.graph.retreating_preds(header)[0];
        let nexts = &function[latch].edges[edge as usize].args;
        let mut carried = Carried { counters: vec![], reductions: vec![] };
        for (&param, &next) in function[header].params.iter().zip(nexts) {
            if function[param].ty == Type::I32
                && split_index(function, next) == (Some(param), subject.step)
            {
                carried.counters.push(param);
            } else {
                let reduction = reduction(function, subject, param, next);
                let reduction = reduction.ok_or("each round needs the one before")?;
                // Each sum is bounded alone, which says nothing of a checked sum of two of them.
                let mut earlier = carried.reductions.iter().flat_map(|other| &other.chain);
                if earlier.any(|link| reduction.chain.contains(link)) {
                    return Err("it combines two running results");
                }
                carried.reductions.push(reduction);
            }
        }
        Ok(carried)
    }

    /// What the first group is passed: how far the counters have moved, then the partial results.
    pub(super) fn starts(&self, lanes: &mut Lanes, subject: Subject) -> Vec<Value> {
        let mut starts = vec![lanes.function.number(Type::I64, 0)];
        for &Reduction { param, combine, .. } in &self.reductions {
            let start = match combine {
                Opcode::LanesAdd | Opcode::LanesXor => {
                    lanes.function.number(lanes.function[param].ty, 0)
                }
                _ => passed(lanes.function, subject.entry, param),
            };
            starts.extend(lanes.splat(start).values);
        }
        starts
    }

    /// The partial results, among the parameters of a block that takes what `starts` gives.
    pub(super) fn partials(&self, function: &Function, params: &[Value]) -> Vec<Parts> {
        let mut params = params[1..].iter().copied();
        let partial = |reduction: &Reduction| {
            let ty = function[reduction.param].ty;
            Parts { ty, values: params.by_ref().take(Parts::count(ty)).collect() }
        };
        self.reductions.iter().map(partial).collect()
    }

    /// The edge on which the plain loop goes on, from the block that the groups end in.
    pub(super) fn resume(&self, lanes: &mut Lanes, subject: Subject) -> Edge {
        let params = lanes.function[lanes.block].params.clone();
        let mut partials = self.reductions.iter().zip(self.partials(lanes.function, &params));
        let moved = lanes.emit(Opcode::Trunc, None, Type::I32, &params[..1]);
        let mut edge = subject.entry.clone();
        for (arg, param) in edge.args.iter_mut().zip(lanes.function[edge.target].params.clone()) {
            if self.counters.contains(&param) {
                *arg = lanes.emit(Opcode::Add, None, Type::I32, &[*arg, moved]);
                continue;
            }
            let (reduction, partial) = partials.next().expect("it is a reduction");
            let total = lanes.fold(reduction.combine, &partial);
            *arg = match reduction.combine {
                Opcode::LanesAdd => lanes.emit(Opcode::Add, None, partial.ty, &[*arg, total]),
                Opcode::LanesXor => lanes.emit(Opcode::Xor, None, partial.ty, &[*arg, total]),
                _ => total,
            };
        }
        edge
    }
}

/// The lanes in which a checked sum that began at `first` might overflow, taken in its true order.
pub(super) fn may_overflow(lanes: &mut Lanes, first: Value, partial: &Parts) -> Parts {
    let first = lanes.splat(first);
    let [partial, first] = [(partial, PARTIAL_SUM_BITS), (&first, PARTIAL_SUM_BITS + 3)]
        .map(|(value, bits)| lanes.exceeds(value, bits));
    lanes.apply(Opcode::LanesOr, &partial, &first)
}

fn reduction(
    function: &Function,
    subject: Subject,
    param: Value,
    next: Value,
) -> Option<Reduction> {
    let ty = Some(function[param].ty).filter(|ty| ty.is_int())?;
    let (mut chain, mut combine, mut ranking) = (vec![param], None, None);
    for &block in subject.blocks() {
        let is_header = block == subject.entry.target;
        for &merge in function[block].params.iter().filter(|_| !is_header) {
            let preds = subject.graph.cfg.preds(block);
            let arg = |&(pred, edge): &(Block, u32)| {
                passed(function, &function[pred].edges[edge as usize], merge)
            };
            match preds.iter().filter(|pred| chain.contains(&arg(pred))).count() {
                0 => {}
                all if all == preds.len() => chain.push(merge),
                _ => return None,
            }
        }
        for &value in &function[block].insts {
            let inst = &function[value];
            let operands = &inst.args[..inst.op.failure_index().unwrap_or(inst.args.len())];
            let is_link = |index: usize| chain.contains(&operands[index]);
            let links = (0..operands.len()).filter(|&index| is_link(index)).count();
            let step = match inst.op {
                _ if links == 0 => continue,
                Opcode::Bind => continue,
                Opcode::Cmp if links == 1 && ranking.replace(value).is_none() => continue,
                Opcode::Select if links == 2 => None,
                Opcode::Select if ranking.take() == Some(inst.args[0]) && ty == Type::I32 => {
                    Some(min_or_max(function, inst)?)
                }
                _ if links > 1 => return None,
                Opcode::Add | Opcode::CheckedAdd => Some(Opcode::LanesAdd),
                Opcode::Sub | Opcode::CheckedSub if is_link(0) => Some(Opcode::LanesAdd),
                Opcode::And => Some(Opcode::LanesAnd),
                Opcode::Or => Some(Opcode::LanesOr),
                Opcode::Xor => Some(Opcode::LanesXor),
                _ => return None,
            };
            if step.is_some_and(|step| *combine.get_or_insert(step) != step) {
                return None;
            }
            chain.push(value);
        }
    }
    // Nothing else may see a partial result: no other use of a comparison, and no other parameter.
    let (latch, edge) = subject.graph.retreating_preds(subject.entry.target)[0];
    let comes_round = function[latch].edges[edge as usize].args.iter();
    let is_private = ranking.is_none()
        && comes_round.filter(|arg| chain.contains(arg)).count() == 1
        && chain.iter().all(|&link| has_private_test(function, subject, &chain, link));
    // The bound on checked sums needs every step to be tested.
    let has = |ops: [Opcode; 2]| chain.iter().any(|&link| ops.contains(&function[link].op));
    let is_mixed = has([Opcode::Add, Opcode::Sub]) && has([Opcode::CheckedAdd, Opcode::CheckedSub]);
    (is_private && !is_mixed && chain.contains(&next)).then_some(Reduction {
        param,
        next,
        combine: combine?,
        chain,
    })
}

/// Whether a link is anything but a choice by a comparison of the chain that has other uses too.
fn has_private_test(function: &Function, subject: Subject, chain: &[Value], link: Value) -> bool {
    let Inst { op: Opcode::Select, ref args, .. } = function[link] else { return true };
    let uses = subject.blocks().iter().flat_map(|&block| {
        let operands = function[block].insts.iter().flat_map(|&inst| &function[inst].args);
        operands.chain(function[block].edges.iter().flat_map(|edge| &edge.args))
    });
    !function[args[0]].args.iter().any(|arg| chain.contains(arg))
        || uses.filter(|&&used| used == args[0]).count() == 1
            && min_or_max(function, &function[link]).is_some()
}

/// What a `select` between the operands of its own comparison of integers amounts to.
pub(super) fn min_or_max(function: &Function, select: &Inst) -> Option<Opcode> {
    let test = Some(&function[select.args[0]]).filter(|test| test.op == Opcode::Cmp)?;
    let cond = match select.args[1..] {
        [a, b] if test.args[..] == [a, b] => test.cond(),
        [a, b] if test.args[..] == [b, a] => test.cond().swapped(),
        _ => return None,
    };
    match cond {
        Cond::Lt | Cond::Le => Some(Opcode::LanesMin),
        Cond::Gt | Cond::Ge => Some(Opcode::LanesMax),
        _ => None,
    }
}
