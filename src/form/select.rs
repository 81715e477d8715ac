//! The form of `cat` and `pad`.

use super::{Form, Point, Probe, coordinate};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};

/// `below` where the index along `axis` is less than `bound`, else `above`.
pub struct Select<A, B> {
    pub axis: usize,
    pub bound: isize,
    pub below: A,
    pub above: B,
}

impl<A: Form, B: Form<Elem = A::Elem, Loops = A::Loops>> Form for Select<A, B> {
    type Elem = A::Elem;
    type Loops = A::Loops;
    const STAGES: bool = A::STAGES || B::STAGES;
    const COSTLY: bool = A::COSTLY || B::COSTLY;
    const PIECEWISE: bool = true;

    #[cfg_attr(optimised, inline(always))]
    fn probe(&self, step: Point<A::Loops>) -> Probe {
        self.below
            .probe(step)
            .and(self.above.probe(step))
            .crossing_seams_if(coordinate::<A::Loops>(step, self.axis) != 0)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        lowering.select(&index[self.axis], self.bound, |lowering, below| {
            if below {
                self.below.lower(index, lowering)
            } else {
                self.above.lower(index, lowering)
            }
        })
    }
}
