//! Holds the crates to the directions of dependency that ARCHITECTURE.md gives.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// For each folder under `crates`, the folders that its crates may use. The first fit counts.
const MAY_USE: &[(&str, &[&str])] = &[
    ("source", &[]),
    ("runtime", &[]),
    ("ir", &["source"]),
    ("classfile", &["source"]),
    ("opt", &["ir"]),
    ("interp", &["ir"]),
    ("library", &["source", "ir", "opt", "front/cmm"]),
    ("front/cool-typed", &["source", "ir", "front/cool"]),
    ("front/bytecode", &["source", "ir", "classfile"]),
    ("front", &["source", "ir"]),
    ("back/machine", &["ir"]),
    ("back/typed", &["source", "ir"]),
    ("back/x64", &["source", "ir", "runtime", "back/machine"]),
    ("back/jvm", &["source", "ir", "classfile", "back/typed"]),
    ("back", &["source", "ir", "back/typed"]),
    ("driver", &["source", "ir", "classfile", "library", "opt", "interp", "front", "back"]),
    (
        "tools",
        &[
            "source",
            "ir",
            "classfile",
            "library",
            "opt",
            "interp",
            "runtime",
            "front",
            "back",
            "driver",
            "tools",
        ],
    ),
    ("lectern", &["driver", "tools"]),
];

#[test]
fn dependencies_point_one_way() {
    let words = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(words).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let root = Path::new(metadata["workspace_root"].as_str().unwrap());
    let within = |path: &Value| {
        Some(Path::new(path.as_str()?).strip_prefix(root.join("crates")).ok()?.to_owned())
    };
    let guide = std::fs::read_to_string(root.join("ARCHITECTURE.md")).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        let folder = within(&package["manifest_path"]).unwrap().parent().unwrap().to_owned();
        let is_listed =
            folder.starts_with("front") || guide.contains(&format!("`{}`", folder.display()));
        assert!(is_listed, "ARCHITECTURE.md does not list {folder:?}");
        let (_, allowed) = MAY_USE.iter().find(|(name, _)| folder.starts_with(name)).unwrap();
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for used in dependencies
            .filter(|used| used["kind"] != "dev")
            .filter_map(|used| within(&used["path"]))
        {
            assert!(allowed.iter().any(|name| used.starts_with(name)), "{folder:?} uses {used:?}");
        }
    }
}
