//! Safe calls into the system's OpenBLAS.

use cblas_sys::{CBLAS_LAYOUT::CblasRowMajor, CBLAS_TRANSPOSE};
use psiray_benches::C32;

use crate::multiply::{Layout, Operand};

#[link(name = "openblas")]
unsafe extern "C" {}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    // SAFETY: both slices hold that many elements.
    unsafe { cblas_sys::cblas_sdot(a.len() as i32, a.as_ptr(), 1, b.as_ptr(), 1) }
}

/// An element type that OpenBLAS multiplies.
pub trait Gemm: Sized {
    /// `out = a b`, row-major.
    fn gemm(out: &mut [Self], a: Operand<Self>, b: Operand<Self>);
}

fn transpose(layout: Layout) -> CBLAS_TRANSPOSE {
    match layout {
        Layout::Plain => CBLAS_TRANSPOSE::CblasNoTrans,
        Layout::Transposed => CBLAS_TRANSPOSE::CblasTrans,
        Layout::Adjoint => CBLAS_TRANSPOSE::CblasConjTrans,
    }
}

macro_rules! gemm {
    ($type:ty, $function:ident, $one:expr, $zero:expr) => {
        impl Gemm for $type {
            fn gemm(out: &mut [Self], a: Operand<Self>, b: Operand<Self>) {
                let ([m, k], [depth, n]) = (a.dims(), b.dims());
                assert!(k == depth && out.len() == m * n);
                // SAFETY: an operand's extents never exceed its slice, and `out` was just checked.
                unsafe {
                    cblas_sys::$function(
                        CblasRowMajor,
                        transpose(a.layout),
                        transpose(b.layout),
                        m as i32,
                        n as i32,
                        k as i32,
                        $one,
                        a.values.as_ptr().cast(),
                        a.stored[1] as i32,
                        b.values.as_ptr().cast(),
                        b.stored[1] as i32,
                        $zero,
                        out.as_mut_ptr().cast(),
                        n as i32,
                    );
                }
            }
        }
    };
}
gemm!(f32, cblas_sgemm, 1.0, 0.0);
gemm!(f64, cblas_dgemm, 1.0, 0.0);
gemm!(C32, cblas_cgemm, &[1.0, 0.0], &[0.0, 0.0]);
