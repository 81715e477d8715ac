//! Jobs on seeded random shapes, strides and elements.

use fastrand::Rng;
use psiray::prelude::*;
use psiray_hdl::Design;

/// A design of two arrays, and a tree of them, which is not evaluated.
macro_rules! design {
    ($name:expr, $a:ident, $b:ident => $tree:expr) => {
        Design::new($name).input("a", &$a).input("b", &$b).program("c", ($tree).explain())
    };
}
pub(super) use design;

/// The extents of an inner, an outer, a Hadamard and a Kronecker product and of a sum.
pub struct Sizes {
    pub inner: [usize; 3],
    pub outer: [usize; 2],
    pub hadamard: [usize; 2],
    pub kronecker: [usize; 4],
    pub sum: usize,
}

/// An element type, and its jobs.
pub trait Jobs: Sized {
    /// A plain job of each kind, in the order of `Kind::ALL`.
    fn kinds(sizes: &Sizes, draw: &mut dyn FnMut() -> Self) -> Vec<Design>;

    /// Jobs whose arrays have 256 elements at most.
    fn assorted(rng: &mut Rng, draw: &mut dyn FnMut() -> Self) -> Vec<Design>;
}

macro_rules! jobs {
    ($($t:ty)*) => {$(
        impl Jobs for $t {
            fn kinds(sizes: &Sizes, draw: &mut dyn FnMut() -> Self) -> Vec<Design> {
                let Sizes { inner: [i, k, j], outer, hadamard, kronecker: [m, n, r, s], sum } = *sizes;
                let [a, b, g, h, p, q] = [[i, k], [k, j], hadamard, hadamard, [m, n], [r, s]]
                    .map(|dims| Array::from_fn(dims, |_| draw()));
                let [x, y, z] = [outer[0], outer[1], sum].map(|n| Array::from_fn([n], |_| draw()));
                vec![
                    design!("inner", a, b => a.inner(&b)),
                    design!("outer", x, y => x.outer(&y)),
                    design!("hadamard", g, h => &g * &h),
                    design!("kronecker", p, q => p.kron(&q)),
                    design!("sum", z, y => z.along(n!(0)).sum()),
                ]
            }

            fn assorted(rng: &mut Rng, draw: &mut dyn FnMut() -> Self) -> Vec<Design> {
                let [i, k, j] = [(); 3].map(|()| rng.usize(1..=9));
                let kronecker @ [m, n, r, s] = [(); 4].map(|()| rng.usize(1..=4));
                let (skip, step, long) = (rng.usize(0..3), rng.usize(1..4), rng.usize(1..=80));
                let sizes =
                    Sizes { inner: [i, k, j], outer: [i, j], hadamard: [k, j], kronecker, sum: 3 * long };
                let [a, b, g, tall, p, q, wide] =
                    [[i, k], [k, j], [k, i], [skip + step * k, j], [m, n], [r, s], [r, long.min(64)]]
                        .map(|dims| Array::from_fn(dims, |_| draw()));
                let [x, y] = [long, long].map(|n| Array::from_fn([n], |_| draw()));
                let cube = Array::from_fn([m, 3 * n, r], |_| draw());
                let sliced = tall.drop(skip).step(step).rev();
                let mut designs = Self::kinds(&sizes, draw);
                designs.extend([
                    design!("strided_inner", g, tall => g.t().inner(sliced)),
                    design!("strided_hadamard", b, tall => sliced * &b),
                    design!("strided_kronecker", p, q => p.t().kron(q.rev())),
                    design!("reversed_kronecker", p, q => p.kron(&q).rev()),
                    design!("matrix_outer", p, q => p.rev().outer(q.t())),
                    design!("square", a, b => &a * &a),
                    design!("plus", a, g => &a + g.t()),
                    design!("minus", b, tall => sliced - &b),
                    design!("transpose", a, b => a.t()),
                    design!("min_plus", a, b => a.inner_with(MinPlus, &b)),
                    design!("max_plus", x, y => x.inner_with(MaxPlus, &y)),
                    design!("max_times", a, b => a.inner_with(MaxTimes, &b)),
                    design!("dot", x, y => x.rev().inner(&y)),
                    design!("gram", wide, b => wide.inner(wide.t())),
                    design!("sum_of_products", x, y => (&x * &y).along(n!(0)).sum()),
                    design!("middle_sums", cube, b => cube.along(n!(1)).sum()),
                    design!("row_minima", wide, b => wide.along(n!(1)).min()),
                    design!("column_maxima", a, b => a.along(n!(0)).max()),
                    design!("whole_sum", cube, b => cube.t().reshape([3 * m * n * r]).along(n!(0)).sum()),
                ]);
                let [edges, paths] = [[i, k], [k, j]].map(|dims| Array::from_fn(dims, |_| rng.u8(..3) == 0));
                designs.push(design!("or_and", edges, paths => edges.inner_with(OrAnd, &paths)));
                designs
            }
        }
    )*};
}
jobs!(f32 f64 i32 i16);
