//! What each operation does to extents and shapes. These traits appear in the bounds of methods and
//! in compile errors; code that is generic over shapes can repeat a method's bounds.

use core::ops::{Add, BitOr, Div, Mul, Sub};

use typenum::{Diff, Eq, IsEqual, Min, Minimum, NonZero, Prod, Quot, Sum, True, U1};

use super::{
    Const, Constant, Extent, First, HasAxis, InsertAxis, Last, Numeral, Shape, Spelled,
    tuple::for_ranks,
};
pub use super::{
    lists::Listed,
    products::{KhatriRao, Kron, MatMul, SwapLast},
};

/// Two extents that must be equal. The result is a constant if either is.
#[diagnostic::on_unimplemented(
    message = "extents `{Self}` and `{Other}` differ",
    label = "these must be equal"
)]
pub trait Same<Other> {
    /// The common extent.
    type Output: Extent;
}

#[diagnostic::do_not_recommend]
impl<Other: Extent> Same<Other> for usize {
    type Output = Other;
}
#[diagnostic::do_not_recommend]
impl<C: Constant + Extent> Same<usize> for C {
    type Output = C;
}
#[diagnostic::do_not_recommend]
impl<C: Constant + Extent> Same<C> for C {
    type Output = C;
}

/// Asks for the number of `C` only once the count is known. Were a const parameter ruled out
/// sooner, the compiler would infer a run-time count and report that, in place of the rule.
#[doc(hidden)]
pub trait Meets<C> {
    type Other;
}

impl<By: Numeral, C: Numeral> Meets<C> for By {
    type Other = C::Number;
}

macro_rules! extent_rules {
    ($($(#[$doc:meta])* $name:ident, $message:literal, $otherwise:ty, |$n:ident, $k:ident| $result:ty, [$($bounds:tt)*];)*) => {$(
        $(#[$doc])*
        #[diagnostic::on_unimplemented(
            message = $message,
            note = "a const parameter takes no arithmetic: give the count at run time, and then `with_shape` for a constant extent"
        )]
        pub trait $name<By> {
            /// The resulting extent: a constant if what it depends on is, and the types can hold it.
            type Output: Extent;
        }

        #[diagnostic::do_not_recommend]
        impl<By: Extent> $name<By> for usize {
            type Output = $otherwise;
        }
        #[diagnostic::do_not_recommend]
        impl<C: Constant> $name<usize> for C {
            type Output = usize;
        }
        #[diagnostic::do_not_recommend]
        impl<C, By, $n, $k> $name<By> for C
        where
            C: Constant,
            By: Numeral<Number = $k> + Meets<C, Other = $n>,
            $($bounds)*,
            $result: Spelled,
        {
            type Output = <$result as Spelled>::Extent;
        }
    )*};
}

extent_rules! {
    /// `k`, for `k ≤ n`.
    Taken, "cannot take `{By}` from an extent of `{Self}`", By, |N, K| K, [N: Sub<K>];
    /// `n - k`, for `k ≤ n`.
    Dropped, "cannot drop `{By}` from an extent of `{Self}`", usize, |N, K| Diff<N, K>, [N: Sub<K>];
    /// `⌈n / k⌉`, for `k ≥ 1`.
    Stepped, "cannot step by `{By}` through an extent of `{Self}`", usize,
        |N, K| Quot<Sum<N, Diff<K, U1>>, K>, [K: Sub<U1>, N: Add<Diff<K, U1>, Output: Div<K>>];
    /// `n - k + 1`, for `1 ≤ k ≤ n`.
    Windowed, "a window of `{By}` does not fit an extent of `{Self}`", usize,
        |N, K| Sum<Diff<N, K>, U1>, [K: NonZero, N: Sub<K, Output: Add<U1>>];
    /// `n + k - 1`, for `k ≥ 1`.
    Overlapped, "cannot slide a kernel of `{By}` over an extent of `{Self}`", usize,
        |N, K| Sum<N, Diff<K, U1>>, [K: Sub<U1>, N: Add<Diff<K, U1>>];
    /// `n + k`.
    ExtentSum, "cannot add the extents `{Self}` and `{By}`", usize, |N, K| Sum<N, K>, [N: Add<K>];
    /// `n × k`.
    ExtentProduct, "cannot multiply the extents `{Self}` and `{By}`", usize, |N, K| Prod<N, K>, [N: Mul<K>];
    /// The smaller of `n` and `k`.
    Shorter, "cannot compare the extents `{Self}` and `{By}`", usize, |N, K| Minimum<N, K>, [N: Min<K>];
}

/// The shape of a scalar operand, which suits every other shape.
#[derive(Clone, Copy, Debug)]
pub struct Uniform;

/// An operand of the result's rank: each element is read once.
#[derive(Clone, Copy, Debug)]
pub struct Whole;

/// An operand of lower rank than the result: each element is read many times.
#[derive(Clone, Copy, Debug)]
pub struct Spread;

/// Shapes that line up at their trailing axes, as the operands of `+` do.
#[diagnostic::on_unimplemented(
    message = "shapes `{Self}` and `{Other}` do not match",
    label = "trailing extents must be equal",
    note = "an extent of 1 stretches only through `broadcast`"
)]
pub trait Align<Other> {
    /// The higher-ranked shape, with every constant of both.
    type Output: Shape;
    /// [`Whole`] or [`Spread`], for `Self`.
    type Left;
    /// [`Whole`] or [`Spread`], for `Other`.
    type Right;
}

macro_rules! alignments {
    ($([$($generics:tt)*] $this:ty, $other:ty => $output:ty, $left:ty, $right:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Align<$other> for $this {
            type Output = $output;
            type Left = $left;
            type Right = $right;
        }
    )*};
}

alignments! {
    [S: Shape] S, Uniform => S, Whole, Whole;
    [] (), () => (), Whole, Whole;
    [S: HasAxis<Last>] S, () => S, Whole, Spread;
    [Other: HasAxis<Last>] (), Other => Other, Spread, Whole;
}

#[diagnostic::do_not_recommend]
impl<S: HasAxis<Last>, Other: HasAxis<Last>> Align<Other> for S
where
    S::Without: Align<Other::Without, Output: InsertAxis<Last>>,
    S::Extent: Same<Other::Extent>,
{
    type Output = <<S::Without as Align<Other::Without>>::Output as InsertAxis<Last>>::With<
        <S::Extent as Same<Other::Extent>>::Output,
    >;
    type Left = <S::Without as Align<Other::Without>>::Left;
    type Right = <S::Without as Align<Other::Without>>::Right;
}

/// Shapes of equal rank whose extents are equal.
#[diagnostic::on_unimplemented(message = "shapes `{Self}` and `{Other}` differ")]
pub trait Agree<Other> {
    /// The shape with every constant of both.
    type Output: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: Align<Other, Left = Whole, Right = Whole>, Other> Agree<Other> for S {
    type Output = S::Output;
}

/// One shape after another, as in `outer`.
#[diagnostic::on_unimplemented(
    message = "shapes `{Self}` and `{Other}` together have more than 8 axes"
)]
pub trait Concat<Other> {
    /// Both shapes' extents.
    type Output: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: Shape> Concat<()> for S {
    type Output = S;
}

#[diagnostic::do_not_recommend]
impl<S: InsertAxis<Last>, Other: HasAxis<First>> Concat<Other> for S
where
    S::With<Other::Extent>: Concat<Other::Without>,
{
    type Output = <S::With<Other::Extent> as Concat<Other::Without>>::Output;
}

/// What is left of a shape after a leading index of `N` coordinates.
#[diagnostic::on_unimplemented(message = "the shape `{Self}` has fewer axes than the index, `{N}`")]
pub trait Behead<N> {
    /// The trailing extents.
    type Output: Shape;
}

impl<S: Shape> Behead<Const<0>> for S {
    type Output = S;
}

macro_rules! behead {
    (0) => {};
    ($rank:literal $($extent:ident $axis:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<S: HasAxis<First, Without: Behead<Const<{ $rank - 1 }>>>> Behead<Const<$rank>> for S {
            type Output = <S::Without as Behead<Const<{ $rank - 1 }>>>::Output;
        }
    };
}
for_ranks!(behead);

/// A shape as a frame of cells, each of which has its last `N` axes.
#[diagnostic::on_unimplemented(message = "the shape `{Self}` has no cells of rank `{N}`")]
pub trait Split<N> {
    /// The leading extents.
    type Frame: Shape;
    /// The last `N` extents.
    type Cell: Shape;
}

impl<S: Shape> Split<Const<0>> for S {
    type Frame = S;
    type Cell = ();
}

macro_rules! split {
    (0) => {};
    ($rank:literal $($extent:ident $axis:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<S: HasAxis<Last>, Frame: Shape, Cell: InsertAxis<Last>> Split<Const<$rank>> for S
        where
            S::Without: Split<Const<{ $rank - 1 }>, Frame = Frame, Cell = Cell>,
        {
            type Frame = Frame;
            type Cell = Cell::With<S::Extent>;
        }
    };
}
for_ranks!(split);

/// A shape's number of elements.
#[diagnostic::on_unimplemented(
    message = "cannot count the elements of the shape `{Self}` at compile time",
    note = "a const parameter takes no arithmetic: with one, call `runtime_shape()` first"
)]
pub trait Size {
    /// The product of the extents.
    type Output: Extent;
}

impl Size for () {
    type Output = Const<1>;
}

impl<A: Extent> Size for (A,) {
    type Output = A;
}

macro_rules! size {
    ($rank:literal $first:ident $_first:tt $($extent:ident $axis:tt)+) => {
        #[diagnostic::do_not_recommend]
        impl<$first, $($extent),*> Size for ($first, $($extent,)*)
        where
            ($($extent,)*): Size<Output: ExtentProduct<$first>>,
        {
            type Output = <<($($extent,)*) as Size>::Output as ExtentProduct<$first>>::Output;
        }
    };
    ($($low_rank:tt)*) => {};
}
for_ranks!(size);

/// Shapes that may hold the same number of elements.
#[diagnostic::on_unimplemented(
    message = "cannot reshape `{Self}` to `{Target}`",
    label = "the numbers of elements differ"
)]
pub trait SameSize<Target> {}

#[diagnostic::do_not_recommend]
impl<S, Target: Size> SameSize<Target> for S where Target::Output: SizeOf<S> {}

/// A number of elements that `S` may have. One known only at run time asks nothing of `S`, so
/// that a shape with const parameters can be given run-time extents.
pub trait SizeOf<S> {}
impl<S> SizeOf<S> for usize {}
impl<C: Constant, S: Size<Output: Same<C>>> SizeOf<S> for C {}

/// The shape of an inner product: the last axis of one operand meets the first of the other.
#[diagnostic::on_unimplemented(
    message = "no inner product of shapes `{Self}` and `{Other}`",
    label = "the last extent on the left must equal the first on the right"
)]
pub trait Inner<Other> {
    /// The other axes of both.
    type Output: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: HasAxis<Last>, Other: HasAxis<First>> Inner<Other> for S
where
    S::Extent: Same<Other::Extent>,
    S::Without: Concat<Other::Without>,
{
    type Output = <S::Without as Concat<Other::Without>>::Output;
}

/// The shape of `cat`: the extents of axis `A` add up, and the others are equal.
#[diagnostic::on_unimplemented(
    message = "cannot cat shapes `{Self}` and `{Other}` along axis `{A}`",
    label = "the other extents must be equal"
)]
pub trait Cat<Other, A> {
    /// The joined shape.
    type Output: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: HasAxis<A>, Other: HasAxis<A>, A> Cat<Other, A> for S
where
    S::Extent: ExtentSum<Other::Extent>,
    S::Without: Agree<Other::Without, Output: InsertAxis<A>>,
{
    type Output = <<S::Without as Agree<Other::Without>>::Output as InsertAxis<A>>::With<
        <S::Extent as ExtentSum<Other::Extent>>::Output,
    >;
}

/// A shape with all the axes of `Other` put in, from axis `A` on.
#[diagnostic::on_unimplemented(
    message = "shapes `{Self}` and `{Other}` together have more than 8 axes"
)]
pub trait Splice<Other, A> {
    /// The longer shape.
    type Output: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: Shape, A> Splice<(), A> for S {
    type Output = S;
}

#[diagnostic::do_not_recommend]
impl<S: InsertAxis<A>, Other: HasAxis<Last>, A> Splice<Other, A> for S
where
    S::With<Other::Extent>: Splice<Other::Without, A>,
{
    type Output = <S::With<Other::Extent> as Splice<Other::Without, A>>::Output;
}

/// A shape that `broadcast` may be able to stretch to `Target`.
#[diagnostic::on_unimplemented(
    message = "cannot broadcast `{Self}` to `{Target}`",
    label = "trailing extents must be equal, or 1 in the operand"
)]
pub trait Stretches<Target> {}

#[diagnostic::do_not_recommend]
impl<Target> Stretches<Target> for () {}

#[diagnostic::do_not_recommend]
impl<S, Target: HasAxis<Last>> Stretches<Target> for S where
    S: HasAxis<Last, Extent: StretchesTo<Target::Extent>, Without: Stretches<Target::Without>>
{
}

/// An extent that may be 1, or equal to `Target`.
pub trait StretchesTo<Target> {}
impl<Target> StretchesTo<Target> for usize {}
impl<C: Constant> StretchesTo<usize> for C {}
impl<C: Numeral, Target: Numeral> StretchesTo<Target> for C where
    C::Number: IsEqual<U1, Output: BitOr<Eq<C::Number, Target::Number>, Output = True>>
        + IsEqual<Target::Number>
{
}
