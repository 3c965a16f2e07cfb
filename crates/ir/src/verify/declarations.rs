//! The rules for records, methods, globals and the functions that a target calls itself.

use super::VerifyError;
use crate::{FuncId, Module, Pos, Record, Stage, Type};

pub(super) fn verify(module: &Module) -> Vec<VerifyError> {
    let (decls, types) = (&module.decls, &module.decls.types);
    let mut errors = vec![];
    let mut require = |holds: bool, function: Option<FuncId>, name: &str, rule: &str| {
        let line = function.map_or(0, |function| decls.functions[function].line);
        let error = || VerifyError {
            pos: Pos { line, ..Pos::default() },
            message: format!("`{name}` {rule}"),
        };
        errors.extend((!holds).then(error));
    };
    for global in decls.globals.values() {
        require(!types.holds_borrowed(global.shape), None, &global.name, "cannot hold a place");
    }
    let failure = (&[Type::I32][..], Type::Void, "must take a line as an i32, and return nothing");
    let entry = (&[][..], Type::I32, "is the entry, so it must take nothing and return an i32");
    let roles = [
        (decls.entry, entry),
        (decls.on_stack_overflow, failure),
        (decls.on_heap_exhausted, failure),
    ];
    for (function, (params, result, rule)) in roles {
        if let Some(id) = function {
            let (decl, signature) = (&decls.functions[id], decls.signature(id));
            let fits = signature.params == params && signature.result == result;
            require(fits && decl.parent.is_none(), function, &decl.name, rule);
        }
    }
    for data in types.methods.values() {
        let receiver = Type::Ref(types.records[data.owner].shape);
        let takes_receiver = types[data.sig].params.first() == Some(&receiver);
        require(takes_receiver, None, &data.name, "must take a reference to its owner first");
    }
    for (record, data) in &types.records {
        let is_interface = |record: &Record| types.records[*record].is_interface;
        let is_bare = data.fields.is_empty() && data.methods.is_empty() && data.parent.is_none();
        let is_sound = (!data.is_interface || is_bare && data.interfaces.is_empty())
            && !data.parent.iter().any(is_interface)
            && data.interfaces.iter().all(is_interface);
        require(is_sound, None, &data.name, "mixes up records and interfaces");
        for &(method, id) in &data.methods {
            // Lowering erases the types that are compared here.
            if module.bodies[id].as_ref().is_none_or(|body| body.stage == Stage::Lowered) {
                continue;
            }
            let (wanted, given) = (&types[types.methods[method].sig], decls.signature(id));
            let this = Type::Ref(data.shape);
            let fits = types.inherits(record, types.methods[method].owner)
                && given.params.first().is_some_and(|&receiver| types.is_subtype(this, receiver))
                && given.params.get(1..) == wanted.params.get(1..)
                && given.result == wanted.result
                && decls.functions[id].parent.is_none();
            require(
                fits,
                Some(id),
                &decls.functions[id].name,
                "does not fit the method it implements",
            );
        }
    }
    errors
}
