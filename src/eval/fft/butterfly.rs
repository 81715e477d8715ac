//! Forward transforms of a few points, each point being a vector of independent values.

use core::{
    f64::consts::FRAC_1_SQRT_2,
    ops::{Add, Sub},
};

use fearless_simd::{Simd, SimdBase, SimdFloat};
use num_complex::Complex;

use super::Precision;

/// One complex number in each lane, with the parts in separate vectors so that arithmetic needs no
/// shuffles.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Lanes<R: Precision, S: Simd> {
    pub re: R::Vector<S>,
    pub im: R::Vector<S>,
}

impl<R: Precision, S: Simd> Lanes<R, S> {
    pub const LEN: usize = R::Vector::<S>::LEN;

    /// Reads what [`Self::store`] wrote.
    ///
    /// # Safety
    /// `from` is valid for `LEN` elements (E2).
    #[inline(always)]
    pub unsafe fn load(_: S, from: *const Complex<R>) -> Self {
        // SAFETY: `Self` is `LEN` pairs of floats and a token, which the caller has shown to exist.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    /// Writes all the real parts, then all the imaginary ones.
    ///
    /// # Safety
    /// `to` has room for `LEN` elements (E2).
    #[inline(always)]
    pub unsafe fn store(self, to: *mut Complex<R>) {
        const { assert!(size_of::<Self>() == Self::LEN * size_of::<Complex<R>>()) };
        // SAFETY: passed on from the caller.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    /// Separates the parts of what was loaded from an array of `Complex`.
    #[inline(always)]
    pub fn separated(self) -> Self {
        let (re, im) = self.re.deinterleave(self.im);
        Self { re, im }
    }

    /// Undoes [`Self::separated`].
    #[inline(always)]
    pub fn paired(self) -> Self {
        let (re, im) = self.re.interleave(self.im);
        Self { re, im }
    }

    #[inline(always)]
    pub fn scaled(self, factor: R) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    #[inline(always)]
    pub fn times(self, factor: Complex<R>) -> Self {
        Self {
            re: self.re.mul_sub(factor.re, self.im * factor.im),
            im: self.re.mul_add(factor.im, self.im * factor.re),
        }
    }

    /// The product, lane by lane.
    #[inline(always)]
    pub fn times_each(self, other: Self) -> Self {
        Self {
            re: self.re.mul_sub(other.re, self.im * other.im),
            im: self.re.mul_add(other.im, self.im * other.re),
        }
    }

    /// The conjugates, in reverse order.
    #[inline(always)]
    pub fn mirrored(self) -> Self {
        Self { re: self.re.reverse(), im: -self.im.reverse() }
    }

    /// `self + other * factor`.
    #[inline(always)]
    fn plus_scaled(self, other: Self, factor: f64) -> Self {
        let factor = R::rounded(factor);
        Self { re: other.re.mul_add(factor, self.re), im: other.im.mul_add(factor, self.im) }
    }

    /// `self * -i`. The compiler folds the negation into the sum that follows.
    #[inline(always)]
    fn turned(self) -> Self {
        Self { re: self.im, im: -self.re }
    }
}

/// What sums of products need.
impl<R: Precision, S: Simd> Lanes<R, S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, Complex::new(R::zero(), R::zero()))
    }

    #[inline(always)]
    pub fn splat(simd: S, value: Complex<R>) -> Self {
        Self {
            re: R::Vector::<S>::splat(simd, value.re),
            im: R::Vector::<S>::splat(simd, value.im),
        }
    }

    #[inline(always)]
    pub fn from_parts(simd: S, re: &[R], im: &[R]) -> Self {
        Self { re: R::Vector::<S>::from_slice(simd, re), im: R::Vector::<S>::from_slice(simd, im) }
    }

    /// `self + other * factor`.
    #[inline(always)]
    pub fn plus_times(self, other: Self, factor: Self) -> Self {
        Self {
            re: (-other.im).mul_add(factor.im, other.re.mul_add(factor.re, self.re)),
            im: other.re.mul_add(factor.im, other.im.mul_add(factor.re, self.im)),
        }
    }

    #[cfg(feature = "linalg")]
    #[inline(always)]
    pub fn norm_sqr(self) -> R::Vector<S> {
        self.re.mul_add(self.re, self.im * self.im)
    }
}

impl<R: Precision, S: Simd> Add for Lanes<R, S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<R: Precision, S: Simd> Sub for Lanes<R, S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

/// Names the butterfly of this many points.
pub struct Radix<const POINTS: usize>;

pub trait Butterfly<const POINTS: usize> {
    fn of<R: Precision, S: Simd>(points: [Lanes<R, S>; POINTS]) -> [Lanes<R, S>; POINTS];
}

impl Butterfly<1> for Radix<1> {
    #[inline(always)]
    fn of<R: Precision, S: Simd>(points: [Lanes<R, S>; 1]) -> [Lanes<R, S>; 1] {
        points
    }
}

impl Butterfly<2> for Radix<2> {
    #[inline(always)]
    fn of<R: Precision, S: Simd>(points: [Lanes<R, S>; 2]) -> [Lanes<R, S>; 2] {
        let [a, b] = points;
        [a + b, a - b]
    }
}

impl Butterfly<3> for Radix<3> {
    #[inline(always)]
    fn of<R: Precision, S: Simd>(points: [Lanes<R, S>; 3]) -> [Lanes<R, S>; 3] {
        const SIN_120: f64 = 0.866_025_403_784_438_6;
        let [a, b, c] = points;
        let (sum, odd) = (b + c, (b - c).turned());
        let even = a.plus_scaled(sum, -0.5);
        [a + sum, even.plus_scaled(odd, SIN_120), even.plus_scaled(odd, -SIN_120)]
    }
}

impl Butterfly<4> for Radix<4> {
    #[inline(always)]
    fn of<R: Precision, S: Simd>(points: [Lanes<R, S>; 4]) -> [Lanes<R, S>; 4] {
        let [a, b, c, d] = points;
        let (even, odd) = ([a + c, a - c], [b + d, (b - d).turned()]);
        [even[0] + odd[0], even[1] + odd[1], even[0] - odd[0], even[1] - odd[1]]
    }
}

impl Butterfly<5> for Radix<5> {
    #[inline(always)]
    fn of<R: Precision, S: Simd>(points: [Lanes<R, S>; 5]) -> [Lanes<R, S>; 5] {
        const COS_72: f64 = 0.309_016_994_374_947_45;
        const COS_144: f64 = -0.809_016_994_374_947_5;
        const SIN_72: f64 = 0.951_056_516_295_153_5;
        const SIN_144: f64 = 0.587_785_252_292_473_1;
        let [a, b, c, d, e] = points;
        let (sums, differences) = ([b + e, c + d], [b - e, c - d]);
        let even = [
            a.plus_scaled(sums[0], COS_72).plus_scaled(sums[1], COS_144),
            a.plus_scaled(sums[0], COS_144).plus_scaled(sums[1], COS_72),
        ];
        let odd = [
            differences[0].scaled(R::rounded(SIN_72)).plus_scaled(differences[1], SIN_144).turned(),
            differences[0]
                .scaled(R::rounded(SIN_144))
                .plus_scaled(differences[1], -SIN_72)
                .turned(),
        ];
        let total = a + sums[0] + sums[1];
        [total, even[0] + odd[0], even[1] + odd[1], even[1] - odd[1], even[0] - odd[0]]
    }
}

impl Butterfly<8> for Radix<8> {
    #[inline(always)]
    fn of<R: Precision, S: Simd>(points: [Lanes<R, S>; 8]) -> [Lanes<R, S>; 8] {
        let even = Radix::<4>::of([points[0], points[2], points[4], points[6]]);
        let odd = Radix::<4>::of([points[1], points[3], points[5], points[7]]);
        // Turned by one, two and three eighths; the first and last are still √2 too large.
        let (one, two, three) =
            (odd[1].turned() + odd[1], odd[2].turned(), odd[3].turned() - odd[3]);
        [
            even[0] + odd[0],
            even[1].plus_scaled(one, FRAC_1_SQRT_2),
            even[2] + two,
            even[3].plus_scaled(three, FRAC_1_SQRT_2),
            even[0] - odd[0],
            even[1].plus_scaled(one, -FRAC_1_SQRT_2),
            even[2] - two,
            even[3].plus_scaled(three, -FRAC_1_SQRT_2),
        ]
    }
}
