//! The optimizer. The pipeline is the tables below; [`pipeline`] runs them.

mod brackets;
mod bulk;
mod carry;
mod cases;
mod constants;
mod copy;
mod dead;
mod delay;
mod divide;
mod edit;
mod effects;
mod flow;
mod graph;
mod hoist;
mod inline;
mod lift;
mod lower;
mod memory;
mod nest;
mod number;
mod objects;
mod peel;
mod pipeline;
mod promote;
mod ranges;
mod registers;
mod rotate;
mod rules;
mod scoped;
mod select;
mod simplify;
mod split;
mod tables;
mod tail;
mod tail_construct;
mod thread;
mod unroll;
mod unswitch;
mod vectorize;
mod version;

use lectern_ir::{Module, Note, Timings};

use objects::{devirtualize, escape, nulls, sink};
use pipeline::Pass;
use select::filter;

/// The typed stage, which every target shares.
const OPTIMIZE: &[Pass] = &[
    Pass::module("lift-nested", lift::run).at_every_level(),
    SPLIT,
    PROMOTE,
    SIMPLIFY,
    Pass::module("fix-globals", constants::run),
    Pass::module("devirtualize", devirtualize::run),
    DEAD_CODE,
    CLEAN_FLOW,
    THREAD,
    TAIL_RECURSION,
    Pass::function::<tail_construct::TailConstruction>("tail-construction"),
    Pass::module("inline", inline::run),
    Pass::module("drop-unreached", inline::drop_unreached),
    Pass::module("remove-null-checks", nulls::run),
    Pass::module("sum-up-effects", effects::run),
    NUMBER,
    DEAD_CODE,
    REPLACE_OBJECTS,
    CLEAN_FLOW,
    Pass::function::<divide::ShareDivisions>("share-divisions").unless_cold().then(&[NUMBER]),
    ROTATE,
    // A second round takes the loop around one that was written out.
    PEEL.then(&[SIMPLIFY, CLEAN_FLOW, PEEL.then(&[SIMPLIFY, CLEAN_FLOW]), SPLIT, PROMOTE, NUMBER]),
    HOIST,
    Pass::function::<unswitch::Unswitch>("unswitch-loops")
        .unless_read()
        .unless_cold()
        .then(&[NUMBER, CLEAN_FLOW, ROTATE, HOIST, NUMBER]),
    Pass::function::<registers::KeepInRegisters>("keep-in-registers")
        .unless_cold()
        .then(&[PROMOTE]),
    Pass::function::<ranges::Ranges>("remove-checks").unless_cold().then(&[SIMPLIFY]),
    Pass::function::<version::VersionLoops>("version-loops")
        .unless_read()
        .unless_cold()
        .then(&[NUMBER, CLEAN_FLOW, HOIST]),
    Pass::function::<carry::CarryStores>("carry-stores").unless_cold().unless_read(),
    Pass::function::<bulk::MoveInBulk>("move-in-bulk").unless_cold().unless_read(),
    DEAD_CODE,
    CLEAN_FLOW,
    Pass::function::<cases::FormSwitches>("form-switches").unless_cold().then(&[DEAD_CODE]),
    Pass::function::<brackets::MergeBounds>("merge-bounds")
        .unless_cold()
        .unless_read()
        .then(&[SIMPLIFY, DEAD_CODE, CLEAN_FLOW]),
    Pass::function::<select::IfConvert>("if-convert").unless_cold().then(&[SIMPLIFY, CLEAN_FLOW]),
    Pass::function::<sink::SinkAllocations>("sink-allocations").unless_cold(),
    Pass::module("tabulate-switches", tables::run),
];

/// What `inline` runs on a function that it changed, before that is inlined in its turn.
const AFTER_INLINING: &[Pass] =
    &[SIMPLIFY, SPLIT, PROMOTE, DEAD_CODE, REPLACE_OBJECTS, CLEAN_FLOW, THREAD, TAIL_RECURSION];

/// The way to addresses, for native code.
const LOWER: &[Pass] = &[
    Pass::module("lower-addresses", lower::run).at_every_level(),
    Pass::function::<lower::switches::ExpandSwitches>("expand-switches").at_every_level(),
    Pass::function::<ranges::Ranges>("drop-signs").unless_cold(),
    Pass::function::<divide::DivideByConstants>("divide-by-constants"),
    NUMBER,
    THREAD,
    HOIST,
    DEAD_CODE,
    Pass::function::<vectorize::Vectorize>("vectorize").unless_cold().then(&[SIMPLIFY, DEAD_CODE]),
    Pass::function::<filter::PredicateFilters>("predicate-filters")
        .unless_cold()
        .then(&[NUMBER, DEAD_CODE]),
    Pass::function::<unroll::Unroll>("unroll-loops").unless_cold().then(&[SIMPLIFY, DEAD_CODE]),
    CLEAN_FLOW,
    Pass::function::<delay::DelaySteps>("delay-steps").unless_cold().then(&[DEAD_CODE]),
];

const SPLIT: Pass = Pass::function::<split::Split>("split-aggregates");
const PROMOTE: Pass = Pass::function::<promote::Promote>("promote-locals");
const SIMPLIFY: Pass = Pass::function::<simplify::Simplify>("simplify");
const DEAD_CODE: Pass = Pass::function::<dead::DeadCode>("dead-code");
const CLEAN_FLOW: Pass = Pass::function::<flow::CleanFlow>("clean-flow");
const THREAD: Pass =
    Pass::function::<thread::ThreadJumps>("thread-jumps").then(&[SIMPLIFY, CLEAN_FLOW]);
const REPLACE_OBJECTS: Pass = Pass::function::<escape::ReplaceObjects>("replace-objects")
    .then(&[SPLIT, PROMOTE, SIMPLIFY, DEAD_CODE]);
const TAIL_RECURSION: Pass = Pass::function::<tail::TailRecursion>("tail-recursion");
const NUMBER: Pass = Pass::function::<number::NumberValues>("number-values");
const ROTATE: Pass = Pass::function::<rotate::Rotate>("rotate-loops")
    .unless_cold()
    .unless_read()
    .then(&[NUMBER, CLEAN_FLOW]);
const PEEL: Pass = Pass::function::<peel::PeelLoops>("peel-loops").unless_cold().unless_read();
const HOIST: Pass = Pass::function::<hoist::Hoist>("hoist-invariants").unless_cold().unless_read();

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// Only the passes that the targets cannot do without.
    O0,
    #[default]
    O2,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// Verifies the IR after each pass, and panics with the name of the pass that broke it.
    pub verify: bool,
    /// Emits `bind`, so that a debugger can follow variables into registers.
    pub debug: bool,
    /// The target compiles each function again once it is hot, and removes checks from loops
    /// itself. So loops stay in their own functions, and are not versioned.
    pub for_jit: bool,
    /// People read the code beside its source, and another compiler optimizes it. So loops keep
    /// their form, and stay in their own functions.
    pub for_reader: bool,
    /// The processor has instructions on 256-bit lanes.
    pub has_lanes: bool,
    /// One of [`pass_names`].
    pub stop_after: Option<String>,
    /// Keeps the passes' explanations in the [`Report`].
    pub notes: bool,
}

#[derive(Debug, Default)]
pub struct Report {
    /// What the passes decided, each note with its pass, in the order in which they ran.
    pub notes: Vec<(&'static str, Note)>,
    /// Whether [`Options::stop_after`] was reached.
    pub stopped: bool,
}

/// Runs the passes of the typed stage. Library functions are taken to have had them already. A
/// module with no entry keeps all its own functions.
pub fn optimize(module: &mut Module, options: &Options, timings: &Timings) -> Report {
    run_table(module, OPTIMIZE, 0, options, timings)
}

/// Takes a module that has been through [`optimize`] to the lowered stage.
pub fn lower(module: &mut Module, options: &Options, timings: &Timings) -> Report {
    run_table(module, LOWER, OPTIMIZE.len(), options, timings)
}

/// Is given each step's name among [`pass_names`], the module after it, and its notes.
pub type Watcher<'a> = &'a mut dyn FnMut(&str, &Module, Vec<(&'static str, Note)>);

/// Does what [`optimize`] (unless the module `is_lowered`) and [`lower`] do, a step at a time.
pub fn watch(
    module: &mut Module,
    is_lowered: bool,
    options: &Options,
    timings: &Timings,
    watcher: Watcher,
) {
    let (names, options) = (pass_names(), &Options { notes: true, ..options.clone() });
    for (table, first) in
        [(OPTIMIZE, 0), (LOWER, OPTIMIZE.len())].into_iter().skip(is_lowered.into())
    {
        let steps =
            table.iter().zip(&names[first..]).filter(|(pass, _)| pass.runs_at(options.level));
        pipeline::watch(module, steps, options, timings, watcher);
    }
}

/// Runs exactly these passes, whatever the level. The error is a name that is no pass.
pub fn run_passes<'n>(
    module: &mut Module,
    names: &[&'n str],
    options: &Options,
    timings: &Timings,
) -> Result<Report, &'n str> {
    let find = |&name: &&'n str| all_passes().find(|pass| pass.name == name).ok_or(name);
    let passes: Vec<&Pass> = names.iter().map(find).collect::<Result<_, _>>()?;
    Ok(Report { notes: pipeline::run(module, &passes, options, timings), stopped: false })
}

/// The steps of [`optimize`] and then of [`lower`]. A pass that runs again is numbered, as in
/// `simplify-2`.
pub fn pass_names() -> Vec<String> {
    let label = |(index, pass): (usize, &Pass)| match all_passes()
        .take(index)
        .filter(|earlier| earlier.name == pass.name)
        .count()
    {
        0 => pass.name.to_owned(),
        repeats => format!("{}-{}", pass.name, repeats + 1),
    };
    all_passes().enumerate().map(label).collect()
}

fn all_passes() -> impl Iterator<Item = &'static Pass> {
    OPTIMIZE.iter().chain(LOWER)
}

/// `first` is the table's place among [`pass_names`].
fn run_table(
    module: &mut Module,
    table: &[Pass],
    first: usize,
    options: &Options,
    timings: &Timings,
) -> Report {
    let steps_until = |last: &String| Some(pass_names().iter().position(|name| name == last)? + 1);
    let steps = options.stop_after.as_ref().and_then(steps_until).unwrap_or(usize::MAX);
    let passes = table.iter().take(steps.saturating_sub(first));
    let passes: Vec<&Pass> = passes.filter(|pass| pass.runs_at(options.level)).collect();
    let notes = pipeline::run(module, &passes, options, timings);
    Report { notes, stopped: steps <= first + table.len() }
}
