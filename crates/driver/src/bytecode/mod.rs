//! The commands on JVM bytecode: Jasmin text, class files and jars.

mod files;
mod language;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use lectern_classfile::{Assembled, Class, Lines, Reading, jar};
use lectern_source::{Diagnostic, Diagnostics, MAX_SOURCE_BYTES, MessageFormat, Sources};

use self::files::{
    NamedFiles, decode, has_extension, neighbours, read_all, read_attribute, read_jar, unpack,
    with_mentioned,
};
use crate::{Destination, Error, Input};

const NO_MAIN: &str =
    "no class has the method `public static main([Ljava/lang/String;)V` to start at";

/// In a class file or a jar.
const MOST_BYTES: u64 = 1 << 30;

/// One command's files, and what it has to say.
pub struct Bytecode<'a> {
    paths: &'a [PathBuf],
    /// What all the files are, whatever their names.
    form: Option<BytecodeForm>,
    format: MessageFormat,
    /// For standard error.
    pub messages: String,
    /// For standard output.
    pub output: String,
    is_refused: bool,
    keep_limits: bool,
    /// Kept once they are read, since standard input cannot be read again.
    files: Option<Files>,
}

/// The Jasmin texts, and the class files and jars.
#[derive(Clone)]
struct Files {
    texts: NamedFiles,
    binaries: NamedFiles,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BytecodeForm {
    Text,
    /// A class file or a jar.
    Binary,
}

impl BytecodeForm {
    /// As `--lang` takes them.
    pub const NAMES: [(&str, BytecodeForm); 2] = [("jasmin", Self::Text), ("class", Self::Binary)];

    /// By the extension, in any letter case.
    pub fn of_path(path: &Path) -> Option<BytecodeForm> {
        let forms = [("j", Self::Text), ("class", Self::Binary), ("jar", Self::Binary)];
        forms.into_iter().find(|(known, _)| has_extension(path, known)).map(|(_, form)| form)
    }
}

/// The flags of Jasmin's command line.
pub struct JasminOptions {
    pub folder: Option<PathBuf>,
    pub own_lines: bool,
    pub encoding: Option<String>,
    pub strict: bool,
}

/// A program that `java` can start.
pub struct Runnable(Vec<u8>);

impl Runnable {
    pub fn jar(&self) -> &[u8] {
        &self.0
    }

    pub fn run(&self, arguments: &[OsString]) -> Result<u8, Error> {
        crate::jvm::run_jar(&self.0, arguments)
    }
}

impl<'a> Bytecode<'a> {
    pub fn new(paths: &'a [PathBuf], format: MessageFormat) -> Bytecode<'a> {
        Bytecode {
            paths,
            form: None,
            format,
            messages: String::new(),
            output: String::new(),
            is_refused: false,
            keep_limits: false,
            files: None,
        }
    }

    pub fn in_form(self, form: Option<BytecodeForm>) -> Bytecode<'a> {
        Bytecode { form, ..self }
    }

    pub fn keeping_limits(self, keep_limits: bool) -> Bytecode<'a> {
        Bytecode { keep_limits, ..self }
    }

    /// Writes the classes of each file that has no error.
    pub fn jasmin(&mut self, options: &JasminOptions) -> Result<(), Error> {
        let lines = if options.own_lines { Lines::Own } else { Lines::Declared };
        let sources = decode(read_all(self.paths, MAX_SOURCE_BYTES)?, options.encoding.as_deref())?;
        for Assembled { path, bytes, .. } in self.assemble(&sources, options.strict, lines) {
            self.write(options.folder.as_deref().unwrap_or("".as_ref()), &path, &bytes)?;
        }
        self.verdict()
    }

    /// Prints the classes one after another, or writes a file for each under `folder`.
    pub fn disassemble(&mut self, verbose: bool, folder: Option<&Path>) -> Result<(), Error> {
        for (name, bytes) in unpack(read_all(self.paths, MOST_BYTES)?)? {
            let reading = Reading::of(&bytes);
            if verbose || reading.faults.is_empty() {
                let text = lectern_classfile::disassemble(&reading, &bytes, verbose);
                match folder {
                    Some(folder) => {
                        let path = file_name(&reading.class, &name)?.replace(".class", ".j");
                        self.write(folder, &path, text.as_bytes())?;
                    }
                    None if self.output.is_empty() => self.output = text,
                    None => self.output.extend(["\n", &text]),
                }
            }
            let mut faults = reading.faults;
            if let Some(last) = faults.last_mut().filter(|_| !verbose) {
                last.help.push("`-v` prints all that can be read".into());
            }
            self.report_faults(&name, &bytes, faults);
        }
        self.verdict()
    }

    pub fn check(&mut self) -> Result<(), Error> {
        let Files { texts, binaries } = self.files()?;
        self.assemble(&decode(texts, None)?, true, Lines::Declared);
        self.check_classes(&unpack(binaries)?);
        self.verdict()
    }

    /// The program for the bytecode front end, which starts where [`Bytecode::load`] would.
    pub fn input(&mut self) -> Result<Input, Error> {
        let files = self.files()?;
        let entry = files.manifest_entry()?;
        let mut sources = decode(files.texts, None)?;
        language::add_classes(&mut sources, unpack(files.binaries)?, entry.as_deref());
        match entry.filter(|_| !sources.binaries.iter().any(|binary| binary.is_entry)) {
            Some(entry) => Err(Error::Failed(format!("the jar lacks its main class `{entry}`"))),
            None => Ok(Input { language: &language::LANGUAGE, sources }),
        }
    }

    /// A single jar runs as it is. Anything else starts at the first class that has a `main`.
    pub fn load(&mut self) -> Result<Runnable, Error> {
        let files = self.files()?;
        let is_whole = files.manifest_entry()?.is_some();
        let Files { texts, binaries: mut contents } = files;
        if is_whole {
            return Ok(Runnable(contents.remove(0).1));
        }
        let assembled = self.assemble(&decode(texts, None)?, false, Lines::Either);
        let mut main =
            assembled.iter().find(|each| each.class.has_main()).map(|each| each.class.name.clone());
        let mut files: NamedFiles =
            assembled.into_iter().map(|each| (each.path, each.bytes)).collect();
        let given = unpack(contents)?;
        self.check_classes(&given);
        self.verdict()?;
        let count = given.len();
        let mut classes = with_mentioned(given).into_iter();
        for (name, bytes, class) in classes.by_ref().take(count) {
            files.push((file_name(&class, &name)?, bytes));
            main = main.or(class.has_main().then_some(class.name));
        }
        files.extend(classes.filter_map(|(_, bytes, class)| Some((class.file_name()?, bytes))));
        let main = main.ok_or_else(|| Error::Failed(NO_MAIN.into()))?;
        files.extend(neighbours(self.paths));
        // The sort is stable, so a class that was given wins over a neighbour.
        files.sort_by(|a, b| a.0.cmp(&b.0));
        files.dedup_by(|later, earlier| later.0 == earlier.0);
        Ok(Runnable(jar::write(Some(&main), &files)))
    }

    fn files(&mut self) -> Result<Files, Error> {
        if let Some(files) = &self.files {
            return Ok(files.clone());
        }
        let form = |path: &Path| self.form.or(BytecodeForm::of_path(path));
        let (texts, binaries): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| form(path) == Some(BytecodeForm::Text));
        let (texts, binaries) =
            (read_all(&texts, MAX_SOURCE_BYTES)?, read_all(&binaries, MOST_BYTES)?);
        Ok(self.files.insert(Files { texts, binaries }).clone())
    }

    fn assemble(&mut self, sources: &Sources, strict: bool, lines: Lines) -> Vec<Assembled> {
        let (keep_limits, read_file) = (self.keep_limits, &read_attribute);
        let options = lectern_classfile::Options { strict, keep_limits, lines, read_file };
        let mut diagnostics = Diagnostics::default();
        let assembled = lectern_classfile::assemble(sources.files(), &options, &mut diagnostics);
        self.report(sources, &diagnostics);
        assembled
    }

    fn check_classes(&mut self, files: &NamedFiles) {
        for ((name, bytes), faults) in files.iter().zip(lectern_classfile::check(files)) {
            self.report_faults(name, bytes, faults);
        }
    }

    fn report_faults(&mut self, name: &str, bytes: &[u8], faults: Vec<Diagnostic>) {
        if !faults.is_empty() {
            let (dump, diagnostics) = lectern_classfile::locate_faults(name, bytes, faults);
            self.report(&dump, &diagnostics);
        }
    }

    fn report(&mut self, sources: &Sources, diagnostics: &Diagnostics) {
        self.is_refused |= diagnostics.has_errors();
        self.messages += &diagnostics.render(sources, self.format);
    }

    fn verdict(&self) -> Result<(), Error> {
        if self.is_refused { Err(Error::Refused) } else { Ok(()) }
    }

    fn write(&mut self, folder: &Path, relative: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = folder.join(relative);
        let parent = path.parent().unwrap_or(folder);
        let action = || format!("make the folder `{}`", parent.display());
        fs::create_dir_all(parent).map_err(|cause| Error::io(&action(), &cause))?;
        let line = format!("Generated: {}\n", path.display());
        Destination::plain(path, self.paths)?.write(bytes)?;
        self.output += &line;
        Ok(())
    }
}

impl Files {
    /// The class that a jar which is given alone names in its manifest.
    fn manifest_entry(&self) -> Result<Option<String>, Error> {
        match (&self.texts[..], &self.binaries[..]) {
            ([], [(name, bytes)]) if jar::is_jar(bytes) => Ok(read_jar(name, bytes)?.main_class),
            _ => Ok(None),
        }
    }
}

fn file_name(class: &Class, origin: &str) -> Result<String, Error> {
    let refusal = || format!("the class in `{origin}` has a name that is no relative path");
    class.file_name().ok_or_else(|| Error::Failed(refusal()))
}
