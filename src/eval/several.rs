//! Reductions that take their operand a block at a time: counts, and several totals at once.

use core::{marker::PhantomData, slice};

use super::{
    block::Block,
    cover::chunks,
    few::{FEW, for_elements, is_cheap, operations},
    fold::{Terms, fold_nest, terms_cutting, terms_nest},
    fold_rows::fold_rows,
    patch::Patch,
    run::{Run, block, merged_direction},
    scratch::{Need, STACK_BYTES, Stack, Stores, Workspace},
};
use crate::{
    element::{Binary, Element, Monoid, Op, Order, Unary, simd::vectorized},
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
                let mut stack = Stack::uninit();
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

/// How many elements are true. The caller is as for [`tally`].
#[inline(always)]
pub fn count<F: Run<Elem = bool>>(form: F, dims: &[usize], parallel: bool) -> usize {
    if const { is_cheap::<F>() } && operations(&form, dims.iter().product()) <= FEW {
        let mut count = 0u32;
        for_elements(
            form,
            dims,
            #[inline(always)]
            |_, value| count += u32::from(value),
        );
        return count as usize;
    }
    tally(&Trues, form, dims, parallel)
}

/// Counts trues.
struct Trues;

impl Trues {
    /// Lanes of one byte count eight times as many a step as lanes of a `usize` would.
    #[inline(always)]
    fn among(values: &[bool]) -> usize {
        const LANES: usize = 64;
        let (vectors, rest) = values.as_chunks::<LANES>();
        let (words, rest) = rest.as_chunks::<8>();
        let bytes: u64 = words.iter().map(|word| u64::from_le_bytes(word.map(u8::from))).sum();
        // The product's top byte is the sum of the bytes.
        let mut count = (bytes.wrapping_mul(u64::MAX / 0xff) >> 56) as usize;
        count += rest.iter().filter(|&&value| value).count();
        for run in vectors.chunks(u8::MAX.into()) {
            let mut lanes = [0u8; LANES];
            for vector in run {
                for lane in 0..LANES {
                    lanes[lane] += u8::from(vector[lane]);
                }
            }
            count += usize::from(
                core::hint::black_box(lanes).iter().map(|&lane| u16::from(lane)).sum::<u16>(),
            );
        }
        count
    }
}

impl Tally<bool> for Trues {
    type Total = usize;
    const ORDER: Order = Order::Free;

    fn start(&self) -> usize {
        0
    }

    fn merge(&self, a: usize, b: usize) -> usize {
        a + b
    }

    unsafe fn add_rows(
        &self,
        terms: Block<bool>,
        [rows, cols]: [usize; 2],
        out: *mut usize,
        stride: usize,
    ) {
        vectorized!(_simd => for row in 0..rows {
            // SAFETY: passed on from the caller.
            unsafe { *out.add(row * stride) += Self::among(slice::from_raw_parts(terms.row(row), cols)) };
        });
    }
}

/// A tuple of 2 to 4 [`Monoid`]s over `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of 2 to 4 operations that can reduce `{T}`",
    note = "write, for example, `(Min, Max, Plus)`"
)]
pub trait Monoids<T>: sealed::Members<T> {}

pub(crate) mod sealed {
    use super::{Block, Element, Order};

    pub trait Members<T> {
        /// One `T` for each.
        type Totals: Element;
        const STRICTEST: Order;

        fn identities(&self) -> Self::Totals;
        fn combine(&self, a: Self::Totals, b: Self::Totals) -> Self::Totals;
        fn repeated(term: T) -> Self::Totals;

        /// As [`Tally::add_rows`](super::Tally::add_rows).
        #[allow(clippy::missing_safety_doc, reason = "stated there")]
        unsafe fn fold_each(
            &self,
            terms: Block<T>,
            size: [usize; 2],
            out: *mut Self::Totals,
            stride: usize,
        );
    }
}
use sealed::Members;

const fn strictest(orders: &[Order]) -> Order {
    match orders {
        [] => Order::Free,
        [Order::Written, ..] => Order::Written,
        [first, rest @ ..] => match strictest(rest) {
            Order::Free => *first,
            stricter => stricter,
        },
    }
}

macro_rules! monoids {
    ($($monoid:ident $_other:ident $place:tt)*) => {
        impl<T: Element, $($monoid: Monoid<T>),*> Monoids<T> for ($($monoid,)*) {}

        impl<T: Element, $($monoid: Monoid<T>),*> Members<T> for ($($monoid,)*) {
            type Totals = ($(monoids!(@term $monoid),)*);
            const STRICTEST: Order = strictest(&[$($monoid::ORDER),*]);

            #[inline(always)]
            fn identities(&self) -> Self::Totals {
                ($(self.$place.identity(),)*)
            }

            #[inline(always)]
            fn combine(&self, a: Self::Totals, b: Self::Totals) -> Self::Totals {
                ($(self.$place.apply(a.$place, b.$place),)*)
            }

            #[inline(always)]
            fn repeated(term: T) -> Self::Totals {
                ($({ let term: monoids!(@term $monoid) = term; term },)*)
            }

            unsafe fn fold_each(&self, terms: Block<T>, size: [usize; 2], out: *mut Self::Totals, stride: usize) {
                // A tuple of equal types has no padding, so its stride is a whole number of them.
                let stride = stride * [$($place),*].len();
                // SAFETY: passed on from the caller.
                unsafe { $(fold_rows(&self.$place, terms, size, &raw mut (*out).$place, stride);)* }
            }
        }
    };
    (@term $_monoid:ident) => { T };
}

/// Calls `$each!(A Other 0 B Other 1 …)` for each size of tuple that has several outputs.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!(A W 0 B X 1);
        $each!(A W 0 B X 1 C Y 2);
        $each!(A W 0 B X 1 C Y 2 D Z 3);
    };
}
pub(crate) use for_tuples;
for_tuples!(monoids);

/// Several monoids over `T`, as one over tuples.
#[derive(Clone, Copy)]
pub struct Each<Operations, T>(pub Operations, pub PhantomData<T>);

impl<T, Operations: Monoids<T>> Binary<Operations::Totals> for Each<Operations, T> {
    type Output = Operations::Totals;
    const OP: Op = Op::Named("each");

    #[inline(always)]
    fn apply(&self, a: Self::Output, b: Self::Output) -> Self::Output {
        self.0.combine(a, b)
    }
}

impl<T, Operations: Monoids<T>> Monoid<Operations::Totals> for Each<Operations, T> {
    const ORDER: Order = Operations::STRICTEST;

    #[inline(always)]
    fn identity(&self) -> Operations::Totals {
        self.0.identities()
    }
}

impl<T, Operations: Monoids<T>> Tally<T> for Each<Operations, T> {
    type Total = Operations::Totals;
    const ORDER: Order = Operations::STRICTEST;

    fn start(&self) -> Self::Total {
        self.0.identities()
    }

    fn merge(&self, a: Self::Total, b: Self::Total) -> Self::Total {
        self.0.combine(a, b)
    }

    unsafe fn add_rows(
        &self,
        terms: Block<T>,
        size: [usize; 2],
        out: *mut Self::Total,
        stride: usize,
    ) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.fold_each(terms, size, out, stride) }
    }
}

/// Makes a term into one for each of `Operations`.
pub struct Repeat<Operations>(pub PhantomData<fn() -> Operations>);

impl<Operations> Clone for Repeat<Operations> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<Operations> Copy for Repeat<Operations> {}

impl<T, Operations: Monoids<T>> Unary<T> for Repeat<Operations> {
    type Output = Operations::Totals;
    const OP: Op = Op::Pair;

    #[inline(always)]
    fn apply(&self, term: T) -> Self::Output {
        Operations::repeated(term)
    }
}
