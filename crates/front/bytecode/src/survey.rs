//! What a program can reach, by rapid type analysis (Bacon and Sweeney, 1996): a call reaches the
//! methods of those classes only that have objects, and a handler is entered only if it catches one.

use indexmap::{IndexMap, IndexSet};
use lectern_classfile::Opcode::{self, *};
use lectern_classfile::descriptor::array_of;
use lectern_classfile::{
    Class, Code, Constant, Instruction, Item, JavaString, Member, Name, Operand, access,
};
use lectern_source::{Diagnostic, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::generate;
use crate::hooks::{FATAL, Hook, RUNTIME};
use crate::program::{ClassId, FieldId, MethodId, Program, THROWABLE};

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

/// What must happen before a class is first used.
pub(crate) struct Initializer {
    /// The supertypes that have an initializer too.
    pub before: Vec<ClassId>,
    pub own: Option<MethodId>,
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

/// The error is why only a JVM can go on.
type Linked<T = Link> = Result<T, String>;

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

    fn has_objects(&self, class: ClassId) -> bool {
        self.found.instantiated.iter().any(|&other| self.program.is_subtype(other, class))
    }

    fn link(&mut self, user: MethodId, instruction: &Instruction) -> Linked {
        let opcode = instruction.opcode;
        for &hook in checks(opcode) {
            if hook != Hook::Index || self.program.checks_indices(user.0) {
                self.hook(hook);
            }
        }
        Ok(match (opcode, &instruction.operand) {
            (Monitorenter | Monitorexit, _) => {
                return Err(format!("`{}` needs a JVM", opcode.mnemonic()));
            }
            (Frem, _) => Link::Call(self.hook(Hook::FloatRemainder)),
            (Drem, _) => Link::Call(self.hook(Hook::DoubleRemainder)),
            (_, Operand::Constant(constant)) => self.constant(constant)?,
            (Getstatic | Putstatic | Getfield | Putfield, Operand::Member(member)) => {
                self.field(user, opcode, member)?
            }
            (_, Operand::Member(member)) => self.call(user, opcode, member)?,
            (New, Operand::Class(name)) => {
                let class = self.class(name)?;
                let flags = self.program.classes[class].class.access;
                if flags & (access::ABSTRACT | access::INTERFACE) != 0 {
                    return Err(format!("`{name}` is abstract, so `new` cannot make one"));
                }
                self.instantiate(class);
                self.initialize(class);
                Link::Class(class)
            }
            (Anewarray, Operand::Class(element)) => self.array(&array_of(element))?,
            (_, Operand::Primitive(element)) => self.array(&["[", element.descriptor].concat())?,
            (_, Operand::Class(name)) => Link::Class(self.class(name)?),
            (_, Operand::MultiArray { descriptor, dimensions }) => {
                self.class(descriptor)?;
                let key = (descriptor.clone(), *dimensions);
                let known = self.generated.get(&key).copied();
                let method = known.unwrap_or_else(|| {
                    self.adopt(generate::nested_arrays(descriptor, *dimensions))
                });
                self.generated.insert(key, method);
                Link::Call(method)
            }
            (_, Operand::CallSite(site)) => {
                let Member { class, name, .. } = &site.bootstrap.member;
                let cause = || format!("`invokedynamic` through `{class}/{name}` needs a JVM");
                Link::Call(self.adopt(generate::concatenation(site).ok_or_else(cause)?))
            }
            _ => Link::Nothing,
        })
    }

    fn adopt(&mut self, generated: Class) -> MethodId {
        let method =
            MethodId(self.program.define(generated.into(), None).expect("it extends Object"), 0);
        self.reach(method);
        method
    }

    fn class(&mut self, name: &str) -> Linked<ClassId> {
        self.program.load(name).map_err(|missing| match missing == name {
            true => format!("the class `{name}` is neither given nor in lectern's Java library"),
            false => format!("`{name}` needs `{missing}`, which is missing or cannot be extended"),
        })
    }

    fn array(&mut self, descriptor: &str) -> Linked {
        let class = self.class(descriptor)?;
        self.instantiate(class);
        Ok(Link::Class(class))
    }

    fn constant(&mut self, constant: &Constant) -> Linked {
        Ok(match constant {
            Constant::Int(_) | Constant::Long(_) | Constant::Float(_) | Constant::Double(_) => {
                Link::Nothing
            }
            Constant::String(text) => {
                Link::Literal(self.found.literals.insert_full(text.clone()).0)
            }
            Constant::Class(name) => {
                self.hook(Hook::Class);
                Link::Class(self.class(name)?)
            }
            _ => return Err("method handles and dynamic constants need a JVM".into()),
        })
    }

    /// The class that a member is looked for in, or else the message for a missing member.
    fn owner(&mut self, member: &Member, shown: &dyn Fn() -> String) -> Linked<ClassId> {
        match self.class(&member.class) {
            Err(_) if member.class.starts_with("java") => Err(self.lacks(ClassId::OBJECT, shown())),
            owner => owner,
        }
    }

    fn lacks(&self, owner: ClassId, member: String) -> String {
        match self.program.is_library(owner) {
            true => format!("`{member}` is not in lectern's Java library"),
            false => format!("`{member}` is neither given nor in lectern's Java library"),
        }
    }

    fn field(&mut self, user: MethodId, opcode: Opcode, member: &Member) -> Linked {
        let shown = || format!("{}/{} {}", member.class, member.name, member.descriptor);
        let owner = self.owner(member, &shown)?;
        let field = self.program.resolve_field(owner, &member.name, &member.descriptor);
        let field = field.ok_or_else(|| self.lacks(owner, shown()))?;
        let (flags, is_static) =
            (self.program.field(field).access, matches!(opcode, Getstatic | Putstatic));
        let is_fixed = flags & access::FINAL != 0 && field.0 != user.0;
        if is_static != (flags & access::STATIC != 0)
            || is_fixed && matches!(opcode, Putstatic | Putfield)
            || !self.program.may_access(user.0, field.0, flags)
        {
            return Err(format!("the flags of `{}` forbid this `{}`", shown(), opcode.mnemonic()));
        }
        if self.found.fields.insert(field) && is_static {
            if let Some(value) = self.program.field(field).value.clone() {
                self.constant(&value)?;
            } else if self.program.is_library(field.0) {
                let own = self.program.declared(field.0, &member.name, "()V");
                self.run_early(own.or_else(|| self.program.declared(field.0, "<clinit>", "()V")));
            }
            self.initialize(field.0);
        }
        Ok(Link::Field(field))
    }

    fn call(&mut self, user: MethodId, opcode: Opcode, member: &Member) -> Linked {
        let Member { name, descriptor, .. } = member;
        let shown = || format!("{}/{name}{descriptor}", member.class);
        let mut owner = self.owner(member, &shown)?;
        let is_interface = self.program.is_interface(owner);
        if opcode == Invokespecial && name != "<init>" && owner != user.0 && !is_interface {
            owner = self.program.classes[user.0].superclass.unwrap_or(owner);
        }
        let method = self.program.resolve_method(owner, name, descriptor);
        let method = method.ok_or_else(|| self.lacks(owner, shown()))?;
        let (definition, is_array) =
            (self.program.method(method), self.program.classes[owner].is_array());
        let (flags, has_code) = (definition.access, definition.code.is_some());
        if (opcode == Invokestatic) != definition.is_static()
            || opcode == if is_interface { Invokevirtual } else { Invokeinterface }
            || !is_array && !self.program.may_access(user.0, method.0, flags)
        {
            return Err(format!("the flags of `{}` forbid this `{}`", shown(), opcode.mnemonic()));
        }
        let is_fixed = flags & (access::PRIVATE | access::FINAL) != 0 || is_array;
        if matches!(opcode, Invokevirtual | Invokeinterface) && !is_fixed {
            return Ok(Link::Dispatch(self.dispatch(owner, method)));
        }
        if self.program.is_library(method.0) && flags & access::ABSTRACT == 0 {
            match name.as_str() {
                "identityHash" => self.found.uses_identity_hash = true,
                "setErr" => self.needs_exceptions = true,
                "arraycopy" => _ = self.hook(Hook::Copy),
                "checkedAdd" | "checkedSub" | "checkedMul" => _ = self.hook(Hook::Overflow),
                _ => {}
            }
        } else if !has_code {
            return Err(format!("`{}` has no code", shown()));
        } else if opcode == Invokestatic {
            self.initialize(method.0);
        }
        let method = self.stand_in(self.past_forwarders(method));
        self.reach(method);
        Ok(Link::Call(method))
    }

    /// Most of the library's exceptions have constructors that only pass their arguments on.
    fn past_forwarders(&self, method: MethodId) -> MethodId {
        let definition = self.program.method(method);
        if definition.name != "<init>" || !self.program.is_library(method.0) {
            return method;
        }
        let code = self
            .program
            .code(method)
            .into_iter()
            .flat_map(Code::instructions)
            .map(|(_, each)| each);
        let mut rest = code
            .enumerate()
            .skip_while(|(index, each)| [Aload0, Aload1, Aload2].get(*index) == Some(&each.opcode));
        match (rest.next().map(|(_, each)| &each.operand), rest.next()) {
            (Some(Operand::Member(next)), Some((_, last)))
                if last.opcode == Return && next.descriptor == definition.descriptor =>
            {
                let parent = self.program.classes[method.0].superclass;
                let next =
                    parent.and_then(|id| self.program.declared(id, "<init>", &next.descriptor));
                next.map_or(method, |next| self.past_forwarders(next))
            }
            _ => method,
        }
    }

    fn dispatch(&mut self, receiver: ClassId, method: MethodId) -> usize {
        if let Some(index) = self.found.dispatches.get_index_of(&(receiver, method)) {
            return index;
        }
        let (index, _) = self.found.dispatches.insert_full((receiver, method), vec![]);
        for class in 0..self.found.instantiated.len() {
            self.meet(index, self.found.instantiated[class]);
        }
        index
    }

    fn instantiate(&mut self, class: ClassId) {
        if !self.found.instantiated.insert(class) {
            return;
        }
        self.needs_exceptions |= self.program.is_throwable(class);
        self.found.arrays.extend(self.program.classes[class].is_array().then_some(class));
        (0..self.found.dispatches.len()).for_each(|dispatch| self.meet(dispatch, class));
        let catches = |handler: &mut (ClassId, _, _)| self.program.is_subtype(class, handler.0);
        let woken = self.idle_handlers.extract_if(.., catches);
        self.pending.extend(woken.map(|(_, method, at)| (method, at)));
    }

    fn meet(&mut self, dispatch: usize, class: ClassId) {
        let (&(receiver, method), _) =
            self.found.dispatches.get_index(dispatch).expect("it is one");
        if !self.program.is_subtype(class, receiver) {
            return;
        }
        if let Some(target) = self.program.select(class, method) {
            self.found.dispatches[dispatch].push((class, target));
            return self.reach(target);
        }
        let (class, wanted) = (self.program.name(class), self.program.method(method));
        let cause = format!("`{class}` has no code for `{}{}`", wanted.name, wanted.descriptor);
        self.program.refuse(method, None, cause);
    }

    fn run_early(&mut self, initializer: Option<MethodId>) {
        if let Some(initializer) = initializer {
            self.found.early.insert(initializer);
            self.reach(initializer);
        }
    }

    /// Tells whether the class has anything to do on first use (JVMS 5.5).
    fn initialize(&mut self, class: ClassId) -> bool {
        if self.program.is_library(class) {
            return false;
        }
        if let Some(known) = self.found.initializers.get(&class) {
            return known.is_some();
        }
        let loaded = &self.program.classes[class];
        let has_defaults = |&interface: &ClassId| {
            let mut methods = self.program.classes[interface].class.methods.iter();
            methods.any(|method| method.code.is_some() && !method.is_static())
        };
        let interfaces = loaded.interfaces.iter().copied().filter(has_defaults);
        let mut before: Vec<ClassId> = loaded.superclass.into_iter().chain(interfaces).collect();
        before.retain(|&other| !self.program.is_interface(class) && self.initialize(other));
        let mut own = self.program.declared(class, "<clinit>", "()V");
        if before.is_empty() && own.is_some_and(|own| self.only_stores_constants(own)) {
            self.run_early(own.take());
        }
        let has_work = own.is_some() || !before.is_empty();
        if has_work {
            own.into_iter().for_each(|own| self.reach(own));
            self.hook(Hook::Initializer);
            self.hook(Hook::Uninitialized);
        }
        self.found.initializers.insert(class, has_work.then_some(Initializer { before, own }));
        has_work
    }

    /// Whether a static initializer can neither fail nor be seen at work: it sets its own class's
    /// fields to constants, and to arrays of a modest constant length.
    fn only_stores_constants(&self, initializer: MethodId) -> bool {
        const MOST_ELEMENTS: i32 = 1 << 24;
        let (class, mut is_length) = (initializer.0, false);
        let mut code = self.program.code(initializer).into_iter().flat_map(Code::instructions);
        code.all(|(_, Instruction { opcode, operand, .. })| {
            let pushes_length = match operand {
                Operand::Int(value) => *value >= 0,
                Operand::Constant(Constant::Int(value)) => (0..=MOST_ELEMENTS).contains(value),
                _ => (Iconst0 as u8..=Iconst5 as u8).contains(&(*opcode as u8)),
            };
            let has_length = std::mem::replace(&mut is_length, pushes_length);
            match (opcode, operand) {
                (Newarray | Anewarray, _) => has_length,
                (Putstatic, Operand::Member(member)) => {
                    let field = self.program.resolve_field(class, &member.name, &member.descriptor);
                    member.class == *self.program.name(class) && field.is_some_and(|f| f.0 == class)
                }
                _ => *opcode as u8 <= Ldc2W as u8 || *opcode == Return,
            }
        })
    }
}

/// The failures of an instruction's own checks, but for that of a null.
fn checks(opcode: Opcode) -> &'static [Hook] {
    match opcode {
        Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload | Iastore
        | Lastore | Fastore | Dastore | Bastore | Castore | Sastore => &[Hook::Index],
        Aastore => &[Hook::Index, Hook::Store],
        Idiv | Ldiv | Irem | Lrem => &[Hook::Divisor],
        Newarray | Anewarray => &[Hook::Size],
        Checkcast => &[Hook::Cast],
        Invokeinterface => &[Hook::Interface],
        _ => &[],
    }
}
