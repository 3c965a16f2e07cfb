//! Times `lectern jasmin` beside Debian's `jasmin`, on a file such as a student's compiler writes.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::measure::{best_of, output_of};
use crate::suites::{Compiler, native};
use crate::table::Table;
use crate::{Session, root};

const PEERS: &[Compiler] = &[native("jasmin", &[])];

impl Session<'_> {
    pub(crate) fn time_assemblers(&self) -> Result<Table> {
        let (mut table, name) = (Table::new("Assembly time", PEERS), "jasmin/words");
        if !self.wants(&format!("assemble/{name}")) {
            return Ok(table);
        }
        let (source, text) = (root().join("examples/words.cmm"), self.scratch.join("Main.j"));
        let input = source.with_extension("in");
        let mut compile = Command::new(&self.lectern);
        output_of(compile.args(["course", "ncku"]).args([&source, &text]), &input)?;

        let mut commands = [Command::new(&self.lectern), Command::new(PEERS[0].name)];
        commands[0].arg("jasmin");
        let folders = ["ours", "theirs"].map(|folder| self.scratch.join(folder));
        for (command, folder) in commands.iter_mut().zip(&folders) {
            std::fs::create_dir_all(folder)?;
            command.arg("-d").args([folder, &text]);
        }
        table.add(name.into(), best_of(self.arguments.rounds, &mut commands, &input)?);

        let expected = std::fs::read(source.with_extension("out"))?;
        for (command, folder) in commands.iter().zip(&folders) {
            ensure!(run(folder, &input)? == expected, "wrong output from the class of {command:?}");
        }
        Ok(table)
    }
}

fn run(classes: &Path, input: &Path) -> Result<Vec<u8>> {
    output_of(Command::new("java").arg("-cp").arg(classes).arg("Main"), input)
}
