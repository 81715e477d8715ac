//! How each array of a finished circuit travels, for its drivers and its page.

use crate::{
    interface::{Argument, MasterPort, RamPort, RegisterMap, StreamPort, Top},
    model::Parameter,
};

/// Where a host puts an input, or finds an output.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    /// Behind the AXI4-Lite port, from this address.
    Window(u32),
    /// In memory, at the address in this register.
    Memory(&'a Argument, &'a MasterPort),
    /// On a stream, with its position among those of its direction: the number of its DMA.
    Stream(usize, &'a StreamPort),
    /// In a RAM outside the circuit.
    Ram(&'a RamPort),
}

/// An input or an output, and its place.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub array: &'a Parameter,
    pub is_output: bool,
    pub place: Place<'a>,
}

fn place_of(top: &Top, is_output: bool, position: usize) -> Place<'_> {
    let (name, this) = (&top.arrays(is_output)[position].name, (is_output, position));
    let map = || top.registers.as_ref().expect("an array with no port is in registers");
    let argument = || map().arguments.iter().find(|argument| argument.name == *name);
    let mut streams = top.streams.iter().filter(|port| port.is_output == is_output).enumerate();
    if let Some((dma, port)) = streams.find(|(_, port)| port.arrays.contains(&position)) {
        Place::Stream(dma, port)
    } else if let Some(port) = top.rams.iter().find(|port| (port.is_output, port.array) == this) {
        Place::Ram(port)
    } else if let Some(port) = top.masters.iter().find(|port| (port.is_output, port.array) == this)
    {
        Place::Memory(argument().expect("a master has an address register"), port)
    } else {
        let window = map().windows.iter().find(|window| window.name == *name);
        let offset = window.map(|window| window.offset).or(argument().map(|held| held.offset));
        let settings = map().arguments.first().filter(|_| name == RegisterMap::SETTINGS);
        let offset = offset.or(settings.map(|first| first.offset));
        Place::Window(offset.expect("every array has a place"))
    }
}

/// The inputs, then the outputs.
pub(super) fn placed(top: &Top) -> Vec<Placed<'_>> {
    let side = |is_output| {
        let arrays = top.arrays(is_output).iter().enumerate();
        arrays.map(move |(n, array)| Placed {
            array,
            is_output,
            place: place_of(top, is_output, n),
        })
    };
    side(false).chain(side(true)).collect()
}

/// The number of DMAs, each with a channel either way, that the streams need.
pub(super) fn dma_count(top: &Top) -> usize {
    let results = top.streams.iter().filter(|port| port.is_output).count();
    results.max(top.streams.len() - results)
}

/// The leading extent of an array that follows the length called `length`.
fn leading_extent(length: &str, beyond: isize) -> String {
    match beyond {
        0 => length.into(),
        1.. => format!("{length} + {beyond}"),
        _ => format!("{length} - {}", -beyond),
    }
}

impl Placed<'_> {
    /// Such as `f32 [n - 1, 8]`.
    pub fn type_and_shape(&self, length: &str) -> String {
        let mut extents: Vec<_> = self.array.dims.iter().map(usize::to_string).collect();
        if let Some(beyond) = self.array.beyond_length {
            extents[0] = leading_extent(length, beyond);
        }
        format!("{} [{}]", self.array.element, extents.join(", "))
    }

    /// The size in bytes, as an expression of `length`.
    pub fn bytes(&self, length: &str) -> String {
        let Some(beyond) = self.array.beyond_length else {
            return self.array.bytes_at(0).to_string();
        };
        let row = self.array.row_bytes();
        match beyond {
            0 => format!("{row} * {length}"),
            _ => format!("{row} * ({})", leading_extent(length, beyond)),
        }
    }
}
