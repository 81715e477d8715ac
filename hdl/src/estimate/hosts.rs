//! What lies outside a circuit, as far as its control can tell: buses that never stall.

use std::collections::VecDeque;

use super::control::{Control, Slot};
use crate::{
    interface::{MasterPort, RegisterMap, StreamPort, Top},
    netlist::low_bits,
};

/// The slots of ports that share a prefix.
fn ports<const COUNT: usize>(
    control: &mut Control<'_>,
    prefix: &str,
    names: [&str; COUNT],
) -> Option<[Slot; COUNT]> {
    names
        .map(|name| control.port(&format!("{prefix}{name}")))
        .into_iter()
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

/// The other end of a bus. It drives some inputs before a cycle, and watches the settled ports.
enum Host {
    /// Sends a packet: `left` beats of `bytes` bytes, but for `final_bytes` in the last.
    Source {
        valid: Slot,
        ready: Slot,
        last: Slot,
        keep: Slot,
        left: usize,
        bytes: usize,
        final_bytes: usize,
    },
    Sink {
        valid: Slot,
        last: Slot,
        has_ended: bool,
    },
    /// Memory that is read. Each beat has the cycle at which it is due, and whether it ends a burst.
    Reader {
        asks: Slot,
        extra: Slot,
        valid: Slot,
        last: Slot,
        latency: u64,
        beats: VecDeque<(u64, bool)>,
    },
    /// Memory that is written, with its `open` requests and the cycles at which answers are due.
    Writer {
        asks: Slot,
        valid: Slot,
        ready: Slot,
        last: Slot,
        answers: Slot,
        latency: u64,
        open: usize,
        due: VecDeque<u64>,
    },
}

impl Host {
    fn of_stream(
        control: &mut Control<'_>,
        top: &Top,
        stream: &StreamPort,
        length: usize,
    ) -> Option<Self> {
        let StreamPort { prefix, bytes, .. } = stream;
        let [valid, ready, last] = ports(control, prefix, ["_tvalid", "_tready", "_tlast"])?;
        if stream.is_output {
            control.values[ready] = 1;
            return Some(Self::Sink { valid, last, has_ended: false });
        }
        let ([keep], size) =
            (ports(control, prefix, ["_tkeep"])?, top.packet_layout(stream, length).pop()?);
        let (left, final_bytes) = (size.div_ceil(*bytes), (size - 1) % bytes + 1);
        Some(Self::Source { valid, ready, last, keep, left, bytes: *bytes, final_bytes })
    }

    fn of_master(control: &mut Control<'_>, master: &MasterPort) -> Option<Self> {
        let (prefix, latency) = (&master.prefix, master.latency as u64);
        let [takes] =
            ports(control, prefix, [if master.is_output { "_awready" } else { "_arready" }])?;
        control.values[takes] = 1;
        Some(if master.is_output {
            let [asks, valid, ready, last, answers] =
                ports(control, prefix, ["_awvalid", "_wvalid", "_wready", "_wlast", "_bvalid"])?;
            Self::Writer {
                asks,
                valid,
                ready,
                last,
                answers,
                latency,
                open: 0,
                due: VecDeque::new(),
            }
        } else {
            let [asks, extra, valid, last] =
                ports(control, prefix, ["_arvalid", "_arlen", "_rvalid", "_rlast"])?;
            Self::Reader { asks, extra, valid, last, latency, beats: VecDeque::new() }
        })
    }

    fn drive(&mut self, values: &mut [u128], cycle: u64) {
        match self {
            &mut Self::Source { valid, last, keep, left, bytes, final_bytes, .. } => {
                (values[valid], values[last]) = ((left > 0).into(), (left == 1).into());
                values[keep] =
                    low_bits(u128::MAX, if left == 1 { final_bytes } else { bytes } as u32);
            }
            Self::Sink { .. } => {}
            Self::Reader { valid, last, beats, .. } => {
                let beat = beats.pop_front_if(|(due, _)| *due <= cycle);
                values[*valid] = beat.is_some().into();
                values[*last] = beat.is_some_and(|(_, is_last)| is_last).into();
            }
            Self::Writer { ready, answers, open, due, .. } => {
                values[*ready] = (*open > 0).into();
                values[*answers] = due.pop_front_if(|due| *due <= cycle).is_some().into();
            }
        }
    }

    /// Returns whether it has sent a beat of a stream.
    fn watch(&mut self, values: &[u128], cycle: u64) -> bool {
        let is = |slot: &Slot| values[*slot] == 1;
        match self {
            Self::Source { valid, ready, left, .. } if is(valid) && is(ready) => {
                *left -= 1;
                return true;
            }
            Self::Sink { valid, last, has_ended } => *has_ended |= is(valid) && is(last),
            Self::Reader { asks, extra, latency, beats, .. } if is(asks) => {
                let extra = values[*extra];
                beats.extend((0..=extra).map(|beat| (cycle + *latency, beat == extra)));
            }
            Self::Writer { asks, valid, ready, last, latency, open, due, .. } => {
                let ends = is(valid) && is(ready) && is(last);
                due.extend(ends.then_some(cycle + *latency));
                *open = *open + usize::from(is(asks)) - usize::from(ends);
            }
            _ => {}
        }
        false
    }
}

/// Writes registers, and returns in the cycle after the last write is taken.
fn write_registers(control: &mut Control<'_>, writes: &[(u32, usize)]) -> Option<()> {
    let names = ["awvalid", "wvalid", "awready", "awaddr", "wdata", "wstrb", "bready"];
    let [has_address, has_data, taken, address, data, strobes, ready] =
        ports(control, "s_axi_control_", names)?;
    (control.values[strobes], control.values[ready]) = (0xf, 1);
    for &(offset, value) in writes {
        (control.values[address], control.values[data]) = (offset.into(), value as u128);
        (control.values[has_address], control.values[has_data]) = (1, 1);
        while control.values[has_address] == 1 {
            control.settle();
            let waits = 1 - control.values[taken];
            control.tick();
            (control.values[has_address], control.values[has_data]) = (waits, waits);
        }
    }
    Some(())
}

/// The cycles of one job; `None` if the control logic is too wide to run, or never ends the job.
pub(super) fn run_job(top: &Top, length: usize) -> Option<u64> {
    let control = &mut Control::new(&top.module);
    let mut hosts = top
        .streams
        .iter()
        .map(|stream| Host::of_stream(control, top, stream, length))
        .collect::<Option<Vec<_>>>()?;
    hosts.extend(
        top.masters
            .iter()
            .map(|master| Host::of_master(control, master))
            .collect::<Option<Vec<_>>>()?,
    );
    let (mut run, mut done, mut first) = (None, None, None);
    if let Some(map) = &top.registers {
        let mut writes = vec![(RegisterMap::GLOBAL_ENABLE, 1), (RegisterMap::INTERRUPT_ENABLE, 1)];
        writes.extend(top.signature.length.iter().map(|_| (map.arguments[0].offset, length)));
        if top.streams.is_empty() {
            writes.push((RegisterMap::CONTROL, 1));
            (done, first) = (control.port("interrupt"), Some(0));
        }
        write_registers(control, &writes)?;
    } else if !top.rams.is_empty() {
        (run, done, first) = (control.port("run"), control.port("done"), Some(1));
        control.port("length").into_iter().for_each(|port| control.values[port] = length as u128);
    }
    for cycle in 1..top.cycle_limit {
        run.into_iter().for_each(|run| control.values[run] = (cycle == 1).into());
        hosts.iter_mut().for_each(|host| host.drive(&mut control.values, cycle));
        control.settle();
        if hosts.iter_mut().fold(false, |sent, host| host.watch(&control.values, cycle) | sent) {
            first.get_or_insert(cycle);
        }
        let all_sent =
            || !hosts.iter().any(|host| matches!(host, Host::Sink { has_ended: false, .. }));
        if done.map_or_else(all_sent, |done| control.values[done] == 1) {
            return Some(cycle + 1 - first?);
        }
        control.tick();
    }
    None
}
