//! The symbol table. Each name has a stack of the declarations in open scopes, and a list of those
//! that packages export, so a look-up never walks the scopes.

use cranelift_entity::PrimaryMap;
use lectern_source::{Diagnostic, Ident, Name, Span, handles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;
use string_interner::Symbol;

use super::Checker;
use crate::typed::{
    ExceptionId, ExprId, Formal, LabelId, ObjectId, Program, Role, SubprogramId, TypeId,
};

handles! {
    pub(crate) EntityId;
    pub(crate) ScopeId;
}

impl EntityId {
    /// What a name denotes once its error has been reported.
    pub(super) const ERROR: EntityId = EntityId(0);
}

impl ScopeId {
    pub(crate) const STANDARD: ScopeId = ScopeId(0);
    /// Holds the library units.
    pub(crate) const ROOT: ScopeId = ScopeId(1);
}

pub(super) type Entities = SmallVec<[EntityId; 2]>;

#[derive(Default)]
pub(crate) struct Symbols {
    pub entities: PrimaryMap<EntityId, Entity>,
    pub scopes: PrimaryMap<ScopeId, Scope>,
    open: Vec<ScopeId>,
    /// By name.
    homonyms: Vec<Homonyms>,
}

#[derive(Clone, Default)]
struct Homonyms {
    direct: Entities,
    exported: Entities,
}

pub(crate) struct Entity {
    pub name: Name,
    pub spelling: SmolStr,
    /// None if it is predefined.
    pub span: Option<Span>,
    pub scope: ScopeId,
    pub kind: EntityKind,
    /// The scope that it names, as in `Outer.X`.
    pub region: Option<ScopeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntityKind {
    /// Its declaration has begun, so it hides outer names, but it cannot be used yet.
    Pending,
    /// Its declaration had an error.
    Error,
    /// With its value, if that is static.
    Object(ObjectId, Option<ExprId>),
    Number(ExprId),
    Type(TypeId),
    Literal(TypeId, i64),
    Subprogram(SubprogramId),
    Exception(ExceptionId),
    Package,
    Label(LabelId, Labelled),
    Intrinsic(Intrinsic),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Labelled {
    Loop,
    Block,
    Statement,
}

/// Ada/CS's predefined subprograms that take any type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    Read,
    Write,
    Succ,
    Pred,
}

#[derive(Default)]
pub(crate) struct Scope {
    pub entities: Vec<EntityId>,
    /// Its full name, in capitals, with a dot at the end.
    pub path: SmolStr,
    pub is_open: bool,
    /// The scopes of its blocks and loops.
    pub blocks: Vec<ScopeId>,
    /// The packages that its `use` clauses name.
    used: Vec<ScopeId>,
    /// How many `use` clauses in open scopes name it.
    uses: u32,
    /// The package whose scope it is, as opposed to one that renames it.
    pub declaration: Option<EntityId>,
    pub has_body: bool,
    /// An Ada/CS body that came with no specification.
    pub is_bare_body: bool,
    pub private_types: Vec<TypeId>,
    /// For each subprogram declared apart from its body, [`super::Frame::calls`] at that point.
    pub forward: FxHashMap<SubprogramId, u32>,
}

impl EntityKind {
    /// What kind of thing it is, for a message.
    pub(crate) fn describe(self, program: &Program) -> &'static str {
        match self {
            EntityKind::Pending | EntityKind::Error => "a faulty declaration",
            EntityKind::Object(id, _) => match program.objects[id].role {
                Role::Variable | Role::Renaming { is_variable: true } => "a variable",
                Role::Parameter(_) => "a parameter",
                Role::LoopVariable => "a loop variable",
                _ => "a constant",
            },
            EntityKind::Number(_) => "a named number",
            EntityKind::Type(_) => "a type",
            EntityKind::Literal(..) => "an enumeration literal",
            EntityKind::Subprogram(id) if program.subprograms[id].result == TypeId::VOID => {
                "a procedure"
            }
            EntityKind::Subprogram(_) => "a function",
            EntityKind::Intrinsic(_) => "a predefined subprogram",
            EntityKind::Exception(_) => "an exception",
            EntityKind::Package => "a package",
            EntityKind::Label(_, Labelled::Loop) => "the label of a loop",
            EntityKind::Label(_, Labelled::Block) => "the label of a block",
            EntityKind::Label(_, Labelled::Statement) => "a statement label",
        }
    }

    pub(super) fn is_overloadable(self) -> bool {
        use {self::Intrinsic::*, EntityKind::*};
        matches!(self, Literal(..) | Subprogram(_) | Intrinsic(Succ | Pred))
    }
}

impl Symbols {
    pub(super) fn current(&self) -> ScopeId {
        *self.open.last().expect("a scope is open")
    }

    pub(super) fn open_new(&mut self, path: SmolStr) -> ScopeId {
        let scope = self.scopes.push(Scope { path, ..Scope::default() });
        self.open(scope);
        scope
    }

    /// Opens a scope inside the current one, for a block or a loop.
    pub(super) fn open_anonymous(&mut self) -> ScopeId {
        let outer = self.current();
        let scope = self.open_new(self.scopes[outer].path.clone());
        *self.scopes[outer].blocks.push_mut(scope)
    }

    /// A package's scope opens again for its body.
    pub(super) fn open(&mut self, scope: ScopeId) {
        self.open.push(scope);
        self.scopes[scope].is_open = true;
        for &entity in &self.scopes[scope].entities {
            self.homonyms[self.entities[entity].name.to_usize()].direct.push(entity);
        }
        for package in self.scopes[scope].used.clone() {
            self.scopes[package].uses += 1;
        }
    }

    pub(super) fn close(&mut self) {
        let scope = self.open.pop().expect("a scope is open");
        self.scopes[scope].is_open = false;
        for &entity in &self.scopes[scope].entities {
            self.homonyms[self.entities[entity].name.to_usize()].direct.pop();
        }
        for package in self.scopes[scope].used.clone() {
            self.scopes[package].uses -= 1;
        }
    }

    pub(super) fn add(
        &mut self,
        name: Name,
        spelling: SmolStr,
        span: Option<Span>,
        kind: EntityKind,
    ) -> EntityId {
        let scope = self.current();
        let entity = self.entities.push(Entity { name, spelling, span, scope, kind, region: None });
        self.scopes[scope].entities.push(entity);
        if self.homonyms.len() <= name.to_usize() {
            self.homonyms.resize(name.to_usize() + 1, Homonyms::default());
        }
        self.homonyms[name.to_usize()].direct.push(entity);
        entity
    }

    /// Makes the current scope's declarations from this one on its visible part.
    pub(super) fn export(&mut self, from: usize) {
        for &entity in &self.scopes[self.current()].entities[from..] {
            self.homonyms[self.entities[entity].name.to_usize()].exported.push(entity);
        }
    }

    pub(super) fn use_package(&mut self, package: ScopeId) {
        let current = self.current();
        self.scopes[current].used.push(package);
        self.scopes[package].uses += 1;
    }

    /// Whether what a scope declares, operators included, can be named with no prefix.
    pub(super) fn is_in_view(&self, scope: ScopeId) -> bool {
        self.scopes[scope].is_open || self.scopes[scope].uses > 0
    }

    /// The declarations of a name in open scopes, innermost first.
    fn direct(&self, name: Name) -> impl Iterator<Item = EntityId> {
        self.homonyms
            .get(name.to_usize())
            .into_iter()
            .flat_map(|all| all.direct.iter().rev().copied())
    }

    pub(super) fn exported(&self, name: Name) -> impl Iterator<Item = EntityId> {
        self.homonyms.get(name.to_usize()).into_iter().flat_map(|all| all.exported.iter().copied())
    }

    /// The declarations of a name in the current scope.
    pub(super) fn here(&self, name: Name) -> impl Iterator<Item = EntityId> {
        self.direct(name).take_while(|&entity| self.entities[entity].scope == self.current())
    }

    /// What `Scope.Name` denotes.
    pub(super) fn select(&self, scope: ScopeId, name: Name) -> Entities {
        let is_inside = |&entity: &EntityId| match self.entities[entity].scope {
            ScopeId::ROOT => scope == ScopeId::STANDARD,
            own => own == scope,
        };
        match self.scopes[scope].is_open {
            true => self.direct(name).filter(is_inside).collect(),
            false => self.exported(name).filter(is_inside).collect(),
        }
    }

    /// The spellings of what can be named here, for suggestions.
    pub(super) fn spellings_in_view(&self) -> impl Iterator<Item = &str> {
        let scopes = self.scopes.keys().filter(|&scope| self.is_in_view(scope));
        scopes.flat_map(|scope| self.spellings(scope))
    }

    pub(super) fn spellings(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self.scopes[scope].entities.iter().map(|&entity| self.entities[entity].spelling.as_str())
    }
}

impl Checker<'_> {
    pub(super) fn kind_of(&self, entity: EntityId) -> EntityKind {
        self.symbols.entities[entity].kind
    }

    /// What a name denotes here: one entity, several overloaded ones or none.
    pub(super) fn lookup(&self, name: Name) -> Entities {
        let symbols = &self.symbols;
        let scope_of = |entity: EntityId| symbols.entities[entity].scope;
        let mut found = Entities::new();
        for entity in symbols.direct(name) {
            if !self.kind_of(entity).is_overloadable() {
                if found.is_empty() {
                    found.push(entity);
                }
                return found;
            }
            let mut inner = found.iter().take_while(|&&other| scope_of(other) != scope_of(entity));
            if !inner.any(|&other| self.are_homographs(other, entity)) {
                found.push(entity);
            }
        }
        let is_used = |&entity: &EntityId| {
            let package = &symbols.scopes[scope_of(entity)];
            package.uses > 0 && !package.is_open
        };
        let used: Entities = symbols.exported(name).filter(is_used).collect();
        // Several that are not all overloadable cancel each other.
        if used.len() == 1 || used.iter().all(|&entity| self.kind_of(entity).is_overloadable()) {
            let direct = found.len();
            for entity in used {
                if !found[..direct].iter().any(|&other| self.are_homographs(other, entity)) {
                    found.push(entity);
                }
            }
        }
        found
    }

    /// Whether two entities of one name cannot be told apart by their profiles.
    pub(super) fn are_homographs(&self, a: EntityId, b: EntityId) -> bool {
        self.clash(self.kind_of(a), self.kind_of(b))
    }

    pub(super) fn clash(&self, a: EntityKind, b: EntityKind) -> bool {
        let profile = |kind| match kind {
            EntityKind::Literal(ty, _) => Some((&[][..], ty)),
            EntityKind::Subprogram(id) => {
                let subprogram = &self.program.subprograms[id];
                Some((&subprogram.formals[..], subprogram.result))
            }
            _ => None,
        };
        match profile(a).zip(profile(b)) {
            Some(((a, a_result), (b, b_result))) => {
                self.types().base(a_result) == self.types().base(b_result)
                    && self.have_same_types(a, b)
            }
            None => !a.is_overloadable() || !b.is_overloadable(),
        }
    }

    pub(super) fn have_same_types(&self, a: &[Formal], b: &[Formal]) -> bool {
        let base = |formal: &Formal| self.types().base(formal.ty);
        a.len() == b.len() && a.iter().map(base).eq(b.iter().map(base))
    }

    /// Declares a name in the current scope. A second declaration is reported, and then leaves
    /// the first in force.
    pub(super) fn declare(&mut self, ident: Ident, kind: EntityKind) -> EntityId {
        let spelling = self.spell(ident.span);
        let earlier =
            self.symbols.here(ident.name).find(|&other| self.clash(self.kind_of(other), kind));
        let Some(earlier) = earlier else {
            return self.symbols.add(ident.name, spelling, Some(ident.span), kind);
        };
        let message = format!("`{spelling}` is already declared in this scope");
        let mut error = Diagnostic::error(ident.span, message);
        if kind.is_overloadable() && self.kind_of(earlier).is_overloadable() {
            error = error.help("overloads must differ in the types of their parameters or results");
        }
        self.report(self.with_declaration(error, earlier));
        let (name, span, scope) = (ident.name, Some(ident.span), self.symbols.current());
        self.symbols.entities.push(Entity { name, spelling, span, scope, kind, region: None })
    }

    pub(super) fn with_declaration(&self, error: Diagnostic, entity: EntityId) -> Diagnostic {
        match self.symbols.entities[entity].span {
            Some(span) => error.related(span, "declared here"),
            None => error,
        }
    }

    /// The full name of something declared here, as GNAT reports an exception.
    pub(super) fn full_name(&self, span: Span) -> String {
        let path = &self.symbols.scopes[self.symbols.current()].path;
        format!("{path}{}", self.spell(span).to_ascii_uppercase())
    }

    /// Opens the scope of a subprogram or a package.
    pub(super) fn open_named(&mut self, span: Span) -> ScopeId {
        const LONGEST_PATH: usize = 200;
        let name = self.full_name(span);
        let path =
            if name.len() > LONGEST_PATH { self.spell(span).to_ascii_uppercase() } else { name };
        self.symbols.open_new(smol_str::format_smolstr!("{path}."))
    }
}
