//! What programs need at run time beyond the host primitives: output, input, strings and errors.
//!
//! It is written once, in `source/`, and compiled to optimized IR when lectern is built. A program
//! starts from the declarations and decodes only the bodies that it reaches.

use std::sync::LazyLock;

use lectern_ir::{FuncId, Function, Module};

const DECLARATIONS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/declarations"));
const BODIES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/bodies"));
const WELL_FORMED: &str = "the build script wrote it";

/// The module that a program is added to. It has no bodies.
pub fn declarations() -> Module {
    postcard::from_bytes(DECLARATIONS).expect(WELL_FORMED)
}

/// None for a host primitive, and for a function that is not the library's.
pub fn body(function: FuncId) -> Option<Function> {
    static ENCODED: LazyLock<Vec<&[u8]>> =
        LazyLock::new(|| postcard::from_bytes(BODIES).expect(WELL_FORMED));
    postcard::from_bytes(ENCODED.get(function.as_u32() as usize)?).expect(WELL_FORMED)
}
