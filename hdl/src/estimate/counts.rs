//! What a netlist is made of, and the area that that comes to.

use std::ops::{AddAssign, Index, IndexMut};

use crate::Area;

/// The LUTs that synthesis spends on one of each of [`Tally::features`], a line for each.
const WEIGHTS: &str = include_str!("weights.txt");

#[derive(Clone, Copy, Debug)]
pub(super) enum Count {
    /// Of up to three bits.
    NarrowFunctions,
    /// Of up to six.
    WideFunctions,
    /// Either, in an arithmetic unit. Those are written to use their flip-flops' resets as logic.
    UnitFunctions,
    Inverters,
    ComparedBits,
    CarryBits,
    /// Flip-flops that `aresetn` resets.
    Resets,
    ShiftRegisters,
    RamTables,
    RomTables,
    /// Bits that are chosen among the layers of a deep memory.
    MemoryChoices,
    /// Bits that are added between DSP blocks.
    PartialSums,
    FlipFlops,
    Dsps,
    BlockRams,
}

/// What a netlist is made of, before calibration.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally([f64; Count::BlockRams as usize + 1]);

impl Tally {
    /// The counts that cost LUTs.
    pub fn features(&self) -> &[f64] {
        &self.0[..Count::FlipFlops as usize]
    }

    pub(super) fn area(&self) -> Area {
        let weights =
            WEIGHTS.lines().map(|line| line.parse::<f64>().expect("each line is a number"));
        Area {
            luts: self
                .features()
                .iter()
                .zip(weights)
                .map(|(count, weight)| count * weight)
                .sum::<f64>() as usize,
            flip_flops: self[Count::FlipFlops] as usize,
            dsps: self[Count::Dsps] as usize,
            block_rams: self[Count::BlockRams],
        }
    }
}

impl Index<Count> for Tally {
    type Output = f64;

    fn index(&self, count: Count) -> &f64 {
        &self.0[count as usize]
    }
}

impl IndexMut<Count> for Tally {
    fn index_mut(&mut self, count: Count) -> &mut f64 {
        &mut self.0[count as usize]
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(total, more)| *total += more);
    }
}
