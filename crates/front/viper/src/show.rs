//! The tree and the symbol table as outlines.

use std::fmt::Display;

use lectern_source::{Outline, SourceFile, Span, with_stack};

use crate::ast::{
    Block, Expr, ExprId, ExprKind, Function, Stmt, StmtId, StmtKind, Tree, VarId, Variable,
};
use crate::check::Checked;

#[derive(Clone, Copy)]
pub(crate) enum Detail<'a> {
    /// Nodes bear the grammar's names, and the tokens that are added later say the rest.
    Concrete,
    Abstract,
    Typed(&'a Checked),
}

pub(crate) fn tree(tree: &Tree, file: &SourceFile, detail: Detail) -> Outline {
    let mut printer = Printer { tree, file, detail, outline: Outline::default() };
    printer.outline.open("program", file.whole());
    let mut bare = tree.bare.iter().copied().peekable();
    for function in tree.functions.values() {
        while let Some(statement) = bare.next_if(|&it| tree.statements[it].span < function.span) {
            printer.statement(statement);
        }
        printer.function(function);
    }
    bare.for_each(|statement| printer.statement(statement));
    printer.outline
}

struct Printer<'a> {
    tree: &'a Tree,
    file: &'a SourceFile,
    detail: Detail<'a>,
    outline: Outline,
}

impl Printer<'_> {
    /// A node's kind, with its particulars unless tokens will show them.
    fn label(&self, kind: &str, particulars: impl Display) -> String {
        match self.detail {
            Detail::Concrete => kind.to_owned(),
            _ => format!("{kind} {particulars}"),
        }
    }

    fn node(&mut self, label: impl Into<String>, span: Span, children: impl FnOnce(&mut Self)) {
        self.outline.open(label, span);
        with_stack(|| children(self));
        self.outline.close();
    }

    fn variable_label(&self, kind: &str, variable: VarId) -> String {
        let Variable { ident, ty, .. } = self.tree.variables[variable];
        self.label(kind, format_args!("{}: {ty}", self.tree.name(ident.name)))
    }

    fn function(&mut self, Function { ident, params, result, body, span }: &Function) {
        let label =
            self.label("function", format_args!("{}: {result}", self.tree.name(ident.name)));
        self.node(label, *span, |this| {
            for &param in params {
                let label = this.variable_label("parameter", param);
                this.outline.leaf(label, this.tree.variables[param].span);
            }
            this.block(body);
        });
    }

    fn block(&mut self, Block { statements, span }: &Block) {
        self.node("block", *span, |this| statements.iter().for_each(|&it| this.statement(it)));
    }

    fn statement(&mut self, id: StmtId) {
        let Stmt { ref kind, span } = self.tree.statements[id];
        let (label, expr) = match *kind {
            StmtKind::Error => return self.outline.leaf("error", span),
            StmtKind::Expr(expr) => ("expression-statement".into(), expr),
            StmtKind::Declaration(it, value) => (self.variable_label("declaration", it), value),
            StmtKind::If(condition, ..) => ("if".into(), condition),
            StmtKind::While(condition, _) => ("while".into(), condition),
            StmtKind::Return(value) => ("return".into(), value),
        };
        self.node(label, span, |this| {
            this.expr(expr);
            blocks(kind).for_each(|(_, block)| this.block(block));
        });
    }

    fn expr(&mut self, id: ExprId) {
        let Expr { ref kind, span, anchor } = self.tree.exprs[id];
        let token = self.file.spell(anchor);
        let (mut label, children): (String, &[ExprId]) = match *kind {
            ExprKind::Error => ("error".into(), &[]),
            // The argument that `print()` is given has no token.
            ExprKind::Text(_) if token.is_empty() => match self.detail {
                Detail::Concrete => return,
                _ => ("literal ''".into(), &[]),
            },
            ExprKind::Integer(_) | ExprKind::Boolean(_) | ExprKind::Text(_) => {
                (self.label("literal", token.replace('\r', "").replace('\n', "n")), &[])
            }
            ExprKind::Variable(_) => (self.label("name", token), &[]),
            ExprKind::Assign(_, value) => (self.label("assignment", token), &[value]),
            ExprKind::Not(operand) => (self.label("unary", token), &[operand]),
            ExprKind::Binary(_, left, right) => (self.label("binary", token), &[left, right]),
            ExprKind::Call(_, ref args) => (self.label("call", token), args),
        };
        if let Detail::Typed(checked) = self.detail {
            label = format!("{label} : {}", checked.types[id]);
        }
        self.node(label, span, |this| children.iter().for_each(|&child| this.expr(child)));
    }
}

/// A statement's blocks, each with the keyword that opens it.
fn blocks(statement: &StmtKind) -> impl Iterator<Item = (&'static str, &Block)> {
    let blocks = match statement {
        StmtKind::If(_, then, otherwise) => [Some(("if", then)), Some(("else", otherwise))],
        StmtKind::While(_, body) => [Some(("while", body)), None],
        _ => [None, None],
    };
    blocks.into_iter().flatten()
}

/// Every scope, with what it declares.
pub(crate) fn symbols(tree: &Tree, file: &SourceFile) -> Outline {
    let mut printer = Printer { tree, file, detail: Detail::Abstract, outline: Outline::default() };
    printer.outline.open("file scope (line 1)", file.whole());
    for Function { ident, params, result, body, span } in tree.functions.values() {
        let types: Vec<_> = params.iter().map(|&it| tree.variables[it].ty.to_string()).collect();
        let (name, types) = (tree.name(ident.name), types.join(", "));
        printer.symbol(format_args!("{name} : function ({types}) -> {result}"), ident.span);
        printer.scope("function", *span, params, &body.statements);
    }
    if let Some(&first) = tree.bare.first() {
        printer.scope("fragment", tree.statements[first].span, &[], &tree.bare);
    }
    printer.outline
}

impl Printer<'_> {
    fn scope(&mut self, kind: &str, span: Span, params: &[VarId], statements: &[StmtId]) {
        let label = format!("{kind} scope (line {})", self.file.locate(span).line);
        self.node(label, span, |this| {
            params.iter().for_each(|&param| this.variable_symbol(param));
            for &statement in statements {
                let statement = &this.tree.statements[statement].kind;
                if let StmtKind::Declaration(variable, _) = *statement {
                    this.variable_symbol(variable);
                }
                for (keyword, block) in blocks(statement) {
                    this.scope(keyword, block.span, &[], &block.statements);
                }
            }
        });
    }

    fn variable_symbol(&mut self, variable: VarId) {
        let Variable { ident, ty, .. } = self.tree.variables[variable];
        self.symbol(format!("{} : {ty}", self.tree.name(ident.name)), ident.span);
    }

    fn symbol(&mut self, text: impl Display, span: Span) {
        self.outline.leaf(format!("{text} (line {})", self.file.locate(span).line), span);
    }
}
