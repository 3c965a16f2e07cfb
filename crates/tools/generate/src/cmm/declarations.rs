//! Variables: how they get their values, and how those reach the output.

use super::Cmm;
use super::expressions::{ADD, ASSIGN, MULTIPLY, PREFIX};
use super::features::*;
use super::types::Type;
use crate::skeleton::{Code, Interval, Names, Variable, values};

/// An array longer than this is filled by a loop, where there are loops.
const LONGEST_LIST: i64 = 8;

impl Cmm {
    pub(super) fn global(&mut self) {
        let (ty, name) = (self.types.any(&mut self.cx.dice, 45), self.cx.names.noun());
        let declarator = self.types.declarator(ty, &name);
        if !ty.is_scalar() {
            self.cx.text.line(declarator + ";");
            return self.scopes.declare(Variable::new(&name, ty));
        }
        let is_constant = self.cx.sometimes(EXTRAS, 15);
        let (qualifier, value) = (if is_constant { "const " } else { "" }, self.literal(ty));
        self.cx.text.line(format!("{qualifier}{declarator} = {value};"));
        self.scopes.declare(Variable { writable: !is_constant, ..Variable::new(&name, ty) });
    }

    pub(super) fn declaration(&mut self, (): ()) -> Option<()> {
        let ty = self.types.any(&mut self.cx.dice, 25);
        self.cx.fuel.buy(self.types.size(ty) - 1)?;
        self.declare(ty);
        Some(())
    }

    pub(super) fn declare(&mut self, ty: Type) {
        // A name is in sight within its own initialiser, so an outer one is hidden first.
        let mut variable = Variable::new(&self.scopes.new_name(&mut self.cx, 15), ty);
        let declarator = self.types.declarator(ty, &variable.name);
        let is_long = self.types.array(ty).is_some_and(|(_, length)| length > LONGEST_LIST);
        let is_matrix = self.types.array(ty).is_some_and(|(element, _)| element.is_array());
        if is_matrix || is_long && self.cx.has(FOR) {
            let zeros = if self.cx.has(DIALECT) { "" } else { " = {}" };
            self.cx.text.line(format!("{declarator}{zeros};"));
            self.fill(&variable);
        } else if ty.is_array() {
            let list = self.initialiser(ty, 1);
            self.cx.text.line(format!("{declarator} = {list};"));
        } else if self.cx.sometimes(DIALECT.and(EXTRAS), 6) {
            self.cx.text.line(declarator + ";");
        } else if ty != Type::String && self.cx.sometimes(AUTO, 20) {
            let value = self.value(ty);
            self.cx.text.line(format!("auto {} = {value};", variable.name));
        } else {
            variable.writable = !(ty.is_scalar() && self.cx.sometimes(EXTRAS, 8));
            let qualifier = if variable.writable { "" } else { "const " };
            let value = self.convertible(ty);
            self.cx.text.line(format!("{qualifier}{declarator} = {value};"));
        }
        self.scopes.declare(variable);
    }

    /// Values that are all alive until the block ends, to use up the registers.
    pub(super) fn many_values(&mut self, (): ()) -> Option<()> {
        let ty = self.has_room().then(|| self.types.number(&mut self.cx.dice))?;
        for _ in 0..self.cx.dice.between(2, 4) {
            let mut declarators = vec![];
            for _ in 0..self.cx.dice.between(2, 4) {
                let name = self.cx.names.noun();
                declarators.push(format!("{name} = {}", self.expression(ty, 1)));
                self.scopes.declare(Variable::new(&name, ty));
                self.cx.fuel.spend(1);
            }
            self.cx.text.line(format!("{} {};", self.types.name(ty), declarators.join(", ")));
        }
        Some(())
    }

    /// An integer whose bounds are known here but not its value, for limits and indexes.
    pub(super) fn bounded_declaration(&mut self, (): ()) -> Option<()> {
        let bounds = Interval::new(0, self.some_length());
        let (name, value) = (self.cx.names.noun(), self.reduced(bounds));
        self.cx.text.line(format!("int {name} = {value};"));
        self.scopes.declare(Variable::bounded(&name, Type::Int, bounds));
        Some(())
    }

    /// Often the length of one of the program's arrays.
    pub(super) fn some_length(&mut self) -> i64 {
        let ty = self.types.any(&mut self.cx.dice, 70);
        self.types.array(ty).map_or_else(|| values::length(&mut self.cx.dice), |array| array.1)
    }

    pub(super) fn reference(&mut self, (): ()) -> Option<()> {
        let ty = self.types.value(&mut self.cx.dice);
        let (target, name) = (self.target(ty)?, self.cx.names.noun());
        self.cx.text.line(format!("{}& {name} = {target};", self.types.name(ty)));
        self.scopes.declare(Variable::new(&name, ty));
        Some(())
    }

    /// An array with a size known only at run time, which then stands for a shorter one.
    pub(super) fn variable_length_array(&mut self, (): ()) -> Option<()> {
        let ty = self.types.any(&mut self.cx.dice, 100);
        let (element, length) = self.types.array(ty).filter(|array| array.0.is_number())?;
        self.cx.fuel.buy(2 * length as u64 + 16)?;
        let (name, size) = (self.cx.names.noun(), self.cx.names.noun());
        let value = self.reduced(Interval::new(length, length + 7));
        self.cx.text.line(format!("int {size} = {value};"));
        self.cx.text.line(format!("{} {name}[{size}];", self.types.name(element)));
        let i = Names::counter(self.here.loops);
        self.cx.text.line(format!("for (int {i} = 0; {i} < {size}; {i}++) {name}[{i}] = {i};"));
        self.scopes.declare(Variable::new(&name, ty));
        Some(())
    }

    /// A value, or for an array a list that may stop short.
    pub(super) fn initialiser(&mut self, ty: Type, depth: u32) -> String {
        let Some((element, length)) = self.types.array(ty) else {
            return self.expression(ty, depth).at(ASSIGN);
        };
        let count = Interval::new(1, length.min(LONGEST_LIST)).sample(&mut self.cx.dice);
        let depth = if count > 3 { 0 } else { depth };
        let items: Vec<_> = (0..count).map(|_| self.initialiser(element, depth)).collect();
        format!("{{{}}}", items.join(", "))
    }

    /// Gives the elements of an array values that differ.
    pub(super) fn fill(&mut self, variable: &Variable<Type>) {
        if variable.ty.is_array() && self.cx.has(FOR) {
            self.for_each(&variable.name, variable.ty, &mut |cmm, place, ty| {
                let mut value = cmm.expression(ty, 1);
                if ty.is_integer() {
                    let counter = Code::atom(Names::counter(cmm.here.loops - 1));
                    value = counter.infix("*", MULTIPLY, &cmm.literal(ty)).infix("+", ADD, &value);
                }
                cmm.cx.text.line(format!("{place} = {value};"));
            });
        }
    }

    /// Writes loops around what `visit` writes for an element, or without loops visits the last.
    fn for_each(&mut self, place: &str, ty: Type, visit: &mut dyn FnMut(&mut Self, &str, Type)) {
        let Some((element, length)) = self.types.array(ty) else { return visit(self, place, ty) };
        if !self.cx.has(FOR) {
            return self.for_each(&format!("{place}[{}]", length - 1), element, visit);
        }
        let i = Names::counter(self.here.loops);
        self.cx.text.open(format!("for (int {i} = 0; {i} < {length}; {i}++)"));
        self.as_loop(length, |cmm| {
            cmm.scopes.open();
            cmm.scopes.declare(Variable::bounded(&i, Type::Int, Interval::new(0, length - 1)));
            cmm.for_each(&format!("{place}[{i}]"), element, visit);
            cmm.scopes.close();
        });
        self.cx.text.dedent();
    }

    pub(super) fn has_hash(&self) -> bool {
        self.cx.has(VARIABLES.and(OPERATORS))
    }

    pub(super) fn declare_hash(&mut self) {
        if self.has_hash() {
            self.cx.text.line("int hash = 0;");
        }
    }

    /// An `int` that depends on the value, if the features allow one.
    pub(super) fn as_integer(&mut self, value: Code, ty: Type) -> Option<Code> {
        Some(match ty {
            Type::Int => value,
            Type::Bool | Type::Char if self.cx.has(CASTS) => value,
            Type::Long => Code::new(MULTIPLY, format!("{} % 1000000007", value.at(MULTIPLY))),
            Type::Float | Type::Double if self.has_digest => {
                self.cx.fuel.spend(4);
                Code::atom(format!("digest({value})"))
            }
            Type::Float | Type::Double if self.cx.has(CASTS) => {
                Code::new(PREFIX, format!("(int) ({} * 1000)", value.at(MULTIPLY)))
            }
            Type::String if self.cx.has(TEXT) => Code::new(PREFIX, format!("(int) {value}.size()")),
            _ => return None,
        })
    }

    /// The integers that stand for a value that is not an array. An array within it gives one.
    fn summands(&mut self, place: &str, ty: Type) -> Vec<Code> {
        if let Some((element, length)) = self.types.array(ty) {
            let index = self.cx.dice.between(0, length - 1);
            return self.summands(&format!("{place}[{index}]"), element);
        }
        let mut summands = Vec::from_iter(self.as_integer(Code::atom(place), ty));
        for (field, ty) in self.types.fields(ty).to_vec() {
            summands.extend(self.summands(&format!("{place}.{field}"), ty));
        }
        summands
    }

    fn add_to_hash(&mut self, summands: &[Code]) {
        let start = Code::new(MULTIPLY, "hash * 31");
        let sum = summands.iter().fold(start, |sum, summand| sum.infix("+", ADD, summand));
        self.cx.fuel.spend(1);
        self.cx.text.line(format!("hash = {sum};"));
    }

    /// Folds the variables into `hash`.
    pub(super) fn absorb(&mut self, variables: &[Variable<Type>]) {
        if !self.has_hash() {
            return;
        }
        let mut summands = vec![];
        for Variable { name, ty, .. } in variables.iter().filter(|v| v.interval.is_none()) {
            if ty.is_array() && self.types.size(*ty) <= self.cx.fuel.left() {
                self.for_each(name, *ty, &mut |cmm, place, ty| {
                    let summands = cmm.summands(place, ty);
                    cmm.add_to_hash(&summands);
                });
            } else {
                summands.extend(self.summands(name, *ty));
            }
        }
        for line in summands.chunks(5) {
            self.add_to_hash(line);
        }
    }

    /// Shows a variable's last value.
    pub(super) fn report(&mut self, variable: &Variable<Type>) {
        let Variable { name, ty, .. } = variable;
        if ty.is_scalar() {
            let item = self.printable(Code::atom(name), *ty);
            self.cx.text.line(format!("cout << \"{name} \" << {item} << endl;"));
        } else {
            self.cx.refuel(u64::MAX);
            self.absorb(std::slice::from_ref(variable));
        }
    }

    /// An item for `cout`.
    pub(super) fn printable(&mut self, value: Code, ty: Type) -> String {
        match ty {
            Type::Char => self.cast_to(Type::Int, &value).text,
            Type::Bool if !self.cx.has(DIALECT) => self.cast_to(Type::Int, &value).text,
            Type::Float | Type::Double if !self.cx.has(DIALECT) => format!("digest({value})"),
            _ => value.at(ADD),
        }
    }
}
