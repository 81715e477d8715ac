//! What each form does for the evaluator.

use super::{
    block::{Block, Matrix, Rect, Strided},
    chain::Factors,
    copy::{Stream, copy},
    cover::{Cutting, Fit, cover_lazily},
    floats::as_type,
    patch::Patch,
    scratch::{Need, Scratch, Stores},
    tile::Tile,
    write::rows::{Overwrite, Put, put_rows},
};
use crate::{
    element::Element,
    form::{Form, Point, Region},
    shape::Rank,
};

/// A form that the CPU can run.
///
/// The unsafe methods share one contract: the points lie in the region that was prepared (E1), the
/// stores of that preparation still live, and `out` has room (E2, E3).
#[doc(hidden)]
#[allow(clippy::missing_safety_doc, reason = "stated once, above")]
pub trait Run: Form + Sized {
    type Tile: Tile<Elem = Self::Elem>;
    /// Whether [`Self::deliver`] can succeed.
    const DELIVERS: bool = false;
    /// Whether [`Self::stream`] can succeed.
    const STREAMS: bool = false;

    /// Gets ready to be read in `region`, which lies inside the extents: stages what must be.
    unsafe fn prepare(&mut self, region: &Region<Self::Loops>, stores: &mut Stores);

    /// Writes all of `region` to `out` in row-major order, if it has a better way than to be
    /// prepared and read.
    #[inline(always)]
    unsafe fn deliver(
        &mut self,
        _region: &Region<Self::Loops>,
        _out: *mut Self::Elem,
        _: &mut Stores,
    ) -> bool {
        false
    }

    /// Lists the matrices that `plane` is the product of, and returns the multiplications that it
    /// takes as written. The form has not been prepared.
    #[inline(always)]
    fn factors(&mut self, _plane: &Patch<Self::Loops>, _: &mut Factors<Self::Elem>) -> Option<f64> {
        None
    }

    /// [`Self::factors`] for both operands of a table, if each moves only on its own plane.
    #[inline(always)]
    fn table_factors(
        &mut self,
        _planes: [Patch<Self::Loops>; 2],
        _: &mut Factors<Self::Elem>,
    ) -> Option<f64> {
        None
    }

    /// One element. `TINY` says that it takes so little work that plain loops are best, and then
    /// nothing is compiled that would keep the form from living in registers.
    unsafe fn at<const TINY: bool>(&self, point: Point<Self::Loops>) -> Self::Elem;

    /// The leading part of `patch` that [`Self::tile`] accepts, as it does any part of that.
    fn fit(&self, patch: &Patch<Self::Loops>) -> Fit;

    unsafe fn tile(&self, patch: &Patch<Self::Loops>, scratch: &mut Scratch) -> Self::Tile;

    /// Calls `visit` with tiles that cover `patch`, each as soon as a product's kernel has finished
    /// it, if this is a product under scalar operations whose other operands lie ready.
    #[inline(always)]
    unsafe fn stream(&self, _: &Patch<Self::Loops>, _visit: impl Fn(Self::Tile, Rect)) -> bool {
        false
    }

    /// Where the patch lies, if it can be read straight from memory.
    #[inline(always)]
    fn stored(&self, _: &Patch<Self::Loops>) -> Option<Strided<Self::Elem>> {
        None
    }

    /// Computes any patch into `out`.
    #[inline]
    unsafe fn fill(&self, patch: &Patch<Self::Loops>, out: Block<Self::Elem>) {
        // SAFETY: passed on from the caller.
        unsafe { put(self, Overwrite, patch, out) }
    }
}

/// The pieces that suit a form on this patch.
#[inline]
pub fn cutting<F: Form>(form: &F, patch: &Patch<F::Loops>) -> Cutting {
    Cutting::suiting::<F::Elem>(form.probe(patch.down), form.probe(patch.across))
}

/// Calls `visit` with tiles that cover `patch`.
#[inline]
pub unsafe fn for_tiles<F: Run>(
    form: &F,
    patch: &Patch<F::Loops>,
    cutting: impl FnOnce() -> Cutting,
    mut visit: impl FnMut(F::Tile, Rect),
) {
    cover_lazily(
        [patch.rows, patch.cols],
        cutting,
        &|rect| form.fit(&patch.part(rect)),
        &mut |rect, mut scratch| {
            // SAFETY: the piece fits, and lies in the caller's patch (E1).
            visit(unsafe { form.tile(&patch.part(rect), &mut scratch) }, rect);
        },
    );
}

/// Puts any patch of a form into `out`.
#[inline(never)]
pub unsafe fn put<F: Run, P: Put<F::Elem>>(
    form: &F,
    how: P,
    patch: &Patch<F::Loops>,
    out: Block<P::Slot>,
) {
    // SAFETY: passed on from the caller.
    unsafe {
        let put_tile = |tile, rect: Rect| {
            put_rows::<F::Loops, _, _>(
                tile,
                how,
                out.from(rect.row, rect.col),
                rect.rows,
                rect.cols,
            )
        };
        if const { F::STREAMS } && form.stream(patch, put_tile) {
            return;
        }
        if const { !P::READS && !F::PIECEWISE && Stream::takes::<P::Slot>() }
            && patch.rows == 1
            && Stream::suits(patch.cols.saturating_mul(size_of::<P::Slot>()))
            && form.fit(patch).is_direct(patch)
        {
            return Stream::write(out.first, patch.cols, &|col, cols, to| {
                let part = patch.part(Rect { row: 0, col, rows: 1, cols });
                put_rows::<F::Loops, _, _>(
                    form.tile(&part, &mut { Scratch::EMPTY }),
                    how,
                    Block::dense(to, cols),
                    1,
                    cols,
                )
            });
        }
        for_tiles(form, patch, || cutting(form, patch), put_tile);
    }
}

/// A patch as rows in memory: where it lies if that will do, else computed into `scratch`. Rows
/// that repeat are computed once.
#[inline]
pub unsafe fn block<F: Run>(
    form: &F,
    patch: &Patch<F::Loops>,
    scratch: &mut Scratch,
) -> Block<F::Elem> {
    if let Some(block) = form.stored(patch).and_then(|stored| stored.block(patch.cols)) {
        return block;
    }
    let repeats = patch.rows > 1 && !form.probe(patch.down).moves;
    let patch = patch.sized(if repeats { 1 } else { patch.rows }, patch.cols);
    let block = scratch.block(patch.rows, patch.cols);
    if size_of::<F::Elem>() > 0 {
        // SAFETY: passed on from the caller.
        unsafe { form.fill(&patch, block) };
    }
    if repeats { Block { row_stride: 0, ..block } } else { block }
}

/// The [`Fit`] of a form whose tile is a [`block`], given where the patch is stored.
#[inline(always)]
pub fn block_fit<T, L: Rank>(patch: &Patch<L>, stored: Option<Strided<T>>) -> Fit {
    let direct = stored.is_some_and(|stored| stored.col_stride == patch.adjacent());
    Fit::all(patch, if direct { Need::NONE } else { Need::block::<T>() })
}

/// Whether `value` is a primitive number with no bit set.
#[inline(always)]
fn is_all_zeros<T: Element>(value: T) -> bool {
    macro_rules! any_of {
        ($($number:ty)*) => {
            $(as_type::<$number, T>(value).is_some_and(|value| value.to_ne_bytes() == [0; _]))||*
        };
    }
    any_of!(f32 f64 i32 i64 u8 usize)
}

/// Writes `value` to `rows × cols` of `out`.
#[inline]
pub unsafe fn splat<T: Element>(mut value: T, out: Block<T>, rows: usize, cols: usize) {
    // `memset` can write a line without fetching it.
    if is_all_zeros(value) && (rows == 1 || out.row_stride == cols as isize) {
        // SAFETY: passed on from the caller.
        return unsafe { out.first.write_bytes(0, rows * cols) };
    }
    let from = Strided { first: &raw mut value, row_stride: 0, col_stride: 0 };
    // SAFETY: passed on from the caller.
    unsafe { copy(from, out.strided(), rows, cols) }
}

/// The tile of a form that runs loops of its own, which leave a block for its reader.
macro_rules! tile_is_block {
    () => {
        type Tile = $crate::eval::block::Block<Self::Elem>;

        #[inline(always)]
        unsafe fn tile(
            &self,
            patch: &Patch<Self::Loops>,
            scratch: &mut $crate::eval::scratch::Scratch,
        ) -> Self::Tile {
            // SAFETY: passed on from the caller.
            unsafe { $crate::eval::run::block(self, patch, scratch) }
        }
    };
    (computed) => {
        tile_is_block!();

        #[inline(always)]
        fn fit(&self, patch: &Patch<Self::Loops>) -> $crate::eval::cover::Fit {
            $crate::eval::run::block_fit::<Self::Elem, _>(patch, None)
        }
    };
}
pub(crate) use tile_is_block;

/// The methods of a form that, once prepared, is its field `form`.
macro_rules! reads_its_form {
    () => {
        #[inline(always)]
        unsafe fn at<const TINY: bool>(&self, point: Point<Self::Loops>) -> Self::Elem {
            // SAFETY: passed on from the caller.
            unsafe { self.form.at::<TINY>(point) }
        }

        #[inline(always)]
        fn fit(&self, patch: &Patch<Self::Loops>) -> Fit {
            self.form.fit(patch)
        }

        #[inline(always)]
        unsafe fn tile(&self, patch: &Patch<Self::Loops>, scratch: &mut Scratch) -> Self::Tile {
            // SAFETY: passed on from the caller.
            unsafe { self.form.tile(patch, scratch) }
        }

        #[inline(always)]
        fn stored(&self, patch: &Patch<Self::Loops>) -> Option<Strided<Self::Elem>> {
            self.form.stored(patch)
        }

        #[inline(always)]
        unsafe fn fill(&self, patch: &Patch<Self::Loops>, out: Block<Self::Elem>) {
            // SAFETY: passed on from the caller.
            unsafe { self.form.fill(patch, out) }
        }
    };
}
pub(crate) use reads_its_form;

/// A plane of a form, as kernels see it. The patch's own extents are not used.
pub struct Plane<'a, F: Form>(pub &'a F, pub Patch<F::Loops>);

impl<F: Run> Matrix<F::Elem> for Plane<'_, F> {
    fn stored(&self, rect: Rect) -> Option<Strided<F::Elem>> {
        self.0.stored(&self.1.part(rect))
    }

    unsafe fn fill(&self, rect: Rect, out: Block<F::Elem>) {
        // SAFETY: passed on from the caller.
        unsafe { self.0.fill(&self.1.part(rect), out) }
    }
}

/// The direction in which the loops from `first` on run as one, if they do.
#[cfg_attr(optimised, inline(always))]
pub fn merged_direction<F: Form>(
    form: &F,
    first: usize,
    dims: &[usize],
) -> Option<Point<F::Loops>> {
    let mut inner = first + 1;
    while inner < F::Loops::N {
        if form.probe(crate::form::Nest::<F::Loops>::carry(inner - 1, inner, dims[inner])).moves {
            return None;
        }
        inner += 1;
    }
    Some(crate::form::unit::<F::Loops>(inner - 1))
}
