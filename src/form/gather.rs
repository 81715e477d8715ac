//! The form of `gather`.

use super::{Form, Map, Point, Probe, unit};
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

    #[inline(always)]
    fn probe(&self, step: Point<Self::Loops>) -> Probe {
        let own = self.form.probe(self.map.along(step));
        let (mut probe, mut k) = (own, 0);
        while k < K {
            let mut moved = self.positions[k].probe(step);
            if moved.moves {
                // A new position is seldom next to the last.
                let stride = self.form.probe(unit::<F::Loops>(self.axis + k)).distance;
                moved.distance = moved.distance.saturating_add(stride.saturating_mul(2));
            }
            (probe, k) = (probe.and(moved), k + 1);
        }
        probe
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
