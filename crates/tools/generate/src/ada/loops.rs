//! Loops. Each has a counter that nothing else may change, so its rounds are bounded.

use super::declarations::counter;
use super::features::*;
use super::integers::Number;
use super::types::Type;
use super::{Ada, Position};
use crate::skeleton::{Generator, Interval, Rule, Variable};

/// An element of an array, with its type.
type Element = (String, Type);

/// What a loop over an array does with an element that it may change.
const KERNELS: &[Rule<Ada, Element, ()>] = &[
    Rule(ALWAYS, 10, Ada::map),
    Rule(OPERATORS, 8, Ada::reduce),
    Rule(ALWAYS, 4, Ada::zero_or_copy),
    Rule(IF.and(OPERATORS), 3, Ada::keep_extremum),
    Rule(FOR, 1, |ada, _| ada.exit(())),
];

impl Ada {
    pub(super) fn has_loops(&self) -> bool {
        self.cx.has(FOR) || self.cx.has(WHILE)
    }

    /// Writes the body of a loop, whose counter has these bounds if they are known.
    fn loop_body(
        &mut self,
        rounds: i64,
        known: Option<Interval>,
        body: impl FnOnce(&mut Self, &str),
    ) {
        let (outer, repeats) = (self.here, self.cx.fuel.enter(rounds));
        let name = counter(outer.loops);
        self.here = Position { in_loop: true, loops: outer.loops + 1, ..outer };
        self.scopes.open();
        known
            .into_iter()
            .for_each(|it| self.scopes.declare(Variable::bounded(&name, Type::INTEGER, it)));
        body(self, &name);
        self.scopes.close();
        self.here = outer;
        self.cx.fuel.leave(repeats);
    }

    /// A loop that takes every one of the values, upward.
    pub(super) fn plain_loop(&mut self, values: Interval, body: impl FnOnce(&mut Self, &str)) {
        let ends = (values.low.to_string(), values.high.to_string());
        if self.cx.has(FOR) {
            self.for_loop(values, &format!("{} .. {}", ends.0, ends.1), body);
        } else {
            self.while_loop(values, ends, body);
        }
    }

    fn for_loop(&mut self, values: Interval, range: &str, body: impl FnOnce(&mut Self, &str)) {
        self.cx.text.open(format!("for {} in {range} loop", counter(self.here.loops)));
        self.loop_body(values.count(), Some(values), body);
        self.cx.text.close("end loop;");
    }

    fn while_loop(
        &mut self,
        values: Interval,
        (first, last): (String, String),
        body: impl FnOnce(&mut Self, &str),
    ) {
        let (i, has_block) = (counter(self.here.loops), self.cx.has(BLOCKS));
        if has_block {
            self.cx.text.open(format!("declare {i} : Integer; begin"));
        }
        self.cx.text.line(format!("{i} := {first};"));
        if self.cx.sometimes(FOR, 30) {
            self.cx.text.open("loop");
            self.cx.text.line(format!("exit when {i} > {last};"));
        } else {
            self.cx.text.open(format!("while {i} <= {last} loop"));
        }
        self.loop_body(values.count(), Some(values), body);
        self.cx.text.line(format!("{i} := {i} + 1;"));
        self.cx.text.close("end loop;");
        if has_block {
            self.cx.text.close("end;");
        }
    }

    /// A loop of any form, whose counter takes some or all of these values.
    fn counted_loop(&mut self, values: Interval, body: impl FnOnce(&mut Self, &str)) {
        let dice = &mut self.cx.dice;
        let first = self.scopes.limit(dice, values).filter(|_| dice.chance(15));
        let last = self.scopes.limit(dice, values).filter(|_| dice.chance(45));
        let first = first.unwrap_or_else(|| values.low.to_string());
        let last = last.unwrap_or_else(|| values.high.to_string());
        // Only `for` can count up to the last integer.
        let may_while = self.cx.has(WHILE) && values.high < i32::MAX.into();
        if may_while && !self.cx.sometimes(FOR, 80) {
            return self.while_loop(values, (first, last), body);
        }
        let (reverse, outer) = (self.cx.dice.pick(&["", "", "", "reverse "]), self.here.label);
        let range = format!("{reverse}{first} .. {last}");
        if self.cx.dice.chance(80) {
            return self.for_loop(values, &range, body);
        }
        let (label, i) = (self.cx.lines() + 1, counter(self.here.loops));
        self.here.label = Some(label);
        self.cx.text.open(format!("Loop_{label} : for {i} in {range} loop"));
        self.loop_body(values.count(), Some(values), body);
        self.cx.text.close(format!("end loop Loop_{label};"));
        self.here.label = outer;
    }

    pub(super) fn any_loop(&mut self, (): ()) -> Option<()> {
        let most = self.cx.fuel.rounds();
        (self.has_loops() && self.has_room() && most >= 2).then_some(())?;
        let mut values = self.some_range();
        values.high = values.high.min(values.low + most - 1);
        if self.cx.sometimes(FOR, 12) {
            let (all, span) = (Interval::signed(32), values.count() - 1);
            let low = self.cx.dice.pick(&[all.low, all.high - span]);
            values = Interval::new(low, low + span);
        }
        self.counted_loop(values, |ada, _| ada.statements(4));
        Some(())
    }

    /// Loops over the dimensions of an array, with a short body that could be vectorized.
    pub(super) fn array_loop(&mut self, (): ()) -> Option<()> {
        self.over_elements(Self::kernels)
    }

    /// A loop that only zeroes or copies, perhaps between parts of one array.
    pub(super) fn bulk_loop(&mut self, (): ()) -> Option<()> {
        self.over_elements(|ada, element| {
            ada.cx.fuel.spend(ada.types.size(element.1));
            ada.zero_or_copy(element.clone()).or_else(|| ada.map(element));
        })
    }

    fn over_elements(&mut self, body: fn(&mut Self, Element)) -> Option<()> {
        let whole =
            self.writable(Type::is_array).filter(|_| self.has_loops() && self.has_room())?;
        let array = self.types.array(whole.ty)?.clone();
        (self.types.size(whole.ty) as i64 <= self.cx.fuel.rounds()).then_some(())?;
        self.sweep(&array.dimensions, vec![], &mut |ada, indexes| {
            body(ada, (format!("{} ({indexes})", whole.name), array.element));
        });
        Some(())
    }

    fn sweep(
        &mut self,
        ranges: &[Interval],
        outer: Vec<&str>,
        body: &mut dyn FnMut(&mut Self, &str),
    ) {
        let Some((range, inner)) = ranges.split_first() else {
            return body(self, &outer.join(", "));
        };
        // A margin leaves room for the neighbours `A (I - 1)` and `A (I + 1)`.
        let margins: &[i64] = if range.count() > 4 { &[0, 0, 0, 1, 2] } else { &[0] };
        let (low, high) = (self.cx.dice.pick(margins), self.cx.dice.pick(margins));
        let beyond = i64::from(self.dares(20));
        self.here.blocks += 1;
        self.counted_loop(Interval::new(range.low + low, range.high - high + beyond), |ada, i| {
            ada.sweep(inner, [&outer[..], &[i]].concat(), body);
        });
        self.here.blocks -= 1;
    }

    /// A loop over a parameter whose bounds are its caller's.
    pub(super) fn open_array_loop(&mut self, (): ()) -> Option<()> {
        let is_open = |variable: &Variable<Type>| matches!(variable.ty, Type::Open(_));
        let target = self.scopes.pick_writable(&mut self.cx.dice, is_open);
        let Variable { name, ty: Type::Open(index), .. } =
            target.clone().or_else(|| self.scopes.pick(&mut self.cx.dice, is_open))?
        else {
            return None;
        };
        let array = self.types.array(Type::Array(index))?.clone();
        let rounds = Some(array.dimensions[0].count()).filter(|&n| n <= self.cx.fuel.rounds())?;
        let (i, is_shifted) =
            (counter(self.here.loops), target.is_some() && self.cx.dice.chance(30));
        let (reverse, shift) =
            (self.cx.dice.pick(&["", "reverse "]), ["", " + 1"][is_shifted as usize]);
        self.cx.text.open(format!("for {i} in {reverse}{name}'First{shift} .. {name}'Last loop"));
        self.loop_body(rounds, None, |ada, i| {
            let element = format!("{name} ({i})");
            if is_shifted {
                ada.cx.text.line(format!("{element} := {name} ({i} - 1);"));
            } else if target.is_some() {
                ada.kernels((element.clone(), array.element));
            }
            if ada.has_hash() {
                ada.absorb_part(&element, array.element);
            } else {
                ada.cx.text.line("null;");
            }
        });
        self.cx.text.close("end loop;");
        Some(())
    }

    fn kernels(&mut self, element: Element) {
        for _ in 0..self.cx.dice.pick(&[1, 1, 1, 2, 3]) {
            self.cx.fuel.spend(1 + self.types.size(element.1));
            self.choose(KERNELS, element.clone());
        }
        if self.cx.dice.chance(20) {
            self.statements(1);
        }
    }

    fn map(&mut self, (element, ty): Element) -> Option<()> {
        if ty.is_integer() && self.cx.sometimes(OPERATORS, 50) {
            let operand = self.number(self.bits(ty), 0);
            self.accumulate(&element, ty, operand);
        } else {
            let value = self.value(ty);
            self.cx.text.line(format!("{element} := {value};"));
        }
        Some(())
    }

    fn reduce(&mut self, (element, ty): Element) -> Option<()> {
        let total = ty.is_integer().then(|| self.writable(Type::is_integer))??;
        let (bits, term) = (self.bits(total.ty), self.of_type(element, ty));
        let mut term: Number = self.in_base(term, ty, bits);
        if self.cx.dice.chance(40) {
            let factor = self.number(bits, 0);
            term = self.combine(term, "*", factor, bits);
        }
        self.accumulate(&total.name, total.ty, term);
        Some(())
    }

    fn zero_or_copy(&mut self, (element, ty): Element) -> Option<()> {
        let fits =
            |whole: &Variable<Type>| self.types.array(whole.ty).is_some_and(|a| a.element == ty);
        let source = self.scopes.pick(&mut self.cx.dice, fits)?;
        let is_zero = ty == Type::INTEGER && self.cx.dice.chance(30);
        let value = if is_zero { "0".into() } else { self.part(&source.name, source.ty, ty) };
        self.cx.text.line(format!("{element} := {value};"));
        Some(())
    }

    fn keep_extremum(&mut self, (element, ty): Element) -> Option<()> {
        let best = ty.is_printable().then(|| self.writable(|best| best == ty))??.name;
        let order = self.cx.dice.pick(&["<", ">", ">="]);
        self.cx.text.line(format!("if {element} {order} {best} then {best} := {element}; end if;"));
        Some(())
    }
}
