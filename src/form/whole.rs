//! The form of operations that need a whole line of their operand at once: FFTs, scans, sorts.

use super::{Form, Point, Probe, Region, Store};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term, Transform},
};
use crate::{element::Element, shape::Rank};

/// A function from lines of `A` to lines.
pub trait LineOp<A> {
    type Output: Element;

    /// The length of the result for a line of `len`.
    fn result_len(&self, len: usize) -> usize {
        len
    }

    /// How much of a line of `len` the results up to position `last` depend on.
    fn needed(&self, len: usize, _last: usize) -> usize {
        len
    }

    /// The operation as plain data, with any arrays that it reads added to the inputs.
    #[cfg(feature = "std")]
    fn transform(&self, lowering: &mut Lowering) -> Transform;
}

/// A [`LineOp`] on each line along `axis`. The lines that are read are evaluated beforehand.
pub struct Whole<Operation: LineOp<F::Elem>, F: Form> {
    pub operation: Operation,
    pub axis: usize,
    /// The operand's extents.
    pub dims: <F::Loops as Rank>::Each<usize>,
    pub form: F,
    pub store: Option<Store<Operation::Output, F::Loops>>,
}

impl<Operation: LineOp<F::Elem>, F: Form> Whole<Operation, F> {
    /// The part of the operand that a region of the result depends on.
    #[inline(always)]
    pub fn source(&self, result: &Region<F::Loops>) -> Region<F::Loops> {
        let len = self.operation.needed(self.dims[self.axis], result.last[self.axis] as usize);
        result.with(self.axis, (0, len as isize - 1))
    }
}

impl<Operation: LineOp<F::Elem>, F: Form> Form for Whole<Operation, F> {
    type Elem = Operation::Output;
    type Loops = F::Loops;
    const STAGES: bool = true;
    const STORED: bool = true;

    #[inline]
    fn probe(&self, step: Point<F::Loops>) -> Probe {
        let stride = match &self.store {
            Some(store) => store.offset.along(step),
            None => step.as_ref().iter().any(|&k| k != 0).into(),
        };
        Probe::load(stride)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let region = self
            .store
            .as_ref()
            .map_or(Region::whole(self.dims.as_ref()), |store| self.source(&store.region));
        let transform = self.operation.transform(lowering);
        lowering.staged::<Self::Elem, F>(&self.form, &region, Some((self.axis, transform)), index)
    }
}
