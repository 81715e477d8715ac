//! The safe ways into the evaluator. Their one caller, `expr`, passes the form of a whole
//! expression with that expression's shape (E1), and `parallel` only for a `Sync` one.

#[cfg(feature = "std")]
use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::{
    fold::fold,
    run::Run,
    scratch::Stores,
    write::{
        Assign, Destination,
        plain::suits_plain_loops,
        rows::{Overwrite, Update},
        write,
    },
};
#[cfg(feature = "alloc")]
use crate::{
    array::{Array, Buffer},
    shape::ShapeError,
};
use crate::{
    array::{Fixed, Inline, ViewMut},
    element::{Binary, Element, Monoid},
    form::Region,
    shape::{Rank, Shape},
};
#[cfg(feature = "std")]
use crate::{
    element::Scalar,
    form::{Lowering, program::Program},
};

#[cfg_attr(optimised, inline(always))]
unsafe fn run<F: Run, How: Assign<F>>(
    mut form: F,
    how: How,
    dims: &[usize],
    out: Destination<How::Slot, F::Loops>,
    parallel: bool,
) {
    if dims.contains(&0) {
        return;
    }
    let region = Region::whole(dims);
    // SAFETY: passed on from the caller. An assignment that does not read has the form's elements.
    Stores::with::<F, _>(
        parallel,
        #[inline(always)]
        move |stores| unsafe {
            // With constant extents, the divisions that find a reshape's operand fold away.
            let is_unrolled = F::PIECEWISE
                && out.is_fixed
                && suits_plain_loops::<How::Slot>(
                    region.reads,
                    form.probe(F::Loops::splat(0)).work,
                    true,
                    false,
                );
            if const { F::DELIVERS && !How::READS }
                && !is_unrolled
                && out.is_dense(&region)
                && form.deliver(&region, out.first.cast(), stores)
            {
                return;
            }
            form.prepare(&region, stores);
            write::<F, How>(form, how, &region, out, parallel);
        },
    );
}

#[inline(always)]
unsafe fn run_dense<F: Run, S: Shape>(form: F, shape: S, first: *mut F::Elem, parallel: bool) {
    let dims = shape.dims();
    let out = Destination {
        is_fixed: S::KNOWN_SIZE.is_some(),
        ..Destination::dense(first, &Region::whole(dims.as_ref()))
    };
    // SAFETY: passed on from the caller.
    unsafe { run(form, Overwrite, dims.as_ref(), out, parallel) }
}

#[inline(always)]
fn destination<T: Element, S: Shape>(out: &mut ViewMut<'_, T, S>) -> Destination<T, S::Rank> {
    Destination {
        first: out.as_mut_ptr(),
        strides: S::Rank::copied(out.view().strides().as_ref()),
        is_fixed: S::KNOWN_SIZE.is_some(),
        is_reused: true,
    }
}

/// `out = form`.
#[inline(always)]
pub fn assign<F: Run, S: Shape<Rank = F::Loops>>(
    form: F,
    mut out: ViewMut<'_, F::Elem, S>,
    parallel: bool,
) {
    // SAFETY: a mutable view overlaps no operand (A2, E3).
    unsafe { run(form, Overwrite, out.dims().as_ref(), destination(&mut out), parallel) }
}

/// `out = operation(out, form)`.
#[inline(always)]
pub fn update<T: Element, F: Run, S: Shape<Rank = F::Loops>>(
    operation: &impl Binary<T, F::Elem, Output = T>,
    form: F,
    mut out: ViewMut<'_, T, S>,
    parallel: bool,
) {
    // SAFETY: a mutable view is initialised and overlaps no operand (A1, A2, E3).
    unsafe {
        run(form, Update::new(operation), out.dims().as_ref(), destination(&mut out), parallel)
    }
}

#[cfg(feature = "alloc")]
#[inline(always)]
pub fn to_array<F: Run, S: Shape<Rank = F::Loops>>(
    form: F,
    shape: S,
    parallel: bool,
) -> Result<Array<F::Elem, S>, ShapeError> {
    // SAFETY: the buffer is new, and every element of it is written (A3, E3).
    Array::build(
        "eval",
        shape,
        #[inline(always)]
        |len| unsafe {
            Buffer::filled_by(
                len,
                #[inline(always)]
                |slots: &mut [MaybeUninit<F::Elem>]| {
                    run_dense(form, shape, slots.as_mut_ptr().cast(), parallel);
                },
            )
        },
    )
}

/// The elements of each part in row-major order, one part after another. Panics unless they are as
/// many as `shape` holds.
#[cfg(feature = "alloc")]
#[inline]
pub fn concatenated<F: Run, S: Shape<Rank = F::Loops>, Z: Shape>(
    operation: &str,
    parts: impl Iterator<Item = (F, S)>,
    shape: Z,
) -> Result<Array<F::Elem, Z>, ShapeError> {
    // SAFETY: the buffer is new, and the parts write every element of it (A3, E3).
    Array::build(operation, shape, |len| unsafe {
        Buffer::filled_by(len, |mut slots: &mut [MaybeUninit<F::Elem>]| {
            for (form, shape) in parts {
                let part;
                (part, slots) =
                    slots.split_at_mut(Region::<F::Loops>::whole(shape.dims().as_ref()).reads);
                run_dense(form, shape, part.as_mut_ptr().cast(), false);
            }
            assert!(slots.is_empty(), "the parts make up the whole");
        })
    })
}

#[inline(always)]
pub fn to_inline<F: Run, S: Fixed<Rank = F::Loops>>(
    form: F,
    shape: S,
    parallel: bool,
) -> Inline<F::Elem, S> {
    let mut elements = MaybeUninit::<generic_array::GenericArray<F::Elem, S::Len>>::uninit();
    // SAFETY: the array is new, and every element of it is written (A3, E3).
    unsafe {
        run_dense(form, shape, elements.as_mut_ptr().cast(), parallel);
        Inline(elements.assume_init())
    }
}

/// The element of a form with no loops.
#[inline(always)]
pub fn value<F: Run<Loops = crate::shape::Axes<0>>>(mut form: F, parallel: bool) -> F::Elem {
    // SAFETY: the one point is inside (E1).
    Stores::with::<F, _>(
        parallel,
        #[inline(always)]
        move |stores| unsafe {
            form.prepare(&Region::whole(&[]), stores);
            form.at::<false>([])
        },
    )
}

/// All the elements combined.
#[inline(always)]
pub fn reduce<F: Run, S: Shape<Rank = F::Loops>>(
    monoid: &impl Monoid<F::Elem>,
    mut form: F,
    shape: S,
    parallel: bool,
) -> F::Elem {
    let dims = shape.dims();
    let dims = dims.as_ref();
    if dims.contains(&0) {
        return monoid.identity();
    }
    // SAFETY: E1.
    Stores::with::<F, _>(
        parallel,
        #[inline(always)]
        move |stores| unsafe {
            form.prepare(&Region::whole(dims), stores);
            fold(
                monoid,
                &form,
                F::Loops::splat(0),
                0,
                F::Loops::copied(dims),
                [parallel, S::KNOWN_SIZE.is_some()],
            )
        },
    )
}

/// The program, with every choice that evaluating would make, and its inputs if `with_values`.
#[cfg(feature = "std")]
pub fn lower<F: Run>(
    mut form: F,
    dims: &[usize],
    with_values: bool,
) -> (Program, Vec<Vec<Scalar>>) {
    let lowering = Stores::with::<F, _>(false, |stores| {
        stores.lowering = Some(Lowering::new(with_values).into());
        if !dims.contains(&0) {
            // SAFETY: a dry run reads and writes nothing.
            unsafe { form.prepare(&Region::whole(dims), stores) };
        }
        stores.lowering.take().expect("a dry run keeps its program")
    });
    lowering.finish(&form, dims)
}
