//! Blocks and edges as `if`, loops, `switch` and, where those will not do, `goto`.

use lectern_ir::{Block, Edge, Flags, Opcode, Pos};
use lectern_typed::Plan;
use rustc_hash::FxHashMap;

use super::Translator;
use super::layout::Condition;
use super::tree::{Kind, Label, LoopForm, Statement};
use super::variables::Var;
use crate::adapters::checked_operation;
use crate::expr::{Expr, Level, Test};

/// C promises 127 levels. Past these, only the lesser arm of an `if` nests, which adds a logarithm.
const DEEPEST: usize = 96;

/// Where control goes without a `goto`.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    /// Off the end of the statements.
    next: Option<Label>,
    on_break: Option<Label>,
    on_continue: Option<Label>,
    depth: usize,
}

impl Context {
    fn deeper(self) -> Context {
        Context { depth: self.depth + 1, ..self }
    }
}

/// The jumps so far to a label.
#[derive(Clone, Copy, Default)]
pub(super) struct Jumps {
    all: u32,
    gotos: u32,
    continues: u32,
}

impl Translator<'_> {
    /// Writes a block, all that stands within it, and all that follows it. With `is_open`, the loop
    /// that it heads has already begun.
    pub(super) fn sequence(
        &mut self,
        first: Block,
        mut is_open: bool,
        outer: Context,
        out: &mut Vec<Statement>,
    ) {
        let (mut current, mut pending) = (Some(first), vec![]);
        let before = |pending: &[Block]| Context {
            next: pending.last().map(|&block| Label::Start(block)).or(outer.next),
            ..outer
        };
        loop {
            let Some(block) =
                current.take().or_else(|| pending.pop().inspect(|&block| self.label(block, out)))
            else {
                return;
            };
            if !std::mem::take(&mut is_open) && self.layout.is_header(block) {
                pending.append(&mut self.layout.after_loop[block]);
                if outer.depth < DEEPEST {
                    self.write_loop(block, before(&pending), out);
                    continue;
                }
                out.push(Statement::new(Kind::Label(Label::Repeat(block))));
            }
            pending.append(&mut self.layout.followers[block]);
            if outer.depth >= DEEPEST && self.body[self.body.terminator(block)].op == Opcode::Switch
            {
                let targets = self.body[block].edges.iter().rev().map(|edge| edge.target);
                pending.extend(targets.filter(|&target| self.layout.inline.remove(target)));
            }
            self.statements(block, out);
            current = self.leave(block, before(&pending), out);
        }
    }

    fn label(&mut self, block: Block, out: &mut Vec<Statement>) {
        if self.jumps_to(Label::Start(block)).gotos > 0 || self.layout.is_reentered(block) {
            out.push(Statement::new(Kind::Label(Label::Start(block))));
        }
    }

    fn jumps_to(&mut self, label: Label) -> &mut Jumps {
        self.jumps.entry(label).or_default()
    }

    /// Writes a terminator, and gives the block that is to come directly after it.
    fn leave(&mut self, block: Block, cx: Context, out: &mut Vec<Statement>) -> Option<Block> {
        let end = self.body.terminator(block);
        let test = match self.body[end].op {
            Opcode::Jump => return self.follow(block, &self.body[block].edges[0], cx, out),
            Opcode::Branch => {
                let (condition, _) =
                    self.conditions[block].take().expect("a branch has a condition");
                self.condition(&condition)
            }
            Opcode::Try => self.succeeded(block),
            Opcode::Switch => {
                self.write_switch(block, cx, out);
                return None;
            }
            _ => {
                self.exit(block, out);
                return None;
            }
        };
        self.fork(block, test, cx, out)
    }

    fn condition(&mut self, condition: &Condition) -> Test {
        match condition {
            Condition::Value(value) => self.test(*value),
            Condition::Not(inner) => self.condition(inner).negated(),
            Condition::And(both) => self.condition(&both[0]).and(self.condition(&both[1])),
        }
    }

    /// Whether the instruction before a `try` did its work.
    fn succeeded(&mut self, block: Block) -> Test {
        let insts = &self.body[block].insts;
        let value = insts[insts.len() - 2];
        let inst = &self.body[value];
        // An object that nothing uses is not made.
        if self.trees.plans[value] == Plan::Dead {
            return Test::of(Expr::word("true"));
        }
        if !inst.op.has(Flags::CHECKS) {
            return Test::of(Expr::word("rt_raised")).negated();
        }
        let overflows = format!("rt_{}_overflows", checked_operation(inst.op, inst.ty));
        let args =
            [self.value(inst.args[0]), self.value(inst.args[1]), self.value(value).prefixed("&")];
        Test::of(Expr::call(&self.writer.support(overflows), args)).negated()
    }

    fn label_of(&self, from: Block, to: Block) -> Label {
        if self.layout.dominators.dominates(to, from) {
            Label::Repeat(to)
        } else {
            Label::Start(to)
        }
    }

    fn is_inline(&self, from: Block, to: Block) -> bool {
        self.layout.inline.contains(to) && self.label_of(from, to) == Label::Start(to)
    }

    /// Takes an edge, and gives its target if that is to be written here.
    fn follow(
        &mut self,
        from: Block,
        edge: &Edge,
        cx: Context,
        out: &mut Vec<Statement>,
    ) -> Option<Block> {
        self.pass(edge, out);
        if self.is_inline(from, edge.target) {
            return Some(edge.target);
        }
        self.jump(self.label_of(from, edge.target), cx, out);
        None
    }

    fn jump(&mut self, label: Label, cx: Context, out: &mut Vec<Statement>) {
        let jumps = self.jumps_to(label);
        jumps.all += 1;
        out.push(Statement::new(match Some(label) {
            to if to == cx.next => return,
            to if to == cx.on_break => Kind::Break,
            to if to == cx.on_continue => {
                jumps.continues += 1;
                Kind::Continue
            }
            _ => {
                jumps.gotos += 1;
                Kind::Goto(label)
            }
        }));
    }

    /// The statements of an edge, and whether control may run off their end.
    fn arm(&mut self, from: Block, edge: &Edge, cx: Context) -> (Vec<Statement>, bool) {
        let arrivals = |this: &mut Self| cx.next.map(|next| this.jumps_to(next).all);
        let (before, mut arm) = (arrivals(self), vec![]);
        if let Some(block) = self.follow(from, edge, cx, &mut arm) {
            lectern_source::with_stack(|| self.sequence(block, false, cx.deeper(), &mut arm));
        }
        (arm, arrivals(self) != before)
    }

    /// The lesser arm goes inside the `if`. The greater needs an `else` only if that one goes on.
    fn fork(
        &mut self,
        block: Block,
        test: Test,
        cx: Context,
        out: &mut Vec<Statement>,
    ) -> Option<Block> {
        let (edges, pos) = (&self.body[block].edges, self.body[self.body.terminator(block)].pos);
        let size = |edge: &Edge| match self.is_inline(block, edge.target) {
            true => {
                (self.layout.weights[edge.target], !self.prepared.exceptional.contains(edge.target))
            }
            false => (0, Some(self.label_of(block, edge.target)) == cx.next),
        };
        let lesser = usize::from(size(&edges[1]) < size(&edges[0]));
        let mut test = if lesser == 1 { test.negated() } else { test };
        let mentions = std::mem::take(&mut self.mentions);
        let (mut then, goes_on) = self.arm(block, &edges[lesser], cx);
        let is_rare = self.prepared.exceptional.contains(edges[lesser].target) && !then.is_empty();
        let has_else = goes_on && !is_rare && cx.depth < DEEPEST;
        let mut otherwise = vec![];
        if has_else {
            otherwise = self.arm(block, &edges[1 - lesser], cx).0;
            if !otherwise.is_empty() && (then.is_empty() || lesser == 1) {
                (test, then, otherwise) = (test.negated(), otherwise, then);
            }
        } else if let Some(next) = cx.next.filter(|_| goes_on) {
            self.jump(next, Context { next: None, ..cx }, &mut then);
        }
        out.push(conditional(test, then, otherwise, pos, mentions));
        if has_else { None } else { self.follow(block, &edges[1 - lesser], cx, out) }
    }

    fn write_switch(&mut self, block: Block, cx: Context, out: &mut Vec<Statement>) {
        let (end, edges) = (&self.body[self.body.terminator(block)], &self.body[block].edges);
        let value = self.signed(end.args[0]).text;
        let mentions = std::mem::take(&mut self.mentions);
        let mut ways: Vec<(&Edge, Vec<String>)> = vec![];
        let mut way_of = FxHashMap::default();
        for (index, edge) in edges.iter().enumerate() {
            let way = *way_of.entry((edge.target, &edge.args)).or_insert(ways.len());
            ways.extend((way == ways.len()).then_some((edge, vec![])));
            let case = end.args.get(index + 1).map(|&case| format!("case {}", self.value(case)));
            ways[way].1.push(case.unwrap_or_else(|| "default".to_owned()));
        }
        let arms = ways.into_iter().map(|(edge, cases)| {
            let (mut arm, goes_on) = self.arm(block, edge, Context { on_break: cx.next, ..cx });
            arm.extend(goes_on.then(|| Statement::new(Kind::Break)));
            (cases, arm)
        });
        let kind = Kind::Switch { value, arms: arms.collect() };
        out.push(Statement { pos: end.pos, mentions, ..Statement::new(kind) });
    }

    fn write_loop(&mut self, header: Block, cx: Context, out: &mut Vec<Statement>) {
        let (again, mut body) = (Some(Label::Repeat(header)), vec![]);
        let inner = Context { next: again, on_break: cx.next, on_continue: again, ..cx.deeper() };
        lectern_source::with_stack(|| self.sequence(header, true, inner, &mut body));
        let Jumps { gotos, continues, .. } = *self.jumps_to(Label::Repeat(header));
        body.extend((gotos > 0).then(|| Statement::new(Kind::Label(Label::Repeat(header)))));
        let (mut form, mut pos, mut mentions) = (LoopForm::Endless, Pos::default(), vec![]);
        if let Some(test) = body.first().and_then(test_to_stay) {
            Statement { pos, mentions, .. } = body.remove(0);
            let has_step = continues == 0 && ends_in_step(&body, &mentions);
            form = match body.pop_if(|_| has_step) {
                Some(Statement { kind: Kind::Assign(var, step), mentions: more, .. }) => {
                    mentions.extend(more);
                    self.continue_to_step(&mut body);
                    LoopForm::For(test, var, step)
                }
                _ => LoopForm::While(test),
            };
        } else if let Some(test) = body.last().and_then(test_to_stay).filter(|_| continues == 0) {
            let last = body.pop().expect("it is the test");
            (form, mentions) = (LoopForm::DoWhile(test, last.pos), last.mentions);
            self.continue_to_step(&mut body);
        }
        out.push(Statement { pos, mentions, ..Statement::new(Kind::Loop { form, body }) });
    }

    /// Turns the jumps to the end of a loop's body into `continue`.
    fn continue_to_step(&mut self, body: &mut Vec<Statement>) {
        fn replace(list: &mut [Statement], end: Label) -> u32 {
            let in_statement = |statement: &mut Statement| match statement.kind {
                Kind::Goto(label) if label == end => {
                    statement.kind = Kind::Continue;
                    1
                }
                Kind::Loop { .. } => 0,
                _ => statement.parts().into_iter().map(|part| replace(part, end)).sum(),
            };
            list.iter_mut().map(in_statement).sum()
        }
        if let Some(&Statement { kind: Kind::Label(end @ Label::Start(block)), .. }) = body.last()
            && !self.layout.is_reentered(block)
            && replace(body, end) == self.jumps_to(end).gotos
        {
            body.pop();
        }
    }
}

/// An `if`, or `?:` if both arms only set one variable, on the line of the test.
fn conditional(
    test: Test,
    then: Vec<Statement>,
    otherwise: Vec<Statement>,
    pos: Pos,
    mut mentions: Vec<Var>,
) -> Statement {
    fn assignment(arm: &[Statement], line: u32) -> Option<(Var, &str)> {
        let [Statement { kind: Kind::Assign(var, rest), pos, .. }] = arm else { return None };
        let is_simple = [0, line].contains(&pos.line) && !rest.contains('?');
        Some((*var, rest.strip_prefix(" = ").filter(|_| is_simple)?))
    }
    let kind = match (assignment(&then, pos.line), assignment(&otherwise, pos.line)) {
        (Some((var, yes)), Some((same, no))) if var == same => {
            // The variable itself is an assignment's last mention.
            let (_, read) = then[0].mentions.split_last().expect("it mentions the variable");
            mentions.extend(read.iter().chain(&otherwise[0].mentions));
            Kind::Assign(var, format!(" = {} ? {yes} : {no}", test.holds.at(Level::Or)))
        }
        _ => Kind::If { test, then, otherwise },
    };
    Statement { pos, mentions, ..Statement::new(kind) }
}

/// Whether a body ends by setting a variable that is `tested`, from none that the body computes.
fn ends_in_step(body: &[Statement], tested: &[Var]) -> bool {
    let Some((Statement { kind: Kind::Assign(stepped, _), mentions, .. }, rest)) =
        body.split_last()
    else {
        return false;
    };
    let feeds_it = |statement: &Statement| match statement.kind {
        Kind::Assign(var, _) => mentions.contains(&var) && !tested.contains(&var),
        _ => false,
    };
    tested.contains(stepped) && !rest.iter().any(feeds_it)
}

/// For `if (test) break;`, the opposite of the test.
fn test_to_stay(statement: &Statement) -> Option<String> {
    let Kind::If { test, then, otherwise } = &statement.kind else { return None };
    let leaves = matches!((&then[..], &otherwise[..]), ([Statement { kind: Kind::Break, .. }], []));
    leaves.then(|| test.fails.text.clone())
}
