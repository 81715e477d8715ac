//! The normal form that psi reduction leaves, and the [`Program`](program::Program) it lowers to.
//!
//! A form is a function of loop indices. Affine operations (`take`, `rev`, `t`, …) leave no trace
//! in it but the index arithmetic of its loads. Every other operation is a form with loops of its
//! own, joined to its reader's by a `Reindex`, so a form's size is linear in the tree's.

mod affine;
mod cache;
mod chain;
mod gather;
mod leaf;
#[cfg(feature = "std")]
mod lowering;
mod nest;
mod norm;
#[cfg(feature = "std")]
mod omega;
mod probe;
#[cfg(feature = "std")]
pub mod program;
mod reduce;
mod region;
mod reindex;
mod select;
mod sparse;
mod unravel;
mod whole;
mod wrap;
mod zip;

pub(crate) use self::{
    affine::{Affine, Map, Point, coordinate, dot, unit, volume, with_coordinate},
    cache::{Cache, Store},
    chain::{Chain, Intermediate},
    gather::Gather,
    leaf::{Diagonal, Iota, Load, Splat},
    nest::{Nest, TINY, are_short_rows, for_points, is_small, is_tiny},
    norm::{ByPart, Norm, Shared},
    probe::Probe,
    reduce::{Kernels, KnownExtents, Method, Product, Reduce},
    region::Region,
    reindex::{Flips, Mirror, Reindex, Shifted},
    select::Select,
    sparse::{Entries, Sparse},
    unravel::Unravel,
    whole::{LineOp, Whole},
    wrap::{Cyclic, Edge, Extension, Piece, Reflect, Wrap},
    zip::{OneOperand, Sweep, SweepOp, Zip},
};
#[cfg(feature = "std")]
pub(crate) use self::{
    lowering::{Frame, Lowering},
    omega::{Cell, Cells, Omega, Visit},
};
#[cfg(feature = "std")]
use program::{Index, Term};

use crate::{element::Element, shape::Rank};

/// An element for each point of a loop nest.
#[doc(hidden)]
pub trait Form {
    type Elem: Element;
    type Loops: Rank;
    /// Whether computing an element costs enough that it should not be done twice.
    const COSTLY: bool = false;
    /// Whether every element is simply read from memory.
    const STORED: bool = false;
    /// Whether some part may be evaluated into memory beforehand.
    const STAGES: bool;
    /// Whether some operand's elements are each read at many points, as under `windows`.
    const REUSES: bool = false;
    /// Whether this may be an ordinary float product of matrices, or a Kronecker product.
    const FACTORS: bool = false;
    /// Whether this is such a product, and has such an operand.
    const REORDERS: bool = false;
    /// Whether this is the product of two operands that are both reused, as `outer` is.
    const IS_TABLE: bool = false;
    /// Whether the index arithmetic is affine only piece by piece.
    const PIECEWISE: bool = false;

    /// Whether this is a sparse matrix, at most rearranged.
    const SPARSE: bool = false;

    /// That matrix.
    #[inline(always)]
    fn sparse(&self) -> Option<Sparse<'_, Self::Elem, Self::Loops>> {
        None
    }

    /// What one `step` of the loops does to the reads.
    fn probe(&self, step: Point<Self::Loops>) -> Probe;

    /// The element at `index`, as a term of a program.
    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term;
}
