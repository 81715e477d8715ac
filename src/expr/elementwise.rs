//! Scalar operations on every element, fused into whatever loop reads them.

use core::marker::PhantomData;

use num_traits::One;

use super::{
    Aligns, Argument, Constant, Expr, IntoExpr, Node, Rhs, Within, align::common, operand::Span,
};
use crate::{
    ShapeError,
    element::{
        Analytic, Binary, CastTo, Element, Float, Real, RoundTo, Unary,
        ops::{self, Closure},
    },
    form::{Affine, OneOperand, Zip},
    shape::{Rank, Shape, rules::Align},
};

impl<Operation: Binary<A::Elem, B::Elem>, A: Node, B: Node> Node for Zip<Operation, A, B> {
    type Elem = Operation::Output;
    type Form<L: Rank> = Zip<Operation, A::Form<L>, B::Form<L>>;

    #[inline(always)]
    fn psi<L: Rank>(self, index: &[Affine<L>]) -> Self::Form<L> {
        Zip { operation: self.operation, left: self.left.psi(index), right: self.right.psi(index) }
    }
}

/// A unary operation on the tree `N`.
pub type Mapped<Operation, N> = Zip<OneOperand<Operation>, N, Constant<()>>;

#[inline(always)]
pub(crate) fn mapped<Operation, N>(operation: Operation, node: N) -> Mapped<Operation, N> {
    Zip { operation: OneOperand(operation), left: node, right: Constant(()) }
}

/// A unary operation on the operand `X`.
pub type Applied<X, Operation> =
    Expr<Mapped<Operation, <X as IntoExpr>::Node>, <X as IntoExpr>::Shape>;
/// A binary operation on the operand `X`, and `Y`.
pub type Zipped<X, Operation, Y> =
    Expr<Zip<Operation, <X as Aligns<Y>>::Left, <X as Aligns<Y>>::Right>, <X as Aligns<Y>>::Joint>;
type Beside<X, Y> = <Y as Within<<X as IntoExpr>::Shape>>::Spread;
type Wider<S, Y> = <S as Align<<Y as Argument>::Span>>::Output;
type Widest<X, Yes, No> = Wider<Wider<<X as IntoExpr>::Shape, Yes>, No>;
type Lazily<X> = Expr<<X as IntoExpr>::Node, <X as IntoExpr>::Shape>;
type Reciprocal<X> = Expr<
    Zip<ops::Over, Constant<<X as IntoExpr>::Elem>, <X as IntoExpr>::Node>,
    <X as IntoExpr>::Shape,
>;
type Hypotenuse<X, Y> = Expr<
    Mapped<ops::Abs, Zip<ops::FromParts, <X as Aligns<Y>>::Left, <X as Aligns<Y>>::Right>>,
    <X as Aligns<Y>>::Joint,
>;
type Chosen<C, Yes, No, S> = Expr<
    Zip<
        ops::Choose,
        <C as Within<S>>::Spread,
        Zip<ops::Pair, <Yes as Within<S>>::Spread, <No as Within<S>>::Spread>,
    >,
    S,
>;
type Clamped<X, Low, High> = Expr<
    Zip<ops::Min, Zip<ops::Max, <X as IntoExpr>::Node, Beside<X, Low>>, Beside<X, High>>,
    <X as IntoExpr>::Shape,
>;

#[inline(always)]
pub(super) fn zipped<X: Aligns<Y>, Operation, Y: Argument>(
    name: &str,
    left: X,
    operation: Operation,
    right: Y,
) -> Result<Zipped<X, Operation, Y>, ShapeError> {
    let (left, right, shape) = left.aligned(name, right)?;
    Ok(Expr { node: Zip { operation, left, right }, shape })
}

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident = $operation:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name(self) -> Applied<Self, ops::$operation> where ops::$operation: Unary<Self::Elem> {
            self.apply(ops::$operation)
        }
    )*};
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident, $try_name:ident = $operation:ident;)*) => {
        checked! {$(
            $(#[$doc])*
            fn $name, $try_name[Y: Rhs<Self::Elem>](self, other: Y) -> Zipped<Self, ops::$operation, Y>
            where [Self: Aligns<Y>, ops::$operation: Binary<Self::Elem, Y::Item>] {
                zipped(stringify!($name), self, ops::$operation, other)
            }
        )*}
    };
}

/// Operations on each element. A second operand may be a scalar or have a lower rank; it lines up
/// with the trailing axes, and unequal extents panic.
///
/// The operators `+ - * / % & | ^ << >>`, `-` and `!` work in the same way.
pub trait Elementwise: IntoExpr {
    /// Applies a closure, which is compiled into the loop. It may be called in any order, and
    /// [`explain`](super::Evaluate::explain) shows it as an opaque call.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![1, 2, 3].map(|x| x % 2 == 1).eval(), array![true, false, true]);
    /// ```
    #[inline(always)]
    #[doc(alias = "mapv")]
    fn map<U: Element, F: Fn(Self::Elem) -> U>(self, function: F) -> Applied<Self, Closure<F>> {
        self.lazy().wrap(|node| mapped(Closure(function), node))
    }

    /// Applies a named operation: one of [`ops`], or a [`Unary`] of your own.
    #[inline(always)]
    fn apply<Operation: Unary<Self::Elem>>(self, operation: Operation) -> Applied<Self, Operation> {
        self.lazy().wrap(|node| mapped(operation, node))
    }

    /// Converts each element as Rust's `as` does.
    ///
    /// ```
    /// # use psiray::prelude::*;
    /// assert_eq!(array![1.9f32, -1.0, 300.0].cast::<u8>().eval(), array![1, 0, 255]);
    /// ```
    #[inline(always)]
    #[doc(alias = "astype")]
    fn cast<U: Element>(self) -> Applied<Self, ops::Cast<U>>
    where
        Self::Elem: CastTo<U>,
    {
        self.apply(ops::Cast(PhantomData))
    }

    /// Converts fixed-point elements to the nearest value of another fixed-point type: ties go to
    /// the even one, and what is out of range saturates. [`cast`](Self::cast) rounds down and wraps.
    ///
    /// ```
    /// # #[cfg(feature = "fixed")] {
    /// # use psiray::prelude::*;
    /// use psiray::fixed::types::{I6F2, I16F16};
    ///
    /// let x = array![0.2, 0.375, 40.0].cast::<I16F16>().eval();
    /// assert_eq!(x.round_to::<I6F2>().cast::<f64>().eval(), array![0.25, 0.5, 31.75]);
    /// assert_eq!(x.cast::<I6F2>().cast::<f64>().eval(), array![0.0, 0.25, -24.0]);
    /// # }
    /// ```
    #[inline(always)]
    #[doc(alias = "quantize", alias = "saturate", alias = "saturating_cast")]
    fn round_to<U: Element>(self) -> Applied<Self, ops::Nearest<U>>
    where
        Self::Elem: RoundTo<U>,
    {
        self.apply(ops::Nearest(PhantomData))
    }

    /// 1 over each float, real or complex.
    #[inline(always)]
    #[doc(alias = "reciprocal")]
    fn recip(self) -> Reciprocal<Self>
    where
        Self::Elem: Analytic + One,
    {
        self.lazy().wrap(|right| Zip { operation: ops::Over, left: Constant(One::one()), right })
    }

    unary! {
        /// The complex conjugate.
        conj = Conj;
        /// `re² + im²`.
        norm_sqr = NormSqr;
        /// The absolute value, which is real for a complex operand.
        abs = Abs;
        /// The phase in radians.
        arg = Arg;
        /// The real part.
        re = Re;
        /// The imaginary part.
        im = Im;
        /// The square root.
        sqrt = Sqrt;
        /// The tangent, for real floats.
        tan = Tan;
        /// The arcsine, from `-π/2` to `π/2`, for real floats.
        #[doc(alias = "arcsin")]
        asin = Asin;
        /// The arccosine, from 0 to `π`, for real floats.
        #[doc(alias = "arccos")]
        acos = Acos;
        /// The arctangent, from `-π/2` to `π/2`, for real floats.
        #[doc(alias = "arctan")]
        atan = Atan;
        /// The hyperbolic sine, for real floats.
        sinh = Sinh;
        /// The hyperbolic cosine, for real floats.
        cosh = Cosh;
        /// `exp(x) - 1`, accurate near 0, for real floats.
        #[doc(alias = "expm1")]
        exp_m1 = Expm1;
        /// `ln(1 + x)`, accurate near 0, for real floats.
        #[doc(alias = "log1p")]
        ln_1p = Log1p;
        /// Each float rounded down.
        floor = Floor;
        /// Each float rounded up.
        ceil = Ceil;
        /// Each float rounded to the nearest whole number. Ties go to the even one, as in NumPy
        /// and unlike [`f64::round`].
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let x = array![-0.7, 1.5, 2.5];
        /// assert_eq!(x.round().eval(), array![-1.0, 2.0, 2.0]);
        /// assert_eq!((x.ceil() - x.floor()).eval(), array![1.0, 1.0, 1.0]);
        /// ```
        #[doc(alias = "rint", alias = "round_ties_even")]
        round = Round;
        /// -1, 0 or 1, or NaN for NaN. Zero gives zero, as in NumPy and unlike [`f64::signum`].
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![-2.5, 0.0, 7.0].signum().eval(), array![-1.0, 0.0, 1.0]);
        /// ```
        #[doc(alias = "sign")]
        signum = Signum;
        /// Whether each element, or either of its parts, is NaN.
        #[allow(clippy::wrong_self_convention, reason = "an operand is a reference or a lazy value")]
        is_nan = IsNan;
        /// Whether each element has no part that is infinite or NaN.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let x = array![1.0, f64::INFINITY, f64::NAN];
        /// assert_eq!((x.is_finite().count(), x.is_nan().count()), (1, 1));
        /// ```
        #[allow(clippy::wrong_self_convention, reason = "an operand is a reference or a lazy value")]
        is_finite = IsFinite;
    }

    binary! {
        /// The smaller of each two elements, or NaN if either is.
        minimum, try_minimum = Min;
        /// The larger of each two elements, or NaN if either is.
        maximum, try_maximum = Max;
        /// Whether each element is `==` the other's.
        equal, try_equal = Equal;
        /// Whether each element is `!=` the other's.
        not_equal, try_not_equal = NotEqual;
        /// Whether each element is `<` the other's.
        less, try_less = Less;
        /// Whether each element is `<=` the other's.
        less_equal, try_less_equal = LessEqual;
        /// Whether each element is `>` the other's.
        greater, try_greater = Greater;
        /// Whether each element is `>=` the other's.
        greater_equal, try_greater_equal = GreaterEqual;
        /// The angle in radians, from `-π` to `π`, of each point with this `y` and the other's `x`.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![0.0].atan2(-1.0).eval(), array![std::f64::consts::PI]);
        /// ```
        #[doc(alias = "arctan2")]
        atan2, try_atan2 = Atan2;
        /// Complex numbers with these real parts, and the other's as imaginary parts.
        complex, try_complex = FromParts;
    }

    checked! {
        /// `√(x² + y²)` of each two floats, which overflows or underflows only if the result does.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![3.0, 0.0].hypot(&array![4.0, -1e300]).eval(), array![5.0, 1e300]);
        /// ```
        fn hypot, try_hypot[Y: Argument<Item = Self::Elem>](self, other: Y) -> Hypotenuse<Self, Y>
        where [Self: Aligns<Y>, Self::Elem: Float] {
            Ok(zipped("hypot", self, ops::FromParts, other)?.wrap(|points| mapped(ops::Abs, points)))
        }

        /// Applies a named binary operation: one of [`ops`], or a [`Binary`] of your own. Its
        /// `try_` form serves the operators too.
        ///
        /// ```
        /// # use psiray::{element::ops::Plus, prelude::*};
        /// let (x, y) = (Array::from(vec![1, 2]), Array::from(vec![1, 2, 3]));
        /// assert_eq!(x.zip_with(Plus, &x).eval(), array![2, 4]);
        /// assert!(x.try_zip_with(Plus, &y).is_err());
        /// ```
        fn zip_with, try_zip_with[Operation, Y: Rhs<Self::Elem>](self, operation: Operation, other: Y) -> Zipped<Self, Operation, Y>
        where [Self: Aligns<Y>, Operation: Binary<Self::Elem, Y::Item>] {
            zipped("zip_with", self, operation, other)
        }

        /// Applies a closure to each two elements.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let (x, y) = (array![3u8, 200], array![4, 100]);
        /// assert_eq!(x.zip_map(&y, u8::saturating_add).eval(), array![7, 255]);
        /// ```
        fn zip_map, try_zip_map[Y: Argument, U: Element, F: Fn(Self::Elem, Y::Item) -> U](self, other: Y, function: F) -> Zipped<Self, Closure<F>, Y>
        where [Self: Aligns<Y>] {
            zipped("zip_map", self, Closure(function), other)
        }

        /// Pairs of elements, for a closure over three or more operands.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let v = array![1.0f32, 2.0];
        /// assert_eq!(v.zip(&v).zip_map(&v, |(a, b), c| a.mul_add(b, c)).eval(), array![2.0, 6.0]);
        /// ```
        fn zip, try_zip[Y: Argument](self, other: Y) -> Zipped<Self, ops::Pair, Y>
        where [Self: Aligns<Y>] {
            zipped("zip", self, ops::Pair, other)
        }

        /// `yes` where this condition holds, else `no`: NumPy's `where`. Both are evaluated.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// let v = array![-1.5, 2.0];
        /// assert_eq!(v.greater(0.0).select(&v, 0.0).eval(), array![0.0, 2.0]);
        /// ```
        #[doc(alias = "where")]
        fn select, try_select[Yes, No](self, yes: Yes, no: No)
            -> Chosen<Lazily<Self>, Yes, No, Widest<Self, Yes, No>>
        where [
            Self: IntoExpr<Elem = bool, Shape: Align<Yes::Span, Output: Align<No::Span>>>,
            Lazily<Self>: Within<Widest<Self, Yes, No>>,
            Yes: Argument + Within<Widest<Self, Yes, No>>,
            No: Argument<Item = Yes::Item> + Within<Widest<Self, Yes, No>>
        ] {
            let (condition, (yes, yes_span), (no, no_span)) = (self.lazy(), yes.parts(), no.parts());
            let wider: Wider<Self::Shape, Yes> = common("select", condition.dims(), yes_span.extents())?;
            let shape = common::<Widest<Self, Yes, No>>("select", wider.dims(), no_span.extents())?;
            let arms = Zip { operation: ops::Pair, left: Yes::spread(yes), right: No::spread(no) };
            Ok(Expr { node: Zip { operation: ops::Choose, left: condition.within("select", shape)?, right: arms }, shape })
        }

        /// Each element raised to `low` and then lowered to `high`. NaN stays NaN.
        ///
        /// ```
        /// # use psiray::prelude::*;
        /// assert_eq!(array![-5, 1, 5].clamp(0, 3).eval(), array![0, 1, 3]);
        /// ```
        #[doc(alias = "clip")]
        fn clamp, try_clamp[Low: Within<Self::Shape, Item = Self::Elem>, High: Within<Self::Shape, Item = Self::Elem>](self, low: Low, high: High)
            -> Clamped<Self, Low, High>
        where [Self::Elem: Real] {
            let Expr { node, shape } = self.lazy();
            let raised = Zip { operation: ops::Max, left: node, right: low.within("clamp", shape)? };
            Ok(Expr { node: Zip { operation: ops::Min, left: raised, right: high.within("clamp", shape)? }, shape })
        }
    }
}

impl<X: IntoExpr> Elementwise for X {}
