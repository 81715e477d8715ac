//! The form of `reshape`.

use super::{Affine, Form, Nest, Point, Probe, coordinate, with_coordinate};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};
use crate::shape::Rank;

/// Reads its operand at a row-major position.
pub struct Unravel<L: Rank, F: Form> {
    pub position: Affine<L>,
    pub form: F,
    pub dims: <F::Loops as Rank>::Each<usize>,
    /// `dims`, with each axis merged into the next wherever the operand cannot tell. A contiguous
    /// operand is left with one axis, and then no division is needed.
    pub radices: Point<F::Loops>,
}

impl<L: Rank, F: Form> Unravel<L, F> {
    #[inline(always)]
    pub fn new(position: Affine<L>, form: F, dims: <F::Loops as Rank>::Each<usize>) -> Self {
        Self { position, form, dims, radices: F::Loops::each(|k| dims[k].max(1) as isize) }
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn merge_axes(&mut self) {
        let (mut outer, mut axis) = (None, 0);
        while axis < F::Loops::N {
            if self.dims[axis] > 1
                && let Some(outer) = outer.replace(axis)
                && !self.form.probe(Nest::<F::Loops>::carry(outer, axis, self.dims[axis])).moves
            {
                let radix = self.dims[axis] as isize * coordinate::<F::Loops>(self.radices, outer);
                self.radices = with_coordinate::<F::Loops>(self.radices, outer, 1);
                self.radices[axis] = radix;
            }
            axis += 1;
        }
    }

    /// The operand's index at a position, or its step for a change of position.
    #[cfg_attr(optimised, inline(always))]
    pub fn digits(&self, position: isize) -> Point<F::Loops> {
        let (mut digits, mut rest) = (F::Loops::splat(0), position);
        if let Some(last) = F::Loops::N.checked_sub(1)
            && position.unsigned_abs() < self.radices[last] as usize
        {
            return with_coordinate::<F::Loops>(digits, last, position);
        }
        for axis in (0..F::Loops::N).rev() {
            let radix = self.radices[axis];
            if rest.unsigned_abs() < radix as usize {
                (digits[axis], rest) = (rest, 0);
            } else if radix > 1 {
                (digits[axis], rest) = (rest % radix, rest / radix);
            }
        }
        digits
    }
}

impl<L: Rank, F: Form> Form for Unravel<L, F> {
    type Elem = F::Elem;
    type Loops = L;
    const STAGES: bool = F::STAGES;
    const COSTLY: bool = F::COSTLY;
    const FACTORS: bool = F::IS_TABLE && F::Loops::N == 4;
    const PIECEWISE: bool = true;

    #[cfg_attr(optimised, inline(always))]
    fn probe(&self, step: Point<L>) -> Probe {
        let change = self.position.along(step);
        self.form.probe(self.digits(change)).crossing_seams_if(change != 0).costing(1)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        self.form.lower(&self.position.lower(index).unravel(self.dims.as_ref()), lowering)
    }
}
