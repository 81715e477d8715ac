//! An expression as plain data: loops, index arithmetic and scalar operations.
//!
//! [`explain`](crate::expr::Evaluate::explain) prints a program, and back ends for other machines
//! start from one.

mod check;
mod error;
mod index;
mod lines;
mod run;
#[cfg(test)]
mod tests;
mod text;
mod value;
mod word;

use std::{borrow::ToOwned, boxed::Box, format, hash::Hasher, string::String, vec::Vec};

pub use error::RunError;
pub use index::{Atom, Index};

use crate::{
    array::{View, Viewable},
    element::{Element, ElementType, Op, Order, Part, Scalar},
    shape::Shape,
};

/// Stages that each fill one array, from the inputs and from earlier stages. The last is the result.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// The arrays that the expression reads, in order of first use.
    pub inputs: Vec<Input>,
    /// At least one stage.
    pub stages: Vec<Stage>,
}

/// An array that a program reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// `b`, `c`, … unless [named](Program::name).
    pub name: String,
    /// The element type.
    pub element: ElementType,
    /// The extents.
    pub dims: Vec<usize>,
    /// The strides of the array that was lowered, in elements; none if it was sparse.
    pub strides: Vec<isize>,
    /// Where that array began, which tells it from others.
    pub address: usize,
    /// A hash of up to 4,096 of its elements, evenly spread, which tells it from a different array
    /// that lies there at another time; 0 if it was sparse.
    pub digest: u64,
}

/// A loop nest that fills an array with one axis per loop.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// `a` for the result and `t0`, `t1`, … for the others, unless renamed.
    pub name: String,
    /// The type of the stage's elements, after any transform.
    pub element: ElementType,
    /// The loops, outermost first.
    pub loops: Vec<Loop>,
    /// The element at each point of the loops.
    pub value: Term,
    /// What is then done to every line along one axis.
    pub transform: Option<(usize, Transform)>,
    /// How the CPU runs the stage into a row-major destination.
    pub kernels: Vec<Kernel>,
}

/// A loop, whose index runs over `0..extent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop {
    /// Unique in its program, counting from 0.
    pub id: usize,
    /// The number of steps.
    pub extent: usize,
}

/// A scalar that depends on the enclosing loops.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// Its type.
    pub element: ElementType,
    /// How it is computed.
    pub kind: TermKind,
}

/// How a [`Term`] is computed.
#[derive(Clone, Debug, PartialEq)]
pub enum TermKind {
    /// An element of an array. The index is inside it whenever the term is reached.
    Load {
        /// The array.
        source: Source,
        /// One coordinate per axis.
        index: Vec<Index>,
    },
    /// A value fixed when the program was made.
    Constant(Scalar),
    /// An index, as a `usize`.
    Index(Index),
    /// A scalar operation.
    Apply {
        /// The operation.
        op: Op,
        /// Its operands, all of which are evaluated.
        operands: Vec<Term>,
    },
    /// `if index < bound { below } else { above }`. The other arm must not be evaluated.
    Select {
        /// What is compared.
        index: Index,
        /// What it is compared with.
        bound: isize,
        /// The value below the bound.
        below: Box<Term>,
        /// The value at the bound and above.
        above: Box<Term>,
    },
    /// `op` applied to `identity` and `term` at every point of `loops`.
    Reduce {
        /// The operation that combines.
        op: Op,
        /// How the terms may be rearranged.
        order: Order,
        /// The result for no terms.
        identity: Scalar,
        /// The loops, outermost first.
        loops: Vec<Loop>,
        /// One term.
        term: Box<Term>,
    },
}

/// An array that a [`TermKind::Load`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// One of [`Program::inputs`].
    Input(usize),
    /// An earlier one of [`Program::stages`].
    Stage(usize),
}

/// A function of a whole line of elements.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Transform {
    /// The discrete Fourier transform.
    Fft,
    /// Its inverse, scaled by `1/n`.
    InverseFft,
    /// The first `n / 2 + 1` bins of the transform of a real line.
    RealFft,
    /// The real line that has these `len / 2 + 1` bins.
    InverseRealFft {
        /// The length of the result.
        len: usize,
    },
    /// The convolution with a kernel, wherever it fits inside the line padded with zeros. The CPU
    /// computes it by overlap-save, and the interpreter by the defining sum.
    FftConvolve {
        /// Which of [`Program::inputs`] is the kernel.
        kernel: usize,
        /// The kernel's length.
        taps: usize,
        /// The number of zeros before the line.
        before: usize,
        /// The number of zeros after it.
        after: usize,
    },
    /// Each element becomes the reduction of the line up to and including it.
    Scan {
        /// The operation that combines.
        op: Op,
        /// The value that the reduction starts from.
        identity: Scalar,
    },
    /// Increasing order, with NaN last.
    Sort,
    /// The positions, as `usize`, that would sort the line. Equal elements keep their order.
    ArgSort,
    /// One element: that which sorting would put at this position.
    Kth(usize),
    /// One `usize`: the position of the first NaN, else of the first largest element.
    ArgMax,
    /// One `usize`: the position of the first NaN, else of the first smallest element.
    ArgMin,
}

/// A way in which the CPU runs loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// Plain scalar loops, for a handful of elements.
    Scalar,
    /// A vector loop along the innermost axis.
    Vector,
    /// A vector loop over cache-sized tiles, for operands stored the other way round.
    Tiles,
    /// A reduction whose vectors run along the terms of one result.
    ReduceAlong,
    /// A reduction whose vectors run across neighbouring results.
    ReduceAcross,
    /// The register-blocked matrix product.
    Product,
    /// The register-blocked FIR filter.
    Filter,
    /// A product that visits only a sparse operand's non-zeros.
    Sparse,
}

impl Term {
    pub(crate) fn new<T: Element>(kind: TermKind) -> Self {
        Self { element: T::TYPE, kind }
    }

    pub(crate) fn constant<T: Element>(value: T) -> Self {
        Self::new::<T>(TermKind::Constant(value.to_scalar()))
    }

    pub(crate) fn index(index: Index) -> Self {
        Self::new::<usize>(TermKind::Index(index))
    }

    pub(crate) fn apply<T: Element>(op: Op, operands: impl Into<Vec<Self>>) -> Self {
        Self::new::<T>(TermKind::Apply { op, operands: operands.into() })
    }
}

fn digest<T: Element, S: Shape>(view: View<'_, T, S>) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    let mut hash = |part| match part {
        Part::Int(raw) => hasher.write_i128(raw),
        Part::Float(value) => hasher.write_u64(value.to_bits()),
    };
    // An odd step does not keep to a few columns of a matrix whose width is a power of two.
    for mut position in (0..view.len()).step_by(view.len().div_ceil(4096) | 1) {
        let mut index = view.dims();
        for extent in index.as_mut().iter_mut().rev() {
            (*extent, position) = (position % *extent, position / *extent);
        }
        match view[index].to_scalar() {
            Scalar::Bool(value) => hash(Part::Int(value.into())),
            Scalar::Real(x) => hash(x),
            Scalar::Complex(re, im) => [re, im].into_iter().for_each(&mut hash),
            Scalar::Opaque => {}
        }
    }
    hasher.finish()
}

impl Input {
    /// How a program knows this view. It has no name yet.
    pub fn of<T: Element, S: Shape>(view: View<'_, T, S>) -> Self {
        let (dims, strides) = (view.dims().as_ref().to_vec(), view.strides().as_ref().to_vec());
        let (address, digest) = (view.as_ptr().addr(), digest(view));
        Self { name: String::new(), element: T::TYPE, dims, strides, address, digest }
    }

    /// Whether this input is `array`.
    pub fn is(&self, array: &impl Viewable) -> bool {
        *self == Self { name: self.name.clone(), ..Self::of(array.as_view()) }
    }
}

impl Transform {
    /// The length of the result for a line of `len`.
    fn result_len(self, len: usize) -> usize {
        match self {
            Self::Fft | Self::InverseFft | Self::Scan { .. } | Self::Sort | Self::ArgSort => len,
            Self::Kth(_) | Self::ArgMax | Self::ArgMin => 1,
            Self::RealFft => len / 2 + 1,
            Self::InverseRealFft { len } => len,
            Self::FftConvolve { taps, before, after, .. } => {
                [before, after, 1].into_iter().fold(len, usize::saturating_add).saturating_sub(taps)
            }
        }
    }
}

impl Stage {
    /// The extents of the array that the stage fills.
    pub fn dims(&self) -> Vec<usize> {
        let mut dims: Vec<usize> = self.loops.iter().map(|this| this.extent).collect();
        if let Some((axis, transform)) = self.transform {
            dims[axis] = transform.result_len(dims[axis]);
        }
        dims
    }

    /// The extents, unless the transform names an axis that does not exist.
    fn checked_dims(&self) -> Option<Vec<usize>> {
        self.transform.is_none_or(|(axis, _)| axis < self.loops.len()).then(|| self.dims())
    }
}

impl Program {
    pub(crate) fn new(mut inputs: Vec<Input>, mut stages: Vec<Stage>) -> Self {
        // The letters from `i` on are the loops'.
        for (number, input) in inputs.iter_mut().enumerate() {
            input.name =
                "bcdefgh".get(number..=number).map_or_else(|| format!("x{number}"), str::to_owned);
        }
        let last = stages.len() - 1;
        for (number, stage) in stages.iter_mut().enumerate() {
            stage.name = if number == last { "a".into() } else { format!("t{number}") };
        }
        Self { inputs, stages }
    }

    /// The stage that holds the result.
    ///
    /// # Panics
    /// If the stages were all removed.
    pub fn result(&self) -> &Stage {
        self.stages.last().expect("a program has a stage")
    }

    /// Gives the input that is `array`, if there is one, this name.
    #[must_use]
    pub fn name(mut self, name: &str, array: &impl Viewable) -> Self {
        self.inputs
            .iter_mut()
            .filter(|input| input.is(array))
            .for_each(|input| input.name = name.into());
        self
    }

    /// Gives the result this name.
    #[must_use]
    pub fn name_result(mut self, name: &str) -> Self {
        self.stages.iter_mut().rev().take(1).for_each(|stage| stage.name = name.into());
        self
    }
}
