//! Refuses memories that no chip could hold.

use super::{Buffer, Link, Nest, Plan, Route};
use crate::{Error, Result, model::Model};

/// The most bits that one link may hold, which is more than the block RAM of any one chip.
const MOST_BITS: usize = 1 << 29;
/// The most memories in one link.
const MOST_BANKS: usize = 1 << 14;

fn check_totals(model: &Model, nest: &Nest) -> Result<()> {
    let each: usize = nest.roots().iter().map(|&id| model.graph.type_of(id).bits() as usize).sum();
    let bits = each.saturating_mul(nest.slots());
    if bits > MOST_BITS && !nest.carry.is_empty() {
        let name = &nest.name;
        let what = format!("{bits} bits of totals for `{name}`, beyond the limit of {MOST_BITS}");
        return Err(Error::unsupported(what, "use smaller tiles"));
    }
    Ok(())
}

fn check_size(model: &Model, link: &Link) -> Result<()> {
    let array = &model.arrays[link.array];
    let (banks, elements) = match &link.route {
        Route::Stream { depth, window } => window.as_ref().map_or((0, 0), |window| {
            let oldest = window.taps.iter().map(|&(_, age, _)| age).max().unwrap_or(0);
            (0, (depth + oldest) * window.lanes)
        }),
        Route::Buffer(Buffer { copies, sides, .. }) => {
            copies.iter().fold((0, 0), |(banks, elements), copy| {
                (
                    banks + copy.banks(),
                    copy.depth().saturating_mul(copy.banks() * sides).saturating_add(elements),
                )
            })
        }
    };
    let (name, bits) = (
        &array.name,
        elements.saturating_mul(array.parts.iter().map(|part| part.bits() as usize).sum()),
    );
    if bits > MOST_BITS {
        let way_out = "read it in order and once, declare it after the inputs that share its stream, \
                       or make it smaller";
        return Err(Error::unsupported(
            format!("a buffer of {bits} bits for `{name}`, beyond the limit of {MOST_BITS}"),
            way_out,
        ));
    } else if banks > MOST_BANKS {
        return Err(Error::unsupported(
            format!("{banks} banks for `{name}`, beyond the limit of {MOST_BANKS}"),
            "use fewer lanes",
        ));
    }
    Ok(())
}

pub(super) fn check(Plan { model, nests, links, .. }: &Plan) -> Result<()> {
    nests.iter().try_for_each(|nest| check_totals(model, nest))?;
    links.iter().try_for_each(|link| check_size(model, link))
}
