//! A whole program: its declarations, and the bodies of its functions.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::debug::{DebugInfo, Variable};
use crate::types::fresh_name;
use crate::{Function, Host, Opcode, Pos, Shape, Sig, Signature, Stage, Type, Types, Value};

handles! {
    FuncId "fn";
    Global "global";
    /// An interned byte string.
    Bytes "bytes";
}

/// Declarations stand apart from bodies so that passes can change many bodies at once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    pub decls: Decls,
    /// None for a host primitive, and for a function that is not loaded or was dropped.
    pub bodies: PrimaryMap<FuncId, Option<Function>>,
    /// The function that a builder is filling in, for the report of a fault.
    pub under_way: Option<FuncId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Decls {
    pub types: Types,
    pub functions: PrimaryMap<FuncId, FunctionDecl>,
    pub globals: PrimaryMap<Global, GlobalData>,
    pub bytes: PrimaryMap<Bytes, Vec<u8>>,
    /// The names of the source files.
    pub files: Vec<String>,
    /// `fn() -> i32`: the program, whose result is the exit status. A fragment has none. If an
    /// exception leaves it, the program ends with status 1.
    pub entry: Option<FuncId>,
    /// `fn(line: i32)`, which must raise or exit, and must not recurse. It runs in place of a call
    /// that finds the stack exhausted, and gets the line of the function called (or of the
    /// `stack_array`). Without one the program ends with status 1 and a plain message.
    pub on_stack_overflow: Option<FuncId>,
    /// The same for an allocation that finds the heap exhausted, with the allocation's line.
    pub on_heap_exhausted: Option<FuncId>,
    /// How many of the records are the library's.
    pub library_records: usize,
    pub debug: DebugInfo,
    /// Asks a front end to leave all functions nested, even those that need no static link.
    pub keeps_nesting: bool,
    symbols: FxHashMap<String, Symbol>,
    bytes_of_text: FxHashMap<Vec<u8>, Bytes>,
}

/// Functions and globals share one name space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symbol {
    Function(FuncId),
    Global(Global),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Host(Host),
    /// Prepared, and already optimized, when lectern was built.
    Library,
    Program,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionDecl {
    pub name: String,
    pub sig: Sig,
    pub origin: Origin,
    /// The function that it is nested in, until it is lifted. A nested function is only ever
    /// called directly, from within its parent.
    pub parent: Option<FuncId>,
    /// An index into [`Decls::files`].
    pub file: u32,
    pub line: u32,
    pub never_inline: bool,
    /// Little time is spent in it: it is optimized less, and its calls are laid out of line.
    pub is_cold: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GlobalData {
    pub name: String,
    pub debug: Variable,
    pub shape: Shape,
    pub origin: Origin,
}

impl Default for Module {
    /// A module with the host primitives and nothing else.
    fn default() -> Module {
        let mut module =
            Module { decls: Decls::default(), bodies: PrimaryMap::new(), under_way: None };
        for &host in Host::ALL {
            let (params, result) = host.signature();
            let id = module.declare_function(host.name(), params, result);
            module.decls.functions[id].origin = Origin::Host(host);
        }
        module
    }
}

impl Module {
    /// Declares a function under `name` or, if that is taken, a numbered form of it.
    pub fn declare_function(&mut self, name: &str, params: &[Type], result: Type) -> FuncId {
        let name = self.decls.claim(name, Symbol::Function(self.bodies.next_key()));
        let sig = self.decls.types.sig(params, result);
        self.bodies.push(None);
        self.decls.functions.push(FunctionDecl {
            name,
            sig,
            origin: Origin::Program,
            parent: None,
            file: 0,
            line: 0,
            never_inline: false,
            is_cold: false,
        })
    }

    /// The bodies that are present, in order of declaration.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.bodies.values().flatten()
    }

    /// Makes all that is declared so far the library, which a program is then added to.
    pub fn seal_as_library(&mut self) {
        let decls = &mut self.decls;
        let functions = decls.functions.values_mut().map(|function| &mut function.origin);
        let globals = decls.globals.values_mut().map(|global| &mut global.origin);
        for origin in functions.chain(globals).filter(|origin| **origin == Origin::Program) {
            *origin = Origin::Library;
        }
        decls.library_records = decls.types.records.len();
        decls.files.clear();
        // The library's files are not the program's, so its lines would mislead.
        decls.functions.values_mut().for_each(|function| (function.file, function.line) = (0, 0));
        for body in self.bodies.values_mut().flatten() {
            body.scopes.truncate(1);
            body.values.values_mut().for_each(|inst| inst.pos = Pos::default());
            body.locals.values_mut().for_each(|local| local.declared_at = Pos::default());
        }
    }
}

impl Decls {
    /// Declares a global under `name` or, if that is taken, a numbered form of it.
    pub fn declare_global(&mut self, name: &str, shape: Shape) -> Global {
        let name = self.claim(name, Symbol::Global(self.globals.next_key()));
        let debug = Variable::default();
        self.globals.push(GlobalData { name, debug, shape, origin: Origin::Program })
    }

    fn claim(&mut self, name: &str, symbol: Symbol) -> String {
        let name = fresh_name(name, self.symbols.len(), |name| self.symbols.contains_key(name));
        self.symbols.insert(name.clone(), symbol);
        name
    }

    pub fn intern_bytes(&mut self, text: &[u8]) -> Bytes {
        if let Some(&bytes) = self.bytes_of_text.get(text) {
            return bytes;
        }
        let bytes = self.bytes.push(text.to_vec());
        self.bytes_of_text.insert(text.to_vec(), bytes);
        bytes
    }

    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    /// The name of a function or a global without the number that made it unique.
    pub fn source_name<'n>(&self, name: &'n str) -> &'n str {
        match name.rsplit_once('.') {
            Some((stem, end)) if end.parse::<u32>().is_ok() && self.symbol(stem).is_some() => stem,
            _ => name,
        }
    }

    pub(crate) fn function_named(&self, name: &str) -> Option<FuncId> {
        match self.symbol(name)? {
            Symbol::Function(function) => Some(function),
            Symbol::Global(_) => None,
        }
    }

    /// A function of the library, which a front end may take for granted.
    pub fn routine(&self, name: &str) -> FuncId {
        self.function_named(name).unwrap_or_else(|| panic!("the library has no `{name}`"))
    }

    pub fn signature(&self, function: FuncId) -> &Signature {
        &self.types[self.functions[function].sig]
    }

    /// The functions that a target calls itself.
    pub fn roots(&self) -> impl Iterator<Item = FuncId> + use<> {
        [self.entry, self.on_stack_overflow, self.on_heap_exhausted].into_iter().flatten()
    }

    /// What native code calls when the stack is exhausted.
    pub fn stack_failure(&self) -> FuncId {
        self.on_stack_overflow.unwrap_or(Host::StackOverflow.id())
    }

    pub fn heap_failure(&self) -> FuncId {
        self.on_heap_exhausted.unwrap_or(Host::HeapExhausted.id())
    }

    /// The constant in `body` for a function or a global, with the type of the body's stage.
    pub fn symbol_value(&self, body: &mut Function, symbol: Symbol) -> Value {
        let (op, index, typed, lowered) = match symbol {
            Symbol::Function(id) => {
                (Opcode::Func, id.index(), Type::Func(self.functions[id].sig), Type::I64)
            }
            Symbol::Global(id) => {
                (Opcode::Global, id.index(), Type::Place(self.globals[id].shape), Type::Addr)
            }
        };
        let ty = if body.stage == Stage::Typed { typed } else { lowered };
        body.constant(op, ty, index as i64)
    }
}
