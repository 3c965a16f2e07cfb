//! Marking: from the roots to every object that the program can still reach.
//!
//! Globals and objects are traced by their shapes, and registers by the translator's intervals.
//! Locals and stack arrays may be uninitialized, so each word of theirs counts as an address.

use cranelift_entity::SecondaryMap;
use lectern_ir::{Classes, Record, Shape, ShapeKind, Types};
use rustc_hash::FxHashMap;

use crate::bytecode::{Pc, Program, Reg};
use crate::heap::Heap;
use crate::machine::Machine;
use crate::memory::{HEADER, Memory};

impl Machine<'_> {
    pub(crate) fn collect(&mut self) {
        let decls = &self.module.decls;
        self.heap.clear_marks();
        let mut marker = Marker {
            types: &decls.types,
            classes: &self.classes,
            memory: Memory(&mut self.memory),
            heap: &mut self.heap,
            traced_fields: SecondaryMap::new(),
            pending: vec![],
            work: 0,
        };
        for (global, &address) in self.layout.globals.iter() {
            marker.visit(address, decls.globals[global].shape, 1);
        }
        marker.visit_word(self.exception);
        let locals = self.layout.locals.start..self.now.locals_top;
        let arrays = self.layout.arrays.start..self.arrays_top;
        for words in [locals, arrays] {
            marker.work += words.len() as u64;
            marker.visit(words.start, Shape::ANY, words.len() as u32 / 8);
        }
        let mut registers_at: FxHashMap<Pc, Vec<Reg>> = FxHashMap::default();
        for frame in self.frames.iter().chain([&self.now]) {
            let registers = registers_at
                .entry(frame.pc)
                .or_insert_with(|| live_registers(&self.program, frame.pc));
            marker.work += size_of_val(frame) as u64;
            for &register in registers.iter() {
                marker.visit_word(self.registers[(frame.base + register) as usize]);
            }
        }
        marker.finish();
        let work = marker.work;
        self.heap.release_unmarked(work);
    }
}

fn live_registers(program: &Program, next: Pc) -> Vec<Reg> {
    let Some(site) = program.site_before(next) else { return vec![] };
    let roots = &program.roots[program.origins[site.pc as usize].0];
    roots.iter().filter(|(_, live)| live.contains(&site.position)).map(|&(reg, _)| reg).collect()
}

struct Marker<'a> {
    types: &'a Types,
    classes: &'a Classes,
    memory: Memory<'a>,
    heap: &'a mut Heap,
    /// The offsets and shapes of a record's fields that hold references, found on first need.
    traced_fields: SecondaryMap<Record, Option<Vec<(u32, Shape)>>>,
    /// Runs of memory yet to be scanned: where, of what, and how many.
    pending: Vec<(u32, Shape, u32)>,
    /// The bytes found alive.
    work: u64,
}

impl Marker<'_> {
    fn visit(&mut self, address: u32, shape: Shape, count: u32) {
        if count > 0 && self.types.holds_traced(shape) {
            self.pending.push((address, shape, count));
        }
    }

    /// Only the low half counts, so that a slice does. An `any` integer that looks like an address
    /// keeps garbage for a while, which is harmless.
    fn visit_word(&mut self, word: i64) {
        let Some((object, room)) = self.heap.mark(word as u32) else { return };
        self.work += u64::from(room + HEADER);
        let Ok((class, length)) = self.memory.header(object) else { return };
        if self.classes.all().contains(&class) {
            let shape = self.classes.shape(class);
            match self.types[shape] {
                ShapeKind::Vector(element) => self.visit(object, element, length.min(room / 8)),
                _ => self.visit(object, shape, 1),
            }
        }
    }

    fn finish(&mut self) {
        let types = self.types;
        while let Some((address, shape, count)) = self.pending.pop() {
            if count > 1 {
                let next = address.wrapping_add(types.size_of(shape) as u32);
                self.pending.push((next, shape, count - 1));
            }
            match types[shape] {
                ShapeKind::Array(element, length) => self.visit(address, element, length),
                ShapeKind::Record(record) => {
                    let fields = self.traced_fields[record]
                        .get_or_insert_with(|| traced_fields(types, record));
                    let run = |&(offset, shape)| (address.wrapping_add(offset), shape, 1);
                    self.pending.extend(fields.iter().map(run));
                }
                _ => self.visit_word(self.memory.read(address).map_or(0, i64::from_le_bytes)),
            }
        }
    }
}

fn traced_fields(types: &Types, record: Record) -> Vec<(u32, Shape)> {
    (types.ancestry(record).flat_map(|record| &types.records[record].fields))
        .map(|&field| (types.fields[field].offset as u32, types.fields[field].shape))
        .filter(|&(_, shape)| types.holds_traced(shape))
        .collect()
}
