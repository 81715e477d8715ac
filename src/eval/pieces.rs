//! Cutting a range into pieces.

/// Cuts `0..len` into pieces of at most `most`, as `(start, length)`.
#[inline(always)]
pub fn pieces(len: usize, most: usize) -> impl Iterator<Item = (usize, usize)> {
    // `step_by` would divide, which a small product notices.
    let mut next = 0;
    core::iter::from_fn(move || {
        let (start, length) = (next, most.min(len - next));
        next += length;
        (length > 0).then_some((start, length))
    })
}
