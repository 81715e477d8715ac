//! Area from a netlist: it is broken into bits, which are packed and counted.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{
    blocks,
    counts::{Count, Tally},
    gates::{Bit, Gates, Kind, ONE, ZERO},
    mapping,
};
use crate::netlist::{Binary, Driver, Liveness, Module, NetId};

/// A multiplier: its operands' widths as signed numbers, and its result.
struct Product {
    widths: [u32; 2],
    operands: Vec<Bit>,
    bits: Vec<Bit>,
}

/// One module, broken into bits.
struct Blaster<'a> {
    module: &'a Module,
    live: Liveness,
    gates: Gates,
    nets: Vec<Vec<Bit>>,
    products: Vec<Product>,
    /// The lowest bit of each product whose DSP block still has its adder free.
    free_adders: HashSet<Bit>,
    compared_bits: usize,
    /// The reads of each memory, and the cell that stands for its write ports.
    memories: HashMap<usize, (Vec<NetId>, Bit)>,
}

/// The bits below an operand's repeated sign or its leading zeros.
fn significant(bits: &[Bit], signed: bool) -> &[Bit] {
    let is_spare = |top: usize| bits[top] == if signed { bits[top - 1] } else { ZERO };
    &bits[..(1..bits.len()).rfind(|&top| !is_spare(top)).map_or(1, |top| top + 1)]
}

impl Blaster<'_> {
    fn outputs(&mut self, block: Bit, width: usize) -> Vec<Bit> {
        (0..width).map(|_| self.gates.fresh(Kind::Other, [block, ZERO, ZERO])).collect()
    }

    fn product(&mut self, a: &[Bit], b: &[Bit], signed: bool) -> Vec<Bit> {
        let width = a.len() + b.len();
        let (mut a, mut b) = (significant(a, signed), significant(b, signed));
        if a.iter().all(|bit| bit.is_constant())
            || (a.len() < b.len() && !b.iter().all(|bit| bit.is_constant()))
        {
            (a, b) = (b, a);
        }
        let extended = |bits: &[Bit], at: usize| {
            bits.get(at).copied().unwrap_or(if signed { bits[bits.len() - 1] } else { ZERO })
        };
        let is_shift = b.iter().all(|bit| bit.is_constant())
            && b.iter().filter(|&&bit| bit == ONE).count() <= 1;
        let used = a.len() + b.len();
        let bits = if is_shift || b.len().min(a.len()) < 2 || used < 9 {
            (0..b.len()).fold(vec![ZERO; used], |sum, row| {
                let term = |at: usize| {
                    at.checked_sub(row).map_or(ZERO, |at| self.gates.and(extended(a, at), b[row]))
                };
                let term: Vec<_> = (0..used).map(term).collect();
                self.gates.add(&sum, &term, ZERO)
            })
        } else {
            let block = self.gates.needing([a, b].concat());
            let bits = self.outputs(block, used);
            let widths = [a, b].map(|operand| operand.len() as u32 + u32::from(!signed));
            self.free_adders
                .extend((blocks::dsps(widths[0], widths[1], used as u32) == 1).then_some(bits[0]));
            self.products.push(Product { widths, operands: [a, b].concat(), bits: bits.clone() });
            bits
        };
        (0..width).map(|at| extended(&bits, at)).collect()
    }

    /// Whether a sum with this operand can use the adder behind a multiplier, which it then takes.
    fn takes_adder(&mut self, operand: &[Bit]) -> bool {
        let cell = self.gates.cells[operand[0].cell()];
        let lowest = if cell.kind == Kind::Flop { cell.inputs[0] } else { operand[0] };
        operand.len() <= 48 && self.free_adders.remove(&lowest)
    }

    fn binary(&mut self, op: Binary, mut a: Vec<Bit>, mut b: Vec<Bit>) -> Vec<Bit> {
        let (top, gates) = (a.len() - 1, &mut self.gates);
        let mut each = |gate: fn(&mut Gates, Bit, Bit) -> Bit| {
            a.iter().zip(&b).map(|(&a, &b)| gate(gates, a, b)).collect::<Vec<_>>()
        };
        match op {
            Binary::And => each(Gates::and),
            Binary::Or => each(|gates, a, b| !gates.and(!a, !b)),
            Binary::Xor => each(Gates::xor),
            Binary::Equal => {
                let same = each(|gates, a, b| !gates.xor(a, b));
                vec![self.gates.all(&same)]
            }
            Binary::Less { signed } => {
                if signed {
                    std::mem::swap(&mut a[top], &mut b[top]);
                }
                let varying =
                    a.iter().zip(&b).filter(|(a, b)| !a.is_constant() && !b.is_constant());
                self.compared_bits += varying.count();
                vec![gates.less(&a, &b)]
            }
            Binary::Add => {
                if !self.takes_adder(&a) && !self.takes_adder(&b) {
                    return self.gates.add(&a, &b, ZERO);
                }
                // It can also start afresh, so a total that is cleared needs no gates.
                let cells = &self.gates.cells;
                let ungated = |&bit: &Bit| {
                    if cells[bit.cell()].kind == Kind::And {
                        cells[bit.cell()].inputs
                    } else {
                        [bit; 3]
                    }
                };
                let inputs: Vec<_> = a.iter().chain(&b).flat_map(ungated).collect();
                let block = self.gates.needing(inputs);
                self.outputs(block, top + 1)
            }
            Binary::Sub => gates.add(&a, &b.iter().map(|&bit| !bit).collect::<Vec<_>>(), ONE),
            Binary::Mul { signed } => self.product(&a, &b, signed),
            Binary::ShiftRight { signed } => {
                gates.shift(a.clone(), &b, if signed { a[top] } else { ZERO })
            }
            Binary::ShiftLeft => {
                gates.shift(a.into_iter().rev().collect(), &b, ZERO).into_iter().rev().collect()
            }
        }
    }

    /// The inputs of each flip-flop. A choice of a constant just before them becomes their reset.
    fn flops(&mut self, mut next: NetId, enable: Option<NetId>, has_reset: bool) -> Vec<[Bit; 3]> {
        let enable = enable.map_or(ONE, |enable| self.nets[enable][0]);
        let mut resets = vec![if has_reset { ONE } else { ZERO }; self.nets[next].len()];
        let is_constant = |net: NetId| matches!(self.module.nets[net].driver, Driver::Constant(_));
        while let Driver::Mux(condition, yes, no) = self.module.nets[next].driver
            && self.live.readers[next] == 1
            && (is_constant(yes) || is_constant(no))
        {
            let when = self.gates.and(self.nets[condition][0], enable);
            let reset =
                if resets[0].is_constant() { when } else { self.gates.and(when, resets[0]) };
            resets.fill(reset);
            next = if is_constant(yes) { no } else { yes };
        }
        self.nets[next].iter().zip(resets).map(|(&data, reset)| [data, enable, reset]).collect()
    }

    fn net(&mut self, id: NetId) -> Vec<Bit> {
        let net = &self.module.nets[id];
        let (width, of) = (net.width as usize, |net: &NetId| self.nets[*net].clone());
        let constant = |value: u128| {
            (0..net.width)
                .map(|at| if value.unbounded_shr(at) & 1 == 1 { ONE } else { ZERO })
                .collect()
        };
        match &net.driver {
            // Whatever enables it, it only ever takes its reset value. What it would gate goes too.
            &Driver::Register { next: Some(next), reset: Some(value), .. }
                if self.module.nets[next].driver == Driver::Constant(value) =>
            {
                constant(value)
            }
            Driver::Forward(_) | Driver::Register { .. }
                if net.driver.operands().iter().any(|&operand| operand >= id) =>
            {
                let kind =
                    if matches!(net.driver, Driver::Forward(_)) { Kind::Alias } else { Kind::Flop };
                (0..width).map(|_| self.gates.fresh(kind, [ZERO; 3])).collect()
            }
            Driver::Outside => self.outputs(ZERO, width),
            Driver::Constant(value) => constant(*value),
            Driver::Forward(source) => source.iter().flat_map(of).collect(),
            Driver::Not(a) => of(a).into_iter().map(|bit| !bit).collect(),
            Driver::All(a) => vec![self.gates.all(&self.nets[*a])],
            Driver::Any(a) => {
                vec![!self.gates.all(&self.nets[*a].iter().map(|&bit| !bit).collect::<Vec<_>>())]
            }
            Driver::Binary(op, a, b) => self.binary(*op, of(a), of(b)),
            Driver::Mux(condition, yes, no) => {
                let arms = self.nets[*yes].iter().zip(&self.nets[*no]);
                arms.map(|(&yes, &no)| self.gates.mux(self.nets[*condition][0], yes, no)).collect()
            }
            Driver::Slice(whole, low) => self.nets[*whole][*low as usize..][..width].to_vec(),
            Driver::Join(parts) => parts.iter().flat_map(of).collect(),
            Driver::Repeat(bit) => of(bit).repeat(width),
            Driver::Read(memory, address) => {
                let (reads, ports) = self
                    .memories
                    .entry(*memory)
                    .or_insert_with(|| (Vec::new(), self.gates.fresh(Kind::Other, [ZERO; 3])));
                reads.push(id);
                let block = self.gates.needing([&self.nets[*address][..], &[*ports]].concat());
                self.outputs(block, width)
            }
            Driver::Register { next, enable, reset } => {
                let flops = self.flops(next.unwrap_or(id), *enable, reset.is_some());
                let is_stuck =
                    |[data, _, reset]: [Bit; 3]| data == ZERO || (data == ONE && reset == ZERO);
                let flop = |inputs: [Bit; 3]| match is_stuck(inputs) {
                    true => inputs[0],
                    false => self.gates.shared(Kind::Flop, inputs),
                };
                flops.into_iter().map(flop).collect()
            }
        }
    }

    /// Connects the cells that were made before what drives them.
    fn close_loops(&mut self, id: NetId) {
        let inputs = match self.module.nets[id].driver {
            Driver::Forward(Some(source)) if source >= id => {
                self.nets[source].iter().map(|&bit| [bit, ZERO, ZERO]).collect()
            }
            Driver::Register { next: Some(next), enable, reset }
                if next.max(enable.unwrap_or(0)) >= id =>
            {
                self.flops(next, enable, reset.is_some())
            }
            _ => Vec::new(),
        };
        for (bit, inputs) in self.nets[id].iter().zip(inputs).filter(|(bit, _)| !bit.is_constant())
        {
            self.gates.cells[bit.cell()].inputs = inputs;
        }
    }

    fn count_memories(&mut self, tally: &mut Tally) {
        let registered: HashSet<_> = (self.module.nets.iter())
            .filter_map(
                |net| if let Driver::Register { next, .. } = net.driver { next } else { None },
            )
            .filter(|&next| {
                self.live.readers[next] == 1
                    && matches!(self.module.nets[next].driver, Driver::Read(..))
            })
            .collect();
        for (&number, (reads, ports)) in &self.memories {
            let memory = &self.module.memories[number];
            let inputs =
                memory.writes.iter().flat_map(|write| [write.enable, write.address, write.data]);
            self.gates.cells[ports.cell()].inputs[0] =
                self.gates.needing(inputs.flat_map(|net| self.nets[net].clone()));
            // Columns that always hold one value are left out.
            let varying = memory
                .contents
                .iter()
                .fold(0, |varying, word| varying | (word ^ memory.contents[0]));
            let written = memory
                .writes
                .iter()
                .flat_map(|write| &self.nets[write.data])
                .filter(|bit| !bit.is_constant());
            let width = if memory.writes.len() > 1 {
                memory.width as usize
            } else {
                written.count().max(varying.count_ones() as usize)
            };
            for read in reads.iter().filter(|_| width > 0) {
                if blocks::memory(memory, width, registered.contains(read), tally) {
                    tally[Count::FlipFlops] -= width as f64;
                }
            }
        }
    }
}

fn own_tally(module: &Module, live: Liveness) -> Tally {
    let (nets, memories) = (vec![Vec::new(); module.nets.len()], HashMap::new());
    let mut blaster = Blaster {
        module,
        live,
        gates: Gates::new(),
        nets,
        products: Vec::new(),
        free_adders: HashSet::new(),
        compared_bits: 0,
        memories,
    };
    let ids: Vec<_> = (0..module.nets.len()).filter(|&id| blaster.live.readers[id] > 0).collect();
    ids.iter().for_each(|&id| blaster.nets[id] = blaster.net(id));
    ids.iter().for_each(|&id| blaster.close_loops(id));
    let mut tally = Tally::default();
    blaster.count_memories(&mut tally);

    let instances = module.instances.iter().zip(&blaster.live.instances).filter(|(_, live)| **live);
    let ports = module.ports.iter().filter(|port| port.is_output).map(|port| port.net);
    let outputs = instances.flat_map(|(instance, _)| instance.nets(false)).chain(ports);
    let outputs: Vec<_> = outputs.flat_map(|net| blaster.nets[net].clone()).collect();
    let readers = mapping::readers(&blaster.gates.cells, &outputs);
    mapping::count(&blaster.gates.cells, &readers, &outputs, &mut tally);
    tally[Count::ComparedBits] = blaster.compared_bits as f64;
    // Only arithmetic units have a port of this name.
    if module.port_width("y").is_some() {
        let kinds = [Count::NarrowFunctions, Count::WideFunctions];
        tally[Count::UnitFunctions] =
            kinds.map(|kind| std::mem::take(&mut tally[kind])).iter().sum();
    }
    let mut absorbed = HashSet::new();
    for Product { widths: [a, b], operands, bits } in blaster.products {
        let used =
            bits.iter().rposition(|bit| readers[bit.cell()] > 0).map_or(0, |top| top as u32 + 1);
        let count = if used < 9 { 0 } else { blocks::dsps(a, b, used) };
        tally[Count::Dsps] += count as f64;
        // A block takes in the registers on both sides of it.
        let is_flop = |bit: &Bit| count > 0 && blaster.gates.cells[bit.cell()].kind == Kind::Flop;
        absorbed.extend(operands.into_iter().filter(is_flop));
        tally[Count::FlipFlops] -= if count == 1 { f64::from(used) } else { 0.0 };
        tally[Count::PartialSums] += count.saturating_sub(2) as f64 * f64::from(used) / 2.0;
        tally[Count::WideFunctions] += if used < 9 { f64::from(used * used) / 2.0 } else { 0.0 };
    }
    tally[Count::FlipFlops] -= absorbed.len() as f64;
    tally
}

fn tally_with(module: &Module, known: &mut HashMap<*const Module, Tally>) -> Tally {
    let live = module.liveness();
    let mut total = Tally::default();
    for (instance, _) in module.instances.iter().zip(&live.instances).filter(|(_, live)| **live) {
        let key = Arc::as_ptr(&instance.module);
        let part = known.get(&key).copied().unwrap_or_else(|| tally_with(&instance.module, known));
        total += *known.entry(key).or_insert(part);
    }
    total += own_tally(module, live);
    total
}

/// What a module and those inside it are made of.
pub fn tally(module: &Module) -> Tally {
    tally_with(module, &mut HashMap::new())
}
