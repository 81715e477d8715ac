//! The interface that keeps every array behind an AXI4-Lite port.

use super::{
    Top,
    control::{Job, RegisterMap, Registers, Window},
};
use crate::{
    Error, Result,
    model::{Parameter, Signature},
    netlist::{Signal, bits_for},
    rtl::{Core, Flow},
    schedule::Feed,
};

const SUMMARY: &str = "Every array is in RAM behind the AXI4-Lite port. Write the inputs, set bit 0 \
    at\naddress 0, wait for bit 1 there or for `interrupt`, and read the outputs.";

/// One AXI4-Lite port, behind which every array has a window of RAM: a peripheral for any
/// processor. The host writes the inputs, starts a job, waits and reads the outputs.
///
/// ```
/// use psiray_hdl::{Interface, Lite};
///
/// let interface = Interface::from(Lite);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lite;

/// The address of an array's word in this cycle and in the next. It returns to 0 after the `last`.
fn sweep<'m>(window: &Window, moves: Signal<'m>, last: Signal<'m>) -> [Signal<'m>; 2] {
    let (m, name) = (moves.builder(), &window.name);
    let word = m.register(&format!("{name}_address"), bits_for(window.words())).reset_to(0);
    let following = last.mux(m.bit(false), word.get() + 1);
    word.set_when(moves, following);
    [word.get(), moves.mux(following, word.get())]
}

impl Lite {
    /// The size of the largest array that it takes.
    pub const MOST_BYTES: usize = 64 << 10;

    /// Where a design's length and arrays lie: the inputs' windows come first.
    ///
    /// # Errors
    /// If an array is larger than [`MOST_BYTES`](Self::MOST_BYTES).
    pub fn map(signature: &Signature) -> Result<RegisterMap> {
        let size = |array: &Parameter| match array.greatest_bytes() {
            bytes @ ..=Self::MOST_BYTES => Ok(bytes as u32),
            bytes => Err(Error::Invalid(format!(
                "`{}` takes {bytes} bytes, but an array behind AXI4-Lite may take {} at most: \
                 use `Stream` or `Dram`",
                array.name,
                Self::MOST_BYTES
            ))),
        };
        let mut map = RegisterMap::with_length_of(signature);
        for array in &signature.inputs {
            map = map.input(&array.name, size(array)?);
        }
        for array in &signature.outputs {
            map = map.output(&array.name, size(array)?);
        }
        Ok(map)
    }

    pub(super) fn feed(signature: &Signature) -> Result<Feed> {
        Self::map(signature)?;
        Ok(Feed::side_by_side(signature, 32))
    }

    pub(super) fn wrap(core: &Core) -> Result<Top> {
        Self::wrap_wired(core, &vec![false; core.inputs.len() + core.outputs.len()])
    }

    /// Each array that is `wired`, of the inputs and then the outputs, has no window and is left
    /// out of the signature. Its words move during a job through ports such as `in0_data`,
    /// `in0_valid` and `in0_ready`, which are numbered like the core's.
    pub(crate) fn wrap_wired(core: &Core, wired: &[bool]) -> Result<Top> {
        let (mut signature, mut is_wired) = (core.signature.clone(), wired.iter());
        signature.inputs.retain(|_| is_wired.next() == Some(&false));
        signature.outputs.retain(|_| is_wired.next() == Some(&false));
        let (m, map) = (Top::builder(&core.signature, SUMMARY), Self::map(&signature)?);
        let registers = Registers::new(&m, &map);
        let mut job = Job::new(core, &registers, &[]);
        let window_of = |array: &Parameter| {
            map.windows.iter().enumerate().find(|(_, window)| window.name == array.name)
        };

        for (position, array) in core.signature.inputs.iter().enumerate() {
            let (name, port) = (&array.name, |port: &str| format!("in{position}_{port}"));
            let (word, valid) = (format!("{name}_word"), format!("{name}_word_valid"));
            let Some((number, window)) = window_of(array) else {
                m.comment(&format!("Takes one job's words of `{name}`."));
                let valid = m.wire(&valid, 1);
                let flow = Flow::new(&word, m.input(&port("data"), 32), valid.get());
                let last = job.feed(flow).last;
                let pending = job.pending_until(name, flow.moves() & last);
                valid.set(m.input(&port("valid"), 1) & pending);
                m.output(&port("ready"), flow.ready.get() & pending);
                continue;
            };
            m.comment(&format!("Reads `{name}`, a word ahead."));
            let (stored, valid) = (m.register(&word, 32), m.wire(&valid, 1));
            let flow = Flow::new(&word, stored.get(), valid.get());
            let last = job.feed(flow).last;
            valid.set(job.pending_until(name, flow.moves() & last));
            let [_, next] = sweep(window, flow.moves(), last);
            stored.set(registers.memory(number).read(next));
        }
        for ((position, array), words) in
            core.signature.outputs.iter().enumerate().zip(job.results(4))
        {
            m.comment(&format!("Writes `{}`.", array.name));
            let (port, flow) = (|port: &str| format!("out{position}_{port}"), words.flow);
            let (data, moves, last) = (words.walk.masked(flow.data), flow.moves(), words.walk.last);
            let pending = job.pending_until(&array.name, moves & last);
            if let Some((number, window)) = window_of(array) {
                flow.ready.set(pending);
                let [address, _] = sweep(window, moves, last);
                registers.memory(number).write(moves, address, data);
            } else {
                m.output(&port("data"), data);
                m.output(&port("valid"), flow.valid & pending);
                flow.ready.set(m.input(&port("ready"), 1) & pending);
            }
        }
        job.finish(registers);
        Ok(Top { signature, registers: Some(map), ..Top::new(m, core, 4) })
    }
}
