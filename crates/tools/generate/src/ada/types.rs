//! The types of one program.

use super::features::*;
use crate::skeleton::{Context, Dice, Interval, Text, values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Boolean,
    Enumeration,
    Float,
    LongFloat,
    /// In the core, a subtype of [`WORD_LENGTH`] characters.
    String,
    Integer(usize),
    Array(usize),
    Record(usize),
    /// The unconstrained type of which this array type is a subtype. Only parameters have it.
    Open(usize),
    /// An access value that is never null.
    Pointer,
    /// An access value to a list of integers, with no cycle.
    List,
}

pub(super) const WORD_LENGTH: i64 = 6;

impl Type {
    /// An `Integer` that the program keeps small enough to be multiplied by another.
    pub(super) const INTEGER: Type = Type::Integer(0);

    pub(super) fn is_integer(self) -> bool {
        matches!(self, Type::Integer(_))
    }

    pub(super) fn is_floating(self) -> bool {
        matches!(self, Type::Float | Type::LongFloat)
    }

    pub(super) fn is_array(self) -> bool {
        matches!(self, Type::Array(_))
    }

    pub(super) fn is_composite(self) -> bool {
        matches!(self, Type::Array(_) | Type::Record(_) | Type::Open(_))
    }

    pub(super) fn is_printable(self) -> bool {
        !self.is_composite() && !matches!(self, Type::Pointer | Type::List)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Integer {
    pub(super) name: String,
    /// The name of the type of which it is a subtype; for a new type, its own.
    pub(super) base: String,
    pub(super) bounds: Interval,
    /// Whether the language enforces the bounds. If not, the generator must.
    pub(super) is_checked: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Array {
    name: String,
    pub(super) element: Type,
    pub(super) dimensions: Vec<Interval>,
    /// Whether it is a subtype of an unconstrained type.
    pub(super) is_open: bool,
}

#[derive(Default)]
pub(super) struct Types {
    /// With repeats, as weights.
    scalars: Vec<Type>,
    /// All that is no scalar.
    others: Vec<Type>,
    integers: Vec<Integer>,
    arrays: Vec<Array>,
    /// Name and components.
    records: Vec<(String, Vec<(String, Type)>)>,
    pub(super) literals: Vec<String>,
    pub(super) pointee: Option<Type>,
    pub(super) has_lists: bool,
    definitions: Vec<String>,
    is_core: bool,
}

impl Types {
    pub(super) fn new(cx: &mut Context, is_core: bool) -> Self {
        let mut types = Types { is_core, ..Types::default() };
        types.add_integers(cx);
        types.scalars.extend([Type::INTEGER, Type::INTEGER, Type::INTEGER, Type::Boolean]);
        types.scalars.extend(cx.favours(FLOATS).then_some(Type::Float));
        types.scalars.extend(cx.favours(FLOATS.and(WIDE)).then_some(Type::LongFloat));
        if cx.favours(STRINGS) {
            types.scalars.push(Type::String);
            let definition = format!("subtype Word is String (1 .. {WORD_LENGTH});");
            types.definitions.extend(is_core.then_some(definition));
        }
        if cx.favours(ENUMERATIONS) {
            types.scalars.push(Type::Enumeration);
            types.literals = (0..cx.dice.between(2, 7)).map(|_| cx.names.title()).collect();
            types.definitions.push(format!("type Sort is ({});", types.literals.join(", ")));
        }
        if !cx.has(VARIABLES) {
            return types;
        }
        if cx.has(ARRAYS) {
            types.add_array(cx, Type::INTEGER, 1);
        }
        // Each of these takes many lines, so a short program has fewer.
        let has_room = |cx: &mut Context| cx.dice.chance(20 + cx.size / 4);
        if cx.favours(RECORDS) && has_room(cx) {
            types.add_record(cx);
        }
        for _ in 0..if cx.has(ARRAYS) { cx.dice.below(3) } else { 0 } {
            let element = types.any(&mut cx.dice, 25);
            let dimensions = if cx.dice.chance(30) { 2 } else { 1 };
            if has_room(cx) && types.size(element) <= 20 && types.nesting(element) + dimensions <= 2
            {
                types.add_array(cx, element, dimensions);
            }
        }
        if cx.favours(ACCESS.and(INITIAL_VALUES).and(BLOCKS)) && has_room(cx) {
            types.add_access(cx);
        }
        types
    }

    fn add_integers(&mut self, cx: &mut Context) {
        let mut add = |name: &str, base: &str, bounds, is_checked| {
            self.scalars.push(Type::Integer(self.integers.len()));
            self.integers.push(Integer {
                name: name.into(),
                base: base.into(),
                bounds,
                is_checked,
            });
        };
        let modest = if cx.has(MOD) { 30_000 } else { 1000 };
        add("Integer", "Integer", Interval::new(-modest, modest), false);
        if cx.favours(MOD) {
            add("Integer", "Integer", Interval::signed(32), true);
        }
        if cx.favours(WIDE) {
            let bits = cx.dice.pick(&[31, 64]);
            add("Long_Integer", "Long_Integer", Interval::signed(bits), bits == 64);
        }
        if self.is_core && cx.sometimes(SUBTYPES, 30) {
            add("Natural", "Integer", Interval::new(0, i32::MAX.into()), true);
        }
        for (needs, is_new) in [(SUBTYPES, false), (WIDE.and(SUBTYPES), true)] {
            if cx.favours(needs) {
                let ranges =
                    [(0, 9), (1, 12), (-5, 5), (0, 255), (-128, 127), (10, 99), (0, 40_000)];
                let ((low, high), name) = (cx.dice.pick(&ranges), cx.names.title());
                add(&name, if is_new { &name } else { "Integer" }, Interval::new(low, high), true);
                self.definitions.push(match is_new {
                    true => format!("type {name} is range {low} .. {high};"),
                    false => format!("subtype {name} is Integer range {low} .. {high};"),
                });
            }
        }
    }

    fn add_array(&mut self, cx: &mut Context, element: Type, dimensions: usize) {
        // Without loops, each element takes a line.
        let longest = match cx.has(FOR) || cx.has(WHILE) {
            true if dimensions == 1 && !element.is_array() => 100,
            true => 7,
            false => 5 - dimensions as i64 - 2 * i64::from(element.is_array()),
        };
        let range = |_| {
            let low = cx.dice.pick(&[0, 1, 1, 1, -3, 10]);
            Interval::new(low, low + values::length(&mut cx.dice).min(longest) - 1)
        };
        let dimensions: Vec<_> = (0..dimensions).map(range).collect();
        let ranges: Vec<_> =
            dimensions.iter().map(|d| format!("{} .. {}", d.low, d.high)).collect();
        let (name, ranges, of) = (cx.names.title(), ranges.join(", "), self.name(element));
        let is_open = dimensions.len() == 1 && cx.sometimes(SUBTYPES, 60);
        self.definitions.push(match is_open {
            true => format!(
                "type {name}_Vector is array (Integer range <>) of {of};\n\
                 subtype {name} is {name}_Vector ({ranges});"
            ),
            false => format!("type {name} is array ({ranges}) of {of};"),
        });
        self.others.push(Type::Array(self.arrays.len()));
        self.arrays.push(Array { name, element, dimensions, is_open });
    }

    fn add_record(&mut self, cx: &mut Context) {
        let name = cx.names.title();
        let (mut components, mut definition) = (vec![], format!("type {name} is record\n"));
        for _ in 0..cx.dice.between(1, 4) {
            let (component, ty) = (cx.names.title(), self.any(&mut cx.dice, 15));
            definition += &format!("   {component} : {};\n", self.name(ty));
            components.push((component, ty));
        }
        self.definitions.push(definition + "end record;");
        self.others.push(Type::Record(self.records.len()));
        self.records.push((name, components));
    }

    fn add_access(&mut self, cx: &mut Context) {
        self.pointee = cx.dice.among(self.others.clone());
        if let Some(pointee) = self.pointee {
            self.definitions.push(format!("type Pointer is access {};", self.name(pointee)));
        }
        self.definitions.push(super::structures::LIST.into());
        self.has_lists = true;
        self.others.push(Type::List);
        self.others.extend(self.pointee.map(|_| Type::Pointer));
    }

    pub(super) fn define(&self, text: &mut Text) {
        self.definitions.iter().for_each(|definition| text.line(definition));
    }

    /// One of each, so that there is a variable for any parameter.
    pub(super) fn needed_as_globals(&self) -> Vec<Type> {
        let mut types = vec![Type::INTEGER];
        for &ty in self.scalars.iter().chain(&self.others) {
            if !types[1..].contains(&ty) {
                types.push(ty);
            }
        }
        types
    }

    pub(super) fn scalar(&self, dice: &mut Dice) -> Type {
        dice.pick(&self.scalars)
    }

    pub(super) fn scalar_that(&self, dice: &mut Dice, fits: impl Fn(Type) -> bool) -> Option<Type> {
        dice.among(self.scalars.iter().copied().filter(|&ty| fits(ty)))
    }

    pub(super) fn any(&self, dice: &mut Dice, percent_other: usize) -> Type {
        let is_other = !self.others.is_empty() && dice.chance(percent_other);
        dice.pick(if is_other { &self.others } else { &self.scalars })
    }

    pub(super) fn integer(&self, ty: Type) -> Option<&Integer> {
        if let Type::Integer(index) = ty { Some(&self.integers[index]) } else { None }
    }

    pub(super) fn array(&self, ty: Type) -> Option<&Array> {
        if let Type::Array(index) = ty { Some(&self.arrays[index]) } else { None }
    }

    /// None unless it is a record.
    pub(super) fn components(&self, ty: Type) -> &[(String, Type)] {
        if let Type::Record(index) = ty { &self.records[index].1 } else { &[] }
    }

    /// The types of its elements or components, or of what it points to.
    fn parts(&self, ty: Type) -> impl Iterator<Item = Type> {
        let element = self.array(ty).map(|array| array.element);
        let pointee = self.pointee.filter(|_| ty == Type::Pointer);
        self.components(ty).iter().map(|component| component.1).chain(element).chain(pointee)
    }

    /// Whether it is the wanted type, or has a part that is.
    pub(super) fn holds(&self, ty: Type, wanted: Type) -> bool {
        ty == wanted || self.parts(ty).any(|part| self.holds(part, wanted))
    }

    /// How many scalars it holds.
    pub(super) fn size(&self, ty: Type) -> u64 {
        let dimensions = self.array(ty).map_or(&[][..], |array| &array.dimensions);
        let count: i64 = dimensions.iter().map(|dimension| dimension.count()).product();
        count as u64 * self.parts(ty).map(|part| self.size(part)).sum::<u64>().max(1)
    }

    /// About how many lines it takes to give each of its scalars a value, or to read each.
    pub(super) fn lines(&self, ty: Type) -> usize {
        let loops = self.array(ty).map_or(0, |array| 2 * array.dimensions.len());
        let walk = if ty == Type::List { 8 } else { 0 };
        loops + walk + self.parts(ty).map(|part| self.lines(part)).sum::<usize>().max(1)
    }

    /// How many loops it takes to reach every scalar.
    fn nesting(&self, ty: Type) -> usize {
        let own = self.array(ty).map_or(0, |array| array.dimensions.len());
        own + self.parts(ty).map(|part| self.nesting(part)).max().unwrap_or(0)
    }

    pub(super) fn name(&self, ty: Type) -> String {
        match ty {
            Type::Boolean => "Boolean",
            Type::Enumeration => "Sort",
            Type::Float => "Float",
            Type::LongFloat => "Long_Float",
            Type::String if self.is_core => "Word",
            Type::String => "String",
            Type::Integer(index) => &self.integers[index].name,
            Type::Array(index) => &self.arrays[index].name,
            Type::Record(index) => &self.records[index].0,
            Type::Open(index) => return format!("{}_Vector", self.arrays[index].name),
            Type::Pointer => "Pointer",
            Type::List => "List",
        }
        .into()
    }
}
