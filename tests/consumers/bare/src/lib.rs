//! Firmware with no `std` and no allocator, which `scripts/check-no-std` builds and tests.
#![no_std]

use psiray::prelude::*;

type Vector<const N: usize> = Inline<f32, shape![N]>;
type Matrix = Inline<f32, shape![24, 24]>;

/// Four elements from the far end, backwards.
#[unsafe(no_mangle)]
pub fn middle(b: &Vector<10>) -> Vector<4> {
    b.rev().drop(n!(3)).take(n!(4)).eval_inline()
}

/// A filter over samples of any length. Returns whether `out` has as many.
#[unsafe(no_mangle)]
pub fn filter(samples: &[i16], taps: &[i16; 3], out: &mut [i64]) -> bool {
    let filtered = View::from(samples).convolve(View::from(&taps[..]), Mode::Same);
    ViewMut::from(out).try_assign(filtered).is_ok()
}

/// A product of a product, less its column sums, with nowhere to stage either.
#[unsafe(no_mangle)]
pub fn centred_cube(m: &Matrix, out: &mut Matrix) {
    out.assign(m.inner(m).inner(m.t()) - m.along(n!(0)).sum());
}

/// The running sums of the magnitudes, and the place of the largest.
#[unsafe(no_mangle)]
pub fn envelope(x: &Vector<100>, out: &mut Vector<100>) -> Option<[usize; 1]> {
    out.assign(x.rotate(1).abs().cumsum());
    (x * 0.01).exp().argmax()
}

#[cfg(panic = "abort")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices() {
        assert_eq!(middle(&Vector::from_fn(|[i]| i as f32 + 1.0)).as_slice(), [7.0, 6.0, 5.0, 4.0]);
    }

    #[test]
    fn filters() {
        let mut out = [0; 4];
        assert!(filter(&[1, 2, 3, 4], &[5, 6, 7], &mut out));
        assert_eq!(out, [16, 34, 52, 45]);
        assert!(!filter(&[1, 2, 3], &[5, 6, 7], &mut out));
    }

    #[test]
    fn products() {
        let (m, mut out) = (Matrix::from_fn(|[i, j]| ((i + 2 * j) % 5) as f32), Matrix::zeros());
        centred_cube(&m, &mut out);
        let square = |i, j| (0..24).map(|k| m[[i, k]] * m[[k, j]]).sum::<f32>();
        let entry =
            |[i, j]: [usize; 2]| (0..24).map(|k| square(i, k) * m[[j, k]] - m[[k, j]]).sum();
        assert_eq!(out, Matrix::from_fn(entry));
    }

    #[test]
    fn scans() {
        let mut out = Vector::zeros();
        let x = Vector::from_fn(|[i]| if i == 60 { 1.0 } else { -1.0 });
        assert_eq!(envelope(&x, &mut out), Some([60]));
        assert_eq!(out, Vector::<100>::from_fn(|[i]| i as f32 + 1.0));
    }
}
