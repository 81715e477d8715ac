//! The form of a sparse matrix, and the products that visit only its entries.

use super::{Affine, Form, Kernels, Map, Point, Probe, Product, Store, unit};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Input, Kernel, Source, Term, TermKind},
};
use crate::{
    array::Compressed,
    element::{Binary, Element, Monoid, Op, Order, Semiring},
    shape::{Axes, Rank},
};

/// Reads a sparse matrix.
#[derive(Clone, Copy)]
pub struct Sparse<'a, T, L: Rank> {
    pub matrix: Compressed<'a, T>,
    pub index: Map<L, Axes<2>>,
}

impl<'a, T: Element, L: Rank> Sparse<'a, T, L> {
    /// This form of loops that are themselves given by `loops`.
    #[inline(always)]
    pub fn of<Outer: Rank>(self, loops: &Map<Outer, L>) -> Sparse<'a, T, Outer> {
        Sparse { matrix: self.matrix, index: self.index.of(loops) }
    }

    /// The axis that the last loop runs along, if it moves only one, and no other loop moves that.
    #[inline]
    fn summed_axis(&self) -> Option<usize> {
        let moves = |axis: Affine<L>, this: usize| axis.along(unit::<L>(this)) != 0;
        let axis = match self.index.0.map(|axis| moves(axis, L::N - 1)) {
            [true, false] => 0,
            [false, true] => 1,
            _ => return None,
        };
        (0..L::N - 1).all(|this| !moves(self.index.0[axis], this)).then_some(axis)
    }

    /// A program's input is dense. This one has `element(offset of the entry)` everywhere.
    #[cfg(feature = "std")]
    fn load<U: Element>(
        &self,
        address: usize,
        element: impl Fn(Option<usize>) -> U,
        index: &[Index],
        lowering: &mut Lowering,
    ) -> Term {
        let (rows, cols) = (self.matrix.starts.len() - 1, self.matrix.cols);
        let (dims, strides) = (std::vec![rows, cols], std::vec![]);
        let input =
            Input { name: Default::default(), element: U::TYPE, dims, strides, address, digest: 0 };
        let value = |at| element(self.matrix.gamma([at / cols, at % cols])).to_scalar();
        let source =
            Source::Input(lowering.input_with(input, || (0..rows * cols).map(value).collect()));
        Term::new::<U>(TermKind::Load { source, index: self.index.lower(index) })
    }

    /// Whether the element at `index` is an entry.
    #[cfg(feature = "std")]
    fn lower_pattern(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        self.load(self.matrix.starts.as_ptr().addr(), |entry| entry.is_some(), index, lowering)
    }
}

impl<T: Element, L: Rank> Form for Sparse<'_, T, L> {
    type Elem = T;
    type Loops = L;
    const STAGES: bool = false;
    const SPARSE: bool = true;

    #[inline(always)]
    fn sparse(&self) -> Option<Sparse<'_, T, L>> {
        Some(*self)
    }

    #[inline]
    fn probe(&self, step: Point<L>) -> Probe {
        let [down, across] = self.index.along(step);
        let dense = down.wrapping_mul(self.matrix.cols as isize).wrapping_add(across);
        Probe::load(dense).moving_if(down != 0)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let Compressed { starts, values, zero, .. } = self.matrix;
        self.load(
            starts.as_ptr().addr(),
            |entry| entry.map_or(zero, |at| values[at]),
            index,
            lowering,
        )
    }
}

/// The operand whose entries a product visits, and which of its two axes is summed over.
pub enum Entries<'a, A: Form, B: Form> {
    Left(Sparse<'a, A::Elem, A::Loops>, usize),
    Right(Sparse<'a, B::Elem, B::Loops>, usize),
}

impl<Pair, A, B, R: Rank, Uses: Kernels> Product<Pair, A, B, R, Uses>
where
    Pair: Semiring<A::Elem, B::Elem>,
    A: Form,
    B: Form<Loops = A::Loops>,
{
    /// Whether an operand is sparse, and its zeros can be left out of the sums.
    pub const SKIPS: bool = (A::SPARSE || B::SPARSE)
        && A::Loops::N == R::N + 1
        && matches!(<Pair::Add as Binary<Pair::Output>>::OP, Op::Add)
        && !matches!(<Pair::Add as Monoid<Pair::Output>>::ORDER, Order::Written)
        && matches!(<Pair::Mul as Binary<A::Elem, B::Elem>>::OP, Op::Mul);

    #[inline(always)]
    pub fn store(&self) -> Option<&Store<Pair::Output, R>> {
        if Self::SKIPS { self.store.as_ref() } else { None }
    }

    /// The entries to visit, if this is a sparse product.
    #[inline(always)]
    pub fn entries(&self) -> Option<Entries<'_, A, B>> {
        if !Self::SKIPS || self.sum.depth() == 0 {
            return None;
        }
        let terms = &self.sum.form;
        let left =
            terms.left.sparse().and_then(|left| Some(Entries::Left(left, left.summed_axis()?)));
        left.or_else(|| {
            terms.right.sparse().and_then(|right| Some(Entries::Right(right, right.summed_axis()?)))
        })
    }

    /// A sum whose terms are 0 where there is no entry, if this is a sparse product.
    #[cfg(feature = "std")]
    pub(super) fn lower_sparse(&self, index: &[Index], lowering: &mut Lowering) -> Option<Term> {
        let terms = Masked {
            entries: self.entries()?,
            terms: &self.sum.form,
            zero: self.sum.operation.identity(),
        };
        let depths = &self.sum.depths.as_ref()[R::N..];
        Some(lowering.reduce(&self.sum.operation, &terms, depths, Kernel::Sparse, index))
    }
}

/// `terms` where there is an entry, else `zero`.
#[cfg(feature = "std")]
struct Masked<'a, A: Form, B: Form, F: Form> {
    entries: Entries<'a, A, B>,
    terms: &'a F,
    zero: F::Elem,
}

#[cfg(feature = "std")]
impl<A: Form, B: Form, F: Form> Form for Masked<'_, A, B, F> {
    type Elem = F::Elem;
    type Loops = F::Loops;
    const STAGES: bool = F::STAGES;

    fn probe(&self, step: Point<F::Loops>) -> Probe {
        self.terms.probe(step)
    }

    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let term = self.terms.lower(index, lowering);
        let stored = match &self.entries {
            Entries::Left(left, _) => left.lower_pattern(index, lowering),
            Entries::Right(right, _) => right.lower_pattern(index, lowering),
        };
        Term::apply::<F::Elem>(Op::Select, [stored, term, Term::constant(self.zero)])
    }
}
