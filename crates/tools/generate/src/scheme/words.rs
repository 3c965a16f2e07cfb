//! Weeks 6 to 9: procedures on 64-bit words, and from week 8 on blocks of memory.

use super::features::*;
use super::page::Page;
use super::{on_page, sequence};
use crate::skeleton::{Context, Generator, Rule, Scopes, Variable, values};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Word,
    /// The address of [`BLOCK`] words that are all set. Its value reaches no result.
    Block,
}

const BLOCK: usize = 4;

#[derive(Clone)]
struct Procedure {
    label: String,
    parameters: Vec<Kind>,
    /// If it is recursive, the most that a first parameter, which counts down, may be.
    depth: Option<i64>,
    cost: u64,
}

struct Words {
    page: Page,
    scopes: Scopes<Kind>,
    procedures: Vec<Procedure>,
    /// Inside an operand, whose order is open, nothing outside it may change.
    is_calm: bool,
}

on_page!(Words);

const VALUES: &[Rule<Words, usize, String>] = &[
    Rule(ALWAYS, 14, |words, depth| {
        let operator = words.dice().pick(&["+", "+", "-", "-", "*", "*", "logand", "logor"]);
        Some(format!("({operator} {} {})", words.operand(depth), words.operand(depth / 2)))
    }),
    Rule(ALWAYS, 2, |words, depth| {
        Some(format!("(sra {} {})", words.operand(depth), words.dice().pick(&[0, 1, 3, 8, 32, 63])))
    }),
    Rule(ALWAYS, 3, |words, depth| {
        Some(format!(
            "(if {} {} {})",
            words.predicate(depth),
            words.value(depth),
            words.value(depth)
        ))
    }),
    Rule(ALWAYS, 1, |words, depth| {
        Some(format!("(begin {} {})", words.effect(0)?, words.value(depth)))
    }),
    Rule(CALLS, 5, |words, _| words.some_call()),
    Rule(CALLS.and(MEMORY), 6, |words, _| Some(format!("(mref {})", words.address()?))),
    Rule(CALLS.and(MEMORY).and(LET), 2, |words, depth| {
        let value = words.value(depth);
        words.scopes.open();
        let (name, body) = (words.declare(Kind::Word), words.value(depth));
        words.scopes.close();
        Some(format!("(let ([{name} {value}]) {body})"))
    }),
];

const EFFECTS: &[Rule<Words, usize, String>] = &[
    Rule(ALWAYS, 8, |words, _| {
        let target = words.scopes.pick_writable(&mut words.page.cx.dice, |it| it.ty == Kind::Word);
        let target = target.filter(|_| words.page.week < 9)?.name;
        Some(format!("(set! {target} (+ {target} {}))", words.operand(2)))
    }),
    Rule(CALLS.and(MEMORY), 6, |words, _| {
        let address = words.address().filter(|_| !words.is_calm)?;
        Some(format!("(mset! {address} {})", words.operand(2)))
    }),
    Rule(CALLS, 2, |words, _| (!words.is_calm).then(|| words.some_call())?),
    Rule(ALWAYS, 3, |words, depth| {
        let depth = depth.checked_sub(1)?;
        let (yes, test) = (words.effect(depth)?, words.predicate(1));
        let no = words.dice().chance(60).then(|| words.effect(depth)).flatten();
        Some(format!("(if {test} {yes} {})", no.as_deref().unwrap_or("(nop)")))
    }),
];

pub(super) fn write(page: Page) -> Page {
    let mut words = Words { page, scopes: Scopes::new(), procedures: vec![], is_calm: false };
    Page::letrec(
        &mut words,
        |words| &mut words.page,
        |words| (words.procedures.is_empty() || !words.page.is_full(80)).then(|| words.procedure()),
    );
    words.main();
    words.page
}

impl Words {
    fn procedure(&mut self) -> String {
        let allowance = self.dice().pick(&[100, 1000, 4000]);
        self.page.cx.refuel(allowance);
        self.scopes.open();
        let depth = self.dice().chance(40).then(|| self.dice().between(2, 25));
        let counter = depth.map(|depth| {
            self.page.cx.fuel.enter(depth + 1);
            let name = self.page.name("n", '.');
            self.scopes.declare(Variable::read_only(&name, Kind::Word));
            name
        });
        let count = self.dice().pick(&[1, 1, 2, 2, 3, 5, 9]);
        let kinds = (0..count).map(|index| if index > 0 { self.some_kind() } else { Kind::Word });
        let parameters: Vec<Kind> = kinds.collect();
        let names = parameters.iter().map(|&kind| self.declare(kind));
        let names: Vec<String> = counter.iter().cloned().chain(names).collect();
        let mut own = Procedure { label: self.page.procedure(), parameters, depth, cost: 0 };
        let body = self.body(|words| {
            let base = words.tail();
            let Some(counter) = &counter else { return base };
            let again = words.call(&own, Some(format!("(- {counter} 1)")), None);
            let operator = words.dice().pick(&["+", "*", "-"]);
            let waits = words.page.week > 6 && words.dice().chance(50);
            let step = if waits { format!("({operator} {} {again})", words.leaf()) } else { again };
            format!("(if (<= {counter} 0) {base} {step})")
        });
        self.scopes.close();
        own.cost = self.page.cx.fuel.spent();
        let binding = format!("[{} (lambda ({}) {body})]", own.label, names.join(" "));
        self.procedures.push(own);
        binding
    }

    fn main(&mut self) {
        self.page.cx.refuel(Context::ALLOWANCE);
        self.scopes.open();
        let (week, has_memory) = (self.page.week, self.page.week > 7);
        let kinds = [Kind::Word, Kind::Word, if has_memory { Kind::Block } else { Kind::Word }];
        let (variables, mut steps) = self.locals(&kinds);
        // Each result must reach the sum, which in week 9 only memory can hold.
        let [sum, result, block] =
            [0, 1, 2].map(|index| self.scopes.innermost()[index].name.clone());
        for procedure in self.procedures.clone().iter().filter(|_| week > 6) {
            let call = self.call(procedure, None, None);
            steps.push(if week == 9 {
                let name = self.page.variable();
                format!(
                    "(let ([{name} {call}]) (mset! {block} 0 (+ (* 31 (mref {block} 0)) {name})))"
                )
            } else {
                format!("(begin (set! {result} {call}) (set! {sum} (+ (* 31 {sum}) {result})))")
            });
        }
        let tail = self.tail();
        self.page.line(2, &format!("({} ", self.binder()));
        self.page.form(&variables);
        self.page.line(4, "(begin");
        steps.iter().for_each(|step| self.page.step(6, step));
        self.page.last_step(6, &tail);
        self.page.append(")))");
    }

    fn body(&mut self, tail: impl FnOnce(&mut Self) -> String) -> String {
        let kinds: Vec<Kind> = (0..self.dice().below(4)).map(|_| self.some_kind()).collect();
        let (variables, mut steps) = self.locals(&kinds);
        for _ in 0..self.dice().below(4) {
            steps.extend(self.effect(1));
        }
        steps.push(tail(self));
        format!("({} {variables} {})", self.binder(), sequence(&steps))
    }

    /// Declares variables. Gives their list for the binder, and the steps that set them.
    fn locals(&mut self, kinds: &[Kind]) -> (String, Vec<String>) {
        let start = |kind: &Kind| match kind {
            Kind::Word => self.operand(2),
            Kind::Block => format!("(alloc {})", 8 * BLOCK),
        };
        let starts: Vec<String> = kinds.iter().map(start).collect();
        let words: Vec<String> = (0..BLOCK).map(|_| self.leaf()).collect();
        let (mut bindings, mut steps, has_let) = (vec![], vec![], self.page.week == 9);
        for (&kind, start) in kinds.iter().zip(starts) {
            let name = self.declare(kind);
            steps.extend((!has_let).then(|| format!("(set! {name} {start})")));
            let fill = |(index, word)| format!("(mset! {name} {} {word})", 8 * index);
            steps.extend(words.iter().enumerate().filter(|_| kind == Kind::Block).map(fill));
            bindings.push(if has_let { format!("[{name} {start}]") } else { name });
        }
        (format!("({})", bindings.join(" ")), steps)
    }

    fn binder(&self) -> &'static str {
        if self.page.week == 9 { "let" } else { "locals" }
    }

    /// A sum of all the variables, which in week 6 goes on to the procedure before.
    fn tail(&mut self) -> String {
        let term = |Variable { name, ty, .. }: Variable<Kind>| match ty {
            Kind::Word => name,
            Kind::Block => {
                format!("(+ (mref {name} 0) (mref {name} {}))", 8 * self.page.cx.dice.between(1, 3))
            }
        };
        let terms = self.scopes.innermost().into_iter().map(term);
        let sum =
            terms.reduce(|sum, term| format!("(- {term} {sum})")).expect("there is a parameter");
        let has_block = self.leaf_of(Kind::Block).is_some();
        let onward = self.page.week == 6 || self.dice().chance(25);
        match self
            .procedures
            .last()
            .cloned()
            .filter(|it| onward && (has_block || !it.parameters.contains(&Kind::Block)))
        {
            Some(last) if self.page.week == 6 || self.page.cx.fuel.buy(last.cost).is_some() => {
                self.call(&last, None, Some(sum))
            }
            _ => sum,
        }
    }

    fn some_kind(&mut self) -> Kind {
        if self.page.week > 7 && self.dice().chance(25) { Kind::Block } else { Kind::Word }
    }

    fn declare(&mut self, kind: Kind) -> String {
        let name = self.page.variable();
        self.scopes.declare(Variable::new(&name, kind));
        name
    }

    fn some_call(&mut self) -> Option<String> {
        let recent = &self.procedures[self.procedures.len().saturating_sub(20)..];
        // A procedure can change only the blocks that it is given.
        let has_block = self.scopes.in_sight().iter().any(|it| it.ty == Kind::Block);
        let may_change = !self.is_calm && has_block;
        let fits = |it: &&Procedure| may_change || !it.parameters.contains(&Kind::Block);
        let procedure = self.page.cx.dice.among(recent.iter().filter(fits))?.clone();
        self.page.cx.fuel.buy(procedure.cost)?;
        let twin = |it: &&Procedure| {
            it.parameters == procedure.parameters
                && it.depth >= procedure.depth
                && it.depth.is_some() == procedure.depth.is_some()
                && it.cost <= procedure.cost
        };
        let label =
            match self.page.cx.dice.among(recent.iter().filter(twin)).map(|it| it.label.clone()) {
                Some(twin) if twin != procedure.label => {
                    format!(
                        "(if {} {twin} {})",
                        self.calmly(|words| words.predicate(0)),
                        procedure.label
                    )
                }
                _ => procedure.label.clone(),
            };
        Some(self.call(&Procedure { label, ..procedure }, None, None))
    }

    fn call(
        &mut self,
        procedure: &Procedure,
        depth: Option<String>,
        mut first: Option<String>,
    ) -> String {
        let depth = depth.or_else(|| Some(self.dice().between(1, procedure.depth?).to_string()));
        let mut words: Vec<String> = [procedure.label.clone()].into_iter().chain(depth).collect();
        for kind in &procedure.parameters {
            words.push(match kind {
                Kind::Word => first.take().unwrap_or_else(|| self.operand(1)),
                Kind::Block => self.leaf_of(Kind::Block).expect("the caller has one"),
            });
        }
        format!("({})", words.join(" "))
    }

    fn calmly<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let was_calm = std::mem::replace(&mut self.is_calm, true);
        self.scopes.open();
        self.scopes.seal();
        let made = write(self);
        self.scopes.close();
        self.is_calm = was_calm;
        made
    }

    fn operand(&mut self, depth: usize) -> String {
        self.calmly(|words| words.value(depth))
    }

    fn value(&mut self, depth: usize) -> String {
        self.page.cx.fuel.spend(1);
        let nested = self.nest(depth, |words, depth| words.choose(VALUES, depth));
        nested.unwrap_or_else(|| self.leaf())
    }

    fn leaf(&mut self) -> String {
        let variable = self.dice().chance(75).then(|| self.leaf_of(Kind::Word)).flatten();
        variable.unwrap_or_else(|| values::integer(self.dice(), 64).to_string())
    }

    fn leaf_of(&mut self, kind: Kind) -> Option<String> {
        Some(self.scopes.pick(&mut self.page.cx.dice, |it| it.ty == kind)?.name)
    }

    /// The two operands of `mref`, whose sum is that of a word of a block.
    fn address(&mut self) -> Option<String> {
        let (block, index) = (self.leaf_of(Kind::Block)?, self.dice().below(BLOCK));
        Some(match self.dice().below(5) {
            0 => format!("{} {block}", 8 * index),
            1 => format!("(+ {block} {}) -8", 8 * index + 8),
            2 => format!("{block} (* 8 (logand {} {}))", self.leaf(), BLOCK - 1),
            _ => format!("{block} {}", 8 * index),
        })
    }

    fn predicate(&mut self, depth: usize) -> String {
        if depth > 0 && self.dice().chance(25) {
            let [test, other] = [(); 2].map(|()| self.predicate(depth - 1));
            return match self.dice().chance(50) {
                true => format!("(if {test} {other} (false))"),
                false => format!("(if {test} (true) {other})"),
            };
        }
        let relation = self.dice().pick(&["<", "<=", "=", ">=", ">"]);
        format!("({relation} {} {})", self.operand(depth), self.leaf())
    }

    fn effect(&mut self, depth: usize) -> Option<String> {
        self.choose(EFFECTS, depth)
    }
}
