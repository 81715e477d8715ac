//! Plain loops at the call site, for work that is done sooner than a vector loop could start.

use core::{mem::MaybeUninit, slice};

use super::{hint::keep_order, put_rows::Put, run::Run, write::Destination};
use crate::form::{Region, dot, for_points, is_small, is_tiny};

/// Whether `size` elements of type `T` and of `work` operations each are best written in plain
/// loops. `is_direct` says that a vector loop could read the operands as they lie.
#[cfg_attr(optimised, inline(always))]
pub fn suits_plain_loops<T>(size: usize, work: usize, is_fixed: bool, is_direct: bool) -> bool {
    // Over constant extents the compiler unrolls them, and uses the baseline's vectors.
    if is_fixed && work <= 48 {
        let most_bytes = if is_direct { 256 } else { 1024 };
        if size.saturating_mul(size_of::<T>()) <= most_bytes && size.saturating_mul(work) <= 1024 {
            return true;
        }
    }
    if is_direct { is_tiny(size, work) } else { is_small(size, work) }
}

/// Writes `region` of a prepared form an element at a time.
///
/// # Safety
/// As for [`Run`].
#[cfg_attr(optimised, inline(always))]
pub unsafe fn write_plain<F: Run, P: Put<F::Elem>>(
    form: &F,
    how: P,
    region: &Region<F::Loops>,
    out: Destination<P::Slot, F::Loops>,
) {
    // SAFETY: the points lie in the region (E1), and a dense destination is one slice (E3).
    unsafe {
        if out.is_fixed && out.is_dense(region) {
            // Called through a pointer, it is inlined late enough to keep its `&mut`, which tells
            // the compiler that no store changes an operand.
            let write: unsafe fn(&F, P, &Region<F::Loops>, &mut [MaybeUninit<P::Slot>]) =
                write_dense;
            return write(
                form,
                how,
                region,
                slice::from_raw_parts_mut(out.first.cast(), region.once().reads),
            );
        }
        let before = dot::<F::Loops>(out.strides, region.first).wrapping_neg();
        for_points::<F::Loops>(
            region.first,
            0,
            region.dims().as_ref(),
            #[inline(always)]
            |point| {
                let slot = out
                    .first
                    .wrapping_offset(before.wrapping_add(dot::<F::Loops>(out.strides, point)));
                slot.write(how.merged(slot, form.at::<true>(point)));
                if !out.is_fixed {
                    keep_order();
                }
            },
        );
    }
}

#[inline(always)]
unsafe fn write_dense<F: Run, P: Put<F::Elem>>(
    form: &F,
    how: P,
    region: &Region<F::Loops>,
    out: &mut [MaybeUninit<P::Slot>],
) {
    let mut slot = out.as_mut_ptr().cast::<P::Slot>();
    for_points::<F::Loops>(
        region.first,
        0,
        region.dims().as_ref(),
        #[inline(always)]
        // SAFETY: passed on from the caller.
        |point| unsafe {
            slot.write(how.merged(slot, form.at::<true>(point)));
            slot = slot.add(1);
        },
    );
}
