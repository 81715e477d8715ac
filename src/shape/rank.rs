//! Numbers of axes, as types.

use core::ops::IndexMut;

use super::sealed::Sealed;

/// A number of axes or loops. Shapes have up to 8; the loops of a product may have twice that.
pub trait Rank: Copy + Send + Sync + Sealed + 'static {
    /// The number.
    const N: usize;
    /// One `T` per axis: `[T; N]`.
    type Each<T: Copy + Send + Sync>: Copy
        + Send
        + Sync
        + AsRef<[T]>
        + AsMut<[T]>
        + IndexMut<usize, Output = T>;
    /// One more.
    type Next: Rank;
    /// The sum.
    type Plus<Other: Rank>: Rank;

    /// `value` for every axis.
    fn splat<T: Copy + Send + Sync>(value: T) -> Self::Each<T>;

    /// The same values, one per axis.
    #[inline]
    fn copied<T: Copy + Send + Sync + Default>(values: &[T]) -> Self::Each<T> {
        Self::each(|axis| values[axis])
    }

    /// `f(axis)` for every axis.
    #[inline]
    fn each<T: Copy + Send + Sync + Default>(mut f: impl FnMut(usize) -> T) -> Self::Each<T> {
        let mut values = Self::splat(T::default());
        let mut axis = 0;
        while axis < Self::N {
            values[axis] = f(axis);
            axis += 1;
        }
        values
    }
}

/// The [`Rank`] `N`.
#[derive(Clone, Copy, Debug)]
pub struct Axes<const N: usize>;

impl<const N: usize> Sealed for Axes<N> {}

macro_rules! ranks {
    ($($n:literal $next:literal $sum:ty;)*) => {$(
        impl Rank for Axes<$n> {
            const N: usize = $n;
            type Each<T: Copy + Send + Sync> = [T; $n];
            type Next = Axes<$next>;
            type Plus<Other: Rank> = $sum;

            #[inline]
            fn splat<T: Copy + Send + Sync>(value: T) -> [T; $n] {
                [value; $n]
            }
        }
    )*};
}

type Sum<const N: usize, Other> = <<Axes<N> as Rank>::Plus<Other> as Rank>::Next;

ranks! {
    0 1 Other; 1 2 Sum<0, Other>; 2 3 Sum<1, Other>; 3 4 Sum<2, Other>; 4 5 Sum<3, Other>;
    5 6 Sum<4, Other>; 6 7 Sum<5, Other>; 7 8 Sum<6, Other>; 8 9 Sum<7, Other>;
    9 10 Sum<8, Other>; 10 11 Sum<9, Other>; 11 12 Sum<10, Other>; 12 13 Sum<11, Other>;
    13 14 Sum<12, Other>; 14 15 Sum<13, Other>; 15 16 Sum<14, Other>; 16 16 Sum<15, Other>;
}
