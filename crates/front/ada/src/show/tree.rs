//! The syntax tree as an outline.

use lectern_source::{Ident, Outline, SourceFile, Span, with_stack};

use crate::ast::*;
use crate::check::Checked;
use crate::typed::{self, TypeId};

struct Printer<'a> {
    tree: &'a Tree,
    file: &'a SourceFile,
    /// With this, each expression shows its type and what it was resolved to.
    checked: Option<&'a Checked>,
    outline: Outline,
}

pub(crate) fn tree(tree: &Tree, file: &SourceFile, checked: Option<&Checked>) -> Outline {
    let mut printer = Printer { tree, file, checked, outline: Outline::default() };
    printer.node("program", file.whole(), |this| this.block(&tree.root));
    printer.outline
}

impl Printer<'_> {
    fn node(&mut self, label: impl Into<String>, span: Span, children: impl FnOnce(&mut Self)) {
        self.outline.open(label, span);
        with_stack(|| children(self));
        self.outline.close();
    }

    fn text(&self, span: Span) -> String {
        self.file.spell(span).into_owned()
    }

    /// A label followed by the names that the construct declares.
    fn named<'n>(&self, label: &str, names: impl IntoIterator<Item = &'n Ident>) -> String {
        let names: Vec<String> = names.into_iter().map(|name| self.text(name.span)).collect();
        format!("{label} {}", names.join(", ")).trim_end().to_owned()
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ExprId>) {
        exprs.into_iter().for_each(|&expr| self.expr(expr));
    }

    fn block(&mut self, block: &Block) {
        self.decls(&block.decls);
        self.stmts(&block.stmts);
        self.arms("handler", &block.handlers);
    }

    fn decls(&mut self, decls: &[DeclId]) {
        decls.iter().for_each(|&decl| self.decl(decl));
    }

    fn decl(&mut self, id: DeclId) {
        let Decl { kind, span } = &self.tree.decls[id];
        let mut plain = |label, names: &[Ident], exprs: &[ExprId]| {
            self.node(self.named(label, names), *span, |this| this.exprs(exprs))
        };
        match kind {
            DeclKind::Error(names) => plain("error", names, &[]),
            DeclKind::Numbers(names, value) => plain("number", names, &[*value]),
            DeclKind::Exceptions(names) => plain("exception", names, &[]),
            DeclKind::Renaming { name, mark, object } => {
                plain("renaming", &[*name], &[*mark, *object])
            }
            DeclKind::Subtype(name, indication) => plain("subtype", &[*name], &[*indication]),
            DeclKind::PackageRenaming(name, renamed) => {
                plain("package renaming", &[*name], &[*renamed])
            }
            DeclKind::With(units) => plain("with", &[], units),
            DeclKind::Use(packages) => plain("use", &[], packages),
            DeclKind::Objects { objects, is_constant } => self.objects(
                if *is_constant { "constant" } else { "variable" },
                objects,
                Some(*span),
            ),
            DeclKind::Type(name, definition) => {
                self.node(self.named("type", [name]), *span, |this| this.definition(*definition))
            }
            DeclKind::Subprogram(heading, body) => {
                let label = if heading.result.is_some() { "function" } else { "procedure" };
                self.node(self.named(label, [&heading.name]), *span, |this| {
                    for (mode, objects) in &heading.formals {
                        this.objects(&format!("{} parameter", mode.text()), objects, None);
                    }
                    this.exprs(&heading.result);
                    body.iter().for_each(|body| this.block(body));
                });
            }
            DeclKind::Package(package) => {
                let label = if package.visible.is_some() { "package" } else { "package body" };
                self.node(self.named(label, [&package.name]), *span, |this| {
                    this.decls(package.visible.as_deref().unwrap_or_default());
                    if let Some((first, last)) = package.private.first().zip(package.private.last())
                    {
                        let span = this.tree.decls[*first].span.to(this.tree.decls[*last].span);
                        this.node("private", span, |this| this.decls(&package.private));
                    }
                    package.body.iter().for_each(|body| this.block(body));
                });
            }
        }
    }

    fn objects(&mut self, label: &str, objects: &Objects, span: Option<Span>) {
        let last = objects.value.map_or(self.tree.definitions[objects.definition].span, |value| {
            self.tree.exprs[value].span
        });
        self.node(
            self.named(label, &objects.names),
            span.unwrap_or(objects.names[0].span.to(last)),
            |this| {
                this.definition(objects.definition);
                this.exprs(&objects.value);
            },
        );
    }

    fn definition(&mut self, id: DefinitionId) {
        let Definition { kind, span } = &self.tree.definitions[id];
        let mut plain = |label: &str, exprs: &[&ExprId]| {
            self.node(label, *span, |this| this.exprs(exprs.iter().copied()))
        };
        match kind {
            DefinitionKind::Integer(range) => plain("integer type", &[range]),
            DefinitionKind::Float { digits, range } => {
                plain("float type", &[digits].into_iter().chain(range).collect::<Vec<_>>())
            }
            DefinitionKind::Derived(parent) => plain("derived type", &[parent]),
            DefinitionKind::Access(designated) => plain("access", &[designated]),
            DefinitionKind::Private => plain("private", &[]),
            DefinitionKind::Incomplete => plain("incomplete", &[]),
            DefinitionKind::Subtype(indication) => self.expr(*indication),
            DefinitionKind::Enumeration(literals) => {
                self.outline.leaf(self.named("enumeration", literals), *span)
            }
            DefinitionKind::Array { indices, component } => self.node("array", *span, |this| {
                this.exprs(indices);
                this.definition(*component);
            }),
            DefinitionKind::Record(components) => {
                self.node("record", *span, |this| this.components(components))
            }
        }
    }

    fn components(&mut self, components: &Components) {
        components.fields.iter().for_each(|field| self.objects("component", field, None));
        let Some(VariantPart { tag, mark, arms }) = components.variant.as_deref() else { return };
        self.node(self.named("tag", [tag]), tag.span.to(self.tree.exprs[*mark].span), |this| {
            this.expr(*mark)
        });
        for (choice, components) in arms {
            self.node("variant", self.tree.exprs[*choice].span, |this| {
                this.expr(*choice);
                this.components(components);
            });
        }
    }

    fn stmts(&mut self, stmts: &[StmtId]) {
        stmts.iter().for_each(|&stmt| self.stmt(stmt));
    }

    /// A node around some statements and the expression before them, if it has either.
    fn branch(&mut self, label: &str, condition: Option<ExprId>, body: &[StmtId]) {
        let spans = condition.map(|condition| self.tree.exprs[condition].span).into_iter();
        if let Some(span) =
            spans.chain(body.iter().map(|&stmt| self.tree.stmts[stmt].span)).reduce(Span::to)
        {
            self.node(label, span, |this| {
                this.exprs(&condition);
                this.stmts(body);
            });
        }
    }

    fn arms(&mut self, label: &str, arms: &[Arm]) {
        for Arm { choices, body, span } in arms {
            self.node(label, *span, |this| {
                this.exprs(choices);
                this.stmts(body);
            });
        }
    }

    fn stmt(&mut self, id: StmtId) {
        let Stmt { kind, span } = &self.tree.stmts[id];
        let mut plain = |label: &str, exprs: &[Option<ExprId>]| {
            self.node(label, *span, |this| this.exprs(exprs.iter().flatten()))
        };
        match *kind {
            StmtKind::Error => plain("error", &[]),
            StmtKind::Null => plain("null", &[]),
            StmtKind::Assign(target, value) => plain("assign", &[Some(target), Some(value)]),
            StmtKind::Exit { label, condition } => plain("exit", &[label, condition]),
            StmtKind::Return(value) => plain("return", &[value]),
            StmtKind::Raise(exception) => plain("raise", &[exception]),
            StmtKind::Goto(label) => plain("goto", &[Some(label)]),
            StmtKind::Calls(ref calls) => self.node("call", *span, |this| this.exprs(calls)),
            StmtKind::Label(ref label) => self.outline.leaf(self.named("label", [label]), *span),
            StmtKind::If { ref arms, ref otherwise } => self.node("if", *span, |this| {
                arms.iter()
                    .for_each(|(condition, body)| this.branch("branch", Some(*condition), body));
                this.branch("else", None, otherwise);
            }),
            StmtKind::Case(selector, ref arms) => self.node("case", *span, |this| {
                this.expr(selector);
                this.arms("when", arms);
            }),
            StmtKind::Loop { ref label, ref scheme, ref body } => {
                let (kind, head) = match scheme {
                    Scheme::Forever => ("loop".to_owned(), None),
                    Scheme::While(condition) => ("while".to_owned(), Some(condition)),
                    Scheme::For { variable, is_reverse, range } => (
                        self.named("for", [variable]) + if *is_reverse { " reverse" } else { "" },
                        Some(range),
                    ),
                };
                let label = label.map_or(String::new(), |label| self.text(label.span) + ": ");
                self.node(label + &kind, *span, |this| {
                    this.exprs(head);
                    this.stmts(body);
                });
            }
            StmtKind::Block(ref label, ref block) => {
                self.node(self.named("block", label), *span, |this| this.block(block))
            }
        }
    }

    fn expr(&mut self, id: ExprId) {
        let Expr { kind, span } = &self.tree.exprs[id];
        let (label, operands, associations): (String, Vec<ExprId>, &[Association]) = match *kind {
            ExprKind::Error => ("error".into(), vec![], &[]),
            ExprKind::Select(prefix, name) => (self.named("select", [&name]), vec![prefix], &[]),
            ExprKind::Dereference(prefix) => ("all".into(), vec![prefix], &[]),
            ExprKind::Apply(prefix, ref arguments) => ("apply".into(), vec![prefix], arguments),
            ExprKind::Attribute(prefix, name) => {
                (self.named("attribute", [&name]), vec![prefix], &[])
            }
            ExprKind::Qualified(mark, operand) => ("qualified".into(), vec![mark, operand], &[]),
            ExprKind::Aggregate(ref associations) => ("aggregate".into(), vec![], associations),
            ExprKind::Parenthesized(inner) => ("parentheses".into(), vec![inner], &[]),
            ExprKind::Unary(op, operand) => (op.text().into(), vec![operand], &[]),
            ExprKind::Binary(op, left, right) => (op.text().into(), vec![left, right], &[]),
            ExprKind::Membership { value, range, is_negated } => {
                (if is_negated { "not in" } else { "in" }.into(), vec![value, range], &[])
            }
            ExprKind::Allocator(subject) => ("new".into(), vec![subject], &[]),
            ExprKind::Range(low, high) => ("..".into(), vec![low, high], &[]),
            ExprKind::Constrained(mark, range) => ("range".into(), vec![mark, range], &[]),
            ExprKind::Unbounded(mark) => ("range <>".into(), vec![mark], &[]),
            _ => (self.text(*span), vec![], &[]),
        };
        self.node(label + &self.meaning(id).unwrap_or_default(), *span, |this| {
            this.exprs(&operands);
            for Association { choices, value } in associations {
                match choices.first() {
                    Some(&first) => {
                        let span = this.tree.exprs[first].span.to(this.tree.exprs[*value].span);
                        this.node("=>", span, |this| this.exprs(choices.iter().chain([value])));
                    }
                    None => this.expr(*value),
                }
            }
        });
    }

    /// An expression's type, with its value if it is static and its callee if it is a call.
    fn meaning(&self, id: ExprId) -> Option<String> {
        let Checked { program, resolved, .. } = self.checked?;
        let typed::Expr { kind, ty, .. } = &program.exprs[resolved[id].expand()?];
        let mut text = if *ty == TypeId::VOID {
            String::new()
        } else {
            format!(" : {}", program.types[*ty].name)
        };
        match kind {
            typed::ExprKind::Static(value) => {
                text += &format!(" = {}", program.types.spell_value(*ty, value))
            }
            typed::ExprKind::Call(callee, _) => {
                text += &format!(
                    ", calls {}{}",
                    program.subprograms[*callee].name,
                    program.profile(*callee)
                )
            }
            _ => {}
        }
        Some(text)
    }
}
