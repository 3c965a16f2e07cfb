//! Compiles and optimizes the files in `source/`, and stores the result for `lib.rs` to embed.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use lectern_ir::{Module, Timings};
use lectern_source::{Diagnostics, MessageFormat, Sources};

/// Each file can use those before it.
const FILES: &[&str] = &[
    "primitives.lir",
    "output.cmm",
    "errors.cmm",
    "text.cmm",
    "big.cmm",
    "float_output.cmm",
    "input.cmm",
    "float_input.cmm",
    "float_division.cmm",
    "word_array.lir",
    "word_memory.cmm",
    "cool.cmm",
    "viper.cmm",
    "ada_primitives.lir",
    "ada_errors.cmm",
    "ada_output.cmm",
    "ada_input.cmm",
];

/// Inlining a function whose name starts so would cost each build more than it could save.
const NEVER_INLINED: &[&str] =
    &["io_write_", "io_read_", "fail_", "error_report_", "text_copy", "word_reach", "ada_"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=source");
    let mut module = Module::default();
    for name in FILES {
        add_file(&mut module, name)?;
    }
    for function in module.decls.functions.values_mut() {
        function.never_inline |= NEVER_INLINED.iter().any(|start| function.name.starts_with(start));
    }
    let options = lectern_opt::Options { verify: true, ..Default::default() };
    lectern_opt::optimize(&mut module, &options, &Timings::default());
    module.seal_as_library();

    let mut bodies = vec![];
    for body in module.bodies.values_mut() {
        bodies.push(postcard::to_stdvec(&body.take())?);
    }
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("declarations"), postcard::to_stdvec(&module)?)?;
    fs::write(folder.join("bodies"), postcard::to_stdvec(&bodies)?)?;
    Ok(())
}

fn add_file(module: &mut Module, name: &str) -> Result<(), Box<dyn Error>> {
    let path = format!("source/{name}");
    let sources = Sources::single(&path, fs::read(&path)?);
    let mut found = Diagnostics::default();
    if name.ends_with(".lir") {
        lectern_ir::text::parse(&sources.files()[0], module, &mut found);
        forget_positions(module);
    } else {
        lectern_cmm::compile(&sources, module, lectern_cmm::Mode::Library, &mut found);
    }
    assert!(found.all().is_empty(), "{}", found.render(&sources, MessageFormat::Short));
    match lectern_ir::verify(module).first() {
        Some(error) => Err(format!("{path}: {}", error.message).into()),
        None => Ok(()),
    }
}

/// A line of the library would be taken for a line of the program.
fn forget_positions(module: &mut Module) {
    module.decls.functions.values_mut().for_each(|function| function.line = 0);
    for body in module.bodies.values_mut().flatten() {
        body.values.values_mut().for_each(|inst| inst.pos = Default::default());
    }
}
