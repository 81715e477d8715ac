//! Where things lie behind an AXI4-Lite port.

use crate::netlist::bits_for;

/// The addresses behind an AXI4-Lite port: Vitis HLS's four control registers, the arguments, a
/// status register, and a window for each array.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegisterMap {
    /// The registers that the host sets before a job.
    pub arguments: Vec<Argument>,
    /// The arrays, in rising order of address.
    pub windows: Vec<Window>,
}

/// A number that the host writes and may read back. A reset clears it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Letters, digits and underscores.
    pub name: String,
    /// The address of its low word.
    pub offset: u32,
    /// Its width.
    pub bits: u32,
    /// What it is for, unless it is a length, an array or an array's address.
    pub meaning: Option<String>,
}

/// An array in memory-mapped RAM, laid out as in [`Data::bytes`](crate::Data::bytes).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// Letters, digits and underscores.
    pub name: String,
    /// The address of its first byte.
    pub offset: u32,
    /// Its size.
    pub bytes: u32,
    /// Whether the host only reads it. Otherwise the host only writes it.
    pub is_output: bool,
}

/// A bit of the status register. The outputs of a job that sets one mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The length was out of range, so the job did not run.
    Length,
    /// An address was not a multiple of the bus's width, so the job did not run.
    Alignment,
    /// Memory answered a read with an error.
    Read,
    /// Memory answered a write with an error.
    Write,
}

impl Fault {
    /// Every fault, from bit 0 up.
    pub const ALL: [Self; 4] = [Self::Length, Self::Alignment, Self::Read, Self::Write];
}

impl Window {
    /// The number of 32-bit words.
    pub fn words(&self) -> usize {
        self.bytes.div_ceil(4) as usize
    }

    /// The addresses that it takes, of which its offset is a multiple.
    pub(super) fn span(&self) -> u32 {
        4 << bits_for(self.words())
    }
}

impl RegisterMap {
    /// Start, done, idle, ready and auto-restart.
    pub const CONTROL: u32 = 0x00;
    /// Bit 0 lets interrupts out.
    pub const GLOBAL_ENABLE: u32 = 0x04;
    /// Which of done (bit 0) and ready (bit 1) raise an interrupt.
    pub const INTERRUPT_ENABLE: u32 = 0x08;
    /// Which of them did. Writing 1 toggles a bit.
    pub const INTERRUPT_STATUS: u32 = 0x0c;
    pub(crate) const SETTINGS: &str = "settings";

    /// Adds an argument. As in Vitis HLS, a spare word follows it.
    ///
    /// # Panics
    /// If a window was added before it.
    #[must_use]
    pub(crate) fn argument(mut self, name: &str, bits: u32) -> Self {
        assert!(self.windows.is_empty(), "arguments come before windows");
        let offset = self.status();
        self.arguments.push(Argument { name: name.into(), offset, bits, meaning: None });
        self
    }

    /// Adds an argument of one word directly after the last. An input called [`Self::SETTINGS`]
    /// stands for all of these at once.
    pub(crate) fn setting(mut self, name: &str, bits: u32, meaning: String) -> Self {
        let offset = self.arguments.last().map_or(self.status(), |last| last.offset + 4);
        self.arguments.push(Argument { name: name.into(), offset, bits, meaning: Some(meaning) });
        self
    }

    /// Adds an array that the host writes.
    #[must_use]
    pub(crate) fn input(self, name: &str, bytes: u32) -> Self {
        self.window(name, bytes, false)
    }

    /// Adds an array that the host reads.
    #[must_use]
    pub(crate) fn output(self, name: &str, bytes: u32) -> Self {
        self.window(name, bytes, true)
    }

    fn window(mut self, name: &str, bytes: u32, is_output: bool) -> Self {
        let mut window = Window { name: name.into(), offset: 0, bytes, is_output };
        window.offset = self.end().next_multiple_of(window.span());
        self.windows.push(window);
        self
    }

    /// The address of the status register, which holds each [`Fault`] since it was last read.
    pub fn status(&self) -> u32 {
        self.arguments.last().map_or(0x10, |last| last.offset + 4 * last.bits.div_ceil(32) + 4)
    }

    /// The addresses that the registers take, from 0.
    pub(super) fn span_of_registers(&self) -> u32 {
        (self.status() + 4).next_power_of_two()
    }

    fn end(&self) -> u32 {
        self.windows.last().map_or(self.span_of_registers(), |last| last.offset + last.span())
    }

    /// The width of the port's addresses.
    pub fn address_bits(&self) -> u32 {
        bits_for(self.end() as usize)
    }
}
