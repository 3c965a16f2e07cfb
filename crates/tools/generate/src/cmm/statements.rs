//! Statements other than declarations and loops.

use super::expressions::{ADD, MODEST, integer_literal};
use super::features::*;
use super::types::Type;
use super::{Cmm, mistakes};
use crate::skeleton::{Code, Fuel, Generator, Interval, Rule, values};

const STATEMENTS: &[Rule<Cmm, (), ()>] = &[
    Rule(ALWAYS, 8, Cmm::print),
    Rule(COMMENTS, 1, Cmm::comment),
    Rule(VARIABLES, 14, Cmm::declaration),
    Rule(VARIABLES, 1, Cmm::many_values),
    Rule(VARIABLES.and(OPERATORS).and(WHILE), 2, Cmm::bounded_declaration),
    Rule(VARIABLES, 12, Cmm::assignment),
    Rule(VARIABLES, 12, Cmm::update),
    Rule(VARIABLES, 2, Cmm::swap),
    Rule(VARIABLES.and(IF), 1, Cmm::bare_block),
    Rule(REFERENCES, 2, Cmm::reference),
    Rule(ARRAYS.and(EXTRAS).and(FOR), 1, Cmm::variable_length_array),
    Rule(TEXT, 3, Cmm::string_change),
    Rule(IF, 9, Cmm::if_statement),
    Rule(IF, 2, Cmm::else_if_chain),
    Rule(IF.and(JUMPS), 4, Cmm::jump),
    Rule(IF.and(FUNCTIONS), 1, Cmm::early_return),
    Rule(SWITCH, 3, Cmm::switch),
    Rule(WHILE, 3, Cmm::while_loop),
    Rule(FOR, 7, Cmm::for_loop),
    Rule(FOR.and(ARRAYS), 10, Cmm::array_loop),
    Rule(FOR.and(ARRAYS), 3, Cmm::bulk_loop),
    Rule(RANGE_FOR, 2, Cmm::range_loop),
    Rule(FUNCTIONS, 8, Cmm::call_statement),
    Rule(NESTED, 2, Cmm::nested_function),
];

const DEEPEST_BLOCK: usize = 4;

impl Cmm {
    pub(super) fn statement(&mut self) {
        self.offer_mistakes(mistakes::MISTAKES);
        self.cx.fuel.spend(2);
        self.choose(STATEMENTS, ());
        // Or most values would be overwritten unseen.
        if self.cx.dice.chance(12) {
            let variable = self.writable(Type::is_scalar);
            self.absorb(variable.as_slice());
        }
    }

    /// Whether a statement of several lines may begin here.
    pub(super) fn has_room(&self) -> bool {
        self.here.blocks < DEEPEST_BLOCK && self.cx.lines() < self.here.end
    }

    /// The inside of a pair of braces: a scope with what `write` puts there.
    pub(super) fn scope(&mut self, write: impl FnOnce(&mut Self)) {
        let functions = self.functions.len();
        self.scopes.open();
        self.here.blocks += 1;
        write(self);
        self.absorb(&self.scopes.innermost());
        self.here.blocks -= 1;
        self.scopes.close();
        self.functions.truncate(functions);
    }

    pub(super) fn statements(&mut self, most: i64) {
        for _ in 0..self.cx.dice.between(1, most) {
            self.statement();
        }
    }

    fn block(&mut self, most: i64) {
        self.scope(|cmm| cmm.statements(most));
    }

    fn bare_block(&mut self, (): ()) -> Option<()> {
        self.has_room().then(|| self.cx.text.open("{"))?;
        self.block(4);
        self.cx.text.close("}");
        Some(())
    }

    fn comment(&mut self, (): ()) -> Option<()> {
        self.cx.text.line(self.cx.dice.pick(&[
            "// cout << \"unseen\" << endl;",
            "/* cout << \"unseen\" << endl; */",
            "// a line comment opens nothing: /*",
            "/* a block comment ends // here */ /**/",
            "/*\n * stars * and slashes / inside\n **/",
            "/* one *//* two */// three",
        ]));
        Some(())
    }

    fn print(&mut self, (): ()) -> Option<()> {
        (!self.here.is_pure).then(|| self.cx.fuel.buy(Fuel::OUTPUT))??;
        let count = self.cx.dice.between(1, 2);
        let items: Vec<_> = (0..count).map(|_| self.item()).collect();
        self.cx.text.line(format!("cout << {} << endl;", items.join(" << \" \" << ")));
        Some(())
    }

    fn item(&mut self) -> String {
        if self.cx.sometimes(OPERATORS, 92) {
            let ty = self.types.scalar(&mut self.cx.dice);
            let value = self.value(ty);
            self.printable(value, ty)
        } else if self.cx.sometimes(COMMENTS, 40) {
            self.cx.dice.pick(&["'a'", "'/'", "'*'", "\"// text\"", "\"/* text */\""]).into()
        } else {
            self.literal(Type::String).text
        }
    }

    fn assignment(&mut self, (): ()) -> Option<()> {
        let ty = self.types.value(&mut self.cx.dice);
        let (target, value) = (self.target(ty)?, self.convertible(ty));
        self.cx.fuel.spend(self.types.size(ty) - 1);
        self.cx.text.line(format!("{target} = {value};"));
        Some(())
    }

    fn update(&mut self, (): ()) -> Option<()> {
        let ty =
            self.types.scalar_that(&mut self.cx.dice, |ty| ty.is_number() || ty == Type::Char)?;
        let target = self.target(ty)?;
        let (operator, value) = match self.cx.dice.below(10) {
            _ if ty.is_floating() && !self.cx.has(EXTREMES) => self.modest_update(ty),
            0 if self.cx.has(FOR) => {
                self.cx.text.line(format!("{target}{};", self.cx.dice.pick(&["++", "--"])));
                return Some(());
            }
            1 if ty.is_floating() => ("/", self.divisor(ty, 1)),
            1 | 2 if ty.is_integer() => (self.cx.dice.pick(&["/", "%"]), self.divisor(ty, 1)),
            3 if ty.is_integer() && self.cx.has(BITWISE) => {
                (if self.cx.sometimes(DIALECT, 60) { ">>" } else { "<<" }, self.shift_count(ty))
            }
            4 | 5 if !ty.is_floating() && self.cx.has(BITWISE) => {
                (self.cx.dice.pick(&["^", "^", "|", "&"]), self.value(ty))
            }
            _ if self.cx.has(EXTRAS) => (self.cx.dice.pick(&["+", "-", "*"]), self.convertible(ty)),
            _ => (self.cx.dice.pick(&["+", "-", "*"]), self.value(ty)),
        };
        self.cx.text.line(format!("{target} {operator}= {value};"));
        Some(())
    }

    /// An operator and an operand that keep a floating variable modest, even in a loop.
    fn modest_update(&mut self, ty: Type) -> (&'static str, Code) {
        let repeats = self.cx.fuel.repeats();
        if repeats == 1 && self.cx.dice.chance(40) {
            let (operator, digits) = self.cx.dice.pick(&[("*", "0.3"), ("/", "7.0"), ("/", "2.5")]);
            return (operator, self.typed_real(ty, digits.into()));
        }
        (self.cx.dice.pick(&["+", "-"]), self.modest(ty, 1, MODEST / repeats as f64))
    }

    /// Swaps or rotates variables, which becomes a parallel move.
    fn swap(&mut self, (): ()) -> Option<()> {
        let ty = self.types.value(&mut self.cx.dice);
        let mut places = vec![self.target(ty)?, self.target(ty)?, self.target(ty)?];
        places.dedup();
        let spare = (places.len() > 1).then(|| self.cx.names.noun())?;
        let mut line = format!("{} = {};", self.types.declarator(ty, &spare), places[0]);
        places.push(spare);
        for pair in places.windows(2) {
            line += &format!(" {} = {};", pair[0], pair[1]);
        }
        self.cx.fuel.spend(4 * self.types.size(ty));
        self.cx.text.line(line);
        Some(())
    }

    fn string_change(&mut self, (): ()) -> Option<()> {
        let text = self.writable(|ty| ty == Type::String)?.name;
        let other = self.variable(|ty| ty == Type::String)?.name;
        let letter = self.calmly(|cmm| cmm.within(Interval::new(0, 25))).at(ADD + 1);
        let (letter, word) = (format!("(char) ('a' + {letter})"), self.literal(Type::String));
        let index = self.cx.dice.below(5);
        self.cx.fuel.spend(8);
        self.cx.text.line(match self.cx.dice.below(5) {
            0 => format!("if ({text}.size() > {index}) {text}[{index}] = {letter};"),
            1 => format!("if ({text}.size() < 40) {text} += {letter};"),
            2 => format!("if ({text}.size() + {other}.size() < 40) {text} += {other};"),
            3 => format!("if ({other}.size() < 30) {text} = {word} + {other} + {letter};"),
            _ => format!("if ({text}.size() < 30) {text} = {text} + {word};"),
        });
        Some(())
    }

    pub(super) fn condition(&mut self) -> Code {
        let ty = if self.cx.sometimes(EXTRAS, 8) { Type::Int } else { Type::Bool };
        let depth = self.cx.dice.pick(&[1, 2, 2, 3]);
        self.expression(ty, depth)
    }

    fn if_statement(&mut self, (): ()) -> Option<()> {
        let condition = self.has_room().then(|| self.condition())?;
        if self.has_hash() && self.cx.dice.chance(8) {
            // The `else` belongs to the nearer `if`.
            let inner = self.condition();
            self.cx.text.line(format!("if ({condition})\n    if ({inner}) hash += 1;"));
            self.cx.text.line("    else hash += 2;");
            return Some(());
        }
        self.cx.text.open(format!("if ({condition}) {{"));
        self.block(3);
        self.end_if(50);
        Some(())
    }

    fn end_if(&mut self, percent_else: usize) {
        if self.cx.dice.chance(percent_else) {
            self.cx.text.reopen("} else {");
            self.block(2);
        }
        self.cx.text.close("}");
    }

    /// A small integer and some of its values, close together or far apart.
    fn selection(&mut self) -> (Code, Vec<i64>) {
        let count = self.cx.dice.between(3, 12);
        let low = self.cx.dice.pick(&[0, 0, 0, 1, -3, 100]);
        let bounds = Interval::new(low, low + count + self.cx.dice.pick(&[0, 2, 20]));
        let mut labels = vec![];
        for _ in 0..count {
            let is_far = self.cx.dice.chance(4);
            let dice = &mut self.cx.dice;
            let label = if is_far { values::boundary(dice, 32) } else { bounds.sample(dice) };
            if !labels.contains(&label) {
                labels.push(label);
            }
        }
        let is_bounded = self.cx.dice.chance(80);
        (if is_bounded { self.reduced(bounds) } else { self.expression(Type::Int, 0) }, labels)
    }

    /// Often every arm only stores a constant, so that the choice can become a table.
    fn arm(&mut self, table: Option<&str>) {
        match table {
            Some(target) => {
                let value = self.cx.dice.between(-20, 120);
                self.cx.text.line(format!("{target} = {value};"));
            }
            None => self.block(1),
        }
    }

    fn table_target(&mut self) -> Option<String> {
        let target = self.writable(Type::is_integer)?.name;
        self.cx.dice.chance(50).then_some(target)
    }

    fn else_if_chain(&mut self, (): ()) -> Option<()> {
        let (selector, labels) = self.has_room().then(|| self.selection())?;
        let (name, table) = (self.cx.names.noun(), self.table_target());
        self.cx.text.line(format!("int {name} = {selector};"));
        for (index, label) in labels.into_iter().enumerate() {
            let test = format!("if ({name} == {}) {{", integer_literal(label));
            match index {
                0 => self.cx.text.open(test),
                _ => self.cx.text.reopen(format!("}} else {test}")),
            }
            self.arm(table.as_deref());
        }
        self.end_if(60);
        Some(())
    }

    fn switch(&mut self, (): ()) -> Option<()> {
        let (selector, labels) = self.has_room().then(|| self.selection())?;
        let mut labels: Vec<_> =
            labels.into_iter().map(|label| format!("case {}:", integer_literal(label))).collect();
        if self.cx.dice.chance(70) {
            labels.insert(self.cx.dice.below(labels.len() + 1), "default:".into());
        }
        let table = self.table_target();
        self.cx.text.open(format!("switch ({selector}) {{"));
        for label in labels {
            self.cx.text.open(label + " {");
            self.arm(table.as_deref());
            if table.is_some() || self.cx.dice.chance(80) {
                self.cx.text.line("break;");
            }
            self.cx.text.close("}");
        }
        self.cx.text.close("}");
        Some(())
    }

    pub(super) fn jump(&mut self, (): ()) -> Option<()> {
        let condition = self.here.in_loop.then(|| self.condition())?;
        let jump = self.cx.dice.pick(&["break", "continue"]);
        self.cx.text.line(format!("if ({condition}) {jump};"));
        Some(())
    }

    fn early_return(&mut self, (): ()) -> Option<()> {
        let condition = self.here.may_return.then(|| self.condition())?;
        let statement = self.return_statement();
        self.cx.text.line(format!("if ({condition}) {statement}"));
        Some(())
    }
}
