//! An AXI4-Lite slave with Vitis HLS's control registers, arguments, and arrays in RAM.

use super::{Fault, RegisterMap, Window};
use crate::{
    model::Length,
    netlist::{Builder, Ram, Register, Signal, bits_for},
};

/// How a circuit's jobs are going, for the control register.
#[derive(Clone, Copy)]
pub struct Progress<'m> {
    /// No job is running.
    pub idle: Signal<'m>,
    /// A pulse: the job that was asked for has its arguments, and another may be asked for.
    pub ready: Signal<'m>,
    /// A pulse: a job has ended.
    pub done: Signal<'m>,
}

/// The ports `s_axi_control_*` and `interrupt` of a module under construction, and what lies
/// behind them. A write takes three cycles and a read two; every answer is OKAY.
#[must_use = "the port is complete only after `finish`"]
pub struct Registers<'m> {
    map: RegisterMap,
    write: Access<'m>,
    read: Access<'m>,
    data: Signal<'m>,
    strobes: Signal<'m>,
    start: Register<'m>,
    arguments: Vec<Signal<'m>>,
    memories: Vec<Ram<'m>>,
}

/// A read or a write by the host.
#[derive(Clone, Copy)]
struct Access<'m> {
    happens: Signal<'m>,
    address: Signal<'m>,
}

impl<'m> Access<'m> {
    /// Whether the address is among the `span` from `offset`, which is a multiple of it.
    fn is_within(self, offset: u32, span: u32) -> Signal<'m> {
        let (low, width) = (span.ilog2(), self.address.width());
        if low == width {
            return self.address.builder().bit(true);
        }
        self.address.bits(low..width).equals(offset >> low)
    }

    fn of_register(self, offset: u32) -> Signal<'m> {
        self.happens & self.is_within(offset, 4)
    }

    fn word_in(self, span: u32) -> Signal<'m> {
        self.address.bits(2..span.ilog2())
    }
}

fn port(name: &str) -> String {
    format!("s_axi_control_{name}")
}

/// The valid bit of an answer, which rises after `asked` and falls when the host takes it.
fn answer<'m>(m: &'m Builder, channel: &str, pending: Register<'m>, asked: Signal<'m>) {
    m.output(&port(&format!("{channel}resp")), m.constant(0, 2));
    m.output(&port(&format!("{channel}valid")), pending.get());
    pending.set_between(asked, m.input(&port(&format!("{channel}ready")), 1));
}

/// A bit that `event` sets and `clear` clears. No event is lost to a clear in the same cycle.
fn sticky<'m>(name: &str, event: Signal<'m>, clear: Signal<'m>) -> Signal<'m> {
    let flag = event.builder().flag(name);
    flag.set_between(event, clear);
    flag.get()
}

impl<'m> Registers<'m> {
    /// Adds the port to `m`.
    pub fn new(m: &'m Builder, map: &RegisterMap) -> Self {
        let memories = map.windows.iter().map(|window| memory(m, window)).collect();
        Self { memories, ..Self::without_memories(m, map) }
    }

    /// The port of a circuit that brings its own memories, and ends with [`Self::finish_with`].
    pub(crate) fn without_memories(m: &'m Builder, map: &RegisterMap) -> Self {
        m.comment("AXI4-Lite: a write is taken once both its address and its data are there.");
        let writing = m.flag("host_writes");
        let written = m.flag("write_answered");
        let address = m.input(&port("awaddr"), map.address_bits());
        let has_address = m.input(&port("awvalid"), 1);
        m.output(&port("awready"), writing.get());
        let (data, strobes) = (m.input(&port("wdata"), 32), m.input(&port("wstrb"), 4));
        writing.set(has_address & m.input(&port("wvalid"), 1) & !writing.get() & !written.get());
        m.output(&port("wready"), writing.get());
        answer(m, "b", written, writing.get());
        let write = Access { happens: writing.get(), address };

        let answered = m.flag("read_answered");
        let address = m.input(&port("araddr"), map.address_bits());
        let happens = (m.input(&port("arvalid"), 1) & !answered.get()).named("host_reads");
        m.output(&port("arready"), !answered.get());
        answer(m, "r", answered, happens);

        let mut registers = Self {
            map: map.clone(),
            write,
            read: Access { happens, address },
            data,
            strobes,
            start: m.flag("ap_start"),
            arguments: Vec::new(),
            memories: Vec::new(),
        };
        for argument in &map.arguments {
            m.comment(&format!("{:#04x}: {}", argument.offset, argument.name));
            let name = format!("{}_argument", argument.name);
            registers.arguments.push(registers.setting(&name, argument.offset, argument.bits));
        }
        registers
    }

    fn writes_byte(&self, address: u32) -> Signal<'m> {
        self.write.of_register(address & !3) & self.strobes.bit(address % 4)
    }

    /// A register that only the host changes, a byte at a time.
    fn setting(&self, name: &str, offset: u32, bits: u32) -> Signal<'m> {
        let m = self.data.builder();
        let byte = |number: u32| {
            let name = if bits <= 8 { name.into() } else { format!("{name}_byte{number}") };
            let byte = m.register(&name, (bits - 8 * number).min(8)).reset_to(0);
            byte.set_when(
                self.writes_byte(offset + number),
                self.data.split(8)[number as usize % 4],
            );
            byte.get()
        };
        m.join((0..bits.div_ceil(8)).map(byte)).named(name)
    }

    /// Whether the host has asked for a job. It stays 1 until [`Progress::ready`], and beyond that
    /// under auto-restart.
    pub fn start(&self) -> Signal<'m> {
        self.start.get()
    }

    /// The argument at this position in the map, which the host may change at any time.
    pub fn argument(&self, number: usize) -> Signal<'m> {
        self.arguments[number]
    }

    /// A pulse: the host is writing an argument, whose new value shows in the next cycle.
    pub(crate) fn arguments_change(&self) -> Signal<'m> {
        self.write.happens & !self.write.is_within(RegisterMap::CONTROL, 0x10)
    }

    /// The first argument in the width of a core's `length`, and whether it is in range.
    pub(crate) fn length(&self, length: &Length) -> (Signal<'m>, Signal<'m>) {
        let (given, width) = (self.argument(0), bits_for(length.greatest + 1));
        let (low, fits) = (given.resize(width), !given.shift_right(width).any());
        (low, fits & low.at_least(length.least) & low.below(length.greatest + 1))
    }

    /// The RAM of 32-bit words behind the window at this position in the map. The circuit reads an
    /// input's, through a register, and writes an output's.
    pub fn memory(&self, number: usize) -> Ram<'m> {
        self.memories[number]
    }

    /// The host's write to an input's window: its byte enables, the word's address, and the word.
    pub(crate) fn write_to(&self, window: &Window) -> [Signal<'m>; 3] {
        let chosen = self.write.happens & self.write.is_within(window.offset, window.span());
        let enables = (self.strobes & chosen.repeat(4)).named(&format!("{}_strobes", window.name));
        [enables, self.write.word_in(window.span()), self.data]
    }

    /// Whether the host reads, and the address of the word if that is in an output's window.
    pub(crate) fn read_of(&self, window: &Window) -> [Signal<'m>; 2] {
        [self.read.happens, self.read.word_in(window.span())]
    }

    /// Completes the port. Each of `faults` is a pulse that sets its bit of the status register.
    pub fn finish(self, progress: Progress<'m>, faults: &[(Fault, Signal<'m>)]) {
        let mut stored = Vec::new();
        for (window, memory) in self.map.windows.iter().zip(&self.memories) {
            let name = &window.name;
            self.data.builder().comment(&format!("{:#04x}: {name}", window.offset));
            if window.is_output {
                let [happens, word] = self.read_of(window);
                stored.push(memory.read(word).sampled(happens).named(&format!("{name}_read")));
            } else {
                let [enables, word, data] = self.write_to(window);
                memory.write_parts(enables, word, data);
            }
        }
        self.finish_with(progress, faults, &stored);
    }

    /// `stored` has the word that each output's window gave at the host's last read.
    pub(crate) fn finish_with(
        self,
        progress: Progress<'m>,
        faults: &[(Fault, Signal<'m>)],
        stored: &[Signal<'m>],
    ) {
        let (m, map) = (self.data.builder(), &self.map);
        let mut words = self.control(progress);

        m.comment(&format!("{:#04x}: the faults since this register was last read", map.status()));
        let status = Fault::ALL.map(|kind| {
            let event = m.any(faults.iter().filter(|fault| fault.0 == kind).map(|fault| fault.1));
            let name = format!("{kind:?}_fault").to_lowercase();
            let clear = self.read.of_register(map.status());
            if event.value().is_some() { event } else { sticky(&name, event, clear) }
        });
        words.push((map.status(), m.join(status)));
        for (argument, value) in map.arguments.iter().zip(&self.arguments) {
            let parts = value.resize(argument.bits.next_multiple_of(32)).split(32);
            words.extend((argument.offset..).step_by(4).zip(parts));
        }

        m.comment("What the host reads. Inputs' windows and unused addresses give 0.");
        let only_if = |condition: Signal<'m>, word: Signal<'m>| condition.mux(word, 0);
        let word = words.iter().map(|&(at, word)| only_if(self.read.is_within(at, 4), word));
        let word = word.reduce(|a, b| a | b).expect("there is a control register");
        let mut word = word.sampled(self.read.happens).named("register_read").resize(32);
        for (window, &stored) in map.windows.iter().filter(|window| window.is_output).zip(stored) {
            let chosen = self.read.is_within(window.offset, window.span());
            let chosen = chosen.sampled(self.read.happens);
            word = chosen.named(&format!("{}_chosen", window.name)).mux(stored, word);
        }
        m.output(&port("rdata"), word);
    }

    /// The first four registers, each with its address.
    fn control(&self, Progress { idle, ready, done }: Progress<'m>) -> Vec<(u32, Signal<'m>)> {
        let m = self.data.builder();
        m.comment("0x00: start, done, idle, ready and auto-restart");
        let written = self.writes_byte(RegisterMap::CONTROL);
        let restart = m.flag("auto_restart");
        restart.set_when(written, self.data.bit(7));
        self.start.set_when(ready, restart.get());
        self.start.set_when(written & self.data.bit(0), 1);
        let read = self.read.of_register(RegisterMap::CONTROL);
        let flags = [sticky("ap_done", done, read), idle, sticky("ap_ready", ready, read)];

        m.comment("0x04, 0x08, 0x0c: interrupts");
        let global = self.setting("global_enable", RegisterMap::GLOBAL_ENABLE, 1);
        let enabled = self.setting("interrupt_enable", RegisterMap::INTERRUPT_ENABLE, 2);
        let raised = m.register("interrupt_status", 2).reset_to(0);
        let toggled =
            self.data.bits(0..2) & self.writes_byte(RegisterMap::INTERRUPT_STATUS).repeat(2);
        raised.set((raised.get() ^ toggled) | (m.join([done, ready]) & enabled));
        let interrupt = (global & raised.get().any()).delay_cleared(1).named("interrupting");
        m.output("interrupt", interrupt);

        let high = [m.constant(0, 3), restart.get(), m.bit(false), interrupt];
        vec![
            (RegisterMap::CONTROL, m.join([self.start()].into_iter().chain(flags).chain(high))),
            (RegisterMap::GLOBAL_ENABLE, global),
            (RegisterMap::INTERRUPT_ENABLE, enabled),
            (RegisterMap::INTERRUPT_STATUS, raised.get()),
        ]
    }
}

fn memory<'m>(m: &'m Builder, window: &Window) -> Ram<'m> {
    m.ram(&format!("{}_words", window.name), 32, window.words()).ignoring_collisions()
}
