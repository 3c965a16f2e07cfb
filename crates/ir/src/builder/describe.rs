//! How front ends tell a debugger of their source. None of this does anything without `-g`.

use super::Builder;
use crate::debug::{DebugInfo, Mark, Meaning, SourceType, Variable};
use crate::{Inst, Local, Opcode, Type, Value};

impl Builder<'_> {
    /// None unless it is wanted.
    pub fn debug(&mut self) -> Option<&mut DebugInfo> {
        Some(&mut self.module.decls.debug).filter(|debug| debug.is_wanted)
    }

    /// A type of which its shape tells all but the name.
    pub fn plain_type(&mut self, name: &str) -> Option<SourceType> {
        Some(self.debug()?.intern(name, Meaning::Plain))
    }

    /// Makes a local of this function a variable that is known from here on.
    pub fn describe(&mut self, local: Local, ty: Option<SourceType>, is_constant: bool) {
        if ty.is_some() {
            self.current().body.locals[local].debug =
                Variable { ty, is_constant, ..Variable::default() };
            self.emit(Inst::new(Opcode::Bind, Type::Void, &[]).with_handle(local));
        }
    }

    /// Keeps a copy of a value that no local holds, as a constant for a debugger alone.
    pub fn show_value(&mut self, name: &str, ty: Option<SourceType>, value: Value) {
        if ty.is_some() {
            let value_type = self.type_of(value);
            let shape = self.types().scalar(value_type);
            let local = self.declare_local(name, shape);
            self.describe(local, ty, true);
            let place = self.current().body.local_place(local);
            self.store(place, value);
        }
    }

    /// Says that the variables so far are the parameters, and that the first statement follows.
    pub fn begin_body(&mut self, result: Option<SourceType>) {
        self.begin_body_after(usize::MAX, result);
    }

    /// The same, where only so many of the locals are parameters.
    pub fn begin_body_after(&mut self, parameters: usize, result: Option<SourceType>) {
        let id = self.body().id;
        let Some(debug) = self.debug() else { return };
        debug.results.extend(result.map(|result| (id, result)));
        let body = &mut self.current().body;
        body.locals.values_mut().take(parameters).for_each(|local| local.debug.is_parameter = true);
        for block in body.blocks.values_mut() {
            block.insts.retain(|&inst| body.values[inst].mark().is_none());
        }
        self.emit(Inst::marking(Mark::Entry));
        self.current().is_at_entry = true;
    }

    /// Marks the start of the current line. The first takes over the mark of the entry.
    pub(super) fn mark_line(&mut self) {
        let open = self.current();
        let Some(block) = open.block.filter(|_| open.pos.line != 0) else { return };
        match open.body[block].insts.last().copied() {
            Some(last) if open.body[last].mark() == Some(Mark::Entry) && open.is_at_entry => {
                open.body[last].pos = open.pos
            }
            _ => _ = self.emit(Inst::marking(Mark::Line)),
        }
        self.current().is_at_entry = false;
    }
}
