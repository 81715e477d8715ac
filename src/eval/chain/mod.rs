//! Algebra before arithmetic: a chain of float products runs in its cheapest order, and a
//! Kronecker product in it is applied one factor at a time.
//!
//! The forms list their matrices (`factors`), dynamic programming finds the order (`order`), and
//! each step is an ordinary product form on operands whose types are hidden (`steps`). So a step
//! gets the usual kernels and threads, and lowers as any product does.

mod factors;
mod order;
mod steps;

pub use self::factors::Factors;
use self::{order::Order, steps::Steps};
use super::{block::Block, copy::copy, patch::Patch, run::Run, scratch::Stores};
use crate::{
    element::Semiring,
    form::{Form, Intermediate, Kernels, Product, Region, Store, unit},
    shape::Rank,
};

/// Planning costs about as much as this many operations.
const LEAST_WORK: usize = 1 << 11;

impl<Pair, A, B, R: Rank, Uses: Kernels> Product<Pair, A, B, R, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Run,
    B: Run<Loops = A::Loops>,
{
    /// Computes `region` in row-major order at the place that `out` gives, if it is a matrix and
    /// some other order is cheaper than the written one.
    ///
    /// # Safety
    /// As for [`Run`]. The form has not been prepared.
    #[inline(never)]
    pub(super) unsafe fn reorder(
        &mut self,
        region: &Region<R>,
        out: &mut dyn FnMut(&mut Stores) -> Option<*mut Pair::Output>,
        stores: &mut Stores,
    ) -> Option<(Store<Pair::Output, R>, Intermediate)> {
        let dims = region.dims();
        let mut long = (0..R::N).filter(|&axis| dims[axis] > 1);
        let axes = [long.next(), long.next()];
        if long.next().is_some()
            || self.probe(R::splat(0)).work.saturating_mul(region.once().reads) < LEAST_WORK
        {
            return None;
        }
        let plane_of = |region: &Region<R>| {
            let (points, counts) = (region.points(), region.counts());
            let steps = axes.map(|axis| points.along(unit::<R>(axis.unwrap_or(R::N))));
            Patch::new(region.first, steps, axes.map(|axis| axis.map_or(1, |axis| counts[axis])))
        };
        let (pair, mut region) = (self.pair, *region);
        let mut factors = Factors::new();
        let written = self.list_factors(&plane_of(&region), &mut factors)?;
        let cheaper = |factors: &_| Order::cheapest(factors).filter(|order| order.cost() < written);
        let mut order = cheaper(&factors);
        if order.is_none() && region.has_gaps() {
            // A Kronecker product has factors only when it is read whole.
            region = region.once();
            factors.clear();
            self.list_factors(&plane_of(&region), &mut factors)?;
            order = cheaper(&factors);
        }
        let (order, plane) = (order.as_ref()?, plane_of(&region));
        let store = Store::new(out(stores)?, region);
        let dense =
            if region.has_gaps() { stores.reserve(plane.rows * plane.cols)? } else { store.first };
        // SAFETY: the factors are planes of this form inside the region (E1), and they have one type.
        unsafe {
            let result =
                Steps::<Pair, A::Elem, B::Elem>::new(pair, stores).run(&factors, order, dense);
            if region.has_gaps() && !stores.is_dry() {
                let dense = Block::dense(dense, plane.cols).strided();
                copy(dense, store.matrix(&plane), plane.rows, plane.cols);
            }
            Some((store, result))
        }
    }

    /// Lists both operands. Returns the multiplications of the written order.
    pub(super) fn list_factors(
        &mut self,
        plane: &Patch<R>,
        factors: &mut Factors<Pair::Output>,
    ) -> Option<f64> {
        let (results, depth) = (plane.converted::<A::Loops>(Self::extend), self.sum.depth());
        let (terms, term) = (&mut self.sum.form, unit::<A::Loops>(R::N));
        let (tall, wide) = (
            Patch { across: term, cols: depth, ..results },
            Patch { down: term, rows: depth, ..results },
        );
        let own = plane.rows as f64 * plane.cols as f64 * depth as f64;
        if factors.is_in_kronecker() || depth == 0 {
            None
        } else if !terms.left.probe(results.across).moves && !terms.right.probe(results.down).moves
        {
            Some(
                factors.list(&mut terms.left, &tall)?
                    + factors.list(&mut terms.right, &wide)?
                    + own,
            )
        } else if !terms.right.probe(results.across).moves && !terms.left.probe(results.down).moves
        {
            Some(
                factors.list(&mut terms.right, &tall)?
                    + factors.list(&mut terms.left, &wide)?
                    + own,
            )
        } else {
            None
        }
    }
}
