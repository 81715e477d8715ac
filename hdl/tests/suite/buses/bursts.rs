//! Arrays through AXI4-Lite windows and AXI4 masters, under the testbench's checks of the protocol.

use psiray::{element::Element, prelude::*};
use psiray_hdl::{
    Axis, Data, Design, Dram, Interface, Lite, Schedule, Simulation, Simulator,
    internals::{Builder, Core},
};

use crate::gearboxes::{Cut, check, marker};

#[test]
#[ignore = "needs Icarus Verilog"]
fn any_array_passes_through_windows_and_bursts() {
    for seed in 0..48 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let greatest = rng.bool().then(|| rng.usize(2..60));
        let cuts = Cut::several(&mut rng, 2, greatest);
        let dram = Dram::bits(32 << rng.u32(..3)).tile(1 << rng.u32(..8)).latency(rng.usize(1..12));
        let interface: Interface = match seed % 3 {
            0 => Lite.into(),
            _ => dram.address_bits([32, 40, 64][rng.usize(..3)]).into(),
        };
        let top = interface.wrap(&marker(&cuts, greatest, true)).unwrap();
        let lengths = greatest.map_or([0; 3], |greatest| [rng.usize(1..=greatest), 1, greatest]);
        check(&top, &cuts, &lengths, (seed % 4 > 0).then_some(seed as u32));
        assert_eq!(top.module.combinational_paths(), [], "{interface:?}");
    }
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn masters_move_a_beat_in_every_cycle() {
    let cut = Cut { dims: [1024, 4], follows_length: true, ..Cut::flat(0, 4) };
    for (tile, latency) in [(4, 1), (4, 59), (64, 44), (256, 5), (1024, 100)] {
        let dram = Dram::bits(32).tile(tile).latency(latency);
        let top = Interface::from(dram).wrap(&marker(&[cut], Some(1024), false)).unwrap();
        let ends = check(&top, &[cut], &[256, 1024], None);
        assert_eq!(ends[1] - 2 * ends[0], 1024 - 256, "{dram:?}");
    }
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn results_that_need_no_input_wait_for_their_job() {
    let m = Builder::new("counter", "Counts the chunks that it has given, whatever it is given.");
    let count = m.register("count", 8).reset_to(0);
    count.set_when(m.input("out0_ready", 1), count.get() + 1);
    m.output("out0_data", count.get());
    ["in0_ready", "out0_valid"].iter().for_each(|port| m.output(port, m.bit(true)));
    let core = Core { module: m.finish(), ..marker(&[Cut::flat(50, 1)], None, false) };
    let job = vec![Data::from_words(u8::TYPE, &[50, 1], [0; 50])];
    for interface in [Interface::from(Lite), Dram::bits(32).tile(16).latency(2).into()] {
        let simulation = Simulation::new(&interface.wrap(&core).unwrap(), Simulator::Icarus);
        let outcomes = simulation.unwrap().run_jobs(&vec![job.clone(); 3], Some(1)).unwrap();
        let bytes = outcomes.into_iter().flat_map(|outcome| outcome.outputs[0].bytes.clone());
        assert_eq!(Vec::from_iter(bytes), Vec::from_iter(0..150), "{interface:?}");
    }
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn an_inner_product_from_memory_takes_a_cycle_for_each_set_of_lanes() {
    let vectors = |n| [3, 5].map(|step| Array::from_fn([n], |[i]| (step * i % 101) as i32 - 50));
    let design = Design::new("dot").length("n", 1..=1 << 20, |design, n| {
        let [a, b] = vectors(n);
        design.input("a", &a).input("b", &b).output("c", a.inner(&b))
    });
    let design = design.interface(Dram::bits(128)).schedule(Schedule::new().lanes(Axis::Sum(0), 4));
    let simulation = Simulation::new(&design.build().unwrap().top, Simulator::Icarus).unwrap();
    let overheads = [1, 64, 1001, 4096].map(|n| {
        let [a, b] = vectors(n);
        let outcome = simulation.run(&[Data::of(&a), Data::of(&b)]).unwrap();
        let sum: i32 = a.as_slice().iter().zip(b.as_slice()).map(|(a, b)| a * b).sum();
        assert_eq!(outcome.outputs[0].to_vec::<i32>().unwrap(), [sum]);
        outcome.cycles - n.div_ceil(4) as u64
    });
    // Two of the memory's latencies, the pipeline and the registers.
    assert!(overheads == [overheads[0]; 4] && overheads[0] < 2 * 40 + 40, "{overheads:?}");
    println!("{overheads:?}");
}

#[test]
fn settings_and_arrays_out_of_range_are_refused() {
    let refusal = |interface: Interface, bytes| {
        let core = marker(&[Cut::flat(bytes, 4)], None, false);
        interface.wrap(&core).map_or_else(|error| error.to_string(), |_| "built".into())
    };
    assert_eq!(refusal(Lite.into(), Lite::MOST_BYTES), "built");
    assert_eq!(
        refusal(Lite.into(), Lite::MOST_BYTES + 1),
        "`x0` takes 65537 bytes, but an array behind AXI4-Lite may take 65536 at most: use \
         `Stream` or `Dram`"
    );
    let dram = Dram::bits(64);
    for (dram, cause) in [
        (Dram::bits(96), "from 32 to 1024, not 96"),
        (Dram::bits(16), "from 32 to 1024, not 16"),
        (dram.tile(0), "a power of two of elements, not 0"),
        (dram.latency(0), "from 1 to 1000 cycles, not 0"),
        (dram.address_bits(65), "from 32 to 64 bits, not 65"),
    ] {
        assert!(refusal(dram.into(), 8).ends_with(cause), "{dram:?}");
    }
}
