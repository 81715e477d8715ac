//! The models of streams and of RAMs.

use std::fmt::Display;

use super::bench::Bench;
use crate::interface::{Argument, RamPort, RegisterMap, StreamPort};

impl Bench<'_> {
    pub(super) fn add_streams(&mut self) {
        let streams = &self.top.streams;
        let sources: Vec<_> = streams.iter().filter(|stream| !stream.is_output).collect();
        if sources.is_empty() {
            return;
        }
        self.add("\n    // The packets that the design has taken.\n", &[]);
        for source in &sources {
            self.add("    integer @port@_sent = 0;\n", &[("port", &source.prefix)]);
        }
        match &self.top.registers {
            Some(map) => self.add_settings(map, &sources[0].prefix),
            None => self.add("    wire signed [31:0] jobs_prepared = jobs;\n", &[]),
        }
        for (number, StreamPort { prefix, is_output, bytes, arrays }) in streams.iter().enumerate()
        {
            let first = self.number(*is_output, arrays[0]);
            let steps = arrays.windows(2);
            let following =
                steps.map(|pair| format!("{prefix}_array == {} ? {} : ", pair[0], pair[1]));
            self.add(
                if *is_output { include_str!("sink.v") } else { include_str!("source.v") },
                &[
                    ("port", prefix),
                    ("number", &number),
                    ("bytes", bytes),
                    ("array", &first),
                    ("last", &arrays[arrays.len() - 1]),
                    ("following", &format!("{}{first}", following.collect::<String>())),
                ],
            );
        }
        self.finished.extend(sources.iter().map(|port| format!("{}_sent == jobs", port.prefix)));
    }

    fn add_settings(&mut self, map: &RegisterMap, stream: &str) {
        let inputs = &self.top.signature.inputs;
        let wish = |Argument { name, offset, .. }: &Argument| match inputs
            .iter()
            .position(|input| input.name == *name)
        {
            Some(array) => format!("            want({array}, {offset});"),
            None => format!("            wanted[8 * {offset} +: 32] = lengths[jobs_prepared];"),
        };
        let wishes = map.arguments.iter().map(wish).collect::<Vec<_>>().join("\n");
        let values: [(_, &dyn Display); 3] =
            [("bytes", &map.status()), ("wishes", &wishes), ("port", &stream)];
        self.add(include_str!("settings.v"), &values);
    }

    pub(super) fn add_rams(&mut self) {
        if self.top.rams.is_empty() {
            return;
        }
        self.add(include_str!("runner.v"), &[]);
        if self.top.signature.length.is_some() {
            self.add(
                "    always @(posedge aclk) length <= run || running ? 0 : lengths[job];\n",
                &[],
            );
        }
        for RamPort { prefix, is_output, array, bytes, .. } in &self.top.rams {
            self.add(
                if *is_output { include_str!("write_ram.v") } else { include_str!("read_ram.v") },
                &[("port", prefix), ("array", &self.number(*is_output, *array)), ("bytes", bytes)],
            );
        }
    }
}
