//! Arrays on the heap.

use alloc::{collections::TryReserveError, vec::Vec};

use super::{Buffer, indices};
use crate::{
    element::{Element, Number},
    shape::{Const, IntoShape, OrPanic, Shape, ShapeError, checked_size},
};

/// An array that owns its elements, in row-major order on the heap.
///
/// ```
/// use psiray::prelude::*;
///
/// let mut m = Array::from_fn((n!(2), 3), |[i, j]| 10 * i + j);
/// m[[0, 0]] = 7;
/// assert_eq!(m.dims(), [2, 3]);
/// assert_eq!(m.as_slice(), [7, 1, 2, 10, 11, 12]);
/// ```
pub struct Array<T, S> {
    buffer: Buffer<T>,
    shape: S,
}

impl<T: Element, S: Shape> Array<T, S> {
    /// `make` is given the number of elements and returns a buffer of that many.
    #[inline(always)]
    pub(crate) fn build(
        operation: &str,
        shape: S,
        make: impl FnOnce(usize) -> Result<Buffer<T>, TryReserveError>,
    ) -> Result<Self, ShapeError> {
        let len = checked_size(operation, shape.dims())?;
        let buffer = make(len).map_err(|_| ShapeError::too_large(operation, shape.dims()))?;
        Ok(Self { buffer, shape })
    }

    /// Takes over `values`, which are in row-major order, without copying them.
    ///
    /// # Errors
    /// If the shape does not have exactly that many elements.
    pub fn from_vec(shape: impl IntoShape<Shape = S>, values: Vec<T>) -> Result<Self, ShapeError> {
        let shape = shape.into_shape();
        super::view::check_len("from_vec", shape, values.len())?;
        Ok(Self { buffer: Buffer::from_vec(values), shape })
    }

    /// The array whose element at each index is `element(index)`, called in row-major order.
    ///
    /// # Panics
    /// If the shape is too large for memory.
    #[track_caller]
    pub fn from_fn(shape: impl IntoShape<Shape = S>, element: impl FnMut(S::Dims) -> T) -> Self {
        Self::try_from_fn(shape, element).or_panic()
    }

    /// [`from_fn`](Self::from_fn), with an error in place of the panic.
    pub fn try_from_fn(
        shape: impl IntoShape<Shape = S>,
        mut element: impl FnMut(S::Dims) -> T,
    ) -> Result<Self, ShapeError> {
        let shape = shape.into_shape();
        let mut next = indices(shape);
        Self::build("from_fn", shape, |len| Buffer::from_fn(len, || element(next())))
    }

    /// The array with `value` everywhere.
    ///
    /// # Panics
    /// If the shape is too large for memory.
    #[track_caller]
    pub fn from_elem(shape: impl IntoShape<Shape = S>, value: T) -> Self {
        Self::build("from_elem", shape.into_shape(), |len| Buffer::from_fn(len, || value))
            .or_panic()
    }

    /// The elements in row-major order.
    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        self.buffer.as_slice()
    }

    /// The elements in row-major order.
    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.buffer.as_mut_slice()
    }

    /// The elements in row-major order, in the same allocation.
    pub fn into_vec(self) -> Vec<T> {
        self.buffer.into_vec()
    }

    /// The shape, with its constants.
    #[inline(always)]
    pub fn shape(&self) -> S {
        self.shape
    }

    /// The same elements under another shape, without a copy. This is also how an array gains or
    /// forgets constant extents.
    ///
    /// ```
    /// use psiray::prelude::*;
    ///
    /// let from_data = Array::from_vec([4], vec![1, 2, 3, 4])?;
    /// let fixed: Array<i32, shape![2, 2]> = from_data.into_shape((n!(2), n!(2)))?;
    /// assert_eq!(fixed[[1, 0]], 3);
    /// # Ok::<(), psiray::ShapeError>(())
    /// ```
    ///
    /// # Errors
    /// If the numbers of elements differ.
    pub fn into_shape<Z: IntoShape>(self, shape: Z) -> Result<Array<T, Z::Shape>, ShapeError> {
        let shape = shape.into_shape();
        super::view::check_len("into_shape", shape, self.as_slice().len())?;
        Ok(Array { buffer: self.buffer, shape })
    }

    /// The same array with every extent known only at run time, without a copy.
    ///
    /// ```
    /// use psiray::prelude::*;
    ///
    /// let taps: Array<f64, shape![_]> = array![0.5, 0.5].into_runtime_shape();
    /// assert_eq!(taps.dims(), [2]);
    /// ```
    pub fn into_runtime_shape(self) -> Array<T, S::Runtime> {
        let dims = self.shape.dims();
        Array { buffer: self.buffer, shape: Shape::from_fn(|axis| dims[axis]) }
    }
}

impl<T: Number, S: Shape> Array<T, S> {
    /// An array of zeros.
    ///
    /// # Panics
    /// If the shape is too large for memory.
    #[track_caller]
    pub fn zeros(shape: impl IntoShape<Shape = S>) -> Self {
        Self::try_zeros(shape).or_panic()
    }

    /// [`zeros`](Self::zeros), with an error in place of the panic.
    pub fn try_zeros(shape: impl IntoShape<Shape = S>) -> Result<Self, ShapeError> {
        Self::build("zeros", shape.into_shape(), |len| Buffer::from_fn(len, || T::NOUGHT))
    }

    /// An array of ones.
    ///
    /// # Panics
    /// If the shape is too large for memory.
    #[track_caller]
    pub fn ones(shape: impl IntoShape<Shape = S>) -> Self
    where
        T: num_traits::One,
    {
        Self::from_elem(shape, T::one())
    }
}

impl<T: Element, S: Shape> Clone for Array<T, S> {
    fn clone(&self) -> Self {
        Self { buffer: Buffer::from_slice(self.as_slice()), shape: self.shape }
    }
}

/// Default elements, and 0 for each extent that is not a constant.
impl<T: Element + Default, S: Shape> Default for Array<T, S> {
    fn default() -> Self {
        Self::from_elem(S::default(), T::default())
    }
}

impl<T: Element> From<Vec<T>> for Array<T, (usize,)> {
    #[track_caller]
    fn from(values: Vec<T>) -> Self {
        Self::from_vec(values.len(), values).or_panic()
    }
}

impl<T: Element> FromIterator<T> for Array<T, (usize,)> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

macro_rules! from_nested {
    ($nested:ty, [$($extent:ident)*], $($flatten:ident)*) => {
        impl<T: Element, $(const $extent: usize),*> From<$nested> for Array<T, ($(Const<$extent>,)*)> {
            fn from(values: $nested) -> Self {
                Self { buffer: Buffer::from_slice(values.as_slice()$(.$flatten())*), shape: Default::default() }
            }
        }
    };
}
super::inline::for_nested!(from_nested);

/// An [`Array`] of constant shape, of rank 1 to 4, written out.
///
/// ```
/// use psiray::prelude::*;
///
/// let m: Array<i32, shape![2, 3]> = array![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(m[[1, 0]], 4);
/// assert_eq!(array![0.5; 3].as_slice(), [0.5, 0.5, 0.5]);
/// ```
#[macro_export]
macro_rules! array {
    ($([$([$([$($x:expr),* $(,)?]),+ $(,)?]),+ $(,)?]),+ $(,)?) => {
        $crate::Array::<_, (_, _, _, _)>::from([$([$([$([$($x),*]),+]),+]),+])
    };
    ($([$([$($x:expr),* $(,)?]),+ $(,)?]),+ $(,)?) => {
        $crate::Array::<_, (_, _, _)>::from([$([$([$($x),*]),+]),+])
    };
    ($([$($x:expr),* $(,)?]),+ $(,)?) => { $crate::Array::<_, (_, _)>::from([$([$($x),*]),+]) };
    ($x:expr; $($len:tt)+) => { $crate::Array::from_elem($crate::n!($($len)+), $x) };
    ($($x:expr),* $(,)?) => { $crate::Array::<_, ($crate::shape::Const<_>,)>::from([$($x),*]) };
}
