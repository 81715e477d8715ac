//! The inner loop of Householder's QR.

use core::array::from_fn;

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdFloatElement};

use crate::element::{Float, simd::vectorized};

/// Columns and directions come in whole multiples of this size, which every vector divides.
pub const GRAIN_BYTES: usize = 64;
/// Columns that share each load of a direction.
const TOGETHER: usize = 4;
/// Dot products start afresh after this many terms, which bounds their rounding error.
const RUN: usize = 4096;

/// Subtracts `scale * (d · x) * d`, for each of the `directions`, from each column `x`. Columns
/// start every `stride` elements and are as long as a direction.
///
/// A complex reflection is this on the parts, with `v` and `i v` as the directions.
pub fn reflect<R: SimdFloatElement + Float, const N: usize>(
    directions: [&[R]; N],
    scale: R,
    columns: &mut [R],
    stride: usize,
) {
    let (len, count) = (directions[0].len(), columns.len().div_ceil(stride));
    assert!(directions.iter().all(|direction| direction.len() == len));
    assert!(size_of_val(directions[0]).is_multiple_of(GRAIN_BYTES) && len <= stride);
    assert!(count == 0 || (count - 1) * stride + len <= columns.len());
    let (first, grouped) = (columns.as_mut_ptr(), count - count % TOGETHER);
    // SAFETY: the assertions keep every column inside `columns` (E2) and apart from the others (E3).
    vectorized!(simd => unsafe {
        for start in (0..grouped).step_by(TOGETHER) {
            let group: [_; TOGETHER] = from_fn(|k| first.add((start + k) * stride));
            reflect_group(simd, directions, scale, group);
        }
        for column in grouped..count {
            reflect_group(simd, directions, scale, [first.add(column * stride)]);
        }
    })
}

#[inline(always)]
unsafe fn reflect_group<
    R: SimdFloatElement + Float,
    S: Simd,
    const N: usize,
    const COLUMNS: usize,
>(
    simd: S,
    directions: [&[R]; N],
    scale: R,
    columns: [*mut R; COLUMNS],
) {
    let (len, lanes) = (directions[0].len(), R::Native::<S>::LEN);
    // SAFETY: a vector is its lanes and a token, and whole vectors lie below `len` (E2).
    let load = |from: *const R, at| unsafe { from.add(at).cast::<R::Native<S>>().read_unaligned() };

    let mut dots = [[R::zero(); N]; COLUMNS];
    for start in (0..len).step_by(RUN) {
        let mut sums = [[R::Native::<S>::splat(simd, R::zero()); N]; COLUMNS];
        for at in (start..len.min(start + RUN)).step_by(lanes) {
            for k in 0..COLUMNS {
                for d in 0..N {
                    sums[k][d] =
                        load(columns[k], at).mul_add(load(directions[d].as_ptr(), at), sums[k][d]);
                }
            }
        }
        for k in 0..COLUMNS {
            for d in 0..N {
                dots[k][d] -= scale * sums[k][d].reduce_sum();
            }
        }
    }
    for at in (0..len).step_by(lanes) {
        let mut values = [load(columns[0], at); COLUMNS];
        for k in 0..COLUMNS {
            values[k] = load(columns[k], at);
            for d in 0..N {
                values[k] = load(directions[d].as_ptr(), at).mul_add(dots[k][d], values[k]);
            }
        }
        for k in 0..COLUMNS {
            // SAFETY: as for `load`.
            unsafe { columns[k].add(at).cast::<R::Native<S>>().write_unaligned(values[k]) }
        }
    }
}
