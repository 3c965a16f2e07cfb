//! The frame analysis: the types in the locals and on the operand stack at each instruction.
//!
//! It is type inference as in JVMS 4.10.2. A frame that the code declares is held fixed and
//! checked instead, so with a frame at every branch target it is the type checker of 4.10.1.

mod explain;
mod flow;
mod frame;
mod hierarchy;
mod machine;
mod stack_maps;

use lectern_source::Diagnostic;

pub use self::frame::{Frame, Type, Value};
pub use self::hierarchy::{Hierarchy, UNKNOWN};
use self::{flow::Flow, machine::Machine};
use crate::descriptor::Signature;
use crate::{Class, Code, Instruction, Item, Label, Method, Name, Opcode, Operand};

/// The result for one method. Instructions are named by their index in [`Code::items`].
pub struct Analysis<'a> {
    context: Context<'a>,
    blocks: Vec<Block>,
    /// The least limits that the code needs.
    pub max_stack: usize,
    pub max_locals: usize,
    /// Why the JVM would refuse the code, in the order of the instructions.
    pub problems: Vec<Diagnostic>,
}

/// Instructions that are entered only at the first, and lie under one set of handlers.
struct Block {
    start: usize,
    /// `None` while no path reaches it.
    entry: Option<Frame>,
    /// Whether the code states its frame.
    declared: bool,
    /// Whether a jump or a handler leads to it, so that the JVM wants a frame.
    is_target: bool,
    /// The instruction from which it was first reached.
    reached_from: Option<usize>,
}

/// All that stays the same while a method is analysed.
struct Context<'a> {
    class: &'a Class,
    method: &'a Method,
    code: &'a Code,
    hierarchy: &'a Hierarchy,
    result: Option<&'a str>,
    /// For each label the instruction after it, or else the number of items.
    positions: Vec<usize>,
    /// Whether the JVM will rely on inferred frames rather than infer them again.
    infers_frames: bool,
}

impl<'a> Analysis<'a> {
    /// `None` for a method without code.
    pub fn of(class: &'a Class, method: &'a Method, hierarchy: &'a Hierarchy) -> Option<Self> {
        let code = method.code.as_ref()?;
        let context = Context {
            class,
            method,
            code,
            hierarchy,
            result: Signature::parse(&method.descriptor).and_then(|signature| signature.result),
            positions: code.label_positions(),
            infers_frames: class.version.needs_frames(),
        };
        let entry = Frame::with_locals(Type::parameters(&class.name, method));
        let mut blocks = context.blocks();
        let frames = blocks.iter().flat_map(|block| &block.entry).chain([&entry]);
        let max_locals = frames.map(|frame| frame.locals.len()).fold(slots_named(code), usize::max);
        let (mut max_stack, mut problems) = (0, context.misplaced_labels());
        if blocks.is_empty() {
            let message = format!("`{}` has no instructions", method.name);
            problems
                .push(Diagnostic::error(method.span, message).help("it needs at least a return"));
        } else if problems.is_empty() {
            let flow = Flow::solve(&context, blocks, &entry);
            (blocks, max_stack) = (flow.blocks, flow.max_stack);
            problems = flow.problems.into_values().collect();
        }
        Some(Analysis { context, blocks, max_stack, max_locals, problems })
    }

    /// The instruction that a label stands before; the number of items if there is none.
    pub fn position(&self, label: Label) -> usize {
        self.context.position(label)
    }

    /// Shows each reachable instruction in order, with its index and the frame before it.
    pub fn visit(&self, mut visitor: impl FnMut(usize, &'a Instruction, &Frame)) {
        let mut blocks = self.blocks.iter().peekable();
        let mut current = None;
        for (at, instruction) in self.context.code.instructions() {
            if let Some(block) = blocks.next_if(|block| block.start == at) {
                current = block.entry.clone().map(|frame| Machine::new(&self.context, frame));
            }
            if let Some(machine) = &mut current {
                visitor(at, instruction, &machine.frame);
                if machine.execute(at, instruction).is_err() {
                    current = None;
                }
            }
        }
    }

    /// The first instruction that lacks a frame which the type-checking verifier wants.
    pub(crate) fn missing_frame(&self) -> Option<&'a Instruction> {
        let lacks = |block: &&Block| !block.declared && (block.is_target || block.entry.is_none());
        self.blocks.iter().find(lacks).map(|block| self.context.instruction(block.start))
    }
}

/// The slots that instructions and debug entries name, reachable or not.
fn slots_named(code: &Code) -> usize {
    let used = code.instructions().filter_map(|(_, instruction)| {
        let slot = usize::from(instruction.slot()?);
        let is_wide =
            matches!(instruction.opcode.effect(), Some((b"J" | b"D", _) | (_, b"J" | b"D")));
        Some(slot + 1 + usize::from(is_wide))
    });
    let listed = code.variables.iter().filter(|variable| variable.name.is_some());
    let listed = listed.map(|each| usize::from(each.slot) + <Type>::of(&each.descriptor).slots());
    used.chain(listed).max().unwrap_or(0)
}

impl<'a> Context<'a> {
    fn end(&self) -> usize {
        self.code.items.len()
    }

    fn position(&self, label: Label) -> usize {
        self.positions[label.index()]
    }

    fn instruction(&self, at: usize) -> &'a Instruction {
        match &self.code.items[at] {
            Item::Instruction(instruction) => instruction,
            _ => unreachable!("a position is that of an instruction"),
        }
    }

    fn next_instruction(&self, from: usize) -> usize {
        let is_instruction = |&at: &usize| matches!(self.code.items[at], Item::Instruction(_));
        (from..self.end()).find(is_instruction).unwrap_or(self.end())
    }

    /// The class of the `new` at this place, if there is one.
    fn made_at(&self, at: usize) -> Option<&'a Name> {
        match self.code.items.get(at)? {
            Item::Instruction(Instruction {
                opcode: Opcode::New,
                operand: Operand::Class(class),
                ..
            }) => Some(class),
            _ => None,
        }
    }

    fn blocks(&self) -> Vec<Block> {
        let (mut starts, mut targets) = (vec![false; self.end() + 1], vec![false; self.end() + 1]);
        for (_, instruction) in self.code.instructions() {
            instruction.targets().for_each(|label| targets[self.position(label)] = true);
        }
        for handler in &self.code.handlers {
            starts[self.position(handler.start)] = true;
            starts[self.position(handler.end)] = true;
            targets[self.position(handler.target)] = true;
        }
        let (mut blocks, mut entry, mut is_entered) = (Vec::new(), None, false);
        for (start, item) in self.code.items.iter().enumerate() {
            match item {
                Item::Frame(map) if self.class.version.has_frames() => {
                    entry = Some(self.declared_frame(map));
                }
                Item::Instruction(instruction) => {
                    let (declared, is_target) = (entry.is_some(), targets[start]);
                    if declared || is_target || starts[start] || !is_entered {
                        let entry = entry.take();
                        blocks.push(Block {
                            start,
                            entry,
                            declared,
                            is_target,
                            reached_from: None,
                        });
                    }
                    is_entered = instruction.opcode.falls_through();
                }
                _ => {}
            }
        }
        blocks
    }

    /// The JVM checks these even in unreachable code.
    fn misplaced_labels(&self) -> Vec<Diagnostic> {
        let leads_nowhere = |label: Label| self.position(label) == self.end();
        let error = |span, label| {
            let name =
                self.code.label_name(label).map_or("the target".into(), |name| format!("`{name}`"));
            Diagnostic::error(
                span,
                format!("no instruction follows {name}, so nothing can jump to it"),
            )
            .help("put an instruction after the label, such as `return`")
        };
        let jumps = self.code.instructions().filter_map(|(_, instruction)| {
            Some(error(
                instruction.span,
                instruction.targets().find(|&label| leads_nowhere(label))?,
            ))
        });
        let handlers = self.code.handlers.iter().filter(|handler| leads_nowhere(handler.target));
        jumps.chain(handlers.map(|handler| error(handler.span, handler.target))).collect()
    }

    /// Joins two types of a local. Where the hierarchy cannot, its declared type decides.
    fn join_local(&self, at: usize, slot: usize, old: &Type, new: &Type) -> Type {
        let covers = |(start, end)| (self.position(start)..self.position(end)).contains(&at);
        let joined = self.hierarchy.join(old, new);
        if !matches!(&joined, Type::Object(class) if class.contains(hierarchy::UNKNOWN)) {
            return joined;
        }
        (self.code.variables.iter())
            .filter(|variable| {
                usize::from(variable.slot) == slot && variable.range.is_none_or(covers)
            })
            .map(|variable| Type::of(&variable.descriptor))
            .find(|declared| [old, new].iter().all(|ty| self.hierarchy.accepts(declared, ty)))
            .unwrap_or(joined)
    }
}
