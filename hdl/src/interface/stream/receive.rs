//! An input stream: checks each packet's length, and deals its beats out to the arrays.

use super::{Jobs, Settings};
use crate::{
    interface::{StreamPort, gearbox::to_chunks},
    netlist::bits_for,
    rtl::{Core, Flow},
};

/// Adds the port, and returns the chunks of each array, with its position among the inputs.
pub(super) fn receive<'m>(
    port: &StreamPort,
    core: &Core,
    settings: &Settings<'m>,
    jobs: &mut Jobs<'m>,
) -> Vec<(usize, Flow<'m>)> {
    let (m, stream, bytes) = (jobs.m, &port.prefix, port.bytes as u32);
    let name = |end: &str| format!("{stream}_{end}");
    m.comment(&format!(
        "{stream}: a short packet is padded with zeros, and the rest of a long one is discarded."
    ));
    let [data, keep, last, valid] =
        [("tdata", 8 * bytes), ("tkeep", bytes), ("tlast", 1), ("tvalid", 1)]
            .map(|(end, width)| m.input(&name(end), width));
    let [padding, discarding, faulty] =
        ["padding", "discarding", "faulty"].map(|end| m.flag(&name(end)));
    let [allowed, ready, wrong] = ["allowed", "room", "wrong"].map(|end| m.wire(&name(end), 1));
    m.output(&name("tready"), discarding.get() | ready.get() & allowed.get() & !padding.get());
    let offered =
        (padding.get() | valid & allowed.get() & !discarding.get()).named(&name("offered"));
    let step = (offered & ready.get()).named(&name("step"));
    let count = port.arrays.len();
    let turn = m.register(&name("turn"), bits_for(count)).reset_to(0);

    let (mut chunks, mut readies, mut lasts, mut keeps) = (vec![], vec![], vec![], vec![]);
    for (place, &position) in port.arrays.iter().enumerate() {
        let array = &core.signature.inputs[position];
        m.comment(&format!("The beats of `{}` become chunks.", array.name));
        let chosen = if count == 1 { m.bit(true) } else { turn.get().equals(place) };
        // A condition of its own lets each array's register clear itself, which takes no logic.
        let data = (chosen & !padding.get()).mux(data, 0);
        let beats = Flow::new(&format!("{}_beat", array.name), data, offered & chosen);
        let (regrouped, walk) = to_chunks(core, position, beats, settings.length, "beat");
        jobs.at_work.push(!regrouped.empty);
        chunks.push((position, regrouped.flow));
        readies.push(beats.ready.get());
        lasts.push(walk.last);
        // The padding between two arrays may be kept or not.
        let kept = m.join(walk.kept());
        keeps.push(if place + 1 == count { keep } else { keep & kept }.equals(kept));
    }

    m.comment(&format!("{stream}: `tlast` and `tkeep` must agree with the arrays' sizes."));
    let array_ends = turn.get().pick(&lasts).named(&name("array_ends"));
    let ends = if count == 1 { array_ends } else { array_ends & turn.get().equals(count - 1) };
    let ends = ends.named(&name("ends"));
    ready.set(turn.get().pick(&readies));
    wrong.set(faulty.get() | last ^ ends | !turn.get().pick(&keeps));
    turn.count(step & array_ends, ends);
    faulty.set_when(step, wrong.get() & !ends);
    padding.set_when(step, (padding.get() | last) & !ends);
    discarding.set_when(valid & last, 0);
    discarding.set_when(step, ends & !padding.get() & !last);
    allowed.set(jobs.add_input(stream, [step, step & ends, wrong.get() | settings.refused]));
    chunks
}
