//! Faults that the JVM finds only when it starts the program or first runs an instruction.

use lectern_source::{Diagnostic, closest};
use rustc_hash::FxHashMap;

use super::{Declared, members};
use crate::descriptor::Signature;
use crate::{
    Class, Code, Form, Instruction, Member, Method, OBJECT, Opcode, Operand, Primitive, access,
};

const MAIN_DESCRIPTOR: &str = "([Ljava/lang/String;)V";

impl Class {
    /// Whether `java` can start it.
    pub fn has_main(&self) -> bool {
        const FLAGS: u16 = access::PUBLIC | access::STATIC;
        (self.methods.iter()).any(|method| {
            method.name == "main"
                && method.descriptor == MAIN_DESCRIPTOR
                && method.access & FLAGS == FLAGS
        })
    }
}

/// The fault of a method named `main`, with its class's index, if no class has a proper one.
pub(crate) fn entry_point(classes: &[Class]) -> Option<(usize, Diagnostic)> {
    if classes.iter().any(Class::has_main) {
        return None;
    }
    let methods = classes
        .iter()
        .enumerate()
        .flat_map(|(index, class)| class.methods.iter().map(move |method| (index, method)));
    let (index, main) = methods
        .filter(|(_, method)| is_meant_as_main(method))
        .max_by_key(|(_, method)| method.descriptor == MAIN_DESCRIPTOR)?;
    let fault = match main.descriptor.as_str() {
        MAIN_DESCRIPTOR => format!(
            "its flags are {:#06x}, but must include public and static (0x0009)",
            main.access
        ),
        other => {
            format!("its descriptor is `{}`, but must be `{MAIN_DESCRIPTOR}`", other.escape_debug())
        }
    };
    Some((index, Diagnostic::error(main.span, format!("`java` cannot start this `main`: {fault}"))))
}

/// One with several parameters is an ordinary method that happens to have the name.
fn is_meant_as_main(method: &Method) -> bool {
    let is_short = |signature: Signature| signature.parameters().count() <= 1;
    method.name == "main" && Signature::parse(&method.descriptor).is_some_and(is_short)
}

struct Program<'a> {
    classes: FxHashMap<&'a str, &'a Class>,
    /// By class, name and descriptor.
    members: FxHashMap<[&'a str; 3], Declared<'a>>,
}

/// Warnings, each with its class's index, about uses of members that these classes do not have.
pub(crate) fn links(classes: &[Class]) -> Vec<(usize, Diagnostic)> {
    const MOST: usize = 100;
    let by_name: FxHashMap<_, _> =
        classes.iter().map(|class| (class.name.as_str(), class)).collect();
    // Classes that share a name are not one program.
    if by_name.len() < classes.len() {
        return vec![];
    }
    let keyed = |class| {
        members(class).map(move |member| ([&class.name, member.name, member.descriptor], member))
    };
    let program = &Program { classes: by_name, members: classes.iter().flat_map(keyed).collect() };
    let warnings = classes.iter().enumerate().flat_map(|(index, class)| {
        let instructions = class.methods.iter().flat_map(|method| {
            method.code.iter().flat_map(Code::instructions).map(move |(_, each)| (method, each))
        });
        instructions.filter_map(move |(method, instruction)| match &instruction.operand {
            Operand::Member(member) if member.class == "java/io/PrintStream" => {
                Some((index, misprint(instruction, member)?))
            }
            Operand::Member(member) => {
                Some((index, program.check(class, method, instruction, member)?))
            }
            Operand::Class(name) if !program.classes.contains_key(name.as_str()) => {
                Some((index, primitive_as_class(instruction, name)?))
            }
            _ => None,
        })
    });
    warnings.take(MOST).collect()
}

/// Nearly every course's programs print, and the JVM converts no argument to fit an overload.
fn misprint(instruction: &Instruction, member: &Member) -> Option<Diagnostic> {
    const PRINTED: &str = "Z C I J F D [C Ljava/lang/String; Ljava/lang/Object;";
    let Member { name, descriptor, .. } = member;
    if !matches!(name.as_str(), "print" | "println") || Signature::parse(descriptor).is_none() {
        return None;
    }
    let warning = |message| Diagnostic::warning(instruction.span, message);
    let exists =
        descriptor.strip_prefix('(').and_then(|rest| rest.strip_suffix(")V")).is_some_and(|item| {
            PRINTED.split(' ').any(|known| known == item) || item.is_empty() && name == "println"
        });
    if !exists {
        let message =
            format!("`java/io/PrintStream` has no method `{name}{}`", descriptor.escape_debug());
        return Some(warning(message).help(format!("it returns V, and takes one of {PRINTED}")));
    }
    (instruction.opcode == Opcode::Invokestatic).then(|| {
        warning(format!("`{name}` is not static, so `invokestatic` fails on it"))
            .help("push `java/lang/System/out` first, and use `invokevirtual`")
    })
}

fn primitive_as_class(instruction: &Instruction, name: &str) -> Option<Diagnostic> {
    Primitive::ALL.iter().find(|primitive| primitive.name == name)?;
    let mut warning = Diagnostic::warning(instruction.span, format!("`{name}` is no class"));
    let is_array = instruction.opcode == Opcode::Anewarray;
    warning.help.extend(is_array.then(|| format!("write `newarray {name}`")));
    Some(warning)
}

impl Program<'_> {
    fn check(
        &self,
        user: &Class,
        method: &Method,
        instruction: &Instruction,
        member: &Member,
    ) -> Option<Diagnostic> {
        let (opcode, owner) = (instruction.opcode, *self.classes.get(member.class.as_str())?);
        let name = member.name.escape_debug();
        let Some(found) = self.resolve(owner, member)? else {
            let (what, gap) =
                if opcode.form() == Form::Field { ("field", " ") } else { ("method", "") };
            let message = format!(
                "`{}` has no {what} `{name}{gap}{}`",
                owner.name.escape_debug(),
                member.descriptor.escape_debug()
            );
            let warning = Diagnostic::warning(instruction.span, message);
            return Some(match members(owner).find(|other| other.name == member.name) {
                Some(other) if user.name == owner.name => {
                    warning.related(other.span, "this one has another descriptor")
                }
                Some(other) => warning.help(format!(
                    "its `{name}` has the descriptor `{}`",
                    other.descriptor.escape_debug()
                )),
                None if member.name == "<init>" => {
                    warning.help("no constructor is supplied: the class must declare its own")
                }
                None => {
                    warning.suggest(closest(&member.name, members(owner).map(|other| other.name)))
                }
            });
        };
        let wants_static =
            matches!(opcode, Opcode::Getstatic | Opcode::Putstatic | Opcode::Invokestatic);
        let is_static = found.flags & access::STATIC != 0;
        let initializer = if is_static { "<clinit>" } else { "<init>" };
        if matches!(opcode, Opcode::Putstatic | Opcode::Putfield)
            && found.flags & access::FINAL != 0
            && user.version.major >= 53
            && method.name != initializer
        {
            let message =
                format!("`{name}` is final, so from version 53 on only `{initializer}` may set it");
            return Some(Diagnostic::warning(instruction.span, message));
        }
        let (is, mnemonic) = (if is_static { "is" } else { "is not" }, opcode.mnemonic());
        (is_static != wants_static).then(|| {
            Diagnostic::warning(
                instruction.span,
                format!("`{name}` {is} static, so `{mnemonic}` fails on it"),
            )
        })
    }

    /// The member, or `Some(None)` if there surely is none, or `None` if that cannot be told.
    fn resolve<'a>(
        &'a self,
        mut class: &'a Class,
        member: &'a Member,
    ) -> Option<Option<Declared<'a>>> {
        const INHERITED: &str =
            "clone equals finalize getClass hashCode notify notifyAll toString wait";
        for _ in 0..=self.classes.len() {
            if let Some(found) = self
                .members
                .get(&[&class.name, &member.name, &member.descriptor].map(|name| name.as_str()))
            {
                return Some(Some(*found));
            }
            match class.superclass.as_deref()? {
                _ if member.name == "<init>" => return Some(None),
                // The JVM makes up the methods of method handles as they are called.
                _ if !class.interfaces.is_empty()
                    || class.name.starts_with("java/lang/invoke/") =>
                {
                    return None;
                }
                OBJECT => {
                    return INHERITED.split(' ').all(|name| name != member.name).then_some(None);
                }
                superclass => class = self.classes.get(superclass)?,
            }
        }
        None
    }
}
