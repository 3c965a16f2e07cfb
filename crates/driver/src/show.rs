//! Any stage of the pipeline as text.

use lectern_ir::text::{self, Annotations};
use lectern_ir::{Module, Note};
use lectern_source::{Extent, Stage};

use crate::steps::is_lowered;
use crate::{Compilation, Error, Level, TARGETS, Target};

/// Every stage that [`Compilation::show`] can print for some language, in the pipeline's order.
pub fn stages() -> Vec<String> {
    let mut stages: Vec<String> = Stage::ALL.iter().map(|stage| stage.name().to_owned()).collect();
    stages.push("ir".to_owned());
    stages.extend(lectern_opt::pass_names());
    stages.extend(TARGETS.iter().filter_map(|target| Some(target.listing?.0.to_owned())));
    stages
}

impl Compilation {
    /// One of the [`stages`], as text. The source may be a fragment. A front end's stage is given
    /// if it was reached, even for a program that [`Compilation::is_refused`].
    pub fn show(&mut self, stage: &str) -> Result<String, Error> {
        let view = self.language.stages.iter().find(|view| view.name() == stage);
        if let Some((show, &view)) = self.language.show.zip(view) {
            let mut text = String::new();
            let outcome = self.front_end(|sources, found| {
                text = show(sources, view, found).unwrap_or_default().to_string()
            });
            return if text.is_empty() || self.is_no_source {
                outcome.map(|()| text)
            } else {
                Ok(text)
            };
        }
        if stage == "ir" {
            let mut module = self.translate(Extent::Fragment)?;
            if self.options.level != Level::O0 {
                self.optimize(&mut module, None);
            }
            return Ok(self.print(&module, &[]));
        }
        let passes = lectern_opt::pass_names();
        if let Some(index) = passes.iter().position(|pass| pass == stage) {
            let mut module = self.translate(Extent::Fragment)?;
            if let Some(previous) = passes[..index].last()
                && !self.optimize(&mut module, Some(previous))
            {
                lectern_opt::lower(&mut module, &self.opt_options(Some(previous)), &self.timings);
            }
            // The pass runs by itself, so that the notes are those of this run of it.
            let repeated = stage.rsplit_once('-').filter(|(_, run)| run.parse::<u32>().is_ok());
            return self.print_after(module, &[repeated.map_or(stage, |(pass, _)| pass)]);
        }
        if let Some((target, list)) = Target::listed_as(stage) {
            return list(&mut self.prepare(target, Extent::Fragment)?, self);
        }
        Err(Error::Usage(format!("the language `{}` has no stage `{stage}`", self.language.name)))
    }

    /// The IR after exactly these passes, with their notes as comments.
    pub fn show_passes(&mut self, passes: &[&str]) -> Result<String, Error> {
        let module = self.translate(Extent::Fragment)?;
        self.print_after(module, passes)
    }

    /// Runs the typed passes, and tells whether `last` was among them.
    fn optimize(&self, module: &mut Module, last: Option<&String>) -> bool {
        !is_lowered(module)
            && lectern_opt::optimize(module, &self.opt_options(last), &self.timings).stopped
    }

    fn print_after(&self, mut module: Module, passes: &[&str]) -> Result<String, Error> {
        let options = lectern_opt::Options { notes: true, ..self.opt_options(None) };
        let report = lectern_opt::run_passes(&mut module, passes, &options, &self.timings)
            .map_err(|name| Error::Usage(format!("there is no pass called `{name}`")))?;
        let notes: Vec<Note> = report.notes.into_iter().map(|(_, note)| note).collect();
        Ok(self.print(&module, &notes))
    }

    fn print(&self, module: &Module, notes: &[Note]) -> String {
        // In IR text every instruction has a line of its own, so marks would tell nothing.
        text::print(module, Annotations { lines: self.language.name != "ir", notes })
    }
}
