//! What one instruction refers to, whether it may (JVMS 5.4.3), and what that makes reachable.

use lectern_classfile::Opcode::{self, *};
use lectern_classfile::descriptor::array_of;
use lectern_classfile::{Class, Code, Constant, Instruction, Member, Operand, access};

use super::{Link, Walk};
use crate::generate;
use crate::hooks::Hook;
use crate::program::{ClassId, MethodId};

/// The error is why only a JVM can go on.
type Linked<T = Link> = Result<T, String>;

impl Walk<'_, '_> {
    pub(super) fn link(&mut self, user: MethodId, instruction: &Instruction) -> Linked {
        let opcode = instruction.opcode;
        for &hook in checks(opcode) {
            if hook != Hook::Index || self.program.checks_indices(user.0) {
                self.hook(hook);
            }
        }
        Ok(match (opcode, &instruction.operand) {
            (Monitorenter | Monitorexit, _) => {
                return Err(format!("`{}` needs a JVM", opcode.mnemonic()));
            }
            (Frem, _) => Link::Call(self.hook(Hook::FloatRemainder)),
            (Drem, _) => Link::Call(self.hook(Hook::DoubleRemainder)),
            (_, Operand::Constant(constant)) => self.constant(constant)?,
            (Getstatic | Putstatic | Getfield | Putfield, Operand::Member(member)) => {
                self.field(user, opcode, member)?
            }
            (_, Operand::Member(member)) => self.call(user, opcode, member)?,
            (New, Operand::Class(name)) => {
                let class = self.class(name)?;
                let flags = self.program.classes[class].class.access;
                if flags & (access::ABSTRACT | access::INTERFACE) != 0 {
                    return Err(format!("`{name}` is abstract, so `new` cannot make one"));
                }
                self.instantiate(class);
                self.initialize(class);
                Link::Class(class)
            }
            (Anewarray, Operand::Class(element)) => self.array(&array_of(element))?,
            (_, Operand::Primitive(element)) => self.array(&["[", element.descriptor].concat())?,
            (_, Operand::Class(name)) => Link::Class(self.class(name)?),
            (_, Operand::MultiArray { descriptor, dimensions }) => {
                self.class(descriptor)?;
                let key = (descriptor.clone(), *dimensions);
                let known = self.generated.get(&key).copied();
                let method = known.unwrap_or_else(|| {
                    self.adopt(generate::nested_arrays(descriptor, *dimensions))
                });
                self.generated.insert(key, method);
                Link::Call(method)
            }
            (_, Operand::CallSite(site)) => {
                let Member { class, name, .. } = &site.bootstrap.member;
                let cause = || format!("`invokedynamic` through `{class}/{name}` needs a JVM");
                Link::Call(self.adopt(generate::concatenation(site).ok_or_else(cause)?))
            }
            _ => Link::Nothing,
        })
    }

    fn adopt(&mut self, generated: Class) -> MethodId {
        let method =
            MethodId(self.program.define(generated.into(), None).expect("it extends Object"), 0);
        self.reach(method);
        method
    }

    pub(super) fn class(&mut self, name: &str) -> Linked<ClassId> {
        self.program.load(name).map_err(|missing| match missing == name {
            true => format!("the class `{name}` is neither given nor in lectern's Java library"),
            false => format!("`{name}` needs `{missing}`, which is missing or cannot be extended"),
        })
    }

    fn array(&mut self, descriptor: &str) -> Linked {
        let class = self.class(descriptor)?;
        self.instantiate(class);
        Ok(Link::Class(class))
    }

    fn constant(&mut self, constant: &Constant) -> Linked {
        Ok(match constant {
            Constant::Int(_) | Constant::Long(_) | Constant::Float(_) | Constant::Double(_) => {
                Link::Nothing
            }
            Constant::String(text) => {
                Link::Literal(self.found.literals.insert_full(text.clone()).0)
            }
            Constant::Class(name) => {
                self.hook(Hook::Class);
                Link::Class(self.class(name)?)
            }
            _ => return Err("method handles and dynamic constants need a JVM".into()),
        })
    }

    /// The class that a member is looked for in, or else the message for a missing member.
    fn owner(&mut self, member: &Member, shown: &dyn Fn() -> String) -> Linked<ClassId> {
        match self.class(&member.class) {
            Err(_) if member.class.starts_with("java") => Err(self.lacks(ClassId::OBJECT, shown())),
            owner => owner,
        }
    }

    fn lacks(&self, owner: ClassId, member: String) -> String {
        match self.program.is_library(owner) {
            true => format!("`{member}` is not in lectern's Java library"),
            false => format!("`{member}` is neither given nor in lectern's Java library"),
        }
    }

    fn field(&mut self, user: MethodId, opcode: Opcode, member: &Member) -> Linked {
        let shown = || format!("{}/{} {}", member.class, member.name, member.descriptor);
        let owner = self.owner(member, &shown)?;
        let field = self.program.resolve_field(owner, &member.name, &member.descriptor);
        let field = field.ok_or_else(|| self.lacks(owner, shown()))?;
        let (flags, is_static) =
            (self.program.field(field).access, matches!(opcode, Getstatic | Putstatic));
        let is_fixed = flags & access::FINAL != 0 && field.0 != user.0;
        if is_static != (flags & access::STATIC != 0)
            || is_fixed && matches!(opcode, Putstatic | Putfield)
            || !self.program.may_access(user.0, field.0, flags)
        {
            return Err(format!("the flags of `{}` forbid this `{}`", shown(), opcode.mnemonic()));
        }
        if self.found.fields.insert(field) && is_static {
            if let Some(value) = self.program.field(field).value.clone() {
                self.constant(&value)?;
            } else if self.program.is_library(field.0) {
                let own = self.program.declared(field.0, &member.name, "()V");
                self.run_early(own.or_else(|| self.program.declared(field.0, "<clinit>", "()V")));
            }
            self.initialize(field.0);
        }
        Ok(Link::Field(field))
    }

    fn call(&mut self, user: MethodId, opcode: Opcode, member: &Member) -> Linked {
        let Member { name, descriptor, .. } = member;
        let shown = || format!("{}/{name}{descriptor}", member.class);
        let mut owner = self.owner(member, &shown)?;
        let is_interface = self.program.is_interface(owner);
        if opcode == Invokespecial && name != "<init>" && owner != user.0 && !is_interface {
            owner = self.program.classes[user.0].superclass.unwrap_or(owner);
        }
        let method = self.program.resolve_method(owner, name, descriptor);
        let method = method.ok_or_else(|| self.lacks(owner, shown()))?;
        let (definition, is_array) =
            (self.program.method(method), self.program.classes[owner].is_array());
        let (flags, has_code) = (definition.access, definition.code.is_some());
        if (opcode == Invokestatic) != definition.is_static()
            || opcode == if is_interface { Invokevirtual } else { Invokeinterface }
            || !is_array && !self.program.may_access(user.0, method.0, flags)
        {
            return Err(format!("the flags of `{}` forbid this `{}`", shown(), opcode.mnemonic()));
        }
        let is_fixed = flags & (access::PRIVATE | access::FINAL) != 0 || is_array;
        if matches!(opcode, Invokevirtual | Invokeinterface) && !is_fixed {
            return Ok(Link::Dispatch(self.dispatch(owner, method)));
        }
        if self.program.is_library(method.0) && flags & access::ABSTRACT == 0 {
            match name.as_str() {
                "identityHash" => self.found.uses_identity_hash = true,
                "setErr" => self.needs_exceptions = true,
                "arraycopy" => _ = self.hook(Hook::Copy),
                "checkedAdd" | "checkedSub" | "checkedMul" => _ = self.hook(Hook::Overflow),
                _ => {}
            }
        } else if !has_code {
            return Err(format!("`{}` has no code", shown()));
        } else if opcode == Invokestatic {
            self.initialize(method.0);
        }
        let method = self.stand_in(self.past_forwarders(method));
        self.reach(method);
        Ok(Link::Call(method))
    }

    /// Most of the library's exceptions have constructors that only pass their arguments on.
    fn past_forwarders(&self, method: MethodId) -> MethodId {
        let definition = self.program.method(method);
        if definition.name != "<init>" || !self.program.is_library(method.0) {
            return method;
        }
        let code = self
            .program
            .code(method)
            .into_iter()
            .flat_map(Code::instructions)
            .map(|(_, each)| each);
        let mut rest = code
            .enumerate()
            .skip_while(|(index, each)| [Aload0, Aload1, Aload2].get(*index) == Some(&each.opcode));
        match (rest.next().map(|(_, each)| &each.operand), rest.next()) {
            (Some(Operand::Member(next)), Some((_, last)))
                if last.opcode == Return && next.descriptor == definition.descriptor =>
            {
                let parent = self.program.classes[method.0].superclass;
                let next =
                    parent.and_then(|id| self.program.declared(id, "<init>", &next.descriptor));
                next.map_or(method, |next| self.past_forwarders(next))
            }
            _ => method,
        }
    }
}

/// The failures of an instruction's own checks, but for that of a null.
fn checks(opcode: Opcode) -> &'static [Hook] {
    match opcode {
        Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload | Iastore
        | Lastore | Fastore | Dastore | Bastore | Castore | Sastore => &[Hook::Index],
        Aastore => &[Hook::Index, Hook::Store],
        Idiv | Ldiv | Irem | Lrem => &[Hook::Divisor],
        Newarray | Anewarray => &[Hook::Size],
        Checkcast => &[Hook::Cast],
        Invokeinterface => &[Hook::Interface],
        _ => &[],
    }
}
