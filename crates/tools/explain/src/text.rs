//! The two forms of a lesson: numbered steps for a terminal, and a page with one view.

use lectern_explore::{Deck, Page, SourceMap, View};
use serde::Serialize;

const WIDTH: usize = 96;
const INDENT: &str = "     ";

/// `figure` gives the lines to print under a step.
pub(crate) fn steps<F, M>(deck: &Deck<F, M>, mut figure: impl FnMut(&M) -> String) -> String {
    let mut text = String::new();
    for (number, step) in (1..).zip(&deck.steps) {
        let layout = textwrap::Options::new(WIDTH).initial_indent(INDENT).subsequent_indent(INDENT);
        let layout = layout.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
        text += &format!("{number:>3}. {}\n{}\n", step.title, textwrap::fill(&step.text, layout));
        let figure = figure(&step.mark);
        if !figure.is_empty() {
            text += &format!("\n{}\n", textwrap::indent(&figure, "       "));
        }
    }
    text.trim_end().to_owned() + "\n"
}

/// Columns that line up.
pub(crate) fn table(rows: Vec<Vec<String>>) -> String {
    let width =
        |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub(crate) fn page<F: Serialize, M: Serialize>(
    name: &str,
    map: &SourceMap,
    key: &'static str,
    title: &'static str,
    kind: &'static str,
    deck: &Deck<F, M>,
) -> Page {
    let mut page = Page::new(name, map);
    page.comment = "#";
    page.views.push(View::new(key, title, kind, vec![deck.to_json()]));
    page
}
