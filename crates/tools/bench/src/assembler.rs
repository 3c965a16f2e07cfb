//! Times `lectern jasmin` beside Debian's `jasmin`, and `lectern run` beside that and `java`, on a
//! file such as a student's compiler writes.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::measure::{Measure, best_of, output_of};
use crate::suites::{Compiler, native};
use crate::table::Table;
use crate::{Session, root};

const PEERS: &[Compiler] = &[native("jasmin", &[])];
const RUNNERS: &[Compiler] = &[native("jasmin and java", &[])];
const SOURCE: &str = "examples/words.cmm";

impl Session<'_> {
    pub(crate) fn time_assemblers(&self) -> Result<Table> {
        let (mut table, name) = (Table::new("Assembly time", PEERS), "jasmin/words");
        if !self.wants(&format!("assemble/{name}")) {
            return Ok(table);
        }
        let (text, input, expected) = self.jasmin_program()?;
        let mut commands = [Command::new(&self.lectern), Command::new(PEERS[0].name)];
        commands[0].arg("jasmin");
        let folders = ["ours", "theirs"].map(|folder| self.scratch.join(folder));
        for (command, folder) in commands.iter_mut().zip(&folders) {
            std::fs::create_dir_all(folder)?;
            command.arg("-d").args([folder, &text]);
        }
        table.add(name.into(), best_of(self.arguments.rounds, &mut commands, &input)?);

        for (command, folder) in commands.iter().zip(&folders) {
            ensure!(run(folder, &input)? == expected, "wrong output from the class of {command:?}");
        }
        Ok(table)
    }

    pub(crate) fn time_bytecode(&self) -> Result<Table> {
        let mut table = Table::new("From Jasmin text to exit", RUNNERS);
        if self.wants("bytecode/jasmin/homework") {
            let text = root().join("bench/jasmin/homework.j");
            let expected = std::fs::read(text.with_extension("out"))?;
            let measures = self.time_both_ways(&text, "/dev/null".as_ref(), &expected)?;
            table.add("jasmin/homework".into(), measures);
        }
        if self.wants("bytecode/jasmin/words") {
            let (text, input, expected) = self.jasmin_program()?;
            table.add("jasmin/words".into(), self.time_both_ways(&text, &input, &expected)?);
        }
        Ok(table)
    }

    fn time_both_ways(&self, text: &Path, input: &Path, expected: &[u8]) -> Result<Vec<Measure>> {
        let mut commands = [Command::new(&self.lectern), Command::new("sh")];
        commands[0].arg("run").arg(text);
        let script = r#"jasmin -d "$1" "$2" >/dev/null && exec java -cp "$1" Main"#;
        commands[1].args(["-c", script, "sh"]).arg(self.scratch).arg(text);
        for command in &mut commands {
            ensure!(output_of(command, input)? == expected, "wrong output from {command:?}");
        }
        best_of(self.arguments.rounds, &mut commands, input)
    }

    /// The text, its input and what it must print.
    fn jasmin_program(&self) -> Result<(PathBuf, PathBuf, Vec<u8>)> {
        let (source, text) = (root().join(SOURCE), self.scratch.join("Main.j"));
        let input = source.with_extension("in");
        let mut compile = Command::new(&self.lectern);
        output_of(compile.args(["course", "ncku"]).args([&source, &text]), &input)?;
        Ok((text, input, std::fs::read(source.with_extension("out"))?))
    }
}

fn run(classes: &Path, input: &Path) -> Result<Vec<u8>> {
    output_of(Command::new("java").arg("-cp").arg(classes).arg("Main"), input)
}
