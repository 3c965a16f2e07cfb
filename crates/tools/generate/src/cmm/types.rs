//! The types of one program. There are few, so that variables often fit parameters.

use super::features::*;
use crate::skeleton::{Context, Dice, Text, values};

/// The numbers are in the order in which operands are balanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    Bool,
    Char,
    Int,
    Long,
    Float,
    Double,
    String,
    Array(usize),
    Struct(usize),
}

impl Type {
    pub(super) fn is_integer(self) -> bool {
        matches!(self, Type::Int | Type::Long)
    }

    pub(super) fn is_floating(self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    /// Whether arithmetic is done in it.
    pub(super) fn is_number(self) -> bool {
        self.is_integer() || self.is_floating()
    }

    pub(super) fn is_array(self) -> bool {
        matches!(self, Type::Array(_))
    }

    pub(super) fn is_scalar(self) -> bool {
        self <= Type::String
    }

    pub(super) fn bits(self) -> u32 {
        if self == Type::Long { 64 } else { 32 }
    }
}

pub(super) struct Types {
    /// With repeats, as weights.
    scalars: Vec<Type>,
    compounds: Vec<Type>,
    /// Element and length.
    arrays: Vec<(Type, i64)>,
    /// Name and fields.
    structs: Vec<(String, Vec<(String, Type)>)>,
}

impl Types {
    pub(super) fn new(cx: &mut Context) -> Self {
        let mut scalars = vec![Type::Int, Type::Int, Type::Int, Type::Int, Type::Bool];
        for (needs, ty) in [
            (WIDE, Type::Long),
            (WIDE, Type::Long),
            (FLOATS, Type::Float),
            (FLOATS.and(WIDE), Type::Double),
            (EXTRAS, Type::Char),
            (STRINGS, Type::String),
        ] {
            scalars.extend(cx.favours(needs).then_some(ty));
        }
        let mut types = Types { scalars, compounds: vec![], arrays: vec![], structs: vec![] };
        if cx.favours(STRUCTS) {
            for _ in 0..cx.dice.between(1, 2) {
                types.add_struct(cx);
            }
        }
        if cx.has(ARRAYS) {
            let length = values::length(&mut cx.dice);
            types.add_array(Type::Int, length);
            for _ in 0..cx.dice.below(3) {
                let element = if cx.has(EXTRAS) { types.value(&mut cx.dice) } else { Type::Int };
                let other = values::length(&mut cx.dice);
                types.add_array(element, cx.dice.pick(&[length, length + 1, other]));
            }
        }
        if cx.favours(MATRICES) {
            let element = if cx.has(EXTRAS) { types.number(&mut cx.dice) } else { Type::Int };
            let row = types.add_array(element, cx.dice.between(2, 9));
            types.add_array(row, cx.dice.between(2, 9));
        }
        types
    }

    fn add_array(&mut self, element: Type, length: i64) -> Type {
        let ty = Type::Array(self.arrays.len());
        self.arrays.push((element, length));
        self.compounds.push(ty);
        ty
    }

    fn add_struct(&mut self, cx: &mut Context) {
        let mut fields = vec![];
        for _ in 0..cx.dice.between(1, 4) {
            let mut ty = self.value(&mut cx.dice);
            if ty.is_scalar() && cx.sometimes(ARRAYS, 20) {
                ty = self.add_array(ty, cx.dice.between(2, 6));
            }
            fields.push((cx.names.noun(), ty));
        }
        self.compounds.push(Type::Struct(self.structs.len()));
        self.structs.push((cx.names.title(), fields));
    }

    pub(super) fn define(&self, text: &mut Text) {
        for (name, fields) in &self.structs {
            text.open(format!("struct {name} {{"));
            for (field, ty) in fields {
                text.line(self.declarator(*ty, field) + ";");
            }
            text.close("};\n");
        }
    }

    pub(super) fn has_floating(&self) -> bool {
        self.scalars.iter().any(|ty| ty.is_floating())
    }

    pub(super) fn scalar(&self, dice: &mut Dice) -> Type {
        dice.pick(&self.scalars)
    }

    pub(super) fn scalar_that(&self, dice: &mut Dice, fits: impl Fn(Type) -> bool) -> Option<Type> {
        dice.among(self.scalars.iter().copied().filter(|&ty| fits(ty)))
    }

    pub(super) fn number(&self, dice: &mut Dice) -> Type {
        self.scalar_that(dice, Type::is_number).unwrap_or(Type::Int)
    }

    /// A type that can be assigned and returned.
    pub(super) fn value(&self, dice: &mut Dice) -> Type {
        match self.structs.len() {
            count @ 1.. if dice.chance(15) => Type::Struct(dice.below(count)),
            _ => self.scalar(dice),
        }
    }

    pub(super) fn any(&self, dice: &mut Dice, percent_compound: usize) -> Type {
        let compound = dice.among(self.compounds.iter().copied());
        compound.filter(|_| dice.chance(percent_compound)).unwrap_or_else(|| self.scalar(dice))
    }

    /// The element and the length, if it is an array.
    pub(super) fn array(&self, ty: Type) -> Option<(Type, i64)> {
        if let Type::Array(index) = ty { Some(self.arrays[index]) } else { None }
    }

    /// None unless it is a struct.
    pub(super) fn fields(&self, ty: Type) -> &[(String, Type)] {
        if let Type::Struct(index) = ty { &self.structs[index].1 } else { &[] }
    }

    /// Whether it is the wanted type, or has a part that is.
    pub(super) fn holds(&self, ty: Type, wanted: Type) -> bool {
        ty == wanted
            || self.array(ty).is_some_and(|(element, _)| self.holds(element, wanted))
            || self.fields(ty).iter().any(|&(_, field)| self.holds(field, wanted))
    }

    /// How many scalars it holds.
    pub(super) fn size(&self, ty: Type) -> u64 {
        match self.array(ty) {
            Some((element, length)) => length as u64 * self.size(element),
            None => self.fields(ty).iter().map(|&(_, field)| self.size(field)).sum::<u64>().max(1),
        }
    }

    /// For an array, its elements' name.
    pub(super) fn name(&self, ty: Type) -> &str {
        match ty {
            Type::Bool => "bool",
            Type::Char => "char",
            Type::Int => "int",
            Type::Long => "long",
            Type::Float => "float",
            Type::Double => "double",
            Type::String => "string",
            Type::Array(index) => self.name(self.arrays[index].0),
            Type::Struct(index) => &self.structs[index].0,
        }
    }

    /// As in `int name[2][3]`.
    pub(super) fn declarator(&self, ty: Type, name: &str) -> String {
        match self.array(ty) {
            Some((element, length)) => self.declarator(element, &format!("{name}[{length}]")),
            None => format!("{} {name}", self.name(ty)),
        }
    }
}
