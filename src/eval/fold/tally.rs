//! Reductions that take their operand a block at a time.

use crate::{
    element::{Element, Order},
    eval::{
        block::Block,
        cover::chunks,
        fold::{Terms, fold_nest, terms_cutting, terms_nest},
        patch::Patch,
        run::{Run, block, merged_direction},
        scratch::{Need, STACK_BYTES, Stack, Stores, Workspace},
    },
    form::{Point, Probe, Region},
    shape::Rank,
};

/// A reduction of terms of type `T` that lie in memory.
pub trait Tally<T> {
    type Total: Element;
    const ORDER: Order;

    fn start(&self) -> Self::Total;
    fn merge(&self, a: Self::Total, b: Self::Total) -> Self::Total;

    /// Takes each row of `terms` into `out[row * stride]`.
    ///
    /// # Safety
    /// The terms and the totals are initialised (E2).
    unsafe fn add_rows(
        &self,
        terms: Block<T>,
        size: [usize; 2],
        out: *mut Self::Total,
        stride: usize,
    );
}

/// A [`Tally`] of the elements of a form, each of which is computed once.
pub struct Tallying<'a, How, F>(pub &'a How, pub &'a F);

impl<How: Tally<F::Elem>, F: Run> Terms<How::Total, F::Loops> for Tallying<'_, How, F> {
    fn order(&self) -> Order {
        How::ORDER
    }

    fn identity(&self) -> How::Total {
        self.0.start()
    }

    fn combine(&self, a: How::Total, b: How::Total) -> How::Total {
        self.0.merge(a, b)
    }

    fn is_settled(&self, _: How::Total) -> bool {
        false
    }

    fn probe(&self, step: Point<F::Loops>) -> Probe {
        self.1.probe(step)
    }

    unsafe fn fold(&self, patch: &Patch<F::Loops>, out: *mut How::Total, stride: usize) {
        let cutting = terms_cutting(How::ORDER, self.1, patch);
        // SAFETY: passed on from the caller.
        chunks(
            [patch.rows, patch.cols],
            cutting,
            Need::block::<F::Elem>(),
            &mut |rect, mut scratch| unsafe {
                let terms = block(self.1, &patch.part(rect), &mut scratch);
                self.0.add_rows(terms, [rect.rows, rect.cols], out.add(rect.row * stride), stride);
            },
        );
    }
}

impl<How: Tally<F::Elem>, F: Run> Tallying<'_, How, F> {
    /// The total of the box of `dims` from `origin`.
    ///
    /// # Safety
    /// As for [`fold`](super::fold::fold).
    #[inline]
    pub unsafe fn total(
        &self,
        origin: Point<F::Loops>,
        dims: &[usize],
        parallel: bool,
    ) -> How::Total {
        if dims.contains(&0) {
            return self.0.start();
        }
        let size = dims.iter().product();
        if const { F::Loops::N > 0 }
            && size <= STACK_BYTES / size_of::<F::Elem>().max(1)
            && let Some(across) = merged_direction(self.1, 0, dims)
        {
            let (row, mut total) = (Patch::row(origin, across, size), self.0.start());
            if let Some(terms) = self.1.stored(&row).and_then(|terms| terms.block(size)) {
                // SAFETY: the row is the box (E1, E2).
                unsafe { self.0.add_rows(terms, [1, size], &raw mut total, 0) };
                return total;
            } else if const { matches!(How::ORDER, Order::Free) && cfg!(feature = "alloc") }
                && !parallel
            {
                let mut stack: Stack = Stack::uninit();
                let mut workspace = Workspace::new(&mut stack);
                let terms = workspace.block(1, size);
                // SAFETY: the row is the box (E1), and is filled before it is read (E2).
                unsafe {
                    self.1.fill(&row, terms);
                    self.0.add_rows(terms, [1, size], &raw mut total, 0);
                }
                return total;
            }
        }
        // SAFETY: passed on from the caller.
        unsafe { fold_nest(self, &terms_nest(self, origin, dims), parallel) }
    }
}

/// The total of all the elements. The caller is as described in [`entry`](super::entry).
#[inline]
pub fn tally<F: Run, How: Tally<F::Elem>>(
    how: &How,
    mut form: F,
    dims: &[usize],
    parallel: bool,
) -> How::Total {
    // SAFETY: E1.
    Stores::with::<F, _>(parallel, |stores| unsafe {
        if !dims.contains(&0) {
            form.prepare(&Region::whole(dims), stores);
        }
        Tallying(how, &form).total(F::Loops::splat(0), dims, parallel)
    })
}
