//! Operands that favour the cases in which arithmetic goes wrong.

use fastrand::Rng;
use psiray_hdl::internals::{Type, low_bits};

/// Bits with long runs, which make ties, long carries and exact results.
fn pattern(rng: &mut Rng, width: u32) -> u128 {
    let noise = u128::from(rng.u64(..)) << 64 | u128::from(rng.u64(..));
    let [p, q] = [rng.u32(0..width), rng.u32(0..width)];
    let bits = match rng.u8(0..12) {
        0 => 0,
        1 => u128::MAX,
        2 => 1 << p,
        3 => 1 << p | 1 << q,
        4 => u128::MAX << p,
        5 => !(u128::MAX << p) ^ 1 << q,
        6 => noise << p,
        7 => !(noise << p),
        8 => noise << p ^ noise & 1,
        _ => noise,
    };
    low_bits(bits, width)
}

fn integer(rng: &mut Rng, of: Type) -> u128 {
    let width = if rng.bool() { of.bits() } else { rng.u32(1..=of.bits()) };
    let size = pattern(rng, width) as i128;
    of.wrap(if rng.u8(0..4) == 0 { size.wrapping_neg() } else { size })
}

/// Exponents at which something changes: the ends of each format's range, and of integers'.
const LANDMARKS: [i32; 16] =
    [-149, -133, -126, -24, -14, -1, 0, 7, 10, 15, 23, 31, 52, 63, 99, 127];

fn floats(rng: &mut Rng, of: Type, exponent_bits: u32, fraction_bits: u32) -> [u128; 2] {
    let (top, digits) = ((1 << exponent_bits) - 1, fraction_bits as i32 + 3);
    let bias = top / 2;
    let exponent = |rng: &mut Rng| match rng.u8(0..8) {
        0 => rng.i32(-2..=2),
        1 => top - rng.i32(0..=2),
        2 => bias + rng.i32(-2..digits),
        3 | 4 => bias + LANDMARKS[rng.usize(..LANDMARKS.len())] + rng.i32(-2..=2),
        _ => rng.i32(0..top),
    };
    let float = |rng: &mut Rng, exponent: i32| {
        let high = i32::from(rng.bool()) << exponent_bits | exponent.clamp(0, top);
        (high as u128) << fraction_bits | pattern(rng, fraction_bits)
    };
    let first = exponent(rng);
    let a = float(rng, first);
    // A product or a quotient near overflow, near the least normal number, or subnormal.
    let aim = [top, 1, rng.i32(-digits..=0)][rng.usize(..3)] + rng.i32(-1..=1);
    let boundary = of.float([1, top as u128 - 1][rng.usize(..2)] << fraction_bits);
    let nudged = |rng: &mut Rng, value: f64| of.wrap(of.round(value) as i128 + rng.i128(-2..=2));
    let (kind, [gap, other]) = (rng.u8(0..12), [rng.i32(-digits..=digits), exponent(rng)]);
    let b = match kind {
        0 => nudged(rng, of.float(a)),
        1 => nudged(rng, -of.float(a)),
        2 => nudged(rng, boundary / of.float(a)),
        3 => nudged(rng, of.float(a) / boundary),
        4 => float(rng, first + gap % 2),
        5 | 6 => float(rng, first + gap),
        7 => float(rng, aim + bias - first),
        8 => float(rng, first + bias - aim),
        _ => float(rng, other),
    };
    [a, b]
}

/// The values at the ends of a type's ranges.
fn corners(of: Type) -> Vec<u128> {
    let sizes = match of {
        Type::Float { fraction, .. } => {
            let (normal, one, infinity) = (1 << fraction, of.round(1.0), of.extremes()[1]);
            vec![0, 1, normal - 1, normal, one - 1, one, infinity - 1, infinity, infinity + 1]
        }
        Type::Int { .. } => [0, 1, 2, -2, -1].map(|value| of.wrap(value)).into(),
    };
    sizes.into_iter().flat_map(|size| [size, size ^ 1 << (of.bits() - 1)]).collect()
}

/// `count` pairs, for one operand or two: all that there are, if they fit, or else the corners
/// and then random ones.
pub fn pairs(types: &[Type], count: usize) -> Vec<[u128; 2]> {
    let (left, right) = (types[0], types[types.len() - 1]);
    if types.iter().map(|of| of.bits()).sum::<u32>() <= count.ilog2() {
        let pair = |n: i128| [left.wrap(n), right.wrap(n >> left.bits())];
        return (0..count as i128).map(pair).collect();
    }
    let mut rng = Rng::with_seed(u64::from(left.bits() << 8 | right.bits()));
    let random = std::iter::repeat_with(|| match left {
        Type::Float { exponent, fraction } => floats(&mut rng, left, exponent, fraction),
        Type::Int { .. } => [integer(&mut rng, left), integer(&mut rng, right)],
    });
    let corners =
        corners(left).into_iter().flat_map(|a| corners(right).into_iter().map(move |b| [a, b]));
    // A short run would have room for nothing else.
    corners.take(count / 4).chain(random).take(count).collect()
}
