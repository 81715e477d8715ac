//! Constants to and from typenum's numbers, on which the shape rules do their arithmetic.
//!
//! Stable Rust cannot compute with a const parameter, so each `Const<N>` is paired with its number
//! by a table. The table holds 0 to 4095 and the powers of two; other constants are two limbs.

use core::ops::{Add, Div, Mul, Rem};

use typenum::{
    B0, B1, IsLess, Le, Mod, Prod, Quot, Sum, U1, U64, U1000, U4096, UInt, UTerm, Unsigned,
};

use super::{Const, Constant, Extent, Large};

/// A constant that shape rules can compute with.
#[diagnostic::on_unimplemented(
    message = "the compiler cannot do arithmetic on the extent `{Self}`",
    note = "give the count at run time; for a named constant write `n!({{ LEN }})` and `shape![{{ LEN }}]`"
)]
pub trait Numeral: Constant {
    /// The same value in typenum.
    type Number: Unsigned;
}

/// The way back goes by rows of 64, each a type of its own, so that the compiler need not compare
/// every impl with every other.
pub trait Row {
    type Row;
}

pub trait Column<N> {
    type Extent: Extent;
}

macro_rules! row {
    ($row:ident, $number:ty) => {
        pub struct $row;
        impl Row for $number {
            type Row = $row;
        }
    };
}

macro_rules! entry {
    ($value:tt, $number:ty, $row:ident, $column:ty) => {
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl Numeral for Const<$value> {
            type Number = $number;
        }
        impl Column<$column> for $row {
            type Extent = Const<$value>;
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/numerals.rs"));

pub trait InTable {
    type Extent: Extent;
}

impl<N> InTable for N
where
    N: Div<U64, Output: Row<Row: Column<Mod<N, U64>>>> + Rem<U64>,
{
    type Extent = <<Quot<N, U64> as Row>::Row as Column<Mod<N, U64>>>::Extent;
}

const TABLE: usize = 4096;

/// Whether `Const<value>` is the spelling of `value`: it is in the table, or too large for limbs.
pub const fn has_numeral(value: usize) -> bool {
    value < TABLE || value.is_power_of_two() || value >= 1000 * TABLE
}

type Number<const N: usize> = <Const<N> as Numeral>::Number;

impl<const THOUSANDS: usize, const UNITS: usize> Numeral for Large<THOUSANDS, UNITS>
where
    Const<THOUSANDS>: Numeral<Number: Mul<U1000, Output: Add<Number<UNITS>, Output: Unsigned>>>,
    Const<UNITS>: Numeral,
{
    type Number = Sum<Prod<Number<THOUSANDS>, U1000>, Number<UNITS>>;
}

/// A number in a macro, with the limbs that only a macro can compute.
pub struct Literal<const WHOLE: bool, const N: usize, const THOUSANDS: usize, const UNITS: usize>;

/// The one extent type that stands for a number.
pub trait Spelled {
    /// That type.
    type Extent: Extent;
}

impl<const N: usize, const T: usize, const U: usize> Spelled for Literal<true, N, T, U> {
    type Extent = Const<N>;
}

impl<const N: usize, const T: usize, const U: usize> Spelled for Literal<false, N, T, U> {
    type Extent = Large<T, U>;
}

impl Spelled for UTerm {
    type Extent = Const<0>;
}

type LimbLimit = Prod<U4096, U1000>;
type PowerLimit = typenum::U2147483648;

impl<High, Low> Spelled for UInt<High, Low>
where
    Self: Classify<Class: Spell<Self>>,
{
    type Extent = <<Self as Classify>::Class as Spell<Self>>::Extent;
}

pub trait Classify {
    type Class;
}

impl<N: IsLess<U4096> + IsLess<LimbLimit> + IsLess<PowerLimit> + PowerOfTwo> Classify for N {
    type Class = (Le<N, U4096>, Le<N, LimbLimit>, Le<N, PowerLimit>, N::Is);
}

pub trait PowerOfTwo {
    type Is;
}
impl PowerOfTwo for U1 {
    type Is = B1;
}
impl<High, Low> PowerOfTwo for UInt<UInt<High, Low>, B1> {
    type Is = B0;
}
impl<High: PowerOfTwo> PowerOfTwo for UInt<High, B0> {
    type Is = High::Is;
}

/// Implemented on `(small, fits limbs, fits the powers, power of two)`.
pub trait Spell<N> {
    type Extent: Extent;
}
impl<N: InTable, Power> Spell<N> for (B1, B1, B1, Power) {
    type Extent = N::Extent;
}
impl<N: InTable, Limbs> Spell<N> for (B0, Limbs, B1, B1) {
    type Extent = N::Extent;
}
impl<N, const THOUSANDS: usize, const UNITS: usize> Spell<N> for (B0, B1, B1, B0)
where
    N: Div<U1000> + Rem<U1000>,
    Quot<N, U1000>: InTable<Extent = Const<THOUSANDS>>,
    Mod<N, U1000>: InTable<Extent = Const<UNITS>>,
{
    type Extent = Large<THOUSANDS, UNITS>;
}
impl<N> Spell<N> for (B0, B0, B1, B0) {
    type Extent = usize;
}
impl<N, Power> Spell<N> for (B0, B0, B0, Power) {
    type Extent = usize;
}
