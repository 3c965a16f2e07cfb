//! Subprograms, packages and calls. A subprogram calls only earlier ones, whose cost is known, or
//! recurses on a depth that its callers bound.

use super::declarations::HASH;
use super::features::*;
use super::integers::Number;
use super::types::Type;
use super::{Ada, Position};
use crate::skeleton::{Code, Context, Fuel, Generator, Names, Variable};

#[derive(Clone)]
pub(super) struct Subprogram {
    /// The name of its package and a dot, if it is called from outside one.
    pub(super) prefix: String,
    pub(super) name: String,
    pub(super) result: Option<Type>,
    pub(super) parameters: Vec<(Variable<Type>, Mode)>,
    is_pure: bool,
    may_raise: bool,
    pub(super) is_called: bool,
    /// How many recursive calls it makes. If any, its first parameter is the depth.
    branches: u32,
    /// About how long its body is to be.
    lines: usize,
    cost: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    In,
    InOut,
    Out,
}

/// An actual parameter that goes by way of a variable which the callee cannot otherwise reach.
struct Spare {
    name: String,
    ty: Type,
    actual: String,
    mode: Mode,
}

impl Ada {
    pub(super) fn overloads(&mut self) {
        for ty in [Type::INTEGER, Type::Boolean, Type::Float] {
            if ty != Type::Float || self.cx.has(FLOATS) {
                let name = self.types.name(ty);
                let output = self.output(&name, &Code::atom("X"), ty);
                self.cx
                    .text
                    .line(format!("procedure Show (X : {name}) is begin {output} end Show;"));
            }
        }
        self.cx.text.line(
            "function Unit return Integer is begin return 1; end Unit;\n\
             function Unit return Boolean is begin return True; end Unit;\n\
             function \"+\" (Keep : Boolean; X : Integer) return Integer is\n\
             begin\n   if Keep then return X; else return 0; end if;\nend \"+\";\n",
        );
        self.has_overloads = true;
    }

    /// A few subprograms, and a variable that only they can see.
    pub(super) fn package(&mut self) {
        let name = self.cx.names.title();
        let count = self.cx.dice.between(1, 3);
        let members: Vec<_> = (0..count).map(|_| self.signature()).collect();
        self.cx.text.open(format!("package {name} is"));
        if !self.is_core {
            self.cx.text.line("use Common;");
        }
        for member in &members {
            self.cx.text.line(self.heading(member) + ";");
        }
        self.cx.text.close(format!("end {name};\n"));
        self.cx.text.open(format!("package body {name} is"));
        let state = Variable::new(&self.cx.names.title(), Type::INTEGER);
        self.cx.text.line(format!("{} : Integer;\n", state.name));
        self.scopes.open();
        self.scopes.declare(state.clone());
        for mut member in members {
            member.prefix = format!("{name}.");
            member.cost = self.define(&member, &member);
            self.subprograms.push(member);
        }
        self.scopes.close();
        self.cx.text.reopen("begin");
        self.initialise(&[state]);
        self.cx.text.close(format!("end {name};\n"));
    }

    pub(super) fn subprogram(&mut self) {
        let mut subprogram = self.signature();
        let mut partner = subprogram.clone();
        if subprogram.branches > 0 && self.cx.dice.chance(25) {
            partner.name = Names::capitalized(&self.cx.names.verb());
            self.cx.text.line(self.heading(&subprogram) + ";\n");
            subprogram.cost = self.define(&partner, &subprogram);
        }
        subprogram.cost += self.define(&subprogram, &partner);
        self.subprograms.push(subprogram);
    }

    /// Declares up to so many variables, and perhaps a subprogram. Gives what is still unset.
    pub(super) fn declarative_part(&mut self, most: i64) -> Vec<Variable<Type>> {
        if !self.cx.has(VARIABLES) {
            return vec![];
        }
        if self.cx.sometimes(INITIAL_VALUES.and(OPERATORS), 25) {
            self.declare_bounded();
        }
        let mut types = vec![];
        for _ in 0..self.cx.dice.between(1, most) {
            let ty = self.types.any(&mut self.cx.dice, 20);
            types.push(if self.types.size(ty) <= self.cx.fuel.left() { ty } else { Type::INTEGER });
        }
        let unset = self.declare(&types);
        let has_room = self.has_room() && self.here.subprograms < 3 && self.cx.fuel.left() > 200;
        if has_room && self.cx.sometimes(SUBPROGRAMS, 25) {
            self.subprogram();
        }
        unset
    }

    fn signature(&mut self) -> Subprogram {
        let is_nested = self.here.end > 0;
        let lines = self.cx.dice.pick(&[0, 0, 6, 10, 14, 20, 30, 120]);
        let lines = lines.min(if is_nested { 10 } else { self.cx.size / 8 });
        let is_pure = self.here.is_pure || self.cx.dice.chance(35);
        let is_function = self.has_hash() && (is_pure || self.cx.dice.chance(30));
        let result = is_function.then(|| self.types.any(&mut self.cx.dice, 12));
        let is_recursive = lines > 0 && self.cx.sometimes(RECURSION, 30);
        let (branches, depths) = is_recursive.then(|| self.cx.recursion()).unzip();
        let (branches, mut parameters) = (branches.unwrap_or(0), vec![]);
        if let Some(depths) = depths {
            let name = format!("Depth{}", "_Below".repeat(self.here.subprograms));
            let variable = Variable::bounded(&name, Type::INTEGER, depths);
            parameters.push((variable, Mode::In));
        }
        for _ in 0..self.cx.dice.pick(&[0, 1, 1, 2, 2, 2, 3, 3, 4, 9]) {
            let parameter = self.parameter(is_pure, is_function, &parameters);
            parameters.push(parameter);
        }
        Subprogram {
            prefix: String::new(),
            name: Names::capitalized(&self.cx.names.verb()),
            result,
            parameters,
            is_pure,
            may_raise: !is_function && self.cx.sometimes(EXCEPTIONS, 35),
            is_called: false,
            branches,
            lines,
            cost: 0,
        }
    }

    fn parameter(
        &mut self,
        is_pure: bool,
        is_function: bool,
        earlier: &[(Variable<Type>, Mode)],
    ) -> (Variable<Type>, Mode) {
        let (name, mut ty) = (self.cx.names.title(), self.types.any(&mut self.cx.dice, 35));
        // Without aliasing, a call that has side effects must pass a spare, declared in a block.
        let may_share = is_pure || self.cx.has(ALIASING) || !is_function && self.cx.has(BLOCKS);
        if !may_share && self.may_go_by_reference(ty) || !self.cx.has(VARIABLES) {
            ty = Type::INTEGER;
        }
        let mut mode =
            self.cx.dice.pick(&[Mode::In, Mode::In, Mode::InOut, Mode::InOut, Mode::Out]);
        // There may be only one variable of a type to pass.
        let is_taken = earlier.iter().any(|(other, mode)| other.ty == ty && *mode != Mode::In);
        if is_function || is_pure || is_taken || !self.cx.has(VARIABLES) {
            mode = Mode::In;
        } else if mode == Mode::Out && !ty.is_printable() {
            mode = Mode::InOut;
        }
        if let Type::Array(index) = ty
            && self.types.array(ty).is_some_and(|array| array.is_open)
            && self.cx.sometimes(FOR, 60)
        {
            ty = Type::Open(index);
        }
        let variable = match mode {
            Mode::In if ty == Type::INTEGER && self.cx.dice.chance(25) => {
                Variable::bounded(&name, ty, self.some_range())
            }
            Mode::In => Variable::read_only(&name, ty),
            _ => Variable::new(&name, ty),
        };
        (variable, mode)
    }

    fn may_go_by_reference(&self, ty: Type) -> bool {
        ty.is_composite() || ty == Type::String && self.is_core
    }

    fn heading(&self, subprogram: &Subprogram) -> String {
        let mut formals = vec![];
        for (Variable { name, ty, .. }, mode) in &subprogram.parameters {
            let mode = ["", "in out ", "out "][*mode as usize];
            formals.push(format!("{name} : {mode}{}", self.types.name(*ty)));
        }
        let name = &subprogram.name;
        let formals =
            if formals.is_empty() { "".into() } else { format!(" ({})", formals.join("; ")) };
        match subprogram.result {
            Some(ty) => format!("function {name}{formals} return {}", self.types.name(ty)),
            None => format!("procedure {name}{formals}"),
        }
    }

    /// Writes the subprogram, whose recursive calls go to `partner`, and gives its cost.
    fn define(&mut self, subprogram: &Subprogram, partner: &Subprogram) -> u64 {
        let allowance = match self.here.end {
            0 => self.cx.dice.pick(&[100, 600, 3000, Context::ALLOWANCE]),
            _ => self.cx.fuel.left() / 3,
        };
        let (outer, fuel, known) = (self.here, self.cx.refuel(allowance), self.subprograms.len());
        self.here = Position {
            result: subprogram.result,
            is_pure: subprogram.is_pure,
            may_raise: subprogram.may_raise,
            may_return: true,
            subprograms: outer.subprograms + 1,
            label: None,
            in_loop: false,
            end: self.cx.lines() + subprogram.lines,
            ..outer
        };
        self.cx.text.open(self.heading(subprogram) + " is");
        self.scopes.open();
        if subprogram.is_pure {
            self.scopes.seal();
        }
        let mut results = vec![];
        for (variable, mode) in &subprogram.parameters {
            self.cx.fuel.spend(1);
            match mode {
                Mode::Out => results.push(variable.clone()),
                _ => self.scopes.declare(variable.clone()),
            }
        }
        if subprogram.lines == 0 {
            self.small_body(&results);
        } else {
            self.body(subprogram, partner, &results);
        }
        self.scopes.close();
        self.cx.text.close(format!("end {};\n", subprogram.name));
        self.subprograms.truncate(known);
        self.here = outer;
        std::mem::replace(&mut self.cx.fuel, fuel).spent() + 2
    }

    /// Assigns the `out` parameters, which are never read.
    fn assign_all(&mut self, results: &[Variable<Type>]) {
        for Variable { name, ty, .. } in results {
            let value = self.value(*ty);
            self.cx.text.line(format!("{name} := {value};"));
        }
    }

    /// A line or two, to be inlined.
    fn small_body(&mut self, results: &[Variable<Type>]) {
        self.cx.text.reopen("begin");
        self.assign_all(results);
        if self.has_checksum() && !self.here.is_pure {
            let number = self.number(32, 2);
            self.fold("Checksum", number);
        }
        let line = self.here.result.map(|ty| format!("return {};", self.value(ty)));
        self.cx.text.line(line.unwrap_or("null;".into()));
    }

    fn body(&mut self, subprogram: &Subprogram, partner: &Subprogram, results: &[Variable<Type>]) {
        let depth = subprogram.parameters.first().filter(|_| subprogram.branches > 0);
        let depth = depth.and_then(|(depth, _)| Some((&depth.name, depth.interval?.high)));
        if let Some((_, deepest)) = depth {
            self.cx.fuel.enter_recursion(deepest, subprogram.branches);
        }
        let known = self.subprograms.len();
        let unset = self.declarative_part(if subprogram.lines > 20 { 12 } else { 3 });
        self.begin_body();
        self.initialise(&unset);
        self.initialise(results);
        self.call_those_from(known);
        self.statement();
        while self.cx.lines() < self.here.end {
            self.statement();
        }
        self.assign_all(results);
        self.absorb(&self.scopes.innermost());
        if self.has_checksum() && !self.here.is_pure {
            self.fold("Checksum", Number::unknown("Hash", HASH));
        }
        if let Some((name, _)) = depth {
            self.cx.text.open(format!("if {name} > 0 then"));
            let lower = format!("{name} - 1");
            for branch in 1..=subprogram.branches {
                let is_tail = branch == subprogram.branches && self.cx.dice.chance(50);
                match partner.result {
                    Some(_) if is_tail => {
                        let call = self.call(partner, Some(&lower), 1, &mut vec![]);
                        self.cx
                            .text
                            .line(call.map_or("null;".into(), |call| format!("return {call};")));
                    }
                    _ => self.call_alone(partner, Some(&lower)),
                }
            }
            self.cx.text.close("end if;");
        }
        if subprogram.result.is_some() {
            let statement = self.return_statement();
            self.cx.text.line(statement);
        }
    }

    pub(super) fn return_statement(&mut self) -> String {
        let value = match self.here.result {
            None => return "return;".into(),
            Some(ty) if ty.is_integer() => {
                let (bits, hash) = (self.bits(ty), Number::unknown("Hash", HASH));
                let (hash, other) = (self.in_base(hash, Type::INTEGER, bits), self.number(bits, 1));
                let sum = self.combine(hash, "+", other, bits);
                self.storable(sum, ty).text
            }
            Some(Type::Boolean) => format!("(Hash / 2 * 2 = Hash) = ({})", self.condition()),
            Some(ty) => self.value(ty).text,
        };
        format!("return {value};")
    }

    /// The index of an affordable subprogram that may be called from here.
    fn callee(&mut self, fits: impl Fn(&Subprogram) -> bool) -> Option<usize> {
        let (left, here) = (self.cx.fuel.left(), self.here);
        let newest = self.subprograms.iter().enumerate().rev().take(Self::CALLABLE);
        let allowed = newest.filter(|(_, it)| it.cost <= left && (it.is_pure || !here.is_pure));
        let index = self.cx.dice.among(allowed.filter(|(_, it)| fits(it)))?.0;
        self.cx.fuel.spend(self.subprograms[index].cost);
        self.subprograms[index].is_called = true;
        Some(index)
    }

    /// A call inside an expression, with the type of its result.
    pub(super) fn inner_call(
        &mut self,
        fits: impl Fn(Type) -> bool,
        depth: u32,
    ) -> Option<(String, Type)> {
        let may_act = self.cx.has(EFFECTS);
        let index = self.callee(|it| it.result.is_some_and(&fits) && (it.is_pure || may_act))?;
        let callee = self.subprograms[index].clone();
        self.call(&callee, None, depth, &mut vec![]).zip(callee.result)
    }

    pub(super) fn call_statement(&mut self, (): ()) -> Option<()> {
        let index = self.callee(|_| true)?;
        self.call_alone(&self.subprograms[index].clone(), None);
        Some(())
    }

    /// Calls the subprograms that were just declared, if that is affordable.
    pub(super) fn call_those_from(&mut self, first: usize) {
        for index in first..self.subprograms.len() {
            let callee = self.subprograms[index].clone();
            if self.cx.fuel.buy(callee.cost).is_some() {
                self.call_alone(&callee, None);
            }
        }
    }

    /// Calls it whatever it costs.
    pub(super) fn call_from_main(&mut self, index: usize) {
        self.cx.refuel(Fuel::OUTPUT);
        self.call_alone(&self.subprograms[index].clone(), None);
    }

    /// A call that is a statement's only side effect. `lower` is the depth of a recursive one.
    fn call_alone(&mut self, callee: &Subprogram, lower: Option<&str>) {
        if callee.may_raise && !self.here.may_raise {
            return self.handled(|ada| ada.call_alone(callee, lower));
        }
        let mut spares = vec![];
        let Some(call) = self.call(callee, lower, 1, &mut spares) else {
            return self.cx.text.line("null;");
        };
        if !spares.is_empty() {
            self.cx.text.open("declare");
            for Spare { name, ty, .. } in &spares {
                self.cx.fuel.spend(2 * self.types.size(*ty));
                self.cx.text.line(format!("{name} : {};", self.types.name(*ty)));
            }
            self.cx.text.reopen("begin");
            for Spare { name, actual, .. } in &spares {
                self.cx.text.line(format!("{name} := {actual};"));
            }
        }
        match callee.result {
            Some(ty) => self.absorb_part(&call, ty),
            None => self.cx.text.line(call + ";"),
        }
        for Spare { name, actual, .. } in spares.iter().filter(|spare| spare.mode != Mode::In) {
            self.cx.text.line(format!("{actual} := {name};"));
        }
        if !spares.is_empty() {
            self.cx.text.close("end;");
        }
    }

    fn call(
        &mut self,
        callee: &Subprogram,
        lower: Option<&str>,
        depth: u32,
        spares: &mut Vec<Spare>,
    ) -> Option<String> {
        let depth = if callee.parameters.len() > 3 { 0 } else { depth.min(1) };
        let (is_named, mut taken) = (self.cx.sometimes(EXTRAS, 15), vec![]);
        let mut actuals = vec![];
        for (index, (formal, mode)) in callee.parameters.iter().enumerate() {
            let ty = if let Type::Open(index) = formal.ty { Type::Array(index) } else { formal.ty };
            let mut actual = match (lower.filter(|_| index == 0), formal.interval, mode) {
                (Some(lower), ..) => lower.into(),
                (_, Some(bounds), _) => self.within(bounds),
                (_, _, Mode::In) if ty != formal.ty => self.place(ty)?.0,
                (_, _, Mode::In) => self.expression(ty, depth).text,
                _ => self.target(ty, &mut taken)?,
            };
            if self.may_go_by_reference(ty) && !callee.is_pure && !self.cx.has(ALIASING) {
                let name = self.cx.names.title();
                let actual = std::mem::replace(&mut actual, name.clone());
                spares.push(Spare { name, ty, actual, mode: *mode });
            }
            if ty != formal.ty && self.cx.sometimes(SLICES, 50) {
                let range = self.types.array(ty)?.dimensions[0];
                actual += &format!(" ({} .. {})", self.within(range), self.within(range));
            }
            actuals.push(if is_named { format!("{} => {actual}", formal.name) } else { actual });
        }
        if is_named {
            actuals.reverse();
        }
        let name = format!("{}{}", callee.prefix, callee.name);
        Some(if actuals.is_empty() { name } else { format!("{name} ({})", actuals.join(", ")) })
    }
}
