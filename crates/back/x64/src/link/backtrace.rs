//! The table from which a failing program prints its backtrace. Nothing reads it before then, so
//! its pages are not even loaded.

use cranelift_entity::SecondaryMap;
use lectern_ir::{FuncId, Function, Module};
use lectern_runtime::abi;

use super::Linker;
use crate::Compiled;

impl Linker<'_> {
    /// Gives the address of the calls, and their number.
    pub(super) fn add_backtrace_table(
        &mut self,
        module: &Module,
        functions: &[Compiled],
    ) -> (u32, u32) {
        let files: Vec<u32> = self.decls.files.iter().map(|name| self.add_text(name)).collect();
        let mut names: SecondaryMap<FuncId, u32> = SecondaryMap::new();
        let (mut calls, mut routines) = (vec![], vec![]);
        for Compiled { id, code, frame, .. } in
            functions.iter().filter(|f| !f.code.calls.is_empty())
        {
            let body = module.bodies[*id].as_ref().expect("it was compiled");
            let mut table = Routines {
                body,
                frame_size: frame.size,
                files: &files,
                names: &mut names,
                known: &mut routines,
            };
            table.known.clear();
            table.known.resize(body.scopes.len(), 0);
            for &(after, pos) in &code.calls {
                let return_address = self.functions[*id] + after;
                calls.push(abi::Call {
                    return_address,
                    line: pos.line,
                    routine: table.of(pos.scope, self),
                });
            }
        }
        let count = calls.len() as u32;
        (self.add_words(calls.into_iter().flat_map(abi::Call::words)), count)
    }

    /// A length, and then the bytes.
    fn add_text(&mut self, text: &str) -> u32 {
        let address = self.add_words([text.len() as u32]);
        self.bytes.extend(text.bytes());
        address
    }
}

/// The routines of one function: itself, and the calls that were inlined into it.
struct Routines<'a> {
    body: &'a Function,
    frame_size: u32,
    files: &'a [u32],
    names: &'a mut SecondaryMap<FuncId, u32>,
    /// By scope: the address of its routine, or 0.
    known: &'a mut Vec<u32>,
}

impl Routines<'_> {
    fn of(&mut self, scope: u16, linker: &mut Linker) -> u32 {
        let is_unknown = |scope: &u16| self.known[usize::from(*scope)] == 0;
        let mut unknown: Vec<u16> = self.body.scopes_around(scope).take_while(is_unknown).collect();
        while let Some(index) = unknown.pop() {
            let scope = self.body.scopes[usize::from(index)];
            let caller = self.known[usize::from(scope.opened_at.scope)];
            if index != 0 && !scope.is_inlined_call {
                self.known[usize::from(index)] = caller;
                continue;
            }
            let (decls, decl) = (linker.decls, &linker.decls.functions[scope.function]);
            if self.names[scope.function] == 0 && decl.line != 0 {
                self.names[scope.function] = linker.add_text(decls.source_name(&decl.name));
            }
            let routine = abi::Routine {
                name: self.names[scope.function],
                file: self.files.get(decl.file as usize).copied().unwrap_or(0),
                is_entry: (Some(scope.function) == decls.entry).into(),
                frame_size: self.frame_size,
                caller,
                call_line: scope.opened_at.line,
            };
            self.known[usize::from(index)] = linker.add_words(routine.words());
        }
        self.known[usize::from(scope)]
    }
}
