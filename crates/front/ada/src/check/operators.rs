//! Operators. The predefined ones are never declared: a type has them by its kind.

use lectern_source::{Diagnostic, Span};
use smallvec::SmallVec;

use super::Checker;
use super::readings::{How, Reading, Readings};
use super::resolve::is_universal;
use super::scopes::{Entities, EntityId, EntityKind, ScopeId};
use crate::ast::{self, Association, Op};
use crate::exact::{Exact, Undefined};
use crate::typed::{ExprId, ExprKind, TypeId, TypeKind};

type Operands = SmallVec<[ast::ExprId; 2]>;

fn positional(operands: &[ast::ExprId]) -> SmallVec<[Association; 2]> {
    operands.iter().map(|&value| Association { choices: vec![], value }).collect()
}

impl Checker<'_> {
    pub(super) fn operator_readings(
        &mut self,
        op: Op,
        operands: &[ast::ExprId],
        span: Span,
    ) -> Readings {
        if let (Op::AndThen | Op::OrElse, &[left, right], true) = (op, operands, self.is_core()) {
            self.build_unevaluated(op, left, right);
        }
        if !self.are_sound(operands.iter().copied()) {
            return Readings::new();
        }
        self.readings_in(None, op, &positional(operands), Some(operands), span)
    }

    /// Where a static left operand decides a short circuit, the right one is never evaluated, and
    /// so may divide by zero (Ada 95, 4.9). Both are built here, since the first pass folds too.
    fn build_unevaluated(&mut self, op: Op, left: ast::ExprId, right: ast::ExprId) {
        let [Reading { ty, .. }] = self.readings(left)[..] else { return };
        if !self.types().is_boolean(ty) {
            return;
        }
        let built = self.resolve(left, ty);
        self.readings[left] = self.built(built);
        if self.program.static_value(built) == Some(&(op == Op::OrElse).into()) {
            let outer = std::mem::replace(&mut self.is_unevaluated, true);
            if self.are_sound([right]) && self.may_be(right, ty) {
                let built = self.resolve(right, ty);
                self.readings[right] = self.built(built);
            }
            self.is_unevaluated = outer;
        }
    }

    /// The readings of `"+" (A, B)` or `P."+" (A, B)`.
    pub(super) fn prefix_operator_readings(
        &mut self,
        op: Op,
        prefix: ast::ExprId,
        arguments: &[Association],
        span: Span,
    ) -> Readings {
        let mut package = None;
        if let ast::ExprKind::Select(owner, _) = *self.syntax(prefix) {
            package =
                self.region(owner).or_else(|| self.denote_as(owner, "a package", |_, _| None));
            if package.is_none() {
                return Readings::new();
            }
        }
        if !self.are_sound(arguments.iter().map(|argument| argument.value)) {
            return Readings::new();
        }
        let operands = self.in_operand_order(arguments).filter(|operands| op.takes(operands.len()));
        self.readings_in(package, op, arguments, operands.as_deref(), span)
    }

    /// The predefined operators name their operands `Left` and `Right`.
    fn in_operand_order(&self, arguments: &[Association]) -> Option<Operands> {
        let name = |argument: &Association| match argument.choices[..] {
            [] => Some(""),
            [choice] if let ast::ExprKind::Name(name) = *self.syntax(choice) => {
                Some(&self.names[name])
            }
            _ => None,
        };
        let values = arguments.iter().map(|argument| argument.value);
        match arguments.iter().map(name).collect::<Option<Vec<_>>>()?[..] {
            ["" | "right"] | ["", "" | "right"] | ["left", "right"] => Some(values.collect()),
            ["right", "left"] => Some(values.rev().collect()),
            _ => None,
        }
    }

    /// The program's own functions for an operator. A Boolean `=` brings its `/=`.
    fn declared_operators(&self, package: Option<ScopeId>, op: Op) -> Entities {
        let named = |op: Op| match package {
            Some(package) => self.symbols.select(package, self.operator_names[op as usize]),
            None => self.lookup(self.operator_names[op as usize]),
        };
        let mut found = named(op);
        if op == Op::NotEqual {
            found.extend(named(Op::Equal).into_iter().filter(|&entity| {
                matches!(self.kind_of(entity), EntityKind::Subprogram(id)
                    if self.types().base(self.program.subprograms[id].result) == TypeId::BOOLEAN)
            }));
        }
        found
    }

    fn readings_in(
        &mut self,
        package: Option<ScopeId>,
        op: Op,
        arguments: &[Association],
        operands: Option<&[ast::ExprId]>,
        span: Span,
    ) -> Readings {
        let declared = self.declared_operators(package, op);
        let mut readings = self.call_readings(&declared, arguments);
        let mut out_of_view = None;
        for ty in operands.map(|operands| self.predefined_types(op, operands)).unwrap_or_default() {
            let result = if op.is_comparison() { TypeId::BOOLEAN } else { ty };
            let home = self.homes[ty];
            let is_in_view = match package {
                Some(package) => package == home || is_universal(ty) || self.default_type(ty) != ty,
                None => self.symbols.is_in_view(home) || !self.is_core(),
            };
            if !is_in_view {
                out_of_view = Some(ty);
                continue;
            }
            // A function with the same profile replaces it, unless only a `use` clause offers that.
            let twin =
                readings.iter().position(|reading| self.has_profile(reading, op, ty, result));
            if let Some((at, How::Entity(entity))) = twin.map(|at| (at, readings[at].how)) {
                let scopes = &self.symbols.scopes;
                if package.is_some()
                    || scopes[self.symbols.entities[entity].scope].is_open
                    || !scopes[home].is_open
                {
                    continue;
                }
                readings.remove(at);
            }
            readings.push(Reading { ty: result, how: How::Predefined(ty) });
        }
        if readings.is_empty() {
            let error = self.no_operator(op, arguments, out_of_view, span);
            self.report(self.with_failures(error, &declared, arguments));
        }
        readings
    }

    fn has_profile(&self, reading: &Reading, op: Op, ty: TypeId, result: TypeId) -> bool {
        let How::Entity(entity) = reading.how else { return false };
        let EntityKind::Subprogram(id) = self.kind_of(entity) else { return false };
        let types = self.types();
        let fits = |at: usize, formal: TypeId| match (op, at) {
            (Op::Power, 1) => formal == TypeId::INTEGER,
            (Op::Concatenate, _) => {
                formal == ty || types.vector_component(ty).is_some_and(|c| types.base(c) == formal)
            }
            _ => formal == ty,
        };
        let mut formals = self.program.subprograms[id].formals.iter().enumerate();
        types.base(reading.ty) == result
            && formals.all(|(at, formal)| fits(at, types.base(formal.ty)))
    }

    fn no_operator(
        &self,
        op: Op,
        arguments: &[Association],
        out_of_view: Option<TypeId>,
        span: Span,
    ) -> Diagnostic {
        if let Some(ty) = out_of_view {
            let message =
                format!("the `{}` of {} is not visible here", op.text(), self.describe(ty));
            return Diagnostic::error(span, message)
                .help("add a `use` clause for the type's package");
        }
        let given: Vec<String> =
            arguments.iter().map(|argument| self.describe_readings(argument.value)).collect();
        let mut error =
            Diagnostic::error(span, format!("`{}` cannot take {}", op.text(), given.join(" and ")));
        if let [left, right] = arguments {
            let first =
                |argument: &Association| self.types().base(self.readings[argument.value][0].ty);
            let (left, right, at) = (first(left), first(right), self.span(right.value));
            if self.has_operator(op, left) && !self.covers(left, right) {
                error.span = at;
                if self.types().is_numeric(left) && self.types().is_numeric(right) {
                    error = error.help(
                        "numbers of different types do not mix: convert one, as in `Float(N)`",
                    );
                }
            }
        }
        error
    }

    /// The types whose predefined operator can take these operands.
    fn predefined_types(&self, op: Op, operands: &[ast::ExprId]) -> SmallVec<[TypeId; 4]> {
        let mut found = match (op, operands) {
            (Op::Power, &[left, right]) if self.may_be(right, TypeId::INTEGER) => {
                self.common_types(&[left])
            }
            (Op::Power, _) => SmallVec::new(),
            (Op::Concatenate, _) if self.is_core() => {
                let joins = |&ty: &TypeId| {
                    let component = self.types().vector_component(ty).unwrap_or(ty);
                    operands
                        .iter()
                        .all(|&part| self.may_be(part, ty) || self.may_be(part, component))
                };
                return self.vector_types.iter().copied().filter(joins).collect();
            }
            _ => self.common_types(operands),
        };
        if found.is_empty() && self.mixed_operand(op, operands).is_some() {
            found.push(TypeId::UNIVERSAL_REAL);
        }
        found.retain(|ty| self.has_operator(op, *ty));
        // Beside a literal, as in `"a" & X = "b"`, the standard string is meant.
        if op.is_comparison()
            && found.len() > 1
            && found.contains(&self.string)
            && self.has_string_literal(operands)
        {
            found.retain(|ty| *ty == self.string);
        }
        found
    }

    fn has_string_literal(&self, operands: &[ast::ExprId]) -> bool {
        operands.iter().any(|&operand| self.readings[operand][0].ty == TypeId::ANY_STRING)
    }

    /// Which operand is the integer, if a universal real is multiplied or divided by one.
    fn mixed_operand(&self, op: Op, operands: &[ast::ExprId]) -> Option<usize> {
        let has =
            |at: usize, ty| self.readings[operands[at]].iter().any(|reading| reading.ty == ty);
        let is_mixed =
            |at: usize| has(at, TypeId::UNIVERSAL_INTEGER) && has(1 - at, TypeId::UNIVERSAL_REAL);
        match op {
            Op::Times => (0..2).find(|&at| is_mixed(at)),
            Op::Divide => is_mixed(1).then_some(1),
            _ => None,
        }
    }

    fn has_operator(&self, op: Op, ty: TypeId) -> bool {
        let (types, ty) = (self.types(), self.default_type(ty));
        let component = types.vector_component(ty).filter(|_| self.is_core());
        match op {
            Op::Equal | Op::NotEqual => {
                !matches!(
                    types.kind(ty),
                    TypeKind::Void | TypeKind::Pending | TypeKind::Allocator(_)
                ) && ty != TypeId::LINE_END
            }
            Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual => {
                types.is_scalar(ty)
                    || ty == TypeId::TEXT
                    || component.is_some_and(|c| types.is_discrete(c))
            }
            Op::And | Op::Or | Op::Xor | Op::Not => types.is_boolean(component.unwrap_or(ty)),
            Op::AndThen | Op::OrElse => types.is_boolean(ty),
            Op::Mod | Op::Rem => types.is_integer(ty),
            Op::Concatenate => ty == TypeId::TEXT || component.is_some(),
            _ => types.is_numeric(ty),
        }
    }

    // Building the chosen reading.

    pub(super) fn prefix_operation(
        &mut self,
        op: Op,
        arguments: &[Association],
        reading: Reading,
        expected: TypeId,
        span: Span,
    ) -> ExprId {
        match (reading.how, self.in_operand_order(arguments)) {
            (How::Entity(entity), _) => self.operator_call(op, entity, arguments, span),
            (_, operands) => {
                self.operation(op, &operands.expect("it has a reading"), reading, expected, span)
            }
        }
    }

    fn operator_call(
        &mut self,
        op: Op,
        entity: EntityId,
        arguments: &[Association],
        span: Span,
    ) -> ExprId {
        let call = self.call(entity, arguments, span);
        match self.symbols.entities[entity].name == self.operator_names[op as usize] {
            true => call,
            false => self.push(ExprKind::Unary(Op::Not, call), TypeId::BOOLEAN, span),
        }
    }

    pub(super) fn operation(
        &mut self,
        op: Op,
        operands: &[ast::ExprId],
        reading: Reading,
        expected: TypeId,
        span: Span,
    ) -> ExprId {
        let ty = match reading.how {
            How::Entity(entity) => {
                return self.operator_call(op, entity, &positional(operands), span);
            }
            How::Predefined(_) if is_universal(reading.ty) => self.types().base(expected),
            How::Predefined(ty) => self.default_type(ty),
            _ => unreachable!("an operator is declared or predefined"),
        };
        let &[left, right] = operands else {
            let operand = self.resolve(operands[0], ty);
            return match self.program.static_value(operand) {
                Some(value) => self.constant(value.unary(op), ty, span),
                None if self.is_poison(operand) => operand,
                None => self.push(ExprKind::Unary(op, operand), ty, span),
            };
        };
        if op == Op::Concatenate {
            return self.concatenation(left, right, ty, span);
        }
        let mixed = self.mixed_operand(op, operands).filter(|_| self.types().is_float(ty));
        let mut operand = |at: usize| match (op, at) {
            (Op::Power, 1) => self.resolve(right, TypeId::INTEGER),
            _ if mixed == Some(at) => {
                let integer = self.resolve(operands[at], TypeId::UNIVERSAL_INTEGER);
                self.coerce(ExprKind::Convert, integer, ty, span)
            }
            _ => self.resolve(operands[at], ty),
        };
        let (left, right) = (operand(0), operand(1));
        self.binary(op, left, right, if op.is_comparison() { TypeId::BOOLEAN } else { ty }, span)
    }

    /// Applies a predefined operator, at once if its operands are static.
    pub(super) fn binary(
        &mut self,
        op: Op,
        left: ExprId,
        right: ExprId,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        if let Some((a, b)) = self.program.static_value(left).zip(self.program.static_value(right))
        {
            match a.binary(op, b, self.types().is_integer(ty)) {
                Ok(value) => return self.constant(value, ty, span),
                Err(_) if self.is_unevaluated => return self.constant(Exact::ZERO, ty, span),
                Err(Undefined::TooLarge) => {
                    return self.fail(span, "this static value is too large to compute");
                }
                Err(_) if !self.is_core() => {}
                Err(Undefined::DivisionByZero) => {
                    return self.fail(span, "this static expression divides by zero");
                }
                Err(Undefined::NegativeExponent) => {
                    return self.fail(span, "an integer cannot have a negative exponent");
                }
            }
        }
        let (left, right) = (self.finish(left), self.finish(right));
        if self.is_poison(left) || self.is_poison(right) {
            return self.poison();
        }
        self.push(ExprKind::Binary(op, left, right), ty, span)
    }

    /// A chain of `&` becomes one node, so that each part is copied once.
    fn concatenation(
        &mut self,
        left: ast::ExprId,
        right: ast::ExprId,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        let [left, right] = [left, right].map(|part| match self.types().vector_component(ty) {
            Some(component) if !self.may_be(part, ty) => self.expression(part, component),
            _ => self.expression(part, ty),
        });
        let is_same_type = self.program.type_of(left) == ty;
        let mut parts = match &mut self.program.exprs[left].kind {
            ExprKind::Concatenation(parts) if is_same_type => std::mem::take(parts),
            _ => vec![left],
        };
        parts.push(right);
        self.push(ExprKind::Concatenation(parts), ty, span)
    }
}
