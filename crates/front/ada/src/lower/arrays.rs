//! Array values: their bounds, indexing, slices, conversions and concatenation.

use lectern_ir::{Cond, Edge, Opcode, ShapeKind, Type, Value};
use lectern_source::{Span, with_stack};
use smallvec::{SmallVec, smallvec};

use super::Lowerer;
use super::checks::Cause;
use super::scalars::{Bounds, Scalar};
use crate::ast::Op;
use crate::typed::{ExprId, ExprKind, Range, TypeId, TypeKind};

const LONGEST: i64 = i32::MAX as i64;
/// A larger temporary goes on the heap, so that a frame does not grow with each one in it.
const MOST_TEMPORARY_BYTES: u64 = 1024;

#[derive(Clone, Copy)]
pub(super) struct Dimension {
    pub bounds: Bounds,
    /// An `i32`, which stops at [`LONGEST`]; no array that long can be made.
    pub length: Scalar,
}

pub(super) type Dimensions = SmallVec<[Dimension; 1]>;

#[derive(Clone)]
pub(super) struct Array {
    /// Exactly its components: a slice, the place of an array or a reference to a vector.
    pub data: Value,
    pub dimensions: Dimensions,
    /// A vector that nothing else refers to, which can be kept without a copy.
    pub is_fresh: bool,
}

impl Array {
    pub(super) fn new(data: Value, dimensions: Dimensions) -> Array {
        Array { data, dimensions, is_fresh: false }
    }

    /// The low and the high bound of each dimension.
    pub(super) fn ends(&self) -> impl Iterator<Item = Value> {
        self.dimensions
            .iter()
            .flat_map(|dimension| [dimension.bounds.low.value, dimension.bounds.high.value])
    }
}

impl Lowerer<'_> {
    // Bounds.

    pub(super) fn dimension(&mut self, bounds: Bounds) -> Dimension {
        let Bounds { low, high, .. } = bounds;
        let most =
            (i128::from(high.high) - i128::from(low.low) + 1).clamp(0, LONGEST.into()) as i64;
        let least = (i128::from(high.low) - i128::from(low.high) + 1).clamp(0, most.into()) as i64;
        if least == most {
            return Dimension { bounds, length: self.int(Type::I32, most) };
        }
        let mut last = self.wrapping(Opcode::Sub, high, low);
        if most == LONGEST {
            let limit = self.int(self.b.type_of(last.value), LONGEST - 1);
            let is_short = self.b.compare(Cond::ULt, last.value, limit.value);
            last = self.choose(is_short, last, limit);
        }
        let last = self.resize(last, Type::I32);
        let (is_empty, zero, count) =
            (self.compare(Cond::Gt, low, high), self.int(Type::I32, 0), self.plus(last, 1));
        Dimension {
            bounds,
            length: Scalar::between(self.choose(is_empty, zero, count).value, least, most),
        }
    }

    /// The true length of one dimension. Beside an empty one, it may pass [`LONGEST`].
    pub(super) fn true_length(&mut self, dimensions: &[Dimension], at: usize) -> Scalar {
        let Dimension { bounds, length } = dimensions[at];
        if dimensions.len() == 1 || length.high < LONGEST {
            return length;
        }
        let (high, zero) = (self.resize(bounds.high, Type::I64), self.int(Type::I64, 0));
        let last = self.wrapping(Opcode::Sub, high, bounds.low);
        let (is_empty, count) =
            (self.compare(Cond::Gt, bounds.low, bounds.high), self.plus(last, 1));
        self.choose(is_empty, zero, count)
    }

    /// Those of a constrained array or access subtype.
    pub(super) fn dimensions(&mut self, ty: TypeId) -> Dimensions {
        let indices =
            self.types.index_constraint(ty).or(self.types.array(ty).map(|(indices, _)| indices));
        indices.expect("it has bounds").iter().map(|&index| self.subtype_dimension(index)).collect()
    }

    /// The components of an array that exists.
    pub(super) fn count(&mut self, dimensions: &[Dimension]) -> Scalar {
        let rest = dimensions[1..].iter();
        rest.fold(dimensions[0].length, |count, next| {
            self.wrapping(Opcode::Mul, count, next.length)
        })
    }

    /// The components of an array that is about to be made, and may be too large.
    fn checked_count(&mut self, dimensions: &[Dimension]) -> Value {
        let rest = dimensions[1..].iter();
        let count = rest.fold(dimensions[0].length, |count, next| {
            // Stopping at the limit lets a later empty dimension bring the count back to zero.
            let (wide, longest) = (self.resize(count, Type::I64), self.int(Type::I64, LONGEST));
            let product = self.wrapping(Opcode::Mul, wide, next.length);
            let product = self.extreme(Cond::Lt, product, longest);
            self.resize(product, Type::I32)
        });
        let longest = self.int(Type::I32, LONGEST);
        self.check_order(Cond::Lt, count, longest, Cause::TooLarge);
        count.value
    }

    pub(super) fn length_of(&mut self, data: Value) -> Scalar {
        Scalar::between(self.b.length(data), 0, LONGEST - 1)
    }

    /// An array from what [`Array::ends`] gave.
    pub(super) fn array_from_parts(&mut self, data: Value, ends: &[Value]) -> Array {
        let dimension = |pair: &[Value]| {
            let bounds =
                Bounds { low: self.unknown(pair[0]), high: self.unknown(pair[1]), name: None };
            if ends.len() == 2 {
                Dimension { bounds, length: self.length_of(data) }
            } else {
                self.dimension(bounds)
            }
        };
        Array::new(data, ends.chunks(2).map(dimension).collect())
    }

    fn all_equal(&mut self, pairs: impl Iterator<Item = (Scalar, Scalar)>) -> Value {
        pairs.fold(self.b.bool(true), |all, (a, b)| {
            let is_equal = self.compare(Cond::Eq, a, b);
            self.combine(Opcode::And, all, is_equal)
        })
    }

    pub(super) fn have_same_lengths(&mut self, a: &[Dimension], b: &[Dimension]) -> Value {
        let differs = |&at: &usize| differing(&a[at..=at], &b[at..=at]).next().is_some();
        let pair = |at| (self.true_length(a, at), self.true_length(b, at));
        let pairs: Vec<_> = (0..a.len()).filter(differs).map(pair).collect();
        self.all_equal(pairs.into_iter())
    }

    pub(super) fn have_same_bounds(&mut self, a: &[Dimension], b: &[Dimension]) -> Value {
        self.all_equal(
            differing(a, b)
                .flat_map(|(a, b)| [(a.bounds.low, b.bounds.low), (a.bounds.high, b.bounds.high)]),
        )
    }

    pub(super) fn has_bounds_of(&mut self, dimensions: &[Dimension], ty: TypeId) -> Value {
        let wanted = self.dimensions(ty);
        self.have_same_bounds(dimensions, &wanted)
    }

    pub(super) fn check_lengths(&mut self, a: &[Dimension], b: &[Dimension]) {
        let are_same = self.have_same_lengths(a, b);
        self.check(are_same, Cause::Length);
    }

    // Storage.

    pub(super) fn heap_array(&mut self, dimensions: Dimensions, component: TypeId) -> Array {
        let (count, element) = (self.checked_count(&dimensions), self.layout(component).shape);
        let vector = self.vector_type(element);
        Array { data: self.b.op(Opcode::NewVector, vector, &[count]), dimensions, is_fresh: true }
    }

    /// An array that lives until the innermost block ends.
    pub(super) fn stack_array(&mut self, dimensions: Dimensions, component: TypeId) -> Array {
        let (count, element) = (self.checked_count(&dimensions), self.layout(component).shape);
        if self.frame.marks.len() == self.frame.outer_marks {
            self.frame.marks.push(self.b.op(Opcode::StackMark, Type::I64, &[]));
        }
        Array::new(self.b.op(Opcode::StackArray, Type::Slice(element), &[count]), dimensions)
    }

    /// Room for an intermediate value, ready to be assigned.
    pub(super) fn temporary_array(&mut self, dimensions: Dimensions, component: TypeId) -> Array {
        let element = self.layout(component).shape;
        let size = self.b.types().size_of(element).max(1);
        let count = dimensions
            .iter()
            .try_fold(1u64, |count, next| count.checked_mul(next.length.constant()? as u64));
        let array = match count.filter(|count| count.saturating_mul(size) <= MOST_TEMPORARY_BYTES) {
            Some(count) => {
                let shape = self.b.types().shape(ShapeKind::Array(element, count as u32));
                let place = self.b.temporary(shape);
                self.b.clear(place);
                Array::new(place, dimensions)
            }
            None => self.heap_array(dimensions, component),
        };
        self.prepare_components(&array, component, false);
        array
    }

    /// The same value in a vector of its own.
    pub(super) fn owned(&mut self, source: Array, component: TypeId) -> Array {
        if source.is_fresh {
            return source;
        }
        let array = self.heap_array(source.dimensions.clone(), component);
        self.prepare_components(&array, component, false);
        self.copy_array(&array, &source, component);
        array
    }

    /// The array of a constrained subtype that is stored at a place.
    pub(super) fn array_at(&mut self, place: Value, ty: TypeId) -> Array {
        let data = if self.layout(ty).is_inline { place } else { self.b.load(place) };
        Array::new(data, self.dimensions(ty))
    }

    // Values.

    pub(super) fn array(&mut self, id: ExprId) -> Array {
        self.array_in(id, None)
    }

    /// An array value, which takes the bounds of its context if it is an aggregate or a literal.
    fn array_in(&mut self, id: ExprId, context: Option<&[Dimension]>) -> Array {
        let expr = &self.program.exprs[id];
        with_stack(|| match expr.kind {
            ExprKind::Object(object) => self.object_array(object),
            ExprKind::Dereference(access) => {
                let object = self.follow(access);
                self.designated_array(object, expr.ty)
            }
            ExprKind::Slice(whole, range) => self.slice(whole, range, expr.span),
            ExprKind::Call(callee, ref arguments) => self.array_call(callee, arguments, expr.span),
            ExprKind::Bytes(ref text) => {
                Array::new(self.b.bytes(text), self.aggregate_dimensions(id, context))
            }
            ExprKind::Array(_) => {
                let dimensions = self.aggregate_dimensions(id, context);
                let array = self.temporary_array(dimensions, self.component(expr.ty));
                self.fill(&array, id);
                array
            }
            ExprKind::Concatenation(ref parts) => self.concatenate(parts, expr.ty, expr.span),
            ExprKind::Image(value) => self.image(value),
            ExprKind::Convert(operand) => {
                let array = self.array(operand);
                self.locate(expr.span);
                self.convert_array(array, expr.ty)
            }
            ExprKind::Qualify(operand) => {
                let array = self.array(operand);
                if self.types.index_constraint(expr.ty).is_some() {
                    let fits = self.has_bounds_of(&array.dimensions, expr.ty);
                    self.check(fits, Cause::Length);
                }
                array
            }
            ExprKind::Unary(op, operand) => self.logical(op, operand, operand, expr.span),
            ExprKind::Binary(op, left, right) => self.logical(op, left, right, expr.span),
            _ => {
                let place = self.place(id);
                self.array_at(place, expr.ty)
            }
        })
    }

    /// An array value for a subtype: it slides to the subtype's bounds, if that has any.
    pub(super) fn array_as(&mut self, id: ExprId, ty: TypeId) -> Array {
        let array = self.array(id);
        if self.types.index_constraint(ty).is_some() {
            self.convert_array(array, ty)
        } else {
            array
        }
    }

    fn convert_array(&mut self, mut array: Array, ty: TypeId) -> Array {
        if self.types.index_constraint(ty).is_some() {
            let dimensions = self.dimensions(ty);
            self.check_lengths(&array.dimensions, &dimensions);
            return Array { dimensions, ..array };
        }
        let (indices, _) = self.types.array(ty).expect("it is an array type");
        for (dimension, &index) in array.dimensions.iter_mut().zip(indices.iter()) {
            dimension.bounds = self.bounds_within(dimension.bounds, index);
        }
        array
    }

    /// As [`Lowerer::assign`].
    pub(super) fn assign_array(&mut self, target: &Array, value: ExprId, is_new: bool) {
        let expr = &self.program.exprs[value];
        if matches!(expr.kind, ExprKind::Array(_)) && (is_new || self.is_uniform(value)) {
            let dimensions = self.aggregate_dimensions(value, Some(&target.dimensions));
            self.check_lengths(&target.dimensions, &dimensions);
            return self.fill(&Array::new(target.data, dimensions), value);
        }
        let (mut source, component) =
            (self.array_in(value, Some(&target.dimensions)), self.component(expr.ty));
        self.locate(expr.span);
        self.check_lengths(&target.dimensions, &source.dimensions);
        if !is_new && self.layout(component).owns_vectors {
            source = self.owned(source, component);
        }
        self.copy_array(target, &source, component);
    }

    /// The place of a component.
    pub(super) fn index(&mut self, array: &Array, indices: &[ExprId], span: Span) -> Value {
        let mut total = self.int(Type::I32, 0);
        for (&index, &Dimension { bounds, length }) in indices.iter().zip(&array.dimensions) {
            let index = self.scalar(index);
            self.locate(span);
            let offset = self.wrapping(Opcode::Sub, index, bounds.low);
            let is_named = index.within.is_some() && index.within == bounds.name;
            let is_sure = bounds.low.high <= index.low && index.high <= bounds.high.low;
            if !(is_named || is_sure) {
                let length = self.resize(length, self.b.type_of(offset.value));
                let is_inside = self.b.compare(Cond::ULt, offset.value, length.value);
                self.check(is_inside, Cause::Index);
            }
            // The index comes last in the sum, so that the rest can leave a loop over it.
            let rows = self.wrapping(Opcode::Mul, total, length);
            let (start, rest) = match (rows.constant(), bounds.low.constant()) {
                (None, None) => (self.wrapping(Opcode::Sub, rows, bounds.low), index),
                _ => (rows, offset),
            };
            let sum = self.wrapping(Opcode::Add, start, rest);
            total = self.resize(sum, Type::I32);
        }
        self.b.element(array.data, total.value)
    }

    /// All the components. The place of an array stays one, since the optimizer can split that.
    pub(super) fn whole(&mut self, data: Value) -> Value {
        if matches!(self.b.type_of(data), Type::Place(_)) { data } else { self.b.view(data) }
    }

    pub(super) fn part(&mut self, data: Value, start: Scalar, length: Scalar) -> Value {
        let whole = self.b.view(data);
        self.b.op(Opcode::Subslice, self.b.type_of(whole), &[whole, start.value, length.value])
    }

    fn slice(&mut self, whole: ExprId, range: Range, span: Span) -> Array {
        let (whole, bounds) = (self.array(whole), self.bounds(range));
        let outer = whole.dimensions[0].bounds;
        self.locate(span);
        // An empty slice may have any bounds.
        let (end, zero) = (self.b.new_block(), self.b.i32(0));
        let [start, length] = [(); 2].map(|()| self.b.add_param(end, Type::I32));
        let (is_empty, filled) =
            (self.compare(Cond::Gt, bounds.low, bounds.high), self.b.new_block());
        self.b.branch(is_empty, Edge::new(end, &[zero, zero]), filled);
        self.b.switch_to(filled);
        self.check_order(Cond::Ge, bounds.low, outer.low, Cause::Index);
        self.check_order(Cond::Le, bounds.high, outer.high, Cause::Index);
        let [offset, last] =
            [(bounds.low, outer.low), (bounds.high, bounds.low)].map(|(to, from)| {
                let distance = self.wrapping(Opcode::Sub, to, from);
                self.resize(distance, Type::I32)
            });
        let count = self.plus(last, 1);
        self.b.jump(Edge::new(end, &[offset.value, count.value]));
        self.b.switch_to(end);
        let length = match count.constant() {
            Some(count) if self.b.body().bits_of(is_empty) == Some(0) => self.int(Type::I32, count),
            _ => Scalar::between(length, 0, LONGEST - 1),
        };
        Array::new(
            self.part(whole.data, self.unknown(start), length),
            smallvec![Dimension { bounds, length }],
        )
    }

    /// `and`, `or`, `xor` or `not`, component by component.
    fn logical(&mut self, op: Op, left: ExprId, right: ExprId, span: Span) -> Array {
        let component = self.component(self.program.type_of(left));
        let left = self.array(left);
        let right = if op == Op::Not { left.clone() } else { self.array(right) };
        self.locate(span);
        self.check_lengths(&left.dimensions, &right.dimensions);
        let result = self.temporary_array(left.dimensions.clone(), component);
        self.for_each_component([&result, &left, &right], |this, [place, left, right]| {
            let (left, right) = (this.load(left, component), this.load(right, component));
            let value = if op == Op::Not {
                this.unary(op, left, component)
            } else {
                this.arithmetic(op, left, right, component)
            };
            let value = this.constrain(value, component);
            this.b.store(place, value.value);
        });
        result
    }

    /// Joins arrays and components, or Ada/CS's strings.
    pub(super) fn concatenate(&mut self, parts: &[ExprId], ty: TypeId, span: Span) -> Array {
        let component = self.component(ty);
        let index = self.types.array(ty).map_or(TypeId::INTEGER, |(indices, _)| indices[0]);
        let (one, zero) = (self.int(Type::I32, 1), self.int(Type::I32, 0));
        let first = if ty == TypeId::TEXT { one } else { self.subtype_bounds(index).low };
        let single =
            Dimension { bounds: Bounds { low: first, high: first, name: None }, length: one };
        let piece = |&part: &ExprId| match self.types.base(self.program.type_of(part)) {
            TypeId::TEXT => self.text(part),
            own if own == ty => self.array(part),
            _ => {
                let array = self.temporary_array(smallvec![single], component);
                let place = self.b.element(array.data, zero.value);
                self.assign(place, component, part, true);
                array
            }
        };
        let pieces: Vec<Array> = parts.iter().map(piece).collect();
        self.locate(span);
        let length = pieces.iter().fold(zero, |sum, piece| {
            self.checked(Opcode::Add, sum, piece.dimensions[0].length, Cause::TooLarge)
        });
        let result = if ty == TypeId::TEXT {
            self.heap_array(smallvec![Dimension { length, ..single }], component)
        } else {
            let starts_afresh =
                matches!(self.types.kind(ty), TypeKind::Array { is_bounded: true, .. });
            let bounds = self.joined_bounds(&pieces, length, starts_afresh.then_some(first), index);
            self.temporary_array(smallvec![Dimension { bounds, length }], component)
        };
        pieces.iter().fold(zero, |start, piece| {
            let room = Array::new(
                self.part(result.data, start, piece.dimensions[0].length),
                piece.dimensions.clone(),
            );
            self.copy_array(&room, piece, component);
            self.wrapping(Opcode::Add, start, piece.dimensions[0].length)
        });
        result
    }

    /// A concatenation starts where its first piece that is not empty does, unless its type gives
    /// the `first` index. If all are empty, it is the last piece.
    fn joined_bounds(
        &mut self,
        pieces: &[Array],
        length: Scalar,
        first: Option<Scalar>,
        index: TypeId,
    ) -> Bounds {
        let (last, others) = pieces.split_last().expect("there are two or more");
        let (last, zero) = (last.dimensions[0].bounds, self.int(Type::I32, 0));
        let low = others.iter().rev().fold(last.low, |later, piece| {
            let Dimension { bounds, length } = piece.dimensions[0];
            let is_empty = self.compare(Cond::Eq, length, zero);
            self.choose(is_empty, later, first.unwrap_or(bounds.low))
        });
        let (span, is_empty) = (self.plus(length, -1), self.compare(Cond::Eq, length, zero));
        let span = self.extreme(Cond::Gt, span, zero);
        let high = self.checked(Opcode::Add, low, span, Cause::Range);
        let high = self.choose(is_empty, last.high, high);
        let limit = self.subtype_bounds(index).high;
        let fits = self.compare(Cond::Le, high, limit);
        let is_legal = self.combine(Opcode::Or, fits, is_empty);
        self.check(is_legal, Cause::Range);
        Bounds { low, high, name: None }
    }
}

/// The pairs of dimensions that are not plainly the same range.
fn differing<'d>(
    a: &'d [Dimension],
    b: &'d [Dimension],
) -> impl Iterator<Item = (&'d Dimension, &'d Dimension)> {
    a.iter().zip(b).filter(|(a, b)| a.bounds.name.is_none() || a.bounds.name != b.bounds.name)
}
