//! Writing the members of a form's tuples to an array each, in one loop.

use core::mem::MaybeUninit;

use crate::{
    array::ViewMut,
    element::{Element, simd::vectorized},
    eval::{
        block::Strided,
        fold::several::for_tuples,
        hint::{opaque, prefetch_stores},
        patch::Patch,
        run::{Run, cutting, for_tiles},
        scratch::{Scratch, Stores},
        threads,
        tile::{Column, Tile},
        write::rows::has_one_part,
    },
    form::{Affine, Nest, Point, Region},
    shape::{Rank, Shape},
};

/// How many elements of each output are computed together.
const LANES: usize = 16;

/// A tuple of mutable views of equal extents.
pub trait Outputs<L: Rank> {
    /// A tuple of their elements.
    type Elem: Element;
    type Places: Places<L, Elem = Self::Elem>;

    fn places(self) -> Self::Places;
}

/// Where one output lies.
pub type Place<T, L> = (*mut T, Affine<L>);

/// A tuple of [`Place`]s.
pub trait Places<L: Rank>: Copy {
    type Elem: Element;

    /// The strides of the first, which order the loops.
    fn strides(&self) -> Point<L>;

    /// Whether `step` moves in any of them.
    fn moved_by(&self, step: Point<L>) -> bool;

    /// Writes the tile of `patch`.
    ///
    /// # Safety
    /// The patch lies inside every output (E1, E2, E3).
    unsafe fn put<T: Tile<Elem = Self::Elem>>(&self, tile: T, patch: &Patch<L>);
}

macro_rules! outputs {
    ($($elem:ident $shape:ident $place:tt)*) => {
        impl<L: Rank, $($elem: Element, $shape: Shape<Rank = L>),*> Outputs<L> for ($(ViewMut<'_, $elem, $shape>,)*) {
            type Elem = ($($elem,)*);
            type Places = ($(Place<$elem, L>,)*);

            #[inline(always)]
            fn places(mut self) -> Self::Places {
                ($((self.$place.as_mut_ptr(), Affine { offset: 0, slopes: L::copied(self.$place.view().strides().as_ref()) }),)*)
            }
        }

        impl<L: Rank, $($elem: Element),*> Places<L> for ($(Place<$elem, L>,)*) {
            type Elem = ($($elem,)*);

            #[inline(always)]
            fn strides(&self) -> Point<L> {
                self.0.1.slopes
            }

            #[inline(always)]
            fn moved_by(&self, step: Point<L>) -> bool {
                $(self.$place.1.along(step) != 0)||*
            }

            #[inline(always)]
            unsafe fn put<T: Tile<Elem = Self::Elem>>(&self, tile: T, patch: &Patch<L>) {
                let out: ($(Strided<$elem>,)*) = ($(patch.in_memory(self.$place.0, self.$place.1),)*);
                let Patch { rows, cols, .. } = *patch;
                // SAFETY: passed on from the caller.
                unsafe {
                    if $(out.$place.col_stride == 1)&&* {
                        return vectorized!([move] _simd => for row in 0..rows {
                            let (tile, out, mut col) = (tile.below(row), ($(out.$place.at(row, 0),)*), 0);
                            // As in `put_rows`, a group is computed before any of it is stored.
                            let grouped = const { T::REPEATABLE && T::HELD == 0 $(&& has_one_part::<$elem>())* };
                            while grouped && col + LANES <= cols {
                                let mut values = [MaybeUninit::uninit(); LANES];
                                col = opaque(col);
                                for lane in 0..LANES {
                                    values[lane].write(tile.get(Column::at(col).lane(lane)));
                                }
                                $(
                                    prefetch_stores(out.$place.add(col));
                                    for lane in 0..LANES {
                                        out.$place.add(col + lane).write(values[lane].assume_init().$place);
                                    }
                                )*
                                col += LANES;
                            }
                            for col in col..cols {
                                let col = if grouped { opaque(col) } else { col };
                                let values = tile.get(Column::at(col));
                                $(out.$place.add(col).write(values.$place);)*
                            }
                        });
                    }
                    for row in 0..rows {
                        let tile = tile.below(row);
                        for col in 0..cols {
                            let values = tile.get(Column::at(col));
                            $(out.$place.at(row, col).write(values.$place);)*
                        }
                    }
                }
            }
        }
    };
}
for_tuples!(outputs);

/// `outputs = form`. The caller is as described in [`entry`](super::entry), and every output has
/// the extents `dims`.
#[inline]
pub fn unzip<F: Run>(
    mut form: F,
    outputs: impl Outputs<F::Loops, Elem = F::Elem>,
    dims: &[usize],
    parallel: bool,
) {
    if dims.contains(&0) {
        return;
    }
    // SAFETY: mutable views overlap nothing (A2, E1, E3).
    Stores::with::<F, _>(parallel, |stores| unsafe {
        form.prepare(&Region::whole(dims), stores);
        let places = outputs.places();
        // One vector loop over operands that lie ready needs no planning.
        if const { F::Loops::N == 1 } && !parallel {
            let patch = Patch::row(F::Loops::splat(0), F::Loops::splat(1), dims[0]);
            if form.fit(&patch).is_direct(&patch) {
                return places.put(form.tile(&patch, &mut { Scratch::EMPTY }), &patch);
            }
        }
        write(&form, places, dims, parallel);
    });
}

unsafe fn write<F: Run>(
    form: &F,
    places: impl Places<F::Loops, Elem = F::Elem>,
    dims: &[usize],
    parallel: bool,
) {
    let probe = |step| form.probe(step).moving_if(places.moved_by(step));
    let nest =
        Nest::<F::Loops>::writing(F::Loops::splat(0), dims, places.strides().as_ref(), &probe);
    let write_share = |share: &Nest<F::Loops>| {
        share.for_each(2, &mut |origin, _| {
            let patch = Patch::innermost(share, origin);
            // SAFETY: the nest covers the extents (E1, E3).
            unsafe {
                for_tiles(
                    form,
                    &patch,
                    || cutting(form, &patch),
                    |tile, rect| places.put(tile, &patch.part(rect)),
                )
            }
        });
    };
    let work = probe(F::Loops::splat(0)).work.max(1);
    // SAFETY: `par()` has asked for `Sync`, and the shares are different elements (E3).
    unsafe { threads::share(&nest, threads::count(parallel), work, &write_share) }
}
