//! The channel between two circuits.

use std::sync::Arc;

use crate::{
    netlist::{Builder, Module},
    rtl::fifo,
};

/// The module that carries a channel between two accelerators, and the UART's bytes. It holds
/// `depth` words at least, which enter at `in_data` and leave at `out_data`, each under a `_valid`
/// and a `_ready`.
pub fn hardware_channel(width: u32, depth: usize) -> Arc<Module> {
    let m = Builder::new("channel", "Passes words on, first in and first out.");
    let (data, offered) = (m.input("in_data", width), m.input("in_valid", 1));
    let enters = m.wire("enters", 1);
    let queue = fifo("words", depth, [enters.get(); 2], data, m.input("out_ready", 1));
    enters.set(offered & queue.has_room);
    m.output("in_ready", queue.has_room);
    m.output("out_data", queue.data);
    m.output("out_valid", queue.valid);
    m.finish()
}
