//! Counting what is true.

use core::slice;

use crate::{
    element::{Order, simd::vectorized},
    eval::{
        block::Block,
        few::{FEW, for_elements, is_cheap, operations},
        fold::tally::{Tally, tally},
        run::Run,
    },
};

/// How many elements are true. The caller is as for [`tally`].
#[inline(always)]
pub fn count<F: Run<Elem = bool>>(form: F, dims: &[usize], parallel: bool) -> usize {
    if const { is_cheap::<F>() } && operations(&form, dims.iter().product()) <= FEW {
        let mut count = 0u32;
        for_elements(
            form,
            dims,
            #[inline(always)]
            |_, value| count += u32::from(value),
        );
        return count as usize;
    }
    tally(&Trues, form, dims, parallel)
}

/// Counts trues.
struct Trues;

impl Trues {
    /// Lanes of one byte count eight times as many a step as lanes of a `usize` would.
    #[inline(always)]
    fn among(values: &[bool]) -> usize {
        const LANES: usize = 64;
        let (vectors, rest) = values.as_chunks::<LANES>();
        let (words, rest) = rest.as_chunks::<8>();
        let bytes: u64 = words.iter().map(|word| u64::from_le_bytes(word.map(u8::from))).sum();
        // The product's top byte is the sum of the bytes.
        let mut count = (bytes.wrapping_mul(u64::MAX / 0xff) >> 56) as usize;
        count += rest.iter().filter(|&&value| value).count();
        for run in vectors.chunks(u8::MAX.into()) {
            let mut lanes = [0u8; LANES];
            for vector in run {
                for lane in 0..LANES {
                    lanes[lane] += u8::from(vector[lane]);
                }
            }
            count += usize::from(
                core::hint::black_box(lanes).iter().map(|&lane| u16::from(lane)).sum::<u16>(),
            );
        }
        count
    }
}

impl Tally<bool> for Trues {
    type Total = usize;
    const ORDER: Order = Order::Free;

    fn start(&self) -> usize {
        0
    }

    fn merge(&self, a: usize, b: usize) -> usize {
        a + b
    }

    unsafe fn add_rows(
        &self,
        terms: Block<bool>,
        [rows, cols]: [usize; 2],
        out: *mut usize,
        stride: usize,
    ) {
        vectorized!(_simd => for row in 0..rows {
            // SAFETY: passed on from the caller.
            unsafe { *out.add(row * stride) += Self::among(slice::from_raw_parts(terms.row(row), cols)) };
        });
    }
}
