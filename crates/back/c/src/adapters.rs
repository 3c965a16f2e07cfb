//! The small functions through which a call is made when C's own will not do: to pick a method, to
//! catch what is raised, to park a tail call, or to check arithmetic.

use std::collections::BTreeMap;

use lectern_ir::{FuncId, Host, Method, Opcode, Origin, Record, Shape, Type};
use lectern_typed::Target;

use crate::expr::{Expr, Level};
use crate::types::zero;
use crate::{Need, Writer};

/// Anything that is called like a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Callee {
    Target(Target),
    /// The support's allocators.
    Allocate,
    New,
    NewVector,
    StackArray,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Adapter {
    Dispatch(Method),
    /// Whether an object has an interface.
    Implements(Record),
    /// Makes a call, and tells in `rt_raised` whether that raised.
    Try(Callee),
    Tail(Target),
    /// Makes parked calls until one gives a result. A target stands for its result's type.
    Finish(Target),
    /// `add32` or the like, and the function for its failure.
    Checked {
        operation: String,
        is_wide: bool,
        failure: FuncId,
    },
}

/// The parameters of an adapter.
struct Params {
    declared: Vec<String>,
    names: Vec<Expr>,
}

/// The middle of the name of a checked operation's test.
pub(crate) fn checked_operation(op: Opcode, ty: Type) -> String {
    format!("{}{}", op.name().trim_start_matches("checked_"), ty.bits())
}

impl<'a> Writer<'a> {
    /// A function value is its call's first argument.
    pub(crate) fn signature(&self, target: Target) -> (Vec<Type>, Type) {
        let decls = self.program.decls;
        let (value, sig) = match target {
            Target::Function(id) => (None, decls.functions[id].sig),
            Target::Method(method) => (None, decls.types.methods[method].sig),
            Target::Value(sig) => (Some(Type::Func(sig)), sig),
        };
        let signature = &decls.types[sig];
        (value.into_iter().chain(signature.params.iter().copied()).collect(), signature.result)
    }

    pub(crate) fn function(&mut self, id: FuncId) -> String {
        let Origin::Host(host) = self.program.decls.functions[id].origin else {
            self.needs.insert(Need::Function(id));
            return self.program.names.functions[id].clone();
        };
        let name = host.name().trim_start_matches("host_");
        if host.signature().1 == Type::F64 {
            self.support("rt_math");
            return name.to_owned();
        }
        self.support(format!("rt_{name}"))
    }

    /// Gives its name.
    pub(crate) fn adapter(&mut self, adapter: Adapter) -> String {
        let name = self.adapter_name(&adapter);
        self.needs.insert(Need::Adapter(adapter));
        name
    }

    pub(crate) fn adapter_name(&self, adapter: &Adapter) -> String {
        let names = &self.program.names;
        let label = |target| match target {
            Target::Function(id) if names.functions[id].is_empty() => {
                format!("rt_{}", self.program.decls.functions[id].name)
            }
            Target::Function(id) => names.functions[id].clone(),
            Target::Method(method) => format!("rt_call_{}", names.methods[method]),
            Target::Value(sig) => format!("rt_function{}", sig.as_u32()),
        };
        match *adapter {
            Adapter::Dispatch(method) => label(Target::Method(method)),
            Adapter::Implements(interface) => format!("rt_implements_{}", names.records[interface]),
            Adapter::Try(Callee::Target(target)) => format!("rt_try_{}", label(target)),
            Adapter::Try(allocator) => format!("rt_try_{}", allocator_of(allocator).0),
            Adapter::Tail(target) => format!("rt_tail_{}", label(target)),
            Adapter::Finish(target) => match erased(self.signature(target).1) {
                Type::Addr => "rt_finish_object".to_owned(),
                Type::Func(sig) => format!("rt_finish_function{}", sig.as_u32()),
                other => format!("rt_finish_{other:?}").to_lowercase(),
            },
            Adapter::Checked { ref operation, failure, .. } => {
                format!("rt_{operation}_or_{}", label(Target::Function(failure)))
            }
        }
    }

    /// A call that may come back with another one parked.
    fn bare_call(&mut self, target: Target, mut args: Vec<Expr>) -> Expr {
        let function = match target {
            Target::Function(id) => self.function(id),
            Target::Method(method) => self.adapter(Adapter::Dispatch(method)),
            Target::Value(_) => args.remove(0).at(Level::Postfix),
        };
        if target == Target::Function(Host::Write.id()) {
            args[1] = args[1].suffixed(".at");
        }
        Expr::call(&function, args)
    }

    pub(crate) fn call(&mut self, callee: Callee, args: Vec<Expr>) -> Expr {
        let Callee::Target(target) = callee else {
            return Expr::call(&self.support(allocator_of(callee).0), args);
        };
        let call = self.bare_call(target, args);
        if !self.program.facts.parking.contains(&target) {
            return call;
        }
        let (finish, result) = (self.adapter(Adapter::Finish(target)), self.signature(target).1);
        if result == Type::Void {
            return Expr::new(format!("{call}, {finish}()"), Level::Choice);
        }
        self.convert(Expr::call(&finish, [call]), erased(result), result)
    }

    /// The statements that call a function which must raise or exit.
    pub(crate) fn failure(&mut self, failure: FuncId, args: Vec<Expr>) -> String {
        let call = self.call(Callee::Target(Target::Function(failure)), args);
        match self.program.facts.functions[failure].never_returns {
            true => format!("{call};"),
            false => format!("(void)({call}), {}();", self.support("rt_unreachable")),
        }
    }

    pub(crate) fn define_adapter(&mut self, adapter: &Adapter) -> String {
        let name = self.adapter_name(adapter);
        match *adapter {
            Adapter::Dispatch(method) => self.define_dispatch(&name, method),
            Adapter::Implements(interface) => self.define_implements(&name, interface),
            Adapter::Try(callee) => self.define_try(&name, callee),
            Adapter::Tail(target) => self.define_tail(&name, target),
            Adapter::Finish(target) => self.define_finish(&name, erased(self.signature(target).1)),
            Adapter::Checked { ref operation, is_wide, failure } => {
                let ty = if is_wide { Type::I64 } else { Type::I32 };
                self.define_checked(&name, operation, ty, failure)
            }
        }
    }

    fn params(&mut self, types: &[Type]) -> Params {
        let names: Vec<Expr> = (0..types.len()).map(|at| Expr::word(format!("rt_{at}"))).collect();
        let declared = types.iter().zip(&names).map(|(&ty, name)| self.declare(ty, &name.text));
        Params { declared: declared.collect(), names }
    }

    /// The records that are made and that inherit from this one, or implement it.
    fn instances(&self, of: Record) -> impl Iterator<Item = (Record, Shape)> + use<'a> {
        let (types, classes) = (&self.program.decls.types, &self.program.objects.classes);
        let (is_interface, heirs) =
            (types.records[of].is_interface, classes.range(types.records[of].shape));
        let created = self.program.survey.created.iter();
        created.map(|&record| (record, types.records[record].shape)).filter(
            move |&(record, shape)| {
                heirs.contains(&classes.number(shape)) || is_interface && types.inherits(record, of)
            },
        )
    }

    /// A switch needs no casts between function types, and lets the compiler inline each method.
    fn define_dispatch(&mut self, name: &str, method: Method) -> String {
        let types = &self.program.decls.types;
        let (wanted, result) = self.signature(Target::Method(method));
        let params = self.params(&wanted);
        let defined: BTreeMap<Record, FuncId> =
            self.program.survey.implementations[method].iter().copied().collect();
        let mut classes: BTreeMap<FuncId, Vec<Shape>> = BTreeMap::new();
        for (record, shape) in self.instances(types.methods[method].owner) {
            if let Some(&function) = types.ancestry(record).find_map(|record| defined.get(&record))
            {
                classes.entry(function).or_default().push(shape);
            }
        }
        let mut arms: Vec<(FuncId, Vec<Shape>)> = classes.into_iter().collect();
        arms.sort_by_key(|(_, classes)| classes.len());
        let head = self.head(result, name, &params.declared);
        let mut text = format!(
            "static inline {head} {{\n    switch ({}(rt_0)) {{\n",
            self.support("rt_class")
        );
        for (index, (function, classes)) in arms.iter().enumerate() {
            if index + 1 == arms.len() {
                text += "    default:\n";
            } else {
                classes
                    .iter()
                    .for_each(|&shape| text += &format!("    case {}:\n", self.class(shape)));
            }
            let (taken, given) = self.signature(Target::Function(*function));
            let args = params.names.iter().zip(wanted.iter().zip(taken));
            let args = args.map(|(arg, (&from, to))| self.convert(arg.clone(), from, to)).collect();
            let call = self.bare_call(Target::Function(*function), args);
            text += &format!("        {}\n", returning(self.convert(call, given, result), result));
        }
        if arms.is_empty() {
            text += &format!("    default:\n        {}();\n", self.support("rt_unreachable"));
        }
        text + "    }\n}\n"
    }

    fn define_implements(&mut self, name: &str, interface: Record) -> String {
        let mut text = format!("static inline bool {name}(const void *rt_0) {{\n");
        text += &format!("    switch (rt_0 ? {}(rt_0) : 0) {{\n", self.support("rt_class"));
        for (_, shape) in self.instances(interface) {
            text += &format!("    case {}: return true;\n", self.class(shape));
        }
        text + "    default: return false;\n    }\n}\n"
    }

    /// With `sigsetjmp` out here, the caller's variables need not be `volatile`.
    fn define_try(&mut self, name: &str, callee: Callee) -> String {
        let (types, result) = match callee {
            Callee::Target(target) => self.signature(target),
            allocator => (allocator_of(allocator).1.to_vec(), Type::Addr),
        };
        let params = self.params(&types);
        let (head, call) =
            (self.head(result, name, &params.declared), self.call(callee, params.names));
        let (call, given, nothing) = match result {
            Type::Void => (call.text, "", String::new()),
            _ => (
                format!("{} = {call}", self.declare(result, "rt_result")),
                "    return rt_result;\n",
                format!(" {}", zero(result)),
            ),
        };
        self.support("rt_handler");
        format!(
            "static {head} {{\n    rt_handler rt_this;\n    rt_protect(&rt_this);\n    \
             if (sigsetjmp(rt_this.jump, 0)) {{\n        rt_unprotect(&rt_this, true);\n        \
             return{nothing};\n    }}\n    {call};\n    rt_unprotect(&rt_this, false);\n{given}}}\n"
        )
    }

    fn define_tail(&mut self, name: &str, target: Target) -> String {
        let (types, result) = self.signature(target);
        let (params, label) = (self.params(&types), name.replacen("rt_tail_", "", 1));
        let kept =
            params.names.iter().map(|param| Expr::word(format!("rt_parked_{label}.{param}")));
        let kept: Vec<Expr> = kept.collect();
        let mut text = String::new();
        if !types.is_empty() {
            text += &format!(
                "static struct {{ {}; }} rt_parked_{label};\n",
                params.declared.join("; ")
            );
        }
        let head = self.head(erased(result), &format!("rt_resume_{label}"), &[]);
        let resumed = returning(self.bare_call(target, kept.clone()), result);
        text += &format!("static {head} {{ {resumed} }}\n");
        text += &format!("static inline {} {{\n", self.head(result, name, &params.declared));
        let direct = returning(self.bare_call(target, params.names.clone()), result);
        let is_below = self.support("rt_stack_is_below");
        text += &format!("    if (!{is_below}(rt_shallow_limit)) {{ {direct} }}\n");
        for (kept, param) in kept.iter().zip(&params.names) {
            text += &format!("    {kept} = {param};\n");
        }
        text +=
            &format!("    {} = (void (*)(void))rt_resume_{label};\n", self.support("rt_parked"));
        if result != Type::Void {
            text += &format!("    return {};\n", zero(result));
        }
        text + "}\n"
    }

    fn define_finish(&mut self, name: &str, result: Type) -> String {
        let has_result = result != Type::Void;
        let params = self.params(if has_result { std::slice::from_ref(&result) } else { &[] });
        let head = self.head(result, name, &params.declared);
        let (resume, cast) =
            (self.head(result, "(*rt_resume)", &[]), self.head(result, "(*)", &[]));
        let (keep, give) = if has_result { ("rt_0 = ", "    return rt_0;\n") } else { ("", "") };
        self.support("rt_parked");
        format!(
            "static inline {head} {{\n    while (rt_parked) {{\n        {resume} = ({cast})rt_parked;\n        \
             rt_parked = NULL;\n        {keep}rt_resume();\n    }}\n{give}}}\n"
        )
    }

    fn define_checked(&mut self, name: &str, operation: &str, ty: Type, failure: FuncId) -> String {
        let params =
            self.params(&[vec![ty; 2], self.signature(Target::Function(failure)).0].concat());
        let head = self.head(ty, name, &params.declared);
        let overflows = self.support(format!("rt_{operation}_overflows"));
        let failure = self.failure(failure, params.names[2..].to_vec());
        format!(
            "static inline {head} {{\n    if ({overflows}(rt_0, rt_1, &rt_0)) {failure}\n    return rt_0;\n}}\n"
        )
    }
}

/// The name and parameters of one of the support's allocators.
fn allocator_of(callee: Callee) -> (&'static str, &'static [Type]) {
    use Type::{Bool, I32, I64};
    match callee {
        Callee::Allocate => ("rt_allocate", &[I64, I32]),
        Callee::New => ("rt_new", &[I64, I32, I32]),
        Callee::NewVector => ("rt_new_vector", &[I32, I64, Bool, I32, I32]),
        Callee::StackArray => ("rt_stack_array", &[I32, I64, Bool, I32]),
        Callee::Target(_) => unreachable!("a target has a declaration"),
    }
}

/// A chain of tail calls may narrow a reference, so all of them are `void *` while one is parked.
fn erased(ty: Type) -> Type {
    if matches!(ty, Type::Ref(_)) { Type::Addr } else { ty }
}

/// The statements that return a call's result.
pub(crate) fn returning(call: Expr, result: Type) -> String {
    if result == Type::Void { format!("{call}; return;") } else { format!("return {call};") }
}
