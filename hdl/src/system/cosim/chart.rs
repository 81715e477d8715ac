//! A co-simulation's schedule as an SVG picture.

use super::{Prediction, prediction::Activity};
use crate::svg::{bar, picture, text};

const LEFT: f64 = 130.0;
const WIDTH: f64 = 740.0;
const ROW: usize = 26;
const LEGEND: [(&str, &str); 5] = [
    ("software", "#0072b2"),
    ("transfer", "#e69f00"),
    ("hardware", "#009e73"),
    ("result in time", "#555555"),
    ("result late", "#d55e00"),
];

impl Prediction {
    /// The schedule as an SVG chart, with a row for each task and one for the results.
    pub fn chart(&self) -> String {
        let x = |cycles: f64| LEFT + WIDTH * cycles / self.trace.now.max(1.0);
        let (top, rows) = (|row: usize| (row + 1) * ROW + 10, self.tasks.len());
        let (axis, height) = (top(rows + 1), top(rows + 3));
        let title = format!("Estimated schedule in cycles. In hardware: {}", self.mapping);
        let mut svg = text(LEFT, 20, "start", &title);

        let decade = 10u64.pow(self.cycles.max(1).ilog10());
        let step = if self.cycles / decade < 3 { decade.div_ceil(2) } else { decade };
        for tick in (0..=self.cycles / step).map(|tick| tick * step) {
            svg += &bar(x(tick as f64), top(0), 1.0, axis - top(0), "#dddddd");
            svg += &text(x(tick as f64), axis + 14, "middle", &tick.to_string());
        }
        for (row, name) in self.tasks.iter().map(String::as_str).chain(["results"]).enumerate() {
            svg += &text(LEFT - 8.0, top(row) + 14, "end", name);
        }
        for span in &self.trace.spans {
            let (_, colour) = match span.activity {
                Activity::Software => LEGEND[0],
                Activity::Transfer => LEGEND[1],
                Activity::Hardware => LEGEND[2],
            };
            let width = (x(span.end) - x(span.start)).max(0.5);
            svg += &bar(x(span.start), top(span.task), width, ROW - 6, colour);
        }
        for (&[_, made], latency) in self.trace.results.iter().zip(self.latencies()) {
            let is_late = self.deadline.is_some_and(|deadline| latency > deadline);
            svg += &bar(x(made) - 1.5, top(rows), 3.0, ROW - 6, LEGEND[3 + usize::from(is_late)].1);
        }
        for (place, (name, colour)) in (0..).zip(LEGEND) {
            let left = LEFT + 130.0 * f64::from(place);
            svg += &bar(left, axis + ROW, 12.0, 12, colour);
            svg += &text(left + 18.0, axis + ROW + 10, "start", name);
        }
        picture(920.0, height, &svg)
    }
}
