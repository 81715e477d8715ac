//! Finding the order of a line, by sorting words that hold a key above a position.

use super::Key;
use crate::{element::Element, eval::floats::as_type};

/// An integer in the order of a primitive number. The zeros share one, and so do the NaNs, last.
#[inline(always)]
fn ordinal<T: Element>(value: T) -> Option<u64> {
    macro_rules! ordinals {
        ($($integer:ty)*; $($float:ty as $bits:ty),*) => {
            $(if let Some(value) = as_type::<$integer, T>(value) {
                return Some(value.abs_diff(<$integer>::MIN) as u64);
            })*
            $(if let Some(value) = as_type::<$float, T>(value) {
                let bits = (value + 0.0).to_bits() as $bits;
                let key = if bits < 0 { bits ^ <$bits>::MAX } else { bits };
                let key = if value.is_nan() { <$bits>::MAX } else { key };
                return Some(key.abs_diff(<$bits>::MIN).into());
            })*
        };
    }
    ordinals!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize; f32 as i32, f64 as i64);
    None
}

/// Fills `places` with the positions of `line` in the order of their elements, equal ones by
/// position, unless `T` is not a primitive number.
pub fn rank<T: Element>(line: &[T], places: &mut alloc::vec::Vec<i64>) -> bool {
    if line.first().and_then(|&value| ordinal(value)).is_none() {
        return false;
    }
    places.clear();
    places.extend(0..line.len() as i64);
    arrange(line, places);
    true
}

/// Puts some increasing positions of `line` in order. If their keys do not fit beside them, the
/// leading bits are sorted, and then each run that those leave tied.
fn arrange<T: Element>(line: &[T], words: &mut [i64]) {
    let key = |place: i64| ordinal(line[place as usize]).unwrap_or_default();
    let keys = words.iter().map(|&place| key(place));
    let (least, most) =
        keys.fold((u64::MAX, 0), |(least, most), key| (key.min(least), key.max(most)));
    if least == most {
        return;
    }
    let place_bits = (line.len() - 1).ilog2() + 1;
    let dropped = ((most - least).ilog2() + 1 + place_bits).saturating_sub(i64::BITS - 1);
    for word in words.iter_mut() {
        *word |= (((key(*word) - least) >> dropped) << place_bits) as i64;
    }
    i64::order(words, None);
    let keep_places =
        |run: &mut [i64]| run.iter_mut().for_each(|word| *word &= (1 << place_bits) - 1);
    if dropped == 0 {
        return keep_places(words);
    }
    for run in words.chunk_by_mut(|a, b| a >> place_bits == b >> place_bits) {
        keep_places(run);
        if run.len() > 1 {
            arrange(line, run);
        }
    }
}
