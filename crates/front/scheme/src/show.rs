//! The core language as an outline. The library's shared procedures are left out.

use lectern_source::{Outline, Span, with_stack};
use rustc_hash::FxHashMap;

use crate::analyze::{Closures, Flow};
use crate::program::{Constant, Expr, Lambda, Op, Program, Role, Var};

pub(crate) fn outline(program: &Program, analysis: Option<&(Flow, Closures)>) -> Outline {
    let mut printer = Printer {
        program,
        analysis,
        outline: Outline::default(),
        temporaries: FxHashMap::default(),
    };
    printer.expr(program[program.main].body);
    printer.outline
}

struct Printer<'p, 'a> {
    program: &'p Program<'a>,
    analysis: Option<&'p (Flow, Closures)>,
    outline: Outline,
    /// The number of each variable that has no name, in order of appearance.
    temporaries: FxHashMap<Var, usize>,
}

fn span(offset: Option<u32>) -> Span {
    offset.map_or(Span::default(), |start| Span { start, end: start })
}

impl Printer<'_, '_> {
    fn name(&mut self, var: Var) -> String {
        let procedure = self.program[var].procedure.and_then(|lambda| self.program[lambda].name);
        match self.program[var].name.or(procedure) {
            Some(name) => name.text.to_owned(),
            None => {
                let next = self.temporaries.len() + 1;
                format!("t.{}", self.temporaries.entry(var).or_insert(next))
            }
        }
    }

    fn expr(&mut self, expr: Expr) {
        let (program, node) = (self.program, &self.program[expr]);
        let mut label = match node.op {
            Op::Constant(Constant::Fixnum(value)) => value.to_string(),
            Op::Constant(Constant::Flonum(value)) => format!("{value:?}"),
            Op::Constant(Constant::Char(character)) => format!("#\\{}", character.escape_debug()),
            Op::Constant(Constant::Symbol(symbol)) => format!("'{}", symbol.text.escape_debug()),
            Op::Constant(Constant::Only(kind)) => kind.spell(),
            Op::Ref(var, _) => self.name(var),
            Op::Define(var) | Op::Set(var)
                if node.site.offset.is_none() && program[var].name.is_none() =>
            {
                return;
            }
            Op::Define(var) => format!("define {}", self.name(var)),
            Op::Set(var) => format!("set! {}", self.name(var)),
            Op::Lambda(lambda) => return self.procedure(lambda),
            Op::Fix(first) => {
                let written =
                    program.group(first).filter(|&lambda| program[lambda].offset.is_some());
                return written.for_each(|lambda| self.procedure(lambda));
            }
            Op::If => "if".to_owned(),
            Op::Or => "or".to_owned(),
            Op::Sequence => "begin".to_owned(),
            Op::Try => "try".to_owned(),
            Op::Prim(prim) => format!("primitive {prim:?}"),
            Op::Call => "call".to_owned(),
            Op::Loop(_) => "enter".to_owned(),
        };
        match self.analysis {
            Some((flow, _)) if !flow.is_reached(expr) => {
                return self.outline.leaf("never runs", span(node.site.offset));
            }
            _ if matches!(node.op, Op::Constant(_) | Op::Define(_) | Op::Set(_) | Op::Sequence) => {
            }
            Some((flow, _)) => label += &format!(" : {}", flow.kinds(expr).spell()),
            None => {}
        }
        self.outline.open(label, span(node.site.offset));
        let parts = program.parts(expr);
        for (index, &part) in parts.iter().enumerate() {
            // A definition that analysis has done away with leaves a constant behind.
            let is_idle = matches!((node.op, program[part].op), (Op::Sequence, Op::Constant(_)));
            if !is_idle || index + 1 == parts.len() {
                with_stack(|| self.expr(part));
            }
        }
        if let Op::Loop(lambda) = node.op {
            self.procedure(lambda);
        }
        self.outline.close();
    }

    fn procedure(&mut self, lambda: Lambda) {
        let procedure = &self.program[lambda];
        let mut params: Vec<String> =
            procedure.params.iter().map(|&param| self.name(param)).collect();
        if procedure.has_rest {
            params.insert(procedure.required(), ".".to_owned());
        }
        let keyword = if procedure.role == Role::Loop { "loop" } else { "lambda" };
        let name = procedure.var.map_or(String::new(), |var| format!(" {}", self.name(var)));
        let mut label = format!("{keyword}{name} ({})", params.join(" "));
        if let Some((_, closures)) =
            self.analysis.filter(|(_, closures)| !closures.free[lambda].is_empty())
        {
            let free: Vec<String> =
                closures.free[lambda].iter().map(|&var| self.name(var)).collect();
            let how = if closures.is_closure[lambda] { "closed over" } else { "lifted with" };
            label += &format!(", {how} {}", free.join(" "));
        }
        self.outline.open(label, span(procedure.offset));
        with_stack(|| self.expr(procedure.body));
        self.outline.close();
    }
}
