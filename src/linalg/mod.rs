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
//!
//! | function | result | method | workspace |
//! |---|---|---|---|
//! | `qr(a)` | thin `Q` and `R`, at any shape and rank | Householder | `Qr` |
//! | `gram_schmidt(a)` | thin `Q` and `R` with a positive diagonal | modified Gram-Schmidt | |
//! | `least_squares(a, b)` | the `x` that minimises `‖a x - b‖` | Householder QR | `Qr` |
//! | `solve(a, b)` | the `x` with `a x = b` | LU with balanced rows and partial pivoting | `Lu` |
//! | `cholesky(a)` | the lower `L` with `L Lᴴ = a` | Cholesky | `Cholesky` |
//! | `eigvalsh(a)`, `eigh(a)` | a Hermitian matrix's ascending eigenvalues; also its eigenvectors, as columns | tridiagonal reduction | `Eigh` |
//!
//! A right-hand side `b` is a vector, or a matrix with one in each column. All of it runs on one
//! thread. There is no SVD, and no minimum-norm solution of a wide or rank-deficient system.
//!
//! A factorisation overwrites its matrix, so the operand is evaluated once, straight into the
//! workspace. `solve_in_place` works on the right-hand sides where they lie, with any strides.
//!
//! # Errors
//!
//! A matrix is not Hermitian if an element differs from its mirror's conjugate by over `√ε` times
//! the largest; NumPy would ignore one triangle. The error for NaN or infinity gives the place.
//!
//! Rank is lost when the least singular value is at most `(4 + 2√n) ε`, with the `n` columns scaled
//! to unit length. The columns' units therefore do not matter, nor the rows' in `solve`. One round
//! of inverse iteration estimates that value, which also catches dependence that leaves no small
//! pivot. `qr` and `eigh` never refuse a matrix for its rank.
//!
//! # Which QR
//!
//! Householder's `Q` is orthonormal to a few `ε` whatever the matrix. Gram-Schmidt's departs from
//! that by about `ε` times the condition number; the tests follow this from 1 to 1e12. Its source,
//! `src/linalg/gram_schmidt.rs`, is an example of an algorithm written in the array algebra.
//!
//! # What faer does
//!
//! LU, Cholesky, eigenvalues, triangular solves and blocked reflections are
//! [faer](https://docs.rs/faer)'s. At default compiler flags it chooses instructions at run time:
//! AVX-512 or AVX2 for matrix products, and AVX2 for its vector loops.
//!
//! QR uses faer's blocked reflections but not its driver, which treats what is left of a column as
//! zero below `16 × rows × ε`: 0.8% of the column at 4,096 rows of `f32`. psiray's own kernel
//! factorises each panel of up to 32 columns.
//!
//! All the code is generic, so a crate compiles only the factorisations that it calls.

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
