//! Weeks 1 to 5: blocks of instructions on registers and frame variables.
//!
//! A few locations are set at the start and are folded into `rax` at the end. A block jumps to a
//! later one, or repeats itself while a register of its own counts down.

use super::features::*;
use super::page::Page;
use super::{on_page, sequence};
use crate::skeleton::{Generator, Rule, values};

/// All but `rax`, the frame pointer and the exit address.
const REGISTERS: [&str; 12] =
    ["rcx", "rdx", "rbx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14"];

#[derive(Clone)]
struct Place {
    name: String,
    in_frame: bool,
}

struct Machine {
    page: Page,
    /// All that hold a value here; `rax` is the first.
    places: Vec<Place>,
    /// How many of them last from block to block.
    lasting: usize,
    counter: &'static str,
    /// For a jump through a register.
    spare: &'static str,
}

on_page!(Machine);

const EFFECTS: &[Rule<Machine, usize, String>] = &[
    Rule(ALWAYS, 20, |machine, _| Some(machine.operation())),
    Rule(ALWAYS, 2, |machine, _| {
        let target = machine.place(true);
        let source = match machine.dice().chance(40) && !target.in_frame {
            true => values::integer(machine.dice(), 64).to_string(),
            false => machine.operand(&target),
        };
        // The old value is not lost.
        Some(format!("(set! rax (- rax {0})) (set! {0} {source})", target.name))
            .filter(|_| target.name != "rax")
    }),
    Rule(LABELS.and(CONDITIONS), 3, |machine, depth| {
        let depth = depth.checked_sub(1)?;
        let (test, yes) = (machine.predicate(depth), machine.effect(depth));
        let no = if machine.dice().chance(40) { "(nop)".into() } else { machine.effect(depth) };
        Some(format!("(if {test} {yes} {no})"))
    }),
];

pub(super) fn write(mut page: Page) -> Page {
    let dice = &mut page.cx.dice;
    let mut free = REGISTERS.to_vec();
    let count = if page.week == 1 { 12 } else { 4 };
    let mut take = || free.swap_remove(dice.below(free.len()));
    let mut names: Vec<String> = (0..count).map(|_| take().to_owned()).collect();
    let (counter, spare) = if page.week == 1 { ("", "") } else { (take(), take()) };
    names.insert(0, "rax".into());
    names.truncate(dice.between(3, count + 1) as usize);
    if page.week > 1 {
        names.extend((0..dice.between(1, 3)).map(|index| format!("fv{index}")));
    }
    let place = |name: String| Place { in_frame: name.starts_with("fv"), name };
    let places: Vec<Place> = names.into_iter().map(place).collect();
    let mut machine = Machine { page, lasting: places.len(), places, counter, spare };
    if machine.page.week == 1 {
        machine.straight_line()
    } else {
        machine.blocks()
    }
    machine.page
}

impl Machine {
    fn straight_line(&mut self) {
        self.page.line(0, "(begin");
        self.start().iter().for_each(|step| self.page.step(2, step));
        while self.page.cx.lines() + 2 * self.places.len() < self.page.cx.size {
            let step = self.operation();
            self.page.step(2, &step);
        }
        self.fold(1).iter().for_each(|step| self.page.last_step(2, step));
        self.page.append(")");
    }

    fn blocks(&mut self) {
        let first = self.page.procedure();
        let mut next = Some(first.clone());
        Page::letrec(
            self,
            |machine| &mut machine.page,
            |machine| {
                let label = next.take()?;
                next = (!machine.page.is_full(75)).then(|| machine.page.procedure());
                Some(format!("[{label} (lambda () {})]", machine.block(&label, next.as_deref())))
            },
        );
        let mut steps = self.start();
        steps.extend((self.page.week > 2).then(|| format!("(set! {} 3)", self.counter)));
        let jump = self.jump(&first);
        self.page
            .line(2, ["", "", "(locate () ", "(locals () "][self.page.week.min(4) as usize - 1]);
        self.page.append("(begin");
        steps.iter().for_each(|step| self.page.step(4, step));
        self.page.last_step(4, &jump);
        self.page.append(if self.page.week == 2 { "))" } else { ")))" });
    }

    fn start(&mut self) -> Vec<String> {
        let dice = &mut self.page.cx.dice;
        let set = |place: &Place| {
            let value = values::integer(dice, if place.in_frame { 32 } else { 64 });
            format!("(set! {} {value})", place.name)
        };
        self.places.iter().map(set).collect()
    }

    /// Mixes into `rax` the places from an index on.
    fn fold(&self, from: usize) -> Vec<String> {
        let steps = |place: &Place| {
            ["(set! rax (* rax 31))".into(), format!("(set! rax (+ rax {}))", place.name)]
        };
        self.places[from..].iter().flat_map(steps).collect()
    }

    fn block(&mut self, label: &str, next: Option<&str>) -> String {
        let (week, mut steps, mut declared) = (self.page.week, vec![], vec![]);
        for _ in 0..if week > 2 { self.dice().below(4) } else { 0 } {
            let (name, place) = (self.page.variable(), self.place(true));
            if week == 3 {
                let location = self.page.cx.dice.below(self.lasting);
                let Place { name: location, in_frame } = self.places[location].clone();
                declared.push(format!("[{name} {location}]"));
                self.places.push(Place { name, in_frame });
            } else {
                steps.push(format!("(set! {name} {})", place.name));
                declared.push(name.clone());
                self.places.push(Place { name, in_frame: false });
            }
        }
        for _ in 0..self.dice().between(2, 6) {
            steps.extend(self.choose(EFFECTS, 2));
        }
        if week > 3 {
            steps.extend(self.fold(self.lasting).into_iter().skip(1).step_by(2));
        }
        self.places.truncate(self.lasting);
        let tail = self.tail(label, next);
        let body = format!("(begin {} {tail})", steps.join(" "));
        match week {
            2 => body,
            3 => format!("(locate ({}) {body})", declared.join(" ")),
            _ => format!("(locals ({}) {body})", declared.join(" ")),
        }
    }

    /// One or more forms, of which the last is a tail.
    fn tail(&mut self, label: &str, next: Option<&str>) -> String {
        let Some(next) = next else {
            let exit = if self.page.week > 3 { "(r15 rax rbp)" } else { "(r15)" };
            return format!("{} {exit}", self.fold(1).join(" "));
        };
        let (counter, spare, onward) = (self.counter, self.spare, self.jump(next));
        match self.dice().below(4) {
            0 => format!("(set! {spare} {next}) {}", self.jump(spare)),
            1 | 2 if self.page.week > 2 => {
                let (again, rounds) = (self.jump(label), self.dice().between(2, 20));
                format!(
                    "(set! {counter} (- {counter} 1)) \
                     (if (> {counter} 0) {again} (begin (set! {counter} {rounds}) {onward}))"
                )
            }
            _ => onward,
        }
    }

    fn jump(&self, target: &str) -> String {
        if self.page.week < 4 {
            return format!("({target})");
        }
        let live: Vec<&str> = self.places[..self.lasting].iter().map(|it| &it.name[..]).collect();
        format!("({target} r15 rbp {} {})", self.counter, live.join(" "))
    }

    /// A single form.
    fn effect(&mut self, depth: usize) -> String {
        let steps: Vec<String> = (0..self.dice().between(1, 2)).map(|_| self.operation()).collect();
        if depth == 0 || self.dice().chance(70) {
            return sequence(&steps);
        }
        format!("(if {} {} (nop))", self.predicate(depth - 1), sequence(&steps))
    }

    fn operation(&mut self) -> String {
        let target = self.place(true);
        let operators = ["+", "-", "*", "+", "-", "logor", "logand", "sra"];
        let count = if self.page.week == 1 { 3 } else { operators.len() };
        let operator = match self.dice().pick(&operators[..count]) {
            "*" if target.in_frame && self.page.week < 5 => "+",
            operator => operator,
        };
        let first = if self.page.week == 5 && self.dice().chance(50) {
            self.operand(&target)
        } else {
            target.name.clone()
        };
        let second = match operator {
            "sra" => self.dice().pick(&[0, 1, 2, 3, 7, 31, 32, 63]).to_string(),
            _ => self.operand(&target),
        };
        format!("(set! {} ({operator} {first} {second}))", target.name)
    }

    fn predicate(&mut self, depth: usize) -> String {
        match self.dice().below(8) {
            0 if depth > 0 => {
                let [test, yes] = [(); 2].map(|()| self.predicate(depth - 1));
                format!("(if {test} {yes} {})", self.dice().pick(&["(true)", "(false)"]))
            }
            1 if depth > 0 => format!("(begin {} {})", self.operation(), self.predicate(depth - 1)),
            _ => {
                let (left, relation) =
                    (self.place(true), self.dice().pick(&["<", "<=", "=", ">=", ">"]));
                format!("({relation} {} {})", left.name, self.operand(&left))
            }
        }
    }

    fn place(&mut self, may_be_in_frame: bool) -> Place {
        let places = self.places.iter().filter(|place| may_be_in_frame || !place.in_frame);
        self.page.cx.dice.among(places).expect("`rax` is one").clone()
    }

    /// What one instruction can take together with `other`.
    fn operand(&mut self, other: &Place) -> String {
        let is_free = self.page.week == 5;
        match self.dice().chance(35) {
            true => values::integer(self.dice(), if is_free { 64 } else { 32 }).to_string(),
            false => self.place(is_free || !other.in_frame).name,
        }
    }
}
