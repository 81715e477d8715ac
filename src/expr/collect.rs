//! New arrays whose first extent depends on data: on a mask, or on the length of a list. They
//! cannot be lazy.

use alloc::vec::Vec;

use super::{Expr, IntoExpr, Node, Statistics, aim::RankOf};
use crate::{
    Array, ShapeError, View,
    element::{Element, ops::Pair},
    eval::{
        self,
        few::{FEW, is_cheap},
    },
    form::Zip,
    shape::{First, HasAxis, InsertAxis, OrPanic, Shape, rules::Agree},
};

fn kept<T: Element>(values: &[T], mask: &[bool]) -> Array<T, (usize,)> {
    let Some(&filler) = values.first() else { return Vec::new().into() };
    let mut kept = Array::from_elem(View::from(mask).count(), filler);
    let (slots, mut next) = (kept.as_mut_slice(), 0);
    // Writing every value, and moving on only from those kept, leaves no branch to mispredict.
    for (&value, &keep) in values.iter().zip(mask) {
        let Some(slot) = slots.get_mut(next) else { break };
        *slot = value;
        next += usize::from(keep);
    }
    kept
}

/// Selection by an array of `bool`.
pub trait Masked: IntoExpr {
    checked! {
        /// The elements where `mask` is true, in row-major order: NumPy's `x[mask]`. Every element
        /// is evaluated, at once. Panics unless the shapes are equal.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[3, 1], [4, 1]];
        /// assert_eq!(m.masked(m.greater(2)), array![3, 4]);
        /// ```
        #[doc(alias = "filter", alias = "extract", alias = "compress")]
        fn masked, try_masked[M: IntoExpr<Elem = bool>](self, mask: M) -> Array<Self::Elem, (usize,)>
        where [Self::Shape: Agree<M::Shape>] {
            let (values, mask) = (self.lazy(), mask.lazy());
            if values.dims().as_ref() != mask.dims().as_ref() {
                return Err(ShapeError::mismatch("masked", values.dims(), mask.dims()));
            }
            type FormOf<N, X> = <N as Node>::Form<RankOf<<X as IntoExpr>::Shape>>;
            if const { is_cheap::<FormOf<Self::Node, Self>>() && is_cheap::<FormOf<M::Node, Self>>() } && values.len() <= FEW {
                let (dims, pairs) = (values.dims(), Zip { operation: Pair, left: values.node, right: mask.node });
                return Ok(eval::few::kept(pairs.form::<RankOf<Self::Shape>>(), dims.as_ref()).into());
            }
            mask.with_elements(false, |mask| values.with_elements(false, |values| kept(values, mask)))?
        }
    }
}

impl<X: IntoExpr> Masked for X {}

/// The parts' elements, one part after another. With `new_axis` each part is one position of the
/// result's first axis; without, the parts' own first axes add up to it.
fn joined<X: IntoExpr, Z: Shape>(
    operation: &str,
    parts: impl IntoIterator<Item = X>,
    new_axis: bool,
) -> Result<Array<X::Elem, Z>, ShapeError> {
    let parts: Vec<_> = parts.into_iter().map(X::lazy).collect();
    let Some(first) = parts.first().map(Expr::dims) else {
        return Err(ShapeError::new(operation, format_args!("the list of operands is empty")));
    };
    let summed = usize::from(!new_axis);
    let (cell, mut rows) = (&first.as_ref()[summed..], 0usize);
    for dims in parts.iter().map(Expr::dims) {
        if dims.as_ref()[summed..] != *cell {
            return Err(ShapeError::mismatch(operation, first, dims));
        }
        rows = rows.saturating_add(if new_axis { 1 } else { dims[0] });
    }
    let shape = Z::computed(|axis| if axis == 0 { rows } else { cell[axis - 1] });
    eval::concatenated(
        operation,
        parts.into_iter().map(|part| (part.node.form(), part.shape)),
        shape,
    )
}

impl<T: Element, Z: Shape> Array<T, Z> {
    /// A list of operands, side by side on a new first axis. For two of them, the method
    /// [`stack`](super::Join::stack) is lazy.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let frames = vec![array![1, 2], array![3, 4]];
    /// let m: Array<i32, shape![_, 2]> = Array::stack(&frames);
    /// assert_eq!(m, array![[1, 2], [3, 4]]);
    /// ```
    ///
    /// # Panics
    /// If the list is empty, or the shapes differ.
    #[track_caller]
    pub fn stack<X>(parts: impl IntoIterator<Item = X>) -> Self
    where
        X: IntoExpr<Elem = T, Shape: InsertAxis<First, With<usize> = Z>>,
    {
        Self::try_stack(parts).or_panic()
    }

    /// [`stack`](Self::stack), with an error in place of the panic.
    pub fn try_stack<X>(parts: impl IntoIterator<Item = X>) -> Result<Self, ShapeError>
    where
        X: IntoExpr<Elem = T, Shape: InsertAxis<First, With<usize> = Z>>,
    {
        joined("stack", parts, true)
    }

    /// A list of operands, one after another on their first axis. For two of them,
    /// [`cat`](super::Join::cat) is lazy.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let v = array![1, 2, 3];
    /// assert_eq!(Array::concat((1..=3).map(|k| v.take(k))), array![1, 1, 2, 1, 2, 3]);
    /// ```
    ///
    /// # Panics
    /// If the list is empty, or the other extents differ.
    #[track_caller]
    pub fn concat<X>(parts: impl IntoIterator<Item = X>) -> Self
    where
        X: IntoExpr<Elem = T, Shape: HasAxis<First, With<usize> = Z>>,
    {
        Self::try_concat(parts).or_panic()
    }

    /// [`concat`](Self::concat), with an error in place of the panic.
    pub fn try_concat<X>(parts: impl IntoIterator<Item = X>) -> Result<Self, ShapeError>
    where
        X: IntoExpr<Elem = T, Shape: HasAxis<First, With<usize> = Z>>,
    {
        joined("concat", parts, false)
    }
}
