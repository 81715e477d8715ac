//! From a file's order of bytes and elements to ours.

use std::vec::Vec;

use crate::shape::{ColumnMajor, Layout};

/// Reverses each run of `width` bytes.
pub fn swap_bytes(bytes: &mut [u8], width: usize) {
    fn reverse<const WIDTH: usize>(bytes: &mut [u8], swap: impl Fn([u8; WIDTH]) -> [u8; WIDTH]) {
        bytes.as_chunks_mut().0.iter_mut().for_each(|number| *number = swap(*number));
    }
    match width {
        2 => reverse(bytes, |number| u16::from_be_bytes(number).to_le_bytes()),
        4 => reverse(bytes, |number| u32::from_be_bytes(number).to_le_bytes()),
        8 => reverse(bytes, |number| u64::from_be_bytes(number).to_le_bytes()),
        _ => {}
    }
}

/// One axis of a copy: its extent, and its strides in the source and the destination.
#[derive(Clone, Copy)]
struct Axis {
    extent: usize,
    from: usize,
    to: usize,
}

/// Copies column-major elements to row-major order. The rank is known only at run time.
pub fn to_row_major<T: Copy>(dims: &[usize], from: &[T], to: &mut [T]) {
    let mut strides = std::vec![0; dims.len()];
    ColumnMajor.strides(dims, &mut strides);
    let axes = dims.iter().zip(strides).filter(|&(&extent, _)| extent > 1);
    let mut axes: Vec<_> = axes
        .map(|(&extent, stride)| {
            let from = stride as usize;
            Axis { extent, from, to: to.len() / from / extent }
        })
        .collect();
    halve(&mut axes, from, to);
}

/// Halves the longest axis until a block fits the cache, whatever the shape.
fn halve<T: Copy>(axes: &mut [Axis], from: &[T], to: &mut [T]) {
    const BLOCK: usize = 1024;
    if axes.iter().map(|axis| axis.extent).product::<usize>() <= BLOCK {
        return copy_block(axes, from, to);
    }
    let longest = (0..axes.len()).max_by_key(|&k| axes[k].extent).unwrap_or(0);
    let whole = axes[longest];
    let half = whole.extent / 2;
    axes[longest].extent = half;
    halve(axes, from, to);
    axes[longest].extent = whole.extent - half;
    halve(axes, &from[half * whole.from..], &mut to[half * whole.to..]);
    axes[longest] = whole;
}

fn copy_block<T: Copy>(axes: &[Axis], from: &[T], to: &mut [T]) {
    match axes {
        [] => to[0] = from[0],
        [last] => {
            to[..last.extent].iter_mut().enumerate().for_each(|(k, to)| *to = from[k * last.from]);
        }
        [first, rest @ ..] => (0..first.extent)
            .for_each(|k| copy_block(rest, &from[k * first.from..], &mut to[k * first.to..])),
    }
}
