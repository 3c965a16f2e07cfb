//! How Java's types are held.
//!
//! | Java | IR |
//! |---|---|
//! | `Object` | `any`, since it may be an array |
//! | Another class | A reference to its record, which has only the fields that are used |
//! | An interface | A reference to the record of `Object`, as the verifier lets any object pass |
//! | `T[]` | A reference to a vector, unless the program makes arrays of a subtype: then `any` |

use cranelift_entity::SecondaryMap;
use lectern_classfile::descriptor::{class_of, readable};
use lectern_classfile::{Kind, access};
use lectern_ir::debug::{Dimension, Meaning, Member, SourceType};
use lectern_ir::{Cond, Field, Opcode, Record, Shape, ShapeKind, Type, Value};
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::program::{ARRAY_INTERFACES, ClassId, FieldId};

pub(super) const BYTES: Type = Type::Ref(Shape::BYTES);

/// The fields in `java.lang` that tell an object's value. The library's others are its own affair.
const TELLING_FIELDS: [&str; 8] =
    ["chars", "start", "length", "value", "name", "ordinal", "message", "cause"];

#[derive(Default)]
pub(super) struct Layout {
    /// Of a class's record or an array's vector.
    shapes: SecondaryMap<ClassId, Option<Shape>>,
    types: SecondaryMap<ClassId, Option<Type>>,
    pub arrays: FxHashMap<Shape, ClassId>,
    pub fields: FxHashMap<FieldId, Field>,
    pub identity_hash: Option<Field>,
}

pub(super) fn kind_type(kind: Kind) -> Type {
    [Type::I32, Type::I64, Type::F32, Type::F64, Type::Any][kind as usize]
}

pub(super) fn kind_of(ty: Type) -> Kind {
    match ty {
        Type::I32 => Kind::Int,
        Type::I64 => Kind::Long,
        Type::F32 => Kind::Float,
        Type::F64 => Kind::Double,
        _ => Kind::Reference,
    }
}

impl Lowerer<'_, '_> {
    /// The type of a descriptor as Java's source writes it, if a debugger wants that.
    pub(super) fn source_type(&mut self, descriptor: &str) -> Option<SourceType> {
        self.b.debug()?;
        let array = readable(&format!("[{descriptor}")).replace('/', ".");
        let meaning = match descriptor.split_at(1) {
            ("C", _) => Meaning::Character,
            ("Z", _) => Meaning::Enumeration(vec!["false".into(), "true".into()]),
            ("[", element) => {
                let from_zero = Dimension { index: None, first: Some(0), length: None };
                Meaning::Array(self.source_type(element)?, vec![from_zero])
            }
            _ => Meaning::Plain,
        };
        Some(self.b.debug()?.intern(array.strip_suffix("[]")?, meaning))
    }

    pub(super) fn shown(&self, class: ClassId) -> String {
        readable(self.program.name(class)).replace('/', ".")
    }

    /// What `Class.getName` gives.
    pub(super) fn class_name(&mut self, class: ClassId) -> Value {
        self.b.bytes(self.program.name(class).replace('/', ".").as_bytes())
    }

    pub(super) fn declare_fields(&mut self) {
        let mut used: Vec<FieldId> = self.survey.fields.iter().copied().collect();
        used.retain(|&field| self.program.field(field).access & access::STATIC == 0);
        // With the widest first, no padding lies between them.
        let width = |field: FieldId| "ZBCSIF".find(&*self.program.field(field).descriptor);
        used.sort_by_key(|&field| (field.0, std::cmp::Reverse(width(field).unwrap_or(6)), field.1));
        let object = self.record(ClassId::OBJECT);
        if self.survey.uses_identity_hash {
            let hash = self.b.types().add_field(object, "identityHash", Shape::I32);
            self.layout.identity_hash = Some(hash);
            self.describe_field(hash, String::new(), "I", 0);
        }
        let mut used = used.into_iter().peekable();
        for class in self.program.classes.keys() {
            let loaded = &self.program.classes[class];
            let is_record = !loaded.is_array() && !loaded.class.is_interface();
            let Some(parent) = loaded.superclass.filter(|_| is_record) else { continue };
            // A field's type may have declared the record before its parent was complete.
            let (record, parent) = (self.record(class), self.record(parent));
            self.b.types().set_parent(record, parent);
            while let Some(id) = used.next_if(|field| field.0 == class) {
                let field = self.program.field(id).clone();
                let shape = self.descriptor_shape(&field.descriptor);
                let is_taken = self.b.types().field_named(record, &field.name).is_some();
                let suffix =
                    if is_taken { format!(".{}", self.layout.fields.len()) } else { "".into() };
                let name = [field.name.as_str(), &suffix].concat();
                let added = self.b.types().add_field(record, &name, shape);
                self.layout.fields.insert(id, added);
                let is_shown = !self.program.is_library(class)
                    || self.program.classes[class].package() == "java/lang"
                        && TELLING_FIELDS.contains(&field.name.as_str());
                let shown = if is_shown { name } else { String::new() };
                self.describe_field(added, shown, &field.descriptor, id.1);
            }
        }
    }

    /// A debugger leaves out a field with no name.
    fn describe_field(&mut self, field: Field, name: String, descriptor: &str, rank: usize) {
        if let Some(ty) = self.source_type(descriptor) {
            let member = Member { name, ty, rank: rank as u32, guard: None };
            self.b.module.decls.debug.members.insert(field, member);
        }
    }

    pub(super) fn record(&mut self, class: ClassId) -> Record {
        let ty = self.record_type(class);
        self.b.types().record_of(ty).expect("it is no array")
    }

    /// A reference to the record or the vector of exactly this class.
    pub(super) fn record_type(&mut self, class: ClassId) -> Type {
        Type::Ref(self.shape(class))
    }

    /// What `is_instance` tests for.
    pub(super) fn shape(&mut self, class: ClassId) -> Shape {
        self.layout.shapes[class].unwrap_or_else(|| {
            let shape = match self.program.classes[class].is_array() {
                true => self.declare_vector(class),
                false => self.declare_record(class),
            };
            *self.layout.shapes[class].insert(shape)
        })
    }

    fn declare_record(&mut self, class: ClassId) -> Shape {
        let loaded = &self.program.classes[class];
        let is_interface = loaded.class.is_interface();
        let (parent, mut interfaces) = match is_interface {
            true => (None, vec![]),
            false => (loaded.superclass, loaded.interfaces.clone()),
        };
        interfaces.drain(..parent.map_or(0, |id| self.program.classes[id].interfaces.len()));
        let parent = parent.map(|parent| self.record(parent));
        let interfaces = interfaces.into_iter().map(|each| self.record(each)).collect();
        let name = self.shown(class);
        let record = self.b.types().add_record(&name, parent);
        let data = &mut self.b.types().records[record];
        (data.is_interface, data.interfaces) = (is_interface, interfaces);
        data.shape
    }

    /// Each array type needs a shape of its own. Where elements of other types are held alike, each
    /// lies in a record of one field.
    fn declare_vector(&mut self, class: ClassId) -> Shape {
        let name = self.program.name(class).clone();
        let mut element = self.descriptor_shape(&name[1..]);
        if let Some(inner) = self.program.classes[class].element
            && inner != ClassId::OBJECT
            && self.class_type(inner) != self.record_type(inner)
        {
            let (name, types) = (self.shown(class), self.b.types());
            let cell = types.add_record(&name, None);
            types.add_field(cell, "element", element);
            element = types.records[cell].shape;
        }
        let vector = self.b.types().shape(ShapeKind::Vector(element));
        self.layout.arrays.insert(vector, class);
        vector
    }

    /// The array types with objects that a value of this type can be.
    pub(super) fn arrays_of(&self, class: ClassId) -> Vec<ClassId> {
        self.survey
            .arrays
            .iter()
            .copied()
            .filter(|&id| self.program.is_subtype(id, class))
            .collect()
    }

    pub(super) fn class_type(&mut self, class: ClassId) -> Type {
        self.layout.types[class].unwrap_or_else(|| {
            let ty = if class == ClassId::OBJECT
                || ARRAY_INTERFACES.contains(&self.program.name(class).as_str())
                || self.arrays_of(class).iter().any(|&other| other != class)
            {
                Type::Any
            } else if self.program.is_interface(class) {
                self.record_type(ClassId::OBJECT)
            } else {
                self.record_type(class)
            };
            *self.layout.types[class].insert(ty)
        })
    }

    /// A class that is missing has no objects, but as an interface it may stand for any.
    pub(super) fn named_type(&mut self, class: &str) -> Type {
        self.program.load(class).map_or(Type::Any, |class| self.class_type(class))
    }

    pub(super) fn descriptor_type(&mut self, descriptor: &str) -> Type {
        class_of(descriptor).map_or(kind_type(Kind::of(descriptor)), |name| self.named_type(name))
    }

    pub(super) fn descriptor_shape(&mut self, descriptor: &str) -> Shape {
        match descriptor {
            "Z" => Shape::U8,
            "B" => Shape::I8,
            "C" => Shape::U16,
            "S" => Shape::I16,
            _ => {
                let ty = self.descriptor_type(descriptor);
                self.b.types().scalar(ty)
            }
        }
    }

    pub(super) fn element_type(&mut self, array: ClassId) -> Type {
        let name = self.program.name(array).clone();
        self.descriptor_type(&name[1..])
    }

    /// The same value under another type, which it is known to have.
    pub(super) fn convert(&mut self, value: Value, to: Type) -> Value {
        let from = self.b.type_of(value);
        if self.b.module.decls.types.is_subtype(from, to) {
            return value;
        }
        let op = match (from, to) {
            (Type::Bool, _) => Opcode::Zext,
            (_, Type::Bool) => return self.b.compare_with_zero(Cond::Ne, value),
            (_, Type::Slice(_)) => Opcode::View,
            _ if self.b.body().bits_of(value) == Some(0) => return self.b.int(to, 0),
            (Type::Any, _) => Opcode::Unbox,
            (_, Type::Any) => Opcode::Box,
            _ => Opcode::Cast,
        };
        let converted = self.b.op(op, to, &[value]);
        if self.is_present(value) {
            self.here.present.insert(converted);
        }
        converted
    }

    /// The one type that holds values of both.
    pub(super) fn common_type(&self, a: Type, b: Type) -> Type {
        let types = &self.b.module.decls.types;
        let ancestor = types
            .record_of(a)
            .zip(types.record_of(b))
            .and_then(|(a, b)| types.ancestry(a).find(|&ancestor| types.inherits(b, ancestor)));
        match ancestor {
            _ if a == b => a,
            Some(ancestor) => Type::Ref(types.records[ancestor].shape),
            None => Type::Any,
        }
    }

    /// As `instanceof`.
    pub(super) fn is_instance(&mut self, object: Value, class: ClassId) -> Value {
        if class == ClassId::OBJECT {
            return self.b.compare_with_zero(Cond::Ne, object);
        }
        let mut classes = self.arrays_of(class);
        classes.extend((!self.program.classes[class].is_array()).then_some(class));
        let mut fits = None;
        for class in classes {
            let shape = self.shape(class);
            let test = self.b.is_instance(object, shape);
            fits = Some(fits.map_or(test, |fits| self.b.binary(Opcode::Or, fits, test)));
        }
        fits.unwrap_or_else(|| self.b.bool(false))
    }

    /// As `checkcast` tests it.
    pub(super) fn is_null_or_instance(&mut self, object: Value, class: ClassId) -> Value {
        let fits = self.is_instance(object, class);
        let is_null = self.b.compare_with_zero(Cond::Eq, object);
        self.b.binary(Opcode::Or, fits, is_null)
    }
}
