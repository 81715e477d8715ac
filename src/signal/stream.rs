//! A FIR filter for a signal that arrives in blocks.

use super::{Convolve, Mode};
use crate::{
    Array, ShapeError, ViewMut,
    element::{Element, Number, PlusTimes, Semiring},
    expr::{Constant, Evaluate, Expr, IntoExpr, Join, Lazy, Reshape, Slice},
    shape::{Extent, OrPanic},
};

/// What filtering `Sample`s with `Tap`s gives.
type Output<Sample, Tap> = <PlusTimes as Semiring<Sample, Tap>>::Output;

/// A block up to this long, or as long as the kernel, is copied next to the samples before it.
const SHORT_BLOCK: usize = 1024;

/// A FIR filter that carries its state from one block of a signal to the next.
///
/// The results for all the blocks, and then those of [`flush`](Self::flush), are together
/// `signal.convolve(taps, Mode::Full).step(decimation)`, however the signal is cut. With `std`, it
/// allocates nothing after the first block.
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
    /// The latest samples, at least one per tap, lie just before `end`.
    samples: Array<Sample, (usize,)>,
    end: usize,
    decimation: usize,
    /// How many results are dropped before the next one is kept.
    skipped: usize,
    /// Whether the working memory that longer blocks may need has been set aside.
    #[cfg(feature = "std")]
    reserved: bool,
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
        let taps = taps.runtime_shape().try_eval()?;
        if taps.is_empty() {
            return Err(ShapeError::new("StreamingFir", format_args!("the kernel is empty")));
        }
        if decimation == 0 {
            return Err(ShapeError::new("StreamingFir", format_args!("cannot decimate by 0")));
        }
        let (end, room) = (taps.len(), 2 * taps.len().max(SHORT_BLOCK));
        Ok(Self {
            taps,
            samples: Array::try_zeros([end + room])?,
            end,
            decimation,
            skipped: 0,
            #[cfg(feature = "std")]
            reserved: false,
        })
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
        let (block, taps) = (block.runtime_shape(), self.taps.len());
        let len = block.len();
        #[cfg(feature = "std")]
        if !core::mem::replace(&mut self.reserved, true) {
            crate::eval::reserve_for_fir(taps, self.decimation);
        }
        // A long block is read where it lies, and only its end is kept.
        let (copied, kept) = if len <= taps.max(SHORT_BLOCK) { (len, len) } else { (0, taps) };
        let start = self.append(block.drop(len - kept));
        let dropped = self.skip(len);
        self.filtered(self.samples.drop(start).take(taps + copied).cat(block.drop(copied)), dropped)
    }

    /// The results that remain if the signal ends here. The filter is then as new.
    pub fn flush(&mut self) -> Expr<impl Lazy<Output<Sample, Tap>>, (usize,)> {
        let taps = self.taps.len();
        let start = self.append(Expr { node: Constant(Sample::NOUGHT), shape: (taps,) });
        let dropped = core::mem::take(&mut self.skipped).min(taps - 1);
        self.filtered(self.samples.drop(start).take(2 * taps - 1), dropped)
    }

    /// Forgets the signal so far.
    pub fn reset(&mut self) {
        let _ = self.flush();
    }

    /// Stores `new`, and returns where the samples before it start, one per tap.
    #[inline(always)]
    fn append<N: Lazy<Sample>>(&mut self, new: Expr<N, (usize,)>) -> usize {
        let (samples, taps) = (self.samples.as_mut_slice(), self.taps.len());
        if self.end + new.len() > samples.len() {
            samples.copy_within(self.end - taps..self.end, 0);
            self.end = taps;
        }
        ViewMut::from(&mut samples[self.end..][..new.len()]).assign(new);
        self.end += new.len();
        self.end - new.len() - taps
    }

    /// Counts `len` more samples, and returns how many of their first results are dropped.
    #[inline]
    fn skip(&mut self, len: usize) -> usize {
        let skipped = self.skipped;
        self.skipped = match len.checked_sub(skipped) {
            Some(rest) => (self.decimation - rest % self.decimation) % self.decimation,
            None => skipped - len,
        };
        skipped.min(len)
    }

    /// The first window of `samples` holds only old ones, so even an empty block has a valid part.
    #[inline(always)]
    fn filtered<N: Lazy<Sample>>(
        &self,
        samples: Expr<N, (usize,)>,
        dropped: usize,
    ) -> Expr<impl Lazy<Output<Sample, Tap>>, (usize,)> {
        samples.convolve(&self.taps, Mode::Valid).drop(1 + dropped).step(self.decimation)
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
