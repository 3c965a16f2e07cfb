//! Attributes and methods: their tables, overriding, `Main.main`, and then their declarations.

use lectern_source::{Ident, Scopes, Span};

use super::{Checker, Demand, Departure, ErrorKind, Site};
use crate::ast::{self, Declaration, Feature, Tree};
use crate::program::{Attribute, AttributeId, Body, Meaning, Method, MethodId, Ty};

impl Checker {
    /// Enters the features, parents first. One that clashes with an earlier one is left out.
    pub(super) fn declare_features(&mut self, tree: &Tree) {
        let (mut attributes, mut methods) = (Scopes::default(), Scopes::default());
        let mut path = vec![];
        for class in self.program.preorder.clone() {
            self.class = class;
            self.program.step_to(&mut path, class, || {
                attributes.close();
                methods.close();
            });
            attributes.open();
            methods.open();
            for &basic in &self.program.classes[class].methods {
                methods.declare(self.program.methods[basic].name.name, basic);
            }
            for feature in self.features(tree) {
                match feature {
                    Feature::Attribute(source) => self.declare_attribute(source, &mut attributes),
                    Feature::Method(source) => self.declare_method(tree, source, &mut methods),
                }
            }
        }
    }

    fn features<'t>(&self, tree: &'t Tree) -> &'t [Feature] {
        self.program.classes[self.class].source.map_or(&[], |index| &tree.classes[index].features)
    }

    fn declare_attribute(&mut self, source: &ast::Attribute, visible: &mut Scopes<AttributeId>) {
        let Declaration { name, ty } = source.declared;
        if name.name == self.this {
            let kind = ErrorKind::SelfDeclared(Site::Attribute(name.name));
            return self.report(kind, name.span, name.span);
        }
        if let Some(&first) = visible.lookup(name.name) {
            return self.clash(ErrorKind::AttributeRedefined(first), name, name.span);
        }
        let attribute =
            Attribute { name, class: self.class, ty: self.resolve(ty), init: source.init };
        let id = self.program.attributes.push(attribute);
        self.program.classes[self.class].attributes.push(id);
        visible.declare(name.name, id);
    }

    fn declare_method(
        &mut self,
        tree: &Tree,
        source: &ast::Method,
        visible: &mut Scopes<MethodId>,
    ) {
        let name = source.name;
        if let Some(&first) = visible.lookup_here(name.name) {
            return self.clash(ErrorKind::MethodRedefined(first), name, name.span);
        }
        let formals = source.formals.iter().map(|&formal| tree[formal]);
        let mut method = Method {
            name,
            class: self.class,
            formals: formals.map(|formal| (formal.name.name, self.resolve(formal.ty))).collect(),
            result: self.resolve(source.result),
            original: self.program.methods.next_key(),
            body: Body::Source { formals: source.formals.clone(), expr: source.body },
        };
        if let Some(&inherited) = visible.lookup(name.name) {
            let overridden = &self.program.methods[inherited];
            if let Some((departure, focus)) = departure(tree, source, &method, overridden) {
                return self.clash(ErrorKind::BadOverride(inherited, departure), name, focus);
            }
            method.original = overridden.original;
        }
        visible.declare(name.name, self.add_method(method));
    }

    pub(super) fn add_method(&mut self, method: Method) -> MethodId {
        let id = self.program.methods.next_key();
        self.method_named.insert((method.class, method.name.name), id);
        self.program.classes[method.class].methods.push(id);
        self.program.methods.push(method)
    }

    fn clash(&mut self, kind: ErrorKind, name: Ident, focus: Span) {
        self.contested.entry(name.name).or_default().push(self.class);
        self.report(kind, name.span, focus);
    }

    pub(super) fn find_main(&mut self, tree: &Tree) {
        let class = tree.symbols.names.get("Main").and_then(|name| self.class_named.get(&name));
        let Some(&class) = class else {
            return self.report(ErrorKind::NoMainClass, Span::default(), Span::default());
        };
        self.class = class;
        let source = &tree.classes[self.program.classes[class].source.expect("Main is not basic")];
        let name = tree.symbols.names.get("main");
        self.program.main = name.and_then(|name| self.method_named.get(&(class, name)).copied());
        match self.program.main.map(|main| &self.program.methods[main]) {
            Some(main) if main.formals.is_empty() => {}
            Some(main) => self.report(ErrorKind::MainHasFormals, source.span, main.name.span),
            None => {
                let was_refused = name.is_some_and(|name| self.is_contested(class, name));
                let kind = ErrorKind::NoMainMethod;
                self.report_marked(was_refused, kind, source.span, source.name.span);
            }
        }
    }

    /// Checks every feature in the source, with the attributes of its class in scope.
    pub(super) fn check_features(&mut self, tree: &Tree) {
        self.program.types.resize(tree.exprs.len());
        self.program.meanings.resize(tree.exprs.len());
        self.scopes.declare(self.this, Meaning::SelfObject);
        let mut path = vec![];
        for position in 0..self.program.preorder.len() {
            self.class = self.program.preorder[position];
            self.program.step_to(&mut path, self.class, || self.scopes.close());
            self.scopes.open();
            for &id in &self.program.classes[self.class].attributes {
                self.scopes.declare(self.program.attributes[id].name.name, Meaning::Attribute(id));
            }
            for feature in self.features(tree) {
                match feature {
                    Feature::Attribute(attribute) => self.check_attribute(tree, attribute),
                    Feature::Method(method) => self.check_method(tree, method),
                }
            }
        }
    }

    fn check_attribute(&mut self, tree: &Tree, attribute: &ast::Attribute) {
        let Declaration { name, ty } = attribute.declared;
        let ty = self.declared_type(Site::Attribute(name.name), ty, name.span);
        if let Some(init) = attribute.init {
            self.demand(tree, init, ty, Demand::Attribute(name.name), name.span);
        }
    }

    fn check_method(&mut self, tree: &Tree, method: &ast::Method) {
        self.scopes.open();
        for &formal in &method.formals {
            let Declaration { name, ty } = tree[formal];
            let site = Site::Formal(name.name);
            self.program.variable_types[formal] = self.declared_type(site, ty, name.span);
            if let Some(&Meaning::Variable(first)) = self.scopes.lookup_here(name.name) {
                let first = tree[first].name.span;
                self.clash(ErrorKind::FormalRedefined { name: name.name, first }, name, name.span);
            } else {
                self.bind(tree, formal, site);
            }
        }
        let Ident { name, span } = method.name;
        let result = self.declared_type(Site::Result(name), method.result, span);
        self.demand(tree, method.body, result, Demand::Result(name), span);
        self.scopes.close();
    }

    /// The type that a name stands for, once it has been checked that it may stand there.
    pub(super) fn declared_type(&mut self, site: Site, name: Ident, anchor: Span) -> Ty {
        let ty = self.resolve(name);
        match (ty, site) {
            (Ty::Undefined(class), _) => {
                self.report(ErrorKind::UndefinedClass(site, class), anchor, name.span);
            }
            (Ty::SelfType, Site::Formal(_) | Site::Branch(_) | Site::StaticDispatch) => {
                self.report(ErrorKind::SelfTypeMisused(site), anchor, name.span);
            }
            _ => {}
        }
        ty
    }

    pub(super) fn bind(&mut self, tree: &Tree, variable: ast::VariableId, site: Site) {
        let Ident { name, span } = tree[variable].name;
        if name == self.this {
            self.report(ErrorKind::SelfDeclared(site), span, span);
        } else {
            self.scopes.declare(name, Meaning::Variable(variable));
        }
    }
}

/// The first way in which an override differs from the method that it overrides, and where.
fn departure(
    tree: &Tree,
    source: &ast::Method,
    method: &Method,
    overridden: &Method,
) -> Option<(Departure, Span)> {
    if method.result != overridden.result {
        let departure = Departure::Result { found: method.result, original: overridden.result };
        return Some((departure, source.result.span));
    }
    if method.formals.len() != overridden.formals.len() {
        return Some((Departure::FormalCount { found: method.formals.len() }, source.name.span));
    }
    let mut pairs = method.formals.iter().zip(&overridden.formals).zip(&source.formals);
    pairs.find_map(|((&(_, found), &(_, original)), &formal)| {
        (found != original).then(|| (Departure::Formal { found, original }, tree[formal].ty.span))
    })
}
