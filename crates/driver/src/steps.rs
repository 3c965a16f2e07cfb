//! The steps of a build after [`Compilation::translate`], for a tool that takes one program several
//! ways or stops part of the way.

use lectern_ir::{Module, Stage};

use crate::{Compilation, Cpu, Error, Options, Target};

impl Compilation {
    /// For the steps from now on.
    pub fn set_options(&mut self, options: Options) {
        self.options = options;
    }

    /// The typed passes, up to `last` if that is one of them.
    pub fn optimize_for(&self, target: &Target, module: &mut Module, last: Option<&String>) {
        if !is_lowered(module) {
            lectern_opt::optimize(module, &self.options_for(target, last), &self.timings);
        }
    }

    /// For a native target, the way to addresses, up to `last`.
    pub fn lower_for(&self, target: &Target, module: &mut Module, last: Option<&String>) {
        if target.is_native {
            lectern_opt::lower(module, &self.options_for(target, last), &self.timings);
        }
    }

    /// The bytes of the target's file.
    pub fn generate(&self, target: &Target, module: &mut Module) -> Result<Vec<u8>, Error> {
        let cannot = || Error::Usage(format!("the target `{}` makes no file", target.name));
        let (_, generate) = target.file.ok_or_else(cannot)?;
        generate(module, self)
    }

    /// Takes a module through all the passes of a target.
    pub(crate) fn fit(&self, mut module: Module, target: &Target) -> Result<Module, Error> {
        if is_lowered(&module) && !target.is_native {
            let message = format!("this IR is lowered, and `{}` takes typed IR", target.name);
            return Err(Error::Failed(message));
        }
        self.optimize_for(target, &mut module, None);
        self.lower_for(target, &mut module, None);
        Ok(module)
    }

    pub(crate) fn opt_options(&self, stop_after: Option<&String>) -> lectern_opt::Options {
        let Options { level, verify, debug, cpu, .. } = self.options;
        lectern_opt::Options {
            level,
            verify,
            debug,
            has_lanes: cpu.unwrap_or_else(Cpu::of_host) == Cpu::V3,
            stop_after: stop_after.cloned(),
            ..Default::default()
        }
    }

    fn options_for(&self, target: &Target, last: Option<&String>) -> lectern_opt::Options {
        let (options, for_reader) = (self.opt_options(last), target.is_source());
        // What a debugger needs also gives variables their names.
        let debug = options.debug || for_reader;
        lectern_opt::Options { for_jit: target.has_jit(), for_reader, debug, ..options }
    }
}

pub(crate) fn is_lowered(module: &Module) -> bool {
    module.functions().any(|body| body.stage == Stage::Lowered)
}
