//! Operations that take or give complex numbers, with the CPU's order of rounding.

use psiray::element::{Format, Op};

use super::{
    real::{Arithmetic, Real},
    scaled::Scaled,
};
use crate::{
    Result,
    model::{Primitive, Type},
};

/// `a × b`, or `a × conj(b)`.
fn product(
    m: &mut Arithmetic<'_>,
    a: &[Real],
    b: &[Real],
    conjugate: bool,
    to: Format,
) -> Result<Vec<Real>> {
    // A fixed-point product that is rounded down does not change sign with its factor.
    if conjugate && matches!(to, Format::Fixed { fraction: 1.., .. }) && to == b[0].format {
        let b = [b[0], m.of(Primitive::Neg, &[b[1]])];
        return product(m, a, &b, false, to);
    }
    let [real, imaginary] = [m.product(a[0], b[0], to)?, m.product(a[1], b[1], to)?];
    let [across, back] = [m.product(a[0], b[1], to)?, m.product(a[1], b[0], to)?];
    Ok(if conjugate {
        vec![m.of(Primitive::Add, &[real, imaginary]), m.of(Primitive::Sub, &[back, across])]
    } else {
        vec![m.of(Primitive::Sub, &[real, imaginary]), m.of(Primitive::Add, &[across, back])]
    })
}

fn squared_norm(m: &mut Arithmetic<'_>, z: &[Real], to: Format) -> Result<Real> {
    let squares = [m.product(z[0], z[0], to)?, m.product(z[1], z[1], to)?];
    Ok(m.of(Primitive::Add, &squares))
}

/// Each operand has one part or two. `None` if there is no circuit for the operation.
pub(super) fn apply(
    m: &mut Arithmetic<'_>,
    op: Op,
    operands: &[Vec<Real>],
    to: Format,
) -> Result<Option<Vec<Real>>> {
    let (a, b) = (&operands[0][..], &operands[operands.len() - 1][..]);
    let mut each = |op, pairs: [[Real; 2]; 2]| -> Result<Option<Vec<Real>>> {
        pairs.iter().map(|pair| m.real(op, &pair[..operands.len()], to)).collect()
    };
    Ok(Some(match (op, a, b) {
        (Op::Complex, &[re], &[im]) => vec![re, im],
        (Op::Re, &[re, _], _) | (Op::Im, &[_, re], _) => vec![re],
        (Op::Cast, &[re], _) => vec![m.cast(re, to), m.whole(to, 0)],
        (Op::Cast | Op::RoundTo | Op::Neg | Op::Add | Op::Sub, &[re, im], &[x, y]) => {
            return each(op, [[re, x], [im, y]]);
        }
        (Op::Mul | Op::MulConj | Op::Div, &[re, im], &[x]) => return each(op, [[re, x], [im, x]]),
        (Op::Mul, &[x], &[re, im]) => return each(op, [[x, re], [x, im]]),
        (Op::Eq | Op::Ne | Op::IsNan | Op::IsFinite, &[re, im], &[x, y]) => {
            let both = matches!(op, Op::Eq | Op::IsFinite);
            let Some(tests) = each(op, [[re, x], [im, y]])? else { return Ok(None) };
            vec![m.of(if both { Primitive::And } else { Primitive::Or }, &tests)]
        }
        (Op::Conj, &[re, im], _) => vec![re, m.of(Primitive::Neg, &[im])],
        (Op::Add, &[re, im], &[x]) | (Op::Add, &[x], &[re, im]) => {
            vec![m.of(Primitive::Add, &[re, x]), im]
        }
        (Op::Sub, &[re, im], &[x]) => vec![m.of(Primitive::Sub, &[re, x]), im],
        (Op::Sub, &[x], &[re, im]) => {
            let zero = m.whole(to, 0);
            vec![m.of(Primitive::Sub, &[x, re]), m.of(Primitive::Sub, &[zero, im])]
        }
        (Op::MulConj, &[x], &[re, im]) => {
            let [re, im] = [re, im].map(|part| m.cast(part, to));
            let (x, im) = (m.cast(x, to), m.of(Primitive::Neg, &[im]));
            vec![m.product(x, re, to)?, m.product(x, im, to)?]
        }
        (Op::Mul | Op::MulConj, [_, _], [_, _]) => product(m, a, b, op == Op::MulConj, to)?,
        (Op::NormSqr, [_, _], _) => vec![squared_norm(m, a, to)?],
        (Op::Div, &[x], _) => {
            let a = vec![x, m.whole(to, 0)];
            return apply(m, op, &[a, b.into()], to);
        }
        (Op::Div, ..) if !Type::of(to).is_float() => {
            let (scaled, scale) = (product(m, a, b, true, to)?, squared_norm(m, b, to)?);
            vec![m.quotient(scaled[0], scale)?, m.quotient(scaled[1], scale)?]
        }
        (Op::Div | Op::Abs | Op::Sqrt, &[re, im], &[x, y]) if Type::of(to).is_float() => {
            // The CPU computes these in `f32` for the 16-bit floats.
            let format = if to == Format::F64 { to } else { Format::F32 };
            let [a, b] = [[re, im], [x, y]].map(|z| z.map(|part| m.cast(part, format)));
            let mut scaled = Scaled { m: Arithmetic(m.0), format };
            let parts = match op {
                Op::Div => scaled.quotient(a, b).into(),
                Op::Abs => vec![scaled.modulus(a)],
                _ => scaled.square_root(a).into(),
            };
            parts.into_iter().map(|part| m.cast(part, to)).collect()
        }
        _ => return Ok(None),
    }))
}
