//! Running the vector functions over slices, compiled once for each precision and level.

use core::mem::MaybeUninit;

use fearless_simd::{Simd, SimdBase};
use num_complex::Complex;

use super::{
    Function, Kernels,
    complex::ComplexLanes,
    groups::{self, GROUP, Group},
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

    #[inline(always)]
    fn part(&mut self, at: usize, len: usize) -> Out<'_, T> {
        match self {
            Self::Fresh(out) => Out::Fresh(&mut out[at..][..len]),
            Self::Filled(out) => Out::Filled(&mut out[at..][..len]),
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

    /// `vector`, with `value` in every lane from `lane` on.
    fn ending_in(vector: Self::Vector, lane: usize, value: Self) -> Self::Vector;

    /// The first vector of `values`. Spare lanes repeat an element, so they take no slower path.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(simd: S, values: &[Self]) -> Self::Vector {
        if let Some(whole) = values.get(..Self::LANES) {
            return Self::pack(simd, whole);
        }
        core::hint::cold_path();
        // A vector that is loaded from narrower stores would wait for them to reach the cache.
        let mut vector = Self::pack(simd, &[values[0]; MOST_LANES][..Self::LANES]);
        for (lane, &value) in values.iter().enumerate().skip(1) {
            vector = Self::ending_in(vector, lane, value);
        }
        vector
    }

    /// Writes the vector from `at`, but not past `len`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(vector: Self::Vector, out: &mut Out<'_, Self>, at: usize, len: usize) {
        if len - at >= Self::LANES {
            return out.write(at, &Self::unpacked(vector)[..Self::LANES]);
        }
        core::hint::cold_path();
        // Copies of constant length need no call.
        let (values, mut done) = (Self::unpacked(vector), 0);
        macro_rules! pieces {
            ($($count:literal)*) => {$(
                if $count < Self::LANES && (len - at) & $count != 0 {
                    out.write(at + done, &values[done..][..$count]);
                    done += $count;
                }
            )*};
        }
        pieces!(8 4 2 1);
        debug_assert_eq!(at + done, len);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load_group(simd: S, values: &[Self]) -> Group<Self::Vector> {
        let values = &values[..GROUP * Self::LANES];
        groups::each!(|place = [0, 1, 2, 3]| Self::pack(simd, &values[place * Self::LANES..][..Self::LANES]))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store_group(vectors: Group<Self::Vector>, mut out: Out<'_, Self>) {
        groups::each!(|place = [0, 1, 2, 3], vector = vectors| {
            out.write(place * Self::LANES, &Self::unpacked(vector)[..Self::LANES])
        });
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ending_in(vector: Lanes<S, R>, lane: usize, value: R) -> Lanes<S, R> {
        let simd = vector.simd();
        let numbers = Lanes::<S, R>(SimdBase::from_fn(simd, |lane| R::of(lane as f64)));
        Lanes(SimdBase::splat(simd, value)).except(numbers.below(f64::from(lane as u8)), vector)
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ending_in(vector: Self::Vector, lane: usize, value: Self) -> Self::Vector {
        let re = <R as Packed<S>>::ending_in(vector.re, lane, value.re);
        ComplexLanes { re, im: <R as Packed<S>>::ending_in(vector.im, lane, value.im) }
    }
}

/// Fills `out` with `kernel` of each vector of the inputs, which have its length. It offers
/// `shortcut` whole groups of vectors first.
#[inline(always)]
fn map<S: Simd, T: Packed<S>, const INPUTS: usize>(
    simd: S,
    inputs: [&[T]; INPUTS],
    mut out: Out<'_, T>,
    shortcut: impl Fn(Group<T::Vector>, Group<T::Vector>) -> Option<Group<T::Vector>>,
    kernel: impl Fn(T::Vector, T::Vector) -> T::Vector,
) {
    let (len, span) = (inputs[0].len(), GROUP * T::LANES);
    let (a, b, mut at) = (inputs[0], &inputs[INPUTS - 1][..len], 0);
    while at < len {
        while len - at >= span {
            let (a, b) = (T::load_group(simd, &a[at..]), T::load_group(simd, &b[at..]));
            let Some(results) = shortcut(a, b) else { break };
            T::store_group(results, out.part(at, span));
            at += span;
        }
        let end = len.min(at + span);
        while at < end {
            // The last vector takes some elements again, if there are enough.
            at = at.min(len.saturating_sub(T::LANES));
            let result = kernel(T::load(simd, &a[at..]), T::load(simd, &b[at..]));
            T::store(result, &mut out, at, len);
            at += T::LANES;
        }
    }
}

/// Runs the method of this name over slices, with its shortcut in `groups` if it is `real`.
macro_rules! run {
    (real $name:ident($x:ident $(, $y:ident)?) => $out:ident) => {
        run!(#[inline(always)] |$x, _y| groups::$name($x $(, { let $y = _y; $y })?), $name($x $(, $y)?) => $out)
    };
    (complex $name:ident($($input:ident),*) => $out:ident) => {
        run!(|_, _| None, $name($($input),*) => $out)
    };
    ($shortcut:expr, $name:ident($x:ident $(, $y:ident)?) => $out:ident) => {
        vectorized!(simd => map(
            simd,
            [$x $(, $y)?],
            $out,
            $shortcut,
            #[inline(always)] |$x, _y| $x.$name($({ let $y = _y; $y })?),
        ))
    };
}

macro_rules! slice_functions {
    ($kind:ident $t:ty, $apply:ident, $power:ident) => {
        #[inline(never)]
        fn $apply(function: Function, input: &[$t], out: Out<'_, $t>) {
            match function {
                Function::Exp => run!($kind exp(input) => out),
                Function::Ln => run!($kind ln(input) => out),
                Function::Log2 => run!($kind log2(input) => out),
                Function::Log10 => run!($kind log10(input) => out),
                Function::Sin => run!($kind sin(input) => out),
                Function::Cos => run!($kind cos(input) => out),
                Function::Tanh => run!($kind tanh(input) => out),
            }
        }

        #[inline(never)]
        fn $power(base: &[$t], exponent: &[$t], out: Out<'_, $t>) {
            run!($kind pow(base, exponent) => out);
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

            slice_functions!(real $t, real_apply, real_power);
            slice_functions!(complex Complex<$t>, complex_apply, complex_power);
        }
    )*};
}
kernels!(f32 f64);
