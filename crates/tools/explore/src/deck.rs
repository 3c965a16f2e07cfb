//! What one view shows of one function. `page/model.d.ts` describes the same data to the script.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

/// The start and end of a run of the page's source text, in UTF-16 units as the script counts.
pub type At = [u32; 2];

pub const NOWHERE: At = [0, 0];

/// A figure, and the steps that lead through it. Each step has a mark that says what to draw.
#[derive(Default, Serialize)]
pub struct Deck<Figure, Mark> {
    pub figure: Figure,
    pub steps: Vec<Step<Mark>>,
}

#[derive(Serialize)]
pub struct Step<Mark> {
    pub title: String,
    /// Code stands between backticks.
    pub text: String,
    pub at: At,
    pub mark: Mark,
}

impl<Figure: Serialize, Mark: Serialize> Deck<Figure, Mark> {
    pub fn new(figure: Figure) -> Self {
        Deck { figure, steps: vec![] }
    }

    pub fn say(&mut self, title: impl Into<String>, text: impl Into<String>, at: At, mark: Mark) {
        self.steps.push(Step { title: title.into(), text: text.into(), at, mark });
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a deck is plain data")
    }
}

/// A deck that only says why there is nothing to show.
pub(crate) fn notice(text: impl Into<String>) -> String {
    let mut deck = Deck::new(());
    deck.say("", text, NOWHERE, ());
    deck.to_json()
}

/// Lines of text, each tied to the source.
#[derive(Default)]
pub struct Rows {
    pub text: Vec<String>,
    at: Vec<At>,
    /// What stands beside each line. It may be shorter than the others.
    pub aside: Vec<String>,
}

impl Rows {
    pub(crate) fn push(&mut self, text: impl Into<String>, at: At) {
        self.text.push(text.into());
        self.at.push(at);
    }

    pub(crate) fn set_aside(&mut self, row: usize, text: String) {
        self.aside.resize(self.aside.len().max(row + 1), String::new());
        self.aside[row] = text;
    }

    pub(crate) fn into_listing(self) -> String {
        Deck::<_, ()>::new(self).to_json()
    }
}

/// By column, and each start as the distance from the last, which compresses several times better.
impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut last = 0;
        let advance = |&[start, end]: &At| match end {
            0 => 0,
            _ => i64::from(start) - std::mem::replace(&mut last, start.into()),
        };
        let lengths = self.at.iter().map(|[start, end]| end - start);
        let mut rows = serializer.serialize_struct("Rows", 4)?;
        rows.serialize_field("text", &self.text)?;
        rows.serialize_field("advances", &Vec::from_iter(self.at.iter().map(advance)))?;
        rows.serialize_field("lengths", &Vec::from_iter(lengths))?;
        rows.serialize_field("aside", &self.aside)?;
        rows.end()
    }
}
