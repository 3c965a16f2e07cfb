//! The JVM's checks that need no frames (JVMS 4.8 and 4.9.1), for text and class files alike.

mod links;
mod names;

use lectern_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

pub(crate) use self::links::{entry_point, links};
use self::names::{
    Checked, class_name, field_descriptor, field_name, method_descriptor, method_name,
};
use crate::access::*;
use crate::{
    Class, Constant, Field, Form, Instruction, Kind, Method, OBJECT, Opcode, Operand, Version,
    descriptor,
};

fn require(holds: bool, otherwise: &str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn located(span: Span, checked: Checked) -> Option<Diagnostic> {
    checked.err().map(|message| Diagnostic::error(span, message))
}

/// A field or a method.
#[derive(Clone, Copy)]
struct Declared<'a> {
    name: &'a str,
    descriptor: &'a str,
    flags: u16,
    span: Span,
}

fn members(class: &Class) -> impl Iterator<Item = Declared<'_>> {
    let fields =
        class.fields.iter().map(|field| (&field.name, &field.descriptor, field.access, field.span));
    let methods = class
        .methods
        .iter()
        .map(|method| (&method.name, &method.descriptor, method.access, method.span));
    fields.chain(methods).map(|(name, descriptor, flags, span)| Declared {
        name,
        descriptor,
        flags,
        span,
    })
}

/// The faults of the header and the fields, and members that are declared twice.
pub(crate) fn declarations(class: &Class) -> Vec<Diagnostic> {
    let mut faults = Vec::from_iter(located(class.span, header(class)));
    faults.extend(class.fields.iter().filter_map(|each| located(each.span, field(class, each))));
    let mut seen = FxHashMap::default();
    for Declared { name, descriptor, span, .. } in members(class) {
        if let Some(earlier) = seen.insert((name, descriptor), span) {
            let message =
                format!("`{}` is declared twice with the same descriptor", name.escape_debug());
            faults.push(Diagnostic::error(span, message).related(earlier, "declared before"));
        }
    }
    faults
}

fn header(class: &Class) -> Checked {
    let (version, flags) = (class.version, class.access);
    require(version.major >= 45, "there is no class-file version before 45")?;
    if flags & MODULE != 0 && version.major >= 53 {
        return Ok(());
    }
    for name in [&class.name].into_iter().chain(&class.superclass).chain(&class.interfaces) {
        require(!name.starts_with('['), "an array cannot be declared, extended or implemented")?;
        class_name(name, version)?;
    }
    require(class.superclass.is_some() || class.name == OBJECT, "the class has no superclass")?;
    require(class.superclass.as_ref() != Some(&class.name), "the class is its own superclass")?;
    require(
        flags & FINAL == 0 || flags & (ABSTRACT | INTERFACE) == 0,
        "a final class cannot be abstract or an interface",
    )?;
    if class.is_interface() {
        require(
            class.superclass.as_deref() == Some(OBJECT),
            "an interface's superclass must be `java/lang/Object`",
        )?;
        require(flags & ABSTRACT != 0 || version.major < 50, "an interface must be abstract")?;
        require(
            flags & SUPER == 0 || version.major < 49,
            "an interface cannot have the flag ACC_SUPER",
        )?;
    }
    Ok(())
}

fn visibility(flags: u16) -> Checked {
    let given = (flags & (PUBLIC | PRIVATE | PROTECTED)).count_ones();
    require(given <= 1, "only one of public, private and protected may be given")
}

fn field(class: &Class, field: &Field) -> Checked {
    let has = |flags: u16| field.access & flags == flags;
    field_name(&field.name, class.version)?;
    field_descriptor(&field.descriptor, class.version)?;
    visibility(field.access)?;
    require(!has(FINAL | VOLATILE), "a field cannot be both final and volatile")?;
    require(
        !class.is_interface() || has(PUBLIC | STATIC | FINAL),
        "an interface's field must be public, static and final",
    )?;
    let wanted = if Kind::of(&field.descriptor) == Kind::Int { "I" } else { &field.descriptor };
    let fits = field.value.as_ref().is_none_or(|value| value.descriptor() == Some(wanted));
    require(fits || !has(STATIC), "the constant is not of the field's type")
}

/// The faults of a method and of its instructions, each taken alone.
pub(crate) fn method(class: &Class, method: &Method) -> Vec<Diagnostic> {
    let mut faults = Vec::from_iter(located(method.span, method_header(class, method)));
    let (Some(code), version) = (&method.code, class.version) else { return faults };
    faults.extend(
        code.instructions().filter_map(|(_, each)| located(each.span, instruction(each, version))),
    );
    let positions = if code.handlers.is_empty() { vec![] } else { code.label_positions() };
    faults.extend(code.handlers.iter().filter_map(|handler| {
        let is_ordered = positions[handler.start.index()] <= positions[handler.end.index()];
        let range = require(is_ordered, "the handler's range ends before it starts");
        located(
            handler.span,
            range.and(handler.class.iter().try_for_each(|name| class_name(name, version))),
        )
    }));
    faults.extend(code.variables.iter().filter_map(|variable| {
        let name = field_name(variable.name.as_ref()?, version);
        located(method.span, name.and(field_descriptor(&variable.descriptor, version)))
    }));
    faults
}

fn method_header(class: &Class, method: &Method) -> Checked {
    let (version, has_any) = (class.version, |flags: u16| method.access & flags != 0);
    method_name(&method.name, version)?;
    method_descriptor(&method.descriptor, usize::from(!method.is_static()), version)?;
    method.throws.iter().try_for_each(|name| class_name(name, version))?;
    require(
        !method.name.starts_with('<') || method.descriptor.ends_with(")V"),
        "an initializer must return `V`",
    )?;
    match method.code {
        Some(_) => {
            require(!has_any(ABSTRACT | NATIVE), "an abstract or native method cannot have code")?
        }
        None => require(has_any(ABSTRACT | NATIVE), "the method has no `Code` attribute")?,
    }
    if method.name == "<clinit>" {
        return require(
            has_any(STATIC) || !version.needs_frames(),
            "`<clinit>` must be static from version 51 on",
        );
    }
    visibility(method.access)?;
    require(
        !has_any(ABSTRACT) || !has_any(FINAL | NATIVE | PRIVATE | STATIC),
        "an abstract method cannot be final, native, private or static",
    )?;
    require(
        method.name != "<init>" || !has_any(STATIC | FINAL | SYNCHRONIZED | NATIVE | ABSTRACT),
        "a constructor cannot be static, final, synchronized, native or abstract",
    )?;
    let is_plain = has_any(PUBLIC) && has_any(ABSTRACT);
    require(
        !class.is_interface() || is_plain || version.major >= 52,
        "before version 52, an interface's method must be public and abstract",
    )
}

fn instruction(instruction: &Instruction, version: Version) -> Checked {
    let opcode = instruction.opcode;
    let since = |major: u16, what: &str| match version.major {
        own if own < major => Err(format!(
            "{what} needs class-file version {major} (`.bytecode {major}.0`), but this is {own}"
        )),
        _ => Ok(()),
    };
    match &instruction.operand {
        _ if opcode.calls_subroutine() || opcode == Opcode::Ret => {
            require(!version.needs_frames(), "`jsr` and `ret` are forbidden from version 51 on")
        }
        Operand::Constant(constant) => {
            require(constant.descriptor().is_some(), "this kind of constant cannot be loaded")?;
            match (opcode == Opcode::Ldc2W, constant.is_wide()) {
                (true, false) => {
                    return Err("`ldc2_w` loads only a long or a double; use `ldc`".into());
                }
                (false, true) => return Err("a long or a double is loaded by `ldc2_w`".into()),
                _ => {}
            }
            match constant {
                Constant::Class(class) => {
                    let what = format!(
                        "without quotes `{}` is a class, and `ldc` of a class",
                        class.escape_debug()
                    );
                    since(49, &what).and(class_name(class, version))
                }
                Constant::MethodType(_) | Constant::MethodHandle(_) => since(51, "this constant"),
                Constant::Dynamic(_) => since(55, "a dynamic constant"),
                _ => Ok(()),
            }
        }
        Operand::Member(member) if opcode.form() == Form::Field => {
            class_name(&member.class, version)?;
            field_name(&member.name, version).and(field_descriptor(&member.descriptor, version))
        }
        Operand::Member(member) => {
            class_name(&member.class, version)?;
            method_name(&member.name, version)?;
            method_descriptor(
                &member.descriptor,
                usize::from(opcode != Opcode::Invokestatic),
                version,
            )?;
            let constructs = opcode == Opcode::Invokespecial
                && member.name == "<init>"
                && member.descriptor.ends_with(")V");
            require(
                !member.name.starts_with('<') || constructs,
                "an initializer is called only as `invokespecial CLASS/<init>(...)V`",
            )?;
            match (opcode, member.on_interface) {
                (Opcode::Invokevirtual, true) => {
                    Err("an interface's method is called by `invokeinterface`".into())
                }
                (Opcode::Invokeinterface, false) => {
                    Err("`invokeinterface` needs an InterfaceMethodref".into())
                }
                (Opcode::Invokestatic | Opcode::Invokespecial, true) => {
                    since(52, "this call of an interface's method")
                }
                _ => Ok(()),
            }
        }
        Operand::CallSite(site) => {
            since(51, "`invokedynamic`").and(method_descriptor(&site.descriptor, 0, version))
        }
        Operand::Class(class) => {
            require(
                opcode != Opcode::New || !class.starts_with('['),
                "arrays are made by `newarray`, `anewarray` and `multianewarray`",
            )?;
            class_name(class, version)
        }
        Operand::MultiArray { descriptor, dimensions } => {
            field_descriptor(descriptor, version)?;
            let most = descriptor::dimensions(descriptor);
            require(
                (1..=most).contains(&usize::from(*dimensions)),
                "the dimensions must be from 1 to the number of `[` in the type",
            )
        }
        Operand::Switch(switch) => require(
            switch.cases.is_sorted_by(|a, b| a.0 < b.0),
            "the keys of `lookupswitch` must be in increasing order",
        ),
        _ => Ok(()),
    }
}
