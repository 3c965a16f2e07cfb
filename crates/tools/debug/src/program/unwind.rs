//! Call-frame information, and the stack machine that DWARF's expressions run on.

use gimli::{
    BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, EvaluationResult, FrameDescriptionEntry,
    LittleEndian, Location, Piece, Register, RegisterRule, UnwindContext, UnwindSection, Value, X86_64,
};

use super::{Expression, Program, Reader};
use crate::Error;
use crate::plumbing::Result;

pub(crate) trait Memory {
    fn read(&self, address: u64, size: u64) -> Result<Vec<u8>>;

    /// An unsigned number of up to 8 bytes.
    fn number(&self, address: u64, size: u64) -> Result<u64> {
        Ok(self.read(address, size)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

/// By DWARF's numbers: the general registers, the program counter and the float registers.
pub(crate) type Registers = [Option<u64>; 33];

/// A call under way, as the machine sees it.
#[derive(Clone)]
pub(crate) struct Activation {
    pub pc: u64,
    /// The instruction under way. In a caller that is the call, since it may be a function's last.
    pub address: u64,
    /// The canonical frame address: just above the return address, and fixed for the whole call.
    pub base: u64,
    pub registers: Registers,
    /// Where it has pushed its caller's registers.
    pub saved: Vec<(Register, u64)>,
    /// The caller's registers.
    outer: Registers,
}

pub(super) struct Tables {
    own: DebugFrame<Reader>,
    image: EhFrame<Reader>,
    bases: BaseAddresses,
    /// In order of address, each with whether it is the image's.
    entries: Vec<(FrameDescriptionEntry<Reader>, bool)>,
}

impl Tables {
    pub(super) fn read(own: &'static [u8], (address, image): (u64, &'static [u8])) -> Result<Tables> {
        let (own, image) = (DebugFrame::new(own, LittleEndian), EhFrame::new(image, LittleEndian));
        let bases = BaseAddresses::default().set_eh_frame(address);
        let mut entries = Vec::from_iter(list(&own, &bases)?.into_iter().map(|entry| (entry, false)));
        entries.extend(list(&image, &bases)?.into_iter().map(|entry| (entry, true)));
        entries.sort_by_key(|(entry, _)| entry.initial_address());
        Ok(Tables { own, image, bases, entries })
    }
}

fn list<S: UnwindSection<Reader>>(section: &S, bases: &BaseAddresses) -> Result<Vec<FrameDescriptionEntry<Reader>>> {
    let (mut all, mut entries) = (vec![], section.entries(bases));
    while let Some(entry) = entries.next()? {
        if let CieOrFde::Fde(partial) = entry {
            all.push(partial.parse(S::cie_from_offset)?);
        }
    }
    Ok(all)
}

impl Program {
    /// From the innermost outward, for as long as the tables tell.
    pub(crate) fn activations<'a>(&'a self, registers: Registers, memory: &'a dyn Memory) -> impl Iterator<Item = Activation> + 'a {
        let outer = move |inner: &Activation| {
            // A handler is jumped to, not returned to.
            self.activation(inner.outer, (inner.pc != self.hooks.unwound).into(), memory)
        };
        std::iter::successors(self.activation(registers, 0, memory), outer)
    }

    fn activation(&self, registers: Registers, back: u64, memory: &dyn Memory) -> Option<Activation> {
        let Tables { own, image, bases, entries } = &self.frames;
        let pc = registers[usize::from(X86_64::RA.0)]?;
        let address = pc.checked_sub(back)?;
        let (entry, is_image) = entries[..entries.partition_point(|(it, _)| it.initial_address() <= address)].last()?;
        let mut context = UnwindContext::new();
        let row = match is_image {
            true => entry.unwind_info_for_address(image, bases, &mut context, address),
            false => entry.unwind_info_for_address(own, bases, &mut context, address),
        };
        let row = row.ok()?;
        let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
        let base = registers[usize::from(register.0)]?.wrapping_add_signed(offset);
        let mut this = Activation { pc, address, base, registers, saved: vec![], outer: [None; 33] };
        for register in (0..33).map(Register) {
            use X86_64 as R;
            let is_preserved = [R::RBX, R::RBP, R::R12, R::R13, R::R14, R::R15].contains(&register);
            this.outer[usize::from(register.0)] = match row.register(register) {
                _ if register == R::RSP => Some(base),
                Some(RegisterRule::Offset(offset)) => {
                    this.saved.push((register, base.wrapping_add_signed(offset)));
                    memory.number(base.wrapping_add_signed(offset), 8).ok()
                }
                Some(RegisterRule::Register(other)) => registers[usize::from(other.0)],
                Some(RegisterRule::ValExpression(rule)) => self.compute(rule.get(own).ok()?, &this, memory).ok(),
                _ => registers[usize::from(register.0)].filter(|_| is_preserved),
            };
        }
        Some(this)
    }

    /// The number that an expression leaves. It starts with the frame's base on its stack.
    pub(crate) fn compute(&self, expression: Expression, frame: &Activation, memory: &dyn Memory) -> Result<u64> {
        let mut machine = expression.evaluation(self.unit.encoding());
        machine.set_initial_value(frame.base);
        match run(machine, Some(frame), memory)?[..] {
            [Piece { location: Location::Address { address }, .. }] => Ok(address),
            _ => Err(Error::OptimizedOut),
        }
    }

    /// A global needs no frame.
    pub(crate) fn locate(&self, expression: Expression, frame: Option<&Activation>, memory: &dyn Memory) -> Result<Vec<Piece<Reader>>> {
        run(expression.evaluation(self.unit.encoding()), frame, memory)
    }
}

fn run(mut machine: gimli::Evaluation<Reader>, frame: Option<&Activation>, memory: &dyn Memory) -> Result<Vec<Piece<Reader>>> {
        let mut state = machine.evaluate()?;
        loop {
            state = match (state, frame) {
                (EvaluationResult::Complete, _) => return Ok(machine.result()),
                (EvaluationResult::RequiresMemory { address, size, .. }, _) => {
                    machine.resume_with_memory(Value::Generic(memory.number(address, size.into())?))?
                }
                (EvaluationResult::RequiresRelocatedAddress(address), _) => machine.resume_with_relocated_address(address)?,
                (EvaluationResult::RequiresFrameBase, Some(frame)) => machine.resume_with_frame_base(frame.base)?,
                _ => return Err(Error::OptimizedOut),
            };
        }
}
