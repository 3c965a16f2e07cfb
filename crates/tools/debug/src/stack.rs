//! The calls under way as the source has them, and the variables that each one sees.

use gimli::Location;

use crate::plumbing::Result;
use crate::process::Process;
use crate::program::{Activation, Entry, Line, Memory, Program, Style};
use crate::values::{Object, Storage};

/// With its depth, the name of a value on the JVM's operand stack.
pub(crate) const OPERAND: &str = "stack ";

/// A look at the program while it stands still, or before it has started.
#[derive(Clone, Copy)]
pub(crate) struct Inspector<'a, 'p> {
    pub program: &'p Program,
    pub process: &'a Option<Process<'p>>,
}

/// A call of one of the user's functions. Inlined ones share their caller's activation.
#[derive(Clone)]
pub(crate) struct Frame<'p> {
    /// From 0 for the innermost.
    pub number: usize,
    pub activation: Activation,
    /// The innermost around the instruction under way.
    pub scope: Entry<'p>,
    pub line: Line,
}

impl Frame<'_> {
    pub(crate) fn name(&self) -> &'static str {
        self.scope.routine().name()
    }

    pub(crate) fn is_inlined(&self) -> bool {
        self.scope.instance().tag() == gimli::DW_TAG_inlined_subroutine
    }
}

impl<'a, 'p> Inspector<'a, 'p> {
    pub(crate) fn activations(self) -> impl Iterator<Item = Activation> + use<'a, 'p> {
        let registers = self.process.as_ref().map_or([None; 33], Process::numbered_registers);
        self.program.activations(registers, self.process)
    }

    /// Where the activation with this base goes on when it returns.
    pub(crate) fn return_address(self, base: u64) -> Option<u64> {
        let mut outer = self.activations().skip_while(|it| it.base < base).skip(1);
        outer.find(|it| it.pc != self.program.hooks.watermark).map(|it| it.pc)
    }

    /// Leaves out the library, and the compiler's own entry unless that is all there is.
    pub(crate) fn frames(self) -> impl Iterator<Item = Frame<'p>> + use<'a, 'p> {
        let program = self.program;
        let all = self.activations().flat_map(move |activation| {
            let innermost = program.scope_at(activation.address).zip(program.line_at(activation.address));
            let caller = |&(scope, _): &(Entry<'p>, Line)| {
                let call = scope.instance();
                let number = call.number(gimli::DW_AT_call_line)? as u32;
                Some((call.parent()?, Line { file: call.file(gimli::DW_AT_call_file), number }))
            };
            let frame = move |(scope, line)| Frame { number: 0, activation: activation.clone(), scope, line };
            std::iter::successors(innermost, caller).map(frame)
        });
        let own = all.filter(|frame| frame.scope.routine().line() != 0).enumerate();
        own.filter(|(number, frame)| *number == 0 || !frame.scope.routine().is_artificial())
            .map(|(number, frame)| Frame { number, ..frame })
    }

    pub(crate) fn innermost(self) -> Option<Frame<'p>> {
        self.frames().next()
    }

    /// The frame of the function that this one's is nested in. Where the optimizer has removed the
    /// static link, that is still the latest call of it, as nested functions are never passed on.
    pub(crate) fn static_parent(self, frame: &Frame<'p>) -> Option<Frame<'p>> {
        let parent = frame.scope.routine().parent().filter(|it| it.tag() == gimli::DW_TAG_subprogram)?;
        let link = frame.scope.instance().expression(gimli::DW_AT_static_link, 0).ok()?;
        let base = link.and_then(|link| self.program.compute(link, &frame.activation, self.process).ok());
        let is_linked = |outer: &Frame| base.is_none_or(|base| base == outer.activation.base);
        self.frames().skip(frame.number + 1).find(|outer| outer.scope.routine() == parent && is_linked(outer))
    }

    /// A frame's own variables that exist by now, those of the innermost scope first.
    pub(crate) fn variables(self, frame: &Frame<'p>) -> Vec<Entry<'p>> {
        let exists = |variable: &Entry| {
            let location = |address| variable.expression(gimli::DW_AT_location, address).is_ok_and(|it| it.is_some());
            match location(0) {
                // What Ada's main procedure shares is a global.
                true => variable.line() < frame.line.number,
                false if !self.program.is_optimized => location(frame.activation.address),
                // Before its declaration it may still have a value from the last round of a loop.
                false => variable.line() <= frame.line.number || self.program.style == Style::Scheme,
            }
        };
        frame.scope.scopes().flat_map(Entry::variables).filter(exists).collect()
    }

    /// A variable of the frame, of those that its static links lead to, or else a global.
    pub(crate) fn look_up(self, frame: Option<&Frame<'p>>, name: &str) -> Option<Result<Object<'p>>> {
        let is_named = |variable: &Entry| self.program.is_same_name(variable.name(), name);
        let (mut next, mut last_line) = (frame.cloned(), u32::MAX);
        while let Some(frame) = next {
            let visible = self.variables(&frame).into_iter().filter(|it| is_named(it) && it.line() <= last_line);
            if let Some(variable) = visible.reduce(|one, later| if later.parent() == one.parent() { later } else { one }) {
                return Some(self.variable(variable, Some(&frame)));
            }
            (next, last_line) = (self.static_parent(&frame), frame.scope.routine().line());
        }
        self.program.root().variables().find(is_named).map(|global| self.variable(global, None))
    }

    /// With the bounds that lie beside it, if it is an array.
    pub(crate) fn variable(self, variable: Entry<'p>, frame: Option<&Frame<'p>>) -> Result<Object<'p>> {
        let mut object = self.place(variable, frame)?;
        let beside = variable.parent().into_iter().flat_map(Entry::variables).filter(|it| it.is_artificial());
        for bound in beside.filter(|bound| bound.line() == variable.line()) {
            if let Some(attribute) = bound.name().strip_prefix(variable.name()).filter(|it| it.starts_with('\'')) {
                object.bounds.push((attribute, self.place(bound, frame)?));
            }
        }
        Ok(object)
    }

    fn place(self, variable: Entry<'p>, frame: Option<&Frame<'p>>) -> Result<Object<'p>> {
        let (ty, activation) = (variable.ty()?, frame.map(|frame| &frame.activation));
        let pieces = match variable.expression(gimli::DW_AT_location, activation.map_or(0, |it| it.address))? {
            Some(expression) => self.program.locate(expression, activation, self.process)?,
            None => vec![],
        };
        let mut bytes = vec![];
        for piece in pieces {
            let size = piece.size_in_bits.map_or(8, |bits| bits / 8);
            let word = match piece.location {
                Location::Address { address } if piece.size_in_bits.is_none() => {
                    return Ok(Object::new(ty, Storage::Memory(address)));
                }
                Location::Address { address } => {
                    bytes.extend(self.process.read(address, size)?.into_iter().map(Some));
                    continue;
                }
                Location::Register { register } => activation.and_then(|it| it.registers[usize::from(register.0)]),
                Location::Value { value } => value.to_u64(!0).ok(),
                _ => None,
            };
            bytes.extend((0..size as usize).map(|index| word?.to_le_bytes().get(index).copied()));
        }
        Ok(Object::new(ty, Storage::Copy(bytes)))
    }
}
