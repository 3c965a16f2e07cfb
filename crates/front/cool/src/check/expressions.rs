//! The type rule of each expression.

use lectern_source::{MOST_SUGGESTIONS, Name, Span, closest, with_stack};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Checker, Demand, ErrorKind, Site};
use crate::ast::{Binary, Branch, Dispatch, ExprId, ExprKind, Tree, Unary};
use crate::program::{ClassId, Meaning, Ty};

#[derive(Clone, Copy)]
pub(super) struct Typed {
    ty: Ty,
    /// An error has left the type in doubt.
    is_guess: bool,
}

const UNKNOWN: Typed = Typed { ty: Ty::OBJECT, is_guess: true };

impl From<Ty> for Typed {
    fn from(ty: Ty) -> Typed {
        Typed { ty, is_guess: matches!(ty, Ty::Undefined(_)) }
    }
}

impl Typed {
    fn doubted_if(self, is_guess: bool) -> Typed {
        Typed { is_guess: self.is_guess || is_guess, ..self }
    }
}

impl Checker {
    /// Checks an expression whose type must conform to `wanted`.
    pub(super) fn demand(
        &mut self,
        tree: &Tree,
        expr: ExprId,
        wanted: Ty,
        demand: Demand,
        anchor: Span,
    ) {
        let found = self.expr(tree, expr);
        self.conform(found, wanted.into(), demand, anchor, || result_span(tree, expr));
    }

    fn conform(
        &mut self,
        found: Typed,
        wanted: Typed,
        demand: Demand,
        anchor: Span,
        focus: impl FnOnce() -> Span,
    ) -> bool {
        let conforms = self.conforms(found.ty, wanted.ty);
        if !conforms {
            // A missing ancestor cannot be Int, Bool or String.
            let may_be_ancestor = matches!(wanted.ty, Ty::Class(class) if !class.is_value());
            let is_consequence =
                found.is_guess || wanted.is_guess || may_be_ancestor && self.is_doubtful(found.ty);
            let kind = ErrorKind::Mismatch { demand, found: found.ty, wanted: wanted.ty };
            self.report_marked(is_consequence, kind, anchor, focus());
        }
        conforms
    }

    fn is_doubtful(&self, ty: Ty) -> bool {
        self.class_of(ty).is_none_or(|class| self.program.classes[class].is_doubtful)
    }

    fn expr(&mut self, tree: &Tree, id: ExprId) -> Typed {
        let typed = with_stack(|| self.infer(tree, id));
        self.program.types[id] = typed.ty;
        typed
    }

    fn infer(&mut self, tree: &Tree, id: ExprId) -> Typed {
        let anchor = tree[id].anchor;
        match tree[id].kind {
            ExprKind::Int(digits) => {
                if tree.text(digits).parse::<i32>().is_err() {
                    self.report(ErrorKind::IntTooLarge, anchor, anchor);
                }
                Ty::INT.into()
            }
            ExprKind::Bool(_) => Ty::BOOL.into(),
            ExprKind::String(_) => Ty::STRING.into(),
            ExprKind::Variable(name) => self.variable(tree, id, name).unwrap_or(UNKNOWN),
            ExprKind::Assign(name, value) => self.assignment(tree, id, name, value),
            ExprKind::New(class) => match self.declared_type(Site::New, class, anchor) {
                Ty::Undefined(_) => UNKNOWN,
                ty => ty.into(),
            },
            ExprKind::Unary(Unary::IsVoid, operand) => {
                self.expr(tree, operand);
                Ty::BOOL.into()
            }
            ExprKind::Unary(op, operand) => {
                let ty = if op == Unary::Not { Ty::BOOL } else { Ty::INT };
                self.demand(tree, operand, ty, Demand::Operand(op), anchor);
                ty.into()
            }
            ExprKind::Binary(op, left, right) => self.binary(tree, op, [left, right], anchor),
            ExprKind::Dispatch(ref dispatch) => self.dispatch(tree, id, dispatch),
            ExprKind::If { test, then, otherwise } => {
                self.demand(tree, test, Ty::BOOL, Demand::If, anchor);
                let (then, otherwise) = (self.expr(tree, then), self.expr(tree, otherwise));
                self.merge(then, otherwise)
            }
            ExprKind::While { test, body } => {
                self.demand(tree, test, Ty::BOOL, Demand::While, anchor);
                self.expr(tree, body);
                Ty::OBJECT.into()
            }
            ExprKind::Block(ref items) => {
                items.iter().fold(UNKNOWN, |_, &item| self.expr(tree, item))
            }
            ExprKind::Let { variable, init, body } => {
                let name = tree[variable].name.name;
                let ty = self.declared_type(Site::Let(name), tree[variable].ty, anchor);
                self.program.variable_types[variable] = ty;
                if let Some(init) = init {
                    self.demand(tree, init, ty, Demand::Let(name), anchor);
                }
                self.scopes.open();
                self.bind(tree, variable, Site::Let(name));
                let typed = self.expr(tree, body);
                self.scopes.close();
                typed
            }
            ExprKind::Case { subject, ref branches } => {
                self.expr(tree, subject);
                self.branches(tree, branches)
            }
        }
    }

    fn merge(&self, a: Typed, b: Typed) -> Typed {
        let is_unclear = a.ty != b.ty && (self.is_doubtful(a.ty) || self.is_doubtful(b.ty));
        Typed { ty: self.join(a.ty, b.ty), is_guess: a.is_guess || b.is_guess || is_unclear }
    }

    /// Looks up the name that a variable or an assignment starts with.
    fn variable(&mut self, tree: &Tree, id: ExprId, name: Name) -> Option<Typed> {
        let Some(&meaning) = self.scopes.lookup(name) else {
            let visible = self.scopes.names().map(|name| tree.text(name));
            let suggestion = (self.errors.len() < MOST_SUGGESTIONS)
                .then(|| tree.symbols.names.get(closest(tree.text(name), visible)?))
                .flatten();
            let is_assigned = matches!(tree[id].kind, ExprKind::Assign(..));
            let kind = ErrorKind::Undeclared { name, is_assigned, suggestion };
            let anchor = tree[id].anchor;
            self.report_marked(self.is_doubtful(Ty::SelfType), kind, anchor, anchor);
            return None;
        };
        self.program.meanings[id] = meaning;
        let ty = match meaning {
            Meaning::Variable(variable) => self.program.variable_types[variable],
            Meaning::Attribute(attribute) => self.program.attributes[attribute].ty,
            _ => Ty::SelfType,
        };
        Some(Typed::from(ty).doubted_if(self.is_contested(self.class, name)))
    }

    fn assignment(&mut self, tree: &Tree, id: ExprId, name: Name, value: ExprId) -> Typed {
        let anchor = tree[id].anchor;
        if name == self.this {
            self.report(ErrorKind::SelfAssigned, anchor, anchor);
        }
        let target = self.variable(tree, id, name);
        let found = self.expr(tree, value);
        let conforms = target.is_some_and(|target| {
            let target = target.doubted_if(name == self.this);
            self.conform(found, target, Demand::Assignment(name), anchor, || tree[value].span)
        });
        found.doubted_if(!conforms)
    }

    fn binary(&mut self, tree: &Tree, op: Binary, operands: [ExprId; 2], anchor: Span) -> Typed {
        let [left, right] = operands.map(|operand| self.expr(tree, operand));
        let mut is_faulty = false;
        if op == Binary::Equal {
            let is_value = |ty| matches!(ty, Ty::Class(class) if ClassId::is_value(class));
            if left.ty != right.ty && (is_value(left.ty) || is_value(right.ty)) {
                let kind = ErrorKind::Incomparable(left.ty, right.ty);
                self.report_marked(left.is_guess || right.is_guess, kind, anchor, anchor);
            }
        } else if left.ty != Ty::INT || right.ty != Ty::INT {
            let is_excused = |side: Typed| side.ty == Ty::INT || side.is_guess;
            let kind = ErrorKind::NotInts(op, left.ty, right.ty);
            self.report_marked(is_excused(left) && is_excused(right), kind, anchor, anchor);
            is_faulty = true;
        }
        // The writer of `"a" + "b"` had no Int in mind.
        if op.is_comparison() {
            Ty::BOOL.into()
        } else {
            Typed::from(Ty::INT).doubted_if(is_faulty)
        }
    }

    fn dispatch(&mut self, tree: &Tree, id: ExprId, dispatch: &Dispatch) -> Typed {
        let (anchor, name) = (tree[id].anchor, dispatch.method.name);
        let is_static = dispatch.class.is_some();
        let receiver = self.expr(tree, dispatch.receiver);
        let args: SmallVec<[Typed; 4]> =
            dispatch.args.iter().map(|&arg| self.expr(tree, arg)).collect();
        let Some(class) = self.class_to_search(tree, dispatch, receiver, anchor) else {
            return UNKNOWN;
        };
        let is_unsure = receiver.is_guess && !is_static;
        let Some(method) = self.find_method(class, name) else {
            let is_consequence = is_unsure || self.program.classes[class].is_doubtful;
            let kind = ErrorKind::UndefinedMethod { name, class, is_static };
            self.report_marked(is_consequence, kind, anchor, dispatch.method.span);
            return UNKNOWN;
        };
        self.program.meanings[id] = Meaning::Method(method);
        let is_unsure = is_unsure || self.is_contested(class, name);
        if args.len() == self.program.methods[method].formals.len() {
            for (index, (&found, &arg)) in args.iter().zip(&dispatch.args).enumerate() {
                let (formal, wanted) = self.program.methods[method].formals[index];
                let wanted = Typed::from(wanted).doubted_if(is_unsure || wanted == Ty::SelfType);
                let demand = Demand::Argument { method: name, formal };
                self.conform(found, wanted, demand, anchor, || tree[arg].span);
            }
        } else {
            let kind = ErrorKind::ArgumentCount { method, found: args.len(), is_static };
            self.report_marked(is_unsure, kind, anchor, dispatch.method.span);
        }
        match self.program.methods[method].result {
            Ty::SelfType => receiver,
            result => result.into(),
        }
        .doubted_if(is_unsure)
    }

    /// The class in which a dispatch looks for its method.
    fn class_to_search(
        &mut self,
        tree: &Tree,
        dispatch: &Dispatch,
        receiver: Typed,
        anchor: Span,
    ) -> Option<ClassId> {
        let focus = tree[dispatch.receiver].span;
        let Some(named) = dispatch.class else {
            if let Ty::Undefined(name) = receiver.ty {
                let kind = ErrorKind::UndefinedClass(Site::Receiver, name);
                self.report_marked(true, kind, anchor, focus);
            }
            return self.class_of(receiver.ty);
        };
        let ty @ Ty::Class(class) = self.declared_type(Site::StaticDispatch, named, anchor) else {
            return None;
        };
        self.conform(receiver, ty.into(), Demand::StaticDispatch, anchor, || focus).then_some(class)
    }

    fn branches(&mut self, tree: &Tree, branches: &[Branch]) -> Typed {
        let mut seen = FxHashMap::default();
        let mut result = None;
        for &Branch { variable, body } in branches {
            let (name, ty) = (tree[variable].name, tree[variable].ty);
            if let Some(first) = seen.insert(ty.name, ty.span) {
                self.report(ErrorKind::BranchRepeated { ty: ty.name, first }, name.span, ty.span);
            }
            let site = Site::Branch(name.name);
            self.program.variable_types[variable] = self.declared_type(site, ty, name.span);
            self.scopes.open();
            self.bind(tree, variable, site);
            let typed = self.expr(tree, body);
            self.scopes.close();
            result = Some(result.map_or(typed, |result| self.merge(result, typed)));
        }
        result.unwrap_or(UNKNOWN)
    }
}

/// The span of the part of an expression that gives it its value.
fn result_span(tree: &Tree, mut expr: ExprId) -> Span {
    loop {
        expr = match tree[expr].kind {
            ExprKind::Block(ref items) => items[items.len() - 1],
            ExprKind::Let { body, .. } => body,
            _ => return tree[expr].span,
        };
    }
}
