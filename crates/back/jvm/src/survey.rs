//! One look at the whole program, for the facts that decide how its data and calls are represented.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::EntitySet;
use lectern_ir::analysis::Cfg;
use lectern_ir::{
    Field, FuncId, Function, Global, Inst, Local, Method, Module, Opcode, Shape, ShapeKind, Sig,
    Type, Types, Value,
};
use rustc_hash::FxHashSet;

/// What a call may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Target {
    Function(FuncId),
    Method(Method),
    /// Any function of this signature that is used as a value.
    Value(Sig),
}

impl Target {
    pub(crate) fn of(callee: &Inst) -> Target {
        match (callee.op, callee.ty) {
            (Opcode::Func, _) => Target::Function(callee.handle()),
            (Opcode::Method, _) => Target::Method(callee.handle()),
            (_, Type::Func(sig)) => Target::Value(sig),
            _ => unreachable!("a callee has the type of a function"),
        }
    }
}

/// A variable of any kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Local(FuncId, Local),
    Global(Global),
    Field(Field),
}

#[derive(Default)]
pub(crate) struct Survey {
    /// The variables whose place is used for more than to load and store.
    pub escaping: FxHashSet<Root>,
    /// The elements of which some slice may be only a part of its array.
    pub subsliced: EntitySet<Shape>,
    /// The vectors that an `any` may hold or is tested for, and of those the ones tested for.
    pub boxed_vectors: BTreeSet<Shape>,
    pub tested_vectors: EntitySet<Shape>,
    pub function_values: BTreeMap<Sig, BTreeSet<FuncId>>,
    /// The signatures of the function values that are called.
    pub called_signatures: BTreeSet<Sig>,
    /// Without the calls of a function to itself, which become loops.
    pub tail_calls: Vec<(Target, Target)>,
    /// Whether it asks an object for its class.
    pub needs_classes: bool,
    pub has_handlers: bool,
}

impl Survey {
    pub(crate) fn of(module: &Module) -> Survey {
        let (mut survey, mut cfg) = (Survey::default(), Cfg::default());
        for body in module.functions() {
            cfg.compute(body);
            for block in cfg.order.iter().map(|&block| &body[block]) {
                for &inst in &block.insts {
                    survey.visit(body, &body[inst], &module.decls.types);
                }
                let passed = block.edges.iter().flat_map(|edge| &edge.args);
                passed.for_each(|&arg| survey.escape(body, arg));
            }
        }
        survey
    }

    fn visit(&mut self, body: &Function, inst: &Inst, types: &Types) {
        let is_vector = |shape| matches!(types[shape], ShapeKind::Vector(_));
        let operand = || &body[inst.args[0]];
        match (inst.op, inst.ty) {
            (Opcode::Bind, _) => return,
            (Opcode::Subslice, Type::Slice(element)) => _ = self.subsliced.insert(element),
            (Opcode::Box, _) => match operand().ty {
                Type::Ref(shape) if is_vector(shape) => _ = self.boxed_vectors.insert(shape),
                _ => {}
            },
            (Opcode::IsInstance, _) => {
                self.needs_classes = true;
                if is_vector(inst.handle()) {
                    self.boxed_vectors.insert(inst.handle());
                    self.tested_vectors.insert(inst.handle());
                }
            }
            (Opcode::Method, _) => self.needs_classes = true,
            (Opcode::Try, _) => self.has_handlers = true,
            (Opcode::TailCall, _) => {
                let (from, to) = (Target::Function(body.id), Target::of(operand()));
                self.tail_calls.extend((from != to).then_some((from, to)));
            }
            _ => {}
        }
        if let Some(callee) = inst.op.callee_index()
            && let Target::Value(sig) = Target::of(&body[inst.args[callee]])
        {
            self.called_signatures.insert(sig);
        }
        let is_access = matches!(inst.op, Opcode::Load | Opcode::Store);
        let used_in_place = if is_access { Some(0) } else { inst.op.callee_index() };
        for (index, &arg) in inst.args.iter().enumerate() {
            if used_in_place != Some(index) {
                self.escape(body, arg);
            }
        }
    }

    fn escape(&mut self, body: &Function, value: Value) {
        let inst = &body[value];
        let root = match (inst.op, inst.ty) {
            (Opcode::Local, _) => Root::Local(body.id, inst.handle()),
            (Opcode::Global, _) => Root::Global(inst.handle()),
            (Opcode::Field, _) => Root::Field(inst.handle()),
            (Opcode::Func, Type::Func(sig)) => {
                self.function_values.entry(sig).or_default().insert(inst.handle());
                return;
            }
            _ => return,
        };
        self.escaping.insert(root);
    }
}
