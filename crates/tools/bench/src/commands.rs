//! Times lectern's other commands on a small and a large input. They have no peers.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::Session;
use crate::generate::{FAMILIES, LARGE, SMALL, Size};
use crate::measure::{best_of, once, output_of};
use crate::table::print_rows;

/// A command line, in which `%` stands for the size of the input.
struct Job {
    name: String,
    line: String,
    /// The file that is its standard input.
    input: &'static str,
}

/// Names and arguments, for each language.
const ON_PROGRAMS: &[[&str; 2]] = &[
    ["check", "check"],
    ["show-ast", "show ast"],
    ["show-typed", "show typed"],
    ["show-ir", "show ir"],
    ["show-asm", "show asm"],
    ["O0", "build -O0 -o out"],
    ["interp", "run -t interp"],
];

const NUMBER: &str = "arrays/%.in";

/// Names, command lines, standard inputs, and the files that keep their output for later rows.
const OTHERS: &[(&str, &str, &str, Option<&str>)] = &[
    ("course/ncku", "course ncku arrays/%.cmm", NUMBER, Some("%.j")),
    ("jasmin", "jasmin -d % %.j", NUMBER, Some("%.log")),
    ("disasm", "disasm %/Main.class", NUMBER, None),
    ("course/cool-lexer", "course cool-lexer scalars/%.cl", NUMBER, Some("%.tokens")),
    ("course/cool-parser", "course cool-parser", "%.tokens", Some("%.tree")),
    ("course/cool-semant", "course cool-semant", "%.tree", None),
    ("course/viper", "course viper scalars/%.vp", NUMBER, None),
    ("course/cycles", "course cycles %.classes", NUMBER, None),
    ("course/p523", "course p523 %.registers", NUMBER, None),
];

const SIZES: [Size; 2] = [SMALL, LARGE];

impl Session<'_> {
    pub(crate) fn time_commands(&self) -> Result<()> {
        let mut rows = vec![];
        for job in self.jobs()? {
            if !self.wants(&format!("commands/{}", job.name)) {
                continue;
            }
            if rows.is_empty() {
                SIZES.iter().try_for_each(|size| self.prepare(size))?;
            }
            let mut row = vec![job.name];
            for size in &SIZES {
                let (command, input) = (self.command(&job.line, size), self.file(job.input, size));
                row.push(
                    best_of(self.arguments.rounds, &mut [command], &input)?[0].cell(self.clock),
                );
            }
            rows.push(row);
        }
        print_rows(&["Command", SIZES[0].name, SIZES[1].name], &rows);
        Ok(())
    }

    fn jobs(&self) -> Result<Vec<Job>> {
        let mut actions: Vec<_> = ON_PROGRAMS.iter().map(|row| row.map(String::from)).collect();
        // The first target is the default, which `build/` times.
        for target in self.targets()?.into_iter().skip(1) {
            actions.push([format!("t-{target}"), format!("build -t {target} -o out.{target}")]);
        }
        let mut jobs = vec![];
        for [action, arguments] in actions {
            for family in FAMILIES {
                jobs.extend(family.languages.iter().map(|(language, syntax)| Job {
                    name: format!("{action}/{language}"),
                    line: format!("{arguments} {}/%.{}", family.name, syntax.extension),
                    input: NUMBER,
                }));
            }
        }
        let others = OTHERS.iter();
        jobs.extend(others.map(|&(name, line, input, _)| Job {
            name: name.into(),
            line: line.into(),
            input,
        }));
        Ok(jobs)
    }

    /// Those that `build --help` lists.
    fn targets(&self) -> Result<Vec<String>> {
        let mut command = Command::new(&self.lectern);
        let help = output_of(command.args(["build", "--help"]), Path::new("/dev/null"))?;
        let help = String::from_utf8(help)?;
        let (list, _) = (help.split_once("--target"))
            .and_then(|(_, rest)| rest.split_once("possible values:")?.1.split_once(']'))
            .context("`lectern build --help` lists no targets")?;
        Ok(list.split(',').map(|target| target.trim().into()).collect())
    }

    fn prepare(&self, size: &Size) -> Result<()> {
        FAMILIES.iter().try_for_each(|family| self.generate(family, size).map(drop))?;
        fs::write(self.file("%.classes", size), class_tree(size.lines))?;
        fs::write(self.file("%.registers", size), register_program(size.lines))?;
        for &(_, line, input, output) in OTHERS {
            let Some(output) = output else { continue };
            let output = File::create(self.file(output, size))?;
            once(&mut self.command(line, size), &self.file(input, size), output.into())?;
        }
        Ok(())
    }

    fn command(&self, line: &str, size: &Size) -> Command {
        let mut command = Command::new(&self.lectern);
        command.current_dir(self.scratch).args(line.replace('%', size.name).split(' '));
        command
    }

    fn file(&self, name: &str, size: &Size) -> PathBuf {
        self.scratch.join(name.replace('%', size.name))
    }
}

/// A binary tree of classes, in which one leaf is also a parent of the root.
fn class_tree(lines: usize) -> String {
    let line = |parent| format!("Class{parent} -> Class{}, Class{}\n", 2 * parent, 2 * parent + 1);
    (1..lines).map(line).collect::<String>() + &format!("Class{lines} -> Class1\n")
}

/// A program of the Scheme course's first week.
fn register_program(lines: usize) -> String {
    const REGISTERS: [&str; 5] = ["rax", "rcx", "rdx", "rbx", "r12"];
    let line = |number: usize| {
        let (target, source) = (REGISTERS[number % 5], REGISTERS[number / 5 % 5]);
        match number < REGISTERS.len() || number.is_multiple_of(7) {
            true => format!("\n  (set! {target} {number})"),
            false => {
                format!("\n  (set! {target} ({} {target} {source}))", ["+", "-", "*"][number % 3])
            }
        }
    };
    format!("(begin{})\n", (0..lines).map(line).collect::<String>())
}
