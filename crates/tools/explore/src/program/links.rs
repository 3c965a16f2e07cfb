//! Nested functions before and after `lift-nested`, with its notes as the steps.

use cranelift_entity::EntityRef;
use lectern_driver::{Compilation, Error};
use lectern_ir::text::{Lister, Subject};
use lectern_ir::{FuncId, Function, Module, Note, Opcode, Pos, Value};
use lectern_source::Extent;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::passes::{indented, place};
use crate::{Deck, NOWHERE, Page, Rows, SourceMap, View};

pub type Links = Deck<Figure, Mark>;

#[derive(Default, Serialize)]
pub struct Figure {
    /// Each after the one that it is nested in.
    pub functions: Vec<Member>,
    before: Rows,
    pub after: Rows,
}

#[derive(Serialize)]
pub struct Member {
    pub name: String,
    pub parent: Option<usize>,
    /// What its frame holds.
    pub fields: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Mark {
    function: Option<usize>,
    /// The rows that the step is about.
    before: Vec<usize>,
    after: Vec<usize>,
    /// The line of the source.
    #[serde(skip)]
    pub line: u32,
}

/// The lifting of a program's nested functions, if it has any, and a page with only that view.
pub fn links(compilation: &mut Compilation) -> Result<Option<(Links, Page)>, Error> {
    compilation.keep_nesting();
    let mut module = compilation.translate(Extent::Fragment)?;
    let ((mut page, map), mut before, mut links) =
        (super::start_page(compilation), Some(module.clone()), None);
    compilation.watch_passes(&mut module, &mut |_, after, notes| {
        if let Some(before) = before.take() {
            links = deck(&before, after, &notes, &map);
        }
    });
    page.subtitle.clear();
    page.keywords = super::front::views(compilation, &map).keywords;
    page.views.extend(
        links.iter().map(|links| View::new("links", "Links", "links", vec![links.to_json()])),
    );
    Ok(links.map(|links| (links, page)))
}

/// One function's lines, and where they start among the rows.
struct Listed<'a> {
    body: &'a Function,
    first_row: usize,
    lines: Vec<(Subject, String)>,
    rows_of_values: FxHashMap<Value, usize>,
    rows_by_place: FxHashMap<(u32, u16), Vec<usize>>,
}

pub(super) fn deck(
    before: &Module,
    after: &Module,
    notes: &[(&str, Note)],
    map: &SourceMap,
) -> Option<Links> {
    // Every function of a nest has a note, and they come from the outside in.
    let mut ids: Vec<FuncId> = notes.iter().map(|(_, note)| note.function).collect();
    ids.dedup();
    if ids.is_empty() {
        return None;
    }
    let index_of: FxHashMap<FuncId, usize> = ids.iter().copied().zip(0..).collect();
    let mut figure = Figure::default();
    let (old, new) =
        (list(before, &ids, &mut figure.before, map), list(after, &ids, &mut figure.after, map));
    for (old, new) in old.iter().zip(&new) {
        let (decl, types) = (&before.decls.functions[old.body.id], &after.decls.types);
        let frame =
            new.body.locals.values().nth(old.body.locals.len()).map(|local| types[local.shape]);
        let fields = match frame {
            Some(lectern_ir::ShapeKind::Record(record)) => &types.records[record].fields[..],
            _ => &[],
        };
        let name = |&field| {
            types.fields[field].name.trim_end_matches(|letter: char| letter.is_ascii_digit())
        };
        let fields = fields
            .iter()
            .map(|field| name(field).trim_end_matches('.').replace('.', " "))
            .collect();
        let parent = decl.parent.and_then(|parent| index_of.get(&parent).copied());
        figure.functions.push(Member { name: decl.name.clone(), parent, fields });
    }
    let mut deck = Deck::new(figure);
    let text = "A machine has no nested functions, so each moves to the top level. The variables \
        that inner functions use go into a frame, and each inner function is passed a static link: \
        the address of the frame of the function that declares it.";
    deck.say("The nest", text, NOWHERE, Mark::default());
    let mut notes: Vec<&Note> = notes.iter().map(|(_, note)| note).collect();
    notes.sort_by_key(|note| (note.pos.line, note.pos.column));
    for Note { function, pos, text } in notes {
        let index = index_of[function];
        let (old, new) = (&old[index], &new[index]);
        let mut rows = new.changed_at(*pos, old);
        new.add_new_operands(&mut rows, old);
        let in_figure = |listed: &Listed, rows: Vec<usize>| {
            rows.iter().map(|row| listed.first_row + row).collect()
        };
        let (before, after_rows) =
            (in_figure(old, old.changed_at(*pos, new)), in_figure(new, rows));
        let mark = Mark { function: Some(index), before, after: after_rows, line: pos.line };
        let title = text.replace('`', "");
        let title = [" as ", " and ", " for the ", ", and "]
            .iter()
            .fold(&*title, |title, rest| title.split(rest).next().unwrap_or(title));
        deck.say(title, format!("{text}."), map.pos(&after.decls, new.body, *pos), mark);
    }
    Some(deck)
}

fn list<'a>(
    module: &'a Module,
    ids: &[FuncId],
    rows: &mut Rows,
    map: &SourceMap,
) -> Vec<Listed<'a>> {
    let bodies: Vec<&Function> = ids.iter().filter_map(|&id| module.bodies[id].as_ref()).collect();
    let lister = Lister::new(&module.decls, &bodies);
    let listed = bodies.iter().map(|&body| {
        let (first_row, lines) = (rows.text.len(), lister.body(body).lines());
        let (mut rows_of_values, mut rows_by_place) =
            (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (row, (subject, text)) in lines.iter().enumerate() {
            rows.push(indented(*subject, text), place(*subject, body, &module.decls, map));
            let place = match *subject {
                Subject::Header => (module.decls.functions[body.id].line, 0),
                Subject::Inst(value) => {
                    rows_of_values.insert(value, row);
                    (body[value].pos.line, body[value].pos.column)
                }
                _ => continue,
            };
            rows_by_place.entry(place).or_default().push(row);
        }
        rows.push("", NOWHERE);
        Listed { body, first_row, lines, rows_of_values, rows_by_place }
    });
    listed.collect()
}

impl Listed<'_> {
    /// Its lines from a position that the other version of the function does not have.
    fn changed_at(&self, pos: Pos, other: &Listed) -> Vec<usize> {
        let is_changed = |&row: &usize| match &self.lines[row] {
            (Subject::Inst(value), text) => {
                other.rows_of_values.get(value).is_none_or(|&twin| other.lines[twin].1 != *text)
            }
            _ => true,
        };
        self.rows_by_place
            .get(&(pos.line, pos.column))
            .into_iter()
            .flatten()
            .copied()
            .filter(is_changed)
            .collect()
    }

    /// Adds the new instructions that follow links for these rows.
    fn add_new_operands(&self, rows: &mut Vec<usize>, old: &Listed) {
        let mut index = 0;
        while let Some(&row) = rows.get(index) {
            index += 1;
            let Subject::Inst(value) = self.lines[row].0 else { continue };
            let is_new = |arg: &&Value| {
                arg.index() >= old.body.values.len() && self.body[**arg].op != Opcode::Param
            };
            let new = self.body[value]
                .args
                .iter()
                .filter(is_new)
                .filter_map(|arg| self.rows_of_values.get(arg));
            let new: Vec<usize> = new.copied().filter(|row| !rows.contains(row)).collect();
            rows.extend(new);
        }
    }
}
