//! Statements other than loops and calls.

use super::expressions::ADD;
use super::features::*;
use super::integers::Number;
use super::types::Type;
use super::{Ada, mistakes};
use crate::skeleton::{Code, Fuel, Generator, Interval, Rule};

const STATEMENTS: &[Rule<Ada, (), ()>] = &[
    Rule(ALWAYS, 7, Ada::print),
    Rule(VARIABLES, 20, Ada::assignment),
    Rule(VARIABLES.and(OPERATORS), 8, Ada::update),
    Rule(SLICES, 2, Ada::slice_assignment),
    Rule(ACCESS.and(IF), 5, Ada::list_operation),
    Rule(ACCESS.and(AGGREGATES), 1, Ada::allocation),
    Rule(VARIANTS, 3, Ada::variant_operation),
    Rule(OVERLOADING, 1, Ada::overloaded_result),
    Rule(VARIABLES.and(BLOCKS), 5, Ada::block),
    Rule(IF, 9, Ada::if_statement),
    Rule(CASE, 4, Ada::case),
    Rule(EXTRAS.and(IF), 1, Ada::goto),
    Rule(EXCEPTIONS, 6, Ada::handled_block),
    Rule(EXCEPTIONS.and(IF), 4, Ada::raise),
    Rule(FOR, 4, Ada::exit),
    Rule(SUBPROGRAMS.and(IF), 1, Ada::early_return),
    Rule(ALWAYS, 9, Ada::any_loop),
    Rule(ARRAYS, 9, Ada::array_loop),
    Rule(ARRAYS, 3, Ada::bulk_loop),
    Rule(SUBTYPES.and(FOR), 12, Ada::open_array_loop),
    Rule(SUBPROGRAMS, 9, Ada::call_statement),
];

const DEEPEST_BLOCK: usize = 4;

impl Ada {
    /// Writes at least `null;`, since the core has no empty list of statements.
    pub(super) fn statement(&mut self) {
        self.offer_mistakes(mistakes::MISTAKES);
        self.cx.fuel.spend(2);
        if self.choose(STATEMENTS, ()).is_none() {
            self.cx.text.line("null;");
        }
        // Or most values would be overwritten unseen.
        if self.cx.dice.chance(15) {
            let variables = [(); 3].map(|()| self.writable(Type::is_printable));
            self.absorb(&variables.into_iter().flatten().collect::<Vec<_>>());
        }
    }

    /// Whether a statement of several lines may begin here.
    pub(super) fn has_room(&self) -> bool {
        self.here.blocks < DEEPEST_BLOCK && self.cx.lines() < self.here.end
    }

    /// The statements inside another.
    pub(super) fn statements(&mut self, most: i64) {
        self.here.blocks += 1;
        for _ in 0..self.cx.dice.between(1, most) {
            self.statement();
        }
        self.here.blocks -= 1;
    }

    fn print(&mut self, (): ()) -> Option<()> {
        (!self.here.is_pure).then(|| self.cx.fuel.buy(Fuel::OUTPUT))??;
        let ty = self.types.scalar(&mut self.cx.dice);
        let value = match ty {
            Type::INTEGER => self.number(32, 3).code,
            _ => self.value(ty),
        };
        let line = self.output(&format!("line {}:", self.cx.lines() + 1), &value, ty);
        self.cx.text.line(line);
        Some(())
    }

    fn assignment(&mut self, (): ()) -> Option<()> {
        let ty = self.types.any(&mut self.cx.dice, 12);
        self.cx.fuel.buy(self.types.size(ty) - 1)?;
        let (target, value) = (self.target(ty, &mut vec![])?, self.value(ty));
        self.cx.text.line(format!("{target} := {value};"));
        Some(())
    }

    fn update(&mut self, (): ()) -> Option<()> {
        let ty = self.types.scalar_that(&mut self.cx.dice, Type::is_integer)?;
        let (target, operand) = (self.target(ty, &mut vec![])?, self.number(self.bits(ty), 1));
        self.accumulate(&target, ty, operand);
        Some(())
    }

    /// `X := X + operand`, or with another operator.
    pub(super) fn accumulate(&mut self, target: &str, ty: Type, operand: Number) {
        let (bits, operator) = (self.bits(ty), self.cx.dice.pick(&["+", "+", "+", "-", "*"]));
        let old = self.of_type(target.into(), ty);
        let old = self.in_base(old, ty, bits);
        let new = self.combine(old, operator, operand, bits);
        let value = self.storable(new, ty);
        self.cx.text.line(format!("{target} := {value};"));
    }

    /// The slices may overlap.
    fn slice_assignment(&mut self, (): ()) -> Option<()> {
        let target = self.writable(Type::is_array)?;
        let [range] = self.types.array(target.ty)?.dimensions[..] else { return None };
        self.cx.fuel.buy(self.types.size(target.ty))?;
        let (source, length) = (self.variable(target.ty)?, self.cx.dice.between(1, range.count()));
        let mut slice = || {
            let first = self.reduced(Interval::new(range.low, range.high - length + 1)).code;
            format!("({first} .. {} + {})", first.at(ADD), length - 1)
        };
        let line = format!("{} {} := {source} {};", target.name, slice(), slice());
        self.cx.text.line(line);
        Some(())
    }

    fn overloaded_result(&mut self, (): ()) -> Option<()> {
        let ty = self.cx.dice.pick(&[Type::INTEGER, Type::Boolean]);
        let target = self.has_overloads.then(|| self.target(ty, &mut vec![]))??;
        self.cx.text.line(format!("{target} := Unit;"));
        Some(())
    }

    fn block(&mut self, (): ()) -> Option<()> {
        self.has_room().then(|| self.cx.text.open("declare"))?;
        let known = self.subprograms.len();
        self.scopes.open();
        let unset = self.declarative_part(3);
        self.cx.text.reopen("begin");
        self.initialise(&unset);
        self.call_those_from(known);
        self.statements(4);
        self.absorb(&self.scopes.innermost());
        self.scopes.close();
        self.subprograms.truncate(known);
        self.cx.text.close("end;");
        Some(())
    }

    pub(super) fn condition(&mut self) -> Code {
        self.value(Type::Boolean)
    }

    fn if_statement(&mut self, (): ()) -> Option<()> {
        let condition = self.has_room().then(|| self.condition())?;
        self.cx.text.open(format!("if {condition} then"));
        self.statements(3);
        let tested = self.variable(Type::INTEGER).filter(|_| self.cx.dice.chance(60));
        for arm in 0..self.cx.dice.pick(&[0, 0, 0, 0, 1, 2, 5]) {
            let condition = match &tested {
                Some(name) => format!("{name} = {arm}"),
                None => self.condition().text,
            };
            self.cx.text.reopen(format!("elsif {condition} then"));
            self.statements(1);
        }
        if self.cx.dice.chance(50) {
            self.cx.text.reopen("else");
            self.statements(2);
        }
        self.cx.text.close("end if;");
        Some(())
    }

    fn case(&mut self, (): ()) -> Option<()> {
        self.has_room().then_some(())?;
        let (selector, choices) = match self.variable(Type::Enumeration) {
            Some(name) if self.cx.dice.chance(40) => (name, self.types.literals.clone()),
            _ => self.integer_choices(),
        };
        // Often every arm only stores a constant, so that the choice can become a table.
        let table = self.writable(|ty| ty == Type::INTEGER).filter(|_| self.cx.dice.chance(40));
        self.cx.text.open(format!("case {selector} is"));
        for choice in choices {
            if let Some(target) = &table {
                let value = self.cx.dice.between(-20, 120);
                self.cx.text.line(format!("when {choice} => {} := {value};", target.name));
            } else {
                self.cx.text.open(format!("when {choice} =>"));
                self.statements(1);
                self.cx.text.dedent();
            }
        }
        self.cx.text.close("end case;");
        Some(())
    }

    fn integer_choices(&mut self) -> (String, Vec<String>) {
        let (mut next, mut choices) = (self.cx.dice.between(-2, 1), vec![]);
        let first = next;
        for _ in 0..self.cx.dice.between(2, 6) {
            let last = next + self.cx.dice.pick(&[0, 0, 0, 1, 3]);
            choices.push(match last - next {
                0 => next.to_string(),
                _ => format!("{next} {} {last}", self.cx.dice.pick(&["..", "|"])),
            });
            next = last + self.cx.dice.pick(&[1, 1, 2]);
        }
        choices.push("others".into());
        // Not a name, whose subtype the choices would have to keep to.
        let selector = self.reduced(Interval::new(first - 1, next - 1)).code;
        (format!("{} + 1", selector.at(ADD)), choices)
    }

    fn goto(&mut self, (): ()) -> Option<()> {
        let (condition, label) =
            self.has_room().then(|| (self.condition(), self.cx.names.title()))?;
        self.cx.text.line(format!("if {condition} then goto After_{label}; end if;"));
        self.statements(2);
        self.cx.text.line(format!("<<After_{label}>> null;"));
        Some(())
    }

    fn handled_block(&mut self, (): ()) -> Option<()> {
        self.has_room().then_some(())?;
        self.handled(|ada| ada.statements(4));
        Some(())
    }

    /// Writes a block whose statements may raise. If this place may not, it handles everything.
    pub(super) fn handled(&mut self, write: impl FnOnce(&mut Self)) {
        let may_raise = std::mem::replace(&mut self.here.may_raise, true);
        self.cx.text.open("begin");
        write(self);
        self.here.may_raise = may_raise;
        self.cx.text.reopen("exception");
        let mut choices = vec!["Constraint_Error", "Trouble", "Escape"];
        choices.extend((!self.is_core).then_some("Numeric_Error"));
        choices.retain(|_| self.cx.dice.chance(40));
        if !may_raise || choices.is_empty() {
            choices.push("others");
        }
        for (index, choice) in choices.into_iter().enumerate() {
            self.cx.text.open(format!("when {choice} =>"));
            if self.has_hash() {
                self.fold("Hash", Number::literal(index as i64 + 1));
            }
            if !self.has_hash() || self.cx.dice.chance(25) {
                self.statements(1);
            }
            if may_raise && self.cx.dice.chance(25) {
                self.cx.text.line("raise;");
            }
            self.cx.text.dedent();
        }
        self.cx.text.close("end;");
    }

    fn raise(&mut self, (): ()) -> Option<()> {
        let condition = self.dares(100).then(|| self.condition())?;
        let exception = self.cx.dice.pick(&["Trouble", "Trouble", "Escape", "Constraint_Error"]);
        self.cx.text.line(format!("if {condition} then raise {exception}; end if;"));
        Some(())
    }

    pub(super) fn exit(&mut self, (): ()) -> Option<()> {
        let condition = self.here.in_loop.then(|| self.condition())?;
        let label = self.here.label.map(|label| format!(" Loop_{label}"));
        self.cx.text.line(format!("exit{} when {condition};", label.unwrap_or_default()));
        Some(())
    }

    fn early_return(&mut self, (): ()) -> Option<()> {
        let condition = self.here.may_return.then(|| self.condition())?;
        let statement = self.return_statement();
        self.cx.text.line(format!("if {condition} then {statement} end if;"));
        Some(())
    }
}
