//! Results as Markdown tables.

use crate::measure::{Clock, Measure};
use crate::suites::Compiler;

/// lectern beside other compilers.
pub(crate) struct Table {
    pub title: String,
    /// The most that the geometric mean of the ratios may be.
    pub required: Option<f64>,
    compilers: &'static [Compiler],
    /// lectern's measure comes first in each.
    rows: Vec<(String, Vec<Option<Measure>>)>,
}

impl Table {
    pub(crate) fn new(title: impl Into<String>, compilers: &'static [Compiler]) -> Table {
        Table { title: title.into(), required: None, compilers, rows: vec![] }
    }

    pub(crate) fn add(&mut self, name: String, measures: Vec<impl Into<Option<Measure>>>) {
        self.rows.push((name, measures.into_iter().map(Into::into).collect()));
    }

    /// The name and the ratio of each row in which a peer ran.
    pub(crate) fn ratios(&self, clock: Clock) -> Vec<(&str, f64)> {
        let ratios = self.rows.iter().map(|(name, row)| Some((&**name, self.ratio(row, clock)?)));
        ratios.flatten().collect()
    }

    pub(crate) fn mean(&self, clock: Clock) -> Option<f64> {
        let ratios = self.ratios(clock);
        let logarithms = ratios.iter().map(|(_, ratio)| ratio.ln()).reduce(|a, b| a + b)?;
        Some((logarithms / ratios.len() as f64).exp())
    }

    fn ratio(&self, row: &[Option<Measure>], clock: Clock) -> Option<f64> {
        let peers = row[1..].iter().zip(self.compilers).filter(|(_, compiler)| compiler.is_peer);
        let times = peers.filter_map(|(measure, _)| Some((*measure)?.seconds(clock)));
        Some(row[0]?.seconds(clock) / times.reduce(f64::min)?)
    }

    pub(crate) fn print(&self, clock: Clock) {
        let mut heading = vec![self.title.clone(), "lectern".into()];
        heading.extend(self.compilers.iter().map(|compiler| match compiler.is_peer {
            true => compiler.name.into(),
            false => format!("{} (for scale)", compiler.name),
        }));
        heading.push("lectern / fastest peer".into());
        let mut rows = vec![];
        for (name, measures) in &self.rows {
            let mut row = vec![name.clone()];
            row.extend(measures.iter().map(|m| m.map(|m| m.cell(clock)).unwrap_or_default()));
            row.extend(self.ratio(measures, clock).map(|ratio| format!("{ratio:.3}")));
            rows.push(row);
        }
        if let Some(mean) = self.mean(clock) {
            let mut row = vec![String::new(); heading.len() - 1];
            row[0] = "geometric mean".into();
            row.push(format!("{mean:.3}"));
            rows.push(row);
        }
        print_rows(&heading, &rows);
    }
}

/// Prints nothing if there are no rows. A short row ends in empty cells.
pub(crate) fn print_rows(heading: &[impl AsRef<str>], rows: &[Vec<String>]) {
    if rows.is_empty() {
        return;
    }
    println!("| {} |", heading.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" | "));
    println!("|---|{}", "--:|".repeat(heading.len() - 1));
    for row in rows {
        println!("| {} |{}", row.join(" | "), " |".repeat(heading.len() - row.len()));
    }
    println!();
}
