//! What the entry function of every program does, and how the library's functions are found.

use lectern_ir::{Builder, Type};
use lectern_source::SourceFile;

/// Begins the entry function, whose first act is to say what run-time errors are to name.
pub(crate) fn begin(b: &mut Builder, file: &SourceFile) {
    let entry = b.module.declare_function("main", &[], Type::I32);
    b.module.decls.files.push(file.name.clone());
    b.module.decls.entry = Some(entry);
    b.module.decls.on_stack_overflow = Some(b.module.decls.routine("fail_stack_overflow"));
    b.module.decls.on_heap_exhausted = Some(b.module.decls.routine("fail_heap_exhausted"));
    b.begin_function(entry);
    let name = b.bytes(file.name.as_bytes());
    b.call(b.module.decls.routine("error_set_file"), &[name]);
}

pub(crate) fn succeed(b: &mut Builder) {
    let success = b.i32(0);
    b.ret(Some(success));
}
