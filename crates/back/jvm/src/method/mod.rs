//! From a [`Routine`] to JVM methods: slots for its variables, and pieces if it is too long.

mod liveness;
mod slots;
mod split;
mod tidy;

use cranelift_entity::SecondaryMap;
use lectern_classfile::access::{PUBLIC, STATIC};
use lectern_classfile::{Code, Constant, Method, Opcode, Operand};

use self::slots::Slots;
use crate::routine::{Label, Op, Routine};

/// HotSpot leaves a longer method to its interpreter.
const LONGEST_COMPILED: usize = 8000;

/// The routine's own method, then any pieces of it. They still lack their limits and frames.
pub(crate) fn methods(mut routine: Routine) -> Vec<Method> {
    let estimate = |routine: &Routine| routine.ops.iter().map(Op::bytes).sum::<usize>();
    tidy::jumps(&mut routine);
    if estimate(&routine) < LONGEST_COMPILED / 2 || routine.callee.opcode != Opcode::Invokestatic {
        return vec![assemble(routine)];
    }
    // The estimate counts moves that may yet vanish.
    if estimate(&routine) < LONGEST_COMPILED * 2 {
        let whole = assemble(routine.clone());
        if whole.code.as_ref().is_some_and(|code| code.size_bound() <= LONGEST_COMPILED) {
            return vec![whole];
        }
    }
    split::split(&routine).into_iter().map(assemble).collect()
}

fn assemble(mut routine: Routine) -> Method {
    let slots = slots::assign(&mut routine);
    shorten_moves(&mut routine, &slots);
    tidy::jumps(&mut routine);
    tidy::lines(&mut routine);
    let member = routine.callee.member.clone();
    let access =
        if routine.callee.opcode == Opcode::Invokestatic { PUBLIC | STATIC } else { PUBLIC };
    Method::new(access, &member.name, &member.descriptor, Some(write(routine, &slots)))
}

/// Drops the moves from a slot to itself, and finds the additions that `iinc` can do.
fn shorten_moves(routine: &mut Routine, slots: &Slots) {
    let mut ops: Vec<Op> = Vec::with_capacity(routine.ops.len());
    for op in routine.ops.drain(..) {
        let Op::Store(to) = op else {
            ops.push(op);
            continue;
        };
        match ops[..] {
            [.., Op::Load(from)] if slots[from] == slots[to] => _ = ops.pop(),
            [
                ..,
                Op::Load(from),
                Op::Constant(Constant::Int(by)),
                Op::Plain(sign @ (Opcode::Iadd | Opcode::Isub)),
            ] if slots[from] == slots[to] && by.unsigned_abs() < 128 => {
                ops.truncate(ops.len() - 3);
                ops.push(Op::Increment(to, if sign == Opcode::Iadd { by } else { -by } as i16));
            }
            _ => ops.push(op),
        }
    }
    routine.ops = ops;
}

fn write(mut routine: Routine, slots: &Slots) -> Code {
    let mut code = Code::default();
    code.items.reserve(routine.ops.len());
    // Numbered in the order in which they stand, so that the text reads well.
    let mut labels: SecondaryMap<Label, Option<lectern_classfile::Label>> = SecondaryMap::new();
    for op in &routine.ops {
        if let Op::Label(label) = op {
            labels[*label] = Some(code.new_label());
        }
    }
    let placed = |label: Label| labels[label].expect("a label that is used is placed");
    let mut named: Vec<_> = routine
        .vars
        .iter()
        .filter_map(|(id, var)| Some((slots[id]?, var.name.as_ref()?)))
        .collect();
    named.sort_unstable();
    named.iter().for_each(|(slot, name)| code.comment(format!("slot {slot} is {name}")));

    let slot = |var| slots[var].expect("a variable that is used has a slot");
    for op in std::mem::take(&mut routine.ops) {
        match op {
            Op::Plain(opcode) => code.op(opcode),
            Op::Constant(constant) => code.constant(constant),
            Op::Member(opcode, member) => code.push(opcode, Operand::Member(member)),
            Op::Class(opcode, class) => code.push(opcode, Operand::Class(class)),
            Op::NewArray(descriptor, dimensions) => code.new_array(&descriptor, dimensions),
            Op::Load(var) => code.load(routine.kind(var), slot(var)),
            Op::Store(var) => code.store(routine.kind(var), slot(var)),
            Op::Increment(var, by) => code.increment(slot(var), by),
            Op::Jump(opcode, label) => code.jump(opcode, placed(label)),
            Op::Switch(cases, default) => {
                let cases = cases.iter().map(|&(key, label)| (key, placed(label)));
                code.switch(cases.collect(), placed(default));
            }
            Op::Catch { start, handler, class } => {
                let end = code.new_label();
                code.place(end);
                code.catch(Some(class), placed(start), end, placed(handler));
            }
            Op::Label(label) => code.place(placed(label)),
            Op::Line(line) => code.line(line),
            Op::Comment(text) => code.comment(text),
            Op::Boundary => {}
        }
    }
    code
}
