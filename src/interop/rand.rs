//! Random arrays.

use rand::{Rng, distr::Distribution};

#[cfg(feature = "alloc")]
use crate::{
    Array,
    shape::{IntoShape, Shape},
};
use crate::{Inline, array::Fixed, element::Element};

#[cfg(feature = "alloc")]
impl<T: Element, S: Shape> Array<T, S> {
    /// An array of samples, drawn in row-major order.
    ///
    /// ```
    /// use psiray::prelude::*;
    /// use rand::{SeedableRng, distr::Uniform, rngs::SmallRng};
    ///
    /// let dice = Array::random([10, 2], Uniform::new(1, 7)?, &mut SmallRng::seed_from_u64(1));
    /// assert!(dice.iter().all(|face| (1..=6).contains(face)));
    /// # Ok::<(), rand::distr::uniform::Error>(())
    /// ```
    ///
    /// # Panics
    /// If the shape is too large for memory.
    #[track_caller]
    pub fn random(
        shape: impl IntoShape<Shape = S>,
        distribution: impl Distribution<T>,
        rng: &mut (impl Rng + ?Sized),
    ) -> Self {
        Self::from_fn(shape, |_| distribution.sample(rng))
    }
}

impl<T: Element, S: Fixed> Inline<T, S> {
    /// An array of samples, drawn in row-major order.
    pub fn random(distribution: impl Distribution<T>, rng: &mut (impl Rng + ?Sized)) -> Self {
        Self::from_fn(|_| distribution.sample(rng))
    }
}
