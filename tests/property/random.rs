//! Seeded extents, counts, layouts and values.

use psiray::{element::Number, prelude::*, shape::IntoShape};

use super::naive::{Naive, Value, offsets};

/// An element type that chains read or produce.
pub trait Sample: Number {
    /// The relative size of a rounding error.
    const EPSILON: f64;
    /// What lies between an operand's elements, to spoil any result that reads it.
    const POISON: Self;

    fn from_value(value: Value) -> Self;
    fn to_value(self) -> Value;
}

macro_rules! samples {
    ($($int:ty),*; $($float:ty),*) => {
        $(samples!(@real $int, 0.0, 77);)*
        $(samples!(@real $float, <$float>::EPSILON as f64, <$float>::NAN);
        impl Sample for Complex<$float> {
            const EPSILON: f64 = <$float as Sample>::EPSILON;
            const POISON: Self = Self::new(<$float>::NAN, <$float>::NAN);
            fn from_value(value: Value) -> Self { Self::new(value.re as _, value.im as _) }
            fn to_value(self) -> Value { Value::new(self.re as _, self.im as _) }
        })*
    };
    (@real $real:ty, $epsilon:expr, $poison:expr) => {
        impl Sample for $real {
            const EPSILON: f64 = $epsilon;
            const POISON: Self = $poison;
            fn from_value(value: Value) -> Self { value.re as _ }
            fn to_value(self) -> Value { Value::new(self as _, 0.0) }
        }
    };
}
samples!(u8, i16, i32, i64, u64, usize; f32, f64);

/// The SplitMix64 generator, and how many elements a case may have.
pub struct Random {
    state: u64,
    pub budget: usize,
    /// What has been drawn, for the message of a failure.
    pub log: String,
}

impl Random {
    pub fn new(seed: u64, budget: usize) -> Self {
        Self { state: seed, budget, log: format!("seed {seed}") }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    /// From 0 to `most`, and often at or near an end.
    pub fn upto(&mut self, most: usize) -> usize {
        let near = self.below(most.min(2) + 1);
        [near, most - near, self.below(most + 1), self.below(most + 1)][self.below(4)]
    }

    /// From `-most` to `most`.
    pub fn signed(&mut self, most: usize) -> isize {
        self.upto(most) as isize * [1, -1][self.below(2)]
    }

    /// From 1 to `most`.
    pub fn positive(&mut self, most: usize) -> usize {
        1 + self.upto(most - 1)
    }

    fn shuffled(&mut self, len: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..len).collect();
        (1..len).for_each(|k| order.swap(k, self.below(k + 1)));
        order
    }

    /// Extents whose product is near the budget: even or lopsided, and often near a power of 2.
    pub fn extents(&mut self, count: usize) -> Vec<usize> {
        let (mut extents, mut left) = (vec![0; count], self.budget);
        let even = self.below(2) == 0;
        for (drawn, axis) in self.shuffled(count).into_iter().enumerate() {
            let share = match count - drawn {
                1 => 1.0,
                rest if even => 1.0 / rest as f64,
                _ => (self.below(100) as f64 / 100.0).powi(2),
            };
            let mut extent = (left as f64).powf(share).round() as usize;
            if extent > 4 && self.below(2) == 0 {
                extent = (1 << extent.ilog2()) + self.below(3) - 1;
            }
            left = (left / extent).max(1);
            let empty = self.budget < 100 && self.below(5 * count) == 0;
            extents[axis] = if empty { 0 } else { extent };
        }
        extents
    }

    /// Row-major, column-major, or with axes reordered, reversed, spread out and perhaps repeated.
    pub fn placement(&mut self, dims: &[usize], may_repeat: bool) -> Placement {
        let (rank, style) = (dims.len(), self.below(8));
        let order = match style {
            0..5 => (0..rank).rev().collect(),
            5 => (0..rank).collect(),
            _ => self.shuffled(rank),
        };
        let (mut strides, mut first, mut span) = (vec![0; rank], self.below(3), 1);
        let mut len = first + 1;
        for axis in order {
            let twist = if matches!(style, 4 | 6 | 7) { self.below(7) } else { 0 };
            if twist == 1 && may_repeat {
                continue;
            }
            let stride = [span, span, span, span, span + 1, 2 * span, 2 * span][twist];
            let reach = stride * dims[axis].saturating_sub(1);
            let backwards = matches!(twist, 2 | 3 | 6);
            strides[axis] = if backwards { -(stride as isize) } else { stride as isize };
            first += if backwards { reach } else { 0 };
            (span, len) = (span + reach, len + reach);
        }
        self.log += &format!(", {dims:?} by {strides:?}");
        Placement { dims: dims.to_vec(), strides, first, len }
    }

    /// Whole numbers from 0 up to `bound`, or from -9 to 9 if there is none.
    pub fn operand<T: Sample>(&mut self, dims: &[usize], bound: Option<usize>) -> Stored<T> {
        let placement = self.placement(dims, true);
        let mut part =
            || bound.map(|n| self.below(n) as f64).unwrap_or(self.below(19) as f64 - 9.0);
        let mut memory = vec![T::POISON; placement.len];
        for offset in placement.offsets() {
            memory[offset] = T::from_value(Value::new(part(), part()));
        }
        Stored { placement, memory }
    }
}

/// Where an array's elements lie in `len` places, the last of which is one of them.
pub struct Placement {
    dims: Vec<usize>,
    strides: Vec<isize>,
    first: usize,
    pub len: usize,
}

impl Placement {
    pub fn offsets(&self) -> Vec<usize> {
        offsets(&self.dims, &self.strides, self.first)
    }

    fn strides<S: Shape>(&self) -> S::Strides {
        let mut strides = S::Strides::default();
        strides.as_mut().copy_from_slice(&self.strides);
        strides
    }

    pub fn view_mut<'a, T: Sample, S: Shape + IntoShape<Shape = S>>(
        &self,
        shape: S,
        memory: &'a mut [T],
    ) -> ViewMut<'a, T, S> {
        ViewMut::from_strides(shape, self.strides::<S>(), self.first, memory).unwrap()
    }
}

pub struct Stored<T> {
    placement: Placement,
    memory: Vec<T>,
}

impl<T: Sample> Stored<T> {
    pub fn view<S: Shape + IntoShape<Shape = S>>(&self, shape: S) -> View<'_, T, S> {
        let Self { placement, memory } = self;
        View::from_strides(shape, placement.strides::<S>(), placement.first, memory).unwrap()
    }

    pub fn naive(&self) -> Naive {
        let values = self.placement.offsets().into_iter().map(|k| self.memory[k].to_value());
        Naive::new(self.placement.dims.clone(), values.collect())
    }
}
