//! AXI4-Stream ports.

mod jobs;
mod receive;
mod send;
mod settings;

use self::{jobs::Jobs, receive::receive, send::send, settings::Settings};
use super::{StreamPort, Top};
use crate::{Error, Result, model::Signature, names::plain, rtl::Core, schedule::Feed};

const SUMMARY: &str = "A job is one packet on each stream, and starts with its first beat. Arrays \
    travel row-major,\nthe first element in the lowest bits, and each starts on a new beat. If a \
    packet has the\nwrong length, the results of its job are one byte short.";

/// The most bytes of an input that is held in registers.
const LARGEST_HELD: usize = 1024;

/// AXI4-Stream ports. Inputs that are consumed in step get a stream each, and the others share one.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::{Design, Stream};
///
/// let (x, h) = (Array::from_fn([100], |[i]| i as i32), array![1, 2, 1]);
/// let design = Design::new("fir").input("x", &x).input("h", &h);
/// let design = design.output("y", x.convolve(&h, Mode::Valid));
/// let circuit = design.interface(Stream::bits(64).in_registers("h")).build()?;
/// assert_eq!(circuit.top.module.port_width("s_axis_tdata"), Some(64));
/// assert_eq!(circuit.top.registers.unwrap().arguments[0].name, "h");
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stream {
    bits: u32,
    held: Vec<String>,
}

impl Stream {
    /// Streams whose `tdata` has this width, which is a whole number of bytes.
    pub fn bits(bits: u32) -> Self {
        Self { bits, held: Vec::new() }
    }

    /// Keeps an input of at most 1,024 bytes in AXI4-Lite registers, where it serves every job.
    #[must_use]
    pub fn in_registers(mut self, input: &str) -> Self {
        self.held.push(plain(input));
        self
    }

    pub(super) fn feed(&self, signature: &Signature) -> Result<Feed> {
        let (bits, inputs) = (self.bits, &signature.inputs);
        let invalid = |text| Err(Error::Invalid(text));
        if bits % 8 != 0 || !(8..=4096).contains(&bits) {
            return invalid(format!("a stream has 8 to 4096 bits, in whole bytes, not {bits}"));
        }
        for name in &self.held {
            let Some(input) = inputs.iter().find(|input| input.name == *name) else {
                return invalid(format!("there is no input `{name}` to keep in registers"));
            };
            if input.beyond_length.is_some() || input.greatest_bytes() > LARGEST_HELD {
                return invalid(format!(
                    "`{name}` must have a fixed shape and at most {LARGEST_HELD} bytes to be kept \
                     in registers"
                ));
            }
        }
        let in_turn: Vec<_> = inputs.iter().map(|input| !self.held.contains(&input.name)).collect();
        if !in_turn.contains(&true) {
            return invalid("a job starts with a packet, so one input must be streamed".into());
        }
        Ok(Feed { bits, elements: None, in_turn })
    }

    /// The streams, given which inputs are streamed.
    fn ports(&self, core: &Core, streamed: &[bool]) -> Vec<StreamPort> {
        let Signature { inputs, outputs, .. } = &core.signature;
        let (alone, shared): (Vec<_>, Vec<_>) =
            (0..inputs.len()).filter(|&n| streamed[n]).partition(|&n| core.in_step[n]);
        let mut incoming: Vec<_> = alone.into_iter().map(|input| vec![input]).collect();
        incoming.extend((!shared.is_empty()).then_some(shared));
        incoming.sort();
        let outgoing: Vec<_> = (0..outputs.len()).map(|output| vec![output]).collect();

        let mut ports = Vec::new();
        for (stem, arrays, packets) in [("s_axis", inputs, incoming), ("m_axis", outputs, outgoing)]
        {
            ports.extend(packets.iter().map(|packet| StreamPort {
                prefix: match packets.len() {
                    1 => stem.into(),
                    _ => format!("{stem}_{}", arrays[packet[0]].name),
                },
                is_output: stem == "m_axis",
                bytes: self.bits as usize / 8,
                arrays: packet.clone(),
            }));
        }
        ports
    }

    pub(super) fn wrap(&self, core: &Core) -> Result<Top> {
        let streamed = self.feed(&core.signature)?.in_turn;
        let streams = self.ports(core, &streamed);
        let m = Top::builder(&core.signature, SUMMARY);
        let mut jobs = Jobs::new(&m, core, &streams);
        let settings = Settings::new(&m, &core.signature, &streamed);

        let mut inputs = settings.replay(core, &mut jobs);
        for port in streams.iter().filter(|port| !port.is_output) {
            inputs.extend(receive(port, core, &settings, &mut jobs));
        }
        inputs.sort_by_key(|&(position, _)| position);
        let inputs: Vec<_> = inputs.into_iter().map(|(_, flow)| flow).collect();
        let outputs = core.place(&m, &inputs, settings.length.map(|length| length.value));

        // A skid buffer costs a multiplexer for each bit, so only a core that needs one gets one.
        let paths = core.module.combinational_paths();
        for (port, flow) in streams.iter().filter(|port| port.is_output).zip(outputs) {
            let ready = format!("out{}_ready", port.arrays[0]);
            let needs_skid = paths.iter().any(|(from, to)| *from == ready && to.starts_with("in"));
            send(port, core, flow, needs_skid, settings.length, &mut jobs);
        }
        let idle = jobs.finish(settings.settled);
        settings.finish(idle);
        let beat = streams[0].bytes;
        let registers = settings::map(&core.signature, &streamed);
        Ok(Top { streams, registers, ..Top::new(m, core, beat) })
    }
}
