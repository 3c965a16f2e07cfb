//! Outside compilers. All of lectern's targets share a front end, so only these can show its faults.

use std::io;
use std::path::Path;

use crate::cases::Case;
use crate::run::{Outcome, Runner};

pub(crate) struct Peer {
    pub name: &'static str,
    /// The generator whose `portable` programs it takes.
    language: &'static str,
    run: fn(&[u8], &Runner) -> io::Result<Outcome>,
}

const PEERS: &[Peer] = &[
    Peer { name: "g++", language: "cmm", run: gxx },
    Peer { name: "GNAT", language: "ada", run: gnat },
    Peer { name: "Chez Scheme", language: "scheme", run: chez },
];

impl Peer {
    pub(crate) fn of(language: &str) -> Option<&'static Peer> {
        PEERS.iter().find(|peer| peer.language == language)
    }

    pub(crate) fn run(&self, case: &Case, runner: &Runner) -> Outcome {
        let outcome =
            runner.write("input", &case.input).and_then(|()| (self.run)(&case.text, runner));
        outcome.unwrap_or_else(Outcome::broken)
    }
}

fn gxx(text: &[u8], runner: &Runner) -> io::Result<Outcome> {
    let compile =
        |words: &[&str]| runner.build(&[&["g++", "-std=c++20", "-w", "-fwrapv"], words].concat());
    if !runner.path("prelude.h.gch").exists() {
        runner.write("prelude.h", include_bytes!("prelude.h"))?;
        compile(&["prelude.h"])?;
    }
    runner.write("program.cpp", text)?;
    compile(&["-include", "prelude.h", "-pipe", "program.cpp", "-o", "program"])?;
    runner.start()
}

/// GNAT wants a file to be named after its procedure, but only warns of one that is not.
fn gnat(text: &[u8], runner: &Runner) -> io::Result<Outcome> {
    runner.write("program.adb", text)?;
    runner.build(&[
        "gnatmake",
        "-q",
        "-f",
        "-gnatws",
        "-gnato",
        "program.adb",
        "-bargs",
        "-shared",
    ])?;
    runner.start()
}

/// Petite is Chez Scheme without its compiler, and starts in a third of the time.
fn chez(text: &[u8], runner: &Runner) -> io::Result<Outcome> {
    runner.write("program.ss", text)?;
    runner.execute(Path::new("petite"), &["--script", "program.ss"])
}
