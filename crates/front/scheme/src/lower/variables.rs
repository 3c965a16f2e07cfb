//! Where variables live, and the closures that carry them.
//!
//! A variable that is never assigned is an SSA value, copied into the closures that need it. One
//! that is assigned is a local, unless it is captured: then it is a cell on the heap, and the
//! reference to the cell is what is copied (assignment conversion).

use lectern_ir::debug::{Meaning, SourceType, Variable};
use lectern_ir::{Field, Record, Type, Value};

use super::values::{Val, representation};
use super::{Class, Lowerer, Task};
use crate::kinds::Kinds;
use crate::program::{Lambda, Var};

/// Where the function being written has a variable's value, cell or place.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Value(Value),
    /// In a field of its own closure.
    Captured(Value, Field),
}

impl Default for Home {
    fn default() -> Home {
        Home::Value(Value::default())
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn var_type(&self, var: Var) -> Type {
        representation(self.flow.var_kinds(var))
    }

    fn var_name(&self, var: Var) -> &str {
        self.program[var].name.map_or("", |name| name.text)
    }

    /// The type of what a closure or a lifted procedure is given of a free variable.
    pub(super) fn captured_type(&mut self, var: Var) -> Type {
        if !self.program[var].is_assigned {
            return self.var_type(var);
        }
        let (cell, _) = self.cell(var);
        Type::Ref(self.shape_of(cell))
    }

    pub(super) fn captured(&mut self, var: Var) -> Value {
        if self.program[var].is_assigned {
            return self.held(var);
        }
        let value = Val { ir: self.held(var), kinds: self.flow.var_kinds(var) };
        self.convert(value, self.var_type(var))
    }

    fn cell(&mut self, var: Var) -> (Record, Field) {
        let ty = self.var_type(var);
        self.cells.get(&ty).copied().unwrap_or_else(|| {
            let Class { record, fields } = self.class("cell", None, &[("value", ty)]);
            *self.cells.entry(ty).or_insert((record, fields[0]))
        })
    }

    pub(super) fn held(&mut self, var: Var) -> Value {
        match self.homes[var] {
            Home::Value(value) => value,
            Home::Captured(closure, field) => self.load_field(closure, field),
        }
    }

    /// None for a variable that is an SSA value.
    fn place(&mut self, var: Var) -> Option<Value> {
        if self.closures.is_global[var] {
            let global = self.globals[var].unwrap_or_else(|| {
                let (name, ty) =
                    (self.program[var].name.map_or("global", |name| name.text), self.var_type(var));
                let shape = self.b.types().scalar(ty);
                let global = self.b.module.decls.declare_global(name, shape);
                let is_constant = !self.program[var].is_assigned;
                let ty = self.source_type(ty).filter(|_| self.program[var].name.is_some());
                self.b.module.decls.globals[global].debug =
                    Variable { ty, is_constant, ..Variable::default() };
                *self.globals[var].insert(global)
            });
            return Some(self.b.global(global));
        }
        let held = self.program[var].is_assigned.then(|| self.held(var))?;
        let field = self.closures.is_captured[var].then(|| self.cell(var).1);
        Some(field.map_or(held, |field| self.b.field(held, field)))
    }

    pub(super) fn read(&mut self, var: Var, kinds: Kinds) -> Val {
        let ir = match self.program[var].procedure {
            _ if Val::only(kinds).is_only() => return Val::only(kinds),
            Some(lambda) if self.closures.free[lambda].is_empty() => self.static_closure(lambda),
            Some(_) => self.held(var),
            None => match self.place(var) {
                Some(place) => self.b.load(place),
                None => self.held(var),
            },
        };
        Val { ir, kinds }
    }

    pub(super) fn assign(&mut self, var: Var, value: Val) {
        let value = self.convert(value, self.var_type(var));
        let place = self.place(var).expect("an assigned variable has a place");
        self.b.store(place, value);
    }

    pub(super) fn bind(&mut self, var: Var, value: Val) {
        let variable = &self.program[var];
        if self.closures.is_global[var] {
            return self.assign(var, value);
        }
        let mut held = value.ir;
        if variable.is_assigned || value.is_only() {
            held = self.convert(value, self.var_type(var));
        }
        if variable.is_assigned && self.closures.is_captured[var] {
            let (cell, field) = self.cell(var);
            held = self.new_object(cell, &[field], &[held]);
        }
        // A local that is only ever stored to is for a debugger.
        let is_local = variable.is_assigned && !self.closures.is_captured[var];
        if is_local || variable.name.is_some() {
            let (ty, name) = (self.b.type_of(held), variable.name.map_or("", |name| name.text));
            let shape = self.b.types().scalar(ty);
            let local = self.b.declare_local(name, shape);
            let source_type = self.source_type(ty).filter(|_| variable.name.is_some());
            self.b.describe(local, source_type, !is_local);
            let place = self.b.local(self.b.body().id, local);
            self.b.store(place, held);
            held = if is_local { place } else { held };
        }
        self.homes[var] = Home::Value(held);
    }

    /// What a debugger is told of a representation; none unless it wants to know.
    pub(super) fn source_type(&mut self, ty: Type) -> Option<SourceType> {
        let (name, meaning) = match ty {
            Type::I64 => ("fixnum", Meaning::Scaled),
            Type::F64 => ("flonum", Meaning::Plain),
            Type::Bool => ("boolean", Meaning::Plain),
            Type::I32 => ("char", Meaning::Character),
            Type::Ref(_) => ("cell", Meaning::Plain),
            _ => ("any", Meaning::Plain),
        };
        Some(self.b.debug()?.intern(name, meaning))
    }

    /// Comes between a procedure's parameters and its body, and shows its free variables as locals.
    pub(super) fn describe_procedure(&mut self, lambda: Lambda) {
        let (main, function) = (self.function(self.program.main), self.function(lambda));
        let Some(debug) = self.b.debug() else { return };
        debug.enclosing.extend((function != main).then_some((function, main)));
        let parameters = self.b.body().locals.len();
        for &var in &self.closures.free[lambda] {
            if let Some(name) = self.program[var].name {
                let held = self.held(var);
                let source_type = self.source_type(self.b.type_of(held));
                self.b.show_value(name.text, source_type, held);
            }
        }
        let result = self.source_type(self.frame.result);
        self.b.begin_body_after(parameters, result);
    }

    // Closures.

    pub(super) fn closure_class(&mut self, lambda: Lambda) -> Class {
        if let Some(class) = &self.classes[lambda] {
            return class.clone();
        }
        let free = &self.closures.free[lambda];
        let types: Vec<Type> = free.iter().map(|&var| self.captured_type(var)).collect();
        let names: Vec<String> = free.iter().map(|&var| self.var_name(var).to_owned()).collect();
        let fields: Vec<(&str, Type)> = names.iter().map(String::as_str).zip(types).collect();
        let class = self.class(self.procedure_name(lambda), Some(self.shapes.procedure), &fields);
        self.pending.push(Task::Methods(lambda));
        self.classes[lambda].insert(class).clone()
    }

    fn static_closure(&mut self, lambda: Lambda) -> Value {
        let global = self.statics[lambda].unwrap_or_else(|| {
            self.closure_class(lambda);
            let name = format!("{}.closure", self.procedure_name(lambda));
            *self.statics[lambda]
                .insert(self.b.module.decls.declare_global(&name, lectern_ir::Shape::ANY))
        });
        let place = self.b.global(global);
        self.b.load(place)
    }

    pub(super) fn make_static_closures(&mut self, _: &[Value]) {
        for lambda in self.program.lambdas.keys() {
            if let Some(global) = self.statics[lambda] {
                let record = self.closure_class(lambda).record;
                let closure = self.b.new_record(record);
                let (place, closure) = (self.b.global(global), self.erased(closure));
                self.b.store(place, closure);
            }
        }
        self.b.ret(None);
    }

    pub(super) fn closure(&mut self, lambda: Lambda) -> Value {
        let free = &self.closures.free[lambda];
        if free.is_empty() {
            return self.static_closure(lambda);
        }
        let values: Vec<Value> = free.iter().map(|&var| self.captured(var)).collect();
        let Class { record, fields } = self.closure_class(lambda);
        let closure = self.new_object(record, &fields, &values);
        self.erased(closure)
    }

    /// Makes the closures of a `Fix`. All exist before any is filled, as they may hold each other.
    pub(super) fn fix(&mut self, first: Lambda) {
        let group: Vec<Lambda> =
            self.program.group(first).filter(|&lambda| self.takes_closure(lambda)).collect();
        let mut closures = vec![];
        for &lambda in &group {
            let var = self.program[lambda].var.expect("it has a name");
            let closure = if group.len() == 1 {
                self.closure(lambda)
            } else {
                let record = self.closure_class(lambda).record;
                closures.push(self.b.new_record(record));
                self.erased(closures[closures.len() - 1])
            };
            self.homes[var] = Home::Value(closure);
        }
        for (lambda, closure) in group.into_iter().zip(closures) {
            for (&var, field) in
                self.closures.free[lambda].iter().zip(self.closure_class(lambda).fields)
            {
                let value = self.captured(var);
                self.store_field(closure, field, value);
            }
        }
    }
}
