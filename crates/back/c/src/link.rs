//! Gathers what the entry needs, and lays the file out.

use std::collections::BTreeMap;

use lectern_ir::{FuncId, Origin, Shape};
use lectern_source::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::support::{self, Support};
use crate::{Definition, File, Need, Program, Writer, escape, start};

/// The parts of the file between the two of the support, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    RecordNames,
    Types,
    Classes,
    Strings,
    Globals,
    Prototypes,
    Adapters,
    Program,
    Library,
}

struct Linker<'a> {
    program: &'a Program<'a>,
    functions: FxHashMap<FuncId, Definition>,
    support: Support,
    seen: FxHashSet<Need>,
    pending: Vec<Need>,
    adapter_names: FxHashSet<String>,
    /// Within a section, definitions are in the order of their ranks, and then of their making.
    sections: BTreeMap<(Section, u32), String>,
}

pub(crate) fn link(program: &Program, functions: FxHashMap<FuncId, Definition>) -> File {
    let mut pending = vec![Need::Support("rt_basics".into())];
    if program.decls.entry.is_some() {
        pending.push(Need::Support("rt_program".into()));
    } else {
        let is_own = |id: &FuncId| program.decls.functions[*id].origin == Origin::Program;
        pending.extend(functions.keys().copied().filter(is_own).map(Need::Function));
        pending.sort();
    }
    let mut linker = Linker {
        program,
        functions,
        support: Support::new(program),
        seen: FxHashSet::default(),
        pending,
        adapter_names: FxHashSet::default(),
        sections: BTreeMap::new(),
    };
    linker.settle();
    let collects = program.facts.needs_collector
        && ["rt_allocate_block", "rt_reserve", "rt_release"].iter().any(|name| linker.has(name));
    linker.pending.extend(collects.then(|| Need::Support("rt_collector".into())));
    linker.settle();
    let main = program.decls.entry.map(|_| start::main(program, |name| linker.has(name)));
    let main = main.unwrap_or_default();
    linker.pending.extend(support::words(&main).map(|name| Need::Support(name.into())));
    linker.settle();
    linker.assemble(&main)
}

impl Linker<'_> {
    fn has(&self, name: &str) -> bool {
        self.seen.contains(&Need::Support(name.into()))
    }

    fn settle(&mut self) {
        while let Some(need) = self.pending.pop() {
            self.define(need);
        }
    }

    fn define(&mut self, need: Need) {
        if !self.seen.insert(need.clone()) {
            return;
        }
        let Program { decls, names, objects, .. } = self.program;
        let mut writer = Writer::new(self.program);
        let (section, rank, text) = match need {
            Need::Support(name) => {
                self.pending.extend(self.support.take(&name).into_iter().map(Need::Support));
                let Some(hook) = writer.define_hook(&name) else { return };
                (Section::Adapters, 1, hook)
            }
            Need::Record(record) => {
                self.pending.push(Need::Fields(record));
                let name = &names.records[record];
                (Section::RecordNames, record.as_u32(), format!("typedef struct {name} {name};\n"))
            }
            Need::Fields(record) => (Section::Types, 0, writer.define_fields(record)),
            Need::Slice(element) => (Section::Types, 0, writer.define_slice(element)),
            Need::FunctionType(sig) => (Section::Types, 0, writer.define_function_type(sig)),
            Need::Class(shape) => {
                let number = objects.classes.number(shape);
                (
                    Section::Classes,
                    number,
                    format!("enum {{ {} = {number} }};\n", names.classes[shape]),
                )
            }
            Need::String(bytes) => {
                let (define, class) = (writer.support("RT_STRING"), writer.class(Shape::BYTES));
                let (name, literal) = (&names.strings[bytes], escape::string(&decls.bytes[bytes]));
                (
                    Section::Strings,
                    bytes.as_u32(),
                    format!("{define}({name}, {class}, {literal});\n"),
                )
            }
            Need::Global(global) => {
                let declared =
                    writer.declare_memory(decls.globals[global].shape, &names.globals[global]);
                (Section::Globals, global.as_u32(), format!("static {declared};\n"))
            }
            Need::Function(id) => {
                let function =
                    self.functions.remove(&id).expect("a function that is called has a body");
                let is_own = decls.functions[id].origin == Origin::Program;
                let rank = id.as_u32() + if is_own { 0 } else { decls.functions.len() as u32 };
                self.sections.insert((Section::Prototypes, rank), function.prototype);
                writer.needs = function.needs;
                (if is_own { Section::Program } else { Section::Library }, rank, function.text)
            }
            Need::Adapter(adapter) if self.adapter_names.insert(writer.adapter_name(&adapter)) => {
                (Section::Adapters, 0, writer.define_adapter(&adapter))
            }
            Need::Adapter(_) => return,
        };
        // Types and adapters have no prototypes, so those that one needs must precede it.
        for need in writer.needs {
            let must_precede = match need {
                Need::Fields(_) | Need::Slice(_) | Need::FunctionType(_) => {
                    section == Section::Types
                }
                Need::Adapter(_) => section == Section::Adapters,
                _ => false,
            };
            if must_precede { with_stack(|| self.define(need)) } else { self.pending.push(need) }
        }
        let so_far = self.sections.entry((section, rank)).or_default();
        *so_far += if section >= Section::Adapters { "\n" } else { "" };
        *so_far += &text;
    }

    fn assemble(self, main: &str) -> File {
        let wanted =
            [("-lgc", self.has("rt_collector")), ("-lm", true), ("-pthread", self.has("rt_run"))];
        let libraries: Vec<&str> =
            wanted.iter().filter(|(_, is_wanted)| *is_wanted).map(|(name, _)| *name).collect();
        let mut text = start::first_comment(self.program, &libraries);
        let (includes, code) = self.support.part(0);
        text += &format!("#define _POSIX_C_SOURCE 200809L\n{includes}\n{code}");
        let mut last = None;
        for ((section, _), definitions) in &self.sections {
            if last.replace(*section) != Some(*section) {
                match section {
                    Section::Program => text += &heading("The program"),
                    Section::Library => {
                        text += &(line_reset(&text) + &heading("lectern's library"))
                    }
                    Section::Adapters => {}
                    _ => text += "\n",
                }
            }
            text += definitions;
        }
        let (includes, code) = self.support.part(1);
        if !code.is_empty() {
            if last == Some(Section::Program) {
                text += &line_reset(&text);
            }
            text += &format!("{}\n{includes}\n{code}\n{main}", heading("The system"));
        }
        File { text, libraries }
    }
}

fn heading(title: &str) -> String {
    format!("\n/* {:-<92} */\n", format!("---- {title} "))
}

/// Goes back from the source's lines to the file's own.
fn line_reset(text: &str) -> String {
    format!("#line {} \"<lectern>\"\n", text.bytes().filter(|&byte| byte == b'\n').count() + 2)
}
