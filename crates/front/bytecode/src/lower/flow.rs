//! A method's body: its blocks, jumps and subroutines, and the traffic with its locals.

use indexmap::IndexMap;
use lectern_classfile::Opcode::{self as Jvm, *};
use lectern_classfile::descriptor::Signature;
use lectern_classfile::{Code, Instruction, Item, Kind, Label, Operand};
use lectern_ir::{Block, Cond, Edge, Opcode, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Lowerer;
use super::frame::View;
use super::handlers::Catches;
use super::locals::Locals;
use super::study::Fact;
use crate::Source;
use crate::program::MethodId;
use crate::survey::Link;

/// In the order of `ifeq` and the five after it, as of `if_icmpeq` and those after it.
const CONDITIONS: [Cond; 6] = [Cond::Eq, Cond::Ne, Cond::Lt, Cond::Ge, Cond::Gt, Cond::Le];
const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];

/// Instructions are named by their index among the code's items.
pub(super) struct Body<'c> {
    pub code: &'c Code,
    pub links: &'c [Link],
    /// Of each label.
    positions: Vec<usize>,
    /// None at an instruction that control never gets to.
    pub facts: Vec<Option<Fact>>,
    /// Where a jump or a handler leads, with a parameter for each value on the stack.
    pub blocks: FxHashMap<usize, Block>,
    /// The blocks that exceptions go to first.
    pub landings: IndexMap<Catches, Block, FxBuildHasher>,
    pub locals: Locals<'c>,
    /// Only for a debugger.
    pub view: Option<View>,
}

impl Body<'_> {
    pub(super) fn position(&self, label: Label) -> usize {
        self.positions[label.index()]
    }

    pub(super) fn after(&self, at: usize) -> Option<(usize, &Instruction)> {
        self.code.items.iter().enumerate().skip(at + 1).find_map(|(at, item)| match item {
            Item::Instruction(instruction) => Some((at, instruction)),
            _ => None,
        })
    }
}

/// The kind that a load or a store moves.
pub(super) fn moved_kind(opcode: Jvm, general: Jvm, short: Jvm) -> Option<Kind> {
    let index = match (opcode as u8).checked_sub(short as u8) {
        Some(index) => index / 4,
        None => (opcode as u8).checked_sub(general as u8)?,
    };
    KINDS.get(usize::from(index)).copied()
}

impl Lowerer<'_, '_> {
    pub(super) fn method_body(&mut self, method: MethodId, params: &[Value]) {
        let class = self.program.classes[method.0].class.clone();
        let definition = class.whole_method(method.1);
        let code = definition.code.as_ref().expect("a reached method has code");
        (self.here.method, self.here.is_user) = (Some(method), !self.program.is_library(method.0));
        let is_text = matches!(self.program.classes[method.0].source, Some(Source::Jasmin(_)));
        let positions = code.label_positions();
        let locals = Locals::new(code, &positions, is_text);
        let debug = self.b.debug().filter(|_| self.here.is_user);
        let view = debug.map(|debug| View::new(&locals, is_text && debug.is_unoptimized));
        let mut body = Body {
            code,
            links: &self.survey.methods[&method],
            positions,
            facts: vec![None; code.items.len()],
            blocks: FxHashMap::default(),
            landings: IndexMap::default(),
            locals,
            view,
        };
        let signature = Signature::parse(&definition.descriptor).expect("it has been verified");
        let receiver = (!definition.is_static()).then_some(Kind::Reference);
        let (mut slots, mut next) = (vec![], 0);
        for (kind, &param) in
            receiver.into_iter().chain(signature.parameters().map(Kind::of)).zip(params)
        {
            if kind == Kind::Reference {
                body.locals.reference_types.insert(next, self.b.type_of(param));
            }
            slots.push(next);
            body.locals.fixed.insert(next, param);
            next += kind.slots();
        }
        if !self.study(method, &mut body) {
            return;
        }
        self.here.present.extend(receiver.map(|_| params[0]));
        // A parameter's name is on its place. The receiver is better off known not to be null.
        if self.here.is_user {
            body.locals
                .fixed
                .retain(|&slot, _| slot == 0 && receiver.is_some() && body.view.is_none());
        }
        for (&slot, &param) in slots.iter().zip(params) {
            if !body.locals.fixed.contains_key(&slot) {
                self.store_parameter(&mut body.locals, slot, param);
            }
        }
        if self.here.is_user {
            let result = signature.result.and_then(|result| self.source_type(result));
            self.b.begin_body(result);
        }
        self.walk(&mut body, signature.result);
        self.b.set_handler(None);
        body.view.iter().for_each(|view| self.hide_frame(view));
        for (catches, landing) in std::mem::take(&mut body.landings) {
            self.land(landing, &catches);
        }
    }

    fn walk(&mut self, body: &mut Body, result: Option<&str>) {
        let (code, mut is_open, mut fused) = (body.code, true, None);
        let mut is_boundary = vec![false; code.items.len() + 1];
        for label in code.handlers.iter().flat_map(|handler| [handler.start, handler.end]) {
            is_boundary[body.position(label)] = true;
        }
        for (at, item) in code.items.iter().enumerate() {
            let instruction = match item {
                Item::Instruction(instruction) => instruction,
                &Item::Line(line) => {
                    (self.here.line, self.here.site) = (Some(line), None);
                    continue;
                }
                _ => continue,
            };
            if is_boundary[at] {
                let landing = self.landing(body, at);
                self.b.set_handler(landing);
            }
            let Some(fact) = body.facts[at] else { continue };
            if let Some(&block) = body.blocks.get(&at) {
                if is_open {
                    let edge = self.edge(block);
                    self.b.jump(edge);
                }
                self.b.switch_to(block);
                self.here.stack = self.b.body()[block].params.to_vec();
            }
            if let Some(view) = &mut body.view {
                self.show_frame(view, &mut body.locals, at);
            }
            self.locate(instruction.span);
            is_open = instruction.opcode.falls_through();
            let is_tested = |(next, instruction): (usize, &Instruction)| {
                (Ifeq as u8..=Ifle as u8).contains(&(instruction.opcode as u8))
                    && !body.blocks.contains_key(&next)
                    && !body.view.as_ref().is_some_and(|view| view.has_operands)
            };
            match instruction.opcode {
                Lcmp | Fcmpl | Fcmpg | Dcmpl | Dcmpg if body.after(at).is_some_and(is_tested) => {
                    fused = Some(instruction.opcode);
                }
                Return => self.b.ret(None),
                opcode if opcode.is_return() => {
                    let value = self.pop();
                    let value = self.narrowed(value, result.unwrap_or_default());
                    self.ret(value);
                }
                _ if instruction.slot().is_some() => self.access_local(body, instruction, fact),
                _ if instruction.targets().next().is_some() => {
                    self.transfer(body, at, instruction, fused.take());
                }
                _ => {
                    let array = if let Fact::Array(class) = fact { Some(class) } else { None };
                    self.instruction(instruction, body.links[at], array);
                }
            }
        }
    }

    /// To a block, with the stack as its arguments.
    pub(super) fn edge(&mut self, block: Block) -> Edge {
        let params = self.b.body()[block].params.clone();
        let argument = |(at, &param): (usize, &Value)| {
            self.convert(self.here.stack[at], self.b.type_of(param))
        };
        Edge { target: block, args: params.iter().enumerate().map(argument).collect() }
    }

    fn access_local(&mut self, body: &mut Body, instruction: &Instruction, fact: Fact) {
        let slot = instruction.slot().expect("it names a slot");
        match (fact, &instruction.operand, moved_kind(instruction.opcode, Iload, Iload0)) {
            (_, &Operand::Increment { by, .. }, _) => {
                let (old, by) =
                    (self.load_local(&mut body.locals, slot, Kind::Int), self.b.i32(by.into()));
                let new = self.b.binary(Opcode::Add, old, by);
                self.store_local(&mut body.locals, slot, new);
            }
            (Fact::Leaves(subroutine), ..) => {
                let address = self.load_local(&mut body.locals, slot, Kind::Int);
                let resumption = |(at, call): (usize, &Instruction)| {
                    let enters = |label| body.position(label) == subroutine;
                    let is_caller = call.opcode.calls_subroutine() && call.targets().all(enters);
                    Some((at as i64, *body.blocks.get(&body.after(at).filter(|_| is_caller)?.0)?))
                };
                let mut cases: Vec<_> = body.code.instructions().filter_map(resumption).collect();
                match cases.pop() {
                    Some((_, last)) => self.switch(address, &cases, last),
                    None => self.b.unreachable(),
                }
            }
            (Fact::Loads(ty), ..) => {
                let held = self.load_local(&mut body.locals, slot, Kind::Reference);
                let value = self.convert(held, ty);
                self.push(value);
            }
            (.., Some(Kind::Reference)) => {
                let null = self.b.int(Type::Any, 0);
                self.push(null);
            }
            (.., Some(kind)) => {
                let value = self.load_local(&mut body.locals, slot, kind);
                self.push(value);
            }
            (.., None) => {
                let value = self.pop();
                self.store_local(&mut body.locals, slot, value);
            }
        }
    }

    /// `fused` is the comparison just before, which has left its operands on the stack.
    fn transfer(&mut self, body: &Body, at: usize, instruction: &Instruction, fused: Option<Jvm>) {
        let (opcode, block) = (instruction.opcode, |label| body.blocks[&body.position(label)]);
        let target = match &instruction.operand {
            Operand::Switch(switch) => {
                let cases = switch.cases.iter().filter(|&&(_, label)| label != switch.default);
                let cases: Vec<_> = cases.map(|&(key, label)| (key.into(), block(label))).collect();
                let key = self.pop();
                return self.switch(key, &cases, block(switch.default));
            }
            _ => block(instruction.targets().next().expect("it is a jump")),
        };
        if opcode.calls_subroutine() {
            let address = self.b.i32(at as i32);
            self.push(address);
        }
        if !opcode.falls_through() {
            let edge = self.edge(target);
            return self.b.jump(edge);
        }
        let cond = match opcode {
            Ifnull => Cond::Eq,
            Ifnonnull => Cond::Ne,
            _ => CONDITIONS[usize::from(opcode as u8 - Ifeq as u8) % CONDITIONS.len()],
        };
        // A NaN fails every test but `ne`, so where it must pass, the opposite is tested.
        let is_opposite = match fused {
            Some(Fcmpl | Dcmpl) => matches!(cond, Cond::Lt | Cond::Le),
            Some(Fcmpg | Dcmpg) => matches!(cond, Cond::Gt | Cond::Ge),
            _ => false,
        };
        let cond = if is_opposite { cond.negated() } else { cond };
        let condition = if fused.is_some() || (IfIcmpeq as u8..Goto as u8).contains(&(opcode as u8))
        {
            let [left, right] = self.pop_array();
            let ty = self.common_type(self.b.type_of(left), self.b.type_of(right));
            let [left, right] = [left, right].map(|operand| self.convert(operand, ty));
            self.b.compare(cond, left, right)
        } else {
            let value = self.pop();
            self.b.compare_with_zero(cond, value)
        };
        let (taken, next) = (self.edge(target), self.b.new_block());
        match is_opposite {
            true => self.b.branch(condition, next, taken),
            false => self.b.branch(condition, taken, next),
        }
        self.b.switch_to(next);
    }

    /// The IR's switch passes no arguments, so a stack reaches each case by a block of its own.
    fn switch(&mut self, key: Value, cases: &[(i64, Block)], default: Block) {
        if self.here.stack.is_empty() {
            return self.b.switch(key, cases, default);
        }
        let detours: Vec<_> = cases.iter().map(|&(key, _)| (key, self.b.new_block())).collect();
        let last = self.b.new_block();
        self.b.switch(key, &detours, last);
        let pairs = detours.iter().zip(cases).map(|(detour, case)| (detour.1, case.1));
        for (detour, target) in pairs.chain([(last, default)]) {
            self.b.switch_to(detour);
            let edge = self.edge(target);
            self.b.jump(edge);
        }
    }
}
