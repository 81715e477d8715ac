//! What the host program and the user are told about a platform.

use psiray::element::{ElementType, Format};
use serde_json::json;

use crate::{
    model::{Type, parts_of},
    names::plain,
    simulate::VERILATOR,
    system::{
        firmware::{self, COMPILER},
        network::{Channel, Placement, Queue, System},
        soc::{Accelerator, DEVICES, REGISTERS},
    },
    text::filled,
};

/// NumPy's type for an element, and the axis that it adds if it holds only half of one.
fn numpy_type(element: ElementType) -> (String, Option<usize>) {
    let (part, is_complex) = (parts_of(element)[0], matches!(element, ElementType::Complex(_)));
    let bytes = part.bits().div_ceil(8);
    let code = match (element, part) {
        (ElementType::Bool, _) => return ("?".into(), None),
        (ElementType::Complex(Format::F32 | Format::F64), _) => {
            return (format!("<c{}", 2 * bytes), None);
        }
        (_, Type::Int { bits: 65.., .. }) => "V",
        (_, Type::Int { signed: true, .. }) => "<i",
        (_, Type::Int { .. } | Type::BF16) => "<u",
        (_, Type::Float { .. }) => "<f",
    };
    (format!("{code}{bytes}"), is_complex.then_some(2))
}

/// `network.json`.
pub(super) fn json(system: &System) -> String {
    let channel = |queue: &Queue| {
        let role = match (queue.sender, queue.receiver) {
            (None, _) => "input",
            (_, None) => "output",
            _ => "inner",
        };
        let (dtype, axis) = numpy_type(queue.element);
        let shape: Vec<_> = queue.dims.iter().copied().chain(axis).collect();
        let Channel { capacity, overwrites, .. } = queue.settings;
        json!({
            "name": queue.name, "role": role, "dtype": dtype, "shape": shape,
            "capacity": capacity, "overwrites": overwrites,
        })
    };
    let channels: Vec<_> = system.queues.iter().map(channel).collect();
    format!("{:#}\n", json!({"fingerprint": firmware::fingerprint(system), "channels": channels}))
}

/// Verilator's command, but for the path of `picorv32.v`.
pub(super) fn verilator(name: &str) -> String {
    format!(
        "{VERILATOR} --prefix Vsystem -o ../simulation --top-module {name}_system \
         simulation.cpp {name}_system.v {name}_fabric.v"
    )
}

/// `NAME_system.md`.
pub(super) fn page(
    system: &System,
    placement: &Placement,
    accelerators: &[Accelerator<'_>],
) -> String {
    let mut addresses = format!("| 0x00000000 | RAM | {} bytes |\n", system.ram_bytes);
    for (address, (name, meaning)) in (DEVICES..).step_by(4).zip(REGISTERS) {
        addresses += &format!("| {address:#010x} | {name} | {meaning} |\n");
    }
    for Accelerator { kernel, top, base } in accelerators {
        let name = kernel.name();
        addresses += &format!("| {base:#010x} | {name} | control registers, as in Vitis HLS |\n");
        for window in top.registers.iter().flat_map(|map| &map.windows) {
            let (address, array, bytes) = (base + window.offset, &window.name, window.bytes);
            addresses += &format!("| {address:#010x} | {name} | `{array}`, {bytes} bytes |\n");
        }
    }
    let end =
        |task: Option<usize>| task.map_or("the host".into(), |t| plain(&system.machines[t].name));
    let channel = |(queue, &is_wired): (&Queue, _)| {
        let Queue { name, element, dims, settings, sender, receiver } = queue;
        let (name, [from, to]) = (plain(name), [*sender, *receiver].map(end));
        let place = if is_wired { "a hardware FIFO" } else { "RAM" };
        let room = settings.capacity;
        format!("| {name} | {element} {dims:?} | {from} | {to} | {room} | {place} |\n")
    };
    let channels: String = system.queues.iter().zip(&placement.wired).map(channel).collect();
    let compiler =
        format!("{COMPILER} -Wl,--entry=start,{} *.c start.S", firmware::ram_option(system));
    filled(
        include_str!("page.md"),
        &[
            ("name", &system.name),
            ("verilator", &verilator(&system.name)),
            ("compiler", &compiler),
            ("addresses", &addresses.trim_end()),
            ("channels", &channels.trim_end()),
        ],
    )
}
