//! Runs just the bits of a circuit that some of its ports depend on.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::netlist::{Binary, Driver, Module, NetId, low_bits};

/// A position in [`Control::values`].
pub(super) type Slot = usize;

/// What is worked out in each cycle, from earlier slots.
enum Step {
    Not(Slot),
    Differs(Slot, u128),
    Equals(Slot, u128),
    /// With the operands' widths.
    Binary(Binary, [Slot; 2], [u32; 2]),
    Mux([Slot; 3]),
    Down(Slot, u32),
    /// The second, shifted up, beside the first.
    Join(Slot, Slot, u32),
    Repeat(Slot),
    Read(usize, Slot),
}

/// Some bits of a net, in one of the instances.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Bits {
    scope: usize,
    net: NetId,
    range: Range<u32>,
}

struct Scope<'a> {
    module: &'a Module,
    /// The scope around this one, and the nets on the ports.
    outside: Option<(usize, &'a [NetId])>,
}

#[derive(Default)]
pub(super) struct Control<'a> {
    pub values: Vec<u128>,
    steps: Vec<(Slot, u128, Step)>,
    /// Each register, with its next value and its enable.
    registers: Vec<[Slot; 3]>,
    memories: Vec<Vec<u128>>,
    /// The memory, and the enable, address and data.
    writes: Vec<(usize, [Slot; 3])>,
    latched: Vec<u128>,
    scopes: Vec<Scope<'a>>,
    known: FxHashMap<Bits, Slot>,
    /// Registers and memory reads whose inputs are not followed yet.
    pending: Vec<(Bits, usize)>,
}

impl<'a> Control<'a> {
    pub fn new(top: &'a Module) -> Self {
        Self { scopes: vec![Scope { module: top, outside: None }], ..Self::default() }
    }

    /// The slot of a port, to set or to read; `None` if it depends on arithmetic beyond 128 bits.
    pub fn port(&mut self, name: &str) -> Option<Slot> {
        let port = self.scopes[0].module.ports.iter().find(|port| port.name == name)?;
        let slot = self.whole(0, port.net)?;
        while let Some((bits, target)) = self.pending.pop() {
            self.follow(bits, target)?;
        }
        Some(slot)
    }

    fn slot(&mut self, value: u128) -> Slot {
        self.values.push(value);
        self.values.len() - 1
    }

    fn step(&mut self, width: u32, step: Step) -> Slot {
        let slot = self.slot(0);
        self.steps.push((slot, low_bits(u128::MAX, width), step));
        slot
    }

    fn width(&self, scope: usize, net: NetId) -> u32 {
        self.scopes[scope].module.nets[net].width
    }

    fn whole(&mut self, scope: usize, net: NetId) -> Option<Slot> {
        self.bits(scope, net, 0..self.width(scope, net))
    }

    fn follow(&mut self, Bits { scope, net, range }: Bits, target: usize) -> Option<()> {
        let module = self.scopes[scope].module;
        match module.nets[net].driver {
            Driver::Register { next, enable, .. } => {
                let enable =
                    enable.map_or(Some(self.slot(1)), |enable| self.whole(scope, enable))?;
                let next = self.bits(scope, next?, range)?;
                self.registers.push([target, next, enable]);
            }
            Driver::Read(memory, _) => {
                for write in &module.memories[memory].writes {
                    (self.width(scope, write.data) == module.memories[memory].width)
                        .then_some(())?;
                    let data = self.bits(scope, write.data, range.clone())?;
                    let port =
                        [self.whole(scope, write.enable)?, self.whole(scope, write.address)?, data];
                    self.writes.push((target, port));
                }
            }
            _ => {}
        }
        Some(())
    }

    /// The scope and the net that drive a port from its other side, unless it is the top's input.
    fn across(&mut self, scope: usize, net: NetId) -> Option<(usize, NetId)> {
        let Scope { module, outside } = self.scopes[scope];
        if let Some(port) = module.ports.iter().position(|port| port.net == net && !port.is_output)
        {
            return outside.map(|(outer, connections)| (outer, connections[port]));
        }
        let (instance, port) = module.instances.iter().find_map(|instance| {
            let mut ports = instance.module.ports.iter().zip(&instance.connections);
            Some((instance, ports.find(|&(port, &outer)| port.is_output && outer == net)?.0))
        })?;
        let is_it = |known: &Scope<'_>| {
            known.outside.is_some_and(|(outer, nets)| {
                outer == scope && std::ptr::eq(nets, &instance.connections[..])
            })
        };
        let inner = self.scopes.iter().position(is_it).unwrap_or_else(|| {
            self.scopes.push(Scope {
                module: &instance.module,
                outside: Some((scope, &instance.connections)),
            });
            self.scopes.len() - 1
        });
        Some((inner, port.net))
    }

    fn bits(&mut self, scope: usize, net: NetId, range: Range<u32>) -> Option<Slot> {
        let (key, Range { start, end }) =
            (Bits { scope, net, range: range.clone() }, range.clone());
        if let Some(&slot) = self.known.get(&key) {
            return Some(slot);
        }
        let (module, width) =
            (self.scopes[scope].module, Some(end - start).filter(|&width| width <= 128)?);
        let cut = |value: u128| low_bits(value.unbounded_shr(start), width);
        let slot = match &module.nets[net].driver {
            Driver::Constant(value) => self.slot(cut(*value)),
            Driver::Forward(source) => self.bits(scope, (*source)?, range)?,
            Driver::Slice(whole, low) => self.bits(scope, *whole, low + start..low + end)?,
            Driver::Outside => match self.across(scope, net) {
                Some((scope, net)) => self.bits(scope, net, range)?,
                None if width == module.nets[net].width => self.slot(0),
                None => self.part(&key)?,
            },
            Driver::Register { reset, .. } => {
                self.pending.push((key.clone(), self.values.len()));
                self.slot(cut(reset.unwrap_or(0)))
            }
            Driver::Read(memory, address) => {
                let (memory, address) = (&module.memories[*memory], self.whole(scope, *address)?);
                let words = (0..memory.depth.next_power_of_two())
                    .map(|at| memory.contents.get(at).map_or(0, |&word| cut(word)));
                self.pending.push((key.clone(), self.memories.len()));
                self.memories.push(words.collect());
                self.step(width, Step::Read(self.memories.len() - 1, address))
            }
            Driver::Join(parts) => self.joined(&key, parts)?,
            Driver::Binary(op, ..)
                if start > 0 && !matches!(op, Binary::And | Binary::Or | Binary::Xor) =>
            {
                self.part(&key)?
            }
            driver => {
                let step = self.logic(&key, driver)?;
                self.step(width, step)
            }
        };
        Some(*self.known.entry(key).or_insert(slot))
    }

    /// Bits that are cut from the whole net.
    fn part(&mut self, Bits { scope, net, range }: &Bits) -> Option<Slot> {
        let whole = self.whole(*scope, *net)?;
        Some(self.step(range.end - range.start, Step::Down(whole, range.start)))
    }

    fn joined(&mut self, Bits { scope, range, .. }: &Bits, parts: &[NetId]) -> Option<Slot> {
        let (mut joined, mut low) = (None, 0);
        for &part in parts {
            let high = low + self.width(*scope, part);
            let (start, end) = (range.start.max(low), range.end.min(high));
            if start < end {
                let more = self.bits(*scope, part, start - low..end - low)?;
                let both = joined
                    .map(|below| self.step(128, Step::Join(below, more, start - range.start)));
                joined = both.or(Some(more));
            }
            low = high;
        }
        joined
    }

    fn logic(&mut self, Bits { scope, range, .. }: &Bits, driver: &Driver) -> Option<Step> {
        let (scope, same) =
            (*scope, |control: &mut Self, net| control.bits(*scope, net, range.clone()));
        Some(match *driver {
            Driver::Not(a) => Step::Not(same(self, a)?),
            Driver::Any(a) => Step::Differs(self.whole(scope, a)?, 0),
            Driver::All(a) => {
                Step::Equals(self.whole(scope, a)?, low_bits(u128::MAX, self.width(scope, a)))
            }
            Driver::Repeat(a) => Step::Repeat(self.whole(scope, a)?),
            Driver::Mux(condition, yes, no) => {
                Step::Mux([self.whole(scope, condition)?, same(self, yes)?, same(self, no)?])
            }
            Driver::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b) => {
                Step::Binary(op, [same(self, a)?, same(self, b)?], [128; 2])
            }
            Driver::Binary(op, a, b) => Step::Binary(
                op,
                [self.whole(scope, a)?, self.whole(scope, b)?],
                [a, b].map(|net| self.width(scope, net)),
            ),
            _ => return None,
        })
    }

    /// Works out everything from the registers and the inputs.
    pub fn settle(&mut self) {
        let values = &mut self.values[..];
        for (slot, mask, step) in &self.steps {
            values[*slot] = mask
                & match *step {
                    Step::Not(a) => !values[a],
                    Step::Differs(a, value) => (values[a] != value).into(),
                    Step::Equals(a, value) => (values[a] == value).into(),
                    Step::Binary(op, [a, b], widths) => binary(op, values[a], values[b], widths),
                    Step::Mux([condition, yes, no]) => {
                        values[if values[condition] == 1 { yes } else { no }]
                    }
                    Step::Down(a, count) => values[a] >> count,
                    Step::Join(low, high, count) => values[low] | values[high] << count,
                    Step::Repeat(bit) => values[bit].wrapping_neg(),
                    Step::Read(memory, address) => self.memories[memory][values[address] as usize],
                };
        }
    }

    /// The clock edge.
    pub fn tick(&mut self) {
        let values = &mut self.values[..];
        for &(memory, [enable, address, data]) in &self.writes {
            if values[enable] == 1 {
                self.memories[memory][values[address] as usize] = values[data];
            }
        }
        self.latched.clear();
        self.latched.extend(
            self.registers
                .iter()
                .map(|&[now, next, enable]| values[if values[enable] == 1 { next } else { now }]),
        );
        self.registers
            .iter()
            .zip(&self.latched)
            .for_each(|(register, &value)| values[register[0]] = value);
    }
}

fn binary(op: Binary, a: u128, b: u128, widths: [u32; 2]) -> u128 {
    let extended = |value: u128, width: u32| (value << (128 - width)) as i128 >> (128 - width);
    match op {
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Equal => (a == b).into(),
        Binary::Less { signed: false } => (a < b).into(),
        Binary::Less { signed: true } => (extended(a, widths[0]) < extended(b, widths[1])).into(),
        Binary::Mul { signed: false } => a.wrapping_mul(b),
        Binary::Mul { signed: true } => {
            extended(a, widths[0]).wrapping_mul(extended(b, widths[1])) as u128
        }
        Binary::ShiftLeft => a.unbounded_shl(b.min(128) as u32),
        Binary::ShiftRight { signed: false } => a.unbounded_shr(b.min(128) as u32),
        Binary::ShiftRight { signed: true } => {
            extended(a, widths[0]).unbounded_shr(b.min(128) as u32) as u128
        }
    }
}
