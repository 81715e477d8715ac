//! The Rust peers and OpenBLAS. Nothing here depends on psiray.

mod loops;
mod multiply;
mod openblas;
mod operations;
mod products;
mod signals;

use ndarray::{ArrayView2, ArrayViewMut2};
use psiray_benches::Case;
use rayon::prelude::*;

fn main() {
    let case = Case::from_args();
    loops::run(&case);
    products::run(&case);
    signals::run(&case);
    operations::run(&case);
}

fn matrix<T>(values: &[T], columns: usize) -> ArrayView2<'_, T> {
    ArrayView2::from_shape((values.len() / columns, columns), values).unwrap()
}

fn matrix_mut<T>(values: &mut [T], columns: usize) -> ArrayViewMut2<'_, T> {
    ArrayViewMut2::from_shape((values.len() / columns, columns), values).unwrap()
}

/// Visits the numbered chunks of `out`, on every core if the case is threaded.
fn for_chunks<T: Send>(
    case: &Case,
    out: &mut [T],
    len: usize,
    visit: impl Fn(usize, &mut [T]) + Sync,
) {
    if case.threaded {
        out.par_chunks_mut(len).enumerate().for_each(|(index, chunk)| visit(index, chunk));
    } else {
        out.chunks_mut(len).enumerate().for_each(|(index, chunk)| visit(index, chunk));
    }
}

/// `Zip::for_each`, on every core if the case is threaded. No trait spans the arities of `Zip`.
macro_rules! zip_for_each {
    ($case:expr, $zip:expr, $visit:expr) => {
        if $case.threaded { $zip.par_for_each($visit) } else { $zip.for_each($visit) }
    };
}
use zip_for_each;
