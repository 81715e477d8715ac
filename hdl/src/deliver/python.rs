//! The Python driver: `driver.py`, and then a class that describes one design to it.

use psiray::element::{ElementType, Format};

use super::places::{Place, Placed, dma_count, placed};
use crate::{interface::Top, names::Scope, text::tuple};

const SHARED: &str = include_str!("driver.py");
/// The names in `driver.py` that a class could hide.
const TAKEN: &str = "Any ArrayLike Callable CircuitError NDArray Protocol Registers RuntimeError \
    Sequence TimeoutError TypeError ValueError";

const RUN_NOTES: &str = "Fixed-point, bf16 and complex integer elements are floats or complex \
    numbers, rounded to\n        nearest. With `raw` they are their bits, as integers, and complex \
    ones have a last axis of\n        2. `timeout` is in seconds.";

/// The name of the driver's class: the design's, in capitalised words.
pub(crate) fn class_name(top: &Top) -> String {
    let words = top.signature.name.split('_').filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    Scope::python().and(TAKEN).claim(&name)
}

/// The parameters of `run` that take the inputs.
pub(super) fn input_names(top: &Top) -> Vec<String> {
    let mut scope = Scope::python().and("self raw timeout tuple");
    top.signature.inputs.iter().map(|input| scope.claim(&input.name)).collect()
}

fn element(element: ElementType) -> String {
    let (format, parts) = match element {
        ElementType::Real(format) => (format, ""),
        ElementType::Complex(format) => (format, ", parts=2"),
        ElementType::Bool | ElementType::Opaque => return "_Element(\"bool\", 8)".into(),
    };
    let (kind, bits, signed, fraction) = match format {
        Format::BF16 => ("bfloat", 16, false, 0),
        Format::Float { exponent, fraction } => ("float", 1 + exponent + fraction, true, 0),
        Format::Int { signed, bits } => ("int", bits, signed, 0),
        Format::Fixed { signed, bits, fraction } => ("fixed", bits, signed, fraction),
    };
    let signed = if signed { "" } else { ", signed=False" };
    let fraction = if fraction == 0 { String::new() } else { format!(", fraction={fraction}") };
    format!("_Element(\"{kind}\", {bits}{signed}{fraction}{parts})")
}

fn description(Placed { array, place, .. }: &Placed<'_>) -> String {
    let shape = tuple(&array.dims);
    let length = array.beyond_length.map_or(String::new(), |n| format!("beyond_length={n}, "));
    let place = match place {
        Place::Window(offset) => format!("window=0x{offset:02X}"),
        Place::Memory(register, _) => format!("address_register=0x{:02X}", register.offset),
        Place::Stream(dma, _) => format!("dma={dma}"),
        Place::Ram(_) => unreachable!("RAM ports have no driver"),
    };
    let (name, element) = (&array.name, element(array.element));
    format!("        _Array(\"{name}\", {element}, {shape}, {length}{place}),\n")
}

/// The class's constants.
fn attributes(top: &Top, arrays: &[Placed<'_>]) -> String {
    let (inputs, outputs) = arrays.split_at(top.signature.inputs.len());
    let list = |arrays: &[Placed<'_>]| arrays.iter().map(description).collect::<String>();
    let mut text = format!(
        "    _inputs = (\n{}    )\n    _outputs = (\n{}    )\n",
        list(inputs),
        list(outputs)
    );
    if let Some(length) = &top.signature.length {
        text += &format!("    _lengths = range({}, {} + 1)\n", length.least, length.greatest);
    }
    if let Some(map) = &top.registers {
        text += &format!("    _status = 0x{:02X}\n", map.status());
    }
    match outputs[0].place {
        Place::Memory(register, port) => {
            text + &format!("    _beat = {}\n    _address_bits = {}\n", port.bytes, register.bits)
        }
        Place::Stream(_, port) => text + &format!("    _beat = {}\n", port.bytes),
        _ => text,
    }
}

/// The constructor's parameters for the DMAs.
pub(super) fn dma_names(top: &Top) -> Vec<String> {
    let count = dma_count(top);
    (0..count)
        .map(|number| if count == 1 { "dma".into() } else { format!("dma{number}") })
        .collect()
}

fn constructor(top: &Top) -> String {
    let (dmas, mut parameters, mut notes) = (dma_names(top), Vec::new(), Vec::new());
    if top.registers.is_some() {
        parameters.push("control: Registers".to_owned());
        notes.push("`control` is the circuit's AXI4-Lite port.".to_owned());
    }
    for (number, dma) in dmas.iter().enumerate() {
        let role = |(is_output, verb): (bool, &str)| {
            let port = top.streams.iter().filter(|port| port.is_output == is_output).nth(number)?;
            Some(format!("{verb} {}", port.prefix))
        };
        let roles: Vec<_> =
            [(false, "feeds"), (true, "drains")].into_iter().filter_map(role).collect();
        parameters.push(format!("{dma}: Any"));
        notes.push(format!("`{dma}` is the `pynq.lib.DMA` that {}.", roles.join(" and ")));
    }
    let allocates = !dmas.is_empty() || !top.masters.is_empty();
    if allocates {
        parameters.push("allocate: Callable[..., Any] | None = None".into());
        notes.push("`allocate` stands in for `pynq.allocate`.".into());
    }
    format!(
        "    def __init__(\n        self,\n        {},\n    ) -> None:\n        \"\"\"\n        {}\n        \
         \"\"\"\n        super().__init__({}, [{}], {})\n",
        parameters.join(",\n        "),
        notes.join("\n        "),
        if top.registers.is_some() { "control" } else { "None" },
        dmas.join(", "),
        if allocates { "allocate" } else { "None" },
    )
}

fn run(top: &Top, arrays: &[Placed<'_>]) -> String {
    let (names, outputs) = (input_names(top), &top.signature.outputs);
    let length = top.signature.length.as_ref().map_or("", |length| &length.name);
    let line = |(name, array): (&String, &Placed<'_>)| {
        let direction = if array.is_output { "out" } else { "in " };
        format!("        {direction} {name}: {}\n", array.type_and_shape(length))
    };
    let all_names = names.iter().chain(outputs.iter().map(|output| &output.name));
    let table: String = all_names.zip(arrays).map(line).collect();
    let parameters: String =
        names.iter().map(|name| format!("        {name}: ArrayLike,\n")).collect();
    let call = format!("self._run([{}], raw, timeout)", names.join(", "));
    let (returned, result) = match outputs.len() {
        1 => ("NDArray[Any]", format!("{call}[0]")),
        _ => ("tuple[NDArray[Any], ...]", format!("tuple({call})")),
    };
    format!(
        "    def run(\n        self,\n{parameters}        *,\n        raw: bool = False,\n        \
         timeout: float = 10.0,\n    ) -> {returned}:\n        \
         \"\"\"Runs one job, and returns its outputs.\n\n{table}\n        {RUN_NOTES}\n        \
         \"\"\"\n        return {result}\n"
    )
}

/// A module that drives the circuit under PYNQ, with NumPy arrays in and out. There is none for
/// plain RAM ports.
pub(super) fn python_driver(top: &Top) -> Option<String> {
    let (name, arrays) = (&top.module.name, top.rams.is_empty().then(|| placed(top))?);
    Some(format!(
        "\"\"\"Drives {name} under PYNQ. Generated by psiray-hdl.\"\"\"\n\n{SHARED}\n\n\
         class {}(_Driver):\n    \"\"\"The circuit {name}.\"\"\"\n\n{}\n{}\n{}",
        class_name(top),
        attributes(top, &arrays),
        constructor(top),
        run(top, &arrays),
    ))
}
