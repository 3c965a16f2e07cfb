//! From a function's IR to bytecode: control flow and calls here, other instructions in `select`.

mod plan;
mod select;

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::analysis::Cfg;
use lectern_ir::{
    Block, Classes, Cond, Edge, FuncId, Function, Local, Module, Opcode, Origin, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::Fault;
use crate::bytecode::{Code, Entry, Op, Pc, Program, Reg, Site, Switch};
use crate::memory::Layout;
use plan::{Home, Plan};

/// No instruction needs more registers than this for its constants and intermediate results.
const SCRATCH_REGISTERS: u32 = 6;

/// Appends a function's code to the program, and sets its entry.
pub(crate) fn function(
    module: &Module,
    classes: &Classes,
    layout: &Layout,
    program: &mut Program,
    id: FuncId,
) {
    let decl = &module.decls.functions[id];
    let registers = SCRATCH_REGISTERS;
    program.entries[id.index()] = match (&module.bodies[id], decl.origin) {
        (Some(body), _) => {
            let cfg = Cfg::new(body);
            let translator = Translator {
                module,
                classes,
                layout,
                body,
                plan: plan::plan(body, &cfg, &module.decls.types),
                labels: vec![Pc::MAX; body.blocks.len()],
                jumps: vec![],
                detours: vec![],
                local_offsets: SecondaryMap::new(),
                locals: 0,
                context: Context { line: decl.line, position: 0, handler: None },
                scratch_used: 0,
                program,
            };
            translator.translate(&cfg)
        }
        (None, Origin::Host(host)) => {
            let pc = append(program, (id, 0), Code::Host, [0, host as u32, 0, 0]);
            append(program, (id, 0), Code::Return, [0; 4]);
            Entry { pc, registers, locals: 0 }
        }
        (None, _) => {
            Entry { pc: fault(program, id, decl.line, Fault::BadCall), registers, locals: 0 }
        }
    };
}

/// Appends an op that stops the program.
pub(crate) fn fault(program: &mut Program, function: FuncId, line: u32, fault: Fault) -> Pc {
    program.faults.push(fault);
    append(program, (function, line), Code::Fault, [0, program.faults.len() as u32 - 1, 0, 0])
}

fn append(program: &mut Program, origin: (FuncId, u32), code: Code, [a, b, c, d]: [u32; 4]) -> Pc {
    program.ops.push(Op { code, detail: [0; 3], a, b, c, d });
    program.origins.push(origin);
    program.ops.len() as Pc - 1
}

/// An index into [`Translator::labels`]. Each block has the label of its own index.
type Label = u32;

struct Translator<'a> {
    module: &'a Module,
    classes: &'a Classes,
    layout: &'a Layout,
    program: &'a mut Program,
    body: &'a Function,
    plan: Plan,
    labels: Vec<Pc>,
    /// The ops whose target is still a label.
    jumps: Vec<Pc>,
    /// Code that goes after the blocks, out of the way.
    detours: Vec<(Label, Context, Detour<'a>)>,
    local_offsets: SecondaryMap<Local, Option<u32>>,
    locals: u32,
    context: Context,
    scratch_used: u32,
}

/// What the ops of the current instruction have in common.
#[derive(Clone, Copy)]
struct Context {
    line: u32,
    position: u32,
    handler: Option<Label>,
}

enum Detour<'a> {
    /// The moves of an edge.
    Edge(&'a Edge),
    /// A failure function and its arguments.
    Failure(&'a [Value]),
}

impl<'a> Translator<'a> {
    fn translate(mut self, cfg: &Cfg) -> Entry {
        let body = self.body;
        let pc = self.program.ops.len() as Pc;
        let (first_site, first_switch) = (self.program.sites.len(), self.program.switches.len());
        for value in body.values.keys() {
            if let Home::Hoisted(register) = self.plan.homes[value] {
                self.constant(register, value);
            }
        }
        for (rank, &block) in cfg.order.iter().enumerate() {
            self.labels[block.index()] = self.program.ops.len() as Pc;
            if self.program.steps_left.is_some() {
                self.emit(Code::Step, [0; 4]);
            }
            let protector = cfg.protector(body, block);
            self.context.handler = protector.map(|pred| self.edge_label(&body[pred].edges[1]));
            for &value in &body[block].insts {
                self.context.line = body[value].pos.line;
                self.context.position = self.plan.positions[value];
                self.scratch_used = 0;
                if value == body.terminator(block) {
                    self.terminator(block, cfg.order.get(rank + 1).copied());
                } else if self.plan.homes[value] != Home::Folded {
                    self.instruction(value);
                }
            }
        }
        for (label, context, detour) in std::mem::take(&mut self.detours) {
            self.labels[label as usize] = self.program.ops.len() as Pc;
            (self.context, self.scratch_used) = (context, 0);
            match detour {
                Detour::Edge(edge) => self.follow(edge, None),
                Detour::Failure(call) => {
                    self.call(call, self.plan.frame, [Code::Call, Code::CallValue]);
                    self.fault(Fault::FailureReturned);
                }
            }
        }

        let program = self.program;
        let resolve = |label: &mut u32| *label = self.labels[*label as usize];
        self.jumps.iter().for_each(|&jump| resolve(&mut program.ops[jump as usize].d));
        program.sites[first_site..].iter_mut().flat_map(|site| &mut site.handler).for_each(resolve);
        for Switch { cases, default } in &mut program.switches[first_switch..] {
            cases.iter_mut().map(|(_, label)| label).chain([default]).for_each(resolve);
        }
        let registers = self.plan.frame + self.plan.most_arguments + SCRATCH_REGISTERS;
        program.roots[body.id] = self.plan.roots;
        Entry { pc, registers, locals: self.locals }
    }

    fn emit(&mut self, code: Code, fields: [u32; 4]) -> &mut Op {
        let pc = append(self.program, (self.body.id, self.context.line), code, fields);
        &mut self.program.ops[pc as usize]
    }

    fn emit_jump(&mut self, code: Code, [a, b, c]: [u32; 3], target: Label) -> &mut Op {
        self.jumps.push(self.program.ops.len() as Pc);
        self.emit(code, [a, b, c, target])
    }

    /// Emits an op that may collect or raise.
    fn emit_site(&mut self, code: Code, fields: [u32; 4]) {
        let Context { position, handler, .. } = self.context;
        self.program.sites.push(Site { pc: self.program.ops.len() as Pc, position, handler });
        self.emit(code, fields);
    }

    fn fault(&mut self, kind: Fault) {
        fault(self.program, self.body.id, self.context.line, kind);
    }

    fn detour(&mut self, detour: Detour<'a>) -> Label {
        let label = self.labels.len() as Label;
        self.labels.push(Pc::MAX);
        self.detours.push((label, self.context, detour));
        label
    }

    fn scratch(&mut self) -> Reg {
        assert!(self.scratch_used < SCRATCH_REGISTERS);
        self.scratch_used += 1;
        self.plan.frame + self.plan.most_arguments + self.scratch_used - 1
    }

    fn home(&self, value: Value) -> Option<Reg> {
        match self.plan.homes[value] {
            Home::Register(register) | Home::Hoisted(register) => Some(register),
            Home::Argument(index) => Some(self.plan.frame + index),
            Home::Nowhere | Home::Folded | Home::Variable(_) => None,
        }
    }

    /// A register that holds the value.
    fn operand(&mut self, value: Value) -> Reg {
        self.home(value).unwrap_or_else(|| {
            let scratch = self.scratch();
            self.constant(scratch, value);
            scratch
        })
    }

    fn copy(&mut self, to: Reg, from: Reg) {
        if to != from {
            self.emit(Code::Move, [to, from, 0, 0]);
        }
    }

    fn assign(&mut self, to: Reg, value: Value) {
        match self.home(value) {
            Some(from) => self.copy(to, from),
            None => self.constant(to, value),
        }
    }

    /// `call` is the callee and its arguments; the codes are for a known and an unknown callee.
    fn call(&mut self, call: &[Value], result: Reg, [direct, indirect]: [Code; 2]) {
        let (window, arguments) = (self.plan.frame, &call[1..]);
        // A failure's arguments may overwrite those made ready for a later call, which never comes.
        for (register, &argument) in (window..).zip(arguments) {
            self.assign(register, argument);
        }
        let (code, callee) = match self.body.function_of(call[0]) {
            Some(function) => (direct, function.index() as u32),
            None => (indirect, self.operand(call[0])),
        };
        self.emit_site(code, [result, callee, window, arguments.len() as u32]);
    }

    fn terminator(&mut self, block: Block, next: Option<Block>) {
        let (inst, edges) = (&self.body[self.body.terminator(block)], &self.body[block].edges);
        match inst.op {
            Opcode::Jump | Opcode::Try => self.follow(&edges[0], next),
            Opcode::Branch => {
                // The edge with moves, or else the one to the next block, is the one followed.
                let cost = |edge: &Edge| (self.has_moves(edge), Some(edge.target) == next);
                let on_true = cost(&edges[0]) < cost(&edges[1]);
                let label = self.edge_label(&edges[usize::from(!on_true)]);
                self.jump_if(inst.args[0], on_true, label);
                self.follow(&edges[usize::from(on_true)], next);
            }
            Opcode::Switch => {
                let mut labels: Vec<Label> = edges.iter().map(|e| self.edge_label(e)).collect();
                let default = labels.pop().expect("a switch has a default edge");
                let cases = inst.args[1..].iter().map(|&case| self.body[case].imm);
                let mut cases: Vec<(i64, Label)> = cases.zip(labels).collect();
                cases.sort_unstable();
                let value = self.operand(inst.args[0]);
                self.emit(Code::Switch, [value, self.program.switches.len() as u32, 0, 0]);
                self.program.switches.push(Switch { cases, default });
            }
            Opcode::Return => {
                let result = inst.args.first().map_or(0, |&result| self.operand(result));
                self.emit(Code::Return, [result, 0, 0, 0]);
            }
            Opcode::TailCall => self.call(&inst.args, 0, [Code::TailCall, Code::TailCallValue]),
            Opcode::Raise => {
                let exception = self.operand(inst.args[0]);
                self.emit_site(Code::Raise, [exception, 0, 0, 0]);
            }
            _ => self.fault(Fault::Unreachable),
        }
    }

    /// Jumps if the condition is `wanted`.
    fn jump_if(&mut self, condition: Value, wanted: bool, target: Label) {
        let inst = &self.body[condition];
        if self.plan.homes[condition] != Home::Folded {
            let code = if wanted { Code::JumpNeImm } else { Code::JumpEqImm };
            let condition = self.operand(condition);
            self.emit_jump(code, [condition, 0, 0], target);
            return;
        }
        let (left, right) = (self.operand(inst.args[0]), inst.args[1]);
        if inst.op == Opcode::FCmp {
            let is_single = self.body[right].ty == Type::F32;
            let code = if is_single { Code::JumpFloat32 } else { Code::JumpFloat64 };
            let fields = [left, self.operand(right), wanted.into()];
            self.emit_jump(code, fields, target).detail[0] = inst.cond() as u8;
            return;
        }
        let cond = if wanted { inst.cond() } else { inst.cond().negated() };
        if let Some((code, bound)) = self.immediate(right).and_then(|n| against_constant(cond, n)) {
            self.emit_jump(code, [left, bound as u32, 0], target);
            return;
        }
        let right = self.operand(right);
        let (code, a, b) = match cond {
            Cond::Eq => (Code::JumpEq, left, right),
            Cond::Ne => (Code::JumpNe, left, right),
            Cond::Lt => (Code::JumpLt, left, right),
            Cond::Le => (Code::JumpLe, left, right),
            Cond::Gt => (Code::JumpLt, right, left),
            Cond::Ge => (Code::JumpLe, right, left),
            Cond::ULt => (Code::JumpULt, left, right),
            Cond::ULe => (Code::JumpULe, left, right),
            Cond::UGt => (Code::JumpULt, right, left),
            Cond::UGe => (Code::JumpULe, right, left),
        };
        self.emit_jump(code, [a, b, 0], target);
    }

    fn immediate(&self, value: Value) -> Option<i32> {
        self.body.bits_of(value)?.try_into().ok()
    }

    /// The parameter's register and the argument, for those that are not in place already.
    fn moves(&self, edge: &Edge) -> impl Iterator<Item = (Reg, Value)> {
        let params = self.body[edge.target].params.iter();
        let registers = params.map(|&param| self.home(param).expect("a parameter has a register"));
        registers.zip(edge.args.iter().copied()).filter(|&(to, arg)| self.home(arg) != Some(to))
    }

    fn has_moves(&self, edge: &Edge) -> bool {
        self.moves(edge).next().is_some()
    }

    fn edge_label(&mut self, edge: &'a Edge) -> Label {
        if self.has_moves(edge) { self.detour(Detour::Edge(edge)) } else { edge.target.as_u32() }
    }

    /// Makes an edge's moves as if all at once, and goes to its target.
    fn follow(&mut self, edge: &Edge, next: Option<Block>) {
        let moves: Vec<(Reg, Value)> = self.moves(edge).collect();
        let mut sources: FxHashMap<Reg, Reg> = FxHashMap::default();
        let mut readers: FxHashMap<Reg, u32> = FxHashMap::default();
        for (to, from) in moves.iter().filter_map(|&(to, arg)| Some((to, self.home(arg)?))) {
            sources.insert(to, from);
            *readers.entry(from).or_default() += 1;
        }
        // A register that no move still reads can be written, which may free its own source.
        for &(mut to, _) in &moves {
            while readers.get(&to).is_none_or(|&count| count == 0)
                && let Some(from) = sources.remove(&to)
            {
                self.copy(to, from);
                readers.entry(from).and_modify(|count| *count -= 1);
                to = from;
            }
        }
        // Only cycles are left.
        let saved = self.scratch();
        for &(start, _) in &moves {
            let mut to = start;
            if sources.contains_key(&start) {
                self.copy(saved, start);
            }
            while let Some(from) = sources.remove(&to) {
                self.copy(to, if from == start { saved } else { from });
                to = from;
            }
        }
        for &(to, arg) in &moves {
            if self.home(arg).is_none() {
                self.constant(to, arg);
            }
        }
        if Some(edge.target) != next {
            self.emit_jump(Code::Jump, [0; 3], edge.target.as_u32());
        }
    }
}

/// The jump that tests `cond` against a constant, and the constant that it needs.
fn against_constant(cond: Cond, constant: i32) -> Option<(Code, i32)> {
    let above = constant.checked_add(1).filter(|&above| above != 0);
    Some(match cond {
        Cond::Eq => (Code::JumpEqImm, constant),
        Cond::Ne => (Code::JumpNeImm, constant),
        Cond::Lt => (Code::JumpLtImm, constant),
        Cond::Le => (Code::JumpLtImm, above?),
        Cond::Gt => (Code::JumpGeImm, above?),
        Cond::Ge => (Code::JumpGeImm, constant),
        Cond::ULt => (Code::JumpULtImm, constant),
        Cond::ULe => (Code::JumpULtImm, above?),
        Cond::UGt => (Code::JumpUGeImm, above?),
        Cond::UGe => (Code::JumpUGeImm, constant),
    })
}
