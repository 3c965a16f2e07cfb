//! Calls of procedures that are not known, and `apply`.
//!
//! Procedures have a method for each number of arguments that the program uses, and one that takes
//! a list. A closure overrides those that its clauses fit. The others pass their arguments to the
//! list method, which by default reports the wrong number: so a call that fits checks no count.

use lectern_ir::{Args, Cond, Edge, FuncId, Method, MethodData, Opcode, Record, Type, Value};

use super::calls::Vals;
use super::control::Goal;
use super::values::Val;
use super::{Helper, Lowerer};
use crate::kinds::Kinds;
use crate::primitives::Part;
use crate::program::Lambda;

pub(super) struct Methods {
    /// In the order of the flow's arities.
    fixed: Vec<Method>,
    list: Method,
}

/// A list of arguments.
fn list(ir: Value) -> Val {
    Val { ir, kinds: Kinds::PAIR | Kinds::NULL }
}

impl Lowerer<'_, '_> {
    /// Each method takes the procedure, the site and then the arguments.
    fn method_params(&self, receiver: Record, count: usize) -> Vec<Type> {
        [Type::Ref(self.shape_of(receiver)), Type::I64]
            .into_iter()
            .chain(vec![Type::Any; count])
            .collect()
    }

    /// The method for so many arguments, or else the one for a list.
    fn method(&mut self, count: Option<usize>) -> Method {
        if self.methods.is_none() {
            let arities = &self.flow.arities;
            let mut declare = |name: String, count: usize| {
                let (owner, params) =
                    (self.shapes.procedure, self.method_params(self.shapes.procedure, count));
                let sig = self.b.types().sig(&params, Type::Any);
                self.b.types().methods.push(MethodData { name, owner, sig })
            };
            let fixed =
                arities.iter().map(|&count| declare(format!("call{count}"), count)).collect();
            self.methods = Some(Methods { fixed, list: declare("call_list".to_owned(), 1) });
        }
        let methods = self.methods.as_ref().expect("they were declared");
        count.map_or(methods.list, |count| {
            methods.fixed[self.flow.arities.partition_point(|&less| less < count)]
        })
    }

    pub(super) fn dispatch(
        &mut self,
        callee: Val,
        arguments: &[Val],
        kinds: Kinds,
        is_tail: bool,
    ) -> Val {
        let values: Args =
            arguments.iter().map(|&argument| self.convert(argument, Type::Any)).collect();
        let (receiver, site) =
            (self.object(callee, self.shape_of(self.shapes.procedure)), self.site());
        self.call_method(Some(arguments.len()), [receiver, site], &values, kinds, is_tail)
    }

    fn call_method(
        &mut self,
        count: Option<usize>,
        first: [Value; 2],
        rest: &[Value],
        kinds: Kinds,
        is_tail: bool,
    ) -> Val {
        let method = self.method(count);
        let callee = self.b.method(first[0], method);
        self.invoke(callee, &[&first, rest].concat(), kinds, is_tail)
    }

    fn implement(
        &mut self,
        record: Record,
        count: Option<usize>,
        body: impl FnOnce(&mut Self, &[Value]),
    ) -> FuncId {
        let (method, params) = (self.method(count), self.method_params(record, count.unwrap_or(1)));
        let types = self.b.types();
        let name = format!("{}.{}", types.records[record].name, types.methods[method].name);
        let function = self.b.module.declare_function(&name, &params, Type::Any);
        self.b.types().records[record].methods.push((method, function));
        self.write_function(function, |this, params| {
            this.frame.given_site = Some(params[1]);
            body(this, params);
        });
        function
    }

    pub(super) fn define_methods(&mut self, lambda: Lambda) {
        let (program, record) = (self.program, self.closure_class(lambda).record);
        for clause in program.clauses(lambda).filter(|&clause| self.flow.is_dispatched[clause]) {
            let (required, has_rest) = (program[clause].required(), program[clause].has_rest);
            let function =
                self.implement(record, (!has_rest).then_some(required), |this, params| {
                    let arguments = match has_rest {
                        true => this.unpack_or_fail(lambda, required, params),
                        false => {
                            params[2..].iter().map(|&ir| Val { ir, kinds: Kinds::ALL }).collect()
                        }
                    };
                    let closure = Val { ir: this.erased(params[0]), kinds: Kinds::PROCEDURE };
                    let result = this.call_clause(clause, closure, &arguments, true);
                    this.deliver(result, Goal::Return);
                });
            self.b.module.decls.functions[function].line = self.line_of(program[clause].offset);
        }
    }

    /// The first so many items of the list that a list method was given, and then the rest.
    fn unpack_or_fail(&mut self, lambda: Lambda, count: usize, params: &[Value]) -> Vals {
        let (mut items, mut rest) = (Vals::new(), list(params[2]));
        for given in 0..count {
            let is_short = self.has_kind(rest, Kinds::NULL);
            self.leave_if(is_short, |this| {
                let given = this.fixnum(given as i64);
                this.fail_arity(params[1], lambda, given);
            });
            items.push(Val { ir: self.part(rest, Part::Car), kinds: Kinds::ALL });
            rest = list(self.part(rest, Part::Cdr));
        }
        items.push(rest);
        items
    }

    pub(super) fn define_default_methods(&mut self) {
        if self.methods.is_none() {
            return;
        }
        for &count in &self.flow.arities {
            self.implement(self.shapes.procedure, Some(count), |this, params| {
                let arguments: Vals =
                    params[2..].iter().map(|&ir| Val { ir, kinds: Kinds::ALL }).collect();
                let list = this.pairs(&arguments, Val::only(Kinds::NULL));
                let list = this.convert(list, Type::Any);
                this.call_method(None, [params[0], params[1]], &[list], Kinds::ALL, true);
            });
        }
        let misfit = self.implement(self.shapes.procedure, None, |this, params| {
            let count = this.list_length(params[2]);
            for lambda in this.program.lambdas.keys() {
                if let Some(record) = this.classes[lambda].as_ref().map(|class| class.record) {
                    let is_callee = this.b.is_instance(params[0], this.shape_of(record));
                    this.leave_if(is_callee, |this| this.fail_arity(params[1], lambda, count));
                }
            }
        });
        self.b.module.decls.functions[misfit].never_inline = true;
    }

    /// As a fixnum.
    fn list_length(&mut self, whole: Value) -> Value {
        let [header, step, done] = [(); 3].map(|()| self.b.new_block());
        let (zero, one) = (self.fixnum(0), self.fixnum(1));
        self.b.jump(Edge::new(header, &[whole, zero]));
        self.b.switch_to(header);
        let (rest, length) =
            (list(self.b.add_param(header, Type::Any)), self.b.add_param(header, Type::I64));
        let is_done = self.has_kind(rest, Kinds::NULL);
        self.b.branch(is_done, done, step);
        self.b.switch_to(step);
        let next = [self.part(rest, Part::Cdr), self.b.binary(Opcode::Add, length, one)];
        self.b.jump(Edge::new(header, &next));
        self.b.switch_to(done);
        length
    }

    pub(super) fn apply(
        &mut self,
        callee: Val,
        arguments: Val,
        kinds: Kinds,
        is_tail: bool,
    ) -> Val {
        let params = self.method_params(self.shapes.procedure, 1);
        let function = self.helper(Helper::Apply, "apply", (&params, Type::Any), |this, params| {
            let (first, length) = ([params[0], params[1]], this.list_length(params[2]));
            let (mut items, mut rest) = (vec![], params[2]);
            for &count in &this.flow.arities {
                let wanted = this.fixnum(count as i64);
                let is_short = this.b.compare(Cond::Lt, length, wanted);
                this.leave_if(is_short, |this| {
                    _ = this.call_method(None, first, &params[2..], Kinds::ALL, true)
                });
                while items.len() < count {
                    items.push(this.part(list(rest), Part::Car));
                    rest = this.part(list(rest), Part::Cdr);
                }
                let fits = this.b.compare(Cond::Eq, length, wanted);
                this.leave_if(fits, |this| {
                    _ = this.call_method(Some(count), first, &items, Kinds::ALL, true)
                });
            }
            this.call_method(None, first, &params[2..], Kinds::ALL, true);
        });
        let receiver = self.object(callee, self.shape_of(self.shapes.procedure));
        let args = [receiver, self.site(), self.convert(arguments, Type::Any)];
        let function = self.b.function(function);
        self.invoke(function, &args, kinds, is_tail)
    }
}
