//! The two ends of the file: the command that builds it, and `main`.

use std::path::Path;

use lectern_ir::{FuncId, Type};
use lectern_typed::Target;

use crate::adapters::Callee;
use crate::expr::Expr;
use crate::{COMPILER_FLAGS, Program, Writer, escape};

/// What any process has to spare of its own stack.
const ORDINARY_STACK: u64 = 4 << 20;
/// For the C library and the collector.
const LIBRARY_STACK: u64 = 1 << 20;
/// How deep tail calls may nest before they are parked.
const SHALLOW_STACK: u64 = 256 << 10;

pub(crate) fn first_comment(program: &Program, libraries: &[&str]) -> String {
    let source = program.decls.files.first().map_or("program", |name| name);
    let stem = |name| Path::new(name).file_stem().and_then(|stem| stem.to_str());
    let default =
        format!("{}.c", stem(source).filter(|stem| !stem.starts_with('<')).unwrap_or("program"));
    let file = program.options.file_name.unwrap_or(&default);
    let executable = stem(file).filter(|&stem| stem != file).unwrap_or("a.out");
    let mut words = [&["cc", "-O2"][..], &COMPILER_FLAGS].concat().join(" ");
    words += if file.ends_with(".c") { " " } else { " -x c " };
    words += &shell_word(file);
    words += &match program.decls.entry {
        Some(_) => format!(" -o {} {}", shell_word(executable), libraries.join(" ")),
        None => " -c".to_owned(),
    };
    let (source, words) = (escape::comment(source), escape::comment(&words));
    format!("/* Translated from {source} by lectern. To build it:\n *\n *     {words}\n */\n")
}

fn shell_word(name: &str) -> String {
    let name = if name.starts_with('-') { format!("./{name}") } else { name.to_owned() };
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./+".contains(letter);
    if name.chars().all(is_plain) { name } else { format!("'{}'", name.replace('\'', r"'\''")) }
}

impl Writer<'_> {
    /// The functions by which the support reaches the program, under their names.
    pub(crate) fn define_hook(&mut self, name: &str) -> Option<String> {
        let decls = self.program.decls;
        let (failure, cause) = match name {
            "rt_stack_overflow" => (decls.on_stack_overflow, "stack overflow"),
            "rt_heap_exhausted" => (decls.on_heap_exhausted, "out of memory"),
            "rt_program" => return Some(self.define_program(decls.entry?)),
            _ => return None,
        };
        let body = match failure {
            Some(failure) => self.failure(failure, vec![Expr::word("rt_line")]),
            None => format!("{}(\"{cause}\");", self.support("rt_fail")),
        };
        Some(format!("static _Noreturn void {name}(int32_t rt_line) {{ {body} }}\n"))
    }

    fn define_program(&mut self, entry: FuncId) -> String {
        let target = Target::Function(entry);
        let call = self.call(Callee::Target(target), vec![]);
        format!("static {} {{ return {call}; }}\n", self.head(Type::I32, "rt_program", &[]))
    }
}

/// `main`, for a file that `has` these pieces of the support so far.
pub(crate) fn main(program: &Program, has: impl Fn(&str) -> bool) -> String {
    let lines = |lines: &[(bool, &str)]| -> String {
        lines
            .iter()
            .filter(|(is_wanted, _)| *is_wanted)
            .map(|(_, line)| format!("    {line}\n"))
            .collect()
    };
    let (collects, slack) = (has("rt_collector"), program.facts.unchecked_stack + LIBRARY_STACK);
    let has_thread = has("rt_stack_limit") || has("rt_parked") || slack > ORDINARY_STACK;
    let mut text = String::new();
    if has_thread {
        text += "static void *rt_run(void *size) {\n";
        text += &lines(&[
            (has("rt_stack_limit"), "rt_stack_limit = (uintptr_t)&size - *(size_t *)size;"),
            (has("rt_parked"), &format!("rt_shallow_limit = (uintptr_t)&size - {SHALLOW_STACK};")),
            (collects, "struct GC_stack_base base;"),
            (collects, "GC_get_stack_base(&base);"),
            (collects, "GC_register_my_thread(&base);"),
            (true, "rt_exit(rt_program());"),
        ]);
        text += "}\n\n";
    }
    let has_arguments = has("rt_arguments");
    text +=
        if has_arguments { "int main(int argc, char **argv) {\n" } else { "int main(void) {\n" };
    text += &lines(&[
        (has_arguments, "rt_arguments = argv;"),
        (has("rt_is_terminal"), "rt_is_terminal = isatty(1);"),
        (collects, "rt_start_collector();"),
        (collects && has_thread, "GC_allow_register_threads();"),
        // Some systems take only whole pages.
        (
            has_thread,
            &format!("rt_run_on_large_stack(rt_run, {}L << 20);", slack.div_ceil(1 << 20)),
        ),
        (!has_thread, "rt_exit(rt_program());"),
    ]);
    text + "}\n"
}
