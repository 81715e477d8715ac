//! How Yosys maps multipliers and memories onto a 7-series part.

use super::counts::{Count, Tally};
use crate::netlist::Memory;

/// The DSP blocks in a signed product of these widths, of which the low `result` bits are used.
///
/// An operand that is too wide gives up 17 bits at a time. A part too narrow for a block is logic.
pub(super) fn dsps(a: u32, b: u32, result: u32) -> usize {
    let parts = |width: u32, widest: u32| 1 + width.saturating_sub(widest).div_ceil(17);
    let (rows, columns) = (parts(a.max(b), 25), parts(a.min(b), 18));
    let shifts = (0..rows).flat_map(|row| (0..columns).map(move |column| 17 * (row + column)));
    shifts.filter(|&shift| shift < result).count()
}

/// Adds a memory of which `width` bits vary. Only one that is read into a register can be block
/// RAM. Returns whether it is.
pub(super) fn memory(
    memory: &Memory,
    width: usize,
    is_registered: bool,
    tally: &mut Tally,
) -> bool {
    let (depth, bits) = (memory.depth, (memory.depth * width) as f64);
    // Each choice has Yosys's cost, with half a point for each bit that a multiplexer must choose.
    let choosing = |layers: usize| {
        ((layers - 1) * width) as f64 / 2.0 + if layers > 1 { layers as f64 / 2.0 } else { 0.0 }
    };
    let parts = memory.writes.len().max(1);
    let shapes = [(1, 16384), (2, 8192), (4, 4096), (9, 2048), (18, 1024), (36, 512)];
    let block = |(block_width, block_depth): (usize, usize), halves: usize| {
        // Layers that one address chooses among may share a block's byte lanes.
        let layers = depth.div_ceil(block_depth);
        let lanes = |bits: usize| {
            if block_width >= 9 {
                parts * (bits / parts).next_multiple_of(9)
            } else {
                bits.next_multiple_of(block_width * parts)
            }
        };
        let count = (layers * lanes(width)).div_ceil(block_width);
        ((count * (128 * halves + 1)) as f64 + choosing(layers), count * halves, layers)
    };
    let full = shapes.into_iter().map(|(width, depth)| (width, 2 * depth)).chain([(72, 512)]);
    let blocks =
        shapes.into_iter().map(|shape| block(shape, 1)).chain(full.map(|shape| block(shape, 2)));
    let (block_cost, halves, block_layers) =
        blocks.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are shapes");

    let distributed = [(6, 32), (3, 64)].map(|(cell_width, cell_depth)| {
        let (layers, cells) =
            (depth.div_ceil(cell_depth), parts * (width / parts).div_ceil(cell_width));
        (
            layers as f64 * (cells as f64 + 7.0 * width as f64 / cell_width as f64)
                + choosing(layers),
            layers * cells,
            layers,
        )
    });
    let (table_cost, cells, table_layers) =
        if distributed[0].0 <= distributed[1].0 { distributed[0] } else { distributed[1] };
    let logic_cost = if memory.writes.is_empty() { bits / 64.0 } else { table_cost.min(bits) };

    let is_block = is_registered && (memory.is_block_ram || block_cost + 2.0 < logic_cost);
    if is_block {
        tally[Count::BlockRams] += halves as f64 / 2.0;
        tally[Count::MemoryChoices] += ((block_layers - 1) * width) as f64;
    } else if memory.writes.is_empty() {
        tally[Count::RomTables] +=
            (depth.div_ceil(64) * width) as f64 * (depth.ilog2().min(4) as f64 / 4.0).powi(2);
    } else if bits <= table_cost + 2.0 {
        tally[Count::FlipFlops] += bits;
        tally[Count::MemoryChoices] += bits;
    } else {
        tally[Count::RamTables] += 4.0 * cells as f64;
        tally[Count::MemoryChoices] += ((table_layers - 1) * width) as f64;
    }
    is_block
}
