//! Results as a Markdown table.

use std::fmt;

use crate::measure::Measure;
use crate::suites::Compiler;

pub(crate) struct Table {
    title: &'static str,
    peers: &'static [Compiler],
    /// lectern's measure comes first in each.
    rows: Vec<(String, Vec<Measure>)>,
}

impl Table {
    pub(crate) fn new(title: &'static str, peers: &'static [Compiler]) -> Table {
        Table { title, peers, rows: vec![] }
    }

    pub(crate) fn add(&mut self, name: String, measures: Vec<Measure>) {
        self.rows.push((name, measures));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let peers: String = self.peers.iter().map(|peer| format!(" {} |", peer.name)).collect();
        writeln!(out, "| {} | lectern |{peers} lectern / fastest peer |", self.title)?;
        writeln!(out, "|---|{}", "--:|".repeat(self.peers.len() + 2))?;
        let mut logarithms = 0.0;
        for (name, measures) in &self.rows {
            write!(out, "| {name} |")?;
            for Measure { seconds, peak_bytes } in measures {
                write!(out, " {:.1} ms, {} MiB |", seconds * 1e3, peak_bytes >> 20)?;
            }
            let fastest = measures[1..].iter().map(|m| m.seconds).fold(f64::INFINITY, f64::min);
            let ratio = measures[0].seconds / fastest;
            logarithms += ratio.ln();
            writeln!(out, " {ratio:.3} |")?;
        }
        let mean = (logarithms / self.rows.len() as f64).exp();
        writeln!(out, "| geometric mean |{} {mean:.3} |", " |".repeat(self.peers.len() + 1))
    }
}
