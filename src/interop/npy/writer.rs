//! Writing a header and the elements after it.

use std::{
    io::{self, Write},
    vec::Vec,
};

use npyz::Order;

use super::{CHUNK, Dtype, header};
use crate::{View, shape::Shape};

/// A column-major view is written as it lies, in Fortran order, as NumPy does.
pub fn write<T: Dtype, S: Shape>(stream: &mut dyn Write, view: View<'_, T, S>) -> io::Result<()> {
    let (dims, mut strides) = (view.dims(), view.strides());
    strides.as_mut().reverse();
    let transposed = view.rearranged(S::Reversed::from_fn(|k| dims[S::RANK - 1 - k]), 0, strides);
    let (order, dense) = match (view.to_slice(), transposed.to_slice()) {
        (None, Some(values)) => (Order::Fortran, Some(values)),
        (values, _) => (Order::C, values),
    };
    header::write(stream, T::TYPE, size_of::<T>(), dims.as_ref(), order)?;
    if let Some(values) = dense {
        return stream.write_all(bytemuck::cast_slice(values));
    }
    let (mut elements, mut chunk) = (view.iter(), Vec::<T>::new());
    while elements.len() > 0 {
        chunk.clear();
        chunk.extend(elements.by_ref().take(CHUNK / size_of::<T>()));
        stream.write_all(bytemuck::cast_slice(&chunk))?;
    }
    Ok(())
}
