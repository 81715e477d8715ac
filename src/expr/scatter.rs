//! Writing at positions that come from data.

use super::{
    Expr, IntoExpr, Reduce, Within,
    aim::{Resized, resized},
};
use crate::{
    Array, ShapeError, View,
    array::{Fixed, Inline, ViewMut, for_kinds, indices},
    element::Element,
    eval,
    shape::{Extent, First, HasAxis, OrPanic, Shape},
};

fn scatter<T: Element, S: HasAxis<First>, E: Extent, Y: Within<Resized<S, First, E>, Item = T>>(
    mut out: ViewMut<'_, T, S>,
    positions: &[usize],
    source: Y,
) -> Result<(), ShapeError> {
    let dims = out.dims();
    if let Some(furthest) = View::from(positions).max().filter(|&furthest| furthest >= dims[0]) {
        return Err(ShapeError::count("scatter", dims, 0, "has no position", furthest as i128));
    }
    let shape: Resized<S, First, E> = resized(dims.as_ref(), 0, positions.len());
    let write = |values: &[T]| {
        if let Some(slots) = out.view_mut().into_slice() {
            return eval::scatter(values, positions, slots.len() / dims[0].max(1), slots);
        }
        let mut next = indices(shape);
        for &value in values {
            let mut index = next();
            index[0] = positions[index[0]];
            out[index] = value;
        }
    };
    Expr { node: source.within("scatter", shape)?, shape }.with_elements(Y::PARALLEL, write)
}

macro_rules! scatters {
    ([$($life:tt)*] $kind:ident, $bound:ident) => {
        impl<$($life)* T: Element, S: $bound + HasAxis<First>> $kind<$($life)* T, S> {
            /// Assigns `source` to these positions of the first axis: NumPy's `y[positions] = x`,
            /// and the reverse of [`gather`](super::Gather::gather). A scalar or a lower rank is
            /// repeated, and a position named twice gets the later value. For another axis,
            /// `permute` a mutable view.
            ///
            /// ```
            /// # use psiray::prelude::*;
            /// let mut y = array![0, 0, 0, 0];
            /// y.scatter(&array![3, 1], &array![7, 8]);
            /// assert_eq!(y, array![0, 8, 0, 7]);
            /// ```
            ///
            /// # Panics
            /// If a position lies outside or the shapes do not line up, before anything is written.
            #[doc(alias = "put")]
            #[track_caller]
            pub fn scatter<E: Extent>(
                &mut self,
                positions: impl IntoExpr<Elem = usize, Shape = (E,)>,
                source: impl Within<Resized<S, First, E>, Item = T>,
            ) {
                self.try_scatter(positions, source).or_panic();
            }

            /// [`scatter`](Self::scatter), with an error in place of the panic.
            pub fn try_scatter<E: Extent>(
                &mut self,
                positions: impl IntoExpr<Elem = usize, Shape = (E,)>,
                source: impl Within<Resized<S, First, E>, Item = T>,
            ) -> Result<(), ShapeError> {
                positions.lazy().with_elements(false, |positions| scatter::<_, _, E, _>(self.view_mut(), positions, source))?
            }
        }
    };
}
for_kinds!(scatters: writable);
