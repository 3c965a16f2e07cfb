//! Writes the tree that the parser and the semantic phase print.

use std::fmt::{Display, Write};

use lectern_cool::ast::{Class, Declaration, ExprId, ExprKind, Feature, Tree};
use lectern_cool::program::Program;
use lectern_cool_typed::{BINARY_TAGS, Marks, NO_TYPE, UNARY_TAGS};
use lectern_source::{Name, Span, with_stack};

use super::tokens::quote;

const DEEPEST_INDENT: usize = 80;

/// With a checked program, the tree has its types.
pub(super) fn write(tree: &Tree, marks: &Marks, typed: Option<&Program>) -> String {
    let mut writer = Writer { tree, marks, typed, indent: 0, text: String::new() };
    let start = tree.classes.first().map_or(Span::default(), |first| first.span);
    writer.node("_program", start, |writer| {
        tree.classes.iter().for_each(|class| writer.class(class))
    });
    writer.text
}

struct Writer<'a> {
    tree: &'a Tree,
    marks: &'a Marks,
    typed: Option<&'a Program>,
    indent: usize,
    text: String,
}

impl Writer<'_> {
    fn line(&mut self, item: impl Display) {
        self.text.extend(std::iter::repeat_n(' ', self.indent.min(DEEPEST_INDENT)));
        writeln!(self.text, "{item}").expect("a string takes any text");
    }

    fn name(&mut self, name: Name) {
        self.line(self.tree.text(name));
    }

    fn node(&mut self, tag: &str, anchor: Span, fields: impl FnOnce(&mut Self)) {
        self.line(format_args!("#{}", self.marks.line(anchor)));
        self.line(tag);
        self.indent += 2;
        with_stack(|| fields(self));
        self.indent -= 2;
    }

    fn class(&mut self, class: &Class) {
        self.node("_class", class.span, |writer| {
            writer.name(class.name.name);
            writer.name(class.parent.name);
            writer.line(quote(writer.marks.file_name(class.span).as_bytes()));
            writer.line("(");
            class.features.iter().for_each(|feature| writer.feature(feature));
            writer.line(")");
        });
    }

    fn feature(&mut self, feature: &Feature) {
        match feature {
            Feature::Attribute(attribute) => {
                self.declaring("_attr", attribute.declared, |writer| {
                    writer.initializer(attribute.init)
                });
            }
            Feature::Method(method) => self.node("_method", method.name.span, |writer| {
                writer.name(method.name.name);
                for &formal in &method.formals {
                    writer.declaring("_formal", writer.tree[formal], |_| {});
                }
                writer.name(method.result.name);
                writer.expr(method.body);
            }),
        }
    }

    /// A node whose first fields are a name and a type.
    fn declaring(&mut self, tag: &str, declared: Declaration, rest: impl FnOnce(&mut Self)) {
        self.node(tag, declared.name.span, |writer| {
            writer.name(declared.name.name);
            writer.name(declared.ty.name);
            rest(writer);
        });
    }

    fn initializer(&mut self, init: Option<ExprId>) {
        match init {
            Some(init) => self.expr(init),
            None => {
                ["#0", "_no_expr", &format!(": {NO_TYPE}")].iter().for_each(|line| self.line(line))
            }
        }
    }

    /// An expression whose fields are a line of text, if any, and then expressions.
    fn plain(&mut self, tag: &str, id: ExprId, first: Option<&str>, operands: &[ExprId]) {
        self.node(tag, self.tree[id].anchor, |writer| {
            first.into_iter().for_each(|first| writer.line(first));
            operands.iter().for_each(|&operand| writer.expr(operand));
        });
    }

    fn expr(&mut self, id: ExprId) {
        let (tree, anchor) = (self.tree, self.tree[id].anchor);
        let text = |name| Some(tree.text(name));
        match tree[id].kind {
            ExprKind::Int(digits) => self.plain("_int", id, text(digits), &[]),
            ExprKind::Bool(value) => {
                self.plain("_bool", id, Some(if value { "1" } else { "0" }), &[])
            }
            ExprKind::String(bytes) => {
                self.plain("_string", id, Some(&quote(&tree.symbols.strings[bytes])), &[]);
            }
            ExprKind::Variable(name) => self.plain("_object", id, text(name), &[]),
            ExprKind::Assign(name, value) => self.plain("_assign", id, text(name), &[value]),
            ExprKind::New(class) => self.plain("_new", id, text(class.name), &[]),
            ExprKind::Unary(op, operand) => {
                self.plain(UNARY_TAGS[op as usize].1, id, None, &[operand])
            }
            ExprKind::Binary(op, a, b) => self.plain(BINARY_TAGS[op as usize].1, id, None, &[a, b]),
            ExprKind::If { test, then, otherwise } => {
                self.plain("_cond", id, None, &[test, then, otherwise])
            }
            ExprKind::While { test, body } => self.plain("_loop", id, None, &[test, body]),
            ExprKind::Block(ref items) => self.plain("_block", id, None, items),
            ExprKind::Let { variable, init, body } => {
                self.declaring("_let", tree[variable], |writer| {
                    writer.initializer(init);
                    writer.expr(body);
                })
            }
            ExprKind::Case { subject, ref branches } => self.node("_typcase", anchor, |writer| {
                writer.expr(subject);
                for branch in branches {
                    writer.declaring("_branch", tree[branch.variable], |writer| {
                        writer.expr(branch.body)
                    });
                }
            }),
            ExprKind::Dispatch(ref dispatch) => {
                let tag = if dispatch.class.is_some() { "_static_dispatch" } else { "_dispatch" };
                self.node(tag, anchor, |writer| {
                    writer.expr(dispatch.receiver);
                    dispatch.class.iter().for_each(|class| writer.name(class.name));
                    writer.name(dispatch.method.name);
                    writer.line("(");
                    dispatch.args.iter().for_each(|&arg| writer.expr(arg));
                    writer.line(")");
                });
            }
        }
        let ty = self.typed.map_or(NO_TYPE, |program| program.type_name(program.types[id]));
        self.line(format_args!(": {ty}"));
    }
}
