//! Declares each variable in the innermost block around its uses, and prints the statements with
//! their `#line` marks.

use cranelift_entity::SecondaryMap;
use lectern_ir::Pos;
use lectern_typed::{excerpt, file_of};
use rustc_hash::FxHashMap;

use super::Translator;
use super::tree::{Kind, Label, LoopForm, Statement};
use super::variables::{Holds, Scope, Var};
use crate::escape;
use crate::types::zero;

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Position {
    /// The numbers of three statements: the first of its list, the one around it, and the next.
    list: usize,
    parent: usize,
    end: usize,
    depth: usize,
}

/// What a walk over all the statements finds, before any is printed.
#[derive(Default)]
struct Outline {
    positions: Vec<Position>,
    /// The lists that are being walked, outermost first.
    open: Vec<usize>,
    /// The statement that a variable is declared before, and the last that mentions it.
    extents: SecondaryMap<Var, Option<(usize, usize)>>,
    gotos: FxHashMap<Label, usize>,
}

impl Outline {
    fn walk(&mut self, list: &mut [Statement], parent: usize) {
        let (first, depth) = (self.positions.len(), self.open.len());
        self.open.push(first);
        for statement in list {
            let number = self.positions.len();
            statement.number = number;
            self.positions.push(Position { list: first, parent, end: 0, depth });
            for &var in &statement.mentions {
                let (mut start, _) = self.extents[var].unwrap_or((number, number));
                while self.open.get(self.positions[start].depth)
                    != Some(&self.positions[start].list)
                {
                    start = self.positions[start].parent;
                }
                self.extents[var] = Some((start, number));
            }
            if let Kind::Goto(label) = statement.kind {
                let next = self.gotos.len() + 1;
                self.gotos.entry(label).or_insert(next);
            }
            statement.parts().into_iter().for_each(|part| self.walk(part, number));
            self.positions[number].end = self.positions.len();
        }
        self.open.pop();
    }
}

pub(super) struct Printer<'t, 'a> {
    translator: &'t mut Translator<'a>,
    outline: Outline,
    /// The variables to declare before each statement.
    declared: FxHashMap<usize, Vec<Var>>,
    text: String,
    depth: usize,
    /// The file and line that the compiler takes the next line for, and those last quoted.
    presumed: Option<(usize, u32)>,
    quoted: Option<(usize, u32)>,
}

impl<'t, 'a> Printer<'t, 'a> {
    /// A function's definition, whose body begins with the `opening` line if there is one.
    pub(super) fn print(
        translator: &'t mut Translator<'a>,
        head: &str,
        opening: Option<String>,
        mut body: Vec<Statement>,
    ) -> String {
        let mut outline = Outline::default();
        outline.walk(&mut body, 0);
        let mut declared: FxHashMap<usize, Vec<Var>> = FxHashMap::default();
        let mut at_top = vec![];
        for (var, variable) in &translator.variables.all {
            match (variable.scope, outline.extents[var]) {
                (Scope::Function, Some(_)) => at_top.push(var),
                (Scope::Innermost, Some((start, _))) => {
                    declared.entry(start).or_default().push(var)
                }
                _ => {}
            }
        }
        let line = translator.program.decls.functions[translator.body.id].line;
        let (text, presumed, quoted) = Default::default();
        let mut printer =
            Printer { translator, outline, declared, text, depth: 0, presumed, quoted };
        printer.line(Pos { line, ..Pos::default() }, &format!("{head} {{"));
        printer.depth = 1;
        opening.inspect(|opening| printer.plain(opening));
        at_top.into_iter().for_each(|var| printer.declare(var));
        printer.list(&body);
        printer.text + "}\n"
    }

    fn plain(&mut self, text: &str) {
        self.line(Pos::default(), text);
    }

    fn line(&mut self, pos: Pos, text: &str) {
        if pos.line != 0 {
            self.mark(pos);
        }
        self.text.extend(std::iter::repeat_n("    ", self.depth).chain([text, "\n"]));
        self.presumed = self.presumed.map(|(file, line)| (file, line + 1));
    }

    fn mark(&mut self, pos: Pos) {
        let program = self.translator.program;
        let file = file_of(program.decls, self.translator.body, pos);
        let (here, before) = (Some((file, pos.line)), self.presumed);
        let is_new = std::mem::replace(&mut self.quoted, here) != here;
        self.presumed = here;
        if !is_new && before == here {
            return;
        }
        self.text += &format!("#line {}", pos.line);
        if before.is_none_or(|(presumed, _)| presumed != file)
            && let Some(name) = program.decls.files.get(file)
        {
            self.text += &format!(" {}", escape::string(name.as_bytes()));
        }
        let sources = program.options.sources.filter(|_| is_new);
        if let Some(source) = sources.and_then(|sources| excerpt(sources, file, pos.line)) {
            self.text += &format!(" /* {} */", escape::comment(&source));
        }
        self.text += "\n";
    }

    fn declare(&mut self, var: Var) {
        let ty = match self.translator.variables.all[var].holds {
            Holds::Value(ty) => Some(ty),
            Holds::Memory(shape) => self.translator.program.decls.types.loaded_type(shape),
        };
        let start = ty.map(|ty| format!(" = {}", zero(ty))).unwrap_or_default();
        let declaration = self.translator.declaration(var);
        self.plain(&format!("{declaration}{start};{}", self.excuse(var)));
    }

    /// What tells the compiler that nothing is meant to read a variable.
    fn excuse(&self, var: Var) -> String {
        let variable = &self.translator.variables.all[var];
        if variable.reads == 0 { format!(" (void){};", variable.name) } else { String::new() }
    }

    fn name(&self, var: Var) -> &str {
        &self.translator.variables.all[var].name
    }

    fn label(&self, label: Label) -> Option<String> {
        let word = match label {
            Label::Start(block) if self.translator.prepared.exceptional.contains(block) => {
                "handler"
            }
            Label::Start(_) => "join",
            Label::Repeat(_) => "repeat",
        };
        Some(format!("{word}{}", self.outline.gotos.get(&label)?))
    }

    /// The text of a statement that takes one line and declares nothing.
    fn simple(&self, statement: &Statement) -> Option<String> {
        Some(match &statement.kind {
            _ if self.declared.contains_key(&statement.number) => return None,
            Kind::Plain(text) => text.clone(),
            Kind::Assign(var, rest) => format!("{}{rest};", self.name(*var)),
            Kind::Goto(label) => format!("goto {};", self.label(*label)?),
            Kind::Break => "break;".to_owned(),
            Kind::Continue => "continue;".to_owned(),
            _ => return None,
        })
    }

    fn nested(&mut self, list: &[Statement]) {
        self.depth += 1;
        self.list(list);
        self.depth -= 1;
    }

    fn list(&mut self, list: &[Statement]) {
        let mut start = String::new();
        for (index, statement) in list.iter().enumerate() {
            let mut declared = self.declared.remove(&statement.number).unwrap_or_default();
            let assigned = match &statement.kind {
                Kind::Assign(var, rest) if rest.starts_with(" =") => Some((*var, rest)),
                _ => None,
            };
            let is_own = |var: &mut Var| {
                assigned.is_some_and(|(assigned, _)| assigned == *var)
                    && statement.mentions.iter().filter(|&mention| mention == var).count() == 1
            };
            let declares = declared.extract_if(.., is_own).count() > 0;
            declared.into_iter().for_each(|var| self.declare(var));
            let Some((var, rest)) = assigned else {
                self.statement(statement, &std::mem::take(&mut start));
                continue;
            };
            let target =
                if declares { self.translator.declaration(var) } else { self.name(var).to_owned() };
            if list.get(index + 1).is_some_and(|next| self.is_start_of(next, var, declares)) {
                start = format!("{target}{rest}");
            } else {
                let excuse = if declares { self.excuse(var) } else { String::new() };
                self.line(statement.pos, &format!("{target}{rest};{excuse}"));
            }
        }
    }

    /// Whether an assignment can be the first clause of the statement after it.
    fn is_start_of(&self, next: &Statement, var: Var, declares: bool) -> bool {
        let ends_within = |(_, last)| last < self.outline.positions[next.number].end;
        matches!(next.kind, Kind::Loop { form: LoopForm::For(_, stepped, _), .. } if stepped == var)
            && !self.declared.contains_key(&next.number)
            && (!declares || self.outline.extents[var].is_some_and(ends_within))
    }

    fn statement(&mut self, statement: &Statement, start: &str) {
        let pos = statement.pos;
        match &statement.kind {
            Kind::Label(label) => {
                if let Some(name) = self.label(*label) {
                    self.depth -= 1;
                    self.plain(&format!("{name}:;"));
                    self.depth += 1;
                }
            }
            Kind::If { .. } => self.conditional(statement, ""),
            Kind::Loop { form, body } => {
                let opening = match form {
                    LoopForm::Endless => "for (;;) {".to_owned(),
                    LoopForm::While(test) => format!("while ({test}) {{"),
                    LoopForm::For(test, var, step) => {
                        format!("for ({start}; {test}; {}{step}) {{", self.name(*var))
                    }
                    LoopForm::DoWhile(..) => "do {".to_owned(),
                };
                self.line(pos, &opening);
                self.nested(body);
                match form {
                    LoopForm::DoWhile(test, pos) => self.line(*pos, &format!("}} while ({test});")),
                    _ => self.plain("}"),
                }
            }
            Kind::Switch { value, arms } => {
                self.line(pos, &format!("switch ({value}) {{"));
                for (cases, arm) in arms {
                    let has_braces =
                        arm.iter().any(|statement| self.declared.contains_key(&statement.number));
                    self.plain(&format!(
                        "{}:{}",
                        cases.join(": "),
                        if has_braces { " {" } else { "" }
                    ));
                    self.nested(arm);
                    if has_braces {
                        self.plain("}");
                    }
                }
                self.plain("}");
            }
            _ => self.line(pos, &self.simple(statement).expect("the rest are simple")),
        }
    }

    fn conditional(&mut self, statement: &Statement, opening: &str) {
        let Statement { kind: Kind::If { test, then, otherwise }, pos, .. } = statement else {
            return;
        };
        if let ("", [only], []) = (opening, &then[..], &otherwise[..])
            && [0, pos.line].contains(&only.pos.line)
            && let Some(text) = self.simple(only)
        {
            return self.line(*pos, &format!("if ({}) {text}", test.holds));
        }
        self.line(*pos, &format!("{opening}if ({}) {{", test.holds));
        self.nested(then);
        match &otherwise[..] {
            [] => {}
            [next @ Statement { kind: Kind::If { .. }, .. }]
                if !self.declared.contains_key(&next.number) =>
            {
                return self.conditional(next, "} else ");
            }
            _ => {
                self.plain("} else {");
                self.nested(otherwise);
            }
        }
        self.plain("}");
    }
}
