//! The events of the machine layer as steps with reasons, for a program and an exercise alike.

pub mod coloring;
mod ranges;
mod replay;
pub mod scheduling;
pub mod tiling;

use lectern_machine::{Block, Line, Reg, VReg};

use crate::At;

/// How a target, or an exercise, writes its code.
pub trait Notation {
    fn name(&self, vreg: VReg) -> String;

    fn register(&self, reg: Reg) -> String;

    /// An instruction, with these names for its virtual registers.
    fn text(&self, line: &Line, name: &dyn Fn(VReg) -> String) -> String;

    fn at(&self, line: &Line) -> At;

    fn label(&self, block: Block) -> Option<String>;

    /// What follows the text of a block's last instruction.
    fn targets(&self, _: &[Block]) -> String {
        String::new()
    }

    /// The assembly that an instruction became, if there is any assembly.
    fn emitted(&self, _: &Line) -> Option<String> {
        None
    }
}

/// "a, b and c", cut short if it would be long.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    const MOST_NAMED: usize = 8;
    let mut items = items.into_iter();
    let mut named: Vec<String> = items.by_ref().take(MOST_NAMED).collect();
    named.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match named.split_last() {
        None => "none".into(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// A [`list`] of pieces of code.
pub fn names<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    list(items.into_iter().map(|item| format!("`{item}`")))
}

/// "1 cycle", "2 cycles".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
