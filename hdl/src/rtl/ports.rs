//! What a scheduled design shows to the bus interface around it.

use std::sync::Arc;

use super::Flow;
use crate::{
    model::Signature,
    netlist::{Builder, Module, Signal},
    schedule::Chunks,
};

/// A design's datapath, memories and control, without a bus.
///
/// | port | direction | |
/// |---|---|---|
/// | `in0_data`, `in0_valid` | in | a chunk of the first input; `in1_…` is the second |
/// | `in0_ready` | out | the chunk moves when `valid` and `ready` are both 1 |
/// | `out0_data`, `out0_valid`, `out0_last` | out | a chunk of the first output, and whether it is the job's last |
/// | `out0_ready` | in | |
/// | `length` | in | only with a run-time length, in [`bits_for`](crate::netlist::bits_for)`(greatest + 1)` bits |
///
/// A job is every chunk of every input, and gives every chunk of every output. There is no start
/// signal, and jobs may overlap. No `ready` depends on a `valid` in the same cycle, nor an output's
/// `valid` on its `ready`, and an output holds its chunk until it moves. All outputs must be
/// drained at once. `length` must be in range, and hold from the cycle before a job's first chunk
/// until all its chunks have moved and [`SETTLING`](Self::SETTLING) more cycles have passed.
#[derive(Clone, Debug)]
pub struct Core {
    /// The circuit.
    pub module: Arc<Module>,
    /// What it takes and gives. It has an input and an output, and none is empty.
    pub signature: Signature,
    /// How each input arrives.
    pub inputs: Vec<Chunks>,
    /// How each output leaves.
    pub outputs: Vec<Chunks>,
    /// For each input, whether it is consumed in step with another, and so needs a stream of its
    /// own. The others may share one where the feed said `in_turn`.
    pub in_step: Vec<bool>,
    /// More cycles than a job at the greatest length takes when nothing stalls it.
    pub cycle_limit: u64,
    /// For each nest of the plan, the cycles from the start of a point to the storing of its results.
    pub latencies: Vec<u32>,
}

impl Core {
    /// The cycles that `length` holds after a job.
    pub const SETTLING: u32 = 4;

    /// Places it in `m`, with a flow of chunks for each input, and returns one for each output.
    pub(crate) fn place<'m>(
        &self,
        m: &'m Builder,
        inputs: &[Flow<'m>],
        length: Option<Signal<'m>>,
    ) -> Vec<Flow<'m>> {
        m.comment("The datapath.");
        let ready = |name: &str| m.wire(&format!("{name}_chunk_ready"), 1);
        let readies: Vec<_> =
            self.signature.outputs.iter().map(|output| ready(&output.name)).collect();
        let mut ports: Vec<_> =
            length.into_iter().map(|length| ("length".into(), length)).collect();
        for (number, input) in inputs.iter().enumerate() {
            ports.push((format!("in{number}_data"), input.data));
            ports.push((format!("in{number}_valid"), input.valid));
        }
        for (number, ready) in readies.iter().enumerate() {
            ports.push((format!("out{number}_ready"), ready.get()));
        }
        let placed = m.instance("core", &self.module, &ports);
        for (number, input) in inputs.iter().enumerate() {
            input.ready.set(placed.port(&format!("in{number}_ready")));
        }
        let output = |(number, ready)| {
            let [data, valid] =
                ["data", "valid"].map(|end| placed.port(&format!("out{number}_{end}")));
            Flow { data, valid, ready }
        };
        readies.into_iter().enumerate().map(output).collect()
    }
}
