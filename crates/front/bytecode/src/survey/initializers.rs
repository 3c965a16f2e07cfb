//! Which static initializers run on a class's first use, and which can as well run at the start.

use lectern_classfile::Opcode::*;
use lectern_classfile::{Code, Constant, Instruction, Operand};

use super::Walk;
use crate::hooks::Hook;
use crate::program::{ClassId, MethodId};

/// What must happen before a class is first used.
pub(crate) struct Initializer {
    /// The supertypes that have an initializer too.
    pub before: Vec<ClassId>,
    pub own: Option<MethodId>,
}

impl Walk<'_, '_> {
    pub(super) fn run_early(&mut self, initializer: Option<MethodId>) {
        if let Some(initializer) = initializer {
            self.found.early.insert(initializer);
            self.reach(initializer);
        }
    }

    /// Tells whether the class has anything to do on first use (JVMS 5.5).
    pub(super) fn initialize(&mut self, class: ClassId) -> bool {
        if self.program.is_library(class) {
            return false;
        }
        if let Some(known) = self.found.initializers.get(&class) {
            return known.is_some();
        }
        let loaded = &self.program.classes[class];
        let has_defaults = |&interface: &ClassId| {
            let mut methods = self.program.classes[interface].class.methods.iter();
            methods.any(|method| method.code.is_some() && !method.is_static())
        };
        let interfaces = loaded.interfaces.iter().copied().filter(has_defaults);
        let mut before: Vec<ClassId> = loaded.superclass.into_iter().chain(interfaces).collect();
        before.retain(|&other| !self.program.is_interface(class) && self.initialize(other));
        let mut own = self.program.declared(class, "<clinit>", "()V");
        if before.is_empty() && own.is_some_and(|own| self.only_stores_constants(own)) {
            self.run_early(own.take());
        }
        let has_work = own.is_some() || !before.is_empty();
        if has_work {
            own.into_iter().for_each(|own| self.reach(own));
            self.hook(Hook::Initializer);
            self.hook(Hook::Uninitialized);
        }
        self.found.initializers.insert(class, has_work.then_some(Initializer { before, own }));
        has_work
    }

    /// Whether a static initializer can neither fail nor be seen at work: it sets its own class's
    /// fields to constants, and to arrays of a modest constant length.
    fn only_stores_constants(&self, initializer: MethodId) -> bool {
        const MOST_ELEMENTS: i32 = 1 << 24;
        let (class, mut is_length) = (initializer.0, false);
        let mut code = self.program.code(initializer).into_iter().flat_map(Code::instructions);
        code.all(|(_, Instruction { opcode, operand, .. })| {
            let pushes_length = match operand {
                Operand::Int(value) => *value >= 0,
                Operand::Constant(Constant::Int(value)) => (0..=MOST_ELEMENTS).contains(value),
                _ => (Iconst0 as u8..=Iconst5 as u8).contains(&(*opcode as u8)),
            };
            let has_length = std::mem::replace(&mut is_length, pushes_length);
            match (opcode, operand) {
                (Newarray | Anewarray, _) => has_length,
                (Putstatic, Operand::Member(member)) => {
                    let field = self.program.resolve_field(class, &member.name, &member.descriptor);
                    member.class == *self.program.name(class) && field.is_some_and(|f| f.0 == class)
                }
                _ => *opcode as u8 <= Ldc2W as u8 || *opcode == Return,
            }
        })
    }
}
