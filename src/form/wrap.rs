//! The form of `rotate`, and of padding that repeats the operand.

use core::marker::PhantomData;

use super::{Form, Point, Probe, coordinate};
#[cfg(feature = "std")]
use super::{
    Lowering,
    program::{Index, Term},
};

/// The stretch of indices around some index on which an [`Extension`] is affine. Pieces never
/// overlap, so any index of a piece finds the same one.
#[derive(Clone, Copy)]
pub struct Piece {
    /// Where that index lands.
    pub value: isize,
    pub slope: isize,
    pub first: isize,
    pub last: isize,
}

/// A way to bring any index into `0..extent`, for `extent ≥ 1`.
pub trait Extension: Copy {
    fn piece(index: isize, extent: isize) -> Piece;

    /// The distance at which indices land alike, if there is one.
    #[inline(always)]
    fn period(_extent: isize) -> Option<isize> {
        None
    }

    #[cfg(feature = "std")]
    fn lower(index: Index, extent: usize) -> Index;
}

/// `rem_euclid`, without the division in the usual cases.
#[inline(always)]
fn modulo(index: isize, period: isize) -> isize {
    let near = if index >= period { index - period } else { index };
    if (0..period).contains(&near) { near } else { index.rem_euclid(period) }
}

/// `… c | a b c | a …`
#[derive(Clone, Copy)]
pub struct Cyclic;

impl Extension for Cyclic {
    #[inline(always)]
    fn period(extent: isize) -> Option<isize> {
        Some(extent)
    }

    #[inline(always)]
    fn piece(index: isize, extent: isize) -> Piece {
        let value = modulo(index, extent);
        Piece { value, slope: 1, first: index - value, last: index - value + extent - 1 }
    }

    #[cfg(feature = "std")]
    fn lower(index: Index, extent: usize) -> Index {
        index.modulo(extent)
    }
}

/// `… a | a b c | c …`
#[derive(Clone, Copy)]
pub struct Edge;

impl Extension for Edge {
    #[inline(always)]
    fn piece(index: isize, extent: isize) -> Piece {
        const FAR: isize = isize::MAX / 2;
        match index {
            ..0 => Piece { value: 0, slope: 0, first: -FAR, last: -1 },
            _ if index < extent => Piece { value: index, slope: 1, first: 0, last: extent - 1 },
            _ => Piece { value: extent - 1, slope: 0, first: extent, last: FAR },
        }
    }

    #[cfg(feature = "std")]
    fn lower(index: Index, extent: usize) -> Index {
        index.clamped(extent)
    }
}

/// `… b | a b c | b …`
#[derive(Clone, Copy)]
pub struct Reflect;

impl Extension for Reflect {
    #[inline(always)]
    fn piece(index: isize, extent: isize) -> Piece {
        let (turn, period) = (extent - 1, (2 * extent - 2).max(1));
        let phase = modulo(index, period);
        let start = index - phase;
        if phase <= turn {
            Piece { value: phase, slope: 1, first: start, last: start + turn }
        } else {
            Piece {
                value: period - phase,
                slope: -1,
                first: start + turn + 1,
                last: start + period - 1,
            }
        }
    }

    #[cfg(feature = "std")]
    fn lower(index: Index, extent: usize) -> Index {
        index.reflected(extent)
    }
}

/// Reads its operand with the index along `axis` brought into `0..extent`.
pub struct Wrap<Rule, F> {
    pub axis: usize,
    pub extent: isize,
    pub form: F,
    pub rule: PhantomData<Rule>,
}

impl<Rule: Extension, F: Form> Form for Wrap<Rule, F> {
    type Elem = F::Elem;
    type Loops = F::Loops;
    const STAGES: bool = F::STAGES;
    const COSTLY: bool = F::COSTLY;
    const PIECEWISE: bool = true;

    #[cfg_attr(optimised, inline(always))]
    fn probe(&self, step: Point<F::Loops>) -> Probe {
        self.form
            .probe(step)
            .crossing_seams_if(coordinate::<F::Loops>(step, self.axis) != 0)
            .costing(1)
    }

    #[cfg(feature = "std")]
    fn lower(&self, index: &[Index], lowering: &mut Lowering) -> Term {
        let mut index = index.to_vec();
        index[self.axis] = Rule::lower(index[self.axis].clone(), self.extent as usize);
        self.form.lower(&index, lowering)
    }
}
