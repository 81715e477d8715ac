//! Plain ports to a synchronous RAM for each array.

use super::{
    RamPort, Top,
    gearbox::{to_chunks, to_words},
    walk::{Pieces, RunLength, Size, Walk},
};
use crate::{
    Error, Result,
    model::{Length, Parameter, Signature, bytes_of},
    netlist::{Register, Signal, bits_for},
    rtl::{Core, Flow},
    schedule::Feed,
};

const SUMMARY: &str = "Each array is in a synchronous RAM outside, row-major from address 0. A RAM \
    that is\nread gives its word on the cycle after `enable`, and holds it while `enable` is 0.\n\
    `run` starts a job unless one is under way. `done` is 1 from its end until the next starts.";

/// An address, an enable and a data port for each array, which lives in a RAM outside the circuit.
/// `run` starts a job, and `done` tells its end.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::{Design, RamPorts};
///
/// let x = Array::from_fn([64], |[i]| i as i16);
/// let design = Design::new("mirror").input("x", &x).output("y", x.rev());
/// let top = design.interface(RamPorts::elements_per_word(4)).build()?.top.module;
/// assert_eq!([top.port_width("x_address"), top.port_width("x_data")], [Some(4), Some(64)]);
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RamPorts {
    elements: usize,
}

impl Default for RamPorts {
    fn default() -> Self {
        Self::elements_per_word(1)
    }
}

/// The stages of a job.
struct Control<'m> {
    /// 1 for a cycle before the first word is read.
    start: Signal<'m>,
    length: Option<RunLength<'m>>,
}

/// Adds `run`, `done` and the length's ports. A job ends once it has started and is `quiet`.
fn control<'m>(quiet: Signal<'m>, length: Option<&Length>) -> Control<'m> {
    let m = quiet.builder();
    m.comment("A job lasts until every word has been read, used and written.");
    let [busy, moving, done] = ["busy", "moving", "ended"].map(|n| m.flag(n));
    let accepted = (m.input("run", 1) & !busy.get()).named("accepted");
    let drained = (moving.get() & quiet).named("drained");
    let (control, end) = if let Some(Length { least, greatest, .. }) = length {
        let given = m.input("length", bits_for(greatest + 1));
        let in_range = (given.at_least(*least) & given.below(greatest + 1)).named("in_range");
        let value = m.register("job_length", given.width()).reset_to(*greatest as u128);
        value.set_when(accepted & in_range, given);
        let refused = m.flag("out_of_range");
        refused.set_when(accepted, !in_range);
        m.output("refused", refused.get());
        let start = (accepted & in_range).delay_cleared(1 + RunLength::DELAY).named("start");
        let length = Some(RunLength { value: value.get(), reload: start });
        let end = drained.delay_cleared(Core::SETTLING) | busy.get() & refused.get();
        (Control { start, length }, end)
    } else {
        (Control { start: accepted, length: None }, drained)
    };
    moving.set_when(control.start | drained, control.start);
    busy.set_when(accepted | end, accepted);
    done.set_when(accepted | end, end);
    m.output("done", done.get());
    control
}

/// Adds a port's address and enable, and keeps `pending` at 1 while it has words left to move.
fn sweep<'m>(
    port: &RamPort,
    walk: Walk<'m>,
    enable: Signal<'m>,
    start: Signal<'m>,
    pending: Register<'m>,
) {
    let (m, name) = (enable.builder(), &port.prefix);
    let address = m.register(&format!("{name}_word"), bits_for(port.words)).reset_to(0);
    address.count(enable, walk.last);
    pending.set_when(start | enable & walk.last, start);
    m.output(&format!("{name}_address"), address.get());
    m.output(&format!("{name}_enable"), enable);
}

impl RamPorts {
    /// RAMs whose words hold `count` elements each, the first in the lowest bits.
    pub fn elements_per_word(count: usize) -> Self {
        Self { elements: count }
    }

    pub(super) fn feed(self, signature: &Signature) -> Result<Feed> {
        if !(1..=1024).contains(&self.elements) {
            let count = self.elements;
            return Err(Error::Invalid(format!("a word holds 1 to 1024 elements, not {count}")));
        }
        let widest = signature.inputs.iter().map(|input| bytes_of(input.element)).max();
        let bits = (8 * self.elements * widest.unwrap_or(1)) as u32;
        Ok(Feed { elements: Some(self.elements), ..Feed::side_by_side(signature, bits) })
    }

    fn port(self, parameter: &Parameter, array: usize, is_output: bool) -> RamPort {
        let words = parameter.size().div_ceil(self.elements);
        let bytes = self.elements * bytes_of(parameter.element);
        RamPort { prefix: parameter.name.clone(), is_output, array, bytes, words }
    }

    pub(super) fn wrap(self, core: &Core) -> Top {
        let signature = &core.signature;
        let m = Top::builder(signature, SUMMARY);
        let quiet = m.wire("quiet", 1);
        let Control { start, length } = control(quiet.get(), signature.length.as_ref());
        let pending = |name: &str| m.flag(&format!("{name}_pending"));
        let (mut rams, mut at_work, mut inputs) = (Vec::new(), Vec::new(), Vec::new());

        for (number, array) in signature.inputs.iter().enumerate() {
            let (port, name) = (self.port(array, number, false), &array.name);
            m.comment(&format!("Reads `{name}`. The RAM's own register holds a word that waits."));
            let (size, words) = (Size::of(&m, array, length), Pieces::words(port.bytes));
            let (pending, valid) = (pending(name), m.flag(&format!("{name}_read")));
            let data = m.input(&format!("{name}_data"), 8 * port.bytes as u32);
            let flow = Flow::new(&format!("{name}_word"), data, valid.get());
            let free = !flow.valid | flow.ready.get();
            valid.set_when(free, pending.get());
            let enable = pending.get() & free;
            let asked = Walk::new(&format!("{name}_words"), size, words, enable);
            sweep(&port, asked, enable, start, pending);
            let (chunks, _) = to_chunks(core, number, flow, length, "arrival");
            at_work.push(pending.get() | flow.valid | !chunks.empty);
            inputs.push(chunks.flow);
            rams.push(port);
        }
        let outputs = core.place(&m, &inputs, length.map(|length| length.value));
        for (number, (array, flow)) in signature.outputs.iter().zip(outputs).enumerate() {
            let (port, name) = (self.port(array, number, true), &array.name);
            m.comment(&format!("Writes `{name}`."));
            let words = to_words(core, number, flow, length, "result", port.bytes);
            let pending = pending(name);
            words.flow.ready.set(pending.get());
            sweep(&port, words.walk, words.flow.moves(), start, pending);
            m.output(&format!("{name}_data"), words.walk.masked(words.flow.data));
            at_work.push(pending.get());
            rams.push(port);
        }
        quiet.set(!m.any(at_work));
        let narrowest = rams.iter().map(|port| port.bytes).min().unwrap_or(1);
        Top { rams, ..Top::new(m, core, narrowest) }
    }
}
