//! DWARF for `-g`: the source line of each instruction, and the extent of each function.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};

use super::{Linker, START};
use crate::Compiled;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// DWARF's strings end at a zero byte, and may not be empty.
fn text(name: &str) -> Vec<u8> {
    if name.is_empty() { "?".into() } else { name.replace('\0', "?").into() }
}

/// Each section's name and contents.
pub(super) fn sections(
    linker: &Linker,
    functions: &[Compiled],
    code_size: usize,
) -> Vec<(&'static str, Vec<u8>)> {
    let decls = linker.decls;
    let main_file = text(decls.files.first().map_or("", String::as_str));
    let (folder, file) = (LineString::String(".".into()), LineString::String(main_file.clone()));
    let mut lines = LineProgram::new(ENCODING, LineEncoding::default(), folder, None, file, None);
    let add_file = |name: &String| {
        lines.add_file(LineString::String(text(name)), lines.default_directory(), None)
    };
    let files: Vec<_> = decls.files.iter().map(add_file).collect();

    let mut dwarf = DwarfUnit::new(ENCODING);
    let root = dwarf.unit.root();
    let mut describe = |is_root: bool, name: Vec<u8>, start: u32, size: usize| {
        let id = if is_root { root } else { dwarf.unit.add(root, gimli::DW_TAG_subprogram) };
        let entry = dwarf.unit.get_mut(id);
        entry.set(gimli::DW_AT_name, AttributeValue::String(name));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(start.into())));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(size as u64));
    };
    describe(true, main_file, START, code_size);
    for Compiled { id, code, .. } in
        functions.iter().filter(|function| !function.code.lines.is_empty())
    {
        describe(false, text(&decls.functions[*id].name), linker.functions[*id], code.bytes.len());
        lines.begin_sequence(Some(Address::Constant(linker.functions[*id].into())));
        for &[offset, file, line] in code.lines.iter().filter(|&&[_, _, line]| line != 0) {
            let row = lines.row();
            (row.address_offset, row.file, row.line) =
                (offset.into(), files[file as usize], line.into());
            lines.generate_row();
        }
        lines.end_sequence(code.bytes.len() as u64);
    }
    dwarf.unit.line_program = lines;

    let (mut written, mut all) = (Sections::new(EndianVec::new(LittleEndian)), vec![]);
    let collect = |id: gimli::SectionId, bytes: &mut EndianVec<_>| {
        all.push((id.name(), bytes.take()));
        Ok(())
    };
    dwarf
        .write(&mut written)
        .and_then(|()| written.for_each_mut(collect))
        .expect("the unit is well formed");
    all.retain(|(_, bytes)| !bytes.is_empty());
    all
}
