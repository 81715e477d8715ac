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

/// Drives some inputs before a cycle, and looks at the ports once they have settled.
enum Host {
    /// Valid, ready, last and keep; the beats to come, and the bytes of the last and of the others.
    Source([Slot; 4], usize, [usize; 2]),
    /// Valid and last, and whether that beat has come.
    Sink([Slot; 2], bool),
    /// A request's valid and length, and an answer's valid and last; when each beat is due.
    Reader([Slot; 4], u64, VecDeque<(u64, bool)>),
    /// A request's valid, a beat's valid, ready and last, and an answer's valid; the open requests.
    Writer([Slot; 5], u64, usize, VecDeque<u64>),
}

impl Host {
    fn of_stream(
        control: &mut Control<'_>,
        top: &Top,
        stream: &StreamPort,
        length: usize,
    ) -> Option<Self> {
        let [valid, ready, last] =
            ports(control, &stream.prefix, ["_tvalid", "_tready", "_tlast"])?;
        if stream.is_output {
            control.values[ready] = 1;
            return Some(Self::Sink([valid, last], false));
        }
        let ([keep], bytes) =
            (ports(control, &stream.prefix, ["_tkeep"])?, top.packet_layout(stream, length).pop()?);
        Some(Self::Source(
            [valid, ready, last, keep],
            bytes.div_ceil(stream.bytes),
            [(bytes - 1) % stream.bytes + 1, stream.bytes],
        ))
    }

    fn of_master(
        control: &mut Control<'_>,
        MasterPort { prefix, is_output, latency, .. }: &MasterPort,
    ) -> Option<Self> {
        let [ready] = ports(control, prefix, [if *is_output { "_awready" } else { "_arready" }])?;
        control.values[ready] = 1;
        Some(if *is_output {
            let slots =
                ports(control, prefix, ["_awvalid", "_wvalid", "_wready", "_wlast", "_bvalid"])?;
            Self::Writer(slots, *latency as u64, 0, VecDeque::new())
        } else {
            Self::Reader(
                ports(control, prefix, ["_arvalid", "_arlen", "_rvalid", "_rlast"])?,
                *latency as u64,
                VecDeque::new(),
            )
        })
    }

    fn drive(&mut self, values: &mut [u128], cycle: u64) {
        match self {
            Self::Source([valid, _, last, keep], beats, bytes) => {
                (values[*valid], values[*last]) = ((*beats > 0).into(), (*beats == 1).into());
                values[*keep] = low_bits(u128::MAX, bytes[usize::from(*beats != 1)] as u32);
            }
            Self::Sink(..) => {}
            Self::Reader([.., valid, last], _, beats) => {
                let beat = beats.pop_front_if(|(due, _)| *due <= cycle);
                (values[*valid], values[*last]) =
                    (beat.is_some().into(), beat.is_some_and(|beat| beat.1).into());
            }
            Self::Writer([_, _, ready, _, answered], _, open, answers) => {
                values[*ready] = (*open > 0).into();
                values[*answered] = answers.pop_front_if(|due| *due <= cycle).is_some().into();
            }
        }
    }

    /// Returns whether it has sent a beat of a stream.
    fn watch(&mut self, values: &[u128], cycle: u64) -> bool {
        let all = |slots: &[Slot]| slots.iter().all(|&slot| values[slot] == 1);
        match self {
            Self::Source(slots, beats, _) if all(&slots[..2]) => {
                *beats -= 1;
                return true;
            }
            Self::Sink(slots, ended) => *ended |= all(slots),
            Self::Reader([asks, extra, ..], latency, beats) if all(&[*asks]) => {
                beats.extend(
                    (0..=values[*extra]).map(|beat| (cycle + *latency, beat == values[*extra])),
                );
            }
            Self::Writer(slots, latency, open, answers) => {
                let ends = all(&slots[1..4]);
                answers.extend(ends.then_some(cycle + *latency));
                *open = *open + usize::from(all(&slots[..1])) - usize::from(ends);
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
        let all_sent = || !hosts.iter().any(|host| matches!(host, Host::Sink(_, false)));
        if done.map_or_else(all_sent, |done| control.values[done] == 1) {
            return Some(cycle + 1 - first?);
        }
        control.tick();
    }
    None
}
