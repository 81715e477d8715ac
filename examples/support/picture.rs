//! Heat maps and line plots as SVG files, which need no fonts or system libraries to write.
// Each example draws only some kinds of picture.
#![allow(dead_code)]

use std::{
    error::Error,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use plotters::{
    coord::{Shift, types::RangedCoordf64},
    prelude::*,
    style::colors::colormaps::ViridisRGB,
};
use psiray::{View, shape};

type Outcome = Result<(), Box<dyn Error>>;
type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

const SIZE: (u32, u32) = (1000, 600);
const FONT: &str = "sans-serif";
/// Beyond this, the length of an axis could overflow.
const FARTHEST: f64 = 1e300;
/// The most rows and columns that a heat map draws, which bounds the size of its file.
const MOST_CELLS: [usize; 2] = [128, 256];

/// The path of a picture called `name` in the package's `target` directory.
pub fn in_target(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target").join(name)
}

/// The words on a picture.
#[derive(Clone, Copy)]
pub struct Labels<'a> {
    pub title: &'a str,
    pub x: &'a str,
    pub y: &'a str,
}

/// One named curve of a line plot.
pub struct Line<'a> {
    name: &'a str,
    points: Vec<(f64, f64)>,
}

impl<'a> Line<'a> {
    /// The curve through those of the `(x, y)` points that are finite and within [`FARTHEST`].
    pub fn new(name: &'a str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let finite = points.into_iter().filter(|(x, y)| x.abs() < FARTHEST && y.abs() < FARTHEST);
        Self { name, points: finite.collect() }
    }
}

/// Draws `lines` on one pair of axes, with a legend.
pub fn line_plot(path: &Path, labels: Labels, lines: &[Line]) -> Outcome {
    let points = || lines.iter().flat_map(|line| &line.points);
    let (x, y) = (span(points().map(|point| point.0)), span(points().map(|point| point.1)));
    let headroom = (y.end - y.start) / 20.0;
    save(path, |canvas| {
        let mut chart = axes(canvas, labels, x, y.start - headroom..y.end + headroom)?;
        let colours = [(31, 119, 180), (230, 110, 10), (44, 160, 44), (148, 103, 189)];
        for (line, (red, green, blue)) in lines.iter().zip(colours.into_iter().cycle()) {
            let pen = RGBColor(red, green, blue).stroke_width(2);
            chart
                .draw_series(LineSeries::new(line.points.iter().copied(), pen))?
                .label(line.name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperRight).label_font((FONT, 18));
        Ok(legend.background_style(WHITE.mix(0.8)).border_style(BLACK).draw()?)
    })
}

/// A matrix of levels in decibels, drawn with row 0 at the bottom.
pub struct HeatMap<'a> {
    pub labels: Labels<'a>,
    pub decibels: View<'a, f64, shape![_, _]>,
    /// The outer edges of the first and last columns.
    pub x: Range<f64>,
    /// The outer edges of the first and last rows.
    pub y: Range<f64>,
    /// The `(x, y)` points to ring.
    pub marks: &'a [(f64, f64)],
}

impl HeatMap<'_> {
    /// Draws the map, with colours that run from its median level to its highest.
    pub fn save(&self, path: &Path) -> Outcome {
        let cells = self.cells();
        let mut levels: Vec<f64> = cells.iter().map(|cell| cell.1).collect();
        levels.sort_by(f64::total_cmp);
        let levels = span(levels[levels.len() / 2..].iter().copied());
        let colour = |level: f64| ViridisRGB::get_color_normalized(level, levels.start, levels.end);

        save(path, |canvas| {
            let (left, right) = canvas.split_horizontally(SIZE.0 - 120);
            let mut map = axes(&left, self.labels, self.x.clone(), self.y.clone())?;
            map.plotting_area().fill(&colour(levels.start))?;
            let bright = cells.iter().filter(|cell| cell.1 > levels.start);
            map.draw_series(bright.map(|&(at, level)| Rectangle::new(at, colour(level).filled())))?;
            map.draw_series(self.marks.iter().map(|&at| Circle::new(at, 9, RED.stroke_width(2))))?;

            let mut key = ChartBuilder::on(&right)
                .margin(15)
                .margin_top(50)
                .margin_bottom(65)
                .y_label_area_size(70)
                .build_cartesian_2d(0.0..1.0, levels.clone())?;
            key.configure_mesh().disable_mesh().y_desc("dB").label_style((FONT, 16)).draw()?;
            key.draw_series((0..64).map(|step| {
                let [low, high] = [step, step + 1].map(|step| part_way(&levels, step, 64));
                Rectangle::new([(0.0, low), (1.0, high)], colour(low).filled())
            }))?;
            Ok(())
        })
    }

    /// The corners and level of each cell with a finite level. A cell that stands for several
    /// elements takes the highest, so that no peak is lost.
    fn cells(&self) -> Vec<([(f64, f64); 2], f64)> {
        let [rows, columns] = self.decibels.dims();
        let groups = |extent: usize, most: usize| {
            let size = extent.div_ceil(most).max(1);
            (0..extent).step_by(size).map(move |start| start..extent.min(start + size))
        };
        let corner = |i, j| (part_way(&self.x, j, columns), part_way(&self.y, i, rows));
        let mut cells = Vec::new();
        for band in groups(rows, MOST_CELLS[0]) {
            for strip in groups(columns, MOST_CELLS[1]) {
                let indices = band.clone().flat_map(|i| strip.clone().map(move |j| [i, j]));
                let level = indices.map(|index| self.decibels[index]).fold(f64::NAN, f64::max);
                if level.is_finite() {
                    let corners = [corner(band.start, strip.start), corner(band.end, strip.end)];
                    cells.push((corners, level));
                }
            }
        }
        cells
    }
}

fn part_way(range: &Range<f64>, step: usize, steps: usize) -> f64 {
    range.start + (range.end - range.start) * step as f64 / steps as f64
}

/// A range that holds all of `values` and is never empty.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let bounds = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.unwrap_or_default();
    let padding = if low < high { 0.0 } else { low.abs().max(1.0) / 2.0 };
    low - padding..high + padding
}

fn axes<'a, 'b>(
    canvas: &'a Canvas<'b>,
    labels: Labels,
    x: Range<f64>,
    y: Range<f64>,
) -> Result<Chart<'a, 'b>, Box<dyn Error>> {
    let mut chart = ChartBuilder::on(canvas)
        .caption(labels.title, (FONT, 26))
        .margin(15)
        .x_label_area_size(50)
        .y_label_area_size(70)
        .build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).x_desc(labels.x).y_desc(labels.y).label_style((FONT, 16)).draw()?;
    Ok(chart)
}

/// Draws in memory first, so that a failed drawing leaves an existing file as it was.
fn save(path: &Path, draw: impl FnOnce(&Canvas) -> Outcome) -> Outcome {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        canvas.fill(&WHITE)?;
        draw(&canvas)?;
        canvas.present()?;
    }
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, svg))
        .map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}
