//! The stages of the front end as text.

use lectern_source::{
    Diagnostics, Extent, Outline, Sources, Span, Stage, Token, dump_tokens, with_stack,
};

use crate::ast::{Class, Declaration, ExprId, ExprKind, Feature, Symbols, Tree};
use crate::program::{Body, Program};
use crate::{explain, lexer};

/// A stage of some classes, with the mistakes found up to that stage. None if they kept it
/// from being reached.
pub fn show(sources: &Sources, stage: Stage, diagnostics: &mut Diagnostics) -> Option<Outline> {
    let files = sources.files().iter();
    if stage == Stage::Tokens {
        let dump = |file| {
            let mut tokens = lexer::tokenize(file, &mut Symbols::default());
            explain::lexical_errors(file, &mut tokens, diagnostics);
            let named =
                tokens.iter().map(|token| Token { kind: Bare(token.kind), span: token.span });
            dump_tokens(file, &named.collect::<Vec<_>>())
        };
        return Some(files.map(dump).collect());
    }
    let tree = crate::parse(sources, Extent::Fragment, diagnostics).ok()?;
    Some(match stage {
        Stage::Cst => (files.enumerate())
            .map(|(index, file)| {
                let own = tree.classes.iter().filter(|class| sources.index_of(class.span) == index);
                let tokens = lexer::tokenize(file, &mut Symbols::default());
                outline(&tree, None, own).with_tokens(file, &tokens)
            })
            .collect(),
        Stage::Ast => outline(&tree, None, tree.classes.iter()),
        _ => {
            let (program, _) = crate::check_tree(tree, Extent::Fragment, diagnostics);
            match stage {
                Stage::Symbols => symbols(&program),
                _ => outline(&program.tree, Some(&program), program.tree.classes.iter()),
            }
        }
    })
}

/// A token's kind without the id that it carries.
struct Bare(lexer::Kind);

impl std::fmt::Debug for Bare {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(format!("{:?}", self.0).split('(').next().unwrap_or_default())
    }
}

/// The class tree, each class with the features that it adds or overrides.
fn symbols(program: &Program) -> Outline {
    let (mut outline, mut path) = (Outline::default(), vec![]);
    for &class in &program.preorder {
        program.step_to(&mut path, class, || outline.close());
        let span = program.class_span(class).unwrap_or_default();
        outline.open(format!("class {}", program.class_name(class)), span);
        for attribute in program.classes[class].attributes.iter().map(|&id| &program.attributes[id])
        {
            let (name, ty) =
                (program.tree.text(attribute.name.name), program.type_name(attribute.ty));
            outline.leaf(format!("attribute {name} : {ty}"), attribute.name.span);
        }
        for &id in &program.classes[class].methods {
            let method = &program.methods[id];
            let kind = match method.body {
                Body::Basic(_) => "built-in method",
                _ if method.original == id => "method",
                _ => "override",
            };
            outline.leaf(format!("{kind} {}", program.signature(id)), method.name.span);
        }
    }
    outline
}

fn outline<'a>(
    tree: &Tree,
    typed: Option<&Program>,
    classes: impl Iterator<Item = &'a Class>,
) -> Outline {
    let mut writer = Writer { tree, typed, outline: Outline::default() };
    let span = Span { start: 0, end: u32::MAX };
    writer.node("program".into(), span, |writer| classes.for_each(|class| writer.class(class)));
    writer.outline
}

struct Writer<'a> {
    tree: &'a Tree,
    typed: Option<&'a Program>,
    outline: Outline,
}

impl Writer<'_> {
    fn node(&mut self, label: String, span: Span, children: impl FnOnce(&mut Self)) {
        self.outline.open(label, span);
        with_stack(|| children(self));
        self.outline.close();
    }

    fn class(&mut self, class: &Class) {
        let tree = self.tree;
        let label = format!(
            "class {} inherits {}",
            tree.text(class.name.name),
            tree.text(class.parent.name)
        );
        self.node(label, class.span, |writer| {
            for feature in &class.features {
                match feature {
                    Feature::Attribute(source) => {
                        writer.declaration("attribute", source.declared, source.init)
                    }
                    Feature::Method(method) => {
                        let (name, result) =
                            (tree.text(method.name.name), tree.text(method.result.name));
                        let span = method.name.span.to(tree[method.body].span);
                        writer.node(format!("method {name} : {result}"), span, |writer| {
                            for &formal in &method.formals {
                                writer.declaration("formal", tree[formal], None);
                            }
                            writer.expr(method.body);
                        });
                    }
                }
            }
        });
    }

    fn declaration(
        &mut self,
        kind: &str,
        Declaration { name, ty }: Declaration,
        child: Option<ExprId>,
    ) {
        let label = format!("{kind} {} : {}", self.tree.text(name.name), self.tree.text(ty.name));
        let span = name.span.to(child.map_or(ty.span, |child| self.tree[child].span));
        self.node(label, span, |writer| writer.exprs(child));
    }

    fn exprs(&mut self, list: impl IntoIterator<Item = ExprId>) {
        list.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, id: ExprId) {
        let (tree, mut label) = (self.tree, self.label(id));
        if let Some(program) = self.typed {
            label = format!("{label} : {}", program.type_name(program.types[id]));
        }
        self.node(label, tree[id].span, |writer| match tree[id].kind {
            ExprKind::Assign(_, operand) | ExprKind::Unary(_, operand) => writer.expr(operand),
            ExprKind::Binary(_, a, b) | ExprKind::While { test: a, body: b } => {
                writer.exprs([a, b])
            }
            ExprKind::If { test, then, otherwise } => writer.exprs([test, then, otherwise]),
            ExprKind::Block(ref items) => writer.exprs(items.iter().copied()),
            ExprKind::Dispatch(ref dispatch) => {
                writer.expr(dispatch.receiver);
                writer.exprs(dispatch.args.iter().copied());
            }
            ExprKind::Let { variable, init, body } => {
                writer.declaration("variable", tree[variable], init);
                writer.expr(body);
            }
            ExprKind::Case { subject, ref branches } => {
                writer.expr(subject);
                for branch in branches {
                    writer.declaration("branch", tree[branch.variable], Some(branch.body));
                }
            }
            _ => {}
        });
    }

    fn label(&self, id: ExprId) -> String {
        let tree = self.tree;
        match tree[id].kind {
            ExprKind::Int(digits) => format!("int {}", tree.text(digits)),
            ExprKind::Bool(value) => format!("bool {value}"),
            ExprKind::String(text) => {
                format!("string \"{}\"", tree.symbols.strings[text].escape_ascii())
            }
            ExprKind::Variable(name) => format!("name {}", tree.text(name)),
            ExprKind::Assign(name, _) => format!("assign {}", tree.text(name)),
            ExprKind::New(class) => format!("new {}", tree.text(class.name)),
            ExprKind::Unary(op, _) => op.symbol().into(),
            ExprKind::Binary(op, ..) => op.symbol().into(),
            ExprKind::Dispatch(ref dispatch) => {
                let class = dispatch.class.map(|class| format!("@{}.", tree.text(class.name)));
                format!("dispatch {}{}", class.unwrap_or_default(), tree.text(dispatch.method.name))
            }
            ExprKind::If { .. } => "if".into(),
            ExprKind::While { .. } => "while".into(),
            ExprKind::Block(_) => "block".into(),
            ExprKind::Let { .. } => "let".into(),
            ExprKind::Case { .. } => "case".into(),
        }
    }
}
