//! A borrowed sparse matrix.

/// The parts of a sparse matrix, which satisfy A4.
#[derive(Clone, Copy)]
pub struct Compressed<'a, T> {
    pub(crate) cols: usize,
    pub(crate) starts: &'a [usize],
    pub(crate) columns: &'a [u32],
    pub(crate) values: &'a [T],
    /// No column has more entries.
    pub(crate) tallest: usize,
    pub(crate) zero: T,
}

impl<T> Compressed<'_, T> {
    #[inline]
    pub(crate) fn gamma(&self, [row, col]: [usize; 2]) -> Option<usize> {
        let &[start, end] = self.starts.get(row..)?.first_chunk()?;
        Some(start + self.columns[start..end].binary_search(&col.try_into().ok()?).ok()?)
    }
}
