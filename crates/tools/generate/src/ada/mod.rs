//! Ada/CS and the Ada core: types, globals, packages, subprograms, and the main statements.
//!
//! Nearly every operation in Ada can raise, so each integer comes with its bounds and is reduced
//! where it might not fit. Only under a handler are some reductions left out.

mod declarations;
mod expressions;
mod features;
mod integers;
mod loops;
mod mistakes;
mod places;
mod statements;
mod structures;
mod subprograms;
mod types;

use std::collections::BTreeSet;

use features::*;
use subprograms::Subprogram;
use types::{Type, Types};

use crate::Language;
use crate::skeleton::{Context, Generator, Scopes, Variable, values};

pub(crate) const CS: Language = Language {
    name: "adacs",
    extension: "adacs",
    features: CS_FEATURES,
    sets: CS_SETS,
    write: |cx| write(cx, false),
};

pub(crate) const CORE: Language = Language {
    name: "ada",
    extension: "adb",
    features: CORE_FEATURES,
    sets: CORE_SETS,
    write: |cx| write(cx, true),
};

struct Ada {
    cx: Context,
    is_core: bool,
    scopes: Scopes<Type>,
    types: Types,
    globals: Vec<Variable<Type>>,
    /// Those in sight.
    subprograms: Vec<Subprogram>,
    /// The names that have been given to constants, which may be static.
    constants: BTreeSet<String>,
    /// Whether `Show`, `Unit` and the program's own `+` are in sight.
    has_overloads: bool,
    here: Position,
}

/// Where in a subprogram the next statement goes.
#[derive(Clone, Copy, Default)]
struct Position {
    result: Option<Type>,
    /// No output, and no change outside the subprogram.
    is_pure: bool,
    /// An exception may be raised.
    may_raise: bool,
    may_return: bool,
    /// How many loops, blocks and subprograms are around it.
    loops: usize,
    blocks: usize,
    subprograms: usize,
    /// The label of the innermost loop that has one, as the line where it begins.
    label: Option<usize>,
    in_loop: bool,
    /// The line from which only simple statements are begun; 0 outside every body.
    end: usize,
}

impl Generator for Ada {
    fn context(&mut self) -> &mut Context {
        &mut self.cx
    }
}

fn write(mut cx: Context, is_core: bool) -> Context {
    cx.text.step = 3;
    let mut ada = Ada {
        types: Types::new(&mut cx, is_core),
        cx,
        is_core,
        scopes: Scopes::new(),
        globals: vec![],
        subprograms: vec![],
        constants: BTreeSet::new(),
        has_overloads: false,
        here: Position::default(),
    };
    ada.program();
    ada.cx
}

impl Ada {
    fn program(&mut self) {
        let is_long = self.cx.dice.chance(20 + self.cx.size / 4);
        let has_packages = is_long && self.cx.favours(PACKAGES.and(SUBPROGRAMS));
        // The packages of Ada/CS do not nest, so what they share goes into the first.
        let is_split = has_packages && !self.is_core;
        self.cx.text.line(format!("-- {}\n", self.cx.command));
        if self.is_core {
            self.cx.text.line("with Ada.Text_IO; use Ada.Text_IO;");
            self.cx.text.line("with Ada.Integer_Text_IO; use Ada.Integer_Text_IO;\n");
            self.cx.text.open("procedure Main is");
        } else {
            self.cx.text.open(format!("package {} is", if is_split { "Common" } else { "Main" }));
        }
        self.types.define(&mut self.cx.text);
        if self.cx.has(EXCEPTIONS) {
            self.cx.text.line("Trouble, Escape : exception;");
        }
        if self.has_checksum() {
            self.cx.text.line("Checksum : Integer;");
        }
        self.define_structures();
        let unset = self.declare_globals();
        self.globals = self.scopes.in_sight();
        if is_split {
            self.cx.text.close("end Common;\n");
        } else if self.is_core {
            self.cx.text.line("");
        } else {
            self.cx.text.reopen("body");
        }
        // Leave room in the main statements for a call of each subprogram.
        let own: usize = self.globals.iter().map(|global| self.types.lines(global.ty)).sum();
        let free = self.cx.size.saturating_sub(self.cx.lines() + 2 * own + 12);
        let share = self.cx.lines() + 1 + free * self.cx.dice.pick(&[20, 50, 60, 70]) / 100;
        let is_short_of = |ada: &Ada, end| ada.cx.lines() + 2 * ada.subprograms.len() < end;
        let half = self.cx.lines().midpoint(share);
        while has_packages && is_short_of(self, half) {
            self.package();
        }
        if is_split {
            self.cx.text.open("package Main is");
            self.cx.text.line("use Common;");
            self.cx.text.reopen("body");
        }
        if self.cx.favours(OVERLOADING) {
            self.overloads();
        }
        while self.cx.has(SUBPROGRAMS) && is_short_of(self, share) {
            self.subprogram();
        }
        self.main(&unset, own);
        self.cx.text.close("end Main;");
    }

    /// Gives those that still need a value.
    fn declare_globals(&mut self) -> Vec<Variable<Type>> {
        if !self.cx.has(VARIABLES) {
            return vec![];
        }
        let mut types = self.types.needed_as_globals();
        for _ in 0..self.cx.dice.below(2 + self.cx.size.min(400) / 50) {
            types.push(self.types.any(&mut self.cx.dice, 25));
        }
        self.declare(&types)
    }

    /// `ending` is about how many lines it takes to show the globals.
    fn main(&mut self, unset: &[Variable<Type>], ending: usize) {
        self.here = Position { end: self.cx.size, ..Position::default() };
        self.begin_body();
        if self.has_checksum() {
            self.cx.text.line("Checksum := 0;");
        }
        self.initialise(unset);
        self.read_input();
        for index in 0..self.subprograms.len() {
            if !self.subprograms[index].is_called {
                self.call_from_main(index);
            }
        }
        self.here.end = self.cx.size.saturating_sub(ending + 3).max(self.cx.lines() + 5);
        while self.cx.lines() < self.here.end {
            self.cx.refuel(Context::ALLOWANCE);
            self.statement();
        }
        self.cx.last_chance();
        self.offer_mistakes(mistakes::MISTAKES);
        for variable in self.scopes.in_sight() {
            self.report(&variable);
        }
        for (name, exists) in [("Hash", self.has_hash()), ("Checksum", self.has_checksum())] {
            if exists {
                self.report(&Variable::new(name, Type::INTEGER));
            }
        }
    }

    /// Values that the optimizer cannot know.
    fn read_input(&mut self) {
        let mut reads = vec![];
        for Variable { name, ty, .. } in self.scopes.in_sight().iter().filter(|v| v.writable) {
            if let Some(integer) = self.types.integer(*ty).filter(|_| self.cx.has(INPUT))
                && integer.base == "Integer"
            {
                let value = values::integer(&mut self.cx.dice, 32);
                let value = value.clamp(integer.bounds.low, integer.bounds.high);
                self.cx.input += &format!("{value}\n");
                reads.push(format!("{} ({name});", if self.is_core { "Get" } else { "Read" }));
            }
        }
        if reads.is_empty() {
            return;
        }
        let (reads, end) = (reads.join(" "), if self.is_core { "End_Error" } else { "Eof_Error" });
        self.cx.text.line(match self.cx.has(EXCEPTIONS) {
            true => format!("begin\n   {reads}\nexception\n   when {end} => null;\nend;"),
            false => reads,
        });
    }
}
