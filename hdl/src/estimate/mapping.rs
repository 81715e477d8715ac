//! Packs gates into 6-input look-up tables, and flip-flops into shift registers.

use super::{
    counts::{Count, Tally},
    gates::{Bit, Cell, Kind, ONE, ZERO},
};

const INPUTS: usize = 6;
const CHOICES: usize = 4;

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

/// The cells that one table reads, in order.
#[derive(Clone, Copy, Default, PartialEq)]
struct Cut {
    size: usize,
    cells: [u32; INPUTS],
}

impl Cut {
    fn of(cell: usize) -> Self {
        Self { size: 1, cells: [cell as u32, 0, 0, 0, 0, 0] }
    }

    fn cells(&self) -> impl Iterator<Item = usize> {
        self.cells[..self.size].iter().map(|&cell| cell as usize)
    }

    fn joined(mut self, other: &Self) -> Option<Self> {
        for &cell in &other.cells[..other.size] {
            if let Err(place) = self.cells[..self.size].binary_search(&cell) {
                (self.size < INPUTS).then_some(())?;
                self.cells.copy_within(place..self.size, place + 1);
                (self.cells[place], self.size) = (cell, self.size + 1);
            }
        }
        Some(self)
    }
}

/// For each gate, the best few choices of inputs for its table. A choice is charged with a share of
/// the tables behind each input, which that input's readers split between them.
fn cuts(cells: &[Cell], readers: &[u32]) -> Vec<Vec<Cut>> {
    let (mut cuts, mut shares) = (vec![Vec::new(); cells.len()], vec![0.0f32; cells.len()]);
    for (number, &cell) in
        cells.iter().enumerate().filter(|&(number, cell)| cell.is_gate() && readers[number] > 0)
    {
        let choices = operands(cell).map(Bit::cell).fold(vec![Cut::default()], |choices, input| {
            let behind = || cuts[input].iter().copied().chain([Cut::of(input)]);
            choices
                .iter()
                .flat_map(|choice| behind().filter_map(|cut| choice.joined(&cut)))
                .collect()
        });
        let charge = |cut: &Cut| cut.cells().map(|cell| shares[cell] + 0.01).sum::<f32>();
        let mut charged: Vec<_> = choices.into_iter().map(|cut| (charge(&cut), cut)).collect();
        charged.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        charged.dedup();
        shares[number] = (1.0 + charged[0].0) / readers[number] as f32;
        cuts[number] = charged.into_iter().take(CHOICES).map(|(_, cut)| cut).collect();
    }
    cuts
}

/// Adds the tables and the flip-flops that the outputs need.
pub(super) fn count(cells: &[Cell], readers: &[u32], outputs: &[Bit], tally: &mut Tally) {
    let cuts = cuts(cells, readers);
    let live = || cells.iter().enumerate().filter(|&(number, _)| readers[number] > 0);
    let mut roots: Vec<_> =
        live().filter(|(_, cell)| !cell.is_gate()).flat_map(|(_, &cell)| operands(cell)).collect();
    roots.extend(outputs);
    roots.sort_unstable();
    roots.dedup();
    tally[Count::Inverters] += roots
        .iter()
        .filter(|bit| bit.is_inverted() && !bit.is_constant() && !cells[bit.cell()].is_gate())
        .count() as f64;
    let (mut pending, mut is_table): (Vec<_>, _) =
        (roots.into_iter().map(Bit::cell).collect(), vec![false; cells.len()]);
    while let Some(number) = pending.pop() {
        if let Some(cut) = cuts[number].first()
            && !std::mem::replace(&mut is_table[number], true)
        {
            pending.extend(cut.cells());
            match cut.size {
                0 | 1 => {}
                2 | 3 => tally[Count::NarrowFunctions] += 1.0,
                _ => tally[Count::WideFunctions] += 1.0,
            }
        }
    }

    tally[Count::CarryBits] += live().filter(|(_, cell)| cell.kind == Kind::Carry).count() as f64;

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
        tally[Count::FlipFlops] += match runs[number] {
            0..3 => 1.0,
            3 => -2.0,
            _ => 0.0,
        };
        tally[Count::Resets] += f64::from(u8::from(reset == ONE));
        tally[Count::ShiftRegisters] += f64::from(u8::from(runs[number] % 32 == 3));
    }
}
