//! Strings. They are values, but a copy only marks the text as shared, and whoever changes a
//! shared text makes a copy first. So each string that gets a second holder must pass through
//! the library's `text_share`.

use lectern_ir::{Cond, FuncId, Type, Value};
use lectern_source::with_stack;

use super::Lowerer;
use super::places::{Access, Update};
use crate::Mode;
use crate::ast::{BinaryOp, ExprId, ExprKind};
use crate::check::{Category, Effect, Entity};
use crate::types::Ty;

impl<'a> Lowerer<'a> {
    /// The bytes of a string literal or of `endl`.
    pub(super) fn literal_text(&self, expr: ExprId) -> Option<&'a [u8]> {
        match (self.tree[expr].kind, self.checked.exprs[expr].entity) {
            (ExprKind::String(index), _) => Some(&self.tree.strings[index as usize]),
            (ExprKind::Name(_), Entity::Endl) => Some(b"\n"),
            _ => None,
        }
    }

    /// A literal as a string, which is built when it is first needed.
    pub(super) fn literal(&mut self, text: &'a [u8]) -> Value {
        if text.is_empty() {
            return self.zero(Ty::STRING);
        }
        let (decls, shape) = (&mut self.b.module.decls, self.shapes[Ty::STRING]);
        let name = format!("literal.{}", self.literals.len());
        let global =
            *self.literals.entry(text).or_insert_with(|| decls.declare_global(&name, shape));
        let args = [self.b.global(global), self.b.bytes(text)];
        self.b.call_routine("text_literal", &args)
    }

    /// Whether no variable can change an expression's strings, so that they need not be shared.
    pub(super) fn is_fresh(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        let expr = self.tree.without_parens(expr);
        matches!(self.tree[expr].kind, Call(..) | Binary(..) | List(_))
            || self.literal_text(expr).is_some()
    }

    /// An expression's value as `ty`, fit to be stored or to outlast a later effect.
    pub(super) fn kept_value(&mut self, expr: ExprId, ty: Ty) -> Value {
        let value = self.value_as(expr, ty);
        // The library works on the records themselves.
        match ty == Ty::STRING && !self.is_fresh(expr) && self.mode != Mode::Library {
            true => self.b.call_routine("text_share", &[value]),
            false => value,
        }
    }

    /// An operand's value, kept only if something `may_change` it before it is used.
    fn operand(&mut self, expr: ExprId, may_change: bool) -> Value {
        if may_change { self.kept_value(expr, self.type_of(expr)) } else { self.value(expr) }
    }

    /// `+` or a comparison.
    pub(super) fn string_operation(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Value {
        let mut first = self.operand(left, op == BinaryOp::Add || self.has_effect(right));
        let second = self.value(right);
        self.locate_operator(expr);
        let Some(cond) = op.comparison() else {
            if self.type_of(left) == Ty::CHAR {
                let empty = self.zero(Ty::STRING);
                first = self.append(empty, first, Ty::CHAR);
            }
            return self.append(first, second, self.type_of(right));
        };
        if let Cond::Eq | Cond::Ne = cond {
            let is_equal = self.b.call_routine("text_equal", &[first, second]);
            return if cond == Cond::Eq { is_equal } else { self.b.not(is_equal) };
        }
        let order = self.b.call_routine("text_compare", &[first, second]);
        self.b.compare_with_zero(cond, order)
    }

    fn append(&mut self, text: Value, piece: Value, ty: Ty) -> Value {
        let routine = if ty == Ty::CHAR { "text_append_char" } else { "text_append" };
        self.b.call_routine(routine, &[text, piece])
    }

    /// Lowers `s += a`, and `s = s + a + b` where it means the same, without copying `s`.
    pub(super) fn append_in_place(
        &mut self,
        expr: ExprId,
        op: Option<BinaryOp>,
        target: ExprId,
        source: ExprId,
    ) -> Option<Update> {
        let pieces =
            if op.is_some() { vec![source] } else { self.appended_pieces(target, source)? };
        // Any piece may be the target itself, which the first append changes.
        let may_change = pieces.len() > 1 || self.has_effect(target);
        let values: Vec<Value> =
            pieces.iter().map(|&piece| self.operand(piece, may_change)).collect();
        let place = self.place(target, Access::Write);
        self.locate_operator(expr);
        let mut value = self.b.load(place);
        for (piece, piece_value) in pieces.into_iter().zip(values) {
            value = self.append(value, piece_value, self.type_of(piece));
        }
        self.b.store(place, value);
        Some(Update { place, value })
    }

    /// What `source` adds to `target`, if it starts with it and the pieces cannot change it.
    fn appended_pieces(&self, target: ExprId, source: ExprId) -> Option<Vec<ExprId>> {
        let (mut first, mut pieces) = (self.tree.without_parens(source), vec![]);
        while let ExprKind::Binary(_, left, right) = self.tree[first].kind
            && self.type_of(first) == Ty::STRING
        {
            pieces.push(right);
            first = self.tree.without_parens(left);
        }
        pieces.reverse();
        let is_private = self.is_own_variable(target)
            && self.named_variable(target).is_some_and(|id| !self.checked.variables[id].is_aliased);
        let harmless = if is_private { Effect::Calls } else { Effect::None };
        let is_safe =
            self.checked.exprs[source].effect <= harmless && self.is_same_place(target, first);
        (is_safe && !pieces.is_empty()).then_some(pieces)
    }

    /// Whether two expressions are spelt alike from names, numbers, fields and indices alone.
    fn is_same_place(&self, one: ExprId, other: ExprId) -> bool {
        use ExprKind::*;
        with_stack(|| match (self.tree[one].kind, self.tree[other].kind) {
            (Name(one), Name(other)) => one == other,
            (Int(one), Int(other)) => one == other,
            (Field(one, a), Field(other, b)) => a == b && self.is_same_place(one, other),
            (Index(one, a), Index(other, b)) => {
                self.is_same_place(a, b) && self.is_same_place(one, other)
            }
            _ => false,
        })
    }

    /// The place of `expr`, which is `text[index]`.
    pub(super) fn character(
        &mut self,
        expr: ExprId,
        text: ExprId,
        index: ExprId,
        access: Access,
    ) -> Value {
        let is_place = self.checked.exprs[text].category != Category::Value;
        if is_place && (access != Access::Read || self.has_effect(index)) {
            let holder = self.place(text, access);
            let index = self.index_value(index);
            self.locate_operator(expr);
            return self.character_at(holder, index, access);
        }
        let text = self.operand(text, self.has_effect(index));
        let index = self.index_value(index);
        self.locate_operator(expr);
        let index = self.check_text_index(text, index);
        self.byte_place(text, index)
    }

    /// The place of a character of the string that lies at `holder`.
    pub(super) fn character_at(&mut self, holder: Value, index: Value, access: Access) -> Value {
        let mut text = self.b.load(holder);
        let index = self.check_text_index(text, index);
        if access != Access::Read {
            let routine = if access == Access::Write { "text_own" } else { "text_lend" };
            text = self.b.call_routine(routine, &[text]);
            self.b.store(holder, text);
        }
        self.byte_place(text, index)
    }

    /// The empty string gets a check of its own, so that the length is a plain load.
    fn check_text_index(&mut self, text: Value, index: Value) -> Value {
        if self.mode != Mode::Library {
            let (is_present, zero) = (self.b.compare_with_zero(Cond::Ne, text), self.b.i32(0));
            self.check(is_present, self.index_failure(index), &[index, zero]);
        }
        let length = self.b.call_routine("text_stored_length", &[text]);
        self.check_index(index, length)
    }

    fn byte_place(&mut self, text: Value, index: Value) -> Value {
        let bytes = self.b.call_routine("text_bytes", &[text]);
        self.b.element(bytes, index)
    }

    /// Shares every string in a place that has just been filled by a copy.
    pub(super) fn share_strings(&mut self, place: Value, ty: Ty) {
        if !self.checked.types[ty].holds_string {
            return;
        }
        if ty == Ty::STRING {
            let text = self.b.load(place);
            let shared = self.b.call_routine("text_share", &[text]);
            self.b.store(place, shared);
        } else if let Some(element) = self.checked.types.element(ty) {
            let length = self.b.length(place);
            self.count_up(length, |this, index, _, _| {
                let place = this.b.element(place, index);
                with_stack(|| this.share_strings(place, element));
            });
        } else {
            let sharer = with_stack(|| self.sharer(ty));
            self.b.call(sharer, &[place]);
        }
    }

    fn sharer(&mut self, ty: Ty) -> FuncId {
        if let Some(&id) = self.sharers.get(&ty) {
            return id;
        }
        let name = format!("share_strings_of_{}", self.checked.types.name(ty));
        let params = [self.reference_type(ty)];
        let id = self.b.declare_function(&name, &params, Type::Void, self.b.line());
        self.sharers.insert(ty, id);
        let whole = self.b.begin_function(id)[0];
        for (index, &(_, field_ty)) in self.checked.types.fields(ty).iter().enumerate() {
            if self.checked.types[field_ty].holds_string {
                let field = self.b.field(whole, self.fields[ty][index]);
                self.share_strings(field, field_ty);
            }
        }
        self.b.ret(None);
        self.b.end_function();
        id
    }
}
