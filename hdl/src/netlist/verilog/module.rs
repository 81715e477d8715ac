//! The declarations and statements of one module, in the order in which they were made.

use super::{
    Printed,
    expression::{Expressions, literal},
};
use crate::netlist::{Driver, Instance, Liveness, Memory, Module, NetId};

/// A piece of a module. Those at one position are printed in the order of these kinds.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
enum Kind {
    Comment,
    Declaration,
    Statement,
    Clocked,
}

fn range(width: u32) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

fn comment(text: &str, indent: &str) -> String {
    text.lines().map(|line| format!("{indent}// {line}").trim_end().to_owned() + "\n").collect()
}

fn clocking(printed: &Printed) -> impl Iterator<Item = &'static str> {
    let ports = [("aclk", printed.clock), ("aresetn", printed.reset)];
    ports.into_iter().filter(|&(_, used)| used).map(|(name, _)| name)
}

fn header(module: &Module, printed: &Printed) -> String {
    let own = module.ports.iter().map(|port| {
        let direction = if port.is_output { "output" } else { "input " };
        format!("    {direction} wire {}{}", range(module.nets[port.net].width), port.name)
    });
    let ports: Vec<_> =
        clocking(printed).map(|name| format!("    input  wire {name}")).chain(own).collect();
    let summary = comment(&module.summary, "");
    format!("{summary}module {} (\n{}\n);\n", printed.name, ports.join(",\n"))
}

fn memory_declaration(memory: &Memory, name: &str) -> String {
    let attributes = [
        (memory.ignores_collisions, "(* no_rw_check *) "),
        (memory.is_block_ram, "(* ram_style = \"block\" *) "),
    ];
    let attribute: String =
        attributes.iter().filter(|(holds, _)| *holds).map(|(_, text)| *text).collect();
    let mut text =
        format!("    {attribute}reg {}{name} [0:{}];\n", range(memory.width), memory.depth - 1);
    if let Some(file) = &memory.image {
        text += &format!("    initial $readmemh(\"{file}\", {name});\n");
    }
    if !memory.contents.is_empty() {
        text += "    initial begin\n";
        for (address, &word) in memory.contents.iter().enumerate() {
            text += &format!("        {name}[{address}] = {};\n", literal(word, memory.width));
        }
        text += "    end\n";
    }
    text
}

fn instantiation(instance: &Instance, part: &Printed, text: &mut Expressions<'_>) -> String {
    let ports = instance.module.ports.iter().zip(&instance.connections);
    let own = ports.map(|(port, &net)| format!(".{}({})", port.name, text.whole(net)));
    let ports: Vec<_> = clocking(part).map(|name| format!(".{name}({name})")).chain(own).collect();
    let name = text.scope.claim(&instance.name);
    if ports.len() <= 4 {
        format!("    {} {name} ({});\n", part.name, ports.join(", "))
    } else {
        format!("    {} {name} (\n        {}\n    );\n", part.name, ports.join(",\n        "))
    }
}

/// The bits that have a name and no reader. Linters accept them in a net called `unused`.
fn unused_bits(module: &Module, live: &Liveness, text: &Expressions<'_>) -> Vec<String> {
    let mut slices: Vec<Vec<(u32, u32)>> = vec![Vec::new(); module.nets.len()];
    for (net, _) in module.nets.iter().zip(&live.readers).filter(|(_, readers)| **readers > 0) {
        if let Driver::Slice(whole, low) = net.driver {
            slices[whole].push((low, low + net.width));
        }
    }
    let mut unused = Vec::new();
    for (id, mut read) in slices.into_iter().enumerate() {
        if text.names[id].is_some() && read.len() == live.readers[id] {
            read.push((module.nets[id].width, 0));
            read.sort_unstable();
            read.into_iter().fold(0, |covered, (low, high)| {
                unused.extend((covered < low).then(|| text.slice(id, covered, low - covered)));
                covered.max(high)
            });
        }
    }
    unused
}

/// Each piece, with the position of the last net that it needs.
fn pieces(
    module: &Module,
    live: &Liveness,
    parts: &[Option<Printed>],
    text: &mut Expressions<'_>,
) -> Vec<(NetId, Kind, String)> {
    let mut pieces = Vec::new();
    for (position, remark) in &module.comments {
        pieces.push((*position, Kind::Comment, format!("\n{}", comment(remark, "    "))));
    }
    let is_input = |id| module.ports.iter().any(|port| !port.is_output && port.net == id);
    let mut first_reads = vec![usize::MAX; module.memories.len()];
    for (id, net) in module.nets.iter().enumerate() {
        if let Driver::Read(memory, _) = net.driver {
            first_reads[memory] = first_reads[memory].min(id);
        }
        let Some(name) = &text.names[id] else { continue };
        let declare = |kind: &str, value: &str| {
            (id, Kind::Declaration, format!("    {kind} {}{name}{value};\n", range(net.width)))
        };
        let end = net.driver.operands().into_iter().fold(id, usize::max);
        match net.driver {
            Driver::Outside if is_input(id) => {}
            Driver::Outside => pieces.push(declare("wire", "")),
            Driver::Register { next: Some(next), enable, reset } => {
                let mut update = format!("{name} <= {};\n", text.whole(next));
                if let Some(enable) = enable {
                    update = format!("if ({}) {update}", text.whole(enable));
                }
                if let Some(value) = reset.map(|value| literal(value, net.width)) {
                    update = format!("if (!aresetn) {name} <= {value};\n        else {update}");
                }
                pieces.extend([declare("reg ", ""), (end, Kind::Clocked, update)]);
            }
            Driver::Forward(_) => {
                let assignment = format!("    assign {name} = {};\n", text.definition(id));
                pieces.extend([declare("wire", ""), (end, Kind::Statement, assignment)]);
            }
            _ => pieces.push(declare("wire", &format!(" = {}", text.definition(id)))),
        }
    }
    for (number, memory) in module.memories.iter().enumerate().filter(|&(n, _)| live.memories[n]) {
        let (name, declared) = (&text.memories[number], first_reads[number]);
        pieces.push((declared, Kind::Comment, memory_declaration(memory, name)));
        for write in &memory.writes {
            let nets = [write.enable, write.address, write.data];
            let [enable, address, data] = nets.map(|net| text.whole(net));
            let part = match module.nets[write.data].width {
                width if width == memory.width => String::new(),
                width => format!("[{}:{}]", write.low + width - 1, write.low),
            };
            let update = format!("if ({enable}) {name}[{address}]{part} <= {data};\n");
            pieces.push((nets.into_iter().fold(declared, usize::max), Kind::Clocked, update));
        }
    }
    for (instance, part) in module.instances.iter().zip(parts) {
        if let (Some(part), Some(&end)) = (part, instance.connections.iter().max()) {
            pieces.push((end, Kind::Statement, instantiation(instance, part, text)));
        }
    }
    pieces.sort_by_key(|&(position, kind, _)| (position, kind));
    pieces
}

pub(super) fn print(
    module: &Module,
    live: &Liveness,
    printed: &Printed,
    parts: &[Option<Printed>],
) -> String {
    let mut text = Expressions::new(module, live);
    let mut out = header(module, printed);
    // The updates between two comments share one block.
    let pieces = pieces(module, live, parts, &mut text);
    for section in pieces.chunk_by(|_, (.., next)| !next.starts_with('\n')) {
        let (clocked, plain): (Vec<_>, Vec<_>) =
            section.iter().partition(|(_, kind, _)| *kind == Kind::Clocked);
        if section.len() > 1 || !section[0].2.starts_with('\n') {
            out.extend(plain.iter().map(|(.., piece)| piece.as_str()));
        }
        if !clocked.is_empty() {
            out += "    always @(posedge aclk) begin\n";
            out.extend(clocked.iter().map(|(.., update)| format!("        {update}")));
            out += "    end\n";
        }
    }
    out += "\n";
    for port in module.ports.iter().filter(|port| port.is_output) {
        out += &format!("    assign {} = {};\n", port.name, text.whole(port.net));
    }
    let unused = unused_bits(module, live, &text);
    if !unused.is_empty() {
        let lines: Vec<_> = unused.chunks(4).map(|line| line.join(", ")).collect();
        out += &format!("    wire unused = &{{1'b0, {}}};\n", lines.join(",\n        "));
    }
    out + "endmodule\n"
}
