//! The module that surrounds a design with a model of each bus.
//!
//! `frame.v` says what a model may use. A model is a clocked block with no delays: it calls `load`
//! and `get` for an input, `put` and `deliver` for an output, and `note_start` when the first data
//! moves. Arrays are numbered with the inputs first. A model's names are its port's prefix and one
//! more word, so that two ports never share one.

use std::fmt::Display;

use crate::{interface::Top, model::Parameter, text::filled};

/// The most jobs in one run.
pub(crate) const MOST_JOBS: usize = 1 << 16;

/// A bench under construction.
pub(super) struct Bench<'a> {
    pub top: &'a Top,
    text: String,
    /// What must be true, once the outputs are delivered, for the run to end.
    pub finished: Vec<String>,
}

impl<'a> Bench<'a> {
    /// Starts a bench for at most `jobs` jobs. Every port of the design is a signal of its name.
    pub fn new(top: &'a Top, jobs: usize) -> Self {
        let (module, name) = (&top.module, &top.module.name);
        let text = format!(
            "/* verilator lint_off WIDTH */\n/* verilator lint_off DECLFILENAME */\n\
             module {name}_bench (input wire aclk);\n"
        );
        let mut bench = Self { top, text, finished: Vec::new() };
        let words: usize = bench.arrays().map(|array| bench.words(array)).sum();
        bench.add(
            include_str!("frame.v"),
            &[
                ("arrays", &bench.arrays().count()),
                ("inputs", &top.signature.inputs.len()),
                ("last_job", &(jobs - 1)),
                ("last_word", &(words - 1)),
            ],
        );
        let text = &mut bench.text;
        text.push('\n');
        for port in &module.ports {
            let (kind, start) = if port.is_output { ("wire", "") } else { ("reg ", " = 0") };
            let range = match module.nets[port.net].width {
                1 => String::new(),
                width => format!("[{}:0] ", width - 1),
            };
            *text += &format!("    {kind} {range}{}{start};\n", port.name);
        }
        *text += &format!("    {name} under_test (\n        .aclk(aclk), .aresetn(aresetn)");
        text.extend(module.ports.iter().map(|port| format!(",\n        .{0}({0})", port.name)));
        text.push_str("\n    );\n");
        bench
    }

    /// Appends a template, [`filled`].
    pub fn add(&mut self, template: &str, values: &[(&str, &dyn Display)]) {
        self.text += &filled(template, values);
    }

    /// The inputs, then the outputs.
    pub fn arrays(&self) -> impl Iterator<Item = &'a Parameter> + use<'a> {
        self.top.signature.inputs.iter().chain(&self.top.signature.outputs)
    }

    /// The bench's number for the input or output at this position.
    pub fn number(&self, is_output: bool, position: usize) -> usize {
        position + if is_output { self.top.signature.inputs.len() } else { 0 }
    }

    fn words(&self, array: &Parameter) -> usize {
        array.bytes_at(self.top.signature.greatest_length()).div_ceil(8)
    }

    /// A call of `describe` for each array. `file` gives its file's name and how it is opened.
    pub fn descriptions(
        &self,
        file: impl Fn(usize, &Parameter) -> (String, &'static str),
    ) -> Vec<String> {
        let mut word = 0;
        let describe = |(number, array): (usize, &Parameter)| {
            let (fixed, per_length) = match array.beyond_length {
                Some(beyond) => (beyond * array.row_bytes() as isize, array.row_bytes()),
                None => (array.bytes_at(0) as isize, 0),
            };
            let ((file, mode), name, first) = (file(number, array), &array.name, word);
            word += self.words(array);
            format!(
                "        opened = $fopen(\"{file}\", \"{mode}\");\n        \
                 describe({number}, \"{name}\", {first}, {fixed}, {per_length});"
            )
        };
        self.arrays().enumerate().map(describe).collect()
    }

    /// The module, with a model on each of the design's buses.
    pub fn finish(mut self) -> String {
        if let Some(map) = &self.top.registers {
            self.add(include_str!("host.v"), &[("address_bits", &map.address_bits())]);
        }
        self.add_streams();
        self.add_rams();
        self.add_starter();
        let finished =
            if self.finished.is_empty() { "1'b1".into() } else { self.finished.join(" && ") };
        let limit = self.top.cycle_limit;
        self.add(include_str!("ending.v"), &[("finished", &finished), ("cycle_limit", &limit)]);
        self.text
    }
}
