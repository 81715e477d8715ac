//! A finished circuit, and what its users need to know about its ports.

use std::sync::Arc;

use super::RegisterMap;
use crate::{
    model::{Parameter, Signature},
    names::Scope,
    netlist::{Builder, Module},
    rtl::Core,
};

/// A core with its buses. Testbenches, drivers and pages are generated from it.
#[derive(Clone, Debug)]
pub struct Top {
    /// The circuit. It has the design's name, with a number after it if that is reserved.
    pub module: Arc<Module>,
    /// What it takes and gives.
    pub signature: Signature,
    /// Its AXI4-Stream ports, the inputs first.
    pub streams: Vec<StreamPort>,
    /// Its RAM ports, the inputs first. If there are any, it also has `run` and `done`, and with a
    /// run-time length `length` and `refused`.
    pub rams: Vec<RamPort>,
    /// Its AXI4 masters, the inputs first. Each array's address is the argument of its name.
    pub masters: Vec<MasterPort>,
    /// What lies behind its AXI4-Lite port, if it has one. A run-time length is the first argument.
    pub registers: Option<RegisterMap>,
    /// More cycles than a job at the greatest length takes when nothing stalls it.
    pub cycle_limit: u64,
}

/// An AXI4-Stream port, which carries one packet for each job.
///
/// Each array starts on a new beat, and the packet ends with the last array's last byte. A result
/// is one byte short if an input packet of its job had the wrong length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamPort {
    /// What comes before `_tdata`, `_tkeep`, `_tlast`, `_tvalid` and `_tready`.
    pub prefix: String,
    /// Whether it carries a result.
    pub is_output: bool,
    /// The bytes of a beat.
    pub bytes: usize,
    /// The arrays in a packet, as positions among the inputs or the outputs. A result has a stream
    /// to itself.
    pub arrays: Vec<usize>,
}

/// The port to a synchronous RAM that holds one array, row-major from address 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RamPort {
    /// What comes before `_address`, `_enable` and `_data`.
    pub prefix: String,
    /// Whether the circuit writes it.
    pub is_output: bool,
    /// The array's position among the inputs or the outputs.
    pub array: usize,
    /// The bytes of a word.
    pub bytes: usize,
    /// The words at the greatest length.
    pub words: usize,
}

/// An AXI4 master that reads one input or writes one output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MasterPort {
    /// What comes before `_araddr`, `_awaddr` and the rest.
    pub prefix: String,
    /// Whether it has the write channels. Otherwise it has the read channels.
    pub is_output: bool,
    /// The array's position among the inputs or the outputs.
    pub array: usize,
    /// The bytes of a beat, of which the array's address is a multiple.
    pub bytes: usize,
    /// The beats of a whole burst, a power of two.
    pub burst: usize,
    /// The cycles from a request to its answer that it hides.
    pub latency: usize,
}

impl Top {
    /// Starts the top module of a design.
    pub(super) fn builder(signature: &Signature, summary: &str) -> Builder {
        Builder::new(&signature.name, summary)
    }

    /// A circuit with no ports described yet. Its cycle limit lets every array move by itself, a
    /// word of `word_bytes` in each cycle.
    pub(super) fn new(m: Builder, core: &Core, word_bytes: usize) -> Self {
        let signature = core.signature.clone();
        let arrays = signature.inputs.iter().chain(&signature.outputs);
        let words: usize = arrays.map(|array| array.greatest_bytes() / word_bytes + 1).sum();
        let cycle_limit = core.cycle_limit + words as u64 + 1000;
        Self::of(m, signature, cycle_limit)
    }

    /// The same for a circuit that has no [`Core`].
    pub(crate) fn of(m: Builder, signature: Signature, cycle_limit: u64) -> Self {
        // Verilator cannot build a top module that has the name of one of its ports.
        let (mut module, mut names) = (m.finish(), Scope::verilog());
        for port in module.ports.iter().map(|port| &*port.name).chain(["aclk", "aresetn"]) {
            names.claim(port);
        }
        Arc::make_mut(&mut module).name = names.claim(&signature.name);
        Self {
            module,
            signature,
            streams: Vec::new(),
            rams: Vec::new(),
            masters: Vec::new(),
            registers: None,
            cycle_limit,
        }
    }

    /// The inputs or the outputs.
    pub fn arrays(&self, is_output: bool) -> &[Parameter] {
        if is_output { &self.signature.outputs } else { &self.signature.inputs }
    }

    /// Where each array of a stream's packet starts, in bytes, and then where the packet ends.
    pub fn packet_layout(&self, stream: &StreamPort, length: usize) -> Vec<usize> {
        let mut end = 0usize;
        let mut layout = Vec::new();
        for &array in &stream.arrays {
            let start = end.next_multiple_of(stream.bytes);
            layout.push(start);
            end = start + self.arrays(stream.is_output)[array].bytes_at(length);
        }
        layout.push(end);
        layout
    }
}
