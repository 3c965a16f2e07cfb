//! What `-g` learns from one function's code, in terms of offsets. `link::dwarf` writes it out.

mod frames;
mod locations;

use lectern_ir::debug::Mark;
use lectern_ir::{Function, Pos};
use lectern_machine::{Binding, Block, Machine, Op, Registers, Step, Tracker};

use crate::asm::{Assembled, Assembler, Label};
use crate::emit::{Emitter, Frame};
use crate::tiles::X64;
pub(crate) use frames::FrameState;
pub(crate) use locations::{Location, Piece, Stretch};

/// What the code from some label on was made for.
#[derive(Clone, Copy)]
pub(crate) enum Point {
    /// The block's first step comes next.
    Block(Block),
    Step(Step),
    /// The rare path of the step before, or of the prologue.
    OutOfLine,
}

/// The code from `offset` up to the next row's comes from `pos`.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub offset: u32,
    pub pos: Pos,
    pub mark: Option<Mark>,
}

pub(crate) struct Description {
    pub rows: Vec<Row>,
    /// Each holds from its offset on.
    pub frames: Vec<(u32, FrameState)>,
    /// By local: where a variable can be found.
    pub locations: Vec<Vec<Stretch>>,
}

/// Assembles the emitter's items, and describes the result.
pub(crate) fn assemble(
    function: &Function,
    machine: &Machine<X64>,
    (emitter, frame): (&mut Emitter, &Frame),
    assembler: &mut Assembler,
    context: (&lectern_ir::Decls, &Registers),
) -> (Assembled, Description) {
    let (decls, registers) = context;
    let states = frames::follow(&mut emitter.items);
    let code = assembler.run(&emitter.items);
    let offset = |label: Label| code.offsets[label.0 as usize];
    let frames = states.into_iter().map(|(label, state)| (offset(label), state)).collect();

    let tracker =
        Tracker::new(&machine.code, &machine.allocation, registers, function.locals.len());
    let variables = locations::Variables::new(function, decls, emitter, frame);
    // The rare paths follow the body, so each of the two has its own record of changes.
    let [mut body, mut rare] = [(); 2].map(|()| locations::Timeline::new(&variables));
    let mut pos = Pos { line: decls.functions[function.id].line, ..Pos::default() };
    let (mut rows, mut rare_rows) = (vec![Row { offset: 0, pos, mark: None }], vec![]);
    let (mut known, mut under_way) = (tracker.on_entry(Block::default()), None);
    // Whether the block under way has a position of its own yet.
    let mut is_placed = true;
    for &(label, point) in &emitter.points {
        let offset = offset(label);
        match point {
            Point::Block(block) => {
                (known, under_way, is_placed) = (tracker.on_entry(block), None, false)
            }
            Point::Step(step) => {
                under_way.replace(step).inspect(|&done| tracker.finish(&mut known, done));
                tracker.begin(&mut known, step);
                body.note(offset, &known);
                let Step::Inst(index) = step else { continue };
                let inst = &machine.code.insts[index as usize];
                let mark = match inst.op {
                    Op::Bind(index) => match machine.code.bindings[index as usize] {
                        Binding::Mark(mark) => Some(mark),
                        _ => continue,
                    },
                    _ => None,
                };
                // A jump or a move has whatever position its maker had at hand.
                let is_glue = matches!(inst.op, Op::Jump | Op::Move | Op::Param)
                    && inst.pos.scope == pos.scope;
                if !(is_glue && is_placed) && inst.pos.line != 0 {
                    (pos, is_placed) = (inst.pos, true);
                    add_row(&mut rows, Row { offset, pos, mark });
                }
            }
            Point::OutOfLine => {
                rare.note(offset, &tracker.out_of_line(&known));
                add_row(&mut rare_rows, Row { offset, pos, mark: None });
            }
        }
    }
    let end = code.bytes.len() as u32;
    let mut locations = body.end(rare_rows.first().map_or(end, |row| row.offset));
    locations.iter_mut().zip(rare.end(end)).for_each(|(all, more)| locations::join(all, more));
    rows.append(&mut rare_rows);
    // IR text has lines but no marks.
    if rows.iter().all(|row| row.mark.is_none()) {
        rows.iter_mut().for_each(|row| row.mark = Some(Mark::Line));
    }
    (code, Description { rows, frames, locations })
}

fn add_row(rows: &mut Vec<Row>, row: Row) {
    rows.pop_if(|last| last.offset == row.offset);
    let is_same = |last: &Row| (last.pos.line, last.pos.scope) == (row.pos.line, row.pos.scope);
    if row.mark.is_some() || !rows.last().is_some_and(is_same) {
        rows.push(row);
    }
}
