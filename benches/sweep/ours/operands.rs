//! The inputs of the operations, and the timing of an operation on them through each interface.

use std::hint::black_box;

use psiray::{
    element::Element,
    expr::{Node, Par, Within},
    prelude::*,
    shape::IntoShape,
};
use psiray_benches::sweep::{
    LARGEST_SQUARE, Layout, Mode, Request, TAPS, Value, definite, least_time, positions, samples,
};

type In<T, S> = View<'static, T, S>;
type Timed<'a, Out> = &'a dyn Fn(&mut Out);

/// What an operation may read. `S` has `R` rows of `C` elements, and `K` is [`TAPS`].
#[derive(Clone, Copy)]
pub struct Operands<T: 'static, S: Shape, R: Extent, C: Extent, K: Extent> {
    pub a: In<T, S>,
    pub b: In<T, S>,
    pub row: In<T, (C,)>,
    pub column: In<T, (R,)>,
    pub square: In<T, (C, C)>,
    pub definite: In<T, (C, C)>,
    pub taps: In<T, (K,)>,
    pub kernel: In<T, (K, K)>,
    pub some_rows: In<usize, (R,)>,
    pub some_columns: In<usize, (C,)>,
}

/// The arrays behind [`Operands`].
pub struct Inputs<'a, T: 'static, S: Shape, R: Extent, C: Extent, K: Extent> {
    request: &'a Request,
    a: &'static Array<T, S>,
    b: &'static Array<T, S>,
    row: &'static Array<T, (C,)>,
    column: &'static Array<T, (R,)>,
    square: &'static Array<T, (C, C)>,
    definite: &'static Array<T, (C, C)>,
    taps: &'static Array<T, (K,)>,
    kernel: &'static Array<T, (K, K)>,
    some_rows: &'static Array<usize, (R,)>,
    some_columns: &'static Array<usize, (C,)>,
}

/// A shape that can be given to a constructor.
pub trait Given: Shape + IntoShape<Shape = Self> + Sync {}
impl<S: Shape + IntoShape<Shape = S> + Sync> Given for S {}

fn filled<T: Element + Value, S: Given>(
    shape: S,
    values: impl Iterator<Item = T>,
) -> &'static Array<T, S> {
    let mut array = Array::from_elem(shape, T::default());
    array.as_mut_slice().iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    Box::leak(Box::new(array))
}

impl<'a, T: Element + Value, S: Given, R: Extent, C: Extent, K: Extent> Inputs<'a, T, S, R, C, K>
where
    (R,): Given,
    (C,): Given,
    (C, C): Given,
    (K,): Given,
    (K, K): Given,
{
    /// `side` is `cols`, unless that is too large for a square.
    pub fn new(request: &'a Request, shape: S, (rows, cols, side, taps): (R, C, C, K)) -> Self {
        let (values, size) = (|seed| samples::<T>(seed, usize::MAX), request.size());
        Self {
            request,
            a: filled(shape, values(0)),
            b: filled(shape, values(1)),
            row: filled((cols,), values(2)),
            column: filled((rows,), values(3)),
            square: filled((side, side), values(4)),
            definite: filled((side, side), definite(size[1])),
            taps: filled((taps,), values(5).take(TAPS)),
            kernel: filled((taps, taps), values(6)),
            some_rows: filled((rows,), positions(size[0])),
            some_columns: filled((cols,), positions(size[1])),
        }
    }

    pub fn has_square(&self) -> bool {
        self.request.size()[1] <= LARGEST_SQUARE
    }

    #[inline(always)]
    fn with(&self, a: In<T, S>) -> Operands<T, S, R, C, K> {
        Operands {
            a,
            b: self.b.view(),
            row: self.row.view(),
            column: self.column.view(),
            square: self.square.view(),
            definite: self.definite.view(),
            taps: self.taps.view(),
            kernel: self.kernel.view(),
            some_rows: self.some_rows.view(),
            some_columns: self.some_columns.view(),
        }
    }

    /// The first operand's memory, read in another order.
    fn laid_out(&self, layout: Layout) -> In<T, S> {
        let ([rows, cols], (shape, data)) =
            (self.request.size(), (self.a.shape(), self.a.as_slice()));
        let (first, strides) = match layout {
            Layout::Reversed => (cols - 1, [cols as isize, -1]),
            Layout::Transposed => (0, [1, rows as isize]),
            _ => (0, [cols as isize, 1]),
        };
        let mut own = self.a.view().strides();
        let rank = own.as_ref().len();
        own.as_mut().copy_from_slice(&strides[2 - rank..]);
        View::from_strides(shape, own, first, data).unwrap()
    }

    /// Times an operation that gives an expression.
    #[inline(always)]
    pub fn lazy<N, Z: Given>(&self, name: &str, f: impl Fn(Operands<T, S, R, C, K>) -> Expr<N, Z>)
    where
        N: Node<Elem: Value> + Sync,
        Expr<N, Z>: Within<Z, Item = N::Elem>,
        Par<N, Z>: Within<Z, Item = N::Elem>,
    {
        for trial in self.request.trials(name) {
            let view = self.laid_out(trial.layout);
            let mut out = Array::from_elem(f(self.with(view)).shape(), N::Elem::default());
            let is_view = matches!(trial.layout, Layout::Reversed | Layout::Transposed);
            let run: Timed<Array<N::Elem, Z>> = match trial.mode {
                Mode::Eval => &|out| *out = f(self.with(self.a.view())).eval(),
                Mode::Par if const { S::KNOWN_SIZE.is_none() } => {
                    &|out| out.assign(f(self.with(view)).par())
                }
                _ if const { S::KNOWN_SIZE.is_none() } && is_view => {
                    &|out| out.assign(f(self.with(view)))
                }
                _ => &|out| out.assign(f(self.with(self.a.view()))),
            };
            let time = time(&mut out, run);
            trial.report("psiray", time, out.as_slice());
        }
    }

    /// Times an operation that writes to an array of the operands' shape, which starts as `b`.
    #[inline(always)]
    pub fn in_place(&self, name: &str, f: impl Fn(&mut Array<T, S>, Operands<T, S, R, C, K>)) {
        for trial in self.request.trials(name).filter(|trial| trial.mode == Mode::Assign) {
            let (view, mut once) = (self.laid_out(trial.layout), self.b.clone());
            let run: Timed<_> = match trial.layout {
                Layout::Reversed | Layout::Transposed => &|out| f(out, self.with(view)),
                _ => &|out| f(out, self.with(self.a.view())),
            };
            run(&mut once);
            trial.report("psiray", time(&mut self.b.clone(), run), once.as_slice());
        }
    }

    /// Times an operation that gives one value, with `par` as its threaded form.
    #[inline(always)]
    pub fn value<U: Value>(
        &self,
        name: &str,
        f: impl Fn(Operands<T, S, R, C, K>) -> U,
        par: impl Fn(Operands<T, S, R, C, K>) -> U,
    ) {
        for trial in self.request.trials(name).filter(|trial| trial.mode != Mode::Eval) {
            let (view, mut out) = (self.laid_out(trial.layout), U::default());
            let is_view = matches!(trial.layout, Layout::Reversed | Layout::Transposed);
            let run: Timed<_> = match trial.mode {
                Mode::Par if const { S::KNOWN_SIZE.is_none() } => {
                    &|out| *out = par(self.with(view))
                }
                _ if const { S::KNOWN_SIZE.is_none() } && is_view => {
                    &|out| *out = f(self.with(view))
                }
                _ => &|out| *out = f(self.with(self.a.view())),
            };
            let time = time(&mut out, run);
            trial.report("psiray", time, &[out]);
        }
    }

    /// Times an operation that can only give a new array.
    #[inline(always)]
    pub fn eager<U: Element + Value, Z: Shape>(
        &self,
        name: &str,
        f: impl Fn(Operands<T, S, R, C, K>) -> Array<U, Z>,
    ) {
        for trial in self.request.trials(name).filter(|trial| trial.mode == Mode::Assign) {
            let view = self.laid_out(trial.layout);
            let run = |out: &mut Option<_>| *out = Some(f(self.with(view)));
            let mut out = None;
            let time = time(&mut out, &run);
            trial.report("psiray", time, out.expect("it has run").as_slice());
        }
    }
}

#[inline(never)]
fn time<Out>(out: &mut Out, run: Timed<Out>) -> f64 {
    let run = black_box(run);
    least_time(|| run(out))
}
