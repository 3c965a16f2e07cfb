//! The IR's operations on eight values at once, built from those that processors have.

use lectern_ir::{Block, Cond, Function, Inst, Opcode, Pos, Shape, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// Eight values: in one register if they have 32 bits, and otherwise in two. Booleans are a mask of
/// either kind.
#[derive(Clone)]
pub(super) struct Parts {
    pub ty: Type,
    pub values: SmallVec<[Value; 2]>,
}

impl Parts {
    pub(super) fn count(ty: Type) -> usize {
        if ty.bits() == 64 { 2 } else { 1 }
    }

    fn shape(&self) -> Shape {
        match (self.ty, self.values.len()) {
            (Type::F32, _) => Shape::F32,
            (Type::F64, _) => Shape::F64,
            (_, 1) => Shape::I32,
            _ => Shape::I64,
        }
    }

    fn typed(self, ty: Type) -> Parts {
        Parts { ty, ..self }
    }
}

pub(super) struct Lanes<'a> {
    pub function: &'a mut Function,
    /// Where the next instruction goes, and its position.
    pub block: Block,
    pub pos: Pos,
    /// The block before the loop, which spreads the invariants over their lanes.
    ahead: Block,
    splats: FxHashMap<Value, Parts>,
}

impl<'a> Lanes<'a> {
    pub(super) fn new(function: &'a mut Function, ahead: Block, block: Block, pos: Pos) -> Self {
        Lanes { function, block, pos, ahead, splats: FxHashMap::default() }
    }

    pub(super) fn emit(
        &mut self,
        op: Opcode,
        shape: Option<Shape>,
        ty: Type,
        args: &[Value],
    ) -> Value {
        let inst = Inst::new(op, ty, args).with_handle(shape.unwrap_or_default());
        self.function.append(self.block, inst.at(self.pos))
    }

    fn op(&mut self, op: Opcode, shape: Shape, args: &[Value]) -> Value {
        self.emit(op, Some(shape), Type::Lanes, args)
    }

    /// Emits code before the loop.
    pub(super) fn once<R>(&mut self, emit: impl FnOnce(&mut Self) -> R) -> R {
        let block = std::mem::replace(&mut self.block, self.ahead);
        let result = emit(self);
        self.block = block;
        result
    }

    /// An invariant in every lane.
    pub(super) fn splat(&mut self, value: Value) -> Parts {
        if let Some(known) = self.splats.get(&value) {
            return known.clone();
        }
        let parts = self.once(|lanes| lanes.spread(value));
        self.splats.insert(value, parts.clone());
        parts
    }

    /// The same for a value that is made inside the loop.
    pub(super) fn spread(&mut self, mut value: Value) -> Parts {
        let ty = self.function[value].ty;
        if ty == Type::Bool {
            let zero = self.function.number(Type::I32, 0);
            let bit = self.emit(Opcode::Zext, None, Type::I32, &[value]);
            value = self.emit(Opcode::Sub, None, Type::I32, &[zero, bit]);
        }
        let mut parts = Parts { ty, values: smallvec![value; Parts::count(ty)] };
        let splat = self.op(Opcode::Splat, parts.shape(), &[value]);
        parts.values.fill(splat);
        parts
    }

    /// These bits in every lane of a value like `model`.
    pub(super) fn constant(&mut self, model: &Parts, bits: i64) -> Parts {
        let ty = if model.values.len() == 1 { Type::I32 } else { Type::I64 };
        let number = self.function.number(ty, bits);
        self.splat(number).typed(model.ty)
    }

    /// Eight bytes that can always be read.
    pub(super) fn spare_place(&mut self) -> Value {
        let local = crate::edit::temporary(self.function, Shape::I64);
        self.function.local_place(local)
    }

    pub(super) fn numbers(&mut self) -> Parts {
        let numbers = self.emit(Opcode::LaneNumbers, None, Type::Lanes, &[]);
        Parts { ty: Type::I32, values: smallvec![numbers] }
    }

    /// A mask on the right is first made as wide as the left operand.
    pub(super) fn apply(&mut self, op: Opcode, a: &Parts, b: &Parts) -> Parts {
        let b = self.resize(b, a.values.len());
        let pairs = a.values.iter().zip(&b.values);
        let values = pairs.map(|(&x, &y)| self.op(op, a.shape(), &[x, y])).collect();
        Parts { ty: a.ty, values }
    }

    pub(super) fn apply_constant(&mut self, op: Opcode, a: &Parts, bits: i64) -> Parts {
        let constant = self.constant(a, bits);
        self.apply(op, a, &constant)
    }

    /// Integers and masks keep their sign, or their lower bits.
    pub(super) fn resize(&mut self, parts: &Parts, count: usize) -> Parts {
        let shape = parts.shape();
        let values = match parts.values[..] {
            [whole] if count == 2 => {
                let halves = self.halves(whole);
                halves.iter().map(|&half| self.op(Opcode::WidenLanes, shape, &[half])).collect()
            }
            [low, high] if count == 1 => {
                let halves = [low, high].map(|part| self.op(Opcode::NarrowLanes, shape, &[part]));
                smallvec![self.emit(Opcode::JoinHalves, None, Type::Lanes, &halves)]
            }
            _ => parts.values.clone(),
        };
        Parts { ty: parts.ty, values }
    }

    fn halves(&mut self, whole: Value) -> [Value; 2] {
        [whole, self.emit(Opcode::SwapHalves, None, Type::Lanes, &[whole])]
    }

    pub(super) fn not(&mut self, mask: &Parts) -> Parts {
        self.apply_constant(Opcode::LanesXor, mask, -1)
    }

    pub(super) fn select(&mut self, mask: &Parts, yes: &Parts, no: &Parts) -> Parts {
        let change = self.apply(Opcode::LanesXor, yes, no);
        let change = self.apply(Opcode::LanesAnd, &change, mask);
        self.apply(Opcode::LanesXor, no, &change)
    }

    /// Whether a mask holds anywhere.
    pub(super) fn any(&mut self, mask: &Parts) -> Value {
        let whole = self.merge(Opcode::LanesOr, mask);
        self.emit(Opcode::AnyLane, None, Type::Bool, &[whole])
    }

    fn merge(&mut self, op: Opcode, parts: &Parts) -> Value {
        match parts.values[..] {
            [whole] => whole,
            _ => self.op(op, parts.shape(), &parts.values),
        }
    }

    /// Combines all eight integers.
    pub(super) fn fold(&mut self, op: Opcode, parts: &Parts) -> Value {
        let (shape, whole) = (parts.shape(), self.merge(op, parts));
        let halves = self.halves(whole);
        let mut folded = self.op(op, shape, &halves);
        for &width in &[Shape::I64, Shape::I32][..3 - parts.values.len()] {
            let swapped = self.op(Opcode::SwapLanes, width, &[folded]);
            folded = self.op(op, shape, &[folded, swapped]);
        }
        self.emit(Opcode::FirstLane, Some(shape), parts.ty, &[folded])
    }

    pub(super) fn compare(&mut self, cond: Cond, a: &Parts, b: &Parts) -> Parts {
        let op = match cond {
            Cond::Eq => Opcode::LanesEq,
            Cond::Gt => Opcode::LanesGt,
            Cond::Ge if a.ty.is_float() => Opcode::LanesGe,
            Cond::Lt | Cond::Le | Cond::ULt | Cond::ULe => {
                return self.compare(cond.swapped(), b, a);
            }
            Cond::Ne | Cond::Ge | Cond::UGe => {
                let opposite = self.compare(cond.negated(), a, b);
                return self.not(&opposite);
            }
            Cond::UGt => {
                let [a, b] =
                    [a, b].map(|side| self.apply_constant(Opcode::LanesXor, side, sign_bit(side)));
                return self.compare(Cond::Gt, &a, &b);
            }
        };
        self.apply(op, a, b).typed(Type::Bool)
    }

    /// Where an integer needs more than these bits and a sign.
    pub(super) fn exceeds(&mut self, value: &Parts, bits: i64) -> Parts {
        let raised = self.apply_constant(Opcode::LanesAdd, value, sign_bit(value) + (1 << bits));
        let most = self.constant(value, sign_bit(value) + ((2 << bits) - 1));
        self.compare(Cond::Gt, &raised, &most)
    }

    /// Where a checked operation fails, and for a product also where it nearly does.
    pub(super) fn overflows(&mut self, op: Opcode, [a, b, result]: [&Parts; 3]) -> Option<Parts> {
        let zero = self.constant(a, 0);
        let (grown, should) = match op {
            Opcode::CheckedAdd => {
                (self.compare(Cond::Lt, result, a), self.compare(Cond::Lt, b, &zero))
            }
            Opcode::CheckedSub => {
                (self.compare(Cond::Gt, result, a), self.compare(Cond::Lt, b, &zero))
            }
            _ if a.ty == Type::I32 => {
                let [a, b] = [a, b].map(|factor| self.floats_of(factor, Type::F32));
                let product = self.apply(Opcode::LanesMul, &a, &b);
                let size = self.apply_constant(Opcode::LanesAnd, &product, i32::MAX.into());
                let most = self.constant(&size, 2.147e9_f32.to_bits().into());
                return Some(self.compare(Cond::Gt, &size, &most));
            }
            _ => return None,
        };
        Some(self.apply(Opcode::LanesXor, &grown, &should))
    }

    fn floats_of(&mut self, integers: &Parts, ty: Type) -> Parts {
        let whole = integers.values[0];
        let mut floats = Parts { ty, values: smallvec![whole] };
        if ty == Type::F64 {
            floats.values = self.halves(whole).into();
        }
        self.each(Opcode::LanesToFloat, &floats)
    }

    fn each(&mut self, op: Opcode, parts: &Parts) -> Parts {
        let values = parts.values.iter().map(|&part| self.op(op, parts.shape(), &[part])).collect();
        Parts { ty: parts.ty, values }
    }

    /// An instruction that depends on its operands alone; none if the lanes cannot do it.
    pub(super) fn compute(&mut self, inst: &Inst, operands: &[Parts]) -> Option<Parts> {
        let (ty, a) = (inst.ty, operands.first()?);
        let op = match (inst.op, operands) {
            (Opcode::Add | Opcode::CheckedAdd | Opcode::FAdd, _) => Opcode::LanesAdd,
            (Opcode::Sub | Opcode::CheckedSub | Opcode::FSub, _) => Opcode::LanesSub,
            (Opcode::Mul, [_, b]) if ty == Type::I64 => return Some(self.multiply_wide(a, b)),
            (Opcode::Mul | Opcode::CheckedMul | Opcode::FMul, _) => Opcode::LanesMul,
            (Opcode::FDiv, _) => Opcode::LanesDiv,
            (Opcode::And, _) => Opcode::LanesAnd,
            (Opcode::Or, _) => Opcode::LanesOr,
            (Opcode::Xor, _) => Opcode::LanesXor,
            (Opcode::Shl | Opcode::Shr | Opcode::Sar, _) => {
                let count = self.function.bits_of(inst.args[1])? & i64::from(ty.bits() - 1);
                return Some(self.shift(inst.op, a, count));
            }
            (Opcode::Cmp | Opcode::FCmp, [_, b]) => return Some(self.compare(inst.cond(), a, b)),
            (Opcode::Select, [_, yes, no]) => return Some(self.select(a, yes, no)),
            (_, [_]) => return self.convert(inst.op, a, ty),
            _ => return None,
        };
        Some(self.apply(op, a, &operands[1]))
    }

    fn convert(&mut self, op: Opcode, a: &Parts, ty: Type) -> Option<Parts> {
        let converted = match op {
            Opcode::Sext | Opcode::Trunc | Opcode::FloatResize => self.resize(a, Parts::count(ty)),
            Opcode::Zext => {
                let wide = self.resize(a, Parts::count(ty));
                let mask = if a.ty == Type::Bool { 1 } else { u32::MAX.into() };
                self.apply_constant(Opcode::LanesAnd, &wide, mask)
            }
            Opcode::Sext8 | Opcode::Sext16 => {
                let spare = if op == Opcode::Sext8 { 24 } else { 16 };
                let raised = self.shift(Opcode::Shl, a, spare);
                self.shift(Opcode::Sar, &raised, spare)
            }
            Opcode::IntToFloat if a.ty == Type::I32 => self.floats_of(a, ty),
            Opcode::FNeg => self.apply_constant(Opcode::LanesXor, a, sign_bit(a)),
            Opcode::FAbs => self.apply_constant(Opcode::LanesAnd, a, !sign_bit(a)),
            Opcode::FSqrt => self.each(Opcode::LanesSqrt, a),
            _ => return None,
        };
        Some(converted.typed(ty))
    }

    fn shift(&mut self, op: Opcode, a: &Parts, count: i64) -> Parts {
        match op {
            Opcode::Shl => self.apply_constant(Opcode::LanesShl, a, count),
            Opcode::Sar if a.ty == Type::I32 => self.apply_constant(Opcode::LanesSar, a, count),
            Opcode::Shr => self.apply_constant(Opcode::LanesShr, a, count),
            // Flipping the old sign bit and taking it off again extends it.
            _ => {
                let (shifted, sign) = (self.shift(Opcode::Shr, a, count), 1 << (63 - count));
                let flipped = self.apply_constant(Opcode::LanesXor, &shifted, sign);
                self.apply_constant(Opcode::LanesSub, &flipped, sign)
            }
        }
    }

    /// From three products of halves.
    fn multiply_wide(&mut self, a: &Parts, b: &Parts) -> Parts {
        let [left, right] = [(a, b), (b, a)].map(|(upper, lower)| {
            let upper = self.shift(Opcode::Shr, upper, 32);
            self.apply(Opcode::LanesMul, &upper, lower)
        });
        let cross = self.apply(Opcode::LanesAdd, &left, &right);
        let (cross, low) =
            (self.shift(Opcode::Shl, &cross, 32), self.apply(Opcode::LanesMul, a, b));
        self.apply(Opcode::LanesAdd, &low, &cross)
    }
}

fn sign_bit(parts: &Parts) -> i64 {
    if parts.values.len() == 1 { i32::MIN.into() } else { i64::MIN }
}
