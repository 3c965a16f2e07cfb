//! Procedures as functions, and calls of them.
//!
//! A function takes its closure or else its lifted variables, then any site, then its parameters,
//! each in the representation that its kinds allow.

use lectern_ir::{Args, Edge, FuncId, Type, Value};
use smallvec::SmallVec;

use super::control::Goal;
use super::values::{Val, representation};
use super::variables::Home;
use super::{Lowerer, Task};
use crate::analyze::Target;
use crate::kinds::{Kinds, Sort};
use crate::program::{Expr, Lambda, Role};

pub(super) type Vals = SmallVec<[Val; 4]>;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn procedure_name(&self, lambda: Lambda) -> &'a str {
        self.program[lambda].name.map_or("lambda", |name| name.text)
    }

    pub(super) fn takes_closure(&self, lambda: Lambda) -> bool {
        self.closures.is_closure[lambda] && !self.closures.free[lambda].is_empty()
    }

    /// Along a chain of tail calls the kinds of the result only shrink, so all the procedures on a
    /// cycle of them agree in this type. A tail call between two that differ can be a plain call.
    fn result_type(&self, lambda: Lambda) -> Type {
        match self.flow.result_kinds(lambda) {
            _ if self.closures.ends_anywhere[lambda] => Type::Any,
            Kinds::NONE => Type::Void,
            kinds if Val::only(kinds).is_only() => Type::Void,
            kinds => representation(kinds),
        }
    }

    pub(super) fn function(&mut self, lambda: Lambda) -> FuncId {
        if let Some(function) = self.functions[lambda] {
            return function;
        }
        let procedure = &self.program[lambda];
        let mut params: Vec<Type> = if self.takes_closure(lambda) {
            let record = self.closure_class(lambda).record;
            vec![Type::Ref(self.shape_of(record))]
        } else {
            self.closures.free[lambda].iter().map(|&var| self.captured_type(var)).collect()
        };
        params
            .extend(procedure.site.iter().chain(&procedure.params).map(|&var| self.var_type(var)));
        let (name, result, line) =
            (self.procedure_name(lambda), self.result_type(lambda), self.line_of(procedure.offset));
        let function = self.b.module.declare_function(name, &params, result);
        let declaration = &mut self.b.module.decls.functions[function];
        declaration.line = if lambda == self.program.main { 1 } else { line };
        // The library's shared procedures are those that gain nothing from being copied.
        declaration.never_inline = procedure.site.is_some() && procedure.role != Role::Template;
        declaration.is_cold = procedure.is_cold;
        self.pending.push(Task::Body(lambda));
        *self.functions[lambda].insert(function)
    }

    pub(super) fn define_function(&mut self, lambda: Lambda) {
        let (function, procedure) = (self.function(lambda), &self.program[lambda]);
        self.write_function(function, |this, params| {
            this.frame.is_trusted = procedure.is_trusted;
            let (mut params, free) = (params.iter().copied(), &this.closures.free[lambda]);
            if this.takes_closure(lambda) {
                let closure = params.next().expect("it is the first parameter");
                for (&var, field) in free.iter().zip(this.closure_class(lambda).fields) {
                    this.homes[var] = Home::Captured(closure, field);
                }
                if let Some(var) = procedure.var {
                    this.homes[var] = Home::Value(this.erased(closure));
                }
            } else {
                free.iter()
                    .zip(&mut params)
                    .for_each(|(&var, value)| this.homes[var] = Home::Value(value));
            }
            for (&var, ir) in procedure.site.iter().chain(&procedure.params).zip(params) {
                this.bind(var, Val { ir, kinds: this.flow.var_kinds(var) });
            }
            if procedure.site.is_none() {
                this.describe_procedure(lambda);
            }
            // The top level's frame holds variables that a debugger may be asked for.
            this.frame.keeps_frame = lambda == this.program.main && this.program.keeps_all;
            this.emit(procedure.body, Goal::Return);
        });
    }

    /// Calls a function. If that was a tail call, nothing follows, and there is no value.
    pub(super) fn invoke(
        &mut self,
        callee: Value,
        args: &[Value],
        kinds: Kinds,
        is_tail: bool,
    ) -> Val {
        let Type::Func(sig) = self.b.type_of(callee) else { panic!("a call needs a function") };
        if is_tail && !self.frame.keeps_frame && self.b.types()[sig].result == self.frame.result {
            self.b.tail_call(callee, args);
            return Val::only(Kinds::NONE);
        }
        self.b.set_handler(self.frame.handler);
        let ir = self.b.call_value(callee, args);
        self.b.set_handler(None);
        if kinds.is_empty() {
            self.b.unreachable();
        }
        Val { ir, kinds }
    }

    pub(super) fn call(&mut self, call: Expr, is_tail: bool) -> Val {
        let (&operator, operands) =
            self.program.parts(call).split_first().expect("a call has an operator");
        let named = self.program.named_procedure(operator);
        let needs_value = named.is_none_or(|lambda| self.takes_closure(lambda));
        let mut callee = if needs_value { self.value(operator) } else { Val::only(Kinds::NONE) };
        let arguments: Vals = operands.iter().map(|&operand| self.value(operand)).collect();
        self.locate(self.program[call].site);
        callee = self.demand(callee, Sort::Procedure);
        match self.flow.target(self.program, call) {
            Target::Clause(lambda) if self.program[lambda].role == Role::Loop => {
                self.jump_to_loop(lambda, &arguments)
            }
            Target::Clause(lambda) => {
                let (required, more) = arguments.split_at(self.program[lambda].required());
                let mut packed = Vals::from_slice(required);
                if self.program[lambda].has_rest {
                    packed.push(self.pairs(more, Val::only(Kinds::NULL)));
                }
                return self.call_clause(lambda, callee, &packed, is_tail);
            }
            Target::Unknown => {
                return self.dispatch(callee, &arguments, self.flow.kinds(call), is_tail);
            }
            Target::Misfit(lambda) => {
                let (site, count) = (self.site(), self.fixnum(arguments.len() as i64));
                self.fail_arity(site, lambda, count);
            }
            Target::Nowhere => self.b.unreachable(),
        }
        Val::only(Kinds::NONE)
    }

    /// There must be one argument for each parameter.
    pub(super) fn call_clause(
        &mut self,
        lambda: Lambda,
        closure: Val,
        arguments: &[Val],
        is_tail: bool,
    ) -> Val {
        let mut args: Args = if self.takes_closure(lambda) {
            let record = self.closure_class(lambda).record;
            Args::from_slice(&[self.object(closure, self.shape_of(record))])
        } else {
            self.closures.free[lambda].iter().map(|&var| self.captured(var)).collect()
        };
        if self.program[lambda].site.is_some() {
            args.push(self.site());
        }
        self.pass(lambda, arguments, &mut args);
        let function = self.function(lambda);
        let callee = self.b.function(function);
        self.invoke(callee, &args, self.flow.result_kinds(lambda), is_tail)
    }

    fn pass(&mut self, lambda: Lambda, arguments: &[Val], args: &mut Args) {
        for (&param, &argument) in self.program[lambda].params.iter().zip(arguments) {
            args.push(
                self.convert(argument.narrowed(self.flow.var_kinds(param)), self.var_type(param)),
            );
        }
    }

    fn jump_to_loop(&mut self, lambda: Lambda, arguments: &[Val]) {
        let mut args = Args::new();
        self.pass(lambda, arguments, &mut args);
        self.b.jump(Edge { target: self.loops[lambda], args });
    }

    pub(super) fn enter_loop(&mut self, lambda: Lambda, operands: &[Expr], goal: Goal) {
        let arguments: Vals = operands.iter().map(|&operand| self.value(operand)).collect();
        let header = self.b.new_block();
        self.loops[lambda] = header;
        self.jump_to_loop(lambda, &arguments);
        self.b.switch_to(header);
        self.b.open_scope();
        for &param in &self.program[lambda].params {
            let ir = self.b.add_param(header, self.var_type(param));
            self.bind(param, Val { ir, kinds: self.flow.var_kinds(param) });
        }
        self.emit(self.program[lambda].body, goal);
        self.b.close_scope();
    }
}
