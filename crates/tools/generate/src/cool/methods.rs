//! Methods' bodies, and calls.

use super::expressions::{ATOM, LOOSE};
use super::features::*;
use super::plan::{BASE, COSTS, Method, SHALLOW, Type};
use super::{Cool, Position};
use crate::skeleton::{Code, Interval, Variable};

impl Cool {
    pub(super) fn method(&mut self, class: usize, index: usize) {
        let method = self.plan.methods[index].clone();
        self.here = Position { class, rank: method.rank, ..Position::default() };
        self.cx.refuel(COSTS[method.rank]);
        self.scopes.open();
        let mut formals = vec![];
        if let Some(depth) = method.depth {
            formals.push("depth : Int".to_owned());
            self.scopes.declare(Variable::bounded("depth", Type::Int, Interval::new(-2, depth)));
            self.cx.fuel.enter_recursion(depth, if depth <= SHALLOW { 2 } else { 1 });
        }
        for &ty in &method.parameters {
            let name = self.cx.names.noun();
            formals.push(format!("{name} : {}", self.plan.name(ty)));
            self.scopes.declare(Variable::new(&name, ty));
        }
        let result = self.plan.name(method.result);
        let head = format!("{}({}) : {result} {{", method.name, formals.join(", "));
        let statements =
            if method.rank == 0 { self.cx.dice.below(5) / 4 } else { self.cx.dice.below(4) };
        if method.rank == 0 && statements == 0 {
            let value = self.value(method.result, 2);
            self.cx.text.line(format!("{head} {value} }};"));
        } else {
            self.cx.text.open(head);
            self.scopes.open();
            let binding = self.cx.dice.chance(50).then(|| format!("let {} in ", self.binding()));
            self.cx.text.open(binding.unwrap_or_default() + "{");
            (0..statements).for_each(|_| self.statement());
            self.mix_variables();
            let value = match method.depth {
                Some(_) => self.recursion(&method),
                None => self.inherited(&method).unwrap_or_else(|| self.value(method.result, 3)),
            };
            self.cx.text.line(format!("{value};"));
            self.cx.text.close("}");
            self.scopes.close();
            self.cx.text.close("};");
        }
        self.scopes.close();
    }

    /// An override's call of the body that it replaces.
    fn inherited(&mut self, method: &Method) -> Option<Code> {
        if self.here.class == method.owner || self.cx.dice.chance(65) {
            return None;
        }
        let parent = self.plan.classes[self.here.class].ancestors[1];
        let call = self.call_text(method, None);
        Some(Code::atom(format!("self@{}.{call}", self.plan.classes[parent].name)))
    }

    /// A base case, and a tail call or a call whose result is accumulated or linked.
    fn recursion(&mut self, method: &Method) -> Code {
        let base = self.value(method.result, 1);
        let again = self.call_again(method);
        let step = match (method.result, self.cx.dice.below(5)) {
            (Type::Int, 0 | 1) if method.depth <= Some(SHALLOW) => {
                let (operator, other) = (self.cx.dice.pick(&["+", "-"]), self.call_again(method));
                self.arithmetic(again, operator, other)
            }
            (Type::Int, 0..=3) => {
                let operator = self.cx.dice.pick(&["+", "+", "-", "*"]);
                let other = self.value(Type::Int, 1);
                match self.cx.dice.chance(70) {
                    true => self.arithmetic(other, operator, again),
                    false => self.arithmetic(again, operator, other),
                }
            }
            (Type::Class(class) | Type::Maybe(class), 0..=3) if self.keeps_class_in_link(class) => {
                Code::atom(format!("{}.link({again})", self.create(class).at(ATOM)))
            }
            _ => again,
        };
        Code::atom(format!("if depth < 1 then {base}\nelse {step} fi"))
    }

    /// Whether `link` on an object of this class gives one.
    pub(super) fn keeps_class_in_link(&self, class: usize) -> bool {
        self.has_links() && (class == BASE || self.cx.has(SELF_TYPE))
    }

    fn call_again(&mut self, method: &Method) -> Code {
        let depth = format!("depth - {}", self.cx.dice.pick(&[1, 1, 1, 2]));
        let call = self.call_text(method, Some(depth));
        if method.result == Type::Own || !self.cx.sometimes(CLASSES, 30) {
            return Code::atom(call);
        }
        Code::atom(format!("{}.{call}", self.value(Type::Class(method.owner), 0).at(ATOM)))
    }

    fn call_text(&mut self, method: &Method, depth: Option<String>) -> String {
        let depth = depth.or_else(|| method.depth.map(|most| self.small(most).at(LOOSE)));
        let nesting = usize::from(method.parameters.len() < 4);
        let rest = method.parameters.iter().map(|&ty| self.value(ty, nesting).at(LOOSE));
        format!("{}({})", method.name, depth.into_iter().chain(rest).collect::<Vec<_>>().join(", "))
    }

    /// A call of some method whose result will do as `wanted`, or of any.
    pub(super) fn call(&mut self, wanted: Option<Type>, depth: usize) -> Option<Code> {
        (0..self.plan.methods.len().min(8)).find_map(|_| {
            let method = self.cx.dice.below(self.plan.methods.len());
            self.call_of(method, wanted, depth)
        })
    }

    fn call_of(&mut self, index: usize, wanted: Option<Type>, depth: usize) -> Option<Code> {
        let method = self.plan.methods[index].clone();
        let is_own = self.plan.inherits(self.here.class, method.owner);
        // `SELF_TYPE` as a result is the receiver's type.
        let receiver = match (method.result, wanted) {
            (Type::Own, Some(Type::Own)) if is_own => Type::Own,
            (Type::Own, Some(Type::Class(class) | Type::Maybe(class))) => {
                self.plan.inherits(class, method.owner).then_some(Type::Class(class))?
            }
            (Type::Own, Some(ty)) if ty != Type::Any => return None,
            (result, Some(ty)) if !self.conforms(result, ty) => return None,
            _ => Type::Class(method.owner),
        };
        if method.rank >= self.here.rank {
            return None;
        }
        self.cx.fuel.buy(COSTS[method.rank])?;
        let call = self.call_text(&method, None);
        if self.conforms(Type::Own, receiver) && (self.cx.dice.chance(50) || !self.cx.has(CLASSES))
        {
            return Some(Code::atom(call));
        }
        let receiver = self.value(receiver, depth.min(1)).at(ATOM);
        let is_static = self.cx.sometimes(CLASSES, 10);
        let class = is_static.then(|| format!("@{}", self.plan.classes[method.owner].name));
        Some(Code::atom(format!("{receiver}{}.{call}", class.unwrap_or_default())))
    }

    /// Calls a method from `main`, and prints the result.
    pub(super) fn report_call(&mut self, index: usize) {
        let Method { name, result, owner, .. } = self.plan.methods[index].clone();
        let ty = if result == Type::Own { Type::Class(owner) } else { result };
        match self.call_of(index, None, 1) {
            Some(call) if matches!(ty, Type::Int | Type::Bool | Type::String) => {
                self.report(&name, &call.at(ATOM), ty);
            }
            Some(call) => {
                let print = self.printing(&name, "it", ty);
                self.cx
                    .text
                    .line(format!("let it : {} <- {call} in\n    {print};", self.plan.name(ty)));
            }
            None => {}
        }
    }
}
