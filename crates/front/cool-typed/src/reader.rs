//! Reads a dumped tree, one item a line. Indentation means nothing.

use std::iter::Peekable;

use lectern_cool::ast::{
    Attribute, Binary, Branch, Class, Declaration, Dispatch, Expr, ExprId, ExprKind, Feature,
    Method, Tree, Unary, VariableId,
};
use lectern_source::{Diagnostic, Ident, SourceFile, Span, with_stack};

use crate::{Marks, lines, unquote};

/// The type of every expression before the semantic phase.
pub const NO_TYPE: &str = "_no_type";

/// In the order of the operators' declaration.
pub const UNARY_TAGS: [(Unary, &str); 3] =
    [(Unary::Negate, "_neg"), (Unary::Not, "_comp"), (Unary::IsVoid, "_isvoid")];
pub const BINARY_TAGS: [(Binary, &str); 7] = [
    (Binary::Add, "_plus"),
    (Binary::Subtract, "_sub"),
    (Binary::Multiply, "_mul"),
    (Binary::Divide, "_divide"),
    (Binary::Less, "_lt"),
    (Binary::LessEqual, "_leq"),
    (Binary::Equal, "_eq"),
];

/// A tree whose spans lie in the dump that it was read from.
#[derive(Default)]
pub struct Dump {
    pub tree: Tree,
    pub marks: Marks,
    /// The type that the dump gives each expression.
    pub types: Vec<(ExprId, Ident)>,
}

/// Adds the classes in a file to `dump`, or gives the first fault.
pub fn read_tree(file: &SourceFile, dump: &mut Dump) -> Result<(), Diagnostic> {
    let mut reader = Reader { lines: lines(file).peekable(), previous: file.span(0..0), dump };
    reader.program().map_err(|wanted| match reader.lines.peek() {
        Some(&(text, span)) => {
            let start = text[..text.len().min(40)].escape_ascii();
            Diagnostic::error(span, format!("expected {wanted}, found `{start}`"))
        }
        None => Diagnostic::error(reader.previous, format!("expected {wanted}, but the tree ends")),
    })
}

/// The error is what was wanted in place of the next line.
type Read<T> = Result<T, &'static str>;

struct Reader<'a, Lines: Iterator> {
    lines: Peekable<Lines>,
    previous: Span,
    dump: &'a mut Dump,
}

impl<'a, Lines: Iterator<Item = (&'a [u8], Span)>> Reader<'_, Lines> {
    fn program(&mut self) -> Read<()> {
        self.node(&["_program"], "`_program`")?;
        loop {
            let class = self.class()?;
            self.dump.tree.classes.push(class);
            if self.lines.peek().is_none() {
                return Ok(());
            }
        }
    }

    fn class(&mut self) -> Read<Class> {
        self.node(&["_class"], "`_class`")?;
        let span = self.previous;
        let (name, parent) = (self.type_name()?, self.type_name()?);
        let file = self.take("a quoted file name", unquote)?;
        self.dump.marks.enter_file(&file);
        self.dump.marks.move_last_to_current_file();
        Ok(Class { name, parent, features: self.parenthesized(Self::feature)?, span })
    }

    fn feature(&mut self) -> Read<Feature> {
        if self.node(&["_attr", "_method"], "`_attr` or `_method`")? == "_attr" {
            let (declared, init) = (self.declaration()?, self.initializer()?);
            return Ok(Feature::Attribute(Attribute { declared, init }));
        }
        let name = self.object_name()?;
        let formals = self.nodes(|reader| {
            reader.node(&["_formal"], "`_formal`")?;
            reader.variable()
        })?;
        Ok(Feature::Method(Method { name, formals, result: self.type_name()?, body: self.expr()? }))
    }

    fn declaration(&mut self) -> Read<Declaration> {
        Ok(Declaration { name: self.object_name()?, ty: self.type_name()? })
    }

    fn variable(&mut self) -> Read<VariableId> {
        let declaration = self.declaration()?;
        Ok(self.dump.tree.variables.push(declaration))
    }

    fn initializer(&mut self) -> Read<Option<ExprId>> {
        self.mark()?;
        match self.exactly("_no_expr", "") {
            Ok(()) => self.annotation().map(|_| None),
            Err(_) => self.marked_expr().map(Some),
        }
    }

    fn expr(&mut self) -> Read<ExprId> {
        self.mark()?;
        self.marked_expr()
    }

    fn marked_expr(&mut self) -> Read<ExprId> {
        let tag = self.take("the tag of an expression", |text| {
            let operators =
                UNARY_TAGS.iter().map(|row| row.1).chain(BINARY_TAGS.iter().map(|row| row.1));
            OTHER_TAGS.into_iter().chain(operators).find(|tag| tag.as_bytes() == text)
        })?;
        let anchor = self.previous;
        let kind = with_stack(|| self.fields(tag))?;
        let expr = self.dump.tree.exprs.push(Expr { kind, span: anchor, anchor });
        let ty = self.annotation()?;
        self.dump.types.push((expr, ty));
        Ok(expr)
    }

    fn fields(&mut self, tag: &str) -> Read<ExprKind> {
        Ok(match tag {
            "_int" => {
                ExprKind::Int(self.word("digits", |text| text.iter().all(u8::is_ascii_digit))?.name)
            }
            "_bool" => {
                let read = |text: &[u8]| matches!(text, b"0" | b"1").then(|| text == b"1");
                ExprKind::Bool(self.take("`0` or `1`", read)?)
            }
            "_string" => {
                let bytes = self.take("a quoted string", unquote)?;
                ExprKind::String(self.dump.tree.symbols.strings.push(bytes))
            }
            "_object" => ExprKind::Variable(self.object_name()?.name),
            "_assign" => ExprKind::Assign(self.object_name()?.name, self.expr()?),
            "_new" => ExprKind::New(self.type_name()?),
            "_dispatch" | "_static_dispatch" => ExprKind::Dispatch(Box::new(Dispatch {
                receiver: self.expr()?,
                class: (tag == "_static_dispatch").then(|| self.type_name()).transpose()?,
                method: self.object_name()?,
                args: self.parenthesized(Self::expr)?,
            })),
            "_cond" => {
                ExprKind::If { test: self.expr()?, then: self.expr()?, otherwise: self.expr()? }
            }
            "_loop" => ExprKind::While { test: self.expr()?, body: self.expr()? },
            "_block" => ExprKind::Block(self.some_nodes(Self::expr)?),
            "_let" => ExprKind::Let {
                variable: self.variable()?,
                init: self.initializer()?,
                body: self.expr()?,
            },
            "_typcase" => {
                ExprKind::Case { subject: self.expr()?, branches: self.some_nodes(Self::branch)? }
            }
            _ => match (operator(&UNARY_TAGS, tag), operator(&BINARY_TAGS, tag)) {
                (Some(op), _) => ExprKind::Unary(op, self.expr()?),
                (_, Some(op)) => ExprKind::Binary(op, self.expr()?, self.expr()?),
                _ => unreachable!("the tag is one of an expression"),
            },
        })
    }

    fn branch(&mut self) -> Read<Branch> {
        self.node(&["_branch"], "`_branch`")?;
        Ok(Branch { variable: self.variable()?, body: self.expr()? })
    }

    // Lists.

    fn nodes<T>(&mut self, node: impl Fn(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut nodes = vec![];
        while self.lines.peek().is_some_and(|(text, _)| text.starts_with(b"#")) {
            nodes.push(node(self)?);
        }
        Ok(nodes)
    }

    fn some_nodes<T>(&mut self, node: impl Fn(&mut Self) -> Read<T>) -> Read<Box<[T]>> {
        let first = node(self)?;
        Ok([first].into_iter().chain(self.nodes(node)?).collect())
    }

    fn parenthesized<T>(&mut self, node: impl Fn(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        self.exactly("(", "`(`")?;
        let nodes = self.nodes(node)?;
        self.exactly(")", "`)`").map(|()| nodes)
    }

    // Single lines.

    fn take<T>(
        &mut self,
        wanted: &'static str,
        read: impl FnOnce(&'a [u8]) -> Option<T>,
    ) -> Read<T> {
        let &(text, span) = self.lines.peek().ok_or(wanted)?;
        let item = read(text).ok_or(wanted)?;
        self.previous = span;
        self.lines.next();
        Ok(item)
    }

    fn exactly(&mut self, line: &str, wanted: &'static str) -> Read<()> {
        self.take(wanted, |text| (text == line.as_bytes()).then_some(()))
    }

    fn mark(&mut self) -> Read<()> {
        let marks = &mut self.dump.marks;
        let (_, span) =
            (self.lines.next_if(|&(text, span)| marks.add(text, span))).ok_or("`#LINE`")?;
        self.previous = span;
        Ok(())
    }

    fn node(&mut self, tags: &[&'static str], wanted: &'static str) -> Read<&'static str> {
        self.mark()?;
        self.take(wanted, |text| tags.iter().copied().find(|tag| tag.as_bytes() == text))
    }

    fn word(&mut self, wanted: &'static str, fits: impl FnOnce(&[u8]) -> bool) -> Read<Ident> {
        let text = self.take(wanted, |text| as_word(text).filter(|_| fits(text)))?;
        Ok(Ident { name: self.dump.tree.symbols.name(text), span: self.previous })
    }

    fn type_name(&mut self) -> Read<Ident> {
        self.word("a type name", |text| text[0].is_ascii_uppercase())
    }

    fn object_name(&mut self) -> Read<Ident> {
        self.word("a name", |text| text[0].is_ascii_lowercase())
    }

    fn annotation(&mut self) -> Read<Ident> {
        let text = self.take("`: TYPE`", |text| as_word(text.strip_prefix(b":")?.trim_ascii()))?;
        Ok(Ident { name: self.dump.tree.symbols.name(text), span: self.previous })
    }
}

#[rustfmt::skip]
const OTHER_TAGS: [&str; 13] = [
    "_object", "_dispatch", "_int", "_string", "_bool", "_assign", "_new", "_static_dispatch",
    "_cond", "_loop", "_block", "_let", "_typcase",
];

fn operator<Op: Copy>(tags: &[(Op, &str)], tag: &str) -> Option<Op> {
    tags.iter().find(|row| row.1 == tag).map(|row| row.0)
}

fn as_word(text: &[u8]) -> Option<&str> {
    let is_word =
        !text.is_empty() && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    str::from_utf8(text).ok().filter(|_| is_word)
}
