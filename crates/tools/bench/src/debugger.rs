//! Times programs under `lectern debug`, with breakpoints and watchpoints that are never hit.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::Session;
use crate::measure::best_of;
use crate::table::print_rows;

/// Names and sources. Each has a function `rare` that is never reached, a function `work`, and in
/// its scope a variable `quiet` that does not change.
const PROGRAMS: &[(&str, &str)] = &[
    (
        "collatz.cmm",
        "int quiet;
        void rare(long n) { quiet = n; cout << quiet; }
        long work(int limit) {
            long total = 0;
            for (int start = 1; start < limit; start++) {
                for (long n = start; n != 1; total++) {
                    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
                }
                if (total < 0) rare(total);
            }
            return total;
        }
        int main() { cout << work(2000000) << quiet; }",
    ),
    // Here `quiet` is on the heap, so the debugger must follow it through every collection.
    (
        "trees.cl",
        "class Tree {
            left : Tree;
            right : Tree;
            grow(depth : Int) : Tree { {
                if depth = 0 then self else {
                    left <- (new Tree).grow(depth - 1);
                    right <- (new Tree).grow(depth - 1);
                } fi;
                self;
            } };
            size() : Int { if isvoid left then 1 else left.size() + right.size() fi };
        };
        class Main inherits IO {
            quiet : Int;
            me : Main <- self;
            rare() : Int { quiet <- quiet + 1 };
            work() : Object {
                let round : Int in while round < 1000 loop {
                    if (new Tree).grow(15).size() < 0 then me.rare() else 0 fi;
                    round <- round + 1;
                } pool
            };
            main() : Object { { me.work(); out_int(quiet); } };
        };",
    ),
];

/// Headings, lectern's arguments, and the debugger's commands.
const WAYS: &[(&str, &str, &[&str])] = &[
    ("`run`", "run", &[]),
    ("`run -g`", "run -g", &[]),
    ("`break`", "debug --batch", &["break rare", "run"]),
    ("`hbreak`", "debug --batch", &["hbreak rare", "run"]),
    ("`watch`", "debug --batch", &["tbreak work", "run", "watch --by registers quiet", "continue"]),
];

impl Session<'_> {
    pub(crate) fn time_debugger(&self) -> Result<()> {
        let mut rows = vec![];
        for ((file, source), level) in PROGRAMS.iter().flat_map(|it| [(it, "-O0"), (it, "-O2")]) {
            if !self.wants(&format!("debug/{file}{level}")) {
                continue;
            }
            fs::write(self.scratch.join(file), source)?;
            let command = |&(_, words, script): &(&str, &str, &[&str])| {
                let mut command = Command::new(&self.lectern);
                command.current_dir(self.scratch).args(words.split(' ')).args([file, level]);
                command.args(script.iter().flat_map(|line| ["-ex", line]));
                command
            };
            let mut commands: Vec<Command> = WAYS.iter().map(command).collect();
            let measures = best_of(self.arguments.rounds, &mut commands, Path::new("/dev/null"))?;
            let times = measures.iter().map(|it| format!("{:.0} ms", it.seconds(self.clock) * 1e3));
            rows.push([format!("{file} {level}")].into_iter().chain(times).collect());
        }
        let headings = WAYS.iter().map(|&(heading, ..)| heading);
        print_rows(&Vec::from_iter(["Under the debugger"].into_iter().chain(headings)), &rows);
        Ok(())
    }
}
