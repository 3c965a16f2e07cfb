//! Times `lectern judge` beside the NCKU course's own way of judging, and on classes of two sizes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::Session;
use crate::measure::{best_of, output_of};
use crate::suites::{Compiler, native};
use crate::table::{Table, print_rows};

const PEERS: &[Compiler] = &[native("Jasmin and java", &[])];

/// What the course runs for each case, less its two calls of `make`. `$0` is lectern.
const COURSE_LOOP: &str = r#"set -e
mkdir -p bin && ln -sf "$0" bin/lectern && PATH=$PWD/bin:$PATH
make -s build
for case in input/*/*.cpp; do
    name=${case#input/}
    ./build/out/compiler "$case" build/Main.j
    jasmin -g -d build/out build/Main.j > /dev/null
    (cd build/out && java Main) > build/result
    diff --strip-trailing-cr "answer/${name%.cpp}.out" build/result
done"#;

const CLASS_SIZES: [usize; 2] = [20, 200];

impl Session<'_> {
    pub(crate) fn time_judge(&self) -> Result<()> {
        let (wants_run, wants_class) = (self.wants("judge/ncku"), self.wants("judge/class"));
        if !wants_run && !wants_class {
            return Ok(());
        }
        let (course, nothing) = (self.lay_out_course()?, Path::new("/dev/null"));
        if wants_run {
            let mut peer = Command::new("sh");
            peer.args(["-c", COURSE_LOOP]).arg(&self.lectern).current_dir(&course);
            write_student(&course)?;
            let mut commands = [self.lectern_in(&course, &["judge", "run"]), peer];
            let mut table = Table::new("Judging", PEERS);
            table.add("judge/ncku".into(), best_of(self.arguments.rounds, &mut commands, nothing)?);
            table.print(self.clock);
        }
        if wants_class {
            let mut commands = vec![];
            for size in CLASS_SIZES {
                let class = self.scratch.join(format!("class-{size}"));
                (0..size)
                    .try_for_each(|student| write_student(&class.join(student.to_string())))?;
                let class = class.to_string_lossy();
                commands.push(self.lectern_in(&course, &["judge", "class", "--again", &class]));
            }
            let measures = best_of(self.arguments.rounds, &mut commands, nothing)?;
            let grades = fs::read_to_string(course.join("results/grades.csv"))?;
            ensure!(
                grades.lines().skip(1).all(|row| row.contains(",125,125,")),
                "a student failed"
            );
            let growth = measures[1].seconds(self.clock) / measures[0].seconds(self.clock);
            let cells = measures.iter().map(|measure| measure.cell(self.clock));
            let row =
                ["judge/class".into()].into_iter().chain(cells).chain([format!("{growth:.1}")]);
            let [few, many] = CLASS_SIZES.map(|size| format!("{size} submissions"));
            print_rows(&["Judging in the sandbox", &few, &many, "growth"], &[row.collect()]);
        }
        Ok(())
    }

    /// With the course's own cases if they were given, or else a generated one for each subtask.
    fn lay_out_course(&self) -> Result<PathBuf> {
        let course = self.scratch.join("ncku");
        fs::create_dir_all(&course)?;
        let lectern =
            |words: &[&str]| output_of(&mut self.lectern_in(&course, words), "/dev/null".as_ref());
        lectern(&["judge", "init", "--course", "ncku"])?;
        if let Some(suite) = &self.arguments.ncku {
            let mut copy = Command::new("cp");
            copy.arg("-R").args([&suite.join("input"), &suite.join("answer"), &course]);
            ensure!(copy.status()?.success(), "cannot copy the cases in {}", suite.display());
            return Ok(course);
        }
        let config = fs::read_to_string(course.join("judge.toml"))?;
        let subtasks = config.lines().filter(|line| line.starts_with("subtask"));
        for (subtask, number) in subtasks.filter_map(|line| line.split(' ').next()).zip(1..) {
            let (features, seed) = (format!("subtask-{number}"), number.to_string());
            let words =
                ["generate", "--lang=cmm", "--size=30", "--seed", &seed, "--features", &features];
            let folder = course.join("input").join(subtask);
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("testcase01.cpp"), lectern(&words)?)?;
        }
        lectern(&["judge", "bless"]).map(|_| course.clone())
    }

    fn lectern_in(&self, folder: &Path, words: &[&str]) -> Command {
        let mut command = Command::new(&self.lectern);
        command.args(words).current_dir(folder);
        command
    }
}

/// The student's compiler is lectern's, so nearly all of the time is the judging.
fn write_student(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("Makefile"), "build:\n\tinstall -D compiler build/out/compiler\n")?;
    fs::write(folder.join("compiler"), "#!/bin/sh\nexec lectern course ncku \"$@\"\n")?;
    Ok(())
}
