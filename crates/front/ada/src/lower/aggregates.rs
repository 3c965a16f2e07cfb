//! Array aggregates: first their bounds, then their components.

use lectern_ir::{Cond, Edge, Opcode, Type};
use lectern_source::with_stack;

use super::Lowerer;
use super::arrays::{Array, Dimension, Dimensions};
use super::checks::Cause;
use super::scalars::{Bounds, Scalar};
use crate::typed::{Aggregate, ExprId, ExprKind, Role, TypeId};

/// Past this many components, copying is quicker than storing each.
const MOST_SINGLE_STORES: i64 = 64;

impl Aggregate {
    fn values(&self) -> impl Iterator<Item = ExprId> {
        let named = self.named.iter().map(|&(.., value)| value);
        self.positional
            .iter()
            .copied()
            .chain(named)
            .chain(self.computed.map(|(_, value)| value))
            .chain(self.others)
    }
}

impl Lowerer<'_> {
    /// The bounds of an aggregate or a string literal.
    pub(super) fn aggregate_dimensions(
        &mut self,
        id: ExprId,
        context: Option<&[Dimension]>,
    ) -> Dimensions {
        let ty = self.program.type_of(id);
        let own = (context.is_none() && self.types.index_constraint(ty).is_some())
            .then(|| self.dimensions(ty));
        let mut found = Dimensions::new();
        self.measure(id, 0, context.or(own.as_deref()), &mut found);
        found
    }

    /// Finds the bounds of one row, which must be those of every other row at its depth.
    fn measure(
        &mut self,
        id: ExprId,
        depth: usize,
        context: Option<&[Dimension]>,
        found: &mut Dimensions,
    ) {
        let expr = &self.program.exprs[id];
        let (indices, _) = self.types.array(expr.ty).expect("an aggregate has an array type");
        let (index, applicable) = (indices[depth], context.map(|context| context[depth]));
        self.locate(expr.span);
        let dimension = match &expr.kind {
            ExprKind::Array(aggregate) => self.row_dimension(aggregate, index, applicable),
            ExprKind::Bytes(text) => self.positional_dimension(text.len(), index, applicable),
            _ => unreachable!("a row is an aggregate or a string"),
        };
        match found.get(depth) {
            Some(&first) => {
                let are_same = self.have_same_bounds(&[first], &[dimension]);
                self.check(are_same, Cause::Length);
            }
            None => found.push(dimension),
        }
        if let (ExprKind::Array(aggregate), true) = (&expr.kind, depth + 1 < indices.len()) {
            aggregate
                .values()
                .for_each(|row| with_stack(|| self.measure(row, depth + 1, context, found)));
        }
    }

    fn row_dimension(
        &mut self,
        aggregate: &Aggregate,
        index: TypeId,
        applicable: Option<Dimension>,
    ) -> Dimension {
        let position = self.position_type(index);
        let named = aggregate.named.first().zip(aggregate.named.last());
        let bounds = named.map(|(first, last)| Bounds {
            low: self.int(position, first.0),
            high: self.int(position, last.1),
            name: None,
        });
        if aggregate.others.is_some() {
            let whole = applicable.expect("the checker has seen that `others` has bounds");
            let count = self.int(Type::I32, aggregate.positional.len() as i64);
            self.check_order(Cond::Le, count, whole.length, Cause::Length);
            if let Some(bounds) = bounds {
                self.check_nested(bounds, whole.bounds, Cause::Index);
            }
            return whole;
        }
        match bounds.or_else(|| aggregate.computed.map(|(range, _)| self.bounds(range))) {
            Some(bounds) => {
                let bounds = self.bounds_within(bounds, index);
                self.dimension(bounds)
            }
            None => self.positional_dimension(aggregate.positional.len(), index, applicable),
        }
    }

    fn positional_dimension(
        &mut self,
        count: usize,
        index: TypeId,
        applicable: Option<Dimension>,
    ) -> Dimension {
        let length = self.int(Type::I32, count as i64);
        if let Some(whole) = applicable {
            self.check_order(Cond::Eq, length, whole.length, Cause::Length);
            return Dimension { length, ..whole };
        }
        let (low, span) = (self.subtype_bounds(index).low, self.plus(length, -1));
        let high = self.checked(Opcode::Add, low, span, Cause::Range);
        // Even an empty string needs a value below its first index.
        let base = self.subtype_bounds(self.types.base(index));
        self.check_in(high, base);
        Dimension { bounds: self.bounds_within(Bounds { low, high, name: None }, index), length }
    }

    /// Whether an aggregate gives every component one value that it cannot itself change, so that
    /// it can be built straight into a variable.
    pub(super) fn is_uniform(&self, id: ExprId) -> bool {
        self.uniform_value(id).is_some()
    }

    fn uniform_value(&self, mut id: ExprId) -> Option<ExprId> {
        loop {
            match self.program.exprs[id].kind {
                ExprKind::Static(_) | ExprKind::Null => return Some(id),
                ExprKind::Object(object) => {
                    let object = &self.program.objects[object];
                    let is_plain = self.types.is_scalar(object.ty)
                        && !matches!(object.role, Role::Renaming { .. });
                    return is_plain.then_some(id);
                }
                ExprKind::Array(ref aggregate) if aggregate.values().nth(1).is_none() => {
                    id = aggregate.values().next()?
                }
                _ => return None,
            }
        }
    }

    /// Evaluates the components of an aggregate into an array that has its bounds.
    pub(super) fn fill(&mut self, array: &Array, id: ExprId) {
        let component = self.component(self.program.type_of(id));
        match self.uniform_value(id).filter(|_| !self.types.is_composite(component)) {
            Some(value) => self.fill_uniformly(array, value, component),
            None => {
                let start = self.int(Type::I32, 0);
                self.fill_row(array, id, 0, start);
            }
        }
    }

    /// Stores the first few components, and then doubles what is done by copying it.
    fn fill_uniformly(&mut self, array: &Array, value: ExprId, component: TypeId) {
        let (zero, count) = (self.int(Type::I32, 0), self.count(&array.dimensions));
        let (end, is_filled) = (self.b.new_block(), self.compare(Cond::Gt, count, zero));
        self.b.continue_if(is_filled, end);
        let value = self.scalar_as(value, component).value;
        if self.b.body().bits_of(value) == Some(0) {
            let whole = self.whole(array.data);
            self.b.clear(whole);
            return self.b.continue_in(end);
        }
        let few = self.int(Type::I32, MOST_SINGLE_STORES);
        let few = self.extreme(Cond::Lt, count, few);
        self.for_each(zero, few, |this, at| {
            let place = this.b.element(array.data, at.value);
            this.b.store(place, value);
        });
        if count.high > MOST_SINGLE_STORES {
            let head = self.b.new_block();
            let done = Scalar::between(self.b.add_param(head, Type::I32), 0, count.high);
            self.b.jump(Edge::new(head, &[few.value]));
            self.b.switch_to(head);
            let is_short = self.compare(Cond::Lt, done, count);
            self.b.continue_if(is_short, end);
            let left = self.wrapping(Opcode::Sub, count, done);
            let size = self.extreme(Cond::Lt, done, left);
            let (to, from) = (self.part(array.data, done, size), self.part(array.data, zero, size));
            self.b.copy(to, from);
            let done = self.wrapping(Opcode::Add, done, size);
            self.b.jump(Edge::new(head, &[done.value]));
        }
        self.b.continue_in(end);
    }

    /// `start` counts the rows at the next depth that lie before this one.
    fn fill_row(&mut self, array: &Array, id: ExprId, depth: usize, start: Scalar) {
        let (expr, Dimension { bounds, length }) =
            (&self.program.exprs[id], array.dimensions[depth]);
        let aggregate = match &expr.kind {
            ExprKind::Array(aggregate) => aggregate,
            ExprKind::Bytes(text) => {
                let (room, text) = (self.part(array.data, start, length), self.b.bytes(text));
                let text = self.b.view(text);
                return self.b.copy(room, text);
            }
            _ => unreachable!("a row is an aggregate or a string"),
        };
        let component = self.component(expr.ty);
        let run = |this: &mut Self, from: Scalar, to: Scalar, value: ExprId| {
            this.for_each(from, to, |this, offset| {
                let at = this.wrapping(Opcode::Add, start, offset);
                match array.dimensions.get(depth + 1) {
                    Some(next) => {
                        let start = this.wrapping(Opcode::Mul, at, next.length);
                        with_stack(|| this.fill_row(array, value, depth + 1, start));
                    }
                    None => {
                        let place = this.b.element(array.data, at.value);
                        this.assign(place, component, value, true);
                    }
                }
            });
        };
        let mut next = self.int(Type::I32, 0);
        for &value in &aggregate.positional {
            let end = self.plus(next, 1);
            run(self, std::mem::replace(&mut next, end), end, value);
        }
        // A plain `others` fills all the gaps at once, and the named choices then go over it.
        let backdrop = aggregate.others.filter(|&value| self.is_uniform(value));
        if let Some(value) = backdrop.or(aggregate.computed.map(|(_, value)| value)) {
            // With no gap the value is never used, so it must not be checked either.
            let sizes = aggregate.named.iter().map(|&(low, high, _)| high.abs_diff(low) as i64 + 1);
            let named = self.int(Type::I64, sizes.sum());
            let has_gap =
                (!aggregate.named.is_empty()).then(|| self.compare(Cond::Lt, named, length));
            self.when(has_gap, |this| run(this, next, length, value));
        }
        let gaps = aggregate.others.filter(|_| backdrop.is_none());
        for &(low, high, value) in &aggregate.named {
            let [from, last] = [low, high].map(|end| {
                let end = self.int(self.b.type_of(bounds.low.value), end);
                let offset = self.wrapping(Opcode::Sub, end, bounds.low);
                self.resize(offset, Type::I32)
            });
            gaps.inspect(|&value| run(self, next, from, value));
            next = self.plus(last, 1);
            run(self, from, next, value);
        }
        gaps.inspect(|&value| run(self, next, length, value));
    }
}
