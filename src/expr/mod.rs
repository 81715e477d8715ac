//! The operations. Each is a shape rule and a psi rule, which says what a result's index reads.
//!
//! Operations are methods of the traits here, which the [prelude](crate::prelude) brings into
//! scope for `&array`, views and expressions alike. They compute nothing: each returns an [`Expr`],
//! which [`Evaluate`] or an assignment then runs as one loop nest.
//!
//! An operation whose shapes can be wrong at run time panics with the operation and the shapes,
//! and has a `try_` twin that returns that [`ShapeError`](crate::ShapeError).

/// Defines `try_name`, whose body this is, and `name`, which panics in place of its error.
macro_rules! checked {
    ($(
        $(#[$attribute:meta])*
        $vis:vis fn $name:ident, $try_name:ident [$($generics:tt)*] ($self:ident $(, $argument:ident: $kind:ty)*) -> $result:ty
        where [$($bounds:tt)*] $body:block
    )*) => {$(
        $(#[$attribute])*
        #[inline(always)]
        #[track_caller]
        $vis fn $name<$($generics)*>($self $(, $argument: $kind)*) -> $result where $($bounds)* {
            // A call of the twin would have to name its generics, which inference gets wrong here.
            $crate::expr::or_panic(#[inline(always)] move || $body)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), "), with an error in place of the panic.")]
        #[inline(always)]
        $vis fn $try_name<$($generics)*>($self $(, $argument: $kind)*) -> Result<$result, $crate::ShapeError> where $($bounds)* $body
    )*};
}
pub(crate) use checked;

#[inline(always)]
#[track_caller]
pub(crate) fn or_panic<T>(attempt: impl FnOnce() -> Result<T, crate::ShapeError>) -> T {
    crate::shape::OrPanic::or_panic(attempt())
}

pub(crate) mod aim;
mod align;
mod assign;
mod axes;
#[cfg(feature = "alloc")]
mod collect;
mod contract;
mod destinations;
mod elementwise;
mod evaluate;
mod functions;
mod gather;
#[cfg(feature = "alloc")]
mod histogram;
mod iota;
pub(crate) mod join;
mod lift;
pub(crate) mod lines;
mod misuse;
#[cfg(feature = "alloc")]
mod nonzero;
#[cfg(feature = "std")]
mod omega;
mod operand;
mod operators;
mod pad_axes;
pub(crate) mod product;
mod reduce;
mod reduce_along;
pub(crate) mod remap;
pub(crate) mod repeat;
mod reshape;
pub(crate) mod rotate;
#[cfg(feature = "alloc")]
mod scatter;
mod several;
mod slice;
#[cfg(feature = "alloc")]
mod sparse;
mod statistics;
mod statistics_along;
mod walk;

pub use self::{
    aim::{Aimed, AimedExpr, Along, Unaimed},
    align::{Aligns, Within},
    axes::Transpose,
    contract::Contract,
    destinations::{Destination, Destinations, Sources},
    elementwise::Elementwise,
    evaluate::{Evaluate, Par, Runnable},
    functions::Functions,
    gather::Gather,
    iota::{eye, iota, linspace, try_eye, try_iota, try_linspace},
    join::{Join, Padding, padding},
    lift::Lift,
    lines::Lines,
    operand::{Argument, Expr, IntoExpr, Lazy, Node, Operand, Rhs},
    product::Products,
    reduce::Reduce,
    repeat::{Broadcast, Windows},
    reshape::Reshape,
    rotate::{Rotate, Shift},
    several::ReduceSeveral,
    slice::Slice,
    statistics::Statistics,
    walk::{AxisIter, AxisIterMut},
};
pub(crate) use self::{
    aim::{Assumed, Chosen},
    elementwise::{Mapped, mapped},
    operand::Constant,
};
pub use crate::eval::Monoids;
#[cfg(feature = "alloc")]
pub use collect::Masked;
#[cfg(feature = "alloc")]
pub use histogram::Histogram;
#[cfg(feature = "std")]
pub use omega::Omega;
