//! Where an index lies in memory: the function that the Mathematics of Arrays calls gamma.

use super::checked_size;

/// An order in which a dense array's elements follow one another.
///
/// ```
/// use psiray::shape::{ColumnMajor, Layout, RowMajor};
///
/// assert_eq!(RowMajor.gamma([1, 0], [2, 3]), Some(3));
/// assert_eq!(ColumnMajor.gamma([1, 0], [2, 3]), Some(1));
/// assert_eq!(ColumnMajor.gamma_inverse(5, [2, 3]), Some([1, 2]));
/// assert_eq!(RowMajor.gamma([2, 0], [2, 3]), None);
/// ```
pub trait Layout: Copy + super::sealed::Sealed {
    /// The axis that varies `place`-th fastest, of `rank` axes.
    fn axis(self, place: usize, rank: usize) -> usize;

    /// Writes each axis's stride, in elements, for a shape whose size is known to fit.
    #[inline]
    fn strides(self, dims: &[usize], strides: &mut [isize]) {
        let mut stride = 1isize;
        for place in 0..dims.len() {
            let axis = self.axis(place, dims.len());
            strides[axis] = stride;
            stride = stride.wrapping_mul(dims[axis] as isize);
        }
    }

    /// The offset of `index` in an array of shape `dims`, or `None` if it lies outside.
    fn gamma<Dims: AsRef<[usize]>>(self, index: Dims, dims: Dims) -> Option<usize> {
        let (index, dims) = (index.as_ref(), dims.as_ref());
        checked_size("gamma", dims).ok().filter(|_| index.len() == dims.len())?;
        let mut slowest_first = (0..dims.len()).rev().map(|place| self.axis(place, dims.len()));
        slowest_first.try_fold(0, |offset, axis| {
            (index[axis] < dims[axis]).then(|| offset * dims[axis] + index[axis])
        })
    }

    /// The index at `offset` in an array of shape `dims`, or `None` if it lies past the end.
    fn gamma_inverse<Dims: AsMut<[usize]>>(
        self,
        mut offset: usize,
        mut dims: Dims,
    ) -> Option<Dims> {
        let index = dims.as_mut();
        for place in 0..index.len() {
            let slot = &mut index[self.axis(place, index.len())];
            (offset, *slot) = (offset.checked_div(*slot)?, offset.checked_rem(*slot)?);
        }
        (offset == 0).then_some(dims)
    }
}

/// The last axis varies fastest, as in C and in every [`Array`](crate::Array).
#[derive(Clone, Copy, Debug, Default)]
pub struct RowMajor;

/// The first axis varies fastest, as in Fortran and MATLAB.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnMajor;

impl super::sealed::Sealed for RowMajor {}
impl super::sealed::Sealed for ColumnMajor {}

impl Layout for RowMajor {
    #[inline]
    fn axis(self, place: usize, rank: usize) -> usize {
        rank - 1 - place
    }
}

impl Layout for ColumnMajor {
    #[inline]
    fn axis(self, place: usize, _: usize) -> usize {
        place
    }
}
