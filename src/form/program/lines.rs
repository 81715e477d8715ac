//! The meaning of each [`Transform`].

use core::{cmp::Ordering, f64::consts::TAU};
use std::{format, vec, vec::Vec};

use num_complex::Complex;

use super::{
    RunError, Transform,
    text::type_name,
    value::{Value, apply},
    word::{floats, from_floats},
};
use crate::element::{ElementType, Format, Op};

/// The transform of one line, whose elements are of type `result`.
pub(super) fn transformed<'a>(
    transform: Transform,
    mut line: Vec<Value>,
    result: ElementType,
    input: impl Fn(usize) -> Option<&'a [Value]>,
) -> Result<Vec<Value>, RunError> {
    let len = line.len();
    let impossible = || {
        let result = type_name(result);
        RunError::Malformed(format!("{transform:?} of this line of {len} cannot give {result}"))
    };
    let is_nan = |value: &Value| value.order(*value).is_none();
    let compare = |a: &Value, b: &Value| a.order(*b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)));
    let rounded = |line: Vec<Complex<f64>>| match (transform, result) {
        (_, ElementType::Complex(format @ Format::Float { .. })) => {
            Ok(line.into_iter().map(|z| Value::Complex(from_floats(format, z))).collect())
        }
        (
            Transform::InverseRealFft { .. } | Transform::FftConvolve { .. },
            ElementType::Real(format @ Format::Float { .. }),
        ) => Ok(line.into_iter().map(|z| Value::Real(from_floats(format, z).re)).collect()),
        _ => Err(impossible()),
    };
    match (transform, result) {
        (Transform::Fft, _) => rounded(fourier(&widened(&line), false)),
        (Transform::InverseFft, _) => rounded(fourier(&widened(&line), true)),
        (Transform::RealFft, _) if len > 0 => {
            rounded(fourier(&widened(&line), false)[..=len / 2].to_vec())
        }
        (Transform::InverseRealFft { len: samples }, _) if len == samples / 2 + 1 => {
            let bins = widened(&line);
            let bin = |k: usize| match samples - k {
                mirror if k == 0 || k == mirror => bins[k].re.into(),
                mirror => bins.get(k).copied().unwrap_or_else(|| bins[mirror].conj()),
            };
            rounded(fourier(&(0..samples).map(bin).collect::<Vec<_>>(), true))
        }
        (Transform::RealFft | Transform::InverseRealFft { .. }, _) => Err(impossible()),
        (Transform::FftConvolve { kernel, taps, before, .. }, _) => {
            let kernel = input(kernel).filter(|kernel| kernel.len() == taps);
            let (samples, kernel) = (widened(&line), widened(kernel.ok_or_else(impossible)?));
            let sum = |first: usize| {
                let term =
                    |(at, tap): (usize, _)| Some(samples.get(at.checked_sub(before)?)? * tap);
                (first..).zip(kernel.iter().rev()).filter_map(term).sum::<Complex<f64>>()
            };
            rounded((0..transform.result_len(len)).map(sum).collect())
        }
        (Transform::Scan { op, identity }, _) => {
            let mut total = Value::constant(identity, result)?;
            for value in &mut line {
                total = apply(op, &[total, apply(Op::Cast, &[*value], result)?], result)?;
                *value = total;
            }
            Ok(line)
        }
        _ if matches!(line.first(), Some(Value::Complex(_))) => Err(impossible()),
        (Transform::Sort | Transform::Kth(_), _) => {
            line.sort_by(compare);
            let Transform::Kth(k) = transform else { return Ok(line) };
            Ok(vec![*line.get(k).ok_or_else(impossible)?])
        }
        (Transform::ArgSort, _) => {
            let mut positions: Vec<_> = (0..len).collect();
            positions.sort_by(|&a, &b| compare(&line[a], &line[b]));
            positions.into_iter().map(Value::position).collect()
        }
        (Transform::ArgMax | Transform::ArgMin, _) => {
            let better =
                if transform == Transform::ArgMax { Ordering::Greater } else { Ordering::Less };
            let keep = |best: usize, at: usize| {
                if line[at].order(line[best]) == Some(better) { at } else { best }
            };
            let best = line.iter().position(is_nan).or_else(|| (0..len).reduce(keep));
            Ok(vec![Value::position(best.ok_or_else(impossible)?)?])
        }
    }
}

fn widened(line: &[Value]) -> Vec<Complex<f64>> {
    line.iter().map(|value| floats(value.parts())).collect()
}

/// The defining sum.
fn fourier(samples: &[Complex<f64>], inverse: bool) -> Vec<Complex<f64>> {
    let len = samples.len();
    let (sign, divisor) = if inverse { (1.0, len as f64) } else { (-1.0, 1.0) };
    let roots: Vec<_> =
        (0..len).map(|k| Complex::cis(sign * TAU * k as f64 / len as f64)).collect();
    let bin = |k: usize| {
        let terms = samples.iter().enumerate().map(|(n, sample)| sample * roots[n * k % len]);
        terms.sum::<Complex<f64>>() / divisor
    };
    (0..len).map(bin).collect()
}
