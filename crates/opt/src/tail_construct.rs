//! Tail recursion modulo construction (Friedman and Wise, 1975). A recursive call whose result only
//! fills a field of a new record, as in `cons(x, f(rest))`, becomes a jump: the record is made
//! first, with a *hole* that the next round fills.

use lectern_ir::{Args, Block, Cond, Edge, Field, Flags, Function, Inst, Opcode, Type, Value};

use crate::edit::{Emitter, branch, ending, jump};
use crate::pipeline::{Context, FunctionPass};
use crate::tail::{count_frame, forget_what_follows, has_base_case, returned, wrap_in_loop};

/// The most instructions between a call and the return.
const LONGEST_CONSTRUCTION: usize = 64;

/// A recursion that misses its base case is reported after this many rounds, as it would have been
/// by a stack, and not only once it has filled the heap.
const DEEPEST_RECURSION: i64 = 1 << 25;

struct Site {
    call: Value,
    /// The store of the call's result, and what the function would have returned.
    store: Value,
    result: Value,
    holder: Value,
    field: Field,
}

/// The loop's own variables: the whole result, the record with the hole, which is null in the first
/// round, and the frames that are left.
#[derive(Clone, Copy)]
struct Progress {
    head: Value,
    last: Value,
    frames: Value,
    field: Field,
}

#[derive(Default)]
pub(crate) struct TailConstruction;

impl FunctionPass for TailConstruction {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        let result = cx.decls.signature(function.id).result;
        if !matches!(result, Type::Any | Type::Ref(_)) {
            return;
        }
        cx.graph.require_cfg(function);
        let order = &cx.graph.cfg.order;
        let insts = || order.iter().flat_map(|&block| &function[block].insts).copied();
        let is_recursive = |&inst: &Value| {
            function[inst].op == Opcode::Call
                && function.function_of(function[inst].args[0]) == Some(function.id)
        };
        // Where another recursive call stays, as in a tree, the stack grows anyway.
        let sites: Option<Vec<Site>> =
            insts().filter(is_recursive).map(|call| site(function, call, cx)).collect();
        let Some(sites @ [first, ..]) = sites.as_deref() else { return };
        let (field, holder) = (first.field, function[first.holder].ty);
        let hole = cx.decls.types.fields[field].shape;
        if sites.iter().any(|site| site.field != field || function[site.holder].ty != holder)
            || cx.decls.types.loaded_type(hole) != Some(result)
            || !has_base_case(function, sites.iter().map(|site| site.call))
        {
            return;
        }

        let leaves = |&block: &Block| {
            matches!(ending(function, block).op, Opcode::Return | Opcode::TailCall)
        };
        let exits: Vec<Value> =
            order.iter().copied().filter(leaves).map(|block| function.terminator(block)).collect();
        let initial = [(result, 0), (holder, 0), (Type::I32, DEEPEST_RECURSION)];
        let initial = initial.map(|(ty, bits)| function.number(ty, bits));
        let (header, added) = wrap_in_loop(function, initial);
        let progress = Progress { head: added[0], last: added[1], frames: added[2], field };
        for site in sites {
            cx.notes.add(function, function[site.call].pos, || {
                "this recursive call becomes a jump, and the next round fills in its result".into()
            });
            go_round(function, site, header, progress, cx);
        }
        for exit in exits {
            // The ending of a site's block is gone.
            if function[function[exit].block].insts.last() == Some(&exit) {
                leave(function, exit, progress, cx);
            }
        }
        cx.graph.invalidate();
    }
}

fn site(function: &Function, call: Value, cx: &Context) -> Option<Site> {
    let block = function[call].block;
    let result = returned(function, block)??;
    let insts = &function[block].insts;
    let after = &insts[insts.iter().rposition(|&inst| inst == call)? + 1..];
    let is_fresh = |place: Value| {
        function[place].op == Opcode::Field
            && after.contains(&function[place].args[0])
            && function[function[place].args[0]].op == Opcode::New
    };
    let mut store = None;
    for &inst in Some(after).filter(|after| after.len() <= LONGEST_CONSTRUCTION)? {
        let Inst { op, ref args, .. } = function[inst];
        match op {
            Opcode::Store if !is_fresh(args[0]) => return None,
            Opcode::Store if args[1] == call && store.is_none() => store = Some(inst),
            Opcode::Bind => {}
            _ if args.contains(&call) => return None,
            Opcode::Store | Opcode::New | Opcode::Jump | Opcode::Return => {}
            _ if op.has(Flags::PURE.or(Flags::GUARDED)) => {}
            _ => return None,
        }
    }
    let (store, place) = (store?, function[store?].args[0]);
    let (holder, field) = (function[place].args[0], function[place].handle());
    let is_hole = |&&inst: &&Value| {
        let place = &function[function[inst].args[0]];
        place.args[0] == holder && place.handle::<Field>() == field
    };
    let fills =
        after.iter().filter(|&&inst| function[inst].op == Opcode::Store).filter(is_hole).count();
    let borrows = function[call].args.iter().any(|&arg| function[arg].ty.is_borrowed());
    (fills == 1 && result != call && !borrows && cx.graph.cfg.protector(function, block).is_none())
        .then_some(Site { call, store, result, holder, field })
}

fn go_round(function: &mut Function, site: &Site, header: Block, progress: Progress, cx: &Context) {
    let Inst { block, pos, .. } = function[site.call];
    let args = Args::from_slice(&function[site.call].args[1..]);
    function[block].insts.pop();
    function.remove(site.call);
    function.remove(site.store);
    forget_what_follows(function, site.call);
    let count = |failure| count_frame(function, site.call, progress.frames, failure, cx);
    let frames = cx.decls.on_stack_overflow.map_or(progress.frames, count);
    let [first, later] = fork(function, block, site.call, progress);
    fill(function, later, site.call, progress, site.result, cx);
    for (block, head) in [(first, site.result), (later, progress.head)] {
        jump(
            function,
            block,
            pos,
            Edge::new(header, &[&args[..], &[head, site.holder, frames]].concat()),
        );
    }
}

/// In the first round the function ends as it did, so a tail call there is still one.
fn leave(function: &mut Function, exit: Value, progress: Progress, cx: &Context) {
    let inst = function[exit].clone();
    function[inst.block].insts.pop();
    let [first, later] = fork(function, inst.block, exit, progress);
    function.terminate(first, inst.clone(), []);
    let result = match inst.op {
        Opcode::Return => inst.args[0],
        _ => function
            .append(later, Inst { op: Opcode::Call, ty: function[progress.head].ty, ..inst }),
    };
    fill(function, later, exit, progress, result, cx);
    let pos = function[exit].pos;
    function.terminate(later, Inst::new(Opcode::Return, Type::Void, &[progress.head]).at(pos), []);
}

/// Ends a block with a branch to new ones, for the first round and for the later ones.
fn fork(function: &mut Function, block: Block, origin: Value, progress: Progress) -> [Block; 2] {
    let (pos, null) = (function[origin].pos, function.number(function[progress.last].ty, 0));
    let is_first =
        function.append(block, Inst::compare(Opcode::Cmp, Cond::Eq, progress.last, null).at(pos));
    let targets = [function.add_block(), function.add_block()];
    branch(function, block, pos, is_first, targets.map(Edge::from));
    targets
}

fn fill(
    function: &mut Function,
    block: Block,
    origin: Value,
    progress: Progress,
    value: Value,
    cx: &Context,
) {
    let (ty, pos, mut insts) =
        (Type::Place(cx.decls.types.fields[progress.field].shape), function[origin].pos, vec![]);
    let mut out = Emitter { function, block, pos, insts: &mut insts };
    let place =
        out.emit(Inst::new(Opcode::Field, ty, &[progress.last]).with_handle(progress.field));
    out.store(place, value);
    function[block].insts.extend(insts);
}
