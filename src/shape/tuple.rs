//! Shapes: tuples of extents.

use core::{fmt::Debug, hash::Hash, ops::IndexMut};

use super::{
    Axes, Const, Extent, Large, Rank,
    rules::{Align, Uniform, Whole},
    sealed::Sealed,
};

/// A tuple of 0 to 8 [`Extent`]s. Its supertraits let generic code combine operands of one shape,
/// and scalars.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shape",
    note = "write it as `shape![3, _]`"
)]
pub trait Shape:
    Copy
    + Debug
    + Default
    + Send
    + Sync
    + Sealed
    + 'static
    + Align<Self, Output = Self, Left = Whole, Right = Whole>
    + Align<Uniform, Output = Self, Left = Whole, Right = Whole>
{
    /// The number of axes, as a type.
    type Rank: Rank;
    /// `[usize; RANK]`: extents or an index.
    type Dims: Copy
        + Debug
        + Default
        + Eq
        + Hash
        + Send
        + Sync
        + AsRef<[usize]>
        + AsMut<[usize]>
        + IndexMut<usize, Output = usize>;
    /// `[isize; RANK]`.
    type Strides: Copy
        + Debug
        + Default
        + Eq
        + Send
        + Sync
        + AsRef<[isize]>
        + AsMut<[isize]>
        + IndexMut<usize, Output = isize>;
    /// The shape of this rank with no constants.
    type Runtime: Shape<Rank = Self::Rank, Dims = Self::Dims, Strides = Self::Strides>;
    /// The extents in reverse order.
    type Reversed: Shape<Rank = Self::Rank, Dims = Self::Dims, Strides = Self::Strides>;

    /// The number of axes.
    const RANK: usize = <Self::Rank as Rank>::N;
    /// Each extent that is a constant.
    const KNOWN: &'static [Option<usize>];
    /// The number of elements if every extent is a constant, saturating at `usize::MAX`.
    const KNOWN_SIZE: Option<usize> = known_size(Self::KNOWN);

    /// The extents.
    fn dims(self) -> Self::Dims;

    /// The shape whose run-time extents are `extent(axis)`. Constants keep their value.
    fn from_fn(extent: impl FnMut(usize) -> usize) -> Self;

    /// [`from_fn`](Self::from_fn) for the result of a shape rule, whose constants must agree.
    #[doc(hidden)]
    #[inline]
    fn computed(extent: impl Fn(usize) -> usize) -> Self {
        let shape = Self::from_fn(&extent);
        let (dims, mut axis) = (shape.dims(), 0);
        while axis < Self::RANK {
            assert!(dims[axis] == extent(axis), "a constant count is what its type says");
            axis += 1;
        }
        shape
    }

    /// The shape with these extents, if the rank and every constant agree with them.
    #[inline]
    fn from_dims(dims: &[usize]) -> Option<Self> {
        let fits = dims.len() == Self::RANK
            && dims.iter().zip(Self::KNOWN).all(|(&n, known)| known.is_none_or(|k| k == n));
        fits.then(|| Self::from_fn(|axis| dims[axis]))
    }
}

const fn known_size(extents: &[Option<usize>]) -> Option<usize> {
    match extents {
        [] => Some(1),
        [first, rest @ ..] => match (first, known_size(rest)) {
            (Some(first), Some(rest)) => Some(first.saturating_mul(rest)),
            _ => None,
        },
    }
}

/// A way to write a shape's value: `[rows, cols]`, a tuple such as `(n!(8), len)`, or one extent.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shape",
    note = "write `[rows, cols]` with `usize` extents, or a tuple such as `(n!(8), len)`, of at most 8 axes"
)]
pub trait IntoShape {
    /// The shape's type.
    type Shape: Shape;

    /// The shape.
    fn into_shape(self) -> Self::Shape;
}

impl<S: Shape> IntoShape for S {
    type Shape = S;

    #[inline]
    fn into_shape(self) -> S {
        self
    }
}

macro_rules! single_extents {
    ($([$($parameters:tt)*] $t:ty;)*) => {$(
        impl<$($parameters)*> IntoShape for $t {
            type Shape = (Self,);

            #[inline]
            fn into_shape(self) -> (Self,) { (self,) }
        }
    )*};
}

single_extents! {
    [] usize;
    [const N: usize] Const<N>;
    [const THOUSANDS: usize, const UNITS: usize] Large<THOUSANDS, UNITS>;
}

/// Calls `$each!(rank Extent axis Extent axis …)` for every rank.
macro_rules! for_ranks {
    ($each:ident) => {
        $each!(0);
        $each!(1 A 0);
        $each!(2 A 0 B 1);
        $each!(3 A 0 B 1 C 2);
        $each!(4 A 0 B 1 C 2 D 3);
        $each!(5 A 0 B 1 C 2 D 3 E 4);
        $each!(6 A 0 B 1 C 2 D 3 E 4 F 5);
        $each!(7 A 0 B 1 C 2 D 3 E 4 F 5 G 6);
        $each!(8 A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
    };
}
pub(super) use for_ranks;

macro_rules! reversed {
    ([$($done:ident)*]) => { ($($done,)*) };
    ([$($done:ident)*] $next:ident $($rest:ident)*) => { reversed!([$next $($done)*] $($rest)*) };
}

macro_rules! runtime {
    ($extent:ident) => {
        usize
    };
}

macro_rules! shapes {
    ($rank:literal $($extent:ident $axis:tt)*) => {
        impl<$($extent: Extent),*> Sealed for ($($extent,)*) {}

        impl<$($extent: Extent),*> Shape for ($($extent,)*) {
            type Rank = Axes<$rank>;
            type Dims = [usize; $rank];
            type Strides = [isize; $rank];
            type Runtime = ($(runtime!($extent),)*);
            type Reversed = reversed!([] $($extent)*);
            const KNOWN: &'static [Option<usize>] = &[$($extent::KNOWN),*];

            #[inline]
            fn dims(self) -> [usize; $rank] {
                [$(self.$axis.get()),*]
            }

            #[inline]
            #[allow(unused_mut, unused_variables, clippy::unused_unit, reason = "rank 0 has no extents")]
            fn from_fn(mut extent: impl FnMut(usize) -> usize) -> Self {
                ($($extent::of(extent($axis)),)*)
            }
        }

        impl IntoShape for [usize; $rank] {
            type Shape = ($(runtime!($extent),)*);

            #[inline]
            fn into_shape(self) -> Self::Shape {
                Shape::from_fn(|axis| self.as_slice()[axis])
            }
        }
    };
}
for_ranks!(shapes);
