//! The one loop that runs passes. It supplies timing, sweeping, verification, notes and threads,
//! so that no pass contains any of them.

use lectern_ir::{
    Decls, Function, Module, Note, Origin, Pos, Stage, Timings, Trace, fault, parallel,
};

use crate::effects::Effects;
use crate::graph::Graph;
use crate::{Level, Options, Watcher};

/// A larger function is taken to be cold. It outgrows the caches, so each pass costs it twice as much.
const MOST_VALUES: usize = 600_000;

#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub name: &'static str,
    kind: Kind,
    at_every_level: bool,
    unless_cold: bool,
    unless_read: bool,
    follow_up: &'static [Pass],
}

#[derive(Clone, Copy)]
enum Kind {
    Function(fn() -> Box<dyn FunctionPass>),
    Module(fn(&mut Module, &mut Session)),
}

/// A pass over one function at a time. Its fields are buffers that it reuses from one function to
/// the next; no result may depend on what is left in them.
pub(crate) trait FunctionPass {
    fn run(&mut self, function: &mut Function, cx: &mut Context);
}

impl Pass {
    pub(crate) const fn function<P: FunctionPass + Default + 'static>(name: &'static str) -> Pass {
        Pass {
            name,
            kind: Kind::Function(|| Box::new(P::default())),
            at_every_level: false,
            unless_cold: false,
            unless_read: false,
            follow_up: &[],
        }
    }

    pub(crate) const fn module(name: &'static str, run: fn(&mut Module, &mut Session)) -> Pass {
        Pass {
            name,
            kind: Kind::Module(run),
            at_every_level: false,
            unless_cold: false,
            unless_read: false,
            follow_up: &[],
        }
    }

    pub(crate) const fn at_every_level(self) -> Pass {
        Pass { at_every_level: true, ..self }
    }

    /// For a pass that gains too little where little time is spent.
    pub(crate) const fn unless_cold(self) -> Pass {
        Pass { unless_cold: true, ..self }
    }

    /// For a pass that blurs the source's form, and whose work a C compiler does as well.
    pub(crate) const fn unless_read(self) -> Pass {
        Pass { unless_read: true, ..self }
    }

    /// Adds passes that run only on the functions for which this one requests them.
    pub(crate) const fn then(self, follow_up: &'static [Pass]) -> Pass {
        Pass { follow_up, ..self }
    }

    pub(crate) fn runs_at(&self, level: Level) -> bool {
        self.at_every_level || level == Level::O2
    }
}

/// What a module pass works with.
pub(crate) struct Session<'a> {
    pub options: &'a Options,
    pub notes: Notes,
    pub effects: Effects,
    timings: &'a Timings,
    /// Someone follows the values from pass to pass, so they must keep their handles.
    is_watched: bool,
}

/// What a function pass works with.
pub(crate) struct Context<'a> {
    pub decls: &'a Decls,
    pub options: &'a Options,
    pub graph: &'a mut Graph,
    pub notes: &'a mut Notes,
    pub effects: &'a Effects,
    wants_follow_up: bool,
}

impl Context<'_> {
    /// Asks for the passes that the table lists with this one, to tidy up after it.
    pub(crate) fn request_follow_up(&mut self) {
        self.wants_follow_up = true;
    }
}

/// Where a pass explains itself.
pub(crate) struct Notes {
    pass: &'static str,
    trace: Trace<(&'static str, Note)>,
}

impl Notes {
    #[inline]
    pub(crate) fn add(&mut self, function: &Function, pos: Pos, text: impl FnOnce() -> String) {
        self.trace.record(|| (self.pass, Note { function: function.id, pos, text: text() }));
    }

    pub(crate) fn append(&mut self, mut other: Notes) {
        other.trace.take().into_iter().for_each(|note| self.trace.record(|| note));
    }
}

pub(crate) fn run(
    module: &mut Module,
    passes: &[&Pass],
    options: &Options,
    timings: &Timings,
) -> Vec<(&'static str, Note)> {
    let mut session = Session::new(options, timings);
    let is_local = |pass: &Pass| matches!(pass.kind, Kind::Function(_));
    // A run of function passes goes through each function while that is in the cache.
    for group in passes.chunk_by(|a, b| is_local(a) && is_local(b)) {
        session.run_group(module, group);
    }
    session.notes.trace.take()
}

/// The same, but each pass goes through the whole module and is shown before the next starts.
pub(crate) fn watch<'p>(
    module: &mut Module,
    steps: impl Iterator<Item = (&'p Pass, &'p String)>,
    options: &Options,
    timings: &Timings,
    watcher: Watcher,
) {
    let mut session = Session { is_watched: true, ..Session::new(options, timings) };
    for (pass, name) in steps {
        session.run_group(module, &[pass]);
        watcher(name, module, session.notes.trace.take());
    }
}

impl<'a> Session<'a> {
    fn new(options: &'a Options, timings: &'a Timings) -> Session<'a> {
        let notes = Notes { pass: "", trace: Trace::new(options.notes) };
        Session { options, notes, effects: Effects::default(), timings, is_watched: false }
    }

    /// One module pass, or any number of function passes.
    fn run_group(&mut self, module: &mut Module, group: &[&Pass]) {
        match group[0].kind {
            Kind::Module(run) => self.run_module_pass(module, group[0].name, run),
            Kind::Function(_) => self.run_function_passes(module, group),
        }
    }

    fn run_module_pass(
        &mut self,
        module: &mut Module,
        name: &'static str,
        run: fn(&mut Module, &mut Session),
    ) {
        self.notes.pass = name;
        fault::in_pass(name, || {
            self.timings.time(name, || {
                run(module, self);
                module.bodies.values_mut().flatten().for_each(Function::sweep);
            });
            if self.options.verify {
                module.functions().for_each(|function| verify(function, &module.decls));
            }
        });
    }

    fn run_function_passes(&mut self, module: &mut Module, passes: &[&Pass]) {
        let notes = parallel::map_functions(module, |worker: &mut Worker, function, decls| {
            let mut notes = self.fresh_notes();
            if !is_finished(function, decls) {
                worker.run(passes.iter().copied(), function, decls, self, &mut notes);
                // One that is cold for its size must stay so.
                if !self.is_watched && function.values.len() <= MOST_VALUES {
                    function.compact();
                }
            }
            notes
        });
        notes.into_iter().for_each(|notes| self.notes.append(notes));
    }

    /// For a module pass that runs function passes itself, whose time is then part of its own.
    pub(crate) fn nested<'t>(&'t self, untimed: &'t Timings) -> Session<'t> {
        let (notes, effects) = (self.fresh_notes(), Effects::default());
        Session { notes, effects, timings: untimed, ..*self }
    }

    /// For work on another thread, to be appended to the session's in a fixed order.
    pub(crate) fn fresh_notes(&self) -> Notes {
        Notes { pass: self.notes.pass, trace: Trace::new(self.options.notes) }
    }
}

/// The library went through the typed passes when lectern was built.
pub(crate) fn is_finished(function: &Function, decls: &Decls) -> bool {
    function.stage == Stage::Typed && decls.functions[function.id].origin == Origin::Library
}

/// What one thread keeps from function to function.
#[derive(Default)]
pub(crate) struct Worker {
    graph: Graph,
    instances: Instances,
}

impl Worker {
    pub(crate) fn run<'p>(
        &mut self,
        passes: impl IntoIterator<Item = &'p Pass>,
        function: &mut Function,
        decls: &Decls,
        session: &Session,
        notes: &mut Notes,
    ) {
        let (Session { options, effects, timings, .. }, outer) = (session, notes.pass);
        let graph = &mut self.graph;
        graph.invalidate();
        let mut cx = Context { decls, options, effects, graph, notes, wants_follow_up: false };
        let is_cold = decls.functions[function.id].is_cold || function.values.len() > MOST_VALUES;
        let is_idle =
            |pass: &Pass| pass.unless_cold && is_cold || pass.unless_read && options.for_reader;
        fault::in_function(decls, function.id, || {
            for pass in passes.into_iter().filter(|pass| !is_idle(pass)) {
                self.instances.run(pass, function, &mut cx, timings);
            }
        });
        function.trim();
        notes.pass = outer;
    }
}

/// The passes that a thread has run, with their buffers.
#[derive(Default)]
struct Instances(Vec<(&'static str, Box<dyn FunctionPass>)>);

impl Instances {
    fn run(&mut self, pass: &Pass, function: &mut Function, cx: &mut Context, timings: &Timings) {
        let (name, decls) = (pass.name, cx.decls);
        let Kind::Function(make) = pass.kind else { panic!("{name} is no function pass") };
        let index = self.0.iter().position(|&(known, _)| known == name).unwrap_or_else(|| {
            self.0.push((name, make()));
            self.0.len() - 1
        });
        cx.notes.pass = name;
        fault::in_pass(name, || {
            timings.time(name, || {
                self.0[index].1.run(function, cx);
                function.sweep();
            });
            if cx.options.verify {
                assert!(!cx.graph.is_stale(function), "the graph changed unannounced");
                verify(function, decls);
            }
        });
        if std::mem::take(&mut cx.wants_follow_up) {
            pass.follow_up.iter().for_each(|pass| self.run(pass, function, cx, timings));
        }
    }
}

fn verify(function: &Function, decls: &Decls) {
    if let Err(error) = lectern_ir::verify_function(function, decls) {
        panic!("{error}");
    }
}
