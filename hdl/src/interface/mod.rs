//! The buses around a design's core.

mod control;
mod dram;
mod gearbox;
mod lite;
mod ram;
mod stream;
mod top;
mod walk;

pub use control::{Argument, Fault, Progress, RegisterMap, Registers, Window};
pub use dram::Dram;
pub use lite::Lite;
pub use ram::RamPorts;
pub use stream::Stream;
pub use top::{MasterPort, RamPort, StreamPort, Top};

use crate::{Result, model::Signature, rtl::Core, schedule::Feed};

/// How arrays reach a circuit and leave it. The default is [`RamPorts`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interface {
    /// A RAM outside the circuit for each array.
    RamPorts(RamPorts),
    /// AXI4-Stream.
    Stream(Stream),
    /// Every array behind an AXI4-Lite port.
    Lite(Lite),
    /// An AXI4 master for each array, with AXI4-Lite control.
    Dram(Dram),
}

impl Default for Interface {
    fn default() -> Self {
        RamPorts::default().into()
    }
}

impl From<RamPorts> for Interface {
    fn from(ports: RamPorts) -> Self {
        Self::RamPorts(ports)
    }
}

impl From<Stream> for Interface {
    fn from(stream: Stream) -> Self {
        Self::Stream(stream)
    }
}

impl From<Lite> for Interface {
    fn from(lite: Lite) -> Self {
        Self::Lite(lite)
    }
}

impl From<Dram> for Interface {
    fn from(dram: Dram) -> Self {
        Self::Dram(dram)
    }
}

impl Interface {
    /// What it can deliver to a design.
    ///
    /// # Errors
    /// If its settings are out of range, or do not suit the design.
    pub(crate) fn feed(&self, signature: &Signature) -> Result<Feed> {
        match self {
            Self::RamPorts(ports) => ports.feed(signature),
            Self::Stream(stream) => stream.feed(signature),
            Self::Lite(_) => Lite::feed(signature),
            Self::Dram(dram) => dram.feed(signature),
        }
    }

    /// The whole circuit, around a core that was scheduled for its [`feed`](Self::feed).
    ///
    /// # Errors
    /// As for [`feed`](Self::feed).
    #[doc(hidden)]
    pub fn wrap(&self, core: &Core) -> Result<Top> {
        self.feed(&core.signature)?;
        match self {
            Self::RamPorts(ports) => Ok(ports.wrap(core)),
            Self::Stream(stream) => stream.wrap(core),
            Self::Lite(_) => Lite::wrap(core),
            Self::Dram(dram) => Ok(dram.wrap(core)),
        }
    }
}
