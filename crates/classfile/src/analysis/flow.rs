//! The fixed point: frames flow along branches and into handlers until nothing changes.

use std::collections::{BTreeMap, BTreeSet};

use lectern_source::Diagnostic;

use super::machine::Machine;
use super::{Block, Context, Frame, Type, Value};
use crate::{Item, Opcode};

/// Frames at all blocks together may hold this many types, which bounds time and memory.
const MOST_TYPES: usize = 1 << 24;

pub(super) struct Flow<'a> {
    context: &'a Context<'a>,
    pub(super) blocks: Vec<Block>,
    /// Earliest first, which is nearly reverse postorder for a compiler's output.
    pending: BTreeSet<usize>,
    /// The frames before each `jsr` and at each `ret`, by subroutine and instruction.
    calls: BTreeMap<(usize, usize), Frame>,
    returns: BTreeMap<(usize, usize), Frame>,
    types_held: usize,
    pub(super) max_stack: usize,
    /// The first one at each instruction.
    pub(super) problems: BTreeMap<usize, Diagnostic>,
}

impl<'a> Flow<'a> {
    pub(super) fn solve(context: &'a Context<'a>, blocks: Vec<Block>, entry: &Frame) -> Flow<'a> {
        let mut flow = Flow {
            context,
            pending: (0..blocks.len()).filter(|&block| blocks[block].declared).collect(),
            blocks,
            calls: BTreeMap::new(),
            returns: BTreeMap::new(),
            types_held: 0,
            max_stack: 0,
            problems: BTreeMap::new(),
        };
        flow.arrive(flow.blocks[0].start, None, &entry.locals, &[]);
        while let Some(block) = flow.pending.pop_first() {
            if flow.types_held > MOST_TYPES {
                let message = "this method has too many locals and branches to be verified";
                flow.report(0, Diagnostic::error(context.method.span, message));
                break;
            }
            flow.run(block);
        }
        flow
    }

    fn report(&mut self, at: usize, problem: Diagnostic) {
        self.problems.entry(at).or_insert(problem);
    }

    fn block_at(&self, start: usize) -> usize {
        self.blocks.partition_point(|block| block.start < start)
    }

    fn run(&mut self, block: usize) {
        let (context, start) = (self.context, self.blocks[block].start);
        let end = self.blocks.get(block + 1).map_or(context.end(), |next| next.start);
        let frame = self.blocks[block].entry.clone().expect("a pending block has a frame");
        let mut machine = Machine::new(context, frame);
        self.max_stack = self.max_stack.max(machine.depth);
        let mut last = start;
        for at in start..end {
            let Item::Instruction(instruction) = &context.code.items[at] else { continue };
            last = at;
            self.throw(at, &mut machine);
            let outcome = machine.execute(at, instruction);
            self.max_stack = self.max_stack.max(machine.depth);
            if let Some(problem) = machine.problem.take() {
                self.report(at, problem);
            }
            if outcome.is_err() {
                return;
            }
            match instruction.opcode {
                // A handler sees a constructor's receiver both before and after the call.
                Opcode::Invokespecial => self.throw(at, &mut machine),
                Opcode::Jsr | Opcode::JsrW | Opcode::Ret => {
                    self.link_subroutine(at, &machine.frame)
                }
                _ => {}
            }
            let Frame { locals, stack } = &machine.frame;
            for target in instruction.targets() {
                self.arrive(context.position(target), Some(at), locals, stack);
            }
            if !instruction.opcode.falls_through() {
                return;
            }
        }
        self.arrive(end, Some(last), &machine.frame.locals, &machine.frame.stack);
    }

    /// Passes the locals to the handlers in force, unless they have them already.
    fn throw(&mut self, at: usize, machine: &mut Machine) {
        if !std::mem::take(&mut machine.locals_changed) {
            return;
        }
        let context = self.context;
        for handler in &context.code.handlers {
            if (context.position(handler.start)..context.position(handler.end)).contains(&at) {
                let class = handler.class.clone().unwrap_or("java/lang/Throwable".into());
                let stack = [Value { ty: Type::Object(class), pushed_by: None }];
                self.arrive(
                    context.position(handler.target),
                    Some(at),
                    &machine.frame.locals,
                    &stack,
                );
            }
        }
    }

    /// Each `ret` continues after each `jsr` to its subroutine. A local that the subroutine has
    /// left as it found it gets the caller's type back.
    fn link_subroutine(&mut self, at: usize, frame: &Frame) {
        let (table, address) = match self.context.instruction(at).slot() {
            Some(slot) => (&mut self.returns, frame.local(slot.into())),
            None => (&mut self.calls, &frame.stack[frame.stack.len() - 1].ty),
        };
        let &Type::ReturnAddress(subroutine) = address else { return };
        table.insert((subroutine, at), frame.clone());
        let Some(entry) = &self.blocks[self.block_at(subroutine)].entry else { return };
        let within = (subroutine, 0)..(subroutine + 1, 0);
        let mut resumed = Vec::new();
        for (&(_, call), caller) in self.calls.range(within.clone()) {
            for (&(_, ret), exit) in self.returns.range(within.clone()) {
                if at == call || at == ret {
                    let restored = |slot| match exit.local(slot) {
                        ty if ty == entry.local(slot) => caller.local(slot).clone(),
                        ty => ty.clone(),
                    };
                    let slots = exit.locals.len().max(caller.locals.len());
                    let locals: Vec<Type> = (0..slots).map(restored).collect();
                    resumed.push((call, ret, locals, exit.stack.clone()));
                }
            }
        }
        for (call, ret, locals, stack) in resumed {
            self.arrive(self.context.next_instruction(call + 1), Some(ret), &locals, &stack);
        }
    }

    /// Control passes from an instruction, or from the method's entry, to the block at `start`.
    fn arrive(&mut self, start: usize, from: Option<usize>, locals: &[Type], stack: &[Value]) {
        let (context, index) = (self.context, self.block_at(start));
        let Some(block) = self.blocks.get_mut(index) else {
            let at = from.unwrap_or_default();
            return self.report(at, context.runs_off_the_end(at));
        };
        let Some(entry) = &mut block.entry else {
            self.types_held += locals.len() + stack.len();
            block.entry = Some(Frame { locals: locals.to_vec(), stack: stack.to_vec() });
            block.reached_from = from;
            self.pending.insert(index);
            return;
        };
        let hierarchy = context.hierarchy;
        let agree = |(old, new): (&Value, &Value)| match block.declared {
            true => hierarchy.accepts(&old.ty, &new.ty),
            false => hierarchy.join(&old.ty, &new.ty) != Type::Top,
        };
        if entry.stack.len() != stack.len() || !entry.stack.iter().zip(stack).all(agree) {
            let problem = context.stack_clash(block, from, stack);
            return self.report(start, problem);
        }
        let incoming = |slot: usize| locals.get(slot).unwrap_or(&Type::Top);
        if block.declared {
            let refuses = |&(slot, ty): &(usize, &Type)| !hierarchy.accepts(ty, incoming(slot));
            if let Some((slot, ty)) = entry.locals.iter().enumerate().find(refuses) {
                let problem = context.local_clash(start, from, slot, ty, incoming(slot));
                self.report(start, problem);
            }
            return;
        }
        let mut changed = false;
        let mut widen = |old: &mut Type, joined: Type| {
            changed |= *old != joined;
            *old = joined;
        };
        for (old, new) in entry.stack.iter_mut().zip(stack) {
            let joined = hierarchy.join(&old.ty, &new.ty);
            widen(&mut old.ty, joined);
        }
        for (slot, old) in entry.locals.iter_mut().enumerate() {
            if old != incoming(slot) {
                let joined = context.join_local(start, slot, old, incoming(slot));
                widen(old, joined);
            }
        }
        if changed {
            self.pending.insert(index);
        }
    }
}
