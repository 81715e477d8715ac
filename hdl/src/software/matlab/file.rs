//! The function around the loops: its checks, and the classes of its arrays.

use super::{LIBRARY, class, classed, has_cells, integers::is_small, number};
use crate::{
    Error, Result,
    model::{Length, Type},
    software::{
        code::Code,
        has_complex,
        listing::{Buffer, Listing, Port},
        span::Number,
    },
    text::{indented, list, paragraphs, rows},
};

/// Whether the loops see these integers as `double`s, and not in their own class.
fn is_converted(kind: Type) -> bool {
    !kind.is_float() && is_small(Number::any(kind))
}

/// At least one extent.
fn extents(listing: &Listing, buffer: &Buffer) -> Vec<Code> {
    let extents = listing.extents(buffer.array);
    if extents.is_empty() { vec![Code::atom(1)] } else { extents }
}

fn length(listing: &Listing) -> Vec<String> {
    let Some((Length { name, least, greatest }, (port, beyond))) =
        listing.length.as_ref().zip(listing.length_giver())
    else {
        return Vec::new();
    };
    let array = listing.array(port);
    let is_vector = array.dims.len() == 1 && (array.parts.len() == 1 || has_complex(port.kind));
    let extent = if is_vector {
        Code::call("numel", &[&port.name])
    } else {
        Code::call("size", &[&port.name, &1])
    };
    vec![
        format!("{name} = {};", extent.shifted(-beyond)),
        format!("if {name} < {least} || {name} > {greatest}"),
        format!("    error('{name} is %d, but must be from {least} to {greatest}', {name});"),
        "end".into(),
    ]
}

fn input(listing: &Listing, port: &Port) -> Vec<String> {
    let (name, buffers) = (&port.name, &listing.buffers[port.array]);
    let mut extents = extents(listing, &buffers[0]);
    let parts = match buffers.len() {
        1 => vec![name.clone()],
        _ if has_complex(port.kind) => vec![format!("real({name})"), format!("imag({name})")],
        _ => [1, 2].map(|part| format!("{name}({}{part})", ":, ".repeat(extents.len()))).into(),
    };
    let is_paired = buffers.len() > 1 && !has_complex(port.kind);
    extents.extend(is_paired.then(|| Code::atom(2)));
    let checked = if is_paired { name } else { &parts[0] };
    let mut lines =
        vec![format!("require({checked}, '{name}', '{}', [{}]);", class(port.kind), list(extents))];
    for (buffer, part) in buffers.iter().zip(parts) {
        let value = if is_converted(port.kind) { format!("double({part})") } else { part };
        lines.extend((value != buffer.name).then(|| format!("{} = {value};", buffer.name)));
    }
    lines
}

fn table(buffer: &Buffer, words: &[u128]) -> String {
    let elements = rows(words.iter().map(|&bits| number(buffer.kind, bits))).join(" ...\n    ");
    let row = Code::atom(if has_cells(buffer) {
        format!("{{{elements}}}")
    } else {
        format!("[{elements}]")
    });
    let (row, dims) = (classed(buffer.kind, row), &buffer.array.dims);
    match dims.len() {
        ..2 => format!("{} = {row};", buffer.name),
        rank => format!(
            "{} = permute(reshape({row}, {}), {rank}:-1:1);",
            buffer.name,
            list(dims.iter().rev())
        ),
    }
}

fn blank(listing: &Listing, buffer: &Buffer) -> String {
    let (name, mut sizes) = (&buffer.name, extents(listing, buffer));
    sizes.resize(sizes.len().max(2), Code::atom(1));
    match list(sizes) {
        sizes if has_cells(buffer) => format!("{name} = cell({sizes});"),
        sizes if is_converted(buffer.kind) => format!("{name} = zeros({sizes});"),
        sizes => format!("{name} = zeros({sizes}, '{}');", class(buffer.kind)),
    }
}

fn output(listing: &Listing, port: &Port) -> Option<String> {
    let buffers = &listing.buffers[port.array];
    let parts = list(buffers.iter().map(|buffer| &buffer.name));
    let whole = match buffers.len() {
        1 => parts,
        _ if has_complex(port.kind) => format!("complex({parts})"),
        _ => format!("cat({}, {parts})", extents(listing, &buffers[0]).len() + 1),
    };
    let value =
        if is_converted(port.kind) { format!("{}({whole})", class(port.kind)) } else { whole };
    (value != port.name).then(|| format!("{} = {value};", port.name))
}

pub(super) fn text(listing: &Listing) -> Result<String> {
    let Listing { name, inputs, outputs, .. } = listing;
    if let Some(port) = inputs.iter().chain(outputs).find(|port| port.kind.bits() > 64) {
        let (array, element) = (&port.parameter.name, port.parameter.element);
        let what = format!("`{array}` in MATLAB, which has no class for {element}");
        return Err(Error::unsupported(what, "`cast` it to a type of at most 64 bits"));
    }
    let mut checks = length(listing);
    checks.extend(inputs.iter().flat_map(|port| input(listing, port)));
    let filled =
        listing.temporaries().chain(outputs.iter().flat_map(|port| &listing.buffers[port.array]));
    let tables = listing.tables().map(|(buffer, words)| table(buffer, &words));
    let arrays = tables.chain(filled.map(|buffer| blank(listing, buffer))).collect();
    let results = outputs.iter().filter_map(|port| output(listing, port)).collect();
    let body = indented(paragraphs([checks, arrays, listing.body.clone(), results])).join("\n");

    let notes = [
        "A fixed-point number is its raw integer, and a 16-bit float is held in a single. A complex",
        "array of these or of integers has a last axis of two parts, the real first.",
    ];
    let comment = listing.comment("% ", &notes);
    let [inputs, outputs] =
        [inputs, outputs].map(|ports| list(ports.iter().map(|port| &port.name)));
    let outputs = if outputs.contains(',') { format!("[{outputs}]") } else { outputs };
    let helpers = LIBRARY.called_by(&body).join("\n\n");
    Ok(format!("function {outputs} = {name}({inputs})\n{comment}\n{body}\nend\n\n{helpers}\n"))
}
