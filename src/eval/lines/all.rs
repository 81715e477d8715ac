//! Searches among all the elements, of which there is at least one. The caller is as described in
//! [`entry`](crate::eval::entry).

use core::mem::MaybeUninit;

use super::{Extreme, RunLines};
use crate::{
    element::{Monoid, Real},
    eval::{
        block::Block,
        few::{for_elements, is_cheap, operations},
        patch::Patch,
        run::{Plane, Run},
        scratch::Stores,
    },
    form::{Affine, Region, Unravel, volume},
    shape::{Axes, Layout, Rank, RowMajor},
};

type Dims<F> = <<F as crate::form::Form>::Loops as Rank>::Each<usize>;

/// The one result of `operation` on all the elements as a line.
#[inline]
fn of_one_line<F: Run, Operation: RunLines<F::Elem>>(
    operation: &Operation,
    form: F,
    dims: Dims<F>,
    parallel: bool,
) -> Operation::Output {
    let (len, mut out) = (volume::<F::Loops>(dims), MaybeUninit::uninit());
    let mut line = Unravel::<Axes<1>, F>::new(Affine::of_loop(0), form, dims);
    // SAFETY: the line is the whole form (E1), and its one result is written (E2).
    Stores::with::<F, _>(parallel, |stores| unsafe {
        line.prepare(&Region::whole(&[len]), stores);
        let line = Plane(&line, Patch::row([0], [1], len));
        operation.rows(&line, 1, len, Block::dense(out.as_mut_ptr(), 1));
        out.assume_init()
    })
}

/// The index that [`Extreme`] finds.
#[cfg_attr(optimised, inline(always))]
pub fn place_of<F: Run<Elem: Real>, Choice: Monoid<F::Elem>>(
    choice: Choice,
    form: F,
    dims: Dims<F>,
    parallel: bool,
) -> Dims<F> {
    const MOST: usize = 96;
    let extreme = Extreme(choice);
    if const { is_cheap::<F>() } && operations(&form, volume::<F::Loops>(dims)) <= MOST {
        let mut record = (extreme.0.identity(), F::Loops::splat(0));
        for_elements(
            form,
            dims.as_ref(),
            #[inline(always)]
            |point, value| extreme.challenge(&mut record, value, point),
        );
        return F::Loops::each(|k| record.1[k] as usize);
    }
    let position = of_one_line(&extreme, form, dims, parallel);
    RowMajor.gamma_inverse(position, dims).expect("the position is an element's")
}

/// The element that sorting would put at position `k`, which lies inside.
#[cfg(feature = "alloc")]
#[cfg_attr(optimised, inline(always))]
pub fn kth_of<F: Run<Elem: PartialOrd>>(
    k: usize,
    form: F,
    dims: Dims<F>,
    parallel: bool,
) -> F::Elem {
    const MOST: usize = 64;
    let (kth, len) = (super::Kth(k), volume::<F::Loops>(dims));
    if const { is_cheap::<F>() && size_of::<F::Elem>() <= 8 } && operations(&form, len) <= MOST {
        let mut line = [MaybeUninit::uninit(); MOST];
        let mut next = line.as_mut_ptr().cast::<F::Elem>();
        // SAFETY: the line has room, and its first `len` elements are written (E2).
        unsafe {
            for_elements(
                form,
                dims.as_ref(),
                #[inline(always)]
                |_, value| {
                    next.write(value);
                    next = next.add(1);
                },
            );
            return kth.among(line[..len].assume_init_mut());
        }
    }
    of_one_line(&kth, form, dims, parallel)
}
