//! The way of one program from its source to what a command wants of it.

use std::ffi::OsString;
use std::fmt::Write;
use std::time::Instant;

use lectern_ir::{Module, Timings, analysis, fault};
use lectern_source::{Diagnostic, Diagnostics, Extent, MessageFormat, Sources, Span};

use crate::targets::Run;
use crate::{Error, Input, Language, Level, Options, Target};

pub struct Compilation {
    pub(crate) sources: Sources,
    pub(crate) options: Options,
    pub(crate) timings: Timings,
    pub(crate) language: &'static Language,
    /// See [`Compilation::keep_nesting`].
    pub(crate) keeps_nesting: bool,
    started: Instant,
    diagnostics: Diagnostics,
    /// Whether the only error is that a file is no source at all, so has no line worth showing.
    pub(crate) is_no_source: bool,
    /// Kept so that a process that is about to end need not free it.
    module: Option<Module>,
}

/// A program that is compiled, and has only to be started with its arguments.
pub type Launcher = Box<dyn FnOnce(&Compilation, &[OsString]) -> Result<u8, Error>>;

impl Compilation {
    pub fn new(Input { language, sources }: Input, options: Options) -> Compilation {
        Compilation {
            sources,
            timings: Timings::new(options.timings),
            options,
            language,
            keeps_nesting: false,
            started: Instant::now(),
            diagnostics: Diagnostics::default(),
            is_no_source: false,
            module: None,
        }
    }

    pub fn check(&mut self) -> Result<(), Error> {
        let check = self.language.check;
        self.front_end(check)
    }

    /// The bytes of the target's file.
    pub fn build(&mut self, target: &Target) -> Result<Vec<u8>, Error> {
        let mut module = self.prepare(target, Extent::Program)?;
        let bytes = self.generate(target, &mut module);
        self.module = Some(module);
        bytes
    }

    /// Compiles for `run`. Starting is a step of its own, since it may replace this process.
    pub fn load(&mut self, target: &Target) -> Result<Launcher, Error> {
        match target.run {
            Some(Run::File(run)) => {
                let bytes = self.build(target)?;
                Ok(Box::new(move |_, arguments| run(&bytes, arguments)))
            }
            Some(Run::Module(run)) => {
                self.module = Some(self.prepare(target, Extent::Program)?);
                Ok(Box::new(move |this, arguments| {
                    run(this.module.as_ref().expect("it was loaded"), this, arguments)
                }))
            }
            None => Err(Error::Usage(format!("this host cannot run `{}` code", target.name))),
        }
    }

    /// The errors and warnings so far, for a tool that has a format of its own.
    pub fn diagnostics(&self) -> (&Diagnostics, &Sources) {
        (&self.diagnostics, &self.sources)
    }

    pub fn is_refused(&self) -> bool {
        self.diagnostics.has_errors()
    }

    /// The sentence of the first error.
    pub fn first_error(&self) -> Option<String> {
        let is_error = |found: &&Diagnostic| found.severity == lectern_source::Severity::Error;
        self.diagnostics.all().iter().find(is_error).map(|error| error.message.clone())
    }

    /// The errors and warnings so far.
    pub fn messages(&self, format: MessageFormat) -> String {
        let has_no_snippet = self.is_no_source && format == MessageFormat::Human;
        let format = if has_no_snippet { MessageFormat::Short } else { format };
        self.diagnostics.render(&self.sources, format)
    }

    /// A table of the time that each phase took; empty unless the options ask for it.
    pub fn timings(&self) -> String {
        let mut table = String::new();
        let total = self.options.timings.then(|| ("total, by the clock", self.started.elapsed()));
        for (phase, time) in self.timings.phases().into_iter().chain(total) {
            let milliseconds = time.as_secs_f64() * 1e3;
            writeln!(table, "{milliseconds:10.3} ms  {phase}").expect("a string takes any text");
        }
        table
    }

    pub(crate) fn front_end<T>(
        &mut self,
        work: impl FnOnce(&Sources, &mut Diagnostics) -> T,
    ) -> Result<T, Error> {
        let has_no_text = self.sources.files().iter().all(|file| file.text.is_empty());
        if has_no_text && self.sources.binaries.is_empty() {
            return Err(self.refuse_whole(Span::default(), "the file is empty"));
        }
        let result = self.timings.time("front end", || work(&self.sources, &mut self.diagnostics));
        if !self.diagnostics.has_errors() {
            return Ok(result);
        }
        match self.sources.files().iter().find(|file| file.is_binary()) {
            Some(file) => Err(self.refuse_whole(file.span(0..0), "the file is binary, not text")),
            None => Err(Error::Refused),
        }
    }

    fn refuse_whole(&mut self, start: Span, cause: &str) -> Error {
        self.is_no_source = true;
        self.diagnostics = Diagnostics::default();
        self.diagnostics.push(Diagnostic::error(start, cause));
        Error::Refused
    }

    /// The front end's IR, with the library functions that it reaches.
    pub fn translate(&mut self, extent: Extent) -> Result<Module, Error> {
        self.translate_for(extent, false)
    }

    /// Only native code has a use for what front ends can tell a debugger.
    pub fn translate_for(&mut self, extent: Extent, is_native: bool) -> Result<Module, Error> {
        let mut module = self.timings.time("library", lectern_library::declarations);
        module.decls.keeps_nesting = self.keeps_nesting;
        if is_native && self.options.debug {
            let debug = &mut module.decls.debug;
            (debug.is_wanted, debug.is_unoptimized) = (true, self.options.level == Level::O0);
            debug.language = self.language.name.to_owned();
        }
        let compile = self.language.compile;
        self.front_end(|sources, found| {
            fault::in_module(&mut module, |module| compile(sources, module, extent, found));
        })?;
        self.timings.time("library", || analysis::reach(&mut module, lectern_library::body));
        if self.options.verify
            && let Some(error) = lectern_ir::verify(&module).first()
        {
            panic!("the front end made bad IR: {error}");
        }
        Ok(module)
    }

    /// The IR as a target takes it.
    pub(crate) fn prepare(&mut self, target: &Target, extent: Extent) -> Result<Module, Error> {
        let module = self.translate_for(extent, target.is_native)?;
        self.fit(module, target)
    }
}
