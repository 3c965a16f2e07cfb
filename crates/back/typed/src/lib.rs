//! What the back ends share that take typed IR and hand their code to another compiler.

mod survey;
mod trees;

use lectern_ir::{Decls, FuncId, Function, Module, Opcode, Origin, Pos, Value, eval};
use lectern_source::Sources;

pub use survey::{Root, Survey, Target};
pub use trees::{Conduct, Notation, Plan, Trees};

/// A comment shows no more of a source line than this many characters.
const LONGEST_COMMENT: usize = 120;

/// Whether a function has a body, or is one that the target supplies.
pub fn is_defined(module: &Module, id: FuncId) -> bool {
    module.bodies[id].is_some() || matches!(module.decls.functions[id].origin, Origin::Host(_))
}

/// What a test gives, if it is a constant or compares two.
pub fn known_outcome(body: &Function, test: Value) -> Option<bool> {
    match (body[test].op, &body[test].args[..]) {
        (Opcode::Cmp, &[left, right]) => {
            let (a, b) = body.bits_of(left).zip(body.bits_of(right))?;
            Some(eval::compare(body[test].cond(), body[left].ty, a, b))
        }
        _ => body.bits_of(test).map(|bits| bits != 0),
    }
}

/// The index of the file that a position lies in.
pub fn file_of(decls: &Decls, body: &Function, pos: Pos) -> usize {
    decls.functions[body.scopes[usize::from(pos.scope)].function].file as usize
}

/// The start of a source line, for a comment.
pub fn excerpt(sources: &Sources, file: usize, line: u32) -> Option<String> {
    let line = sources.files().get(file)?.line(line).trim_ascii();
    let line = String::from_utf8_lossy(&line[..line.len().min(4 * LONGEST_COMMENT)]);
    Some(line.chars().take(LONGEST_COMMENT).collect())
}
