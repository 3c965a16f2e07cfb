//! The pipeline a step at a time, for a tool that shows it. The steps leave the compilation as it
//! is, so they may run side by side.

use lectern_ir::Module;
use lectern_opt::Watcher;
use lectern_source::{Diagnostics, Outline, Stage};
use lectern_x64::Watched;

use crate::steps::is_lowered;
use crate::targets::x64_options;
use crate::{Compilation, Error, Language, Options, Target};

impl Compilation {
    pub fn language(&self) -> &'static Language {
        self.language
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Gives Ada's main procedure a frame like any other's, as textbooks do. Otherwise what it
    /// shares with the procedures inside it is global.
    pub fn keep_nesting(&mut self) {
        self.keeps_nesting = true;
    }

    /// A stage of the front end if it is reached, and the mistakes found on the way there.
    pub fn outline(&self, stage: Stage) -> (Option<Outline>, Diagnostics) {
        let mut found = Diagnostics::default();
        (self.language.show.and_then(|show| show(&self.sources, stage, &mut found)), found)
    }

    /// Takes what [`Compilation::translate`] gave through the passes on the way to native code.
    pub fn watch_passes(&self, module: &mut Module, watcher: Watcher) {
        let options = self.opt_options(None);
        lectern_opt::watch(module, is_lowered(module), &options, &self.timings, watcher);
    }

    /// Compiles the result of [`Compilation::watch_passes`] to x86-64.
    pub fn watch_native<R: Send>(
        &self,
        module: &mut Module,
        watcher: impl Fn(Watched) -> R + Sync,
    ) -> Vec<R> {
        lectern_x64::watch(module, &x64_options(self), &self.timings, &self.sources, watcher)
    }

    /// A target's code for what [`Compilation::translate`] gave, by the name of its stage.
    pub fn listing(&self, stage: &str, module: &Module) -> Option<Result<String, Error>> {
        let (target, list) = Target::listed_as(stage)?;
        Some(self.fit(module.clone(), target).and_then(|mut module| list(&mut module, self)))
    }
}
