//! Calls: matching arguments to formals, and saying why no candidate fits.

use lectern_source::{Diagnostic, Span, plural};
use smallvec::{SmallVec, smallvec};

use super::Checker;
use super::readings::{How, Reading, Readings};
use super::scopes::{EntityId, EntityKind, Intrinsic};
use crate::ast::{self, Association, Mode, Op};
use crate::exact::Exact;
use crate::typed::{Body, ExprId, ExprKind, Formal, SubprogramId, TypeId};

/// A longer list of candidates helps nobody.
const MOST_CANDIDATES: usize = 12;

/// For each formal, its argument if it has one.
type Matched = SmallVec<[Option<ast::ExprId>; 4]>;

enum Mismatch {
    TooMany,
    Missing(usize),
    NoSuchName(ast::ExprId),
    Repeated(usize),
    PositionalAfterNamed,
    Type(usize, ast::ExprId),
}

impl Checker<'_> {
    /// The readings of a call whose arguments have been analysed.
    pub(super) fn call_readings(
        &self,
        callees: &[EntityId],
        arguments: &[Association],
    ) -> Readings {
        let mut readings = Readings::new();
        for &entity in callees {
            let how = How::Entity(entity);
            match (self.kind_of(entity), arguments) {
                (EntityKind::Literal(ty, _), []) => readings.push(Reading { ty, how }),
                (EntityKind::Subprogram(id), _) if self.match_arguments(id, arguments).is_ok() => {
                    readings.push(Reading { ty: self.program.subprograms[id].result, how });
                }
                // `Succ` and `Pred`, which a program's own function for the same type hides.
                (EntityKind::Intrinsic(_), [only]) => {
                    for ty in self.common_types(&[only.value]) {
                        let is_hidden =
                            readings.iter().any(|other| self.types().base(other.ty) == ty);
                        if self.types().is_discrete(ty) && !is_hidden {
                            readings.push(Reading { ty, how: How::Predefined(ty) });
                        }
                    }
                }
                _ => {}
            }
        }
        readings
    }

    fn match_arguments(
        &self,
        callee: SubprogramId,
        arguments: &[Association],
    ) -> Result<Matched, Mismatch> {
        let formals = &self.program.subprograms[callee].formals;
        if arguments.len() > formals.len() {
            return Err(Mismatch::TooMany);
        }
        let mut matched: Matched = smallvec![None; formals.len()];
        let mut has_named = false;
        for (position, Association { choices, value }) in arguments.iter().enumerate() {
            let at = match choices[..] {
                [] if has_named => return Err(Mismatch::PositionalAfterNamed),
                [] => position,
                [choice, ..] => {
                    has_named = true;
                    let is_named =
                        |formal: &Formal| choices.len() == 1 && self.is_name(choice, formal.name);
                    formals.iter().position(is_named).ok_or(Mismatch::NoSuchName(choice))?
                }
            };
            if matched[at].replace(*value).is_some() {
                return Err(Mismatch::Repeated(at));
            }
            if !self.may_be(*value, formals[at].ty) {
                return Err(Mismatch::Type(at, *value));
            }
        }
        match formals
            .iter()
            .zip(&matched)
            .position(|(formal, given)| given.is_none() && formal.default.is_none())
        {
            Some(at) => Err(Mismatch::Missing(at)),
            None => Ok(matched),
        }
    }

    /// Why an entity cannot take these arguments, and which of them is at fault.
    pub(super) fn explain_mismatch(
        &self,
        entity: EntityId,
        arguments: &[Association],
    ) -> (String, Option<Span>) {
        let id = match self.kind_of(entity) {
            EntityKind::Subprogram(id) => id,
            EntityKind::Literal(..) => return ("a literal takes no arguments".to_owned(), None),
            _ => return ("it takes one discrete argument".to_owned(), None),
        };
        let formals = &self.program.subprograms[id].formals;
        let name = |at: usize| &self.program.objects[formals[at].object].name;
        let reason = match self.match_arguments(id, arguments) {
            Ok(_) => "it fits, but is hidden".to_owned(),
            Err(Mismatch::TooMany) => {
                format!("it takes {}, not {}", plural(formals.len(), "argument"), arguments.len())
            }
            Err(Mismatch::Missing(at)) => format!("no argument is given for `{}`", name(at)),
            Err(Mismatch::NoSuchName(choice)) => {
                format!("it has no parameter {}", self.quote(choice))
            }
            Err(Mismatch::Repeated(at)) => format!("`{}` is given twice", name(at)),
            Err(Mismatch::PositionalAfterNamed) => {
                "a positional argument follows a named one".to_owned()
            }
            Err(Mismatch::Type(at, value)) => {
                let (wanted, found) =
                    (self.describe(formals[at].ty), self.describe_readings(value));
                return (
                    format!("`{}` must be {wanted}, not {found}", name(at)),
                    Some(self.span(value)),
                );
            }
        };
        (reason, None)
    }

    pub(super) fn report_no_match(
        &mut self,
        callee: ast::ExprId,
        candidates: &[EntityId],
        arguments: &[Association],
        span: Span,
    ) {
        let name = self.quote(callee);
        let error = if let [only] = *candidates {
            let (reason, place) = self.explain_mismatch(only, arguments);
            let error =
                Diagnostic::error(place.unwrap_or(span), format!("wrong call of {name}: {reason}"));
            self.with_candidate(error, only, "declared here")
        } else {
            let given: Vec<String> =
                arguments.iter().map(|argument| self.describe_readings(argument.value)).collect();
            let given = if given.is_empty() { "no arguments".to_owned() } else { given.join(", ") };
            let error = Diagnostic::error(span, format!("no {name} in view takes {given}"));
            self.with_failures(error, candidates, arguments)
        };
        let is_transfer = |&entity: &EntityId| {
            let entity = &self.symbols.entities[entity];
            entity.span.is_none() && matches!(&*entity.spelling, "Put" | "Put_Line" | "Get")
        };
        let is_number = |argument: &Association| {
            self.readings[argument.value].iter().any(|found| self.types().is_numeric(found.ty))
        };
        let is_for_text =
            candidates.iter().all(is_transfer) && matches!(arguments, [only] if is_number(only));
        let advice =
            "for numbers there are Ada.Integer_Text_IO, Ada.Float_Text_IO and `T'Image (X)`";
        self.report(if is_for_text { error.help(advice) } else { error });
    }

    pub(super) fn with_failures(
        &self,
        error: Diagnostic,
        candidates: &[EntityId],
        arguments: &[Association],
    ) -> Diagnostic {
        let mut candidates = candidates.to_vec();
        candidates.sort_unstable();
        candidates.into_iter().take(MOST_CANDIDATES).fold(error, |error, entity| {
            self.with_candidate(error, entity, &self.explain_mismatch(entity, arguments).0)
        })
    }

    /// Points to a candidate's declaration, or spells it out if it is predefined.
    pub(super) fn with_candidate(
        &self,
        error: Diagnostic,
        entity: EntityId,
        remark: &str,
    ) -> Diagnostic {
        let entity = &self.symbols.entities[entity];
        match (entity.span, entity.kind) {
            (Some(span), _) => error.related(span, remark),
            (None, EntityKind::Subprogram(id)) => error.help(format!(
                "`{}{}`: {}",
                entity.spelling,
                self.program.profile(id),
                remark.replace("declared here", "predefined")
            )),
            (None, _) => error.help(format!("the predefined `{}`: {remark}", entity.spelling)),
        }
    }

    /// Builds an enumeration literal, or a call that is known to match.
    pub(super) fn call(
        &mut self,
        entity: EntityId,
        arguments: &[Association],
        span: Span,
    ) -> ExprId {
        let id = match self.kind_of(entity) {
            EntityKind::Literal(ty, position) => {
                return self.constant(Exact::Small(position), ty, span);
            }
            EntityKind::Subprogram(id) => id,
            _ => unreachable!("only literals and subprograms are read as entities"),
        };
        if let Some(named) = arguments
            .iter()
            .find(|argument| !argument.choices.is_empty())
            .filter(|_| !self.is_core())
        {
            self.report(self.dialect.lacks(self.span(named.choices[0]), "a named argument"));
        }
        let Ok(matched) = self.match_arguments(id, arguments) else {
            unreachable!("it matched before")
        };
        let mut values = SmallVec::new();
        for (at, given) in matched.into_iter().enumerate() {
            let Formal { ty, mode, default, .. } = self.program.subprograms[id].formals[at];
            values.extend(given.map(|given| self.argument(given, ty, mode)).or(default));
        }
        let subprogram = &mut self.program.subprograms[id];
        subprogram.is_called = true;
        let (result, is_own) = (subprogram.result, !matches!(subprogram.body, Body::Library(_)));
        self.frame.calls += u32::from(is_own || self.has_calls_in_defaults);
        self.has_calls_in_defaults |= is_own && self.is_in_default;
        if self.frame.subprogram == self.program.subprograms[id].parent && !self.is_in_default {
            self.require_complete(result, span);
        }
        self.push(ExprKind::Call(id, values), result, span)
    }

    fn argument(&mut self, given: ast::ExprId, ty: TypeId, mode: Mode) -> ExprId {
        if mode == Mode::In {
            return self.expression(given, ty);
        }
        self.target = (mode == Mode::Out).then_some(given);
        let built = self.resolve(given, ty);
        // A conversion of a variable converts both ways.
        let variable = match (&self.program.exprs[built].kind, self.syntax(given)) {
            (&ExprKind::Convert(operand), ast::ExprKind::Apply(mark, _))
                if !matches!(self.syntax(*mark), ast::ExprKind::Attribute(..)) =>
            {
                operand
            }
            _ => built,
        };
        self.require_variable(given, variable, &format!("passed as `{}`", mode.text()));
        built
    }

    /// Ada/CS's `Succ (X)` and `Pred (X)`.
    pub(super) fn intrinsic_neighbour(
        &mut self,
        callee: ast::ExprId,
        argument: ast::ExprId,
        ty: TypeId,
        span: Span,
    ) -> ExprId {
        let is_next = self
            .denote(callee)
            .iter()
            .any(|&entity| self.kind_of(entity) == EntityKind::Intrinsic(Intrinsic::Succ));
        self.neighbour(if is_next { Op::Plus } else { Op::Minus }, argument, ty, span)
    }
}
