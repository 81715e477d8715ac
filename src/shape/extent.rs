//! The length of one axis, and the counts that operations take.

use core::fmt::Debug;

use super::{
    rules::{Dropped, ExtentProduct, ExtentSum, Overlapped, Same, Stepped, Taken, Windowed},
    sealed::Sealed,
};

/// The length of an axis: a `usize`, or a constant made by [`n!`](crate::n!).
///
/// Its supertraits let code that is generic over an extent use any count given at run time.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an extent",
    note = "write a `usize` or `n!(k)`"
)]
pub trait Extent:
    Copy
    + Debug
    + Default
    + Send
    + Sync
    + Sealed
    + 'static
    + Same<Self, Output = Self>
    + Same<usize, Output = Self>
    + Taken<usize, Output = usize>
    + Dropped<usize, Output = usize>
    + Stepped<usize, Output = usize>
    + Windowed<usize, Output = usize>
    + Overlapped<usize, Output = usize>
    + ExtentSum<usize, Output = usize>
    + ExtentProduct<usize, Output = usize>
{
    /// The length, if it is a constant.
    const KNOWN: Option<usize>;

    /// The length.
    fn get(self) -> usize;

    /// The extent of this length. A constant ignores `len`.
    fn of(len: usize) -> Self;
}

/// An extent that is known at compile time.
pub trait Constant: Copy + Debug + Default + Send + Sync + Sealed + 'static {
    /// The length.
    const VALUE: usize;
}

/// The constant `N`: what [`n!`](crate::n!) gives up to 4096, for powers of two, and for names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Const<const N: usize>;

/// The constant `1000 × THOUSANDS + UNITS`: what [`n!`](crate::n!) gives for other numbers, up to
/// 4,095,999.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Large<const THOUSANDS: usize, const UNITS: usize>;

/// A negative constant, `n!(-k)`: a count from the far end, or an axis counted from the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Negative<Size>(pub Size);

impl Sealed for usize {}
impl<const N: usize> Sealed for Const<N> {}
impl<const THOUSANDS: usize, const UNITS: usize> Sealed for Large<THOUSANDS, UNITS> {}

impl<const N: usize> Constant for Const<N> {
    const VALUE: usize = N;
}

impl<const THOUSANDS: usize, const UNITS: usize> Constant for Large<THOUSANDS, UNITS> {
    const VALUE: usize = 1000 * THOUSANDS + UNITS;
}

impl Extent for usize {
    const KNOWN: Option<usize> = None;

    #[inline(always)]
    fn get(self) -> usize {
        self
    }

    #[inline(always)]
    fn of(len: usize) -> usize {
        len
    }
}

/// How many elements an operation takes, drops or moves: an integer, or `n!(k)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a count",
    note = "write an integer of 32 or 64 bits, or `n!(k)` for a constant"
)]
pub trait Count: Copy {
    /// The extent that holds the count's magnitude.
    type Size: Extent;

    /// The count.
    fn count(self) -> i128;
}

/// One blanket `impl Count` for these lets the compiler find a literal's `Size` before its type.
pub trait Integer: Copy + TryInto<i128> {}
impl Integer for i32 {}
impl Integer for i64 {}
impl Integer for isize {}
impl Integer for u32 {}
impl Integer for u64 {}
impl Integer for usize {}

#[diagnostic::do_not_recommend]
impl<I: Integer> Count for I {
    type Size = usize;

    #[inline(always)]
    fn count(self) -> i128 {
        self.try_into().unwrap_or(i128::MAX)
    }
}

impl<C: Constant + Extent> Count for Negative<C> {
    type Size = C;

    #[inline(always)]
    fn count(self) -> i128 {
        -(C::VALUE as i128)
    }
}

macro_rules! constants {
    ($([$($parameters:tt)*] $t:ty;)*) => {$(
        impl<$($parameters)*> Extent for $t {
            const KNOWN: Option<usize> = Some(Self::VALUE);

            #[inline(always)]
            fn get(self) -> usize { Self::VALUE }
            #[inline(always)]
            fn of(_: usize) -> Self { Self }
        }

        impl<$($parameters)*> Count for $t {
            type Size = Self;

            #[inline(always)]
            fn count(self) -> i128 { Self::VALUE as i128 }
        }
    )*};
}

constants! {
    [const N: usize] Const<N>;
    [const THOUSANDS: usize, const UNITS: usize] Large<THOUSANDS, UNITS>;
}

/// A compile-time count, extent or axis.
///
/// ```
/// use psiray::prelude::*;
///
/// let v = array![1, 2, 3, 4, 5];
/// let last_two: Array<i32, shape![2]> = v.take(n!(-2)).eval();
/// assert_eq!(last_two.as_slice(), [4, 5]);
/// ```
///
/// A bare name may be a const parameter, so its value cannot be inspected: for a named constant
/// above 4096 that is not a power of two, write `n!({ LEN })` and `shape![{ LEN }]`.
#[macro_export]
macro_rules! n {
    (- $($size:tt)+) => { $crate::shape::Negative($crate::n!($($size)+)) };
    ($name:ident) => { $crate::shape::Const::<$name> };
    ($value:expr) => { <$crate::extent!({ $value }) as $crate::shape::Extent>::of($value) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! extent {
    (_) => { usize };
    ($name:ident) => { $crate::shape::Const<$name> };
    ({ $value:expr }) => { $crate::extent!($value, spelled) };
    ($value:expr $(, spelled)?) => {
        <$crate::shape::Literal<
            { $crate::shape::has_numeral($value) },
            { $value },
            { usize::div_euclid($value, 1000) },
            { usize::rem_euclid($value, 1000) },
        > as $crate::shape::Spelled>::Extent
    };
}

/// The type of a shape. Each extent is a number, a constant's name, `{ an expression }`, or `_`
/// for one known only at run time.
///
/// ```
/// use psiray::prelude::*;
///
/// fn energy<const N: usize>(frames: &Array<f32, shape![_, N]>) -> f32 {
///     (frames * frames).sum()
/// }
/// assert_eq!(energy(&Array::from_elem((5, n!(3)), 2.0)), 60.0);
/// ```
#[macro_export]
macro_rules! shape {
    ($($extent:tt),* $(,)?) => { ($($crate::extent!($extent),)*) };
}
