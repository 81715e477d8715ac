//! Data that moves under a `valid` and a `ready`.

use crate::netlist::{Signal, Wire};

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
        let valid = m.flag(&format!("{name}_valid"));
        let staged = Self::new(name, data.get(), valid.get());
        self.ready.set(!valid.get() | staged.ready.get());
        valid.set_when(self.ready.get(), self.valid);
        data.set_when(self.moves(), self.data);
        staged
    }

    /// The same flow through a skid buffer, so that `ready` comes from a register.
    pub fn skidded(self, name: &str) -> Self {
        let m = self.data.builder();
        let full = m.flag(&format!("{name}_full"));
        let spare = self.data.sampled(!full.get()).named(&format!("{name}_spare"));
        let skidded = Self::new(name, full.get().mux(spare, self.data), full.get() | self.valid);
        full.set(skidded.valid & !skidded.ready.get());
        self.ready.set(!full.get());
        skidded
    }
}
