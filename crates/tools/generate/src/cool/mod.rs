//! COOL: a tree of classes below one that holds a few helpers, and a `main` that calls their methods.
//!
//! Every object has a `digest` of its attributes, and a `hash` into which its methods mix their
//! variables, so a wrong value anywhere is likely to reach the output.

mod expressions;
mod features;
mod methods;
mod mistakes;
mod objects;
mod plan;
mod statements;

use features::*;
use plan::{BASE, Plan, Type};

use crate::Language;
use crate::skeleton::{Code, Context, Generator, Scopes, Variable, values};

pub(crate) const LANGUAGE: Language =
    Language { name: "cool", extension: "cl", features: FEATURES, sets: SETS, write };

struct Cool {
    cx: Context,
    plan: Plan,
    scopes: Scopes<Type>,
    here: Position,
}

#[derive(Clone, Copy, Default)]
struct Position {
    class: usize,
    /// Only methods below this rank may be called.
    rank: usize,
    /// An initialiser makes no object but a `Base`, lest `new` never end.
    in_initialiser: bool,
    /// How many loops and blocks are around it.
    loops: usize,
    blocks: usize,
}

impl Generator for Cool {
    fn context(&mut self) -> &mut Context {
        &mut self.cx
    }
}

fn write(mut cx: Context) -> Context {
    let plan = Plan::new(&mut cx);
    let mut cool = Cool { cx, plan, scopes: Scopes::new(), here: Position::default() };
    cool.cx.text.line(format!("-- {}", cool.cx.command));
    (0..cool.plan.classes.len()).for_each(|class| cool.class(class));
    cool.cx
}

impl Cool {
    fn class(&mut self, class: usize) {
        let ancestors = self.plan.classes[class].ancestors.clone();
        let parent = ancestors.get(1).map_or("IO", |&parent| &self.plan.classes[parent].name);
        self.cx.text.line("");
        self.cx.text.open(format!("class {} inherits {parent} {{", self.plan.classes[class].name));
        self.scopes.open();
        for &ancestor in ancestors.iter().rev() {
            for attribute in &self.plan.classes[ancestor].attributes {
                self.scopes.declare(attribute.clone());
            }
        }
        self.here = Position { class, in_initialiser: true, ..Position::default() };
        for Variable { name, ty, .. } in self.plan.classes[class].attributes.clone() {
            self.cx.refuel(plan::COSTS[0]);
            let may_start = !matches!(ty, Type::Maybe(class) if class != BASE);
            let has_start = may_start && self.cx.dice.chance(75);
            let start = has_start.then(|| format!(" <- {}", self.value(ty, 1)));
            self.cx.text.line(format!(
                "{name} : {}{};",
                self.plan.name(ty),
                start.unwrap_or_default()
            ));
        }
        if class == BASE {
            self.helpers();
        }
        self.digest(class);
        for method in self.plan.classes[class].methods.clone() {
            self.method(class, method);
        }
        if class + 1 == self.plan.classes.len() {
            self.main(class);
        }
        self.scopes.close();
        self.cx.text.close("};");
    }

    fn has_links(&self) -> bool {
        self.cx.has(CLASSES.and(VOID).and(METHODS).and(ATTRIBUTES))
    }

    fn has_hash(&self) -> bool {
        self.cx.has(METHODS.and(ATTRIBUTES))
    }

    fn helpers(&mut self) {
        if self.has_hash() {
            self.cx.text.line("hash : Int;");
            let sum = self.arithmetic(Code::atom("hash * 31"), "+", Code::atom("x"));
            self.cx.text.line(format!("mix(x : Int) : Int {{ hash <- {sum} }};"));
        }
        if self.has_links() {
            let result = if self.cx.has(SELF_TYPE) { "SELF_TYPE" } else { "Base" };
            self.cx.text.line("next : Base;\nnext() : Base { next };");
            self.cx
                .text
                .line(format!("link(rest : Base) : {result} {{ {{ next <- rest; self; }} }};"));
        }
        if self.cx.has(METHODS.and(STRINGS)) {
            self.cx.text.line(
                "clip(s : String) : String { if s.length() < 40 then s else s.substr(9, 20) fi };",
            );
        }
    }

    /// A number that depends on the attributes, but follows no link.
    fn digest(&mut self, class: usize) {
        let attributes = &self.plan.classes[class].attributes;
        if !self.has_digest() || attributes.is_empty() && class != BASE {
            return;
        }
        let start = match self.plan.classes[class].ancestors.get(1) {
            Some(&parent) => format!("self@{}.digest()", self.plan.classes[parent].name),
            None => if self.has_hash() { "hash" } else { "1" }.to_owned(),
        };
        let term = |text: String| self.term(Code::atom(text), attributes.len().min(3) + 1).text;
        let mut sum = term(start);
        for (Variable { name, ty, .. }, factor) in attributes.iter().zip(["3", "7", "11"]) {
            sum += &match ty {
                Type::Int => format!(" + {}", term(format!("{name} * {factor}"))),
                Type::String => format!(" + {name}.length()"),
                Type::Bool => format!(" + if {name} then {factor} else 0 fi"),
                _ => format!(" + if isvoid {name} then 0 else {factor} fi"),
            };
        }
        self.cx.text.line(format!("digest() : Int {{ {sum} }};"));
    }

    fn has_digest(&self) -> bool {
        self.cx.has(METHODS.and(CLASSES))
    }

    fn main(&mut self, class: usize) {
        self.here = Position { class, rank: plan::COSTS.len(), ..Position::default() };
        self.cx.refuel(Context::ALLOWANCE);
        self.cx.text.open("main() : Object {");
        self.scopes.open();
        let count = self.cx.dice.between(3, 6) as usize;
        for index in 0..count {
            let binding = self.input().unwrap_or_else(|| self.binding());
            let before = if index == 0 { "let" } else { "   " };
            self.cx
                .text
                .line(format!("{before} {binding}{}", if index + 1 < count { "," } else { "" }));
        }
        self.cx.text.open("in {");
        for method in 0..self.plan.methods.len() {
            self.cx.refuel(Context::ALLOWANCE);
            if self.plan.methods[method].rank > 0 {
                self.report_call(method);
            }
        }
        let least = self.cx.lines() + self.cx.size.min(150) / 10;
        while self.cx.lines() < least || self.cx.lines() + self.scopes.count() + 4 < self.cx.size {
            self.cx.refuel(Context::ALLOWANCE);
            self.statement();
        }
        self.cx.last_chance();
        self.offer_mistakes(mistakes::MISTAKES);
        for variable in self.scopes.in_sight() {
            self.report(&variable.name, &variable.name, variable.ty);
        }
        if self.has_hash() {
            self.report("hash", "hash", Type::Int);
        }
        self.scopes.close();
        self.cx.text.close("}");
        self.cx.text.close("};");
    }

    /// A binding to a value that the optimizer cannot know.
    fn input(&mut self) -> Option<String> {
        if !self.cx.sometimes(INPUT, 40) {
            return None;
        }
        let (ty, method, line) = match self.cx.sometimes(STRINGS, 25) {
            true => (Type::String, "in_string", values::word(&mut self.cx.dice).to_owned()),
            false => (Type::Int, "in_int", values::integer(&mut self.cx.dice, 31).to_string()),
        };
        self.cx.input += &(line + "\n");
        let name = self.cx.names.noun();
        self.scopes.declare(Variable::new(&name, ty));
        Some(format!("{name} : {} <- {method}()", self.plan.name(ty)))
    }
}
