//! What the user chooses.

use std::fmt;

/// A loop of a nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    /// This axis of the result.
    Result(usize),
    /// This loop of the reduction, outermost first.
    Sum(usize),
}

/// How a loop is lifted onto hardware. Its index is
/// `((step × outer_lanes + outer_lane) × tile) + step_in_tile × lanes + lane`.
///
/// A last tile that overhangs the axis is masked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Split {
    /// The neighbouring indices that are computed side by side.
    pub lanes: usize,
    /// The indices in a tile, a multiple of `lanes`. The compiler chooses if this is `None`.
    pub tile: Option<usize>,
    /// The tiles that are computed side by side.
    pub outer_lanes: usize,
}

impl Default for Split {
    fn default() -> Self {
        Self { lanes: 1, tile: None, outer_lanes: 1 }
    }
}

/// How loading, computing and storing take turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Overlap {
    /// Each buffer holds one tile, or one array if no tile was chosen. It is filled, then read.
    Sequential,
    /// Each buffer holds two, and one is filled while the other is read.
    DoubleBuffered,
    /// Elements move on as soon as they exist: through FIFOs and shift registers where they are
    /// read in order, and through the smallest buffer that serves elsewhere.
    #[default]
    Streamed,
}

/// How a design's loops are laid onto hardware. No choice changes an exact result; lanes on a float
/// sum change its order.
///
/// By default a design keeps up with its interface, and a product gets 16 multipliers.
///
/// ```
/// use psiray_hdl::{Axis, Overlap, Schedule};
///
/// // A matrix product on 4 × 8 lanes.
/// let product = Schedule::new().lanes(Axis::Result(0), 4).lanes(Axis::Result(1), 8);
/// // An inner product that works on two tiles of 64 at a time, with four lanes in each.
/// let k = Axis::Sum(0);
/// let inner = Schedule::new().tile(k, 64).outer_lanes(k, 2).lanes(k, 4).overlap(Overlap::DoubleBuffered);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Schedule {
    /// Each with the name of its nest; `None` stands for the nest that does most work.
    pub(super) splits: Vec<(Option<String>, Axis, Split)>,
    nest: Option<String>,
    pub(super) overlap: Overlap,
    pub(super) multipliers: Option<usize>,
    pub(crate) folds_onto: bool,
    pub(super) unblocked: bool,
    pub(crate) unshared: bool,
}

impl Schedule {
    /// The default schedule.
    pub fn new() -> Self {
        Self::default()
    }

    /// Aims the choices of lanes and tiles that follow at the nest that fills this array. Until
    /// then they go to the nest that does most work. A nest with any such choice has one lane on
    /// its other axes.
    pub fn nest(self, array: &str) -> Self {
        Self { nest: Some(array.into()), ..self }
    }

    pub(crate) fn split(mut self, axis: Axis, change: impl FnOnce(&mut Split)) -> Self {
        let known = self.splits.iter().position(|(nest, at, _)| (nest, *at) == (&self.nest, axis));
        let position = known.unwrap_or_else(|| {
            self.splits.push((self.nest.clone(), axis, Split::default()));
            self.splits.len() - 1
        });
        change(&mut self.splits[position].2);
        self
    }

    /// Computes so many neighbouring indices side by side. On a sum they meet in a tree.
    pub fn lanes(self, axis: Axis, lanes: usize) -> Self {
        self.split(axis, |split| split.lanes = lanes)
    }

    /// Cuts an axis into tiles of so many indices. A lane keeps a running total for each of its
    /// results in a tile, and takes them in turn.
    pub fn tile(self, axis: Axis, size: usize) -> Self {
        self.split(axis, |split| split.tile = Some(size))
    }

    /// Computes so many tiles side by side.
    pub fn outer_lanes(self, axis: Axis, lanes: usize) -> Self {
        self.split(axis, |split| split.outer_lanes = lanes)
    }

    /// Chooses how loading, computing and storing take turns.
    pub fn overlap(self, overlap: Overlap) -> Self {
        Self { overlap, ..self }
    }

    /// Lets each nest whose lanes are not chosen by hand use up to so many real multipliers.
    pub fn multipliers(self, count: usize) -> Self {
        Self { multipliers: Some(count), ..self }
    }

    /// Starts a sum that is added to another value, as in `&c + a.inner(&b)`, from that value and
    /// not afresh. That saves an adder in each lane.
    pub fn fold_onto(self) -> Self {
        Self { folds_onto: true, ..self }
    }

    /// Keeps one running total however long a float sum is. That saves adders, but the error grows
    /// with the length: an `f32` total of ones stops at 2²⁴.
    pub fn unblocked(self) -> Self {
        Self { unblocked: true, ..self }
    }

    /// Gives each arm of a choice its own operators. By default `if c { a × b } else { d × e }` has
    /// one multiplier, and a multiplexer before each of its operands.
    pub fn unshared(self) -> Self {
        Self { unshared: true, ..self }
    }

    /// The default schedule, but for this one's ways of summing.
    pub(crate) fn order_of_sums(&self) -> Self {
        Self { folds_onto: self.folds_onto, unblocked: self.unblocked, ..Self::default() }
    }
}

/// The calls that make it from [`Schedule::new`], such as `lanes(Result(1), 8).overlap(Sequential)`.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut calls, mut aim) = (Vec::new(), &None);
        for (nest, axis, split) in &self.splits {
            if std::mem::replace(&mut aim, nest) != nest {
                calls.extend(nest.iter().map(|name| format!("nest({name:?})")));
            }
            let Split { lanes, tile, outer_lanes } = *split;
            let shows_lanes = lanes != 1 || *split == Split::default();
            calls.extend(shows_lanes.then(|| format!("lanes({axis:?}, {lanes})")));
            calls.extend(tile.map(|tile| format!("tile({axis:?}, {tile})")));
            calls.extend(
                (outer_lanes != 1).then(|| format!("outer_lanes({axis:?}, {outer_lanes})")),
            );
        }
        calls.extend(self.multipliers.map(|count| format!("multipliers({count})")));
        calls.extend(
            (self.overlap != Overlap::default()).then(|| format!("overlap({:?})", self.overlap)),
        );
        let flags = [
            (self.folds_onto, "fold_onto()"),
            (self.unblocked, "unblocked()"),
            (self.unshared, "unshared()"),
        ];
        calls.extend(flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.to_string()));
        f.write_str(&if calls.is_empty() { "the default".into() } else { calls.join(".") })
    }
}
