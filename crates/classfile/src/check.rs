//! The checker of class files, for those who write them by hand.

use lectern_source::{Diagnostic, Span};

use crate::{Analysis, Class, Code, Hierarchy, Item, Method, Reading, Type, Version, verify};

/// All that is wrong with the class files of one program, given by path and contents. There is a
/// list for each file, whose spans are byte offsets in it: see [`locate_faults`](crate::locate_faults).
pub fn check(files: &[(String, Vec<u8>)]) -> Vec<Vec<Diagnostic>> {
    let mut found = vec![Vec::new(); files.len()];
    let (mut classes, mut whole) = (Vec::new(), Vec::new());
    for (index, (_, bytes)) in files.iter().enumerate() {
        let Reading { mut class, faults, suspicions, .. } = Reading::of(bytes);
        if faults.is_empty() {
            // Where the frames of version 50 fail, the JVM infers its own.
            if class.version.major == 50 {
                class.version = Version { major: 49, minor: 0 };
            }
            classes.push(class);
            whole.push((index, suspicions));
        } else {
            found[index] = explained(faults, &suspicions, &class);
        }
    }
    let hierarchy = Hierarchy::of(&classes);
    for (class, (index, suspicions)) in classes.iter().zip(&whole) {
        let mut faults = verify::declarations(class);
        faults.extend(misnamed(class, &files[*index].0));
        faults.extend(
            class.methods.iter().flat_map(|method| method_faults(class, method, &hierarchy)),
        );
        found[*index] = explained(faults, suspicions, class);
    }
    let entry_point = verify::entry_point(&classes).filter(|_| classes.len() == files.len());
    for (class, fault) in verify::links(&classes).into_iter().chain(entry_point) {
        found[whole[class].0].push(fault);
    }
    found
}

/// The method that a byte of the file belongs to, or follows.
fn method_at(class: &Class, span: Span) -> Option<usize> {
    class.methods.partition_point(|method| method.span.start <= span.start).checked_sub(1)
}

/// Puts a suspicion in place of the faults that it would explain, and adds offsets in the code.
fn explained(
    mut faults: Vec<Diagnostic>,
    suspicions: &[Diagnostic],
    class: &Class,
) -> Vec<Diagnostic> {
    for suspicion in suspicions {
        let before = faults.len();
        faults.retain(|fault| {
            suspicions.contains(fault)
                || fault.span.start < suspicion.span.start
                || method_at(class, fault.span) != method_at(class, suspicion.span)
        });
        if faults.len() < before {
            faults.push(suspicion.clone());
        }
    }
    for fault in &mut faults {
        let Some(method) = method_at(class, fault.span).map(|index| &class.methods[index]) else {
            continue;
        };
        let spans = || method.code.iter().flat_map(Code::instructions).map(|(_, each)| each.span);
        let inside = spans().find(|span| (span.start..span.end).contains(&fault.span.start));
        if let Some((first, inside)) = spans().next().zip(inside) {
            let (name, offset) = (method.name.escape_debug(), inside.start - first.start);
            fault.message.insert_str(0, &format!("in `{name}` at offset {offset}: "));
        }
    }
    faults
}

fn misnamed(class: &Class, path: &str) -> Option<Diagnostic> {
    let last =
        |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().escape_debug().to_string();
    let (proper, actual) = (last(&class.name) + ".class", last(path));
    (proper != actual && path.to_ascii_lowercase().ends_with(".class")).then(|| {
        let message = format!(
            "the file is named `{actual}`, but holds the class `{}`",
            class.name.escape_debug()
        );
        Diagnostic::error(class.span, message).help(format!("`java` looks for it in `{proper}`"))
    })
}

fn method_faults(class: &Class, method: &Method, hierarchy: &Hierarchy) -> Vec<Diagnostic> {
    let mut faults = verify::method(class, method);
    let Some(code) = method.code.as_ref().filter(|_| faults.is_empty()) else { return faults };
    faults.extend(slots_beyond_limit(class, method, code));
    let Some(analysis) = Analysis::of(class, method, hierarchy).filter(|_| faults.is_empty())
    else {
        return faults;
    };
    let too_small = |limit: &str, declared: u16, needed: usize| {
        let message =
            format!("`{}` has {limit} {declared}, but needs {needed}", method.name.escape_debug());
        (usize::from(declared) < needed).then(|| Diagnostic::error(method.span, message))
    };
    faults.extend(too_small("max_stack", code.max_stack, analysis.max_stack));
    faults.extend(too_small("max_locals", code.max_locals, analysis.max_locals));
    if class.version.needs_frames()
        && analysis.problems.is_empty()
        && let Some(bare) = analysis.missing_frame()
    {
        let has_any = code.items.iter().any(|item| matches!(item, Item::Frame(_)));
        let lack = if has_any {
            "the StackMapTable has no frame for it"
        } else {
            "the method has no StackMapTable"
        };
        let message = format!("this instruction is a branch target or follows a jump, but {lack}");
        faults.push(
            Diagnostic::error(bare.span, message).help("version 49 and earlier need no frames"),
        );
    }
    faults.extend(analysis.problems);
    faults
}

fn slots_beyond_limit(class: &Class, method: &Method, code: &Code) -> Option<Diagnostic> {
    let limit = code.max_locals;
    let parameters: usize =
        Type::<usize>::parameters(&class.name, method).iter().map(Type::slots).sum();
    if parameters > limit.into() {
        let message = format!(
            "`{}` has max_locals {limit}, but its parameters take {parameters}",
            method.name.escape_debug()
        );
        return Some(Diagnostic::error(method.span, message));
    }
    code.instructions().find_map(|(_, instruction)| {
        let slot = instruction.slot().filter(|&slot| slot >= limit)?;
        let mut message = format!(
            "`{}` uses local {slot}, but max_locals is {limit}",
            instruction.opcode.mnemonic()
        );
        if instruction.is_wide() && slot.swap_bytes() < limit {
            message += "; are the bytes after `wide` in the wrong order? The high one comes first";
        }
        Some(Diagnostic::error(instruction.span, message))
    })
}
