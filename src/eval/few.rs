//! Plain loops over a few elements, for results that do not depend on the loops that find them.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::{run::Run, scratch::Stores};
use crate::{
    form::{Form, Point, Region, for_points},
    shape::Rank,
};

/// The most operations that plain loops finish before a search or a scan could be set up.
pub const FEW: usize = 256;

/// Whether `F` takes only a few instructions at any point, and gives what its tiles would.
pub const fn is_cheap<F: Form>() -> bool {
    !F::COSTLY && !F::STAGES && !F::PIECEWISE
}

/// The operations in `size` elements.
#[inline(always)]
pub fn operations<F: Form>(form: &F, size: usize) -> usize {
    size.saturating_mul(form.probe(F::Loops::splat(0)).work.max(1))
}

/// Calls `visit` on each element in row-major order. The caller is as described in
/// [`entry`](super::entry).
#[cfg_attr(optimised, inline(always))]
pub fn for_elements<F: Run>(
    mut form: F,
    dims: &[usize],
    mut visit: impl FnMut(Point<F::Loops>, F::Elem),
) {
    if dims.contains(&0) {
        return;
    }
    // SAFETY: E1.
    Stores::with::<F, _>(
        false,
        #[inline(always)]
        move |stores| unsafe {
            form.prepare(&Region::whole(dims), stores);
            for_points::<F::Loops>(
                F::Loops::splat(0),
                0,
                dims,
                #[inline(always)]
                |point| visit(point, form.at::<true>(point)),
            );
        },
    )
}

/// The values that are paired with `true`, in a vector that has room for the others too.
#[cfg(feature = "alloc")]
#[cfg_attr(optimised, inline(always))]
pub fn kept<T: Copy, F: Run<Elem = (T, bool)>>(pairs: F, dims: &[usize]) -> Vec<T> {
    let (mut kept, mut len) = (Vec::<T>::with_capacity(dims.iter().product()), 0);
    let first = kept.as_mut_ptr();
    // SAFETY: there is room for every value, and the first `len` are written (E2).
    unsafe {
        for_elements(
            pairs,
            dims,
            #[inline(always)]
            |_, (value, keep)| {
                first.add(len).write(value);
                len += usize::from(keep);
            },
        );
        kept.set_len(len);
    }
    kept
}
