use core::fmt::Debug;
use std::{vec, vec::Vec};

use super::{copy, transposing_tile};
use crate::{element::simd::Level, eval::block::Strided};

/// Pairs of strides under which no two elements of `rows × cols` coincide.
fn distinct_strides(rows: usize, cols: usize) -> Vec<[isize; 2]> {
    let (rows, cols) = (rows as isize, cols as isize);
    let mut all = vec![[cols + 3, 1], [-cols, 1], [cols, -1], [-cols, -1]];
    all.extend([[1, rows], [1, rows + 5], [-1, rows], [1, -rows], [2, 2 * rows + 1]]);
    all.extend((1..=5).map(|step| [step * cols, step]));
    all
}

/// The length of the memory under a matrix, with a margin all round, and its first element's index.
fn place(dims: [usize; 2], strides: [isize; 2]) -> (usize, isize) {
    let reach = [0, 1].map(|axis| dims[axis].saturating_sub(1) as isize * strides[axis]);
    let first = 3 - reach[0].min(0) - reach[1].min(0);
    ((first + reach[0].max(0) + reach[1].max(0) + 4) as usize, first)
}

fn check<T: Copy + PartialEq + Debug>(element: fn(u64) -> T, shapes: &[[usize; 2]]) {
    let scrambled = |i: usize| element((i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20);
    for &dims @ [rows, cols] in shapes {
        let distinct = distinct_strides(rows, cols);
        let sources = distinct.iter().chain(&[[0, 1], [1, 0], [0, 0], [1, 1], [0, -1], [1, 2]]);
        for (i, &from) in sources.enumerate() {
            let (len, from_first) = place(dims, from);
            let mut source: Vec<T> = (0..len).map(scrambled).collect();
            for to in [[cols as isize, 1], distinct[0], distinct[(3 * i + rows) % distinct.len()]] {
                let (len, to_first) = place(dims, to);
                let mut expected = vec![element(0); len];
                for row in 0..rows as isize {
                    for col in 0..cols as isize {
                        expected[(to_first + row * to[0] + col * to[1]) as usize] =
                            source[(from_first + row * from[0] + col * from[1]) as usize];
                    }
                }
                for level in Level::available() {
                    let mut target = vec![element(0); len];
                    let matrix =
                        |memory: &mut [T], first, [row_stride, col_stride]: [isize; 2]| Strided {
                            first: memory.as_mut_ptr().wrapping_offset(first),
                            row_stride,
                            col_stride,
                        };
                    let (a, b) =
                        (matrix(&mut source, from_first, from), matrix(&mut target, to_first, to));
                    // SAFETY: `place` made room for both, in memory of their own (E2, E3).
                    level.run(|| unsafe { copy(a, b, rows, cols) });
                    assert!(target == expected, "{dims:?} from {from:?} to {to:?} at {level:?}");
                }
            }
        }
    }
}

const SHAPES: [[usize; 2]; 16] = [
    [0, 20],
    [20, 0],
    [1, 1],
    [3, 4],
    [1, 700],
    [150, 1],
    [2, 530],
    [3, 70],
    [4, 33],
    [140, 2],
    [70, 3],
    [70, 4],
    [5, 7],
    [9, 13],
    [17, 35],
    [35, 67],
];

#[test]
fn words_of_every_size_are_copied_between_any_strides() {
    check(|bits| bits as u8, &SHAPES);
    check(|bits| bits as u16, &SHAPES);
    check(|bits| bits as u32, &SHAPES);
    check(|bits| bits, &SHAPES);
    check(|bits| [bits, !bits], &SHAPES);
}

#[test]
fn a_transposition_of_several_bands_is_whole() {
    check(|bits| bits, &[[270, 37]]);
}

#[test]
fn elements_may_be_padded_unaligned_or_of_odd_size() {
    check(|bits| (bits as u8, (bits >> 8) as u32), &SHAPES[12..]);
    check(u64::to_le_bytes, &SHAPES[12..]);
    check(|bits| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8], &SHAPES);
    check(|bits| &["a", "b", "c", "d", "e"][bits as usize % 5], &SHAPES[14..]);
    check(|_| (), &SHAPES[..4]);
}

#[test]
fn a_transposing_tile_is_never_empty() {
    for bytes in [0, 1, 3, 4, 16, 1000, 1 << 20] {
        assert!(transposing_tile(bytes).iter().all(|&extent| extent > 0));
    }
}
