//! The run-time image, as the ELF file that the linker takes its segments and symbols from.

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol};

pub(super) struct Image {
    pub file: ElfFile64<'static, Endianness>,
    /// The symbols that generated code may use, without their prefix.
    entries: Vec<(&'static str, u32)>,
}

impl Image {
    pub(super) fn embedded() -> Option<Image> {
        let file = ElfFile64::parse(lectern_runtime::image()?).expect("the image is an ELF file");
        let entries = file
            .symbols()
            .filter_map(|s| Some((s.name().ok()?.strip_prefix("lectern_")?, s.address() as u32)));
        Some(Image { entries: entries.collect(), file })
    }

    /// Its address and contents.
    pub(super) fn section(&self, name: &str) -> (u32, &'static [u8]) {
        let section = self.file.section_by_name(name).expect("the image has it");
        (section.address() as u32, section.data().expect("it is whole"))
    }

    pub(super) fn address_of(&self, name: &str) -> u32 {
        let found = self.entries.iter().find(|&&(entry, _)| entry == name);
        found.unwrap_or_else(|| panic!("the run-time image has no `lectern_{name}`")).1
    }
}
