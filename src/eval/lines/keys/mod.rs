//! Ordering primitive numbers as signed integers of 32 or 64 bits, which vectors compare.

#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod network;
#[cfg(target_arch = "x86_64")]
mod quicksort;
mod rank;

use core::{mem::transmute_copy, slice};

use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingSub};

pub use self::rank::rank;
use crate::{
    element::{Element, simd::vectorized},
    eval::{
        floats::is_same,
        scratch::{Stack, Workspace},
    },
};

/// The longest line that is sorted without a branch or a call.
pub const FEWEST: usize = 4;

/// A one-to-one map from a number's bits to a key in the same order, with every NaN last. A
/// number that is narrower than its key takes the top bits.
#[derive(Clone, Copy)]
struct Coding<K> {
    /// The bits to flip in a key whose top bit is set.
    if_negative: K,
    /// What is then subtracted, so that the least keys wrap around to be the greatest.
    shift: K,
}

trait Key: PrimInt + WrappingAdd + WrappingSub + AsPrimitive<i64> {
    const BITS: usize = 8 * size_of::<Self>();

    fn wrapped(word: i64) -> Self;

    /// Sorts `keys`, or at least puts the right one at `only`.
    fn order(keys: &mut [Self], only: Option<usize>);

    /// [`Coding::order`], compiled once and not for each user.
    fn order_lines(coding: Coding<Self>, bits: &mut [Self], len: usize, only: Option<usize>);
}

macro_rules! keys {
    ($($key:ty: $vector:ident),*) => {$(
        impl Key for $key {
            #[inline(always)]
            fn wrapped(word: i64) -> Self {
                word as Self
            }

            fn order(keys: &mut [Self], only: Option<usize>) {
                #[cfg(target_arch = "x86_64")]
                if crate::element::simd::Level::current() == crate::element::simd::Level::Avx512 {
                    // SAFETY: the CPU has the level.
                    return unsafe { quicksort::order::<avx512::$vector>(keys, only) };
                }
                order_scalars(keys, only);
            }

            #[inline(never)]
            fn order_lines(coding: Coding<Self>, bits: &mut [Self], len: usize, only: Option<usize>) {
                coding.order(bits, len, only);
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

/// Batcher's sorting network for 8 keys, less the steps that fewer do not need.
#[cfg_attr(optimised, inline(always))]
fn sort_by_network<K: Key, const LEN: usize>(keys: &mut [K; LEN]) {
    macro_rules! exchange {
        ($($low:literal $high:literal),*) => {$(
            if let Ok([a, b]) = keys.get_disjoint_mut([$low, $high]) {
                (*a, *b) = ((*a).min(*b), (*a).max(*b));
            }
        )*};
    }
    exchange!(0 1, 2 3, 0 2, 1 3, 1 2);
    if LEN > 4 {
        exchange!(4 5, 6 7, 4 6, 5 7, 5 6, 0 4, 1 5, 2 6, 3 7, 2 4, 3 5, 1 2, 3 4, 5 6);
    }
}

impl<K: Key> Coding<K> {
    /// The coding of `T`, if that is a primitive number which fits in a key.
    #[cfg_attr(optimised, inline(always))]
    fn of<T: Element>() -> Option<Self> {
        macro_rules! is_among {
            ($($number:ty)*) => { $(is_same::<T, $number>())||* };
        }
        let spare = K::BITS.checked_sub(8 * size_of::<T>())?;
        let integer = |shift| Some(Self { if_negative: K::zero(), shift });
        if is_among!(i8 i16 i32 i64 isize) {
            integer(K::zero())
        } else if is_among!(u8 u16 u32 u64 usize) {
            integer(K::min_value())
        } else if is_among!(f32 f64) {
            // The negative NaNs are as many as the fractions that are not 0.
            let digits = if is_among!(f32) { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
            let shift = (K::one() << (spare + digits as usize - 1)) - K::one();
            Some(Self { if_negative: K::max_value(), shift })
        } else {
            None
        }
    }

    #[inline(always)]
    fn flipped(self, bits: K) -> K {
        bits ^ (bits >> (K::BITS - 1) & self.if_negative)
    }

    #[inline(always)]
    fn encoded(self, bits: K) -> K {
        self.flipped(bits).wrapping_sub(&self.shift)
    }

    #[inline(always)]
    fn decoded(self, key: K) -> K {
        self.flipped(key.wrapping_add(&self.shift))
    }

    /// The key of a number of the type that this coding is of.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn key<T>(self, number: T) -> K {
        // SAFETY: the number is a primitive one of this size (E2).
        let word = unsafe {
            match size_of::<T>() {
                1 => transmute_copy::<T, i8>(&number).into(),
                2 => transmute_copy::<T, i16>(&number).into(),
                4 => transmute_copy::<T, i32>(&number).into(),
                _ => transmute_copy::<T, i64>(&number),
            }
        };
        self.encoded(K::wrapped(word) << K::BITS.saturating_sub(8 * size_of::<T>()))
    }

    /// The reverse of [`Self::key`].
    #[cfg_attr(optimised, inline(always))]
    unsafe fn number<T>(self, key: K) -> T {
        let word: i64 = (self.decoded(key) >> K::BITS.saturating_sub(8 * size_of::<T>())).as_();
        // SAFETY: any bits of this size are a primitive number (E2).
        unsafe {
            match size_of::<T>() {
                1 => transmute_copy(&(word as i8)),
                2 => transmute_copy(&(word as i16)),
                4 => transmute_copy(&(word as i32)),
                _ => transmute_copy(&word),
            }
        }
    }

    /// Sorts lines of `LEN`, which the compiler can run side by side in vectors.
    #[cfg_attr(optimised, inline(always))]
    fn sort_short<const LEN: usize>(self, bits: &mut [K]) {
        for line in bits.as_chunks_mut::<LEN>().0 {
            let mut keys = *line;
            for key in &mut keys {
                *key = self.encoded(*key);
            }
            sort_by_network(&mut keys);
            for place in 0..LEN {
                line[place] = self.decoded(keys[place]);
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn order(self, keys: &mut [K], len: usize, only: Option<usize>) {
        if (2..=8).contains(&len) {
            return vectorized!(_simd => match len {
                2 => self.sort_short::<2>(keys),
                3 => self.sort_short::<3>(keys),
                4 => self.sort_short::<4>(keys),
                5 => self.sort_short::<5>(keys),
                6 => self.sort_short::<6>(keys),
                7 => self.sort_short::<7>(keys),
                _ => self.sort_short::<8>(keys),
            });
        }
        let is_plain = self.shift == K::zero();
        if !is_plain {
            vectorized!(_simd => {
                let this = self;
                keys.iter_mut().for_each(#[inline(always)] |bits| *bits = this.encoded(*bits));
            });
        }
        keys.chunks_exact_mut(len).for_each(|line| K::order(line, only));
        match only {
            _ if is_plain => {}
            Some(place) => {
                keys[place..].iter_mut().step_by(len).for_each(|key| *key = self.decoded(*key))
            }
            None => vectorized!(_simd => {
                let this = self;
                keys.iter_mut().for_each(#[inline(always)] |key| *key = this.decoded(*key));
            }),
        }
    }

    /// [`order`] for numbers of the type that this coding is of.
    unsafe fn order_numbers<T: Copy>(self, lines: &mut [T], len: usize, only: Option<usize>) {
        let size = lines.len();
        // SAFETY: any bits are a key or a number, and the wide keys are written first (E2).
        unsafe {
            if size_of::<T>() == size_of::<K>() {
                let keys = slice::from_raw_parts_mut(lines.as_mut_ptr().cast(), size);
                return K::order_lines(self, keys, len, only);
            }
            let mut stack: Stack = Stack::uninit();
            let mut workspace = Workspace::new(&mut stack);
            let wide = workspace.block::<K>(1, size).first;
            for (place, &number) in lines.iter().enumerate() {
                wide.add(place).write(self.key(number));
            }
            let keys = slice::from_raw_parts_mut(wide, size);
            K::order_lines(Self { if_negative: K::zero(), shift: K::zero() }, keys, len, only);
            lines.iter_mut().zip(keys).for_each(|(number, key)| *number = self.number(*key));
        }
    }
}

/// Whether `T` is a primitive number of at most 64 bits.
#[inline(always)]
pub fn has_keys<T: Element>() -> bool {
    Coding::<i64>::of::<T>().is_some()
}

/// Sorts each line of `len`, unless `T` is not such a number. With `only`, that position of each
/// line gets its element, and the others are left with any values.
#[inline]
pub fn order<T: Element>(lines: &mut [T], len: usize, only: Option<usize>) -> bool {
    // SAFETY: each coding is that of `T`.
    unsafe {
        if let Some(coding) = Coding::<i32>::of::<T>() {
            coding.order_numbers(lines, len, only);
        } else if let Some(coding) = Coding::<i64>::of::<T>() {
            coding.order_numbers(lines, len, only);
        }
    }
    has_keys::<T>()
}

/// The first `len` of `at` in order, and then any values. There are at most [`FEWEST`], of a type
/// that [`has_keys`].
#[cfg_attr(optimised, inline(always))]
pub fn sorted<T: Element>(len: usize, at: impl Fn(usize) -> T) -> [T; FEWEST] {
    let coding = Coding::<i64>::of::<T>().expect("the type has keys");
    let mut keys = [i64::MAX; FEWEST];
    // SAFETY: the coding is that of `T`.
    unsafe {
        for (place, key) in keys.iter_mut().enumerate() {
            if place < len {
                *key = coding.key(at(place));
            }
        }
        sort_by_network(&mut keys);
        keys.map(|key| coding.number(key))
    }
}
