//! Compiles psiray's expression trees to Verilog, C, Python and MATLAB.
//!
//! Start at [`Design`]. It takes a [`Schedule`] and an [`Interface`], and builds a [`Circuit`].
#![forbid(unsafe_code)]

mod area;
mod deliver;
pub mod derivation;
mod design;
mod error;
mod estimate;
mod explore;
mod interface;
pub mod ipophp;
mod model;
mod names;
mod netlist;
mod optimise;
mod rtl;
mod schedule;
mod simulate;
mod software;
mod svg;
mod synthesis;
pub mod system;
mod text;
pub mod tools;
mod units;
pub mod verify;

pub use area::Area;
pub use design::{Circuit, Design};
pub use error::{Error, Result};
pub use estimate::{Device, Estimate};
pub use explore::{Exploration, Point};
pub use interface::{Dram, Interface, Lite, RamPorts, Stream, Top};
pub use model::{Data, Length, Model, Parameter, Signature};
pub use netlist::Module;
pub use optimise::{Target, optimise_for};
pub use schedule::{Axis, NestShape, Overlap, Schedule};
pub use simulate::{Outcome, Simulation, Simulator};
pub use software::Language;
pub use synthesis::{clock_rate, synthesise};

/// The ports of a [`Top`], for drivers that are not generated.
pub mod ports {
    pub use crate::interface::{
        Argument, Fault, MasterPort, RamPort, RegisterMap, StreamPort, Window,
    };
}

/// What this crate's own tests reach into. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::{
        deliver::{files, testbench},
        estimate::tally,
        model::{
            Graph, Index, Node, NodeId, Primitive, Role, Rounding, Stage, Subnormals, Type,
            bytes_of, parts_of,
        },
        netlist::{Builder, Driver, Net, bits_for, low_bits},
        rtl::{Core, fifo},
        schedule::{Chunks, Route},
        units::Operation,
    };
}

/// The manual's Rust snippets, as doctests. They run simulators, so `scripts/test-hdl` asks for them.
#[cfg(doctest)]
#[cfg(with_tools)]
mod manual {
    #[doc = include_str!("../../docs/hardware.md")]
    mod hardware {}

    #[doc = include_str!("../../docs/codesign.md")]
    mod codesign {}

    #[doc = include_str!("../../docs/reference/circuits.md")]
    mod circuits {}

    #[doc = include_str!("../../docs/reference/interfaces.md")]
    mod interfaces {}

    #[doc = include_str!("../../docs/reference/software.md")]
    mod software {}

    #[doc = include_str!("../../docs/reference/ipophp.md")]
    mod ipophp {}

    #[doc = include_str!("../../docs/reference/systems.md")]
    mod systems {}
}
