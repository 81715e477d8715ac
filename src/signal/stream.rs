//! A FIR filter for a signal that arrives in blocks.

use super::{Convolve, Mode};
use crate::{
    Array, ShapeError,
    element::{Element, Number, PlusTimes, Semiring},
    expr::{Constant, Evaluate, Expr, IntoExpr, Join, Lazy, Slice},
    shape::{Extent, OrPanic},
};

/// What filtering `Sample`s with `Tap`s gives.
type Output<Sample, Tap> = <PlusTimes as Semiring<Sample, Tap>>::Output;

/// A FIR filter that carries its state from one block of a signal to the next.
///
/// The results for all the blocks, and then those of [`flush`](Self::flush), are together
/// `signal.convolve(taps, Mode::Full).step(decimation)`, however the signal is cut. The filter
/// allocates only when it is made.
///
/// ```
/// use psiray::{prelude::*, signal::StreamingFir};
///
/// let mut filter = StreamingFir::new(&array![5, 6, 7]);
/// assert_eq!(filter.process(&array![1, 2, 3]).eval(), array![5, 16, 34]);
/// assert_eq!(filter.process(&array![4]).eval(), array![52]);
/// assert_eq!(filter.flush().eval(), array![45, 28]);
/// ```
#[derive(Clone)]
pub struct StreamingFir<Sample: Element, Tap: Element = Sample> {
    taps: Array<Tap, (usize,)>,
    /// The latest samples, one per tap.
    history: Array<Sample, (usize,)>,
    /// The history before the last block, which that block's results read.
    previous: Array<Sample, (usize,)>,
    decimation: usize,
    /// How many results are dropped before the next one is kept.
    skipped: usize,
}

impl<Sample: Number, Tap: Element> StreamingFir<Sample, Tap>
where
    PlusTimes: Semiring<Sample, Tap>,
{
    /// A filter with one result for each sample.
    ///
    /// # Panics
    /// If there are no taps.
    #[track_caller]
    pub fn new<Len: Extent>(taps: impl IntoExpr<Elem = Tap, Shape = (Len,)>) -> Self {
        Self::decimating(taps, 1)
    }

    /// A filter that computes only every `decimation`-th result, from the first.
    ///
    /// # Panics
    /// If there are no taps, or `decimation` is 0.
    #[track_caller]
    pub fn decimating<Len: Extent>(
        taps: impl IntoExpr<Elem = Tap, Shape = (Len,)>,
        decimation: usize,
    ) -> Self {
        Self::try_decimating(taps, decimation).or_panic()
    }

    /// [`decimating`](Self::decimating), with an error in place of the panic.
    pub fn try_decimating<Len: Extent>(
        taps: impl IntoExpr<Elem = Tap, Shape = (Len,)>,
        decimation: usize,
    ) -> Result<Self, ShapeError> {
        let taps = vector(taps).try_eval()?;
        if taps.is_empty() {
            return Err(ShapeError::new("StreamingFir", format_args!("the kernel is empty")));
        }
        if decimation == 0 {
            return Err(ShapeError::new("StreamingFir", format_args!("cannot decimate by 0")));
        }
        let history = Array::try_zeros(taps.shape())?;
        Ok(Self { taps, previous: history.clone(), history, decimation, skipped: 0 })
    }

    /// How many results the next block gives, if it has `len` samples.
    pub fn results(&self, len: usize) -> usize {
        len.saturating_sub(self.skipped).div_ceil(self.decimation)
    }

    /// Takes in the next block, which may have any length, and returns its results to evaluate or
    /// assign. The filter moves on whether or not they are computed.
    #[inline]
    pub fn process<Len: Extent>(
        &mut self,
        block: impl IntoExpr<Elem = Sample, Shape = (Len,), Node: Lazy<Sample>>,
    ) -> Expr<impl Lazy<Output<Sample, Tap>>, (usize,)> {
        let block = vector(block);
        let dropped = self.advance(block);
        self.filtered(block, dropped)
    }

    /// The results that remain if the signal ends here. The filter is then as new.
    pub fn flush(&mut self) -> Expr<impl Lazy<Output<Sample, Tap>>, (usize,)> {
        let zeros = Expr { node: Constant(Sample::NOUGHT), shape: (self.taps.len() - 1,) };
        let dropped = self.advance(zeros);
        self.reset();
        self.filtered(zeros, dropped)
    }

    /// Forgets the signal so far.
    pub fn reset(&mut self) {
        self.history.as_mut_slice().fill(Sample::NOUGHT);
        self.skipped = 0;
    }

    /// Moves past `block`, and returns how many of its first results are dropped.
    #[inline(always)]
    fn advance<N: Lazy<Sample>>(&mut self, block: Expr<N, (usize,)>) -> usize {
        let (len, skipped) = (block.len(), self.skipped);
        core::mem::swap(&mut self.history, &mut self.previous);
        self.history.assign(self.previous.cat(block).drop(len));
        self.skipped = match len.checked_sub(skipped) {
            Some(rest) => (self.decimation - rest % self.decimation) % self.decimation,
            None => skipped - len,
        };
        skipped.min(len)
    }

    #[inline(always)]
    fn filtered<N: Lazy<Sample>>(
        &self,
        block: Expr<N, (usize,)>,
        dropped: usize,
    ) -> Expr<impl Lazy<Output<Sample, Tap>>, (usize,)> {
        // The first window is the history alone, so that even an empty block has a valid part.
        let results = self.previous.cat(block).convolve(&self.taps, Mode::Valid);
        results.drop(1 + dropped).step(self.decimation)
    }
}

impl<Sample: Element, Tap: Element> core::fmt::Debug for StreamingFir<Sample, Tap> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("StreamingFir")
            .field("taps", &self.taps.len())
            .field("decimation", &self.decimation)
            .finish_non_exhaustive()
    }
}

#[inline(always)]
fn vector<X: IntoExpr<Shape = (Len,)>, Len: Extent>(operand: X) -> Expr<X::Node, (usize,)> {
    let operand = operand.lazy();
    Expr { shape: (operand.len(),), node: operand.node }
}
