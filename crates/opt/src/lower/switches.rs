//! Turns each `switch` into a binary search whose leaves are comparisons, or switches dense enough
//! for the back end to make a jump table of.

use lectern_ir::{Block, Cond, Edge, Function, Inst, Opcode, Pos, Type, Value};

use crate::pipeline::{Context, FunctionPass};

/// Fewer cases than this are quicker to test one by one.
const FEWEST_IN_TABLE: usize = 5;
const MOST_ENTRIES_A_CASE: u64 = 4;

#[derive(Default)]
pub(crate) struct ExpandSwitches;

struct Search {
    tested: Value,
    default: Edge,
    pos: Pos,
}

impl FunctionPass for ExpandSwitches {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        for block in function.blocks.keys() {
            let Some(&switch) = function[block].insts.last() else { continue };
            if function[switch].op != Opcode::Switch {
                continue;
            }
            let Inst { args, pos, .. } = function[switch].clone();
            let mut edges = std::mem::take(&mut function[block].edges);
            let default = edges.pop().expect("a switch has a default");
            let mut cases: Vec<(Value, Edge)> = args[1..].iter().copied().zip(edges).collect();
            cases.sort_by_key(|&(case, _)| function[case].imm);
            function[block].insts.pop();
            let tables = Search { tested: args[0], default, pos }.fill(function, block, &cases);
            cx.notes
                .add(function, pos, || format!("{} cases use {tables} jump tables", cases.len()));
            cx.graph.invalidate();
        }
    }
}

impl Search {
    /// Ends `block` with the choice among some sorted cases, and tells how many tables that took.
    fn fill(&self, function: &mut Function, block: Block, cases: &[(Value, Edge)]) -> usize {
        let terminator = |op, args: &[Value]| Inst::new(op, Type::Void, args).at(self.pos);
        let ([(first, first_edge), ..], [.., (last, _)]) = (cases, cases) else {
            function.terminate(block, terminator(Opcode::Jump, &[]), [self.default.clone()]);
            return 0;
        };
        let span = function[*last].imm.abs_diff(function[*first].imm);
        if cases.len() >= FEWEST_IN_TABLE && span < cases.len() as u64 * MOST_ENTRIES_A_CASE {
            let mut switch = terminator(Opcode::Switch, &[self.tested]);
            switch.args.extend(cases.iter().map(|&(case, _)| case));
            let edges = cases.iter().map(|(_, edge)| edge).chain([&self.default]);
            function.terminate(block, switch, edges.cloned());
            return 1;
        }
        let mut tables = 0;
        let mut edge_to = |function: &mut Function, cases: &[(Value, Edge)]| {
            if cases.is_empty() {
                return self.default.clone();
            }
            let next = function.add_block();
            tables += self.fill(function, next, cases);
            next.into()
        };
        let (cond, pivot, edges) = if cases.len() < FEWEST_IN_TABLE {
            (Cond::Eq, *first, [first_edge.clone(), edge_to(function, &cases[1..])])
        } else {
            let (low, high) = cases.split_at(cases.len() / 2);
            (Cond::Lt, high[0].0, [edge_to(function, low), edge_to(function, high)])
        };
        let test = Inst::compare(Opcode::Cmp, cond, self.tested, pivot).at(self.pos);
        let test = function.append(block, test);
        function.terminate(block, terminator(Opcode::Branch, &[test]), edges);
        tables
    }
}
