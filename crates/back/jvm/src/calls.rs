//! The methods through which functions are called: directly, as values, as methods and in tail
//! position.
//!
//! A tail call is an ordinary call unless it may be one of an endless chain. The targets on such
//! chains *bounce*: each has a second method, its *step*, with a budget as one more argument. A
//! step calls the next with one less. With none left it parks its arguments in static fields and
//! returns, and so do all before it, down to the ordinary method, which resumes the parked call.

use std::collections::BTreeMap;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use lectern_classfile::{Kind, Name, Opcode};
use lectern_ir::{FuncId, Method, Module, Origin, Sig};
use lectern_typed::{Survey, Target, is_defined};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::MAIN;
use crate::data::Data;
use crate::link::Need;
use crate::names::Names;
use crate::routine::{Callee, ERASED, INT, Routine, argument_field, erased};

/// How many tail calls are made before the stack is unwound.
const BUDGET: i32 = 24;

/// The number of the function whose call is parked, or 0.
const PARKED: &str = "rt$parked I";

/// One of the two ways to call a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Entry {
    Ordinary,
    Step,
}

pub(crate) struct Calls {
    callees: FxHashMap<(Target, Entry), Callee>,
    bouncing: FxHashSet<Target>,
    /// The functions of each signature that are used as values, which count from 1.
    values: BTreeMap<Sig, Vec<FuncId>>,
    numbers: SecondaryMap<FuncId, i32>,
}

impl Calls {
    pub(crate) fn new(module: &Module, survey: &Survey, data: &Data) -> Calls {
        let (decls, types) = (&module.decls, &module.decls.types);
        let values = survey.function_values.iter();
        let mut calls = Calls {
            callees: FxHashMap::default(),
            bouncing: survey.endless_chains(),
            values: values.map(|(&sig, set)| (sig, set.iter().copied().collect())).collect(),
            numbers: SecondaryMap::new(),
        };
        for functions in calls.values.values() {
            (1..).zip(functions).for_each(|(number, &id)| calls.numbers[id] = number);
        }

        // The program's own functions have the first claim to their names.
        let mut functions: Vec<FuncId> =
            module.bodies.keys().filter(|&id| is_defined(module, id)).collect();
        functions.sort_by_key(|&id| decls.functions[id].origin != Origin::Program);
        let mut names = Names::of_methods();
        for id in functions {
            let decl = &decls.functions[id];
            let name = match decl.origin {
                Origin::Host(host) => host.name().replace("host_", "rt$").into(),
                _ => names.claim(&decl.name),
            };
            calls.declare(Target::Function(id), &name, decl.sig, data);
        }
        let mut names = Names::of_methods();
        let names: PrimaryMap<Method, Name> =
            types.methods.values().map(|method| names.claim(&method.name)).collect();
        for (id, method) in &types.methods {
            calls.declare(Target::Method(id), &names[id], method.sig, data);
        }
        for &sig in &survey.called_signatures {
            calls.declare(Target::Value(sig), &format!("rt$call{}", sig.as_u32()), sig, data);
        }
        calls
    }

    fn declare(&mut self, target: Target, name: &str, sig: Sig, data: &Data) {
        let signature = &data.types[sig];
        let mut params: Vec<Name> =
            signature.params.iter().flat_map(|&ty| data.values(ty)).collect();
        let (mut opcode, mut class) = (Opcode::Invokestatic, MAIN);
        match target {
            Target::Function(_) => {}
            Target::Value(_) => params.push(INT),
            Target::Method(method) => {
                let owner = data.types.methods[method].owner;
                let is_interface = data.types.records[owner].is_interface;
                opcode = if is_interface { Opcode::Invokeinterface } else { Opcode::Invokevirtual };
                class = &data.classes[owner];
            }
        }
        let bounces = self.bounces(target);
        let mut add = |entry, name: &str, params| {
            let callee = Callee::of(opcode, class, name, params, data.value(signature.result));
            self.callees.insert((target, entry), callee.for_need(Need::Call(target, entry)));
        };
        if bounces {
            add(Entry::Step, &format!("{name}$step"), [&params[..], &[INT]].concat());
        }
        add(Entry::Ordinary, name, params);
    }

    pub(crate) fn bounces(&self, target: Target) -> bool {
        self.bouncing.contains(&target)
    }

    pub(crate) fn callee(&self, target: Target, entry: Entry) -> &Callee {
        self.callees.get(&(target, entry)).expect("a function that is called has a body")
    }

    pub(crate) fn function(&self, id: FuncId) -> &Callee {
        self.callee(Target::Function(id), Entry::Ordinary)
    }

    /// The entry whose method holds a function's own code.
    pub(crate) fn body_entry(&self, id: FuncId) -> Entry {
        if self.bounces(Target::Function(id)) { Entry::Step } else { Entry::Ordinary }
    }

    /// What stands for a function as a value.
    pub(crate) fn number(&self, id: FuncId) -> i32 {
        self.numbers[id]
    }

    /// Hands the parameters on to a function and returns its result. A step hands on its budget.
    fn forward(&self, code: &mut Routine, function: FuncId, entry: Entry) {
        let params = code.params();
        code.load_all(&params[..self.function(function).params.len()]);
        let entry = if entry == Entry::Step { self.body_entry(function) } else { entry };
        if entry == Entry::Step {
            code.load(params[params.len() - 1]);
        }
        code.call(self.callee(Target::Function(function), entry));
        code.ret();
    }

    /// The method that calls a function value.
    pub(crate) fn write_dispatch(&self, sig: Sig, entry: Entry) -> Routine {
        let mut code = Routine::new(self.callee(Target::Value(sig), entry));
        let params = code.params();
        let number = params[params.len() - 1 - usize::from(entry == Entry::Step)];
        let arms = (1..).zip(self.values.get(&sig).into_iter().flatten());
        code.select(number, arms, |code, &function| self.forward(code, function, entry));
        code.unreachable();
        code
    }

    /// A class's method, which calls the function that implements it.
    pub(crate) fn write_override(&self, method: Method, entry: Entry, function: FuncId) -> Routine {
        let mut code = Routine::new(self.callee(Target::Method(method), entry));
        self.forward(&mut code, function, entry);
        code
    }

    /// The ordinary method of a function that bounces.
    pub(crate) fn write_trampoline(&self, id: FuncId) -> Routine {
        let mut code = Routine::new(self.function(id));
        code.load_all(&code.params());
        code.int(BUDGET);
        code.call(self.callee(Target::Function(id), Entry::Step));
        return_unless_parked(&mut code);
        let result = code.callee.result.clone();
        code.call(&resume(result.as_deref().map(Kind::of)));
        result.inspect(|result| code.cast(erased(result), result));
        code.ret();
        code
    }

    /// The start of a step, which parks the call if the budget is spent.
    pub(crate) fn write_parking(&self, code: &mut Routine, id: FuncId) {
        let (mut params, go_on) = (code.params(), code.new_label());
        code.load(params.pop().expect("a step has a budget"));
        code.jump(Opcode::Ifne, go_on);
        for (index, param) in params.into_iter().enumerate() {
            code.load(param);
            let field = argument_field("parked", index, &code.vars[param].descriptor);
            code.access(Opcode::Putstatic, &field);
            code.boundary();
        }
        code.int(id.as_u32() as i32);
        code.put_static(PARKED);
        code.callee.result.clone().inspect(|result| code.zero(result));
        code.ret();
        code.place(go_on);
    }

    /// The method that makes parked calls until one gives a result of this kind.
    pub(crate) fn write_resume(&self, kind: Option<Kind>) -> Routine {
        let mut code = Routine::new(&resume(kind));
        let again = code.here();
        code.get_static(PARKED);
        let parked = code.keep("I");
        code.int(0);
        code.put_static(PARKED);
        let steps = self.bouncing.iter().filter_map(|&target| match target {
            Target::Function(id) => Some((id.as_u32().into(), self.callee(target, Entry::Step))),
            _ => None,
        });
        let steps: BTreeMap<i64, &Callee> =
            steps.filter(|(_, step)| step.result.as_deref().map(Kind::of) == kind).collect();
        code.select(parked, steps, |code, step| {
            for (index, param) in step.params[..step.params.len() - 1].iter().enumerate() {
                code.get_argument("parked", index, param);
            }
            code.int(BUDGET);
            code.call(step);
            return_unless_parked(code);
            code.goto(again);
        });
        code.unreachable();
        code
    }
}

fn resume(kind: Option<Kind>) -> Callee {
    let result = kind.map(|kind| ERASED[kind as usize]);
    let name = format!("rt$resume{}", &result.unwrap_or("V")[..1]);
    Callee::new(&name, vec![], result.map(Name::from)).for_need(Need::Resume(kind))
}

/// Returns the result on the stack, or else drops it.
fn return_unless_parked(code: &mut Routine) {
    let result = code.callee.result.clone().map(|result| code.keep(&result));
    let parked = code.new_label();
    code.get_static(PARKED);
    code.jump(Opcode::Ifne, parked);
    code.load_all(result.as_slice());
    code.ret();
    code.place(parked);
}
