//! The types of values, and the shapes of the memory that they point to.

use std::ops::Index;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::FuncId;

handles! {
    /// An interned [`ShapeKind`].
    Shape "shape";
    Record "record";
    /// A field of the record that declares it; heirs share the handle.
    Field "field";
    /// A method's name and signature, which many records may implement.
    Method "method";
    /// An interned [`Signature`].
    Sig "sig";
}

/// The type of an SSA value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    #[default]
    Void,
    Bool,
    I32,
    I64,
    F32,
    F64,
    /// A 61-bit integer or a reference. Zeroed memory holds the null reference.
    Any,
    /// Null, or a whole object on the heap, whose shape is a record or a vector.
    Ref(Shape),
    /// Somewhere to load and store: a variable, a field, an element or a whole record. It may be
    /// passed, and a function may keep it in a local of its own, but it is never returned, nor
    /// stored anywhere else.
    Place(Shape),
    /// A run of elements of this shape, with its length. It is restricted as a place is.
    Slice(Shape),
    Func(Sig),
    /// Lowered stage only: a machine address, which may point into a heap object.
    Addr,
    /// Lowered stage only: eight 32-bit numbers or four 64-bit ones, as each instruction says. It
    /// is neither passed to a function nor kept across a call.
    Lanes,
}

impl Type {
    pub fn is_int(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Whether it is a place or a slice, which must not outlive the frame that it may point into.
    pub fn is_borrowed(self) -> bool {
        matches!(self, Type::Place(_) | Type::Slice(_) | Type::Addr)
    }

    /// Whether it may point to or into a heap object, so that a collector must know of it.
    pub fn is_traced(self) -> bool {
        matches!(self, Type::Any | Type::Ref(_)) || self.is_borrowed()
    }

    /// The width of a number, in bits.
    pub fn bits(self) -> u32 {
        match self {
            Type::Bool => 1,
            Type::I32 | Type::F32 => 32,
            _ => 64,
        }
    }

    /// What stands for this type in the lowered stage: a slice is an address and a length.
    pub fn lowered(self) -> impl Iterator<Item = Type> {
        let (first, second) = match self {
            Type::Ref(_) => (Type::Any, None),
            Type::Place(_) => (Type::Addr, None),
            Type::Slice(_) => (Type::Addr, Some(Type::I32)),
            Type::Func(_) => (Type::I64, None),
            other => (other, None),
        };
        [first].into_iter().chain(second)
    }
}

/// What a piece of memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ShapeKind {
    /// One value of this type.
    Scalar(Type),
    /// A narrow integer. Loading extends it to `i32`, and storing keeps the low bits.
    Narrow {
        bytes: u8,
        signed: bool,
    },
    Record(Record),
    /// A fixed number of elements, inline.
    Array(Shape, u32),
    /// An array whose length is set when it is allocated. It exists only behind a reference.
    Vector(Shape),
}

/// The shapes that every module has, in the order of their handles.
const PRIMITIVE_SHAPES: [ShapeKind; 11] = [
    ShapeKind::Scalar(Type::Bool),
    ShapeKind::Scalar(Type::I32),
    ShapeKind::Scalar(Type::I64),
    ShapeKind::Scalar(Type::F32),
    ShapeKind::Scalar(Type::F64),
    ShapeKind::Scalar(Type::Any),
    ShapeKind::Scalar(Type::Addr),
    ShapeKind::Narrow { bytes: 1, signed: true },
    ShapeKind::Narrow { bytes: 1, signed: false },
    ShapeKind::Narrow { bytes: 2, signed: true },
    ShapeKind::Narrow { bytes: 2, signed: false },
];

impl Shape {
    pub const BOOL: Shape = Shape(0);
    pub const I32: Shape = Shape(1);
    pub const I64: Shape = Shape(2);
    pub const F32: Shape = Shape(3);
    pub const F64: Shape = Shape(4);
    pub const ANY: Shape = Shape(5);
    pub const ADDR: Shape = Shape(6);
    pub const I8: Shape = Shape(7);
    pub const U8: Shape = Shape(8);
    pub const I16: Shape = Shape(9);
    pub const U16: Shape = Shape(10);
    /// The vector of `i8`, which is the shape of a byte-string constant.
    pub const BYTES: Shape = Shape(11);
}

/// A shape with its flat layout, which native code and the interpreter share.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ShapeData {
    kind: ShapeKind,
    /// Without padding at the end, so that fields can still be added.
    extent: u64,
    align: u8,
    traced: bool,
    borrowed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordData {
    pub name: String,
    pub shape: Shape,
    pub parent: Option<Record>,
    /// An interface has methods but no fields, parent or instances of its own.
    pub is_interface: bool,
    /// The interfaces that it adds to its parent's.
    pub interfaces: Vec<Record>,
    /// The fields that it adds to its parent's.
    pub fields: Vec<Field>,
    /// The methods that it defines or overrides. Each function takes the receiver first, and may
    /// narrow its type to this record.
    pub methods: Vec<(Method, FuncId)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldData {
    pub name: String,
    pub owner: Record,
    pub shape: Shape,
    /// In bytes, from the record's first field.
    pub offset: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MethodData {
    pub name: String,
    /// The record or interface that introduces it, a reference to which is the first parameter.
    pub owner: Record,
    pub sig: Sig,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Types {
    shapes: PrimaryMap<Shape, ShapeData>,
    shape_of_kind: FxHashMap<ShapeKind, Shape>,
    signatures: PrimaryMap<Sig, Signature>,
    sig_of_signature: FxHashMap<Signature, Sig>,
    record_of_name: FxHashMap<String, Record>,
    pub records: PrimaryMap<Record, RecordData>,
    pub fields: PrimaryMap<Field, FieldData>,
    pub methods: PrimaryMap<Method, MethodData>,
}

impl Default for Types {
    fn default() -> Types {
        let mut types = Types {
            shapes: PrimaryMap::new(),
            shape_of_kind: FxHashMap::default(),
            signatures: PrimaryMap::new(),
            sig_of_signature: FxHashMap::default(),
            record_of_name: FxHashMap::default(),
            records: PrimaryMap::new(),
            fields: PrimaryMap::new(),
            methods: PrimaryMap::new(),
        };
        for kind in PRIMITIVE_SHAPES.into_iter().chain([ShapeKind::Vector(Shape::I8)]) {
            types.shape(kind);
        }
        types
    }
}

impl Types {
    /// Interns a shape. A record must have all its fields before it becomes an array's element.
    pub fn shape(&mut self, kind: ShapeKind) -> Shape {
        if let Some(&shape) = self.shape_of_kind.get(&kind) {
            return shape;
        }
        let plain = |extent: u8| {
            let align = extent.clamp(1, 8);
            ShapeData { kind, extent: extent.into(), align, traced: false, borrowed: false }
        };
        let data = match kind {
            ShapeKind::Scalar(ty) => {
                let words = if matches!(ty, Type::Slice(_)) { 2 } else { 1 };
                let bytes = ty.bits().div_ceil(8) as u8 * words;
                ShapeData { traced: ty.is_traced(), borrowed: ty.is_borrowed(), ..plain(bytes) }
            }
            ShapeKind::Narrow { bytes, .. } => plain(bytes),
            ShapeKind::Record(record) => match self.records[record].parent {
                Some(parent) => self.inherited(record, parent),
                None => plain(0),
            },
            ShapeKind::Array(element, length) => {
                let extent = self.size_of(element).saturating_mul(length.into());
                ShapeData { kind, extent, ..self.shapes[element] }
            }
            ShapeKind::Vector(element) => ShapeData { kind, extent: 0, ..self.shapes[element] },
        };
        let shape = self.shapes.push(data);
        self.shape_of_kind.insert(kind, shape);
        shape
    }

    pub fn scalar(&mut self, ty: Type) -> Shape {
        self.shape(ShapeKind::Scalar(ty))
    }

    pub fn sig(&mut self, params: &[Type], result: Type) -> Sig {
        let entry = self.sig_of_signature.entry(Signature { params: params.to_vec(), result });
        *entry.or_insert_with_key(|signature| self.signatures.push(signature.clone()))
    }

    /// Declares a record with no fields yet, under `name` or, if that is taken, a numbered form of
    /// it. Its parent's fields must be complete before it gets fields of its own.
    pub fn add_record(&mut self, name: &str, parent: Option<Record>) -> Record {
        let name = fresh_name(name, self.records.len(), |n| self.record_of_name.contains_key(n));
        let record = self.records.push(RecordData {
            name: name.clone(),
            shape: Shape::default(),
            parent,
            is_interface: false,
            interfaces: vec![],
            fields: vec![],
            methods: vec![],
        });
        self.record_of_name.insert(name, record);
        self.records[record].shape = self.shape(ShapeKind::Record(record));
        record
    }

    /// Sets a record's parent once the parent is complete, and before the record has any field.
    /// This lets records that mention each other all be declared first.
    pub fn set_parent(&mut self, record: Record, parent: Record) {
        assert!(self.records[record].fields.is_empty());
        self.records[record].parent = Some(parent);
        let inherited = self.inherited(record, parent);
        self.shapes[self.records[record].shape] = inherited;
    }

    /// An heir's fields start after its parent's padding, which a copy of that part may overwrite.
    fn inherited(&self, record: Record, parent: Record) -> ShapeData {
        let parent = self.records[parent].shape;
        ShapeData {
            kind: ShapeKind::Record(record),
            extent: self.size_of(parent),
            ..self.shapes[parent]
        }
    }

    /// Appends a field, whose name must be new in `owner` and whose shape must be complete.
    pub fn add_field(&mut self, owner: Record, name: &str, shape: Shape) -> Field {
        let (size, part) = (self.size_of(shape), self.shapes[shape].clone());
        let whole = &mut self.shapes[self.records[owner].shape];
        let offset = round_up(whole.extent, part.align);
        whole.extent = offset.saturating_add(size);
        whole.align = whole.align.max(part.align);
        whole.traced |= part.traced;
        whole.borrowed |= part.borrowed;
        let field = self.fields.push(FieldData { name: name.into(), owner, shape, offset });
        self.records[owner].fields.push(field);
        field
    }

    pub fn record_named(&self, name: &str) -> Option<Record> {
        self.record_of_name.get(name).copied()
    }

    pub fn field_named(&self, record: Record, name: &str) -> Option<Field> {
        let mut fields = self.ancestry(record).flat_map(|record| &self.records[record].fields);
        fields.find(|&&field| self.fields[field].name == name).copied()
    }

    pub fn shapes(&self) -> impl ExactSizeIterator<Item = Shape> + use<> {
        self.shapes.keys()
    }

    /// The bytes from one element of this shape to the next, with no object header.
    pub fn size_of(&self, shape: Shape) -> u64 {
        round_up(self.shapes[shape].extent, self.shapes[shape].align)
    }

    pub fn align_of(&self, shape: Shape) -> u64 {
        self.shapes[shape].align.into()
    }

    /// Whether any part of it holds a value that [`Type::is_traced`].
    pub fn holds_traced(&self, shape: Shape) -> bool {
        self.shapes[shape].traced
    }

    /// Whether any part of it holds a place or slice, which confines it to the stack.
    pub fn holds_borrowed(&self, shape: Shape) -> bool {
        self.shapes[shape].borrowed
    }

    /// The type that loading from this shape gives; none for an aggregate.
    pub fn loaded_type(&self, shape: Shape) -> Option<Type> {
        match self[shape] {
            ShapeKind::Scalar(ty) => Some(ty),
            ShapeKind::Narrow { .. } => Some(Type::I32),
            _ => None,
        }
    }

    /// The elements' shape, for the three types that can be indexed: a slice, the place of an
    /// array and a reference to a vector.
    pub fn element_of(&self, ty: Type) -> Option<Shape> {
        match ty {
            Type::Slice(element) => Some(element),
            Type::Place(shape) | Type::Ref(shape) => match self[shape] {
                ShapeKind::Array(element, _) | ShapeKind::Vector(element) => Some(element),
                _ => None,
            },
            _ => None,
        }
    }

    /// The record behind a reference or a place.
    pub fn record_of(&self, ty: Type) -> Option<Record> {
        match ty {
            Type::Place(shape) | Type::Ref(shape) => match self[shape] {
                ShapeKind::Record(record) => Some(record),
                _ => None,
            },
            _ => None,
        }
    }

    /// The record itself, then its ancestors.
    pub fn ancestry(&self, record: Record) -> impl Iterator<Item = Record> {
        std::iter::successors(Some(record), |&record| self.records[record].parent)
    }

    /// Whether `record` is `other`, descends from it or implements it.
    pub fn inherits(&self, record: Record, other: Record) -> bool {
        self.ancestry(record).any(|r| r == other || self.records[r].interfaces.contains(&other))
    }

    /// Whether a value of type `from` may stand where `to` is wanted: references convert upward
    /// without an instruction, and nothing else converts at all.
    pub fn is_subtype(&self, from: Type, to: Type) -> bool {
        from == to
            || matches!((from, to), (Type::Ref(_), Type::Ref(_)))
                && (self.record_of(from).zip(self.record_of(to)))
                    .is_some_and(|(from, to)| self.inherits(from, to))
    }

    /// The function that a call of `method` on an instance of `record` reaches.
    pub fn implementation(&self, record: Record, method: Method) -> Option<FuncId> {
        let mut methods = self.ancestry(record).flat_map(|record| &self.records[record].methods);
        methods.find(|&&(defined, _)| defined == method).map(|&(_, function)| function)
    }
}

impl Index<Shape> for Types {
    type Output = ShapeKind;

    fn index(&self, shape: Shape) -> &ShapeKind {
        &self.shapes[shape].kind
    }
}

impl Index<Sig> for Types {
    type Output = Signature;

    fn index(&self, sig: Sig) -> &Signature {
        &self.signatures[sig]
    }
}

/// Saturates, so that a front end can refuse an absurd size after the fact.
fn round_up(size: u64, align: u8) -> u64 {
    size.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX)
}

/// `name`, or if that is taken `name.N` for the first free N from `number` on.
pub(crate) fn fresh_name(name: &str, number: usize, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (number..).map(|number| format!("{name}.{number}"));
    let mut candidates = [name.to_owned()].into_iter().chain(numbered);
    candidates.find(|candidate| !taken(candidate)).expect("the candidates never end")
}
