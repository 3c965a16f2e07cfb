//! The x86-64 back end's work on one function.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::text::Lister;
use lectern_ir::{Flags, Opcode, Value};
use lectern_machine::{Block, Candidate, Event, Exercise, Line, Reg, Snapshot, Step, VReg};
use lectern_x64::Watched;
use rustc_hash::FxHashMap;

use crate::deck::notice;
use crate::story::tiling::{self, Label, TileDeck, Tiling};
use crate::story::{Notation, coloring, scheduling};
use crate::{At, NOWHERE, Rows, SourceMap};

/// A larger expression is drawn as several trees.
const MOST_TILES_IN_A_TREE: usize = 8;
const REGISTERS: u8 = 32;

const NO_TILES: &str = "This function needs no tile: it only calls, jumps and returns.";
const NO_SCHEDULE: &str = "Nothing is scheduled here. A processor that runs out of order gains \
    little from it, so lectern schedules only innermost loops, and only at `-O2`.";

const PROCESSOR: &str = "The model starts several instructions in a cycle, with the latencies of \
    recent processors; a read from memory adds to them. A region is a run of an innermost loop with \
    no call, copy or jump, so its graph covers part of one pass through the body.";

const WIDE_REGISTERS: &str = " A vector takes the full width of its register, \
    for which the assembly writes `ymm` in place of `xmm`.";

pub struct Native<'a> {
    watched: &'a Watched<'a>,
    map: &'a SourceMap,
    /// What to call the first values, in place of their numbers.
    names: &'a [String],
    /// The code as it was selected.
    code: &'a Snapshot,
    values: SecondaryMap<VReg, Option<Value>>,
    emitted: FxHashMap<Range<u32>, String>,
}

/// The tiles that are in no tree yet, by the value that each computes.
type Loose<'a> = FxHashMap<Value, (&'a [Candidate], &'a Line)>;

impl<'a> Native<'a> {
    pub fn new(watched: &'a Watched<'a>, map: &'a SourceMap, names: &'a [String]) -> Native<'a> {
        let (mut selected, mut last, mut values) = (None, None, SecondaryMap::new());
        for event in &watched.events {
            match event {
                Event::Selected(code, held) => {
                    held.iter().for_each(|&(vreg, value)| values[vreg] = Some(value));
                    selected = Some(code);
                }
                Event::Built(code, _) => last = Some(code),
                _ => {}
            }
        }
        let (code, last) = selected.zip(last).expect("every function is selected and coloured");
        let mut emitted = FxHashMap::default();
        let inst = |line: &lectern_x64::AsmLine| {
            if let Some(Step::Inst(inst)) = line.step { Some(inst) } else { None }
        };
        for run in watched.assembly.chunk_by(|a, b| inst(a) == inst(b)) {
            let Some(line) = inst(&run[0]).map(|inst| &last.lines[inst as usize]) else { continue };
            let words = |line: &lectern_x64::AsmLine| {
                line.text
                    .split("  #")
                    .next()
                    .unwrap_or_default()
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            // A block may be emitted again in place of a jump to it.
            emitted
                .entry(line.identity.clone())
                .or_insert_with(|| run.iter().map(words).collect::<Vec<_>>().join("; "));
        }
        // Instructions with no operands have no identity of their own.
        emitted.retain(|identity: &Range<u32>, _| !identity.is_empty());
        Native { watched, map, names, code, values, emitted }
    }

    /// Selection, scheduling, colouring and the assembly.
    pub(super) fn decks(&self) -> [String; 4] {
        let (tiles, events) = (self.tiles(MOST_TILES_IN_A_TREE), &self.watched.events);
        let schedule = scheduling::of_code(events, self, |deck, mark| {
            if mark.region == 0 {
                deck.say("The processor", PROCESSOR, NOWHERE, mark);
            }
        });
        let mut colors = coloring::of_code(events, self, REGISTERS, &Exercise::default());
        if self.watched.assembly.iter().any(|line| line.text.contains("%ymm")) {
            colors.steps.last_mut().expect("there is a result").text += WIDE_REGISTERS;
        }
        [
            if tiles.steps.is_empty() { notice(NO_TILES) } else { tiles.to_json() },
            if schedule.steps.is_empty() { notice(NO_SCHEDULE) } else { schedule.to_json() },
            colors.to_json(),
            self.assembly().into_listing(),
        ]
    }

    /// Groups the tiles into trees: one goes under another if that is its only reader.
    pub fn tiles(&self, most_in_a_tree: usize) -> TileDeck {
        let (function, lines) = (self.watched.function, &self.code.lines);
        let (mut loose, mut roots) = (Loose::default(), vec![]);
        for event in &self.watched.events {
            let Event::Tiled { value, candidates, following } = event else { break };
            loose.insert(*value, (candidates, &lines[lines.len() - 1 - following]));
            roots.push(*value);
        }
        let mut readers: SecondaryMap<VReg, u32> = SecondaryMap::new();
        lines.iter().flat_map(Line::uses).for_each(|used| readers[used] += 1);
        let gather =
            |root| self.gather(root, &mut loose, &readers, &mut most_in_a_tree.saturating_sub(1));
        let tilings: Vec<Tiling> = roots.into_iter().filter_map(gather).collect();
        let lister = Lister::new(self.watched.decls, &[function]);
        let printer = lister.body(function);
        let label = |value: Value, is_leaf: bool| {
            let value = if is_leaf { self.look_through(value) } else { value };
            let inst = &function[value];
            let text = match inst.op {
                _ if is_leaf && !inst.op.has(Flags::CONSTANT) => self.value_name(value),
                _ if is_leaf => printer.operand(value).trim_end_matches('L').into(),
                Opcode::Cmp | Opcode::FCmp => format!("{} {}", inst.op.name(), inst.cond().name()),
                op => op.name().into(),
            };
            Label {
                text,
                at: self.map.pos(self.watched.decls, function, inst.pos),
                is_covered: inst.op.has(Flags::CONSTANT),
            }
        };
        let mut deck = TileDeck::new(Default::default());
        for tiling in tilings.iter().rev() {
            let tree = deck.figure.add(tiling, &label);
            let prefix =
                if tilings.len() == 1 { String::new() } else { format!("Tree {}: ", tree + 1) };
            tiling::tell_munch(&mut deck, tree, &prefix);
        }
        deck
    }

    fn gather(
        &self,
        root: Value,
        loose: &mut Loose<'a>,
        readers: &SecondaryMap<VReg, u32>,
        room: &mut usize,
    ) -> Option<Tiling<'a>> {
        let ((candidates, line), function) = (loose.remove(&root)?, self.watched.function);
        let (chosen, cover) = candidates
            .iter()
            .enumerate()
            .find_map(|(index, each)| Some((index, each.cover.as_ref()?)))?;
        let (leaves, mut below) = (tiling::leaves(cover), vec![]);
        for &leaf in
            leaves.iter().filter(|&leaf| leaves.iter().filter(|&other| other == leaf).count() == 1)
        {
            let value = self.look_through(leaf);
            let is_private =
                line.uses().any(|used| self.values[used] == Some(value) && readers[used] == 1);
            if is_private
                && *room > 0
                && function[value].block == function[root].block
                && loose.contains_key(&value)
            {
                *room -= 1;
                below.extend(
                    lectern_source::with_stack(|| self.gather(value, loose, readers, room))
                        .map(|tiling| (leaf, tiling)),
                );
            }
        }
        Some(Tiling {
            candidates,
            chosen,
            code: self.text(line, &|vreg| self.name(vreg)),
            below,
            own_leaves: vec![],
        })
    }

    fn look_through(&self, mut value: Value) -> Value {
        while self.watched.is_free_conversion(value) {
            value = self.watched.function[value].args[0];
        }
        value
    }

    fn value_name(&self, value: Value) -> String {
        self.names.get(value.index()).cloned().unwrap_or_else(|| value.to_string())
    }

    fn assembly(&self) -> Rows {
        let Watched { function, decls, assembly, .. } = self.watched;
        let (mut rows, decl) = (Rows::default(), &decls.functions[function.id]);
        rows.push(format!("{}:", decl.name), self.map.line(decl.file, decl.line));
        for line in assembly {
            let at = match line.source {
                _ if !line.text.starts_with(' ') || line.text.trim_start().starts_with('.') => {
                    NOWHERE
                }
                _ if line.pos.line != 0 => self.map.pos(decls, function, line.pos),
                (file, number) => self.map.line(file, number),
            };
            rows.push(&line.text, at);
        }
        rows
    }
}

impl Notation for Native<'_> {
    /// That of its value in the IR, if it has one.
    fn name(&self, vreg: VReg) -> String {
        self.values[vreg]
            .map_or_else(|| format!("t{}", vreg.index()), |value| self.value_name(value))
    }

    fn register(&self, reg: Reg) -> String {
        Watched::register_name(reg)
    }

    fn text(&self, line: &Line, name: &dyn Fn(VReg) -> String) -> String {
        let operands = self.watched.operands(line, name).join(", ");
        let result = line.result.map_or(String::new(), |result| name(result) + " = ");
        match line.name.as_str() {
            Line::MOVE => result + &operands,
            operation => format!("{result}{operation} {operands}").trim_end().into(),
        }
    }

    fn at(&self, line: &Line) -> At {
        self.map.pos(self.watched.decls, self.watched.function, line.pos)
    }

    /// As the assembly numbers them.
    fn label(&self, block: Block) -> Option<String> {
        Some(format!("L{}", block.index()))
    }

    fn targets(&self, targets: &[Block]) -> String {
        let labels: Vec<String> = targets.iter().filter_map(|&target| self.label(target)).collect();
        if labels.is_empty() { String::new() } else { format!(" → {}", labels.join(", ")) }
    }

    fn emitted(&self, line: &Line) -> Option<String> {
        Some(self.emitted.get(&line.identity).cloned().unwrap_or_default())
    }
}
