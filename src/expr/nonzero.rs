//! The indices of the elements that are not zero. How many there are depends on the data, so this
//! cannot be lazy.

use super::{Constant, Expr, Node, Statistics};
use crate::{
    Array,
    array::Buffer,
    element::ops::NotEqual,
    eval,
    form::Zip,
    shape::{Const, OrPanic, Shape},
};

/// Bit `k` is `truths[k]`, of which there are at most 64.
#[inline(always)]
fn bits(truths: &[bool]) -> u64 {
    /// Moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (bytes, rest) = truths.as_chunks::<8>();
    let top = rest.iter().rfold(0, |bits, &truth| bits << 1 | u64::from(truth));
    bytes.iter().rfold(top, |bits, byte| {
        bits << 8 | u64::from_le_bytes(byte.map(u8::from)).wrapping_mul(GATHER) >> 56
    })
}

/// Writes the index of each true element of a row-major array of `dims`.
fn locate<const RANK: usize>(truths: &[bool], dims: &[usize], out: &mut [[usize; RANK]]) {
    let last = RANK - 1;
    let (mut index, mut row_start, mut out) = ([0; RANK], 0, out.iter_mut());
    for (word, truths) in truths.chunks(64).enumerate() {
        let mut bits = bits(truths);
        while bits != 0 {
            let position = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            while RANK > 1 && position - row_start >= dims[last] {
                row_start += dims[last];
                for axis in (0..last).rev() {
                    index[axis] += 1;
                    if index[axis] < dims[axis] {
                        break;
                    }
                    index[axis] = 0;
                }
            }
            index[last] = position - row_start;
            *out.next().expect("the trues were counted") = index;
        }
    }
}

#[track_caller]
pub(super) fn nonzero<N, S, const RANK: usize>(
    operand: Expr<N, S>,
    parallel: bool,
) -> Array<usize, (usize, Const<RANK>)>
where
    N: Node<Elem: Default + PartialEq>,
    S: Shape<Dims = [usize; RANK]>,
{
    let right = Constant(N::Elem::default());
    let Expr { node, shape } = operand.wrap(|left| Zip { operation: NotEqual, left, right });
    let truths = eval::to_array(node.form(), shape, parallel).or_panic();
    let found = (truths.count(), Const);
    let mut indices = Array::build("nonzero", found, |len| Buffer::from_fn(len, || 0)).or_panic();
    if RANK > 0 {
        let rows = indices.as_mut_slice().as_chunks_mut::<RANK>().0;
        locate(truths.as_slice(), shape.dims().as_ref(), rows);
    }
    indices
}
