//! Two passes that save divisions. Both turn a remainder into `x - x / d * d`, and leave it to
//! `number-values` to share the quotient.

use lectern_ir::{Block, Function, Inst, Opcode, Type, Value, eval};
use rustc_hash::FxHashMap;

use crate::edit::Emitter;
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

/// Finds the remainders whose operands are also divided. It runs before rotation can put a loop's
/// edge between the two.
#[derive(Default)]
pub(crate) struct ShareDivisions {
    divisions: Vec<Value>,
    /// The block of the last division of each kind by a variable.
    quotients: FxHashMap<(Opcode, Value, Value), Block>,
}

impl FunctionPass for ShareDivisions {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        find_divisions(function, cx, &mut self.divisions, false);
        self.quotients.clear();
        for &Inst { op, ref args, block, .. } in self.divisions.iter().map(|&inst| &function[inst])
        {
            if quotient_op(op) == Some(op) {
                self.quotients.insert((op, args[0], args[1]), block);
            }
        }
        if self.quotients.is_empty() {
            return;
        }
        cx.graph.require_dominators(function);
        expand(function, &self.divisions, |out, op, division, [x, d]| {
            let &twin = self.quotients.get(&(division, x, d)).filter(|_| op != division)?;
            let dominators = &cx.graph.dominators;
            (dominators.dominates(twin, out.block) || dominators.dominates(out.block, twin)).then(
                || {
                    cx.notes
                        .add(out.function, out.pos, || "this remainder shares a division".into());
                    cx.request_follow_up();
                    out.op(division, out.ty(x), &[x, d])
                },
            )
        });
    }
}

/// Divides by shifts or a multiplication, after Granlund and Montgomery's "Division by Invariant
/// Integers using Multiplication".
#[derive(Default)]
pub(crate) struct DivideByConstants {
    divisions: Vec<Value>,
}

impl FunctionPass for DivideByConstants {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        find_divisions(function, cx, &mut self.divisions, true);
        expand(function, &self.divisions, |out, op, division, [x, d]| {
            let divisor = out.function.bits_of(d)?;
            let quotient = by_constant(out, division, x, divisor)?;
            cx.notes.add(out.function, out.pos, || {
                format!("this {} by {divisor} needs no division", op.name())
            });
            Some(quotient)
        });
    }
}

fn find_divisions(
    function: &Function,
    cx: &mut Context,
    found: &mut Vec<Value>,
    by_constants: bool,
) {
    cx.graph.require_cfg(function);
    let is_wanted = |inst: &Inst| {
        quotient_op(inst.op).is_some() && function.bits_of(inst.args[1]).is_some() == by_constants
    };
    found.clear();
    for &block in &cx.graph.cfg.order {
        found.extend(function[block].insts.iter().filter(|&&inst| is_wanted(&function[inst])));
    }
}

/// Rewrites each of these divisions and remainders for which `divide` emits a quotient. It is given
/// the instruction's opcode, the quotient's, and the operands.
fn expand(
    function: &mut Function,
    divisions: &[Value],
    mut divide: impl FnMut(&mut Emitter, Opcode, Opcode, [Value; 2]) -> Option<Value>,
) {
    let mut divisions = divisions.iter().peekable();
    while let Some(&&first) = divisions.peek() {
        let block = function[first].block;
        let mut insts = Vec::with_capacity(2 * function[block].insts.len());
        for inst in std::mem::take(&mut function[block].insts) {
            let out = &mut Emitter::at(function, inst, &mut insts);
            let result = divisions.next_if_eq(&&inst).and_then(|_| {
                let Inst { op, ty, ref args, .. } = out.function[inst];
                let (division, x, d) = (quotient_op(op)?, args[0], args[1]);
                let quotient = divide(out, op, division, [x, d])?;
                Some(if op == division {
                    quotient
                } else {
                    build!(out, ty, (Sub x (Mul quotient d)))
                })
            });
            match result {
                Some(result) => function.replace(inst, result),
                None => insts.push(inst),
            }
        }
        function[block].insts = insts;
    }
}

fn quotient_op(op: Opcode) -> Option<Opcode> {
    match op {
        Opcode::Div | Opcode::Rem => Some(Opcode::Div),
        Opcode::UDiv | Opcode::URem => Some(Opcode::UDiv),
        _ => None,
    }
}

/// None for a divisor of 0, and for 1 and -1, which the rules handle.
fn by_constant(out: &mut Emitter, op: Opcode, x: Value, divisor: i64) -> Option<Value> {
    let ty = out.ty(x);
    if op == Opcode::UDiv {
        let divisor = eval::unsigned(ty, divisor);
        return (divisor > 1).then(|| unsigned(out, x, divisor, ty.bits()));
    }
    let quotient = (divisor.unsigned_abs() > 1).then(|| signed(out, x, divisor.unsigned_abs()))?;
    Some(if divisor < 0 { build!(out, ty, (Sub 0 quotient)) } else { quotient })
}

/// The least `p` from `least` on, with its `m`, such that `x * m >> p` is `x / d` for every `x`
/// below `2^bits`. With `m = ceil(2^p / d)` that holds if `m * d - 2^p <= 2^(p - bits)`.
fn reciprocal(d: u64, bits: u32, least: u32) -> (u128, u32) {
    let attempt = |p: u32| {
        // `2^p - 1` fits even when `p` is 128. `d` is no power of two, so it does not divide `2^p`.
        let below = u128::MAX >> (128 - p);
        let excess = u128::from(d) - 1 - below % u128::from(d);
        (excess <= 1 << (p - bits)).then(|| (below / u128::from(d) + 1, p))
    };
    (least..=128).find_map(attempt).expect("p = bits + ceil(log2 d) always does")
}

fn signed(out: &mut Emitter, x: Value, d: u64) -> Value {
    let (ty, bits) = (out.ty(x), out.ty(x).bits());
    if d.is_power_of_two() {
        // A shift rounds down, so a negative dividend is first raised by `d - 1`.
        let shift = d.trailing_zeros();
        let sign = if shift == 1 { x } else { build!(out, ty, (Sar x {bits - 1})) };
        return build!(out, ty, (Sar (Add x (Shr sign {bits - shift})) {shift}));
    }
    let (m, p) = reciprocal(d, bits - 1, bits);
    let (m, shift) = (m as i64, p - bits);
    let floor = match ty {
        Type::I32 => build!(out, ty, (Trunc (Sar (Mul (Sext x) {m}) {p}))),
        // The multiplier's top bit reads as a sign, which takes `x` off the upper half.
        _ if m < 0 => build!(out, ty, (Sar (Add (MulHigh x {m}) x) {shift})),
        _ => build!(out, ty, (Sar (MulHigh x {m}) {shift})),
    };
    build!(out, ty, (Sub floor (Sar x {bits - 1})))
}

/// The quotient of an `x` that is below `2^bits`.
fn unsigned(out: &mut Emitter, x: Value, d: u64, bits: u32) -> Value {
    let ty = out.ty(x);
    if d.is_power_of_two() {
        return build!(out, ty, (Shr x {d.trailing_zeros()}));
    }
    if ty == Type::I32 {
        let (m, p) = reciprocal(d, bits, bits);
        if m >> (64 - bits) == 0 && p < 64 {
            return build!(out, ty, (Trunc (Shr (Mul (Zext x) {m as i64}) {p})));
        }
        let (m, _) = reciprocal(d, bits, 64);
        return build!(out, ty, (Trunc (UMulHigh (Zext x) {m as i64})));
    }
    let (m, p) = reciprocal(d, bits, 64);
    let high = build!(out, ty, (UMulHigh x {m as i64}));
    match m >> 64 {
        0 => build!(out, ty, (Shr high {p - 64})),
        // The multiplier has a 65th bit, which adds `x`; halving first avoids the overflow.
        _ => build!(out, ty, (Shr (Add (Shr (Sub x high) 1) high) {p - 65})),
    }
}

#[cfg(test)]
mod tests {
    use lectern_ir::{FuncId, Pos, Stage};

    use super::*;

    fn evaluate(function: &Function, value: Value, x: i64) -> i64 {
        let inst = &function[value];
        let operand = |index: usize| evaluate(function, inst.args[index], x);
        match (inst.op, inst.args.len()) {
            (Opcode::Param, _) => x,
            (Opcode::Const, _) => inst.imm,
            (op, 1) => eval::unary(op, function[inst.args[0]].ty, inst.ty, operand(0)).unwrap(),
            (op, _) => eval::binary(op, inst.ty, operand(0), operand(1)).unwrap(),
        }
    }

    /// Small numbers, those around each power of two, and scattered ones of every width.
    fn samples(ty: Type) -> Vec<i64> {
        let near_powers =
            (0..64).flat_map(|shift| (-2..=2).map(move |by| (1i64 << shift).wrapping_add(by)));
        let scattered = (1..130i64).map(|n| n.wrapping_mul(0x2545_f491_4f6c_dd1d) >> (n % 64));
        let all = (0..30).chain([641, 1_000_000_007]).chain(near_powers).chain(scattered);
        all.flat_map(|n| [n, n.wrapping_neg()]).map(|n| eval::wrap(ty, n)).collect()
    }

    #[test]
    fn agrees_with_division() {
        for (op, ty) in [Opcode::Div, Opcode::UDiv]
            .into_iter()
            .flat_map(|op| [(op, Type::I32), (op, Type::I64)])
        {
            let samples = samples(ty);
            for &d in &samples {
                let function = &mut Function::new(FuncId::default(), Stage::Lowered, [ty]);
                let x = function.params()[0];
                let mut out = Emitter {
                    function,
                    block: Function::ENTRY,
                    pos: Pos::default(),
                    insts: &mut vec![],
                };
                let Some(quotient) = by_constant(&mut out, op, x, d) else {
                    assert!((-1..=1).contains(&d));
                    continue;
                };
                // An error shows first next to a multiple of the divisor.
                for &n in samples.iter().step_by(3) {
                    let multiple = eval::binary(op, ty, n, d).unwrap().wrapping_mul(d);
                    for x in [n, multiple, multiple.wrapping_sub(1), multiple.wrapping_add(1)]
                        .map(|x| eval::wrap(ty, x))
                    {
                        let expected = eval::binary(op, ty, x, d).unwrap();
                        assert_eq!(
                            evaluate(function, quotient, x),
                            expected,
                            "{op:?} {ty:?} {x} {d}"
                        );
                    }
                }
            }
        }
    }
}
