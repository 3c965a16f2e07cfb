//! What makes the unoptimized code read like a student's: each check is one call.
//!
//! `check i < n, fail_index(line, i, n)` becomes `i = check_index(i, n, line)`. The guard gives
//! its first operand back, so that it can stand in the middle of an expression. HotSpot inlines it.

use lectern_ir::analysis::Cfg;
use lectern_ir::{
    Args, Block, Builder, Cond, Failure, FuncId, Function, Inst, Module, Opcode, Origin, Symbol,
    Type, Value,
};
use lectern_typed::known_outcome;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::translate::is_bound;

/// The checks that one function can stand for.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Guard {
    cond: Cond,
    /// The comparison's operands come first, but the second is left out if it is zero.
    params: Vec<Type>,
    is_against_zero: bool,
    /// Whether it is `ult` with a bound that cannot be negative, which two signed tests can do.
    is_index: bool,
    failure: FuncId,
    /// For each of the failure's arguments, the parameter that it is.
    passed: Vec<usize>,
}

/// Gives the functions that it added.
pub(crate) fn add_guards(module: &mut Module) -> FxHashSet<FuncId> {
    let mut guards: FxHashMap<Guard, FuncId> = FxHashMap::default();
    let mut cfg = Cfg::default();
    let is_own = |&id: &FuncId| module.decls.functions[id].origin == Origin::Program;
    for id in module.bodies.keys().filter(is_own).collect::<Vec<_>>() {
        let Some(mut body) = module.bodies[id].take() else { continue };
        // A failure function that only unreachable code calls has no body.
        cfg.compute(&body);
        for &block in &cfg.order {
            guard_block(&mut body, block, module, &mut guards);
        }
        body.sweep();
        module.bodies[id] = Some(body);
    }
    guards.into_values().collect()
}

fn guard_block(
    body: &mut Function,
    block: Block,
    module: &mut Module,
    guards: &mut FxHashMap<Guard, FuncId>,
) {
    // The latest guard of each value, until that value's next use takes the guard's result.
    let mut guarded: FxHashMap<Value, Value> = FxHashMap::default();
    for value in body[block].insts.clone() {
        if body[value].op == Opcode::Check {
            let test = &body[body[value].args[0]];
            if test.op != Opcode::Cmp {
                continue;
            }
            if known_outcome(body, body[value].args[0]) == Some(true) {
                body.remove(value);
                continue;
            }
            let (guard, mut args) = describe(body, test, &body[value].args[1..]);
            let (subject, ty) = (args[0], guard.params[0]);
            let id = *guards.entry(guard).or_insert_with_key(|guard| define(module, guard));
            args[0] = guarded.insert(subject, value).unwrap_or(subject);
            args.insert(0, module.decls.symbol_value(body, Symbol::Function(id)));
            body[value] = Inst { op: Opcode::Call, ty, args, ..body[value].clone() };
        } else if !matches!(body[value].op, Opcode::Cmp | Opcode::Switch) {
            for arg in &mut body[value].args {
                *arg = guarded.remove(arg).unwrap_or(*arg);
            }
        }
    }
}

/// The guard for a test and a call of its failure function, and the arguments to give it.
fn describe(body: &Function, test: &Inst, failure: &[Value]) -> (Guard, Args) {
    let is_against_zero = matches!(test.cond(), Cond::Eq | Cond::Ne | Cond::Ge)
        && body.bits_of(test.args[1]) == Some(0);
    let mut args = Args::from_slice(&test.args[..if is_against_zero { 1 } else { 2 }]);
    let compared = args.len();
    // From the last, since a line, which comes first, is the same constant only by chance.
    let mut unmatched: Vec<usize> = (0..compared).collect();
    let mut pass = |&arg: &Value| {
        let found = unmatched.iter().rposition(|&operand| args[operand] == arg);
        found.map(|found| unmatched.remove(found)).unwrap_or_else(|| {
            args.push(arg);
            args.len() - 1
        })
    };
    let mut passed: Vec<usize> = failure[1..].iter().rev().map(&mut pass).collect();
    passed.reverse();
    let params = args.iter().map(|&arg| body[arg].ty).collect();
    let failure = body.function_of(failure[0]).expect("a failure function is a constant");
    let is_index = test.cond() == Cond::ULt && is_bound(body, test.args[1]);
    (Guard { cond: test.cond(), params, is_against_zero, is_index, failure, passed }, args)
}

fn define(module: &mut Module, guard: &Guard) -> FuncId {
    let failure = &module.decls.functions[guard.failure].name;
    let name = format!("check_{}", failure.strip_prefix("fail_").unwrap_or(failure));
    let id = module.declare_function(&name, &guard.params, guard.params[0]);
    let mut builder = Builder::new(module);
    let params = builder.begin_function(id);
    let zero = builder.int(guard.params[0], 0);
    let tests = match (guard.is_index, guard.is_against_zero) {
        (true, _) => &[(Cond::Ge, zero), (Cond::Lt, params[1])][..],
        (_, true) => &[(guard.cond, zero)],
        _ => &[(guard.cond, params[1])],
    };
    let args: Vec<Value> = guard.passed.iter().map(|&index| params[index]).collect();
    for &(cond, right) in tests {
        let holds = builder.compare(cond, params[0], right);
        builder.check(holds, Failure { function: guard.failure, args: &args });
    }
    builder.ret(Some(params[0]));
    builder.end_function();
    id
}
