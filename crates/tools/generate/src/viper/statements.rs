//! Statements, right and wrong.

use super::features::*;
use super::{Type, Viper};
use crate::skeleton::{Fuel, Generator, Interval, Mistake, Rule, Variable, values};

const STATEMENTS: &[Rule<Viper, (), ()>] = &[
    Rule(ALWAYS, 8, Viper::print),
    Rule(ARITHMETIC, 1, Viper::unused_value),
    Rule(VARIABLES, 14, Viper::declaration),
    Rule(VARIABLES, 16, Viper::assignment),
    Rule(IF, 8, Viper::if_statement),
    Rule(WHILE, 8, Viper::while_loop),
    Rule(FUNCTIONS, 3, Viper::call_statement),
    Rule(CHAR_AT, 1, Viper::print_character),
];

pub(super) const MISTAKES: &[Mistake<Viper>] = &[
    Mistake(ALWAYS, "a missing operand", |_| Some("println(1 * );".into())),
    Mistake(ARITHMETIC, "a sign that is taken as part of a number", |_| Some("2 -1;".into())),
    Mistake(ARITHMETIC, "arithmetic on what is no int", |viper| {
        let ty = viper.cx.dice.pick(&[Type::Bool, Type::Str]);
        let operator = viper.cx.dice.pick(&["-", "*", "/"]);
        Some(format!("{} {operator} {};", viper.literal(Type::Int), viper.literal(ty)))
    }),
    Mistake(LOGIC, "a comparison of different types", |_| Some("println(1 == true);".into())),
    Mistake(LOGIC, "`!` of an int", |_| Some("println(!1 < 2);".into())),
    Mistake(VARIABLES, "a name that is not declared", |_| Some("unheard_of = 1;".into())),
    Mistake(VARIABLES, "a name declared twice in one scope", |viper| {
        let variables = viper.scopes.innermost().into_iter().filter(|variable| variable.writable);
        Some(format!("int {} = 0;", viper.cx.dice.among(variables)?.name))
    }),
    Mistake(VARIABLES, "an int assigned to another type", |viper| {
        let target = viper.scopes.pick(&mut viper.cx.dice, |variable| variable.ty != Type::Int)?;
        Some(format!("{} = 1;", target.name))
    }),
    Mistake(VARIABLES.and(IF), "a name used after its block", |_| {
        Some("if (true) { int inner = 1; } else { inner = 2; }".into())
    }),
    Mistake(IF, "a condition that is no bool", |_| Some("if (1) { } else { }".into())),
    Mistake(WHILE, "a condition that is no bool", |_| Some("while (0) { }".into())),
    Mistake(CALLS, "a function that is not declared", |_| Some("unheard_of();".into())),
    Mistake(CALLS, "a call with too many arguments", |viper| {
        let callee = viper.functions.last()?;
        Some(format!("{}({});", callee.name, vec!["0"; callee.parameters.len() + 1].join(", ")))
    }),
];

impl Viper {
    pub(super) fn statement(&mut self) {
        self.offer_mistakes(MISTAKES);
        self.cx.fuel.spend(2);
        self.choose(STATEMENTS, ());
        // Or most values would be overwritten unseen.
        if self.cx.dice.chance(15) {
            let variable = self.scopes.pick_writable(&mut self.cx.dice, |_| true);
            self.absorb(variable.into_iter().collect());
        }
    }

    fn has_room(&self) -> bool {
        self.blocks < 4 && self.cx.lines() < self.end
    }

    /// The inside of a pair of braces, in which a loop's counter has known bounds.
    fn block(&mut self, counter: Option<Variable<Type>>) {
        self.scopes.open();
        self.blocks += 1;
        counter.into_iter().for_each(|counter| self.scopes.declare(counter));
        for _ in 0..self.cx.dice.between(1, 4) {
            self.statement();
        }
        self.absorb(self.scopes.innermost());
        self.blocks -= 1;
        self.scopes.close();
    }

    pub(super) fn has_hash(&self) -> bool {
        self.cx.has(VARIABLES.and(ARITHMETIC))
    }

    pub(super) fn declare_hash(&mut self) {
        if self.has_hash() {
            self.cx.text.line("int hash = 0;");
        }
    }

    /// Folds the variables into `hash`.
    pub(super) fn absorb(&mut self, variables: Vec<Variable<Type>>) {
        if !self.has_hash() {
            return;
        }
        let mut integers = vec![];
        for Variable { name, ty, .. } in variables.into_iter().filter(|v| v.writable) {
            self.cx.fuel.spend(1);
            if ty == Type::Int {
                integers.push(name);
            } else if ty == Type::Bool && self.cx.has(IF) {
                self.cx.text.line(format!("if ({name}) {{ hash = hash * 3 + 1; }} else {{ }}"));
            }
        }
        for line in integers.chunks(6) {
            self.cx.text.line(format!("hash = hash * 31 + {};", line.join(" + ")));
        }
    }

    fn print(&mut self, (): ()) -> Option<()> {
        let ty = self.cx.fuel.buy(Fuel::OUTPUT).map(|()| self.any_type())?;
        let value = self.value(ty);
        self.cx.text.line(match self.cx.dice.chance(15) {
            true => format!("print({value}); println();"),
            false => format!("println({value});"),
        });
        Some(())
    }

    fn print_character(&mut self, (): ()) -> Option<()> {
        self.cx.fuel.buy(Fuel::OUTPUT)?;
        let word = values::word(&mut self.cx.dice);
        let index = self.within(Interval::new(0, word.len() as i64));
        self.cx.text.line(format!("println(charAt({0}{word}{0}, {index}));", self.quote));
        Some(())
    }

    fn unused_value(&mut self, (): ()) -> Option<()> {
        let value = self.value(Type::Int);
        self.cx.text.line(format!("{value};"));
        Some(())
    }

    fn declaration(&mut self, (): ()) -> Option<()> {
        // The initialiser still sees an outer variable of the same name.
        let ty = self.any_type();
        let value = self.value(ty);
        let name = self.scopes.new_name(&mut self.cx, 25);
        self.cx.text.line(format!("{} {name} = {value};", ty.name()));
        self.scopes.declare(Variable::new(&name, ty));
        Some(())
    }

    fn assignment(&mut self, (): ()) -> Option<()> {
        let wanted = (self.any_type(), self.cx.dice.pick(&[1, 2, 2, 3]));
        let assignment = self.inner_assignment(wanted)?;
        self.cx.text.line(format!("{assignment};"));
        Some(())
    }

    fn call_statement(&mut self, (): ()) -> Option<()> {
        let result = self.cx.dice.chance(40).then(|| self.any_type());
        let call = self.affordable_call(result)?;
        self.cx.text.line(call + ";");
        Some(())
    }

    fn if_statement(&mut self, (): ()) -> Option<()> {
        let condition = self.has_room().then(|| self.value(Type::Bool))?;
        self.cx.text.open(format!("if ({condition}) {{"));
        self.block(None);
        if self.cx.dice.chance(30) {
            self.cx.text.close("} else { }");
            return Some(());
        }
        self.cx.text.reopen("} else {");
        self.block(None);
        self.cx.text.close("}");
        Some(())
    }

    fn while_loop(&mut self, (): ()) -> Option<()> {
        let most = Some(self.cx.fuel.rounds()).filter(|&most| most >= 2 && self.has_room())?;
        let rounds = values::length(&mut self.cx.dice).min(most);
        let (count, limit) = (self.cx.names.noun(), self.within(Interval::new(rounds / 2, rounds)));
        let (start, test, step) = match self.cx.dice.below(3) {
            0 => (limit.text, format!("0 < {count}"), "- 1"),
            1 => (limit.text, format!("!({count} == 0)"), "+ -1"),
            _ => ("0".into(), format!("{count} < {rounds}"), "+ 1"),
        };
        self.cx.text.line(format!("int {count} = {start};"));
        self.cx.text.open(format!("while ({test}) {{"));
        let outer = self.cx.fuel.enter(rounds);
        self.block(Some(Variable::read_only(&count, Type::Int)));
        self.cx.fuel.leave(outer);
        self.cx.text.line(format!("{count} = {count} {step};"));
        self.cx.text.close("}");
        Some(())
    }
}
