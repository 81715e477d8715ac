//! Dimension lifting onto hardware: from a model and a [`Schedule`] to a [`Plan`].
//!
//! 1. `prepare` leaves each stage one reduction at most, and `padding` fit for a window.
//! 2. `defaults` chooses the lanes that the user did not.
//! 3. `sums` rewrites each reduction in the order in which the circuit takes its terms.
//! 4. `lift` splits the other loops, and makes a copy of the stage's values for each lane.
//! 5. `connect` joins the nests, by a `window` where it can and by `banking` elsewhere.
//! 6. `rejoin` sizes the links of paths that part and meet again.

mod banking;
mod choices;
mod connect;
mod defaults;
mod lift;
mod limits;
mod outline;
mod padding;
mod plan;
mod prepare;
mod progress;
mod rejoin;
mod sums;
mod timing;
mod window;

pub use banking::{Banked, Digit, Reach};
pub use choices::{Axis, Overlap, Schedule, Split};
pub(crate) use defaults::MOST_LANES;
pub(crate) use lift::Refine;
pub use outline::NestShape;
pub use plan::{Buffer, Chunks, End, Feed, Lane, Link, Nest, Plan, Route, Window};
pub use sums::block_long_sums;
pub use timing::{feedback_latency, operation_of};

use crate::{Result, model::Model};

/// The nests that a schedule can aim at, in the order in which they run.
///
/// # Errors
/// If the model needs a temporary array that cannot be built.
pub fn shapes(model: &Model) -> Result<Vec<NestShape>> {
    Ok(nests(model)?.1)
}

/// The model with a stage for each nest, and their shapes.
pub(crate) fn nests(model: &Model) -> Result<(Model, Vec<NestShape>)> {
    let mut model = model.clone();
    prepare::one_fold_a_stage(&mut model)?;
    let shapes = model.stages.iter().map(|stage| NestShape::of(&model, stage)).collect();
    Ok((model, shapes))
}

/// Lays `model` onto hardware. `refine` may simplify the values of a nest's lanes.
///
/// # Errors
/// If the schedule does not suit the model, or the circuit would be beyond a limit of size.
pub fn plan(model: &Model, schedule: &Schedule, feed: &Feed, refine: Refine<'_>) -> Result<Plan> {
    let mut model = model.clone();
    let in_step = outline::inputs_in_step(&model);
    if schedule.splits.is_empty() {
        prepare::flatten(&mut model);
    }
    prepare::one_fold_a_stage(&mut model)?;
    if schedule.folds_onto {
        prepare::fold_onto(&mut model)?;
    }
    let splits = defaults::splits(&model, schedule, feed)?;
    let nests = lift::nests(&mut model, splits, schedule, refine);
    let plan = connect::connect(model, nests, schedule.overlap, feed, in_step);
    limits::check(&plan)?;
    Ok(plan)
}
