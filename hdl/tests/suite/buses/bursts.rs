//! Arrays through AXI4-Lite windows and AXI4 masters, under the testbench's checks of the protocol.

use psiray_hdl::{Dram, Interface, Lite};

use crate::gearboxes::{Cut, check, marker};

#[test]
#[ignore = "needs Icarus Verilog"]
fn any_array_passes_through_windows_and_bursts() {
    for seed in 0..48 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let greatest = rng.bool().then(|| rng.usize(2..60));
        let mut cuts: Vec<_> =
            (0..rng.usize(1..3)).map(|_| Cut::random(&mut rng, greatest)).collect();
        if let Some(greatest) = greatest {
            (cuts[0].follows_length, cuts[0].dims[0]) = (true, greatest);
        }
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
