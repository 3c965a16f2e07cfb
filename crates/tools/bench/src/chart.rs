//! One SVG chart of the ratios against the required figures, a row for each table.

use std::fmt::{self, Write};

use crate::measure::Clock;
use crate::table::Table;

const WIDTH: f64 = 860.0;
/// The edges of the plot; titles are to its left, and figures to its right.
const LEFT: f64 = 235.0;
const RIGHT: f64 = 720.0;
const TOP: f64 = 72.0;
const ROW: f64 = 26.0;

/// The chart has its own background, since a page's theme need not be the system's.
const STYLE: &str = "
svg { font: 13px system-ui, sans-serif }
.page { fill: #fff } text { fill: #1f2328 } .grid { stroke: #d8dee4 } .even { stroke: #6e7781 }
.required { stroke: #1f2328; stroke-width: 2 } .one { fill: #6e7781; opacity: .6 }
.met { fill: #0969da } .missed { fill: #bc4c00 }
@media (prefers-color-scheme: dark) {
  .page { fill: #0d1117 } text { fill: #e6edf3 } .grid { stroke: #30363d } .even { stroke: #9198a1 }
  .required { stroke: #e6edf3 } .one { fill: #9198a1 } .met { fill: #58a6ff } .missed { fill: #f0883e }
}";

pub(crate) fn chart(tables: &[Table], clock: Clock) -> Result<String, fmt::Error> {
    let rows: Vec<_> = tables
        .iter()
        .filter_map(|table| Some((table, table.mean(clock)?, table.required?)))
        .collect();
    let mut values = vec![1.0];
    for (table, _, required) in &rows {
        values.extend(table.ratios(clock).iter().map(|(_, ratio)| ratio).chain([required]));
    }
    let least = values.iter().copied().fold(f64::INFINITY, f64::min) / 1.25;
    let most = values.iter().copied().fold(0.0, f64::max) * 1.25;
    let place = |ratio: f64| LEFT + (RIGHT - LEFT) * (ratio / least).log(most / least);
    let bottom = TOP + ROW * rows.len() as f64;
    let height = bottom + 32.0;

    let mut svg = Svg(String::new());
    writeln!(svg.0, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}">"#)?;
    writeln!(svg.0, "<style>{STYLE}\n</style>")?;
    writeln!(svg.0, r#"<rect class="page" width="{WIDTH}" height="{height}"/>"#)?;
    svg.heading()?;
    let ticks = (-3..3).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit / 10f64.powi(-power)));
    for tick in ticks.filter(|tick| (least..most).contains(tick)) {
        svg.upright(if tick == 1.0 { "even" } else { "grid" }, place(tick), TOP, bottom)?;
        svg.text(place(tick), bottom + 14.0, "middle", tick as f32)?;
    }
    for (row, &(table, mean, required)) in rows.iter().enumerate() {
        let y = TOP + ROW * (row as f64 + 0.5);
        svg.text(LEFT - 12.0, y, "end", &table.title)?;
        table.ratios(clock).iter().try_for_each(|&(_, ratio)| svg.dot("one", place(ratio), y))?;
        svg.upright("required", place(required), y - 10.0, y + 10.0)?;
        svg.dot(if mean <= required { "met" } else { "missed" }, place(mean), y)?;
        svg.text(RIGHT + 55.0, y, "end", format!("{mean:.3}"))?;
        svg.text(WIDTH - 16.0, y, "end", format!("{required:.2}"))?;
    }
    Ok(svg.0 + "</svg>\n")
}

/// Its texts are the tool's own, and need no escapes.
struct Svg(String);

impl Svg {
    fn heading(&mut self) -> fmt::Result {
        let title = "lectern's time over the fastest peer's, on a log scale: less is better";
        self.text(16.0, 20.0, "start", format!(r#"<tspan font-weight="600">{title}</tspan>"#))?;
        let y = 46.0;
        for (class, x, meaning) in [
            ("one", 22.0, "one benchmark"),
            ("met", 160.0, "geometric mean, met"),
            ("missed", 335.0, "geometric mean, missed"),
        ] {
            self.dot(class, x, y)?;
            self.text(x + 12.0, y, "start", meaning)?;
        }
        self.upright("required", 530.0, y - 10.0, y + 10.0)?;
        self.text(540.0, y, "start", "required")?;
        self.text(RIGHT + 55.0, TOP - 10.0, "end", "mean")?;
        self.text(WIDTH - 16.0, TOP - 10.0, "end", "required")
    }

    fn text(&mut self, x: f64, y: f64, anchor: &str, text: impl fmt::Display) -> fmt::Result {
        writeln!(
            self.0,
            r#"<text x="{x:.1}" y="{y}" dy="4.5" text-anchor="{anchor}">{text}</text>"#
        )
    }

    fn upright(&mut self, class: &str, x: f64, top: f64, bottom: f64) -> fmt::Result {
        writeln!(self.0, r#"<path class="{class}" d="M{x:.1} {top}V{bottom}"/>"#)
    }

    fn dot(&mut self, class: &str, x: f64, y: f64) -> fmt::Result {
        let radius = if class == "one" { 3 } else { 6 };
        writeln!(self.0, r#"<circle class="{class}" cx="{x:.1}" cy="{y}" r="{radius}"/>"#)
    }
}
