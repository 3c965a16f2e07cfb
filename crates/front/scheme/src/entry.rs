//! What the entry function of every program does.

use lectern_ir::{Builder, Type};
use lectern_source::SourceFile;

/// Begins the entry function, whose first act is to say what run-time errors are to name.
pub(crate) fn begin(b: &mut Builder, file: &SourceFile) {
    let entry = b.module.declare_function("main", &[], Type::I32);
    b.module.decls.files.push(file.name.clone());
    b.begin_function(entry);
    b.start_program();
}

pub(crate) fn succeed(b: &mut Builder) {
    let success = b.i32(0);
    b.ret(Some(success));
}
