//! JVM class files: one symbolic model, which is written as bytes or as Jasmin text and is read
//! back from either, and one frame analysis, which computes limits and frames and verifies.
//!
//! Instructions name their constants, members and labels; pool indices and byte offsets exist only
//! inside the reader and the writer. Both are our own, since published crates keep the indices,
//! give up on a damaged file, and do not say at which byte it went wrong.
//!
//! ```
//! use lectern_classfile::access::{PUBLIC, STATIC};
//! use lectern_classfile::{Class, Code, Hierarchy, Kind, Method, OBJECT, Opcode, Version};
//!
//! let mut code = Code::default();
//! let done = code.named_label("done");
//! code.comment("return n < 0 ? -n : n;");
//! code.line(1);
//! code.load(Kind::Int, 0);
//! code.op(Opcode::Dup);
//! code.jump(Opcode::Ifge, done);
//! code.op(Opcode::Ineg);
//! code.place(done);
//! code.op(Opcode::Ireturn);
//!
//! // `Version::JASMIN` instead gives text with no frames, which every Jasmin accepts.
//! let mut class = Class::new(Version::JAVA_8, PUBLIC, "Main", OBJECT);
//! class.methods.push(Method::new(PUBLIC | STATIC, "abs", "(I)I", Some(code)));
//! let hierarchy = Hierarchy::of([&class]);
//! assert_eq!(class.finish(&hierarchy), []);
//!
//! assert!(class.to_jasmin().contains(".limit stack 2"));
//! let file = ("Main.class".to_owned(), class.to_bytes().unwrap());
//! let jar = lectern_classfile::jar::write(Some("Main"), &[file]);
//! assert!(jar.starts_with(b"PK"));
//! ```

mod analysis;
mod assemble;
mod check;
mod class;
mod code;
mod constant;
pub mod descriptor;
mod disassemble;
mod finish;
mod hex;
pub mod jar;
mod layout;
mod opcode;
mod read;
mod text;
mod verify;
mod write;

use lectern_source::{Diagnostic, Span};

pub use analysis::{Analysis, Frame, Hierarchy, Type, UNKNOWN, Value};
pub use assemble::{Assembled, Lines, Options, assemble};
pub use check::check;
pub use class::{Attribute, Class, Field, Method, OBJECT, Part, Version, access};
pub use code::{Code, Handler, Instruction, Item, Label, Operand, StackMap, Switch, Variable};
pub use constant::{Constant, Dynamic, Handle, JavaString, Member, Name};
pub use disassemble::disassemble;
pub use hex::locate_faults;
pub use layout::MAX_CODE_BYTES;
pub use opcode::{Form, Kind, Opcode, Primitive};
pub use read::{LazyClass, Reading};
pub use text::is_reserved;

/// How deeply annotations and dynamic constants may nest.
const MAX_DEPTH: usize = 200;

fn check_depth(depth: usize, span: Span) -> Result<(), Diagnostic> {
    if depth <= MAX_DEPTH {
        return Ok(());
    }
    Err(Diagnostic::error(span, format!("nesting is deeper than the limit of {MAX_DEPTH} levels")))
}
