//! Simulates many units side by side, and compares each with the host's arithmetic.

use std::{fs, path::Path, process::Command};

use psiray_hdl::{
    internals::{Builder, Operation, Type, low_bits},
    tools,
};

use super::vectors;

/// Units whose operands have the same types share a stream of them.
pub struct Bench {
    operations: Vec<Operation>,
    streams: Vec<(Vec<Type>, Vec<[u128; 2]>)>,
    /// The operands of each unit whose results are checked.
    vectors: usize,
    cycles: usize,
}

impl Bench {
    pub fn new(operations: Vec<Operation>, vectors: usize) -> Self {
        let cycles = vectors + operations.iter().map(Operation::latency).max().unwrap() as usize;
        let mut types: Vec<_> = operations.iter().map(|unit| unit.operands.clone()).collect();
        types.sort();
        types.dedup();
        let stream = |types: Vec<Type>| {
            let pairs = vectors::pairs(&types, cycles);
            (types, pairs)
        };
        Self { operations, streams: types.into_iter().map(stream).collect(), vectors, cycles }
    }

    fn stream_of(&self, operation: &Operation) -> usize {
        self.streams.iter().position(|(types, _)| *types == operation.operands).unwrap()
    }

    /// The bytes of one cycle's operands, and of its results.
    fn record_sizes(&self) -> [usize; 2] {
        let operands = self.streams.iter().flat_map(|(types, _)| types).map(|&of| of.bytes());
        [operands.sum(), self.operations.iter().map(|unit| unit.result.bytes()).sum()]
    }

    /// The operands are registered, so a unit's result shows `latency` records later.
    fn write(&self, directory: &Path, driver: (&str, &str)) {
        let m = Builder::new("bench", "Units side by side.");
        let record = m.input("operands", 8 * self.record_sizes()[0] as u32);
        let mut end = 0;
        let mut next = |(name, &of): (&'static str, &Type)| {
            let start = end;
            end += 8 * of.bytes() as u32;
            (name, record.bits(start..start + of.bits()).delay(1))
        };
        let ports = self.streams.iter().map(|(types, _)| ["a", "b"].into_iter().zip(types));
        let inputs: Vec<Vec<_>> = ports.map(|ports| ports.map(&mut next).collect()).collect();
        let results = self.operations.iter().enumerate().map(|(number, operation)| {
            let inputs = &inputs[self.stream_of(operation)];
            let unit = m.instance(&format!("unit{number}"), &operation.module(), inputs);
            unit.port("y").resize(8 * operation.result.bytes() as u32)
        });
        m.output("results", m.join(results));
        let files = [("bench.v".into(), m.finish().verilog()), (driver.0.into(), driver.1.into())];
        tools::write_files(directory, &files).unwrap();
    }

    fn operand_records(&self) -> Vec<u8> {
        let mut records = Vec::new();
        for cycle in 0..self.cycles {
            for (types, pairs) in &self.streams {
                for (&of, bits) in types.iter().zip(pairs[cycle]) {
                    records.extend_from_slice(&bits.to_le_bytes()[..of.bytes()]);
                }
            }
        }
        records
    }

    /// Checks every `step`th vector. `result` reads some bytes of a record, if they are defined.
    fn check(&self, step: usize, result: impl Fn(usize, usize, usize) -> Option<u128>) {
        let (mut offset, mut faults) = (0, Vec::new());
        for unit in &self.operations {
            let (latency, size) = (unit.latency() as usize, unit.result.bytes());
            let [left, right] = [unit.operands[0], unit.operands[unit.operands.len() - 1]];
            let pairs = &self.streams[self.stream_of(unit)].1;
            faults.extend((0..self.vectors).step_by(step).find_map(|cycle| {
                let [a, b] = pairs[cycle];
                let operands = &[(left, a), (right, b)][..unit.operands.len()];
                let wanted = unit.primitive.evaluate(operands, unit.result, unit.subnormals);
                let got = result(cycle + latency, offset, size);
                let unspecified = operands.len() == 2 && !right.is_float() && b == 0;
                (!got.is_some_and(|got| unspecified || unit.result.same(got, wanted))).then(|| {
                    format!("{}({a:x}, {b:x}) is {got:x?}, not {wanted:x}", unit.module().name)
                })
            }));
            offset += size;
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    /// Lints with every warning on, and simulates. `optimisation` is for the C++ compiler.
    pub fn check_in_verilator(&self, optimisation: &str) {
        let scratch = tools::scratch().unwrap();
        let (directory, sizes) = (scratch.path(), self.record_sizes());
        self.write(directory, ("bench.cpp", include_str!("bench.cpp")));
        fs::write(directory.join("operands.bin"), self.operand_records()).unwrap();
        let mut build = Command::new("verilator");
        build.args(["--cc", "--exe", "--build", "-Wall", "--output-split", "0", "-MAKEFLAGS"]);
        build.arg(format!("OPT_FAST={optimisation} OPT_GLOBAL=-O0"));
        tools::run(build.args(["bench.v", "bench.cpp"]).current_dir(directory)).unwrap();
        let mut run = Command::new(directory.join("obj_dir/Vbench"));
        tools::run(run.args(sizes.map(|size| size.to_string())).current_dir(directory)).unwrap();

        let mut results = fs::read(directory.join("results.bin")).unwrap();
        assert_eq!(results.len(), self.cycles * sizes[1]);
        results.extend([0; 16]);
        self.check(1, |cycle, offset, size| {
            let word = results[cycle * sizes[1] + offset..].first_chunk()?;
            Some(low_bits(u128::from_le_bytes(*word), 8 * size as u32))
        });
    }

    /// Simulates with unknown operands on every other cycle.
    pub fn check_in_icarus(&self) {
        let scratch = tools::scratch().unwrap();
        let (directory, [operand_bytes, result_bytes]) = (scratch.path(), self.record_sizes());
        self.write(directory, ("run.v", include_str!("bench.v")));
        let line = |(cycle, record): (usize, &[u8])| {
            let digits = |byte| if cycle % 2 == 0 { format!("{byte:02x}") } else { "xx".into() };
            record.iter().rev().map(digits).collect::<String>() + "\n"
        };
        let text: String =
            self.operand_records().chunks(operand_bytes).enumerate().map(line).collect();
        fs::write(directory.join("operands.hex"), text).unwrap();
        let mut build = Command::new("iverilog");
        build.args(["-g2005", "run.v", "bench.v"]).args([
            format!("-Prun.OPERAND_BYTES={operand_bytes}"),
            format!("-Prun.RESULT_BYTES={result_bytes}"),
            format!("-Prun.CYCLES={}", self.cycles),
        ]);
        tools::run(build.current_dir(directory)).unwrap();
        let printed = tools::run(Command::new("vvp").arg("a.out").current_dir(directory)).unwrap();

        let lines: Vec<_> = printed.lines().collect();
        self.check(2, |cycle, offset, size| {
            let end = 2 * (result_bytes - offset);
            u128::from_str_radix(&lines[cycle][end - 2 * size..end], 16).ok()
        });
    }
}
