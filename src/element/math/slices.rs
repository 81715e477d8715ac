//! Running the vector functions over slices, compiled once for each precision and level.

use core::mem::MaybeUninit;

use fearless_simd::{Simd, SimdBase};
use num_complex::Complex;

use super::{
    Function, Kernels,
    complex::ComplexLanes,
    lanes::{Lanes, Native},
    precision::Precision,
    scalar,
};
use crate::element::simd::vectorized;

/// Where results go. Safe code can read them back only from the second kind.
pub enum Out<'a, T> {
    /// Memory that may hold nothing yet.
    Fresh(&'a mut [MaybeUninit<T>]),
    /// Values to replace.
    Filled(&'a mut [T]),
}

impl<T: Copy> Out<'_, T> {
    #[inline(always)]
    pub(in crate::element) fn write(&mut self, at: usize, values: &[T]) {
        match self {
            Self::Fresh(out) => _ = out[at..][..values.len()].write_copy_of_slice(values),
            Self::Filled(out) => out[at..][..values.len()].copy_from_slice(values),
        }
    }
}

/// No level has more lanes.
const MOST_LANES: usize = 16;

/// An element that moves to and from vectors.
trait Packed<S: Simd>: Copy + Default {
    type Vector: Copy;
    const LANES: usize;

    fn pack(simd: S, values: &[Self]) -> Self::Vector;
    fn unpack(vector: Self::Vector, values: &mut [Self]);

    /// The first vector of `values`. Spare lanes repeat an element, so they take no slower path.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(simd: S, values: &[Self]) -> Self::Vector {
        if let Some(whole) = values.get(..Self::LANES) {
            return Self::pack(simd, whole);
        }
        core::hint::cold_path();
        let mut padded = [values[0]; MOST_LANES];
        if values.len() == 1 {
            return Self::pack(simd, &padded[..Self::LANES]);
        }
        padded[..values.len()].copy_from_slice(values);
        Self::pack(simd, &padded[..Self::LANES])
    }

    /// Writes the vector from `at`, but not past `len`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(vector: Self::Vector, out: &mut Out<'_, Self>, at: usize, len: usize) {
        if len - at >= Self::LANES {
            return out.write(at, &Self::unpacked(vector)[..Self::LANES]);
        }
        core::hint::cold_path();
        match len - at {
            1 => out.write(at, &Self::unpacked(vector)[..1]),
            rest => out.write(at, &Self::unpacked(vector)[..rest]),
        }
    }

    #[inline(always)]
    fn unpacked(vector: Self::Vector) -> [Self; MOST_LANES] {
        let mut values = [Self::default(); MOST_LANES];
        Self::unpack(vector, &mut values[..Self::LANES]);
        values
    }
}

impl<S: Simd, R: Precision> Packed<S> for R {
    type Vector = Lanes<S, R>;
    const LANES: usize = Lanes::<S, R>::LEN;

    #[inline(always)]
    fn pack(simd: S, values: &[R]) -> Lanes<S, R> {
        Lanes(SimdBase::from_slice(simd, values))
    }

    #[inline(always)]
    fn unpack(vector: Lanes<S, R>, values: &mut [R]) {
        vector.0.store_slice(values);
    }
}

impl<S: Simd, R: Precision> Packed<S> for Complex<R> {
    type Vector = ComplexLanes<S, R>;
    const LANES: usize = Lanes::<S, R>::LEN;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack(simd: S, values: &[Self]) -> Self::Vector {
        let (first, second) = bytemuck::cast_slice(values).split_at(Lanes::<S, R>::LEN);
        let first = Native::<S, R>::from_slice(simd, first);
        let (re, im) = first.deinterleave(Native::<S, R>::from_slice(simd, second));
        ComplexLanes { re: Lanes(re), im: Lanes(im) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack(vector: Self::Vector, values: &mut [Self]) {
        let half = Lanes::<S, R>::LEN / 2;
        let (first, second) = vector.re.0.interleave(vector.im.0);
        for lane in 0..half {
            values[lane] = Complex::new(first[2 * lane], first[2 * lane + 1]);
            values[half + lane] = Complex::new(second[2 * lane], second[2 * lane + 1]);
        }
    }
}

/// Fills `out` with `kernel` of each vector of `input`, which has its length.
#[inline(always)]
fn map<S: Simd, T: Packed<S>>(
    simd: S,
    input: &[T],
    mut out: Out<'_, T>,
    kernel: impl Fn(T::Vector) -> T::Vector,
) {
    let mut at = 0;
    while at < input.len() {
        T::store(kernel(T::load(simd, &input[at..])), &mut out, at, input.len());
        at += T::LANES;
    }
}

/// Fills `out` with `finish(start(a, b))`. Each vector starts before the one ahead of it finishes,
/// because a single chain of dependent steps this long would leave the CPU waiting.
#[inline(always)]
fn zip_overlapped<S: Simd, T: Packed<S>, Started>(
    simd: S,
    (a, b): (&[T], &[T]),
    mut out: Out<'_, T>,
    start: impl Fn(T::Vector, T::Vector) -> Started,
    finish: impl Fn(Started) -> T::Vector,
) {
    let (len, mut at, mut ahead) = (a.len(), 0, None);
    while at < len || ahead.is_some() {
        let mut started = None;
        if at < len {
            started = Some(start(T::load(simd, &a[at..]), T::load(simd, &b[at..len])));
        }
        if let Some(ahead) = ahead {
            T::store(finish(ahead), &mut out, at - T::LANES, len);
        }
        (ahead, at) = (started, at + T::LANES);
    }
}

macro_rules! slice_functions {
    ($t:ty, $apply:ident, $power:ident) => {
        slice_functions!($t, $apply, $power, Exp exp, Ln ln, Sin sin, Cos cos, Tanh tanh);
    };
    ($t:ty, $apply:ident, $power:ident, $($function:ident $method:ident),*) => {
        #[inline(never)]
        fn $apply(function: Function, input: &[$t], out: Out<'_, $t>) {
            match function {$(
                Function::$function => {
                    vectorized!(simd => map(simd, input, out, #[inline(always)] |x| x.$method()))
                }
            )*}
        }

        #[inline(never)]
        fn $power(base: &[$t], exponent: &[$t], out: Out<'_, $t>) {
            vectorized!(simd => zip_overlapped(
                simd,
                (base, exponent),
                out,
                #[inline(always)] |x, y| x.log_of_power(y),
                #[inline(always)] |log| log.exp(),
            ));
        }
    };
}

macro_rules! kernels {
    ($($t:ty)*) => {$(
        impl Kernels for $t {
            #[inline(always)]
            fn real_root(x: Self) -> Self { num_traits::Float::sqrt(x) }
            #[inline(always)]
            fn complex_root(z: Complex<Self>) -> Complex<Self> { scalar::square_root(z) }
            #[inline(always)]
            fn complex_modulus(z: Complex<Self>) -> Self { scalar::modulus(z) }
            #[inline(always)]
            fn complex_phase(z: Complex<Self>) -> Self { scalar::phase(z) }

            slice_functions!($t, real_apply, real_power);
            slice_functions!(Complex<$t>, complex_apply, complex_power);
        }
    )*};
}
kernels!(f32 f64);
