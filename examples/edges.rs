//! Finds the edges in an image: grey, Gaussian blur, Sobel gradients, and Otsu's threshold.

use std::{
    error::Error,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Parser;
use psiray::{npy, prelude::*};

type Plane = shape![_, _];
type Image = Array<f32, Plane>;
type Colour = Array<u8, shape![_, _, 3]>;

const BINS: usize = 256;

/// Finds the edges in an image, and writes them as a mask of booleans.
#[derive(Parser)]
struct Options {
    /// A .npy file: grey, or rows × columns × 3 bytes of RGB [default: a disc on a dark ground]
    image: Option<PathBuf>,
    /// The standard deviation of the blur, in pixels
    #[arg(long, default_value_t = 1.5)]
    sigma: f32,
    /// Where to write the mask
    #[arg(short, long, default_value = "target/edges.npy")]
    output: PathBuf,
}

/// A disc of radius `size / 3`, under a fine texture.
fn scene(size: usize) -> Colour {
    Array::from_fn((size, size, n!(3)), |[i, j, channel]| {
        let [y, x] = [i, j].map(|at| at as f32 / size as f32 - 0.5);
        let colour = if y.hypot(x) < 1.0 / 3.0 { [220, 180, 40] } else { [20, 30, 90] };
        colour[channel] + ((7 * i + 13 * j) % 17) as u8
    })
}

fn grey(image: &Colour) -> Image {
    let channel = |k| image.along(n!(2)).pick(k).cast::<f32>();
    (0.299 * channel(0) + 0.587 * channel(1) + 0.114 * channel(2)).eval()
}

fn gaussian(sigma: f32) -> Array<f32, shape![_]> {
    let radius = (3.0 * sigma).ceil();
    let x = linspace(-radius, radius, 2 * radius as usize + 1) / sigma;
    let bell = (-0.5 * x * x).exp();
    (bell / bell.sum()).eval()
}

/// Filters the rows and then the columns, with the image reflected beyond its borders.
fn blur(image: &Image, taps: &Array<f32, shape![_]>) -> Image {
    let radius = taps.len() / 2;
    let wide = image.along(n!(1)).pad_with(radius, radius, padding::Reflect);
    let rows = wide.along(n!(1)).convolve(taps, Mode::Valid);
    let tall = rows.pad_with(radius, radius, padding::Reflect);
    tall.along(n!(0)).convolve(taps, Mode::Valid).eval()
}

/// The length of the Sobel gradient. Both derivatives and the root fuse with whatever reads it.
fn steepness(image: impl Operand<f32, Plane>) -> Expr<impl Lazy<f32>, Plane> {
    let [rows, columns] = image.dims();
    let framed = image.along((n!(0), n!(1))).pad_with(1, 1, padding::Edge);
    let at = |i: usize, j: usize| framed.slice(s![i..i + rows, j..j + columns]);
    let across = at(0, 2) - at(0, 0) + (at(1, 2) - at(1, 0)) * 2.0 + at(2, 2) - at(2, 0);
    let down = at(2, 0) - at(0, 0) + (at(2, 1) - at(0, 1)) * 2.0 + at(2, 2) - at(0, 2);
    across.hypot(down)
}

/// The last bin of the lower class, in the split with the most variance between the classes.
fn otsu(counts: &Array<usize, shape![_]>) -> usize {
    let (counts, levels) = (counts.cast::<f64>(), iota(counts.len()).cast::<f64>());
    let (total, moment) = (counts.sum(), (counts * levels).sum());
    let (below, moment_below) = (counts.cumsum(), (counts * levels).cumsum());
    let gap = below * moment - moment_below * total;
    let between = gap * gap / (below * (total - below)).maximum(1.0);
    between.argmax().map_or(0, |[bin]| bin)
}

fn edges(image: &Image, sigma: f32) -> Result<Array<bool, Plane>, ShapeError> {
    let slope = steepness(&blur(image, &gaussian(sigma))).eval();
    // A slope below this is only the rounding of the blur.
    let top = slope.norm_max().max(image.norm_max() * 1e-3);
    let bin = otsu(&slope.try_histogram(BINS, 0.0..=top)?);
    Ok(slope.greater(top * (bin + 1) as f32 / BINS as f32).eval())
}

fn read(path: &Path) -> Result<Image, Box<dyn Error>> {
    let file = npy::Reader::open(path)?;
    let image = if file.dims().len() == 3 { grey(&file.read()?) } else { file.read_as()? };
    if image.is_empty() || !image.is_finite().all() {
        return Err(format!("{} must have pixels, and only finite ones", path.display()).into());
    }
    Ok(image)
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    if !(0.1..=100.0).contains(&options.sigma) {
        return Err("--sigma must be from 0.1 to 100".into());
    }
    let image = options.image.as_deref().map_or_else(|| Ok(grey(&scene(512))), read)?;
    let mask = edges(&image, options.sigma)?;
    if let Some(folder) = options.output.parent() {
        std::fs::create_dir_all(folder)?;
    }
    npy::write(&options.output, &mask)?;
    println!("{} of {} pixels are edges: {}", mask.count(), mask.len(), options.output.display());
    Ok(())
}

fn main() -> ExitCode {
    let result = run(&Options::parse()).inspect_err(|error| eprintln!("error: {error}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_filters_agree_with_plain_loops() {
        let image = Array::from_fn([9, 12], |[i, j]| ((31 * i + 17 * j * j) % 23) as f32);
        let reflected = |at: isize, last: isize| (last - (last - at.abs()).abs()) as usize;
        let bell = |at: isize| (-0.5 * (at * at) as f32).exp();
        let weight = |at| bell(at) / (-3..=3).map(bell).sum::<f32>();
        let blurred = Array::from_fn([9, 12], |[i, j]| {
            let offsets = (-3..=3).flat_map(|y| (-3..=3).map(move |x| (y, x)));
            let pixel = |y, x| image[[reflected(i as isize + y, 8), reflected(j as isize + x, 11)]];
            offsets.map(|(y, x)| weight(y) * weight(x) * pixel(y, x)).sum::<f32>()
        });
        assert!((&blur(&image, &gaussian(1.0)) - &blurred).norm_max() < 1e-4);

        let slope = Array::from_fn([9, 12], |[i, j]| {
            let at =
                |y: usize, x: usize| image[[(i + y).clamp(1, 9) - 1, (j + x).clamp(1, 12) - 1]];
            let terms = [(0, 1.0), (1, 2.0), (2, 1.0)];
            let across: f32 = terms.iter().map(|&(k, w)| w * (at(k, 2) - at(k, 0))).sum();
            across.hypot(terms.iter().map(|&(k, w)| w * (at(2, k) - at(0, k))).sum())
        });
        assert!((steepness(&image) - &slope).norm_max() < 1e-4);
    }

    #[test]
    fn the_edges_of_a_disc_are_its_rim() {
        let mask = edges(&grey(&scene(60)), 1.5).unwrap();
        for (i, j) in (0..60).flat_map(|i| (0..60).map(move |j| (i, j))) {
            let from_rim = ((i as f32 - 30.0).hypot(j as f32 - 30.0) - 20.0).abs();
            assert!(if mask[[i, j]] { from_rim < 3.5 } else { from_rim > 1.0 }, "at {i}, {j}");
        }
    }

    #[test]
    fn a_flat_image_has_no_edges() {
        for level in [0.0, 77.7] {
            assert!(!edges(&Array::from_elem([1, 40], level), 1.5).unwrap().any());
        }
    }
}
