//! The expressions that stand in a block for their effect, each on lines of its own.

use super::expressions::{ATOM, literal};
use super::features::*;
use super::plan::{BASE, Type};
use super::{Cool, mistakes};
use crate::skeleton::{Code, Fuel, Generator, Interval, Names, Rule, Variable, values};

const DEEPEST_BLOCK: usize = 3;

const STATEMENTS: &[Rule<Cool, (), ()>] = &[
    Rule(ALWAYS, 10, |cool, ()| cool.assignment(2).map(|text| cool.line(text))),
    Rule(METHODS, 4, |cool, ()| cool.call(None, 1).map(|call| cool.line(call.text))),
    Rule(METHODS.and(ATTRIBUTES), 3, |cool, ()| {
        Some(format!("mix({})", cool.value(Type::Int, 2))).map(|text| cool.line(text))
    }),
    Rule(ALWAYS, 3, |cool, ()| {
        let variable = cool.scopes.pick(&mut cool.cx.dice, |_| true)?;
        cool.cx.fuel.buy(Fuel::OUTPUT)?;
        cool.report(&variable.name, &variable.name, variable.ty);
        Some(())
    }),
    Rule(ALWAYS, 3, |cool, ()| cool.may_nest().then(|| cool.conditional())),
    Rule(ALWAYS, 1, Cool::selection),
    Rule(ALWAYS, 2, |cool, ()| cool.may_nest().then(|| cool.let_block())),
    Rule(CASE, 2, |cool, ()| cool.may_nest().then(|| cool.case_block())),
    Rule(LOOPS, 6, |cool, ()| cool.counted_loop(Cool::statements)),
    Rule(LOOPS.and(VOID), 2, Cool::build_chain),
    Rule(LOOPS.and(VOID), 2, Cool::walk_chain),
    Rule(LOOPS.and(STRINGS), 1, Cool::scan),
    Rule(ERRORS, 1, |cool, ()| {
        let test = cool.cx.risks(ERRORS).then(|| cool.value(Type::Bool, 1))?;
        cool.line(format!("if {test} then abort() else 0 fi"));
        Some(())
    }),
];

impl Cool {
    pub(super) fn statement(&mut self) {
        self.offer_mistakes(mistakes::MISTAKES);
        self.cx.fuel.spend(1);
        if self.choose(STATEMENTS, ()).is_none() {
            let value = self.value(Type::Int, 1);
            self.line(value.text);
        }
    }

    fn statements(&mut self) {
        self.here.blocks += 1;
        (0..self.cx.dice.between(1, 2)).for_each(|_| self.statement());
        self.here.blocks -= 1;
    }

    fn line(&mut self, text: String) {
        self.cx.text.line(text + ";");
    }

    /// Methods nest less than `main`, so that they stay short.
    fn may_nest(&self) -> bool {
        self.here.blocks < self.here.rank.min(DEEPEST_BLOCK)
    }

    pub(super) fn assignment(&mut self, depth: usize) -> Option<String> {
        let is_open = |it: &Variable<Type>| !self.here.in_initialiser || it.ty == Type::Int;
        let target = self.scopes.pick_writable(&mut self.cx.dice, is_open)?;
        Some(self.assign(&target, depth))
    }

    pub(super) fn assign(&mut self, target: &Variable<Type>, depth: usize) -> String {
        let value = Some(self.value(target.ty, depth)).filter(|value| value.text != target.name);
        format!("{} <- {}", target.name, value.unwrap_or_else(|| self.fresh(target.ty)))
    }

    fn conditional(&mut self) {
        let test = self.value(Type::Bool, 2);
        self.cx.text.open(format!("if {test} then {{"));
        self.statements();
        if self.cx.dice.chance(50) {
            return self.cx.text.close("} else 0 fi;");
        }
        self.cx.text.reopen("} else {");
        self.statements();
        self.cx.text.close("} fi;");
    }

    /// A chain of tests of one number, which may become a switch or a table.
    fn selection(&mut self, (): ()) -> Option<()> {
        let is_int = |variable: &Variable<Type>| variable.ty == Type::Int;
        let subject = self.scopes.pick(&mut self.cx.dice, is_int).filter(|_| self.may_nest())?.name;
        let target = self.scopes.pick_writable(&mut self.cx.dice, is_int)?.name;
        let (arms, is_table) = (self.cx.dice.between(2, 7), self.cx.dice.chance(50));
        let mut key = self.cx.dice.between(-3, 1);
        self.cx.text.open(format!("{target} <-"));
        for _ in 0..arms {
            key += self.cx.dice.pick(&[1, 1, 1, 2, 9]);
            let value = match is_table {
                true => literal(values::integer(&mut self.cx.dice, 9)),
                false => self.value(Type::Int, 1),
            };
            self.cx.text.line(format!("if {subject} = {} then {value} else", literal(key)));
        }
        let otherwise = self.value(Type::Int, 0);
        self.line(format!("{otherwise}{}", " fi".repeat(arms as usize)));
        self.cx.text.dedent();
        Some(())
    }

    fn let_block(&mut self) {
        self.scopes.open();
        let bindings: Vec<String> =
            (0..self.cx.dice.between(1, 2)).map(|_| self.binding()).collect();
        self.cx.text.open(format!("let {} in {{", bindings.join(", ")));
        self.statements();
        self.mix_variables();
        self.scopes.close();
        self.cx.text.close("};");
    }

    fn case_block(&mut self) {
        let (subject, branches) = self.case_head(1);
        self.cx.text.open(format!("case {subject} of"));
        for branch in branches {
            let head = self.branch(branch);
            let body = self.assignment(2).expect("the branch's own variable is one");
            self.line(format!("{head} {body}"));
            self.scopes.close();
        }
        self.cx.text.close("esac;");
    }

    /// Lets the variables of the innermost scope reach the object's hash.
    pub(super) fn mix_variables(&mut self) {
        let variables = self.scopes.innermost();
        let numbers = variables.iter().filter_map(|it| self.as_number(&it.name, it.ty));
        let terms = numbers.map(|number| self.term(Code::atom(number), variables.len()).text);
        let sum = terms.collect::<Vec<_>>().join(" + ");
        if self.has_hash() && !sum.is_empty() {
            self.line(format!("mix({sum})"));
        }
    }

    fn as_number(&self, name: &str, ty: Type) -> Option<String> {
        Some(match ty {
            Type::Int => name.into(),
            Type::Bool => format!("if {name} then 1 else 0 fi"),
            Type::String => format!("{name}.length()"),
            Type::Any => {
                format!("case {name} of n : Int => n; o : Object => o.type_name().length(); esac")
            }
            _ if !self.has_digest() => return None,
            Type::Maybe(_) => format!("if isvoid {name} then 0 else {name}.digest() fi"),
            Type::Class(_) | Type::Own => format!("{name}.digest()"),
        })
    }

    pub(super) fn report(&mut self, label: &str, value: &str, ty: Type) {
        let text = self.printing(label, value, ty);
        self.line(text);
    }

    /// `value` must be a name, unless it is of a basic type.
    pub(super) fn printing(&self, label: &str, value: &str, ty: Type) -> String {
        // Arguments are evaluated before receivers, so all that the value prints comes first.
        let middle = match ty {
            Type::String => format!(".out_string({value})"),
            Type::Bool => format!(r#".out_string(if {value} then "true" else "false" fi)"#),
            _ => self.as_number(value, ty).map_or(String::new(), |it| format!(".out_int({it})")),
        };
        format!(r#"out_string("{label} "){middle}.out_string("\n")"#)
    }

    fn counted_loop(&mut self, body: impl FnOnce(&mut Self)) -> Option<()> {
        let most = self.cx.fuel.rounds().min(values::length(&mut self.cx.dice));
        if most < 2 || !self.may_nest() {
            return None;
        }
        let name = Names::counter(self.here.loops);
        let (bound, step) = (self.small(most).at(ATOM), self.cx.dice.pick(&[1, 1, 1, 2, 3]));
        let (start, test, step) = match self.cx.dice.below(4) {
            0 => (format!(" <- {bound}"), format!("0 < {name}"), format!("- {step}")),
            1 => (" <- 1".into(), format!("{name} <= {bound}"), format!("+ {step}")),
            _ => (String::new(), format!("{name} < {bound}"), format!("+ {step}")),
        };
        self.cx.text.open(format!("let {name} : Int{start} in while {test} loop {{"));
        self.in_loop(Variable::bounded(&name, Type::Int, Interval::new(0, most)), most, body);
        self.line(format!("{name} <- {name} {step}"));
        self.cx.text.close("} pool;");
        Some(())
    }

    fn in_loop(&mut self, counter: Variable<Type>, rounds: i64, body: impl FnOnce(&mut Self)) {
        let outer = self.cx.fuel.enter(rounds);
        self.scopes.open();
        self.scopes.declare(counter);
        self.here.loops += 1;
        body(self);
        self.here.loops -= 1;
        self.scopes.close();
        self.cx.fuel.leave(outer);
    }

    /// Objects that outlive many collections.
    fn build_chain(&mut self, (): ()) -> Option<()> {
        let is_object = |it: &Variable<Type>| matches!(it.ty, Type::Class(_) | Type::Maybe(_));
        let Variable { name, ty, .. } = self.scopes.pick_writable(&mut self.cx.dice, is_object)?;
        let (Type::Class(class) | Type::Maybe(class)) = ty else { return None };
        self.keeps_class_in_link(class).then_some(())?;
        self.counted_loop(|cool| {
            let head = cool.create(class).at(ATOM);
            cool.line(format!("{name} <- {head}.link({name})"));
            cool.statements();
        })
    }

    /// Links may form a cycle, so the walk is counted too.
    fn walk_chain(&mut self, (): ()) -> Option<()> {
        let start = self.variable(Type::Maybe(BASE)).filter(|_| self.has_links())?;
        (self.cx.fuel.rounds() >= 2 && self.may_nest()).then_some(())?;
        let at = self.cx.names.noun();
        self.cx.text.open(format!("let {at} : Base <- {start} in"));
        let walked = self.counted_loop(|cool| {
            cool.cx.text.open(format!("if isvoid {at} then 0 else {{"));
            cool.scopes.declare(Variable::read_only(&at, Type::Class(BASE)));
            cool.statements();
            cool.line(format!("mix({at}.digest())"));
            cool.line(format!("{at} <- {at}.next()"));
            cool.cx.text.close("} fi;");
        });
        if walked.is_none() {
            self.line(format!("isvoid {at}"));
        }
        self.cx.text.dedent();
        Some(())
    }

    /// Compares the first characters of a string, one at a time.
    fn scan(&mut self, (): ()) -> Option<()> {
        let text = self.variable(Type::String)?;
        let sum = self.scopes.pick_writable(&mut self.cx.dice, |it| it.ty == Type::Int)?.name;
        let (at, letter) = (Names::counter(self.here.loops), self.cx.dice.pick(&["a", "t", "s"]));
        self.counted_loop(|cool| {
            cool.cx.text.line(format!("if {text}.length() <= {at} then 0 else"));
            let test = format!("{text}.substr({at}, 1) = \"{letter}\"");
            let term = cool.term(Code::atom(&sum), 2);
            cool.line(format!("{sum} <- if {test} then {sum} * 2 else {term} + {at} fi fi"));
        })
    }
}
