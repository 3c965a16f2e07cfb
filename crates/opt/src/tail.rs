//! Turns tail recursion into a loop. A result that is only added to or multiplied on its way out,
//! as in `n * f(n - 1)`, is gathered in an accumulator instead, which wrapping arithmetic allows.

use cranelift_entity::EntitySet;
use lectern_ir::{
    Args, Block, Cond, Edge, Flags, FuncId, Function, Inst, Opcode, Symbol, Type, Value,
};

use crate::edit::{block_like, ending, insert_at_end, jump, passed};
use crate::memory::{Root, root_of};
use crate::pipeline::{Context, FunctionPass};

/// No target's stack holds this many frames.
const DEEPEST_RECURSION: i64 = 1 << 27;

struct Site {
    call: Value,
    /// The `add` or `mul` of the call's result, and its other operand.
    step: Option<(Value, Value)>,
}

#[derive(Default)]
pub(crate) struct TailRecursion;

impl FunctionPass for TailRecursion {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        let order = &cx.graph.cfg.order;
        let mut sites: Vec<Site> =
            order.iter().filter_map(|&block| site(function, block, cx)).collect();
        if sites.is_empty() {
            return;
        }
        // One operation can be gathered, and it would be left undone by a tail call of another.
        let leaves = |&block: &Block| {
            let exit = ending(function, block);
            exit.op == Opcode::TailCall && site(function, block, cx).is_none()
        };
        let operation = |site: &Site| site.step.map(|(step, _)| function[step].op);
        let gathered = sites.iter().find_map(operation).filter(|_| !order.iter().any(leaves));
        sites.retain(|site| site.step.is_none() || operation(site) == gathered);
        if !has_base_case(function, sites.iter().map(|site| site.call)) {
            sites.retain(|site| function[site.call].op == Opcode::TailCall);
            let text =
                || "this recursion has no base case, so it is left to overflow the stack".into();
            cx.notes.add(function, ending(function, Function::ENTRY).pos, text);
        }
        if !sites.is_empty() {
            make_loop(function, &sites, cx);
            cx.graph.invalidate();
        }
    }
}

/// The call of the function itself that a block ends with, if it can become a jump.
fn site(function: &Function, block: Block, cx: &Context) -> Option<Site> {
    let result = match ending(function, block).op {
        Opcode::TailCall => Some(function.terminator(block)),
        _ => returned(function, block)?,
    };
    let is_quiet = |op: Opcode| {
        op.has(Flags::PURE) || matches!(op, Opcode::Bind | Opcode::Jump | Opcode::Return)
    };
    let insts = &function[block].insts;
    let at = insts.iter().rposition(|&inst| !is_quiet(function[inst].op))?;
    let (call, Inst { op, args, .. }) = (insts[at], &function[insts[at]]);
    let is_recursive = matches!(op, Opcode::Call | Opcode::TailCall)
        && function.function_of(args[0]) == Some(function.id);
    if !is_recursive || cx.graph.cfg.protector(function, block).is_some() {
        return None;
    }
    // The next round would reuse the frame that such a place points into.
    let is_in_frame = |&arg: &Value| {
        function[arg].ty.is_borrowed()
            && matches!(root_of(function, arg), Root::Local(_) | Root::Unknown)
    };
    if *op == Opcode::Call && args.iter().any(is_in_frame) {
        return None;
    }
    let step = match result.filter(|&result| result != call) {
        None => None,
        Some(step) => match (function[step].op, &function[step].args[..]) {
            (Opcode::Add | Opcode::Mul, &[a, b]) if (a == call) != (b == call) => {
                Some((step, if a == call { b } else { a }))
            }
            _ => return None,
        },
    };
    let depends = |&inst: &Value| {
        let is_between =
            !matches!(function[inst].op, Opcode::Bind | Opcode::Return) && Some(inst) != result;
        is_between && function[inst].args.iter().any(|&arg| arg == call || Some(arg) == result)
    };
    (!insts[at + 1..].iter().any(depends)).then_some(Site { call, step })
}

/// What the function returns straight after a block, if it does.
pub(crate) fn returned(function: &Function, block: Block) -> Option<Option<Value>> {
    let result = |exit| {
        let ending = ending(function, exit);
        (ending.op == Opcode::Return).then(|| ending.args.first().copied())
    };
    let is_idle = |&inst: &Value| matches!(function[inst].op, Opcode::Bind | Opcode::Return);
    match &function[block].edges[..] {
        [] => result(block),
        [edge] if function[edge.target].insts.iter().all(is_idle) => {
            Some(result(edge.target)?.map(|value| passed(function, edge, value)))
        }
        _ => None,
    }
}

/// Whether the function can return without passing one of these calls.
pub(crate) fn has_base_case(function: &Function, calls: impl Iterator<Item = Value>) -> bool {
    let mut seen: EntitySet<Block> = EntitySet::new();
    seen.extend(calls.map(|call| function[call].block));
    let mut pending = vec![Function::ENTRY];
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            if matches!(ending(function, block).op, Opcode::Return | Opcode::TailCall) {
                return true;
            }
            pending.extend(function[block].edges.iter().map(|edge| edge.target));
        }
    }
    false
}

/// Makes the entry, with its parameters, the header of a loop, and gives it further parameters that
/// start at these values.
pub(crate) fn wrap_in_loop(
    function: &mut Function,
    further: impl IntoIterator<Item = Value>,
) -> (Block, Args) {
    let header = block_like(function, Function::ENTRY);
    let body = std::mem::take(&mut function[Function::ENTRY]);
    body.params.iter().chain(&body.insts).for_each(|&value| function[value].block = header);
    let mut args = std::mem::replace(&mut function[header], body).params;
    args.iter().for_each(|&param| function[param].block = Function::ENTRY);
    function[Function::ENTRY].params = args.clone();
    let mut added = Args::new();
    for value in further {
        args.push(value);
        added.push(function.add_param(header, function[value].ty));
    }
    let pos = function[function[header].insts[0]].pos;
    jump(function, Function::ENTRY, pos, Edge { target: header, args });
    (header, added)
}

/// What followed a call now comes before it. So those lines are no places to stop, and the variables
/// that they set would show partial results.
pub(crate) fn forget_what_follows(function: &mut Function, call: Value) {
    let insts = function[function[call].block].insts.iter().copied();
    for inst in insts.skip_while(|&inst| inst != call).collect::<Vec<_>>() {
        if function[inst].mark().is_some() {
            function.remove(inst);
        } else if function[inst].op == Opcode::Bind {
            function[inst].args.clear();
        }
    }
}

fn make_loop(function: &mut Function, sites: &[Site], cx: &mut Context) {
    let step = sites.iter().find_map(|site| site.step).map(|(step, _)| function[step].clone());
    let neutral =
        step.as_ref().map(|step| function.number(step.ty, (step.op == Opcode::Mul).into()));
    let overflow = cx.decls.on_stack_overflow.filter(|_| hides_overflow(function, sites, cx));
    let frames = overflow.map(|_| function.number(Type::I32, DEEPEST_RECURSION));
    let (header, mut added) = wrap_in_loop(function, neutral.into_iter().chain(frames));
    let countdown = overflow.and_then(|failure| Some((failure, added.pop()?)));
    let accumulator = step.map(|step| step.op).zip(added.pop());

    for &Site { call, step } in sites {
        let Inst { block, pos, .. } = function[call];
        let mut args = Args::from_slice(&function[call].args[1..]);
        function[block].insts.pop();
        function.remove(call);
        match (step, accumulator) {
            (Some((step, operand)), Some((_, total))) => {
                function[step].args = Args::from_slice(&[total, operand]);
                args.push(step);
            }
            _ => args.extend(accumulator.map(|(_, total)| total)),
        }
        forget_what_follows(function, call);
        args.extend(
            countdown.map(|(failure, left)| count_frame(function, call, left, failure, cx)),
        );
        jump(function, block, pos, Edge { target: header, args });
        cx.notes.add(function, pos, || match step {
            Some(_) => "this recursive call becomes a jump, with an accumulator".into(),
            None => "this recursive call becomes a jump".into(),
        });
    }
    if let Some((op, total)) = accumulator {
        for block in cx.graph.cfg.order[1..].iter().copied().chain([header]) {
            gather_before_return(function, block, op, total);
        }
    }
}

/// Whether the loop would take away all the calls by which a recursion that misses its base case,
/// as in `factorial(-1)`, is reported. It must then count the frames that it saves.
fn hides_overflow(function: &Function, sites: &[Site], cx: &Context) -> bool {
    let is_call = |&inst: &Value| function[inst].op == Opcode::Call;
    let insts = cx.graph.cfg.order.iter().flat_map(|&block| &function[block].insts).copied();
    let recursive = insts
        .filter(is_call)
        .filter(|&call| function.function_of(function[call].args[0]) == Some(function.id));
    let removed = sites.iter().map(|site| site.call).filter(is_call).count();
    removed == sites.len() && removed == recursive.count()
}

/// Takes one from the frames that are left, fails if that was the last, and gives the rest.
pub(crate) fn count_frame(
    function: &mut Function,
    call: Value,
    left: Value,
    failure: FuncId,
    cx: &Context,
) -> Value {
    let Inst { block, pos, .. } = function[call];
    let line = cx.decls.functions[function.id].line.into();
    let [step, zero, line] = [-1, 0, line].map(|number| function.number(Type::I32, number));
    let failure = cx.decls.symbol_value(function, Symbol::Function(failure));
    let mut append = |inst: Inst| function.append(block, inst.at(pos));
    let rest = append(Inst::new(Opcode::Add, Type::I32, &[left, step]));
    let fits = append(Inst::compare(Opcode::Cmp, Cond::Ne, rest, zero));
    append(Inst::new(Opcode::Check, Type::Void, &[fits, failure, line]));
    rest
}

fn gather_before_return(function: &mut Function, block: Block, op: Opcode, total: Value) {
    let exit = function.terminator(block);
    if function[exit].op == Opcode::Return {
        let gather = Inst::new(op, function[total].ty, &[total, function[exit].args[0]]);
        let result = function.create(block, gather.at(function[exit].pos));
        function[exit].args[0] = result;
        insert_at_end(function, block, &mut vec![result]);
    }
}
