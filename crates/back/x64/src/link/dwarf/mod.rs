//! DWARF for `-g`: lines, call frames, scopes, inlined calls, variables and types.
//!
//! The language is given as C, so that other debuggers expect no compiler's private conventions.
//! The producer names the real one, and the level of optimization.

mod frames;
mod functions;
mod types;

use cranelift_entity::SecondaryMap;
use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, FileId, LineProgram, LineString, Sections,
    UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format, LineEncoding, LittleEndian};
use lectern_ir::debug::Mark;
use lectern_ir::{FuncId, Function, Module};

use super::image::Image;
use super::{Linker, START};
use crate::Compiled;
use crate::debug::Description;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// Between the image and the program.
pub(super) const FRAME_INDEX: u32 = START / 2;

#[derive(Default)]
pub(super) struct Written {
    /// The name and contents of each section that is not loaded.
    pub sections: Vec<(&'static str, Vec<u8>)>,
    /// To be loaded at [`FRAME_INDEX`].
    pub frame_index: Vec<u8>,
}

struct Writer<'a> {
    linker: &'a Linker<'a>,
    dwarf: DwarfUnit,
    files: Vec<FileId>,
    types: types::Known,
    /// Each function's own entry, and the abstract one that its inlined copies share with it.
    concrete: SecondaryMap<FuncId, Option<UnitEntryId>>,
    abstracts: SecondaryMap<FuncId, Option<UnitEntryId>>,
    /// The globals that each function declares.
    statics: SecondaryMap<FuncId, Vec<lectern_ir::Global>>,
}

/// A function with all that is known of its code.
#[derive(Clone, Copy)]
struct Subject<'a> {
    body: &'a Function,
    description: &'a Description,
    start: u64,
    size: u32,
}

/// DWARF's strings end at a zero byte, and may not be empty.
fn text(name: &str) -> Vec<u8> {
    if name.is_empty() { "?".into() } else { name.replace('\0', "?").into() }
}

pub(super) fn write(
    image: &Image,
    linker: &Linker,
    module: &Module,
    functions: &[Compiled],
    code_size: usize,
) -> Written {
    let subjects: Vec<Subject> = (functions.iter())
        .map(|Compiled { id, code, description, .. }| Subject {
            body: module.bodies[*id].as_ref().expect("it was compiled"),
            description: description.as_ref().expect("it was described"),
            start: linker.functions[*id].into(),
            size: code.bytes.len() as u32,
        })
        .collect();
    let has_source =
        |subject: &&Subject| subject.description.rows.iter().any(|row| row.pos.line != 0);
    let own: Vec<Subject> = subjects.iter().filter(has_source).copied().collect();
    let mut writer = Writer::new(linker, code_size);
    own.iter().for_each(|subject| writer.lines(subject));
    writer.classes();
    writer.exceptions();
    writer.globals();
    writer.functions(&own);

    let (mut written, mut all) = (Sections::new(EndianVec::new(LittleEndian)), vec![]);
    let collect = |id: gimli::SectionId, bytes: &mut EndianVec<_>| {
        all.push((id.name(), bytes.take()));
        Ok(())
    };
    (writer.dwarf.write(&mut written))
        .and_then(|()| {
            frames::table(image, &subjects, 32).write_debug_frame(&mut written.debug_frame)
        })
        .and_then(|()| written.for_each_mut(collect))
        .expect("the unit is well formed");
    all.retain(|(_, bytes)| !bytes.is_empty());
    Written { sections: all, frame_index: frames::index(image, &subjects) }
}

impl<'a> Writer<'a> {
    fn new(linker: &'a Linker<'a>, code_size: usize) -> Writer<'a> {
        let decls = linker.decls;
        let main_file = decls.files.first().map_or("", String::as_str);
        let (folder, file) = (LineString::String(".".into()), LineString::String(text(main_file)));
        let mut lines =
            LineProgram::new(ENCODING, LineEncoding::default(), folder, None, file, None);
        let add_file = |name: &str| {
            lines.add_file(LineString::String(text(name)), lines.default_directory(), None)
        };
        let files = decls
            .files
            .iter()
            .map(String::as_str)
            .chain(decls.files.is_empty().then_some(""))
            .map(add_file)
            .collect();
        let mut dwarf = DwarfUnit::new(ENCODING);
        dwarf.unit.line_program = lines;
        let root = dwarf.unit.root();
        let (types, concrete, abstracts, statics) = Default::default();
        let mut writer = Writer { linker, dwarf, files, types, concrete, abstracts, statics };
        let level = if linker.program.options.optimize { "-O2" } else { "-O0" };
        let producer =
            format!("lectern {} {} {level}", env!("CARGO_PKG_VERSION"), decls.debug.language);
        writer.set(root, gimli::DW_AT_producer, AttributeValue::String(text(&producer)));
        writer.set(root, gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C99));
        writer.set(root, gimli::DW_AT_name, AttributeValue::String(text(main_file)));
        writer.set(root, gimli::DW_AT_comp_dir, AttributeValue::String(".".into()));
        if decls.debug.ignores_case {
            writer.set(
                root,
                gimli::DW_AT_identifier_case,
                AttributeValue::IdentifierCase(gimli::DW_ID_down_case),
            );
        }
        writer.set_extent(root, START.into(), code_size as u64);
        writer
    }

    fn lines(&mut self, subject: &Subject) {
        let lines = &mut self.dwarf.unit.line_program;
        lines.begin_sequence(Some(Address::Constant(subject.start)));
        for source in &subject.description.rows {
            let function = subject.body.scopes[usize::from(source.pos.scope)].function;
            let row = lines.row();
            row.address_offset = source.offset.into();
            row.file = self.files[self.linker.decls.functions[function].file as usize];
            (row.line, row.column) = (source.pos.line.into(), source.pos.column.into());
            row.is_statement = source.mark.is_some() || source.offset == 0;
            row.prologue_end = source.mark == Some(Mark::Entry);
            lines.generate_row();
        }
        lines.end_sequence(subject.size.into());
    }

    /// An entry, with a name unless that is empty.
    fn add(&mut self, parent: UnitEntryId, tag: DwTag, name: &str) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        if !name.is_empty() {
            self.set_name(entry, name);
        }
        entry
    }

    /// Where case does not matter, debuggers look for lower case. The spelling is kept beside it.
    fn set_name(&mut self, entry: UnitEntryId, name: &str) {
        let (mut key, spelling) = (text(name), text(name));
        if self.linker.decls.debug.ignores_case && !name.starts_with('\'') {
            key.make_ascii_lowercase();
        }
        if key != spelling {
            self.set(entry, gimli::DW_AT_description, AttributeValue::String(spelling));
        }
        self.set(entry, gimli::DW_AT_name, AttributeValue::String(key));
    }

    fn add_to_root(&mut self, tag: DwTag, name: &str) -> UnitEntryId {
        self.add(self.dwarf.unit.root(), tag, name)
    }

    fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    fn set_number(&mut self, entry: UnitEntryId, attribute: DwAt, number: u64) {
        self.set(entry, attribute, AttributeValue::Udata(number));
    }

    fn set_flag(&mut self, entry: UnitEntryId, attribute: DwAt) {
        self.set(entry, attribute, AttributeValue::FlagPresent);
    }

    fn set_type(&mut self, entry: UnitEntryId, ty: UnitEntryId) {
        self.set(entry, gimli::DW_AT_type, AttributeValue::UnitRef(ty));
    }

    fn set_extent(&mut self, entry: UnitEntryId, start: u64, size: u64) {
        self.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(start)));
        self.set_number(entry, gimli::DW_AT_high_pc, size);
    }
}
