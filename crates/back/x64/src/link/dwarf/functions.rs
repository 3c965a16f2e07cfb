//! The entries of functions, their scopes and inlined calls, and variables.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use gimli::write::{
    self, Address, AttributeValue, Expression, LocationList, RangeList, UnitEntryId,
};
use lectern_ir::debug::{Mark, Variable};
use lectern_ir::{FuncId, Global, Local, Opcode, Shape, Type};
use lectern_machine::Constant;
use lectern_source::with_stack;

use super::{START, Subject, Writer, frames};
use crate::debug::{Location, Piece};

/// Lists of addresses count from the unit's own.
fn in_unit(subject: &Subject, code: &Range<u32>) -> [u64; 2] {
    [code.start, code.end].map(|offset| subject.start + u64::from(offset) - u64::from(START))
}

/// Where a function that is not optimized keeps one of the locals that `lift-nested` adds.
fn home_of(subject: &Subject, name: &str) -> Option<i64> {
    let (local, _) = subject.body.locals.iter().find(|(_, data)| data.name == name)?;
    match subject.description.locations[local.index()].first()?.pieces[..] {
        [Piece { location: Location::Home(offset), .. }] => Some(offset),
        _ => None,
    }
}

impl Writer<'_> {
    pub(super) fn globals(&mut self) {
        for (global, data) in
            self.linker.decls.globals.iter().filter(|(_, data)| data.debug.ty.is_some())
        {
            let entry = self.global(self.dwarf.unit.root(), global);
            self.set_flag(entry, gimli::DW_AT_external);
            data.debug.owner.inspect(|&owner| self.statics[owner].push(global));
        }
    }

    fn global(&mut self, parent: UnitEntryId, global: Global) -> UnitEntryId {
        let (decls, data) = (self.linker.decls, &self.linker.decls.globals[global]);
        let entry = self.variable(
            parent,
            decls.source_name(&data.name),
            data.debug,
            data.shape,
            data.debug.line,
        );
        if let Some(address) = self.linker.address_of(global) {
            let mut location = Expression::new();
            location.op_addr(Address::Constant(address.into()));
            self.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(location));
        }
        entry
    }

    fn variable(
        &mut self,
        parent: UnitEntryId,
        name: &str,
        variable: Variable,
        shape: Shape,
        line: u32,
    ) -> UnitEntryId {
        let tag = if variable.is_parameter {
            gimli::DW_TAG_formal_parameter
        } else {
            gimli::DW_TAG_variable
        };
        let (entry, ty) = (self.add(parent, tag, name), self.type_of(variable.ty, shape));
        let ty = if variable.is_constant { self.constant_type(ty) } else { ty };
        self.set_type(entry, ty);
        self.set_number(entry, gimli::DW_AT_decl_line, line.into());
        if name.contains(' ') || name.contains("'First") || name.contains("'L") {
            self.set_flag(entry, gimli::DW_AT_artificial);
        }
        entry
    }

    pub(super) fn functions(&mut self, subjects: &[Subject]) {
        let mut by_id: SecondaryMap<FuncId, Option<&Subject>> = SecondaryMap::new();
        subjects.iter().for_each(|subject| by_id[subject.body.id] = Some(subject));
        for subject in subjects {
            self.function(subject, &by_id);
        }
    }

    /// A nested function's entry lies in its parent's.
    fn function(
        &mut self,
        subject: &Subject,
        all: &SecondaryMap<FuncId, Option<&Subject>>,
    ) -> UnitEntryId {
        let id = subject.body.id;
        if let Some(entry) = self.concrete[id] {
            return entry;
        }
        let parent = self.linker.decls.debug.enclosing.get(&id).and_then(|&parent| all[parent]);
        let outer = parent.map(|parent| with_stack(|| self.function(parent, all)));
        let entry = self.add(outer.unwrap_or(self.dwarf.unit.root()), gimli::DW_TAG_subprogram, "");
        self.concrete[id] = Some(entry);
        if self.linker.program.options.optimize {
            self.set_origin(entry, id);
        } else {
            self.declare(entry, id);
        }
        self.set_extent(entry, subject.start, subject.size.into());
        let mut base = Expression::new();
        base.op(gimli::DW_OP_call_frame_cfa);
        self.set(entry, gimli::DW_AT_frame_base, AttributeValue::Exprloc(base));
        // The link points at the parent's shared variables, and DWARF wants the parent's base.
        let shared = parent.and_then(|parent| home_of(parent, Variable::SHARED));
        if let Some((link, shared)) = home_of(subject, Variable::STATIC_LINK).zip(shared)
            && !self.linker.program.options.optimize
        {
            let mut base = Expression::new();
            base.op_fbreg(link);
            base.op_deref();
            base.op_plus_uconst(shared.unsigned_abs());
            self.set(entry, gimli::DW_AT_static_link, AttributeValue::Exprloc(base));
        }
        self.scopes(entry, subject);
        entry
    }

    /// What all copies of a function have in common.
    fn declare(&mut self, entry: UnitEntryId, id: FuncId) {
        let (decls, decl) = (self.linker.decls, &self.linker.decls.functions[id]);
        self.set_name(entry, decls.source_name(&decl.name));
        self.set(
            entry,
            gimli::DW_AT_decl_file,
            AttributeValue::FileIndex(Some(self.files[decl.file as usize])),
        );
        self.set_number(entry, gimli::DW_AT_decl_line, decl.line.into());
        self.set_flag(entry, gimli::DW_AT_external);
        if Some(id) == decls.entry {
            self.set_flag(entry, gimli::DW_AT_artificial);
        }
        let result = decls.signature(id).result;
        if let Some(&source) = decls.debug.results.get(&id).filter(|_| result != Type::Void) {
            let ty = self.value_type(Some(source), result);
            self.set_type(entry, ty);
        }
    }

    fn set_origin(&mut self, entry: UnitEntryId, id: FuncId) {
        let origin = self.abstract_entry(id);
        self.set(entry, gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
    }

    fn abstract_entry(&mut self, id: FuncId) -> UnitEntryId {
        self.abstracts[id].unwrap_or_else(|| {
            let parent = self.linker.decls.debug.enclosing.get(&id);
            let outer = parent.map(|&parent| with_stack(|| self.abstract_entry(parent)));
            let entry =
                self.add(outer.unwrap_or(self.dwarf.unit.root()), gimli::DW_TAG_subprogram, "");
            self.declare(entry, id);
            self.set(entry, gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
            *self.abstracts[id].insert(entry)
        })
    }

    /// A scope gets an entry if it has code, and is an inlined call or has variables.
    fn scopes(&mut self, own: UnitEntryId, subject: &Subject) {
        let (body, rows) = (subject.body, &subject.description.rows);
        let mut variables = vec![vec![]; body.scopes.len()];
        for (local, data) in body.locals.iter().filter(|(_, data)| data.debug.ty.is_some()) {
            variables[usize::from(data.declared_at.scope)].push(local);
        }
        // By scope: itself or the nearest around it that is shown. A parent comes before its children.
        let mut shown = vec![0; body.scopes.len()];
        for (index, scope) in body.scopes.iter().enumerate().skip(1) {
            let is_shown = scope.is_inlined_call || !variables[index].is_empty();
            shown[index] = if is_shown { index } else { shown[usize::from(scope.opened_at.scope)] };
        }
        let parent = |index: usize| shown[usize::from(body.scopes[index].opened_at.scope)];
        let mut code: Vec<Vec<Range<u32>>> = vec![vec![]; body.scopes.len()];
        let mut starts = vec![None; body.scopes.len()];
        let ends = rows.iter().skip(1).map(|row| row.offset).chain([subject.size]);
        for (row, end) in rows.iter().zip(ends).filter(|(row, end)| row.offset < *end) {
            let mut index = shown[usize::from(row.pos.scope)];
            while index != 0 {
                if row.mark == Some(Mark::Entry) {
                    starts[index].get_or_insert(row.offset);
                }
                match code[index].last_mut() {
                    Some(last) if last.end == row.offset => last.end = end,
                    _ => code[index].push(row.offset..end),
                }
                index = parent(index);
            }
        }
        let mut entries = vec![own; body.scopes.len()];
        for (index, scope) in
            body.scopes.iter().enumerate().filter(|&(at, _)| at == 0 || !code[at].is_empty())
        {
            if index != 0 {
                let tag = if scope.is_inlined_call {
                    gimli::DW_TAG_inlined_subroutine
                } else {
                    gimli::DW_TAG_lexical_block
                };
                entries[index] = self.add(entries[parent(index)], tag, "");
                self.set_code(entries[index], subject, &code[index]);
            }
            let entry = entries[index];
            if scope.is_inlined_call {
                let caller = body.scopes[usize::from(scope.opened_at.scope)].function;
                let file = self.files[self.linker.decls.functions[caller].file as usize];
                self.set_origin(entry, scope.function);
                self.set(entry, gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
                self.set_number(entry, gimli::DW_AT_call_line, scope.opened_at.line.into());
                if let Some(start) = starts[index] {
                    let address = Address::Constant(subject.start + u64::from(start));
                    self.set(entry, gimli::DW_AT_entry_pc, AttributeValue::Address(address));
                }
            }
            variables[index].iter().for_each(|&local| self.local(entry, subject, local));
            if index == 0 || scope.is_inlined_call {
                self.statics[scope.function]
                    .clone()
                    .into_iter()
                    .for_each(|global| _ = self.global(entry, global));
            }
        }
    }

    fn set_code(&mut self, entry: UnitEntryId, subject: &Subject, code: &[Range<u32>]) {
        if let [only] = code {
            return self.set_extent(
                entry,
                subject.start + u64::from(only.start),
                only.len() as u64,
            );
        }
        let ranges = code.iter().map(|code| in_unit(subject, code));
        let ranges = ranges.map(|[begin, end]| write::Range::OffsetPair { begin, end });
        let list = self.dwarf.unit.ranges.add(RangeList(ranges.collect()));
        self.set(entry, gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    fn local(&mut self, parent: UnitEntryId, subject: &Subject, local: Local) {
        let data = &subject.body.locals[local];
        let entry =
            self.variable(parent, &data.name, data.debug, data.shape, data.declared_at.line);
        let size = self.linker.decls.types.size_of(data.shape);
        let locations: Vec<_> = (subject.description.locations[local.index()].iter())
            .filter_map(|stretch| {
                let [begin, end] = in_unit(subject, &stretch.code);
                let data = self.expression(&stretch.pieces, size);
                (data != Expression::new()).then_some(write::Location::OffsetPair {
                    begin,
                    end,
                    data,
                })
            })
            .collect();
        if !locations.is_empty() {
            let list = self.dwarf.unit.locations.add(LocationList(locations));
            self.set(entry, gimli::DW_AT_location, AttributeValue::LocationListRef(list));
        }
    }

    fn expression(&self, pieces: &[Piece], size: u64) -> Expression {
        let (mut expression, mut done) = (Expression::new(), 0);
        for piece in pieces {
            if piece.offset > done {
                expression.op_piece(piece.offset - done);
            }
            self.locate(&mut expression, piece.location);
            if piece.size < size {
                expression.op_piece(piece.size);
            }
            done = piece.offset + piece.size;
        }
        if done < size {
            expression.op_piece(size - done);
        }
        expression
    }

    /// Only a variable's own memory is given as memory, so that no debugger watches or sets a copy.
    fn locate(&self, expression: &mut Expression, location: Location) {
        match location {
            Location::Home(offset) => return expression.op_fbreg(offset),
            Location::Register(reg) => return expression.op_reg(frames::number(reg)),
            Location::Slot(offset) => {
                expression.op_fbreg(offset);
                expression.op_deref();
            }
            Location::FrameAddress(offset) => expression.op_fbreg(offset),
            Location::Constant(Constant::Int(bits) | Constant::Float(bits)) => {
                expression.op_consts(bits)
            }
            Location::Constant(Constant::Address { op, index, offset }) => {
                let address = match op {
                    Opcode::Global => self.linker.address_of(Global::from_u32(index)),
                    Opcode::Func => Some(self.linker.functions[FuncId::from_u32(index)]),
                    _ => self.linker.constants.get(&(op, index)).copied(),
                };
                // What no code mentions is not in the executable.
                let Some(address) = address else { return };
                expression.op_constu(address.wrapping_add_signed(offset).into());
            }
        }
        expression.op(gimli::DW_OP_stack_value);
    }
}
