//! The RAM, and the registers of the timer and the UART.

use std::sync::Arc;

use super::{bus::Slave, hardware_channel};
use crate::netlist::{Builder, Module, Signal};

/// Each register's name in the firmware and its meaning, a word apart.
pub(in crate::system) const REGISTERS: [(&str, &str); 5] = [
    ("TIMER_LOW", "the cycles since reset"),
    ("TIMER_HIGH", "their high word, as it was when the low word was last read"),
    ("UART_RECEIVE", "reading takes a byte; bit 8 is set if there was one"),
    ("UART_SEND", "writing sends a byte; reads as 1 while one is being sent"),
    ("CONTROL", "bit 0 drives `listening`, and bit 1 drains the hardware channels"),
];

/// The UART holds the bytes that arrive while the firmware reports a bad frame.
const UART_BYTES: usize = 64;

pub(super) fn ram(bytes: usize, image: &str) -> Arc<Module> {
    let m = Builder::new("ram", "The firmware and its data.");
    let bits = bytes.ilog2();
    let bus = Slave::new(&m, bits);
    let words = m.ram("words", 32, bytes / 4).ignoring_collisions().loaded_from(image);
    let strobes = (bus.strobes & bus.writes.repeat(4)).named("strobes");
    words.write_parts(strobes, bus.write_address.bits(2..bits), bus.data);
    bus.answer(words.read(bus.read_address.bits(2..bits)));
    m.finish()
}

/// Counts off the ten bits of a byte, from a pulse of `start` while it is not busy. The first tick
/// comes after `first` cycles. Returns whether it is busy, the tick, and how many ticks are left.
fn bit_clock<'m>(
    name: &str,
    start: Signal<'m>,
    abort: Signal<'m>,
    [first, period]: [Signal<'m>; 2],
) -> [Signal<'m>; 3] {
    let m = start.builder();
    let left = m.register(&format!("{name}_bits_left"), 4).reset_to(0);
    let wait = m.register(&format!("{name}_wait"), 16).reset_to(0);
    let busy = left.get().any().named(&format!("{name}_busy"));
    let tick = (busy & wait.get().equals(1)).named(&format!("{name}_tick"));
    wait.set(busy.mux(tick.mux(period, wait.get() - 1), first));
    left.set_when(tick, abort.mux(m.constant(0, 4), left.get() - 1));
    left.set_when(start & !busy, 10);
    [busy, tick, left.get()]
}

/// Returns whether it is busy.
fn sender<'m>(start: Signal<'m>, byte: Signal<'m>, bit_cycles: Signal<'m>) -> Signal<'m> {
    let m = start.builder();
    m.comment("The UART sends a start bit, eight data bits and a stop bit.");
    let [busy, tick, _] = bit_clock("send", start, m.bit(false), [bit_cycles; 2]);
    let bits = m.register("send_bits", 9).reset_to(0x1ff);
    bits.set_when(tick, m.join([bits.get().bits(1..9), m.bit(true)]));
    bits.set_when(start & !busy, m.join([m.bit(false), byte]));
    m.output("uart_tx", bits.get().bit(0));
    busy
}

/// Returns a byte, and a pulse when it is whole.
fn receiver(bit_cycles: Signal<'_>) -> [Signal<'_>; 2] {
    let m = bit_cycles.builder();
    m.comment("It samples each bit in the middle. Two registers bring the line into this clock.");
    let low = (!m.input("uart_rx", 1)).delay_cleared(2).named("line_is_low");
    let glitch = m.wire("glitch", 1);
    let [_, tick, left] =
        bit_clock("receive", low, glitch.get(), [bit_cycles.shift_right(1), bit_cycles]);
    glitch.set(left.equals(10) & !low);
    let byte = m.register("received_byte", 8);
    byte.set_when(tick, m.join([byte.get().bits(1..8), !low]));
    [byte.get(), (tick & left.equals(1) & !low).named("received")]
}

/// The slave that holds the [`REGISTERS`].
pub(super) fn devices() -> Arc<Module> {
    let m = Builder::new("devices", "The timer, the UART and the control register.");
    let (bus, bit_cycles) = (Slave::new(&m, 5), m.input("bit_cycles", 16));
    let number = |name| REGISTERS.iter().position(|(known, _)| *known == name).expect("listed");
    let reads = |name| bus.reads & bus.read_address.bits(2..5).equals(number(name));
    let writes = |name| bus.writes & bus.write_address.bits(2..5).equals(number(name));

    m.comment("The timer.");
    let cycles = m.register("cycles", 64).reset_to(0);
    cycles.set(cycles.get() + 1);
    let high = cycles.get().bits(32..64).sampled(reads("TIMER_LOW")).named("cycles_high");

    let sending = sender(writes("UART_SEND"), bus.data.bits(0..8), bit_cycles);
    let [byte, is_whole] = receiver(bit_cycles);
    let inputs = [("in_data", byte), ("in_valid", is_whole), ("out_ready", reads("UART_RECEIVE"))];
    let bytes = m.instance("bytes", &hardware_channel(8, UART_BYTES), &inputs);
    let oldest = m.join([bytes.port("out_data"), bytes.port("out_valid")]);

    m.comment("The control register, and what the processor reads.");
    let control = m.register("control", 2).reset_to(0);
    control.set_when(writes("CONTROL"), bus.data);
    m.output("listening", control.get().bit(0));
    m.output("drain", control.get().bit(1));
    let words = [cycles.get().bits(0..32), high, oldest, sending, control.get()];
    bus.answer(bus.read_address.bits(2..5).pick(&words));
    m.finish()
}
