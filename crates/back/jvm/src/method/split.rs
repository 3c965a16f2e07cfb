//! Cuts a routine that is too long for one method into pieces.
//!
//! A piece is `(frame, entry) -> next`. It loads the variables that it shares with others from the
//! frame, jumps to the entry, and on leaving stores them back and returns the entry to go on at.
//! The routine's own method makes the frame and calls pieces until one returns [`FINISHED`]. The
//! frame is an `Object[]`: an array for each kind of number, and then the references.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::{IndexMap, IndexSet};
use lectern_classfile::{Kind, Opcode};
use rustc_hash::FxBuildHasher;

use super::liveness::Liveness;
use crate::routine::{Callee, INT, Label, OBJECTS, Op, Routine, Var};

/// Leaves room below HotSpot's limit for the statement that crosses it, and for wide slots.
const PIECE_BYTES: usize = 6000;
/// What it costs a piece to share a variable, and to have an entry or an exit.
const SHARING_BYTES: usize = 20;
const PASSAGE_BYTES: usize = 8;
/// An entry is the piece's number, then this many bits for the label within it.
const ENTRY_BITS: i32 = 12;
/// One method chooses among at most `1 << ROUTE_BITS` pieces.
const ROUTE_BITS: i32 = 7;
const FINISHED: i32 = -1;

const NUMBER_ARRAYS: [&str; 4] = ["[I", "[J", "[F", "[D"];

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The routine's own method comes first.
pub(super) fn split(whole: &Routine) -> Vec<Routine> {
    let ranges = cut(whole);
    let entries = Entries::of(whole, &ranges);
    let mut frame = Frame::default();
    let result = whole.callee.result.as_deref().map(|result| frame.add_cell(result));
    let mut line = None;
    let write = |(number, range): (usize, &Range<usize>)| {
        let piece = Piece::write(whole, range.clone(), number, &entries, result.as_ref(), line);
        let line_of = |op: &Op| if let Op::Line(line) = op { Some(*line) } else { None };
        line = whole.ops[range.clone()].iter().rev().find_map(line_of).or(line);
        piece
    };
    let pieces: Vec<Piece> = ranges.iter().enumerate().map(write).collect();
    // A variable is shared if some piece may read it before writing it.
    for piece in &pieces {
        let liveness = Liveness::of(&piece.code);
        for (&var, _) in piece.vars.iter().filter(|(_, own)| liveness.at_entry().contains(**own)) {
            if frame.cells[var].is_none() {
                frame.cells[var] = Some(frame.add_cell(&whole.vars[var].descriptor));
            }
        }
    }

    let mut routines: Vec<Routine> = pieces.into_iter().map(|piece| piece.share(&frame)).collect();
    let mut level: Vec<Callee> = routines.iter().map(|piece| piece.callee.clone()).collect();
    let mut shift = ENTRY_BITS;
    while level.len() > 1 {
        let routers = level.chunks(1 << ROUTE_BITS).enumerate();
        let route = |(number, choices)| {
            route(part(whole, &format!("route{shift}_{number}")), choices, shift)
        };
        let routers: Vec<Routine> = routers.map(route).collect();
        level = routers.iter().map(|router| router.callee.clone()).collect();
        routines.extend(routers);
        shift += ROUTE_BITS;
    }
    routines.insert(0, drive(whole, &frame, result.as_ref(), &level[0]));
    routines
}

/// Cuts at boundaries, in the second half of each piece's room, where the fewest loops are broken.
fn cut(whole: &Routine) -> Vec<Range<usize>> {
    let ops = &whole.ops;
    let mut positions: SecondaryMap<Label, Option<usize>> = SecondaryMap::new();
    let mut loops_opened = vec![0i32; ops.len() + 1];
    let mut last_mentions: SecondaryMap<Var, usize> = SecondaryMap::new();
    for (at, op) in ops.iter().enumerate() {
        if let Op::Label(label) = op {
            positions[*label] = Some(at);
        }
        for header in op.targets().filter_map(|label| positions[label]) {
            loops_opened[header] += 1;
            loops_opened[at] -= 1;
        }
        op.variable().inspect(|&var| last_mentions[var] = at);
    }

    let (mut ranges, mut start) = (vec![], 0);
    let mut seen_in: SecondaryMap<Var, Option<usize>> = SecondaryMap::new();
    while start < ops.len() {
        let (mut bytes, mut depth, mut best) = (0, 0, (i32::MAX, ops.len()));
        let mut at = start;
        while at < ops.len() && (bytes < PIECE_BYTES || best.1 == ops.len()) {
            let op = &ops[at];
            let is_near = |label: &Label| positions[*label].is_some_and(|to| to.abs_diff(at) < 24);
            bytes +=
                op.bytes() + 2 * PASSAGE_BYTES * op.targets().filter(|to| !is_near(to)).count();
            bytes += usize::from(matches!(op, Op::Label(_))) * PASSAGE_BYTES / 2;
            if let Some(var) = op.variable()
                && seen_in[var].replace(start) != Some(start)
                && !(matches!(op, Op::Store(_)) && last_mentions[var] - at < 24)
            {
                bytes += SHARING_BYTES;
            }
            depth += loops_opened[at];
            if matches!(op, Op::Boundary) && bytes >= PIECE_BYTES / 2 && depth <= best.0 {
                best = (depth, at);
            }
            at += 1;
        }
        let end = if bytes < PIECE_BYTES { ops.len() } else { best.1 };
        ranges.push(start..end);
        start = end;
    }
    ranges
}

/// The labels that other pieces jump to. Each piece's start is its entry 0.
struct Entries {
    piece_of: SecondaryMap<Label, usize>,
    of_piece: Vec<IndexSet<Label, FxBuildHasher>>,
}

impl Entries {
    fn of(whole: &Routine, ranges: &[Range<usize>]) -> Entries {
        let ops = || {
            (0..).zip(ranges).flat_map(|(piece, range)| {
                whole.ops[range.clone()].iter().map(move |op| (piece, op))
            })
        };
        let mut piece_of = SecondaryMap::new();
        for (piece, op) in ops() {
            if let Op::Label(label) = op {
                piece_of[*label] = piece;
            }
        }
        let mut of_piece = vec![IndexSet::default(); ranges.len()];
        for (piece, op) in ops() {
            for label in op.targets().filter(|&label| piece_of[label] != piece) {
                of_piece[piece_of[label]].insert(label);
            }
        }
        Entries { piece_of, of_piece }
    }

    fn number(&self, label: Label) -> i32 {
        let piece = self.piece_of[label];
        let index = self.of_piece[piece].get_index_of(&label).expect("it is an entry");
        start_of(piece) + 1 + index as i32
    }
}

fn start_of(piece: usize) -> i32 {
    (piece as i32) << ENTRY_BITS
}

fn part(whole: &Routine, suffix: &str) -> Callee {
    let name = whole.callee.member.name.replace("<clinit>", "rt$clinit");
    Callee::new(&format!("{name}${suffix}"), vec![OBJECTS.into(), INT], Some(INT))
}

#[derive(Clone)]
struct Cell {
    descriptor: lectern_classfile::Name,
    index: i32,
}

#[derive(Default)]
struct Frame {
    cells: SecondaryMap<Var, Option<Cell>>,
    /// By [`Kind`].
    counts: [i32; 5],
}

impl Frame {
    fn add_cell(&mut self, descriptor: &str) -> Cell {
        let kind = Kind::of(descriptor);
        let first = if kind == Kind::Reference { NUMBER_ARRAYS.len() as i32 } else { 0 };
        self.counts[kind as usize] += 1;
        Cell { descriptor: descriptor.into(), index: first + self.counts[kind as usize] - 1 }
    }
}

/// The frame as one routine sees it, which fetches each array of numbers when first needed.
struct OpenFrame {
    frame: Var,
    arrays: [Option<Var>; 4],
}

impl OpenFrame {
    fn new(frame: Var) -> OpenFrame {
        OpenFrame { frame, arrays: [None; 4] }
    }

    /// Pushes the cell's array and index, and gives the array's descriptor.
    fn locate(&mut self, code: &mut Routine, cell: &Cell) -> &'static str {
        let kind = Kind::of(&cell.descriptor) as usize;
        let descriptor = NUMBER_ARRAYS.get(kind).copied().unwrap_or(OBJECTS);
        let fetch = || {
            code.load(self.frame);
            code.int(kind as i32);
            code.load_element(OBJECTS, descriptor);
            code.keep(descriptor)
        };
        let array =
            self.arrays.get_mut(kind).map_or(self.frame, |var| *var.get_or_insert_with(fetch));
        code.load(array);
        code.int(cell.index);
        descriptor
    }

    fn get(&mut self, code: &mut Routine, cell: &Cell) {
        let array = self.locate(code, cell);
        code.load_element(array, &cell.descriptor);
    }

    fn put(&mut self, code: &mut Routine, cell: &Cell, value: Var) {
        let array = self.locate(code, cell);
        code.load(value);
        code.store_element(array);
    }
}

/// A piece whose variables are not yet shared. Its code ends where it must store them and return.
struct Piece {
    code: Routine,
    /// From the whole routine's variables to its own.
    vars: Ordered<Var, Var>,
    written: EntitySet<Var>,
    next: Var,
}

impl Piece {
    fn write(
        whole: &Routine,
        range: Range<usize>,
        number: usize,
        entries: &Entries,
        result: Option<&Cell>,
        line: Option<u32>,
    ) -> Piece {
        let mut code = Routine::new(&part(whole, &format!("part{number}")));
        let [frame, next] = code.params()[..] else { unreachable!("a piece has two parameters") };
        let (mut vars, mut written) = (Ordered::default(), EntitySet::new());
        let mut labels: Ordered<Label, Label> = Ordered::default();
        let mut own_label =
            |code: &mut Routine, label| *labels.entry(label).or_insert_with(|| code.new_label());

        let entry = |&label| (entries.number(label).into(), own_label(&mut code, label));
        let cases: Vec<(i64, Label)> = entries.of_piece[number].iter().map(entry).collect();
        let start = code.new_label();
        code.switch(next, &cases, start);
        code.place(start);
        code.ops.extend(line.map(Op::Line));
        for mut op in whole.ops[range].iter().cloned() {
            op.retarget(|label| own_label(&mut code, label));
            let is_load = matches!(op, Op::Load(_));
            match &mut op {
                Op::Label(label) | Op::Catch { start: label, .. } => {
                    *label = own_label(&mut code, *label);
                }
                Op::Load(var) | Op::Store(var) | Op::Increment(var, _) => {
                    let descriptor = &whole.vars[*var].descriptor;
                    *var = *vars.entry(*var).or_insert_with(|| code.variable(descriptor));
                    written.extend((!is_load).then_some(*var));
                }
                Op::Plain(opcode) if opcode.is_return() => {
                    if let Some(cell) = result {
                        let value = code.keep(&cell.descriptor);
                        OpenFrame::new(frame).put(&mut code, cell, value);
                    }
                    code.int(FINISHED);
                    *opcode = Opcode::Ireturn;
                }
                _ => {}
            }
            code.ops.push(op);
        }

        let leave = code.new_label();
        code.int(start_of(number + 1));
        code.goto(leave);
        for (&label, &own) in labels.iter().filter(|(label, _)| entries.piece_of[**label] != number)
        {
            code.place(own);
            code.int(entries.number(label));
            code.goto(leave);
        }
        code.place(leave);
        code.store(next);
        Piece { code, vars, written, next }
    }

    fn share(self, frame: &Frame) -> Routine {
        let Piece { mut code, vars, written, next } = self;
        let shared =
            || vars.iter().filter_map(|(&var, &own)| Some((frame.cells[var].as_ref()?, own)));
        let mut open = OpenFrame::new(code.params()[0]);
        let ops = std::mem::take(&mut code.ops);
        for (cell, own) in shared() {
            open.get(&mut code, cell);
            code.store(own);
        }
        code.ops.extend(ops);
        for (cell, own) in shared().filter(|&(_, own)| written.contains(own)) {
            open.put(&mut code, cell, own);
        }
        code.load(next);
        code.ret();
        code
    }
}

/// A method that hands an entry on to the one of `choices` that some of its bits name.
fn route(callee: Callee, choices: &[Callee], shift: i32) -> Routine {
    let mut code = Routine::new(&callee);
    let params = code.params();
    code.load(params[1]);
    code.int(shift);
    code.op(Opcode::Ishr);
    code.int((1 << ROUTE_BITS) - 1);
    code.op(Opcode::Iand);
    let choice = code.keep("I");
    code.select(choice, (0..).zip(choices), |code, choice| {
        code.load_all(&params);
        code.call(choice);
        code.ret();
    });
    code.unreachable();
    code
}

fn drive(whole: &Routine, frame: &Frame, result: Option<&Cell>, pieces: &Callee) -> Routine {
    let mut code = Routine::new(&whole.callee);
    // The first piece fetches the arguments that travel in static fields.
    code.ops.clear();
    code.int(NUMBER_ARRAYS.len() as i32 + frame.counts[Kind::Reference as usize]);
    code.new_array(OBJECTS);
    let cells = code.keep(OBJECTS);
    for (kind, descriptor) in (0..).zip(NUMBER_ARRAYS) {
        if frame.counts[kind] > 0 {
            code.load(cells);
            code.int(kind as i32);
            code.int(frame.counts[kind]);
            code.new_array(descriptor);
            code.store_element(OBJECTS);
        }
    }
    let mut open = OpenFrame::new(cells);
    for param in code.params().into_iter().filter(|&param| whole.arrives_in_slot(param)) {
        frame.cells[param].as_ref().inspect(|cell| open.put(&mut code, cell, param));
    }
    code.int(start_of(0));
    let next = code.keep("I");
    let again = code.here();
    code.load_all(&[cells, next]);
    code.call(pieces);
    code.store(next);
    code.load(next);
    code.jump(Opcode::Ifge, again);
    result.inspect(|cell| open.get(&mut code, cell));
    code.ret();
    code
}
