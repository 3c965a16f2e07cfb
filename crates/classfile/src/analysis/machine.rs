//! One instruction's effect on a frame, and what can be wrong with it.

use lectern_source::Diagnostic;

use super::hierarchy::UNKNOWN;
use super::{Context, Frame, Type, Value};
use crate::descriptor::{Signature, array_of, class_of};
use crate::{Instruction, Kind, Member, OBJECT, Opcode, Operand};

/// Runs instructions on types. After a value of the wrong type it goes on as if that were right,
/// so that one slip gives one message.
pub(super) struct Machine<'a> {
    context: &'a Context<'a>,
    pub(super) frame: Frame,
    /// The height of the stack in slots.
    pub(super) depth: usize,
    /// The index of the current instruction.
    at: usize,
    /// The first thing wrong with the current instruction.
    pub(super) problem: Option<Diagnostic>,
    /// Set whenever a local changes its type.
    pub(super) locals_changed: bool,
}

/// The stack is past repair, so this path ends.
pub(super) struct Stuck;

type Step<T = ()> = Result<T, Stuck>;

impl<'a> Machine<'a> {
    pub(super) fn new(context: &'a Context<'a>, frame: Frame) -> Machine<'a> {
        Machine { context, depth: frame.depth(), frame, at: 0, problem: None, locals_changed: true }
    }

    pub(super) fn execute(&mut self, at: usize, instruction: &Instruction) -> Step {
        use Opcode::*;
        self.at = at;
        let opcode = instruction.opcode;
        if let Some(slot) = instruction.slot() {
            return self.access_local(opcode, slot.into());
        }
        if opcode.is_return() {
            return self.leave(opcode);
        }
        if let Some((popped, pushed)) = opcode.effect() {
            self.require(popped.len())?;
            popped.iter().rev().for_each(|&letter| _ = self.pop_letter(letter));
            pushed.iter().for_each(|&letter| self.push(letter_type(letter)));
            return Ok(());
        }
        match (opcode, &instruction.operand) {
            (Pop, _) => self.discard(1)?,
            (Pop2, _) => self.discard(2)?,
            (Dup, _) => self.duplicate(1, 0)?,
            (DupX1, _) => self.duplicate(1, 1)?,
            (DupX2, _) => self.duplicate(1, 2)?,
            (Dup2, _) => self.duplicate(2, 0)?,
            (Dup2X1, _) => self.duplicate(2, 1)?,
            (Dup2X2, _) => self.duplicate(2, 2)?,
            (Swap, _) => {
                self.duplicate(1, 1)?;
                self.pop();
            }
            (Aaload, _) => {
                self.require(2)?;
                self.pop_letter(b'I');
                let element = match self.pop_letter(b'a') {
                    Some(Type::Object(array)) => Type::of(&array[1..]),
                    _ => Type::Null,
                };
                self.push(element);
            }
            (Athrow, _) => self.take(&Type::Object("java/lang/Throwable".into()), "")?,
            (Jsr | JsrW, Operand::Label(label)) => {
                self.push(Type::ReturnAddress(self.context.position(*label)));
            }
            (New, _) => self.push(Type::Uninitialized(at)),
            (Anewarray, Operand::Class(class)) => self.allocate(1, &array_of(class))?,
            (_, Operand::Primitive(element)) => {
                self.allocate(1, &["[", element.descriptor].concat())?;
            }
            (_, Operand::MultiArray { descriptor, dimensions }) => {
                self.allocate((*dimensions).into(), descriptor)?;
            }
            (_, Operand::Class(class)) => {
                self.take(&Type::Object(OBJECT.into()), "")?;
                self.push(if opcode == Checkcast {
                    Type::Object(class.clone())
                } else {
                    Type::Int
                });
            }
            (_, Operand::Constant(constant)) => {
                self.push(constant.descriptor().map_or(Type::Top, Type::of));
            }
            (Getstatic | Putstatic | Getfield | Putfield, Operand::Member(field)) => {
                self.access_field(opcode, field)?;
            }
            (_, Operand::Member(method)) => {
                self.call(&method.descriptor, (opcode != Invokestatic).then_some(method))?;
            }
            (_, Operand::CallSite(site)) => self.call(&site.descriptor, None)?,
            _ => return Err(self.stuck("has the wrong kind of operand".into())),
        }
        Ok(())
    }

    fn instruction(&self) -> &'a Instruction {
        self.context.instruction(self.at)
    }

    /// An error whose sentence starts with the current mnemonic.
    fn error(&self, predicate: String) -> Diagnostic {
        let Instruction { opcode, span, .. } = self.instruction();
        Diagnostic::error(*span, format!("`{}` {predicate}", opcode.mnemonic()))
    }

    fn report(&mut self, problem: Diagnostic) {
        self.problem.get_or_insert(problem);
    }

    fn stuck(&mut self, predicate: String) -> Stuck {
        self.problem = Some(self.error(predicate));
        Stuck
    }

    fn push(&mut self, ty: Type) {
        self.depth += ty.slots();
        self.frame.stack.push(Value { ty, pushed_by: Some(self.at) });
    }

    /// Checks that this many values can be popped.
    fn require(&mut self, values: usize) -> Step {
        if self.frame.stack.len() >= values {
            return Ok(());
        }
        let needed = if values == 1 { "a value".into() } else { format!("{values} values") };
        Err(self.too_few(&needed))
    }

    fn too_few(&mut self, needed: &str) -> Stuck {
        let state = match self.frame.stack.len() {
            0 => "is empty".into(),
            _ => format!("holds only {}", self.frame.stack_text()),
        };
        self.stuck(format!("needs {needed}, but the stack {state}"))
    }

    fn pop(&mut self) -> Value {
        let value = self.frame.stack.pop().expect("the height was checked");
        self.depth -= value.ty.slots();
        value
    }

    fn mismatch(&self, wanted: &str, found: &Value) -> Diagnostic {
        let problem = self.error(format!("needs {wanted}, but finds {}", found.ty.described()));
        self.context.show_origin(problem, found)
    }

    fn take(&mut self, wanted: &Type, role: &str) -> Step {
        self.require(1)?;
        self.pop_as(wanted, || role.into());
        Ok(())
    }

    /// Pops a value that must be a `wanted`. `role` says what for, starting with a blank.
    fn pop_as(&mut self, wanted: &Type, role: impl FnOnce() -> String) {
        let found = self.pop();
        let is_vague = |class: &str| self.context.infers_frames && class.contains(UNKNOWN);
        if !self.context.hierarchy.accepts(wanted, &found.ty) {
            let described = match wanted {
                Type::Object(class) if class == OBJECT => "an object".into(),
                _ => wanted.described(),
            };
            let mut problem = self.mismatch(&(described + &role()), &found);
            problem.help.extend(conversion(&found.ty, wanted));
            self.report(problem);
        } else if let (Type::Object(to), Type::Object(from)) = (wanted, &found.ty)
            && is_vague(from)
            && *to != from.replace(UNKNOWN, OBJECT)
            && to != OBJECT
        {
            let predicate = format!(
                "needs {}, but paths bring different classes here whose common superclass is \
                 not known, so the computed frame says `{OBJECT}`",
                wanted.described()
            );
            let help = format!("add `checkcast {to}`, or declare the local's type with `.var`");
            self.report(self.error(predicate).help(help));
        }
    }

    /// Pops what a letter of the opcode table stands for, and returns its type if that is right.
    fn pop_letter(&mut self, letter: u8) -> Option<Type> {
        if matches!(letter, b'I' | b'J' | b'F' | b'D') {
            self.pop_as(&letter_type(letter), String::new);
            return None;
        }
        let (elements, wanted): (&[u8], _) = match letter {
            b'A' => (b"", "a reference"),
            b'i' => (b"I", "an array of int"),
            b'j' => (b"J", "an array of long"),
            b'f' => (b"F", "an array of float"),
            b'd' => (b"D", "an array of double"),
            b'b' => (b"BZ", "an array of byte or boolean"),
            b'c' => (b"C", "an array of char"),
            b's' => (b"S", "an array of short"),
            b'a' => (b"L[", "an array of references"),
            _ => (b"IJFDBZCSL[", "an array"),
        };
        let found = self.pop();
        let fits = match &found.ty {
            ty if letter == b'A' => ty.kind() == Some(Kind::Reference),
            Type::Object(class) => {
                matches!(class.as_bytes(), [b'[', e, ..] if elements.contains(e))
            }
            ty => *ty == Type::Null,
        };
        if !fits {
            self.report(self.mismatch(wanted, &found));
        }
        fits.then_some(found.ty)
    }

    /// The index in the stack where its top `slots` slots begin.
    fn boundary(&mut self, slots: usize) -> Step<usize> {
        let (mut index, mut counted) = (self.frame.stack.len(), 0);
        while counted < slots {
            let Some(below) = index.checked_sub(1) else {
                let needed = if slots == 1 { "a value".into() } else { format!("{slots} slots") };
                return Err(self.too_few(&needed));
            };
            index = below;
            counted += self.frame.stack[index].ty.slots();
        }
        if counted > slots {
            let split = &self.frame.stack[index];
            let problem = self.error(format!("would split {} in two", split.ty.described()));
            let help = "a long or a double takes two slots: see `pop2`, `dup2` and `dup_x2`";
            self.problem = Some(self.context.show_origin(problem, split).help(help));
            return Err(Stuck);
        }
        Ok(index)
    }

    fn discard(&mut self, slots: usize) -> Step {
        let start = self.boundary(slots)?;
        self.frame.stack.truncate(start);
        self.depth -= slots;
        Ok(())
    }

    /// Copies the top `slots` slots to below the `skipped` slots under them.
    fn duplicate(&mut self, slots: usize, skipped: usize) -> Step {
        let below = self.boundary(slots + skipped)?;
        let start = self.boundary(slots)?;
        let copied = self.frame.stack.len() - start;
        self.frame.stack.extend_from_within(start..);
        self.frame.stack[below..].rotate_right(copied);
        self.depth += slots;
        Ok(())
    }

    fn allocate(&mut self, lengths: usize, array: &str) -> Step {
        self.require(lengths)?;
        (0..lengths).for_each(|_| self.pop_as(&Type::Int, || " as a length".into()));
        self.push(Type::Object(array.into()));
        Ok(())
    }

    fn access_local(&mut self, opcode: Opcode, slot: usize) -> Step {
        match opcode.effect() {
            Some((&[letter], _)) => {
                self.require(1)?;
                let top = &self.frame.stack[self.frame.stack.len() - 1].ty;
                let ty = match top {
                    Type::ReturnAddress(_) if letter == b'A' => self.pop().ty,
                    _ => self.pop_letter(letter).unwrap_or(letter_type(letter)),
                };
                self.locals_changed |= *self.frame.local(slot) != ty;
                self.frame.set_local(slot, ty);
            }
            Some((_, &[letter])) => {
                let ty = self.read_local(slot, letter_type(letter));
                self.push(ty);
            }
            Some(_) => _ = self.read_local(slot, Type::Int),
            None if matches!(self.frame.local(slot), Type::ReturnAddress(_)) => {}
            None => return Err(self.stuck(format!("needs a return address in local {slot}"))),
        }
        Ok(())
    }

    /// The type in a slot, which must be of the same kind as `like`.
    fn read_local(&mut self, slot: usize, like: Type) -> Type {
        let found = self.frame.local(slot);
        if found.kind() == like.kind() {
            return found.clone();
        }
        let before = slot.checked_sub(1).map(|before| self.frame.local(before));
        let problem = match (found, before) {
            (Type::Top, Some(wide @ (Type::Long | Type::Double))) => self.error(format!(
                "reads local {slot}, which is the second half of the {wide} in local {}",
                slot - 1
            )),
            (Type::Top, _) if like.slots() == 2 && *self.frame.local(slot + 1) != Type::Top => {
                let next = slot + 1;
                self.error(format!(
                    "reads locals {slot} and {next} as one {like}, but local {next} holds {}",
                    self.frame.local(next).described()
                ))
                .help("a long or a double takes two locals, and a store to either destroys it")
            }
            (Type::Top, _) => self
                .error(format!("reads local {slot}, which may hold no value here"))
                .help("every path to here must store to it first, and all the same kind of value"),
            _ => {
                let wanted =
                    if like == Type::Null { "a reference".into() } else { like.described() };
                self.error(format!(
                    "needs {wanted} in local {slot}, but finds {}",
                    found.described()
                ))
            }
        };
        self.report(self.context.show_last_store(problem, self.at, slot));
        if *self.frame.local(slot) == Type::Top {
            self.frame.set_local(slot, like.clone());
        }
        like
    }

    fn access_field(&mut self, opcode: Opcode, field: &Member) -> Step {
        let stores = matches!(opcode, Opcode::Putstatic | Opcode::Putfield);
        let has_owner = matches!(opcode, Opcode::Getfield | Opcode::Putfield);
        self.require(usize::from(stores) + usize::from(has_owner))?;
        if stores {
            self.pop_as(&Type::of(&field.descriptor), || format!(" for `{}`", field.name));
        }
        // A constructor may set its own fields before it calls the superclass's.
        let is_early = |owner: &Value| owner.ty == Type::UninitializedThis;
        if opcode == Opcode::Putfield
            && field.class == self.context.class.name
            && self.frame.stack.last().is_some_and(is_early)
        {
            self.pop();
        } else if has_owner {
            let role = || format!(" as the owner of `{}`", field.name);
            self.pop_as(&Type::Object(field.class.clone()), role);
        }
        if !stores {
            self.push(Type::of(&field.descriptor));
        }
        Ok(())
    }

    /// `method` is given if the call has a receiver.
    fn call(&mut self, descriptor: &str, method: Option<&Member>) -> Step {
        let Some(signature) = Signature::parse(descriptor) else {
            return Err(self.stuck(format!("has the malformed descriptor `{descriptor}`")));
        };
        let parameters: Vec<&str> = signature.parameters().collect();
        if self.frame.stack.len() < parameters.len() + usize::from(method.is_some()) {
            let needed = match (method, parameters.len()) {
                (None, 1) => "an argument".into(),
                (None, count) => format!("{count} arguments"),
                (Some(_), 0) => "a receiver".into(),
                (Some(_), 1) => "a receiver and an argument".into(),
                (Some(_), count) => format!("a receiver and {count} arguments"),
            };
            return Err(self.too_few(&needed));
        }
        for (index, parameter) in parameters.iter().enumerate().rev() {
            self.pop_as(&Type::of(parameter), || format!(" as argument {}", index + 1));
        }
        match method {
            Some(method) if method.name == "<init>" => self.construct(method),
            Some(method) => {
                let class = match self.instruction().opcode {
                    Opcode::Invokespecial => self.context.class.name.clone(),
                    Opcode::Invokeinterface => OBJECT.into(),
                    _ => method.class.clone(),
                };
                self.pop_as(&Type::Object(class), || " as its receiver".into());
            }
            None => {}
        }
        if let Some(result) = signature.result {
            self.push(Type::of(result));
        }
        Ok(())
    }

    /// After a constructor, every copy of the receiver is a proper object.
    fn construct(&mut self, constructor: &Member) {
        let (receiver, this) = (self.pop(), self.context.class);
        let (class, other) = match &receiver.ty {
            Type::UninitializedThis => (&this.name, this.superclass.as_ref()),
            Type::Uninitialized(site) if let Some(class) = self.context.made_at(*site) => {
                (class, None)
            }
            _ => return self.report(self.mismatch("a fresh object from `new`", &receiver)),
        };
        if constructor.class != *class && Some(&constructor.class) != other {
            let allowed = other.unwrap_or(class);
            let predicate =
                format!("must call a constructor of `{allowed}`, not of `{}`", constructor.class);
            self.report(self.error(predicate));
        }
        for local in self.frame.locals.iter_mut().filter(|local| **local == receiver.ty) {
            *local = Type::Object(class.clone());
            self.locals_changed = true;
        }
        for copy in self.frame.stack.iter_mut().filter(|value| value.ty == receiver.ty) {
            copy.ty = Type::Object(class.clone());
        }
    }

    fn leave(&mut self, opcode: Opcode) -> Step {
        let result = self.context.result;
        let proper = result.map_or(Opcode::Return, |ty| Kind::of(ty).variant(Opcode::Ireturn));
        if opcode != proper {
            let returns = result.map_or("nothing".into(), |ty| <Type>::of(ty).described());
            let problem = self.error(format!("ends a method that returns {returns}"));
            self.report(problem.help(format!("use `{}`", proper.mnemonic())));
        } else if let Some(result) = result {
            let role = if class_of(result).is_some() { " as the method's result" } else { "" };
            self.take(&Type::of(result), role)?;
        } else if self.frame.locals.contains(&Type::UninitializedThis) {
            let superclass = self.context.class.superclass.as_deref().unwrap_or(OBJECT);
            let problem = self.error("ends a constructor that has not called another".into());
            let help = format!("begin with `aload_0` and `invokespecial {superclass}/<init>()V`");
            self.report(problem.help(help));
        }
        Ok(())
    }
}

/// Null stands in for any reference, since it passes for all of them.
fn letter_type(letter: u8) -> Type {
    match letter {
        b'I' => Type::Int,
        b'J' => Type::Long,
        b'F' => Type::Float,
        b'D' => Type::Double,
        _ => Type::Null,
    }
}

fn conversion(from: &Type, to: &Type) -> Option<String> {
    let initial = |ty: &Type| ['i', 'l', 'f', 'd'].get(ty.kind()? as usize).copied();
    Some(format!(
        "`{}2{}` converts {} to {}",
        initial(from)?,
        initial(to)?,
        from.described(),
        to.described()
    ))
}
