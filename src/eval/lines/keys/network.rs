//! A bitonic sorting network over as many keys as fit in registers.
//!
//! The low bits of a key's position number its register, and the high bits its lane. Most steps
//! then compare whole registers and need no shuffle.

use core::arch::x86_64::__m512i;

use super::avx512::Vectors;

/// The most vectors that are sorted at once.
pub const MOST: usize = 16;

/// Sorts at most [`MOST`] vectors of keys.
#[target_feature(enable = "avx512f,bmi2")]
pub unsafe fn sort<V: Vectors>(keys: &mut [V::Key]) {
    // SAFETY: passed on from the caller.
    unsafe {
        match keys.len().div_ceil(V::LANES) {
            ..=1 => sort_in::<V, 1>(keys),
            2 => sort_in::<V, 2>(keys),
            3..=4 => sort_in::<V, 4>(keys),
            5..=8 => sort_in::<V, 8>(keys),
            _ => sort_in::<V, MOST>(keys),
        }
    }
}

/// Runs `$body` for each `$register` below `$count`, with no loop that could be left rolled.
macro_rules! each {
    ($register:ident < $count:expr => $body:block) => {
        each!($register, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($register:ident, $count:expr, $body:block, $($number:literal)*) => {{
        $(if const { $number < $count } {
            let $register: usize = core::convert::identity($number);
            $body
        })*
    }};
}

/// Orders each two keys whose positions differ by exactly the bits `DIFFER`.
#[inline]
#[target_feature(enable = "avx512f,bmi2")]
unsafe fn exchange<V: Vectors, const COUNT: usize, const DIFFER: usize>(
    vectors: &mut [__m512i; COUNT],
) {
    let (registers, lanes) = (DIFFER % COUNT, DIFFER / COUNT);
    let upper = const {
        let (mut upper, mut lane) = (0u16, 0);
        while lane < V::LANES {
            upper |= ((lane ^ (DIFFER / COUNT) < lane) as u16) << lane;
            lane += 1;
        }
        upper
    };
    // SAFETY: the CPU has the instructions.
    unsafe {
        let crossed =
            |keys| if lanes == 0 { keys } else { V::shuffle(keys, keys, |lane| lane ^ lanes) };
        each!(this < COUNT => {
            if this <= this ^ registers {
                let (a, b) = (vectors[this], crossed(vectors[this ^ registers]));
                let kept = if lanes == 0 { V::min(a, b) } else { V::other(V::min(a, b), upper, a, b) };
                vectors[this ^ registers] = crossed(V::other(kept, u16::MAX, a, b));
                vectors[this] = kept;
            }
        });
    }
}

#[inline(never)]
#[target_feature(enable = "avx512f,bmi2")]
unsafe fn sort_in<V: Vectors, const COUNT: usize>(keys: &mut [V::Key]) {
    let (first, len) = (keys.as_mut_ptr(), keys.len());
    let lanes_of = |register: usize| len.saturating_sub(register * V::LANES).min(V::LANES);
    // The first half of the registers is full, or fewer would have been used.
    let lanes_of =
        |register: usize| if register < COUNT / 2 { V::LANES } else { lanes_of(register) };
    // SAFETY: the CPU has the instructions, and only lanes that lie in `keys` are read or written.
    unsafe {
        let mut vectors = [V::splat(num_traits::zero()); COUNT];
        each!(this < COUNT => { vectors[this] = V::load(first.wrapping_add(this * V::LANES), lanes_of(this)) });
        macro_rules! merges {
            ($([$mirror:literal $($half:literal)*])*) => {$(
                if const { $mirror < COUNT * V::LANES } {
                    exchange::<V, COUNT, $mirror>(&mut vectors);
                    $(exchange::<V, COUNT, $half>(&mut vectors);)*
                }
            )*};
        }
        merges!([1] [3 1] [7 2 1] [15 4 2 1] [31 8 4 2 1] [63 16 8 4 2 1] [127 32 16 8 4 2 1] [255 64 32 16 8 4 2 1]);
        each!(_round < COUNT.ilog2() as usize => { interleave::<V, COUNT>(&mut vectors) });
        each!(this < COUNT => { V::store(first.wrapping_add(this * V::LANES), lanes_of(this), vectors[this]) });
    }
}

/// Alternates the two halves of the keys, which moves a bit of each position from register to lane.
#[inline]
#[target_feature(enable = "avx512f,bmi2")]
unsafe fn interleave<V: Vectors, const COUNT: usize>(vectors: &mut [__m512i; COUNT]) {
    let before = *vectors;
    each!(this < COUNT => {
        let source = |lane: usize| lane % 2 * V::LANES + (this % 2 * V::LANES + lane) / 2;
        // SAFETY: the CPU has the instructions.
        vectors[this] = unsafe { V::shuffle(before[this / 2], before[(this + COUNT) / 2], source) };
    });
}
