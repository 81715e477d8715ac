//! Complex operations that are inlined into the caller's loop. Every `if` chooses between values
//! that are already computed, so that the loop vectorises.

use num_complex::Complex;

use super::{
    Float,
    precision::{Precision, two_to},
};
use crate::element::Number;

#[inline(always)]
fn pick<T>(condition: bool, yes: T, no: T) -> T {
    core::hint::select_unpredictable(condition, yes, no)
}

#[inline(always)]
fn larger_part<R: Float>(z: Complex<R>) -> R {
    let (a, b) = (z.re.abs(), z.im.abs());
    pick(a > b, a, b)
}

/// One of three constants, for a `z` that is too large to square, too small, or neither.
#[inline(always)]
fn by_size<R: Precision>(z: Complex<R>, huge: f64, tiny: f64) -> R {
    let size = larger_part(z);
    let unless_huge = pick(size < R::of(1.0 / R::SQUARE_LIMIT), R::of(tiny), R::one());
    pick(size > R::of(R::SQUARE_LIMIT), R::of(huge), unless_huge)
}

/// `z` times a power of four, such that it can be squared.
#[inline(always)]
fn rescaled<R: Precision>(z: Complex<R>) -> Complex<R> {
    z.scale(by_size(z, two_to(-R::RESCALE_EXPONENT), two_to(R::RESCALE_EXPONENT)))
}

#[inline(always)]
pub(super) fn modulus<R: Precision>(z: Complex<R>) -> R {
    let undo = by_size(z, two_to(R::RESCALE_EXPONENT), two_to(-R::RESCALE_EXPONENT));
    let length = rescaled(z).squared_norm().sqrt() * undo;
    pick(z.re.is_infinite() | z.im.is_infinite(), R::infinity(), length)
}

#[inline(always)]
pub(super) fn square_root<R: Precision>(z: Complex<R>) -> Complex<R> {
    let (half, scaled) = (R::of(0.5), rescaled(z));
    let undo = by_size(z, two_to(R::RESCALE_EXPONENT / 2), two_to(-R::RESCALE_EXPONENT / 2));
    let major = ((scaled.squared_norm().sqrt() + scaled.re.abs()) * half).sqrt() * undo;
    let major = pick(z.re.is_infinite(), R::infinity(), major);
    let minor = pick(major == R::ZERO, R::ZERO, z.im.abs() / (major + major));
    let major = pick(z.im.is_infinite(), R::infinity(), major);
    let minor = pick(z.im.is_infinite(), R::infinity(), minor);
    let left = z.re < R::ZERO;
    Complex::new(pick(left, minor, major), pick(left, major, minor).copysign(z.im))
}

/// `atan2(im, re)`, with the special cases of C99.
#[inline(always)]
pub(super) fn phase<R: Precision>(z: Complex<R>) -> R {
    let (a, b) = (z.re.abs(), z.im.abs());
    let steep = b > a;
    let (major, minor) = (pick(steep, b, a), pick(steep, a, b));
    // Past a slope of 1/2, measure from the diagonal. Halving keeps the sum finite.
    let diagonal = minor + minor > major;
    let scale = pick(major > R::one(), R::of(0.5), R::one());
    let rise = pick(diagonal, (minor - major) * scale, minor);
    let slope = rise / pick(diagonal, minor * scale + major * scale, major);
    let slope = pick(minor == major, R::ZERO, slope);
    let diagonal = diagonal | (minor == R::infinity());

    let square = slope * slope;
    let mut series = R::of(R::ATAN[R::ATAN.len() - 1]);
    for power in (0..R::ATAN.len() - 1).rev() {
        series = series * square + R::of(R::ATAN[power]);
    }
    let angle = slope * square * series + slope;

    let (mut eighths, left) = (pick(diagonal, R::one(), R::ZERO), z.re.is_sign_negative());
    eighths = pick(steep, R::of(2.0) - eighths, eighths);
    eighths = pick(left, R::of(4.0) - eighths, eighths);
    let angle = pick(steep != left, -angle, angle) + eighths * R::of(R::HALF_PI_PIECES[1] / 2.0);
    (eighths * R::FRAC_PI_4() + angle).copysign(z.im)
}

/// `a / b` by Smith's method, after moving both away from the ends of the range.
#[inline(always)]
pub(in crate::element) fn quotient<R: Precision>(a: Complex<R>, b: Complex<R>) -> Complex<R> {
    let ((a, _, undo_a), (b, scale_b, _)) = (with_headroom(a), with_headroom(b));
    // Multiplying both by -i puts the divisor's larger part first.
    let turn = b.im.abs() > b.re.abs();
    let (major, minor) = (pick(turn, b.im, b.re), pick(turn, -b.re, b.im));
    let (re, im) = (pick(turn, a.im, a.re), pick(turn, -a.re, a.im));
    let minor = pick(minor.is_infinite(), R::ZERO, minor);
    let slope = minor / major;

    let zero = b.re.abs() + b.im.abs() == R::ZERO;
    let divisor = pick(zero, R::ZERO, major + minor * slope);
    let dividend = Complex::new(pick(zero, re, re + im * slope), pick(zero, im, im - re * slope));
    dividend.unscale(divisor).scale(undo_a * scale_b)
}

/// `z` scaled so that the sum of its parts is finite and has full precision, the scale, and the
/// scale's reciprocal.
#[inline(always)]
fn with_headroom<R: Precision>(z: Complex<R>) -> (Complex<R>, R, R) {
    let (size, up) = (larger_part(z), R::WHOLE * R::WHOLE);
    let huge = size > R::of(1.0 / R::LEAST_NORMAL);
    let tiny = size < R::of(R::LEAST_NORMAL * R::WHOLE);
    let scale = pick(huge, R::of(0.25), pick(tiny, R::of(up), R::one()));
    (z.scale(scale), scale, pick(huge, R::of(4.0), pick(tiny, R::of(1.0 / up), R::one())))
}
