//! What a program can reach, by rapid type analysis (Bacon and Sweeney, 1996): a call reaches the
//! methods of those classes only that have objects, and a handler is entered only if it catches one.

mod initializers;
mod link;
mod objects;

use indexmap::{IndexMap, IndexSet};
use lectern_classfile::Opcode::{Aload, Aload0};
use lectern_classfile::{Code, Item, JavaString, Name, access};
use lectern_source::{Diagnostic, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::hooks::{FATAL, Hook, RUNTIME};
use crate::program::{ClassId, FieldId, MethodId, Program, THROWABLE};
use initializers::Initializer;

type Map<K, V> = IndexMap<K, V, FxBuildHasher>;
type Set<T> = IndexSet<T, FxBuildHasher>;

/// What an instruction refers to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    Unreached,
    Nothing,
    Class(ClassId),
    Field(FieldId),
    Call(MethodId),
    /// An index into [`Survey::dispatches`].
    Dispatch(usize),
    /// An index into [`Survey::literals`].
    Literal(usize),
}

#[derive(Default)]
pub(crate) struct Survey {
    pub main: Option<MethodId>,
    /// For each reached method, a link for each item of its code.
    pub methods: Map<MethodId, Vec<Link>>,
    pub fields: Set<FieldId>,
    /// The classes and array types that have objects.
    pub instantiated: Set<ClassId>,
    /// The array types among them.
    pub arrays: Vec<ClassId>,
    /// For a receiver's type and a resolved method, each class that it meets with what runs then.
    pub dispatches: Map<(ClassId, MethodId), Vec<(ClassId, MethodId)>>,
    pub literals: Set<JavaString>,
    /// None for a class that has nothing to do on first use.
    pub initializers: FxHashMap<ClassId, Option<Initializer>>,
    /// The static initializers that run at the start, since no program can tell when they do.
    pub early: Set<MethodId>,
    pub hooks: [Option<MethodId>; Hook::COUNT],
    pub uses_identity_hash: bool,
}

impl Survey {
    /// It first supposes that a failed check can simply end the program, and starts again if the
    /// program turns out to deal in exceptions. A debugger needs them in any case.
    pub(crate) fn of(
        program: &mut Program,
        main: Option<&str>,
        classes: &[Name],
        is_debugged: bool,
    ) -> Survey {
        let fatal = (main.is_some() && !is_debugged).then(|| program.library_class(FATAL));
        let mut attempt = |fatal| Survey::attempt(program, main, classes, fatal, is_debugged);
        let survey = fatal.and_then(|_| attempt(fatal));
        survey.or_else(|| attempt(None)).expect("it supposes nothing")
    }

    fn attempt(
        program: &mut Program,
        main: Option<&str>,
        classes: &[Name],
        fatal: Option<ClassId>,
        is_debugged: bool,
    ) -> Option<Survey> {
        let mut walk = Walk {
            program,
            found: Survey::default(),
            pending: vec![],
            flows: FxHashMap::default(),
            idle_handlers: vec![],
            generated: FxHashMap::default(),
            fatal,
            needs_exceptions: false,
        };
        [Hook::Null, Hook::Literal].into_iter().for_each(|hook| _ = walk.hook(hook));
        match main {
            Some(main) => walk.start_at(main, is_debugged),
            None => classes.iter().for_each(|class| walk.take_whole(class)),
        }
        while let Some((method, at)) = walk.pending.pop() {
            walk.follow(method, at);
            if walk.needs_exceptions && fatal.is_some() {
                return None;
            }
        }
        Some(walk.found)
    }
}

struct Walk<'p, 'a> {
    program: &'p mut Program<'a>,
    found: Survey,
    /// Places in code that control can get to.
    pending: Vec<(MethodId, usize)>,
    flows: FxHashMap<MethodId, Flow>,
    /// Handlers over reached code, with the class that they catch, of which no object exists yet.
    idle_handlers: Vec<(ClassId, MethodId, usize)>,
    generated: FxHashMap<(Name, u8), MethodId>,
    /// The class of the hooks' stand-ins, if they are in use.
    fatal: Option<ClassId>,
    /// Whether the program could tell a stand-in from its hook.
    needs_exceptions: bool,
}

struct Flow {
    /// Of each label.
    positions: Vec<usize>,
    /// The handlers under which nothing has been reached.
    handlers: Vec<usize>,
}

impl Walk<'_, '_> {
    fn root_class(&mut self, name: &str) -> Option<ClassId> {
        let refuse = |cause: String| (cause.clone(), Diagnostic::error(Span::default(), cause));
        let loaded = self.class(name).map_err(refuse);
        loaded.map_err(|(cause, error)| self.program.refuse_with(cause, error)).ok()
    }

    fn start_at(&mut self, name: &str, is_debugged: bool) {
        let Some(class) = self.root_class(name) else { return };
        let main = self.program.declared(class, "main", "([Ljava/lang/String;)V");
        let main = main.expect("the caller has looked for `main`");
        self.found.main = Some(main);
        self.reach(main);
        self.initialize(class);
        let hooks = [Hook::Stack, Hook::Heap].into_iter();
        hooks.chain(self.fatal.is_none().then_some(Hook::Uncaught)).for_each(|h| _ = self.hook(h));
        let mut code = self.program.code(main).into_iter().flat_map(Code::instructions);
        if is_debugged
            || code.any(|(_, each)| matches!(each.opcode, Aload | Aload0) && each.slot() == Some(0))
        {
            drop(code);
            self.hook(Hook::Arguments);
        }
    }

    fn take_whole(&mut self, name: &str) {
        let Some(class) = self.root_class(name) else { return };
        let definition = self.program.classes[class].class.clone();
        if definition.access & (access::ABSTRACT | access::INTERFACE) == 0 {
            self.instantiate(class);
        }
        for (index, method) in definition.methods.iter().enumerate() {
            if method.code.is_some() {
                self.reach(MethodId(class, index));
            }
        }
    }

    fn hook(&mut self, hook: Hook) -> MethodId {
        self.found.hooks[hook as usize].unwrap_or_else(|| {
            let runtime = self.program.library_class(RUNTIME);
            let method = self.program.named(runtime, hook.name()).next().expect("it is there");
            let method = self.stand_in(method);
            self.reach(method);
            *self.found.hooks[hook as usize].insert(method)
        })
    }

    fn stand_in(&self, method: MethodId) -> MethodId {
        let fatal = self.fatal.filter(|_| self.program.name(method.0) == RUNTIME);
        let name = &self.program.method(method).name;
        fatal.and_then(|fatal| self.program.named(fatal, name).next()).unwrap_or(method)
    }

    fn reach(&mut self, method: MethodId) {
        let Some(code) = self.program.code(method) else { return };
        if !self.found.methods.contains_key(&method) {
            self.found.methods.insert(method, vec![Link::Unreached; code.items.len()]);
            let handlers = (0..code.handlers.len()).collect();
            self.flows.insert(method, Flow { positions: code.label_positions(), handlers });
            self.pending.push((method, 0));
        }
    }

    /// Links the instructions from `start` on, until control leaves them.
    fn follow(&mut self, method: MethodId, start: usize) {
        let class = self.program.classes[method.0].class.clone();
        let code = class.whole_method(method.1).code.as_ref().expect("a reached method has code");
        let (index, mut end) = (self.found.methods.get_index_of(&method).expect("reached"), start);
        for (at, item) in code.items.iter().enumerate().skip(start) {
            let Item::Instruction(instruction) = item else { continue };
            if self.found.methods[index][at] != Link::Unreached {
                break;
            }
            self.found.methods[index][at] =
                self.link(method, instruction).unwrap_or_else(|cause| {
                    self.program.refuse(method, Some(at), cause);
                    Link::Nothing
                });
            end = at + 1;
            for label in instruction.targets() {
                self.pending.push((method, self.flows[&method].positions[label.index()]));
            }
            if !instruction.opcode.falls_through() && !instruction.opcode.calls_subroutine() {
                break;
            }
        }
        let Flow { positions, handlers } = self.flows.get_mut(&method).expect("it was reached");
        let overlaps = |index: &mut usize| {
            let handler = &code.handlers[*index];
            positions[handler.start.index()].max(start) < positions[handler.end.index()].min(end)
        };
        let entered = handlers.extract_if(.., overlaps).map(|index| &code.handlers[index]);
        let entered: Vec<_> = entered.map(|h| (&h.class, positions[h.target.index()])).collect();
        for (caught, target) in entered {
            let name = caught.as_deref().unwrap_or(THROWABLE);
            self.needs_exceptions |= name != "java/io/IOException";
            match self.class(name) {
                Ok(caught) if self.has_objects(caught) => self.pending.push((method, target)),
                Ok(caught) => self.idle_handlers.push((caught, method, target)),
                // The library has every superclass of what it throws.
                Err(_) if name.starts_with("java/") => {}
                Err(cause) => self.program.refuse(method, Some(target), cause),
            }
        }
    }
}
