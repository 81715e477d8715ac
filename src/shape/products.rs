//! The shape rules of matrix products.

use super::{
    Const, Extent, HasAxis, InsertAxis, Last, Negative, Shape,
    rules::{Align, Concat, ExtentProduct, Same},
};

type Rows = Negative<Const<2>>;

/// A shape of rank 2 or more, as a batch of matrices.
pub trait Matrices {
    type Batch: Shape;
    type Rows: Extent;
    type Cols: Extent;
}

impl<S: HasAxis<Rows, Without: HasAxis<Last>>> Matrices for S {
    type Batch = <S::Without as HasAxis<Last>>::Without;
    type Rows = S::Extent;
    type Cols = <S::Without as HasAxis<Last>>::Extent;
}

/// The shape with its last two extents exchanged. A vector's stays as it is.
#[diagnostic::on_unimplemented(message = "the shape `{Self}` has no axes to exchange")]
pub trait SwapLast: Shape {
    /// The new shape.
    type Output: Shape<Rank = Self::Rank>;
}

/// The shape of `matmul`: leading axes are batches, and a vector is a row or a column.
#[diagnostic::on_unimplemented(
    message = "no matrix product of shapes `{Self}` and `{Other}`",
    label = "the columns on the left must equal the rows on the right, and the batches must match"
)]
pub trait MatMul<Other> {
    /// The batches, rows and columns.
    type Output: Shape;
}

/// The shape of `kron`: equal ranks, whose extents multiply.
#[diagnostic::on_unimplemented(
    message = "no Kronecker product of shapes `{Self}` and `{Other}`",
    label = "the ranks must be equal"
)]
pub trait Kron<Other> {
    /// The products of the extents.
    type Output: Shape;
}

/// The shape of `khatri_rao`: two matrices with the same columns, whose rows multiply.
#[diagnostic::on_unimplemented(
    message = "no Khatri-Rao product of shapes `{Self}` and `{Other}`",
    label = "these must be matrices with equally many columns"
)]
pub trait KhatriRao<Other> {
    /// The product of the rows, and the columns.
    type Output: Shape;
}

macro_rules! rules {
    ($($rule:ty, for $this:ty, [$($bounds:tt)*] => $output:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($bounds)*> $rule for $this {
            type Output = $output;
        }
    )*};
}

type Joined<S, Other> = <S as Concat<Other>>::Output;
type Product<A, B> = <A as ExtentProduct<B>>::Output;

rules! {
    SwapLast, for (A,), [A: Extent] => (A,);
    SwapLast, for S, [S: Shape + Matrices<Batch: Concat<(S::Cols, S::Rows), Output: Shape<Rank = S::Rank>>>]
        => Joined<S::Batch, (S::Cols, S::Rows)>;

    MatMul<(B,)>, for (A,), [A: Same<B>, B] => ();
    MatMul<(B,)>, for S, [S: Matrices<Cols: Same<B>, Batch: Concat<(S::Rows,)>>, B] => Joined<S::Batch, (S::Rows,)>;
    MatMul<O>, for (A,), [A: Same<O::Rows>, O: Matrices<Batch: Concat<(O::Cols,)>>] => Joined<O::Batch, (O::Cols,)>;
    MatMul<O>, for S, [S: Matrices<Cols: Same<O::Rows>, Batch: Align<O::Batch, Output: Concat<(S::Rows, O::Cols)>>>, O: Matrices]
        => Joined<<S::Batch as Align<O::Batch>>::Output, (S::Rows, O::Cols)>;

    Kron<()>, for (), [] => ();
    Kron<O>, for S, [S: HasAxis<Last, Extent: ExtentProduct<O::Extent>, Without: Kron<O::Without, Output: InsertAxis<Last>>>, O: HasAxis<Last>]
        => <<S::Without as Kron<O::Without>>::Output as InsertAxis<Last>>::With<Product<S::Extent, O::Extent>>;

    KhatriRao<(C, D)>, for (A, B), [A: ExtentProduct<C>, B: Same<D>, C, D] => (Product<A, C>, B::Output);
}
