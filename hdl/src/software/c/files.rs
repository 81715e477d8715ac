//! The header and the source around the loops.

use super::{C, LIBRARY, element_name, is_half};
use crate::{
    model::Length,
    software::{
        dialect::Dialect,
        listing::{Buffer, Listing, Port},
    },
    text::{indented, paragraphs, rows, with_parameters},
};

/// Larger temporaries are static, since a microcontroller's stack is small.
const STACK_BYTES: usize = 256;

fn is_static(listing: &Listing) -> bool {
    let bytes = |buffer: &Buffer| {
        buffer.array.size() * buffer.kind.bits().next_power_of_two().div_ceil(8) as usize
    };
    listing.temporaries().map(bytes).sum::<usize>() > STACK_BYTES
}

fn prototype(listing: &Listing, pointer: &str) -> String {
    let array = |port: &Port| format!("{} {pointer}{}", element_name(port.kind), port.name);
    let length = listing.length.iter().map(|length| format!("int {}", length.name));
    let inputs = listing.inputs.iter().map(|port| format!("const {}", array(port)));
    let parameters: Vec<_> =
        length.chain(inputs).chain(listing.outputs.iter().map(array)).collect();
    with_parameters(&format!("int {}", listing.name), &parameters)
}

fn wide_types(code: &str) -> &'static str {
    if code.contains("int128_t") { concat!("\n", include_str!("wide.h")) } else { "" }
}

pub(super) fn header(listing: &Listing) -> String {
    let mut notes = vec![
        "Arrays are row-major, and no output may overlap another array. A fixed-point number is its",
        "raw integer, a 16-bit float is its bits, and a complex number is two parts, the real first.",
        "",
        "Returns 0 on success.",
    ];
    if listing.length.is_some() {
        notes.push("Returns 1, and writes nothing, if the length is out of range.");
    }
    if listing.checks_positions {
        notes.push("Returns 2 if a position computed from the data is outside its array.");
    }
    if is_static(listing) {
        notes.push("It has static temporaries, so only one call may run at a time.");
    }
    let comment = listing.comment(" * ", &notes);
    let (guard, prototype) =
        (format!("{}_H_", listing.name.to_uppercase()), prototype(listing, "*"));
    format!(
        "#ifndef {guard}\n#define {guard}\n\n#include <stdint.h>\n{}\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
         /*\n{comment} */\n{prototype};\n\n\
         #ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
        wide_types(&prototype)
    )
}

fn declarations(listing: &Listing) -> Vec<String> {
    let array = |buffer: &Buffer| {
        format!("{} {}[{}]", element_name(buffer.kind), buffer.name, buffer.array.size())
    };
    let mut lines = Vec::new();
    for (buffer, words) in listing.tables() {
        let element = |&bits: &u128| match buffer.kind {
            kind if is_half(kind) => format!("{bits:#06x}"),
            kind => C.literal(kind, bits).code.text,
        };
        lines.push(format!("static const {} = {{", array(buffer)));
        lines.extend(indented(rows(words.iter().map(element))));
        lines.push("};".into());
    }
    // A compiler cannot always see that a scan reads only what it has written.
    let (class, start) = if is_static(listing) { ("static ", "") } else { ("", " = {0}") };
    lines.extend(listing.temporaries().map(|buffer| format!("{class}{}{start};", array(buffer))));
    if listing.checks_positions {
        lines.push("int status = 0;".into());
    }
    let is_unused = |port: &&Port| !listing.buffers[port.array].iter().any(|buffer| buffer.is_read);
    let inputs = listing.inputs.iter().filter(is_unused).map(|port| &port.name);
    let temporaries =
        listing.temporaries().filter(|buffer| !buffer.is_read).map(|buffer| &buffer.name);
    lines.extend(inputs.chain(temporaries).map(|name| format!("(void){name};")));
    lines
}

pub(super) fn source(listing: &Listing) -> String {
    let check = listing.length.iter().flat_map(|Length { name, least, greatest }| {
        [
            format!("if ({name} < {least} || {name} > {greatest}) {{"),
            "    return 1;".into(),
            "}".into(),
        ]
    });
    let mut body = paragraphs([declarations(listing), check.collect(), listing.body.clone()]);
    body.push(format!("return {};", if listing.checks_positions { "status" } else { "0" }));
    let body = indented(body).join("\n");
    let function = format!("{}\n{{\n{body}\n}}\n", prototype(listing, "*restrict "));
    let code = [LIBRARY.called_by(&body), vec![&function]].concat().join("\n\n");
    let (graph, stages) = (&listing.model.graph, &listing.model.stages);
    let nodes = graph.reachable(&stages.iter().flat_map(|stage| stage.roots()).collect::<Vec<_>>());
    let floats = if nodes.iter().any(|&node| graph.type_of(node).is_float()) {
        concat!("\n#include <float.h>\n\n", include_str!("floats.h"))
    } else {
        ""
    };
    let name = &listing.name;
    format!(
        "/* {} */\n#include \"{name}.h\"\n{floats}{}\n{code}",
        listing.summary()[0],
        wide_types(&code)
    )
}
