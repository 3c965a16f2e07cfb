//! The values, predicates, effects and tails of weeks 1 to 9.

use lectern_ir::{Args, Block, Cond, Edge, Opcode, Type, Value};
use lectern_source::with_stack;

use super::{Lowerer, Meaning, label_word};
use crate::primitives::Prim;
use crate::read::{Datum, Form};
use crate::weeks::{Location, location};

/// Where control goes after a form.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Tail,
    /// To a block that takes the value.
    Join(Block),
    Next(Block),
    Test(Block, Block),
}

impl<'a> Lowerer<'a, '_> {
    /// Ends the block.
    pub(super) fn emit(&mut self, form: &'a Form<'a>, goal: Goal) {
        let (keyword, parts) =
            form.items().split_first().map_or(("", &[][..]), |(head, parts)| (head.word(), parts));
        with_stack(|| match (keyword, parts, goal) {
            ("begin", [effects @ .., last], _) => {
                effects.iter().for_each(|effect| self.effect(effect));
                self.emit(last, goal);
            }
            ("if", [test, arms @ ..], _) => {
                let blocks = [(); 2].map(|()| self.b.new_block());
                self.emit(test, Goal::Test(blocks[0], blocks[1]));
                for (block, arm) in blocks.into_iter().zip(arms) {
                    self.b.switch_to(block);
                    self.emit(arm, goal);
                }
            }
            ("let", [bindings, body], _) => {
                // Names are unique, so none of them hides another from a later value.
                for binding in bindings.items().iter().map(Form::items) {
                    let value = self.value(&binding[1]);
                    self.bind(&binding[0], value);
                }
                self.emit(body, goal);
            }
            ("true", _, Goal::Test(block, _)) | ("false", _, Goal::Test(_, block)) => {
                self.b.jump(block)
            }
            (_, [left, right], Goal::Test(yes, no)) => {
                let (left, right) = (self.value(left), self.value(right));
                self.locate(form);
                let holds = self.b.compare(relation(keyword), left, right);
                self.b.branch(holds, yes, no);
            }
            _ => match (self.operation(form, matches!(goal, Goal::Tail)), goal) {
                (Some(value), Goal::Tail) => self.b.ret(Some(value)),
                (Some(value), Goal::Join(block)) => self.b.jump(Edge::new(block, &[value])),
                (_, Goal::Next(block)) => self.b.jump(block),
                _ => {}
            },
        });
    }

    fn effect(&mut self, form: &'a Form<'a>) {
        if is_control(form) {
            let next = self.b.new_block();
            self.emit(form, Goal::Next(next));
            self.b.switch_to(next);
        } else {
            self.operation(form, false);
        }
    }

    fn value(&mut self, form: &'a Form<'a>) -> Value {
        if !is_control(form) {
            return with_stack(|| self.operation(form, false))
                .expect("it was verified to be a value");
        }
        let join = self.b.new_block();
        self.emit(form, Goal::Join(join));
        self.b.switch_to(join);
        self.b.add_param(join, Type::I64)
    }

    fn meaning(&self, form: &Form) -> Option<Meaning> {
        let symbol = form.symbol()?;
        self.scopes
            .lookup(symbol.name)
            .copied()
            .or_else(|| location(symbol.text).map(Meaning::Location))
    }

    /// None for an effect and for a tail call.
    fn operation(&mut self, form: &'a Form<'a>, is_tail: bool) -> Option<Value> {
        let Some((head, parts)) = form.items().split_first() else { return Some(self.atom(form)) };
        if head.symbol().is_none() || self.meaning(head).is_some() {
            return self.call(form, head, parts, is_tail);
        }
        if let ("set!", [target, value]) = (head.word(), parts) {
            let value = self.value(value);
            self.locate(form);
            self.assign(target, value);
            return None;
        }
        let operands: Args = parts.iter().map(|part| self.value(part)).collect();
        let line = self.locate(form);
        Some(match (head.word(), &operands[..]) {
            ("alloc", &[size]) => self.routine("word_allocate", &[line, size]),
            ("mref" | "mset!", &[base, offset, ref stored @ ..]) => {
                let address = self.b.binary(Opcode::Add, base, offset);
                let routine = if stored.is_empty() { "word_load" } else { "word_store" };
                self.routine(routine, &[&[line, address], stored].concat())
            }
            ("sra", &[word, count]) => {
                let count = self.b.op(Opcode::Trunc, Type::I32, &[count]);
                self.b.binary(Opcode::Sar, word, count)
            }
            ("+", &[left, right]) => self.b.binary(Opcode::Add, left, right),
            ("-", &[left, right]) => self.b.binary(Opcode::Sub, left, right),
            ("*", &[left, right]) => self.b.binary(Opcode::Mul, left, right),
            ("logand", &[left, right]) => self.b.binary(Opcode::And, left, right),
            ("logor", &[left, right]) => self.b.binary(Opcode::Or, left, right),
            _ => return None,
        })
    }

    fn atom(&mut self, form: &Form) -> Value {
        match (form.datum, self.meaning(form)) {
            (_, Some(Meaning::Label(index))) => {
                self.labels[index].is_value = true;
                self.word(label_word(index))
            }
            (_, Some(Meaning::Variable(place))) => self.b.load(place),
            (_, Some(Meaning::Location(Location::Register(index)))) => {
                self.b.load(self.registers[index])
            }
            (_, Some(Meaning::Location(Location::Frame(index)))) => {
                let args = self.frame_word(form, index);
                self.routine("word_load", &args)
            }
            (Datum::Integer(value), None) => self.word(value),
            _ => unreachable!("it was verified"),
        }
    }

    fn assign(&mut self, target: &Form, value: Value) {
        match self.meaning(target) {
            Some(Meaning::Variable(place)) => self.b.store(place, value),
            Some(Meaning::Location(Location::Register(index))) => {
                self.b.store(self.registers[index], value)
            }
            Some(Meaning::Location(Location::Frame(index))) => {
                let [line, address] = self.frame_word(target, index);
                self.routine("word_store", &[line, address, value]);
            }
            _ => unreachable!("it was verified"),
        }
    }

    /// The line and the address of a frame variable.
    fn frame_word(&mut self, form: &Form, index: u32) -> [Value; 2] {
        let (line, offset) = (self.locate(form), self.word(8 * i64::from(index)));
        let base = self.b.load(self.register("rbp"));
        [line, self.b.binary(Opcode::Add, base, offset)]
    }

    fn call(
        &mut self,
        form: &Form,
        head: &'a Form<'a>,
        parts: &'a [Form<'a>],
        is_tail: bool,
    ) -> Option<Value> {
        let target = match self.meaning(head) {
            Some(Meaning::Label(index)) => Ok(index),
            _ => Err(self.value(head)),
        };
        // The list of a jump only names the live locations.
        let operands = if self.dispatch.is_some() { &[] } else { parts };
        let arguments: Args = operands.iter().map(|operand| self.value(operand)).collect();
        let line = self.locate(form);
        match (target, self.dispatch) {
            (Ok(label), _) => self.transfer(label, &arguments, is_tail),
            (Err(word), Some(dispatch)) => {
                self.b.jump(Edge::new(dispatch, &[line, word]));
                None
            }
            (Err(word), None) => {
                let params = [vec![Type::I32], vec![Type::I64; 1 + arguments.len()]].concat();
                let declare = || self.b.module.declare_function("call-word", &params, Type::I64);
                let caller = *self.callers.entry(arguments.len()).or_insert_with(declare);
                self.invoke(caller, &[&[line, word], &arguments[..]].concat(), is_tail)
            }
        }
    }
}

fn is_control(form: &Form) -> bool {
    form.items().first().is_some_and(|head| matches!(head.word(), "begin" | "if" | "let"))
}

fn relation(name: &str) -> Cond {
    let Some((Prim::Compare(cond), _)) = Prim::named(name) else { unreachable!("it was verified") };
    cond
}
