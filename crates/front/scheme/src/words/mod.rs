//! Weeks 1 to 9 to typed IR. Their only values are 64-bit words: a label is a number that stands
//! for its code, and an address is checked against the library's array of words.
//!
//! On the register machine the whole program is one function, with a block for each label and a
//! local for each register. From week 6 each label is a function.

mod expressions;

use std::collections::BTreeMap;

use lectern_ir::{Args, Block, Builder, FuncId, Module, Shape, Type, Value};
use lectern_source::{Scopes, SourceFile};

use crate::entry;
use crate::read::Form;
use crate::weeks::{Feature, Location, REGISTERS, Week, location};
use expressions::Goal;

/// The word for the label with this index. It is no valid address.
fn label_word(index: usize) -> i64 {
    0x40_0000 + 16 * index as i64
}

#[derive(Clone, Copy)]
enum Meaning {
    Label(usize),
    Variable(Value),
    Location(Location),
}

struct Label<'a> {
    params: &'a [Form<'a>],
    body: &'a Form<'a>,
    code: Code,
    /// Whether it is used other than as the target of a call.
    is_value: bool,
}

#[derive(Clone, Copy)]
enum Code {
    Block(Block),
    Function(FuncId),
}

struct Lowerer<'a, 'm> {
    b: Builder<'m>,
    file: &'a SourceFile,
    line: u32,
    scopes: Scopes<Meaning>,
    labels: Vec<Label<'a>>,
    /// The places of the registers.
    registers: Vec<Value>,
    /// On the register machine, the block that jumps on to a word. It takes a line and the word.
    dispatch: Option<Block>,
    /// For each number of arguments, the function that calls a word.
    callers: BTreeMap<usize, FuncId>,
}

/// The program must be valid.
pub(crate) fn lower<'a>(
    program: &'a Form<'a>,
    week: Week,
    file: &'a SourceFile,
    module: &mut Module,
) {
    let (scopes, labels, registers, callers) = Default::default();
    let b = Builder::new(module);
    let mut lowerer =
        Lowerer { b, file, line: 0, scopes, labels, registers, dispatch: None, callers };
    entry::begin(&mut lowerer.b, file);
    let is_machine = week.has(Feature::Registers);
    let body = match program.after("letrec") {
        Some([bindings, body]) => {
            bindings
                .items()
                .iter()
                .for_each(|binding| lowerer.declare(binding.items(), is_machine));
            body
        }
        _ => program,
    };
    let result = if is_machine { lowerer.machine(body, week) } else { lowerer.procedures(body) };
    let newline = lowerer.b.i32(b'\n'.into());
    lowerer.routine("io_write_i64", &[result]);
    lowerer.routine("io_write_char", &[newline]);
    entry::succeed(&mut lowerer.b);
    lowerer.b.end_function();
}

impl<'a> Lowerer<'a, '_> {
    fn routine(&mut self, name: &str, args: &[Value]) -> Value {
        self.b.call(self.b.module.decls.routine(name), args)
    }

    fn word(&mut self, value: i64) -> Value {
        self.b.int(Type::I64, value)
    }

    /// Places the instructions that follow, and gives the line.
    fn locate(&mut self, form: &Form) -> Value {
        let location = self.file.locate_near(form.span, self.line);
        self.line = location.line;
        self.b.locate(location);
        self.b.i32(location.line as i32)
    }

    fn name(&mut self, name: &Form, meaning: Meaning) {
        self.scopes.declare(name.symbol().expect("it was verified").name, meaning);
    }

    fn variable(&mut self, name: &str, value: Value) -> Value {
        let local = self.b.declare_local(name, Shape::I64);
        let word = self.b.plain_type("word");
        self.b.describe(local, word, false);
        let place = self.b.local(self.b.body().id, local);
        self.b.store(place, value);
        place
    }

    fn bind(&mut self, name: &Form, value: Value) {
        let place = self.variable(name.word(), value);
        self.name(name, Meaning::Variable(place));
    }

    fn declare(&mut self, binding: &'a [Form<'a>], is_machine: bool) {
        let (name, lambda) = (&binding[0], binding[1].items());
        let (params, body) = (lambda[1].items(), &lambda[2]);
        let code = if is_machine {
            Code::Block(self.b.new_block())
        } else {
            let function = self.b.module.declare_function(
                name.word(),
                &vec![Type::I64; params.len()],
                Type::I64,
            );
            self.b.module.decls.functions[function].line = self.file.locate(name.span).line;
            Code::Function(function)
        };
        self.name(name, Meaning::Label(self.labels.len()));
        self.labels.push(Label { params, body, code, is_value: false });
    }

    fn body(&mut self, form: &'a Form<'a>, goal: Goal) {
        self.scopes.open();
        let (names, tail) = match form.after("locate").or(form.after("locals")) {
            Some([names, tail]) => (names.items(), tail),
            _ => (&[][..], form),
        };
        for name in names {
            match name.items() {
                [name, place] => self.name(
                    name,
                    Meaning::Location(location(place.word()).expect("it was verified")),
                ),
                _ => {
                    let zero = self.word(0);
                    self.bind(name, zero);
                }
            }
        }
        self.emit(tail, goal);
        self.scopes.close();
    }

    fn register(&self, name: &str) -> Value {
        self.registers[REGISTERS.iter().position(|&known| known == name).expect("it is a register")]
    }

    /// Runs the register machine, and gives the final `rax`.
    fn machine(&mut self, body: &'a Form<'a>, week: Week) -> Value {
        let [dispatch, exit] = [(); 2].map(|()| self.b.new_block());
        let exit_word = label_word(self.labels.len());
        self.dispatch = Some(dispatch);
        for name in REGISTERS {
            let initial = match name {
                "rbp" if week.has(Feature::Procedures) => self.routine("word_open_stack", &[]),
                "r15" if week.has(Feature::Procedures) => self.word(exit_word),
                _ => self.word(0),
            };
            let place = self.variable(name, initial);
            self.registers.push(place);
        }
        self.body(body, if week.has(Feature::Procedures) { Goal::Tail } else { Goal::Next(exit) });
        for index in 0..self.labels.len() {
            if let Label { code: Code::Block(block), body, .. } = self.labels[index] {
                self.b.switch_to(block);
                self.body(body, Goal::Tail);
            }
        }
        self.b.switch_to(dispatch);
        let [line, word] = [Type::I32, Type::I64].map(|ty| self.b.add_param(dispatch, ty));
        self.switch_on_label(line, word, &[], Some((exit_word, exit)));
        self.b.switch_to(exit);
        self.b.load(self.register("rax"))
    }

    /// Writes the procedures, and gives the value of the body.
    fn procedures(&mut self, body: &'a Form<'a>) -> Value {
        let function = self.b.module.declare_function("program", &[], Type::I64);
        self.b.module.decls.functions[function].line = self.file.locate(body.span).line;
        self.labels.push(Label {
            params: &[],
            body,
            code: Code::Function(function),
            is_value: false,
        });
        for index in 0..self.labels.len() {
            if let Label { code: Code::Function(function), params, body, .. } = self.labels[index] {
                let values = self.b.begin_function(function);
                self.scopes.open();
                params.iter().zip(values).for_each(|(name, value)| self.bind(name, value));
                let word = self.b.plain_type("word");
                self.b.begin_body(word);
                self.body(body, Goal::Tail);
                self.scopes.close();
                self.b.end_function();
            }
        }
        for caller in std::mem::take(&mut self.callers).into_values() {
            let params = self.b.begin_function(caller);
            self.switch_on_label(params[0], params[1], &params[2..], None);
            self.b.end_function();
        }
        self.b.call(function, &[])
    }

    /// Goes to the label that a word stands for.
    fn switch_on_label(
        &mut self,
        line: Value,
        word: Value,
        arguments: &[Value],
        exit: Option<(i64, Block)>,
    ) {
        let targets: Vec<usize> =
            (0..self.labels.len()).filter(|&index| self.labels[index].is_value).collect();
        let cases: Vec<(i64, Block)> = targets
            .iter()
            .map(|&index| (label_word(index), self.b.new_block()))
            .chain(exit)
            .collect();
        let wild = self.b.new_block();
        self.b.switch(word, &cases, wild);
        for (&index, &(_, block)) in targets.iter().zip(&cases) {
            self.b.switch_to(block);
            self.transfer(index, arguments, true);
        }
        self.b.switch_to(wild);
        self.routine("fail_word_jump", &[line, word]);
        self.b.unreachable();
    }

    /// Jumps to a label or calls it. The course does not check the number of arguments, so spare
    /// ones are dropped and missing ones are zero.
    fn transfer(&mut self, label: usize, arguments: &[Value], is_tail: bool) -> Option<Value> {
        let (zero, Label { code, params, .. }) = (self.word(0), &self.labels[label]);
        match *code {
            Code::Block(block) => {
                self.b.jump(block);
                None
            }
            Code::Function(function) => {
                let args: Args = arguments
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(zero))
                    .take(params.len())
                    .collect();
                self.invoke(function, &args, is_tail)
            }
        }
    }

    fn invoke(&mut self, function: FuncId, args: &[Value], is_tail: bool) -> Option<Value> {
        if !is_tail {
            return Some(self.b.call(function, args));
        }
        let callee = self.b.function(function);
        self.b.tail_call(callee, args);
        None
    }
}
