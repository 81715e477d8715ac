//! The names and statements that a dialect puts into its files.

use super::{
    code::{Code, Value},
    dialect::Arrays,
};
use crate::{
    model::{Array, Length, Model, Parameter, Role, Signature, Subnormals, Type},
    names::Scope,
    text::{list, paragraphs},
};

/// Where one part of an array's elements is kept.
#[derive(Clone)]
pub(super) struct Buffer<'m> {
    pub name: String,
    pub array: &'m Array,
    pub kind: Type,
    pub part: usize,
    /// Whether the other part is kept under the same name.
    pub is_interleaved: bool,
    pub is_read: bool,
}

/// An input or an output.
pub(super) struct Port<'m> {
    pub name: String,
    pub parameter: &'m Parameter,
    /// Its position in [`Listing::buffers`].
    pub array: usize,
    pub kind: Type,
}

pub(super) struct Listing<'m> {
    pub model: &'m Model,
    /// Of the function or the module.
    pub name: String,
    /// The run-time length, by its name here.
    pub length: Option<Length>,
    pub inputs: Vec<Port<'m>>,
    pub outputs: Vec<Port<'m>>,
    /// By array and part.
    pub buffers: Vec<Vec<Buffer<'m>>>,
    /// The loop variables, by depth from 1.
    pub counters: Vec<String>,
    pub variables: Vec<Value>,
    /// Whether a position is computed from data.
    pub checks_positions: bool,
    /// The lines of all the stages.
    pub body: Vec<String>,
}

/// The names that depend on the signature alone.
pub(super) struct Names {
    function: String,
    length: Option<Length>,
    /// The inputs, and then the outputs.
    pub arrays: Vec<String>,
}

impl Names {
    pub fn new(signature: &Signature, scope: &mut Scope) -> Self {
        let function = scope.claim(&super::stem(signature));
        let length = signature.length.clone();
        let length = length.map(|length| Length { name: scope.claim(&length.name), ..length });
        let parameters = signature.inputs.iter().chain(&signature.outputs);
        Self {
            function,
            length,
            arrays: parameters.map(|array| scope.claim(&array.name)).collect(),
        }
    }
}

impl Buffer<'_> {
    /// The bits of a constant's elements, row-major.
    pub fn constants(&self) -> Option<Vec<u128>> {
        let Role::Constant(words) = &self.array.role else { return None };
        Some(words.iter().skip(self.part).step_by(self.array.parts.len()).copied().collect())
    }
}

impl<'m> Listing<'m> {
    /// Names the arrays. Nothing has been printed yet.
    pub fn new(model: &'m Model, arrays: Arrays, scope: &mut Scope) -> Self {
        let signature = &model.signature;
        let Names { function: name, length, arrays: names } = Names::new(signature, scope);
        let mut names = names.into_iter();
        let mut ports = |parameters: &'m [Parameter], role: fn(usize) -> Role| -> Vec<Port<'m>> {
            let port = |(number, parameter): (usize, &'m Parameter)| {
                let array = model.arrays.iter().position(|array| array.role == role(number));
                let array = array.expect("each input and output has an array");
                let (name, kind) = (names.next().unwrap_or_default(), model.arrays[array].parts[0]);
                Port { name, parameter, array, kind }
            };
            parameters.iter().enumerate().map(port).collect()
        };
        let (inputs, outputs) =
            (ports(&signature.inputs, Role::Input), ports(&signature.outputs, Role::Output));
        let buffers = model.arrays.iter().enumerate().map(|(id, array)| {
            let port = inputs.iter().chain(&outputs).find(|port| port.array == id);
            let count = array.parts.len();
            let is_interleaved = count > 1 && port.is_some() && arrays != Arrays::ColumnMajor;
            let buffer = |(part, &kind): (usize, &Type)| {
                let name = match (port, count) {
                    (Some(port), _) if count == 1 || is_interleaved => port.name.clone(),
                    (_, 1) => scope.claim(&array.name),
                    (_, 2) => scope.claim(&format!("{}_{}", array.name, ["re", "im"][part])),
                    _ => scope.claim(&format!("{}_{part}", array.name)),
                };
                Buffer { name, array, kind, part, is_interleaved, is_read: false }
            };
            array.parts.iter().enumerate().map(buffer).collect()
        });
        let buffers = buffers.collect();
        let (counters, variables, body) = (Vec::new(), Vec::new(), Vec::new());
        let checks_positions = false;
        Self {
            model,
            name,
            length,
            inputs,
            outputs,
            buffers,
            counters,
            variables,
            checks_positions,
            body,
        }
    }

    /// The constants that are read.
    pub fn tables(&self) -> impl Iterator<Item = (&Buffer<'m>, Vec<u128>)> {
        let read = self.buffers.iter().flatten().filter(|buffer| buffer.is_read);
        read.filter_map(|buffer| Some((buffer, buffer.constants()?)))
    }

    /// The temporaries that are filled.
    pub fn temporaries(&self) -> impl Iterator<Item = &Buffer<'m>> {
        let stores = self.model.stages.iter().flat_map(|stage| &stage.stores);
        let buffers = stores.flat_map(|store| &self.buffers[store.array]);
        buffers.filter(|buffer| buffer.array.role == Role::Temporary)
    }

    pub fn array(&self, port: &Port<'_>) -> &'m Array {
        &self.model.arrays[port.array]
    }

    /// The run-time length plus `beyond`.
    pub fn length_plus(&self, beyond: isize) -> Code {
        let name = self.length.as_ref().map_or("", |length| &length.name);
        Code::atom(name).shifted(beyond)
    }

    /// An array's extents, in terms of the run-time length.
    pub fn extents(&self, array: &Array) -> Vec<Code> {
        let mut extents: Vec<_> = array.dims.iter().map(Code::atom).collect();
        if let Some(beyond) = array.beyond_length {
            extents[0] = self.length_plus(beyond);
        }
        extents
    }

    /// The input whose first extent gives the run-time length, and what that exceeds it by.
    pub fn length_giver(&self) -> Option<(&Port<'m>, isize)> {
        self.inputs.iter().find_map(|port| Some((port, port.parameter.beyond_length?)))
    }

    /// Lines for a comment: what goes in and what comes out.
    pub fn summary(&self) -> Vec<String> {
        let mut lines =
            vec![format!("The design {}, generated by psiray.", self.model.signature.name)];
        lines.push(String::new());
        if let Some(Length { name, least, greatest }) = &self.length {
            lines.push(format!("length {name}: from {least} to {greatest}"));
        }
        for (role, ports) in [("input ", &self.inputs), ("output", &self.outputs)] {
            for port in ports {
                let extents = list(self.extents(self.array(port)));
                lines.push(format!("{role} {}: {}[{extents}]", port.name, port.parameter.element));
            }
        }
        if self.model.subnormals == Subnormals::Flush {
            lines.push("Float arithmetic flushes subnormal numbers to zero.".into());
        }
        lines
    }

    /// The summary and some notes, with `mark` before each line.
    pub fn comment(&self, mark: &str, notes: &[&str]) -> String {
        let lines = paragraphs([self.summary(), notes.iter().map(|&note| note.into()).collect()]);
        lines.iter().map(|line| format!("{mark}{line}").trim_end().to_owned() + "\n").collect()
    }
}
