//! A checked tree to typed IR. A string is a vector of bytes that is never written.

use cranelift_entity::SecondaryMap;
use lectern_ir::debug::{Meaning, SourceType};
use lectern_ir::{Args, Builder, Cond, Failure, FuncId, Module, Opcode, Shape, Value};
use lectern_source::{SourceFile, Span, with_stack};

use crate::ast::{
    Block, Expr, ExprId, ExprKind, Function, FunctionId, Operator, StmtId, StmtKind, Tree, Type,
    VarId, Variable,
};
use crate::check::{Checked, Entity};
use crate::lexer::unescape;

pub(crate) fn lower(tree: &Tree, checked: &Checked, file: &SourceFile, module: &mut Module) {
    module.decls.files.push(file.name.clone());
    let mut lowerer = Lowerer {
        tree,
        checked,
        file,
        b: Builder::new(module),
        functions: SecondaryMap::new(),
        places: SecondaryMap::with_capacity(tree.variables.len()),
        has_wide_characters: has_wide_characters(tree, file),
    };
    for (id, Function { ident, params, result, .. }) in &tree.functions {
        let params: Vec<_> = params.iter().map(|&it| ir_type(tree.variables[it].ty)).collect();
        lowerer.functions[id] =
            lowerer.declare(tree.name(ident.name), &params, *result, ident.span);
    }
    for (id, Function { params, result, body, .. }) in &tree.functions {
        lowerer.function(lowerer.functions[id], *result, params, &body.statements);
    }
    if let Some(&first) = tree.bare.first() {
        let result = tree.returned(&tree.bare).map_or(Type::Void, |value| checked.types[value]);
        let id = lowerer.declare("fragment", &[], result, tree.statements[first].span);
        lowerer.function(id, result, &[], &tree.bare);
    }
    if let Some(main) = checked.main {
        lowerer.entry(main);
    }
}

/// Every string is a literal or a piece of one, so the literals tell whether a character can be
/// longer than a byte.
fn has_wide_characters(tree: &Tree, file: &SourceFile) -> bool {
    let is_wide = |text: &[u8]| !text.is_ascii() && str::from_utf8(text).is_ok();
    !file.text.is_ascii()
        && (tree.exprs.values())
            .any(|expr| matches!(expr.kind, ExprKind::Text(text) if is_wide(file.slice(text))))
}

fn ir_type(ty: Type) -> lectern_ir::Type {
    match ty {
        Type::Int => lectern_ir::Type::I32,
        Type::Bool => lectern_ir::Type::Bool,
        Type::Str => lectern_ir::Type::Ref(Shape::BYTES),
        Type::Void => lectern_ir::Type::Void,
        Type::Error | Type::Unchecked => unreachable!("the program has no mistakes"),
    }
}

struct Lowerer<'a> {
    tree: &'a Tree,
    checked: &'a Checked,
    file: &'a SourceFile,
    b: Builder<'a>,
    functions: SecondaryMap<FunctionId, FuncId>,
    places: SecondaryMap<VarId, Value>,
    has_wide_characters: bool,
}

impl Lowerer<'_> {
    fn declare(
        &mut self,
        name: &str,
        params: &[lectern_ir::Type],
        result: Type,
        at: Span,
    ) -> FuncId {
        self.b.declare_function(name, params, ir_type(result), self.file.locate(at).line)
    }

    fn entry(&mut self, main: FunctionId) {
        let id =
            self.declare("start_program", &[], Type::Int, self.tree.functions[main].ident.span);
        self.b.begin_function(id);
        self.b.start_program();
        let status = self.b.call(self.functions[main], &[]);
        self.b.ret(Some(status));
        self.b.end_function();
    }

    fn function(&mut self, id: FuncId, result: Type, params: &[VarId], statements: &[StmtId]) {
        for (&param, value) in params.iter().zip(self.b.begin_function(id)) {
            self.initialise(param, value);
        }
        let result = self.source_type(result);
        self.b.begin_body(result);
        statements.iter().for_each(|&statement| self.statement(statement));
        if self.tree.returned(statements).is_none() {
            self.b.ret(None);
        }
        self.b.end_function();
    }

    fn initialise(&mut self, variable: VarId, value: Value) {
        let Variable { ident, ty, .. } = self.tree.variables[variable];
        self.locate(ident.span);
        let shape = self.b.types().scalar(ir_type(ty));
        let local = self.b.declare_local(self.tree.name(ident.name), shape);
        let source_type = self.source_type(ty);
        self.b.describe(local, source_type, false);
        self.places[variable] = self.b.local(self.b.body().id, local);
        self.b.store(self.places[variable], value);
    }

    fn source_type(&mut self, ty: Type) -> Option<SourceType> {
        Some(self.b.debug()?.intern(&ty.to_string(), Meaning::Plain))
    }

    fn block(&mut self, block: &Block) {
        self.b.open_scope();
        with_stack(|| block.statements.iter().for_each(|&statement| self.statement(statement)));
        self.b.close_scope();
    }

    fn statement(&mut self, id: StmtId) {
        let statement = &self.tree.statements[id];
        self.locate(statement.span);
        match statement.kind {
            StmtKind::Error => unreachable!("the program has no mistakes"),
            StmtKind::Expr(expr) => _ = self.expr(expr),
            StmtKind::Declaration(variable, value) => {
                let value = self.expr(value);
                self.initialise(variable, value);
            }
            StmtKind::If(condition, ref then, ref otherwise) => {
                let [yes, no, after] = self.b.new_blocks();
                let condition = self.expr(condition);
                self.b.branch(condition, yes, no);
                for (start, block) in [(yes, then), (no, otherwise)] {
                    self.b.switch_to(start);
                    self.block(block);
                    self.b.jump(after);
                }
                self.b.switch_to(after);
            }
            StmtKind::While(condition, ref body) => {
                let [test, inside, after] = self.b.new_blocks();
                self.b.continue_in(test);
                let condition = self.expr(condition);
                self.b.branch(condition, inside, after);
                self.b.switch_to(inside);
                self.block(body);
                self.b.jump(test);
                self.b.switch_to(after);
            }
            StmtKind::Return(expr) => {
                let value = self.expr(expr);
                self.locate(statement.span);
                self.b.ret((self.checked.types[expr] != Type::Void).then_some(value));
            }
        }
    }

    /// For a `void` expression, the value must not be used.
    fn expr(&mut self, id: ExprId) -> Value {
        let Expr { ref kind, anchor, .. } = self.tree.exprs[id];
        match (kind, self.checked.entities[id]) {
            (&ExprKind::Integer(Some(value)), _) => self.b.i32(value),
            (&ExprKind::Boolean(value), _) => self.b.bool(value),
            (&ExprKind::Text(text), _) => self.b.bytes(&unescape(self.file.slice(text))),
            (ExprKind::Variable(_), Some(Entity::Variable(variable))) => {
                self.locate(anchor);
                self.b.load(self.places[variable])
            }
            (&ExprKind::Assign(_, value), Some(Entity::Variable(variable))) => {
                let value = with_stack(|| self.expr(value));
                self.locate(anchor);
                self.b.store(self.places[variable], value);
                value
            }
            (&ExprKind::Not(operand), _) => {
                let operand = with_stack(|| self.expr(operand));
                self.locate(anchor);
                self.b.not(operand)
            }
            (&ExprKind::Binary(op, left, right), _) => {
                let operands = with_stack(|| [self.expr(left), self.expr(right)]);
                self.locate(anchor);
                self.binary(op, self.checked.types[left], operands)
            }
            (ExprKind::Call(_, args), Some(callee)) => {
                // Arguments are evaluated from right to left.
                let mut values: Args =
                    with_stack(|| args.iter().rev().map(|&arg| self.expr(arg)).collect());
                values.reverse();
                self.locate(anchor);
                self.call(callee, args, &values)
            }
            _ => unreachable!("the program has no mistakes"),
        }
    }

    fn binary(&mut self, op: Operator, ty: Type, [left, right]: [Value; 2]) -> Value {
        match op {
            Operator::Add => self.b.binary(Opcode::Add, left, right),
            Operator::Subtract => self.b.binary(Opcode::Sub, left, right),
            Operator::Multiply => self.b.binary(Opcode::Mul, left, right),
            Operator::Divide => self.divide(Opcode::Div, left, right),
            Operator::Remainder => self.divide(Opcode::Rem, left, right),
            Operator::Less => self.b.compare(Cond::Lt, left, right),
            Operator::LessEqual => self.b.compare(Cond::Le, left, right),
            Operator::Equal => match ty {
                Type::Void => self.b.bool(true),
                Type::Str => self.b.call_routine("viper_equal", &[left, right]),
                _ => self.b.compare(Cond::Eq, left, right),
            },
        }
    }

    fn divide(&mut self, opcode: Opcode, dividend: Value, divisor: Value) -> Value {
        if let Some(is_not_zero) = self.b.divisor_test(divisor) {
            let (function, line) = (self.b.routine("fail_viper_division"), self.b.line_number());
            self.b.check(is_not_zero, Failure { function, args: &[line] });
        }
        self.b.binary(opcode, dividend, divisor)
    }

    fn call(&mut self, callee: Entity, args: &[ExprId], values: &[Value]) -> Value {
        match callee {
            Entity::Variable(_) => unreachable!("only a function is called"),
            Entity::Function(function) => self.b.call(self.functions[function], values),
            Entity::Print => self.print(args[0], values),
            Entity::PrintLine => {
                self.print(args[0], values);
                let line_break = self.b.i32(b'\n'.into());
                self.b.call_routine("io_write_char", &[line_break])
            }
            Entity::Input => {
                self.print(args[0], values);
                let line = self.b.line_number();
                self.b.call_routine("io_read_viper_line", &[line])
            }
            Entity::CharAt if self.has_wide_characters => {
                self.b.call_routine("viper_character_at", values)
            }
            Entity::CharAt => self.b.call_routine("viper_byte_at", values),
        }
    }

    fn print(&mut self, arg: ExprId, values: &[Value]) -> Value {
        let routine = match self.checked.types[arg] {
            Type::Int => "io_write_i32",
            Type::Bool => "io_write_bool",
            _ => "io_write_bytes",
        };
        self.b.call_routine(routine, values)
    }

    /// Places the instructions that follow.
    fn locate(&mut self, span: Span) {
        self.b.locate_span(self.file, span);
    }
}
