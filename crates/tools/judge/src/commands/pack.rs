//! `lectern judge pack`. Gradescope unpacks the zip into `/autograder/source`, runs `setup.sh`
//! once, and copies `run_autograder` to `/autograder`, where it runs for each submission.

use std::collections::BTreeMap;
use std::env;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use clap::Args;
use lectern_driver::{Destination, Error, tell};
use lectern_source::plural;
use rawzip::ZipArchiveWriter;
use walkdir::WalkDir;

use super::CONFIG;
use crate::config::Config;
use crate::suite::Suite;
use crate::workshop::PACK;
use crate::{files, text};

#[derive(Args)]
pub struct Arguments {
    /// For Gradescope
    #[arg(long, required = true)]
    gradescope: bool,
    /// The file to write
    #[arg(short, long, value_name = "OUT", default_value = PACK)]
    output: PathBuf,
    /// The lectern to put in it, built for x86-64 Linux [default: this one]
    #[arg(long, value_name = "PATH")]
    lectern: Option<PathBuf>,
    /// Let submissions read the answers and write their own scores
    #[arg(long)]
    no_sandbox: bool,
    /// The judge's configuration
    #[arg(short, long, value_name = "FILE", default_value = CONFIG)]
    config: PathBuf,
}

/// By name in the zip: the contents, and whether they are a program.
type Contents = BTreeMap<String, (Vec<u8>, bool)>;

impl Arguments {
    pub(super) fn run(self) -> Result<(), Error> {
        let config = Config::load(&self.config)?;
        let suite = Suite::load(&config, &[])?;
        suite.require_whole(&config)?;
        let mut contents = Contents::from([
            ("setup.sh".into(), (set_up(&config).into(), true)),
            ("run_autograder".into(), (self.runner().into(), true)),
            ("lectern".into(), (self.executable()?, true)),
            (format!("suite/{CONFIG}"), (config.text.clone().into(), false)),
        ]);
        // What the sandbox grants by an absolute path is the image's to provide.
        let granted =
            config.sandbox.read.iter().chain(&config.sandbox.copy).chain(&config.path_folders);
        let granted = granted.filter(|path| path.get_ref().is_relative());
        let mut inputs = vec![self.config.clone()];
        for path in config.suite_folders().chain(&config.build.files).chain(granted) {
            config.require_inner(path)?;
            let root = config.find(path)?;
            let is_skipped = |entry: &walkdir::DirEntry| entry.file_name() == ".git";
            let below = files::list(WalkDir::new(&root).follow_links(true), is_skipped)?;
            let found = below.into_iter().map(walkdir::DirEntry::into_path).chain([root.clone()]);
            for file in found.filter(|file| file.is_file()) {
                let inner = file.strip_prefix(&root).expect("the walk began there");
                let entry = (files::read(&file)?, files::is_executable(&file));
                contents.insert(name_in_zip(&path.get_ref().join(inner)), entry);
                inputs.push(file);
            }
        }
        let zip = zip(&contents).expect("writing to memory cannot fail");
        Destination::plain(self.output.clone(), &inputs)?.write(&zip)?;
        let (path, cases) = (files::shown(&self.output), plural(suite.cases.len(), "case"));
        tell(&format!("wrote {path}: {cases}, worth {} points\n", suite.outline.possible()));
        Ok(())
    }

    fn executable(&self) -> Result<Vec<u8>, Error> {
        let path = self.lectern.clone().map_or_else(env::current_exe, Ok);
        let path = path.map_err(|cause| Error::io("find lectern", &cause))?;
        let bytes = files::read(&path)?;
        const X86_64: &[u8] = &[62, 0];
        if !bytes.starts_with(b"\x7fELF") || bytes.get(18..20) != Some(X86_64) {
            return Err(Error::Failed(format!(
                "`{}` is not for x86-64 Linux; name a lectern that is with `--lectern`",
                files::shown(&path)
            )));
        }
        Ok(bytes)
    }

    fn runner(&self) -> String {
        let sandbox = if self.no_sandbox { "" } else { " --sandbox" };
        format!(
            r#"#!/usr/bin/env bash
# An error in the set-up leaves no results.json, so Gradescope reports a fault and not a zero.
set -u
cd "$(dirname "$0")" || exit
rm -f results/results.json
source/lectern judge run submission{sandbox} --config source/suite/{CONFIG} \
    --gradescope results/results.json
test -f results/results.json
"#
        )
    }
}

fn set_up(config: &Config) -> String {
    // The specification fixes where the zip is unpacked, but not where this script runs from.
    let mut script = String::from("#!/usr/bin/env bash\nset -eu\n");
    script += "cd \"${AUTOGRADER:-/autograder}/source\"\n";
    let packages: Vec<_> = config.gradescope.packages.iter().map(|it| text::quote(it)).collect();
    if !packages.is_empty() {
        script += "apt-get update\nDEBIAN_FRONTEND=noninteractive apt-get install -y -- ";
        script += &(packages.join(" ") + "\n");
    }
    if let Some(commands) = &config.gradescope.setup {
        script += &format!("(cd suite && sh -ec {})\n", text::quote(commands));
    }
    for folder in &config.path_folders {
        let base = if folder.get_ref().is_relative() { "\"$PWD\"/suite/" } else { "" };
        let folder = folder.get_ref().to_string_lossy();
        script += &format!("PATH={base}{}:\"$PATH\"\n", text::quote(&folder));
    }
    script +=
        "# The image fails to build here if it is too old for this lectern, or lacks a tool.\n";
    script += "chmod +x lectern\n./lectern --version\n";
    for tool in &config.tools {
        script += &format!("type -- {}\n", text::quote(tool.get_ref()));
    }
    script
}

fn name_in_zip(path: &Path) -> String {
    let parts = path.components().filter(|&part| part != Component::CurDir);
    parts.fold("suite".into(), |name, part| format!("{name}/{}", part.as_os_str().display()))
}

fn zip(contents: &Contents) -> Result<Vec<u8>, rawzip::Error> {
    let mut archive = ZipArchiveWriter::new(vec![]);
    for (name, (bytes, is_program)) in contents {
        let mode = if *is_program { 0o100_755 } else { 0o100_644 };
        let (mut entry, config) = archive.new_file(name).unix_permissions(mode).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes)?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    archive.finish()
}
