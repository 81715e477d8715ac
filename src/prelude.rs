//! Everything that most programs need: `use psiray::prelude::*;`.

pub use num_complex::Complex;

#[cfg(feature = "alloc")]
pub use crate::{Array, Csr, array};
pub use crate::{
    Inline, ShapeError, View, ViewMut,
    element::{Element, Float, MaxPlus, MaxTimes, MinPlus, OrAnd},
    expr::{Expr, Lazy, eye, iota, linspace, padding},
    n, s, shape,
    shape::{Extent, Shape},
    signal::Mode,
};

/// The unnamed import keeps a trait's methods in a module that has its own item of that name.
macro_rules! traits {
    ($module:ident: $($name:ident),*) => {
        pub use crate::$module::{$($name, $name as _),*};
    };
}

traits!(expr: Broadcast, Contract, Destinations, Elementwise, Evaluate, Functions, Gather);
traits!(expr: IntoExpr, Join, Lift, Lines, Operand, Products, Reduce, ReduceSeveral, Reshape);
traits!(expr: Rotate, Slice, Statistics, Transpose, Windows);
traits!(signal: Convolve, FftShift);
#[cfg(feature = "alloc")]
traits!(expr: Histogram, Masked);
#[cfg(feature = "std")]
traits!(expr: Omega);
#[cfg(feature = "fft")]
traits!(signal: Fft, FftConvolve, RealFft);
