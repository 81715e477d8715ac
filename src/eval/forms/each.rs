//! Several reductions of one operand that keep some axes.

#[cfg(feature = "std")]
use crate::form::{
    Lowering,
    program::{Index, Term},
};
use crate::{
    eval::{
        block::Block,
        fold::{
            several::{Each, Monoids, Repeat},
            tally::Tallying,
            terms_nest,
        },
        patch::Patch,
        run::{Run, tile_is_block},
        scratch::Stores,
    },
    form::{Form, Method, OneOperand, Point, Probe, Reduce, Region, Splat, Zip},
    shape::Rank,
};

use super::reduce::along_terms;

type Repeated<Operations, F> =
    Zip<OneOperand<Repeat<Operations>>, F, Splat<(), <F as Form>::Loops>>;
type Tuples<Operations, F, R> =
    Reduce<Each<Operations, <F as Form>::Elem>, Repeated<Operations, F>, R>;

/// A reduction of tuples. Vectors that run along the terms take one member at a time, from a block
/// that stays in the cache.
pub struct ReduceEach<Operations: Monoids<F::Elem>, F: Form, R>(pub Tuples<Operations, F, R>);

impl<Operations: Monoids<F::Elem>, F: Form, R: Rank> Form for ReduceEach<Operations, F, R> {
    type Elem = Operations::Totals;
    type Loops = R;
    const COSTLY: bool = true;
    const STAGES: bool = F::STAGES;

    #[inline(always)]
    fn probe(&self, step: Point<R>) -> Probe {
        self.0.probe(step)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        self.0.lower(index, lowering)
    }
}

impl<Operations: Monoids<F::Elem>, F: Run, R: Rank> Run for ReduceEach<Operations, F, R> {
    tile_is_block!(computed);

    #[inline(always)]
    unsafe fn prepare(&mut self, region: &Region<R>, stores: &mut Stores) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.prepare(region, stores) }
    }

    #[inline]
    unsafe fn at<const TINY: bool>(&self, point: Point<R>) -> Self::Elem {
        let Reduce { operation, form, depths, parallel, .. } = &self.0;
        let origin = Tuples::<Operations, F, R>::extend(point);
        // SAFETY: passed on from the caller.
        unsafe { Tallying(operation, &form.left).total(origin, depths.as_ref(), *parallel) }
    }

    #[inline(never)]
    unsafe fn fill(&self, patch: &Patch<R>, out: Block<Self::Elem>) {
        let Reduce { operation, form, depths, parallel, .. } = &self.0;
        // SAFETY: passed on from the caller.
        unsafe {
            if self.0.depth() == 0 || self.0.method(patch.across) != Method::AlongTerms {
                return self.0.fill(patch, out);
            }
            let terms = Tallying(operation, &form.left);
            let nest = terms_nest(&terms, F::Loops::splat(0), depths.as_ref());
            let results = patch.converted::<F::Loops>(Tuples::<Operations, F, R>::extend);
            along_terms(&terms, &nest, &results, out, *parallel);
        }
    }
}
