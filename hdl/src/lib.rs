//! Compiles psiray's expression trees to Verilog.
#![forbid(unsafe_code)]

pub mod deliver;
pub mod derivation;
mod design;
mod error;
pub mod estimate;
mod explore;
pub mod interface;
pub mod ipophp;
pub mod model;
mod names;
pub mod netlist;
pub mod optimise;
pub mod rtl;
pub mod schedule;
mod simulate;
mod software;
mod svg;
pub mod synthesis;
pub mod system;
pub mod tools;
pub mod units;
pub mod verify;

pub use design::{Circuit, Design};
pub use error::{Error, Result};
pub use estimate::{Device, Estimate};
pub use explore::{Exploration, Point};
pub use interface::{Dram, Interface, Lite, RamPorts, Stream};
pub use model::Data;
pub use schedule::{Axis, Overlap, Schedule};
pub use simulate::{Outcome, Simulation, Simulator};
pub use software::Language;
pub use synthesis::Area;

/// The manual's Rust snippets, as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../docs/hardware.md")]
    mod hardware {}

    #[doc = include_str!("../../docs/optimiser.md")]
    mod optimiser {}

    #[doc = include_str!("../../docs/forms.md")]
    mod forms {}

    #[doc = include_str!("../../docs/exploration.md")]
    mod exploration {}

    #[doc = include_str!("../../docs/ipophp.md")]
    mod ipophp {}

    #[doc = include_str!("../../docs/codesign.md")]
    mod codesign {}
}
