//! Rewrites that make a model smaller or quicker, and change no bit of any result.

mod adders;
mod common;
mod constants;
mod copies;
mod dead;
mod division;
mod integers;
mod invariants;
mod moves;
mod narrow;
mod products;
mod ranges;
mod share;

use crate::model::{Model, NodeId, Role, walk::arrays_read};

/// What a model is optimised for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A circuit, where every bit and every operator takes area.
    Circuit,
    /// A processor, on which odd widths, chains of shifts and shared operators would gain nothing.
    Software,
}

#[derive(Clone, Copy)]
enum Pass {
    /// Changes values, but no array and no loop.
    Values(fn(&mut Model, &mut [NodeId])),
    Stages(fn(&mut Model)),
}

use Pass::{Stages, Values};

const FOR_ALL: &[(&str, Pass)] = &[
    ("normalise", Values(common::normalise)),
    ("fold constants", Values(constants::fold)),
    ("prune branches", Values(dead::prune_branches)),
    ("merge equal stages", Stages(common::merge_stages)),
    ("propagate copies", Stages(copies::propagate)),
    ("remove dead code", Stages(dead::remove)),
    ("factor sums", Stages(invariants::factor)),
    ("hoist invariants", Stages(invariants::hoist)),
    ("tabulate constants", Stages(constants::tabulate)),
    ("fuse stages", Stages(common::fuse_stages)),
    ("merge sums", Stages(common::merge_sums)),
];

const FOR_CIRCUITS: &[(&str, Pass)] = &[
    ("share operators", Values(share::operators)),
    ("narrow to ranges", Values(narrow::to_ranges)),
    ("narrow to used bits", Values(narrow::to_used_bits)),
    ("narrow arrays", Stages(narrow::arrays)),
    ("reduce divisions", Values(division::reduce)),
    ("reduce products", Values(products::reduce)),
];

/// Facts cross one stage in a round, so only a very long chain of stages could need more.
const MOST_ROUNDS: usize = 100;

/// Runs the passes that suit `target` until nothing changes. After each pass that changes the
/// model, `report` gets the pass's name and the model.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::{Design, Target, optimise_for};
///
/// let x = array![1u8, 2, 3];
/// let mut model = Design::new("scale").input("x", &x).output("y", x.cast::<u32>() * 7).model()?;
/// optimise_for(&mut model, Target::Circuit, |_, _| {});
/// assert!(model.to_string().ends_with("y[i] = u32(i12(u11(x[i] << 3) - x[i]))\n"), "{model}");
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
pub fn optimise_for(model: &mut Model, target: Target, mut report: impl FnMut(&str, &Model)) {
    let more = if target == Target::Circuit { FOR_CIRCUITS } else { &[] };
    for _ in 0..MOST_ROUNDS {
        let mut changed = false;
        for &(name, pass) in FOR_ALL.iter().chain(more) {
            let before = model.stages.clone();
            match pass {
                Values(pass) => model.edit_roots(pass),
                Stages(pass) => pass(model),
            }
            if model.stages != before {
                changed = true;
                report(name, model);
            }
        }
        if !changed {
            break;
        }
    }
}

/// Optimises values that a circuit computes side by side, such as those of a nest's lanes. They
/// keep their types and the loops of their folds, and read the same inputs and stages as before.
pub(crate) fn optimise_values(model: &mut Model, roots: &mut [NodeId]) {
    let sources = |model: &Model, roots: &[NodeId]| {
        let mut arrays = arrays_read(&model.graph, roots);
        arrays.retain(|&array| !matches!(model.arrays[array].role, Role::Constant(_)));
        arrays
    };
    let original = roots.to_vec();
    for _ in 0..MOST_ROUNDS {
        let before = roots.to_vec();
        for (_, pass) in FOR_ALL.iter().chain(FOR_CIRCUITS) {
            if let Values(pass) = pass {
                pass(model, roots);
            }
        }
        if roots == before {
            break;
        }
    }
    // Nothing would drain an array that has lost its reader.
    if sources(model, roots) != sources(model, &original) {
        roots.copy_from_slice(&original);
    }
}
