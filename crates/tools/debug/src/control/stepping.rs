//! `step`, `next`, `until`, `finish` and `stepi`. All but the last put traps where they may end and let the
//! program run, so that a line or a call of any length goes at full speed.

use super::{Debuggee, Goal, Stop};
use crate::plumbing::Result;
use crate::program::{Entry, Row};
use crate::stack::Frame;
use crate::values::{Object, Storage, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stride {
    Into,
    Over,
    /// Over calls, and over the function's earlier lines.
    Onward,
}

/// Whether a scope lies in an inlined call, however deep.
fn lies_in(scope: Entry, call: Entry) -> bool {
    std::iter::successors(Some(scope), |scope| scope.parent()).any(|around| around == call)
}

impl<'p> Debuggee<'p> {
    pub(crate) fn step_instruction(&mut self) -> Result<Stop> {
        self.run_to(&Goal { is_one_instruction: true, ..Goal::default() })
    }

    fn statements(&self, is_wanted: impl Fn(&Row) -> bool) -> Goal {
        Goal::at(self.program.statements.iter().filter(|row| is_wanted(row)).map(|row| row.address))
    }

    /// To the first line of the user's main program, or of whatever runs before it.
    pub(crate) fn step_into_program(&mut self) -> Result<Stop> {
        let program = self.program;
        self.run_to(&self.statements(|row| program.scope_at(row.address).is_some_and(|it| !it.routine().is_artificial())))
    }

    /// To the start of another line, or of a call.
    pub(crate) fn step_line(&mut self, stride: Stride) -> Result<Stop> {
        self.running()?;
        let Some(start) = self.inspector().innermost() else { return self.step_into_program() };
        let is_in_function = |row: &Row| self.program.scope_at(row.address).is_some_and(|it| it.routine() == start.scope.routine());
        let is_passed = |row: &Row| stride == Stride::Onward && row.line.number < start.line.number && is_in_function(row);
        let goal = self.statements(|row| row.is_entry || row.line != start.line && !is_passed(row));
        let return_address = self.inspector().return_address(start.activation.base);
        let (mut stop, mut skipped) = (self.run_to(&goal)?, None);
        while let (Stop::Arrived, Some(frame)) = (&stop, self.inspector().innermost()) {
            let (pc, call, base) = (self.running()?.pc(), frame.scope.instance(), frame.activation.base);
            let is_entry = self.program.statement_at(pc).is_some_and(|row| row.is_entry);
            let is_same_call = (call, base) == (start.scope.instance(), start.activation.base)
                && self.inspector().return_address(base) == return_address;
            // In the compiler's own entry, only the user's initializers are worth stopping in.
            let is_past_end = call.routine().is_artificial() && !start.scope.routine().is_artificial();
            if !goal.addresses.contains(&pc) || is_past_end || skipped.is_some_and(|call| lies_in(frame.scope, call)) {
                stop = self.run_to(&goal)?;
            } else if stride == Stride::Into || is_same_call {
                break;
            } else if base < start.activation.base || is_entry && !frame.is_inlined() {
                stop = self.leave(base)?;
            } else if is_entry || frame.is_inlined() && base == start.activation.base && !lies_in(start.scope, call) {
                skipped = Some(call);
            } else {
                break;
            }
        }
        Ok(stop)
    }

    /// Runs until a frame has gone, and gives its result if it returned one.
    pub(crate) fn finish(&mut self, frame: &Frame<'p>) -> Result<(Stop, Option<Value<'p>>)> {
        let (call, base) = (frame.scope.instance(), frame.activation.base);
        if frame.is_inlined() {
            let program = self.program;
            let goal = self.statements(|row| program.scope_at(row.address).is_some_and(|scope| !lies_in(scope, call)));
            loop {
                let stop = self.run_to(&goal)?;
                let is_deeper = self.inspector().activations().next().is_some_and(|it| it.base < base);
                if !(matches!(stop, Stop::Arrived) && is_deeper) {
                    return Ok((stop, None));
                }
            }
        }
        let return_address = self.inspector().return_address(base);
        let stop = self.leave(base)?;
        let has_returned = |process: &&crate::process::Process| matches!(stop, Stop::Arrived) && Some(process.pc()) == return_address;
        let result = self.process.as_ref().filter(has_returned).zip(call.routine().ty().ok()).and_then(|(process, ty)| {
            let is_float = ty.bare().number(gimli::DW_AT_encoding) == Some(gimli::DW_ATE_float.0.into());
            let register = if is_float { gimli::X86_64::XMM0 } else { gimli::X86_64::RAX };
            let bytes = process.numbered_registers()[usize::from(register.0)]?.to_le_bytes();
            Some(Value::Object(Object::new(ty, Storage::Copy(bytes.map(Some).into()))))
        });
        Ok((stop, result))
    }

    /// Runs until the activation with this base has returned or has been unwound.
    ///
    /// Deeper calls of a recursion return to the same address, and would each halt there. So after
    /// the first such halt a debug register waits for the use of this frame's own return address.
    fn leave(&mut self, base: u64) -> Result<Stop> {
        let (hooks, has_register) = (&self.program.hooks, self.free_registers() > 0);
        let return_address = self.inspector().return_address(base).ok_or_else(|| error!("this frame has no caller"))?;
        let mut goal = Goal::at([return_address, hooks.unwound]);
        loop {
            let stop = self.run_to(&goal)?;
            let (Stop::Arrived, Some(process)) = (&stop, &self.process) else { return Ok(stop) };
            match (process.registers.rsp >= base, process.pc()) {
                (true, pc) if pc == hooks.unwound => return self.step_instruction(),
                (true, pc) if pc == hooks.watermark => goal = Goal::at([return_address]),
                (true, _) => return Ok(stop),
                (false, _) if has_register => goal = Goal { word: Some(base - 8), ..Goal::at([hooks.unwound]) },
                (false, _) => {}
            }
        }
    }
}
