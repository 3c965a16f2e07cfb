//! The one intermediate representation: SSA with block parameters, in two stages.
//!
//! Front ends build the *typed* stage, which knows records, arrays and objects and which every
//! target understands. Only the native path goes on to the *lowered* stage of addresses.
//! [`Opcode`] defines what each instruction means.

/// Declares dense 32-bit handles into tables.
macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    )*};
}

pub mod analysis;
mod builder;
mod classes;
pub mod debug;
pub mod eval;
pub mod fault;
mod function;
mod host;
mod module;
mod objects;
mod opcode;
pub mod parallel;
pub mod text;
mod timings;
mod trace;
mod types;
mod verify;

pub use builder::{Builder, Failure, Meeting};
pub use classes::Classes;
pub use function::{
    Args, Block, BlockData, Edge, Function, Inst, Local, LocalData, Pos, Scope, Stage, Value,
};
pub use host::Host;
pub use module::{Bytes, Decls, FuncId, FunctionDecl, Global, GlobalData, Module, Origin, Symbol};
pub use objects::Objects;
pub use opcode::{Cond, Flags, Immediate, Opcode, Typing};
pub use timings::Timings;
pub use trace::{Note, Trace};
pub use types::{
    Field, FieldData, Method, MethodData, Record, RecordData, Shape, ShapeKind, Sig, Signature,
    Type, Types,
};
pub use verify::{VerifyError, verify, verify_function};
