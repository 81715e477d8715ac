//! The elementary functions to about 100 bits, from Taylor series in pairs of `f64`.

use core::{
    f64::consts::{FRAC_PI_2, LN_2},
    ops::{Add, Div, Mul, Neg, Sub},
};

/// The sum of two terms, the second below the first one's last place.
#[derive(Clone, Copy, Debug)]
pub struct Long(pub f64, pub f64);

const ONE: Long = Long(1.0, 0.0);
const LONG_LN_2: Long = Long(LN_2, 2.3190468138462996e-17);

pub fn long(value: f64) -> Long {
    Long(value, 0.0)
}

fn sum(a: f64, b: f64) -> Long {
    let total = a + b;
    let b_share = total - a;
    Long(total, (a - (total - b_share)) + (b - b_share))
}

impl Add for Long {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let (high, low) = (sum(self.0, other.0), sum(self.1, other.1));
        let partial = sum(high.0, high.1 + low.0);
        sum(partial.0, partial.1 + low.1)
    }
}

impl Neg for Long {
    type Output = Self;
    fn neg(self) -> Self {
        Long(-self.0, -self.1)
    }
}

impl Sub for Long {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Long {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let high = self.0 * other.0;
        sum(high, self.0.mul_add(other.0, -high) + self.0 * other.1 + self.1 * other.0)
    }
}

impl Div for Long {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let first = self.0 / other.0;
        sum(first, (self - other * long(first)).0 / other.0)
    }
}

/// `value × 2^exponent`, which keeps its precision beyond the range of `f64`.
#[derive(Clone, Copy, Debug)]
pub struct Exact {
    pub value: Long,
    pub exponent: i32,
}

impl From<Long> for Exact {
    fn from(value: Long) -> Self {
        Self { value, exponent: 0 }
    }
}

fn small_exp_m1(r: Long) -> Long {
    (1..22).rev().fold(long(0.0), |rest, k| (ONE + rest) * r / long(k.into()))
}

pub fn exp(x: Long) -> Exact {
    let x = if x.0.abs() < 2000.0 { x } else { long(2000f64.copysign(x.0)) };
    let n = (x.0 / LN_2).round();
    Exact { value: ONE + small_exp_m1(x - LONG_LN_2 * long(n)), exponent: n as i32 }
}

pub fn ln(x: f64) -> Long {
    let n = x.log2().round();
    let m = libm::scalbn(x, -n as i32);
    // One step of Newton's method doubles the precision of the guess.
    let excess = small_exp_m1(long(m.ln()));
    long(m.ln()) + (long(m - 1.0) - excess) / (ONE + excess) + LONG_LN_2 * long(n)
}

pub fn tanh(x: f64) -> Long {
    let double = long(2.0 * x.clamp(-40.0, 40.0));
    let Exact { value, exponent } = exp(double);
    let grown =
        if exponent == 0 { small_exp_m1(double) } else { value * long(2f64.powi(exponent)) - ONE };
    grown / (grown + long(2.0))
}

/// `sin(x + turns π/2)`, for `|x|` up to 10¹⁵.
pub fn sin(x: f64, turns: i64) -> Long {
    let n = (x / FRAC_PI_2).round();
    let half_pi = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];
    let r = half_pi.iter().fold(long(x), |r, &piece| r - long(n) * long(piece));
    let series = |odd: i32| {
        let divisor = |k: i32| long(((2 * k + odd) * (2 * k + odd - 1)).into());
        (1..14).rev().fold(ONE, |rest, k| ONE - rest * r * r / divisor(k))
    };
    let quadrant = n as i64 + turns;
    let size = if quadrant & 1 == 0 { r * series(1) } else { series(0) };
    if quadrant & 2 == 0 { size } else { -size }
}
