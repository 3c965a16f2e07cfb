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
    /// The first line of its error, if it refuses the program or the program fails.
    pub error: String,
}

impl Workshop<'_> {
    /// The inner error is a program that has no answer, such as one that never ends.
    pub(crate) fn answer(&self, case: &Case) -> Result<Result<Answer, String>, Error> {
        let (config, room) = (self.config, self.room_for(case)?);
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
            Ending::Status(126 | 127) if config.reference.command.is_some() => None,
            Ending::Status(status) if !is_fault(&finished) => Some(status),
            _ => None,
        };
        let Some(status) = status else {
            let output = if is_merged { finished.output } else { vec![] };
            let who = format!("`{command}`");
            return Ok(Err(Finished { output, ..finished }.account(&who, &room.bounds)));
        };
        let (is_clean, said) = (finished.errors.is_empty(), finished.said());
        // Another compiler may well accept what is too much for lectern.
        if status == 1 && said.contains("nesting is deeper than the limit") {
            return Ok(Err(text::excerpt(&said)));
        }
        // Such as a syntax error among the cases of a later phase, which no student could pass.
        if let (1.., None, Some(_), Some(message)) =
            (status, &config.run, &config.reference.command, &config.compile.message)
            && !message.finds(&config.source_in_room(&case.name), &said)
        {
            let cause = "nothing in the reference's refusal fits `compile.message`";
            return Ok(Err(format!("{cause}\n{}", text::excerpt(&said))));
        }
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
        let mut errors = said.lines().filter(|_| status != 0);
        let error = errors.clone().find(|line| line.contains("error: ")).or(errors.next());
        Ok(Ok(Answer { expected, is_clean, error: text::clip(error.unwrap_or_default()) }))
    }

    /// The reference's text with the course's slips, and without. None if it has none.
    pub(crate) fn slips(&self, case: &Case) -> Result<Option<[Vec<u8>; 2]>, Error> {
        let reference = &self.config.reference;
        let Some(commands) = reference.command.as_ref().zip(reference.corrected.as_ref()) else {
            return Ok(None);
        };
        let room = self.room_for(case)?;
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
