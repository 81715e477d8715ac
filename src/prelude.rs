//! Everything that most programs need: `use psiray::prelude::*;`.

pub use num_complex::Complex;

#[cfg(feature = "alloc")]
pub use crate::{Array, array};
pub use crate::{Inline, View, ViewMut, n, shape};
