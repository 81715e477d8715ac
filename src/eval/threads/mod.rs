//! Sharing a loop nest among threads.

#[cfg(feature = "rayon")]
mod team;

use core::ops::Range;

use super::Machine;
use crate::{
    form::Nest,
    shape::{Lifting, Rank},
};

/// Waking another thread costs about as much as this many operations.
pub const LEAST_SHARE: usize = 1 << 17;

/// Whether `size` elements of `work` operations each make at least two shares.
#[inline(always)]
pub fn is_worth_sharing(size: usize, work: usize) -> bool {
    size.saturating_mul(work.max(1)) >= 2 * LEAST_SHARE
}

/// Runs both closures, on rayon's threads if `parallel`.
///
/// # Safety
/// If `parallel`, the closures may run at once on any threads: `par()` has asked for `Sync`, and
/// they write to different elements (E3).
pub unsafe fn join(parallel: bool, front: &mut dyn FnMut(), back: &mut dyn FnMut()) {
    #[cfg(feature = "rayon")]
    if parallel {
        struct Task<'a>(&'a mut dyn FnMut(), Machine);
        // SAFETY: passed on from the caller.
        unsafe impl Send for Task<'_> {}
        impl Task<'_> {
            fn run(self) {
                self.1.run(self.0);
            }
        }
        let machine = Machine::current();
        let (front, back) = (Task(front, machine), Task(back, machine));
        rayon::join(|| front.run(), || back.run());
        return;
    }
    let _ = parallel;
    front();
    back();
}

/// The number of threads that work is shared among.
#[inline]
pub fn count(parallel: bool) -> usize {
    if parallel { Machine::current().threads() } else { 1 }
}

/// Lifts one loop of `nest`, whose points take `work` operations, into up to `shares` parts, and
/// calls `visit` on each.
///
/// # Safety
/// As for [`join`], if there is more than one share.
pub unsafe fn share<L: Rank>(nest: &Nest<L>, shares: usize, work: usize, visit: &dyn Fn(&Nest<L>)) {
    let shares = shares.min(nest.size().saturating_mul(work) / LEAST_SHARE).min(nest.size());
    if shares < 2 {
        return visit(nest);
    }
    // An outer loop keeps each thread's memory together, unless it is too short to cut evenly.
    let lens = || nest.loops().iter().map(|this| this.len).enumerate();
    let longest = lens().rev().max_by_key(|&(_, len)| len).unwrap_or_default();
    let suits = |&(place, len): &(usize, usize)| {
        let is_batch = place + 2 < nest.loops().len();
        len >= (4 * shares).max(if is_batch { 0 } else { longest.1 / 8 })
            || is_batch && (len % shares == 0 || len >= 2 * shares)
    };
    let (place, len) = lens().find(suits).unwrap_or(longest);
    let even = Lifting::into_parts(len, shares).part_len();
    let lifting =
        Lifting::by_length(len, if even >= 256 { even.next_multiple_of(16) } else { even });
    let visit_part = |part| {
        let Range { start, end } = lifting.part(part);
        visit(&nest.split(place, end).0.split(place, start).1);
    };
    #[cfg(feature = "rayon")]
    // SAFETY: passed on from the caller.
    unsafe {
        team::for_each(lifting.parts(), &visit_part)
    };
    #[cfg(not(feature = "rayon"))]
    (0..lifting.parts()).for_each(visit_part);
}
