//! AXI4 masters that fetch the inputs from memory and store the outputs there.

mod bursts;
mod engines;

use bursts::Transfer;

use super::{Fault, MasterPort, RegisterMap, Registers, Top, control::Job};
use crate::{
    Error, Result,
    model::{Parameter, Signature, bytes_of},
    rtl::Core,
    schedule::Feed,
};

const SUMMARY: &str = "Each array is in memory, and has an AXI4 master of its own. Write their \
    addresses to the\nAXI4-Lite port, set bit 0 at address 0, and wait for bit 1 there or for \
    `interrupt`.";

/// The most beats, and the most bytes, of an AXI4 burst.
const LONGEST_BURST: [usize; 2] = [256, 4096];

/// An AXI4 master for each array, which lives in memory, and an AXI4-Lite port for their addresses
/// and for control. Each master moves a beat in every cycle, a tile to a burst.
///
/// ```
/// use psiray_hdl::{Dram, Interface};
///
/// let interface = Interface::from(Dram::bits(128).tile(256).latency(100).address_bits(64));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dram {
    bits: u32,
    tile: usize,
    latency: usize,
    address_bits: u32,
}

impl Dram {
    /// Masters with data of this width: a power of two from 32 to 1024.
    pub fn bits(bits: u32) -> Self {
        Self { bits, tile: 64, latency: 40, address_bits: 32 }
    }

    /// The elements in a burst: a power of two, 64 by default. A burst has one beat at least, and
    /// a tile of more than 256 beats or 4 KiB takes several.
    #[must_use]
    pub fn tile(self, elements: usize) -> Self {
        Self { tile: elements, ..self }
    }

    /// The cycles from a request to its answer that the buffers hide: 40 by default, and from 1 to
    /// 1000. The testbench's memory takes this long.
    #[must_use]
    pub fn latency(self, cycles: usize) -> Self {
        Self { latency: cycles, ..self }
    }

    /// The width of an address: 32 by default, and up to 64.
    #[must_use]
    pub fn address_bits(self, bits: u32) -> Self {
        Self { address_bits: bits, ..self }
    }

    pub(super) fn feed(self, signature: &Signature) -> Result<Feed> {
        let Self { bits, tile, latency, address_bits } = self;
        let problem = if !bits.is_power_of_two() || !(32..=1024).contains(&bits) {
            format!("an AXI4 master has a power of two of bits from 32 to 1024, not {bits}")
        } else if !tile.is_power_of_two() {
            format!("a burst's tile is a power of two of elements, not {tile}")
        } else if !(1..=1000).contains(&latency) {
            format!("the memory's latency is from 1 to 1000 cycles, not {latency}")
        } else if !(32..=64).contains(&address_bits) {
            format!("an address has from 32 to 64 bits, not {address_bits}")
        } else {
            return Ok(Feed::side_by_side(signature, bits));
        };
        Err(Error::Invalid(problem))
    }

    fn port(self, parameter: &Parameter, array: usize, is_output: bool) -> MasterPort {
        let ([most_beats, most_bytes], bytes) = (LONGEST_BURST, self.bits as usize / 8);
        let tile_bytes = self.tile.saturating_mul(bytes_of(parameter.element)).min(most_bytes);
        let burst = (tile_bytes / bytes).clamp(1, most_beats);
        let prefix = format!("m_axi_{}", parameter.name);
        MasterPort { prefix, is_output, array, bytes, burst, latency: self.latency }
    }

    pub(super) fn wrap(self, core: &Core) -> Top {
        let (signature, bytes) = (&core.signature, self.bits as usize / 8);
        let arrays: Vec<_> = signature.inputs.iter().chain(&signature.outputs).collect();
        let ports_of = |arrays: &[Parameter], is_output| -> Vec<_> {
            (0..).zip(arrays).map(|(number, array)| self.port(array, number, is_output)).collect()
        };
        let masters =
            [ports_of(&signature.inputs, false), ports_of(&signature.outputs, true)].concat();
        let map = arrays.iter().fold(RegisterMap::with_length_of(signature), |map, array| {
            map.argument(&array.name, self.address_bits)
        });

        let m = Top::builder(signature, SUMMARY);
        let registers = Registers::new(&m, &map);
        let numbers = map.arguments.len() - arrays.len()..map.arguments.len();
        let addresses: Vec<_> = numbers.map(|number| registers.argument(number)).collect();
        let misaligned =
            m.any(addresses.iter().map(|address| address.bits(0..bytes.ilog2()).any()));
        let mut job = Job::new(core, &registers, &[(Fault::Alignment, misaligned)]);
        let transfers: Vec<_> = (0..arrays.len())
            .map(|n| Transfer::new(&job, arrays[n], &masters[n], addresses[n]))
            .collect();
        let (inputs, outputs) = transfers.split_at(signature.inputs.len());
        for transfer in inputs {
            transfer.fetch(&mut job);
        }
        for (transfer, beats) in outputs.iter().zip(job.results(bytes)) {
            transfer.store(&mut job, beats);
        }
        job.finish(registers);

        let top = Top::new(m, core, bytes);
        let cycle_limit = top.cycle_limit + 2 * (self.latency + LONGEST_BURST[0]) as u64;
        Top { registers: Some(map), masters, cycle_limit, ..top }
    }
}
