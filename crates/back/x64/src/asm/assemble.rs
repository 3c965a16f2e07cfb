//! A function's items to bytes, with branch relaxation: every jump starts short, those that miss
//! grow, and that repeats until none does. Since jumps only grow, it ends.

use lectern_ir::Pos;

use super::encode::{Encoder, Relocation};
use super::{Cc, Item, Label, Link};

/// No `Align` item may ask for more.
pub(crate) const FUNCTION_ALIGNMENT: u8 = 64;

/// The recommended no-operations, by length from 1.
const PADDING: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0F, 0x1F, 0],
    &[0x0F, 0x1F, 0x40, 0],
    &[0x0F, 0x1F, 0x44, 0, 0],
    &[0x66, 0x0F, 0x1F, 0x44, 0, 0],
    &[0x0F, 0x1F, 0x80, 0, 0, 0, 0],
    &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
];

pub(crate) struct Assembled {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// By label.
    pub offsets: Vec<u32>,
    /// The return address of each [`Item::Called`], in order.
    pub calls: Vec<(u32, Pos)>,
}

#[derive(Clone, Copy)]
enum Elastic {
    Jump(Option<Cc>, Label),
    Align(u8),
}

/// Something of a length not yet known, at an offset in the rest of the code.
#[derive(Clone, Copy)]
struct Gap {
    at: u32,
    what: Elastic,
    size: u32,
}

#[derive(Default)]
pub(crate) struct Assembler {
    encoder: Encoder,
    gaps: Vec<Gap>,
    /// The bytes in the first N gaps.
    growth: Vec<u32>,
    /// Each label's offset without the gaps, and how many gaps precede it.
    labels: Vec<(u32, usize)>,
}

impl Assembler {
    pub(crate) fn run(&mut self, items: &[Item]) -> Assembled {
        self.encoder.bytes.clear();
        self.gaps.clear();
        self.labels.clear();
        let mut calls = vec![];
        for item in items {
            let here = (self.encoder.bytes.len() as u32, self.gaps.len());
            match *item {
                Item::Inst(ref asm) => self.encoder.encode(asm),
                Item::Label(Label(label)) => {
                    self.labels.resize(self.labels.len().max(label as usize + 1), (0, 0));
                    self.labels[label as usize] = here;
                }
                Item::Jump(cc, label) => {
                    self.gaps.push(Gap { at: here.0, what: Elastic::Jump(cc, label), size: 2 })
                }
                Item::Align(bytes) => {
                    self.gaps.push(Gap { at: here.0, what: Elastic::Align(bytes), size: 0 })
                }
                Item::Bits(bits) => self.encoder.bytes.extend(bits.to_le_bytes()),
                Item::Entry(label) => {
                    self.encoder.address(Some(Link::Label(label)), 0, false);
                    self.encoder.bytes.extend([0; 4]);
                }
                Item::Called(pos) => calls.push((here, pos)),
                Item::Line { .. } => {}
            }
        }
        while self.relax() {}
        let mut relocations = std::mem::take(&mut self.encoder.relocations);
        let mut passed = 0;
        for relocation in &mut relocations {
            passed += self.gaps[passed..].iter().take_while(|gap| gap.at <= relocation.at).count();
            relocation.at += self.growth[passed];
        }
        Assembled {
            bytes: self.fill_gaps(),
            relocations,
            calls: calls.into_iter().map(|(place, pos)| (self.offset(place), pos)).collect(),
            offsets: self.labels.iter().map(|&place| self.offset(place)).collect(),
        }
    }

    fn offset(&self, (at, gaps): (u32, usize)) -> u32 {
        at + self.growth[gaps]
    }

    /// From the end of a jump to its label.
    fn distance(&self, gap: usize, Label(label): Label) -> i32 {
        self.offset(self.labels[label as usize])
            .wrapping_sub(self.offset((self.gaps[gap].at, gap + 1))) as i32
    }

    /// Lays the code out, and tells whether a jump had to grow.
    fn relax(&mut self) -> bool {
        self.growth.clear();
        self.growth.push(0);
        let mut total = 0;
        for gap in &mut self.gaps {
            if let Elastic::Align(bytes) = gap.what {
                gap.size = (gap.at + total).wrapping_neg() % u32::from(bytes);
            }
            total += gap.size;
            self.growth.push(total);
        }
        let mut grew = false;
        for index in 0..self.gaps.len() {
            if let Gap { what: Elastic::Jump(cc, label), size: 2, .. } = self.gaps[index]
                && i8::try_from(self.distance(index, label)).is_err()
            {
                self.gaps[index].size = if cc.is_some() { 6 } else { 5 };
                grew = true;
            }
        }
        grew
    }

    fn fill_gaps(&self) -> Vec<u8> {
        let code = &self.encoder.bytes;
        let mut bytes = Vec::with_capacity(code.len() + self.growth[self.gaps.len()] as usize);
        let mut copied = 0;
        for (index, gap) in self.gaps.iter().enumerate() {
            bytes.extend(&code[copied..gap.at as usize]);
            copied = gap.at as usize;
            match gap.what {
                Elastic::Jump(cc, label) if gap.size == 2 => {
                    bytes.extend([
                        cc.map_or(0xEB, |cc| 0x70 + cc.0),
                        self.distance(index, label) as u8,
                    ]);
                }
                Elastic::Jump(cc, label) => {
                    match cc {
                        Some(cc) => bytes.extend([0x0F, 0x80 + cc.0]),
                        None => bytes.push(0xE9),
                    }
                    bytes.extend(self.distance(index, label).to_le_bytes());
                }
                Elastic::Align(_) => {
                    let lengths = (1..=gap.size as usize).rev().step_by(PADDING.len());
                    lengths.for_each(|left| bytes.extend(PADDING[left.min(PADDING.len()) - 1]));
                }
            }
        }
        bytes.extend(&code[copied..]);
        bytes
    }
}
