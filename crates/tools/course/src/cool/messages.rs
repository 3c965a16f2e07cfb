//! The reference compiler's error messages, in its order and with its cascades.

use std::cmp::Reverse;

use lectern_cool::check::{Demand, Departure, Error, ErrorKind, Site};
use lectern_cool::lexer::Kind;
use lectern_cool::parser::{SyntaxError, Wanted};
use lectern_cool::program::{ClassId, Program};
use lectern_cool_typed::Marks;
use lectern_source::{SourceFile, Span, Token};

use super::tokens::describe;

const MOST_SYNTAX_ERRORS: usize = 50;

pub(super) fn syntax_errors(
    errors: &[SyntaxError],
    tokens: &[Token<Kind>],
    dump: &SourceFile,
    marks: &Marks,
) -> Vec<u8> {
    let mut text = vec![];
    for error in errors.iter().take(MOST_SYNTAX_ERRORS + 1) {
        let span = tokens[error.token].span;
        let cause =
            if error.wanted == Wanted::LessNesting { "memory exhausted" } else { "syntax error" };
        let (file, line) = (marks.file_name(span), marks.line(span));
        text.extend(format!("\"{file}\", line {line}: {cause} at or near ").bytes());
        text.extend(describe(dump.slice(span)));
        text.push(b'\n');
    }
    let last = match errors.len() > MOST_SYNTAX_ERRORS {
        true => "More than 50 errors\n",
        false => "Compilation halted due to lex and parse errors\n",
    };
    [&text, last.as_bytes()].concat()
}

/// None if the reference has nothing to say.
pub(super) fn static_errors(program: &Program, errors: &[Error], marks: &Marks) -> Option<String> {
    let at = |span: Span, message: String| {
        format!("{}:{}: {message}\n", marks.file_name(span), marks.line(span))
    };
    let say = |error: &Error| match error.kind {
        ErrorKind::NoMainClass => Some(format!("{}\n", message(program, error)?)),
        _ => Some(at(error.anchor, message(program, error)?)),
    };
    let is_of_name = |error: &&Error| {
        matches!(error.kind, ErrorKind::BasicClassRedefined(_) | ErrorKind::ClassRedefined(_))
    };
    let is_of_parent = |error: &&Error| {
        matches!(error.kind, ErrorKind::FinalParent(_) | ErrorKind::UndefinedParent(_))
    };
    let of_classes =
        errors.iter().filter(is_of_name).chain(errors.iter().filter(is_of_parent).rev());

    // The reference stops after the first of these three stages that finds anything.
    let mut text: String = of_classes.filter_map(say).collect();
    if text.is_empty() {
        for class in classes_on_cycles(errors) {
            let name = program.class_name(class);
            let message = format!(
                "Class {name}, or an ancestor of {name}, is involved in an inheritance cycle."
            );
            text += &at(program.class_span(class).unwrap_or_default(), message);
        }
    }
    if text.is_empty() {
        text = errors.iter().filter_map(say).collect();
    }
    (!text.is_empty()).then(|| text + "Compilation halted due to static semantic errors.\n")
}

/// The classes that Object cannot reach, last first.
fn classes_on_cycles(errors: &[Error]) -> Vec<ClassId> {
    let mut classes = vec![];
    for error in errors {
        if let ErrorKind::Cycle { path, heirs } = &error.kind {
            classes.extend(path.iter().chain(heirs));
        }
    }
    classes.sort_by_key(|&class| Reverse(class));
    classes
}

fn message(program: &Program, error: &Error) -> Option<String> {
    let (text, ty) = (|name| program.tree.text(name), |ty| program.type_name(ty));
    let (class, method) =
        (program.class_name(error.class), |id| text(program.methods[id].name.name));
    Some(match error.kind {
        ErrorKind::Cycle { .. } | ErrorKind::IntTooLarge => return None,
        ErrorKind::BasicClassRedefined(name) => {
            format!("Redefinition of basic class {}.", text(name))
        }
        ErrorKind::ClassRedefined(first) => {
            format!("Class {} was previously defined.", program.class_name(first))
        }
        ErrorKind::FinalParent(name) => {
            format!("Class {class} cannot inherit class {}.", text(name))
        }
        ErrorKind::UndefinedParent(name) => {
            format!("Class {class} inherits from an undefined class {}.", text(name))
        }
        ErrorKind::AttributeRedefined(first) => {
            let (name, owner) =
                (text(program.attributes[first].name.name), program.attributes[first].class);
            match owner == error.class {
                true => format!("Attribute {name} is multiply defined in class."),
                false => format!("Attribute {name} is an attribute of an inherited class."),
            }
        }
        ErrorKind::MethodRedefined(first) => {
            format!("Method {} is multiply defined.", method(first))
        }
        ErrorKind::BadOverride(overridden, departure) => {
            bad_override(program, method(overridden), departure)
        }
        ErrorKind::NoMainClass => "Class Main is not defined.".into(),
        ErrorKind::NoMainMethod => "No 'main' method in class Main.".into(),
        ErrorKind::MainHasFormals => "'main' method in class Main should have no arguments.".into(),
        ErrorKind::SelfDeclared(Site::Attribute(_)) => {
            "'self' cannot be the name of an attribute.".into()
        }
        ErrorKind::SelfDeclared(Site::Formal(_)) => {
            "'self' cannot be the name of a formal parameter.".into()
        }
        ErrorKind::SelfDeclared(Site::Let(_)) => {
            "'self' cannot be bound in a 'let' expression.".into()
        }
        ErrorKind::SelfDeclared(_) => "'self' bound in 'case'.".into(),
        ErrorKind::SelfTypeMisused(Site::Formal(name)) => {
            format!("Formal parameter {} cannot have type SELF_TYPE.", text(name))
        }
        ErrorKind::SelfTypeMisused(Site::Branch(name)) => {
            format!("Identifier {} declared with type SELF_TYPE in case branch.", text(name))
        }
        ErrorKind::SelfTypeMisused(_) => "Static dispatch to SELF_TYPE.".into(),
        ErrorKind::UndefinedClass(site, name) => undefined_class(program, site, text(name)),
        ErrorKind::FormalRedefined { name, .. } => {
            format!("Formal parameter {} is multiply defined.", text(name))
        }
        ErrorKind::BranchRepeated { ty, .. } => {
            format!("Duplicate branch {} in case statement.", text(ty))
        }
        ErrorKind::Undeclared { name, is_assigned: false, .. } => {
            format!("Undeclared identifier {}.", text(name))
        }
        ErrorKind::Undeclared { name, .. } => {
            format!("Assignment to undeclared variable {}.", text(name))
        }
        ErrorKind::SelfAssigned => "Cannot assign to 'self'.".into(),
        ErrorKind::Mismatch { demand, found, wanted } => {
            mismatch(program, demand, ty(found), ty(wanted))
        }
        ErrorKind::UndefinedMethod { name, is_static, .. } => {
            let kind = if is_static { "Static dispatch" } else { "Dispatch" };
            format!("{kind} to undefined method {}.", text(name))
        }
        ErrorKind::ArgumentCount { method: id, is_static, .. } => {
            let verb = if is_static { "invoked" } else { "called" };
            format!("Method {} {verb} with wrong number of arguments.", method(id))
        }
        ErrorKind::NotInts(op, left, right) => {
            format!("non-Int arguments: {} {} {}", ty(left), op.symbol(), ty(right))
        }
        ErrorKind::Incomparable(..) => "Illegal comparison with a basic type.".into(),
    })
}

fn bad_override(program: &Program, method: &str, departure: Departure) -> String {
    let ty = |ty| program.type_name(ty);
    match departure {
        Departure::Result { found, original } => format!(
            "In redefined method {method}, return type {} is different from original return type {}.",
            ty(found),
            ty(original)
        ),
        Departure::FormalCount { .. } => {
            format!("Incompatible number of formal parameters in redefined method {method}.")
        }
        Departure::Formal { found, original } => format!(
            "In redefined method {method}, parameter type {} is different from original type {}",
            ty(found),
            ty(original)
        ),
    }
}

fn undefined_class(program: &Program, site: Site, class: &str) -> String {
    let text = |name| program.tree.text(name);
    match site {
        Site::Attribute(name) => format!("Class {class} of attribute {} is undefined.", text(name)),
        Site::Formal(name) => {
            format!("Class {class} of formal parameter {} is undefined.", text(name))
        }
        Site::Result(name) => format!("Undefined return type {class} in method {}.", text(name)),
        Site::Let(name) => {
            format!("Class {class} of let-bound identifier {} is undefined.", text(name))
        }
        Site::Branch(_) => format!("Class {class} of case branch is undefined."),
        Site::New => format!("'new' used with undefined class {class}."),
        Site::Receiver => format!("Dispatch on undefined class {class}."),
        Site::StaticDispatch => format!("Static dispatch to undefined class {class}."),
    }
}

fn mismatch(program: &Program, demand: Demand, found: &str, wanted: &str) -> String {
    let text = |name| program.tree.text(name);
    let (subject, declared) = match demand {
        Demand::If => return "Predicate of 'if' does not have type Bool.".into(),
        Demand::While => return "Loop condition does not have type Bool.".into(),
        Demand::Operand(op) => {
            return format!("Argument of '{}' has type {found} instead of {wanted}.", op.symbol());
        }
        Demand::Attribute(name) => (
            format!("Inferred type {found} of initialization of attribute {}", text(name)),
            format!("declared type {wanted}"),
        ),
        Demand::Result(name) => (
            format!("Inferred return type {found} of method {}", text(name)),
            format!("declared return type {wanted}"),
        ),
        Demand::Let(name) => (
            format!("Inferred type {found} of initialization of {}", text(name)),
            format!("identifier's declared type {wanted}"),
        ),
        Demand::Assignment(name) => (
            format!("Type {found} of assigned expression"),
            format!("declared type {wanted} of identifier {}", text(name)),
        ),
        Demand::Argument { method, formal } => (
            format!(
                "In call of method {}, type {found} of parameter {}",
                text(method),
                text(formal)
            ),
            format!("declared type {wanted}"),
        ),
        Demand::StaticDispatch => {
            (format!("Expression type {found}"), format!("declared static dispatch type {wanted}"))
        }
    };
    format!("{subject} does not conform to {declared}.")
}
