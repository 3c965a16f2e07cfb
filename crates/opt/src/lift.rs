//! Lifts nested functions to the top level.
//!
//! A function with others nested in it moves the locals that they use into a *frame* record. Each
//! nested function takes the place of its parent's frame, the *static link*, as a new first
//! parameter, and saves it in its own frame if it has one. An outer variable is then a field at the
//! end of a chain of links.

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::debug::{Meaning, SourceType, Variable};
use lectern_ir::{
    Decls, Field, FuncId, Function, Inst, Local, LocalData, Module, Opcode, Pos, Record, Shape,
    Symbol, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::pipeline::{Notes, Session};

/// A frame at a multiple of this depth also has a far link, laid out as in a Fenwick tree, so that
/// a chain stays short in a nest of thousands.
const FAR_LINK_SPACING: usize = 16;

#[derive(Clone)]
struct Frame {
    record: Record,
    shape: Shape,
    /// The shape of a link to it.
    link_shape: Shape,
    depth: usize,
    /// Each with the function whose frame it leads to, the nearest first.
    links: Vec<(Field, FuncId)>,
}

#[derive(Default)]
struct Nest {
    frames: SecondaryMap<FuncId, Option<Frame>>,
    parents: SecondaryMap<FuncId, Option<FuncId>>,
    captured: FxHashMap<(FuncId, Local), Field>,
    /// Under `-g`, the type that frames and links are shown with.
    frame_type: Option<SourceType>,
}

pub(crate) fn run(module: &mut Module, session: &mut Session) {
    let mut nest = Nest::default();
    let debug = &mut module.decls.debug;
    nest.frame_type = debug.is_wanted.then(|| debug.intern("frame", Meaning::Plain));
    let mut children: SecondaryMap<FuncId, Vec<FuncId>> = SecondaryMap::new();
    for (id, decl) in &mut module.decls.functions {
        if let Some(parent) = decl.parent.take() {
            nest.parents[id] = Some(parent);
            children[parent].push(id);
            module.decls.debug.enclosing.extend(nest.frame_type.map(|_| (id, parent)));
        }
    }
    let is_outermost = |&id: &FuncId| nest.parents[id].is_none() && !children[id].is_empty();
    let outermost: Vec<FuncId> = module.bodies.keys().filter(is_outermost).collect();
    let mut pending: Vec<(FuncId, usize)> = outermost.iter().rev().map(|&id| (id, 0)).collect();
    let (mut path, mut members) = (vec![], vec![]);
    while let Some((id, depth)) = pending.pop() {
        members.push(id);
        path.truncate(depth);
        if !children[id].is_empty() {
            nest.declare_frame(id, &path, &mut module.decls);
        }
        nest.add_link_to_signature(id, &mut module.decls);
        nest.capture_outer_locals(id, module);
        path.push(id);
        pending.extend(children[id].iter().rev().map(|&child| (child, depth + 1)));
    }
    for id in members {
        if let Some(function) = &mut module.bodies[id] {
            let (decls, notes) = (&module.decls, &mut session.notes);
            Lifter { nest: &nest, decls, function, frames: FxHashMap::default(), prologue: vec![] }
                .lift(notes);
        }
    }
}

impl Nest {
    fn frame(&self, owner: FuncId) -> &Frame {
        self.frames[owner].as_ref().expect("an enclosing function has a frame")
    }

    /// `path` holds the enclosing functions, outermost first.
    fn declare_frame(&mut self, id: FuncId, path: &[FuncId], decls: &mut Decls) {
        let types = &mut decls.types;
        let record = types.add_record(&format!("{}.frame", decls.functions[id].name), None);
        let depth = path.len();
        let near = path.last().map(|&parent| ("static.link", parent));
        let has_far = depth > 0 && depth.is_multiple_of(FAR_LINK_SPACING);
        let far = has_far.then(|| ("far.link", path[depth & (depth - 1)]));
        let declare =
            |(name, target)| (types.add_field(record, name, self.frame(target).link_shape), target);
        let links = near.into_iter().chain(far).map(declare).collect();
        let shape = types.records[record].shape;
        let link_shape = types.scalar(Type::Place(shape));
        self.frames[id] = Some(Frame { record, shape, link_shape, depth, links });
    }

    fn add_link_to_signature(&self, id: FuncId, decls: &mut Decls) {
        let Some(parent) = self.parents[id] else { return };
        let mut signature = decls.signature(id).clone();
        signature.params.insert(0, Type::Place(self.frame(parent).shape));
        decls.functions[id].sig = decls.types.sig(&signature.params, signature.result);
    }

    fn capture_outer_locals(&mut self, id: FuncId, module: &mut Module) {
        let values = module.bodies[id].iter().flat_map(|body| body.values.values());
        for (owner, local) in values.filter(|inst| inst.op == Opcode::Outer).map(Inst::outer) {
            let record = self.frame(owner).record;
            self.captured.entry((owner, local)).or_insert_with(|| {
                let body = module.bodies[owner].as_ref().expect("an enclosing function has a body");
                let LocalData { name, shape, .. } = &body.locals[local];
                // Two locals may share a name, and two fields may not.
                let name = if name.is_empty() { "temporary" } else { name };
                module.decls.types.add_field(record, &format!("{name}.{}", local.index()), *shape)
            });
        }
    }
}

struct Lifter<'a> {
    nest: &'a Nest,
    decls: &'a Decls,
    function: &'a mut Function,
    /// The places of the frames found so far. Links never change, so each is followed once.
    frames: FxHashMap<FuncId, Value>,
    prologue: Vec<Value>,
}

impl Lifter<'_> {
    fn lift(mut self, notes: &mut Notes) {
        let (nest, id) = (self.nest, self.function.id);
        let places = self.function.values.len();
        if let Some(parent) = nest.parents[id] {
            let link =
                self.function.add_param(Function::ENTRY, Type::Place(nest.frame(parent).shape));
            self.function[Function::ENTRY].params.rotate_right(1);
            self.frames.insert(parent, link);
            if nest.frame_type.is_some() {
                let local = self.declare(Variable::STATIC_LINK, nest.frame(parent).link_shape);
                let place = self.function.local_place(local);
                self.emit(Inst::new(Opcode::Store, Type::Void, &[place, link]));
            }
            notes.add(self.function, self.pos(), || self.explain_link(parent));
        }
        if let Some(frame) = &nest.frames[id] {
            self.build_frame(frame);
            notes.add(self.function, self.pos(), || self.explain_frame(frame));
        }
        let moved: Vec<Value> =
            (0..places).map(|index| self.new_place(Value::new(index))).collect();
        let relocate = |arg: &mut Value| *arg = moved.get(arg.index()).copied().unwrap_or(*arg);
        for block in self.function.blocks.keys() {
            for index in 0..self.function[block].insts.len() {
                let inst = self.function[block].insts[index];
                for &arg in &self.function[inst].args {
                    if let Some(&field) = moved.get(arg.index()).filter(|&&place| place != arg) {
                        let pos = self.function[inst].pos;
                        notes.add(self.function, pos, || self.explain_access(inst, arg, field));
                    }
                }
                self.function[inst].args.iter_mut().for_each(relocate);
                self.pass_link(inst, notes);
            }
            self.function[block]
                .edges
                .iter_mut()
                .flat_map(|edge| &mut edge.args)
                .for_each(relocate);
        }
        self.function[Function::ENTRY].insts.splice(0..0, self.prologue);
    }

    fn pos(&self) -> Pos {
        Pos { line: self.decls.functions[self.function.id].line, ..Pos::default() }
    }

    fn emit(&mut self, inst: Inst) -> Value {
        let value = self.function.create(Function::ENTRY, inst.at(self.pos()));
        self.prologue.push(value);
        value
    }

    fn field(&mut self, frame: Value, field: Field) -> Value {
        let ty = Type::Place(self.decls.types.fields[field].shape);
        self.emit(Inst::new(Opcode::Field, ty, &[frame]).with_handle(field))
    }

    /// A new local, which has its name only for a debugger.
    fn declare(&mut self, name: &str, shape: Shape) -> Local {
        let debug = Variable { ty: self.nest.frame_type, is_constant: true, ..Variable::default() };
        let name = if debug.ty.is_some() { name.into() } else { String::new() };
        let local =
            self.function.locals.push(LocalData { name, debug, shape, declared_at: self.pos() });
        if debug.ty.is_some() {
            self.emit(Inst::new(Opcode::Bind, Type::Void, &[]).with_handle(local));
        }
        local
    }

    fn build_frame(&mut self, frame: &Frame) {
        let local = self.declare(Variable::SHARED, frame.shape);
        let locals = self.function.locals.iter_mut().filter(|(_, data)| data.debug.is_followed());
        for (variable, data) in locals {
            let field = self.nest.captured.get(&(self.function.id, variable));
            data.debug.within =
                field.map(|&field| (local, self.decls.types.fields[field].offset as u32));
        }
        let place = self.function.local_place(local);
        self.emit(Inst::new(Opcode::Clear, Type::Void, &[place]));
        for &(field, target) in &frame.links {
            let (link, slot) = (self.frame_of(target), self.field(place, field));
            self.emit(Inst::new(Opcode::Store, Type::Void, &[slot, link]));
        }
        self.frames.insert(self.function.id, place);
    }

    /// The frame of this function or of one that encloses it.
    fn frame_of(&mut self, owner: FuncId) -> Value {
        if let Some(&frame) = self.frames.get(&owner) {
            return frame;
        }
        let nest = self.nest;
        let mut at = nest.parents[self.function.id].expect("only a nested function looks outward");
        while at != owner {
            let stays_inside =
                |link: &&(Field, FuncId)| nest.frame(link.1).depth >= nest.frame(owner).depth;
            let &(field, next) =
                nest.frame(at).links.iter().rfind(stays_inside).expect("the owner encloses it");
            if !self.frames.contains_key(&next) {
                let slot = self.field(self.frames[&at], field);
                let link = self.emit(Inst::new(
                    Opcode::Load,
                    Type::Place(nest.frame(next).shape),
                    &[slot],
                ));
                self.frames.insert(next, link);
            }
            at = next;
        }
        self.frames[&owner]
    }

    /// The field that stands for a captured local; any other value stays.
    fn new_place(&mut self, value: Value) -> Value {
        let inst = &self.function[value];
        let variable = match inst.op {
            Opcode::Local => (self.function.id, inst.handle()),
            Opcode::Outer => inst.outer(),
            _ => return value,
        };
        let Some(&field) = self.nest.captured.get(&variable) else { return value };
        let frame = self.frame_of(variable.0);
        self.field(frame, field)
    }

    fn pass_link(&mut self, inst: Value, notes: &mut Notes) {
        let op = self.function[inst].op;
        let Some(index) = op.callee_index() else { return };
        let Some(callee) = self.function.function_of(self.function[inst].args[index]) else {
            return;
        };
        let Some(parent) = self.nest.parents[callee] else { return };
        let link = self.frame_of(parent);
        notes.add(self.function, self.function[inst].pos, || self.explain_call(callee, parent));
        let relinked = self.decls.symbol_value(self.function, Symbol::Function(callee));
        self.function[inst].args[index] = relinked;
        self.function[inst].args.insert(index + 1, link);
        if op == Opcode::TailCall && parent == self.function.id {
            // The callee needs this frame, so it cannot take its place.
            self.function.demote_tail_call(inst, self.decls.signature(callee).result);
        }
    }
}

/// The notes.
impl Lifter<'_> {
    fn name(&self, function: FuncId) -> &str {
        &self.decls.functions[function].name
    }

    fn explain_link(&self, parent: FuncId) -> String {
        let (name, parent) = (self.name(self.function.id), self.name(parent));
        format!(
            "`{name}` moves to the top level as `@{name}`, and takes a new first parameter: the \
             static link to the frame of `{parent}`"
        )
    }

    fn explain_frame(&self, frame: &Frame) -> String {
        let types = &self.decls.types;
        let shared = types.records[frame.record].fields[frame.links.len()..].iter();
        let mut held: Vec<String> =
            shared.map(|&field| format!("`{}`", self.variable(field))).collect();
        let link = if held.is_empty() { "its own static link" } else { "and its own static link" };
        held.extend(frame.links.first().map(|_| link.into()));
        let held = if held.is_empty() { "nothing".into() } else { held.join(", ") };
        format!(
            "`{}` gets a frame for the functions inside it, which holds {held}",
            self.name(self.function.id)
        )
    }

    fn explain_access(&self, inst: Value, old: Value, new: Value) -> String {
        let (inst, place) = (&self.function[inst], &self.function[old]);
        let owner = if place.op == Opcode::Outer { place.outer().0 } else { self.function.id };
        let verb = match inst.op {
            Opcode::Load => "reads",
            Opcode::Store | Opcode::Clear | Opcode::Copy if inst.args[0] == old => "writes",
            _ => "finds",
        };
        let (name, variable) =
            (self.name(self.function.id), self.variable(self.function[new].handle()));
        let (path, reason) = match self.path_to(owner) {
            (path, 0) => (path, "it lies in its own frame".into()),
            (path, 1) => {
                (path, format!("it lies in the frame of `{}`, one link out", self.name(owner)))
            }
            (path, links) => {
                (path, format!("it lies in the frame of `{}`, {links} links out", self.name(owner)))
            }
        };
        format!("`{name}` {verb} `{variable}` as `{path}->{variable}`: {reason}")
    }

    fn explain_call(&self, callee: FuncId, parent: FuncId) -> String {
        let (path, links) = self.path_to(parent);
        let [name, callee, parent] = [self.function.id, callee, parent].map(|id| self.name(id));
        let passed = match links {
            0 => "passes its own frame, since it declares it".into(),
            1 => format!("passes on its own link, since both are declared in `{parent}`"),
            _ => format!("passes `{path}`, the frame of `{parent}`, which declares it"),
        };
        format!("`{name}` calls `{callee}` and {passed}")
    }

    /// The way to a frame as C would write it, and how many levels out that is.
    fn path_to(&self, owner: FuncId) -> (String, usize) {
        let own_depth = self.nest.parents[self.function.id]
            .map_or(0, |parent| self.nest.frame(parent).depth + 1);
        let links = own_depth - self.nest.frame(owner).depth;
        let path = match links {
            0 => "frame".into(),
            1..=4 => vec!["link"; links].join("->"),
            _ => "link->...->link".into(),
        };
        (path, links)
    }

    fn variable(&self, field: Field) -> &str {
        let name = &self.decls.types.fields[field].name;
        name.rsplit_once('.').map_or(name, |(variable, _)| variable)
    }
}
