//! The JVM back end: typed IR to classes, which become a jar or Jasmin text.
//!
//! ```text
//! survey ─► data, calls ─► translate ─► method ─► link ─► classes
//! the whole  how types and   IR to stack  slots,    helpers   `Main`, and a class
//! program    calls look      code         pieces    needed    for each record
//! ```

mod aggregates;
mod calls;
mod classes;
mod data;
mod link;
mod literals;
mod method;
mod model;
mod names;
mod overflow;
mod routine;
mod support;
mod translate;

use lectern_classfile::{Class, Hierarchy, MAX_CODE_BYTES, Method, OBJECT, Version};
use lectern_ir::analysis::CallGraph;
use lectern_ir::{Decls, FuncId, Module, parallel};
use lectern_source::Sources;
use lectern_typed::Survey;
use rustc_hash::FxHashSet;

use calls::Calls;
use data::Data;
use link::{Linker, Need};
use routine::Routine;

/// The class that has the `main` method.
const MAIN: &str = "Main";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// For unoptimized IR, as a student would write it: the source's order, a slot for each
    /// variable, checks as calls, and printing through `System.out`.
    Model,
    #[default]
    Fast,
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub style: Style,
    /// Puts the whole program in `Main`, with arrays for records.
    pub one_class: bool,
    /// Where the lines come from that text shows as comments.
    pub sources: Option<&'a Sources>,
}

/// Why a program cannot be compiled for the JVM.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this program is too large for the JVM: {0}")]
    TooLarge(String),
    #[error("this program needs classes of its own, so it cannot be the single class `Main`")]
    NeedsClasses,
    #[error("the JVM target has no `{0}`")]
    NoPrimitive(String),
}

/// A jar for `java -jar`.
pub fn jar(module: &mut Module, options: Options) -> Result<Vec<u8>, Error> {
    Ok(lectern_classfile::jar::write(Some(MAIN), &class_files(module, options)?))
}

/// The text of each class, `Main` first. It has no frames, and so suits every Jasmin.
pub fn jasmin(module: &mut Module, options: Options) -> Result<Vec<String>, Error> {
    let classes = compile(module, options, Version::JASMIN)?;
    classes.iter().map(|class| bytes_of(class).map(|_| class.to_jasmin())).collect()
}

/// The path and contents of each class file.
fn class_files(module: &mut Module, options: Options) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let classes = compile(module, Options { sources: None, ..options }, Version::JAVA_8)?;
    classes.iter().map(|class| Ok((format!("{}.class", class.name), bytes_of(class)?))).collect()
}

fn bytes_of(class: &Class) -> Result<Vec<u8>, Error> {
    class.to_bytes().map_err(|cause| Error::TooLarge(cause.message))
}

fn compile(module: &mut Module, options: Options, version: Version) -> Result<Vec<Class>, Error> {
    let guards = if options.style == Style::Model {
        model::add_guards(module)
    } else {
        FxHashSet::default()
    };
    let (survey, graph) = (Survey::of(module), CallGraph::new(module));
    let inherits = module.decls.types.records.values().any(|record| record.parent.is_some());
    if options.one_class && (survey.needs_classes || inherits) {
        return Err(Error::NeedsClasses);
    }
    let decls = module.decls.clone();
    let data = Data::new(&decls, &survey, !options.one_class);
    let (calls, hierarchy) = (Calls::new(module, &survey, &data), classes::hierarchy(&data));
    let program =
        Program { decls: &decls, options, version, survey, data, calls, guards, hierarchy };
    let bodies = parallel::map_functions(module, |scratch, body, _| {
        (body.id, program.build(translate::translate(body, &program, scratch)))
    });
    Ok(classes::assemble(&program, Linker::link(&program, bodies.into_iter().collect(), &graph)?))
}

/// All that is decided before any code is written.
struct Program<'a> {
    decls: &'a Decls,
    options: Options<'a>,
    version: Version,
    survey: Survey,
    data: Data<'a>,
    calls: Calls,
    /// The functions that stand for checks in the [`Style::Model`].
    guards: FxHashSet<FuncId>,
    hierarchy: Hierarchy,
}

/// The finished methods of one routine.
struct Built {
    methods: Vec<Method>,
    needs: Vec<Need>,
}

impl Program<'_> {
    fn build(&self, routine: Routine) -> Built {
        self.build_in(MAIN, routine)
    }

    fn build_in(&self, class: &str, mut routine: Routine) -> Built {
        let needs = std::mem::take(&mut routine.needs);
        let mut class = Class::new(self.version, 0, class, OBJECT);
        class.methods = method::methods(routine);
        let problems = class.finish(&self.hierarchy);
        // The writer refuses a method that is too long, with a better message.
        let fits = |code: &lectern_classfile::Code| code.size_bound() <= MAX_CODE_BYTES;
        let is_fault = !problems.is_empty() && class.methods.iter().flat_map(|m| &m.code).all(fits);
        assert!(!is_fault, "the JVM would refuse this code: {problems:?}\n{}", class.to_jasmin());
        Built { methods: class.methods, needs }
    }
}
