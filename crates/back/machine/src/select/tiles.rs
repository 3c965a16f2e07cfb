//! Tiles: tree patterns with costs, and how they are matched against SSA values.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use cranelift_entity::SecondaryMap;
use lectern_ir::{Flags, Function, Opcode, Value};

use super::Facts;
use crate::Target;

pub enum Pattern<T: Target> {
    Node(Opcode, &'static [Pattern<T>]),
    /// The operands of the instruction that a tile is listed under. Further operands are the
    /// action's business.
    Root(&'static [Pattern<T>]),
    Symbol(T::Symbol),
}

pub struct Tile<T: Target> {
    pub name: &'static str,
    pub pattern: Pattern<T>,
    /// A further condition on the value at the root.
    pub guard: Option<fn(&Function, Value) -> bool>,
    /// Decides between tiles of one size.
    pub cost: u8,
    /// None for a subtile, whose captures say it all.
    pub action: Option<T::Action>,
}

/// A symbol and the value that it matched. A named set of subtiles comes before its own captures.
pub type Capture<T> = (<T as Target>::Symbol, Value);

/// A list of tiles, each written `name: pattern [if guard], cost N [=> action];`. A pattern is a
/// symbol, `(Opcode operands...)`, or `(_ operands...)` at the root.
#[macro_export]
macro_rules! tiles {
    ($($name:ident: $pattern:tt $(if $guard:ident)?, cost $cost:literal $(=> $action:expr)?;)*) => {
        const { &[$($crate::Tile {
            name: stringify!($name),
            pattern: $crate::tiles!(@pattern $pattern),
            guard: $crate::tiles!(@optional $($guard)?),
            cost: $cost,
            action: $crate::tiles!(@optional $($action)?),
        }),*] }
    };
    (@pattern (_ $($operand:tt)*)) => {
        $crate::Pattern::Root(&[$($crate::tiles!(@pattern $operand)),*])
    };
    (@pattern ($op:ident $($operand:tt)*)) => {
        $crate::Pattern::Node(lectern_ir::Opcode::$op, &[$($crate::tiles!(@pattern $operand)),*])
    };
    (@pattern $symbol:ident) => { $crate::Pattern::Symbol($symbol) };
    (@optional) => { None };
    (@optional $given:expr) => { Some($given) };
}

/// Address chains longer than this are computed into a register.
const DEEPEST_SUBTILE: u32 = 8;

/// Where a pattern is being tried.
#[derive(Clone, Copy)]
struct Site {
    root: Value,
    /// Whether the root is the only way to here, so that nothing is computed twice.
    is_private: bool,
    depth: u32,
}

/// A tile that was tried at a value.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub name: &'static str,
    pub pattern: String,
    pub cost: u8,
    /// None if it does not match.
    pub cover: Option<Cover>,
}

/// How a pattern lies on the values.
#[derive(Clone, Debug)]
pub enum Cover {
    /// An operation that the tile takes in. Its parts are in the pattern's order, which `is_swapped`
    /// if that is not the operands'.
    Operation {
        value: Value,
        parts: Vec<Cover>,
        is_swapped: bool,
    },
    Leaf(Value),
}

/// Matches patterns against one function's values.
pub struct Matcher<'a, T> {
    function: &'a Function,
    /// None if the values form a tree, so that a tile may cover any of them.
    facts: Option<&'a SecondaryMap<Value, Facts>>,
    may_commute: bool,
    /// Whether the tile being tried has taken in a read of memory.
    covers_read: Cell<bool>,
    target: PhantomData<T>,
}

impl<'a, T: Target> Matcher<'a, T> {
    pub(super) fn new(function: &'a Function, facts: &'a SecondaryMap<Value, Facts>) -> Self {
        Matcher { facts: Some(facts), ..Matcher::of_tree(function, true) }
    }

    /// For a function that is a single expression.
    pub fn of_tree(function: &'a Function, may_commute: bool) -> Self {
        Matcher {
            function,
            facts: None,
            may_commute,
            covers_read: Cell::new(false),
            target: PhantomData,
        }
    }

    /// What each of these tiles would make of a value.
    pub fn candidates(&self, tiles: &'static [Tile<T>], root: Value) -> Vec<Candidate> {
        let site = Site { root, is_private: true, depth: 0 };
        let candidate = |tile: &'static Tile<T>| {
            let found = self.first_match(std::slice::from_ref(tile), root, site, &mut vec![]);
            let cover = found.map(|_| self.cover(&tile.pattern, root, site));
            let pattern = tile.pattern.to_string().replacen(
                "(_",
                &format!("({}", self.function[root].op.name()),
                1,
            );
            Candidate { name: tile.name, pattern, cost: tile.cost, cover }
        };
        tiles.iter().map(candidate).collect()
    }

    /// Retraces a match.
    fn cover(&self, pattern: &Pattern<T>, value: Value, site: Site) -> Cover {
        match *pattern {
            Pattern::Root(operands) | Pattern::Node(_, operands) => {
                let site = self.may_cover(value, site).unwrap_or(site);
                let mut args = self.function[value].args.clone();
                let fits = |(operand, &arg)| self.matches(operand, arg, site, &mut vec![]);
                let is_swapped = !operands.iter().zip(&args).all(fits);
                if is_swapped {
                    args.reverse();
                }
                let parts =
                    operands.iter().zip(args).map(|(part, arg)| self.cover(part, arg, site));
                Cover::Operation { value, parts: parts.collect(), is_swapped }
            }
            Pattern::Symbol(symbol) => {
                let site = Site { depth: site.depth + 1, ..site };
                let subtile = self.first_match(T::subtiles(symbol), value, site, &mut vec![]);
                subtile.map_or(Cover::Leaf(value), |tile| self.cover(&tile.pattern, value, site))
            }
        }
    }

    /// Maximal munch: the first tile that matches, which is the largest. Also tells whether it takes
    /// in a read, which the scheduler must then keep in order with writes.
    pub(super) fn munch(
        &self,
        root: Value,
        captures: &mut Vec<Capture<T>>,
    ) -> (&'static Tile<T>, bool) {
        captures.clear();
        let site = Site { root, is_private: true, depth: 0 };
        let tile = self.first_match(T::tiles(self.function[root].op), root, site, captures);
        (tile.expect("the audit shows that some tile always matches"), self.covers_read.get())
    }

    fn first_match(
        &self,
        tiles: &'static [Tile<T>],
        value: Value,
        site: Site,
        captures: &mut Vec<Capture<T>>,
    ) -> Option<&'static Tile<T>> {
        let (mark, covered_read) = (captures.len(), self.covers_read.get());
        let op = self.function[value].op;
        tiles.iter().find(|tile| {
            captures.truncate(mark);
            self.covers_read.set(covered_read);
            !matches!(tile.pattern, Pattern::Node(wanted, _) if wanted != op)
                && tile.guard.is_none_or(|guard| guard(self.function, value))
                && self.matches(&tile.pattern, value, site, captures)
        })
    }

    #[inline]
    fn matches(
        &self,
        pattern: &Pattern<T>,
        value: Value,
        site: Site,
        captures: &mut Vec<Capture<T>>,
    ) -> bool {
        match *pattern {
            Pattern::Root(operands) => self.operands_match(operands, value, site, captures),
            Pattern::Node(op, operands) => {
                self.function[value].op == op
                    && self.may_cover(value, site).is_some_and(|site| {
                        self.covers_read.update(|covers| covers || op.has(Flags::READS));
                        self.operands_match(operands, value, site, captures)
                    })
            }
            Pattern::Symbol(symbol) => {
                captures.push((symbol, value));
                match T::subtiles(symbol) {
                    [] => T::leaf_matches(symbol, self.function, value),
                    _ if site.depth == DEEPEST_SUBTILE => false,
                    tiles => {
                        let site = Site { depth: site.depth + 1, ..site };
                        self.first_match(tiles, value, site, captures).is_some()
                    }
                }
            }
        }
    }

    fn operands_match(
        &self,
        patterns: &[Pattern<T>],
        value: Value,
        site: Site,
        captures: &mut Vec<Capture<T>>,
    ) -> bool {
        let (inst, mark) = (&self.function[value], captures.len());
        let mut pairs = patterns.iter().zip(&inst.args);
        if pairs.all(|(pattern, &arg)| self.matches(pattern, arg, site, captures)) {
            return true;
        }
        captures.truncate(mark);
        let mut swapped = patterns.iter().zip(inst.args.iter().rev());
        inst.op.has(Flags::COMMUTES)
            && self.may_commute
            && swapped.all(|(pattern, &arg)| self.matches(pattern, arg, site, captures))
    }

    /// Whether a tile may take in a value below its root. A pure one may be computed again for
    /// free; a read must have no other reader, and no write between it and the root.
    fn may_cover(&self, value: Value, site: Site) -> Option<Site> {
        let Some(facts) = self.facts.filter(|_| value != site.root) else { return Some(site) };
        let is_private = site.is_private && facts[value].uses == 1;
        let is_adjacent = || facts[value].epoch == facts[site.root].epoch;
        let may_cover = self.function[value].op.has(Flags::PURE) || is_private && is_adjacent();
        may_cover.then_some(Site { is_private, ..site })
    }
}

impl<T: Target> fmt::Display for Pattern<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, operands) = match *self {
            Pattern::Symbol(symbol) => return write!(out, "{symbol:?}"),
            Pattern::Root(operands) => ("_", operands),
            Pattern::Node(op, operands) => (op.name(), operands),
        };
        write!(out, "({name}")?;
        operands.iter().try_for_each(|operand| write!(out, " {operand}"))?;
        write!(out, ")")
    }
}

impl<T: Target> Pattern<T> {
    /// How many operations it covers at least.
    fn size(&self, depth: u32) -> u32 {
        match *self {
            Pattern::Node(_, operands) | Pattern::Root(operands) => {
                1 + operands.iter().map(|operand| operand.size(depth)).sum::<u32>()
            }
            Pattern::Symbol(_) if depth == 0 => 0,
            Pattern::Symbol(symbol) => T::subtiles(symbol)
                .iter()
                .map(|tile| tile.pattern.size(depth - 1))
                .min()
                .unwrap_or(0),
        }
    }
}

impl<T: Target> Tile<T> {
    /// Whether it matches whatever its operands are.
    fn is_total(&self, takes_all: &impl Fn(T::Symbol) -> bool) -> bool {
        let is_total = |pattern: &Pattern<T>| match *pattern {
            Pattern::Symbol(symbol) => {
                takes_all(symbol)
                    || T::subtiles(symbol).last().is_some_and(|last| last.is_total(takes_all))
            }
            _ => false,
        };
        self.guard.is_none()
            && match self.pattern {
                Pattern::Root(operands) => operands.iter().all(is_total),
                ref other => is_total(other),
            }
    }
}

/// Checks a target's tables: every lowered operation has a tile that always matches, and tiles
/// stand largest first, then cheapest first. `takes_all` tells the leaves that match any value.
pub fn audit_tiles<T: Target>(
    symbols: &[T::Symbol],
    takes_all: impl Fn(T::Symbol) -> bool,
) -> Result<(), String> {
    let needs_tile =
        |op: &&Opcode| op.is_instruction() && !op.has(Flags::TYPED) && !super::is_generic(**op);
    for &op in Opcode::ALL.iter().filter(needs_tile) {
        if !T::tiles(op).iter().any(|tile| tile.is_total(&takes_all)) {
            return Err(format!("no tile covers every `{}`", op.name()));
        }
    }
    let tables = Opcode::ALL.iter().map(|&op| T::tiles(op));
    for pair in
        tables.chain(symbols.iter().map(|&symbol| T::subtiles(symbol))).flat_map(|t| t.windows(2))
    {
        let rank = |tile: &Tile<T>| (std::cmp::Reverse(tile.pattern.size(3)), tile.cost);
        if rank(&pair[0]) > rank(&pair[1]) {
            return Err(format!("`{}` should come before `{}`", pair[1].name, pair[0].name));
        }
    }
    Ok(())
}
