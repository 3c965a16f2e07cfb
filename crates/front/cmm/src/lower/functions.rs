//! Functions, calls and returns, and the entry function around `main`.
//!
//! A struct argument is passed as a place, which the callee copies. A struct result is written to
//! a place that the caller passes first.

use cranelift_entity::EntityList;
use lectern_ir::{Args, FuncId, Host, ShapeKind, Type, Value};
use lectern_source::Span;

use super::places::Access;
use super::{Frame, Lowerer};
use crate::Mode;
use crate::ast::{ExprId, ExprKind, FunctionId, StmtKind, VarId};
use crate::check::Entity;
use crate::types::Ty;

impl<'a> Lowerer<'a> {
    fn params(&self, function: FunctionId) -> &'a [VarId] {
        &self.tree[self.tree[function].params.expect("the program has no mistakes")]
    }

    fn result(&self, function: FunctionId) -> Ty {
        self.checked.functions[function].result.expect("the checker has deduced it")
    }

    /// Declares the functions that are not nested first, so that they get their own names.
    pub(super) fn declare_functions(&mut self) {
        for (id, function) in &self.tree.functions {
            let info = self.checked.functions[id];
            match info.definition {
                Some(definition) if !info.is_nested => self.declare_function(id, definition),
                None if self.mode == Mode::Library && info.first == id => {
                    let name = self.tree.name(function.ident.name);
                    self.functions[id] = self.b.routine(name);
                }
                _ => {}
            }
        }
    }

    fn declare_function(&mut self, first: FunctionId, definition: FunctionId) {
        let ident = self.tree[definition].ident;
        let params = self.params(first).iter().map(|&param| {
            let ty = self.checked.variables[param].ty;
            if self.tree[param].is_reference {
                self.reference_type(ty)
            } else {
                self.value_type(ty)
            }
        });
        let params = params.collect();
        self.functions[first] =
            self.declare(self.tree.name(ident.name), params, self.result(first), ident.span);
    }

    fn declare(&mut self, name: &str, mut params: Vec<Type>, result: Ty, at: Span) -> FuncId {
        let mut result_type = self.value_type(result);
        if result.is_aggregate() {
            params.insert(0, std::mem::take(&mut result_type));
        }
        self.b.declare_function(name, &params, result_type, self.line_of(at))
    }

    /// Lowers a function's body, which `body` emits given the parameters that the source has.
    fn define(&mut self, id: FuncId, result: Ty, body: impl FnOnce(&mut Self, &[Value])) {
        let params = self.b.begin_function(id);
        let (result_place, params) = params.split_at(result.is_aggregate().into());
        let frame =
            Frame { result, result_place: result_place.first().copied(), ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, frame);
        body(self, params);
        // The caller has zeroed the place of a struct result.
        let zero = (result != Ty::VOID && !result.is_aggregate()).then(|| self.zero(result));
        self.leave_function(zero);
        self.frame = outer;
        self.b.end_function();
    }

    pub(super) fn function(&mut self, definition: FunctionId) {
        let tree = self.tree;
        let (info, Some(body)) = (self.checked.functions[definition], tree[definition].body) else {
            return;
        };
        if info.is_nested {
            self.declare_function(definition, definition);
            let parent = Some(self.b.body().id);
            self.b.module.decls.functions[self.functions[definition]].parent = parent;
        }
        let StmtKind::Block(statements) = tree[body].kind else {
            unreachable!("a body is a block")
        };
        self.define(self.functions[info.first], self.result(info.first), |this, values| {
            for (&param, &value) in this.params(definition).iter().zip(values) {
                this.parameter(param, value);
            }
            let result = this.source_type(this.result(info.first));
            this.b.begin_body(result);
            tree[statements].iter().for_each(|&statement| this.statement(statement));
            this.locate(tree[body].span.end - 1);
        });
    }

    /// Lowers the file's items. What they compute outside any function goes into one more.
    pub(super) fn top_level(&mut self) {
        let (tree, checked) = (self.tree, self.checked);
        let items =
            |this: &mut Self| tree[tree.items].iter().for_each(|&item| this.statement(item));
        let has_initialiser =
            |(id, _)| checked.variables[id].is_global && tree[id].initialiser.is_some();
        if let Some(result) = checked.fragment_result {
            let id = self.declare("fragment", vec![], result, Span::default());
            self.define(id, result, |this, _| items(this));
        } else if let Some(main) = checked.main {
            let span = tree[main].ident.span;
            let id = self.declare("start_program", vec![], Ty::INT, span);
            self.define(id, Ty::INT, |this, _| {
                this.b.start_program();
                items(this);
                this.locate(span.start);
                this.call_main(main);
            });
        } else if self.mode == Mode::Fragment && tree.declarators.iter().any(has_initialiser) {
            let id = self.declare("initialise_globals", vec![], Ty::VOID, Span::default());
            self.define(id, Ty::VOID, |this, _| items(this));
        } else {
            items(self);
        }
    }

    fn call_main(&mut self, main: FunctionId) {
        let definition = self.checked.functions[main].definition.expect("`main` has a body");
        let argv = self.params(definition).first().map(|&argv| {
            if self.checked.variables[argv].is_used {
                let count = self.b.call(Host::ArgumentCount.id(), &[]);
                let arguments = self.stack_array(Ty::STRING, count);
                self.b.call_routine("text_fill_arguments", &[arguments]);
                return arguments;
            }
            let shape = ShapeKind::Array(self.shapes[Ty::STRING], 0);
            let shape = self.b.types().shape(shape);
            let none = self.b.temporary(shape);
            self.b.clear(none);
            self.b.view(none)
        });
        let status = self.b.call(self.functions[main], argv.as_slice());
        self.leave_function(Some(status));
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>, at: Span) {
        let Frame { result, result_place, .. } = self.frame;
        let value = value.and_then(|value| {
            match result_place {
                _ if result == Ty::VOID => self.discard(value),
                // A variable that ends here gives up its strings, so they need not be shared.
                Some(place) if self.is_own_variable(value) => {
                    let variable = self.place(value, Access::Read);
                    self.b.copy(place, variable);
                }
                Some(place) => self.initialise(place, result, value, true),
                None if result == Ty::STRING && self.is_own_variable(value) => {
                    return Some(self.value(value));
                }
                None => return Some(self.kept_value(value, result)),
            }
            None
        });
        self.locate(at.start);
        self.leave_function(value);
    }

    fn leave_function(&mut self, result: Option<Value>) {
        self.release_since(0);
        self.b.ret(result);
    }

    pub(super) fn call(&mut self, expr: ExprId, callee: ExprId, args: EntityList<ExprId>) -> Value {
        if let ExprKind::Field(object, _) = self.tree[callee].kind {
            let value = self.value(object);
            self.locate_operator(callee);
            return match self.type_of(object) {
                Ty::STRING => self.b.call_routine("text_length", &[value]),
                _ => self.b.length(value),
            };
        }
        let Entity::Function(function) = self.checked.exprs[callee].entity else {
            unreachable!("only a function is called")
        };
        let args = &self.tree[args];
        let last_effect = args.iter().rposition(|&arg| self.has_effect(arg)).unwrap_or(0);
        let mut values = Args::new();
        for (position, (&arg, &param)) in args.iter().zip(self.params(function)).enumerate() {
            let ty = self.checked.variables[param].ty;
            values.push(if self.tree[param].is_reference {
                self.reference(arg, ty)
            } else if self.checked.types.is_array(ty) {
                let array = self.array(arg);
                self.b.view(array.data)
            } else if ty.is_aggregate() {
                self.struct_value(arg, position < last_effect)
            } else {
                self.kept_value(arg, ty)
            });
        }
        self.locate_operator(expr);
        let result = self.type_of(expr);
        if !result.is_aggregate() {
            return self.b.call(self.functions[function], &values);
        }
        let place = self.b.temporary(self.shapes[result]);
        self.b.clear(place);
        values.insert(0, place);
        self.b.call(self.functions[function], &values);
        place
    }
}
