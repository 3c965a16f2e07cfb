//! Loops. Each has a counter that nothing else may change, so its rounds are bounded.

use super::expressions::{ADD, BIT_AND, MULTIPLY, integer_literal};
use super::features::*;
use super::types::Type;
use super::{Cmm, Position};
use crate::skeleton::{Code, Generator, Interval, Names, Rule, Variable};

/// What a loop over an array does with an element, which is given with its type.
const KERNELS: &[Rule<Cmm, (String, Type), ()>] = &[
    Rule(ALWAYS, 10, Cmm::map),
    Rule(ALWAYS, 8, Cmm::reduce),
    Rule(ALWAYS, 4, Cmm::zero_or_copy),
    Rule(IF, 3, Cmm::keep_extremum),
    Rule(IF, 3, Cmm::filter),
    Rule(IF.and(JUMPS), 1, |cmm, _| cmm.jump(())),
];

impl Cmm {
    /// Writes code that runs up to `rounds` times.
    pub(super) fn as_loop(&mut self, rounds: i64, write: impl FnOnce(&mut Self)) {
        let (outer, repeats) = (self.here, self.cx.fuel.enter(rounds));
        self.here = Position { in_loop: true, loops: outer.loops + 1, ..outer };
        write(self);
        self.here = outer;
        self.cx.fuel.leave(repeats);
    }

    /// An affordable number of rounds, if a loop may begin here.
    fn rounds(&mut self) -> Option<i64> {
        let most = Some(self.cx.fuel.rounds()).filter(|&most| most >= 2 && self.has_room())?;
        let few = self.cx.dice.between(1, 6);
        Some(if self.cx.dice.chance(55) { few } else { self.some_length() }.min(most))
    }

    pub(super) fn for_loop(&mut self, (): ()) -> Option<()> {
        let rounds = self.rounds()?;
        // The counter may come within one step of either end of `int`.
        let (top, bottom) = (i64::from(i32::MAX) - 3 - rounds, i64::from(i32::MIN) + 4);
        let low = self.cx.dice.pick(&[0, 0, 0, 0, 0, 0, 1, 1, -2, -rounds / 2, top, bottom]);
        self.counted_loop(Interval::new(low, low + rounds - 1), |cmm, _| cmm.statements(4));
        Some(())
    }

    /// A `for` whose counter, which `body` is given, takes some or all of these values.
    fn counted_loop(&mut self, values: Interval, body: impl FnOnce(&mut Self, &str)) {
        let i = Names::counter(self.here.loops);
        let dice = &mut self.cx.dice;
        let first = self.scopes.limit(dice, values).filter(|_| dice.chance(15));
        let first = first.unwrap_or_else(|| values.low.to_string());
        let limits = Interval::new(values.low, values.high + 1);
        let beyond = self.scopes.limit(dice, limits).filter(|_| dice.chance(45));
        let last = beyond.as_ref().map_or(values.high.to_string(), |limit| format!("{limit} - 1"));
        let beyond = beyond.unwrap_or_else(|| (values.high + 1).to_string());
        let step = self.cx.dice.pick(&[2, 3]);
        let header = match self.cx.dice.below(12) {
            0 => format!("{last}; {i} >= {first}; {i}--"),
            1 => format!("{last}; {i} > {first} - 1; {i} -= {}", step - 1),
            2 => format!("{first}; {i} < {beyond}; {i} += {step}"),
            3 | 4 => format!("{first}; {i} <= {last}; {i} += 1"),
            5 if first == values.low.to_string() => format!("{first}; {i} != {beyond}; {i}++"),
            _ => format!("{first}; {i} < {beyond}; {i}++"),
        };
        self.cx.text.open(format!("for (int {i} = {header}) {{"));
        self.as_loop(values.count(), |cmm| {
            cmm.scope(|cmm| {
                cmm.scopes.declare(Variable::bounded(&i, Type::Int, values));
                body(cmm, &i);
            });
        });
        self.cx.text.close("}");
    }

    /// The count goes down first, so that `continue` cannot skip it.
    pub(super) fn while_loop(&mut self, (): ()) -> Option<()> {
        let (rounds, count) = (self.rounds()?, self.cx.names.noun());
        let is_halving = rounds <= 24 && self.cx.dice.chance(25);
        let most = if is_halving { (1 << rounds) - 1 } else { rounds };
        let start = self.within(Interval::new(most / 2, most));
        self.cx.text.line(format!("int {count} = {start};"));
        let mut test = Code::new(BIT_AND, format!("{count} > 0"));
        self.as_loop(rounds + 1, |cmm| {
            if cmm.cx.sometimes(OPERATORS, 30) {
                test.text += &format!(" && {}", cmm.condition().at(BIT_AND));
            }
        });
        let is_do = self.cx.sometimes(EXTRAS, 30);
        self.cx.text.open(if is_do { "do {".into() } else { format!("while ({test}) {{") });
        self.cx.text.line(format!("{count} {};", if is_halving { "/= 2" } else { "-= 1" }));
        self.as_loop(rounds, |cmm| {
            cmm.scope(|cmm| {
                let values = Interval::new(if is_do { -1 } else { 0 }, most - 1);
                cmm.scopes.declare(Variable::bounded(&count, Type::Int, values));
                cmm.statements(4);
            });
        });
        self.cx.text.close(if is_do { format!("}} while ({test});") } else { "}".into() });
        Some(())
    }

    pub(super) fn range_loop(&mut self, (): ()) -> Option<()> {
        if self.has_hash()
            && self.cx.sometimes(TEXT, 30)
            && let Some(text) = self.variable(|ty| ty == Type::String)
        {
            self.cx.fuel.buy(40)?;
            self.cx.text.line(format!("for (char c : {}) hash = hash * 33 + c;", text.name));
            return Some(());
        }
        let by_reference = self.cx.sometimes(REFERENCES, 50);
        let array = self.writable(Type::is_array).filter(|_| self.has_room())?;
        let (element, length) = self.types.array(array.ty).filter(|array| !array.0.is_array())?;
        // In C++ a parameter is a pointer, and has no length. Only `main` surely has none in sight.
        let has_length = self.cx.has(DIALECT) || self.here.functions == 0;
        // An array of variable length may be longer than its type says.
        let rounds = Some(length + 7).filter(|&n| has_length && n <= self.cx.fuel.rounds())?;
        let name = self.cx.names.noun();
        let ty = if self.cx.sometimes(AUTO, 50) { "auto" } else { self.types.name(element) };
        let mark = if by_reference { "&" } else { "" };
        self.cx.text.open(format!("for ({ty}{mark} {name} : {}) {{", array.name));
        self.as_loop(rounds, |cmm| {
            cmm.scope(|cmm| {
                cmm.scopes.declare(Variable::new(&name, element));
                cmm.statements(2);
            });
        });
        self.cx.text.close("}");
        Some(())
    }

    /// Loops over the dimensions of an array, with a short body that could be vectorized.
    pub(super) fn array_loop(&mut self, (): ()) -> Option<()> {
        (self.has_room() && self.cx.fuel.rounds() > 4).then_some(())?;
        if self.writable(Type::is_array).is_none() {
            let ty = self.types.any(&mut self.cx.dice, 100);
            self.cx.fuel.buy(self.types.size(ty))?;
            self.declare(ty);
        }
        let Some(array) = self.writable(Type::is_array) else { return Some(()) };
        if self.types.size(array.ty) as i64 <= self.cx.fuel.rounds() {
            self.sweep(array.name, array.ty);
        }

        Some(())
    }

    /// A loop that only zeroes or copies, perhaps between parts of one array.
    pub(super) fn bulk_loop(&mut self, (): ()) -> Option<()> {
        let array = self.writable(Type::is_array).filter(|_| self.has_room())?;
        let (element, length) = self.types.array(array.ty).filter(|array| !array.0.is_array())?;
        (length <= self.cx.fuel.rounds()).then_some(())?;
        let values = Interval::new(0, length - 1 - self.cx.dice.between(0, length.min(3) - 1));
        self.counted_loop(values, |cmm, i| {
            cmm.zero_or_copy((format!("{}[{i}]", array.name), element));
        });
        Some(())
    }

    fn sweep(&mut self, place: String, ty: Type) {
        let Some((element, length)) = self.types.array(ty) else {
            for _ in 0..self.cx.dice.pick(&[1, 1, 1, 2, 3]) {
                self.cx.fuel.spend(2);
                self.choose(KERNELS, (place.clone(), ty));
            }
            if self.cx.dice.chance(20) {
                self.statement();
            }
            return;
        };
        // A margin leaves room for the neighbours `a[i - 1]` and `a[i + 1]`.
        let mut margin = || if length > 4 { self.cx.dice.pick(&[0, 0, 0, 1, 2]) } else { 0 };
        let mut values = Interval::new(margin(), length - 1 - margin());
        values.high += i64::from(self.cx.risks(ERRORS));
        self.counted_loop(values, |cmm, i| cmm.sweep(format!("{place}[{i}]"), element));
    }

    /// Plain arithmetic on elements.
    fn lanes(&mut self, ty: Type, depth: u32) -> Code {
        if !ty.is_number() || ty.is_floating() && !self.cx.has(EXTREMES) {
            return self.expression(ty, 1);
        }
        if depth == 0 {
            let element = if self.cx.dice.chance(70) { self.element(ty) } else { None };
            return element.map_or_else(|| self.expression(ty, 0), Code::atom);
        }
        let operators = [("+", ADD), ("+", ADD), ("-", ADD), ("*", MULTIPLY), ("&", BIT_AND)];
        let count = if ty.is_integer() && self.cx.has(BITWISE) { 5 } else { 4 };
        let (operator, level) = operators[self.cx.dice.below(count)];
        self.lanes(ty, depth - 1).infix(operator, level, &self.lanes(ty, 0))
    }

    fn map(&mut self, (element, ty): (String, Type)) -> Option<()> {
        let depth = self.cx.dice.pick(&[1, 1, 2, 3]);
        let value = if self.cx.dice.chance(75) { self.lanes(ty, depth) } else { self.value(ty) };
        let operator = if ty.is_integer() { self.cx.dice.pick(&["=", "=", "+="]) } else { "=" };
        self.cx.text.line(format!("{element} {operator} {value};"));
        Some(())
    }

    fn reduce(&mut self, (element, ty): (String, Type)) -> Option<()> {
        (ty.is_integer() || ty.is_floating() && self.cx.has(EXTREMES)).then_some(())?;
        let total = self.writable(|total| total == ty || ty == Type::Int && total == Type::Long)?;
        let mut term = Code::atom(element);
        if self.cx.dice.chance(50) {
            term = term.infix("*", MULTIPLY, &self.lanes(ty, 0));
        }
        let is_xor = ty.is_integer() && self.cx.sometimes(BITWISE, 25);
        let operator = if is_xor { "^=" } else { self.cx.dice.pick(&["+=", "+=", "-="]) };
        self.cx.text.line(format!("{} {operator} {term};", total.name));
        Some(())
    }

    fn zero_or_copy(&mut self, (element, ty): (String, Type)) -> Option<()> {
        let is_zero = ty.is_number() && self.cx.dice.chance(30);
        let value = if is_zero { integer_literal(0).text } else { self.element(ty)? };
        self.cx.text.line(format!("{element} = {value};"));
        Some(())
    }

    fn keep_extremum(&mut self, (element, ty): (String, Type)) -> Option<()> {
        let best = self.writable(|best| best == ty && ty.is_number())?.name;
        let order = self.cx.dice.pick(&["<", ">", ">="]);
        self.cx.text.line(format!("if ({element} {order} {best}) {best} = {element};"));
        Some(())
    }

    fn filter(&mut self, (element, ty): (String, Type)) -> Option<()> {
        let (other, value) = ty.is_number().then(|| (self.lanes(ty, 0), self.lanes(ty, 1)))?;
        let order = self.cx.dice.pick(&["<", ">", "!="]);
        self.cx.text.line(format!("if ({element} {order} {}) {element} = {value};", other.at(ADD)));
        Some(())
    }
}
