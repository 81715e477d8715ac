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

/// Calls `visit` on `0..len`, in a loop that is unrolled even if the compiler would not choose to.
#[inline(always)]
pub fn by_fours(len: usize, mut visit: impl FnMut(usize)) {
    let mut next = 0;
    while len - next >= 4 {
        for within in 0..4 {
            visit(next + within);
        }
        next += 4;
    }
    for within in 0..3 {
        if next + within == len {
            return;
        }
        visit(next + within);
    }
}
