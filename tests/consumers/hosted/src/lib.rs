//! Functions written with psiray and, under `by-hand`, as loops. `scripts/check-assembly` compares
//! their instructions.

use psiray::prelude::*;

/// `take(4, drop(3, rev(b)))`.
#[unsafe(no_mangle)]
pub fn middle(b: &Inline<i32, shape![10]>, a: &mut Inline<i32, shape![4]>) {
    if cfg!(feature = "by-hand") {
        let (a, b) = (a.as_mut_slice(), b.as_slice());
        for i in 0..4 {
            a[i] = b[6 - i];
        }
    } else {
        a.assign(b.rev().drop(n!(3)).take(n!(4)));
    }
}

/// The same on the columns of a matrix.
#[unsafe(no_mangle)]
pub fn middle_columns(b: &Inline<f32, shape![3, 10]>, a: &mut Inline<f32, shape![3, 4]>) {
    if cfg!(feature = "by-hand") {
        let (a, b) = (a.as_mut_slice(), b.as_slice());
        for i in 0..3 {
            for j in 0..4 {
                a[4 * i + j] = b[10 * i + 6 - j];
            }
        }
    } else {
        a.assign(b.along(n!(1)).rev().along(n!(1)).drop(n!(3)).along(n!(1)).take(n!(4)));
    }
}
