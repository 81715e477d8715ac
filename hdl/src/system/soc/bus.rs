//! AXI4-Lite: a small slave port, and the interconnect of one master.

use std::sync::Arc;

use crate::netlist::{Builder, Instanced, Module, Signal};

fn port(name: &str) -> String {
    format!("s_axi_control_{name}")
}

/// The port of a slave that answers in the next cycle. Its names are those of an accelerator's.
pub(super) struct Slave<'m> {
    pub writes: Signal<'m>,
    pub write_address: Signal<'m>,
    pub data: Signal<'m>,
    pub strobes: Signal<'m>,
    pub reads: Signal<'m>,
    pub read_address: Signal<'m>,
}

impl<'m> Slave<'m> {
    pub fn new(m: &'m Builder, address_bits: u32) -> Self {
        let input = |name, width| m.input(&port(name), width);
        let accept = |answer: &str, name: &str, asked: Signal<'m>| {
            let pending = m.register(&format!("{name}_answered"), 1).reset_to(0);
            let happens = (asked & !pending.get()).named(&format!("{name}s"));
            pending.set(happens | (pending.get() & !m.input(&port(&format!("{answer}ready")), 1)));
            m.output(&port(&format!("{answer}valid")), pending.get());
            happens
        };
        let writes = accept("b", "write", input("awvalid", 1) & input("wvalid", 1));
        let reads = accept("r", "read", input("arvalid", 1));
        for (name, ready) in [("awready", writes), ("wready", writes), ("arready", reads)] {
            m.output(&port(name), ready);
        }
        Self {
            writes,
            write_address: input("awaddr", address_bits),
            data: input("wdata", 32),
            strobes: input("wstrb", 4),
            reads,
            read_address: input("araddr", address_bits),
        }
    }

    /// Answers a read with what `word` was when it was taken.
    pub fn answer(&self, word: Signal<'m>) {
        word.builder().output(&port("rdata"), word.sampled(self.reads).named("answer").resize(32));
    }
}

/// The processor's side of the bus. The processor makes one access at a time, and holds its
/// address until it is answered.
pub(super) struct Interconnect<'m> {
    requests: Vec<(&'static str, Signal<'m>)>,
    /// Whether the write's and the read's addresses belong to a slave so far.
    mapped: [Signal<'m>; 2],
    slaves: Vec<Instanced<'m>>,
}

/// What the master drives.
const REQUESTS: [(&str, u32); 9] = [
    ("awaddr", 32),
    ("araddr", 32),
    ("awvalid", 1),
    ("wvalid", 1),
    ("wdata", 32),
    ("wstrb", 4),
    ("bready", 1),
    ("arvalid", 1),
    ("rready", 1),
];

impl<'m> Interconnect<'m> {
    pub fn new(m: &'m Builder) -> Self {
        let requests = REQUESTS.map(|(name, width)| (name, m.input(&format!("cpu_{name}"), width)));
        Self { requests: requests.into(), mapped: [m.bit(false); 2], slaves: Vec::new() }
    }

    /// Places a slave at `base`, a multiple of its span, with its `other` inputs.
    pub fn attach(
        &mut self,
        name: &str,
        module: &Arc<Module>,
        base: u32,
        other: Vec<(String, Signal<'m>)>,
    ) -> &Instanced<'m> {
        let low = module.port_width(&port("awaddr")).expect("a slave has an address");
        self.mapped[0].builder().comment(&format!("{base:#010x}: {name}"));
        let chosen = [0, 1].map(|side| {
            let chosen = self.requests[side].1.bits(low..32).equals(base >> low);
            self.mapped[side] = self.mapped[side] | chosen;
            chosen.named(&format!("{}_{name}", ["writes", "reads"][side]))
        });
        self.connect(name, module, chosen, other)
    }

    fn connect(
        &mut self,
        name: &str,
        module: &Arc<Module>,
        [writes, reads]: [Signal<'m>; 2],
        mut inputs: Vec<(String, Signal<'m>)>,
    ) -> &Instanced<'m> {
        inputs.extend(self.requests.iter().map(|&(name, signal)| {
            let signal = match name {
                "awvalid" | "wvalid" => signal & writes,
                "arvalid" => signal & reads,
                _ => signal.resize(module.port_width(&port(name)).expect("the port is whole")),
            };
            (port(name), signal)
        }));
        self.slaves.push(writes.builder().instance(name, module, &inputs));
        &self.slaves[self.slaves.len() - 1]
    }

    /// Gathers the answers.
    pub fn finish(mut self) {
        let m = self.mapped[0].builder();
        m.comment("Every other address reads as 0, so that the processor never hangs.");
        let nowhere = Builder::new("nowhere", "Answers every access, and holds nothing.");
        let _ = Slave::new(&nowhere, 2);
        nowhere.output(&port("rdata"), nowhere.constant(0, 32));
        self.connect("nowhere", &nowhere.finish(), self.mapped.map(|is| !is), Vec::new());

        m.comment("Only the slave that is addressed answers.");
        let of = |slave: &Instanced<'m>, name| slave.port(&port(name));
        for name in ["awready", "wready", "bvalid", "rvalid"] {
            m.output(&format!("cpu_{name}"), m.any(self.slaves.iter().map(|s| of(s, name))));
        }
        // Slaves may be ready for a read before they are addressed.
        let takes = |slave| of(slave, "arready") & of(slave, "arvalid");
        m.output("cpu_arready", m.any(self.slaves.iter().map(takes)));
        let words = self.slaves.iter().map(|slave| of(slave, "rvalid").mux(of(slave, "rdata"), 0));
        m.output("cpu_rdata", words.reduce(|a, b| a | b).expect("there is a slave"));
    }
}
