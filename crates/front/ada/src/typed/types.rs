//! Types and subtypes, in one table: a type is the subtype that is its own base.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use lectern_source::{Name, handles};
use smol_str::SmolStr;

use super::ExprId;
use crate::exact::Exact;

handles! { pub(crate) TypeId; }

pub(crate) struct Types(PrimaryMap<TypeId, TypeData>);

pub(crate) struct TypeData {
    pub name: SmolStr,
    pub base: TypeId,
    /// The type that it was derived from in the end, or itself.
    pub root: TypeId,
    /// Only a base type's counts.
    pub kind: TypeKind,
    pub constraint: Constraint,
}

#[derive(Clone)]
pub(crate) enum TypeKind {
    Subtype,
    /// Fits everywhere, so that one mistake gives one message.
    Error,
    Void,
    Integer {
        bits: u32,
    },
    Float {
        digits: u32,
    },
    Boolean,
    Character,
    /// The images of its literals.
    Enumeration(Rc<[SmolStr]>),
    /// Ada/CS's `String`, a value of any length.
    Text,
    Array {
        indices: Rc<[TypeId]>,
        component: TypeId,
        is_anonymous: bool,
        is_bounded: bool,
    },
    Record(Rc<[Field]>),
    Access(TypeId),
    /// A private or incomplete type. While it is revealed, it is its completion.
    Hidden {
        completion: Option<TypeId>,
        is_revealed: bool,
    },
    /// What a literal, an aggregate or `null` has until its context gives it a type.
    Pending,
    /// The same for an allocator of this subtype.
    Allocator(TypeId),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Constraint {
    None,
    Static(Exact, Exact),
    /// Its bounds are fixed when it is elaborated.
    Dynamic,
    /// A subtype for each dimension of an array, or of the array that an access value designates.
    Index(Rc<[TypeId]>),
}

#[derive(Clone)]
pub(crate) struct Field {
    pub name: Name,
    pub spelling: SmolStr,
    pub ty: TypeId,
    pub default: Option<ExprId>,
    /// In a variant: the tag's field, and the value that it must have.
    pub guard: Option<(usize, i64)>,
    pub is_tag: bool,
}

macro_rules! predefined {
    ($($id:ident $name:literal $kind:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($id),* }

        impl TypeId {
            $(pub(crate) const $id: TypeId = TypeId(Position::$id as u32);)*
        }

        impl Default for Types {
            fn default() -> Types {
                let mut types = Types(PrimaryMap::with_capacity(64));
                $(types.add($name.into(), $kind);)*
                types
            }
        }
    };
}

predefined! {
    ERROR              "?"                    TypeKind::Error;
    VOID               "no value"             TypeKind::Void;
    UNIVERSAL_INTEGER  "universal integer"    TypeKind::Integer { bits: 64 };
    UNIVERSAL_REAL     "universal real"       TypeKind::Float { digits: 15 };
    ANY_CHARACTER      "a character literal"  TypeKind::Pending;
    ANY_STRING         "a string literal"     TypeKind::Pending;
    ANY_COMPOSITE      "an aggregate"         TypeKind::Pending;
    ANY_ACCESS         "`null`"               TypeKind::Pending;
    BOOLEAN            "Boolean"              TypeKind::Boolean;
    CHARACTER          "Character"            TypeKind::Character;
    INTEGER            "Integer"              TypeKind::Integer { bits: 32 };
    FLOAT              "Float"                TypeKind::Float { digits: 6 };
    TEXT               "String"               TypeKind::Text;
    LINE_END           "Next"                 TypeKind::Hidden { completion: None, is_revealed: false };
}

/// The names of the control characters, as `'Image` and the package `ASCII` give them.
const CONTROL_NAMES: &str = "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI DLE DC1 DC2 DC3 \
    DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US DEL RESERVED_128 RESERVED_129 BPH NBH RESERVED_132 \
    NEL SSA ESA HTS HTJ VTS PLD PLU RI SS2 SS3 DCS PU1 PU2 STS CCH MW SPA EPA SOS RESERVED_153 SCI \
    CSI ST OSC PM APC";

impl Types {
    /// Adds a base type.
    pub(crate) fn add(&mut self, name: SmolStr, kind: TypeKind) -> TypeId {
        let range = |low, high| Constraint::Static(Exact::Small(low), Exact::Small(high));
        let constraint = match &kind {
            TypeKind::Integer { bits } => range(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)),
            TypeKind::Boolean => range(0, 1),
            TypeKind::Character => range(0, 255),
            TypeKind::Enumeration(literals) => range(0, literals.len() as i64 - 1),
            _ => Constraint::None,
        };
        let base = self.0.next_key();
        self.0.push(TypeData { name, base, root: base, kind, constraint })
    }

    pub(crate) fn add_subtype(&mut self, parent: TypeId, constraint: Constraint) -> TypeId {
        let base = self.base(parent);
        let TypeData { name, root, .. } = &self[base];
        self.0.push(TypeData {
            name: name.clone(),
            base,
            root: *root,
            kind: TypeKind::Subtype,
            constraint,
        })
    }

    pub(crate) fn next_id(&self) -> TypeId {
        self.0.next_key()
    }

    /// Lets all that follows the checker see through private types.
    pub(crate) fn reveal_all(&mut self) {
        self.0.keys().for_each(|ty| self.reveal(ty, true));
    }

    pub(crate) fn reveal(&mut self, ty: TypeId, reveal: bool) {
        if let TypeKind::Hidden { is_revealed, .. } = &mut self[ty].kind {
            *is_revealed = reveal;
        }
    }

    /// The subtype itself, or its completion where that is visible.
    #[inline]
    pub(crate) fn view(&self, mut ty: TypeId) -> TypeId {
        while let TypeKind::Hidden { completion: Some(full), is_revealed: true } = self[ty].kind {
            ty = full;
        }
        ty
    }

    #[inline]
    pub(crate) fn base(&self, ty: TypeId) -> TypeId {
        self[self.view(ty)].base
    }

    #[inline]
    pub(crate) fn kind(&self, ty: TypeId) -> &TypeKind {
        &self[self.base(ty)].kind
    }

    pub(crate) fn constraint(&self, ty: TypeId) -> &Constraint {
        &self[self.view(ty)].constraint
    }

    pub(crate) fn is_error(&self, ty: TypeId) -> bool {
        self.base(ty) == TypeId::ERROR
    }

    pub(crate) fn is_integer(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Integer { .. })
    }

    pub(crate) fn is_float(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Float { .. })
    }

    pub(crate) fn is_boolean(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Boolean)
    }

    pub(crate) fn is_numeric(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Integer { .. } | TypeKind::Float { .. })
    }

    pub(crate) fn is_discrete(&self, ty: TypeId) -> bool {
        use TypeKind::*;
        matches!(self.kind(ty), Integer { .. } | Boolean | Character | Enumeration(_))
            || ty == TypeId::ANY_CHARACTER
    }

    pub(crate) fn is_scalar(&self, ty: TypeId) -> bool {
        self.is_discrete(ty) || self.is_float(ty)
    }

    pub(crate) fn is_array(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. })
    }

    pub(crate) fn is_composite(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. } | TypeKind::Record(_))
    }

    pub(crate) fn is_unconstrained_array(&self, ty: TypeId) -> bool {
        self.is_array(ty) && self.index_constraint(ty).is_none()
    }

    /// Whether it has character literals.
    pub(crate) fn is_character(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            TypeKind::Enumeration(literals) => literals.iter().any(|image| image.starts_with('\'')),
            kind => matches!(kind, TypeKind::Character),
        }
    }

    /// 32 or 64.
    pub(crate) fn float_bits(&self, ty: TypeId) -> u32 {
        if matches!(self.kind(ty), TypeKind::Float { digits: ..=6 }) { 32 } else { 64 }
    }

    /// The index subtypes and the component subtype of an array type.
    pub(crate) fn array(&self, ty: TypeId) -> Option<(&Rc<[TypeId]>, TypeId)> {
        match self.kind(ty) {
            TypeKind::Array { indices, component, .. } => Some((indices, *component)),
            _ => None,
        }
    }

    /// The component subtype of an array of one dimension.
    pub(crate) fn vector_component(&self, ty: TypeId) -> Option<TypeId> {
        self.array(ty).filter(|(indices, _)| indices.len() == 1).map(|(_, component)| component)
    }

    pub(crate) fn fields(&self, ty: TypeId) -> Option<&Rc<[Field]>> {
        match self.kind(ty) {
            TypeKind::Record(fields) => Some(fields),
            _ => None,
        }
    }

    pub(crate) fn designated(&self, ty: TypeId) -> Option<TypeId> {
        match self.kind(ty) {
            TypeKind::Access(designated) => Some(*designated),
            _ => None,
        }
    }

    /// What a prefix of this type stands for: an access value is followed without `.all`.
    pub(crate) fn followed(&self, ty: TypeId) -> TypeId {
        self.designated(ty).unwrap_or(ty)
    }

    pub(crate) fn index_constraint(&self, ty: TypeId) -> Option<&Rc<[TypeId]>> {
        match self.constraint(ty) {
            Constraint::Index(indices) => Some(indices),
            _ => None,
        }
    }

    /// The bounds of a discrete subtype, if they are static.
    pub(crate) fn static_range(&self, ty: TypeId) -> Option<(i64, i64)> {
        match self.constraint(ty) {
            Constraint::Static(low, high) => low.to_i64().zip(high.to_i64()),
            _ => None,
        }
    }

    /// Whether a value lies in a scalar subtype; none if only the run can tell.
    pub(crate) fn contains(&self, ty: TypeId, value: &Exact) -> Option<bool> {
        match self.constraint(ty) {
            Constraint::Static(low, high) => Some(low <= value && value <= high),
            Constraint::None => Some(true),
            _ => None,
        }
    }

    /// Whether two subtypes are known to have the same values.
    pub(crate) fn match_statically(&self, a: TypeId, b: TypeId) -> bool {
        let same_constraint = || match (self.constraint(a), self.constraint(b)) {
            (Constraint::Index(a), Constraint::Index(b)) => {
                a.iter().zip(b.iter()).all(|(&a, &b)| self.match_statically(a, b))
            }
            (a, b) => a == b && *a != Constraint::Dynamic,
        };
        self.view(a) == self.view(b) || self.base(a) == self.base(b) && same_constraint()
    }

    /// The `'Image` of each value of an enumeration type, one byte to a character.
    pub(crate) fn images(&self, ty: TypeId) -> Rc<[SmolStr]> {
        match self.kind(ty) {
            TypeKind::Enumeration(literals) => literals.clone(),
            TypeKind::Boolean => ["FALSE", "TRUE"].map(SmolStr::new).into(),
            _ => {
                let mut controls = CONTROL_NAMES.split(' ');
                let image = |c: char| match c.is_control() {
                    true => controls.next().unwrap_or_default().into(),
                    false => smol_str::format_smolstr!("'{c}'"),
                };
                ('\0'..='\u{ff}').map(image).collect()
            }
        }
    }

    /// The names of the ASCII control characters, with their codes.
    pub(crate) fn control_characters() -> impl Iterator<Item = (&'static str, u8)> {
        CONTROL_NAMES.split(' ').zip((0..32).chain([127]))
    }

    /// A value as a program would write it.
    pub(crate) fn spell_value(&self, ty: TypeId, value: &Exact) -> String {
        let position = value.to_i64().filter(|_| self.is_discrete(ty) && !self.is_integer(ty));
        let image = position.and_then(|at| self.images(ty).get(at as usize).cloned());
        image.map_or_else(|| value.to_string(), String::from)
    }
}

impl Index<TypeId> for Types {
    type Output = TypeData;

    fn index(&self, ty: TypeId) -> &TypeData {
        &self.0[ty]
    }
}

impl IndexMut<TypeId> for Types {
    fn index_mut(&mut self, ty: TypeId) -> &mut TypeData {
        &mut self.0[ty]
    }
}
