//! The form of `gather`.

use super::{Form, Map, Point, Probe};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};

/// Reads its operand at `map`, with the coordinate `axis` taken from the data in `positions`.
pub struct Gather<F: Form, Positions: Form> {
    pub map: Map<Positions::Loops, F::Loops>,
    pub axis: usize,
    pub extent: usize,
    pub form: F,
    pub positions: Positions,
}

impl<F: Form, Positions: Form<Elem = usize>> Form for Gather<F, Positions> {
    type Elem = F::Elem;
    type Loops = Positions::Loops;
    const STAGES: bool = F::STAGES || Positions::STAGES;
    const COSTLY: bool = F::COSTLY || Positions::COSTLY;

    #[inline]
    fn probe(&self, step: Point<Self::Loops>) -> Probe {
        self.form.probe(self.map.along(step)).and(self.positions.probe(step))
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let mut inner = self.map.lower(index);
        inner[self.axis] = Index::computed(self.positions.lower(index, lowering), self.extent);
        self.form.lower(&inner, lowering)
    }
}
