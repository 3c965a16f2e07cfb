//! What holds of a loop's variable in every round.
//!
//! The header is seen before the body, so the analysis guesses a *trend* from the shape of the
//! code, assumes it, and proves it on each edge that comes round. That is induction: nothing is
//! taken on trust, and a sum that may wrap refutes the guess.

use lectern_ir::{Block, Cond, Function, Opcode, Value};

use super::facts::{Prover, Side, comparison};
use super::interval::Interval;

/// How far back from the edge a guess looks.
const LONGEST_LOOK: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trend {
    Rises,
    Falls,
    StaysNatural,
}

impl Trend {
    /// The variable's range, given that of its first value.
    pub(super) fn range(self, first: Interval) -> Interval {
        match self {
            Trend::Rises => Interval::new(first.low, i64::MAX),
            Trend::Falls => Interval::new(i64::MIN, first.high),
            Trend::StaysNatural => Interval::new(0, i64::MAX),
        }
    }

    /// The side on which its first value bounds it.
    pub(super) fn side_of_first(self) -> Option<Side> {
        match self {
            Trend::Rises => Some(Side::Lower),
            Trend::Falls => Some(Side::Upper),
            Trend::StaysNatural => None,
        }
    }

    pub(super) fn is_kept(self, prover: Prover, param: Value, next: Value) -> bool {
        match self {
            Trend::Rises => prover.is_at_most(param, next, 0),
            Trend::Falls => prover.is_at_most(next, param, 0),
            Trend::StaysNatural => prover.is_natural(next),
        }
    }
}

/// The likely trend of a parameter that comes round as `next`.
pub(super) fn guess(prover: Prover, param: Value, next: Value, first: Interval) -> Option<Trend> {
    trace(prover, param, next, LONGEST_LOOK)
        .filter(|&trend| trend != Trend::StaysNatural || first.is_natural())
}

fn trace(prover: Prover, param: Value, value: Value, steps: u32) -> Option<Trend> {
    let (function, steps) = (prover.function, steps.checked_sub(1)?);
    let inst = &function[value];
    match inst.op {
        Opcode::Add | Opcode::CheckedAdd | Opcode::Sub | Opcode::CheckedSub => {
            let step = prover.range(inst.args[1]);
            let adds = matches!(inst.op, Opcode::Add | Opcode::CheckedAdd);
            let trend = (step.low >= 0 || step.high <= 0)
                .then_some(if (step.low >= 0) == adds { Trend::Rises } else { Trend::Falls })?;
            let base = inst.args[0];
            if base == param
                || function[base].op == Opcode::Param
                    && function[base].block != function[param].block
            {
                return Some(trend);
            }
            trace(prover, param, base, steps)
        }
        Opcode::Param if inst.block != function[param].block && inst.block != Function::ENTRY => {
            let index = function[inst.block].params.binary_search(&value).ok()?;
            let passed =
                |&(pred, edge): &(Block, u32)| function[pred].edges[edge as usize].args[index];
            let preds = prover.graph.cfg.preds(inst.block).iter().rev().take(2);
            preds.map(passed).find_map(|arg| trace(prover, param, arg, steps / 2))
        }
        Opcode::Div | Opcode::Rem | Opcode::Sar | Opcode::Shr | Opcode::And | Opcode::Shl => {
            Some(Trend::StaysNatural)
        }
        _ => None,
    }
}

/// The bound `(side, limit, slack)` that a loop's closing test puts on what the only edge that comes
/// round passes as `next`, by a limit from outside the loop.
pub(super) fn closing_bound(
    prover: Prover,
    header: Block,
    next: Value,
) -> Option<(Side, Value, i64)> {
    let function = prover.function;
    let &[(latch, edge)] = prover.graph.retreating_preds(header) else { return None };
    let branch = &function[function.terminator(latch)];
    let condition = (branch.op == Opcode::Branch).then(|| branch.args[0])?;
    let (cond @ (Cond::Lt | Cond::Le), a, b) = comparison(function, condition, edge == 0)? else {
        return None;
    };
    let (side, limit) = if a == next { (Side::Upper, b) } else { (Side::Lower, a) };
    let is_outside = !prover.graph.dominators.dominates(header, function[limit].block);
    (is_outside && (a == next || b == next)).then_some((side, limit, -i64::from(cond == Cond::Lt)))
}
