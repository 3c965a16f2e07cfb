//! `library/classes.jar` is what javac makes of the sources beside it. After a change to those, run
//! this test with `SNAPSHOTS=overwrite`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use lectern_classfile::{Item, Reading, Version, jar};
use walkdir::WalkDir;

/// The files with an extension in the folders under `root`, in a fixed order.
fn files(root: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(root).min_depth(2).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// Without what only a JVM reads, which leaves less to load and less to vary between compilers.
fn stripped(path: &Path) -> (String, Vec<u8>) {
    let mut class = Reading::of(&fs::read(path).unwrap()).class;
    class.version = Version::JASMIN;
    class.attributes.clear();
    class.fields.iter_mut().for_each(|field| field.attributes.clear());
    for method in &mut class.methods {
        method.attributes.clear();
        if let Some(code) = &mut method.code {
            code.items.retain(|item| !matches!(item, Item::Frame(_)));
        }
    }
    (class.file_name().unwrap(), class.to_bytes().unwrap())
}

#[test]
fn the_jar_is_current() {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("library");
    let out = tempfile::tempdir().unwrap();
    let mut java = Command::new("java");
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]).arg(library.join("Compile.java"));
    assert!(java.arg(out.path()).args(files(&library, "java")).status().unwrap().success());

    let classes: Vec<_> = files(out.path(), "class").iter().map(|path| stripped(path)).collect();
    let (fresh, path) = (jar::write(None, &classes), library.join("classes.jar"));
    if env::var_os("SNAPSHOTS").is_some_and(|action| action == "overwrite") {
        fs::write(&path, &fresh).unwrap();
    }
    assert!(fs::read(&path).unwrap() == fresh, "rewrite the jar with SNAPSHOTS=overwrite");
}
