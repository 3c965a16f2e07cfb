//! Submissions as they are handed in: in zips, and in extra folders.

use std::io::Write;
use std::time::UNIX_EPOCH;

use rawzip::path::EntryPath;
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchiveWriter};

use super::class::class_of;
use super::*;

const RIGHT: &[u8] = b"cat $1";

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    zip_dated(1_700_000_000, entries)
}

/// Each entry is a minute newer than the next. A name that ends in `@` makes a link.
fn zip_dated(newest: i64, entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(vec![]);
    for (&(name, bytes), age) in entries.iter().zip(0..) {
        let mode = if name.ends_with('@') { 0o120_777 } else { 0o100_644 };
        let file = archive.new_file(EntryPath::verbatim(name.trim_end_matches('@').as_bytes()));
        let file = file.last_modified(UtcDateTime::from_unix(newest - 60 * age));
        let file = file.unix_permissions(mode).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = file.start().unwrap();
        entry.write_all(&miniz_oxide::deflate::compress_to_vec(bytes, 1)).unwrap();
        let mut counted = config.wrap(std::io::sink());
        counted.write_all(bytes).unwrap();
        entry.finish(counted.finish().unwrap().1).unwrap();
    }
    archive.finish().unwrap()
}

/// Each row's name, score and note.
fn grades(course: &Course) -> String {
    let row = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        format!("{} {} {}", cells[0], cells[1], cells[4]).trim_end().to_owned() + "\n"
    };
    course.read("results/grades.csv").lines().skip(1).map(row).collect()
}

#[test]
fn every_submission_has_a_row() {
    let course = class_of(&[("ann", ""), ("bob/hw 3", "cat $1")]);
    let from_a_mac = zip(&[("hw/compiler", RIGHT), ("__MACOSX/hw/._compiler", b"")]);
    course
        .write("class/ann.zip", zip(&[("compiler", RIGHT)]))
        .write("class/bob/report.pdf", "")
        .write("class/cy.ZIP", &from_a_mac)
        .write("class/di_assignsubmission_file/hw.zip", &from_a_mac)
        .write("class/ed.zip", zip(&[("hw\\compiler", RIGHT)]))
        .write("class/flo.zip", &from_a_mac[..50])
        .write("class/gus.tar.gz", "");
    course.judge(&["class", "class"]).expect(2, "2 submissions with no score");
    let expected = "ann 0\nann.zip 2\nbob 2\ncy 2\ndi_assignsubmission_file 2\ned 2\n\
                    flo  not judged: cannot unpack `flo.zip`: it is no zip or is cut short\n\
                    gus.tar.gz  not judged: `gus.tar.gz` is neither a folder nor a zip; unpack it\n";
    assert_eq!(grades(&course), expected);
    course.judge(&["class", "class"]).expect(2, "8 submissions, of which 6 had saved results");
    course.judge(&["run", "class/cy.ZIP"]).expect(0, "note: judging `class/cy/hw`");
}

#[test]
fn what_lies_beside_a_submission_does_not_hide_it() {
    let (course, own) = (class_of(&[]), zip(&[("compiler", RIGHT)]));
    let extras = ["shot.png", "Thumbs.db", "readme", "docs/report.pdf", "tests/a.c", "old.tar.gz"];
    for extra in extras {
        for (name, work) in [("hw/compiler", RIGHT), ("hw.zip", &own[..])] {
            course.write("ann.zip", zip(&[(name, work), (extra, b"")]));
            course.judge(&["run", "ann.zip"]).expect(0, "note: judging `ann/hw`");
        }
    }
}

#[test]
fn a_folder_with_loose_files_is_no_wrapping() {
    let course = class_of(&[("ann/old", "false")]);
    course.edit("sh compiler", "cat *.part > compiler && sh compiler");
    course.write("class/ann/main.part", RIGHT).write("class/ann/library.tar.gz", "");
    course.judge(&["run", "class/ann"]).expect(0, "2 of 2 cases");
}

#[test]
fn work_that_cannot_be_found_gets_no_score() {
    let (course, own) = (class_of(&[("cy/hw", "cat $1")]), zip(&[("compiler", RIGHT)]));
    course
        .write("class/ann/hw.rar", "")
        .write("class/bob.zip", zip(&[("hw/all.tgz", b"")]))
        .write("class/cy/hw.zip", &own);
    let said = course.judge(&["class", "class"]);
    said.expect(2, "3 submissions with no score");
    said.expect(2, "ann: `hw.rar` is neither a folder nor a zip");
    said.expect(2, "bob: `all.tgz` is neither a folder nor a zip");
    said.expect(2, "cy: both `hw` and `hw.zip` hold a submission");
    course.edit("sh compiler", "tar xf *.rar; sh -c \"cat $SOURCE\"");
    course.judge(&["run", "class/ann"]).expect(0, "2 of 2 cases");
}

#[test]
fn a_whole_class_may_be_one_zip() {
    let (course, own) = (class_of(&[]), zip(&[("compiler", RIGHT)]));
    for folder in ["", "export/", "course/lab 1/"] {
        let [ann, bob] = ["ann.zip", "bob/compiler"].map(|name| format!("{folder}{name}"));
        course.write("all.zip", zip(&[(&ann, &own), (&bob, b"printf a/1")]));
        course.judge(&["class", "all.zip"]).expect(0, "2 submissions");
        assert_eq!(grades(&course), "ann 2\nbob 1\n");
    }
    course.write("all.zip", zip(&[("ann/hw.zip", &own)]));
    course.judge(&["class", "all.zip"]).expect(0, "1 submission");
    assert_eq!(grades(&course), "ann 2\n");
    course.write("all.zip", zip(&[("ann/hw.zip", &own), ("bob.pdf", b"")]));
    course.judge(&["class", "all.zip"]).expect(2, "bob.pdf: `bob.pdf` is neither");
    course.write("all.zip", zip(&[("ann@", course.path("").to_str().unwrap().as_bytes())]));
    course.judge(&["class", "all.zip"]).expect(2, "`ann` is a link");
}

#[test]
fn a_folder_that_the_course_enters_is_no_wrapping() {
    let course = class_of(&[("ann/lab", "cat $1"), ("bob/hw/lab", "cat $1")]);
    course.edit("'sh compiler \"$SOURCE\"'", "'cd lab && sh compiler \"../$SOURCE\"'");
    course.judge(&["run", "class/ann"]).expect(0, "2 of 2 cases");
    course.judge(&["run", "class/bob"]).expect(0, "note: judging `class/bob/hw`");
}

#[test]
fn a_zip_keeps_its_scripts_links_and_times() {
    let course = class_of(&[]);
    course.edit("[compile]", "[build]\ncommand = './build'\n[compile]");
    let build = b"#!/bin/sh\ntest new -nt old && test old -nt build";
    let files = [("new", RIGHT), ("old", b""), ("build", build), ("compiler@", b"new")];
    course.write("ann.zip", zip(&files)).judge(&["run", "ann.zip"]).expect(0, "2 of 2 cases");
}

#[test]
fn a_zip_from_a_zone_ahead_is_not_dated_in_the_future() {
    let course = class_of(&[]);
    let build = "touch made && test made -nt compiler && test compiler -nt old";
    course.edit("[compile]", &format!("[build]\ncommand = '{build}'\n[compile]"));
    let ahead = UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 + 8 * 3600;
    course.write("ann.zip", zip_dated(ahead, &[("compiler", RIGHT), ("old", b"")]));
    course.judge(&["run", "ann.zip"]).expect(0, "2 of 2 cases");
}

#[test]
fn a_zip_stays_inside_and_within_its_limits() {
    let course = class_of(&[]);
    let outside = course.write("outside/kept", "").path("outside").display().to_string();
    // The size that the zip's directory gives.
    let claiming = |size: u32| {
        let mut bytes = zip(&[("compiler", &[b' '; 9000])]);
        let header = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
        bytes[header + 24..][..4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    for (bytes, cause) in [
        (zip(&[("a/../../x", b"")]), "`a/../../x`: its name leads out"),
        (zip(&[(&format!("{outside}/x"), b"")]), "its name leads out"),
        (zip(&[("a@", outside.as_bytes()), ("a/x", b"")]), "`a`: File exists"),
        (zip(&[("a@", outside.as_bytes()), ("a/x@", b"y")]), "`a`: File exists"),
        (claiming(300 << 20), "larger than the limit of 256 MiB"),
        (claiming(10), "`compiler`: it is damaged"),
    ] {
        course.write("ann.zip", bytes).judge(&["run", "ann.zip"]).expect(2, cause);
        assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
    }
}
