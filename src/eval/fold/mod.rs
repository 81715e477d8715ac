//! Reductions whose vectors run along the terms of one result.
//!
//! Floats are summed in lanes within a leaf, and leaves pairwise. The cuts depend only on the
//! extents, so a result is the same on any number of threads.

pub mod count;
pub mod rows;
pub mod several;
pub mod tally;

use self::rows::fold_rows;
use super::{
    block::Block,
    cover::{Cutting, chunks},
    patch::Patch,
    run::{Run, block, cutting, for_tiles, merged_direction},
    scratch::{Need, Scratch},
    threads::{is_worth_sharing, join},
};
use crate::{
    element::{Element, Monoid, Op, Order, Scalar},
    form::{Affine, Map, Nest, Point, Probe, for_points, is_small, unit, volume},
    shape::Rank,
};

/// The most terms, and rows of them, that are reduced without halving.
pub const LEAF: usize = 1 << 16;
const LEAF_ROWS: usize = if cfg!(feature = "std") { 64 } else { 16 };

/// Reduces the box of `dims` from `origin`, in which the loops before `first` have extent 1.
/// `is_fixed` says that the extents are constants.
///
/// # Safety
/// As for [`Run`]; if `parallel`, the form and the monoid are `Sync`.
#[cfg_attr(optimised, inline(always))]
pub unsafe fn fold<F: Run, M: Monoid<F::Elem>>(
    monoid: &M,
    form: &F,
    origin: Point<F::Loops>,
    first: usize,
    dims: <F::Loops as Rank>::Each<usize>,
    [parallel, is_fixed]: [bool; 2],
) -> F::Elem {
    let mut total = monoid.identity();
    let size = volume::<F::Loops>(dims);
    // SAFETY: passed on from the caller.
    unsafe {
        if size == 0 {
            return total;
        }
        let direct = single_run(form, origin, first, dims, M::ORDER != Order::Written).filter(
            #[inline(always)]
            |patch| size <= LEAF && form.fit(patch).is_direct(patch),
        );
        // A running total of floats waits for each addition; the compiler vectorises any other.
        let most = match M::ORDER {
            Order::Free if is_fixed => 128,
            Order::Free if direct.is_none() => 64,
            _ if direct.is_none() => 32,
            _ => {
                if is_fixed {
                    16
                } else {
                    9
                }
            }
        };
        if size <= most && is_small(size, form.probe(F::Loops::splat(0)).work) {
            return fold_tiny(monoid, form, origin, first, dims.as_ref());
        } else if const { !F::PIECEWISE }
            && let Some(patch) = direct
        {
            fold_rows(
                monoid,
                form.tile(&patch, &mut { Scratch::EMPTY }),
                [1, size],
                &raw mut total,
                0,
            );
            return total;
        }
        fold_forwards(&Folding(monoid, form), origin, dims, parallel)
    }
}

/// The terms as one row, if they make one: in the order of memory if `any_order`, as far as the
/// last two loops go, else as written.
#[cfg_attr(optimised, inline(always))]
fn single_run<F: Run>(
    form: &F,
    origin: Point<F::Loops>,
    first: usize,
    dims: <F::Loops as Rank>::Each<usize>,
    any_order: bool,
) -> Option<Patch<F::Loops>> {
    let (rank, size) = (F::Loops::N, volume::<F::Loops>(dims));
    if F::PIECEWISE {
        return None;
    } else if !any_order || !matches!(rank - first, 1 | 2) {
        return merged_direction(form, first, dims.as_ref())
            .map(|across| Patch::row(origin, across, size));
    }
    let mut patch: Patch<F::Loops> =
        Patch::new(origin, [first, rank - 1].map(unit::<F::Loops>), [dims[first], dims[rank - 1]]);
    let has_rows = rank - first == 2;
    if has_rows && form.probe(patch.across).near < form.probe(patch.down).near {
        patch = patch.transposed();
    }
    if form.probe(patch.across).backward > 0 {
        patch = patch.mirrored();
    }
    let next_row = F::Loops::each(|k| patch.down[k] - patch.across[k] * patch.cols as isize);
    (!has_rows || !form.probe(next_row).moves).then_some(Patch::row(
        patch.origin,
        patch.across,
        size,
    ))
}

/// Where the order is free, runs backwards each loop that would read against the order of memory.
#[inline(never)]
unsafe fn fold_forwards<T: Element, L: Rank>(
    terms: &dyn Terms<T, L>,
    origin: Point<L>,
    dims: L::Each<usize>,
    parallel: bool,
) -> T {
    let flips = L::each(|k| {
        terms.order() != Order::Written && dims[k] > 1 && terms.probe(unit::<L>(k)).backward > 0
    });
    let mirror = Map::<L, L>::new(|k| match flips[k] {
        true => Affine::of_loop(k) * -1 + (2 * origin[k] + dims[k] as isize - 1),
        false => Affine::of_loop(k),
    });
    let terms = if flips.as_ref().contains(&true) { &Mirrored(terms, mirror) } else { terms };
    // SAFETY: passed on from the caller; the mirror maps the box onto itself (E1).
    unsafe { fold_nest(terms, &terms_nest(terms, origin, dims.as_ref()), parallel) }
}

/// [`fold`] in plain loops.
#[cfg_attr(optimised, inline(always))]
pub unsafe fn fold_tiny<F: Run, M: Monoid<F::Elem>>(
    monoid: &M,
    form: &F,
    origin: Point<F::Loops>,
    first: usize,
    dims: &[usize],
) -> F::Elem {
    let mut total = monoid.identity();
    if !dims.contains(&0) {
        for_points::<F::Loops>(
            origin,
            first,
            dims,
            #[inline(always)]
            |point| {
                // SAFETY: passed on from the caller.
                total = monoid.apply(total, unsafe { form.at::<true>(point) });
            },
        );
    }
    total
}

/// A reduction with its types hidden, so that the outer loops are compiled once.
pub trait Terms<T, L: Rank> {
    fn order(&self) -> Order;
    fn identity(&self) -> T;
    fn combine(&self, a: T, b: T) -> T;
    /// Whether no further term can change this total.
    fn is_settled(&self, total: T) -> bool;
    fn probe(&self, step: Point<L>) -> Probe;

    /// Combines each row of `patch` into `out[row * stride]`.
    unsafe fn fold(&self, patch: &Patch<L>, out: *mut T, stride: usize);
}

pub struct Folding<'a, M, F>(pub &'a M, pub &'a F);

impl<F: Run, M: Monoid<F::Elem>> Terms<F::Elem, F::Loops> for Folding<'_, M, F> {
    fn order(&self) -> Order {
        M::ORDER
    }

    fn identity(&self) -> F::Elem {
        self.0.identity()
    }

    fn combine(&self, a: F::Elem, b: F::Elem) -> F::Elem {
        self.0.apply(a, b)
    }

    fn is_settled(&self, total: F::Elem) -> bool {
        matches!(M::OP, Op::And | Op::Or) && total.to_scalar() == Scalar::Bool(M::OP == Op::Or)
    }

    fn probe(&self, step: Point<F::Loops>) -> Probe {
        self.1.probe(step)
    }

    unsafe fn fold(&self, patch: &Patch<F::Loops>, out: *mut F::Elem, stride: usize) {
        let Self(monoid, form) = *self;
        let cutting = || terms_cutting(M::ORDER, form, patch);
        // SAFETY: passed on from the caller.
        unsafe {
            if const { F::PIECEWISE && matches!(M::ORDER, Order::Blocked) } {
                // Pieces can be as short as one term, which would make this a running total.
                chunks(
                    [patch.rows, patch.cols],
                    cutting(),
                    Need::block::<F::Elem>(),
                    &mut |rect, mut scratch| {
                        let tile: Block<F::Elem> = block(form, &patch.part(rect), &mut scratch);
                        fold_rows(
                            monoid,
                            tile,
                            [rect.rows, rect.cols],
                            out.add(rect.row * stride),
                            stride,
                        );
                    },
                );
            } else {
                for_tiles(form, patch, cutting, |tile, rect| {
                    fold_rows(
                        monoid,
                        tile,
                        [rect.rows, rect.cols],
                        out.add(rect.row * stride),
                        stride,
                    );
                });
            }
        }
    }
}

/// The pieces in which the terms of `patch` are taken.
#[inline(always)]
pub fn terms_cutting<F: Run>(order: Order, form: &F, patch: &Patch<F::Loops>) -> Cutting {
    match order {
        Order::Written => Cutting::ROW_MAJOR,
        _ => cutting(form, patch).with_fixed_columns(),
    }
}

/// The same terms, under a map that reverses some loops.
struct Mirrored<'a, T, L: Rank>(&'a dyn Terms<T, L>, Map<L, L>);

impl<T, L: Rank> Terms<T, L> for Mirrored<'_, T, L> {
    fn order(&self) -> Order {
        self.0.order()
    }

    fn identity(&self) -> T {
        self.0.identity()
    }

    fn combine(&self, a: T, b: T) -> T {
        self.0.combine(a, b)
    }

    fn is_settled(&self, total: T) -> bool {
        self.0.is_settled(total)
    }

    fn probe(&self, step: Point<L>) -> Probe {
        self.0.probe(self.1.along(step))
    }

    unsafe fn fold(&self, patch: &Patch<L>, out: *mut T, stride: usize) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.fold(&patch.mapped(&self.1), out, stride) }
    }
}

#[inline(never)]
pub fn terms_nest<T, L: Rank>(
    terms: &dyn Terms<T, L>,
    origin: Point<L>,
    dims: &[usize],
) -> Nest<L> {
    Nest::reading(origin, dims, terms.order() != Order::Written, &|step| terms.probe(step))
}

/// Halves the outermost loop that can be. A loop of vectors is cut between them.
pub fn halves<L: Rank>(nest: &Nest<L>) -> (Nest<L>, Nest<L>) {
    let place = nest.loops().iter().position(|this| this.len > 1).unwrap_or_default();
    let half = nest.loops()[place].len / 2;
    nest.split(place, if half >= 256 { half - half % 64 } else { half })
}

/// # Safety
/// As for [`fold`]. The nest is not empty.
#[inline(never)]
pub unsafe fn fold_nest<T: Element, L: Rank>(
    terms: &dyn Terms<T, L>,
    nest: &Nest<L>,
    parallel: bool,
) -> T {
    let (order, size, identity) = (terms.order(), nest.size(), terms.identity());
    let rows = size / nest.across().len;
    // SAFETY: passed on from the caller; the halves and planes lie in the nest.
    unsafe {
        if order != Order::Written && size > LEAF || order == Order::Blocked && rows > LEAF_ROWS {
            let (front, back) = halves(nest);
            let (mut a, mut b) = (identity, identity);
            if parallel && is_worth_sharing(size, terms.probe(L::splat(0)).work) {
                join(true, &mut || a = fold_nest(terms, &front, true), &mut || {
                    b = fold_nest(terms, &back, true)
                });
            } else {
                a = fold_nest(terms, &front, false);
                if !terms.is_settled(a) {
                    b = fold_nest(terms, &back, false);
                }
            }
            return terms.combine(a, b);
        }
        if order == Order::Blocked && rows > 1 {
            return fold_leaf(terms, nest);
        }
        let mut total = identity;
        nest.for_each(2, &mut |origin, _| {
            terms.fold(&Patch::innermost(nest, origin), &raw mut total, 0)
        });
        total
    }
}

#[inline(never)]
unsafe fn fold_leaf<T: Element, L: Rank>(terms: &dyn Terms<T, L>, nest: &Nest<L>) -> T {
    let (mut totals, mut rows) = ([terms.identity(); LEAF_ROWS], 0);
    nest.for_each(2, &mut |origin, _| {
        // SAFETY: a leaf has no more rows than there are totals (E2).
        unsafe { terms.fold(&Patch::innermost(nest, origin), totals.as_mut_ptr().add(rows), 1) };
        rows += nest.down().len;
    });
    while rows > 1 {
        let (pairs, kept) = (rows / 2, rows.div_ceil(2));
        for row in 0..pairs {
            totals[row] = terms.combine(totals[row], totals[kept + row]);
        }
        rows = kept;
    }
    totals[0]
}
