//! The least and the greatest result of an operation on integers.

use super::{Primitive, Type};

/// Both ends are included.
pub(crate) type Bounds = (i128, i128);

pub(crate) fn of_type(kind: Type) -> Option<Bounds> {
    let [least, greatest] = kind.extremes().map(|end| kind.integer(end));
    (!kind.is_float() && least < greatest).then_some((least, greatest))
}

pub(crate) fn fits((least, greatest): Bounds, kind: Type) -> bool {
    let (low, high) = of_type(kind).unwrap_or((0, i128::MAX));
    !kind.is_float() && low <= least && greatest <= high
}

pub(crate) fn hull(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}

/// For a function that only rises or only falls with each operand.
fn corners(a: Bounds, b: Bounds, f: impl Fn(i128, i128) -> Option<i128>) -> Option<Bounds> {
    let values = [f(a.0, b.0)?, f(a.0, b.1)?, f(a.1, b.0)?, f(a.1, b.1)?];
    values.into_iter().map(|value| (value, value)).reduce(hull)
}

/// Of `start` plus anything from one to `count` terms.
pub(crate) fn sum(start: Bounds, term: Bounds, count: usize) -> Option<Bounds> {
    corners(start, corners(term, (1, count as i128), i128::checked_mul)?, i128::checked_add)
}

/// Of the exact result, before it is wrapped.
pub(crate) fn operation(primitive: Primitive, a: Bounds, b: Bounds) -> Option<Bounds> {
    use Primitive::*;
    let both = hull(a, b);
    Some(match primitive {
        Add => corners(a, b, i128::checked_add)?,
        Sub => corners(a, b, i128::checked_sub)?,
        Mul => corners(a, b, i128::checked_mul)?,
        Neg => corners((0, 0), a, i128::checked_sub)?,
        Convert => a,
        ShiftLeft => corners(a, b, |a, b| a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?))?,
        ShiftRight => corners(a, b, |a, b| Some(a >> b.clamp(0, 127)))?,
        Div if b.0 > 0 || b.1 < 0 => corners(a, b, i128::checked_div)?,
        Div => hull((0, 0), corners(a, (if b.0 < 0 { -1 } else { 1 }, 1), i128::checked_mul)?),
        Rem if b.0 > 0 || b.1 < 0 => {
            let most = if b.0 > 0 { b.1 - 1 } else { -(b.0 + 1) };
            (a.0.clamp(-most, 0), a.1.clamp(0, most))
        }
        Rem => hull((0, 0), a),
        And if a.0 >= 0 || b.0 >= 0 => {
            (0, [a, b].iter().filter(|bounds| bounds.0 >= 0).map(|bounds| bounds.1).min()?)
        }
        And | Or | Xor => of_type(Type::holding(both.0, both.1))?,
        Less => ((a.1 < b.0).into(), (a.0 < b.1).into()),
        Equal => ((both.0 == both.1).into(), (a.0 <= b.1 && b.0 <= a.1).into()),
        _ => return None,
    })
}
