//! What the executable says of itself: its symbols, its lines and its tree of DWARF entries.

mod entry;
mod lines;
mod unwind;

use std::collections::HashMap;
use std::ops::Range;

use gimli::{EndianSlice, LittleEndian};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::plumbing::Result;
pub(crate) use entry::Entry;
pub(crate) use lines::{Line, Row};
pub(crate) use unwind::{Activation, Memory};

type Reader = EndianSlice<'static, LittleEndian>;
pub(crate) type Expression = gimli::Expression<Reader>;

/// How values and expressions are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    C,
    Cool,
    Ada,
    Scheme,
}

pub(crate) struct Program {
    pub bytes: &'static [u8],
    pub style: Style,
    pub is_optimized: bool,
    pub ignores_case: bool,
    /// The generated code, with the library's; all else that runs is the run-time image.
    pub text: Range<u64>,
    pub globals: Range<u64>,
    pub files: Vec<String>,
    /// In order of address.
    pub rows: Vec<Row>,
    /// The rows where a line of the user's own starts.
    pub statements: Vec<Row>,
    pub hooks: Hooks,
    code: Vec<(u64, &'static [u8])>,
    symbols: Vec<(u64, &'static str)>,
    dwarf: gimli::Dwarf<Reader>,
    unit: gimli::Unit<Reader>,
    nodes: Vec<entry::Node>,
    /// The functions that have code, in order of address.
    functions: Vec<(Range<u64>, usize)>,
    /// The type of each heap object, by its header.
    classes: HashMap<u64, usize>,
    frames: unwind::Tables,
}

/// The places in the run-time image that are there for debuggers, or that one must know.
#[derive(Default)]
pub(crate) struct Hooks {
    pub started: u64,
    pub failed: u64,
    pub unhandled: u64,
    pub unwound: u64,
    pub collecting: u64,
    pub collected: u64,
    pub watermark: u64,
    pub system_call: u64,
    pub output: u64,
}

impl Program {
    pub(crate) fn read(bytes: &'static [u8]) -> Result<Program> {
        let file = object::read::elf::ElfFile64::<object::Endianness>::parse(bytes)?;
        let section = |name: &str| match file.section_by_name(name) {
            Some(section) => Ok::<_, object::Error>((section.address(), section.data()?)),
            None => Ok((0, &[][..])),
        };
        let extent = |name| file.section_by_name(name).map_or(0..0, |it| it.address()..it.address() + it.size());
        let dwarf = gimli::Dwarf::load(|id| section(id.name()).map(|(_, data)| Reader::new(data, LittleEndian)))?;
        let unit = dwarf.unit(dwarf.units().next()?.ok_or_else(|| error!("the executable has no DWARF"))?)?;
        let hook = |name: &str| {
            let symbol = file.symbol_by_name(&format!("lectern_{name}"));
            symbol.map(|symbol| symbol.address()).ok_or_else(|| error!("the executable has no `lectern_{name}`"))
        };
        let code = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
        let mut symbols: Vec<_> = code.map(|it| (it.address(), it.name().unwrap_or_default())).collect();
        symbols.sort_unstable();
        let (files, rows) = lines::read(&dwarf, &unit)?;
        let mut program = Program {
            bytes,
            style: Style::C,
            is_optimized: false,
            ignores_case: false,
            text: extent(".text"),
            globals: extent(".bss"),
            files,
            rows,
            statements: vec![],
            hooks: Hooks {
                started: hook("started")?,
                failed: hook("failed")?,
                unhandled: hook("unhandled")?,
                unwound: hook("unwound")?,
                collecting: hook("collecting")?,
                collected: hook("collected")?,
                watermark: hook("watermark")?,
                system_call: hook("system_call")?,
                output: hook("output")?,
            },
            code: vec![section(".text")?, section(".text.runtime")?],
            symbols,
            nodes: entry::read_tree(&dwarf, &unit)?,
            dwarf,
            unit,
            functions: vec![],
            classes: HashMap::new(),
            frames: unwind::Tables::read(section(".debug_frame")?.1, section(".eh_frame")?)?,
        };
        program.index();
        Ok(program)
    }

    fn index(&mut self) {
        let producer = self.root().text(gimli::DW_AT_producer);
        self.style = match producer.split(' ').nth(2) {
            Some("cool" | "cool-typed") => Style::Cool,
            Some("ada" | "adacs") => Style::Ada,
            Some(language) if language.starts_with("scheme") => Style::Scheme,
            _ => Style::C,
        };
        self.is_optimized = !producer.ends_with("-O0");
        self.ignores_case = self.root().has(gimli::DW_AT_identifier_case);
        let functions = self.entries().filter(|entry| entry.tag() == gimli::DW_TAG_subprogram);
        let mut functions: Vec<_> = functions.filter_map(|it| Some((it.code().first()?.clone(), it.index))).collect();
        functions.sort_by_key(|(code, _)| code.start);
        self.functions = functions;
        // The classes come first, before the vectors that have a source's type.
        let objects = self.root().children().rev().filter_map(|it| Some((it.number(gimli::DW_AT_discr_value)?, it.index)));
        self.classes = objects.collect();
        let is_own = |row: &&Row| self.scope_at(row.address).is_some_and(|scope| scope.routine().line() != 0);
        self.statements = self.rows.iter().filter(|row| row.is_statement).filter(is_own).copied().collect();
    }

    pub(crate) fn root(&self) -> Entry<'_> {
        Entry { program: self, index: 0 }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.nodes.len()).map(|index| Entry { program: self, index })
    }

    pub(crate) fn class(&self, header: u64) -> Option<Entry<'_>> {
        self.classes.get(&header).map(|&index| Entry { program: self, index })
    }

    pub(crate) fn function_at(&self, address: u64) -> Option<Entry<'_>> {
        let (code, index) = self.functions[..self.functions.partition_point(|(code, _)| code.start <= address)].last()?;
        code.contains(&address).then_some(Entry { program: self, index: *index })
    }

    /// The innermost block, inlined call or function.
    pub(crate) fn scope_at(&self, address: u64) -> Option<Entry<'_>> {
        std::iter::successors(self.function_at(address), |scope| scope.inner_scope_at(address)).last()
    }

    /// The symbol at or before an address, with the distance from it.
    pub(crate) fn symbol_at(&self, address: u64) -> Option<(&str, u64)> {
        self.code_from(address)?;
        let &(start, name) = self.symbols[..self.symbols.partition_point(|&(start, _)| start <= address)].last()?;
        Some((name, address - start))
    }

    /// As in `0x1000a40 <main+64>`.
    pub(crate) fn describe_address(&self, address: u64) -> String {
        match self.symbol_at(address) {
            Some((name, 0)) => format!("{address:#x} <{name}>"),
            Some((name, offset)) => format!("{address:#x} <{name}+{offset}>"),
            None => format!("{address:#x}"),
        }
    }

    /// The code from one symbol to the next.
    pub(crate) fn symbol_extent(&self, address: u64) -> Option<Range<u64>> {
        let start = address - self.symbol_at(address)?.1;
        let next = self.symbols.iter().map(|&(start, _)| start).find(|&next| next > start);
        Some(start..next.unwrap_or(u64::MAX).min(start + self.code_from(start)?.len() as u64))
    }

    /// The instructions as the file has them, up to the end of their section.
    pub(crate) fn code_from(&self, address: u64) -> Option<&'static [u8]> {
        let rest = |&(start, code): &(u64, &'static [u8])| code.get(address.checked_sub(start)? as usize..);
        self.code.iter().filter_map(rest).find(|code| !code.is_empty())
    }

    /// Those of the user's own functions that have code.
    pub(crate) fn function_names(&self) -> Vec<&'static str> {
        let functions = self.entries().filter(|it| it.tag() == gimli::DW_TAG_subprogram);
        functions.filter(|it| it.line() != 0 && !it.is_artificial()).map(Entry::name).collect()
    }

    pub(crate) fn is_same_name(&self, one: &str, other: &str) -> bool {
        one == other || self.ignores_case && one.eq_ignore_ascii_case(other)
    }
}
