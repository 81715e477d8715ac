//! Packs gates into 6-input look-up tables, greedily, and flip-flops into shift registers.

use super::{
    Tally,
    gates::{Bit, Cell, Kind, ZERO},
};

const INPUTS: usize = 6;

fn operands(cell: Cell) -> impl Iterator<Item = Bit> {
    cell.inputs.into_iter().filter(|input| !input.is_constant())
}

/// For each cell, the outputs and the cells leading to one that read it.
pub(super) fn readers(cells: &[Cell], outputs: &[Bit]) -> Vec<u32> {
    let (mut readers, mut pending) = (vec![0; cells.len()], outputs.to_vec());
    while let Some(bit) = pending.pop() {
        readers[bit.cell()] += 1;
        if readers[bit.cell()] == 1 {
            pending.extend(operands(cells[bit.cell()]));
        }
    }
    readers
}

/// For each gate, the cells that its table would read. It takes in the gates that only it reads,
/// and those that are so small that a copy costs nothing.
fn supports(cells: &[Cell], readers: &[u32]) -> Vec<Vec<usize>> {
    let mut supports: Vec<Vec<usize>> = vec![Vec::new(); cells.len()];
    for (number, &cell) in
        cells.iter().enumerate().filter(|&(number, cell)| cell.is_gate() && readers[number] > 0)
    {
        let mut support: Vec<_> = operands(cell).map(Bit::cell).collect();
        let mut candidates = support.clone();
        candidates.sort_by_key(|&input| (readers[input] > 1, supports[input].len()));
        for input in candidates {
            let inner = &supports[input];
            let mut merged: Vec<_> =
                support.iter().filter(|&&other| other != input).chain(inner).copied().collect();
            merged.sort_unstable();
            merged.dedup();
            if !inner.is_empty()
                && merged.len() <= INPUTS
                && (readers[input] == 1 || (readers[input] <= 2 && inner.len() <= 3))
            {
                support = merged;
            }
        }
        supports[number] = support;
    }
    supports
}

/// Adds the tables and the flip-flops that the outputs need.
pub(super) fn count(cells: &[Cell], readers: &[u32], outputs: &[Bit], tally: &mut Tally) {
    let supports = supports(cells, readers);
    let live = || cells.iter().enumerate().filter(|&(number, _)| readers[number] > 0);
    let mut roots: Vec<_> =
        live().filter(|(_, cell)| !cell.is_gate()).flat_map(|(_, &cell)| operands(cell)).collect();
    roots.extend(outputs);
    roots.sort_unstable();
    roots.dedup();
    tally.inverters += roots
        .iter()
        .filter(|bit| bit.is_inverted() && !bit.is_constant() && !cells[bit.cell()].is_gate())
        .count() as f64;
    let (mut pending, mut is_table): (Vec<_>, _) =
        (roots.into_iter().map(Bit::cell).collect(), vec![false; cells.len()]);
    while let Some(number) = pending.pop() {
        if !std::mem::replace(&mut is_table[number], true) {
            pending.extend(&supports[number]);
            match supports[number].len() {
                0 | 1 => {}
                2 | 3 => tally.narrow_tables += 1.0,
                _ => tally.wide_tables += 1.0,
            }
        }
    }

    // A run of three or more flip-flops with no reset and no other reader is a shift register.
    let mut runs = vec![0; cells.len()];
    for (number, &Cell { inputs: [data, enable, reset], .. }) in
        live().filter(|(_, cell)| cell.kind == Kind::Flop)
    {
        let follows = readers[data.cell()] == 1
            && !data.is_inverted()
            && cells[data.cell()].inputs[1] == enable;
        runs[number] =
            if reset == ZERO { 1 + if follows { runs[data.cell()] } else { 0 } } else { 0 };
        tally.flip_flops += match runs[number] {
            0..3 => 1.0,
            3 => -2.0,
            _ => 0.0,
        };
        tally.storage_tables += f64::from(u8::from(runs[number] % 32 == 3));
    }
}
