//! One signature for every library's matrix product.

use faer::traits::ComplexField;
use faer::{Accum, Conj, MatMut, MatRef, Par, linalg::matmul::matmul_with_conj};
use ndarray::{CowArray, Ix2, LinalgScalar, linalg::general_mat_mul};
use num_complex::ComplexFloat;
use psiray_benches::{Case, Element};

use crate::{matrix, matrix_mut, openblas::Gemm};

/// An element type that every library multiplies.
pub trait Scalar: Element + Gemm + ComplexField + ComplexFloat + LinalgScalar {}
impl<T: Element + Gemm + ComplexField + ComplexFloat + LinalgScalar> Scalar for T {}

/// How a product reads a stored matrix.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Plain,
    Transposed,
    Adjoint,
}

/// A row-major matrix, and how to read it.
#[derive(Clone, Copy)]
pub struct Operand<'a, T> {
    pub values: &'a [T],
    pub stored: [usize; 2],
    pub layout: Layout,
}

impl<'a, T> Operand<'a, T> {
    pub fn new(values: &'a [T], rows: usize, layout: Layout) -> Self {
        Self { values, stored: [rows, values.len() / rows], layout }
    }

    pub fn dims(&self) -> [usize; 2] {
        let [rows, columns] = self.stored;
        if self.layout == Layout::Plain { [rows, columns] } else { [columns, rows] }
    }
}

impl<'a, T: Scalar> Operand<'a, T> {
    pub fn input(case: &Case, input: usize, layout: Layout) -> Self {
        Self::new(case.input(input), case.dims::<2>(input)[0], layout)
    }

    fn faer(self) -> (MatRef<'a, T>, Conj) {
        let stored = MatRef::from_row_major_slice(self.values, self.stored[0], self.stored[1]);
        match self.layout {
            Layout::Plain => (stored, Conj::No),
            Layout::Transposed => (stored.transpose(), Conj::No),
            Layout::Adjoint => (stored.transpose(), Conj::Yes),
        }
    }

    fn ndarray(self) -> CowArray<'a, T, Ix2> {
        let stored = matrix(self.values, self.stored[1]);
        match self.layout {
            Layout::Plain => stored.into(),
            Layout::Transposed => stored.reversed_axes().into(),
            Layout::Adjoint => stored.t().mapv(ComplexFloat::conj).into(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Library {
    Ndarray,
    Faer(Par),
    OpenBlas,
}

impl Library {
    /// OpenBLAS comes last because its idle threads spin for a while.
    pub fn all(case: &Case) -> [(&'static str, Self); 3] {
        let par = if case.threaded { Par::rayon(0) } else { Par::Seq };
        [("ndarray", Self::Ndarray), ("faer", Self::Faer(par)), ("OpenBLAS", Self::OpenBlas)]
    }

    /// `out = a b`, row-major.
    pub fn multiply<T: Scalar>(self, out: &mut [T], a: Operand<T>, b: Operand<T>) {
        let ([rows, _], [_, columns]) = (a.dims(), b.dims());
        let (zero, one) = (num_traits::zero(), num_traits::one());
        match self {
            Self::Ndarray => {
                general_mat_mul(
                    one,
                    &a.ndarray(),
                    &b.ndarray(),
                    zero,
                    &mut matrix_mut(out, columns),
                );
            }
            Self::Faer(par) => {
                let out = MatMut::from_row_major_slice_mut(out, rows, columns);
                let ((a, conj_a), (b, conj_b)) = (a.faer(), b.faer());
                // faer is column-major, and its small kernels need the problem that way round.
                let (out, a, b) = (out.transpose_mut(), a.transpose(), b.transpose());
                matmul_with_conj(out, Accum::Replace, b, conj_b, a, conj_a, one, par);
            }
            Self::OpenBlas => T::gemm(out, a, b),
        }
    }
}
