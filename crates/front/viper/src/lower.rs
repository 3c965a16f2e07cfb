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
        line: 0,
        functions: SecondaryMap::new(),
        places: SecondaryMap::with_capacity(tree.variables.len()),
        has_wide_characters: has_wide_characters(tree, file),
    };
    for (id, Function { ident, params, result, .. }) in &tree.functions {
        let params: Vec<_> = params.iter().map(|&it| ir_type(tree.variables[it].ty)).collect();
        lowerer.functions[id] =
            lowerer.declare(tree.name(ident.name), &params, *result, ident.span);
    }
    for (id, function) in &tree.functions {
        lowerer.function(
            lowerer.functions[id],
            function.result,
            &function.params,
            &function.body.statements,
        );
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
    /// The line of the instructions being emitted.
    line: u32,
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
        let id = self.b.module.declare_function(name, params, ir_type(result));
        let decls = &mut self.b.module.decls;
        decls.functions[id].file = decls.files.len() as u32 - 1;
        decls.functions[id].line = self.file.locate(at).line;
        id
    }

    fn entry(&mut self, main: FunctionId) {
        let id =
            self.declare("start_program", &[], Type::Int, self.tree.functions[main].ident.span);
        self.b.begin_function(id);
        let file = self.b.bytes(self.file.name.as_bytes());
        self.call_routine("error_set_file", &[file]);
        let status = self.b.call(self.functions[main], &[]);
        self.b.ret(Some(status));
        self.b.end_function();
        self.b.module.decls.entry = Some(id);
        self.b.module.decls.on_stack_overflow = Some(self.routine("fail_stack_overflow"));
        self.b.module.decls.on_heap_exhausted = Some(self.routine("fail_heap_exhausted"));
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
                let [yes, no, after] = [(); 3].map(|()| self.b.new_block());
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
                let [test, inside, after] = [(); 3].map(|()| self.b.new_block());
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
                Type::Str => self.call_routine("viper_equal", &[left, right]),
                _ => self.b.compare(Cond::Eq, left, right),
            },
        }
    }

    fn divide(&mut self, opcode: Opcode, dividend: Value, divisor: Value) -> Value {
        let zero = self.b.i32(0);
        if divisor == zero || self.b.body()[divisor].op != Opcode::Const {
            let is_not_zero = self.b.compare(Cond::Ne, divisor, zero);
            let (function, line) = (self.routine("fail_viper_division"), self.line_number());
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
                self.call_routine("io_write_char", &[line_break])
            }
            Entity::Input => {
                self.print(args[0], values);
                let line = self.line_number();
                self.call_routine("io_read_viper_line", &[line])
            }
            Entity::CharAt if self.has_wide_characters => {
                self.call_routine("viper_character_at", values)
            }
            Entity::CharAt => self.call_routine("viper_byte_at", values),
        }
    }

    fn print(&mut self, arg: ExprId, values: &[Value]) -> Value {
        let routine = match self.checked.types[arg] {
            Type::Int => "io_write_i32",
            Type::Bool => "io_write_bool",
            _ => "io_write_bytes",
        };
        self.call_routine(routine, values)
    }

    /// A function of the library. It was declared first, so a program cannot take its name.
    fn routine(&self, name: &str) -> FuncId {
        self.b.module.decls.routine(name)
    }

    fn call_routine(&mut self, name: &str, args: &[Value]) -> Value {
        self.b.call(self.routine(name), args)
    }

    fn line_number(&mut self) -> Value {
        self.b.i32(self.line as i32)
    }

    /// Places the instructions that follow.
    fn locate(&mut self, span: Span) {
        let location = self.file.locate_near(span, self.line);
        self.line = location.line;
        self.b.locate(location);
    }
}
