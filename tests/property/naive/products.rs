//! Products and convolutions.

use psiray::{
    prelude::{MaxPlus, MinPlus},
    signal::mode::AnyMode,
};

use super::{Naive, Value, ZERO};

/// A semiring whose product is `+`.
pub trait Tropical {
    const IDENTITY: f64;
    const CHOOSE: fn(f64, f64) -> f64;
}

impl Tropical for MinPlus {
    const IDENTITY: f64 = f64::INFINITY;
    const CHOOSE: fn(f64, f64) -> f64 = f64::min;
}

impl Tropical for MaxPlus {
    const IDENTITY: f64 = f64::NEG_INFINITY;
    const CHOOSE: fn(f64, f64) -> f64 = f64::max;
}

impl Naive {
    fn contracted(
        &self,
        other: Self,
        start: Value,
        fold: fn(Value, Value, Value) -> Value,
    ) -> Self {
        let (rest, depth) = (&other.dims[1..], other.dims[0]);
        let cols = rest.iter().product();
        assert_eq!(self.dims.last(), Some(&depth));
        let entry = |row: &[Value], j| {
            (0..depth).fold(start, |total, k| fold(total, row[k], other.values[k * cols + j]))
        };
        self.along(-1).lines(rest, |row| (0..cols).map(|j| entry(row, j)).collect()).also(&other)
    }

    pub fn inner(&self, other: impl Into<Self>) -> Self {
        self.contracted(other.into(), ZERO, |total, x, y| total + x * y)
    }

    pub fn inner_with<P: Tropical>(&self, _: P, other: impl Into<Self>) -> Self {
        let fold = |total: Value, x: Value, y: Value| P::CHOOSE(total.re, x.re + y.re).into();
        self.contracted(other.into(), P::IDENTITY.into(), fold)
    }

    pub fn outer(&self, other: impl Into<Self>) -> Self {
        self.insert_axis(self.dims.len()).inner(other.into().insert_axis(0))
    }

    /// For operands of rank 2 and more.
    pub fn matmul(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        let (left, right) =
            (self.insert_axis(self.dims.len()), other.insert_axis(other.dims.len() - 2));
        let mut dims = if left.dims.len() < right.dims.len() { &right } else { &left }.dims.clone();
        let batch = dims.len() - 3;
        dims[batch..][..2].copy_from_slice(&self.dims[self.dims.len() - 2..]);
        dims[batch + 2] = *other.dims.last().unwrap();
        (left.broadcast_to(dims.clone()) * right.broadcast_to(dims)).along(-2).sum()
    }

    pub fn kron(&self, other: impl Into<Self>) -> Self {
        let (other, rank) = (other.into(), self.dims.len());
        let dims = self.dims.iter().zip(&other.dims).map(|(m, n)| m * n).collect();
        let table = self.outer(other).permuted((0..rank).flat_map(|k| [k, rank + k]));
        table.with(dims, table.values.clone())
    }

    pub fn khatri_rao(&self, other: impl Into<Self>) -> Self {
        let table = self.outer(other).permute((0, 2, 1, 3)).along(2).diagonal();
        table.reshape([table.dims[0] * table.dims[1], table.dims[2]])
    }

    /// Adds up one shifted copy of the signal for each tap.
    pub fn convolve(&self, kernel: impl Into<Self>, mode: impl Into<AnyMode>) -> Self {
        let (kernel, mode, axis) = (kernel.into(), mode.into(), self.axis());
        let (n, m) = (self.extent() as usize, kernel.dims[0]);
        let (start, len) = match mode {
            AnyMode::Full => (0, n + m - 1),
            AnyMode::Same => ((m - 1) / 2, n),
            AnyMode::Valid => (m - 1, n + 1 - m),
        };
        if kernel.dims.len() == 2 {
            let shifted = |k: usize| {
                let rows = self.along(axis + 1).convolve(kernel.pick(k), mode).along(axis);
                rows.pad(k, m - 1 - k).along(axis).at(start as i128..(start + len) as i128)
            };
            return (1..m).fold(shifted(0), |total, k| total + shifted(k));
        }
        let filtered = self.lines(&[len], |line| {
            let taps = |i: usize| (i + 1).saturating_sub(n)..m.min(i + 1);
            let output = |i| taps(i).map(|k| kernel.values[k] * line[i - k]).sum();
            (start..start + len).map(output).collect()
        });
        filtered.also(&kernel)
    }

    pub fn correlate(&self, kernel: impl Into<Self>, mode: impl Into<AnyMode>) -> Self {
        let mut kernel = kernel.into().conj();
        kernel.values.reverse();
        self.convolve(kernel, mode)
    }
}
