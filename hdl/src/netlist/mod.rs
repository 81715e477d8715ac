//! Circuits as plain data, a builder for them, and their Verilog-2005.
//!
//! Every net has a width, and every operation says how it reads a sign, so nothing is left to
//! Verilog's rules for mixed expressions. There is one clock, `aclk`, and one synchronous reset,
//! `aresetn`; a module has those ports if it needs them.
//!
//! ```
//! use psiray_hdl::internals::Builder;
//!
//! let m = Builder::new("counter", "Counts the cycles in which `step` is high.");
//! let count = m.register("count", 8).reset_to(0);
//! count.set_when(m.input("step", 1), count.get() + 1);
//! m.output("total", count.get());
//! assert!(m.finish().verilog().contains("count <= count + 8'd1;"));
//! ```

mod builder;
mod paths;
mod signal;
mod verilog;

use std::sync::Arc;

pub use builder::{Builder, Instanced, Ram, Register, Wire};
pub use signal::{Operand, Signal};

/// The bits that hold every number below `count`; at least one.
pub fn bits_for(count: usize) -> u32 {
    count.max(2).next_power_of_two().ilog2()
}

/// The low `width` bits of `value`.
pub fn low_bits(value: u128, width: u32) -> u128 {
    value & !u128::MAX.unbounded_shl(width)
}

/// A position in [`Module::nets`].
pub type NetId = usize;

/// A circuit with ports.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module {
    /// An identifier.
    pub name: String,
    /// What it does, printed above it.
    pub(crate) summary: String,
    /// The ports, without the clock and the reset.
    #[doc(hidden)]
    pub ports: Vec<Port>,
    /// Each depends only on earlier ones, except through a register or a [`Driver::Forward`].
    #[doc(hidden)]
    pub nets: Vec<Net>,
    /// The memories.
    #[doc(hidden)]
    pub memories: Vec<Memory>,
    /// The modules inside this one.
    #[doc(hidden)]
    pub instances: Vec<Instance>,
    /// Remarks, each printed before the net at its position.
    pub(crate) comments: Vec<(NetId, String)>,
}

/// A port of a [`Module`].
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// An identifier that is no keyword.
    pub name: String,
    /// Whether the module drives it.
    pub is_output: bool,
    /// What it carries.
    pub net: NetId,
}

/// A vector of bits.
#[derive(Clone, Debug, PartialEq)]
pub struct Net {
    /// At least 1.
    pub width: u32,
    /// What to call it, as far as the name is free.
    pub name: Option<String>,
    /// Where its value comes from.
    pub driver: Driver,
}

/// Where a net's value comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Driver {
    /// An input port, or an output of an instance.
    Outside,
    /// A number, with zeros above its 128 bits.
    Constant(u128),
    /// Another net, which may come later.
    Forward(Option<NetId>),
    /// Every bit inverted.
    Not(NetId),
    /// Whether some bit is set.
    Any(NetId),
    /// Whether every bit is set.
    All(NetId),
    /// An operation on two nets.
    Binary(Binary, NetId, NetId),
    /// The second net if the first is 1, else the third.
    Mux(NetId, NetId, NetId),
    /// Bits of a net, from this one up.
    Slice(NetId, u32),
    /// Nets side by side, the first in the lowest bits.
    Join(Vec<NetId>),
    /// Copies of one bit.
    Repeat(NetId),
    /// The word of a memory at an address, with no delay.
    Read(usize, NetId),
    /// A flip-flop for each bit.
    Register {
        /// The value after the clock edge.
        next: Option<NetId>,
        /// If there is one, the register holds its value while this is 0.
        enable: Option<NetId>,
        /// The value after a reset, if it has one.
        reset: Option<u128>,
    },
}

/// An operation on two nets. They have one width, except in a product or a shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Equal,
    Less { signed: bool },
    Mul { signed: bool },
    ShiftLeft,
    ShiftRight { signed: bool },
}

/// A RAM or a ROM. Its reads are nets.
#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    /// What to call it, as far as the name is free.
    pub name: String,
    /// The bits of a word.
    pub width: u32,
    /// The number of words.
    pub depth: usize,
    /// The first words at power-up.
    pub contents: Vec<u128>,
    /// A file of hexadecimal words that it holds at power-up.
    pub image: Option<String>,
    /// The write ports.
    pub writes: Vec<Write>,
    /// Whether nothing uses a word that is read on the clock edge that writes it, so that
    /// synthesis need not add logic for the case.
    pub ignores_collisions: bool,
    /// Whether it must be block RAM. If not, synthesis chooses.
    pub is_block_ram: bool,
}

/// A write port of a [`Memory`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Write {
    /// Whether to write on this clock edge.
    pub enable: NetId,
    /// Where.
    pub address: NetId,
    /// What.
    pub data: NetId,
    /// The lowest bit that it writes. `data` may be narrower than a word.
    pub low: u32,
}

/// A use of one module in another.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// What to call it, as far as the name is free.
    pub name: String,
    /// What it is.
    pub module: Arc<Module>,
    /// The net on each of the module's ports.
    pub connections: Vec<NetId>,
}

impl Driver {
    /// The nets that it reads.
    pub fn operands(&self) -> Vec<NetId> {
        match *self {
            Self::Outside | Self::Constant(_) => Vec::new(),
            Self::Forward(net) => net.into_iter().collect(),
            Self::Not(a) | Self::Any(a) | Self::All(a) | Self::Repeat(a) => vec![a],
            Self::Slice(a, _) | Self::Read(_, a) => vec![a],
            Self::Binary(_, a, b) => vec![a, b],
            Self::Mux(condition, yes, no) => vec![condition, yes, no],
            Self::Join(ref parts) => parts.clone(),
            Self::Register { next, enable, .. } => next.into_iter().chain(enable).collect(),
        }
    }
}

/// The parts of a module that can affect its outputs.
#[derive(Clone, Debug)]
pub struct Liveness {
    /// For each net, how many live parts read it.
    pub readers: Vec<usize>,
    /// For each memory, whether it is read.
    pub memories: Vec<bool>,
    /// For each instance, whether an output of it is read.
    pub instances: Vec<bool>,
}

impl Instance {
    /// The nets on its outputs, or on its inputs.
    pub(crate) fn nets(&self, outputs: bool) -> impl Iterator<Item = NetId> {
        let ports = self.module.ports.iter().zip(&self.connections);
        ports.filter(move |(port, _)| port.is_output == outputs).map(|(_, &net)| net)
    }
}

impl Module {
    /// The width of the port of this name, if there is one.
    pub fn port_width(&self, name: &str) -> Option<u32> {
        self.ports.iter().find(|port| port.name == name).map(|port| self.nets[port.net].width)
    }

    /// What the outputs depend on. Nothing else is printed.
    pub(crate) fn liveness(&self) -> Liveness {
        let mut live = Liveness {
            readers: vec![0; self.nets.len()],
            memories: vec![false; self.memories.len()],
            instances: vec![false; self.instances.len()],
        };
        let mut instance_of = vec![None; self.nets.len()];
        for (number, instance) in self.instances.iter().enumerate() {
            instance.nets(true).for_each(|net| instance_of[net] = Some(number));
        }
        let mut pending: Vec<NetId> =
            self.ports.iter().filter(|port| port.is_output).map(|port| port.net).collect();
        while let Some(net) = pending.pop() {
            live.readers[net] += 1;
            if live.readers[net] > 1 {
                continue;
            }
            pending.extend(self.nets[net].driver.operands());
            if let Driver::Read(memory, _) = self.nets[net].driver
                && !std::mem::replace(&mut live.memories[memory], true)
            {
                let writes = self.memories[memory].writes.iter();
                pending.extend(writes.flat_map(|write| [write.enable, write.address, write.data]));
            }
            if let Some(instance) = instance_of[net]
                && !std::mem::replace(&mut live.instances[instance], true)
            {
                pending.extend(self.instances[instance].nets(false));
            }
        }
        live
    }
}
