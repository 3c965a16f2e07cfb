//! What a debugger sees of a method's frame: the slots that hold a value, and the operand stack.
//!
//! A slot changes its type and its name from one instruction to the next. So each stretch of code
//! in which it means one thing is a scope, whose one variable is an *alias*: a local with no memory
//! that lies where another does. None of this happens without `-g`.

use std::rc::Rc;

use lectern_classfile::{Frame, Kind};
use lectern_ir::debug::{SourceType, Variable};
use lectern_ir::{Function, Inst, Local, Opcode, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::locals::Locals;
use super::types::kind_of;

/// The slots that hold a value.
type Held = Rc<[(u16, Kind)]>;

/// A slot, with its index in the table of variables if that names it.
type Shown = (u16, Kind, Option<usize>);

#[derive(Default)]
pub(super) struct View {
    /// By instruction. Neighbours that agree share one list.
    held: FxHashMap<usize, Held>,
    latest: Held,
    /// The list that the open scopes were chosen by.
    current: Option<Held>,
    /// Where a named variable's range starts or ends.
    boundaries: FxHashSet<usize>,
    pub has_operands: bool,
    /// What each open scope shows, outermost first. The operands lie inside the slots.
    slots: Vec<Shown>,
    operands: Vec<Value>,
    /// Where the operands are copied to, by depth and type.
    copies: FxHashMap<(usize, Type), Value>,
}

impl View {
    pub(super) fn new(locals: &Locals, has_operands: bool) -> View {
        View { boundaries: locals.boundaries().collect(), has_operands, ..View::default() }
    }

    /// Takes note of the verifier's frame at an instruction.
    pub(super) fn note(&mut self, at: usize, frame: &Frame) {
        let held = || (0..=u16::MAX).zip(&frame.locals).filter_map(|(n, ty)| Some((n, ty.kind()?)));
        if !held().eq(self.latest.iter().copied()) {
            self.latest = held().collect();
        }
        self.held.insert(at, self.latest.clone());
    }
}

impl Lowerer<'_, '_> {
    /// Opens and closes scopes, so that they show the frame as an instruction finds it.
    pub(super) fn show_frame(&mut self, view: &mut View, locals: &mut Locals, at: usize) {
        let held = view.held[&at].clone();
        let is_same = view.current.as_ref().is_some_and(|current| Rc::ptr_eq(current, &held));
        if !is_same || view.boundaries.contains(&at) {
            self.show_slots(view, locals, &held, at);
            view.current = Some(held);
        }
        if view.has_operands {
            self.show_operands(view);
        }
    }

    pub(super) fn hide_frame(&mut self, view: &View) {
        (0..view.slots.len() + view.operands.len()).for_each(|_| self.b.close_scope());
    }

    fn show_slots(&mut self, view: &mut View, locals: &mut Locals, held: &Held, at: usize) {
        let shown = |&(slot, kind): &(u16, Kind)| {
            let name = locals.name_at(slot, kind, at);
            let is_wanted = name.is_some() || locals.shows_unnamed;
            (is_wanted && !locals.parameters.contains(&(slot, kind))).then_some((slot, kind, name))
        };
        let wanted: Vec<Shown> = held.iter().filter_map(shown).collect();
        let mut missing: FxHashSet<Shown> = wanted.iter().copied().collect();
        let kept = view.slots.iter().take_while(|open| missing.remove(open)).count();
        view.operands.drain(..).for_each(|_| self.b.close_scope());
        let closed = view.slots.split_off(kept);
        closed.iter().for_each(|_| self.b.close_scope());
        // The survivors go outside, so that a slot which keeps changing disturbs them only once.
        for shown @ (slot, kind, name) in closed.into_iter().chain(wanted) {
            if missing.remove(&shown) {
                let (name, descriptor) = locals.name_and_descriptor(slot, kind, name);
                let (ty, place) = (self.source_type(descriptor), self.local(locals, slot, kind));
                self.open_alias(&name, ty, place, false);
                view.slots.push(shown);
            }
        }
    }

    fn show_operands(&mut self, view: &mut View) {
        let kept = view.operands.iter().zip(&self.here.stack).take_while(|(a, b)| a == b).count();
        view.operands.drain(kept..).for_each(|_| self.b.close_scope());
        for depth in kept..self.here.stack.len() {
            let value = self.here.stack[depth];
            let ty = self.b.type_of(value);
            let shape = self.b.types().scalar(ty);
            let place = *view.copies.entry((depth, ty)).or_insert_with(|| self.b.temporary(shape));
            self.b.store(place, value);
            let shown = self.source_type(Locals::descriptor(kind_of(ty)));
            // The blank keeps it out of the lists of variables.
            self.open_alias(&format!("stack {depth}"), shown, place, true);
            view.operands.push(value);
        }
    }

    fn open_alias(&mut self, name: &str, ty: Option<SourceType>, place: Value, is_constant: bool) {
        let real: Local = self.b.body()[place].handle();
        self.b.open_scope();
        let local = self.b.declare_local(name, self.b.body().locals[real].shape);
        let debug = Variable { ty, is_constant, ..Variable::default() };
        self.here.aliases.push(Alias { local, real, debug });
    }
}

pub(super) struct Alias {
    local: Local,
    real: Local,
    debug: Variable,
}

/// Ties the aliases to their memory. Each exists from the function's start, since a jump may enter
/// its scope anywhere.
pub(super) fn tie(function: &mut Function, aliases: &[Alias]) {
    for &Alias { local, real, debug } in aliases {
        let whole = *function.locals[real].debug.within.get_or_insert((local, 0));
        let data = &mut function.locals[local];
        data.debug = Variable { within: (whole.0 != local).then_some(whole), ..debug };
        data.declared_at.line = 0;
        let bind = Inst::new(Opcode::Bind, Type::Void, &[]).with_handle(local);
        function.append(Function::ENTRY, bind);
    }
    function[Function::ENTRY].insts.rotate_right(aliases.len());
}
