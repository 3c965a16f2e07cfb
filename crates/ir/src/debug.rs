//! What a debugger is told of the source: types as the program writes them, where variables went,
//! and where statements start. Front ends record it only if [`DebugInfo::is_wanted`].
//!
//! A [`Shape`](crate::Shape) already gives the layout, and every reference, place and slice on the
//! way to a value. A [`SourceType`] adds only a name and a [`Meaning`].

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::analysis::Cfg;
use crate::{Block, Field, FuncId, Function, Inst, Local, Opcode, Type, Value};

handles! {
    /// An interned name and [`Meaning`].
    SourceType "source_type";
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DebugInfo {
    pub is_wanted: bool,
    /// Nothing will be optimized, so a front end should keep every function and variable too.
    pub is_unoptimized: bool,
    /// As `--lang` takes it.
    pub language: String,
    pub ignores_case: bool,
    pub types: PrimaryMap<SourceType, (String, Meaning)>,
    /// For the fields of which their shapes do not tell all.
    pub members: FxHashMap<Field, Member>,
    pub results: FxHashMap<FuncId, SourceType>,
    /// The function in whose text each one stands, and whose variables it so sees.
    pub enclosing: FxHashMap<FuncId, FuncId>,
    /// The name of each kind of exception; see [`Scope::catches`](crate::Scope::catches).
    pub exceptions: Vec<String>,
    interned: FxHashMap<(String, Meaning), SourceType>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Meaning {
    /// What the shape says.
    Plain,
    Character,
    /// An integer times 8.
    Scaled,
    Enumeration(Vec<String>),
    /// An `any` whose integer is 2n for the number n, and 2b + 1 for the boolean b.
    NumberOrBoolean,
    /// The elements lie row by row in an array, a vector or a slice.
    Array(SourceType, Vec<Dimension>),
}

/// What is not known until run time is found in the variable or member of the array's name with
/// `'First`, and `'Length` or `'Last`. From the second dimension on, `(2)` and so forth follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Dimension {
    /// For indices that are no integers.
    pub index: Option<SourceType>,
    pub first: Option<i64>,
    pub length: Option<u64>,
}

impl Dimension {
    /// The name under which a debugger looks for an attribute of a dimension, counted from 0.
    pub fn attribute(array: &str, attribute: &str, dimension: usize) -> String {
        match dimension {
            0 => format!("{array}'{attribute}"),
            _ => format!("{array}'{attribute}({})", dimension + 1),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub ty: SourceType,
    /// Its place in the source among its record's own members.
    pub rank: u32,
    /// In a variant: the tag, and the value that it must have.
    pub guard: Option<(Field, i64)>,
}

/// What a local or a global is to a debugger.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Variable {
    /// None for what is no variable of the source.
    pub ty: Option<SourceType>,
    pub is_parameter: bool,
    /// The program may use its value without looking at it again, so it must not be changed.
    pub is_constant: bool,
    /// Its bytes are those from this offset on in another local, which one of the two has replaced.
    pub within: Option<(Local, u32)>,
    /// For a global, the line of its declaration and any function that declares it.
    pub line: u32,
    pub owner: Option<FuncId>,
}

impl Variable {
    /// The names of the locals that `lift-nested` adds. No language's names have a blank.
    pub const STATIC_LINK: &str = "static link";
    pub const SHARED: &str = "shared variables";

    /// Whether a debugger wants to know where its bytes are.
    pub fn is_followed(&self) -> bool {
        self.ty.is_some() || self.within.is_some()
    }
}

impl DebugInfo {
    pub fn intern(&mut self, name: &str, meaning: Meaning) -> SourceType {
        let entry = self.interned.entry((name.to_owned(), meaning));
        *entry.or_insert_with_key(|key| self.types.push(key.clone()))
    }
}

/// A `bind` of no local. Since it keeps its order among binds and stores, the variables have their
/// source's values there however the code around it is rearranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// A line starts.
    Line = -1,
    /// The first line of a function starts, and its parameters are in place.
    Entry = -2,
}

impl Inst {
    pub fn marking(mark: Mark) -> Inst {
        Inst { imm: mark as i64, ..Inst::new(Opcode::Bind, Type::Void, &[]) }
    }

    pub fn mark(&self) -> Option<Mark> {
        let is_this = |&mark: &Mark| self.op == Opcode::Bind && self.imm == mark as i64;
        [Mark::Line, Mark::Entry].into_iter().find(is_this)
    }
}

impl Function {
    /// Takes out the marks that only go on with a line, so that a breakpoint is hit once each time.
    pub(crate) fn drop_repeated_marks(&mut self) {
        let mut cfg = Cfg::default();
        cfg.compute(self);
        let line_of = |this: &Function, inst: Value| this[inst].mark().map(|_| this[inst].pos.line);
        let mut last: SecondaryMap<Block, Option<u32>> = SecondaryMap::new();
        let on_entry = |last: &SecondaryMap<Block, Option<u32>>, block: Block| {
            let mut lines = cfg.preds(block).iter().map(|&(pred, _)| last[pred]);
            let first = lines.next()?;
            first.filter(|_| lines.all(|line| line == first))
        };
        for &block in &cfg.order {
            let own = self[block].insts.iter().rev().find_map(|&inst| line_of(self, inst));
            last[block] = own.or_else(|| on_entry(&last, block));
        }
        let mut starts: SecondaryMap<Block, Option<u32>> = SecondaryMap::new();
        for &block in cfg.order.iter().rev() {
            let (mut line, mut insts) = (on_entry(&last, block), self[block].insts.clone());
            insts.retain(|&inst| {
                line_of(self, inst).is_none_or(|own| line.replace(own) != Some(own))
            });
            // A loop's line is marked both ahead of its test and in it.
            if let ([.., mark, _], [edge]) = (&insts[..], &self[block].edges[..])
                && starts[edge.target].is_some_and(|line| line_of(self, *mark) == Some(line))
                && self[*mark].mark() == Some(Mark::Line)
            {
                insts.remove(insts.len() - 2);
            }
            starts[block] = line_of(self, insts[0]);
            self[block].insts = insts;
        }
    }
}
