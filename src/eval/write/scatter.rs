//! Writing at positions that come from data.

use crate::eval::hint::prefetch;

/// `out[positions[k]] = values[k]`, for cells of `cell` elements. Panics at a position outside.
pub fn scatter<T: Copy>(values: &[T], positions: &[usize], cell: usize, out: &mut [T]) {
    /// Stores miss the cache one after another, unless their lines are asked for this far ahead.
    const AHEAD: usize = 16;
    if cell != 1 {
        for (&position, values) in positions.iter().zip(values.chunks_exact(cell.max(1))) {
            out[position * cell..][..cell].copy_from_slice(values);
        }
        return;
    }
    let later = positions.get(AHEAD..).unwrap_or_default();
    for ((&position, &value), &later) in positions.iter().zip(values).zip(later) {
        prefetch(out.as_ptr().wrapping_add(later));
        out[position] = value;
    }
    for (&position, &value) in positions.iter().zip(values).skip(later.len()) {
        out[position] = value;
    }
}
