//! Makes a module: its ports, registers, memories and instances.

use std::{cell::RefCell, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    Driver, Instance, Memory, Module, Net, NetId, Operand, Port, Signal, Write, bits_for, low_bits,
};

/// A module under construction. Equal expressions become one net.
///
/// A mistake in its use, such as a wrong width, is a fault of the generator and panics.
pub struct Builder {
    module: RefCell<Module>,
    known: RefCell<FxHashMap<(u32, Driver), NetId>>,
}

impl Builder {
    /// Starts a module. `name` must be an identifier; `summary` is printed above it.
    pub fn new(name: &str, summary: &str) -> Self {
        let module = Module { name: name.into(), summary: summary.into(), ..Module::default() };
        Self { module: module.into(), known: RefCell::default() }
    }

    /// The finished module.
    pub fn finish(self) -> Arc<Module> {
        Arc::new(self.module.into_inner())
    }

    fn signal(&self, net: NetId, width: u32) -> Signal<'_> {
        Signal { builder: self, net, width, signed: false }
    }

    fn fresh(&self, name: Option<&str>, width: u32, driver: Driver) -> Signal<'_> {
        assert!(width > 0, "a net has no bits");
        let nets = &mut self.module.borrow_mut().nets;
        nets.push(Net { width, name: name.map(String::from), driver });
        self.signal(nets.len() - 1, width)
    }

    pub(super) fn shared(&self, width: u32, driver: Driver) -> Signal<'_> {
        let mut known = self.known.borrow_mut();
        let entry = known.entry((width, driver));
        let net =
            entry.or_insert_with_key(|(_, driver)| self.fresh(None, width, driver.clone()).net);
        self.signal(*net, width)
    }

    pub(super) fn driver(&self, net: NetId) -> Driver {
        self.module.borrow().nets[net].driver.clone()
    }

    pub(super) fn value(&self, net: NetId) -> Option<u128> {
        let Driver::Constant(value) = self.module.borrow().nets[net].driver else { return None };
        Some(value)
    }

    pub(super) fn net(&self, net: NetId) -> Signal<'_> {
        self.signal(net, self.module.borrow().nets[net].width)
    }

    pub(super) fn name(&self, net: NetId, name: &str) {
        self.module.borrow_mut().nets[net].name.get_or_insert_with(|| name.into());
    }

    /// Prints a remark before whatever is made next.
    pub fn comment(&self, text: &str) {
        let mut module = self.module.borrow_mut();
        let position = module.nets.len();
        module.comments.push((position, text.into()));
    }

    fn port(&self, name: &str, is_output: bool, net: NetId) {
        let ports = &mut self.module.borrow_mut().ports;
        assert!(ports.iter().all(|port| port.name != name), "two ports are called {name}");
        ports.push(Port { name: name.into(), is_output, net });
    }

    /// Adds an input port. Its name is printed as it is.
    pub fn input(&self, name: &str, width: u32) -> Signal<'_> {
        let signal = self.fresh(Some(name), width, Driver::Outside);
        self.port(name, false, signal.net);
        signal
    }

    /// Adds an output port. Its name is printed as it is.
    pub fn output(&self, name: &str, value: Signal<'_>) {
        self.port(name, true, value.net);
    }

    /// The low `width` bits of `value`, unsigned.
    pub fn constant(&self, value: u128, width: u32) -> Signal<'_> {
        self.shared(width, Driver::Constant(low_bits(value, width)))
    }

    /// A constant bit.
    pub fn bit(&self, set: bool) -> Signal<'_> {
        self.constant(set.into(), 1)
    }

    /// A constant in the fewest bits, signed if it is negative.
    pub fn number(&self, value: i128) -> Signal<'_> {
        let width = 128 - if value < 0 { value.leading_ones() - 1 } else { value.leading_zeros() };
        self.constant(value as u128, width.max(1)).with_sign(value < 0)
    }

    /// The parts side by side, the first in the lowest bits. There must be one at least.
    pub fn join<'m>(&'m self, parts: impl IntoIterator<Item = Signal<'m>>) -> Signal<'m> {
        let mut merged: Vec<Signal<'m>> = Vec::new();
        for part in parts {
            match merged.last_mut().and_then(|last| Some((last.merged_with(part)?, last))) {
                Some((both, last)) => *last = both,
                None => merged.push(part),
            }
        }
        if let [only] = merged[..] {
            return only.with_sign(false);
        }
        let nets = merged.iter().map(|part| part.net).collect();
        self.shared(merged.iter().map(|part| part.width).sum(), Driver::Join(nets))
    }

    /// Whether all these bits are set.
    pub fn all<'m>(&'m self, bits: impl IntoIterator<Item = Signal<'m>>) -> Signal<'m> {
        bits.into_iter().fold(self.bit(true), |all, bit| all & bit)
    }

    /// Whether one of these bits is set.
    pub fn any<'m>(&'m self, bits: impl IntoIterator<Item = Signal<'m>>) -> Signal<'m> {
        bits.into_iter().fold(self.bit(false), |any, bit| any | bit)
    }

    /// A net that can be read before it is driven.
    pub fn wire(&self, name: &str, width: u32) -> Wire<'_> {
        Wire(self.fresh(Some(name), width, Driver::Forward(None)))
    }

    /// A register that can be read before it is set. A reset leaves it alone unless
    /// [`reset_to`](Register::reset_to) says otherwise.
    pub fn register(&self, name: &str, width: u32) -> Register<'_> {
        let driver = Driver::Register { next: None, enable: None, reset: None };
        Register(self.fresh(Some(name), width, driver))
    }

    /// A register of one bit, which a reset clears.
    pub fn flag(&self, name: &str) -> Register<'_> {
        self.register(name, 1).reset_to(0)
    }

    /// A memory of `depth` words.
    pub fn ram(&self, name: &str, width: u32, depth: usize) -> Ram<'_> {
        let memories = &mut self.module.borrow_mut().memories;
        memories.push(Memory {
            name: name.into(),
            width,
            depth: depth.max(2),
            contents: Vec::new(),
            image: None,
            writes: Vec::new(),
            ignores_collisions: false,
            is_block_ram: false,
        });
        Ram { builder: self, number: memories.len() - 1 }
    }

    /// A memory that holds these words from power-up.
    pub fn rom(&self, name: &str, width: u32, words: &[u128]) -> Ram<'_> {
        let rom = self.ram(name, width, words.len());
        let memory = &mut self.module.borrow_mut().memories[rom.number];
        memory.contents = words.iter().map(|&word| low_bits(word, width)).collect();
        memory.contents.resize(memory.depth, 0);
        rom
    }

    /// Places `module` here, with a signal for each of its input ports, by name.
    pub fn instance<'m>(
        &'m self,
        name: &str,
        module: &Arc<Module>,
        inputs: &[(impl AsRef<str>, Signal<'m>)],
    ) -> Instanced<'m> {
        let connect = |port: &Port| {
            let width = module.nets[port.net].width;
            if port.is_output {
                return self.fresh(Some(&format!("{name}_{}", port.name)), width, Driver::Outside);
            }
            let given = inputs.iter().find(|(name, _)| name.as_ref() == port.name);
            let (_, signal) = given.unwrap_or_else(|| panic!("{name} lacks {}", port.name));
            assert_eq!(signal.width, width, "the width of {name}.{}", port.name);
            *signal
        };
        let signals: Vec<_> = module.ports.iter().map(connect).collect();
        let connections = signals.iter().map(|signal| signal.net).collect();
        let instance = Instance { name: name.into(), module: module.clone(), connections };
        self.module.borrow_mut().instances.push(instance);
        Instanced { module: module.clone(), signals }
    }
}

/// The ports of a module that was placed in another.
pub struct Instanced<'m> {
    module: Arc<Module>,
    signals: Vec<Signal<'m>>,
}

impl<'m> Instanced<'m> {
    /// The signal on the port of this name.
    pub fn port(&self, name: &str) -> Signal<'m> {
        let position = self.module.ports.iter().position(|port| port.name == name);
        self.signals[position.unwrap_or_else(|| panic!("{} has no {name}", self.module.name))]
    }
}

/// A net that is read before it is driven.
#[derive(Clone, Copy)]
pub struct Wire<'m>(Signal<'m>);

impl<'m> Wire<'m> {
    /// Its value.
    pub fn get(self) -> Signal<'m> {
        self.0
    }

    /// Drives it, once.
    pub fn set(self, value: impl Operand<'m>) {
        let value = value.beside(self.0);
        let net = &mut self.0.builder.module.borrow_mut().nets[self.0.net];
        assert_eq!(value.width, net.width, "the width of {:?}", net.name);
        assert_eq!(net.driver, Driver::Forward(None), "{:?} is driven twice", net.name);
        net.driver = Driver::Forward(Some(value.net));
    }
}

/// A register that is read before it is set.
#[derive(Clone, Copy)]
pub struct Register<'m>(Signal<'m>);

impl<'m> Register<'m> {
    /// Its value.
    pub fn get(self) -> Signal<'m> {
        self.0
    }

    /// Gives it a value after a reset.
    #[must_use]
    pub fn reset_to(self, value: u128) -> Self {
        let net = &mut self.0.builder.module.borrow_mut().nets[self.0.net];
        if let Driver::Register { reset, .. } = &mut net.driver {
            *reset = Some(low_bits(value, net.width));
        }
        self
    }

    /// It takes `value`, resized to fit, on every clock edge.
    pub fn set(self, value: impl Operand<'m>) {
        self.set_when(self.0.builder.bit(true), value);
    }

    /// The bit is 1 from `start` until `end`. If both come at once, `start` wins.
    pub fn set_between(self, start: Signal<'m>, end: Signal<'m>) {
        self.set(start | (self.0 & !end));
    }

    /// It counts the edges at which `step` is 1, and returns to 0 at the `last`.
    pub fn count(self, step: Signal<'m>, last: Signal<'m>) {
        self.set_when(step, last.mux(self.0.builder.bit(false), self.0 + 1));
    }

    /// It takes `value`, resized to fit, on the edges at which `condition` is 1. A later call
    /// overrides an earlier one.
    pub fn set_when(self, condition: Signal<'m>, value: impl Operand<'m>) {
        let builder = self.0.builder;
        let (mut value, mut condition) = (value.beside(self.0).resize(self.0.width), condition);
        assert_eq!(condition.width, 1, "a condition is one bit");
        let Driver::Register { next, enable, reset } = builder.driver(self.0.net) else { return };
        if let Some(earlier) = next {
            value = condition.mux(value, builder.net(earlier));
            condition = enable.map_or(builder.bit(true), |enable| builder.net(enable) | condition);
        }
        let enable = (condition.value() != Some(1)).then_some(condition.net);
        builder.module.borrow_mut().nets[self.0.net].driver =
            Driver::Register { next: Some(value.net), enable, reset };
    }
}

/// A memory of a module under construction.
#[derive(Clone, Copy)]
pub struct Ram<'m> {
    builder: &'m Builder,
    number: usize,
}

impl<'m> Ram<'m> {
    fn shape(self) -> (u32, usize) {
        let memory = &self.builder.module.borrow().memories[self.number];
        (memory.width, memory.depth)
    }

    /// See [`Memory::ignores_collisions`].
    #[must_use]
    pub fn ignoring_collisions(self) -> Self {
        self.builder.module.borrow_mut().memories[self.number].ignores_collisions = true;
        self
    }

    /// See [`Memory::is_block_ram`].
    #[must_use]
    pub fn in_block_ram(self) -> Self {
        self.builder.module.borrow_mut().memories[self.number].is_block_ram = true;
        self
    }

    /// See [`Memory::image`].
    #[must_use]
    pub fn loaded_from(self, file: &str) -> Self {
        self.builder.module.borrow_mut().memories[self.number].image = Some(file.into());
        self
    }

    /// The word at `address` now. Synthesis can use block RAM only if a register follows.
    pub fn read(self, address: Signal<'m>) -> Signal<'m> {
        let (width, depth) = self.shape();
        self.builder.shared(width, Driver::Read(self.number, address.resize(bits_for(depth)).net))
    }

    /// Adds a write port.
    pub fn write(self, enable: Signal<'m>, address: Signal<'m>, data: Signal<'m>) {
        assert_eq!(enable.width, 1, "a condition is one bit");
        self.write_parts(enable, address, data);
    }

    /// Adds a write port with an enable for each of a word's equal parts, such as its bytes.
    pub fn write_parts(self, enables: Signal<'m>, address: Signal<'m>, data: Signal<'m>) {
        let (width, depth) = self.shape();
        assert_eq!((width % enables.width, data.width), (0, width), "the widths of a write");
        let address = address.resize(bits_for(depth)).net;
        for (part, data) in (0..).zip(data.split(width / enables.width)) {
            let (enable, low) = (enables.bit(part).net, part * data.width);
            let write = Write { enable, address, data: data.net, low };
            self.builder.module.borrow_mut().memories[self.number].writes.push(write);
        }
    }
}
