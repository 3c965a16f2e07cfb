//! The type rule of each instruction.

use rustc_hash::FxHashSet;

use super::{Checked, Verifier, require};
use crate::text::spell_type;
use crate::{
    Cond, Flags, FuncId, Inst, Opcode, Origin, Shape, ShapeKind, Stage, Type, Typing, Value,
};

impl Verifier<'_> {
    /// Declared types as this function's stage has them.
    pub(super) fn staged(&self, declared: &[Type]) -> Vec<Type> {
        match self.body.stage {
            Stage::Typed => declared.to_vec(),
            Stage::Lowered => declared.iter().flat_map(|ty| ty.lowered()).collect(),
        }
    }

    pub(super) fn value_type(&self, ty: Type) -> Checked {
        let is_early = matches!(ty, Type::Addr | Type::Lanes) && self.body.stage == Stage::Typed;
        require(self.staged(&[ty]) == [ty] && !is_early, "its type is of the other stage")
    }

    pub(super) fn constant(&self, constant: &Inst) -> Checked {
        self.value_type(constant.ty)?;
        match (constant.op, constant.ty) {
            (Opcode::Const, Type::Any | Type::Ref(_) | Type::Func(_)) => {
                let is_lowered = self.body.stage == Stage::Lowered;
                require(constant.imm == 0 || is_lowered, "the only constant reference is null")
            }
            (_, Type::Lanes) => require(false, "lanes have no constants"),
            (Opcode::Outer, _) => {
                require(self.is_within(constant.outer().0), "a local is out of reach")
            }
            (Opcode::Members, _) => {
                let record = self.decls.types.record_of(Type::Ref(constant.handle()));
                require(record.is_some(), "`members` needs an interface")
            }
            _ => Ok(()),
        }
    }

    /// Whether this function is `outer` or is nested in it.
    fn is_within(&self, outer: FuncId) -> bool {
        let parent = |&id: &FuncId| self.decls.functions[id].parent;
        std::iter::successors(Some(self.body.id), parent).any(|id| id == outer)
    }

    pub(super) fn arguments(&self, args: &[Value], params: &[Type]) -> Checked {
        let types = &self.decls.types;
        let given = || args.iter().map(|&arg| self.body[arg].ty);
        for arg in args.iter().filter_map(|&arg| self.body.function_of(arg)) {
            let decl = &self.decls.functions[arg];
            let is_value = decl.parent.is_none() && !matches!(decl.origin, Origin::Host(_));
            require(is_value, "a nested or host function may only be called")?;
        }
        if args.len() == params.len() && given().zip(params).all(|(a, &p)| types.is_subtype(a, p)) {
            return Ok(());
        }
        Err(format!(
            "it passes ({}) for ({})",
            self.spell(given()),
            self.spell(params.iter().copied())
        ))
    }

    fn spell(&self, list: impl Iterator<Item = Type>) -> String {
        list.map(|ty| spell_type(&self.decls.types, ty)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn types_of(&self, inst: &Inst) -> Checked {
        let own_operands = inst.op.callee_index().unwrap_or(inst.args.len());
        require(
            inst.op.callee_index().is_none_or(|at| at < inst.args.len()),
            "it names no function",
        )?;
        let (operands, call) = inst.args.split_at(own_operands);
        let given: Vec<Type> = operands.iter().map(|&arg| self.body[arg].ty).collect();
        self.arguments(operands, &given)?;
        if !call.is_empty() {
            self.call(inst, call[0], &call[1..])?;
        }
        if self.fits(inst, &given) {
            return Ok(());
        }
        let result = spell_type(&self.decls.types, inst.ty);
        Err(format!("it cannot take ({}) and give {result}", self.spell(given.into_iter())))
    }

    fn call(&self, inst: &Inst, callee: Value, args: &[Value]) -> Checked {
        let (types, is_typed) = (&self.decls.types, self.body.stage == Stage::Typed);
        let direct = self.body.function_of(callee).map(|id| &self.decls.functions[id]);
        require(
            direct.is_some() || inst.op.failure_index().is_none(),
            "its failure must be a constant",
        )?;
        if let Some(decl) = direct {
            require(
                decl.parent.is_none_or(|parent| self.is_within(parent)),
                "the callee is out of reach",
            )?;
            let is_native = matches!(decl.origin, Origin::Host(host) if host.is_lowered_only());
            require(!is_typed || !is_native, "only lowered code may call this primitive")?;
        }
        if self.body[callee].op == Opcode::Method {
            let receiver = self.body[callee].args.first();
            require(receiver == args.first(), "a method's receiver must be the first argument")?;
        }
        let signature = match (direct, self.body[callee].ty) {
            (Some(decl), _) => &types[decl.sig],
            (None, Type::Func(sig)) => &types[sig],
            (None, ty) => {
                return require(ty == Type::I64 && !is_typed, "the callee is no function");
            }
        };
        self.arguments(args, &self.staged(&signature.params))?;
        let result = self.staged(&[signature.result])[0];
        let wanted = match inst.op {
            Opcode::Call => inst.ty,
            Opcode::TailCall => self.result(),
            _ => return Ok(()),
        };
        let returns = spell_type(types, result);
        require(types.is_subtype(result, wanted), &format!("the callee returns {returns}"))
    }

    fn result(&self) -> Type {
        self.staged(&[self.decls.signature(self.body.id).result])[0]
    }

    /// Whether the result type goes with the operand types, leaving aside any callee's.
    fn fits(&self, inst: &Inst, operands: &[Type]) -> bool {
        use {Opcode as Op, Type::*};
        let (types, ty) = (&self.decls.types, inst.ty);
        let is_lowered = self.body.stage == Stage::Lowered;
        let is_object = |ty| matches!(ty, Ref(_) | Any);
        let converts = |from, to| types.is_subtype(from, to);
        match (inst.op.typing(), operands) {
            (Typing::IntBinary | Typing::Checked, &[a, b]) => ty.is_int() && a == ty && b == ty,
            (Typing::Wide, &[I64, I64]) => ty == I64,
            (Typing::Logical, &[a, b]) => (ty.is_int() || ty == Bool) && a == ty && b == ty,
            (Typing::Shift, &[a, I32]) => ty.is_int() && a == ty,
            (Typing::FloatBinary, &[a, b]) => ty.is_float() && a == ty && b == ty,
            (Typing::FloatUnary, &[a]) => ty.is_float() && a == ty,
            (Typing::Conversion, &[from]) => match (inst.op, from, ty) {
                (Op::Sext | Op::Zext, I32, I64)
                | (Op::Zext, Bool, I32 | I64)
                | (Op::Trunc, I64, I32)
                | (Op::Sext8 | Op::Sext16, I32, I32)
                | (Op::IntToFloat, I32 | I64, F32 | F64)
                | (Op::FloatToInt, F32 | F64, I32 | I64)
                | (Op::FloatResize, F32, F64)
                | (Op::FloatResize, F64, F32)
                | (Op::Bitcast, I32, F32)
                | (Op::Bitcast, F32, I32)
                | (Op::Bitcast, I64, F64)
                | (Op::Bitcast, F64, I64) => true,
                (Op::Bitcast, Any | Addr, I64) | (Op::Bitcast, I64, Any) => is_lowered,
                _ => false,
            },
            (Typing::Lanes, _) => self.fits_lanes(inst, operands),
            (Typing::Special, _) => match (inst.op, operands, ty) {
                (Op::Cmp, &[a, b], Bool) if a.is_int() => a == b,
                (Op::Cmp, &[a, b], Bool) => {
                    let same_kind = a == b || matches!((a, b), (Ref(_), Ref(_)));
                    let has_identity = is_object(a) || matches!(a, Bool | Func(_) | Addr);
                    same_kind && has_identity && matches!(inst.cond(), Cond::Eq | Cond::Ne)
                }
                (Op::FCmp, &[a, b], Bool) => a.is_float() && a == b && !inst.cond().is_unsigned(),
                (Op::Select, &[Bool, a, b], _) => {
                    converts(a, ty)
                        && converts(b, ty)
                        && !matches!(ty, Place(_) | Slice(_) | Void | Lanes)
                }
                (Op::Box, &[I64 | Ref(_)], Any) | (Op::Unbox, &[Any], I64 | Ref(_)) => true,
                (Op::IsInt, &[Any], Bool) | (Op::Cast, &[Ref(_)], Ref(_)) => true,
                (Op::IsInstance, &[object], Bool) => {
                    let class = types[inst.handle::<Shape>()];
                    is_object(object)
                        && matches!(class, ShapeKind::Record(_) | ShapeKind::Vector(_))
                }
                (Op::Method, &[receiver], Func(sig)) => {
                    let method = &types.methods[inst.handle()];
                    sig == method.sig && converts(receiver, Ref(types.records[method.owner].shape))
                }
                (Op::Call, [], _) | (Op::Caught, [], Any) | (Op::Raise, [Any], Void) => true,
                (Op::Check | Op::Branch, [Bool], Void) | (Op::Bind, [] | [_], Void) => true,
                (Op::Jump | Op::Try | Op::TailCall | Op::Unreachable, [], Void) => true,
                (Op::Return, [], Void) => self.result() == Void,
                (Op::Return, &[value], Void) => value != Void && converts(value, self.result()),
                (Op::Switch, &[tested, ref cases @ ..], Void) => {
                    let mut seen = FxHashSet::default();
                    let is_new =
                        |&case| self.body.bits_of(case).is_some_and(|bits| seen.insert(bits));
                    tested.is_int()
                        && cases.iter().all(|&case| case == tested)
                        && inst.args[1..].iter().all(is_new)
                }
                _ => self.fits_memory(inst, operands),
            },
            _ => false,
        }
    }

    fn fits_lanes(&self, inst: &Inst, operands: &[Type]) -> bool {
        use {Opcode as Op, Type::*};
        let (shape, ty) = (inst.handle::<Shape>(), inst.ty);
        let lane = self.decls.types.loaded_type(shape).unwrap_or(Void);
        let is_number = matches!(shape, Shape::I32 | Shape::I64 | Shape::F32 | Shape::F64);
        let is_narrow = matches!(self.decls.types[shape], ShapeKind::Narrow { .. });
        match (inst.op, operands, ty) {
            (Op::LaneNumbers, [], Lanes)
            | (Op::AnyLane, [Lanes], Bool)
            | (Op::SwapHalves, [Lanes], Lanes)
            | (Op::JoinHalves, [Lanes, Lanes], Lanes)
            | (Op::EndLanes, [], Void) => true,
            (Op::ReadLanes, [Addr], Lanes) | (Op::WriteLanes, [Addr, Lanes], Void) => {
                is_number || is_narrow
            }
            _ if !is_number => false,
            (Op::ReadLanes, [Addr, Lanes], Lanes)
            | (Op::WriteLanes, [Addr, Lanes, Lanes], Void) => true,
            (Op::Splat, &[number], Lanes) | (Op::FirstLane, &[Lanes], number) => number == lane,
            (Op::LanesSqrt | Op::LanesToFloat, [Lanes], Lanes)
            | (Op::LanesDiv | Op::LanesGe, [Lanes, Lanes], Lanes) => lane.is_float(),
            (Op::SwapLanes, [Lanes], Lanes)
            | (Op::LanesShl | Op::LanesShr, [Lanes, Lanes], Lanes) => lane.is_int(),
            (Op::WidenLanes, [Lanes], Lanes) => lane.bits() == 32,
            (Op::NarrowLanes, [Lanes], Lanes) => lane.bits() == 64,
            (Op::LanesSar, [Lanes, Lanes], Lanes) => lane == I32,
            (Op::LanesMin | Op::LanesMax, [Lanes, Lanes], Lanes) => lane != I64,
            (op, [Lanes, Lanes], Lanes) => {
                op.has(Flags::COMMUTES) || matches!(op, Op::LanesSub | Op::LanesGt)
            }
            _ => false,
        }
    }

    fn fits_memory(&self, inst: &Inst, operands: &[Type]) -> bool {
        use {Opcode as Op, Type::*};
        let (types, ty) = (&self.decls.types, inst.ty);
        let holds =
            |shape, value| types.loaded_type(shape).is_some_and(|t| types.is_subtype(value, t));
        let is_aggregate = |ty| match ty {
            Place(shape) => types.loaded_type(shape).is_none(),
            other => matches!(other, Slice(_)),
        };
        match (inst.op, operands, ty) {
            (Op::Field, &[whole], Place(shape)) => {
                let field = &types.fields[inst.handle()];
                let has_field = |record| types.inherits(record, field.owner);
                shape == field.shape && types.record_of(whole).is_some_and(has_field)
            }
            (Op::Element, &[array, I32], Place(element))
            | (Op::View, &[array @ (Place(_) | Ref(_))], Slice(element)) => {
                types.element_of(array) == Some(element)
            }
            (Op::View, &[whole @ Ref(_)], Place(shape)) => {
                types.record_of(whole).is_some() && types.is_subtype(whole, Ref(shape))
            }
            (Op::Length, &[array], I32) => types.element_of(array).is_some(),
            (Op::Subslice, &[whole, I32, I32], Slice(_)) => whole == ty,
            (Op::Load, &[Place(shape)], _) => types.loaded_type(shape) == Some(ty),
            (Op::Store, &[Place(shape), value], Void) => holds(shape, value),
            (Op::Copy, &[to, from], Void) => to == from && is_aggregate(to),
            (Op::Clear, &[whole], Void) => is_aggregate(whole),
            (Op::New, [], Ref(shape)) => {
                let record = types.record_of(ty).map(|record| &types.records[record]);
                record.is_some_and(|record| !record.is_interface) && !types.holds_borrowed(shape)
            }
            (Op::NewVector, [I32], Ref(_)) | (Op::StackArray, [I32], Slice(_)) => {
                types.element_of(ty).is_some_and(|element| !types.holds_borrowed(element))
            }
            (Op::StackMark, [], I64) | (Op::StackRelease, [I64], Void) => true,
            (Op::Offset, [Addr | Any, I64], Addr) | (Op::Barrier, [Addr] | [Addr, Any], Void) => {
                true
            }
            (Op::Allocate, [I32], Any) => {
                matches!(types[inst.handle::<Shape>()], ShapeKind::Vector(_))
                    && self.body.bits_of(inst.args[0]).is_some()
            }
            (Op::Allocate, [], Any) => types.record_of(Ref(inst.handle())).is_some(),
            (Op::Read, [Addr], _) => types.loaded_type(inst.handle()) == Some(ty),
            (Op::Write, &[Addr, value], Void) => holds(inst.handle(), value),
            _ => false,
        }
    }
}
