//! The instructions that stand by themselves, and the assignments that an edge makes.

use lectern_ir::{Block, Edge, Flags, Inst, Opcode, Origin, Pos, ShapeKind, Type, Value};
use lectern_typed::Plan;
use rustc_hash::FxHashMap;

use super::Translator;
use super::tree::{Kind, Statement};
use super::values::operator;
use super::variables::{Scope, Var, Variable};
use crate::adapters::{Adapter, Callee};
use crate::expr::{Expr, Level};

impl Translator<'_> {
    fn finish(&mut self, kind: Kind, pos: Pos) -> Statement {
        Statement { pos, mentions: std::mem::take(&mut self.mentions), ..Statement::new(kind) }
    }

    /// All of a block but its terminator.
    pub(super) fn statements(&mut self, block: Block, out: &mut Vec<Statement>) {
        let (_, insts) = self.body[block].insts.split_last().expect("a block has a terminator");
        for &value in insts {
            if self.trees.plans[value] == Plan::Statement
                && !self.variables.idle.contains(value)
                && let Some(kind) = self.statement(value)
            {
                out.push(self.finish(kind, self.body[value].pos));
            }
        }
    }

    fn statement(&mut self, value: Value) -> Option<Kind> {
        let inst = &self.body[value];
        // The `try` after it does the work.
        if inst.op.has(Flags::CHECKS) && self.prepared.protected.contains(value) {
            return None;
        }
        if let Some(var) = self.variables.of_value[value] {
            let is_same = |this: &Self, operand| this.variables.of_value[operand] == Some(var);
            let rest =
                self.update(inst, is_same).unwrap_or_else(|| format!(" = {}", self.compute(value)));
            return Some(self.assign(var, rest));
        }
        let text = match inst.op {
            Opcode::Caught | Opcode::StackMark => return None,
            Opcode::Store => return Some(self.store(inst.args[0], inst.args[1])),
            Opcode::Copy | Opcode::Clear => self.move_memory(inst)?,
            Opcode::Check => {
                let test = self.test(inst.args[0]).negated();
                let failure = self.body.function_of(inst.args[1]).expect("a failure is a constant");
                let args = self.arguments(&inst.args[1..]).1;
                let then = vec![Statement::new(Kind::Plain(self.writer.failure(failure, args)))];
                return Some(Kind::If { test, then, otherwise: vec![] });
            }
            Opcode::Raise => {
                format!("{} = {}", self.writer.support("rt_exception"), self.value(inst.args[0]))
            }
            Opcode::StackRelease => {
                format!("{}({})", self.writer.support("rt_stack_release"), self.value(inst.args[0]))
            }
            _ => self.discarded(value).text,
        };
        Some(Kind::Plain(text + ";"))
    }

    /// Compilers warn of an unused cast, and of an unused result of their own functions.
    fn discarded(&mut self, value: Value) -> Expr {
        let (inst, text) = (&self.body[value], self.compute(value));
        let callee =
            (inst.op == Opcode::Call).then(|| self.body.function_of(inst.args[0])).flatten();
        let is_host = callee
            .is_some_and(|id| matches!(self.program.decls.functions[id].origin, Origin::Host(_)));
        let is_quiet = inst.ty == Type::Void || !is_host && !text.text.starts_with('(');
        if is_quiet { text } else { text.cast("void") }
    }

    fn assign(&mut self, var: Var, rest: String) -> Kind {
        self.mentions.push(var);
        Kind::Assign(var, rest)
    }

    /// ` += x` or the like, if an operation's left operand `is_target`.
    fn update(&mut self, inst: &Inst, is_target: impl Fn(&Self, Value) -> bool) -> Option<String> {
        use Opcode::*;
        if !matches!(inst.op, Add | Sub | Mul | FAdd | FSub | FMul | FDiv)
            || !is_target(self, inst.args[0])
        {
            return None;
        }
        let (sign, right) = match self.negative_step(inst) {
            _ if inst.ty.is_float() => (operator(inst.op), self.value(inst.args[1])),
            Some(step) => ("-", step),
            None => (operator(inst.op), self.unsigned(inst.args[1])),
        };
        Some(format!(" {sign}= {right}"))
    }

    fn store(&mut self, place: Value, value: Value) -> Kind {
        let (body, types) = (self.body, &self.program.decls.types);
        let Type::Place(shape) = body[place].ty else { unreachable!("a store is to a place") };
        let is_load = |this: &Self, operand: Value| {
            let is_in_place =
                this.inline_op(operand).is_some() || this.variables.idle.contains(operand);
            body[operand].op == Opcode::Load && is_in_place && body[operand].args[0] == place
        };
        let rest = match types[shape] {
            ShapeKind::Scalar(ty) => (self.inline_op(value))
                .and_then(|_| self.update(&body[value], is_load))
                .unwrap_or_else(|| format!(" = {}", self.converted(value, ty))),
            _ if body.bits_of(value).is_some_and(|bits| (0..128).contains(&bits)) => {
                format!(" = {}", self.value(value))
            }
            _ => {
                let (text, narrow) = (self.value(value), self.writer.declare_memory(shape, ""));
                let is_cast =
                    text.level == Level::Prefix && text.text.starts_with(&format!("({narrow})"));
                format!(" = {}", if is_cast { text } else { text.cast(&narrow) })
            }
        };
        if body[place].op == Opcode::Local {
            return self
                .assign(self.variables.of_local[body[place].handle()].expect("it is used"), rest);
        }
        Kind::Plain(format!("{}{rest};", self.written(place)))
    }

    /// A place as the left of an assignment, which does not read the variable that it lies in.
    fn written(&mut self, place: Value) -> Expr {
        let (object, mut root) = (self.object(place), place);
        while let Some(Opcode::Field | Opcode::Element | Opcode::View) = self.inline_op(root) {
            root = self.body[root].args[0];
        }
        if self.body[root].op == Opcode::Local {
            let var = self.variables.of_local[self.body[root].handle()].expect("it is used");
            self.variables.all[var].reads -= 1;
        }
        object
    }

    fn move_memory(&mut self, inst: &Inst) -> Option<String> {
        let (types, to, from) = (&self.program.decls.types, inst.args[0], inst.args.get(1));
        if let Some(element) = types.element_of(self.body[to].ty) {
            let mut args: Vec<Expr> = inst.args.iter().map(|&array| self.elements(array)).collect();
            args.extend([self.length(to), self.writer.size_of(element)]);
            return Some(
                Expr::call(&self.writer.support(format!("rt_{}", inst.op.name())), args).text,
            );
        }
        let Type::Place(shape) = self.body[to].ty else { unreachable!("it is a record's place") };
        // An heir of an empty record does not contain it.
        if types.size_of(shape) == 0 {
            return None;
        }
        let size = self.writer.size_of(shape);
        Some(match from {
            Some(&from) => format!("{} = {}", self.written(to), self.object(from)),
            None => {
                self.writer.support("rt_memory");
                format!("memset({}, 0, {size})", self.value(to))
            }
        })
    }

    /// A terminator that has no edges.
    pub(super) fn exit(&mut self, block: Block, out: &mut Vec<Statement>) {
        let (body, insts) = (self.body, &self.body[block].insts);
        let (end, result) =
            (&body[body.terminator(block)], self.program.decls.signature(body.id).result);
        let is_last_call = |inst: Value| self.program.facts.is_last_call(body, &body[inst]);
        let follows_last_call = matches!(insts[..], [.., call, _] if is_last_call(call));
        self.has_exit = true;
        let text = match (end.op, &end.args[..]) {
            (Opcode::Return, []) => "return".to_owned(),
            (Opcode::Return, &[value]) => format!("return {}", self.converted(value, result)),
            (Opcode::Raise, &[exception]) => {
                format!("{}({})", self.writer.support("rt_raise"), self.value(exception))
            }
            (Opcode::TailCall, _) => {
                let (target, args) = self.arguments(&end.args);
                let call = match self.bounces() && self.program.facts.bouncing.contains(&target) {
                    true => Expr::call(&self.writer.adapter(Adapter::Tail(target)), args),
                    false => self.writer.call(Callee::Target(target), args),
                };
                if result != Type::Void {
                    format!(
                        "return {}",
                        self.writer.convert(call, self.writer.signature(target).1, result)
                    )
                } else {
                    out.push(self.finish(Kind::Plain(format!("{call};")), end.pos));
                    "return".to_owned()
                }
            }
            _ if follows_last_call => return,
            _ => self.writer.support("rt_unreachable") + "()",
        };
        let pos = if text == "return" { Pos::default() } else { end.pos };
        out.push(self.finish(Kind::Plain(text + ";"), pos));
    }

    /// Gives an edge's arguments to its target's parameters, all as if at once.
    pub(super) fn pass(&mut self, edge: &Edge, out: &mut Vec<Statement>) {
        let mut moves: Vec<(Var, Statement)> = vec![];
        for (&param, &arg) in self.body[edge.target].params.iter().zip(&edge.args) {
            if let Some(var) = self.variables.of_value[param]
                .filter(|&var| Some(var) != self.variables.of_value[arg])
            {
                let rest = format!(" = {}", self.converted(arg, self.body[param].ty));
                moves.push((var, self.finish(Kind::Assign(var, rest), Pos::default())));
            }
        }
        let mut readers: FxHashMap<Var, usize> = FxHashMap::default();
        for (var, statement) in &moves {
            statement
                .mentions
                .iter()
                .filter(|&read| read != var)
                .for_each(|&read| *readers.entry(read).or_default() += 1);
        }
        // A variable that a later move reads gets its value by way of a fresh one, at the end.
        let mut postponed = vec![];
        for (var, mut statement) in moves {
            for read in statement.mentions.iter().filter(|&&read| read != var) {
                *readers.entry(*read).or_default() -= 1;
            }
            let mut target = var;
            if readers.get(&var).is_some_and(|&count| count > 0) {
                let name = format!("rt_next{}", self.variables.all.len());
                let rest = format!(" = {name}");
                let holds = self.variables.all[var].holds;
                target = self.variables.all.push(Variable {
                    name,
                    holds,
                    scope: Scope::Innermost,
                    reads: 1,
                });
                postponed.push(Statement {
                    mentions: vec![var, target],
                    ..Statement::new(Kind::Assign(var, rest))
                });
            }
            if let Kind::Assign(assigned, _) = &mut statement.kind {
                *assigned = target;
            }
            statement.mentions.push(target);
            out.push(statement);
        }
        out.append(&mut postponed);
    }
}
