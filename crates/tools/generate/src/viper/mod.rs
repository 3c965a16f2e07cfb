//! Viper: functions, and a `main` that calls each. With no globals, a function hands on what it
//! computes by its result or by printing it.

mod expressions;
mod features;
mod statements;

use features::*;

use crate::Language;
use crate::skeleton::{Context, Fuel, Generator, Scopes, Variable, values};

pub(crate) const LANGUAGE: Language =
    Language { name: "viper", extension: "vp", features: FEATURES, sets: SETS, write };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Type {
    Int,
    Bool,
    Str,
}

impl Type {
    fn name(self) -> &'static str {
        match self {
            Type::Int => "int",
            Type::Bool => "bool",
            Type::Str => "str",
        }
    }
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Option<Type>,
    /// The first is the depth, if it recurses.
    parameters: Vec<Variable<Type>>,
    /// How many recursive calls it makes.
    branches: u32,
    cost: u64,
}

struct Viper {
    cx: Context,
    scopes: Scopes<Type>,
    functions: Vec<Function>,
    /// The same throughout, since the course's compiler compares strings by their spelling.
    quote: char,
    /// How many blocks are open.
    blocks: usize,
    /// The line from which only simple statements are begun.
    end: usize,
}

impl Generator for Viper {
    fn context(&mut self) -> &mut Context {
        &mut self.cx
    }
}

fn write(mut cx: Context) -> Context {
    cx.text.step = 2;
    cx.text.line(format!("# {}\n", cx.command));
    let quote = cx.dice.pick(&['"', '\'']);
    let mut viper =
        Viper { cx, scopes: Scopes::new(), functions: vec![], quote, blocks: 0, end: 0 };
    let share = if viper.cx.has(FUNCTIONS) { viper.cx.dice.pick(&[40, 70, 80]) } else { 0 };
    while viper.cx.lines() + viper.functions.len() < viper.cx.size * share / 100 {
        viper.function();
    }
    viper.main();
    viper.cx
}

impl Viper {
    fn any_type(&mut self) -> Type {
        self.cx.dice.pick(&[Type::Int, Type::Int, Type::Int, Type::Int, Type::Bool, Type::Str])
    }

    fn main(&mut self) {
        self.cx.text.open("def main(): int {");
        self.end = self.cx.size;
        self.declare_hash();
        for _ in 0..if self.cx.has(INPUT) { self.cx.dice.between(2, 4) } else { 0 } {
            let (name, quote) = (self.cx.names.noun(), self.quote);
            self.cx.text.line(format!("int {name} = input({quote}{name}? {quote});"));
            self.cx.input += &format!("{}\n", values::integer(&mut self.cx.dice, 32));
            self.scopes.declare(Variable::new(&name, Type::Int));
        }
        for function in self.functions.clone() {
            self.cx.refuel(Context::ALLOWANCE);
            let call = self.call(&function, None);
            self.cx.text.line(match function.result {
                Some(_) => format!("println({call});"),
                None => call + ";",
            });
        }
        loop {
            self.cx.refuel(Context::ALLOWANCE);
            self.statement();
            // Leave room to print the variables.
            if self.cx.lines() + self.scopes.count() + 3 >= self.cx.size {
                break;
            }
        }
        self.cx.last_chance();
        self.offer_mistakes(statements::MISTAKES);
        for variable in self.scopes.in_sight() {
            self.cx.text.line(format!("println({});", variable.name));
        }
        if self.has_hash() {
            self.cx.text.line("println(hash);");
        }
        self.cx.text.line("return 0;");
        self.cx.text.close("}");
    }

    fn function(&mut self) {
        let lines = self.cx.dice.pick(&[0, 0, 3, 6, 10, 20, 80]).min(self.cx.size / 4);
        let is_recursive = self.cx.sometimes(RECURSION.and(VARIABLES), 30);
        let (branches, depths) = is_recursive.then(|| self.cx.recursion()).unzip();
        let (branches, mut parameters) = (branches.unwrap_or(0), vec![]);
        if let Some(depths) = depths {
            parameters.push(Variable::bounded("depth", Type::Int, depths));
        }
        for _ in 0..if self.cx.has(VARIABLES) { self.cx.dice.pick(&[0, 1, 2, 2, 3, 10]) } else { 0 }
        {
            parameters.push(Variable::new(&self.cx.names.noun(), self.any_type()));
        }
        let result = self.cx.dice.chance(85).then(|| self.any_type());
        let mut function =
            Function { name: self.cx.names.verb(), result, parameters, branches, cost: 0 };
        let mut partner = function.clone();
        if is_recursive && self.cx.dice.chance(30) {
            partner.name = self.cx.names.verb();
            function.cost = self.define(&partner, &function, lines);
        }
        function.cost += self.define(&function, &partner, lines);
        self.functions.push(function);
    }

    /// Writes the function, whose recursive calls go to `partner`, and gives its cost.
    fn define(&mut self, function: &Function, partner: &Function, lines: usize) -> u64 {
        let allowance = self.cx.dice.pick(&[200, 600, 3000, Context::ALLOWANCE]);
        self.cx.refuel(allowance);
        self.end = self.cx.lines() + lines;
        self.scopes.open();
        let mut formals = vec![];
        for parameter in &function.parameters {
            formals.push(format!("{}: {}", parameter.name, parameter.ty.name()));
            self.scopes.declare(parameter.clone());
        }
        let result = function.result.map_or("void", Type::name);
        self.cx.text.open(format!("def {}({}): {result} {{", function.name, formals.join(", ")));
        if let Some(depths) = function.parameters.first().and_then(|depth| depth.interval) {
            self.cx.fuel.enter_recursion(depths.high, function.branches);
        }
        self.declare_hash();
        for _ in 0..lines {
            if self.cx.lines() < self.end {
                self.statement();
            }
        }
        self.absorb(self.scopes.innermost());
        if function.branches > 0 {
            self.recurse(partner);
        } else if self.has_hash() && (function.result != Some(Type::Int) || lines == 0) {
            // This also shows in which order the calls in an expression are made.
            self.cx.fuel.spend(Fuel::OUTPUT);
            self.cx.text.line("println(hash);");
        }
        if let Some(ty) = function.result {
            // The checker of the first lab takes only literals and arithmetic here.
            let depth = if ty == Type::Int || self.cx.has(LOGIC) { 2 } else { 0 };
            let hash = if ty == Type::Int && self.has_hash() { "hash + " } else { "" };
            let value = self.expression(ty, depth);
            self.cx.text.line(format!("return {hash}{value};"));
        }
        self.scopes.close();
        self.cx.text.close("}\n");
        self.cx.fuel.spent() + 2
    }

    fn recurse(&mut self, callee: &Function) {
        self.cx.text.open("if (depth <= 0) { } else {");
        for _ in 0..callee.branches {
            let call = self.call(callee, Some("depth - 1"));
            self.cx.text.line(match callee.result {
                Some(Type::Int) if self.has_hash() => format!("hash = hash * 31 + {call};"),
                _ => call + ";",
            });
        }
        self.cx.text.close("}");
    }
}
