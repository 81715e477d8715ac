//! Ordering primitive numbers of 32 and 64 bits as signed integers, which vectors compare.

#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod network;
#[cfg(target_arch = "x86_64")]
mod quicksort;
mod rank;

use core::{any::TypeId, slice};

use num_traits::{PrimInt, WrappingAdd, WrappingSub};

pub use self::rank::rank;
use crate::element::{Element, simd::vectorized};

/// A one-to-one map from a number's bits to a key in the same order, with every NaN last.
#[derive(Clone, Copy)]
struct Coding<K> {
    /// The bits to flip in a key whose top bit is set.
    if_negative: K,
    /// What is then subtracted, so that the least keys wrap around to be the greatest.
    shift: K,
}

trait Key: PrimInt + WrappingAdd + WrappingSub {
    /// Sorts `keys`, or at least puts the right one at `only`.
    fn order(keys: &mut [Self], only: Option<usize>);
}

macro_rules! keys {
    ($($key:ty: $vector:ident),*) => {$(
        impl Key for $key {
            fn order(keys: &mut [Self], only: Option<usize>) {
                #[cfg(target_arch = "x86_64")]
                if crate::element::simd::Level::current() == crate::element::simd::Level::Avx512 {
                    // SAFETY: the CPU has the level.
                    return unsafe { quicksort::order::<avx512::$vector>(keys, only) };
                }
                order_scalars(keys, only);
            }
        }
    )*};
}
keys!(i32: Narrow, i64: Wide);

fn order_scalars<K: Ord>(keys: &mut [K], only: Option<usize>) {
    match only {
        Some(place) => _ = keys.select_nth_unstable(place),
        None => keys.sort_unstable(),
    }
}

impl<K: Key> Coding<K> {
    fn integer(shift: K) -> Self {
        Self { if_negative: K::zero(), shift }
    }

    /// The negative NaNs are as many as the fractions that are not 0.
    fn float(digits: u32) -> Self {
        Self { if_negative: K::max_value(), shift: (K::one() << (digits as usize - 1)) - K::one() }
    }

    #[inline(always)]
    fn flipped(self, bits: K) -> K {
        bits ^ (bits >> (8 * size_of::<K>() - 1) & self.if_negative)
    }

    fn order(self, keys: &mut [K], len: usize, only: Option<usize>) {
        let is_plain = self.shift == K::zero();
        let decode = |key: &mut K| *key = self.flipped(key.wrapping_add(&self.shift));
        if !is_plain {
            vectorized!(_simd => {
                let this = self;
                keys.iter_mut().for_each(#[inline(always)] |bits| *bits = this.flipped(*bits).wrapping_sub(&this.shift));
            });
        }
        keys.chunks_exact_mut(len).for_each(|line| K::order(line, only));
        match only {
            _ if is_plain => {}
            Some(place) => keys[place..].iter_mut().step_by(len).for_each(decode),
            None => vectorized!(_simd => {
                let this = self;
                keys.iter_mut().for_each(#[inline(always)] |key| *key = this.flipped(key.wrapping_add(&this.shift)));
            }),
        }
    }
}

/// Sorts each line of `len`, unless `T` is not such a number. With `only`, that position of each
/// line gets its element, and the others are left with any values.
pub fn order<T: Element>(lines: &mut [T], len: usize, only: Option<usize>) -> bool {
    macro_rules! codings {
        ($($number:ty as $key:ty: $coding:expr;)*) => {$(
            if TypeId::of::<T>() == TypeId::of::<$number>() && size_of::<T>() == size_of::<$key>() {
                // SAFETY: the types are laid out alike, and any bits are a value of either (E2).
                let keys = unsafe { slice::from_raw_parts_mut(lines.as_mut_ptr().cast(), lines.len()) };
                Coding::<$key>::order($coding, keys, len, only);
                return true;
            }
        )*};
    }
    codings! {
        i32 as i32: Coding::integer(0);
        u32 as i32: Coding::integer(i32::MIN);
        f32 as i32: Coding::float(f32::MANTISSA_DIGITS);
        i64 as i64: Coding::integer(0);
        isize as i64: Coding::integer(0);
        u64 as i64: Coding::integer(i64::MIN);
        usize as i64: Coding::integer(i64::MIN);
        f64 as i64: Coding::float(f64::MANTISSA_DIGITS);
    }
    false
}
