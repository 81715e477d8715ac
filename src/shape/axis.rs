//! Naming axes at compile time, and picking them out of shapes.

use typenum::{IsLess, True};

use super::{Const, Extent, Negative, Numeral, Shape, sealed::Sealed, tuple::for_ranks};

/// The first axis.
pub type First = Const<0>;
/// The last axis.
pub type Last = Negative<Const<1>>;

/// An axis: `n!(k)` counts from the first, `n!(-k)` from past the last.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an axis",
    note = "axes are constants: write `n!(1)`"
)]
pub trait Axis: Copy + Send + Sync + Sealed {
    /// The number as written.
    const NUMBER: isize;

    /// The axis counted from the first, among `rank`.
    #[inline(always)]
    fn among(rank: usize) -> usize {
        if Self::NUMBER < 0 {
            rank.wrapping_add_signed(Self::NUMBER)
        } else {
            Self::NUMBER as usize
        }
    }
}

/// An axis counted from the first, and so with a next one.
pub trait Followed {
    /// The next axis.
    type Next: Axis;
}

macro_rules! followed {
    ($($axis:literal)*) => {$(
        impl Followed for Const<$axis> {
            type Next = Const<{ $axis + 1 }>;
        }
    )*};
}
followed!(0 1 2 3 4 5 6 7);

/// The axis after `A` in the shape `S`.
pub type After<S, A> = <<S as HasAxis<A>>::Place as Followed>::Next;

impl<const K: usize> Axis for Const<K> {
    const NUMBER: isize = K as isize;
}

impl<Size> Sealed for Negative<Size> {}

impl<const K: usize> Axis for Negative<Const<K>> {
    const NUMBER: isize = -(K as isize);
}

/// A shape that has the axis `A`.
#[diagnostic::on_unimplemented(message = "the shape `{Self}` has no axis `{A}`")]
pub trait HasAxis<A>: Shape {
    /// The axis, counted from the first.
    const AXIS: usize;
    /// The same, as a type.
    type Place: Axis + Followed;
    /// Its extent.
    type Extent: Extent;
    /// The shape with that extent replaced.
    type With<New: Extent>: Shape<Rank = Self::Rank, Dims = Self::Dims>
        + HasAxis<A, Extent = New, Without = Self::Without>;
    /// The shape without the axis.
    type Without: Shape;
}

/// A shape that can gain an axis, which then is its axis `A`.
#[diagnostic::on_unimplemented(
    message = "the shape `{Self}` cannot gain an axis `{A}`",
    note = "a shape has at most 8 axes"
)]
pub trait InsertAxis<A>: Shape {
    /// The new axis, counted from the first.
    const AT: usize;
    /// The longer shape.
    type With<New: Extent>: Shape;
}

macro_rules! count {
    ($($name:ident)*) => { <[&str]>::len(&[$(stringify!($name)),*]) };
}

macro_rules! axes {
    ($rank:literal $($extent:ident $axis:tt)*) => { axes!([] $($extent)*); };
    ([$($before:ident)*]) => {};
    ([$($before:ident)*] $this:ident $($after:ident)*) => {
        axes!(@at Const<{ count!($($before)*) }>, [$($before)*] $this [$($after)*]);
        axes!(@at Negative<Const<{ count!($this $($after)*) }>>, [$($before)*] $this [$($after)*]);
        axes!([$($before)* $this] $($after)*);
    };
    (@at $axis:ty, [$($before:ident)*] $this:ident [$($after:ident)*]) => {
        #[diagnostic::do_not_recommend]
        impl<$($before: Extent,)* $this: Extent, $($after: Extent),*> HasAxis<$axis> for ($($before,)* $this, $($after,)*) {
            const AXIS: usize = count!($($before)*);
            type Place = Const<{ count!($($before)*) }>;
            type Extent = $this;
            type With<New: Extent> = ($($before,)* New, $($after,)*);
            type Without = ($($before,)* $($after,)*);
        }

        #[diagnostic::do_not_recommend]
        impl<$($before: Extent,)* $($after: Extent),*> InsertAxis<$axis> for ($($before,)* $($after,)*) {
            const AT: usize = count!($($before)*);
            type With<New: Extent> = ($($before,)* New, $($after,)*);
        }
    };
}
for_ranks!(axes);

/// An axis or a tuple of them. Nothing else may claim to select axes, as unsafe code trusts them.
pub trait Named {}
impl<A: Axis> Named for A {}

macro_rules! named {
    ($rank:literal $($axis:ident $_place:tt)*) => { impl<$($axis: Axis),*> Named for ($($axis,)*) {} };
}
for_ranks!(named);

/// One axis of the shape `S`, or a tuple of its axes in increasing order.
#[diagnostic::on_unimplemented(
    message = "the shape `{S}` has no axis `{Self}`: write `n!(0)` for the first, `n!(1)` for the second",
    note = "an axis is a constant below the rank; several go in a tuple, in increasing order"
)]
pub trait AxisSet<S>: Copy + Named {
    /// Bit `k` is set if axis `k` is in the set.
    const MASK: u32;
    /// The shape without these axes.
    type Without: Shape;
    /// The shape made of these axes.
    type Chosen: Shape;
}

macro_rules! single_axes {
    ($($axis:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const K: usize, S: HasAxis<Self>> AxisSet<S> for $axis {
            const MASK: u32 = 1 << S::AXIS;
            type Without = S::Without;
            type Chosen = (S::Extent,);
        }
    )*};
}
single_axes!(Const<K>, Negative<Const<K>>);

#[diagnostic::do_not_recommend]
impl<A: Axis, S: HasAxis<A>> AxisSet<S> for (A,) {
    const MASK: u32 = 1 << S::AXIS;
    type Without = S::Without;
    type Chosen = (S::Extent,);
}

macro_rules! axis_sets {
    ($rank:literal $first:ident $_first:tt $second:ident $_second:tt $($rest:ident $axis:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<S, $first, $second, $($rest: Axis),*> AxisSet<S> for ($first, $second, $($rest,)*)
        where
            $first: Axis + Numeral<Number: IsLess<$second::Number, Output = True>>,
            $second: Axis + Numeral,
            S: HasAxis<$first> + HasAxis<$second> $(+ HasAxis<$rest>)*,
            ($second, $($rest,)*): AxisSet<S, Without: HasAxis<$first>>,
        {
            const MASK: u32 = 1 << <S as HasAxis<$first>>::AXIS | <($second, $($rest,)*)>::MASK;
            type Without = <<($second, $($rest,)*) as AxisSet<S>>::Without as HasAxis<$first>>::Without;
            type Chosen = (<S as HasAxis<$first>>::Extent, <S as HasAxis<$second>>::Extent, $(<S as HasAxis<$rest>>::Extent,)*);
        }
    };
    ($($low_rank:tt)*) => {};
}
for_ranks!(axis_sets);

/// A tuple that names each axis of the shape `S` once.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a permutation of the axes of `{S}`",
    note = "name each axis once, as in `(n!(1), n!(2), n!(0))`"
)]
pub trait Permutation<S: Shape>: Copy + Named {
    /// For each result axis, the operand's.
    const AXES: &'static [usize];
    /// The permuted shape.
    type Output: Shape<Rank = S::Rank>;
}

/// A tuple of axes in which none is repeated.
pub trait Distinct {}
impl Distinct for () {}

pub trait Differs<Other> {}

macro_rules! differing {
    () => {};
    ($first:tt $($rest:tt)*) => {
        $(impl Differs<Const<$rest>> for Const<$first> {}
        impl Differs<Const<$first>> for Const<$rest> {})*
        differing!($($rest)*);
    };
}
differing!(0 1 2 3 4 5 6 7);

impl Permutation<()> for () {
    const AXES: &'static [usize] = &[];
    type Output = ();
}

macro_rules! permutations {
    (0) => {};
    ($rank:literal $first:ident $_first:tt $($rest:ident $axis:tt)*) => {
        impl<$first: Axis $(+ Differs<$rest>)*, $($rest),*> Distinct for ($first, $($rest,)*)
        where
            ($($rest,)*): Distinct,
        {
        }
        permutations!(@all $rank $first $($rest)*);
    };
    (@all $rank:literal $($axis:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<S, $($axis: Axis),*> Permutation<S> for ($($axis,)*)
        where
            S: Shape<Rank = super::Axes<$rank>> $(+ HasAxis<$axis>)*,
            Self: Distinct,
        {
            const AXES: &'static [usize] = &[$(<S as HasAxis<$axis>>::AXIS),*];
            type Output = ($(<S as HasAxis<$axis>>::Extent,)*);
        }
    };
}
for_ranks!(permutations);
