//! The types of expressions.

use lectern_source::{Name, Span, closest, with_stack};

use super::{Category, Checker, Effect, Entity, ExprInfo};
use crate::ast::{BinaryOp, Expr, ExprId, ExprKind, TypeName, TypeSpec, UnaryOp};
use crate::error::Problem;
use crate::types::Ty;

const VALUE_WORDS: &[&str] =
    &["break", "cin", "continue", "cout", "endl", "false", "return", "true"];

fn value(ty: Ty, effect: Effect) -> ExprInfo {
    ExprInfo { ty, effect, ..ExprInfo::default() }
}

impl Checker<'_> {
    pub(super) fn expression(&mut self, id: ExprId) -> ExprInfo {
        let literal = |ty| value(ty, Effect::None);
        let info = match self.tree[id].kind {
            ExprKind::Error | ExprKind::Omitted => literal(Ty::ERROR),
            ExprKind::Bool(_) => literal(Ty::BOOL),
            ExprKind::Char(_) => literal(Ty::CHAR),
            ExprKind::Int(_) => literal(Ty::INT),
            ExprKind::Long(_) => literal(Ty::LONG),
            ExprKind::Float { single, .. } => {
                self.huge_literals.extend(single.is_infinite().then_some(id));
                literal(Ty::FLOAT)
            }
            ExprKind::String(_) => literal(Ty::STRING),
            ExprKind::Name(name) => self.name(name, self.tree[id].span),
            _ => with_stack(|| self.operation(id)),
        };
        self.checked.exprs[id] = info;
        info
    }

    fn operation(&mut self, id: ExprId) -> ExprInfo {
        let Expr { kind, span, operator } = self.tree[id];
        let operator = |length: usize| Span { start: operator, end: operator + length as u32 };
        match kind {
            ExprKind::Paren(inner) => self.expression(inner),
            ExprKind::Unary(UnaryOp::Not, operand) => value(Ty::BOOL, self.condition(operand)),
            ExprKind::Unary(op, operand) => {
                let ExprInfo { ty, effect, .. } = self.expression(operand);
                self.record_conversion(operand, ty.promoted());
                let applies = ty.is_integer() || ty.is_floating() && op != UnaryOp::Complement;
                let ty =
                    if applies { ty.promoted() } else { self.bad_operand(op.symbol(), ty, span) };
                value(ty, effect)
            }
            ExprKind::Increment { op, target, is_prefix } => {
                let mut ty = self.expression(target).ty;
                if ty.is_arithmetic() && ty != Ty::BOOL {
                    self.require_writable(target, "changed");
                } else {
                    ty = self.bad_operand(&op.symbol().repeat(2), ty, span);
                }
                let category = if is_prefix { Category::Place } else { Category::Value };
                ExprInfo { category, ..value(ty, Effect::Assigns) }
            }
            ExprKind::Binary(op, left, right) => {
                let (first, second) = (self.expression(left), self.expression(right));
                if op == BinaryOp::Shr && first.ty == Ty::INPUT {
                    return self.read(right);
                }
                let ty = self.binary(op, left, right, "", operator(op.symbol().len()));
                value(ty, first.effect.max(second.effect))
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                value(Ty::BOOL, self.condition(left).max(self.condition(right)))
            }
            ExprKind::Comma(left, right) => {
                let (effect, last) = (self.expression(left).effect, self.expression(right));
                ExprInfo { effect: effect.max(last.effect), ..last }
            }
            ExprKind::Assign { op, target, value } => {
                let span = operator(op.map_or(0, |op| op.symbol().len()) + 1);
                self.assignment(op, target, value, span)
            }
            ExprKind::Conditional { condition, yes, no } => {
                self.conditional(condition, yes, no, operator(1))
            }
            ExprKind::Cast(name, operand) => self.cast(name, operand, span),
            ExprKind::Index(array, index) => self.index(array, index),
            ExprKind::Field(object, name) => {
                self.field(object, name, operator(self.tree.name(name).len()))
            }
            ExprKind::Call(callee, args) => self.call(callee, args),
            ExprKind::Print(items) => {
                let effects = self.tree[items].iter().map(|&item| self.printed(item));
                value(Ty::VOID, effects.fold(Effect::Calls, Effect::max))
            }
            ExprKind::List(_) => value(self.error(span, Problem::MisplacedList), Effect::None),
            _ => unreachable!("the expression has operands"),
        }
    }

    pub(super) fn condition(&mut self, expr: ExprId) -> Effect {
        let ExprInfo { ty, effect, .. } = self.expression(expr);
        let has_truth = ty.is_arithmetic() || ty == Ty::INPUT;
        self.require(expr, has_truth, "a condition", "`bool` or a number");
        self.record_conversion(expr, Ty::BOOL);
        effect
    }

    fn name(&mut self, name: Name, span: Span) -> ExprInfo {
        let Some(&entity) = self.scopes.lookup(name) else {
            self.undeclared(name, span);
            return ExprInfo::default();
        };
        let mut category = Category::Value;
        let ty = match entity {
            Entity::Variable(id) => {
                let variable = &mut self.checked.variables[id];
                variable.is_used = true;
                variable.is_aliased |=
                    !variable.is_global && variable.owner != self.context.function;
                category = if self.tree[id].spec.is_const {
                    Category::ConstPlace
                } else {
                    Category::Place
                };
                match variable.is_unbound {
                    true => self.error(span, Problem::UsedInOwnInitialiser(self.spell(name))),
                    false => variable.ty,
                }
            }
            Entity::Endl => Ty::STRING,
            Entity::Cin => Ty::INPUT,
            Entity::Function(_) => self.error(span, Problem::FunctionAsValue(self.spell(name))),
            Entity::Type(_) => self.error(span, Problem::TypeAsValue(self.spell(name))),
            Entity::Unknown | Entity::Field(_) => Ty::ERROR,
        };
        ExprInfo { ty, category, effect: Effect::None, entity }
    }

    fn undeclared(&mut self, name: Name, span: Span) {
        if self.tree.skipped_names.contains(&name) || !self.reported.insert(name) {
            return;
        }
        let functions = self.tree.functions.iter().take_while(|_| self.wants_suggestions());
        let mut later = functions.filter(|(_, function)| function.ident.span.start > span.start);
        match later.find(|(_, function)| function.ident.name == name) {
            Some((id, _)) => {
                self.conflict(span, Problem::DeclaredLater(self.spell(name)), Entity::Function(id))
            }
            None => {
                let suggestion = self.suggestion(name, VALUE_WORDS);
                self.error(span, Problem::Undeclared { name: self.spell(name), suggestion })
            }
        };
    }

    fn bad_operand(&mut self, op: &str, ty: Ty, span: Span) -> Ty {
        if ty == Ty::ERROR {
            return ty;
        }
        self.error(span, Problem::BadOperand { op: op.into(), operand: self.type_name(ty) })
    }

    /// The result of an operator on checked operands. A message spells it with `suffix`.
    fn binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        suffix: &str,
        span: Span,
    ) -> Ty {
        let (first, second) = (self.type_of(left), self.type_of(right));
        let is_comparison = op.comparison().is_some();
        if first.is_arithmetic() && second.is_arithmetic() {
            if first.max(second) == Ty::DOUBLE {
                self.widen_literal(left);
                self.widen_literal(right);
            }
            if is_comparison || op.opcode(first.max(second)).is_some() {
                let (left_ty, right_ty) = op.operand_types(first, second);
                self.record_conversion(left, left_ty);
                self.record_conversion(right, right_ty);
                return if is_comparison { Ty::BOOL } else { left_ty };
            }
        }
        let is_array = |ty| self.checked.types.is_array(ty);
        match (first, second) {
            (Ty::ERROR, _) | (_, Ty::ERROR) => Ty::ERROR,
            (Ty::STRING, Ty::STRING) if is_comparison => Ty::BOOL,
            (Ty::STRING, Ty::STRING | Ty::CHAR) if op == BinaryOp::Add => Ty::STRING,
            (Ty::CHAR, Ty::STRING) if op == BinaryOp::Add && suffix.is_empty() => Ty::STRING,
            _ if is_comparison && is_array(first) && is_array(second) => {
                self.error(span, Problem::WholeArray("compared"))
            }
            _ => {
                let (left, right) = (self.type_name(first), self.type_name(second));
                let op = [op.symbol(), suffix].concat();
                self.error(span, Problem::BadOperands { op, left, right })
            }
        }
    }

    fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: ExprId,
        source: ExprId,
        span: Span,
    ) -> ExprInfo {
        let mut ty = self.expression(target).ty;
        if self.checked.types.is_array(ty) {
            ty = self.error(self.tree[target].span, Problem::WholeArray("assigned"));
        } else {
            self.require_writable(target, "assigned");
        }
        if self.checked.exprs[target].category == Category::Value {
            ty = Ty::ERROR;
        }
        match op {
            Some(op) if ty != Ty::ERROR => {
                self.expression(source);
                self.binary(op, target, source, "=", span);
            }
            _ => _ = self.initialiser(source, ty),
        }
        ExprInfo { category: Category::Place, ..value(ty, Effect::Assigns) }
    }

    fn conditional(&mut self, condition: ExprId, yes: ExprId, no: ExprId, span: Span) -> ExprInfo {
        let effect = self.condition(condition);
        let (first, second) = (self.expression(yes), self.expression(no));
        let mut category = Category::Value;
        let ty = if first.ty == Ty::ERROR || second.ty == Ty::ERROR {
            Ty::ERROR
        } else if self.checked.types.is_array(first.ty) {
            self.error(span, Problem::WholeArray("chosen by `?:`"))
        } else if first.ty == second.ty {
            if first.category != Category::Value && second.category != Category::Value {
                let agree = first.category == second.category;
                category = if agree { first.category } else { Category::ConstPlace };
                [yes, no].into_iter().for_each(|arm| self.mark_aliased(arm));
            }
            first.ty
        } else if first.ty.is_arithmetic() && second.ty.is_arithmetic() {
            let ty = first.ty.balanced(second.ty);
            [yes, no].into_iter().for_each(|arm| self.convert(arm, ty));
            ty
        } else {
            let (left, right) = (self.type_name(first.ty), self.type_name(second.ty));
            self.error(span, Problem::BadOperands { op: "?:".into(), left, right })
        };
        ExprInfo { category, ..value(ty, effect.max(first.effect).max(second.effect)) }
    }

    fn cast(&mut self, name: TypeName, operand: ExprId, span: Span) -> ExprInfo {
        match self.explicit_type(TypeSpec { name, is_const: false, span }) {
            Ty::VOID => value(Ty::VOID, self.expression(operand).effect),
            ty => value(ty, self.initialiser(operand, ty)),
        }
    }

    fn index(&mut self, array: ExprId, index: ExprId) -> ExprInfo {
        let (whole, position) = (self.expression(array), self.expression(index));
        let element = self.checked.types.element(whole.ty);
        self.require(array, element.is_some(), "what is indexed", "an array or a string");
        self.require(index, position.ty.is_integer(), "an index", "an integer");
        let info = value(element.unwrap_or(Ty::ERROR), whole.effect.max(position.effect));
        ExprInfo { category: whole.category, ..info }
    }

    fn field(&mut self, object: ExprId, name: Name, span: Span) -> ExprInfo {
        let whole = self.expression(object);
        let types = &self.checked.types;
        if let Some(index) = types.field_index(whole.ty, name) {
            let ty = types.fields(whole.ty)[index as usize].1;
            return ExprInfo { ty, entity: Entity::Field(index), ..whole };
        }
        if whole.ty != Ty::ERROR {
            let (name, ty) = (self.spell(name), self.type_name(whole.ty));
            let fields = types.fields(whole.ty).iter().map(|&(name, _)| self.tree.name(name));
            let suggestion = match whole.ty {
                _ if !self.wants_suggestions() => None,
                Ty::STRING => {
                    ["length()", "size()"].into_iter().find(|method| method.starts_with(&name))
                }
                _ => closest(&name, fields),
            };
            let suggestion = suggestion.map(String::from);
            self.error(span, Problem::NoSuchField { ty, name, suggestion });
        }
        ExprInfo::default()
    }

    fn printed(&mut self, item: ExprId) -> Effect {
        let effect = self.expression(item).effect;
        self.require_text_form(item, "printed");
        effect
    }

    /// `cin >> target`, with both operands checked.
    fn read(&mut self, target: ExprId) -> ExprInfo {
        if self.require_text_form(target, "read") {
            self.require_writable(target, "read into");
        }
        value(Ty::INPUT, Effect::Assigns)
    }

    fn require_text_form(&mut self, expr: ExprId, action: &'static str) -> bool {
        let (ty, span) = (self.type_of(expr), self.tree[expr].span);
        let has_text_form = ty.is_arithmetic() || matches!(ty, Ty::STRING | Ty::ERROR);
        if self.checked.types.is_array(ty) {
            self.error(span, Problem::WholeArray(action));
        } else if !has_text_form {
            self.error(span, Problem::Unsupported { ty: self.type_name(ty), action });
        }
        has_text_form
    }
}
