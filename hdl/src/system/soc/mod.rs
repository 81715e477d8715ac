//! Everything around the processor: RAM, devices, accelerators and the channels between them.

mod bus;
mod channel;
mod devices;

use std::{collections::HashMap, sync::Arc};

use bus::Interconnect;
pub use channel::hardware_channel;
pub(super) use devices::REGISTERS;

use super::network::{Kernel, Place, Placement, Queue, System};
use crate::{
    Area, Circuit, Error, Lite, Result,
    estimate::area_of,
    interface::Top,
    names::plain,
    netlist::{Builder, Module},
};

/// The address of the [`REGISTERS`]. RAM starts at 0, and the accelerators lie above.
pub(super) const DEVICES: u32 = 0x4000_0000;
const ACCELERATOR_SPAN: u32 = 1 << 20;
/// PicoRV32 as `system.v` configures it, by Yosys 0.69.
const PROCESSOR: Area = Area { luts: 1910, flip_flops: 886, dsps: 4, block_rams: 0.0 };
/// The file that fills the RAM.
pub(super) const IMAGE: &str = "firmware.hex";

/// An action as a peripheral.
pub(super) struct Accelerator<'a> {
    pub kernel: &'a Kernel,
    /// Its signature lacks the arrays that are wired.
    pub top: Top,
    pub base: u32,
}

impl<'a> Accelerator<'a> {
    /// The one at this position of the address map. `wired` tells, for each input and then each
    /// output, whether it has a port of its own in place of a window.
    pub fn new(
        kernel: &'a Kernel,
        circuit: &Circuit,
        number: usize,
        wired: &[bool],
    ) -> Result<Self> {
        let top = Lite::wrap_wired(&circuit.core, wired)?;
        if top.registers.iter().any(|map| map.address_bits() > ACCELERATOR_SPAN.ilog2()) {
            let what =
                format!("`{}` as a peripheral, since its arrays exceed 1 MiB", kernel.name());
            return Err(Error::unsupported(what, "split it into several tasks"));
        }
        Ok(Self { kernel, top, base: DEVICES + (number as u32 + 1) * ACCELERATOR_SPAN })
    }

    pub fn all(system: &'a System, placement: &Placement) -> Result<Vec<Self>> {
        let build = |(number, kernel): (usize, &'a Kernel)| {
            Self::new(kernel, &kernel.circuit()?, number, &placement.wiring(kernel))
        };
        system.accelerated(&placement.hardware).into_iter().enumerate().map(build).collect()
    }

    /// The channel of each array, and what comes before the names of its port if it is wired.
    fn ports(&self) -> impl Iterator<Item = (Place, String)> {
        let inputs = (0..self.kernel.inputs.len()).map(|number| format!("in{number}"));
        let outputs = (0..self.kernel.outputs.len()).map(|number| format!("out{number}"));
        self.kernel.places().zip(inputs.chain(outputs))
    }
}

/// A channel between two accelerators.
pub(super) fn wired_channel(queue: &Queue) -> Arc<Module> {
    hardware_channel(32, wired_words(queue))
}

pub(super) fn wired_words(queue: &Queue) -> usize {
    queue.settings.capacity * queue.bytes().div_ceil(4)
}

/// The area of a system with every task in software.
pub(super) fn base_area(system: &System) -> Area {
    PROCESSOR + area_of(&fabric(system, &Placement::software(system), &[]))
}

/// The system without its processor, whose bus is the ports `cpu_*`.
pub(super) fn fabric(
    system: &System,
    placement: &Placement,
    accelerators: &[Accelerator<'_>],
) -> Arc<Module> {
    let summary = "The RAM, the timer, the UART and the accelerators, on the processor's bus.";
    let m = Builder::new(&format!("{}_fabric", system.name), summary);
    let mut bus = Interconnect::new(&m);
    bus.attach("ram", &devices::ram(system.ram_bytes, IMAGE), 0, Vec::new());
    let pins = [("bit_cycles", 16), ("uart_rx", 1)];
    let pins = pins.map(|(name, width)| (name.to_owned(), m.input(name, width)));
    let devices = bus.attach("devices", &devices::devices(), DEVICES, pins.into());
    ["uart_tx", "listening"].iter().for_each(|name| m.output(name, devices.port(name)));
    let drain = devices.port("drain");

    let mut channels = HashMap::new();
    for (number, queue) in system.queues.iter().enumerate().filter(|&(n, _)| placement.wired[n]) {
        let name = format!("{}_channel", plain(&queue.name));
        m.comment(&format!("{name} joins two accelerators."));
        let ports = [("in_data", 32), ("in_valid", 1), ("out_ready", 1)];
        let wires = ports.map(|(port, width)| m.wire(&format!("{name}_{port}"), width));
        let [data, valid, ready] = wires.map(|wire| wire.get());
        let inputs = [("in_data", data), ("in_valid", valid), ("out_ready", ready | drain)];
        channels.insert(number, (m.instance(&name, &wired_channel(queue), &inputs), wires));
    }

    let mut interrupt = m.bit(false);
    for accelerator in accelerators {
        let wired = accelerator.ports().filter_map(|(place, prefix)| match place {
            Place::Queue(queue) => Some((channels.get(&queue)?, prefix)),
            Place::Array(_) => None,
        });
        let (received, sent): (Vec<_>, Vec<_>) = wired.partition(|(_, at)| at.starts_with("in"));
        let mut inputs = Vec::new();
        for ((channel, _), prefix) in &received {
            inputs.push((format!("{prefix}_data"), channel.port("out_data")));
            inputs.push((format!("{prefix}_valid"), channel.port("out_valid")));
        }
        for ((channel, _), prefix) in &sent {
            inputs.push((format!("{prefix}_ready"), channel.port("in_ready")));
        }
        let Accelerator { kernel, top, base } = accelerator;
        let placed = bus.attach(kernel.name(), &top.module, *base, inputs);
        for ((_, [.., ready]), prefix) in &received {
            ready.set(placed.port(&format!("{prefix}_ready")));
        }
        for ((_, [data, valid, _]), prefix) in &sent {
            data.set(placed.port(&format!("{prefix}_data")));
            valid.set(placed.port(&format!("{prefix}_valid")));
        }
        interrupt = interrupt | placed.port("interrupt");
    }
    m.output("interrupt", interrupt);
    bus.finish();
    m.finish()
}
