//! A method in the making: stack code with any number of variables and of any length.
//!
//! Everything that the back end generates is written as a routine, and [`crate::method`] fits it
//! to the JVM's slots and limits.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use lectern_classfile::{Constant, Kind, Member, Name, Opcode};
use smallvec::SmallVec;
use smol_str::format_smolstr;

use crate::MAIN;
use crate::link::Need;
use crate::support::Support;

pub(crate) const OBJECT: &str = "Ljava/lang/Object;";
pub(crate) const OBJECTS: &str = "[Ljava/lang/Object;";
pub(crate) const INT: Name = Name::new_inline("I");

/// A method takes at most 255 slots of arguments.
const MOST_ARGUMENT_SLOTS: u16 = 255;
/// A larger switch becomes several, so that a method can be cut between them.
const MOST_CASES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(u32);
entity_impl!(Var);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Label(u32);
entity_impl!(Label);

pub(crate) type Vars = SmallVec<[Var; 3]>;

#[derive(Clone)]
pub(crate) struct Variable {
    pub descriptor: Name,
    /// A variable with a name has a slot to itself.
    pub name: Option<Name>,
}

#[derive(Clone)]
pub(crate) enum Op {
    Plain(Opcode),
    Constant(Constant),
    Member(Opcode, Arc<Member>),
    Class(Opcode, Name),
    NewArray(Name, u8),
    Load(Var),
    Store(Var),
    Increment(Var, i16),
    Jump(Opcode, Label),
    Switch(Box<[(i32, Label)]>, Label),
    /// Ends a protected range, from anywhere in which control may pass to the handler.
    Catch {
        start: Label,
        handler: Label,
        class: &'static str,
    },
    Label(Label),
    Line(u32),
    Comment(Box<str>),
    /// The stack is empty and no range is open, so the routine may be cut here.
    Boundary,
}

impl Op {
    pub(crate) fn variable(&self) -> Option<Var> {
        match *self {
            Op::Load(var) | Op::Store(var) | Op::Increment(var, _) => Some(var),
            _ => None,
        }
    }

    /// The labels that control may pass to.
    pub(crate) fn targets(&self) -> impl Iterator<Item = Label> {
        let (cases, last) = match self {
            Op::Jump(_, label) | Op::Catch { handler: label, .. } => (&[][..], Some(*label)),
            Op::Switch(cases, default) => (&cases[..], Some(*default)),
            _ => (&[][..], None),
        };
        cases.iter().map(|&(_, label)| label).chain(last)
    }

    pub(crate) fn retarget(&mut self, mut change: impl FnMut(Label) -> Label) {
        match self {
            Op::Jump(_, label) | Op::Catch { handler: label, .. } => *label = change(*label),
            Op::Switch(cases, default) => {
                cases.iter_mut().for_each(|(_, label)| *label = change(*label));
                *default = change(*default);
            }
            _ => {}
        }
    }

    pub(crate) fn falls_through(&self) -> bool {
        match self {
            Op::Plain(opcode) | Op::Jump(opcode, _) => opcode.falls_through(),
            Op::Switch(..) => false,
            _ => true,
        }
    }

    /// Whether it neither runs nor marks a place.
    pub(crate) fn is_remark(&self) -> bool {
        matches!(self, Op::Line(_) | Op::Comment(_) | Op::Boundary)
    }

    /// Its likely size, in a method with fewer than 256 slots.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Op::Plain(_) => 1,
            Op::Load(_) | Op::Store(_) => 2,
            Op::Constant(_) | Op::Class(..) | Op::Increment(..) | Op::Jump(..) => 3,
            Op::Member(Opcode::Invokeinterface, _) => 5,
            Op::Member(..) => 3,
            Op::NewArray(..) => 4,
            Op::Switch(cases, _) => 16 + 16 * cases.len(),
            Op::Catch { .. } | Op::Label(_) | Op::Line(_) | Op::Comment(_) | Op::Boundary => 0,
        }
    }
}

pub(crate) fn member(class: &str, name: &str, descriptor: &str) -> Arc<Member> {
    let (class, name, descriptor) = (class.into(), name.into(), descriptor.into());
    Arc::new(Member { class, name, descriptor, on_interface: false })
}

/// A generated method, as both its callers and its own code see it.
#[derive(Clone)]
pub(crate) struct Callee {
    pub opcode: Opcode,
    pub member: Arc<Member>,
    /// With the receiver, if it has one.
    pub params: Vec<Name>,
    /// How many of them fit in the descriptor. The rest travel in static fields.
    passed: usize,
    pub result: Option<Name>,
    pub need: Option<Need>,
}

impl Callee {
    pub(crate) fn new(name: &str, params: Vec<Name>, result: Option<Name>) -> Callee {
        Callee::of(Opcode::Invokestatic, MAIN, name, params, result)
    }

    pub(crate) fn of(
        opcode: Opcode,
        class: &str,
        name: &str,
        params: Vec<Name>,
        result: Option<Name>,
    ) -> Callee {
        let mut slots = 0;
        let fits = |param: &&Name| {
            slots += Kind::of(param).slots();
            slots <= MOST_ARGUMENT_SLOTS
        };
        let passed = params.iter().take_while(fits).count();
        let listed = params[usize::from(opcode != Opcode::Invokestatic)..passed].concat();
        let member = Arc::new(Member {
            class: class.into(),
            name: name.into(),
            descriptor: format_smolstr!("({listed}){}", result.as_deref().unwrap_or("V")),
            on_interface: opcode == Opcode::Invokeinterface,
        });
        Callee { opcode, member, params, passed, result, need: None }
    }

    pub(crate) fn for_need(self, need: Need) -> Callee {
        Callee { need: Some(need), ..self }
    }
}

/// A static field that holds one argument between a caller and a callee.
pub(crate) fn argument_field(purpose: &str, index: usize, descriptor: &str) -> Arc<Member> {
    let erased = erased(descriptor);
    member(MAIN, &format!("rt${purpose}{index}{}", &erased[..1]), erased)
}

/// For each [`Kind`], the descriptor that stands for all of that kind.
pub(crate) const ERASED: [&str; 5] = ["I", "J", "F", "D", OBJECT];

pub(crate) fn erased(descriptor: &str) -> &'static str {
    ERASED[Kind::of(descriptor) as usize]
}

#[derive(Clone)]
pub(crate) struct Routine {
    pub callee: Callee,
    /// The first are the parameters.
    pub vars: PrimaryMap<Var, Variable>,
    pub labels: PrimaryMap<Label, ()>,
    pub ops: Vec<Op>,
    /// What else its code mentions.
    pub needs: Vec<Need>,
}

impl Routine {
    pub(crate) fn new(callee: &Callee) -> Routine {
        let (vars, labels) = (PrimaryMap::new(), PrimaryMap::new());
        let mut routine =
            Routine { callee: callee.clone(), vars, labels, ops: vec![], needs: vec![] };
        for (index, descriptor) in callee.params.iter().enumerate() {
            let var = routine.variable(descriptor);
            if index >= callee.passed {
                routine.get_argument("extra", index, descriptor);
                routine.store(var);
                routine.boundary();
            }
        }
        routine
    }

    pub(crate) fn params(&self) -> Vec<Var> {
        self.vars.keys().take(self.callee.params.len()).collect()
    }

    /// Whether it is in its slot when the method begins.
    pub(crate) fn arrives_in_slot(&self, var: Var) -> bool {
        (var.as_u32() as usize) < self.callee.passed
    }

    pub(crate) fn variable(&mut self, descriptor: &str) -> Var {
        self.vars.push(Variable { descriptor: descriptor.into(), name: None })
    }

    pub(crate) fn kind(&self, var: Var) -> Kind {
        Kind::of(&self.vars[var].descriptor)
    }

    pub(crate) fn new_label(&mut self) -> Label {
        self.labels.push(())
    }

    pub(crate) fn place(&mut self, label: Label) {
        self.ops.push(Op::Label(label));
    }

    /// A new label, placed here.
    pub(crate) fn here(&mut self) -> Label {
        let label = self.new_label();
        self.place(label);
        label
    }

    pub(crate) fn boundary(&mut self) {
        self.ops.push(Op::Boundary);
    }

    pub(crate) fn op(&mut self, opcode: Opcode) {
        self.ops.push(Op::Plain(opcode));
    }

    pub(crate) fn each(&mut self, opcodes: &[Opcode]) {
        self.ops.extend(opcodes.iter().copied().map(Op::Plain));
    }

    pub(crate) fn constant(&mut self, constant: Constant) {
        self.ops.push(Op::Constant(constant));
    }

    pub(crate) fn int(&mut self, value: i32) {
        self.constant(Constant::Int(value));
    }

    pub(crate) fn zero(&mut self, descriptor: &str) {
        use Opcode::*;
        self.op([Iconst0, Lconst0, Fconst0, Dconst0, AconstNull][Kind::of(descriptor) as usize]);
    }

    pub(crate) fn load(&mut self, var: Var) {
        self.ops.push(Op::Load(var));
    }

    pub(crate) fn load_all(&mut self, vars: &[Var]) {
        vars.iter().for_each(|&var| self.load(var));
    }

    pub(crate) fn store(&mut self, var: Var) {
        self.ops.push(Op::Store(var));
    }

    /// Pops values into variables, the topmost into the last.
    pub(crate) fn store_all(&mut self, vars: &[Var]) {
        vars.iter().rev().for_each(|&var| self.store(var));
    }

    /// Pops a value into a new variable.
    pub(crate) fn keep(&mut self, descriptor: &str) -> Var {
        let var = self.variable(descriptor);
        self.store(var);
        var
    }

    pub(crate) fn jump(&mut self, opcode: Opcode, target: Label) {
        self.ops.push(Op::Jump(opcode, target));
    }

    pub(crate) fn goto(&mut self, target: Label) {
        self.jump(Opcode::Goto, target);
    }

    pub(crate) fn class(&mut self, opcode: Opcode, descriptor: &str) {
        let class = lectern_classfile::descriptor::class_of(descriptor).unwrap_or(descriptor);
        self.ops.push(Op::Class(opcode, class.into()));
    }

    /// Narrows the value on the stack, if the verifier may know it by a wider type.
    pub(crate) fn cast(&mut self, from: &str, to: &str) {
        if from != to && to != OBJECT && Kind::of(to) == Kind::Reference {
            self.class(Opcode::Checkcast, to);
        }
    }

    pub(crate) fn new_array(&mut self, descriptor: &str) {
        self.ops.push(Op::NewArray(descriptor.into(), 1));
    }

    /// `array, index` to an element that is known to have this descriptor.
    pub(crate) fn load_element(&mut self, array: &str, element: &str) {
        use Opcode::*;
        self.op(element_opcode(array, Iaload, [Baload, Caload, Saload]));
        self.cast(&array[1..], element);
    }

    pub(crate) fn store_element(&mut self, array: &str) {
        use Opcode::*;
        self.op(element_opcode(array, Iastore, [Bastore, Castore, Sastore]));
    }

    pub(crate) fn access(&mut self, opcode: Opcode, member: &Arc<Member>) {
        self.ops.push(Op::Member(opcode, member.clone()));
    }

    /// A member written as in Jasmin, but with no class if that is `Main`.
    pub(crate) fn named(&mut self, opcode: Opcode, text: &str) {
        let (path, descriptor) = text.split_at(text.find(['(', ' ']).expect("it has a type"));
        let (class, name) = path.rsplit_once('/').unwrap_or((MAIN, path));
        self.ops.push(Op::Member(opcode, member(class, name, descriptor.trim_start())));
    }

    pub(crate) fn invoke(&mut self, text: &str) {
        self.named(Opcode::Invokestatic, text);
        self.needs.extend(Support::named(text).map(Need::Support));
    }

    pub(crate) fn invoke_virtual(&mut self, text: &str) {
        self.named(Opcode::Invokevirtual, text);
    }

    pub(crate) fn get_static(&mut self, text: &str) {
        self.named(Opcode::Getstatic, text);
    }

    pub(crate) fn put_static(&mut self, text: &str) {
        self.named(Opcode::Putstatic, text);
    }

    pub(crate) fn call(&mut self, callee: &Callee) {
        for (index, descriptor) in callee.params.iter().enumerate().skip(callee.passed).rev() {
            self.access(Opcode::Putstatic, &argument_field("extra", index, descriptor));
        }
        self.access(callee.opcode, &callee.member);
        self.needs.extend(callee.need);
    }

    pub(crate) fn get_argument(&mut self, purpose: &str, index: usize, descriptor: &str) {
        self.access(Opcode::Getstatic, &argument_field(purpose, index, descriptor));
        self.cast(OBJECT, descriptor);
    }

    /// Returns, with the result on the stack.
    pub(crate) fn ret(&mut self) {
        let result = self.callee.result.as_deref();
        self.op(result.map_or(Opcode::Return, |result| Kind::of(result).variant(Opcode::Ireturn)));
    }

    pub(crate) fn return_int(&mut self, value: i32) {
        self.int(value);
        self.ret();
    }

    /// Writes code that is skipped if the jump is taken.
    pub(crate) fn unless(&mut self, jump: Opcode, write: impl FnOnce(&mut Routine)) {
        let skipped = self.new_label();
        self.jump(jump, skipped);
        write(self);
        self.place(skipped);
    }

    /// Ends a path that control never takes.
    pub(crate) fn unreachable(&mut self) {
        self.op(Opcode::AconstNull);
        self.op(Opcode::Athrow);
    }

    /// Ends the range from `start` here, and begins its handler with the exception on the stack.
    /// Gives the label that the caller must place after the handler, where normal control goes on.
    pub(crate) fn catch(&mut self, start: Label, class: &'static str) -> Label {
        let (handler, after) = (self.new_label(), self.new_label());
        self.ops.push(Op::Catch { start, handler, class });
        self.goto(after);
        self.place(handler);
        after
    }

    /// Jumps on an `int` or a `long`. The cases must be sorted.
    pub(crate) fn switch(&mut self, key: Var, cases: &[(i64, Label)], default: Label) {
        let is_long = self.kind(key) == Kind::Long;
        let compare = |routine: &mut Routine, case: i64, opcodes: [Opcode; 2], target| {
            routine.load(key);
            routine.constant(if is_long { Constant::Long(case) } else { Constant::Int(case as _) });
            if is_long {
                routine.op(Opcode::Lcmp);
            }
            routine.jump(opcodes[usize::from(is_long)], target);
            routine.boundary();
        };
        let is_narrow = cases.iter().all(|&(case, _)| i32::try_from(case).is_ok());
        if is_narrow && cases.len() <= MOST_CASES {
            if is_long {
                self.load(key);
                self.load(key);
                self.each(&[Opcode::L2i, Opcode::I2l, Opcode::Lcmp]);
                self.jump(Opcode::Ifne, default);
                self.load(key);
                self.op(Opcode::L2i);
            } else {
                self.load(key);
            }
            let cases = cases.iter().map(|&(case, label)| (case as i32, label));
            self.ops.push(Op::Switch(cases.collect(), default));
        } else if let [(case, target)] = *cases {
            compare(self, case, [Opcode::IfIcmpeq, Opcode::Ifeq], target);
            self.goto(default);
        } else {
            let (low, high) = cases.split_at(cases.len() / 2);
            let upper = self.new_label();
            compare(self, high[0].0, [Opcode::IfIcmpge, Opcode::Ifge], upper);
            self.switch(key, low, default);
            self.place(upper);
            self.switch(key, high, default);
        }
        self.boundary();
    }

    /// Runs the arm whose key is in `key`, or goes on after them all. No arm may fall through.
    pub(crate) fn select<T>(
        &mut self,
        key: Var,
        arms: impl IntoIterator<Item = (i64, T)>,
        mut write_arm: impl FnMut(&mut Routine, T),
    ) {
        let (keys, arms): (Vec<i64>, Vec<T>) = arms.into_iter().unzip();
        let cases: Vec<_> = keys.into_iter().map(|key| (key, self.new_label())).collect();
        let default = self.new_label();
        self.switch(key, &cases, default);
        for (&(_, label), arm) in cases.iter().zip(arms) {
            self.place(label);
            write_arm(self, arm);
            self.boundary();
        }
        self.place(default);
    }
}

fn element_opcode(array: &str, for_int: Opcode, [byte, char, short]: [Opcode; 3]) -> Opcode {
    match &array[1..] {
        "B" | "Z" => byte,
        "C" => char,
        "S" => short,
        element => Kind::of(element).variant(for_int),
    }
}
