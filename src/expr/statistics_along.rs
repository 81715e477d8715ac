//! Means, variances, norms and counts along axes, which stay lazy.

use super::{
    Along, Constant, Expr, IntoExpr, Mapped, Node, Runnable,
    aim::RankOf,
    evaluate::Internal,
    mapped,
    reduce_along::{Folded, Over, Reduced, reduced},
    remap::Reused,
    statistics::{Floated, Size, as_float, floated},
};
use crate::{
    ShapeError,
    element::{Float, Number, Real, Sample, ops},
    form::{self, Affine, ByPart, Map, Norm, Reindex, Zip},
    shape::{AxisSet, Rank, Shape, rules::Agree},
};

/// The Euclidean norms of the terms that a sum would add.
#[derive(Clone, Copy)]
pub struct Lengths<Sums>(Sums);

impl<N: Node<Elem: Number<Part: Float>>, Kept: Rank, All: Rank> Node
    for Lengths<Reduced<ops::Plus, N, Kept, All>>
{
    type Elem = <N::Elem as Number>::Part;
    type Form<L: Rank> = Reindex<L, Norm<N::Form<All>, Kept>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        let Reindex::<L, form::Reduce<_, _, Kept>> { map, form } = self.0.psi(index);
        Reindex { map, form: Norm(form) }
    }
}

type Rest<S, A> = <A as AxisSet<S>>::Without;
type Spread<N, S, A> = Reused<N, RankOf<S>, RankOf<Rest<S, A>>>;
type Part<N> = <<N as Node>::Elem as Number>::Part;
type Averaged<N, S, A> = Zip<ByPart<ops::Over>, Over<ops::Plus, N, S, A>, Constant<Part<N>>>;
type Centered<N, S, A> = Zip<ops::Minus, N, Spread<Averaged<N, S, A>, S, A>>;
type Varied<N, S, A> = Averaged<Mapped<ops::NormSqr, Centered<N, S, A>>, S, A>;

type ShapeOf<X> = <X as Runnable>::Shape;
type Floats<X> = Floated<<X as Runnable>::Node>;
type Sizes<X> = Mapped<ops::Abs, Floats<X>>;
type Results<X, A, N> = <X as Runnable>::Then<N, Rest<ShapeOf<X>, A>>;
type Variances<X, A> = Results<X, A, Varied<Floats<X>, ShapeOf<X>, A>>;
type Deviations<X, A> = Results<X, A, Mapped<ops::Sqrt, Varied<Floats<X>, ShapeOf<X>, A>>>;
type Largest<X, A> = Zip<ops::Max, Over<ops::Max, Sizes<X>, ShapeOf<X>, A>, Constant<Size<X>>>;
type Means<X, A> = Results<X, A, Averaged<Floats<X>, ShapeOf<X>, A>>;
type Residuals<X, A> = <X as Runnable>::Then<Centered<Floats<X>, ShapeOf<X>, A>, ShapeOf<X>>;
type Euclidean<X, A> = Results<X, A, Lengths<Over<ops::Plus, Floats<X>, ShapeOf<X>, A>>>;

/// The axes of `S` that are in `A`, or those that are not.
#[inline(always)]
fn axes<S: Shape, A: AxisSet<S>>(chosen: bool) -> impl Iterator<Item = usize> {
    (0..S::RANK).filter(move |axis| (A::MASK >> axis & 1 == 1) == chosen)
}

/// How many elements each result is made of.
#[inline(always)]
fn terms<S: Shape, A: AxisSet<S>>(shape: S) -> usize {
    axes::<S, A>(true).map(|axis| shape.dims()[axis]).product()
}

#[inline(always)]
fn spread<N, S: Shape, A: AxisSet<S>>(node: N) -> Spread<N, S, A> {
    let mut kept = axes::<S, A>(false);
    Reused { node, map: Map::new(|_| kept.next().map(Affine::of_loop).unwrap_or_default()) }
}

#[inline(always)]
fn averaged<N: Node<Elem: Number<Part: Float>>, S: Shape, A: AxisSet<S>>(
    operand: Expr<N, S>,
    correction: usize,
) -> Expr<Averaged<N, S, A>, A::Without> {
    let right = Constant(as_float(terms::<S, A>(operand.shape) - correction));
    reduced::<_, _, _, A>(ops::Plus, operand).wrap(|left| Zip {
        operation: ByPart(ops::Over),
        left,
        right,
    })
}

#[inline(always)]
fn centered<N: Node<Elem: Number<Part: Float>> + Clone, S: Shape, A: AxisSet<S>>(
    operand: Expr<N, S>,
) -> Expr<Centered<N, S, A>, S> {
    let right = spread::<_, S, A>(averaged::<_, _, A>(operand.clone(), 0).node);
    operand.wrap(|left| Zip { operation: ops::Minus, left, right })
}

impl<N: Node, S: Shape, A: AxisSet<S>> Along<Expr<N, S>, A> {
    checked! {
        /// Repeats `results`, which lack these axes, along them, to this operand's shape. It does
        /// the job of NumPy's `keepdims`, and computes each result once. Panics unless the other
        /// extents are equal.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1.0, 3.0], [2.0, 6.0]];
        /// let rows = m.along(n!(1));
        /// assert_eq!((&m - rows.spread(rows.mean())).eval(), array![[-1.0, 1.0], [-2.0, 2.0]]);
        /// assert_eq!((&m / rows.spread(rows.sum())).eval(), array![[0.25, 0.75], [0.25, 0.75]]);
        /// ```
        pub fn spread, try_spread[Y: IntoExpr](self, results: Y) -> Expr<Spread<Y::Node, S, A>, S>
        where [A::Without: Agree<Y::Shape>] {
            let (shape, results) = (self.target.shape, results.lazy());
            if !axes::<S, A>(false).map(|axis| shape.dims()[axis]).eq(results.dims().as_ref().iter().copied()) {
                return Err(ShapeError::pair("spread", shape.dims(), results.dims(), "differ on the axes that stay"));
            }
            Ok(Expr { node: spread::<_, S, A>(results.node), shape })
        }
    }
}

/// See [`Statistics`](super::Statistics) for the types of the results.
impl<X: Runnable<Elem: Sample>, A: AxisSet<X::Shape>> Along<X, A> {
    #[inline(always)]
    fn floats(self) -> Expr<Floats<X>, X::Shape> {
        floated(self.target.expression())
    }

    /// The operand, if each result has more than `correction` terms.
    #[inline(always)]
    fn more_than(
        self,
        operation: &str,
        correction: usize,
    ) -> Result<Expr<Floats<X>, X::Shape>, ShapeError> {
        let operand = floated(self.filled(operation)?);
        let (dims, terms) = (operand.dims(), terms::<_, A>(operand.shape));
        if terms <= correction {
            let problem = format_args!(
                "shape {dims:?} gives each result {terms} elements, too few for the correction {correction}"
            );
            return Err(ShapeError::new(operation, problem));
        }
        Ok(operand)
    }

    #[inline(always)]
    #[allow(clippy::type_complexity, reason = "the node")]
    fn varied(
        self,
        operation: &str,
        correction: usize,
    ) -> Result<Expr<Varied<Floats<X>, X::Shape, A>, A::Without>, ShapeError>
    where
        X::Node: Clone,
    {
        let residuals = centered::<_, _, A>(self.more_than(operation, correction)?);
        Ok(averaged::<_, _, A>(residuals.wrap(|node| mapped(ops::NormSqr, node)), correction))
    }

    checked! {
        /// The means. Panics if the axis is empty.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1.0, 3.0], [2.0, 6.0]];
        /// assert_eq!(m.along(n!(1)).mean().eval(), array![2.0, 4.0]);
        /// assert_eq!((&m - m.along(n!(0)).mean()).eval(), array![[-0.5, -1.5], [0.5, 1.5]]);
        /// ```
        pub fn mean, try_mean[](self) -> Means<X, A> where [] {
            Ok(X::followed_by(averaged::<_, _, A>(self.more_than("mean", 0)?, 0), Internal(())))
        }

        /// The mean squared distances from the means. Panics if the axis is empty.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![[1, 3], [2, 6]].along(n!(1)).variance().eval(), array![1.0, 4.0]);
        /// ```
        pub fn variance, try_variance[](self) -> Variances<X, A> where [X::Node: Clone] {
            self.try_corrected_variance(0)
        }

        /// The variances with the divisor `n - correction`: NumPy's `ddof`. Panics unless each
        /// has more than `correction` elements.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let m = array![[1, 3], [2, 6]];
        /// assert_eq!(m.along(n!(1)).corrected_variance(1).eval(), array![2.0, 8.0]);
        /// ```
        pub fn corrected_variance, try_corrected_variance[](self, correction: usize) -> Variances<X, A> where [X::Node: Clone] {
            Ok(X::followed_by(self.varied("variance", correction)?, Internal(())))
        }

        /// The standard deviations. Panics if the axis is empty.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![[1, 3], [2, 6]].along(n!(1)).std_dev().eval(), array![1.0, 2.0]);
        /// ```
        pub fn std_dev, try_std_dev[](self) -> Deviations<X, A> where [X::Node: Clone] {
            self.try_corrected_std_dev(0)
        }

        /// The roots of [`corrected_variance`](Self::corrected_variance).
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![[1, 3, 5]].along(n!(1)).corrected_std_dev(1).eval(), array![2.0]);
        /// ```
        pub fn corrected_std_dev, try_corrected_std_dev[](self, correction: usize) -> Deviations<X, A> where [X::Node: Clone] {
            Ok(X::followed_by(self.varied("std_dev", correction)?.wrap(|node| mapped(ops::Sqrt, node)), Internal(())))
        }
    }

    /// Each element less its mean along these axes, which stay.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// let m = array![[1, 3], [2, 6]];
    /// assert_eq!(m.along(n!(1)).centered().eval(), array![[-1.0, 1.0], [-2.0, 2.0]]);
    /// ```
    #[inline(always)]
    pub fn centered(self) -> Residuals<X, A>
    where
        X::Node: Clone,
    {
        X::followed_by(centered::<_, _, A>(self.floats()), Internal(()))
    }

    /// The sums of absolute values.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[3, -4], [0, 1]].along(n!(1)).norm_l1().eval(), array![7.0, 1.0]);
    /// ```
    #[inline(always)]
    pub fn norm_l1(self) -> Folded<X, A, ops::Plus, Sizes<X>> {
        Self::folded(ops::Plus, self.floats().wrap(|node| mapped(ops::Abs, node)))
    }

    /// The roots of the sums of squares, which overflow or underflow only if they must.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[3, -4], [0, 1]].along(n!(1)).norm_l2().eval(), array![5.0, 1.0]);
    /// ```
    #[inline(always)]
    pub fn norm_l2(self) -> Euclidean<X, A> {
        X::followed_by(reduced::<_, _, _, A>(ops::Plus, self.floats()).wrap(Lengths), Internal(()))
    }

    /// The largest absolute values, which are 0 for an empty axis.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[3, -4], [0, 1]].along(n!(1)).norm_max().eval(), array![4.0, 1.0]);
    /// ```
    #[inline(always)]
    pub fn norm_max(self) -> Results<X, A, Largest<X, A>> {
        let largest =
            reduced::<_, _, _, A>(ops::Max, self.floats().wrap(|node| mapped(ops::Abs, node)));
        let right = Constant(Real::ZERO);
        X::followed_by(largest.wrap(|left| Zip { operation: ops::Max, left, right }), Internal(()))
    }
}

impl<X: Runnable<Elem = bool>, A: AxisSet<X::Shape>> Along<X, A> {
    /// How many elements are true.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![[3, 8], [7, 9]].greater(5).along(n!(1)).count().eval(), array![1, 2]);
    /// ```
    #[inline(always)]
    pub fn count(self) -> Folded<X, A, ops::Plus, Mapped<ops::Cast<usize>, X::Node>> {
        self.sum_as()
    }
}
