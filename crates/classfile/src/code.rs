//! The body of a method, and the means to build one.

use std::sync::Arc;

use lectern_source::Span;

use crate::descriptor::class_of;
use crate::{
    Attribute, Constant, Dynamic, Form, JavaString, Kind, Member, Name, Opcode, Primitive, Type,
};

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub items: Vec<Item>,
    /// In the order in which the JVM tries them.
    pub handlers: Vec<Handler>,
    pub variables: Vec<Variable>,
    /// [`Class::finish`](crate::Class::finish) raises both limits to what the code needs.
    pub max_stack: u16,
    pub max_locals: u16,
    pub attributes: Vec<Attribute>,
    /// The span that the building methods give to the instructions that they add.
    pub span: Span,
    label_names: Vec<Option<Name>>,
}

/// All but instructions take no room, and concern the instruction that follows.
#[derive(Clone, Debug)]
pub enum Item {
    Instruction(Instruction),
    Label(Label),
    Line(u16),
    Frame(Box<StackMap>),
    /// Shown in text only.
    Comment(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(crate) u32);

impl Label {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub operand: Operand,
    /// Where it came from, for messages: a place in a source, or the offset in a class file.
    pub span: Span,
}

/// The variant follows from the opcode's [`Form`].
#[derive(Clone, Debug)]
pub enum Operand {
    None,
    Int(i16),
    /// `wide` asks for the prefix even though the operand does not need it.
    Local {
        slot: u16,
        wide: bool,
    },
    Increment {
        slot: u16,
        by: i16,
        wide: bool,
    },
    Constant(Constant),
    Label(Label),
    Switch(Box<Switch>),
    Member(Arc<Member>),
    CallSite(Arc<Dynamic>),
    /// A class name, or an array's descriptor.
    Class(Name),
    Primitive(&'static Primitive),
    MultiArray {
        descriptor: Name,
        dimensions: u8,
    },
}

#[derive(Clone, Debug)]
pub struct Switch {
    /// Sorted by key, and with no gaps for `tableswitch`.
    pub cases: Vec<(i32, Label)>,
    pub default: Label,
}

#[derive(Clone, Debug)]
pub struct Handler {
    pub start: Label,
    pub end: Label,
    pub target: Label,
    /// `None` catches everything.
    pub class: Option<Name>,
    pub span: Span,
}

/// A declared local. Where paths bring classes to its slot whose common superclass is not known,
/// frames give it the declared one.
#[derive(Clone, Debug)]
pub struct Variable {
    pub slot: u16,
    /// With no name it only guides the analysis, and stays out of class files and text.
    pub name: Option<Name>,
    pub descriptor: Name,
    pub signature: Option<Name>,
    /// `None` is the whole method.
    pub range: Option<(Label, Label)>,
}

/// A frame as a class file states it: a `long` or a `double` is one entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StackMap {
    pub locals: Vec<Type<Label>>,
    pub stack: Vec<Type<Label>>,
}

impl Instruction {
    /// The local slot that it reads or writes.
    pub fn slot(&self) -> Option<u16> {
        match (self.opcode.form(), &self.operand) {
            (Form::Slot(slot), _) => Some(slot.into()),
            (_, Operand::Local { slot, .. } | Operand::Increment { slot, .. }) => Some(*slot),
            _ => None,
        }
    }

    /// The labels that it may jump to.
    pub fn targets(&self) -> impl Iterator<Item = Label> {
        let (cases, last) = match &self.operand {
            Operand::Label(label) => (&[][..], Some(*label)),
            Operand::Switch(switch) => (&switch.cases[..], Some(switch.default)),
            _ => (&[][..], None),
        };
        cases.iter().map(|&(_, label)| label).chain(last)
    }

    /// Whether it is written with the `wide` prefix.
    pub(crate) fn is_wide(&self) -> bool {
        match self.operand {
            Operand::Local { slot, wide } => wide || slot > 255,
            Operand::Increment { slot, by, wide } => {
                wide || slot > 255 || i8::try_from(by).is_err()
            }
            _ => false,
        }
    }
}

impl Code {
    pub fn new_label(&mut self) -> Label {
        self.label_names.push(None);
        Label(self.label_names.len() as u32 - 1)
    }

    /// A label with a name for text, where others are `L` and a number. No two may share one.
    pub fn named_label(&mut self, name: impl Into<Name>) -> Label {
        self.label_names.push(Some(name.into()));
        Label(self.label_names.len() as u32 - 1)
    }

    pub(crate) fn rename_label(&mut self, label: Label, name: impl Into<Name>) {
        self.label_names[label.index()] = Some(name.into());
    }

    pub(crate) fn label_name(&self, label: Label) -> Option<&str> {
        self.label_names[label.index()].as_deref()
    }

    pub(crate) fn label_count(&self) -> usize {
        self.label_names.len()
    }

    /// The instructions, each with its index in [`Code::items`].
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = (usize, &Instruction)> {
        self.items.iter().enumerate().filter_map(|(at, item)| match item {
            Item::Instruction(instruction) => Some((at, instruction)),
            _ => None,
        })
    }

    /// For each label, the index of the instruction after it, or else the number of items.
    pub fn label_positions(&self) -> Vec<usize> {
        let mut next = self.items.len();
        let mut positions = vec![next; self.label_count()];
        for (at, item) in self.items.iter().enumerate().rev() {
            match item {
                Item::Instruction(_) => next = at,
                Item::Label(label) => positions[label.index()] = next,
                _ => {}
            }
        }
        positions
    }

    pub(crate) fn has_subroutines(&self) -> bool {
        self.instructions().any(|(_, instruction)| instruction.opcode.calls_subroutine())
    }

    pub fn place(&mut self, label: Label) {
        self.items.push(Item::Label(label));
    }

    /// A line number too large for a class file is left out.
    pub fn line(&mut self, line: u32) {
        self.items.extend(u16::try_from(line).map(Item::Line));
    }

    pub fn comment(&mut self, text: impl Into<String>) {
        self.items.push(Item::Comment(text.into()));
    }

    pub fn catch(&mut self, class: Option<&str>, start: Label, end: Label, target: Label) {
        let class = class.map(Name::from);
        self.handlers.push(Handler { start, end, target, class, span: self.span });
    }

    pub fn push(&mut self, opcode: Opcode, operand: Operand) {
        self.items.push(Item::Instruction(Instruction { opcode, operand, span: self.span }));
    }

    /// An instruction with no operand.
    pub fn op(&mut self, opcode: Opcode) {
        self.push(opcode, Operand::None);
    }

    /// Pushes a constant with the shortest instruction that does.
    pub fn constant(&mut self, constant: Constant) {
        let among = |bits: u64, values: &[u64]| values.iter().position(|&value| value == bits);
        let short = match constant {
            Constant::Int(value @ -1..=5) => Some((Opcode::IconstM1, (value + 1) as usize)),
            Constant::Int(value @ -32768..=32767) => {
                let opcode =
                    if value as i8 as i32 == value { Opcode::Bipush } else { Opcode::Sipush };
                return self.push(opcode, Operand::Int(value as i16));
            }
            Constant::Long(value @ 0..=1) => Some((Opcode::Lconst0, value as usize)),
            Constant::Float(bits) => {
                let values = [0f32, 1.0, 2.0].map(|value| value.to_bits().into());
                Some(Opcode::Fconst0).zip(among(bits.into(), &values))
            }
            Constant::Double(bits) => Some(Opcode::Dconst0).zip(among(bits, &[0, 1f64.to_bits()])),
            _ => None,
        };
        match short {
            Some((first, rows)) => self.op(first.plus(rows as u8)),
            None if constant.is_wide() => self.push(Opcode::Ldc2W, Operand::Constant(constant)),
            None => self.push(Opcode::Ldc, Operand::Constant(constant)),
        }
    }

    pub fn int(&mut self, value: i32) {
        self.constant(Constant::Int(value));
    }

    /// The text must fit in [`JavaString::MAX_BYTES`].
    pub fn string(&mut self, text: impl Into<JavaString>) {
        self.constant(Constant::String(text.into()));
    }

    pub fn load(&mut self, kind: Kind, slot: u16) {
        self.local(Opcode::Iload, Opcode::Iload0, kind, slot);
    }

    pub fn store(&mut self, kind: Kind, slot: u16) {
        self.local(Opcode::Istore, Opcode::Istore0, kind, slot);
    }

    fn local(&mut self, general: Opcode, short: Opcode, kind: Kind, slot: u16) {
        match slot {
            0..4 => self.op(short.plus(kind as u8 * 4 + slot as u8)),
            _ => self.push(kind.variant(general), Operand::Local { slot, wide: false }),
        }
    }

    pub fn increment(&mut self, slot: u16, by: i16) {
        self.push(Opcode::Iinc, Operand::Increment { slot, by, wide: false });
    }

    /// `goto` or any `if`, over any distance.
    pub fn jump(&mut self, opcode: Opcode, target: Label) {
        self.push(opcode, Operand::Label(target));
    }

    /// Jumps on an `int`, through a table if the keys are dense. They must differ.
    pub fn switch(&mut self, mut cases: Vec<(i32, Label)>, default: Label) {
        cases.sort_unstable_by_key(|&(key, _)| key);
        let (Some(&(low, _)), Some(&(high, _))) = (cases.first(), cases.last()) else {
            self.op(Opcode::Pop);
            return self.jump(Opcode::Goto, default);
        };
        let mut opcode = Opcode::Lookupswitch;
        if (high.abs_diff(low) as usize) < 4 * cases.len() {
            let mut table: Vec<_> = (low..=high).map(|key| (key, default)).collect();
            cases.iter().for_each(|&(key, label)| table[key.abs_diff(low) as usize].1 = label);
            (opcode, cases) = (Opcode::Tableswitch, table);
        }
        self.push(opcode, Operand::Switch(Box::new(Switch { cases, default })));
    }

    /// A field access or a call.
    pub fn member(&mut self, opcode: Opcode, class: &str, name: &str, descriptor: &str) {
        let (class, name, descriptor) = (class.into(), name.into(), descriptor.into());
        let on_interface = opcode == Opcode::Invokeinterface;
        let member = Member { class, name, descriptor, on_interface };
        self.push(opcode, Operand::Member(Arc::new(member)));
    }

    /// `new`, `checkcast` or `instanceof`, on a class name or an array's descriptor.
    pub fn class(&mut self, opcode: Opcode, class: &str) {
        self.push(opcode, Operand::Class(class.into()));
    }

    /// Makes an array of a type such as `[[I`, from this many lengths on the stack.
    pub fn new_array(&mut self, descriptor: &str, dimensions: u8) {
        let element = &descriptor[1..];
        if dimensions > 1 {
            let operand = Operand::MultiArray { descriptor: descriptor.into(), dimensions };
            self.push(Opcode::Multianewarray, operand);
        } else if let Some(primitive) = Primitive::of(element) {
            self.push(Opcode::Newarray, Operand::Primitive(primitive));
        } else {
            self.class(Opcode::Anewarray, class_of(element).unwrap_or(element));
        }
    }
}
