//! The matrices of a chain, with their forms' types hidden.

use core::{cell::Cell, mem::MaybeUninit, ptr::NonNull};

#[cfg(feature = "std")]
use crate::form::{
    Lowering,
    program::{Index, Term},
};
use crate::{
    element::Element,
    eval::{
        block::{Block, Strided},
        floats::is_same,
        patch::Patch,
        run::Run,
        scratch::Stores,
    },
    form::{Point, Probe, Region},
    shape::{Axes, Rank},
};

/// The loops of any operand. Those that it lacks stand still.
pub type Any = Axes<8>;

/// A form of any type and rank.
pub trait Leaf<T> {
    /// Gets ready for `plane` to be read any number of times. Returns where it then lies.
    unsafe fn prepare(&mut self, plane: &Patch<Any>, stores: &mut Stores) -> Option<Strided<T>>;
    fn probe(&self, step: Point<Any>) -> Probe;
    fn stored(&self, patch: &Patch<Any>) -> Option<Strided<T>>;
    unsafe fn fill(&self, patch: &Patch<Any>, out: Block<T>);
    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term;
}

fn own<L: Rank>(point: Point<Any>) -> Point<L> {
    L::copied(&point)
}

impl<F: Run> Leaf<F::Elem> for F {
    unsafe fn prepare(
        &mut self,
        plane: &Patch<Any>,
        stores: &mut Stores,
    ) -> Option<Strided<F::Elem>> {
        let plane = plane.converted::<F::Loops>(own::<F::Loops>);
        // SAFETY: passed on from the caller.
        unsafe { Run::prepare(self, &Region { reads: usize::MAX, ..plane.region() }, stores) };
        Run::stored(self, &plane)
    }

    fn probe(&self, step: Point<Any>) -> Probe {
        crate::form::Form::probe(self, own::<F::Loops>(step))
    }

    fn stored(&self, patch: &Patch<Any>) -> Option<Strided<F::Elem>> {
        Run::stored(self, &patch.converted(own::<F::Loops>))
    }

    unsafe fn fill(&self, patch: &Patch<Any>, out: Block<F::Elem>) {
        // SAFETY: passed on from the caller.
        unsafe { Run::fill(self, &patch.converted(own::<F::Loops>), out) }
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        crate::form::Form::lower(self, &index[..F::Loops::N], lowering)
    }
}

/// A matrix of the form that is being reordered, which stays in place meanwhile (E2).
pub struct Listed<T> {
    pub leaf: NonNull<dyn Leaf<T>>,
    pub plane: Patch<Any>,
    /// Where it lies, once it is prepared.
    pub stored: Cell<Option<Strided<T>>>,
}

impl<T> Listed<T> {
    /// A step down and across the matrix, in its form's loops.
    #[inline(always)]
    pub fn along(&self, [down, across]: Point<Axes<2>>) -> Point<Any> {
        Any::each(|k| {
            self.plane.down[k]
                .wrapping_mul(down)
                .wrapping_add(self.plane.across[k].wrapping_mul(across))
        })
    }

    /// A patch of the matrix, in its form's loops.
    #[inline(always)]
    pub fn located(&self, patch: &Patch<Axes<2>>) -> Patch<Any> {
        let moved = patch.converted::<Any>(|step| self.along(step));
        Patch { origin: Any::each(|k| self.plane.origin[k] + moved.origin[k]), ..moved }
    }
}

/// A longer chain keeps its inner products as they were written.
pub const MOST: usize = 12;

/// A product of links, each a matrix or a Kronecker product of several.
pub struct Factors<T> {
    /// The first `len` are written.
    matrices: [MaybeUninit<Listed<T>>; MOST],
    /// Where each link's matrices end.
    ends: [u8; MOST],
    links: usize,
    len: usize,
    /// Where the Kronecker product that is being listed began.
    kronecker: Option<usize>,
}

impl<T: Element> Factors<T> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            matrices: [const { MaybeUninit::uninit() }; MOST],
            ends: [0; MOST],
            links: 0,
            len: 0,
            kronecker: None,
        }
    }

    pub(super) fn clear(&mut self) {
        (self.len, self.links) = (0, 0);
    }

    pub fn is_in_kronecker(&self) -> bool {
        self.kronecker.is_some()
    }

    pub(super) fn links(&self) -> usize {
        self.links
    }

    pub(super) fn link(&self, link: usize) -> &[Listed<T>] {
        let start = link.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.all()[start.into()..self.ends[link].into()]
    }

    pub(super) fn all(&self) -> &[Listed<T>] {
        // SAFETY: `push` has written these (E2).
        unsafe { self.matrices[..self.len].assume_init_ref() }
    }

    /// Lists the matrices that `plane` of `form` is the product of, and returns the multiplications
    /// that it takes as written. If it fails, nothing was listed.
    pub fn list<F: Run>(&mut self, form: &mut F, plane: &Patch<F::Loops>) -> Option<f64> {
        if !is_same::<F::Elem, T>() {
            return None;
        }
        // SAFETY: the types are one.
        let same = unsafe { &mut *(&raw mut *self).cast::<Factors<F::Elem>>() };
        let before = (same.len, same.links);
        let written = form.factors(plane, same);
        if written.is_none() {
            (self.len, self.links) = before;
            if let Some(end) = self.ends[..self.links].last_mut() {
                *end = self.len as u8;
            }
        }
        written
    }

    /// Lists `plane` of `form` as one matrix.
    pub fn push<F: Run<Elem = T>>(&mut self, form: &mut F, plane: &Patch<F::Loops>) -> Option<f64> {
        if self.len == MOST || F::Loops::N > Any::N {
            return None;
        }
        // SAFETY: only the lifetime changes, and the list is dropped before the form moves (E2).
        let leaf = unsafe {
            core::mem::transmute::<NonNull<dyn Leaf<T> + '_>, NonNull<dyn Leaf<T>>>(NonNull::from(
                form,
            ))
        };
        let plane =
            plane.converted(|point| Any::each(|k| point.as_ref().get(k).copied().unwrap_or(0)));
        self.links += usize::from(self.kronecker.is_none_or(|start| start == self.len));
        self.matrices[self.len].write(Listed { leaf, plane, stored: Cell::new(None) });
        self.len += 1;
        self.ends[self.links - 1] = self.len as u8;
        Some(0.0)
    }

    /// Makes one link of all that `list` lists.
    pub fn kronecker(&mut self, list: impl FnOnce(&mut Self) -> Option<f64>) -> Option<f64> {
        let outer = self.kronecker;
        self.kronecker = outer.or(Some(self.len));
        let written = list(self);
        self.kronecker = outer;
        written
    }
}
