//! The front as an SVG picture.

use super::{Exploration, Point};
use crate::svg::{bar, picture, text};

const PANEL: f64 = 240.0;
const GAP: f64 = 75.0;
const TOP: usize = 60;
const BOTTOM: usize = 320;
const BLUE: &str = "#0072b2";
const ORANGE: &str = "#e69f00";

/// 1, 2, 5, 10, 20 and so on.
fn round_numbers() -> impl DoubleEndedIterator<Item = u64> {
    (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)))
}

fn abbreviated(number: u64) -> String {
    let units = [(1_000_000_000, "G"), (1_000_000, "M"), (1000, "k")].into_iter();
    let mut units = units.filter(|&(unit, _)| number >= unit && number.is_multiple_of(unit));
    units.next().map_or(number.to_string(), |(unit, prefix)| format!("{}{prefix}", number / unit))
}

impl Exploration {
    /// One resource against the cycles, which are on a logarithmic scale.
    fn panel(&self, left: f64, resource: usize) -> String {
        let amount = |point: &Point| point.estimate.area.amounts()[resource].1;
        let cycles = || self.front.iter().map(|point| point.estimate.cycles);
        let (fastest, slowest) = (cycles().min().unwrap_or(1), cycles().max().unwrap_or(1));
        let least = round_numbers().rfind(|&it| it < fastest).unwrap_or(1);
        let most = round_numbers().find(|&it| it > slowest).unwrap_or(u64::MAX);
        let span = (most as f64 / least as f64).log10();
        let y = |cycles: u64| {
            let share = (cycles as f64 / least as f64).log10() / span;
            BOTTOM - (share * (BOTTOM - TOP) as f64) as usize
        };
        let largest = self.front.iter().map(amount).fold(1.0, f64::max);
        let step = round_numbers().find(|&step| 5.0 * step as f64 > largest).unwrap_or(1);
        let ticks = largest as u64 / step + 1;
        let x = |amount: f64| left + PANEL * amount / (ticks * step) as f64;

        let mut svg = String::new();
        let is_shown = |tick: &u64| span < 3.0 || 10u64.pow(tick.ilog10()) == *tick;
        for tick in round_numbers().filter(|tick| (least..=most).contains(tick)).filter(is_shown) {
            svg += &bar(left, y(tick), PANEL, 1, "#dddddd");
            svg += &text(left - 8.0, y(tick) + 4, "end", &abbreviated(tick));
        }
        for tick in (0..=ticks).map(|tick| tick * step) {
            svg += &bar(x(tick as f64), TOP, 1.0, BOTTOM - TOP, "#dddddd");
            svg += &text(x(tick as f64), BOTTOM + 18, "middle", &abbreviated(tick));
        }
        let (name, held) = self.device.capacity.amounts()[resource];
        svg += &text(left - 8.0, TOP - 14, "end", "cycles");
        svg += &text(left + PANEL / 2.0, BOTTOM + 38, "middle", &format!("{name}, of {held}"));
        // In blue, the points that are also on the front of this resource alone.
        let (mut smallest, mut on_top) = (f64::INFINITY, String::new());
        for point in &self.front {
            let (layer, colour) =
                if amount(point) < smallest { (&mut on_top, BLUE) } else { (&mut svg, ORANGE) };
            smallest = smallest.min(amount(point));
            *layer += &bar(x(amount(point)) - 3.0, y(point.estimate.cycles) - 3, 6.0, 6, colour);
        }
        svg + &on_top
    }

    /// The front as an SVG picture: cycles against LUTs, against DSPs and against block RAMs.
    pub fn plot(&self) -> String {
        let mut svg = text(GAP, 22, "start", &self.title());
        for (place, resource) in (0..).zip([0, 2, 3]) {
            svg += &self.panel(GAP + (PANEL + GAP) * f64::from(place), resource);
        }
        let legend = [
            ("no faster design takes as little of this resource", BLUE),
            ("on the front for another resource", ORANGE),
        ];
        for (left, (meaning, colour)) in [GAP, GAP + 360.0].into_iter().zip(legend) {
            svg += &bar(left, BOTTOM + 58, 8.0, 8, colour);
            svg += &text(left + 14.0, BOTTOM + 66, "start", meaning);
        }
        picture(3.0 * (PANEL + GAP) + 30.0, BOTTOM + 84, &svg)
    }
}
