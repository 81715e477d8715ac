//! Dimension lifting: splitting an axis in two, to map it onto one level of a machine.

use super::{
    AimedExpr, Expr, Padding,
    aim::{ExtentOf, RankOf, Resized, divided},
    join::Framed,
    padding,
    remap::Remapped,
};
use crate::{
    ShapeError,
    element::Number,
    form::{Affine, Map},
    shape::{After, Count, HasAxis, InsertAxis, Lifting, Shape, checked_size, rules::Stepped},
};

type Own<X> = ExtentOf<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis>;
type Next<X> = After<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis>;
type Quotient<X, K> = <Own<X> as Stepped<<K as Count>::Size>>::Output;
type Outer<X, Parts> = Resized<<X as AimedExpr>::Shape, <X as AimedExpr>::Axis, Parts>;
type Split<X, Parts, Len> = <Outer<X, Parts> as InsertAxis<Next<X>>>::With<Len>;
type Lifted<X, Z> = Expr<
    Remapped<
        Framed<<X as AimedExpr>::Node, RankOf<<X as AimedExpr>::Shape>>,
        RankOf<Z>,
        RankOf<<X as AimedExpr>::Shape>,
    >,
    Z,
>;

#[inline(always)]
fn lifted<X: AimedExpr<Elem: Number>, Z: Shape>(
    operation: &str,
    operand: X,
    count: i128,
    rule: fn(usize, usize) -> Lifting,
) -> Result<Lifted<X, Z>, ShapeError> {
    let (operand, axis) = operand.aimed();
    let dims = operand.dims();
    let Some(lifting) =
        usize::try_from(count).ok().filter(|&count| count > 0).map(|count| rule(dims[axis], count))
    else {
        return Err(ShapeError::count(operation, dims, axis, "cannot be split by", count));
    };
    let shape: Z = divided(dims.as_ref(), axis, [lifting.parts(), lifting.part_len()]);
    checked_size(operation, shape.dims())?;
    let map = Map::new(|k| Affine::of_loop(k + usize::from(k > axis)));
    let map = map.with(axis, |part| part * lifting.part_len() as isize + Affine::of_loop(axis + 1));
    Ok(Expr {
        node: Remapped {
            node: padding::Value(Number::NOUGHT).padded(operand.node, axis, dims[axis], 0),
            map,
        },
        shape,
    })
}

/// Splits the first axis, or the one given to `along`, in two, by the rule of [`Lifting`]. The
/// remainder is filled with zeros, which change no sum or product of operands lifted alike.
///
/// The evaluator lifts by the same rule when it shares work among threads and cuts tiles, so these
/// are for deriving a loop nest by hand: a [`Machine`](crate::Machine) has the numbers to use.
pub trait Lift: AimedExpr<Elem: Number> {
    checked! {
        /// Turns an extent `n` into `parts × ⌈n / parts⌉`. Panics if `parts` is less than 1.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![1, 2, 3, 4, 5].lift(2).eval(), array![[1, 2, 3], [4, 5, 0]]);
        /// ```
        fn lift, try_lift[K: Count](self, parts: K) -> Lifted<Self, Split<Self, K::Size, Quotient<Self, K>>>
        where [Self::Shape: HasAxis<Self::Axis, Extent: Stepped<K::Size>>, Outer<Self, K::Size>: InsertAxis<Next<Self>>] {
            lifted("lift", self, parts.count(), Lifting::into_parts)
        }

        /// Turns an extent `n` into `⌈n / len⌉ × len`. Panics if `len` is less than 1.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![1, 2, 3, 4, 5].lift_by(2).eval(), array![[1, 2], [3, 4], [5, 0]]);
        /// ```
        fn lift_by, try_lift_by[K: Count](self, len: K) -> Lifted<Self, Split<Self, Quotient<Self, K>, K::Size>>
        where [Self::Shape: HasAxis<Self::Axis, Extent: Stepped<K::Size>>, Outer<Self, Quotient<Self, K>>: InsertAxis<Next<Self>>] {
            lifted("lift_by", self, len.count(), Lifting::by_length)
        }
    }
}

impl<X: AimedExpr<Elem: Number>> Lift for X {}
