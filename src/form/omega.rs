//! The forms of MoA's Omega: a function applied to each cell of its operands.
//!
//! The function is called for a cell when that cell is read, and returns a form like any other. To
//! lower it, it is called once, and that cell's index is then replaced by the frame's loops.

use std::vec::Vec;

use super::{
    Cache, Form, Frame, Lowering, Point, Probe, Reindex, Store,
    program::{Index, Term},
};
use crate::{element::Op, shape::Rank};

/// Why a cell is being visited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    /// To compute with it.
    Real,
    /// To see what the function makes of any cell.
    Sample,
    /// As a sample, though the frame has no cells.
    Absent,
}

/// One cell of an operand of the `omega` called `id`.
pub struct Cell<L: Rank, F: Form> {
    pub id: usize,
    pub visit: Visit,
    /// Which operand this is, and the extents of all of it.
    pub operand: usize,
    pub dims: <F::Loops as Rank>::Each<usize>,
    /// How many leading axes the cell's index fixes.
    pub frame_rank: usize,
    pub form: Reindex<L, Cache<F>>,
}

impl<L: Rank, F: Form> Form for Cell<L, F> {
    type Elem = F::Elem;
    type Loops = L;
    const COSTLY: bool = F::COSTLY;
    const STORED: bool = F::STORED;
    const STAGES: bool = F::STAGES;

    #[inline(always)]
    fn probe(&self, step: Point<L>) -> Probe {
        self.form.probe(step)
    }

    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        lowering.at_cell(self.id, |lowering, frame| {
            let mut index = self.form.map.lower(index);
            if let Some(frame) = frame {
                index[..self.frame_rank].clone_from_slice(&frame[frame.len() - self.frame_rank..]);
            }
            self.form.form.lower(&index, lowering)
        })
    }
}

/// A function, and the operands whose cells it is given.
pub trait Cells {
    /// What the function returns for one cell.
    type Result: Form;
    type Left: Form;
    type Right: Form;

    /// The function's result for the cell at `index`.
    fn result(&self, index: &[isize], visit: Visit) -> Self::Result;

    /// Each whole operand, with its extents.
    fn left(&self) -> (Self::Left, <<Self::Left as Form>::Loops as Rank>::Each<usize>);
    fn right(&self) -> (Self::Right, <<Self::Right as Form>::Loops as Rank>::Each<usize>);
}

/// The results of `cells`, side by side in a frame. The loops are the frame's and then a result's.
pub struct Omega<C: Cells, L: Rank> {
    pub cells: C,
    pub id: usize,
    pub dims: L::Each<usize>,
    /// Whether the function reads its cell at once, so that its result hides where it came from.
    pub eager: bool,
    /// Whether each operand has a lower frame rank than the other, so that its cells recur.
    pub recurs: [bool; 2],
    /// Where each operand was evaluated beforehand, if it was.
    pub operands: [*mut (); 2],
    pub store: Option<Store<<C::Result as Form>::Elem, L>>,
    /// The result for one cell, when the evaluation is only being explained.
    pub sample: Option<C::Result>,
}

impl<C: Cells, L: Rank> Omega<C, L> {
    pub const FRAME: usize = L::N - <C::Result as Form>::Loops::N;
    /// A guess, since no result is at hand to ask.
    pub const WORK: usize = if C::Result::COSTLY { 64 } else { 8 };

    #[inline(always)]
    pub fn leaves_cell(step: Point<L>) -> bool {
        step.as_ref()[..Self::FRAME].iter().any(|&k| k != 0)
    }

    pub fn frame(&self, index: Vec<Index>) -> Frame {
        Frame { id: self.id, index, dims: self.dims.as_ref()[..Self::FRAME].to_vec() }
    }
}

impl<C: Cells, L: Rank> Form for Omega<C, L> {
    type Elem = <C::Result as Form>::Elem;
    type Loops = L;
    const COSTLY: bool = true;
    const STAGES: bool = true;

    #[inline]
    fn probe(&self, step: Point<L>) -> Probe {
        if let Some(store) = &self.store {
            return Probe::load(store.offset.along(step));
        }
        let in_cell = step.as_ref().iter().any(|&k| k != 0).into();
        // A change of cell costs a call of the function, so loops should stay within one.
        Probe {
            work: Self::WORK,
            ..Probe::load(if Self::leaves_cell(step) { isize::MAX } else { in_cell })
        }
    }

    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let Some(sample) = &self.sample else {
            let operands = Vec::from_iter(index.iter().cloned().map(Term::index));
            return Term::apply::<Self::Elem>(Op::Closure, operands);
        };
        lowering.frames.push(self.frame(index[..Self::FRAME].to_vec()));
        let term = sample.lower(&index[Self::FRAME..], lowering);
        lowering.frames.pop();
        term
    }
}
