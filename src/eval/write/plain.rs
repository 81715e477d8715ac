//! Plain loops at the call site, for work that is done sooner than a vector loop could start.

use core::mem::MaybeUninit;

use crate::{
    eval::{
        hint::keep_order,
        run::{Run, merged_direction},
        write::{Destination, rows::Put},
    },
    form::{Region, dot, for_points, is_small, is_tiny},
    shape::Rank,
};

/// Room for the largest result of constant shape that plain loops are used for.
type Held = [u128; 64];

/// Whether `size` elements of type `T` and of `work` operations each are best written in plain
/// loops. `is_direct` says that a vector loop could read the operands as they lie.
#[inline]
pub fn suits_plain_loops<T>(size: usize, work: usize, is_fixed: bool, is_direct: bool) -> bool {
    // Over constant extents the compiler unrolls them, and uses the baseline's vectors.
    if is_fixed && work <= 48 {
        let most_bytes = if is_direct { size_of::<Held>() / 4 } else { size_of::<Held>() };
        if size.saturating_mul(size_of::<T>().max(4)) <= most_bytes
            && size.saturating_mul(work) <= 1024
        {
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
    let (dims, size) = (region.dims(), region.once().reads);
    let before = dot::<F::Loops>(out.strides, region.first).wrapping_neg();
    let slot =
        |point| out.first.wrapping_offset(before.wrapping_add(dot::<F::Loops>(out.strides, point)));
    // Results that are held back cannot change an operand, so the compiler is free to use vectors.
    // A copy of separate rows is left as a hand-written loop would be.
    let mut held = MaybeUninit::<Held>::uninit();
    let holds = out.is_fixed
        && !(F::STORED && F::Loops::N > 1 && merged_direction(form, 0, dims.as_ref()).is_none())
        && out.is_dense(region)
        && align_of::<P::Slot>() <= align_of::<Held>()
        && size.saturating_mul(size_of::<P::Slot>()) <= size_of::<Held>();
    let mut next = held.as_mut_ptr().cast::<P::Slot>();
    // SAFETY: the points lie in the region (E1, E3), and what is held has room (E2).
    unsafe {
        for_points::<F::Loops>(
            region.first,
            0,
            dims.as_ref(),
            #[inline(always)]
            |point| {
                let value = how.merged(slot(point), form.at::<true>(point));
                if holds {
                    next.write(value);
                    next = next.add(1);
                } else {
                    slot(point).write(value);
                }
                // Otherwise the compiler would unroll the first kind of loop, or run its vectors
                // down the rows of the second.
                let last = F::Loops::N.saturating_sub(1);
                if !out.is_fixed || last > 0 && dims[last] >= 8 && point[last] == region.last[last]
                {
                    keep_order();
                }
            },
        );
        if holds {
            // One by one, so that no load straddles two of the stores above.
            (0..size)
                .for_each(|at| out.first.add(at).write(*held.as_ptr().cast::<P::Slot>().add(at)));
        }
    }
}
