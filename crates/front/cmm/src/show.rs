//! The tree and the symbol table as outlines.

use cranelift_entity::EntityList;
use lectern_source::{Outline, SourceFile, with_stack};

use crate::ast::{
    ExprId, ExprKind, FunctionId, Stmt, StmtId, StmtKind, Tree, TypeName, TypeSpec, VarId,
};
use crate::check::{Checked, Entity, ScopeEvent};
use crate::types::{Ty, Types};

#[derive(Clone, Copy)]
pub(crate) enum Detail<'a> {
    /// Nodes bear the grammar's names, and the tokens that are added later say the rest.
    Concrete,
    Abstract,
    Typed(&'a Checked),
}

struct Printer<'a> {
    tree: &'a Tree,
    file: &'a SourceFile,
    detail: Detail<'a>,
    outline: Outline,
}

pub(crate) fn tree(tree: &Tree, file: &SourceFile, detail: Detail) -> Outline {
    let mut printer = Printer { tree, file, detail, outline: Outline::default() };
    printer.outline.open("program", file.whole());
    printer.statements(tree.items);
    printer.outline
}

impl Printer<'_> {
    /// A node's kind, with its particulars unless tokens will show them.
    fn label(&self, kind: &str, particulars: &str) -> String {
        match self.detail {
            _ if particulars.is_empty() => kind.into(),
            Detail::Concrete => kind.into(),
            _ => format!("{kind} {particulars}"),
        }
    }

    fn typed(&self, label: String, ty: impl FnOnce(&Checked) -> Ty) -> String {
        match self.detail {
            Detail::Typed(checked) => format!("{label} : {}", checked.types.name(ty(checked))),
            _ => label,
        }
    }

    fn type_name(&self, name: TypeName) -> String {
        match name {
            TypeName::Auto => "auto".into(),
            TypeName::BuiltIn(ty) => Types::built_in_name(ty).into(),
            TypeName::Named(name) => self.tree.name(name).into(),
        }
    }

    fn type_spec(&self, spec: TypeSpec) -> String {
        format!("{}{}", if spec.is_const { "const " } else { "" }, self.type_name(spec.name))
    }

    fn statements(&mut self, list: EntityList<StmtId>) {
        self.tree[list].iter().for_each(|&statement| self.statement(statement));
    }

    fn statement(&mut self, id: StmtId) {
        let Stmt { kind, span } = self.tree[id];
        let label = match kind {
            StmtKind::Error => "error".into(),
            StmtKind::Empty => "empty".into(),
            StmtKind::Expr(_) => "expression-statement".into(),
            StmtKind::Declaration(_) => "declaration".into(),
            StmtKind::Function(function) => self.function_label(function),
            StmtKind::Struct { ident, .. } => self.label("struct", self.tree.name(ident.name)),
            StmtKind::Block(_) => "block".into(),
            StmtKind::If { .. } => "if".into(),
            StmtKind::While { .. } => "while".into(),
            StmtKind::DoWhile { .. } => "do-while".into(),
            StmtKind::For { .. } => "for".into(),
            StmtKind::ForEach { .. } => "for-each".into(),
            StmtKind::Switch { .. } => "switch".into(),
            StmtKind::Label(Some(_)) => "case".into(),
            StmtKind::Label(None) => "default".into(),
            StmtKind::Return(_) => "return".into(),
            StmtKind::Break => "break".into(),
            StmtKind::Continue => "continue".into(),
        };
        self.outline.open(label, span);
        with_stack(|| self.parts_of_statement(kind));
        self.outline.close();
    }

    fn function_label(&self, id: FunctionId) -> String {
        let function = self.tree[id];
        let kind = if function.body.is_some() { "function" } else { "prototype" };
        let name = self.tree.name(function.ident.name);
        self.label(kind, &format!("{} {name}", self.type_spec(function.result)))
    }

    fn parts_of_statement(&mut self, kind: StmtKind) {
        let tree = self.tree;
        match kind {
            StmtKind::Error | StmtKind::Empty | StmtKind::Break | StmtKind::Continue => {}
            StmtKind::Expr(expr) => self.expression(expr),
            StmtKind::Label(value) | StmtKind::Return(value) => self.expressions(value),
            StmtKind::Declaration(list) => {
                tree[list].iter().for_each(|&id| self.declarator("variable", id))
            }
            StmtKind::Function(function) => {
                let params = &tree[tree[function].params.unwrap_or_default()];
                params.iter().for_each(|&id| self.declarator("parameter", id));
                tree[function].body.into_iter().for_each(|body| self.statement(body));
            }
            StmtKind::Struct { fields, variables, .. } => {
                self.statements(fields);
                variables.into_iter().for_each(|variables| self.statement(variables));
            }
            StmtKind::Block(statements) => self.statements(statements),
            StmtKind::If { condition, then, otherwise } => {
                self.expression(condition);
                [then].into_iter().chain(otherwise).for_each(|arm| self.statement(arm));
            }
            StmtKind::While { condition: value, body } | StmtKind::Switch { value, body } => {
                self.expression(value);
                self.statement(body);
            }
            StmtKind::DoWhile { body, condition } => {
                self.statement(body);
                self.expression(condition);
            }
            StmtKind::For { start, condition, step, body } => {
                self.statement(start);
                for part in [condition, step] {
                    match part {
                        Some(part) => self.expression(part),
                        None if matches!(self.detail, Detail::Concrete) => {}
                        None => self.outline.leaf("omitted", tree[start].span.after()),
                    }
                }
                self.statement(body);
            }
            StmtKind::ForEach { variable, range, body } => {
                self.declarator("variable", variable);
                self.expression(range);
                self.statement(body);
            }
        }
    }

    fn declarator(&mut self, kind: &str, id: VarId) {
        let declarator = self.tree[id];
        let written = format!(
            "{}{} {}{}",
            self.type_spec(declarator.spec),
            if declarator.is_reference { "&" } else { "" },
            self.tree.name(declarator.ident.name),
            "[]".repeat(self.tree[declarator.sizes].len()),
        );
        let label =
            self.typed(self.label(kind, written.trim_end()), |checked| checked.variables[id].ty);
        self.outline.open(label, declarator.span);
        self.expressions(self.tree[declarator.sizes].iter().copied().chain(declarator.initialiser));
        self.outline.close();
    }

    fn expressions(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        exprs.into_iter().for_each(|expr| with_stack(|| self.expression(expr)));
    }

    fn expression(&mut self, whole: ExprId) {
        let is_concrete = matches!(self.detail, Detail::Concrete);
        let id = if is_concrete { whole } else { self.tree.without_parens(whole) };
        let (tree, span) = (self.tree, self.tree[id].span);
        let text = || self.file.spell(span).replace(['\r', '\n'], " ");
        let (kind, particulars, operands) = match tree[id].kind {
            ExprKind::Omitted => return,
            ExprKind::Paren(inner) => ("parentheses", String::new(), vec![inner]),
            ExprKind::Error => ("error", String::new(), vec![]),
            ExprKind::Bool(_)
            | ExprKind::Char(_)
            | ExprKind::Int(_)
            | ExprKind::Long(_)
            | ExprKind::Float { .. }
            | ExprKind::String(_) => ("literal", text(), vec![]),
            ExprKind::Name(_) => ("name", text(), vec![]),
            ExprKind::Unary(op, operand) => ("prefix", op.symbol().into(), vec![operand]),
            ExprKind::Increment { op, target, is_prefix } => {
                (if is_prefix { "prefix" } else { "postfix" }, op.symbol().repeat(2), vec![target])
            }
            ExprKind::Binary(op, left, right) => ("binary", op.symbol().into(), vec![left, right]),
            ExprKind::And(left, right) => ("logical", "&&".into(), vec![left, right]),
            ExprKind::Or(left, right) => ("logical", "||".into(), vec![left, right]),
            ExprKind::Comma(left, right) => ("comma", String::new(), vec![left, right]),
            ExprKind::Assign { op, target, value } => {
                ("assignment", format!("{}=", op.map_or("", |op| op.symbol())), vec![target, value])
            }
            ExprKind::Conditional { condition, yes, no } => {
                ("conditional", String::new(), vec![condition, yes, no])
            }
            ExprKind::Cast(name, operand) => ("cast", self.type_name(name), vec![operand]),
            ExprKind::Index(array, index) => ("index", String::new(), vec![array, index]),
            ExprKind::Field(object, name) => ("field", tree.name(name).into(), vec![object]),
            ExprKind::Call(callee, args) => match tree[callee].kind {
                ExprKind::Name(name) => ("call", tree.name(name).into(), tree[args].to_vec()),
                ExprKind::Field(object, name) => {
                    ("method", tree.name(name).into(), [&[object], &tree[args]].concat())
                }
                _ => ("call", String::new(), [&[callee], &tree[args]].concat()),
            },
            ExprKind::Print(items) => ("cout", String::new(), tree[items].to_vec()),
            ExprKind::List(items) => ("list", String::new(), tree[items].to_vec()),
        };
        let mut label = self.label(kind, &particulars);
        // The inner braces of an initialiser only group, so they have no type.
        let is_untyped =
            matches!(self.detail, Detail::Typed(checked) if checked.exprs[id].ty == Ty::ERROR);
        if !(kind == "list" && is_untyped) {
            label = self.typed(label, |checked| checked.exprs[id].ty);
        }
        if let Detail::Typed(Checked { trail: Some(trail), types, .. }) = self.detail
            && let Some(&converted) = trail.conversions.get(&whole)
        {
            label += &format!(" -> {}", types.name(converted));
        }
        self.outline.open(label, span);
        self.expressions(operands);
        self.outline.close();
    }
}

/// Each scope with the names that it declares.
pub(crate) fn symbols(tree: &Tree, file: &SourceFile, checked: &Checked) -> Outline {
    let mut outline = Outline::default();
    for event in checked.trail.iter().flat_map(|trail| &trail.scope_events) {
        match *event {
            ScopeEvent::Open(what, span) => {
                outline.open(format!("{what} scope (line {})", file.locate(span).line), span);
            }
            ScopeEvent::Close => outline.close(),
            ScopeEvent::Declare(ident, entity) => {
                let (name, line) = (tree.name(ident.name), file.locate(ident.span).line);
                let meaning = describe(tree, checked, entity);
                outline.leaf(format!("{name} : {meaning} (line {line})"), ident.span);
            }
        }
    }
    outline
}

fn describe(tree: &Tree, checked: &Checked, entity: Entity) -> String {
    let types = &checked.types;
    let variable = |id: VarId| {
        let qualifier = if tree[id].spec.is_const { "const " } else { "" };
        let reference = if tree[id].is_reference { "&" } else { "" };
        format!("{qualifier}{}{reference}", types.name(checked.variables[id].ty))
    };
    match entity {
        Entity::Variable(id) => variable(id),
        Entity::Function(id) => {
            let params: Vec<String> =
                tree[tree[id].params.unwrap_or_default()].iter().copied().map(variable).collect();
            let result = checked.functions[id].result.map_or("auto".into(), |ty| types.name(ty));
            format!("function ({}) -> {result}", params.join(", "))
        }
        Entity::Type(ty) => {
            let field = |&(name, ty)| format!("{} {}; ", types.name(ty), tree.name(name));
            format!("struct {{ {}}}", types.fields(ty).iter().map(field).collect::<String>())
        }
        _ => types.name(Ty::ERROR),
    }
}
