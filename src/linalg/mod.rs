//! Factorisations and solves, for `f32`, `f64` and their complexes.
//!
//! The functions take any operand and return new arrays. [`Qr`], [`Lu`], [`Cholesky`] and [`Eigh`]
//! keep a factorisation and its memory, so that a stream of matrices of one shape allocates only
//! at its start. NaN, infinity and lost rank are [errors](Error), never silent.
//!
//! ```
//! use psiray::{linalg, prelude::*};
//!
//! // The line through three points.
//! let a = array![[1.0f64, 0.0], [1.0, 1.0], [1.0, 2.0]];
//! let line = linalg::least_squares(&a, &array![3.0, 5.0, 7.0])?;
//! assert!((&line - &array![3.0, 2.0]).abs().max() < Some(1e-14));
//!
//! let error = linalg::solve(&array![[1.0, 2.0], [2.0, 4.0]], &array![1.0, 1.0]).unwrap_err();
//! assert_eq!(error.kind(), linalg::ErrorKind::LostRank);
//! # Ok::<(), linalg::Error>(())
//! ```

mod checks;
mod cholesky;
mod columns;
mod eigen;
mod error;
mod field;
mod gram_schmidt;
mod lu;
mod qr;
mod rank;
mod sides;
mod workspace;

pub use cholesky::{Cholesky, cholesky};
pub use eigen::{Eigh, eigh, eigvalsh};
pub use error::{Error, ErrorKind};
pub use field::Field;
pub use gram_schmidt::gram_schmidt;
pub use lu::{Lu, solve};
pub use qr::{Qr, least_squares, qr};
pub use sides::Sides;

type Result<T = ()> = core::result::Result<T, Error>;
type Matrix<T, Rows = usize, Cols = usize> = crate::Array<T, (Rows, Cols)>;
/// `Q` and `R`, of a matrix of `Rows × Cols`, which meet in an extent of `Inner`.
type Factors<T, Rows, Inner, Cols> = (Matrix<T, Rows, Inner>, Matrix<T, Inner, Cols>);
