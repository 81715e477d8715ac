//! The float and division units against the host's own arithmetic.

mod bench;
mod vectors;

use std::process::Command;

use bench::Bench;
use psiray_hdl::{
    internals::{Operation, Primitive, Rounding, Subnormals, Type},
    tools,
};

const FLOATS: [Type; 4] = [Type::F16, Type::BF16, Type::F32, Type::F64];
const MODES: [Subnormals; 2] = [Subnormals::Keep, Subnormals::Flush];

fn signed(bits: u32) -> Type {
    Type::Int { signed: true, bits }
}

fn unsigned(bits: u32) -> Type {
    Type::Int { signed: false, bits }
}

fn unit(primitive: Primitive, operands: &[Type], result: Type, mode: Subnormals) -> Operation {
    Operation { primitive, operands: operands.into(), result, subnormals: mode }
}

fn arithmetic(formats: &[Type]) -> Vec<Operation> {
    use Primitive::{Add, Div, Mul, Sqrt, Sub};
    let mut units = Vec::new();
    for (&of, mode) in formats.iter().flat_map(|of| MODES.map(|mode| (of, mode))) {
        units.extend([Add, Sub, Mul, Div].map(|primitive| unit(primitive, &[of; 2], of, mode)));
        units.push(unit(Sqrt, &[of], of, mode));
    }
    units
}

fn comparisons_and_conversions(formats: &[Type], integers: &[Type]) -> Vec<Operation> {
    use Primitive::{Convert, Equal, Less, LessOrEqual, Whole};
    let mut units = Vec::new();
    for &of in formats {
        // These do not depend on the mode, so they try the two in turn.
        let mut modes = MODES.into_iter().cycle();
        for primitive in [Equal, Less, LessOrEqual] {
            units.push(unit(primitive, &[of; 2], Type::BOOL, modes.next().unwrap()));
        }
        for (&integer, mode) in integers.iter().zip(modes) {
            units
                .extend([unit(Convert, &[of], integer, mode), unit(Convert, &[integer], of, mode)]);
        }
        for mode in MODES {
            let roundings = [Rounding::Down, Rounding::Up, Rounding::Nearest];
            units.extend(roundings.map(|rounding| unit(Whole(rounding), &[of], of, mode)));
            units.extend(FLOATS.map(|to| unit(Convert, &[of], to, mode)));
        }
    }
    units
}

fn divisions(types: &[[Type; 3]]) -> Vec<Operation> {
    let both = |&[a, b, result]: &[Type; 3]| {
        [Primitive::Div, Primitive::Rem].map(|primitive| unit(primitive, &[a, b], result, MODES[0]))
    };
    types.iter().flat_map(both).collect()
}

#[test]
fn names_say_what_units_are() {
    let [keep, flush] = MODES;
    let units = [
        (unit(Primitive::Add, &[Type::F32; 2], Type::F32, keep), "f32_add"),
        (unit(Primitive::Mul, &[Type::BF16; 2], Type::BF16, flush), "bf16_mul_ftz"),
        (unit(Primitive::Less, &[Type::F64; 2], Type::BOOL, flush), "f64_less"),
        (unit(Primitive::Convert, &[signed(24)], Type::F16, keep), "i24_to_f16"),
        (unit(Primitive::Div, &[unsigned(8); 2], unsigned(8), flush), "u8_div"),
        (unit(Primitive::Rem, &[signed(8), unsigned(3)], signed(4), keep), "i8_rem_u3_to_i4"),
    ];
    for (unit, name) in units {
        assert_eq!(unit.module().name, name);
    }
}

#[test]
fn every_integer_width_has_its_units() {
    for integer in (1..=128).flat_map(|bits| [signed(bits), unsigned(bits)]) {
        for float in FLOATS {
            assert_eq!(unit(Primitive::Convert, &[float], integer, MODES[0]).latency(), 3);
            assert_eq!(unit(Primitive::Convert, &[integer], float, MODES[0]).latency(), 4);
        }
    }
}

#[test]
fn a_sum_takes_six_cycles_and_a_comparison_none() {
    for (of, mode) in FLOATS.into_iter().flat_map(|of| MODES.map(|mode| (of, mode))) {
        assert_eq!(unit(Primitive::Add, &[of; 2], of, mode).latency(), 6);
        assert_eq!(unit(Primitive::Less, &[of; 2], Type::BOOL, mode).latency(), 0);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn float_arithmetic_equals_the_hosts() {
    Bench::new(arithmetic(&FLOATS), 150_000).check_in_verilator("-O0");
}

#[test]
#[ignore = "needs Verilator"]
fn comparisons_conversions_and_integer_division_equal_the_hosts() {
    let integers = [1, 8, 33, 128].map(|bits| [signed(bits), unsigned(bits)]).concat();
    let mut units = comparisons_and_conversions(&FLOATS, &integers);
    // Widths at which a shifter gains a step, or digits begin to be lost.
    for bits in [2, 3, 4, 5, 9, 12, 17, 24, 25, 54, 55, 64, 65] {
        let (integer, of) = (unsigned(bits), if bits == 24 { Type::F32 } else { Type::BF16 });
        units.push(unit(Primitive::Convert, &[integer], of, MODES[0]));
        units.push(unit(Primitive::Convert, &[Type::F32], signed(bits), MODES[0]));
    }
    // Operands of up to 14 bits together are tried exhaustively.
    for (a, b) in [(1, 1), (1, 4), (5, 1), (2, 2), (7, 7), (9, 4), (3, 8)] {
        units.extend(divisions(&[
            [unsigned(a), unsigned(b), unsigned(a)],
            [signed(a), signed(b), signed(a)],
            [signed(a), unsigned(b), signed(a + 3)],
            [unsigned(a), signed(b), unsigned(b)],
        ]));
    }
    units.extend(divisions(&[
        [signed(32); 3],
        [unsigned(64), signed(17), signed(65)],
        [signed(128), unsigned(5), signed(128)],
        [unsigned(128), signed(128), unsigned(128)],
    ]));
    Bench::new(units, 1 << 14).check_in_verilator("-O0");
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn unknown_operands_spoil_only_their_own_result() {
    let units = [
        arithmetic(&[Type::F16, Type::F32]),
        comparisons_and_conversions(&[Type::F32], &[signed(32), unsigned(8)]),
        divisions(&[[signed(20); 3], [unsigned(8); 3]]),
    ];
    Bench::new(units.concat(), 300).check_in_icarus();
}

#[test]
#[ignore = "needs Yosys"]
fn a_flushing_f32_lane_takes_two_dsps_and_at_most_450_luts() {
    let scratch = tools::scratch().unwrap();
    let mut report = String::new();
    for primitive in [Primitive::Mul, Primitive::Add] {
        let module = unit(primitive, &[Type::F32; 2], Type::F32, Subnormals::Flush).module();
        tools::write_files(scratch.path(), &[("unit.v".into(), module.verilog())]).unwrap();
        let script = "read_verilog unit.v; synth_xilinx -family xc7 -noiopad; tee -o cells stat";
        tools::run(Command::new("yosys").args(["-q", "-p", script]).current_dir(&scratch)).unwrap();
        report += &tools::read(&scratch.path().join("cells")).unwrap();
    }
    let count = |kinds: &[&str]| -> u32 {
        let rows = report.lines().filter_map(|line| line.trim().split_once(' '));
        let rows = rows.filter(|(_, cell)| kinds.iter().any(|kind| cell.trim().starts_with(kind)));
        rows.map(|(count, _)| count.parse::<u32>().unwrap()).sum()
    };
    assert_eq!(count(&["DSP48E1"]), 2, "{report}");
    assert!((1..=450).contains(&count(&["LUT", "INV", "SRL"])), "{report}");
}
