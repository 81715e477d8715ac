//! Running a chain in a chosen order.

use core::{
    marker::PhantomData,
    mem::{MaybeUninit, transmute_copy},
    ptr::NonNull,
};

#[cfg(feature = "std")]
use super::factors::Any;
use super::{
    factors::{Factors, Listed},
    order::Order,
};
#[cfg(feature = "std")]
use crate::form::{
    Lowering,
    program::{Index, Term},
};
use crate::{
    element::{Element, Semiring},
    eval::{
        block::{Block, Strided},
        copy::copy,
        kernel::gemm,
        patch::Patch,
        run::{Run, tile_is_block},
        scratch::Stores,
        threads::is_worth_sharing,
        write::stage,
    },
    form::{
        Affine, Cache, Form, Intermediate, Kernels, Map, Point, Probe, Product, Reduce, Region,
        Reindex, TINY, Zip,
    },
    shape::{Axes, Rank},
};

/// A matrix's rows and columns.
type Plane = Axes<2>;

/// Where a matrix's elements come from.
#[derive(Clone, Copy)]
enum Source<T> {
    /// An entry of the list, which outlives the steps (E2).
    Leaf(NonNull<Listed<T>>),
    /// An earlier step. The second loop is the row-major position in it.
    Step(*mut T, Intermediate),
}

/// An entry of the list, and its form.
#[inline(always)]
fn opened<T>(listed: &NonNull<Listed<T>>) -> (&Listed<T>, &dyn super::factors::Leaf<T>) {
    // SAFETY: both stay in place while there are steps (E2).
    unsafe { (listed.as_ref(), listed.as_ref().leaf.as_ref()) }
}

impl<T: Element> Form for Source<T> {
    type Elem = T;
    type Loops = Plane;
    const STAGES: bool = false;

    fn probe(&self, step: Point<Plane>) -> Probe {
        match self {
            Self::Leaf(listed) => {
                let (listed, leaf) = opened(listed);
                leaf.probe(listed.along(step))
            }
            Self::Step(..) => Probe::load(step[1]),
        }
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        match self {
            Self::Leaf(listed) => {
                let (Listed { plane, .. }, leaf) = opened(listed);
                let own = |k: usize| Affine::<Plane> {
                    offset: plane.origin[k],
                    slopes: [plane.down[k], plane.across[k]],
                };
                leaf.lower(
                    &alloc::vec::Vec::from_iter((0..Any::N).map(|k| own(k).lower(index))),
                    lowering,
                )
            }
            Self::Step(_, step) => step.lower::<T>(index[1].clone(), lowering),
        }
    }
}

impl<T: Element> Run for Source<T> {
    tile_is_block!(computed);

    /// Leaves are prepared once, before the first step.
    unsafe fn prepare(&mut self, _: &Region<Plane>, _: &mut Stores) {}

    #[inline(never)]
    unsafe fn at<const TINY: bool>(&self, point: Point<Plane>) -> T {
        let mut value = MaybeUninit::uninit();
        // SAFETY: passed on from the caller.
        unsafe {
            self.fill(&Patch::row(point, [0; 2], 1), Block::dense(value.as_mut_ptr(), 1));
            value.assume_init()
        }
    }

    #[inline]
    fn stored(&self, patch: &Patch<Plane>) -> Option<Strided<T>> {
        match self {
            Self::Leaf(listed) => {
                let (listed, leaf) = opened(listed);
                leaf.stored(&listed.located(patch))
            }
            Self::Step(first, _) => Some(patch.in_memory(*first, Affine::of_loop(1))),
        }
    }

    unsafe fn fill(&self, patch: &Patch<Plane>, out: Block<T>) {
        // SAFETY: passed on from the caller.
        unsafe {
            match self {
                Self::Leaf(listed) => {
                    let (listed, leaf) = opened(listed);
                    leaf.fill(&listed.located(patch), out)
                }
                Self::Step(first, _) => copy(
                    patch.in_memory(*first, Affine::of_loop(1)),
                    out.strided(),
                    patch.rows,
                    patch.cols,
                ),
            }
        }
    }
}

struct ProductOnly;

impl Kernels for ProductOnly {
    const PRODUCT: bool = true;
    const FILTER: bool = false;
    type Extents = ();
}

/// An operand or the result of a step.
#[derive(Clone, Copy)]
struct Factor<T> {
    source: Source<T>,
    plane: Patch<Plane>,
}

impl<T: Element> Factor<T> {
    #[inline(always)]
    fn of_leaf(listed: &Listed<T>) -> Self {
        let plane = Patch::new([0; 2], [[1, 0], [0, 1]], [listed.plane.rows, listed.plane.cols]);
        Self { source: Source::Leaf(listed.into()), plane }
    }

    #[inline(always)]
    fn of_step(first: *mut T, step: Intermediate) -> Self {
        let plane = Patch::new([0; 2], [[0, step.dims[1] as isize], [0, 1]], step.dims);
        Self { source: Source::Step(first, step), plane }
    }

    #[inline(always)]
    fn transposed(self) -> Self {
        Self { plane: self.plane.transposed(), ..self }
    }

    /// Where the matrix lies as elements of the type `Same`, if no row or column repeats.
    #[inline(always)]
    fn stored<Same>(&self) -> Option<Strided<Same>> {
        let whole = match self.source {
            Source::Leaf(listed) => opened(&listed).0.stored.get()?,
            Source::Step(first, _) => Block::dense(first, 0).strided(),
        };
        let offset = Affine { offset: 0, slopes: [whole.row_stride, whole.col_stride] };
        let stored = self.plane.in_memory(whole.first.cast::<Same>(), offset);
        (stored.row_stride != 0 && stored.col_stride != 0).then_some(stored)
    }

    /// The matrix as a form of the type `Same`, whose rows and columns follow these loops.
    unsafe fn read<Same: Element, L: Rank>(
        self,
        [down, across]: [usize; 2],
    ) -> Reindex<L, Cache<Source<Same>>> {
        let Patch { origin, down: row, across: col, .. } = self.plane;
        let map = Map::new(|k| {
            Affine::of_loop(down) * row[k] + Affine::of_loop(across) * col[k] + origin[k]
        });
        // SAFETY: the caller vouches that the types are one.
        Reindex { map, form: Cache { form: unsafe { transmute_copy(&self.source) }, store: None } }
    }

    /// The step from each element to the next in row-major order, if there is one.
    fn flat_step(&self) -> Option<Point<Plane>> {
        let Patch { down, across, rows, cols, .. } = self.plane;
        let dense = matches!(self.source, Source::Step(..)) && down[1] == across[1] * cols as isize;
        if cols == 1 { Some(down) } else { (rows == 1 || dense).then_some(across) }
    }
}

/// Products of matrices whose elements, `A`, `B` and the pair's output, are all one type.
pub struct Steps<'a, Pair, A, B> {
    pair: Pair,
    stores: &'a mut Stores,
    elements: PhantomData<(A, B)>,
}

/// Where a step's result must go, if it is the last.
type Place<T> = Option<*mut T>;

/// The unsafe methods ask that the factors be prepared (E1), and that a place have room (E2).
impl<'a, T: Element, A: Element, B: Element, Pair: Semiring<A, B, Output = T>>
    Steps<'a, Pair, A, B>
{
    pub fn new(pair: Pair, stores: &'a mut Stores) -> Self {
        Self { pair, stores, elements: PhantomData }
    }

    /// Prepares the factors, and writes their product to `out` in row-major order.
    #[inline(never)]
    pub unsafe fn run(&mut self, factors: &Factors<T>, order: &Order, out: *mut T) -> Intermediate {
        // SAFETY: passed on from the caller.
        unsafe {
            for Listed { leaf, plane, stored } in factors.all() {
                stored.set((*leaf.as_ptr()).prepare(plane, self.stores));
            }
            match self.links(factors, order, [0, factors.links() - 1], Some(out)).source {
                Source::Step(_, result) => result,
                Source::Leaf(_) => unreachable!("a chain has two links"),
            }
        }
    }

    unsafe fn links(
        &mut self,
        factors: &Factors<T>,
        order: &Order,
        [first, last]: [usize; 2],
        place: Place<T>,
    ) -> Factor<T> {
        let own = factors.link(first);
        if first == last {
            return Factor::of_leaf(&own[0]);
        }
        let split = order.split(first, last);
        // SAFETY: passed on from the caller.
        unsafe {
            if first == split && own.len() > 1 {
                let right = self.links(factors, order, [split + 1, last], None);
                let is_vector = right.plane.cols == 1;
                let product = self
                    .by_factors(own.iter().map(Factor::of_leaf), right, place.filter(|_| is_vector))
                    .transposed();
                return if place.is_some() && !is_vector {
                    self.copied(product, place)
                } else {
                    product
                };
            }
            let left = self.links(factors, order, [first, split], None);
            if split + 1 == last && factors.link(last).len() > 1 {
                return self.by_factors(
                    factors.link(last).iter().map(|matrix| Factor::of_leaf(matrix).transposed()),
                    left.transposed(),
                    place,
                );
            }
            let right = self.links(factors, order, [split + 1, last], None);
            self.product(&left, &right, place)
        }
    }

    /// The transpose of `(A ⊗ B ⊗ …) x`. Each step contracts the leading axis of `x`, seen as a
    /// tensor, and puts the new axis last.
    unsafe fn by_factors(
        &mut self,
        matrices: impl Iterator<Item = Factor<T>> + Clone,
        mut x: Factor<T>,
        place: Place<T>,
    ) -> Factor<T> {
        let (vectors, mut left) = (x.plane.cols, matrices.clone().count());
        let result_len =
            vectors * matrices.clone().map(|matrix| matrix.plane.rows).product::<usize>();
        let reshaped = |x: Factor<T>, step: Point<Plane>, rows: usize| {
            let cols = x.plane.rows * x.plane.cols / rows;
            Factor {
                plane: Patch::new(
                    x.plane.origin,
                    [step.map(|k| k.wrapping_mul(cols as isize)), step],
                    [rows, cols],
                ),
                ..x
            }
        };
        // SAFETY: passed on from the caller.
        unsafe {
            if x.flat_step().is_none() {
                x = self.copied(x, None);
            }
            for matrix in matrices {
                let tensor = reshaped(
                    x,
                    x.flat_step().expect("a step's result is dense"),
                    matrix.plane.cols,
                );
                // Every other step may pass through the result's place, so fewer lines are touched.
                left -= 1;
                let fits = tensor.plane.cols * matrix.plane.rows <= result_len;
                let place = place.filter(|_| left % 2 == 0 && fits);
                x = self.product(&tensor.transposed(), &matrix.transposed(), place);
            }
        }
        reshaped(x, [0, 1], vectors)
    }

    unsafe fn product(
        &mut self,
        left: &Factor<T>,
        right: &Factor<T>,
        place: Place<T>,
    ) -> Factor<T> {
        let (dims @ [rows, cols], depth) = ([left.plane.rows, right.plane.cols], left.plane.cols);
        // SAFETY: passed on from the caller.
        unsafe {
            // The form would only find its way to the same kernel, and a small step notices that.
            if rows > 1
                && cols > 1
                && rows * cols > TINY
                && !self.stores.is_dry()
                && !(self.stores.parallel && is_worth_sharing(rows * cols, 2 * depth))
                && let (Some(a), Some(b)) = (left.stored::<A>(), right.stored::<B>())
            {
                let first = self.room(rows * cols, place);
                gemm(self.pair, &a, &b, false, rows, cols, depth, Block::dense(first, cols));
                return Factor::of_step(first, Intermediate { dims, stage: 0 });
            }
            let terms = Zip {
                operation: self.pair.mul(),
                left: left.read::<A, Axes<3>>([0, 2]),
                right: right.read::<B, _>([2, 1]),
            };
            let sum = Reduce::new(self.pair.add(), terms, [1, 1, left.plane.cols]);
            let product = Product::<_, _, _, Axes<2>, ProductOnly> {
                pair: self.pair,
                sum,
                store: None,
                uses: PhantomData,
            };
            self.step(product, dims, place)
        }
    }

    unsafe fn copied(&mut self, matrix: Factor<T>, place: Place<T>) -> Factor<T> {
        // SAFETY: passed on from the caller.
        unsafe {
            self.step(matrix.read::<T, _>([0, 1]), [matrix.plane.rows, matrix.plane.cols], place)
        }
    }

    fn room(&mut self, len: usize, place: Place<T>) -> *mut T {
        place.or_else(|| self.stores.reserve(len)).expect("only a build with an allocator reorders")
    }

    unsafe fn step<F: Run<Elem = T, Loops = Axes<2>>>(
        &mut self,
        mut form: F,
        dims: [usize; 2],
        place: Place<T>,
    ) -> Factor<T> {
        let region = Region::whole(&dims);
        let first = self.room(region.reads, place);
        // SAFETY: passed on from the caller.
        unsafe { stage(&mut form, &region, first, self.stores) };
        #[cfg(feature = "std")]
        let stage =
            self.stores.lowering.as_mut().map_or(0, |lowering| lowering.add_stage(&form, &region));
        #[cfg(not(feature = "std"))]
        let stage = 0;
        Factor::of_step(first, Intermediate { dims, stage })
    }
}
