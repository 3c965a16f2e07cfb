//! The table of languages, their peers, and the ratios that lectern is to stay within.

use std::path::Path;
use std::process::Command;

const CPP: &[&str] = &["-O2", "-fwrapv", "-ffp-contract=off", "-xc++"];
const CPP_AT_BEST: &[&str] = &["-O3", "-march=native", "-fwrapv", "-ffp-contract=off", "-xc++"];
const C: &[&str] = &["-O2", "-ffp-contract=off"];

pub(crate) const SUITES: &[Suite] = &[
    Suite {
        folder: "cmm",
        extension: "cmm",
        entries: &[Entry { name: "cmm", title: "C--", target: Target::Native, required: 1.0 }],
        compilers: &[
            peer("g++", Kind::Cpp("g++", CPP)),
            peer("clang++-19", Kind::Cpp("clang++-19", CPP)),
            for_scale("clang++-19 -O3 -march=native", Kind::Cpp("clang++-19", CPP_AT_BEST)),
        ],
    },
    Suite {
        folder: "adacs",
        extension: "adb",
        entries: &[Entry { name: "adacs", title: "Ada", target: Target::Native, required: 0.85 }],
        compilers: &[peer("gnatmake", Kind::Gnat)],
    },
    Suite {
        folder: "cool",
        extension: "cl",
        entries: &[
            Entry { name: "cool", title: "COOL", target: Target::Native, required: 0.7 },
            Entry { name: "cool-jvm", title: "COOL on jvm", target: Target::Jvm, required: 1.1 },
        ],
        compilers: &[
            peer("java, G1", Kind::Java(&["-XX:+UseG1GC"])),
            peer("java, serial", Kind::Java(&["-XX:+UseSerialGC"])),
        ],
    },
    Suite {
        folder: "scheme",
        extension: "ss",
        entries: &[Entry {
            name: "scheme",
            title: "Scheme",
            target: Target::Native,
            required: 0.6,
        }],
        compilers: &[peer("Chez Scheme", Kind::Chez)],
    },
];

/// They compile a generated program's twins.
pub(crate) const BUILDERS: &[Compiler] = &[
    native("gcc", C),
    native("clang-19", C),
    peer("javac", Kind::Java(&[])),
    for_scale("tcc", Kind::C(&[])),
];
pub(crate) const REQUIRED_OF_BUILDS: f64 = 0.05;

/// The run-time benchmarks of one language.
pub(crate) struct Suite {
    /// Under `bench/` and `bench/held-out/`.
    pub folder: &'static str,
    pub extension: &'static str,
    pub entries: &'static [Entry],
    /// They compile the benchmarks, or their twins.
    pub compilers: &'static [Compiler],
}

/// One way in which lectern builds a suite.
pub(crate) struct Entry {
    pub name: &'static str,
    pub title: &'static str,
    pub target: Target,
    /// Of the geometric mean of lectern's time over the fastest peer's.
    pub required: f64,
}

pub(crate) enum Target {
    Native,
    Jvm,
}

impl Target {
    /// The command by which lectern builds a program at `output`, and the one that runs it.
    pub(crate) fn commands(
        &self,
        lectern: &Path,
        source: &Path,
        output: &Path,
    ) -> (Command, Command) {
        let mut build = Command::new(lectern);
        build.arg("build").arg(source).arg("-o");
        if let Target::Native = self {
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
    /// If not, it is shown for scale and counts in no ratio.
    pub is_peer: bool,
    kind: Kind,
}

enum Kind {
    /// The program of that name, which builds the twin in C with these flags.
    C(&'static [&'static str]),
    /// A program that builds C-- as C++, with these flags and `prelude.h`.
    Cpp(&'static str, &'static [&'static str]),
    /// `javac` on the twin in Java, whose class `Main` then runs with these flags.
    Java(&'static [&'static str]),
    /// `compile-program`, through `chez.scm`.
    Chez,
    Gnat,
}

const fn peer(name: &'static str, kind: Kind) -> Compiler {
    Compiler { name, is_peer: true, kind }
}

const fn for_scale(name: &'static str, kind: Kind) -> Compiler {
    Compiler { name, is_peer: false, kind }
}

pub(crate) const fn native(name: &'static str, flags: &'static [&'static str]) -> Compiler {
    peer(name, Kind::C(flags))
}

impl Compiler {
    /// A method of Java holds at most 64 KiB of code.
    pub(crate) fn takes_long_functions(&self) -> bool {
        !matches!(self.kind, Kind::Java(_))
    }

    /// The command that builds a program, or its twin, at or beside `output`, and the one that
    /// runs it.
    pub(crate) fn commands(&self, source: &Path, output: &Path) -> (Command, Command) {
        let (mut build, mut run) = (Command::new(self.name), Command::new(output));
        let benchmarks = crate::root().join("bench");
        match self.kind {
            Kind::C(flags) => {
                build.args(flags).arg(source.with_extension("c")).arg("-o").arg(output);
            }
            Kind::Cpp(program, flags) => {
                build = Command::new(program);
                build.args(flags).arg("-include").arg(benchmarks.join("cmm/prelude.h"));
                build.arg(source).arg("-o").arg(output);
            }
            Kind::Java(flags) => {
                let classes = output.with_file_name("classes");
                (build, run) = (Command::new("javac"), Command::new("java"));
                build.arg(source.with_extension("java")).arg("-d").arg(&classes);
                run.args(flags).arg("-cp").arg(classes).arg("Main");
            }
            Kind::Chez => {
                (build, run) = (Command::new("chezscheme"), Command::new("chezscheme"));
                build
                    .arg("--script")
                    .arg(benchmarks.join("scheme/chez.scm"))
                    .args([source, output]);
                run.arg("--program").arg(output);
            }
            // It leaves files where it runs, so that is the output's folder.
            Kind::Gnat => {
                build.args(["-f", "-q", "-O2", "-gnatn"]).arg(source).arg("-o").arg(output);
                build.current_dir(output.parent().unwrap_or(output));
            }
        }
        (build, run)
    }
}
