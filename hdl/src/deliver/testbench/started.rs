//! The models for a design that is started through its registers: a driver, and memory.

use std::fmt::Display;

use super::bench::Bench;
use crate::{
    deliver::places::{Place, placed},
    interface::{MasterPort, RegisterMap},
};

/// Where arrays lie in memory, near enough.
const MEMORY: u64 = 0x2000_0000;

impl Bench<'_> {
    pub(super) fn add_starter(&mut self) {
        let top = self.top;
        let Some(map) = top.registers.as_ref().filter(|_| top.streams.is_empty()) else { return };
        let write = |offset: u32, value: &str| format!("host_write('h{offset:x}, {value});");
        let mut steps = Vec::from(
            [RegisterMap::GLOBAL_ENABLE, RegisterMap::INTERRUPT_ENABLE].map(|at| write(at, "1")),
        );
        let length = top.signature.length.iter();
        steps.extend(length.map(|_| write(map.arguments[0].offset, "lengths[job]")));
        let (mut results, mut memory) = (Vec::new(), MEMORY);
        for (number, array) in placed(top).into_iter().enumerate() {
            match array.place {
                Place::Window(offset) if array.is_output => {
                    results.push(format!("empty_window({number}, 'h{offset:x});"));
                }
                Place::Window(offset) => {
                    steps.push(format!("fill_window({number}, 'h{offset:x});"))
                }
                Place::Memory(register, port) => {
                    let base = format!("base_of({number}, {})", port.bytes);
                    steps.push(write(register.offset, &base));
                    if register.bits > 32 {
                        steps.push(write(register.offset + 4, &format!("{base} >> 32")));
                        memory = (1 << (register.bits - 1)) + MEMORY;
                    }
                    results.extend(array.is_output.then(|| format!("deliver({number});")));
                }
                Place::Stream(..) | Place::Ram(_) => {}
            }
        }
        steps.extend([
            write(RegisterMap::CONTROL, "1"),
            format!("host_read('h{:x});", RegisterMap::CONTROL),
            "require_word('h20e, \"control\"); // interrupt, ready, idle and done".into(),
            format!("host_read('h{:x});", map.status()),
            "require_word(0, \"status\");".into(),
            write(RegisterMap::INTERRUPT_STATUS, "1"),
        ]);
        steps.extend(results);
        let lines: Vec<_> =
            (0..).zip(&steps).map(|(n, step)| format!("                {n}: {step}")).collect();
        self.add(
            include_str!("starter.v"),
            &[
                ("memory", &format!("64'h{memory:x}")),
                ("steps", &lines.join("\n")),
                ("count", &steps.len()),
            ],
        );
        top.masters.iter().for_each(|master| self.add_memory(master));
    }

    fn add_memory(&mut self, master: &MasterPort) {
        let MasterPort { prefix, is_output, array, bytes, burst, latency } = master;
        let (channel, memory) = match is_output {
            true => ("aw", include_str!("write_memory.v")),
            false => ("ar", include_str!("read_memory.v")),
        };
        let values: [(_, &dyn Display); 6] = [
            ("port", prefix),
            ("channel", &format!("{prefix}_{channel}")),
            ("array", &self.number(*is_output, *array)),
            ("bytes", bytes),
            ("burst", burst),
            ("latency", latency),
        ];
        self.add(include_str!("requests.v"), &values);
        self.add(memory, &values);
    }
}
