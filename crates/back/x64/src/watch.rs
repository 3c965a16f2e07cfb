//! The back end's work on each function, for a tool that shows it.

use lectern_ir::{Decls, Function, Module, Origin, Pos, Timings, Value};
use lectern_machine::{
    Candidate, Constant, Event, Line, Matcher, Operand, Passed, Reg, Registers, Step, Target, VReg,
};
use lectern_source::Sources;

use crate::asm::{self, Item, Link, Size};
use crate::operations::{HAS_BASE, HAS_INDEX, Test, X64Op};
use crate::tiles::X64;
use crate::{Options, Program};

pub struct Watched<'a> {
    pub function: &'a Function,
    pub decls: &'a Decls,
    pub registers: &'a Registers,
    pub events: Vec<Event>,
    /// What [`assembly`](crate::assembly) prints under the function's name.
    pub assembly: Vec<AsmLine>,
}

pub struct AsmLine {
    pub text: String,
    /// The file and line of the source.
    pub source: (u32, u32),
    /// The step that made it; an instruction is named by its place in the last snapshot.
    pub step: Option<Step>,
    /// That instruction's.
    pub pos: Pos,
}

/// Compiles a lowered module, and hands each of the program's own functions to the watcher.
pub fn watch<R: Send>(
    module: &mut Module,
    options: &Options,
    timings: &Timings,
    sources: &Sources,
    watcher: impl Fn(Watched) -> R + Sync,
) -> Vec<R> {
    let program =
        Program { is_watched: true, has_line_comments: true, ..Program::new(module, options) };
    let results = program.emit(module, timings, |worker, function, _, decls| {
        if decls.functions[function.id].origin != Origin::Program {
            return None;
        }
        let mut marks = worker.emitter.marks.take().into_iter().peekable();
        let (items, mut assembly) = (&worker.emitter.items, vec![]);
        let (mut source, mut step) = ((0, 0), None);
        asm::lines(function.id, items, decls, sources, |index, text| {
            while let Some((_, next)) = marks.next_if(|&(start, _)| start <= index) {
                step = next;
            }
            if let Item::Line { file, line, .. } = items[index] {
                source = (file, line);
            }
            let step = step.filter(|_| matches!(items[index], Item::Inst(_) | Item::Jump(..)));
            let pos = match step {
                Some(Step::Inst(inst)) => worker.machine.code.insts[inst as usize].pos,
                _ => Pos::default(),
            };
            assembly.push(AsmLine { text, source, step, pos });
        });
        let (registers, events) = (&program.registers, worker.machine.trace.take());
        Some(watcher(Watched { function, decls, registers, events, assembly }))
    });
    results.into_iter().flatten().collect()
}

/// What each tile would make of a value, in a function that is a single expression.
pub fn candidates(function: &Function, value: Value) -> Vec<Candidate> {
    Matcher::<X64>::of_tree(function, true).candidates(X64::tiles(function[value].op), value)
}

pub(crate) fn name(op: X64Op) -> String {
    use X64Op::*;
    let tested =
        |verb: &str, Test { mnemonic, cond, .. }| format!("{verb}.{mnemonic:?}.{}", cond.name());
    let name = match op {
        Binary(mnemonic, _)
        | Shift(mnemonic, _)
        | Unary(mnemonic, _)
        | Partial(mnemonic, _)
        | Sign(mnemonic, _)
        | Store(mnemonic, _)
        | MultiplyHigh(mnemonic) => format!("{mnemonic:?}"),
        Checked(mnemonic, _) => format!("{mnemonic:?}.checked"),
        Divide { wants_remainder: true, .. } => "remainder".into(),
        Lanes(op, _) => op.name().into(),
        Set(test) => tested("set", test),
        Select(test) => tested("select", test),
        Branch(test) => tested("branch", test),
        Check(test) => tested("check", test),
        _ => format!("{op:?}").chars().take_while(char::is_ascii_alphanumeric).collect(),
    };
    name.to_lowercase().replace(".cmp", "")
}

impl Watched<'_> {
    pub fn register_name(reg: Reg) -> String {
        asm::register(reg, Size::Q).replace('%', "")
    }

    /// Whether a value is its operand under another type, with no code of its own.
    pub fn is_free_conversion(&self, value: Value) -> bool {
        X64::is_free_conversion(self.function, value)
    }

    /// The operands of an instruction that has no registers yet; an address is one of them.
    pub fn operands(&self, line: &Line, name: &dyn Fn(VReg) -> String) -> Vec<String> {
        let (mut rest, mut spelled) = (line.operands.iter().copied(), vec![]);
        while let Some(operand) = rest.next() {
            let Operand::Form(form) = operand else {
                spelled.push(self.operand(operand, name));
                continue;
            };
            let mut part = || rest.next().map(|part| self.operand(part, name));
            let displacement = part().filter(|displacement| displacement != "0");
            let base = (form & HAS_BASE != 0).then(&mut part).flatten();
            let scale = ["", "*2", "*4", "*8"][form as usize & 3];
            let index =
                (form & HAS_INDEX != 0).then(&mut part).flatten().map(|index| index + scale);
            let parts: Vec<String> = [base, index, displacement].into_iter().flatten().collect();
            spelled.push(format!("[{}]", parts.join(" + ").replace("+ -", "- ")));
        }
        spelled
    }

    fn operand(&self, operand: Operand, name: &dyn Fn(VReg) -> String) -> String {
        match operand {
            Operand::Reg(vreg) | Operand::Any(vreg) | Operand::Late(vreg) => name(vreg),
            Operand::Const(Constant::Int(value)) => {
                // One of 32 bits is zero-extended, and more likely negative than huge.
                u32::try_from(value).map_or(value, |low| (low as i32).into()).to_string()
            }
            Operand::Const(Constant::Float(bits)) => match u32::try_from(bits) {
                Ok(single) => format!("{:?}", f32::from_bits(single)),
                Err(_) => format!("{:?}", f64::from_bits(bits as u64)),
            },
            Operand::Const(Constant::Address { op, index, offset }) => {
                let start = match op {
                    lectern_ir::Opcode::Local => format!("frame{index}"),
                    _ => asm::link_name(Link::Ir(op, index), self.function.id, self.decls),
                };
                if offset == 0 { start } else { format!("{start}{offset:+}") }
            }
            Operand::Passed(Passed::In(reg)) => Self::register_name(reg),
            Operand::Passed(Passed::Overflow(index)) => format!("argument{index}"),
            Operand::Form(_) => unreachable!("an address is spelled as a whole"),
        }
    }
}
