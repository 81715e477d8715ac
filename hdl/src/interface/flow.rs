//! Data that moves under a `valid` and a `ready`.

use crate::{
    netlist::{Builder, Signal, Wire},
    rtl::Core,
};

/// What a sender offers. Its receiver drives `ready`.
#[derive(Clone, Copy)]
pub(crate) struct Flow<'m> {
    pub data: Signal<'m>,
    pub valid: Signal<'m>,
    pub ready: Wire<'m>,
}

impl<'m> Flow<'m> {
    pub fn new(name: &str, data: Signal<'m>, valid: Signal<'m>) -> Self {
        Self { data, valid, ready: data.builder().wire(&format!("{name}_ready"), 1) }
    }

    /// Whether the data moves on this clock edge.
    pub fn moves(self) -> Signal<'m> {
        self.valid & self.ready.get()
    }

    /// The same flow a cycle later. It takes no logic for the data, and `ready` passes through.
    pub fn staged(self, name: &str) -> Self {
        let m = self.data.builder();
        let data = m.register(&format!("{name}_data"), self.data.width());
        let valid = m.register(&format!("{name}_valid"), 1).reset_to(0);
        let staged = Self::new(name, data.get(), valid.get());
        self.ready.set(!valid.get() | staged.ready.get());
        valid.set_when(self.ready.get(), self.valid);
        data.set_when(self.moves(), self.data);
        staged
    }

    /// The same flow through a skid buffer, so that `ready` comes from a register.
    pub fn skidded(self, name: &str) -> Self {
        let m = self.data.builder();
        let full = m.register(&format!("{name}_full"), 1).reset_to(0);
        let spare = self.data.sampled(!full.get()).named(&format!("{name}_spare"));
        let skidded = Self::new(name, full.get().mux(spare, self.data), full.get() | self.valid);
        full.set(skidded.valid & !skidded.ready.get());
        self.ready.set(!full.get());
        skidded
    }
}

/// Places the core, with a flow of chunks for each input, and returns one for each output.
pub(crate) fn place_core<'m>(
    m: &'m Builder,
    core: &Core,
    inputs: &[Flow<'m>],
    length: Option<Signal<'m>>,
) -> Vec<Flow<'m>> {
    m.comment("The datapath.");
    let ready = |name: &str| m.wire(&format!("{name}_chunk_ready"), 1);
    let readies: Vec<_> = core.signature.outputs.iter().map(|output| ready(&output.name)).collect();
    let mut ports: Vec<_> = length.into_iter().map(|length| ("length".into(), length)).collect();
    for (number, input) in inputs.iter().enumerate() {
        ports.push((format!("in{number}_data"), input.data));
        ports.push((format!("in{number}_valid"), input.valid));
    }
    for (number, ready) in readies.iter().enumerate() {
        ports.push((format!("out{number}_ready"), ready.get()));
    }
    let placed = m.instance("core", &core.module, &ports);
    for (number, input) in inputs.iter().enumerate() {
        input.ready.set(placed.port(&format!("in{number}_ready")));
    }
    let output = |(number, ready)| {
        let [data, valid] = ["data", "valid"].map(|end| placed.port(&format!("out{number}_{end}")));
        Flow { data, valid, ready }
    };
    readies.into_iter().enumerate().map(output).collect()
}
