//! Call-frame information, read off the instructions themselves, so that it stays right wherever
//! the emitter puts its pushes and pops.

use lectern_machine::Reg;
use rustc_hash::FxHashMap;

use crate::asm::{Arg, Asm, Item, Label, Mem, Mnemonic};
use crate::registers::RSP;

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct FrameState {
    /// From the stack pointer up to the return address.
    pub depth: u32,
    /// The registers that are pushed, each with the depth at which it lies.
    pub saved: Vec<(Reg, u32)>,
}

/// Adds a label wherever the state changes, and gives those with their new states.
pub(super) fn follow(items: &mut Vec<Item>) -> Vec<(Label, FrameState)> {
    let number = |item: &Item| if let Item::Label(label) = item { label.0 + 1 } else { 0 };
    let first_free = items.iter().map(number).max().unwrap_or(0);
    // The first round finds the states at the labels that only later jumps lead to.
    let mut at_labels = FxHashMap::default();
    changes(items, &mut at_labels);
    let mut changes = changes(items, &mut at_labels).into_iter().peekable();
    let mut states = vec![];
    for (index, item) in std::mem::take(items).into_iter().enumerate() {
        items.push(item);
        if let Some((_, state)) = changes.next_if(|&(at, _)| at == index) {
            let label = Label(first_free + states.len() as u32);
            items.push(Item::Label(label));
            states.push((label, state));
        }
    }
    states
}

/// The items after which the state is a new one.
fn changes(items: &[Item], at_labels: &mut FxHashMap<u32, FrameState>) -> Vec<(usize, FrameState)> {
    let (mut state, mut whole) = (FrameState::default(), FrameState::default());
    let (mut changes, mut falls_through) = (vec![], true);
    for (index, item) in items.iter().enumerate() {
        let changed = match item {
            Item::Inst(asm) => {
                falls_through =
                    !matches!(asm.mnemonic, Mnemonic::Ret | Mnemonic::Jmp | Mnemonic::Trap);
                state.execute(asm)
            }
            Item::Jump(cc, label) => {
                at_labels.entry(label.0).or_insert_with(|| state.clone());
                falls_through = cc.is_some();
                false
            }
            // A handler, or the target of a jump table, has the whole frame.
            Item::Label(label) if !falls_through => {
                let arriving = at_labels.get(&label.0).unwrap_or(&whole);
                falls_through = true;
                std::mem::replace(&mut state, arriving.clone()) != state
            }
            _ => false,
        };
        if changed {
            changes.push((index, state.clone()));
            if state.depth > whole.depth {
                whole = state.clone();
            }
        }
    }
    changes
}

impl FrameState {
    /// Tells whether the instruction moves the stack pointer.
    fn execute(&mut self, asm: &Asm) -> bool {
        let growth = match (asm.mnemonic, asm.args) {
            (Mnemonic::Push, [pushed, ..]) => {
                if let Arg::Reg(reg) = pushed {
                    self.saved.push((reg, self.depth + 8));
                }
                8
            }
            (Mnemonic::Pop, _) => -8,
            (Mnemonic::Sub, [Arg::Reg(RSP), Arg::Imm(bytes), _]) => bytes as i32,
            (Mnemonic::Add, [Arg::Reg(RSP), Arg::Imm(bytes), _]) => -bytes as i32,
            (Mnemonic::Lea, [Arg::Reg(RSP), Arg::Mem(Mem { displacement, .. }), _]) => {
                -displacement
            }
            _ => return false,
        };
        self.depth = self.depth.saturating_add_signed(growth);
        self.saved.retain(|&(_, depth)| depth <= self.depth);
        true
    }
}
