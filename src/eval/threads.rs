//! Sharing a loop nest among threads.

use crate::{form::Nest, shape::Rank};

/// Waking another thread costs about as much as this many operations.
pub const LEAST_SHARE: usize = 1 << 17;

/// Runs both closures, on rayon's threads if `parallel`.
///
/// # Safety
/// If `parallel`, the closures may run at once on any threads: `par()` has asked for `Sync`, and
/// they write to different elements (E3).
pub unsafe fn join(parallel: bool, front: &mut dyn FnMut(), back: &mut dyn FnMut()) {
    #[cfg(feature = "rayon")]
    if parallel {
        struct Task<'a>(&'a mut dyn FnMut(), crate::element::simd::Level);
        // SAFETY: passed on from the caller.
        unsafe impl Send for Task<'_> {}
        impl Task<'_> {
            fn run(self) {
                self.1.run(self.0);
            }
        }
        let level = crate::element::simd::Level::current();
        let (front, back) = (Task(front, level), Task(back, level));
        rayon::join(|| front.run(), || back.run());
        return;
    }
    let _ = parallel;
    front();
    back();
}

/// The number of threads that work is shared among.
pub fn count(parallel: bool) -> usize {
    #[cfg(feature = "rayon")]
    if parallel {
        return rayon::current_num_threads();
    }
    let _ = parallel;
    1
}

/// Calls `visit` on up to `shares` parts that cover `nest`, whose points take `work` operations.
///
/// # Safety
/// As for [`join`], if there is more than one share.
pub unsafe fn share<L: Rank>(nest: &Nest<L>, shares: usize, work: usize, visit: &dyn Fn(&Nest<L>)) {
    if shares < 2 || nest.size() < 2 || nest.size().saturating_mul(work) < 2 * LEAST_SHARE {
        return visit(nest);
    }
    // An outer loop keeps each thread's memory together, unless it is too short to cut evenly.
    let lens = || nest.loops().iter().map(|this| this.len).enumerate();
    let longest = lens().max_by_key(|&(_, len)| len).unwrap_or_default();
    let (place, len) = lens()
        .find(|&(_, len)| {
            len >= (16 * shares).max(longest.1 / 8) || len % shares == 0 && nest.loops().len() > 2
        })
        .unwrap_or(longest);
    let front_shares = shares / 2;
    let at = (len as u128 * front_shares as u128 / shares as u128).max(1) as usize;
    let (front, back) = nest.split(place, if at >= 256 { at - at % 16 } else { at });
    // SAFETY: passed on from the caller.
    unsafe {
        join(true, &mut || share(&front, front_shares, work, visit), &mut || {
            share(&back, shares - front_shares, work, visit)
        });
    }
}
