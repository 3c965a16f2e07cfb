//! Where a function's locals live, and when the objects of those that need one are made.

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::analysis::Dominators;
use lectern_ir::{Block, Function, Local, Opcode, ShapeKind, Type, Value};
use lectern_typed::{Plan, Root};
use smol_str::format_smolstr;

use super::Translator;
use crate::Style;
use crate::data::Content;
use crate::routine::Vars;

#[derive(Clone, Default)]
pub(super) struct Home {
    pub vars: Vars,
    /// Whether the variable holds an object with the local's contents, not the contents themselves.
    pub is_object: bool,
    /// The instruction that gives it its first contents at no cost of its own: the `clear` that
    /// makes its object, or the `store` of the parameter whose variables it takes over.
    pub origin: Option<Value>,
}

/// How a local is used.
#[derive(Clone, Default)]
struct Usage {
    first: Option<Value>,
    /// Whether the first use is not on every path to the others.
    is_bypassed: bool,
    stores: u32,
    /// Whether a place in it may outlast a round of a loop, in memory or in a block's parameter.
    is_kept: bool,
}

impl Translator<'_> {
    pub(super) fn house_locals(&mut self, order: &[Block], dominators: &Dominators) {
        let body = self.body;
        let usages = self.usages(order, dominators);
        for (local, data) in &body.locals {
            let Usage { first: Some(first), is_bypassed, is_kept, .. } = usages[local] else {
                continue;
            };
            let escapes = self.program.survey.escaping.contains(&Root::Local(body.id, local));
            let (content, inst) = (self.data.variable(data.shape, escapes), &body[first]);
            let mut home = Home::default();
            if let Content::Scalar(shape) = content {
                let ty = self.data.types.loaded_type(shape).expect("it is a scalar");
                let is_whole = matches!(self.data.types[shape], ShapeKind::Scalar(_));
                if let (Opcode::Store, &[_, value]) = (inst.op, &inst.args[..])
                    && (inst.block, body[value].op) == (Function::ENTRY, Opcode::Param)
                    && (body[value].ty, self.trees.uses[value], is_whole) == (ty, 1, true)
                {
                    (home.vars, home.origin) = (self.vars_of(value), Some(first));
                } else {
                    home.vars = self.fresh_vars(ty);
                }
            } else {
                home.is_object = true;
                home.vars.push(self.code.variable(self.data.descriptor(content)));
                let may_be_new = !is_bypassed && (!is_kept || inst.block == Function::ENTRY);
                if inst.op == Opcode::Clear && may_be_new {
                    home.origin = Some(first);
                } else {
                    self.data.allocate(&mut self.code, content);
                    self.code.store(home.vars[0]);
                    self.code.boundary();
                }
            }
            if self.program.options.style == Style::Model && !data.name.is_empty() {
                for (&var, part) in home.vars.iter().zip(["", "the index of ", "the length of "]) {
                    self.code.vars[var].name = Some(format_smolstr!("{part}{}", data.name));
                }
            }
            self.homes[local] = home;
        }
        // What is loaded from a parameter that is never assigned need not be kept anywhere else.
        for &value in order.iter().flat_map(|&block| &body[block].insts) {
            if body[value].op == Opcode::Load
                && let Some(local) = self.local_of(body[value].args[0])
                && let Home { vars, is_object: false, origin: Some(_) } = &self.homes[local]
                && usages[local].stores == 1
            {
                self.vars[value] = vars.clone();
            }
        }
    }

    fn usages(&self, order: &[Block], dominators: &Dominators) -> SecondaryMap<Local, Usage> {
        let (body, mut usages) = (self.body, SecondaryMap::<Local, Usage>::new());
        let mut note = |user: Value, operand: Value| {
            let Some(local) = self.local_of(operand) else { return };
            let usage = &mut usages[local];
            let first = *usage.first.get_or_insert(user);
            usage.is_bypassed |= !dominators.dominates(body[first].block, body[user].block);
            usage.stores += u32::from(body[user].op == Opcode::Store);
        };
        let mut kept: Vec<Value> = vec![];
        for &block in order {
            for &user in body[block].insts.iter().filter(|&&v| self.trees.plans[v] != Plan::Dead) {
                body[user].args.iter().for_each(|&operand| note(user, operand));
                kept.extend((body[user].op == Opcode::Store).then(|| body[user].args[1]));
            }
            for &operand in body[block].edges.iter().flat_map(|edge| &edge.args) {
                note(body.terminator(block), operand);
                kept.push(operand);
            }
        }
        // A place or a slice points into whatever its operands point into.
        let mut seen = EntitySet::new();
        while let Some(value) = kept.pop() {
            if matches!(body[value].ty, Type::Place(_) | Type::Slice(_))
                && body[value].op != Opcode::Load
                && seen.insert(value)
            {
                self.local_of(value).inspect(|&local| usages[local].is_kept = true);
                kept.extend(&body[value].args);
            }
        }
        usages
    }

    pub(super) fn local_of(&self, place: Value) -> Option<Local> {
        (self.body[place].op == Opcode::Local).then(|| self.body[place].handle())
    }

    /// Whether this `store` or `clear` is the [`Home::origin`] of the local that it writes.
    pub(super) fn is_origin(&self, write: Value) -> bool {
        let local = self.local_of(self.body[write].args[0]);
        local.is_some_and(|local| self.homes[local].origin == Some(write))
    }
}
