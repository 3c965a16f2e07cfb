//! Values to and from text: `'Image`, `'Value`, and Ada/CS's strings, `Read` and `Write`.

use lectern_ir::{Cond, Opcode, Type, Value};
use smallvec::smallvec;

use super::Lowerer;
use super::arrays::{Array, Dimension};
use super::checks::Cause;
use super::scalars::{Bounds, Scalar};
use crate::typed::{ExprId, TypeId, TypeKind};

/// The width of an integer that `Write` is given no width for.
const INTEGER_WIDTH: i32 = 11;

impl Lowerer<'_> {
    /// A vector of bytes, as a string whose first index is 1.
    pub(super) fn string(&mut self, data: Value) -> Array {
        let length = self.length_of(data);
        let bounds = Bounds { low: self.int(Type::I32, 1), high: length, name: None };
        Array::new(data, smallvec![Dimension { bounds, length }])
    }

    /// An Ada/CS string is a vector that never changes, or null for an empty one.
    pub(super) fn text_array(&mut self, text: Value) -> Array {
        if self.b.body()[text].op == Opcode::Bytes {
            return self.string(text);
        }
        let (is_null, empty) = (self.b.compare_with_zero(Cond::Eq, text), self.b.bytes(b""));
        let data = self.select(is_null, empty, text);
        self.string(data)
    }

    pub(super) fn text(&mut self, id: ExprId) -> Array {
        let text = self.scalar(id);
        self.text_array(text.value)
    }

    /// The images of an enumeration type, each padded with zeros to the width that is given too.
    fn image_table(&mut self, ty: TypeId) -> [Value; 2] {
        let images = self.types.images(ty);
        let width = images.iter().map(|image| image.len()).max().unwrap_or(0) + 1;
        let padded = images.iter().flat_map(|image| {
            image.chars().map(|c| c as u8).chain(std::iter::repeat(0)).take(width)
        });
        [self.b.bytes(&padded.collect::<Vec<u8>>()), self.b.i32(width as i32)]
    }

    pub(super) fn image(&mut self, id: ExprId) -> Array {
        let (scalar, ty) = (self.scalar(id), self.program.type_of(id));
        let data = self.image_of(scalar, ty);
        Array { is_fresh: true, ..self.string(data) }
    }

    fn image_of(&mut self, scalar: Scalar, ty: TypeId) -> Value {
        match *self.types.kind(ty) {
            TypeKind::Integer { .. } => {
                let wide = self.resize(scalar, Type::I64);
                self.b.call_routine("ada_image_integer", &[wide.value])
            }
            TypeKind::Float { digits } => {
                let (wide, digits) =
                    (self.resize_float(scalar, Type::F64), self.b.i32(digits as i32));
                self.b.call_routine("ada_image_float", &[wide.value, digits])
            }
            _ => {
                let ([table, width], position) = (self.image_table(ty), self.position(scalar));
                self.b.call_routine("ada_image_literal", &[table, width, position.value])
            }
        }
    }

    /// The value of a scalar subtype that some text stands for.
    pub(super) fn parse(&mut self, text: Value, ty: TypeId, cause: Cause) -> Scalar {
        let (text, failure) = (self.b.view(text), self.occurrence(cause));
        let value = match self.types.kind(ty) {
            TypeKind::Integer { .. } => self.b.call_routine("ada_value_integer", &[text, failure]),
            TypeKind::Float { .. } => {
                let is_single = self.b.bool(self.position_type(ty) == Type::F32);
                self.b.call_routine("ada_value_float", &[text, is_single, failure])
            }
            _ => {
                let [table, width] = self.image_table(ty);
                self.b.call_routine("ada_value_literal", &[text, table, width, failure])
            }
        };
        self.convert(self.unknown(value), ty)
    }

    pub(super) fn read(&mut self, item: ExprId) {
        let (ty, line) = (self.program.type_of(item), self.b.line_number());
        if ty == TypeId::LINE_END {
            self.b.call_routine("ada_read_next", &[]);
            return;
        }
        let target = self.target(item);
        let scalar = if self.types.base(ty) == TypeId::TEXT {
            let text = self.b.call_routine("ada_read_rest", &[line]);
            self.unknown(text)
        } else {
            let word = self.b.call_routine("ada_read_word", &[line]);
            self.parse(word, ty, Cause::BadInput)
        };
        self.store(&target, scalar);
    }

    pub(super) fn write(&mut self, item: ExprId, width: Option<ExprId>) {
        let ty = self.types.base(self.program.type_of(item));
        let scalar = (ty != TypeId::LINE_END).then(|| self.scalar(item));
        let width = match width {
            Some(width) => self.scalar(width).value,
            None => self.b.i32(if ty == TypeId::INTEGER { INTEGER_WIDTH } else { 0 }),
        };
        let text = match scalar {
            None => self.b.bytes(b"\n"),
            Some(scalar) if ty == TypeId::INTEGER => {
                self.b.call_routine("ada_write_integer", &[scalar.value, width]);
                return;
            }
            Some(scalar) if ty == TypeId::TEXT => self.text_array(scalar.value).data,
            Some(scalar) => self.image_of(scalar, ty),
        };
        let pads_left = self.b.bool(ty == TypeId::FLOAT);
        self.b.call_routine("ada_write", &[text, width, pads_left]);
    }
}
