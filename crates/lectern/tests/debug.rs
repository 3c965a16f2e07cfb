//! The debugger against real processes, gdb against `-g`, and backtraces outside both.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use snapbox::assert::DEFAULT_ACTION_ENV;
use snapbox::cmd::Command;
use snapbox::{Assert, Data, assert_data_eq};

const LECTERN: &str = env!("CARGO_BIN_EXE_lectern");
const PROMPT: &str = "(lectern) ";
const PATIENCE: Duration = Duration::from_secs(120);

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/debug")
}

/// Both streams of a command, in order.
fn output(program: &str, words: &[&str], input: &str) -> String {
    let command = Command::new(program).current_dir(folder()).args(words).stdin(input.to_owned());
    String::from_utf8_lossy(&command.stderr_to_stdout().timeout(PATIENCE).output().unwrap().stdout)
        .into_owned()
}

fn debug(flags: &str, commands: &str) -> String {
    let words: Vec<&str> = ["debug"].into_iter().chain(flags.split(' ')).collect();
    output(LECTERN, &words, commands)
}

/// A session's file has its command line, and then what a terminal would show.
fn session(name: &str) {
    let path = folder().join(name).with_extension("session");
    let text = fs::read_to_string(&path).unwrap();
    let flags = text.lines().next().unwrap().strip_prefix("$ lectern debug ").unwrap();
    let commands: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix(PROMPT)).collect();
    let actual =
        format!("$ lectern debug {flags}\n{}", debug(flags, &(commands.join("\n") + "\n")));
    let check = Assert::new().action_env(DEFAULT_ACTION_ENV).normalize_paths(false);
    check.eq(actual, Data::read_from(&path, None));
}

macro_rules! sessions {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            session(stringify!($name));
        }
    )*};
}

sessions!(cmm viper cool ada adacs scheme jasmin slots optimized conditions mistakes watching deep unwinding);

#[test]
fn a_class_file_is_debugged_in_its_java_source() {
    let built = tempfile::tempdir().unwrap();
    let source = built.path().join("Queue.java");
    fs::copy(folder().join("Queue.java"), &source).unwrap();
    Command::new("javac").arg("-g").arg(&source).assert().success();
    let commands =
        "break take\nrun\nprint this\nprint size + made\nup\ninfo locals\ndelete\ncontinue\n";
    assert_data_eq!(
        debug(source.with_extension("class").to_str().unwrap(), commands),
        "...\nthis = Queue {items = {\"née\", null}, size = 1, isOpen = true}\n\
         ...\nsize + made = 2\n...\ngrade = 'B'\n...\n\
         The program has raised java.lang.ArrayIndexOutOfBoundsException, and nothing will handle it.\n\
         Queue.take (this=[..]) at [..]Queue.java:8\n8[..]return items[--size];\n"
    );
}

#[test]
fn java_variables_keep_to_their_blocks_and_the_library_to_itself() {
    let built = tempfile::tempdir().unwrap();
    let source = built.path().join("Blocks.java");
    fs::copy(folder().join("Blocks.java"), &source).unwrap();
    Command::new("javac").arg("-g").arg(&source).assert().success();
    let commands = "break 12\nbreak 17\nrun one\nset second = 7\ninfo locals\ncontinue\ninfo locals\n\
                    print size == Size.LARGE\n";
    assert_data_eq!(
        debug(source.with_extension("class").to_str().unwrap(), commands),
        "...\nBlocks.main (arguments={\"one\"}) at [..]\n...\n\
         (lectern) info locals\nsecond = 7\ntext = \"1\"\n(lectern) continue\n...\n\
         (lectern) info locals\nblocks = Blocks {hash = 5}\nout = java.io.PrintStream {}\n\
         size = Blocks$Size {name = \"LARGE\", ordinal = 1}\ntext = \"17\"\n\
         ...\nsize == Size.LARGE = true\n"
    );
}

#[test]
fn a_run_appends_to_a_file_or_uses_a_device_both_ways() {
    let written = tempfile::NamedTempFile::new().unwrap();
    let name = written.path().display();
    let run = |sign| format!("run {sign} {name}\ncontinue\n");
    let commands = run(">") + &run(">") + &run(">>") + "run < /dev/null > /dev/null\n";
    assert!(!debug("shapes.cmm", &commands).contains("would be lost"));
    assert_eq!(fs::read_to_string(&written).unwrap(), "10\n10\n");
}

#[test]
fn operators_mean_what_they_do_in_the_language() {
    for (file, expression, value) in [
        ("shapes.cmm", "~5", "-6"),
        ("shapes.cmm", "1 | 6 ^ 3 & 5", "7"),
        ("shapes.cmm", "2 < 1 == 3 < 2", "true"),
        ("zoo.cl", "~5", "-5"),
        ("orders.adb", "-7 mod 3", "-1"),
        ("orders.adb", "-7 + 3", "-4"),
        ("lists.ss", "(quotient 7 2)", "3"),
        ("lists.ss", "(/ 6 2)", "3"),
    ] {
        let expected = format!("{PROMPT}print {expression}\n{expression} = {value}\n");
        assert_eq!(debug(file, &format!("print {expression}\n")), expected);
    }
    assert!(debug("lists.ss", "print (/ 7 2)\n").contains("error: the exact result is not"));
}

#[test]
fn a_batch_fails_if_a_command_does() {
    let batch = |command: &str| {
        let words =
            ["debug", "gcd.vp", "--batch", "-ex", "break gcd", "-ex", "run", "-ex", command];
        Command::new(LECTERN).current_dir(folder()).args(words).assert()
    };
    batch("print a - b").success().stdout_eq("...\na - b = 30\n");
    batch("print c").code(1).stderr_eq("error: there is no variable `c`[..]\n");
}

/// Each change that a watchpoint on a heap field reports, and the last line of `info break`.
fn changes(flags: &str, mechanism: &str) -> (Vec<String>, String) {
    let commands = format!(
        "tbreak 21\nrun\nwatch --by {mechanism} account.balance\n{}info break\n",
        "continue\n".repeat(4)
    );
    let text = debug(flags, &commands);
    let reports = text
        .lines()
        .skip_while(|line| !line.ends_with("continue"))
        .take_while(|line| !line.ends_with("info break"));
    (reports.map(str::to_owned).collect(), text.lines().last().unwrap().to_owned())
}

#[test]
fn the_three_mechanisms_see_the_same_changes_across_collections() {
    let (expected, cost) = changes("bank.cl --gc-stress", "registers");
    let values: Vec<&str> =
        expected.iter().filter_map(|line| line.strip_prefix("New value = ")).collect();
    assert_eq!(values, ["101", "103", "106", "110"]);
    assert_data_eq!(cost, "[..]by debug register: 4 hits, 4 false hits");
    for (mechanism, wanted) in [
        ("pages", "[..]by page protection: 4 hits, [..] false hits"),
        ("steps", "[..]by single-stepping: 4 hits, 0 false hits, [..] steps"),
    ] {
        let (seen, cost) = changes("bank.cl --gc-stress", mechanism);
        assert_eq!(seen, expected, "by {mechanism}");
        assert_data_eq!(cost, wanted);
    }
}

/// A stop at a line, with each variable's value there.
type Snapshot = (String, Vec<(String, String)>);

/// The first stops of a run with a breakpoint on every line.
fn snapshots(file: &str, level: &str, stops: usize) -> Vec<Snapshot> {
    let lines = fs::read_to_string(folder().join(file)).unwrap().lines().count();
    let breaks: String = (1..=lines).map(|line| format!("break {line}\n")).collect();
    let commands = breaks + "run\n" + &"info args\ninfo locals\ncontinue\n".repeat(stops);
    let text = debug(&format!("{file} {level}"), &commands);
    assert!(!text.contains("error: cannot"), "{text}");
    let snapshot = |text: &str| {
        let (stop, values) = text
            .split_once("(lectern) info args\n")
            .filter(|(stop, _)| stop.contains("Breakpoint"))?;
        let line =
            stop.lines().rfind(|line| !line.starts_with("stack:"))?.split(' ').next()?.to_owned();
        let values = values.lines().filter_map(|line| line.split_once(" = "));
        Some((line, values.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()))
    };
    text.split_once("(lectern) run\n")
        .unwrap()
        .1
        .split("(lectern) continue\n")
        .filter_map(snapshot)
        .collect()
}

/// Whether a value is the same but for the parts that are optimized out.
fn agrees(optimized: &str, whole: &str) -> bool {
    let Some((known, rest)) = optimized.split_once("<optimized out>") else {
        return optimized == whole;
    };
    whole.strip_prefix(known).is_some_and(|whole| {
        (0..=whole.len()).filter_map(|at| whole.get(at..)).any(|end| agrees(rest, end))
    })
}

#[test]
fn optimized_values_are_those_of_the_source_or_are_marked() {
    for file in [
        "shapes.cmm",
        "gcd.vp",
        "zoo.cl",
        "bank.cl",
        "orders.adb",
        "lists.ss",
        "loops.cmm",
        "vectors.cmm",
        "Slots.j",
    ] {
        for flags in ["-O2", "-O2 --registers 4 --gc-stress"] {
            let (mut plain, mut known, mut all) = (snapshots(file, "-O0", 300).into_iter(), 0, 0);
            for (line, values) in snapshots(file, flags, 80) {
                let values_known = values.iter().filter(|(_, value)| value != "<optimized out>");
                (known, all) = (known + values_known.clone().count(), all + values.len());
                let is_same = |(own_line, own): &Snapshot| {
                    *own_line == line
                        && values_known.clone().all(|(name, value)| {
                            own.iter().any(|it| it.0 == *name && agrees(value, &it.1))
                        })
                };
                assert!(
                    plain.any(|stop| is_same(&stop)),
                    "{file}:{line} with {flags} shows {values:?}"
                );
            }
            assert!(known * 4 > all, "{file} with {flags} shows only {known} of {all} values");
        }
    }
}

#[test]
fn gdb_stops_at_a_line_with_its_backtrace_and_locals() {
    let cases = [
        (
            "shapes.cmm",
            "9",
            "width * 100 + height",
            "304",
            "area (shape=...) at shapes.cmm:9",
            "main () at shapes.cmm:29",
        ),
        (
            "shapes.cmm",
            "17 if amount == 4",
            "sum",
            "2",
            "twice () at shapes.cmm:17",
            "add (amount=4) at shapes.cmm:19",
        ),
        ("gcd.vp", "6", "rest", "12", "gcd (a=48, b=18) at gcd.vp:6", "main () at gcd.vp:13"),
        (
            "zoo.cl",
            "9",
            "all",
            "20",
            "Animal.steps (self=[..], count=5) at zoo.cl:9",
            "Main.main (self=[..]) at zoo.cl:27",
        ),
        (
            "orders.adb",
            "33",
            "Cost",
            "16",
            "sell (item=...) at orders.adb:33",
            "serve () at orders.adb:40",
        ),
        (
            "lists.ss",
            "13 if depth == 1",
            "head.integer",
            "20",
            "sum-list (items=..., depth=1) at lists.ss:13",
            "sum-list (items=..., depth=0) at lists.ss:13",
        ),
    ];
    let built = tempfile::tempdir().unwrap();
    let program = built.path().join("program");
    let program = program.to_str().unwrap();
    for (file, place, expression, value, inner, outer) in cases {
        assert_eq!(output(LECTERN, &["build", "-g", "-O0", file, "-o", program], ""), "");
        let (stop, print) = (format!("break {file}:{place}"), format!("print {expression}"));
        let words = [
            "-nx",
            "-batch",
            "-ex",
            &stop,
            "-ex",
            "run",
            "-ex",
            "backtrace 2",
            "-ex",
            &print,
            program,
        ];
        assert_data_eq!(
            output("gdb", &words, ""),
            format!("...\n#0  {inner}\n#1  0x[..] in {outer}\n...\n$1 = {value}\n")
        );
    }
}

/// The collector has replaced some of the return addresses by then.
#[test]
fn gdb_unwinds_from_inside_the_collector_through_a_deep_optimized_stack() {
    let built = tempfile::tempdir().unwrap();
    let program = built.path().join("program");
    let program = program.to_str().unwrap();
    assert_eq!(output(LECTERN, &["build", "-g", "deep.ss", "-o", program], ""), "");
    let words = [
        "-nx",
        "-batch",
        "-ex",
        "break lectern_collected",
        "-ex",
        "run",
        "-ex",
        "backtrace",
        program,
    ];
    let backtrace = output("gdb", &words, "");
    assert!(backtrace.contains(" lectern_watermark"));
    assert_eq!(backtrace.matches(" dive (depth=").count(), 3001);
    assert!(backtrace.contains(" program () at deep.ss:11"));
}

#[test]
fn a_run_time_error_is_followed_by_its_backtrace() {
    let cases = [
        (
            "orders.adb",
            "    at Sell (orders.adb:34)\n    at Serve (orders.adb:40)\n    at Orders (orders.adb:54)\n",
        ),
        ("lists.ss", "    at sum-list (lists.ss:13), 8 times\n    at program (lists.ss:22)\n"),
        ("zoo.cl", "    at Main.main (zoo.cl:29)\n"),
        ("gcd.vp", "    at main (gcd.vp:16)\n"),
        (
            "deep.ss",
            "    at bottom (deep.ss:4)\n    at dive (deep.ss:8)\n    at dive (deep.ss:9), 3000 times\n    at program (deep.ss:11)\n",
        ),
        (
            "endless.cmm",
            &format!("{}    at ...\n", "    at p[..]ng (endless.cmm:[..])\n".repeat(12)),
        ),
    ];
    for (file, backtrace) in cases {
        for level in ["-O0", "-O2"] {
            let text = output(LECTERN, &["run", level, file], "");
            assert_data_eq!(&text[text.find("\n    at ").unwrap() + 1..], backtrace);
        }
    }
}

/// A terminal of the debugger's own, so that Ctrl-C is a real one.
struct Terminal {
    device: File,
    seen: std::sync::mpsc::Receiver<u8>,
}

impl Terminal {
    /// Types some keys, and reads up to the end of each of the texts in turn.
    fn exchange(&mut self, keys: &str, texts: &[&str]) {
        self.device.write_all(keys.as_bytes()).unwrap();
        for text in texts {
            let mut shown = vec![];
            while !shown.ends_with(text.as_bytes()) {
                let next = self.seen.recv_timeout(PATIENCE);
                shown.push(next.unwrap_or_else(|_| {
                    panic!("no {text:?} in {:?}", String::from_utf8_lossy(&shown))
                }));
            }
        }
    }
}

#[test]
fn a_terminal_has_completion_history_input_and_ctrl_c() {
    let size = nix::pty::Winsize { ws_row: 24, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
    let ends = nix::pty::openpty(&size, None).unwrap();
    // A copy is not inherited, so the debugger is hung up on if the test fails.
    let device = File::from({ ends.master }.try_clone().unwrap());
    let stream = || ends.slave.try_clone().unwrap();
    let mut command = std::process::Command::new("setsid");
    command
        .args(["--ctty", "--wait", LECTERN, "debug", "spin.cmm"])
        .current_dir(folder())
        .env("TERM", "xterm");
    let mut debugger = command.stdin(stream()).stdout(stream()).stderr(stream()).spawn().unwrap();
    let (sender, seen) = std::sync::mpsc::channel();
    let reader = BufReader::new(device.try_clone().unwrap());
    std::thread::spawn(move || {
        reader.bytes().map_while(Result::ok).try_for_each(|byte| sender.send(byte))
    });
    let mut terminal = Terminal { device, seen };
    terminal.exchange("", &[PROMPT]);
    terminal.exchange("tbre\t spi\t\r", &["breakpoint 1 at spin.cmm:2", PROMPT]);
    terminal.exchange("run\r", &["limit?"]);
    terminal.exchange("\x03", &["Interrupted.", "main ()", PROMPT]);
    terminal.exchange("continue\r", &["\n"]);
    terminal.exchange("41\n", &["spin (limit=41)", PROMPT]);
    terminal.exchange("next\r", &["cout", PROMPT]);
    terminal.exchange("\r", &["spinning", "while", PROMPT]);
    terminal.exchange("print lim\t + 1\r", &["limit + 1 = 42", PROMPT]);
    terminal.exchange("set limit = 9\r", &["\n", PROMPT]);
    terminal.exchange("\x1b[A\x1b[A\r", &["limit + 1 = 10", PROMPT]);
    terminal.exchange("continue\r", &["still spinning"]);
    terminal.exchange("\x03", &["Interrupted.", "spin (limit=9)", PROMPT]);
    terminal.exchange("quit\r", &[]);
    assert!(debugger.wait().unwrap().success());
}

#[test]
fn the_program_does_not_outlive_a_killed_debugger() {
    let mut command = std::process::Command::new(LECTERN);
    command
        .args(["debug", "spin.cmm", "--batch", "-ex", "start", "-ex", "continue"])
        .current_dir(folder());
    let mut debugger = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(debugger.stdout.take().unwrap());
    // The question is flushed when the program waits for its answer.
    assert!((&mut printed).lines().any(|line| line.unwrap() == "limit?"));
    let _input = debugger.stdin.take();
    debugger.kill().unwrap();
    debugger.wait().unwrap();
    let (started, rest) =
        (Instant::now(), std::thread::spawn(move || printed.read_to_end(&mut vec![])));
    while !rest.is_finished() {
        assert!(started.elapsed() < PATIENCE, "the program still holds its output open");
        std::thread::sleep(Duration::from_millis(10));
    }
}
