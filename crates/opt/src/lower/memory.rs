//! Places, slices, loads and stores as address arithmetic, reads and writes.

use cranelift_entity::EntityRef;
use lectern_ir::{Host, Inst, Objects, Opcode, Shape, ShapeKind, Type, Types, Value};

use super::{Lowering, first_part};

/// Up to this many scalars are copied one by one, and this many bytes cleared, without a call.
const INLINE_COPY_PARTS: usize = 8;
const INLINE_CLEAR_BYTES: u64 = 128;
/// Aggregates with more parts or tiny ones, but no pointers, are copied word by word up to these sizes.
const INLINE_COPY_BYTES: i64 = 96;
const INLINE_SLICE_BYTES: i64 = 40;

impl Lowering<'_> {
    pub(super) fn memory(&mut self, value: Value) -> Option<Value> {
        let (inst, types) = (&self.old[value], &self.decls.types);
        let whole = inst.args[0];
        Some(match (inst.op, inst.ty, self.old[whole].ty) {
            (Opcode::Field, ..) => self.payload(whole, types.fields[inst.handle()].offset as i64),
            (Opcode::Element, Type::Place(element), _) => {
                self.element(whole, inst.args[1], element)
            }
            (Opcode::Length, ..) => self.length(whole),
            (Opcode::View, ty, _) => {
                if matches!(ty, Type::Slice(_)) {
                    self.map.lengths[value] = self.length(whole);
                }
                self.payload(whole, 0)
            }
            (Opcode::Subslice, Type::Slice(element), _) => {
                self.map.lengths[value] = self.get(inst.args[2]);
                self.element(whole, inst.args[1], element)
            }
            (Opcode::Load, ty, Type::Place(shape)) => {
                let address = self.get(whole);
                if matches!(ty, Type::Slice(_)) {
                    self.map.lengths[value] = self.read(Shape::I32, address, 8);
                }
                self.read(machine_shape(types, shape), address, 0)
            }
            (Opcode::Store, _, Type::Place(shape)) => {
                let (address, parts) = (self.get(whole), self.flatten(&inst.args[1..]));
                self.store(whole, machine_shape(types, shape), address, parts[0]);
                if let Some(&length) = parts.get(1) {
                    self.write(Shape::I32, address, 8, length);
                }
                return None;
            }
            (Opcode::Copy, _, Type::Place(shape) | Type::Slice(shape)) => {
                self.copy(whole, inst.args[1], shape);
                return None;
            }
            (Opcode::Clear, _, Type::Place(shape) | Type::Slice(shape)) => {
                let (address, count) = (self.get(whole), self.count(whole));
                let bytes = self.scale(count, shape);
                self.zero(address, bytes);
                return None;
            }
            _ => unreachable!("the verifier refuses this"),
        })
    }

    /// The address some bytes into a place, a slice or the contents of an object.
    fn payload(&mut self, whole: Value, offset: i64) -> Value {
        let start = match self.old[whole].ty {
            Type::Ref(shape) => self.objects.payload_offset(shape),
            _ => 0,
        };
        let base = self.get(whole);
        self.offset(base, start.wrapping_add(offset))
    }

    fn element(&mut self, array: Value, index: Value, element: Shape) -> Value {
        let distance = match self.scaled_already(index, element) {
            Some(distance) => self.get(distance),
            None => {
                let index = self.get(index);
                let index = self.widen(index);
                self.scale(index, element)
            }
        };
        if let Some(distance) = self.new.bits_of(distance) {
            return self.payload(array, distance);
        }
        let first = self.payload(array, 0);
        self.op(Opcode::Offset, Type::Addr, &[first, distance])
    }

    /// The distance to a word, if its index was made from that.
    fn scaled_already(&self, index: Value, element: Shape) -> Option<Value> {
        let is_word = self.decls.types.size_of(element) == 1 << Objects::TAG_BITS;
        let wide =
            (is_word && self.old[index].op == Opcode::Trunc).then(|| self.old[index].args[0])?;
        self.shifted_by_tag(wide, Opcode::SarExact)
    }

    pub(super) fn length(&mut self, array: Value) -> Value {
        match self.old[array].ty {
            Type::Place(shape) => match self.decls.types[shape] {
                ShapeKind::Array(_, length) => self.new.number(Type::I32, length.into()),
                _ => unreachable!("only an array has a length"),
            },
            Type::Ref(_) => {
                let object = self.get(array);
                self.read(Shape::I32, object, Objects::LENGTH_OFFSET)
            }
            _ if self.old[array].op == Opcode::Const => self.new.number(Type::I32, 0),
            _ => self.map.lengths[array],
        }
    }

    /// How many of its shape an aggregate is: 1, or a slice's length.
    fn count(&mut self, aggregate: Value) -> Value {
        if !matches!(self.old[aggregate].ty, Type::Slice(_)) {
            return self.long(1);
        }
        let length = self.length(aggregate);
        self.widen(length)
    }

    /// An index or a length as an `i64`.
    pub(super) fn widen(&mut self, count: Value) -> Value {
        match self.new.bits_of(count) {
            Some(count) => self.long(count),
            None => self.op(Opcode::Zext, Type::I64, &[count]),
        }
    }

    /// The bytes in `count` elements.
    pub(super) fn scale(&mut self, count: Value, element: Shape) -> Value {
        match (self.new.bits_of(count), self.decls.types.size_of(element)) {
            (Some(count), size) => self.long(count.wrapping_mul(size as i64)),
            (None, 1) => count,
            (None, size) if size.is_power_of_two() => {
                self.op_with(Opcode::Shl, count, size.trailing_zeros().into())
            }
            (None, size) => self.op_with(Opcode::Mul, count, size as i64),
        }
    }

    fn offset(&mut self, base: Value, bytes: i64) -> Value {
        if bytes == 0 && self.new[base].ty == Type::Addr {
            return base;
        }
        let bytes = self.long(bytes);
        self.op(Opcode::Offset, Type::Addr, &[base, bytes])
    }

    pub(super) fn read(&mut self, shape: Shape, base: Value, offset: i64) -> Value {
        let ty = self.decls.types.loaded_type(shape).expect("a read needs a scalar");
        let address = self.offset(base, offset);
        self.emit(Inst::new(Opcode::Read, ty, &[address]).with_handle(shape))
    }

    fn write(&mut self, shape: Shape, base: Value, offset: i64, value: Value) {
        let address = self.offset(base, offset);
        self.emit(Inst::new(Opcode::Write, Type::Void, &[address, value]).with_handle(shape));
    }

    /// Writes somewhere within the old place `whole`, telling the collector if it needs to know.
    fn store(&mut self, whole: Value, shape: Shape, address: Value, value: Value) {
        if shape == Shape::ANY && self.may_be_young(value) && self.may_be_old(whole) {
            let is_young = self.fresh.is_some_and(|fresh| self.map.values[fresh] == Some(value));
            self.op(Opcode::Barrier, Type::Void, &[address, value][..if is_young { 1 } else { 2 }]);
        }
        self.write(shape, address, 0, value);
    }

    /// Neither a constant nor a boxed integer is.
    fn may_be_young(&self, value: Value) -> bool {
        !matches!(self.new[value].op, Opcode::Const | Opcode::Bytes | Opcode::Bitcast)
    }

    /// Every collection looks at the running frame and at the nursery anyway.
    fn may_be_old(&self, mut place: Value) -> bool {
        use Opcode::*;
        while matches!(self.old[place].op, Field | Element | View | Subslice) {
            place = self.old[place].args[0];
        }
        self.old[place].op != Local && self.fresh != Some(place)
    }

    fn copy(&mut self, to: Value, from: Value, shape: Shape) {
        let types = &self.decls.types;
        let (target, source, count) = (self.get(to), self.get(from), self.count(to));
        let mut parts = vec![];
        if self.new.bits_of(count) == Some(1)
            && list_parts(types, shape, 0, &mut parts, 0)
            && (types.size_of(shape) < 8
                || types.size_of(shape) >= 4 * parts.len() as u64
                || types.holds_traced(shape))
        {
            // All are read before any is written, since the two may overlap.
            let values: Vec<Value> =
                parts.iter().map(|&(part, at)| self.read(part, source, at)).collect();
            for ((part, at), value) in parts.into_iter().zip(values) {
                let address = self.offset(target, at);
                self.store(to, part, address, value);
            }
            return;
        }
        let bytes = self.scale(count, shape);
        let is_slice = matches!(self.old[to].ty, Type::Slice(_));
        let most = if is_slice { INLINE_SLICE_BYTES } else { INLINE_COPY_BYTES };
        if let Some(bytes) = self.new.bits_of(bytes).filter(|bytes| (8..=most).contains(bytes))
            && !types.holds_traced(shape)
        {
            return self.copy_words(target, source, bytes, is_slice);
        }
        self.call(Host::MoveMemory, &[target, source, bytes]);
        if types.holds_traced(shape) && self.may_be_old(to) {
            let layout = self.layout(shape);
            self.call(Host::Remember, &[target, count, layout]);
        }
    }

    /// Two slices may overlap, so all is read before anything is written. Two places of one shape
    /// are the same or apart.
    fn copy_words(&mut self, target: Value, source: Value, bytes: i64, may_overlap: bool) {
        let last = match bytes % 8 {
            0 => None,
            1..=4 => Some((Shape::I32, bytes - 4)),
            _ => Some((Shape::I64, bytes - 8)),
        };
        let words: Vec<_> = (0..bytes / 8).map(|word| (Shape::I64, 8 * word)).chain(last).collect();
        for run in words.chunks(if may_overlap { words.len() } else { 2 }) {
            let values: Vec<Value> =
                run.iter().map(|&(shape, at)| self.read(shape, source, at)).collect();
            for (&(shape, at), value) in run.iter().zip(values) {
                self.write(shape, target, at, value);
            }
        }
    }

    pub(super) fn layout(&mut self, shape: Shape) -> Value {
        self.new.constant(Opcode::Layout, Type::Addr, shape.index() as i64)
    }

    fn zero(&mut self, address: Value, bytes: Value) {
        match self.new.bits_of(bytes).filter(|&bytes| bytes as u64 <= INLINE_CLEAR_BYTES) {
            Some(bytes) => self.zero_inline(address, 0, bytes),
            None => drop(self.call(Host::ZeroMemory, &[address, bytes])),
        }
    }

    pub(super) fn zero_inline(&mut self, base: Value, mut start: i64, end: i64) {
        let widths =
            [(Shape::I64, Type::I64, 8), (Shape::I32, Type::I32, 4), (Shape::I8, Type::I32, 1)];
        for (shape, ty, bytes) in widths {
            while start + bytes <= end {
                let zero = self.new.number(ty, 0);
                self.write(shape, base, start, zero);
                start += bytes;
            }
        }
    }
}

/// The primitive shape that holds a scalar, or the address in a slice.
fn machine_shape(types: &Types, shape: Shape) -> Shape {
    match types[shape] {
        ShapeKind::Scalar(ty) => match first_part(ty) {
            Type::Any => Shape::ANY,
            Type::Addr => Shape::ADDR,
            Type::I64 => Shape::I64,
            _ => shape,
        },
        _ => shape,
    }
}

/// Lists the scalars in a shape with their offsets; false if they are too many or lie too deep.
fn list_parts(
    types: &Types,
    shape: Shape,
    at: i64,
    parts: &mut Vec<(Shape, i64)>,
    depth: usize,
) -> bool {
    let mut within =
        |part, offset: u64| list_parts(types, part, at + offset as i64, parts, depth + 1);
    match types[shape] {
        _ if depth > INLINE_COPY_PARTS => false,
        ShapeKind::Record(record) => (types.ancestry(record))
            .flat_map(|record| &types.records[record].fields)
            .all(|&field| within(types.fields[field].shape, types.fields[field].offset)),
        ShapeKind::Array(element, length) => {
            length as usize <= INLINE_COPY_PARTS
                && (0..length.into())
                    .all(|index: u64| within(element, index * types.size_of(element)))
        }
        ShapeKind::Scalar(Type::Slice(_)) => false,
        _ => {
            parts.push((machine_shape(types, shape), at));
            parts.len() <= INLINE_COPY_PARTS
        }
    }
}
