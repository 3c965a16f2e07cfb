//! `case`, as a run of class tests in which each class comes before its ancestors.

use std::cmp::Reverse;

use lectern_ir::{Block, Opcode, Shape, Type, Value};

use super::Lowerer;
use crate::ast::{Branch, ExprId};
use crate::program::ClassId;

impl Lowerer<'_> {
    pub(super) fn case(
        &mut self,
        id: ExprId,
        subject: ExprId,
        branches: &[Branch],
        form: Type,
    ) -> Value {
        let (program, anchor) = (self.program, self.program.tree[id].anchor);
        let (value, known) = (self.expr(subject), self.class_of(program.types[subject]));
        self.locate(anchor);
        self.check_not_void(value, "fail_cool_case");

        let mut branches: Vec<(ClassId, Branch)> = (branches.iter())
            .map(|&branch| (self.class_of(program.variable_types[branch.variable]), branch))
            .filter(|&(class, _)| program.inherits(class, known) || program.inherits(known, class))
            .collect();
        // Postorder keeps unrelated classes in the order of their definitions.
        branches.sort_by_key(|&(class, _)| {
            let subtree = &program.classes[class].subtree;
            (subtree.end, Reverse(subtree.start))
        });

        let meeting = self.b.meeting(form);
        for (class, Branch { variable, body }) in branches {
            let next = (!program.inherits(known, class)).then(|| self.b.new_block());
            let ty = self.type_of(program.variable_types[variable]);
            let bound = match next {
                Some(next) => {
                    self.require_class(value, class, next);
                    self.narrow(value, ty)
                }
                None => self.widen(value, ty),
            };
            let result = self.in_scope_of(variable, bound, body, form);
            self.b.go_to(meeting, result);
            let Some(next) = next else { return self.b.arrive(meeting) };
            self.b.switch_to(next);
            self.locate(anchor);
        }
        self.fail_for_class("fail_cool_match", value);
        self.b.arrive(meeting)
    }

    /// Goes on only if the value has this class or an heir of it.
    fn require_class(&mut self, value: Value, class: ClassId, otherwise: Block) {
        let holds = match class {
            ClassId::INT | ClassId::BOOL => {
                let is_integer = self.b.op(Opcode::IsInt, Type::Bool, &[value]);
                self.b.continue_if(is_integer, otherwise);
                self.stands_for(value, class)
            }
            ClassId::STRING => self.b.is_instance(value, Shape::BYTES),
            _ => self.b.is_instance(value, self.layouts[class].shape),
        };
        self.b.continue_if(holds, otherwise);
    }
}
