//! IR to text. The library is left out, and values and blocks are numbered in reading order.

use std::fmt::{self, Write};

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use lectern_source::with_stack;
use rustc_hash::FxHashSet;

use super::spell::{quote, spell_record, spell_result, spell_shape, spell_type};
use crate::analysis::Cfg;
use crate::{
    Block, Decls, Edge, Flags, FuncId, Function, Immediate, Inst, Local, Method, Module, Note,
    Opcode, Origin, Record, Shape, ShapeKind, Stage, Type, Types, Value, eval,
};

/// The comments to print beside the code.
#[derive(Clone, Copy, Default)]
pub struct Annotations<'a> {
    /// Marks each instruction that comes from another source line than the one before.
    pub lines: bool,
    /// Each is printed above its function.
    pub notes: &'a [Note],
}

pub fn print(module: &Module, annotations: Annotations) -> String {
    let mut text = String::new();
    write_module(&mut text, module, annotations).expect("a string takes any text");
    text.trim_start().to_owned()
}

fn write_module(out: &mut String, module: &Module, annotations: Annotations) -> fmt::Result {
    let decls = &module.decls;
    let types = &decls.types;
    let mut written = EntitySet::new();
    written.extend(types.records.keys().take(decls.library_records));
    for record in types.records.values() {
        write_records_of(out, module, record.shape, &mut written)?;
    }
    for (method, data) in &types.methods {
        if data.owner.index() >= decls.library_records {
            let ty = spell_type(types, Type::Func(data.sig));
            writeln!(out, "method {}: {ty}", spell_method(types, method))?;
        }
    }
    for global in decls.globals.values().filter(|global| global.origin == Origin::Program) {
        writeln!(out, "global @{}: {}", quote(&global.name), spell_shape(types, global.shape))?;
    }
    let roles = [
        ("entry", decls.entry),
        ("on_stack_overflow", decls.on_stack_overflow),
        ("on_heap_exhausted", decls.on_heap_exhausted),
    ];
    for (role, function) in roles.into_iter().filter_map(|(role, id)| Some((role, id?))) {
        writeln!(out, "{role} {}", spell_function(decls, function))?;
    }
    let mut notes: SecondaryMap<FuncId, Vec<&Note>> = SecondaryMap::new();
    annotations.notes.iter().for_each(|note| notes[note.function].push(note));
    let local_names = name_locals(&module.functions().collect::<Vec<_>>());
    for body in module.functions().filter(|f| decls.functions[f.id].origin == Origin::Program) {
        writeln!(out)?;
        for Note { pos, text, .. } in &notes[body.id] {
            let line = if pos.line == 0 { String::new() } else { format!("line {}: ", pos.line) };
            writeln!(out, "; {line}{}", text.replace('\n', "\n; "))?;
        }
        BodyPrinter::new(decls, body, &local_names).write(out, annotations.lines)?;
    }
    Ok(())
}

/// Writes the records that a shape's layout depends on, each after those that it needs itself.
fn write_records_of(
    out: &mut String,
    module: &Module,
    shape: Shape,
    written: &mut EntitySet<Record>,
) -> fmt::Result {
    let types = &module.decls.types;
    with_stack(|| match types[shape] {
        ShapeKind::Array(inner, _) => write_records_of(out, module, inner, written),
        ShapeKind::Vector(inner)
        | ShapeKind::Scalar(Type::Place(inner) | Type::Slice(inner) | Type::Ref(inner))
            if !matches!(types[inner], ShapeKind::Record(_)) =>
        {
            write_records_of(out, module, inner, written)
        }
        ShapeKind::Record(record) if written.insert(record) => {
            let data = &types.records[record];
            let parent = data.parent.map(|parent| types.records[parent].shape);
            let fields = data.fields.iter().map(|&field| types.fields[field].shape);
            for part in parent.into_iter().chain(fields) {
                write_records_of(out, module, part, written)?;
            }
            write_record(out, module, record)
        }
        _ => Ok(()),
    })
}

fn write_record(out: &mut String, module: &Module, record: Record) -> fmt::Result {
    let types = &module.decls.types;
    let data = &types.records[record];
    let keyword = if data.is_interface { "interface" } else { "record" };
    write!(out, "{keyword} {}", spell_record(types, record))?;
    if let Some(parent) = data.parent {
        write!(out, " extends {}", spell_record(types, parent))?;
    }
    for &interface in &data.interfaces {
        write!(out, " implements {}", spell_record(types, interface))?;
    }
    let fields =
        data.fields.iter().map(|&field| &types.fields[field]).map(|field| {
            format!("\n    {}: {}", quote(&field.name), spell_shape(types, field.shape))
        });
    // A method that is never called loses its bodies.
    let methods = data.methods.iter().filter(|&&(_, id)| module.bodies[id].is_some());
    let methods = methods.map(|&(method, id)| {
        format!("\n    {} = {}", spell_method(types, method), spell_function(&module.decls, id))
    });
    let members: String = fields.chain(methods).collect();
    writeln!(out, " {{{members}{}}}", if members.is_empty() { "" } else { "\n" })
}

fn spell_method(types: &Types, method: Method) -> String {
    let method = &types.methods[method];
    format!("{}::{}", spell_record(types, method.owner), quote(&method.name))
}

fn spell_function(decls: &Decls, function: FuncId) -> String {
    format!("@{}", quote(&decls.functions[function].name))
}

/// For each function, a distinct name for each local that is still mentioned; empty for the rest.
type LocalNames = SecondaryMap<FuncId, SecondaryMap<Local, String>>;

fn name_locals(bodies: &[&Function]) -> LocalNames {
    let mut mentioned = FxHashSet::default();
    for &body in bodies {
        for block in Cfg::new(body).order.into_iter().map(|block| &body[block]) {
            let operands = block.insts.iter().flat_map(|&inst| &body[inst].args);
            let edge_args = block.edges.iter().flat_map(|edge| &edge.args);
            for inst in block.insts.iter().chain(operands).chain(edge_args).map(|&v| &body[v]) {
                mentioned.extend(match inst.op {
                    Opcode::Local | Opcode::Bind if inst.mark().is_none() => {
                        Some((body.id, inst.handle()))
                    }
                    Opcode::Outer => Some(inst.outer()),
                    _ => None,
                });
            }
        }
    }
    let mut names = LocalNames::new();
    for body in bodies {
        let mut taken = FxHashSet::default();
        for (local, data) in body.locals.iter().filter(|l| mentioned.contains(&(body.id, l.0))) {
            let wanted = if data.name.is_empty() { "temp" } else { &data.name };
            let name = crate::types::fresh_name(wanted, taken.len(), |name| taken.contains(name));
            names[body.id][local] = format!("${}", quote(&name));
            taken.insert(name);
        }
    }
    names
}

/// Prints functions a line at a time. Values and blocks bear their handles' numbers, which passes
/// leave alone, so two stages can be compared.
pub struct Lister<'a> {
    decls: &'a Decls,
    local_names: LocalNames,
}

/// What a line of a function shows.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Header,
    Local(Local),
    Block(Block),
    Inst(Value),
}

impl<'a> Lister<'a> {
    /// With a nested function, `bodies` must have those that enclose it.
    pub fn new(decls: &'a Decls, bodies: &[&Function]) -> Lister<'a> {
        Lister { decls, local_names: name_locals(bodies) }
    }

    pub fn body(&'a self, body: &'a Function) -> BodyPrinter<'a> {
        let (decls, local_names) = (self.decls, &self.local_names);
        BodyPrinter { decls, body, local_names, cfg: Cfg::new(body), numbers: None }
    }
}

pub struct BodyPrinter<'a> {
    decls: &'a Decls,
    body: &'a Function,
    local_names: &'a LocalNames,
    cfg: Cfg,
    /// In reading order. With none, the handles give the names.
    numbers: Option<SecondaryMap<Value, Option<u32>>>,
}

impl<'a> BodyPrinter<'a> {
    fn new(decls: &'a Decls, body: &'a Function, local_names: &'a LocalNames) -> Self {
        let cfg = Cfg::new(body);
        let mut numbers = SecondaryMap::new();
        let values = cfg.order.iter().flat_map(|&b| body[b].params.iter().chain(&body[b].insts));
        for (number, &value) in (0..).zip(values.filter(|&&value| body[value].ty != Type::Void)) {
            numbers[value] = Some(number);
        }
        BodyPrinter { decls, body, local_names, cfg, numbers: Some(numbers) }
    }

    fn write(&self, out: &mut String, with_lines: bool) -> fmt::Result {
        let mut last_line = 0;
        for (subject, text) in self.lines() {
            let line = if let Subject::Inst(inst) = subject { self.body[inst].pos.line } else { 0 };
            match subject {
                Subject::Header => writeln!(out, "{text} {{")?,
                Subject::Block(_) => writeln!(out, "{text}")?,
                _ if with_lines && line != 0 && std::mem::replace(&mut last_line, line) != line => {
                    writeln!(out, "    {text:<55} ; line {line}")?
                }
                _ => writeln!(out, "    {text}")?,
            }
        }
        writeln!(out, "}}")
    }

    /// With no indentation and no braces.
    pub fn lines(&self) -> Vec<(Subject, String)> {
        let body = self.body;
        let mut lines = vec![(Subject::Header, self.header())];
        for (local, name) in self.local_names[body.id].iter().filter(|(_, name)| !name.is_empty()) {
            let shape = spell_shape(&self.decls.types, body.locals[local].shape);
            lines.push((Subject::Local(local), format!("local {name}: {shape}")));
        }
        for &block in &self.cfg.order {
            if block != Function::ENTRY {
                lines.push((
                    Subject::Block(block),
                    self.block_with(block, self.params(block)) + ":",
                ));
            }
            let insts = body[block].insts.iter();
            lines.extend(insts.map(|&inst| (Subject::Inst(inst), self.inst(inst, block))));
        }
        lines
    }

    fn header(&self) -> String {
        let (body, types) = (self.body, &self.decls.types);
        let decl = &self.decls.functions[body.id];
        let mut result = types[decl.sig].result;
        if body.stage == Stage::Lowered {
            result = result.lowered().next().unwrap_or(result);
        }
        let (params, result) = (self.params(Function::ENTRY), spell_result(types, result));
        let parent =
            decl.parent.map(|parent| format!(" in {}", spell_function(self.decls, parent)));
        let (name, parent) = (quote(&decl.name), parent.unwrap_or_default());
        let never_inline = if decl.never_inline { " never_inline" } else { "" };
        let lowered = if body.stage == Stage::Lowered { " lowered" } else { "" };
        let cold = if decl.is_cold { " cold" } else { "" };
        format!("fn @{name}({params}){result}{parent}{never_inline}{cold}{lowered}")
    }

    fn params(&self, block: Block) -> String {
        let params = self.body[block].params.iter().map(|&param| self.definition(param));
        params.collect::<Vec<_>>().join(", ")
    }

    fn definition(&self, value: Value) -> String {
        format!("{}: {}", self.operand(value), spell_type(&self.decls.types, self.body[value].ty))
    }

    fn inst(&self, value: Value, block: Block) -> String {
        let inst = &self.body[value];
        let edges = self.body[block].edges.iter().filter(|_| inst.op.has(Flags::ENDS_BLOCK));
        let mut edges = edges.map(|edge| self.edge(edge));
        let mut parts: Vec<String> = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        if let Some(callee) = inst.op.callee_index().filter(|&callee| callee < parts.len()) {
            let args = parts.split_off(callee + 1).join(", ");
            parts[callee] += &format!("({args})");
        }
        if inst.op == Opcode::Switch {
            for (case, edge) in parts.iter_mut().skip(1).zip(&mut edges) {
                *case += &format!(": {edge}");
            }
        }
        parts.extend(edges);
        let result = (inst.ty != Type::Void).then(|| format!("{} =", self.definition(value)));
        let operands = (!parts.is_empty()).then(|| parts.join(", "));
        let words = [result, Some(inst.op.name().into()), self.immediate(inst), operands];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn immediate(&self, inst: &Inst) -> Option<String> {
        let types = &self.decls.types;
        Some(match inst.op.immediate() {
            Immediate::None | Immediate::Bits | Immediate::Handle => return None,
            Immediate::Cond => inst.cond().name().into(),
            Immediate::Field => {
                let field = &types.fields[inst.handle()];
                format!("{}::{}", spell_record(types, field.owner), quote(&field.name))
            }
            Immediate::Shape => spell_shape(types, inst.handle()),
            Immediate::Method => spell_method(types, inst.handle()),
            Immediate::Local if let Some(mark) = inst.mark() => format!("{mark:?}"),
            Immediate::Local => self.local_names[self.body.id][inst.handle()].clone(),
        })
    }

    fn edge(&self, edge: &Edge) -> String {
        let args: Vec<_> = edge.args.iter().map(|&arg| self.operand(arg)).collect();
        self.block_with(edge.target, args.join(", "))
    }

    fn block_with(&self, block: Block, values: String) -> String {
        let number = if self.numbers.is_some() { self.cfg.rank(block) } else { block.index() };
        if values.is_empty() { format!("b{number}") } else { format!("b{number}({values})") }
    }

    pub fn operand(&self, value: Value) -> String {
        let inst = &self.body[value];
        match inst.op {
            Opcode::Const => self.number(inst.ty, inst.imm),
            Opcode::Func => spell_function(self.decls, inst.handle()),
            Opcode::Global => format!("@{}", quote(&self.decls.globals[inst.handle()].name)),
            Opcode::Local => self.local_names[self.body.id][inst.handle()].clone(),
            Opcode::Outer => {
                let (owner, local) = inst.outer();
                format!("{}::{}", spell_function(self.decls, owner), self.local_names[owner][local])
            }
            Opcode::Bytes => format!("\"{}\"", self.decls.bytes[inst.handle()].escape_ascii()),
            Opcode::Methods | Opcode::Members | Opcode::Layout => {
                format!("{}({})", inst.op.name(), self.immediate(inst).unwrap_or_default())
            }
            _ => match self.numbers.as_ref().map_or(Some(value.as_u32()), |numbers| numbers[value])
            {
                Some(number) => format!("%{number}"),
                None => "%undefined".into(),
            },
        }
    }

    fn number(&self, ty: Type, bits: i64) -> String {
        let is_finite = eval::float(ty, bits).is_finite();
        match ty {
            Type::Bool => (bits != 0).to_string(),
            Type::I32 => bits.to_string(),
            Type::I64 => format!("{bits}L"),
            Type::F32 if is_finite => format!("{:?}f", f32::from_bits(bits as u32)),
            Type::F64 if is_finite => format!("{:?}", eval::float(ty, bits)),
            _ if bits == 0 => format!("null({})", spell_type(&self.decls.types, ty)),
            _ => format!("bits({}, {bits:#x}L)", spell_type(&self.decls.types, ty)),
        }
    }
}
