//! What users have stored in version 1 must always open. Never edit the files in `version-1`.

use super::*;

fn stored() -> Course {
    let course = Course(tempfile::tempdir().unwrap());
    Said::by(Command::new("cp").arg("-R").arg(here("version-1/.")).arg(course.path("")))
        .expect(0, "");
    course
}

#[test]
fn a_configuration_with_every_key_and_its_suite_keep_their_meaning() {
    let course = stored();
    course.judge(&["class", "class"]).expect(0, "");
    assert_eq!(course.read("results/grades.csv"), course.read("grades.csv"));
}

#[test]
fn results_are_read_whole() {
    let course = stored();
    course.judge(&["merge", "results.json"]).expect(2, "with no score");
    let (old, new) = (course.json("results.json"), course.json("results/results.json"));
    assert_eq!((&old["suite"], &old["submissions"]), (&new["suite"], &new["submissions"]));

    course.write("results.json", r#"{"version": 2}"#);
    course.judge(&["merge", "results.json"]).expect(2, "version 2; upgrade lectern");
}
