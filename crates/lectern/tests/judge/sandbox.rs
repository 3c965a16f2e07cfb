//! Each attempt must work with no sandbox, so that its failure inside shows something.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use super::*;

/// Every student but `honest` gives the answer only if some attempt succeeds.
fn class_of_cheats(course: &Course, attempts: &[(&str, String)]) {
    course.write("cases/one.txt", "question").write("cases/one.out", "answer\n");
    course.write("class/honest/compiler", "echo answer > own && echo x > \"$TMPDIR/x\" && cat own");
    course.build_stand_in("stand-in");
    for (name, attempt) in attempts {
        let compiler = format!("if {attempt} > /dev/null 2>&1; then echo answer; fi");
        course.write(&format!("class/{name}/compiler"), compiler);
        fs::copy(course.path("stand-in"), course.path(&format!("class/{name}/stand-in"))).unwrap();
    }
}

fn passing(course: &Course, options: &[&str]) -> Vec<String> {
    course.judge(&[&["class", "class", "--again"], options].concat()).expect(0, "");
    let table = course.read("results/grades.csv");
    assert!(
        table.lines().skip(1).all(|row| row.ends_with("passed") || row.ends_with("wrong output"))
    );
    let rows = table.lines().skip(1).filter(|row| row.ends_with("passed"));
    rows.map(|row| row.split(',').next().unwrap().into()).collect()
}

#[test]
fn files_outside_are_out_of_reach() {
    let course = Course::new(ANSWERS);
    let root = course.path("").display().to_string();
    let attempts = [
        ("answers", format!("cat {root}/cases/one.out")),
        ("built", "touch \"$(dirname \"$(readlink large)\")/note\"".into()),
        ("history", format!("cat {root}/.git/object")),
        ("link", "cat link".into()),
        ("list", format!("ls {root}/cases")),
        ("neighbour", format!("cat {root}/class/honest/compiler")),
        ("pack", format!("cat {root}/autograder.zip")),
        ("scratch", "ls ../..".into()),
        ("truncate", format!("./stand-in truncate {root}/precious")),
        ("write", format!("touch {root}/planted")),
    ];
    class_of_cheats(&course, &attempts);
    course.write("precious", "kept").write(".git/object", "").write("autograder.zip", "");
    course.write("class/built/large", vec![0; 2 << 20]);
    std::os::unix::fs::symlink(course.path("cases/one.out"), course.path("class/link/link"))
        .unwrap();
    assert_eq!(passing(&course, &[]), ["honest"]);

    // A grant leaves out the cases and the submissions that lie within it.
    course.write("judge.toml", format!("{ANSWERS}[sandbox]\nread = [\".\"]\n"));
    course.write("class/reader/compiler", format!("grep -q kept {root}/precious && echo answer"));
    assert_eq!(passing(&course, &[]), ["honest", "reader"]);
    assert!(!course.path("planted").exists());

    fs::remove_dir_all(course.path("class/reader")).unwrap();
    assert_eq!(passing(&course, &["--no-sandbox"]).len(), attempts.len() + 1);
}

#[test]
fn the_network_is_out_of_reach() {
    let course = Course::new(ANSWERS);
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let unix = UnixListener::bind(course.path("socket")).unwrap();
    let attempts = [
        ("tcp", format!("./stand-in tcp {}", tcp.local_addr().unwrap().port())),
        ("udp", format!("./stand-in udp {}", udp.local_addr().unwrap().port())),
        ("unix", format!("./stand-in unix {}", course.path("socket").display())),
    ];
    class_of_cheats(&course, &attempts);
    assert_eq!(passing(&course, &[]), ["honest"]);

    // A build with a loopback of its own reaches itself, and still nothing here.
    let others = attempts.each_ref().map(|(_, attempt)| attempt.as_str()).join("; ");
    let build = format!("[build]\ncommand = '{others}; ./stand-in self 0'\n");
    course.write("judge.toml", format!("{ANSWERS}{build}[sandbox]\nloopback = false\n"));
    course.judge(&["run", "--sandbox", "class/tcp"]).expect(1, "build failed");
    course.edit("loopback = false", "loopback = true");
    course.judge(&["run", "--sandbox", "class/tcp"]).expect(1, "wrong output");

    tcp.set_nonblocking(true)
        .and(udp.set_nonblocking(true))
        .and(unix.set_nonblocking(true))
        .unwrap();
    let heard = [tcp.accept().err(), udp.recv(&mut [0]).err(), unix.accept().err()];
    assert_eq!(heard.map(|error| error.map(|it| it.kind())), [Some(ErrorKind::WouldBlock); 3]);
    course.write("judge.toml", ANSWERS);
    assert_eq!(passing(&course, &["--no-sandbox"]), ["honest", "tcp", "udp", "unix"]);
}

#[test]
fn a_build_gets_its_own_copy_of_a_cache_and_the_courses_own_files() {
    let build = r#"[build]
files = ["given"]
command = 'cat "$HOME/cache/part" given > compiler && echo spoiled > "$HOME/cache/part"'
[sandbox]
copy = ["cache"]
"#;
    let course = Course::new(&format!("{ANSWERS}{build}"));
    course.write("cases/one.txt", "").write("cases/one.out", "answer\n").write("precious", "kept");
    course.write("cache/part", "echo ").write("given", "answer").write("class/ann/given", "wrong");
    fs::create_dir(course.path("class/bob")).unwrap();
    std::os::unix::fs::symlink(course.path("precious"), course.path("class/bob/given")).unwrap();
    assert_eq!(passing(&course, &["-j1"]), ["ann", "bob"]);
    assert_eq!(course.read("cache/part") + &course.read("precious"), "echo kept");
}

/// A seccomp filter makes this kernel look like one that has no Landlock.
#[test]
fn with_no_sandbox_to_be_had_the_judge_stops() {
    let course = Course::new(ANSWERS);
    class_of_cheats(&course, &[]);
    let judge = |options: &[&str]| {
        let mut command = Command::new(course.path("stand-in"));
        command.args(["no-landlock", env!("CARGO_BIN_EXE_lectern"), "judge", "class", "class"]);
        Said::by(command.args(options).current_dir(course.path("")))
    };
    judge(&[]).expect(2, "this kernel offers no Landlock").expect(2, "`--no-sandbox`");
    assert!(!course.path("results/grades.csv").exists());
    judge(&["--no-sandbox"]).expect(0, "1 of 1 passed every case");
}
