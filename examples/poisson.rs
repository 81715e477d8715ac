//! Solves Poisson's equation in the unit cube by conjugate gradients, with no matrix, and then lets
//! the solution cool under the heat equation. The faces of the cube are held at zero.

use std::{f64::consts::PI, mem, process::ExitCode};

use clap::{Parser, value_parser};
use psiray::prelude::*;

type Cube = shape![_, _, _];
type Grid<T> = Array<T, Cube>;

/// Solves -∇²u = f in the unit cube, and compares u with the exact solution.
#[derive(Parser)]
struct Options {
    /// The points along each side, both faces included
    #[arg(long, default_value_t = 65, value_parser = value_parser!(u16).range(3..=513))]
    points: u16,
    /// The steps of the heat equation to take afterwards
    #[arg(long, default_value_t = 100)]
    steps: u32,
}

fn inside<T: Element>(u: &Grid<T>) -> View<'_, T, Cube> {
    u.slice(s![1..-1, 1..-1, 1..-1]).view()
}

fn inside_mut<T: Element>(u: &mut Grid<T>) -> ViewMut<'_, T, Cube> {
    u.view_mut().slice(s![1..-1, 1..-1, 1..-1])
}

/// `-h² ∇²u` at the points inside, by the 7-point stencil.
fn stencil<T: Float>(u: &Grid<T>) -> Expr<impl Lazy<T>, Cube> {
    inside(u) * T::of(6.0)
        - (u.slice(s![..-2, 1..-1, 1..-1]) + u.slice(s![2.., 1..-1, 1..-1]))
        - (u.slice(s![1..-1, ..-2, 1..-1]) + u.slice(s![1..-1, 2.., 1..-1]))
        - (u.slice(s![1..-1, 1..-1, ..-2]) + u.slice(s![1..-1, 1..-1, 2..]))
}

fn dot<T: Float>(x: &Grid<T>, y: &Grid<T>) -> T {
    (x * y).par().sum()
}

/// The `u` whose `stencil` is the inside of `load`, and the iterations that it took to shrink the
/// residual by `tolerance`. `None` if it would not shrink.
fn solve<T: Float>(load: &Grid<T>, tolerance: T) -> Option<(Grid<T>, usize)> {
    let [mut u, mut residual, mut pushed] = [(); 3].map(|()| Grid::<T>::zeros(load.shape()));
    inside_mut(&mut residual).assign(inside(load));
    let mut direction = residual.clone();
    let mut size = dot(&residual, &residual);
    let goal = size * tolerance * tolerance;
    for iteration in 0..load.len() {
        if size <= goal {
            return Some((u, iteration));
        }
        inside_mut(&mut pushed).assign(stencil(&direction).par());
        let alpha = size / dot(&direction, &pushed);
        u += (&direction * alpha).par();
        residual -= (&pushed * alpha).par();
        let previous = mem::replace(&mut size, dot(&residual, &residual));
        let beta = size / previous;
        direction.update_with(residual.par(), move |p, r| r + beta * p);
    }
    None
}

/// Explicit steps of the heat equation, each of `h² / 8`.
fn cool<T: Float>(mut u: Grid<T>, steps: u32) -> Grid<T> {
    let mut next = u.clone();
    for _ in 0..steps {
        inside_mut(&mut next).assign((inside(&u) - stencil(&u) * T::of(0.125)).par());
        mem::swap(&mut u, &mut next);
    }
    u
}

/// `u = x(1 - x) y(1 - y) sin πz`, and `-h² ∇²u`.
fn problem(points: usize) -> (Grid<f64>, Grid<f64>) {
    let (x, h) = (linspace(0.0f64, 1.0, points), 1.0 / (points - 1) as f64);
    let (arch, wave) = ((x * (1.0 - x)).eval(), (x * PI).sin().eval());
    let (plane, ones) = (arch.outer(&arch), Array::<f64, _>::ones([points]));
    let curvature = (arch.outer(&ones) + &arch) * 2.0 + plane * (PI * PI);
    (plane.outer(&wave).eval(), (curvature.outer(&wave) * (h * h)).eval())
}

fn main() -> ExitCode {
    let Options { points, steps } = Options::parse();
    let (exact, load) = problem(points.into());
    let Some((u, iterations)) = solve(&load, 1e-8) else {
        eprintln!("error: conjugate gradients did not converge");
        return ExitCode::FAILURE;
    };
    println!("{iterations} iterations; the largest error is {:.1e}", (&u - &exact).norm_max());
    let peak = u.norm_max();
    println!("{steps} steps cool the peak from {peak:.5} to {:.5}", cool(u, steps).norm_max());
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_falls_with_the_square_of_the_spacing() {
        let [coarse, fine] = [7, 13].map(|points| {
            let (exact, load) = problem(points);
            (&solve(&load, 1e-10).unwrap().0 - &exact).norm_max()
        });
        assert!(fine < 2e-4 && (coarse / fine - 4.0).abs() < 0.1, "{coarse}, {fine}");
    }

    /// A product of sines is an eigenvector of the stencil. No two sides have the same length.
    #[test]
    fn a_mode_cools_at_its_known_rate() {
        let dims = [5, 6, 8];
        let angles = dims.map(|points| PI / (points - 1) as f64);
        let mode = Array::from_fn(dims, |index| {
            (0..3).map(|axis| (index[axis] as f64 * angles[axis]).sin()).product::<f64>()
        });
        let eigenvalue: f64 = angles.iter().map(|angle| 2.0 - 2.0 * angle.cos()).sum();
        let expected = &mode * (1.0 - eigenvalue / 8.0).powi(5);
        assert!((&cool(mode.clone(), 5) - expected).norm_max() < 1e-14);
    }
}
