//! Each function's IR after each pass that changed it, with its control-flow graph.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use cranelift_entity::SecondaryMap;
use lectern_ir::analysis::{Cfg, Dominators, Loops};
use lectern_ir::text::{Lister, Subject};
use lectern_ir::{Block, Decls, FuncId, Function, Module, Note, Origin, Pos, parallel};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};
use serde::Serialize;

use super::purposes::purpose;
use crate::story::count;
use crate::{At, Deck, NOWHERE, Rows, SourceMap};

/// The figure holds every line that any stage has, once.
type PassDeck = Deck<Rows, Stage>;

#[derive(Default, Serialize)]
struct Stage {
    /// Its lines, as runs of the last stage's lines followed by the figure's: the first of each
    /// run, and how many.
    runs: Vec<[usize; 2]>,
    notes: Vec<(String, At)>,
    /// The passes just before this one that changed nothing.
    idle: Vec<String>,
    /// None if it is as in the stage before.
    blocks: Option<Vec<FlowBlock>>,
}

/// Blocks are named by their place in the listing.
#[derive(Clone, PartialEq, Serialize)]
struct FlowBlock {
    successors: Vec<usize>,
    dominator: Option<usize>,
    /// The header and the depth of the innermost loop.
    in_loop: Option<(usize, u32)>,
}

#[derive(Default)]
struct History {
    deck: PassDeck,
    /// By its value or block and its text, each line's number in the figure.
    numbers: FxHashMap<(u32, String), usize>,
    fingerprint: u64,
    /// The last stage's.
    lines: Vec<usize>,
    blocks: Vec<FlowBlock>,
    idle: Vec<String>,
    is_dropped: bool,
}

#[derive(Default)]
pub(super) struct Histories(FxHashMap<FuncId, History>);

/// A function that a pass may have changed.
struct Change<'a> {
    body: &'a Function,
    history: &'a mut History,
    notes: Vec<(String, At)>,
}

impl Deref for Change<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.body
    }
}

impl Histories {
    /// Takes the module after a pass, or with none after the front end.
    pub(super) fn record(
        &mut self,
        pass: Option<&str>,
        module: &Module,
        notes: Vec<(&str, Note)>,
        map: &SourceMap,
    ) {
        let decls = &module.decls;
        let own =
            module.functions().filter(|body| decls.functions[body.id].origin == Origin::Program);
        own.for_each(|body| _ = self.0.entry(body.id).or_default());
        let mut notes_of: SecondaryMap<FuncId, Vec<(String, At)>> = SecondaryMap::new();
        for (_, Note { function, pos, text }) in notes {
            let at =
                module.bodies[function].as_ref().map_or(NOWHERE, |body| map.pos(decls, body, pos));
            notes_of[function].push((text, at));
        }
        let mut changes = vec![];
        for (&id, history) in self.0.iter_mut().filter(|(_, history)| !history.is_dropped) {
            let Some(body) = &module.bodies[id] else {
                history.drop(pass.unwrap_or_default());
                continue;
            };
            let (notes, now) = (std::mem::take(&mut notes_of[id]), fingerprint(body));
            if std::mem::replace(&mut history.fingerprint, now) == now && notes.is_empty() {
                history.idle.extend(pass.map(String::from));
            } else {
                changes.push(Change { body, history, notes });
            }
        }
        let lister = Lister::new(decls, &Vec::from_iter(changes.iter().map(|change| change.body)));
        parallel::map_bodies(changes, |(), change| change.record(pass, &lister, decls, map));
    }

    /// Each function's deck, in order of declaration.
    pub(super) fn finish(self) -> Vec<(FuncId, String)> {
        let mut decks: Vec<_> =
            self.0.into_par_iter().map(|(id, history)| (id, history.finish())).collect();
        decks.sort_unstable_by_key(|&(id, _)| id);
        decks
    }
}

impl Change<'_> {
    fn record(self, pass: Option<&str>, lister: &Lister, decls: &Decls, map: &SourceMap) {
        let Change { body, history, notes } = self;
        let number = |(subject, text): (Subject, String)| {
            let identity = match subject {
                Subject::Inst(value) => value.as_u32(),
                _ => u32::MAX,
            };
            *history.numbers.entry((identity, text)).or_insert_with_key(|(_, text)| {
                history.deck.figure.push(indented(subject, text), place(subject, body, decls, map));
                history.deck.figure.text.len() - 1
            })
        };
        let lines: Vec<usize> = lister.body(body).lines().into_iter().map(number).collect();
        if notes.is_empty() && lines == history.lines {
            return history.idle.extend(pass.map(String::from));
        }
        let (before, old) = (history.lines.len(), history.lines.iter().zip(0..));
        let places: FxHashMap<usize, usize> = old.map(|(&line, place)| (line, place)).collect();
        let code = |line: &usize| places.get(line).copied().unwrap_or(before + line);
        let codes: Vec<usize> = lines.iter().map(code).collect();
        let runs = codes.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run.len()]).collect();
        let added = codes.iter().filter(|&&code| code >= before).count();
        let (title, text) = caption(pass, added, before + added - lines.len());
        let blocks = flow(body);
        let blocks = (blocks != history.blocks).then_some(blocks);
        blocks.iter().for_each(|blocks| history.blocks.clone_from(blocks));
        history.lines = lines;
        history.deck.say(
            title,
            text,
            NOWHERE,
            Stage { runs, notes, idle: std::mem::take(&mut history.idle), blocks },
        );
    }
}

fn caption(pass: Option<&str>, added: usize, removed: usize) -> (String, String) {
    let Some(pass) = pass else {
        let text = "The IR that the front end made. Variables are still locals in memory, and \
            each check is an instruction.";
        return ("front end".into(), text.into());
    };
    let text = format!("`{pass}` {}.", purpose(pass));
    if added + removed == 0 {
        return (pass.into(), text);
    }
    let change = format!(" It adds {} and removes {removed}.", count(added, "line"));
    (format!("{pass} +{added} −{removed}"), text + &change)
}

impl History {
    fn drop(&mut self, pass: &str) {
        self.is_dropped = true;
        let stage = Stage {
            idle: std::mem::take(&mut self.idle),
            blocks: Some(vec![]),
            ..Stage::default()
        };
        self.deck.say(
            pass,
            "Nothing calls this function any more, so it is dropped.",
            NOWHERE,
            stage,
        );
    }

    fn finish(mut self) -> String {
        if !self.is_dropped {
            let stage =
                Stage { runs: vec![[0, self.lines.len()]], idle: self.idle, ..Stage::default() };
            self.deck.say(
                "final IR",
                "This is what instruction selection starts from.",
                NOWHERE,
                stage,
            );
        }
        self.deck.to_json()
    }
}

pub(super) fn indented(subject: Subject, text: &str) -> String {
    match subject {
        Subject::Header | Subject::Block(_) => text.into(),
        Subject::Local(_) | Subject::Inst(_) => format!("  {text}"),
    }
}

pub(super) fn place(subject: Subject, body: &Function, decls: &Decls, map: &SourceMap) -> At {
    let pos = match subject {
        Subject::Header => Pos { line: decls.functions[body.id].line, ..Pos::default() },
        Subject::Local(local) => body.locals[local].declared_at,
        Subject::Block(_) => return NOWHERE,
        Subject::Inst(value) => body[value].pos,
    };
    map.pos(decls, body, pos)
}

/// Far cheaper than printing, and most passes leave most functions alone.
fn fingerprint(body: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    (body.stage as u8).hash(&mut hasher);
    for block in body.blocks.values() {
        for &value in block.params.iter().chain(&block.insts) {
            let inst = &body[value];
            (value, inst.op, inst.ty, inst.imm, &inst.args).hash(&mut hasher);
        }
        block.edges.iter().for_each(|edge| (edge.target, &edge.args).hash(&mut hasher));
    }
    hasher.finish()
}

fn flow(body: &Function) -> Vec<FlowBlock> {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let describe = |&block: &Block| FlowBlock {
        successors: body[block].edges.iter().map(|edge| cfg.rank(edge.target)).collect(),
        dominator: dominators.parent(block).map(|parent| cfg.rank(parent)),
        in_loop: loops.of(block).map(|id| (cfg.rank(loops.all[id].header), loops.depth(block))),
    };
    cfg.order.iter().map(describe).collect()
}
