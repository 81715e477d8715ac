//! The form of a product that may run in another order than it was written.

use super::{Form, Point, Probe, Store};
#[cfg(feature = "std")]
use super::{
    Lowering, Region,
    program::{Index, Term},
};

/// A matrix that a reordered product has computed, in row-major order.
#[derive(Clone, Copy)]
pub struct Intermediate {
    pub dims: [usize; 2],
    /// Its stage, when the evaluation is only being explained.
    pub stage: usize,
}

impl Intermediate {
    #[cfg(feature = "std")]
    pub fn lower<T: crate::element::Element>(&self, position: Index, lowering: &Lowering) -> Term {
        lowering.load::<T>(self.stage, position.unravel(&self.dims))
    }
}

type Reordered<P> = (Store<<P as Form>::Elem, <P as Form>::Loops>, Intermediate);

/// A product, whose results are read from a store if a cheaper order has computed them.
pub struct Chain<P: Form> {
    pub product: P,
    pub reordered: Option<Reordered<P>>,
}

impl<P: Form> Chain<P> {
    #[inline(always)]
    pub fn reordered(&self) -> Option<&Reordered<P>> {
        if P::REORDERS { self.reordered.as_ref() } else { None }
    }
}

impl<P: Form> Form for Chain<P> {
    type Elem = P::Elem;
    type Loops = P::Loops;
    const COSTLY: bool = true;
    const STAGES: bool = P::STAGES || P::REORDERS;
    const FACTORS: bool = P::FACTORS;

    #[inline(always)]
    fn probe(&self, step: Point<P::Loops>) -> Probe {
        match self.reordered() {
            Some((store, _)) => Probe::load(store.offset.along(step)),
            None => self.product.probe(step),
        }
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        match self.reordered() {
            Some((store, result)) => {
                let dense = Store::new(
                    store.first,
                    Region::<P::Loops>::whole(store.region.counts().as_ref()),
                );
                result.lower::<P::Elem>(dense.offset.lower(&store.region.lower(index)), lowering)
            }
            None => self.product.lower(index, lowering),
        }
    }
}
