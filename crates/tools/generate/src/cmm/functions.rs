//! Functions and calls. A function calls only earlier ones, whose cost is known, or recurses on a
//! depth that its callers bound.

use super::expressions::{ADD, ASSIGN, MULTIPLY};
use super::features::*;
use super::types::Type;
use super::{Cmm, Position};
use crate::skeleton::{Code, Context, Fuel, Generator, Interval, Variable};

#[derive(Clone)]
pub(super) struct Function {
    pub(super) name: String,
    pub(super) result: Option<Type>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) is_pure: bool,
    pub(super) is_called: bool,
    /// How many recursive calls it makes. If any, its first parameter is the depth.
    branches: u32,
    cost: u64,
}

#[derive(Clone)]
pub(super) struct Parameter {
    variable: Variable<Type>,
    /// An array, or a `T&`.
    is_shared: bool,
}

impl Cmm {
    pub(super) fn function(&mut self) {
        self.here = Position::default();
        let size = self.cx.size;
        let lines = self.cx.dice.pick(&[0, 0, 4, 8, 12, 20, 30, 120]).min(size / 4);
        let mut function = self.signature(lines);
        if function.branches > 0 && self.cx.sometimes(EXTRAS, 25) {
            let partner = Function { name: self.cx.names.verb(), ..function.clone() };
            self.cx.text.line(self.heading(&partner) + ";\n");
            function.cost = self.define(&function, &partner, lines / 2);
            self.cx.text.line("");
            function.cost += self.define(&partner, &function, lines / 2);
        } else {
            function.cost = self.define(&function, &function, lines);
        }
        self.cx.text.line("");
        self.functions.push(function);
    }

    pub(super) fn nested_function(&mut self, (): ()) -> Option<()> {
        (self.has_room() && self.here.functions < 3 && self.cx.fuel.left() > 100).then_some(())?;
        let lines = self.cx.dice.pick(&[0, 3, 6, 10]);
        let mut function = self.signature(lines);
        function.cost = self.define(&function, &function, lines);
        self.functions.push(function);
        self.provide_for(self.functions.len() - 1);
        self.call_alone(self.functions.len() - 1);
        Some(())
    }

    fn signature(&mut self, lines: usize) -> Function {
        let is_pure = self.here.is_pure || self.cx.dice.chance(if lines == 0 { 70 } else { 30 });
        let has_result = is_pure || self.cx.dice.chance(70);
        let result = has_result.then(|| self.types.value(&mut self.cx.dice));
        let is_recursive = lines > 0 && self.cx.sometimes(RECURSION, 30);
        let (branches, depths) = is_recursive.then(|| self.cx.recursion()).unzip();
        let (branches, mut parameters) = (branches.unwrap_or(0), vec![]);
        if let Some(depths) = depths {
            let name = format!("depth{}", "_".repeat(self.here.functions));
            let variable = Variable::bounded(&name, Type::Int, depths);
            parameters.push(Parameter { variable, is_shared: false });
        }
        for _ in 0..self.cx.dice.pick(&[0, 1, 1, 2, 2, 2, 3, 3, 4, 9]) {
            parameters.push(self.parameter(is_pure));
        }
        let name = self.cx.names.verb();
        Function { name, result, parameters, is_pure, is_called: false, branches, cost: 0 }
    }

    fn parameter(&mut self, is_pure: bool) -> Parameter {
        let name = self.cx.names.noun();
        let mut ty = self.types.any(&mut self.cx.dice, 35);
        if ty.is_array() && !self.cx.has(ARRAY_PARAMETERS) {
            ty = Type::Int;
        }
        let is_shared = ty.is_array() || !is_pure && self.cx.sometimes(REFERENCES, 35);
        let variable = if is_shared && is_pure {
            Variable::read_only(&name, ty)
        } else if ty == Type::Int && !is_shared && self.cx.sometimes(FOR, 25) {
            Variable::bounded(&name, ty, Interval::new(0, self.some_length()))
        } else {
            Variable::new(&name, ty)
        };
        Parameter { variable, is_shared }
    }

    fn heading(&self, function: &Function) -> String {
        let declare =
            |Parameter { variable: Variable { name, ty, .. }, is_shared }: &Parameter| match self
                .types
                .array(*ty)
            {
                Some((element, _)) => self.types.declarator(element, &format!("{name}[]")),
                None if *is_shared => format!("{}& {name}", self.types.name(*ty)),
                None => self.types.declarator(*ty, name),
            };
        let parameters: Vec<_> = function.parameters.iter().map(declare).collect();
        let result = function.result.map_or("void", |ty| self.types.name(ty));
        format!("{result} {}({})", function.name, parameters.join(", "))
    }

    /// Writes the function, whose recursive calls go to `partner`, and gives its cost.
    fn define(&mut self, function: &Function, partner: &Function, lines: usize) -> u64 {
        let allowance = self.cx.dice.pick(&[100, 600, 3000, Context::ALLOWANCE]);
        let allowance = if self.here.blocks > 0 { self.cx.fuel.left() / 2 } else { allowance };
        let (outer, fuel) = (self.here, self.cx.refuel(allowance.min(Context::ALLOWANCE)));
        let known = self.functions.len();
        self.here = Position {
            result: function.result,
            is_pure: function.is_pure,
            is_calm: false,
            may_return: true,
            in_loop: false,
            functions: outer.functions + 1,
            end: self.cx.lines() + lines,
            ..outer
        };
        self.cx.text.open(self.heading(function) + " {");
        self.scopes.open();
        if function.is_pure {
            self.scopes.seal();
        }
        for parameter in &function.parameters {
            self.cx.fuel.spend(1);
            self.scopes.declare(parameter.variable.clone());
        }
        if lines == 0 {
            self.small_body();
        } else {
            self.body(function, partner);
        }
        self.scopes.close();
        self.cx.text.close("}");
        self.functions.truncate(known);
        self.here = outer;
        std::mem::replace(&mut self.cx.fuel, fuel).spent() + 2
    }

    /// A line or two, to be inlined, or to show by its output whether and when it is called.
    fn small_body(&mut self) {
        if !self.here.is_pure {
            let value = self.value(Type::Int);
            match self.target(Type::Int) {
                Some(target) if self.cx.has(GLOBALS) => {
                    self.cx.text.line(format!("{target} += {value};"));
                }
                _ => {
                    self.cx.fuel.spend(Fuel::OUTPUT);
                    self.cx.text.line(format!("cout << {} << endl;", value.at(ADD)));
                }
            }
        }
        if let Some(ty) = self.here.result {
            let value = self.convertible(ty);
            self.cx.text.line(format!("return {value};"));
        }
    }

    fn body(&mut self, function: &Function, partner: &Function) {
        if function.branches > 0 {
            let Variable { name, interval, .. } = &function.parameters[0].variable;
            let depth = interval.map_or(0, |interval| interval.high);
            self.cx.fuel.enter_recursion(depth, function.branches);
            let value = function.result.map(|ty| format!(" {}", self.expression(ty, 1)));
            self.cx.text.line(format!("if ({name} <= 0) return{};", value.unwrap_or_default()));
        }
        self.declare_hash();
        // The count ends it where nothing is allowed, and so nothing is written.
        for _ in self.cx.lines()..=self.here.end.max(self.cx.lines()) {
            self.statement();
            if self.cx.lines() >= self.here.end {
                break;
            }
        }
        let ends_in_call = function.branches > 0 && self.cx.dice.chance(65);
        for _ in u32::from(ends_in_call)..function.branches {
            if let Some(call) = self.recursive_call(partner) {
                self.keep_result(function.result, &call);
            }
        }
        self.absorb(&self.scopes.innermost());
        self.hand_on_hash();
        let last = ends_in_call.then(|| self.recursive_call(partner)).flatten();
        let line = match (last, function.result) {
            (None, _) => self.return_statement(),
            (Some(call), None) => call + ";",
            (Some(call), Some(ty)) if ty.is_integer() && self.has_hash() => {
                let prefix = self.cx.dice.pick(&["", "hash + ", "hash + ", "(2 * hash + 1) * "]);
                format!("return {prefix}{call};")
            }
            (Some(call), Some(_)) => format!("return {call};"),
        };
        self.cx.text.line(line);
    }

    /// Lets a function's `hash` out, where its result cannot carry it.
    fn hand_on_hash(&mut self) {
        if !self.has_hash() || self.here.is_pure {
            return;
        }
        if self.cx.has(GLOBALS) {
            self.cx.text.line("checksum = checksum * 31 + hash;");
        } else if !self.here.result.is_some_and(Type::is_integer) {
            self.cx.fuel.spend(Fuel::OUTPUT);
            self.cx.text.line("cout << hash << endl;");
        }
    }

    pub(super) fn return_statement(&mut self) -> String {
        let Some(ty) = self.here.result else { return "return;".into() };
        let value = self.value(ty);
        let value = match ty {
            _ if !self.has_hash() => value,
            Type::Int | Type::Long => Code::atom("hash").infix("+", ADD, &value),
            Type::Bool => Code::atom(format!("hash % 2 == 0 != {}", value.at(MULTIPLY))),
            Type::Float | Type::Double => value.infix("+", ADD, &Code::new(MULTIPLY, "hash % 100")),
            _ => value,
        };
        format!("return {value};")
    }

    fn recursive_call(&mut self, callee: &Function) -> Option<String> {
        let mut arguments = vec![format!("{} - 1", callee.parameters[0].variable.name)];
        for parameter in &callee.parameters[1..] {
            arguments.push(self.argument(parameter, 1)?);
        }
        Some(format!("{}({})", callee.name, arguments.join(", ")))
    }

    fn argument(&mut self, parameter: &Parameter, depth: u32) -> Option<String> {
        let Variable { ty, writable, interval, .. } = parameter.variable;
        match interval {
            Some(bounds) => Some(self.within(bounds).text),
            None if parameter.is_shared && writable => self.target(ty),
            None if parameter.is_shared => self.place(ty),
            None => Some(self.expression(ty, depth).at(ASSIGN)),
        }
    }

    /// The index of an affordable function that may be called from here.
    pub(super) fn callee(&mut self, fits: impl Fn(&Function) -> bool) -> Option<usize> {
        let (left, is_pure) = (self.cx.fuel.left(), self.here.is_pure);
        let newest = self.functions.iter().enumerate().rev().take(Self::CALLABLE);
        let allowed = newest.filter(|(_, f)| f.cost <= left && (f.is_pure || !is_pure) && fits(f));
        self.cx.dice.among(allowed).map(|(index, _)| index)
    }

    pub(super) fn call(&mut self, index: usize, depth: u32) -> Option<String> {
        let Function { name, parameters, cost, .. } = self.functions[index].clone();
        self.cx.fuel.buy(cost)?;
        let depth = if parameters.len() > 3 { 0 } else { depth.min(1) };
        let arguments: Option<Vec<_>> =
            parameters.iter().map(|p| self.argument(p, depth)).collect();
        let call = format!("{name}({})", arguments?.join(", "));
        self.functions[index].is_called = true;
        Some(call)
    }

    pub(super) fn call_statement(&mut self, (): ()) -> Option<()> {
        let callee = self.callee(|_| true)?;
        self.call_alone(callee)
    }

    /// A call that is a statement's only side effect.
    fn call_alone(&mut self, index: usize) -> Option<()> {
        let call = self.call(index, 1)?;
        self.keep_result(self.functions[index].result, &call);
        Some(())
    }

    fn keep_result(&mut self, result: Option<Type>, call: &str) {
        let Some(ty) = result else { return self.cx.text.line(format!("{call};")) };
        let name = self.cx.names.noun();
        self.cx.text.line(format!("{} = {call};", self.types.declarator(ty, &name)));
        self.scopes.declare(Variable::new(&name, ty));
    }

    /// Declares the variables that a call of it needs to share.
    fn provide_for(&mut self, index: usize) {
        for Parameter { variable, is_shared } in self.functions[index].parameters.clone() {
            while is_shared && self.target(variable.ty).is_none() {
                self.declare(variable.ty);
            }
        }
    }

    /// Calls it whatever it costs.
    pub(super) fn call_from_main(&mut self, index: usize) {
        self.cx.refuel(Context::ALLOWANCE);
        self.provide_for(index);
        self.cx.refuel(Context::ALLOWANCE + self.functions[index].cost);
        self.call_alone(index);
    }
}
