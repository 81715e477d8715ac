//! Arrays as the inputs of properties.

use alloc::{boxed::Box, vec::Vec};
use core::iter;

use quickcheck::{Arbitrary, Gen};

use crate::{Array, Inline, array::Fixed, element::Element, shape::Shape};

/// Run-time extents, 0 and 1 among them, whose product is at most the generator's size. A failing
/// case shrinks by cutting those axes and then by shrinking single elements.
impl<T: Element + Arbitrary, S: Shape> Arbitrary for Array<T, S> {
    fn arbitrary(g: &mut Gen) -> Self {
        let mut dims = S::Dims::default();
        let mut free: Vec<_> = (0..S::RANK).filter(|&axis| S::KNOWN[axis].is_none()).collect();
        let mut room = g.size();
        // Axes take their share in a random order, so that any of them may be the long one.
        while !free.is_empty() {
            let fair = libm::pow(room as f64, 1.0 / free.len() as f64) as usize;
            let most = if below(g, 4) == 0 { room } else { room.min(2 * fair) };
            let axis = free.swap_remove(below(g, free.len()));
            dims[axis] =
                if most == 0 || below(g, 8 * S::RANK) == 0 { 0 } else { 1 + below(g, most) };
            room /= dims[axis].max(1);
        }
        Self::from_fn(S::from_fn(|axis| dims[axis]), |_| T::arbitrary(g))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let (array, dims) = (self.clone(), self.dims());
        let cuts = (0..S::RANK).filter(|&axis| S::KNOWN[axis].is_none()).flat_map(move |axis| {
            let lens = iter::successors(Some(dims[axis]), |len| Some(len / 2));
            lens.take_while(|&len| len > 0).flat_map(move |len| {
                (0..=dims[axis] - len).step_by(len).map(move |start| (axis, start, len))
            })
        });
        let smaller = cuts.map(move |(axis, start, len)| without(&array, axis, start, len));
        Box::new(smaller.chain(simpler(self.clone(), Self::as_mut_slice)))
    }
}

/// A failing case shrinks one element at a time.
impl<T: Element + Arbitrary, S: Fixed> Arbitrary for Inline<T, S> {
    fn arbitrary(g: &mut Gen) -> Self {
        Self::from_fn(|_| T::arbitrary(g))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new(simpler(self.clone(), Self::as_mut_slice))
    }
}

/// A number from `0..limit`. Arbitrary integers favour their extremes, so bytes are chosen instead.
fn below(g: &mut Gen, limit: usize) -> usize {
    let bytes: [u8; 256] = core::array::from_fn(|byte| byte as u8);
    usize::from_le_bytes(core::array::from_fn(|_| *g.choose(&bytes).unwrap_or(&0))) % limit
}

/// The array less `len` positions of `axis`, from `start` on.
fn without<T: Element, S: Shape>(
    array: &Array<T, S>,
    axis: usize,
    start: usize,
    len: usize,
) -> Array<T, S> {
    let mut dims = array.dims();
    dims[axis] -= len;
    Array::from_fn(S::from_fn(|axis| dims[axis]), |mut index| {
        if index[axis] >= start {
            index[axis] += len;
        }
        array[index]
    })
}

/// Copies of `array`, each with one element shrunk.
fn simpler<T: Arbitrary, A: Clone>(
    mut array: A,
    elements: fn(&mut A) -> &mut [T],
) -> impl Iterator<Item = A> {
    let values = elements(&mut array).to_vec().into_iter().enumerate();
    let changes = values.flat_map(|(at, value)| value.shrink().map(move |value| (at, value)));
    changes.map(move |(at, value)| {
        let mut copy = array.clone();
        elements(&mut copy)[at] = value;
        copy
    })
}
