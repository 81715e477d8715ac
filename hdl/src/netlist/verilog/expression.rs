//! Which nets get names, and the text of those that do not.

use crate::{
    names::Scope,
    netlist::{Binary, Driver, Liveness, Module, NetId},
};

/// An unnamed net is written where it is read, until the expression has this many operators.
const LARGEST_INLINE: usize = 6;

pub(super) struct Expressions<'a> {
    module: &'a Module,
    /// `None` for a net that is dead or written in place.
    pub names: Vec<Option<String>>,
    pub memories: Vec<String>,
    pub scope: Scope,
}

pub(super) fn literal(value: u128, width: u32) -> String {
    match width {
        1 => format!("1'b{value}"),
        _ if value < 1 << 16 => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

/// The nets that Verilog's grammar, or its rules for width and sign, do not let stand in place.
fn must_be_named(module: &Module, live: &Liveness) -> Vec<bool> {
    let mut named = vec![false; module.nets.len()];
    let is_simple =
        |net: NetId| matches!(module.nets[net].driver, Driver::Slice(..) | Driver::Constant(_));
    let takes_its_context = |net: NetId| {
        use Binary::{Mul, ShiftRight};
        let driver = &module.nets[net].driver;
        matches!(driver, Driver::Binary(Mul { .. } | ShiftRight { signed: true }, ..))
    };
    for (id, net) in module.nets.iter().enumerate().filter(|&(id, _)| live.readers[id] > 0) {
        for operand in net.driver.operands() {
            named[operand] |= match net.driver {
                Driver::Slice(..) => true,
                Driver::Read(..) | Driver::Binary(Binary::Mul { .. }, ..) => !is_simple(operand),
                Driver::Register { .. } | Driver::Forward(_) => false,
                _ => takes_its_context(operand),
            };
        }
        named[id] |= matches!(net.driver, Driver::Register { .. });
    }
    for (memory, _) in module.memories.iter().zip(&live.memories).filter(|(_, live)| **live) {
        memory.writes.iter().for_each(|write| named[write.address] |= !is_simple(write.address));
    }
    for (instance, _) in module.instances.iter().zip(&live.instances).filter(|(_, live)| **live) {
        instance.nets(true).for_each(|net| named[net] = true);
        instance.nets(false).for_each(|net| named[net] |= takes_its_context(net));
    }
    named
}

impl<'a> Expressions<'a> {
    pub fn new(module: &'a Module, live: &Liveness) -> Self {
        let mut scope = Scope::verilog();
        let mut names = vec![None; module.nets.len()];
        for name in ["aclk", "aresetn", "unused"] {
            scope.claim(name);
        }
        for port in &module.ports {
            assert_eq!(scope.claim(&port.name), port.name, "a port's name is taken");
            if !port.is_output {
                names[port.net] = Some(port.name.clone());
            }
        }
        let memories = module.memories.iter().map(|memory| scope.claim(&memory.name)).collect();

        let named = must_be_named(module, live);
        let mut sizes = vec![0; module.nets.len()];
        // A chain of delays is called after the net that it starts from.
        let mut origins: Vec<Option<(String, usize)>> = vec![None; module.nets.len()];
        let mut count = 0;
        for (id, net) in module.nets.iter().enumerate() {
            let size = 1 + net.driver.operands().iter().map(|&net| sizes[net]).sum::<usize>();
            let in_place = match net.driver {
                Driver::Constant(_) => true,
                Driver::Slice(..) if net.name.is_none() => true,
                _ => net.name.is_none() && live.readers[id] == 1 && size <= LARGEST_INLINE,
            };
            if names[id].is_some() {
                origins[id] = names[id].clone().map(|name| (name, 0));
            } else if !named[id] && (in_place || live.readers[id] == 0) {
                sizes[id] = if net.driver.operands().is_empty() { 0 } else { size };
            } else {
                let delayed = match (&net.name, &net.driver) {
                    (None, &Driver::Register { next: Some(next), .. }) => origins[next].clone(),
                    _ => None,
                };
                let (name, origin) = if let Some((origin, steps)) = delayed {
                    (format!("{origin}_q{}", steps + 1), Some((origin, steps + 1)))
                } else {
                    count += usize::from(net.name.is_none());
                    (net.name.clone().unwrap_or_else(|| format!("t{count}")), None)
                };
                let name = scope.claim(&name);
                origins[id] = origin.or_else(|| Some((name.clone(), 0)));
                names[id] = Some(name);
            }
        }
        Self { module, names, memories, scope }
    }

    /// The net where nothing binds tighter, as on the right of an assignment.
    pub fn whole(&self, net: NetId) -> String {
        self.names[net].clone().unwrap_or_else(|| self.definition(net))
    }

    fn operand(&self, net: NetId) -> String {
        let is_compound = match self.module.nets[net].driver {
            Driver::Binary(..) | Driver::Mux(..) | Driver::Any(_) | Driver::All(_) => true,
            Driver::Not(inverse) => self.comparison(inverse, true).is_some(),
            _ => false,
        };
        let text = self.whole(net);
        if is_compound && self.names[net].is_none() { format!("({text})") } else { text }
    }

    fn infix(&self, a: NetId, symbol: &str, b: NetId, signed: bool) -> String {
        let side =
            |net| if signed { format!("$signed({})", self.whole(net)) } else { self.operand(net) };
        format!("{} {symbol} {}", side(a), side(b))
    }

    /// The text of a comparison, or of the opposite of one that has no name.
    fn comparison(&self, net: NetId, opposite: bool) -> Option<String> {
        let Driver::Binary(op, a, b) = self.module.nets[net].driver else { return None };
        let (symbols, signed) = match op {
            _ if opposite && self.names[net].is_some() => return None,
            Binary::Equal => (["==", "!="], false),
            Binary::Less { signed } => (["<", ">="], signed),
            _ => return None,
        };
        Some(self.infix(a, symbols[usize::from(opposite)], b, signed))
    }

    fn binary(&self, op: Binary, a: NetId, b: NetId) -> String {
        let symbol = match op {
            Binary::ShiftRight { signed: true } => {
                return format!("$signed({}) >>> {}", self.whole(a), self.operand(b));
            }
            Binary::Add => "+",
            Binary::Sub => "-",
            Binary::And => "&",
            Binary::Or => "|",
            Binary::Xor => "^",
            Binary::ShiftLeft => "<<",
            Binary::ShiftRight { .. } => ">>",
            _ => "*",
        };
        match self.module.nets[a].driver {
            Driver::Binary(same @ (Binary::And | Binary::Or | Binary::Add), ..) if same == op => {
                format!("{} {symbol} {}", self.whole(a), self.operand(b))
            }
            _ => self.infix(a, symbol, b, op == Binary::Mul { signed: true }),
        }
    }

    /// What a net that is not a register or a port equals.
    pub fn definition(&self, id: NetId) -> String {
        let net = &self.module.nets[id];
        match net.driver {
            Driver::Constant(value) => literal(value, net.width),
            Driver::Forward(Some(source)) => self.whole(source),
            Driver::Not(a) => {
                self.comparison(a, true).unwrap_or_else(|| format!("~{}", self.operand(a)))
            }
            Driver::Any(a) => format!("|{}", self.reduced(a)),
            Driver::All(a) => format!("&{}", self.reduced(a)),
            Driver::Binary(op, a, b) => {
                self.comparison(id, false).unwrap_or_else(|| self.binary(op, a, b))
            }
            Driver::Mux(condition, yes, no) => {
                format!(
                    "{} ? {} : {}",
                    self.operand(condition),
                    self.operand(yes),
                    self.operand(no)
                )
            }
            Driver::Slice(whole, low) => self.slice(whole, low, net.width),
            Driver::Join(ref parts) => {
                let parts: Vec<_> = parts.iter().rev().map(|&part| self.whole(part)).collect();
                let lines: Vec<_> = parts.chunks(8).map(|line| line.join(", ")).collect();
                format!("{{{}}}", lines.join(",\n        "))
            }
            Driver::Repeat(bit) => format!("{{{}{{{}}}}}", net.width, self.whole(bit)),
            Driver::Read(memory, address) => {
                format!("{}[{}]", self.memories[memory], self.whole(address))
            }
            _ => panic!("{:?} in {} is never driven", net.name, self.module.name),
        }
    }

    /// Verilog does not allow one unary operator straight after another.
    fn reduced(&self, net: NetId) -> String {
        let text = self.operand(net);
        if text.starts_with('~') { format!("({text})") } else { text }
    }

    pub fn slice(&self, whole: NetId, low: u32, width: u32) -> String {
        let name = self.whole(whole);
        match width {
            _ if width == self.module.nets[whole].width => name,
            1 => format!("{name}[{low}]"),
            _ => format!("{name}[{}:{low}]", low + width - 1),
        }
    }
}
