//! A rough estimate from a plan alone, for ranking schedules before any is built.

use rustc_hash::FxHashMap;

use super::{Estimate, area_of, blocks, outline_cycles};
use crate::{
    Area,
    model::{Graph, Index, Model, Node, NodeId, Primitive, Role},
    netlist::{Builder, bits_for},
    schedule::{Banked, End, Link, Nest, Plan, Route, Window, feedback_latency, operation_of},
    units::Operation,
};

/// The LUTs of the counters and flags of one loop, or of one end of a link.
const CONTROL: usize = 8;
/// The cycles that a nest takes outside its units: addresses, memories and switches.
const FETCH: u32 = 2;
/// A ROM of more bits than this becomes block RAM.
const LARGEST_LOGIC_ROM: usize = 8192;

/// How a memory is read, and whether it must be block RAM.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Access {
    Direct,
    Registered,
    Block,
}

/// Adds up parts. Each kind of unit and each shape of memory is estimated once, from its netlist.
#[derive(Default)]
pub(crate) struct Sketcher {
    units: FxHashMap<Operation, Area>,
    memories: FxHashMap<(usize, usize, Access), Area>,
}

fn logic(luts: usize) -> Area {
    Area { luts, ..Area::default() }
}

/// The LUTs that choose one of so many words.
fn choice(words: usize, width: usize) -> Area {
    logic(words.saturating_sub(1).div_ceil(3) * width)
}

/// The value that an integer was converted from.
pub(crate) fn unconverted(graph: &Graph, id: NodeId) -> NodeId {
    match &graph[id] {
        Node::Apply(Primitive::Convert, from) if !graph.type_of(from[0]).is_float() => {
            unconverted(graph, from[0])
        }
        _ => id,
    }
}

/// The DSP blocks of a node, if it is a product of integers.
fn product_dsps(graph: &Graph, id: NodeId) -> usize {
    let (Node::Apply(Primitive::Mul, factors), bits) = (&graph[id], graph.type_of(id).bits())
    else {
        return 0;
    };
    let [a, b] = [0, 1].map(|factor| {
        let kinds =
            [factors[factor], unconverted(graph, factors[factor])].map(|id| graph.type_of(id));
        let [outer, inner] = kinds.map(|kind| kind.bits() + u32::from(!kind.is_signed()));
        outer.min(inner)
    });
    if bits < 9 { 0 } else { blocks::dsps(a, b, bits) }
}

impl Sketcher {
    fn memory(&mut self, width: usize, depth: usize, access: Access) -> Area {
        *self.memories.entry((width, depth, access)).or_insert_with(|| {
            let m = Builder::new("memory", "");
            let ram = m.ram("words", width as u32, depth).ignoring_collisions();
            let ram = if access == Access::Block { ram.in_block_ram() } else { ram };
            let [from, to] = ["from", "to"].map(|name| m.input(name, bits_for(depth).max(1)));
            ram.write(m.input("writes", 1), to, m.input("word", width as u32));
            m.output("read", ram.read(from).delay(u32::from(access != Access::Direct)));
            area_of(&m.finish())
        })
    }

    /// The area of a node's own operation.
    pub fn operation(&mut self, model: &Model, id: NodeId) -> Area {
        use Primitive::*;
        let (graph, kind) = (&model.graph, model.graph.type_of(id));
        if let Some(unit) = operation_of(graph, id, model.subnormals) {
            return *self.units.entry(unit).or_insert_with_key(|unit| area_of(&unit.module()));
        }
        let bits = kind.bits() as usize;
        let Node::Apply(primitive, operands) = &graph[id] else {
            return logic(if matches!(graph[id], Node::Branch { .. }) { bits / 2 } else { 0 });
        };
        let is_constant = matches!(graph[operands[operands.len() - 1]], Node::Constant(_));
        let has_adder = |&operand: &NodeId| product_dsps(graph, unconverted(graph, operand)) == 1;
        let dsps = product_dsps(graph, id);
        let luts = match primitive {
            Convert | CopySign => 0,
            Neg if kind.is_float() => 1,
            Add if bits <= 48 && operands.iter().any(has_adder) => 0,
            Mul if dsps == 0 => bits * bits / 2,
            Mul => dsps.saturating_sub(2) * bits / 4,
            ShiftLeft | ShiftRight | And | Or if is_constant => 0,
            ShiftLeft | ShiftRight => bits * bits_for(bits) as usize / 2,
            Equal | Less => graph.type_of(operands[0]).bits() as usize / 2,
            _ => bits,
        };
        Area { luts, flip_flops: luts.min(bits), dsps, block_rams: 0.0 }
    }

    /// The area of a nest, and its latency.
    fn nest(&mut self, plan: &Plan, number: usize) -> (Area, u32) {
        let (model, graph, nest) = (&plan.model, &plan.model.graph, &plan.nests[number]);
        let (mut area, is_unbroken) = (logic(CONTROL * nest.loops.len()), plan.is_unbroken(number));
        let (mut arrivals, mut round) = (vec![0; graph.size()], None);
        for id in graph.reachable(&nest.roots()) {
            let bits = graph.type_of(id).bits() as usize;
            let mut latency =
                operation_of(graph, id, model.subnormals).map_or(0, |it| it.latency());
            area = area + self.operation(model, id);
            match &graph[id] {
                &Node::Total(fold, part) => {
                    let (carried, next) = graph.step(fold);
                    // The totals of one nest all take the same operator.
                    latency =
                        *round.get_or_insert_with(|| feedback_latency(model, carried, next) + 1);
                    area = area + self.operation(model, next[part]);
                    let is_delay =
                        is_unbroken && latency > 1 && nest.slots() <= latency as usize + 2;
                    if nest.slots() > 1 && !is_delay {
                        area = area + self.memory(bits, nest.slots(), Access::Direct);
                    }
                }
                Node::Load { array, .. }
                    if matches!(model.arrays[*array].role, Role::Constant(_)) =>
                {
                    let extents = graph.free_loops(id).iter().map(|var| var.extent);
                    let words =
                        extents.fold(1, usize::saturating_mul).min(model.arrays[*array].size());
                    area = area
                        + match words * bits {
                            ..=LARGEST_LOGIC_ROM => logic(words.div_ceil(64) * bits),
                            _ => self.memory(bits, words, Access::Block),
                        };
                }
                _ => {}
            }
            let operands = graph.operands(id).iter().map(|operand| arrivals[operand.0]);
            arrivals[id.0] = operands.max().unwrap_or(0) + latency;
        }
        (area, arrivals.into_iter().max().unwrap_or(0) + FETCH)
    }

    fn window(&mut self, window: &Window, width: usize) -> Area {
        let mut ages: Vec<_> = window.taps.iter().map(|&(_, age, _)| age).chain([0]).collect();
        ages.sort_unstable();
        ages.windows(2).fold(logic(2 * CONTROL), |area, pair| {
            area + match pair[1] - pair[0] {
                gap @ ..Window::SHORTEST_LINE => {
                    Area { flip_flops: gap * width, ..Area::default() }
                }
                gap => self.memory(width, gap, Access::Registered) + logic(CONTROL),
            }
        })
    }

    fn banks(&mut self, copy: &Banked, sides: usize, writer: &Nest, width: usize) -> Area {
        let writes: Vec<_> = writer.lanes.iter().map(|lane| lane.index.clone()).collect();
        let positions = |lanes: &[Vec<Index>]| -> usize {
            let digits = copy.digits.iter().filter(|digit| digit.banks > 1);
            digits.map(|digit| digit.reach(lanes).turn.range().1 as usize + 1).product()
        };
        let depth = if sides == 2 { 2 << bits_for(copy.depth()) } else { copy.depth() };
        let access =
            if copy.wants_block_ram(width as u32) { Access::Block } else { Access::Registered };
        let sources = (writes.len() * positions(&writes)).div_ceil(copy.banks());
        let bank = self.memory(width, depth, access) + choice(sources, width) + logic(2);
        bank * copy.banks() + choice(positions(&copy.reads), width) * copy.reads.len()
    }

    fn link(&mut self, plan: &Plan, link: &Link, latencies: &[u32]) -> Area {
        let width: usize =
            plan.model.arrays[link.array].parts.iter().map(|part| part.bits() as usize).sum();
        let mut area = logic(2 * CONTROL);
        for chunks in [
            if let End::Port(input) = link.from { Some(plan.inputs[input]) } else { None },
            if let End::Port(output) = link.to { Some(plan.outputs[output]) } else { None },
        ] {
            // The gearbox between a port's chunks and the bus.
            let beat = plan.feed.bits as usize;
            let chunk = chunks.map_or(beat, |chunks| chunks.lanes * width);
            let (narrow, wide) = (chunk.min(beat), chunk.max(beat));
            let is_even = wide % narrow == 0 && chunks.is_none_or(|it| it.ragged_row.is_none());
            area = area + if is_even { choice(wide / narrow, narrow) } else { logic(3 * wide) };
        }
        if let Route::Stream { window: Some(window), .. } = &link.route {
            area = area + self.window(window, window.lanes * width);
        }
        let End::Nest(number) = link.from else { return area };
        let writer = &plan.nests[number];
        match &link.route {
            Route::Stream { depth, .. } => {
                let depth = (depth + latencies[number] as usize + 3).next_power_of_two();
                area + self.memory(writer.lanes.len() * width + 1, depth, Access::Registered)
            }
            Route::Buffer(buffer) => (buffer.copies.iter())
                .fold(area, |area, copy| area + self.banks(copy, buffer.sides, writer, width)),
        }
    }

    /// The cycles of a job of this length, and the area without the interface's own.
    pub fn plan(&mut self, plan: &Plan, length: usize) -> Estimate {
        let (nests, latencies): (Vec<_>, Vec<_>) =
            (0..plan.nests.len()).map(|number| self.nest(plan, number)).unzip();
        let links = plan.links.iter().map(|link| self.link(plan, link, &latencies));
        let area = links.chain(nests).sum();
        Estimate { cycles: outline_cycles(plan, &latencies, length), area }
    }
}
