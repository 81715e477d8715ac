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
pub(super) fn transformed(
    transform: Transform,
    mut line: Vec<Value>,
    result: ElementType,
) -> Result<Vec<Value>, RunError> {
    let len = line.len();
    let impossible = || {
        let result = type_name(result);
        RunError::Malformed(format!("{transform:?} of this line of {len} cannot give {result}"))
    };
    let is_nan = |value: &Value| value.order(*value).is_none();
    match (transform, result) {
        (Transform::Fft, ElementType::Complex(format @ Format::Float { .. })) => {
            Ok(fourier(&line, -1.0, 1.0, format))
        }
        (Transform::InverseFft, ElementType::Complex(format @ Format::Float { .. })) => {
            Ok(fourier(&line, 1.0, len as f64, format))
        }
        (Transform::Fft | Transform::InverseFft, _) => Err(impossible()),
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
            line.sort_by(|a, b| a.order(*b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b))));
            let Transform::Kth(k) = transform else { return Ok(line) };
            Ok(vec![*line.get(k).ok_or_else(impossible)?])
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

/// The defining sum, taken in `f64` and then rounded.
fn fourier(line: &[Value], sign: f64, divisor: f64, format: Format) -> Vec<Value> {
    let len = line.len();
    let samples: Vec<Complex<f64>> = line.iter().map(|value| floats(value.parts())).collect();
    let roots: Vec<_> =
        (0..len).map(|k| Complex::cis(sign * TAU * k as f64 / len as f64)).collect();
    let bin = |k: usize| {
        let terms = samples.iter().enumerate().map(|(n, sample)| sample * roots[n * k % len]);
        Value::Complex(from_floats(format, terms.sum::<Complex<f64>>() / divisor))
    };
    (0..len).map(bin).collect()
}
