//! The resources of an FPGA.

use std::{
    fmt,
    iter::Sum,
    ops::{Add, Mul},
};

/// The resources that a circuit takes on a Xilinx 7-series part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    /// Look-up tables, with those that serve as inverters, RAM or shift registers.
    pub luts: usize,
    /// Flip-flops.
    pub flip_flops: usize,
    /// DSP48E1 blocks.
    pub dsps: usize,
    /// Block RAMs of 36 Kibit. One of 18 counts as a half.
    pub block_rams: f64,
}

impl Area {
    /// Each resource, by name.
    pub fn amounts(&self) -> [(&'static str, f64); 4] {
        let Self { luts, flip_flops, dsps, block_rams } = *self;
        [
            ("LUTs", luts as f64),
            ("flip-flops", flip_flops as f64),
            ("DSPs", dsps as f64),
            ("block RAMs", block_rams),
        ]
    }

    /// Each resource, against what `capacity` has of it.
    pub(crate) fn needs(&self, capacity: Self) -> impl Iterator<Item = Need> + use<> {
        let amounts = self.amounts().into_iter().zip(capacity.amounts());
        amounts.map(|((what, needed), (_, available))| Need { what, needed, available })
    }
}

impl Add for Area {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            luts: self.luts + other.luts,
            flip_flops: self.flip_flops + other.flip_flops,
            dsps: self.dsps + other.dsps,
            block_rams: self.block_rams + other.block_rams,
        }
    }
}

impl Mul<usize> for Area {
    type Output = Self;

    fn mul(self, copies: usize) -> Self {
        Self {
            luts: self.luts * copies,
            flip_flops: self.flip_flops * copies,
            dsps: self.dsps * copies,
            block_rams: self.block_rams * copies as f64,
        }
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.amounts().map(|(what, amount)| format!("{amount} {what}")).join(", "))
    }
}

impl Sum for Area {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// How much of something is needed, and how much there is.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub what: &'static str,
    pub needed: f64,
    pub available: f64,
}

impl Need {
    pub fn is_unmet(&self) -> bool {
        self.needed > self.available
    }

    /// The share of what there is, which stays finite where there is none.
    pub fn share(&self) -> f64 {
        self.needed / self.available.max(0.5)
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} of {}", self.needed, self.what, self.available)
    }
}
