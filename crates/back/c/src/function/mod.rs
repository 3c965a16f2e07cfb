//! One function, from IR to C.
//!
//! ```text
//! prepare ─► trees ─► variables ─► layout ─► control, statements, values ─► print
//! ```

mod control;
mod layout;
mod lifetimes;
mod memory;
mod prepare;
mod print;
mod statements;
mod tree;
mod values;
mod variables;

use lectern_ir::analysis::Cfg;
use lectern_ir::{Args, Block, Flags, Function, Inst, Opcode, Origin, Type, Value};
use lectern_typed::{Conduct, Notation, Plan, Target, Trees};
use rustc_hash::FxHashMap;

use self::control::{Context, Jumps};
use self::layout::{Conditions, Layout};
use self::prepare::Prepared;
use self::print::Printer;
use self::tree::{Kind, Label, Statement};
use self::variables::{Holds, Var, Variables};
use crate::adapters::returning;
use crate::expr::Expr;
use crate::facts::LARGE_FRAME;
use crate::{Definition, Program, Writer};

/// A frame of this size fits no stack, and some compilers refuse it.
const IMPOSSIBLE_FRAME: u64 = 1 << 30;

pub(crate) fn translate(mut body: Function, program: &Program) -> Definition {
    let prepared = prepare::prepare(&mut body, program);
    let (cfg, mut trees) = (Cfg::new(&body), Trees::default());
    trees.compute(&body, &cfg.order, &Expressions { program, prepared: &prepared });
    let variables = Variables::new(&body, &cfg, &trees, &prepared, program);
    let has_code =
        |&inst: &Value| trees.plans[inst] == Plan::Statement && !variables.idle.contains(inst);
    let is_bare = |body: &Function, block: Block| {
        body[block].insts.iter().filter(|inst| has_code(inst)).count() == 1
    };
    let conditions = layout::join_branches(&mut body, &cfg, is_bare);
    let translator = Translator {
        program,
        writer: Writer::new(program),
        layout: Layout::new(&body, &prepared.exceptional),
        body: &body,
        prepared,
        trees,
        variables,
        conditions,
        jumps: FxHashMap::default(),
        mentions: vec![],
        has_exit: false,
    };
    translator.define()
}

struct Translator<'a> {
    program: &'a Program<'a>,
    writer: Writer<'a>,
    body: &'a Function,
    prepared: Prepared,
    trees: Trees,
    variables: Variables,
    conditions: Conditions,
    layout: Layout,
    jumps: FxHashMap<Label, Jumps>,
    /// The variables in the statement that is being written.
    mentions: Vec<Var>,
    /// Whether a way out of the function has been written.
    has_exit: bool,
}

impl Translator<'_> {
    fn define(mut self) -> Definition {
        let (Program { decls, facts, names, .. }, id) = (self.program, self.body.id);
        let (decl, habits, name) =
            (&decls.functions[id], facts.functions[id], &names.functions[id]);
        let result = decls.signature(id).result;
        let params = self.body.params().iter().map(|&param| self.variables.of_value[param]);
        let params: Vec<Var> = params.map(|var| var.expect("a parameter has a variable")).collect();
        let declared: Vec<String> = params.iter().map(|&var| self.declaration(var)).collect();
        let is_public = decls.entry.is_none() && decl.origin == Origin::Program;
        let head = format!(
            "{}{}{}",
            if is_public { "" } else { "static " },
            if habits.never_returns { "_Noreturn " } else { "" },
            self.writer.head(result, name, &declared)
        );
        let text = if habits.frame >= IMPOSSIBLE_FRAME {
            format!("{head} {{ {}({}); }}\n", self.writer.support("rt_stack_overflow"), decl.line)
        } else if habits.frame > LARGE_FRAME {
            // No compiler can inline a call through a volatile pointer.
            let inner = self.writer.head(result, &format!("rt_body_{name}"), &declared);
            let pointer = self.writer.head(result, "(*volatile rt_body)", &declared);
            let call =
                Expr::call("rt_body", params.iter().map(|&var| &self.variables.all[var].name));
            let check = format!(
                "{}({}, {})",
                self.writer.support("rt_check_stack"),
                habits.frame,
                decl.line
            );
            let (inner, call) = (self.print(&format!("static {inner}")), returning(call, result));
            format!(
                "{inner}{head} {{\n    {check};\n    {pointer} = rt_body_{name};\n    {call}\n}}\n"
            )
        } else {
            self.print(&head)
        };
        Definition { prototype: head + ";\n", text, needs: self.writer.needs }
    }

    fn print(&mut self, head: &str) -> String {
        let (Program { decls, facts, .. }, id, mut body) = (self.program, self.body.id, vec![]);
        self.sequence(Function::ENTRY, false, Context::default(), &mut body);
        body.pop_if(|last| matches!(&last.kind, Kind::Plain(text) if text == "return;"));
        // gcc asks for some way out, even of an endless loop.
        if !self.has_exit && decls.signature(id).result != Type::Void {
            body.push(Statement::new(Kind::Plain(self.writer.support("rt_unreachable") + "();")));
        }
        // In a function that bounces, the compiler is welcome to turn tail calls into jumps.
        let check = facts.functions[id].is_recursive.then(|| match self.bounces() {
            true => format!(
                "{}(0, {});",
                self.writer.support("rt_check_stack"),
                decls.functions[id].line
            ),
            false => format!("{}({});", self.writer.support("RT_ENTER"), decls.functions[id].line),
        });
        Printer::print(self, head, check, body)
    }

    fn bounces(&self) -> bool {
        self.program.facts.bouncing.contains(&Target::Function(self.body.id))
    }

    fn declaration(&mut self, var: Var) -> String {
        let variable = &self.variables.all[var];
        match variable.holds {
            Holds::Value(ty) => self.writer.declare(ty, &variable.name),
            Holds::Memory(shape) => self.writer.declare_memory(shape, &variable.name),
        }
    }
}

/// Which values may be written as parts of others.
struct Expressions<'a> {
    program: &'a Program<'a>,
    prepared: &'a Prepared,
}

impl Expressions<'_> {
    /// How many of an instruction's first operands its text evaluates exactly once.
    fn sure_operands(inst: &Inst) -> usize {
        match inst.op {
            Opcode::Select | Opcode::Check => 1,
            Opcode::And | Opcode::Or if inst.ty == Type::Bool => 1,
            Opcode::Subslice => 2,
            Opcode::View | Opcode::Length | Opcode::Copy | Opcode::Clear | Opcode::StackArray => 0,
            Opcode::UDiv | Opcode::URem => 0,
            _ => inst.args.len(),
        }
    }
}

impl Notation for Expressions<'_> {
    /// C promises 63 levels of parentheses, and a reader wants fewer.
    const MOST_NODES: usize = 30;
    const KEEPS_ORDER: bool = false;

    fn is_deferred(&self, body: &Function, inst: &Inst) -> bool {
        let is_plain =
            |operand: Value| !matches!(body[operand].op, Opcode::Field | Opcode::Element);
        match (inst.op, inst.ty) {
            (Opcode::Field | Opcode::Element, Type::Place(shape)) => {
                self.program.decls.types.loaded_type(shape).is_some() || is_plain(inst.args[0])
            }
            (Opcode::Length, _) => matches!(body[inst.args[0]].ty, Type::Slice(_)),
            (Opcode::Box | Opcode::View, _) => body[inst.args[0]].op.has(Flags::CONSTANT),
            _ => false,
        }
    }

    fn conduct(&self, body: &Function, inst: &Inst) -> Conduct {
        Conduct::of(body, inst, &self.program.survey)
    }

    fn operands(&self, _: &Function, inst: &Inst) -> Args {
        Args::from_slice(&inst.args[..Self::sure_operands(inst)])
    }

    fn unsure_operands(&self, _: &Function, inst: &Inst) -> Args {
        Args::from_slice(&inst.args[Self::sure_operands(inst)..])
    }

    fn stands_alone(&self, value: Value) -> bool {
        self.prepared.named.contains(value) || self.prepared.protected.contains(value)
    }
}
