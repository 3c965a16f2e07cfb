//! The core language to typed IR. A function is made only once some other needs it.

mod calls;
mod checks;
mod control;
mod dispatch;
mod generic;
mod numbers;
mod primitives;
mod values;
mod variables;

use cranelift_entity::SecondaryMap;
use lectern_ir::debug::Member;
use lectern_ir::{Block, Builder, Field, FuncId, Global, Module, Record, Shape, Type, Value};
use lectern_source::{SourceFile, Span};
use rustc_hash::FxHashMap;

use crate::analyze::{Closures, Flow};
use crate::entry;
use crate::kinds::Sort;
use crate::primitives::Prim;
use crate::program::{Lambda, Program, RecordType, Site, Var};
use values::Shapes;

struct Lowerer<'p, 'a> {
    program: &'p Program<'a>,
    flow: &'p Flow,
    closures: &'p Closures,
    file: &'p SourceFile,
    b: Builder<'p>,
    shapes: Shapes,
    /// The functions that are declared, and the work that is left of them.
    functions: SecondaryMap<Lambda, Option<FuncId>>,
    pending: Vec<Task>,
    helpers: FxHashMap<Helper, FuncId>,
    /// The class of each closure, with a field for each free variable.
    classes: SecondaryMap<Lambda, Option<Class>>,
    record_classes: SecondaryMap<RecordType, Option<Class>>,
    /// For each type, the class of the cells that hold captured variables which are assigned.
    cells: FxHashMap<Type, (Record, Field)>,
    methods: Option<dispatch::Methods>,
    globals: SecondaryMap<Var, Option<Global>>,
    /// The closures that are made once, at the start.
    statics: SecondaryMap<Lambda, Option<Global>>,
    names: checks::Names,
    homes: SecondaryMap<Var, variables::Home>,
    loops: SecondaryMap<Lambda, Block>,
    frame: Frame<'a>,
}

#[derive(Clone)]
struct Class {
    record: Record,
    fields: Vec<Field>,
}

enum Task {
    Body(Lambda),
    Methods(Lambda),
}

/// A function that the lowering itself writes, once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Helper {
    Fail(&'static str),
    FailExpected(Sort),
    FailIndex,
    /// Arithmetic or a comparison, on any two values.
    Generic(Prim),
    Eqv,
    Char,
    Apply,
    /// These three depend on the whole program, and are written last.
    Start,
    RecordName,
    Names,
}

/// What is known of the function being written.
#[derive(Clone, Copy, Default)]
struct Frame<'a> {
    result: Type,
    /// Where an escape goes. Only calls can escape.
    handler: Option<Block>,
    /// The site of the expression being lowered, and its line.
    site: Site<'a>,
    line: u32,
    /// In a helper, the site that it was given.
    given_site: Option<Value>,
    /// Whether sums and indices need no checks.
    is_trusted: bool,
    /// Whether it makes no tail calls.
    keeps_frame: bool,
    hides_lines: bool,
}

pub(crate) fn lower(
    program: &Program,
    flow: &Flow,
    closures: &Closures,
    file: &SourceFile,
    module: &mut Module,
) {
    let mut lowerer = Lowerer {
        program,
        flow,
        closures,
        file,
        shapes: Shapes::declare(&mut module.decls.types),
        b: Builder::new(module),
        functions: SecondaryMap::new(),
        pending: vec![],
        helpers: FxHashMap::default(),
        classes: SecondaryMap::new(),
        record_classes: SecondaryMap::new(),
        cells: FxHashMap::default(),
        methods: None,
        globals: SecondaryMap::new(),
        statics: SecondaryMap::new(),
        names: checks::Names::default(),
        homes: SecondaryMap::with_capacity(program.vars.len()),
        loops: SecondaryMap::new(),
        frame: Frame::default(),
    };
    entry::begin(&mut lowerer.b, file);
    let start = lowerer.declare_helper(Helper::Start, "make closures", &[], Type::Void);
    lowerer.b.call(start, &[]);
    let main = lowerer.function(program.main);
    lowerer.b.call(main, &[]);
    entry::succeed(&mut lowerer.b);
    lowerer.b.end_function();

    lowerer.finish_pending();
    lowerer.define_default_methods();
    lowerer.finish_pending();
    lowerer.define_helper(Helper::Start, Lowerer::make_static_closures);
    lowerer.define_helper(Helper::RecordName, Lowerer::find_record_name);
    lowerer.define_helper(Helper::Names, Lowerer::give_names);
}

impl<'a> Lowerer<'_, 'a> {
    fn finish_pending(&mut self) {
        while let Some(task) = self.pending.pop() {
            match task {
                Task::Body(lambda) => self.define_function(lambda),
                Task::Methods(lambda) => self.define_methods(lambda),
            }
        }
    }

    /// Writes a function, in the midst of any other.
    fn write_function(&mut self, function: FuncId, body: impl FnOnce(&mut Self, &[Value])) {
        let result = self.b.module.decls.signature(function).result;
        let outer = std::mem::replace(&mut self.frame, Frame { result, ..Frame::default() });
        let params = self.b.begin_function(function);
        body(self, &params);
        self.b.end_function();
        self.frame = outer;
    }

    fn declare_helper(
        &mut self,
        helper: Helper,
        name: &str,
        params: &[Type],
        result: Type,
    ) -> FuncId {
        let declare = || self.b.module.declare_function(&name.replace(' ', "-"), params, result);
        *self.helpers.entry(helper).or_insert_with(declare)
    }

    /// Does nothing if the helper was never needed.
    fn define_helper(&mut self, helper: Helper, body: impl FnOnce(&mut Self, &[Value])) {
        if let Some(&function) = self.helpers.get(&helper) {
            self.write_function(function, body);
        }
    }

    /// A helper for what is rare or long, which is written when it is first needed.
    fn helper(
        &mut self,
        helper: Helper,
        name: &str,
        (params, result): (&[Type], Type),
        body: impl FnOnce(&mut Self, &[Value]),
    ) -> FuncId {
        if let Some(&function) = self.helpers.get(&helper) {
            return function;
        }
        let function = self.declare_helper(helper, name, params, result);
        let declaration = &mut self.b.module.decls.functions[function];
        declaration.never_inline = true;
        declaration.is_cold = !matches!(helper, Helper::Char | Helper::Apply | Helper::Eqv);
        self.write_function(function, body);
        function
    }

    /// Places the instructions that follow, and says what their failures name.
    fn locate(&mut self, mut site: Site<'a>) {
        site.offset.take_if(|_| self.frame.hides_lines);
        if let Some(start) = site.offset.filter(|_| site.offset != self.frame.site.offset) {
            let location = self.file.locate_near(Span { start, end: start }, self.frame.line);
            self.frame.line = location.line;
            self.b.locate(location);
        }
        self.frame.site = site;
    }

    fn line_of(&self, offset: Option<u32>) -> u32 {
        offset.map_or(0, |start| self.file.locate(Span { start, end: start }).line)
    }

    fn shape_of(&self, record: Record) -> Shape {
        self.b.module.decls.types.records[record].shape
    }

    /// Declares a class with these fields.
    fn class(&mut self, name: &str, parent: Option<Record>, fields: &[(&str, Type)]) -> Class {
        let types = self.b.types();
        let record = types.add_record(name, parent);
        let add = |(index, &(name, ty)): (usize, &(&str, Type))| {
            let shape = types.scalar(ty);
            let is_taken = name.is_empty() || types.field_named(record, name).is_some();
            let numbered = is_taken.then(|| format!("{name} {index}"));
            types.add_field(record, numbered.as_deref().unwrap_or(name), shape)
        };
        let class = Class { record, fields: fields.iter().enumerate().map(add).collect() };
        for (rank, (&field, &(name, ty))) in (0..).zip(class.fields.iter().zip(fields)) {
            let Some(ty) = self.source_type(ty) else { break };
            let member = Member { name: name.into(), ty, rank, guard: None };
            self.b.module.decls.debug.members.insert(field, member);
        }
        class
    }

    /// The value of whichever side the condition selects.
    fn choose(
        &mut self,
        condition: Value,
        ty: Type,
        yes: impl FnOnce(&mut Self) -> Value,
        no: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let [first, second, join] = [(); 3].map(|()| self.b.new_block());
        self.b.branch(condition, first, second);
        self.b.switch_to(first);
        let value = yes(self);
        self.b.jump(lectern_ir::Edge::new(join, &[value]));
        self.b.switch_to(second);
        let value = no(self);
        self.b.jump(lectern_ir::Edge::new(join, &[value]));
        self.b.switch_to(join);
        self.b.add_param(join, ty)
    }

    /// Goes on only if the condition is false. `leave` must end its block.
    fn leave_if(&mut self, condition: Value, leave: impl FnOnce(&mut Self)) {
        let (out, next) = (self.b.new_block(), self.b.new_block());
        self.b.branch(condition, out, next);
        self.b.switch_to(out);
        leave(self);
        self.b.switch_to(next);
    }
}
