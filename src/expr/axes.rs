//! Operations on the axes themselves.

use super::{
    Along, Unaimed,
    aim::{ExtentOf, Rearranged, Without},
    remap::Target,
    slice::picked,
};
use crate::{
    ShapeError,
    form::{Affine, Map},
    shape::{
        Axis, AxisSet, Const, HasAxis, InsertAxis, Permutation, Shape,
        rules::{Behead, Same, SwapLast},
    },
};

/// Result axis `k` is operand axis `source(k)`.
#[inline(always)]
fn permuted<X: Target, Z: Shape>(target: X, source: impl Fn(usize) -> usize) -> X::Remapped<Z> {
    let (dims, mut map) = (target.extents(), Map::new(|_| Affine::default()));
    let mut k = 0;
    while k < Z::RANK {
        map = map.with(source(k), |_| Affine::of_loop(k));
        k += 1;
    }
    target.remap(Z::computed(|k| dims[source(k)]), map)
}

/// Choosing, reordering, adding and removing axes. On a mutable view these choose what an
/// assignment writes.
pub trait Transpose: Unaimed {
    /// Aims the next operation at an axis: `n!(1)`, or `n!(-1)` for the last. Reductions take a
    /// tuple of axes too.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let m = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(m.along(n!(1)).take(2).eval(), array![[1, 2], [4, 5]]);
    /// assert_eq!(m.along(n!(-1)).sum().eval(), array![6, 15]);
    /// ```
    #[inline(always)]
    fn along<A: AxisSet<Self::Shape>>(self, _axes: A) -> Along<Self::Target, A> {
        Along::new(self.target())
    }

    /// The transpose: all axes in reverse order.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[1, 2, 3], [4, 5, 6]].t().eval(), array![[1, 4], [2, 5], [3, 6]]);
    /// ```
    #[inline(always)]
    #[doc(alias = "transpose")]
    fn t(self) -> Rearranged<Self, <Self::Shape as Shape>::Reversed> {
        permuted(self.target(), |k| Self::Shape::RANK - 1 - k)
    }

    /// The transpose of each matrix in a batch: the last two axes exchanged.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(Array::<f32, _>::zeros([5, 2, 3]).mt().dims(), [5, 3, 2]);
    /// ```
    #[inline(always)]
    fn mt(self) -> Rearranged<Self, <Self::Shape as SwapLast>::Output>
    where
        Self::Shape: SwapLast,
    {
        let rank = Self::Shape::RANK;
        permuted(self.target(), |k| if rank < 2 || k + 2 < rank { k } else { 2 * rank - 3 - k })
    }

    /// Reorders the axes: the result's axis `i` is the operand's `axes.i`, as in NumPy.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let cube = Array::<f32, _>::zeros([2, 3, 4]);
    /// assert_eq!(cube.permute((n!(1), n!(2), n!(0))).dims(), [3, 4, 2]);
    /// ```
    #[inline(always)]
    #[doc(alias = "permuted_axes")]
    fn permute<P: Permutation<Self::Shape>>(self, _axes: P) -> Rearranged<Self, P::Output> {
        permuted(self.target(), |k| P::AXES[k])
    }

    /// Adds an axis of extent 1, which is the result's `axis`.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![1, 2].insert_axis(n!(1)).eval(), array![[1], [2]]);
    /// ```
    #[inline(always)]
    fn insert_axis<A: Axis>(
        self,
        _axis: A,
    ) -> Rearranged<Self, <Self::Shape as InsertAxis<A>>::With<Const<1>>>
    where
        Self::Shape: InsertAxis<A>,
    {
        with_unit_axis(self.target(), <Self::Shape as InsertAxis<A>>::AT)
    }

    checked! {
        /// Removes an axis. Panics unless its extent is 1.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![[1], [2]].remove_axis(n!(1)).eval(), array![1, 2]);
        /// ```
        fn remove_axis, try_remove_axis[A: Axis](self, _axis: A) -> Rearranged<Self, Without<Self::Shape, A>>
        where [Self::Shape: HasAxis<A>, ExtentOf<Self::Shape, A>: Same<Const<1>>] {
            let (target, axis) = (self.target(), <Self::Shape as HasAxis<A>>::AXIS);
            if target.extents()[axis] != 1 {
                return Err(ShapeError::count("remove_axis", target.extents(), axis, "does not have the extent", 1));
            }
            Ok(picked(target, axis, 0))
        }

        /// The part at a leading index, or the element at a full one. Panics if it lies outside.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 2, 3], [4, 5, 6]];
        /// assert_eq!(m.psi([1]).eval(), array![4, 5, 6]);
        /// assert_eq!((&m * 10).psi([1, 2]).value(), 60);
        /// ```
        fn psi, try_psi[const N: usize](self, index: [usize; N]) -> Rearranged<Self, <Self::Shape as Behead<Const<N>>>::Output>
        where [Self::Shape: Behead<Const<N>>] {
            let target = self.target();
            let dims = target.extents();
            if (0..N).any(|k| index[k] >= dims[k]) {
                return Err(ShapeError::outside("psi", index, dims));
            }
            let map = Map::new(|k| if k < N { Affine::constant(index[k]) } else { Affine::of_loop(k - N) });
            Ok(target.remap(Shape::computed(|k| dims[N + k]), map))
        }
    }
}

impl<X: Unaimed> Transpose for X {}

#[inline(always)]
pub(super) fn with_unit_axis<X: Target, Z: Shape>(target: X, at: usize) -> X::Remapped<Z> {
    let dims = target.extents();
    let shape = Z::computed(|k| if k == at { 1 } else { dims[k - usize::from(k > at)] });
    target.remap(shape, Map::new(|k| Affine::of_loop(k + usize::from(k >= at))))
}
