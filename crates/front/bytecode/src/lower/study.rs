//! The look at a method before it is lowered: where its blocks start, and which types the
//! verifier's frames give to its references.

use lectern_classfile::Opcode::*;
use lectern_classfile::{
    Analysis, Code, Instruction, Item, Kind, OBJECT, Operand, Type as Verified, UNKNOWN,
};
use lectern_ir::Type;

use super::Lowerer;
use super::flow::{Body, moved_kind};
use super::types::kind_type;
use crate::program::{ClassId, MethodId};
use crate::survey::Link;

/// What the frame analysis tells of an instruction.
#[derive(Clone, Copy)]
pub(super) enum Fact {
    Nothing,
    /// What `aload` gives, unless it is always null.
    Loads(Type),
    /// The type of the array that it works on.
    Array(ClassId),
    /// The subroutine that `ret` leaves.
    Leaves(usize),
}

impl Lowerer<'_, '_> {
    /// Fills in the facts and makes the blocks. The verifier has passed the code, but knew fewer
    /// classes than are known now.
    pub(super) fn study(&mut self, method: MethodId, body: &mut Body) -> bool {
        let class = self.program.classes[method.0].class.clone();
        let hierarchy = std::mem::take(&mut self.program.hierarchy);
        let analysis = Analysis::of(&class, class.whole_method(method.1), &hierarchy);
        let analysis = analysis.expect("it has code");
        let problem = analysis.problems.first().map(|problem| problem.message.clone());

        let mut is_target = vec![false; body.code.items.len() + 1];
        for (at, instruction) in body.code.instructions() {
            instruction.targets().for_each(|label| is_target[body.position(label)] = true);
            if instruction.opcode.calls_subroutine() {
                body.after(at).into_iter().for_each(|(next, _)| is_target[next] = true);
            }
        }
        body.code.handlers.iter().for_each(|each| is_target[body.position(each.target)] = true);
        analysis.visit(|at, instruction, frame| {
            if body.links[at] == Link::Unreached || problem.is_some() {
                return;
            }
            body.view.iter_mut().for_each(|view| view.note(at, frame));
            if is_target[at] {
                let block = self.b.new_block();
                for value in &frame.stack {
                    let ty = self.verified_type(&value.ty, body.code);
                    self.b.add_param(block, ty);
                }
                body.blocks.insert(at, block);
            }
            let from_top = |depth: usize| &frame.stack[frame.stack.len() - depth].ty;
            let slot = instruction.slot().unwrap_or_default();
            let is_store = moved_kind(instruction.opcode, Istore, Istore0);
            if is_store.is_some() || instruction.opcode == Iinc {
                body.locals.fixed.remove(&slot);
            }
            body.facts[at] = Some(match (instruction.opcode, frame.local(slot.into())) {
                (Aload | Aload0 | Aload1 | Aload2 | Aload3, ty) if *ty != Verified::Null => {
                    Fact::Loads(self.verified_type(ty, body.code))
                }
                (Ret, &Verified::ReturnAddress(subroutine)) => Fact::Leaves(subroutine),
                (Arraylength, _) => self.array_fact(from_top(1)),
                (Aaload, _) => self.array_fact(from_top(2)),
                (Aastore, _) => self.array_fact(from_top(3)),
                _ if is_store == Some(Kind::Reference)
                    && !matches!(from_top(1), Verified::Null | Verified::ReturnAddress(_)) =>
                {
                    let ty = self.verified_type(from_top(1), body.code);
                    let held = body.locals.reference_types.entry(slot).or_insert(ty);
                    *held = self.common_type(*held, ty);
                    Fact::Nothing
                }
                _ => Fact::Nothing,
            });
        });
        drop(analysis);
        self.program.hierarchy = hierarchy;
        problem.map(|problem| self.program.refuse(method, None, problem)).is_none()
    }

    fn array_fact(&mut self, array: &Verified) -> Fact {
        let Verified::Object(name) = array else { return Fact::Nothing };
        self.program.load(&name.replace(UNKNOWN, OBJECT)).map_or(Fact::Nothing, Fact::Array)
    }

    fn verified_type(&mut self, ty: &Verified, code: &Code) -> Type {
        match ty {
            Verified::Object(name) => self.named_type(name),
            Verified::UninitializedThis => {
                self.class_type(self.here.method.expect("a method is under way").0)
            }
            &Verified::Uninitialized(at) => match &code.items[at] {
                Item::Instruction(Instruction { operand: Operand::Class(name), .. }) => {
                    self.named_type(name)
                }
                _ => Type::Any,
            },
            // A return address is the index of its `jsr`.
            other => other.kind().map_or(Type::I32, kind_type),
        }
    }
}
