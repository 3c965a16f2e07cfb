//! The steps between building a class and writing or printing it.

use lectern_source::Diagnostic;

use crate::{Analysis, Class, Hierarchy, Method};

impl Class {
    /// Widens far branches and raises each method's limits to what its code needs. From version 50
    /// on it also adds the frames that are missing, and removes unreachable code that has none.
    ///
    /// Returns the reasons why the JVM would refuse the code; it can be written nevertheless.
    #[must_use]
    pub fn finish(&mut self, hierarchy: &Hierarchy) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        for index in 0..self.methods.len() {
            let problems = self.finish_method(index, hierarchy);
            let Method { name, descriptor, .. } = &self.methods[index];
            let place = |problem: Diagnostic| {
                problem.help(format!("this is in `{}/{name}{descriptor}`", self.name))
            };
            all.extend(problems.into_iter().map(place));
        }
        all
    }

    pub(crate) fn finish_method(&mut self, index: usize, hierarchy: &Hierarchy) -> Vec<Diagnostic> {
        let Some(code) = &mut self.methods[index].code else { return vec![] };
        code.widen_branches();
        code.remove_idle_handlers();
        let wants_frames = self.version.has_frames() && !code.has_subroutines();
        let method = &self.methods[index];
        let Some(analysis) = Analysis::of(self, method, hierarchy) else { return vec![] };
        let framing = (wants_frames && analysis.problems.is_empty()).then(|| analysis.framing());
        let Analysis { max_stack, max_locals, mut problems, .. } = analysis;
        let [max_stack, max_locals] = [max_stack, max_locals].map(|slots| {
            u16::try_from(slots).unwrap_or_else(|_| {
                let message = format!("this method needs {slots} slots; the limit is 65535");
                problems.push(Diagnostic::error(method.span, message));
                u16::MAX
            })
        });
        if let Some(code) = &mut self.methods[index].code {
            code.max_stack = code.max_stack.max(max_stack);
            code.max_locals = code.max_locals.max(max_locals);
            if let Some(framing) = framing {
                framing.apply(code);
                code.remove_idle_handlers();
            }
        }
        problems
    }
}
