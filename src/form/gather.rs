//! The form of `gather`.

use super::{Form, Map, Point, Probe};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};

/// Reads its operand at `map`, with `K` coordinates from `axis` on taken from the data in `positions`.
pub struct Gather<F: Form, Positions: Form, const K: usize> {
    pub map: Map<Positions::Loops, F::Loops>,
    pub axis: usize,
    pub extents: [usize; K],
    pub form: F,
    pub positions: [Positions; K],
}

impl<F: Form, Positions: Form<Elem = usize>, const K: usize> Form for Gather<F, Positions, K> {
    type Elem = F::Elem;
    type Loops = Positions::Loops;
    const STAGES: bool = F::STAGES || Positions::STAGES;
    const COSTLY: bool = F::COSTLY || Positions::COSTLY;

    #[inline]
    fn probe(&self, step: Point<Self::Loops>) -> Probe {
        let own = self.form.probe(self.map.along(step));
        self.positions.iter().fold(own, |probe, positions| probe.and(positions.probe(step)))
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let mut inner = self.map.lower(index);
        for (k, positions) in self.positions.iter().enumerate() {
            inner[self.axis + k] =
                Index::computed(positions.lower(index, lowering), self.extents[k]);
        }
        self.form.lower(&inner, lowering)
    }
}
