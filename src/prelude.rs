//! Everything that most programs need: `use psiray::prelude::*;`.

pub use num_complex::Complex;

#[cfg(feature = "std")]
pub use crate::expr::Omega as _;
#[cfg(feature = "fft")]
pub use crate::signal::{Fft as _, FftConvolve as _, RealFft as _};
#[cfg(feature = "alloc")]
pub use crate::{Array, Csr, array, expr::Masked as _};
pub use crate::{
    Inline, ShapeError, View, ViewMut,
    element::{MaxPlus, MaxTimes, MinPlus, OrAnd},
    expr::{
        Broadcast as _, Contract as _, Destinations as _, Elementwise as _, Evaluate as _, Expr,
        Functions as _, Gather as _, IntoExpr, Join as _, Lazy, Lift as _, Lines as _, Operand,
        Products as _, Reduce as _, ReduceSeveral as _, Reshape as _, Rotate as _, Slice as _,
        Statistics as _, Transpose as _, Windows as _, eye, iota, linspace, padding,
    },
    n, shape,
    shape::{Extent, Shape},
    signal::{Convolve as _, FftShift as _, Mode},
};
