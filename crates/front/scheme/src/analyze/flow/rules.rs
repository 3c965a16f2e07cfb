//! How each expression and each call joins the flow graph.

use cranelift_entity::SecondaryMap;
use lectern_source::with_stack;
use smallvec::SmallVec;

use super::Flow;
use super::graph::{Action, Callee, Cell, Event, Fact, Graph, Slot};
use crate::kinds::{Kinds, Sort};
use crate::primitives::{Part, Prim, Sequence};
use crate::program::{Expr, Lambda, Op, Program, RecordType, Role, Var};

type Slots = SmallVec<[Slot; 4]>;

pub(in crate::analyze) fn run(program: &Program) -> Flow {
    let mut graph = Graph::new();
    let mut analysis = Analysis {
        program,
        flow: Flow { exprs: SecondaryMap::with_capacity(program.nodes.len()), ..Flow::default() },
        may_cycle: graph.slot(Kinds::FALSE),
        culprits: Slot::UNREACHED,
        graph,
        calls: vec![],
        hubs: vec![],
        escaped: vec![],
        has_escaped: SecondaryMap::new(),
    };
    analysis.start();
    while let Some(event) = analysis.graph.next_event() {
        match event {
            Event::Enter(expr, to) => analysis.flow_into(expr, to),
            Event::Call(call, callee) => analysis.resolve(call as usize, callee),
            Event::Escape(lambda) => analysis.escape(lambda),
        }
    }
    let mut flow = Flow { facts: analysis.graph.facts, ..analysis.flow };
    flow.arities.sort_unstable();
    flow.arities.dedup();
    flow
}

struct Analysis<'p, 'a> {
    program: &'p Program<'a>,
    graph: Graph,
    flow: Flow,
    /// The calls whose operator is no named procedure, each with what it is known to reach.
    calls: Vec<(Call, Callee)>,
    /// For each number of arguments, and for `apply`: one call that stands for all the unknown ones.
    hubs: Vec<Call>,
    escaped: Vec<Lambda>,
    has_escaped: SecondaryMap<Lambda, bool>,
    may_cycle: Slot,
    /// The values that an error message may have to show.
    culprits: Slot,
}

#[derive(Clone)]
struct Call {
    arguments: Slots,
    /// Whether the one argument stands for any number of them.
    is_spread: bool,
    result: Slot,
}

impl Analysis<'_, '_> {
    fn start(&mut self) {
        let (program, failures) = (self.program, self.program.failures);
        self.culprits = self.var(program[failures.expected].params[1]);
        for failure in failures.all() {
            let takes_text = failure == failures.plain || failure == failures.expected;
            let (kinds, count) =
                if takes_text { (Kinds::SYMBOL, 1) } else { (Kinds::FIXNUM, usize::MAX) };
            for &param in program[failure].params.iter().take(count) {
                let param = self.var(param);
                self.graph.join(param, kinds.into());
            }
            self.activate(failure);
        }
        self.activate(program.main);
    }

    fn var(&mut self, var: Var) -> Slot {
        if self.flow.vars[var] == Slot::UNREACHED {
            let fact = self.program[var].procedure.map_or(Fact::default(), procedure);
            self.flow.vars[var] = self.graph.slot(fact);
        }
        self.flow.vars[var]
    }

    /// Marks a procedure as called, and gives the slot of its result.
    fn activate(&mut self, lambda: Lambda) -> Slot {
        if self.flow.results[lambda] == Slot::UNREACHED {
            let result = self.graph.slot(Kinds::NONE);
            self.flow.results[lambda] = result;
            if let Some(site) = self.program[lambda].site {
                self.flow.vars[site] = self.graph.slot(Kinds::FIXNUM);
            }
            self.graph.enter(self.program[lambda].body, result);
        }
        self.flow.results[lambda]
    }

    fn flow_into(&mut self, expr: Expr, to: Slot) {
        let value = self.expr(expr);
        self.graph.copy(value, to);
    }

    fn expr(&mut self, expr: Expr) -> Slot {
        let slot = match self.program[expr].op {
            Op::Constant(constant) => self.graph.constant(constant.kinds()),
            Op::Ref(var, Kinds::ALL) => self.var(var),
            Op::Ref(var, known) => {
                let var = self.var(var);
                self.derived(var, known, Action::Copy)
            }
            Op::Lambda(lambda) => self.graph.slot(procedure(lambda)),
            Op::Fix(_) => self.graph.constant(Kinds::VOID),
            op => with_stack(|| self.compound(expr, op)),
        };
        self.flow.exprs[expr] = slot;
        slot
    }

    /// A new slot, which depends on another.
    fn derived(&mut self, from: Slot, kinds: Kinds, action: impl FnOnce(Slot) -> Action) -> Slot {
        let slot = self.graph.slot(Kinds::NONE);
        self.graph.link(from, kinds, action(slot));
        slot
    }

    fn exprs(&mut self, exprs: &[Expr]) -> Slots {
        exprs.iter().map(|&expr| self.expr(expr)).collect()
    }

    fn compound(&mut self, expr: Expr, op: Op) -> Slot {
        match (op, self.program.parts(expr)) {
            (Op::Define(var) | Op::Set(var), &[value]) => {
                let var = self.var(var);
                self.flow_into(value, var);
                self.graph.constant(Kinds::VOID)
            }
            (Op::If, &[test, yes, no]) => {
                let test = self.expr(test);
                let result = self.derived(test, !Kinds::FALSE, |result| Action::Enter(yes, result));
                self.graph.link(test, Kinds::FALSE, Action::Enter(no, result));
                result
            }
            (Op::Or, &[first, rest]) => {
                let first = self.expr(first);
                let result = self.derived(first, !Kinds::FALSE, Action::Copy);
                self.graph.link(first, Kinds::FALSE, Action::Enter(rest, result));
                result
            }
            (Op::Try, parts) => {
                let result = self.graph.slot(Kinds::NONE);
                parts.iter().for_each(|&part| self.flow_into(part, result));
                result
            }
            (Op::Prim(prim), operands) => {
                let operands = self.exprs(operands);
                self.primitive(prim, &operands)
            }
            (Op::Loop(lambda), arguments) => {
                let arguments = self.exprs(arguments);
                self.pass(&arguments, lambda)
            }
            (Op::Call, &[operator, ref arguments @ ..]) => {
                let (slot, arguments) = (self.expr(operator), self.exprs(arguments));
                let named = self.program.named_procedure(operator);
                match named.and_then(|lambda| self.program.clause_for(lambda, arguments.len())) {
                    Some(clause) => self.pass(&arguments, clause),
                    None => self.computed_call(slot, arguments, false),
                }
            }
            (_, parts) => parts.iter().fold(Slot::UNREACHED, |_, &part| self.expr(part)),
        }
    }

    fn primitive(&mut self, prim: Prim, operands: &[Slot]) -> Slot {
        for (index, &operand) in operands.iter().enumerate() {
            let wrong = match prim.demands(index) {
                Sort::Integer => !Kinds::FIXNUM,
                sort => sort.other_kinds(),
            };
            self.graph.link(operand, wrong, Action::Observe(self.culprits));
        }
        let gives = |kind: Kinds, slot: Slot| Action::Yield(slot, kind.index() as u8);
        let cell = |part| if part == Part::Car { Cell::Car } else { Cell::Cdr };
        match (prim, operands) {
            (Prim::Is(sort), &[operand]) => {
                let result = self.derived(operand, sort.kinds(), |slot| gives(Kinds::TRUE, slot));
                self.graph.link(operand, sort.other_kinds(), gives(Kinds::FALSE, result));
                return result;
            }
            (Prim::Arithmetic(_) | Prim::Division(_), &[left, right]) => {
                let result = self.graph.slot(Kinds::NONE);
                for (one, other) in [(left, right), (right, left)] {
                    self.graph.link(one, Kinds::FIXNUM, Action::BothFixnums(other, result));
                    self.graph.link(one, Kinds::FLONUM, gives(Kinds::FLONUM, result));
                }
                return result;
            }
            (Prim::Defined, &[operand]) => {
                return self.derived(operand, !Kinds::UNASSIGNED, Action::Copy);
            }
            (Prim::Cons, &[ref items @ .., tail]) => return self.pairs(items, tail),
            (Prim::StandIn, _) => return self.pairs(&[], self.graph.constant(Kinds::NULL)),
            (Prim::Get(part), &[pair]) => {
                return self.derived(pair, Kinds::PAIR, |slot| Action::Load(cell(part), slot));
            }
            (Prim::Element(Sequence::Vector), &[vector, _]) => {
                return self
                    .derived(vector, Kinds::VECTOR, |slot| Action::Load(Cell::Element, slot));
            }
            (Prim::Vector | Prim::Allocate(Sequence::Vector), _) => {
                let (vector, [.., element]) = self.graph.allocation(Kinds::VECTOR);
                let items = if prim == Prim::Vector { operands } else { &[] };
                items.iter().for_each(|&item| self.graph.copy(item, element));
                return vector;
            }
            (Prim::Field(record, field), _) => return self.field(record, field as usize),
            (Prim::MayCycle, _) => return self.may_cycle,
            (Prim::Apply, &[operator, list]) => {
                let spine = self.derived(list, Kinds::PAIR, Action::Copy);
                self.graph.link(spine, Kinds::PAIR, Action::Load(Cell::Cdr, spine));
                let items = self.derived(spine, Kinds::PAIR, |slot| Action::Load(Cell::Car, slot));
                return self.computed_call(operator, Slots::from_slice(&[items]), true);
            }
            (Prim::Put(part), &[pair, value]) => {
                self.graph.link(pair, Kinds::PAIR, Action::Store(cell(part), value))
            }
            (Prim::Link, &[pair, value]) => {
                self.graph.link(pair, Kinds::PAIR, Action::Store(Cell::Cdr, value))
            }
            (Prim::SetElement(Sequence::Vector) | Prim::Initialize, &[vector, _, value]) => {
                self.graph.link(vector, Kinds::VECTOR, Action::Store(Cell::Element, value));
            }
            (Prim::Construct(record), values) => {
                values
                    .iter()
                    .enumerate()
                    .for_each(|(field, &value)| self.set_field(record, field, value));
            }
            (Prim::SetField(record, field), &[_, value]) => {
                self.set_field(record, field as usize, value)
            }
            _ => {}
        }
        if let (Prim::Put(_) | Prim::SetElement(Sequence::Vector), &[.., value]) = (prim, operands)
        {
            self.graph.link(value, Kinds::CONTAINERS, gives(Kinds::TRUE, self.may_cycle));
        }
        match prim.gives() {
            kinds @ (Kinds::NONE | Kinds::BOOLEAN) => self.graph.slot(kinds),
            kind => self.graph.constant(kind),
        }
    }

    fn pairs(&mut self, items: &[Slot], tail: Slot) -> Slot {
        let (pair, [car, cdr, _]) = self.graph.allocation(Kinds::PAIR);
        items.iter().for_each(|&item| self.graph.copy(item, car));
        self.graph.copy(tail, cdr);
        if items.len() > 1 {
            self.graph.copy(pair, cdr);
        }
        pair
    }

    fn field(&mut self, record: RecordType, field: usize) -> Slot {
        let count = self.program.records[record].fields.len();
        self.flow.fields[record].resize_with(count, || self.graph.slot(Kinds::NONE));
        self.flow.fields[record][field]
    }

    fn set_field(&mut self, record: RecordType, field: usize, value: Slot) {
        let field = self.field(record, field);
        self.graph.copy(value, field);
    }

    // Calls.

    /// Passes arguments to a clause that accepts them, and gives the slot of its result.
    fn pass(&mut self, arguments: &[Slot], clause: Lambda) -> Slot {
        let procedure = &self.program[clause];
        let (required, more) = arguments.split_at(procedure.required());
        let rest = procedure.has_rest.then(|| {
            let null = self.graph.constant(Kinds::NULL);
            if more.is_empty() { null } else { self.pairs(more, null) }
        });
        let action = if procedure.role == Role::Observer { Action::Observe } else { Action::Copy };
        for (&param, &argument) in procedure.params.iter().zip(required.iter().chain(&rest)) {
            let param = self.var(param);
            self.graph.link(argument, Kinds::ALL, action(param));
        }
        self.activate(clause)
    }

    fn computed_call(&mut self, operator: Slot, arguments: Slots, is_spread: bool) -> Slot {
        let (result, number) = (self.graph.slot(Kinds::NONE), self.calls.len() as u32);
        self.calls.push((Call { arguments, is_spread, result }, Callee::None));
        self.graph.link(operator, !Kinds::PROCEDURE, Action::Observe(self.culprits));
        self.graph.link(operator, Kinds::PROCEDURE, Action::Call(number));
        result
    }

    fn resolve(&mut self, number: usize, callee: Callee) {
        let known = &mut self.calls[number].1;
        if *known == Callee::Many || std::mem::replace(known, callee) == callee {
            return;
        }
        let call = self.calls[number].0.clone();
        match callee {
            Callee::None => {}
            Callee::One(lambda) => self.connect(&call, lambda, call.is_spread),
            Callee::Many => {
                let hub = self.hub(call.arguments.len(), call.is_spread);
                call.arguments
                    .iter()
                    .zip(hub.arguments)
                    .for_each(|(&from, to)| self.graph.copy(from, to));
                self.graph.copy(hub.result, call.result);
            }
        }
    }

    fn connect(&mut self, call: &Call, lambda: Lambda, is_dispatched: bool) {
        let program = self.program;
        let only = program.clause_for(lambda, call.arguments.len());
        for clause in
            program.clauses(lambda).filter(|&clause| call.is_spread || only == Some(clause))
        {
            let (required, has_rest) = (program[clause].required(), program[clause].has_rest);
            // A list of no items and one of two together stand for lists of every length.
            let counts = [required, required + 2];
            for &count in &counts[..if call.is_spread && has_rest { 2 } else { 1 }] {
                let result = match call.is_spread {
                    true => self.pass(&vec![call.arguments[0]; count], clause),
                    false => self.pass(&call.arguments, clause),
                };
                self.graph.copy(result, call.result);
            }
            self.flow.is_dispatched[clause] |= is_dispatched;
            self.flow.arities.extend((is_dispatched && !has_rest).then_some(required));
        }
    }

    fn hub(&mut self, count: usize, is_spread: bool) -> Call {
        if let Some(hub) =
            self.hubs.iter().find(|hub| (hub.arguments.len(), hub.is_spread) == (count, is_spread))
        {
            return hub.clone();
        }
        let arguments = (0..count).map(|_| self.graph.slot(Kinds::NONE)).collect();
        let hub = Call { arguments, is_spread, result: self.graph.slot(Kinds::NONE) };
        self.flow.arities.extend((!is_spread).then_some(count));
        (0..self.escaped.len()).for_each(|index| self.connect(&hub, self.escaped[index], true));
        self.hubs.push(hub.clone());
        hub
    }

    fn escape(&mut self, lambda: Lambda) {
        if !std::mem::replace(&mut self.has_escaped[lambda], true) {
            self.escaped.push(lambda);
            self.hubs.clone().iter().for_each(|hub| self.connect(hub, lambda, true));
        }
    }
}

fn procedure(lambda: Lambda) -> Fact {
    Fact { callee: Callee::One(lambda), ..Kinds::PROCEDURE.into() }
}
