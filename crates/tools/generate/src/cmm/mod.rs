//! C--: structs, globals, functions, and a `main` that calls whatever nothing else has.
//!
//! Each function folds its variables into a local `hash` as they go out of scope, and hands that
//! on, so a wrong value anywhere is likely to reach the output.

mod declarations;
mod expressions;
mod features;
mod functions;
mod loops;
mod mistakes;
mod places;
mod statements;
mod types;

use features::*;
use functions::Function;
use types::{Type, Types};

use crate::Language;
use crate::skeleton::{Context, Generator, Scopes, Variable, values};

pub(crate) const LANGUAGE: Language =
    Language { name: "cmm", extension: "cmm", features: FEATURES, sets: SETS, write };

/// Gives C++ and C-- the same view of a floating value, which they print differently.
const DIGEST: &str = "\
int digest(double x) {
    if (x - x != 0) return x > 0 ? 1 : x < 0 ? 2 : 3;
    int scale = 0;
    for (; x > 1024 || x < -1024; scale++) x /= 1024;
    for (; x != 0 && x < 1 && x > -1; scale--) x *= 1024;
    return (long) (x * 4503599627370496L) % 1000000007 + scale;
}
";

struct Cmm {
    cx: Context,
    scopes: Scopes<Type>,
    types: Types,
    /// Those in sight.
    functions: Vec<Function>,
    has_digest: bool,
    here: Position,
}

/// Where in a function the next statement goes.
#[derive(Clone, Copy, Default)]
struct Position {
    result: Option<Type>,
    /// No output, and no change outside the function.
    is_pure: bool,
    /// No side effect inside the expression being written.
    is_calm: bool,
    may_return: bool,
    in_loop: bool,
    /// How many loops, blocks and functions are around it.
    loops: usize,
    blocks: usize,
    functions: usize,
    /// The line from which only simple statements are begun.
    end: usize,
}

impl Generator for Cmm {
    fn context(&mut self) -> &mut Context {
        &mut self.cx
    }
}

fn write(mut cx: Context) -> Context {
    let types = Types::new(&mut cx);
    let may_digest = cx.favours(WIDE.and(EXTRAS).and(FUNCTIONS).and(FOR).and(IF));
    let has_digest = types.has_floating() && (may_digest || !cx.has(DIALECT));
    let (scopes, here) = (Scopes::new(), Position::default());
    let mut cmm = Cmm { cx, scopes, types, functions: vec![], has_digest, here };
    cmm.program();
    cmm.cx
}

impl Cmm {
    fn program(&mut self) {
        if self.cx.has(COMMENTS) {
            self.cx.text.line(format!("// {}\n", self.cx.command));
        }
        self.types.define(&mut self.cx.text);
        let globals = self.globals();
        if self.has_digest {
            self.cx.text.line(DIGEST);
        }
        if self.cx.has(FUNCTIONS) {
            // Leave room in `main` for a call of each.
            let share = self.cx.dice.pick(&[30, 60, 70, 75]);
            while self.cx.lines() + 2 * self.functions.len() < self.cx.size * share / 100 {
                self.function();
            }
        }
        self.main(&globals);
    }

    fn globals(&mut self) -> Vec<Variable<Type>> {
        if !self.cx.has(GLOBALS) {
            return vec![];
        }
        self.cx.text.line("int checksum;");
        for _ in 0..=self.cx.dice.below(3 + self.cx.size.min(400) / 25) {
            self.global();
        }
        self.cx.text.line("");
        self.scopes.innermost()
    }

    fn main(&mut self, globals: &[Variable<Type>]) {
        self.here = Position { end: self.cx.size, ..Position::default() };
        self.cx.text.open("int main(string argv[]) {");
        self.scopes.open();
        self.declare_hash();
        self.read_input(globals);
        for global in globals {
            self.fill(global);
        }
        for index in 0..self.functions.len() {
            if !self.functions[index].is_called {
                self.call_from_main(index);
            }
        }
        loop {
            self.cx.refuel(Context::ALLOWANCE);
            self.statement();
            // Leave room to print the variables.
            if self.cx.lines() + self.scopes.count() + 4 >= self.cx.size {
                break;
            }
        }
        self.cx.last_chance();
        self.offer_mistakes(mistakes::MISTAKES);
        for variable in self.scopes.in_sight() {
            self.report(&variable);
        }
        if self.has_hash() {
            self.cx.text.line("cout << \"hash \" << hash << endl;");
        }
        if self.cx.has(GLOBALS) {
            self.cx.text.line("cout << \"checksum \" << checksum << endl;");
        }
        self.cx.text.line("return 0;");
        self.cx.text.close("}");
    }

    /// Values that the optimizer cannot know.
    fn read_input(&mut self, globals: &[Variable<Type>]) {
        if !self.cx.has(INPUT) {
            return;
        }
        let mut targets: Vec<_> = globals.iter().filter(|g| g.writable).cloned().collect();
        for _ in 0..self.cx.dice.between(2, 4) {
            let ty = self.types.number(&mut self.cx.dice);
            let variable = Variable::new(&self.cx.names.noun(), ty);
            self.cx.text.line(format!("{} = 0;", self.types.declarator(ty, &variable.name)));
            self.scopes.declare(variable.clone());
            targets.push(variable);
        }
        let mut line = String::from("cin");
        for Variable { name, ty, .. } in targets {
            let value = match ty {
                Type::Int | Type::Long => values::integer(&mut self.cx.dice, ty.bits()).to_string(),
                Type::Float | Type::Double => values::real(&mut self.cx.dice),
                _ => continue,
            };
            self.cx.input += &(value + "\n");
            line += &format!(" >> {name}");
        }
        self.cx.text.line(line + ";");
    }
}
