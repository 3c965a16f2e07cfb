//! The table of languages and their peers.

use std::path::Path;
use std::process::Command;

const CPP: &[&str] = &["-O2", "-fwrapv", "-ffp-contract=off", "-include", "prelude.h", "-x", "c++"];
pub(crate) const BUILD_PEERS: &[Compiler] = &[native("gcc", C), native("clang-19", C)];
const C: &[&str] = &["-O2", "-ffp-contract=off"];

const JAVA: &[Compiler] = &[
    Compiler { name: "java, G1", kind: Kind::Java(&["-XX:+UseG1GC"]) },
    Compiler { name: "java, serial", kind: Kind::Java(&["-XX:+UseSerialGC"]) },
];

const COOL: Suite = Suite {
    name: "cool",
    folder: "cool",
    extension: "cl",
    target: Target::Native,
    run_peers: JAVA,
};

pub(crate) const SUITES: &[Suite] = &[
    Suite {
        name: "cmm",
        folder: "cmm",
        extension: "cmm",
        target: Target::Native,
        run_peers: &[native("g++", CPP), native("clang++-19", CPP)],
    },
    COOL,
    Suite { name: "cool-jvm", target: Target::Jvm, ..COOL },
    Suite {
        name: "scheme",
        folder: "scheme",
        extension: "ss",
        target: Target::Native,
        run_peers: &[Compiler { name: "Chez Scheme", kind: Kind::Chez }],
    },
    Suite {
        name: "adacs",
        folder: "adacs",
        extension: "adb",
        target: Target::Native,
        run_peers: &[Compiler { name: "gnatmake", kind: Kind::Gnat }],
    },
];

pub(crate) struct Suite {
    pub name: &'static str,
    /// Under `bench/`.
    pub folder: &'static str,
    pub extension: &'static str,
    pub target: Target,
    /// They compile the benchmarks, or their twins.
    pub run_peers: &'static [Compiler],
}

/// What lectern builds for.
pub(crate) enum Target {
    Native,
    Jvm,
}

impl Suite {
    /// The command by which lectern builds a program at `output`, and the one that runs it.
    pub(crate) fn commands(
        &self,
        lectern: &Path,
        source: &Path,
        output: &Path,
    ) -> (Command, Command) {
        let mut build = Command::new(lectern);
        build.arg("build").arg(source).arg("-o");
        if let Target::Native = self.target {
            build.arg(output);
            return (build, Command::new(output));
        }
        let (jar, mut run) = (output.with_extension("jar"), Command::new("java"));
        build.arg(&jar).args(["-t", "jvm"]);
        // The collector that `lectern run` chooses.
        run.args(["-XX:+UseSerialGC", "-jar"]).arg(jar);
        (build, run)
    }
}

pub(crate) struct Compiler {
    pub name: &'static str,
    kind: Kind,
}

enum Kind {
    /// The program of that name, which builds an executable with these flags.
    Native(&'static [&'static str]),
    /// `javac` on the twin in Java, whose class `Main` then runs with these flags.
    Java(&'static [&'static str]),
    /// `compile-program`, through the script beside the benchmarks.
    Chez,
    Gnat,
}

pub(crate) const fn native(name: &'static str, flags: &'static [&'static str]) -> Compiler {
    Compiler { name, kind: Kind::Native(flags) }
}

impl Compiler {
    /// The command that builds a program at `output`, and the one that runs it. The first runs in
    /// the source's folder, where the flags may name other files.
    pub(crate) fn commands(&self, source: &Path, output: &Path) -> (Command, Command) {
        let (mut build, mut run);
        match self.kind {
            Kind::Native(flags) => {
                (build, run) = (Command::new(self.name), Command::new(output));
                build.args(flags).arg(source).arg("-o").arg(output);
            }
            Kind::Java(flags) => {
                let classes = output.with_extension("classes");
                (build, run) = (Command::new("javac"), Command::new("java"));
                build.arg(source.with_extension("java")).arg("-d").arg(&classes);
                run.args(flags).arg("-cp").arg(classes).arg("Main");
            }
            Kind::Chez => {
                (build, run) = (Command::new("chezscheme"), Command::new("chezscheme"));
                build.args(["--script", "chez.scm"]).arg(source).arg(output);
                run.arg("--program").arg(output);
            }
            // It leaves files where it runs, so that is the output's folder.
            Kind::Gnat => {
                let mut build = Command::new("gnatmake");
                build.args(["-f", "-q", "-O2", "-gnatn"]).arg(source).arg("-o").arg(output);
                build.current_dir(output.parent().unwrap_or(output));
                return (build, Command::new(output));
            }
        }
        build.current_dir(source.parent().unwrap_or(source));
        (build, run)
    }
}
