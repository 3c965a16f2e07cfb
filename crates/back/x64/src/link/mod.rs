//! Gives everything an address, and fills those into the code.
//!
//! The program follows the run-time image at fixed addresses below 2 GiB, so any address fits an
//! instruction's 32 bits: code, then constants and tables, then zeroed globals.

mod backtrace;
mod dwarf;
mod elf;
mod image;
mod layouts;
mod tables;

use cranelift_entity::SecondaryMap;
use lectern_ir::{Decls, FuncId, Global, Host, Module, Opcode};
use lectern_runtime::abi;
use rustc_hash::FxHashMap;

use crate::asm::{
    Arg, Asm, Assembled, Assembler, FUNCTION_ALIGNMENT, Item, Link, Mnemonic, Runtime, Size,
};
use crate::registers::RDI;
use crate::{Compiled, Cpu, Error, Program};
use image::Image;

const START: u32 = 0x100_0000;
const PAGE: u64 = 4096;
const CACHE_LINE: u64 = 64;
const END_OF_REACH: u64 = 0x7800_0000;
/// Room at the start for the instructions that call the image.
const ENTRY_STUB: usize = FUNCTION_ALIGNMENT as usize;

struct Linker<'a> {
    decls: &'a Decls,
    program: &'a Program,
    /// All that is in the file, from [`START`] on.
    bytes: Vec<u8>,
    functions: SecondaryMap<FuncId, u32>,
    runtime: [u32; Runtime::NAMES.len()],
    /// The globals in use, by their distance from `globals_start`.
    globals: SecondaryMap<Global, Option<u64>>,
    globals_start: u64,
    globals_size: u64,
    constants: FxHashMap<(Opcode, u32), u32>,
    layouts: layouts::Layouts,
}

pub(crate) fn run(
    module: &Module,
    program: &Program,
    functions: &[Compiled],
) -> Result<Vec<u8>, Error> {
    let decls = &module.decls;
    let image = Image::embedded().ok_or(Error::NoImage)?;
    let entry = decls.entry.ok_or(Error::NoEntry)?;
    let mut linker = Linker {
        decls,
        program,
        bytes: Vec::with_capacity(functions.iter().map(|f| f.code.bytes.len() * 5 / 4 + 64).sum()),
        functions: SecondaryMap::new(),
        runtime: Runtime::NAMES.map(|name| image.address_of(name)),
        globals: SecondaryMap::new(),
        globals_start: 0,
        globals_size: 0,
        constants: FxHashMap::default(),
        layouts: layouts::Layouts::default(),
    };
    Host::ALL.iter().for_each(|host| linker.functions[host.id()] = image.address_of(host.name()));
    linker.bytes.resize(ENTRY_STUB, 0);
    for function in functions {
        linker.functions[function.id] = linker.align(FUNCTION_ALIGNMENT.into());
        linker.bytes.extend(&function.code.bytes);
    }
    let code_size = linker.bytes.len();
    linker.place_data(functions)?;
    let descriptor = linker.describe(module, entry, functions)?;
    linker.add_entry_stub(descriptor);
    functions
        .iter()
        .for_each(|function| linker.relocate(&function.code, linker.functions[function.id]));
    Ok(elf::write(&image, &linker, module, functions, code_size))
}

impl Linker<'_> {
    /// Pads, and gives the next address.
    fn align(&mut self, bytes: usize) -> u32 {
        self.bytes.resize(self.bytes.len().next_multiple_of(bytes), 0);
        START + self.bytes.len() as u32
    }

    fn add_words(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let address = self.align(8);
        self.bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
        address
    }

    /// Makes room for just the constants and globals that the code mentions.
    fn place_data(&mut self, functions: &[Compiled]) -> Result<(), Error> {
        let types = &self.decls.types;
        // The arguments that find no register come first.
        self.globals_size =
            8 * functions.iter().map(|f| f.frame.most_arguments).max().unwrap_or(0) as u64;
        // A debugger may be asked for a global that the code does not mention.
        let shown = self.decls.globals.iter().filter(|(_, data)| data.debug.ty.is_some());
        let mut globals: Vec<Global> =
            shown.map(|(global, _)| global).filter(|_| !self.program.options.optimize).collect();
        globals.iter().for_each(|&global| self.globals[global] = Some(0));
        for relocation in functions.iter().flat_map(|function| &function.code.relocations) {
            match relocation.link {
                Link::Ir(Opcode::Func, _) => {}
                Link::Ir(Opcode::Global, index) => {
                    let global = Global::from_u32(index);
                    globals.extend(self.globals[global].replace(0).is_none().then_some(global));
                }
                Link::Ir(op, index) if !self.constants.contains_key(&(op, index)) => {
                    let address = self.add_constant(op, index);
                    self.constants.insert((op, index), address);
                }
                _ => {}
            }
        }
        globals.sort_by_key(|&global| (types.size_of(self.decls.globals[global].shape), global));
        for global in globals {
            let shape = self.decls.globals[global].shape;
            let alignment =
                if types.size_of(shape) >= CACHE_LINE { CACHE_LINE } else { types.align_of(shape) };
            let offset = self.globals_size.next_multiple_of(alignment);
            self.globals[global] = Some(offset);
            self.globals_size = offset.saturating_add(types.size_of(shape));
            if self.globals_size > END_OF_REACH {
                return Err(Error::TooLarge);
            }
        }
        Ok(())
    }

    /// Adds the collector's tables and the program's descriptor, which ends the file's part.
    fn describe(
        &mut self,
        module: &Module,
        entry: FuncId,
        functions: &[Compiled],
    ) -> Result<u32, Error> {
        let (sites, site_mask) = self.add_sites(functions);
        let collects = self.program.collections.are_possible;
        let classes = if collects { self.add_classes() } else { 0 };
        let globals_layout = if collects { self.globals_layout() } else { 0 };
        let (calls, call_count) = self.add_backtrace_table(module, functions);
        let end = u64::from(self.align(8)) + size_of::<abi::Program>() as u64;
        self.globals_start = end.next_multiple_of(PAGE);
        if self.globals_start + self.globals_size > END_OF_REACH {
            return Err(Error::TooLarge);
        }
        let descriptor = abi::Program {
            entry: self.functions[entry],
            sites,
            site_mask,
            calls,
            call_count,
            classes,
            constants: START,
            globals: self.globals_start as u32,
            globals_size: self.globals_size as u32,
            globals_layout,
            stack_slack: functions
                .iter()
                .map(|function| function.frame.slack)
                .fold(0, u32::saturating_add),
            needs_v3: (self.program.options.cpu == Cpu::V3).into(),
            stress: self.program.options.gc_stress.into(),
        };
        Ok(self.add_words(descriptor.words()))
    }

    fn add_entry_stub(&mut self, descriptor: u32) {
        let stub = Assembler::default().run(&[
            Item::Inst(Asm::new(Mnemonic::Mov, Size::L, [RDI.into(), Arg::Imm(descriptor.into())])),
            Item::Inst(Asm::new(
                Mnemonic::Jmp,
                Size::Q,
                [Arg::Address(Link::Runtime(Runtime::Start), 0)],
            )),
        ]);
        self.bytes[..stub.bytes.len()].copy_from_slice(&stub.bytes);
        self.relocate(&stub, START);
    }

    fn relocate(&mut self, code: &Assembled, start: u32) {
        for relocation in &code.relocations {
            let target = match relocation.link {
                Link::Ir(Opcode::Func, index) => self.functions[FuncId::from_u32(index)],
                Link::Ir(Opcode::Global, index) => {
                    self.address_of(Global::from_u32(index)).expect("it was placed")
                }
                Link::Ir(op, index) => self.constants[&(op, index)],
                Link::Label(label) => start + code.offsets[label.0 as usize],
                Link::Runtime(entry) => self.runtime[entry as usize],
                Link::Overflow => self.globals_start as u32,
            };
            let at = start + relocation.at;
            let origin = if relocation.is_relative { at + 4 } else { 0 };
            let field =
                self.bytes[(at - START) as usize..].first_chunk_mut().expect("it lies in the code");
            *field =
                u32::from_le_bytes(*field).wrapping_add(target).wrapping_sub(origin).to_le_bytes();
        }
    }

    fn address_of(&self, global: Global) -> Option<u32> {
        self.globals[global].map(|offset| (self.globals_start + offset) as u32)
    }
}
