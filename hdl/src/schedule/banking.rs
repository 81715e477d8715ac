//! Spreads an array over memories, so that each lane that writes or reads it finds a free port.
//!
//! An axis is one digit, or two: the block that an index is in, and its place there. Each digit is
//! dealt to its banks in turn. Banks on a whole axis are thus cyclic, and banks on its blocks are
//! block banks.

use num_integer::gcd;

use crate::model::{Atom, Index, NodeId};

/// A part of an index that chooses among banks.
#[derive(Clone, Copy, Debug)]
pub struct Digit {
    /// The axis.
    pub axis: usize,
    /// The digit is the index divided by this, …
    pub unit: usize,
    /// … and perhaps taken modulo this.
    pub modulus: Option<usize>,
    /// The bank is the digit modulo this.
    pub banks: usize,
    /// How many values of the digit each bank holds.
    pub rows: usize,
}

/// One copy of an array.
#[derive(Clone, Debug)]
pub struct Banked {
    /// The digits, most significant first. There is a memory for each choice of their banks.
    pub digits: Vec<Digit>,
    /// The indices that are read from it. They differ only by constants.
    pub reads: Vec<Vec<Index>>,
}

/// How lanes that move together meet the banks of a digit. A lane's digit is
/// `row × banks + turn × step + offset`.
#[derive(Clone, Debug)]
pub struct Reach {
    /// What all the lanes add to their row.
    pub row: Index,
    /// How far the lanes are rotated against the banks. It is not negative.
    pub turn: Index,
    /// The banks that one turn passes.
    pub step: usize,
    /// For each lane.
    pub offsets: Vec<isize>,
}

/// A digit's values in lanes that move together.
struct Motion {
    moving: Index,
    offsets: Vec<isize>,
    distinct: Vec<isize>,
}

impl Motion {
    fn of(digit: Digit, lanes: &[Vec<Index>]) -> Option<Self> {
        let value = |lane: &Vec<Index>| {
            let value = lane[digit.axis].clone().divide(digit.unit).0;
            if let Some(modulus) = digit.modulus { value.modulo(modulus) } else { value }
        };
        let values: Vec<_> = lanes.iter().map(value).collect();
        values.iter().all(|value| value.terms == values[0].terms).then_some(())?;
        let offsets: Vec<_> = values.iter().map(|value| value.constant).collect();
        let mut distinct = offsets.clone();
        distinct.sort_unstable();
        distinct.dedup();
        Some(Self { moving: Index { constant: 0, ..values[0].clone() }, offsets, distinct })
    }

    fn step(&self, banks: usize) -> usize {
        self.moving.terms.iter().fold(banks, |step, (factor, _)| gcd(step, factor.unsigned_abs()))
    }

    /// The positions in which the lanes can stand against so many banks, if they never collide.
    fn turns(&self, banks: usize) -> Option<usize> {
        let mut taken = vec![false; banks];
        let is_free = |offset: &isize| {
            !std::mem::replace(&mut taken[offset.rem_euclid(banks as isize) as usize], true)
        };
        self.distinct.iter().all(is_free).then(|| banks / self.step(banks))
    }
}

impl Digit {
    /// How these lanes meet the banks.
    ///
    /// # Panics
    /// If they are not those that the banks were chosen for.
    pub fn reach(self, lanes: &[Vec<Index>]) -> Reach {
        let motion = Motion::of(self, lanes).expect("the lanes move together");
        let step = motion.step(self.banks);
        let (row, turn) = motion.moving.divide(step).0.divide(self.banks / step);
        Reach { row, turn, step, offsets: motion.offsets }
    }

    /// With the cheapest number of banks for an extent, and a measure of its logic.
    fn banked(
        self,
        extent: usize,
        writes: &[Vec<Index>],
        reads: &[Vec<Index>],
    ) -> Option<(Self, usize)> {
        let (writer, reader) = (Motion::of(self, writes)?, Motion::of(self, reads)?);
        let (writers, readers) = (writer.distinct.len(), reader.distinct.len());
        let cost = |banks: usize| {
            let (write_turns, read_turns) = (writer.turns(banks)?, reader.turns(banks)?);
            let sources = (writers * write_turns).div_ceil(banks);
            let division =
                if banks.is_power_of_two() || write_turns * read_turns == 1 { 0 } else { 2 };
            Some((banks, banks * (3 + sources) + readers * read_turns + division))
        };
        let least = writers.max(readers);
        // Each bank costs 4 at least, which soon rules out the larger counts.
        let near = (least..=4 * least).fold(None, |best: Option<(usize, usize)>, banks| {
            let may_win = best.is_none_or(|(_, cost)| 4 * banks + readers < cost);
            best.into_iter().chain(may_win.then(|| cost(banks)).flatten()).min_by_key(|it| it.1)
        });
        let (banks, cost) = near.or_else(|| (4 * least..).find_map(cost))?;
        Some((Self { banks, rows: extent.div_ceil(banks), ..self }, cost))
    }
}

/// The digits of an axis of which `extent` indices are held.
fn digits(
    axis: usize,
    extent: usize,
    is_ring: bool,
    writes: &[Vec<Index>],
    reads: &[Vec<Index>],
) -> Vec<Digit> {
    let whole = Digit { axis, unit: 1, modulus: None, banks: 1, rows: extent };
    let cyclic =
        whole.banked(extent, writes, reads).expect("lanes that move together can be banked");
    // A block reaches from the first lane to the first that is not its neighbour.
    let block = |lanes| {
        let offsets = Motion::of(whole, lanes)?.distinct;
        let block =
            (offsets.windows(2).find(|pair| pair[1] - pair[0] > 1)?[1] - offsets[0]) as usize;
        let blocks = extent.div_ceil(block) + usize::from(is_ring);
        let (outer, outer_cost) = Digit { unit: block, ..whole }.banked(blocks, writes, reads)?;
        let (inner, inner_cost) =
            Digit { modulus: Some(block), ..whole }.banked(block, writes, reads)?;
        Some((vec![outer, inner], (outer_cost * inner.banks).max(inner_cost * outer.banks)))
    };
    let choices = [Some((vec![cyclic.0], cyclic.1)), block(reads), block(writes)];
    choices
        .into_iter()
        .flatten()
        .min_by_key(|(_, cost)| *cost)
        .map(|(digits, _)| digits)
        .unwrap_or_default()
}

impl Banked {
    /// The copies of an array of which these extents are held. If `wraps`, addresses wrap round or
    /// gain a bit for the side, so that every count of rows is a power of two.
    pub(super) fn copies(
        dims: &[usize],
        wraps: bool,
        writes: &[Vec<Index>],
        reads: &[Vec<Index>],
    ) -> Vec<Self> {
        fn motion(read: &[Index]) -> Vec<&Vec<(isize, Atom<NodeId>)>> {
            read.iter().map(|at| &at.terms).collect()
        }
        let mut reads = reads.to_vec();
        reads.sort_by(|a, b| motion(a).cmp(&motion(b)));
        let copy = |reads: &[Vec<Index>]| {
            let axes = dims.iter().enumerate();
            let mut digits: Vec<_> = axes
                .flat_map(|(axis, &extent)| digits(axis, extent, wraps && axis == 0, writes, reads))
                .collect();
            digits
                .iter_mut()
                .filter(|_| wraps)
                .for_each(|digit| digit.rows = digit.rows.next_power_of_two());
            Self { digits, reads: reads.into() }
        };
        reads.chunk_by(|a, b| motion(a) == motion(b)).map(copy).collect()
    }

    /// The number of memories.
    pub fn banks(&self) -> usize {
        self.digits.iter().map(|digit| digit.banks).product()
    }

    /// Whether memories of words of `width` bits belong in block RAM although each is shallow:
    /// together they would take a thousand look-up tables.
    pub fn wants_block_ram(&self, width: u32) -> bool {
        self.depth() >= 8 && self.banks() * width as usize * self.depth().max(32) >= 48 << 10
    }

    /// The words in each, for one side.
    pub fn depth(&self) -> usize {
        self.digits.iter().fold(1, |depth, digit| digit.rows.saturating_mul(depth))
    }
}
