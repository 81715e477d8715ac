//! AXI4-Lite: the register block, and the interface that keeps every array behind it.

mod job;
mod map;
mod registers;

pub(crate) use job::Job;
pub use map::{Argument, Fault, RegisterMap, Window};
pub use registers::{Progress, Registers};

use super::{Top, flow::Flow};
use crate::{
    Error, Result,
    model::{Parameter, Signature, bytes_of},
    netlist::{Signal, bits_for},
    rtl::{Core, Feed},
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

fn greatest_bytes(array: &Parameter) -> usize {
    array.dims.iter().product::<usize>() * bytes_of(array.element)
}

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
        let size = |array: &Parameter| match greatest_bytes(array) {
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
        Ok(Feed { bits: 32, in_turn: vec![false; signature.inputs.len()] })
    }

    pub(super) fn wrap(core: &Core) -> Result<Top> {
        let (m, map) = (Top::builder(&core.signature, SUMMARY), Self::map(&core.signature)?);
        let registers = Registers::new(&m, &map);
        let mut job = Job::new(core, &registers, &[]);
        let (inputs, outputs) = map.windows.split_at(core.inputs.len());

        for (number, window) in inputs.iter().enumerate() {
            let name = &window.name;
            m.comment(&format!("Reads `{name}`, a word ahead."));
            let word = m.register(&format!("{name}_word"), 32);
            let valid = m.wire(&format!("{name}_word_valid"), 1);
            let flow = Flow::new(&format!("{name}_word"), word.get(), valid.get());
            let last = job.feed(flow).last;
            valid.set(job.pending_until(name, flow.moves() & last));
            let [_, next] = sweep(window, flow.moves(), last);
            word.set(registers.memory(number).read(next));
        }
        for (number, (window, words)) in (inputs.len()..).zip(outputs.iter().zip(job.results(4))) {
            m.comment(&format!("Writes `{}`.", window.name));
            let (moves, last) = (words.flow.moves(), words.walk.last);
            words.flow.ready.set(job.pending_until(&window.name, moves & last));
            let [address, _] = sweep(window, moves, last);
            registers.memory(number).write(moves, address, words.walk.masked(words.flow.data));
        }
        job.finish(registers);
        Ok(Top { registers: Some(map), ..Top::new(m, core, 4) })
    }
}
