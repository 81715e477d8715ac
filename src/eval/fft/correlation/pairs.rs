//! Two rows in one vector, a sample of each in turn.

use fearless_simd::{Bytes, Select, Simd, SimdBase, f64x2};

use crate::eval::fft::{Precision, butterfly::Lanes};

pub trait Paired: Precision {
    /// The two values, over and over. From memory this is a load and no shuffle.
    fn repeated<S: Simd>(simd: S, pair: [Self; 2]) -> Self::Vector<S>;
}

impl Paired for f32 {
    #[inline(always)]
    fn repeated<S: Simd>(simd: S, pair: [f32; 2]) -> S::f32s {
        S::f64s::splat(simd, bytemuck::cast::<_, f64>(pair)).bitcast()
    }
}

impl Paired for f64 {
    #[inline(always)]
    fn repeated<S: Simd>(simd: S, pair: [f64; 2]) -> S::f64s {
        S::f64s::block_splat(f64x2::from_slice(simd, &pair))
    }
}

/// Turns a vector of `Complex` from each of two rows, as `re` and `im`, into the real and the
/// imaginary parts of both; and back again.
#[inline(always)]
pub fn exchanged<R: Paired, S: Simd>(simd: S, Lanes { re, im }: Lanes<R, S>) -> Lanes<R, S> {
    let even = R::repeated(simd, [R::zero(), R::one()]).simd_eq(R::zero());
    let (earlier, later) = (im.rotate_elements_right::<1>(), re.rotate_elements_left::<1>());
    Lanes { re: even.select(re, earlier), im: even.select(later, im) }
}
