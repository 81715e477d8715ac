//! An output stream: packs chunks into beats, and marks the result of a faulty job.

use super::Jobs;
use crate::{
    interface::{
        StreamPort,
        gearbox::{Regrouped, to_words},
        walk::RunLength,
    },
    rtl::{Core, Flow},
};

/// Adds the port. With `needs_skid`, its `tready` reaches the core only through a register.
pub(super) fn send<'m>(
    port: &StreamPort,
    core: &Core,
    chunks: Flow<'m>,
    needs_skid: bool,
    length: Option<RunLength<'m>>,
    jobs: &mut Jobs<'m>,
) {
    let (m, stream, position) = (jobs.m, &port.prefix, port.arrays[0]);
    let array = &core.signature.outputs[position];
    m.comment(&format!("The chunks of `{}` become beats.", array.name));
    let chunks = if needs_skid { chunks.skidded(&format!("{}_skid", array.name)) } else { chunks };
    let Regrouped { flow: beats, walk, .. } =
        to_words(core, position, chunks, length, "beat", port.bytes);

    m.comment(&format!(
        "{stream}: the last beat waits for the job's packets, and loses a byte if one was wrong."
    ));
    let [begun, judged, faulty] = jobs.add_output(stream, beats.moves() & walk.last);
    let allowed = walk.last.mux(judged, begun).named(&format!("{stream}_allowed"));
    let kept = m.join(walk.kept());
    let keep = (walk.last & faulty).mux(kept.shift_right(1), kept);
    let beat = m.join([walk.masked(beats.data), keep, walk.last]);
    let offered = Flow::new(&format!("{stream}_next"), beat, beats.valid & allowed);
    beats.ready.set(offered.ready.get() & allowed);

    let sent = offered.staged(&format!("{stream}_beat"));
    let bits = 8 * port.bytes as u32;
    m.output(&format!("{stream}_tdata"), sent.data.bits(0..bits));
    m.output(&format!("{stream}_tkeep"), sent.data.bits(bits..bits + keep.width()));
    m.output(&format!("{stream}_tlast"), sent.data.top());
    m.output(&format!("{stream}_tvalid"), sent.valid);
    sent.ready.set(m.input(&format!("{stream}_tready"), 1));
}
