//! The types of C--, interned so that equal types have equal ids.

use std::ops::Index;

use cranelift_entity::PrimaryMap;
use lectern_source::{Name, handles};
use rustc_hash::FxHashMap;

handles! { pub(crate) Ty; }

/// The name and size of each type that needs no declaration, in the order of their ids.
const BUILT_IN: [(&str, u64); 11] = [
    ("?", 0),
    ("void", 0),
    ("bool", 1),
    ("char", 1),
    ("int", 4),
    ("long", 8),
    ("float", 4),
    ("double", 8),
    ("string", 8),
    ("istream", 0),
    ("bytes", 8),
];

impl Ty {
    /// The type of a mistake that has been reported. It fits everywhere, so no error cascades.
    pub(crate) const ERROR: Ty = Ty(0);
    pub(crate) const VOID: Ty = Ty(1);
    // The arithmetic types are in order of rank.
    pub(crate) const BOOL: Ty = Ty(2);
    pub(crate) const CHAR: Ty = Ty(3);
    pub(crate) const INT: Ty = Ty(4);
    pub(crate) const LONG: Ty = Ty(5);
    pub(crate) const FLOAT: Ty = Ty(6);
    pub(crate) const DOUBLE: Ty = Ty(7);
    pub(crate) const STRING: Ty = Ty(8);
    /// The type of `cin` and of a read from it.
    pub(crate) const INPUT: Ty = Ty(9);
    /// The library's reference to a vector of `char`.
    pub(crate) const BYTES: Ty = Ty(10);

    pub(crate) fn is_integer(self) -> bool {
        (Ty::BOOL..=Ty::LONG).contains(&self)
    }

    pub(crate) fn is_floating(self) -> bool {
        self == Ty::FLOAT || self == Ty::DOUBLE
    }

    pub(crate) fn is_arithmetic(self) -> bool {
        (Ty::BOOL..=Ty::DOUBLE).contains(&self)
    }

    /// Whether it is an array or a struct.
    pub(crate) fn is_aggregate(self) -> bool {
        self > Ty::BYTES
    }

    /// `bool` and `char` compute as `int`.
    pub(crate) fn promoted(self) -> Ty {
        self.max(Ty::INT)
    }

    /// The type in which two arithmetic operands meet.
    pub(crate) fn balanced(self, other: Ty) -> Ty {
        self.max(other).promoted()
    }
}

#[derive(Debug)]
pub(crate) enum TyKind {
    BuiltIn,
    /// The length is none if it is known only at run time.
    Array {
        element: Ty,
        length: Option<u32>,
    },
    Struct {
        name: String,
        fields: Vec<(Name, Ty)>,
    },
}

#[derive(Debug)]
pub(crate) struct TyData {
    pub kind: TyKind,
    /// In bytes, with each length that is not fixed taken as 1.
    pub size: u64,
    align: u64,
    /// Whether its size is known only at run time.
    pub is_dynamic: bool,
    pub holds_string: bool,
}

pub(crate) struct Types {
    all: PrimaryMap<Ty, TyData>,
    arrays: FxHashMap<(Ty, Option<u32>), Ty>,
    fields: FxHashMap<(Ty, Name), u32>,
}

impl Default for Types {
    fn default() -> Types {
        let all = BUILT_IN.iter().map(|&(name, size)| TyData {
            kind: TyKind::BuiltIn,
            size,
            align: size.max(1),
            is_dynamic: false,
            holds_string: name == "string",
        });
        Types { all: all.collect(), arrays: FxHashMap::default(), fields: FxHashMap::default() }
    }
}

impl Types {
    pub(crate) fn array(&mut self, element: Ty, length: Option<u32>) -> Ty {
        if element == Ty::ERROR {
            return Ty::ERROR;
        }
        *self.arrays.entry((element, length)).or_insert_with(|| {
            let part = &self.all[element];
            self.all.push(TyData {
                kind: TyKind::Array { element, length },
                size: part.size.saturating_mul(length.unwrap_or(1).into()),
                is_dynamic: part.is_dynamic || length.is_none(),
                ..*part
            })
        })
    }

    pub(crate) fn structure(&mut self, name: &str, fields: Vec<(Name, Ty)>) -> Ty {
        let (mut size, mut align, mut holds_string) = (0u64, 1, false);
        for (index, &(name, ty)) in fields.iter().enumerate() {
            self.fields.insert((self.all.next_key(), name), index as u32);
            let part = &self.all[ty];
            size = size.next_multiple_of(part.align) + part.size;
            align = part.align.max(align);
            holds_string |= part.holds_string;
        }
        let (kind, size) =
            (TyKind::Struct { name: name.into(), fields }, size.next_multiple_of(align));
        self.all.push(TyData { kind, size, align, is_dynamic: false, holds_string })
    }

    /// Every type, each after its parts.
    pub(crate) fn all(&self) -> impl Iterator<Item = Ty> + use<> {
        self.all.keys()
    }

    /// An array's element type and length.
    pub(crate) fn as_array(&self, ty: Ty) -> Option<(Ty, Option<u32>)> {
        match self[ty].kind {
            TyKind::Array { element, length } => Some((element, length)),
            _ => None,
        }
    }

    pub(crate) fn is_array(&self, ty: Ty) -> bool {
        self.as_array(ty).is_some()
    }

    /// What indexing gives.
    pub(crate) fn element(&self, ty: Ty) -> Option<Ty> {
        match ty {
            Ty::STRING | Ty::BYTES => Some(Ty::CHAR),
            _ => Some(self.as_array(ty)?.0),
        }
    }

    /// Empty for what is no struct.
    pub(crate) fn fields(&self, ty: Ty) -> &[(Name, Ty)] {
        match &self[ty].kind {
            TyKind::Struct { fields, .. } => fields,
            _ => &[],
        }
    }

    pub(crate) fn field_index(&self, ty: Ty, name: Name) -> Option<u32> {
        self.fields.get(&(ty, name)).copied()
    }

    pub(crate) fn built_in_name(ty: Ty) -> &'static str {
        BUILT_IN[ty.0 as usize].0
    }

    /// The type as the source writes it.
    pub(crate) fn name(&self, mut ty: Ty) -> String {
        let mut sizes = String::new();
        loop {
            match &self[ty].kind {
                TyKind::BuiltIn => return Types::built_in_name(ty).to_owned() + &sizes,
                TyKind::Struct { name, .. } => return name.clone() + &sizes,
                TyKind::Array { element, length } => {
                    sizes += &length.map_or("[]".to_owned(), |length| format!("[{length}]"));
                    ty = *element;
                }
            }
        }
    }
}

impl Index<Ty> for Types {
    type Output = TyData;

    fn index(&self, ty: Ty) -> &TyData {
        &self.all[ty]
    }
}
