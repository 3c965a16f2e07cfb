//! What lectern's own compiler makes of a case.

use lectern_driver::Error;

use crate::process::{Ending, Finished};
use crate::suite::{Case, Expected, Status};
use crate::text;
use crate::workshop::{Task, Workshop};

pub(crate) struct Answer {
    pub expected: Expected,
    /// Whether lectern had no warning or error to give.
    pub is_clean: bool,
}

impl Workshop<'_> {
    /// The inner error is a program that has no answer, such as one that never ends.
    pub(crate) fn answer(&self, case: &Case) -> Result<Result<Answer, String>, Error> {
        let (config, room) = (self.config, self.room_for(case, None)?);
        let lectern = |verb: &str| {
            let language = config.reference.language.as_ref();
            let option = language.map(|name| format!("--lang {}", name.get_ref()));
            format!("lectern {verb} {} \"$SOURCE\"", option.unwrap_or_default())
        };
        let command = match (&config.reference.command, &config.run) {
            (Some(command), _) => command.clone(),
            (None, Some(_)) => lectern("run"),
            (None, None) => lectern("check"),
        };
        let (input, is_merged) = (&case.input[..], config.compare.with_errors);
        let finished = self.run(&room, &Task { input, is_merged, ..Task::new(&command) })?;
        let status = match finished.ending {
            Ending::Status(status) if !is_fault(&finished) => status,
            ending => {
                let (ending, said) = (ending.describe(&config.limits.of_case()), &finished.errors);
                let said = text::excerpt(&text::decode(said));
                return Ok(Err(format!("`{command}` {ending}\n{said}").trim_end().into()));
            }
        };
        let is_clean = finished.errors.is_empty();
        let text = (!config.cases.expected.is_empty()).then_some(finished.output);
        let expected = match &config.run {
            None => {
                let is_refused = status != 0;
                let text = text.filter(|_| is_merged || !is_refused);
                Expected { text, is_refused, ..Expected::default() }
            }
            Some(_)
                if status == 1 && !self.run(&room, &Task::new(&lectern("check")))?.is_success() =>
            {
                Expected { is_refused: true, ..Expected::default() }
            }
            Some(_) if status == 1 && !is_clean => {
                Expected { text, is_refused: false, status: Status::Failure }
            }
            Some(_) => Expected { text, is_refused: false, status: Status::Exactly(status) },
        };
        Ok(Ok(Answer { expected, is_clean }))
    }

    /// The reference's text with the course's slips, and without. None if it has none.
    pub(crate) fn slips(&self, case: &Case) -> Result<Option<[Vec<u8>; 2]>, Error> {
        let reference = &self.config.reference;
        let Some(commands) = reference.command.as_ref().zip(reference.corrected.as_ref()) else {
            return Ok(None);
        };
        let room = self.room_for(case, None)?;
        let (input, is_merged) = (&case.input[..], self.config.compare.with_errors);
        let print = |command| self.run(&room, &Task { input, is_merged, ..Task::new(command) });
        Ok(Some([print(commands.0)?.output, print(commands.1)?.output]))
    }
}

/// Wrong usage, or a fault in lectern. A program that exits with such a status says nothing.
fn is_fault(finished: &Finished) -> bool {
    matches!(finished.ending, Ending::Status(2 | 101))
        && finished.said().lines().any(|line| line.starts_with("error: "))
}
