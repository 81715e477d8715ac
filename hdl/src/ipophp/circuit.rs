//! Joins the registers, the counters, the memories and the lanes.

use psiray::element::{Element, ElementType};

use super::{
    Ipophp,
    sequence::{self, Settings},
    settings::{OPERANDS, Setting},
};
use crate::{
    interface::{Fault, Progress, RegisterMap, Registers, Top, Window},
    model::{Parameter, Signature},
    netlist::{Builder, Ram, Signal, bits_for},
};

const SUMMARY: &str = "Inner, outer, Hadamard and Kronecker products and reductions, as one loop nest \
    in registers.\nWrite the settings and the operands, set bit 0 at address 0, wait for bit 1 \
    there or for\n`interrupt`, and read the result.";

/// The cycles from a position to its element.
const READING: u32 = 2;

impl Ipophp {
    /// The cycles from the loops' last point until the last lane has stored its result.
    pub(super) fn draining(&self) -> u32 {
        sequence::LATENCY
            + READING
            + self.longest_route()
            + self.total_latency()
            + self.lanes as u32
            - 1
    }

    /// The settings, and arrays of these shapes: each operand's, and then the result's.
    pub(super) fn signature(&self, operands: &[Vec<usize>], result: Vec<usize>) -> Signature {
        let array = |name: &str, element: ElementType, dims| Parameter {
            name: name.into(),
            element,
            dims,
            beyond_length: None,
        };
        let mut inputs =
            vec![array(RegisterMap::SETTINGS, u32::TYPE, vec![self.registers().len()])];
        let operands = OPERANDS.iter().zip(operands);
        inputs.extend(operands.map(|(name, dims)| array(name, self.element, dims.clone())));
        let outputs = vec![array("c", self.result_element(), result)];
        Signature { name: self.name.clone(), inputs, outputs, length: None }
    }
}

/// The element at `position` of a lane's own copy of an operand, which the host writes with all
/// the other copies. That lets the lanes follow any strides without ever meeting at a memory.
fn element<'m>(
    plan: &Ipophp,
    name: &str,
    [enables, word, data]: [Signal<'m>; 3],
    position: Signal<'m>,
) -> Signal<'m> {
    let (m, bits) = (position.builder(), plan.operand_type().bits());
    let (width, per_word) = (bits.max(32), (32 / bits).max(1));
    let copy = m.ram(&format!("{name}_copy"), width, plan.memory / per_word as usize);
    let copy = copy.ignoring_collisions();
    if bits == 64 {
        let halves = [!word.bit(0), word.bit(0)].map(|half| half.mux(enables, 0));
        copy.write_parts(m.join(halves), word.shift_right(1), m.join([data; 2]));
    } else {
        copy.write_parts(enables, word, data);
    }
    let stored = copy.read(position.shift_right(per_word.ilog2())).delay(1);
    position.delay(1).pick(&stored.split(bits)).delay(READING - 1).named(name)
}

/// The word of the result that the host last read. Results go to the lanes' banks in turn, but
/// those that were folded all lie in the last. Beyond the `rows` that were written it is 0.
fn result_word<'m>(
    registers: &Registers<'m>,
    window: &Window,
    banks: &[Ram<'m>],
    [were_folded, rows]: [Signal<'m>; 2],
    words: u32,
) -> Signal<'m> {
    let [happens, word] = registers.read_of(window);
    let position = word.shift_right(words.ilog2());
    let row = were_folded.mux(position, position.shift_right(banks.len().ilog2())).named("c_row");
    let bank = (position | were_folded.repeat(position.width())).resize(bits_for(banks.len()));
    let stored: Vec<_> = banks.iter().map(|bank| bank.read(row).sampled(happens)).collect();
    let element = bank.sampled(happens).named("c_bank").pick(&stored);
    let word = word.bit(0).sampled(happens).pick(&element.split(32));
    row.below(rows).sampled(happens).named("c_written").mux(word, 0)
}

fn add_circuit(m: &Builder, plan: &Ipophp, map: &RegisterMap) {
    let registers = Registers::without_memories(m, map);
    let settings = Settings::new(m, plan, &registers);
    m.comment("One job runs at a time. One whose loops are empty or stand still is done at once.");
    let busy = m.register("busy", 1).reset_to(0);
    let asked = (registers.start() & !busy.get()).named("asked");
    let accepted = (asked & settings.are_runnable()).named("accepted");
    let sequence = settings.sequence(accepted);

    let mut orders = sequence.orders.through(|delayed| settings.at_term(READING, delayed));
    let depth = plan.result_memory() / plan.lanes;
    let rows = m.register("c_rows", bits_for(depth + 1)).reset_to(0);
    rows.set_when(orders.writes.delay_cleared(plan.total_latency()), rows.get() + 1);
    rows.set_when(accepted, 0);
    let (mut point, mut totals, mut banks) = (sequence.point, Vec::new(), Vec::new());
    for lane in 0..plan.lanes as u32 {
        m.comment(&format!("Lane {lane}"));
        let read = |(window, &position): (&Window, _)| {
            let name = format!("lane{lane}_{}", window.name);
            element(plan, &name, registers.write_to(window), position)
        };
        let operands: Vec<_> = map.windows.iter().zip(&point.positions).map(read).collect();
        let valid = settings.at_term(READING, &|by| point.valid.delay(by));
        let total =
            settings.lane([operands[0], operands[operands.len() - 1]], valid, orders, &totals);
        let bank =
            m.ram(&format!("lane{lane}_c"), total.value.width(), depth).ignoring_collisions();
        let row = rows.get().resize(bits_for(depth)).delay(lane);
        bank.write(orders.writes.delay_cleared(plan.total_latency()), row, total.value);
        totals.push(total);
        banks.push(bank);
        (point, orders) = (settings.after(&point), orders.through(|delayed| delayed(1)));
    }

    m.comment("The result, as the host reads it");
    let along = settings.get(Setting::Along);
    let were_folded = m.register("c_folded", 1).reset_to(0);
    were_folded.set_when(accepted, along);
    let layout = [if plan.has_totals() { were_folded.get() } else { along }, rows.get()];
    let (window, words) = (&map.windows[plan.operands()], plan.result_type().bits() / 32);
    let stored = result_word(&registers, window, &banks, layout, words);

    let ended = sequence.ends.delay_cleared(plan.draining()).named("ended");
    busy.set(accepted | (busy.get() & !ended));
    let refused = (asked & !accepted).named("refused");
    let progress =
        Progress { idle: !busy.get() & !registers.start(), ready: asked, done: ended | refused };
    registers.finish_with(progress, &[(Fault::Length, refused)], &[stored]);
}

/// The circuit. Its signature has the whole of each memory.
pub(super) fn top(plan: &Ipophp) -> Top {
    let (m, map) = (Builder::new(&plan.name, SUMMARY), plan.map());
    add_circuit(&m, plan, &map);
    let operands = vec![vec![plan.memory]; plan.operands()];
    let signature = plan.signature(&operands, vec![plan.result_memory()]);
    let cycle_limit = (plan.memory as u64 * plan.result_memory() as u64) + 1000;
    Top { registers: Some(map), ..Top::of(m, signature, cycle_limit) }
}
