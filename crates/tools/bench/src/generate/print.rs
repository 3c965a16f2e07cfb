//! Prints the model in any language, by filling in that language's templates.

use super::model::{Block, Element, Expression, Operator, Statement};

const FUNCTIONS_IN_A_CLASS: usize = 16;

/// Each template has holes `$1` to `$9`, for the parts that its comment lists.
pub(crate) struct Syntax {
    pub extension: &'static str,
    /// The classes, the last function's number, its class's number.
    pub(super) program: &'static str,
    /// Number, functions.
    pub(super) class: &'static str,
    /// Number, body.
    pub(super) function: &'static str,
    /// What follows each statement of a block.
    pub(super) terminator: &'static str,
    /// Variable, value.
    pub(super) assign: &'static str,
    /// The function's number, its class's number, the count.
    pub(super) call: &'static str,
    /// Condition, body.
    pub(super) if_then: &'static str,
    /// Condition, body, other body.
    pub(super) if_else: &'static str,
    /// Condition, body, the next `if`.
    pub(super) else_if: &'static str,
    /// Variable, first value, limit, body.
    pub(super) for_loop: &'static str,
    /// Condition, body.
    pub(super) while_loop: &'static str,
    /// In the order of [`Operator`]. One that starts with a hole is infix.
    pub(super) operators: [&'static str; Operator::COUNT],
    pub(super) data: Option<DataSyntax>,
}

/// Arrays and reals, which a language has both or neither of.
pub(super) struct DataSyntax {
    /// Array, indexes; for one index and for two.
    pub load: [&'static str; 2],
    /// Array, indexes, value.
    pub store: [&'static str; 2],
    pub to_real: &'static str,
}

impl Syntax {
    pub(super) fn program(&self, functions: &[Block]) -> String {
        let texts = functions.iter().enumerate();
        let texts: Vec<String> = texts
            .map(|(number, body)| fill(self.function, &[number.to_string(), self.block(body)]))
            .collect();
        let classes = texts.chunks(FUNCTIONS_IN_A_CLASS).enumerate();
        let classes: Vec<String> = classes
            .map(|(number, members)| fill(self.class, &[number.to_string(), members.join("\n")]))
            .collect();
        let [last, class] = address(functions.len() - 1);
        fill(self.program, &[classes.join("\n"), last, class])
    }

    fn block(&self, block: &[Statement]) -> String {
        let texts = block.iter().map(|statement| self.statement(statement) + self.terminator);
        texts.collect::<Vec<_>>().join("\n")
    }

    pub(super) fn statement(&self, statement: &Statement) -> String {
        let value = |expression| self.expression(expression);
        match statement {
            Statement::Assign(name, new) => fill(self.assign, &[name.to_string(), value(new)]),
            Statement::Store(element, new) => self.access(self.data().store, element, Some(new)),
            Statement::Call(callee, count) => {
                let [function, class] = address(*callee);
                fill(self.call, &[function, class, value(count)])
            }
            Statement::If(condition, yes, no) => {
                let (template, no) = match &no[..] {
                    [] => (self.if_then, String::new()),
                    [next @ Statement::If(..)] => (self.else_if, self.statement(next)),
                    _ => (self.if_else, self.block(no)),
                };
                fill(template, &[value(condition), self.block(yes), no])
            }
            Statement::For(name, first, limit, body) => {
                let parts = [name.to_string(), value(first), value(limit), self.block(body)];
                fill(self.for_loop, &parts)
            }
            Statement::While(condition, body) => {
                fill(self.while_loop, &[value(condition), self.block(body)])
            }
        }
    }

    fn expression(&self, expression: &Expression) -> String {
        match expression {
            Expression::Integer(value) => value.to_string(),
            Expression::Real(value) => format!("{value:?}"),
            Expression::Variable(name) => name.to_string(),
            Expression::Load(element) => self.access(self.data().load, element, None),
            Expression::ToReal(value) => fill(self.data().to_real, &[self.expression(value)]),
            Expression::Binary(operator, operands) => {
                let least = if self.is_infix(*operator) { operator.precedence() } else { 0 };
                let right = self.operand(&operands[1], least + u8::from(least > 0));
                let parts = [self.operand(&operands[0], least), right];
                fill(self.operators[*operator as usize], &parts)
            }
        }
    }

    fn operand(&self, operand: &Expression, least_precedence: u8) -> String {
        let text = self.expression(operand);
        match operand {
            Expression::Binary(inner, _)
                if self.is_infix(*inner) && inner.precedence() < least_precedence =>
            {
                format!("({text})")
            }
            _ => text,
        }
    }

    fn is_infix(&self, operator: Operator) -> bool {
        self.operators[operator as usize].starts_with('$')
    }

    fn access(&self, templates: [&str; 2], element: &Element, new: Option<&Expression>) -> String {
        let Element(array, indexes) = element;
        let mut parts = vec![array.to_string()];
        parts.extend(indexes.iter().chain(new).map(|part| self.expression(part)));
        fill(templates[indexes.len() - 1], &parts)
    }

    fn data(&self) -> &DataSyntax {
        self.data.as_ref().expect("a program uses only what its language has")
    }
}

fn address(function: usize) -> [String; 2] {
    [function, function / FUNCTIONS_IN_A_CLASS].map(|number| number.to_string())
}

/// A part of several lines is indented like the line that has its hole.
fn fill(template: &str, parts: &[String]) -> String {
    let mut text = String::new();
    for line in template.split_inclusive('\n') {
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        let mut pieces = line.split('$');
        text.extend(pieces.next());
        for piece in pieces {
            let part = &parts[usize::from(piece.as_bytes()[0] - b'1')];
            text += &part.replace('\n', &format!("\n{indent}"));
            text += &piece[1..];
        }
    }
    text
}
