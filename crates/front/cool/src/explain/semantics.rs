//! Static errors: each independent one, once.

use lectern_source::{
    Diagnostic, Diagnostics, Ident, MOST_SUGGESTIONS, Name, Span, closest, plural,
};
use rustc_hash::FxHashSet;

use crate::ast::Binary;
use crate::check::{Demand, Departure, Error, ErrorKind, Site};
use crate::program::{ClassId, MethodId, Program, Ty};

pub(crate) fn static_errors(program: &Program, errors: &[Error], found: &mut Diagnostics) {
    #[derive(PartialEq, Eq, Hash)]
    enum Missing {
        Class(Name),
        Variable(ClassId, Name),
        Method(ClassId, Name),
    }
    let mut reported = FxHashSet::default();
    let errors_before = found.error_count();
    for error in errors.iter().filter(|error| !error.is_consequence) {
        let missing = match error.kind {
            ErrorKind::UndefinedParent(name) | ErrorKind::UndefinedClass(_, name) => {
                Some(Missing::Class(name))
            }
            ErrorKind::Undeclared { name, .. } => Some(Missing::Variable(error.class, name)),
            ErrorKind::UndefinedMethod { name, class, .. } => Some(Missing::Method(class, name)),
            _ => None,
        };
        if missing.is_none_or(|missing| reported.insert(missing)) {
            let may_suggest = found.error_count() - errors_before < MOST_SUGGESTIONS;
            found.push(Explainer { program, error, may_suggest }.explain());
        }
    }
}

struct Explainer<'a> {
    program: &'a Program,
    error: &'a Error,
    may_suggest: bool,
}

impl Explainer<'_> {
    fn explain(&self) -> Diagnostic {
        let (program, class) = (self.program, self.program.class_name(self.error.class));
        match self.error.kind {
            ErrorKind::BasicClassRedefined(name) => {
                self.say(format!("`{}` is built in, and cannot be defined again", self.text(name)))
            }
            ErrorKind::ClassRedefined(first) => self
                .say(format!("class `{}` is defined twice", program.class_name(first)))
                .related(self.class_name_span(first), "first defined here"),
            ErrorKind::FinalParent(name) => {
                self.say(format!("class `{class}` cannot inherit from `{}`", self.text(name)))
            }
            ErrorKind::UndefinedParent(name) | ErrorKind::UndefinedClass(_, name) => {
                let classes = program.classes.keys().map(|class| program.class_name(class));
                self.say(format!("there is no class `{}`", self.text(name)))
                    .suggest(self.closest(name, classes.chain(["SELF_TYPE"])))
            }
            ErrorKind::Cycle { ref path, .. } => self.cycle(path),
            ErrorKind::AttributeRedefined(first) => {
                let first = &program.attributes[first];
                let name = self.text(first.name.name);
                let message = match program.class_name(first.class) {
                    owner if owner == class => format!("attribute `{name}` is defined twice"),
                    owner => format!("attribute `{name}` is already inherited from `{owner}`"),
                };
                self.say(message).related(first.name.span, "first defined here")
            }
            ErrorKind::MethodRedefined(first) => {
                let Ident { name, span } = program.methods[first].name;
                self.say(format!("method `{}` is defined twice", self.text(name)))
                    .related(span, "first defined here")
                    .help("COOL has no overloading")
            }
            ErrorKind::BadOverride(method, departure) => self.bad_override(method, departure),
            ErrorKind::NoMainClass => self
                .say("the program has no class `Main`")
                .help("a run starts with `(new Main).main()`"),
            ErrorKind::NoMainMethod => self
                .say("class `Main` has no method `main`")
                .help("it must define one itself, even if it inherits one"),
            ErrorKind::MainHasFormals => self.say("`main` must have no parameters"),
            ErrorKind::SelfDeclared(site) => {
                self.say(format!("`self` cannot be the name of {}", describe(site)))
            }
            ErrorKind::SelfTypeMisused(site) => self
                .say(format!("`SELF_TYPE` cannot be the type of {}", describe(site)))
                .help(format!("name a class, such as `{class}`")),
            ErrorKind::FormalRedefined { name, first } => self
                .say(format!("parameter `{}` is declared twice", self.text(name)))
                .related(first, "first declared here"),
            ErrorKind::BranchRepeated { ty, first } => self
                .say(format!("this `case` has two branches for `{}`", self.text(ty)))
                .related(first, "the other one"),
            ErrorKind::Undeclared { name, suggestion, .. } => self
                .say(format!("`{}` is not declared", self.text(name)))
                .suggest(suggestion.map(|name| self.text(name))),
            ErrorKind::SelfAssigned => self.say("`self` cannot be assigned"),
            ErrorKind::Mismatch { demand, found, wanted } => self.mismatch(demand, found, wanted),
            ErrorKind::UndefinedMethod { name, class, .. } => {
                let methods = program.ancestry(class).flat_map(|id| &program.classes[id].methods);
                let names = methods.map(|&method| self.text(program.methods[method].name.name));
                let (class, method) = (program.class_name(class), self.text(name));
                self.say(format!("class `{class}` has no method `{method}`"))
                    .suggest(self.closest(name, names))
            }
            ErrorKind::ArgumentCount { method, found, .. } => {
                let name = self.text(program.methods[method].name.name);
                let wanted = plural(program.methods[method].formals.len(), "argument");
                let error = self.say(format!("`{name}` takes {wanted}, but gets {found}"));
                self.show_method(error, method)
            }
            ErrorKind::NotInts(op, left, right) => {
                let (symbol, [a, b]) = (op.symbol(), [left, right].map(|ty| program.type_name(ty)));
                let error = self.say(format!("`{symbol}` needs two Ints, but has `{a}` and `{b}`"));
                let joins = (op, left, right) == (Binary::Add, Ty::STRING, Ty::STRING);
                if joins { error.help("strings are joined by `a.concat(b)`") } else { error }
            }
            ErrorKind::Incomparable(left, right) => {
                let [a, b] = [left, right].map(|ty| program.type_name(ty));
                self.say(format!("`=` cannot compare `{a}` with `{b}`"))
                    .help("an Int, a Bool or a String is compared only with its own kind")
            }
            ErrorKind::IntTooLarge => {
                self.say(format!("this number is larger than the greatest Int, {}", i32::MAX))
            }
        }
    }

    fn say(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.error.focus, message)
    }

    fn text(&self, name: Name) -> &str {
        self.program.tree.text(name)
    }

    fn closest<'a>(&self, name: Name, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        self.may_suggest.then(|| closest(self.text(name), known)).flatten()
    }

    fn class_name_span(&self, class: ClassId) -> Span {
        let source = self.program.classes[class].source;
        source.map_or(Span::default(), |index| self.program.tree.classes[index].name.span)
    }

    fn cycle(&self, path: &[ClassId]) -> Diagnostic {
        const MOST_SHOWN: usize = 8;
        let names: Vec<&str> =
            path.iter().chain(&path[..1]).map(|&id| self.program.class_name(id)).collect();
        let error =
            self.say(format!("class `{}` inherits from itself: {}", names[0], names.join(" -> ")));
        (1..path.len()).take(MOST_SHOWN).fold(error, |error, at| {
            error.related(
                self.class_name_span(path[at]),
                format!("inherits from `{}`", names[at + 1]),
            )
        })
    }

    fn bad_override(&self, id: MethodId, departure: Departure) -> Diagnostic {
        let (program, method) = (self.program, &self.program.methods[id]);
        let (name, owner) = (self.text(method.name.name), program.class_name(method.class));
        let (here, there) = match departure {
            Departure::Result { found, original } => {
                let [found, original] = [found, original].map(|ty| program.type_name(ty));
                (format!("returns `{found}`"), format!("returns `{original}`"))
            }
            Departure::FormalCount { found } => (
                format!("has {}", plural(found, "parameter")),
                format!("has {}", method.formals.len()),
            ),
            Departure::Formal { found, original } => {
                let [found, original] = [found, original].map(|ty| program.type_name(ty));
                (format!("takes `{found}`"), format!("takes `{original}`"))
            }
        };
        let error = self.say(format!("`{name}` {here} here, but {there} in `{owner}`"));
        self.show_method(error, id).help("an override repeats the types of the original exactly")
    }

    fn show_method(&self, error: Diagnostic, id: MethodId) -> Diagnostic {
        let method = &self.program.methods[id];
        match self.program.classes[method.class].source {
            Some(_) => error.related(method.name.span, "defined here"),
            None => error.help(format!("it is `{}`", self.program.signature(id))),
        }
    }

    fn mismatch(&self, demand: Demand, found: Ty, wanted: Ty) -> Diagnostic {
        let subject = match demand {
            Demand::Attribute(name) | Demand::Let(name) => {
                format!("the initial value of `{}`", self.text(name))
            }
            Demand::Result(name) => format!("the result of `{}`", self.text(name)),
            Demand::Assignment(name) => format!("the value assigned to `{}`", self.text(name)),
            Demand::Argument { method, formal } => {
                format!("argument `{}` of `{}`", self.text(formal), self.text(method))
            }
            Demand::StaticDispatch => "the receiver before `@`".into(),
            Demand::If => "the test of `if`".into(),
            Demand::While => "the test of `while`".into(),
            Demand::Operand(op) => format!("the operand of `{}`", op.symbol()),
        };
        let [is, must_be] = [found, wanted].map(|ty| self.program.type_name(ty));
        let error = Diagnostic::error(
            self.error.anchor,
            format!("{subject} must be `{must_be}`, but is `{is}`"),
        )
        .related(self.error.focus, format!("this is `{is}`"));
        match (found, wanted) {
            (Ty::Class(found), Ty::SelfType) if found == self.error.class => error
                .help(format!("`self` may be an heir of `{is}`; `self` and `new SELF_TYPE` fit")),
            (Ty::Class(found), Ty::Class(wanted)) if self.program.inherits(wanted, found) => error
                .help(format!("only `case` can tell whether this `{is}` is of class `{must_be}`")),
            _ => error,
        }
    }
}

fn describe(site: Site) -> &'static str {
    match site {
        Site::Attribute(_) => "an attribute",
        Site::Formal(_) => "a parameter",
        Site::Let(_) => "a `let` variable",
        Site::Branch(_) => "a `case` variable",
        Site::StaticDispatch => "a dispatch with `@`",
        Site::Result(_) | Site::New | Site::Receiver => "this expression",
    }
}
