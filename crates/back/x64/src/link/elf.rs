//! The executable: the run-time image's segments as they are, then the program's.

use lectern_ir::Module;
use object::read::elf::ProgramHeader as _;
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use object::{Endianness, Object, ObjectSymbol, SymbolKind, elf};

use super::image::Image;
use super::{Linker, PAGE, START, dwarf};
use crate::Compiled;

const ENDIAN: Endianness = Endianness::Little;

// The sections that symbols lie in, by their place among the section headers.
const RUNTIME_SECTION: u32 = 1;
const TEXT_SECTION: u32 = 2;
const BSS_SECTION: u32 = 4;

pub(super) fn write(
    image: &Image,
    linker: &Linker,
    module: &Module,
    functions: &[Compiled],
    code_size: usize,
) -> Vec<u8> {
    let debug = if linker.program.options.debug {
        dwarf::write(image, linker, module, functions, code_size)
    } else {
        dwarf::Written::default()
    };
    let mut file = Vec::with_capacity(image.file.data().len() + linker.bytes.len() * 5 / 4);
    let mut headers = vec![];
    let mut writer = Writer::new_single_phase(ENDIAN, true, &mut file);
    let header = FileHeader {
        e_type: elf::ET_EXEC,
        e_machine: elf::EM_X86_64,
        e_entry: START.into(),
        ..FileHeader::default()
    };
    writer.write_file_header(&header).expect("a vector takes any bytes");
    let segments = write_segments(&mut writer, image, linker, &debug.frame_index);
    let mut sections = loaded_sections(image, linker, &segments, code_size as u64);
    for (name, bytes) in &debug.sections {
        sections.push((name, section(writer.offset(), bytes.len() as u64)));
        writer.write(bytes);
    }
    let names: Vec<_> =
        sections.iter().map(|(name, _)| writer.add_section_name(name.as_bytes())).collect();
    write_symbols(&mut writer, image, linker, functions);
    writer.write_strtab().and_then(|_| writer.write_shstrtab()).expect("no name holds a zero byte");

    writer.write_null_section_header();
    for ((_, header), name) in sections.into_iter().zip(names) {
        let sh_name = writer.section_name_offset(Some(name));
        writer.write_section_header(&SectionHeader { sh_name, ..header });
    }
    writer.write_strtab_section_header();
    writer.write_symtab_section_header(1);
    writer.write_shstrtab_section_header();
    writer.write_headers_to(&mut headers, &segments).expect("the file is small enough");
    file[..headers.len()].copy_from_slice(&headers);
    file
}

/// Some bytes of the file, as yet with no name.
fn section(sh_offset: u64, sh_size: u64) -> SectionHeader {
    let rest = SectionHeader::default();
    SectionHeader { sh_type: elf::SHT_PROGBITS, sh_offset, sh_size, sh_addralign: 1, ..rest }
}

/// The kernel goes by the segments. These name their parts, for debuggers and profilers.
fn loaded_sections(
    image: &Image,
    linker: &Linker,
    segments: &[ProgramHeader],
    code_size: u64,
) -> Vec<(&'static str, SectionHeader)> {
    let part = |segment: &ProgramHeader, sh_flags, start: u64, size| SectionHeader {
        sh_flags,
        sh_addr: segment.p_vaddr + start,
        ..section(segment.p_offset + start, size)
    };
    let (runtime, own) = (&segments[0], &segments[segments.len() - 2]);
    let (text, data) = (elf::SHF_ALLOC | elf::SHF_EXECINSTR, elf::SHF_ALLOC);
    let globals = SectionHeader {
        sh_type: elf::SHT_NOBITS,
        sh_flags: data | elf::SHF_WRITE,
        sh_addr: linker.globals_start,
        ..section(0, linker.globals_size)
    };
    let mut sections = vec![
        (".text.runtime", part(runtime, text, 0, runtime.p_filesz)),
        (".text", part(own, text, 0, code_size)),
        (".rodata", part(own, data, code_size, own.p_filesz - code_size)),
        (".bss", globals),
    ];
    if let Some(index) = segments.iter().find(|it| it.p_vaddr == u64::from(dwarf::FRAME_INDEX)) {
        sections.push((".eh_frame_hdr", part(index, data, 0, index.p_filesz)));
    }
    if linker.program.options.debug {
        let (address, bytes) = image.section(".eh_frame");
        let start = u64::from(address) - runtime.p_vaddr;
        sections.push((".eh_frame", part(runtime, data, start, bytes.len() as u64)));
    }
    sections
}

/// The image's segments, the program's code and constants, and the stack's flags. The image maps the
/// globals itself, since the kernel kills a process whose segments do not fit.
fn write_segments(
    writer: &mut Writer<'_, object::write::elf::SinglePhase>,
    image: &Image,
    linker: &Linker,
    frame_index: &[u8],
) -> Vec<ProgramHeader> {
    let segment = |p_type, p_flags, p_vaddr, p_memsz| ProgramHeader {
        p_type,
        p_flags,
        p_offset: 0,
        p_vaddr,
        p_paddr: p_vaddr,
        p_filesz: 0,
        p_memsz,
        p_align: PAGE,
    };
    let loaded = image
        .file
        .elf_program_headers()
        .iter()
        .filter(|header| header.p_type(ENDIAN) == elf::PT_LOAD);
    let mut all: Vec<(ProgramHeader, &[u8])> = loaded
        .map(|header| {
            (
                ProgramHeader::from_raw(ENDIAN, header),
                header.data(ENDIAN, image.file.data()).expect("it is whole"),
            )
        })
        .collect();
    let index =
        segment(elf::PT_LOAD, elf::PF_R, dwarf::FRAME_INDEX.into(), frame_index.len() as u64);
    all.extend((!frame_index.is_empty()).then_some((index, frame_index)));
    all.extend([
        (
            segment(elf::PT_LOAD, elf::PF_R | elf::PF_X, START.into(), linker.bytes.len() as u64),
            &linker.bytes[..],
        ),
        (segment(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, 0, 0), &[]),
    ]);
    let image_headers = image.file.elf_program_headers();
    let first = image_headers
        .iter()
        .find(|header| header.p_type(ENDIAN) == elf::PT_LOAD)
        .expect("it has code");
    let has_room = first.p_offset(ENDIAN) == 0 && all.len() <= image_headers.len();
    writer.write_program_headers_placeholder(all.len() as u32);
    for (header, bytes) in all.iter_mut().filter(|(_, bytes)| !bytes.is_empty()) {
        // The image starts with headers of its own, whose place these take. So it lies at the start
        // of the file, as perf expects.
        if header.p_vaddr == first.p_vaddr(ENDIAN) && has_room {
            writer.write(&bytes[writer.offset() as usize..]);
            continue;
        }
        // A segment must lie at the same place within a page of the file as within one of memory.
        let offset = writer.offset() + header.p_vaddr.wrapping_sub(writer.offset()) % PAGE;
        writer.pad_until(offset);
        writer.write(bytes);
        (header.p_offset, header.p_filesz) = (offset, bytes.len() as u64);
    }
    all.into_iter().map(|(header, _)| header).collect()
}

/// Symbols let profilers and debuggers name what they see.
fn write_symbols<'a>(
    writer: &mut Writer<'a, object::write::elf::SinglePhase>,
    image: &Image,
    linker: &Linker<'a>,
    functions: &[Compiled],
) {
    writer.write_null_symbol();
    let mut add = |name: &'a str, kind, section, address: u32, st_size: u64| {
        let name = name
            .split('\0')
            .next()
            .filter(|name| !name.is_empty())
            .map(|name| writer.add_string(name.as_bytes()));
        let (st_name, st_info) =
            (writer.string_offset(name), elf::SymbolInfo::new(elf::STB_GLOBAL, kind));
        writer.write_symbol(&Sym {
            section: Some(section),
            st_name,
            st_info,
            st_value: address.into(),
            st_size,
            st_other: Default::default(),
            st_shndx: Default::default(),
        });
    };
    let is_code = |symbol: &object::read::elf::ElfSymbol64<_>| {
        symbol.kind() == SymbolKind::Text
            || symbol.kind() == SymbolKind::Unknown
                && symbol.address() < image.address_of("heap_limit").into()
    };
    for symbol in image.file.symbols().filter(is_code) {
        add(
            symbol.name().unwrap_or_default(),
            elf::STT_FUNC,
            RUNTIME_SECTION,
            symbol.address() as u32,
            symbol.size(),
        );
    }
    add("lectern_output", elf::STT_OBJECT, BSS_SECTION, image.address_of("output"), 0);
    for Compiled { id, code, .. } in functions {
        add(
            &linker.decls.functions[*id].name,
            elf::STT_FUNC,
            TEXT_SECTION,
            linker.functions[*id],
            code.bytes.len() as u64,
        );
    }
    for (global, data) in &linker.decls.globals {
        if let Some(address) = linker.address_of(global) {
            add(
                &data.name,
                elf::STT_OBJECT,
                BSS_SECTION,
                address,
                linker.decls.types.size_of(data.shape),
            );
        }
    }
}
