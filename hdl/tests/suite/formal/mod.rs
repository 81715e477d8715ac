//! Bounded proofs, by Yosys, that a channel passes every word once, in order and unchanged.

use std::{fmt::Write, process::Command};

use psiray_hdl::{
    Interface, Module, Stream,
    internals::{Builder, Core, Driver, fifo},
    tools,
};

use crate::gearboxes::{Cut, marker};

/// A way in which a channel fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breach {
    /// It gives more words than it took.
    Invents,
    /// A word comes out changed, or in another's place.
    Corrupts,
    /// It withdraws or changes a word that is waiting.
    Wavers,
    /// It keeps a word, or takes none, for longer than its latency.
    Sticks,
}

/// A module with a `valid` and a `ready` on each side.
pub struct Channel<'a> {
    pub module: &'a Module,
    /// The bits of a word.
    pub bits: u32,
    /// Verilog for the data, valid and ready of the sender's side, such as the ports' names.
    pub input: [&'a str; 3],
    /// The same for the receiver's side.
    pub output: [&'a str; 3],
    /// Verilog that declares whatever else those use.
    pub helpers: &'a str,
    /// The most cycles in which nothing moves although the receiver is ready and a word is at hand.
    pub latency: u32,
}

impl Channel<'_> {
    fn harness(&self) -> String {
        let (module, mut text) = (self.module, String::new());
        let verilog = module.verilog();
        let header = verilog.split(");").next().unwrap();
        let clocking = ["aclk", "aresetn"].into_iter().filter(|port| header.contains(port));
        for port in &module.ports {
            let high = module.nets[port.net].width - 1;
            let value = if port.is_output { "" } else { " = $anyseq" };
            writeln!(text, "    wire [{high}:0] {}{value};", port.name).unwrap();
        }
        let ports = clocking.chain(module.ports.iter().map(|port| port.name.as_str()));
        let ports: Vec<_> = ports.map(|port| format!(".{port}({port})")).collect();
        writeln!(text, "    {} channel ({});\n{}", module.name, ports.join(", "), self.helpers)
            .unwrap();
        for (side, [data, valid, ready]) in [("in", self.input), ("out", self.output)] {
            writeln!(text, "    wire [@bits@-1:0] watch_{side}_data = {data};").unwrap();
            writeln!(text, "    wire watch_{side}_valid = {valid}, watch_{side}_ready = {ready};")
                .unwrap();
        }
        let harness = include_str!("harness.v").replace("@signals@", &text);
        verilog
            + &harness
                .replace("@bits@", &self.bits.to_string())
                .replace("@latency@", &self.latency.to_string())
    }

    /// Proves it sound for `depth` cycles from a reset, whatever its inputs and first state, or
    /// says how it fails soonest.
    pub fn prove(&self, depth: u32) -> Result<(), Breach> {
        assert!(self.latency + 3 < depth && depth < 64, "a stuck word must have time to show");
        let directory = tools::scratch().unwrap();
        tools::write_files(directory.path(), &[("harness.v".into(), self.harness())]).unwrap();
        let script = format!(
            "read_verilog -formal harness.v; prep -flatten -top harness; memory_map; opt -fast; \
             sat -tempinduct-baseonly -maxsteps {depth} -set-at 1 aresetn 0 -set assumed 1 \
             -prove breaks 0 -show invents,corrupts,wavers,sticks"
        );
        let log = tools::run(Command::new("yosys").args(["-p", &script]).current_dir(&directory));
        let log = log.unwrap();
        if log.contains(&format!("proved base case for {depth} steps: SUCCESS!")) {
            return Ok(());
        }
        let shows = |breach: &Breach| {
            let row = [format!("\\{breach:?}").to_lowercase(), "1".into()];
            log.lines().any(|line| line.split_whitespace().skip(1).take(2).eq(&row))
        };
        let all = [Breach::Invents, Breach::Corrupts, Breach::Wavers, Breach::Sticks];
        Err(all.into_iter().find(shows).unwrap_or_else(|| panic!("no verdict:\n{log}")))
    }
}

pub fn plain(module: &Module, bits: u32, latency: u32) -> Channel<'_> {
    let (input, output) =
        (["in_data", "in_valid", "in_ready"], ["out_data", "out_valid", "out_ready"]);
    Channel { module, bits, input, output, helpers: "", latency }
}

#[test]
#[ignore = "needs Yosys"]
fn each_kind_of_broken_channel_is_caught() {
    use Breach::{Corrupts, Invents, Sticks, Wavers};
    for flaw in [None, Some(Invents), Some(Corrupts), Some(Wavers), Some(Sticks)] {
        let m = Builder::new("stage", "One register, perhaps with a flaw.");
        let (valid, taken) = (m.input("in_valid", 1), m.input("out_ready", 1));
        let (word, full) = (m.register("word", 2), m.register("full", 1).reset_to(0));
        let has = |breach| m.bit(flaw == Some(breach));
        word.set_when(!full.get() | has(Wavers), m.input("in_data", 2) & !has(Corrupts).resize(2));
        full.set(full.get().mux(!taken | has(Invents), valid & !has(Sticks)));
        m.output("in_ready", !full.get());
        m.output("out_data", word.get());
        m.output("out_valid", full.get());
        let found = plain(&m.finish(), 2, 1).prove(8).err();
        // A word that changes while it waits may also leave changed.
        assert!(
            found == flaw || flaw == Some(Wavers) && found == Some(Corrupts),
            "{flaw:?}: {found:?}"
        );
    }
}

#[test]
#[ignore = "needs Yosys"]
fn queues_are_sound_however_late_a_booked_word_comes() {
    for (depth, delay) in [(2, 0), (4, 0), (4, 2)] {
        let m = Builder::new("queue", "A pipeline that ends in a queue.");
        let book = m.wire("book", 1);
        let (push, data) = (book.get().delay_cleared(delay), m.input("in_data", 2).delay(delay));
        let queue = fifo("words", depth, [book.get(), push], data, m.input("out_ready", 1));
        book.set(m.input("in_valid", 1) & queue.has_room);
        m.output("in_ready", queue.has_room);
        m.output("out_data", queue.data);
        m.output("out_valid", queue.valid);
        assert_eq!(plain(&m.finish(), 2, 1 + delay).prove(DEPTH), Ok(()), "{depth}, {delay}");
    }
}

/// The cycles that the proofs cover. Their time grows steeply with it.
const DEPTH: u32 = 12;

/// Input stream, gearboxes, skid buffer and output stream, around a core that is only wires.
fn streams(lanes: usize) -> Module {
    let m = Builder::new("wires", "Gives what it takes.");
    m.output("out0_data", m.input("in0_data", 8 * lanes as u32));
    m.output("out0_valid", m.input("in0_valid", 1));
    m.output("in0_ready", m.input("out0_ready", 1));
    let core = Core { module: m.finish(), ..marker(&[Cut::flat(3, lanes)], None, false) };
    Module::clone(&Interface::from(Stream::bits(16)).wrap(&core).unwrap().module)
}

fn packets(module: &Module) -> Channel<'_> {
    Channel {
        module,
        bits: 29,
        input: ["packet", "s_axis_tvalid && decides", "s_axis_tready"],
        output: ["result", "m_axis_tvalid && second_out", "m_axis_tready"],
        helpers: include_str!("packets.v"),
        latency: 7,
    }
}

#[test]
#[ignore = "needs Yosys"]
fn stream_ports_pass_right_packets_and_mark_wrong_ones() {
    for lanes in 1..=3 {
        assert_eq!(packets(&streams(lanes)).prove(DEPTH), Ok(()), "{lanes} lanes");
    }
}

#[test]
#[ignore = "needs Yosys"]
fn a_stream_port_that_has_lost_an_enable_is_caught() {
    for name in ["m_axis_beat_data", "y0_skid_spare", "s_axis_discarding"] {
        let mut module = streams(2);
        let net = module.nets.iter_mut().find(|net| net.name.as_deref() == Some(name)).unwrap();
        let Driver::Register { enable, .. } = &mut net.driver else { panic!("{name} is a wire") };
        assert!(enable.take().is_some());
        assert!(packets(&module).prove(DEPTH).is_err(), "{name}");
    }
}
