//! Quicksort and quickselect, with a vector of keys partitioned at each step.

use core::{hint::select_unpredictable, mem::MaybeUninit};

use num_traits::{CheckedAdd, one};

use super::{avx512::Vectors, network, order_scalars};
use crate::eval::hint::prefetch;

/// How many vectors are read from one end before the other end is considered.
const GROUP: usize = 4;

/// Sorts `keys`, or at least puts the right one at `only`.
///
/// # Safety
/// The CPU has AVX-512.
#[inline]
pub unsafe fn order<V: Vectors>(keys: &mut [V::Key], only: Option<usize>) {
    // SAFETY: passed on from the caller.
    unsafe { order_within::<V>(keys, only, 2 * (keys.len() | 1).ilog2()) }
}

/// After `splits` partitions the pivots have been unlucky, and a method with a better worst case
/// takes over.
#[target_feature(enable = "avx512f,bmi2,popcnt")]
unsafe fn order_within<V: Vectors>(
    mut keys: &mut [V::Key],
    mut only: Option<usize>,
    mut splits: u32,
) {
    // SAFETY: passed on from the caller.
    unsafe {
        while keys.len() > network::MOST * V::LANES {
            if splits == 0 {
                return order_scalars(keys, only);
            }
            splits -= 1;
            let pivot = pivot::<V>(keys, only);
            let below = partition::<V>(keys, pivot);
            // If the pivot is the least key, its copies are set apart, and need no more work.
            let done = match pivot.checked_add(&one()) {
                _ if below > 0 => below,
                Some(next) => partition::<V>(keys, next),
                None => return,
            };
            match only {
                Some(place) if place < below => keys = &mut keys[..below],
                Some(place) if place < done => return,
                Some(place) => (keys, only) = (&mut keys[done..], Some(place - done)),
                None => {
                    order_within::<V>(&mut keys[..below], None, splits);
                    keys = &mut keys[done..];
                }
            }
        }
        if keys.len() > 1 {
            network::sort::<V>(keys);
        }
    }
}

/// The median of a sample; or, to find one position, a key just past it on the side of the median.
#[inline(always)]
unsafe fn pivot<V: Vectors>(keys: &[V::Key], only: Option<usize>) -> V::Key {
    let mut sample = [MaybeUninit::uninit(); 128];
    let count = match keys.len() {
        ..2048 => 16,
        2048..32_768 => 64,
        _ => 128,
    };
    let step = (keys.len() / count - 1) | 1;
    for (place, key) in sample[..count].iter_mut().enumerate() {
        key.write(keys[place * step + step / 2]);
    }
    let rank = only.map_or(count / 2, |place| {
        let (rank, margin) = (place / keys.len().div_ceil(count), count.isqrt() / 2 + 1);
        (count / 2).clamp(rank.saturating_sub(margin), rank + margin)
    });
    // SAFETY: passed on from the caller; the sample has been written.
    unsafe {
        let sample = sample[..count].assume_init_mut();
        network::sort::<V>(sample);
        sample[rank]
    }
}

/// Moves the keys below `pivot` to the front, and counts them. There are over three groups.
///
/// A group from each end is held in registers, which leaves that much room to write in. Reading
/// from the end that has less room keeps a group's worth at both. A third group is read
/// ahead, so that choosing an end does not wait for the latest comparisons.
#[inline(never)]
#[target_feature(enable = "avx512f,bmi2,popcnt")]
unsafe fn partition<V: Vectors>(keys: &mut [V::Key], pivot: V::Key) -> usize {
    let (lanes, group) = (V::LANES, GROUP * V::LANES);
    assert!(keys.len() >= 3 * group);
    // SAFETY: `low <= next <= end <= high` all lie in `keys`, and only the room is written (E2).
    unsafe {
        let (first, pivot) = (keys.as_mut_ptr(), V::splat(pivot));
        let (mut low, mut high) = (first, first.add(keys.len()));
        let (mut next, mut end) = (low.add(2 * group), high.sub(group));
        let read = |from: *mut V::Key| -> [_; GROUP] {
            let mut vectors = [pivot; GROUP];
            for (place, keys) in vectors.iter_mut().enumerate() {
                *keys = V::load(from.add(place * lanes), lanes);
            }
            vectors
        };
        macro_rules! put {
            ($exact:literal, $keys:expr, $len:expr) => {{
                let below = V::split::<$exact>($keys, $len, pivot, low, high);
                (low, high) = (low.add(below), high.sub($len - below));
            }};
        }
        macro_rules! take {
            ($len:expr) => {{
                let front = next.offset_from(low) <= high.offset_from(end);
                let (from, ahead) = select_unpredictable(front, (next, $len), (end.sub($len), 0));
                (next, end) = (next.add(ahead), end.sub($len - ahead));
                from
            }};
        }
        let (held, mut ahead) = ([read(first), read(end)], read(first.add(group)));
        while end.offset_from_unsigned(next) >= group {
            let from = take!(group);
            let later = from.wrapping_offset(if from == end { -8 } else { 8 } * group as isize);
            (0..GROUP).for_each(|place| prefetch(later.wrapping_add(place * lanes)));
            for keys in core::mem::replace(&mut ahead, read(from)) {
                put!(false, keys, lanes);
            }
        }
        while end.offset_from_unsigned(next) >= lanes {
            let keys = V::load(take!(lanes), lanes);
            put!(false, keys, lanes);
        }
        let len = end.offset_from_unsigned(next);
        put!(true, V::load(next, len), len);
        // The room is now one gap of whole vectors, so the two writes are apart or the same.
        for &keys in [held[0], held[1], ahead].as_flattened() {
            put!(false, keys, lanes);
        }
        low.offset_from_unsigned(first)
    }
}
