//! Runs a circuit on the user's arrays, in Verilator or Icarus Verilog.

use std::{
    ffi::OsStr,
    fs,
    io::{self, Read, Write},
    path::{self, Path, PathBuf},
    process::Command,
};

use crate::{
    Data, Error, Result,
    deliver::{MOST_JOBS, recorder},
    interface::Top,
    model::Signature,
    tools::{self, at},
};

/// A Verilog simulator, which must be on `PATH`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Simulator {
    /// Takes seconds to build, then runs fast. Registers start with random bits.
    #[default]
    Verilator,
    /// Builds at once, runs slowly, and reports unknown bits.
    Icarus,
}

/// What a simulated job gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The outputs, in the order declared.
    pub outputs: Vec<Data>,
    /// The cycles from the run's first beat in to this job's last beat out, both included. With
    /// RAM ports they count from `run` to `done`, and with a start register from its write to
    /// `interrupt`.
    pub cycles: u64,
}

/// A circuit that is built in a simulator, and can run any number of times.
///
/// This example needs Icarus Verilog.
///
/// ```no_run
/// use psiray::prelude::*;
/// use psiray_hdl::{Data, Design, Simulation, Simulator};
///
/// let x = array![1, 2, 3];
/// let circuit = Design::new("mirror").input("x", &x).output("y", x.rev()).build()?;
/// let simulation = Simulation::new(&circuit.top, Simulator::Icarus)?;
/// let outcome = simulation.run(&[Data::of(&array![4, 5, 6])])?;
/// assert_eq!(outcome.outputs[0].to_vec::<i32>()?, [6, 5, 4]);
/// # Ok::<(), psiray_hdl::Error>(())
/// ```
#[derive(Debug)]
pub struct Simulation {
    signature: Signature,
    simulator: Simulator,
    directory: tempfile::TempDir,
}

/// Builds a program around a circuit, quickly and whatever the sources' style.
pub(crate) const VERILATOR: &str = "verilator --cc --exe --build -j 0 --no-timing -Wno-fatal -Wno-lint \
    -Wno-style -MAKEFLAGS OPT_FAST=-O1";

/// The bench's files hold each array in whole words of so many bytes.
const WORD: usize = 8;

impl Simulation {
    /// Builds the circuit.
    ///
    /// # Errors
    /// If the simulator is missing or fails.
    pub fn new(top: &Top, simulator: Simulator) -> Result<Self> {
        let directory = tools::scratch()?;
        tools::write_files(directory.path(), &[("design.v".into(), top.module.verilog())])?;
        Self::of_sources(top, simulator, &[directory.path().join("design.v")])
    }

    /// Builds other Verilog in the circuit's place, such as a synthesised netlist with its cell
    /// library. It must have a module with the circuit's name and ports.
    ///
    /// # Errors
    /// If the simulator is missing or fails.
    pub fn of_sources(top: &Top, simulator: Simulator, sources: &[PathBuf]) -> Result<Self> {
        let (directory, name) = (tools::scratch()?, &top.module.name);
        let bench = recorder(top, simulator == Simulator::Icarus);
        let files =
            [("bench.v".into(), bench), ("main.cpp".into(), include_str!("main.cpp").into())];
        tools::write_files(directory.path(), &files)?;
        let line = match simulator {
            Simulator::Icarus => format!("iverilog -g2005 -o bench -s {name}_tb bench.v"),
            Simulator::Verilator => format!(
                "{VERILATOR} --x-assign unique --prefix Vbench -o ../bench --top-module {name}_bench \
                 main.cpp bench.v"
            ),
        };
        let mut command = tools::command(&line);
        command.current_dir(&directory);
        for source in sources {
            command.arg(path::absolute(source).map_err(at(source))?);
        }
        tools::run(&mut command)?;
        Ok(Self { signature: top.signature.clone(), simulator, directory })
    }

    /// Runs one job after a reset, with buses that never stall.
    ///
    /// # Errors
    /// If the inputs do not suit the design, or it hangs, gives unknown bits or breaks a rule of
    /// its bus.
    pub fn run(&self, inputs: &[Data]) -> Result<Outcome> {
        Ok(self.run_jobs(&[inputs], None)?.remove(0))
    }

    /// Runs up to 65,536 jobs back to back. With a seed, every bus stalls at random, about half of
    /// the time.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_jobs(
        &self,
        jobs: &[impl AsRef<[Data]>],
        stall_seed: Option<u32>,
    ) -> Result<Vec<Outcome>> {
        if !(1..=MOST_JOBS).contains(&jobs.len()) {
            let count = jobs.len();
            return Err(Error::Data(format!("a run has 1 to {MOST_JOBS} jobs, not {count}")));
        }
        let lengths = jobs.iter().map(|inputs| self.signature.check(inputs.as_ref()));
        let lengths = lengths.collect::<Result<Vec<_>>>()?;
        let scratch = tools::scratch()?;
        let text = lengths.iter().map(|length| format!("{length:x}\n")).collect();
        tools::write_files(scratch.path(), &[("lengths.hex".into(), text)])?;
        let file = |number: usize| scratch.path().join(format!("{number}.bin"));
        let inputs = self.signature.inputs.len();
        for number in 0..inputs {
            let arrays = jobs.iter().map(|job| &job.as_ref()[number]);
            write_arrays(&file(number), arrays).map_err(at(&file(number)))?;
        }

        let log = self.execute(scratch.path(), jobs.len(), stall_seed)?;
        let mut outcomes = vec![Outcome { outputs: Vec::new(), cycles: 0 }; jobs.len()];
        let numbers = |line: &str| {
            let (job, cycles) = line.strip_prefix("ended ")?.split_once(' ')?;
            job.parse::<usize>().ok().zip(cycles.parse().ok())
        };
        log.lines().filter_map(numbers).for_each(|(job, cycles)| outcomes[job].cycles = cycles);
        for (number, output) in (inputs..).zip(&self.signature.outputs) {
            let path = file(number);
            let mut file = fs::File::open(&path).map_err(at(&path))?;
            for (outcome, &length) in outcomes.iter_mut().zip(&lengths) {
                let mut bytes = vec![0; output.bytes_at(length).next_multiple_of(WORD)];
                file.read_exact(&mut bytes).map_err(at(&path))?;
                bytes.truncate(output.bytes_at(length));
                let dims = output.dims_at(length);
                outcome.outputs.push(Data { element: output.element, dims, bytes });
            }
        }
        Ok(outcomes)
    }

    /// Runs the bench in `directory`, and returns what it printed if it passed.
    fn execute(&self, directory: &Path, jobs: usize, stall_seed: Option<u32>) -> Result<String> {
        let bench = self.directory.path().join("bench");
        let (program, arguments): (&OsStr, [&OsStr; 2]) = match self.simulator {
            Simulator::Verilator => {
                (bench.as_ref(), ["+verilator+rand+reset+2", "+verilator+seed+1"].map(OsStr::new))
            }
            Simulator::Icarus => ("vvp".as_ref(), ["-n".as_ref(), bench.as_ref()]),
        };
        let mut command = Command::new(program);
        command.args(arguments);
        command.arg(format!("+jobs={jobs}")).args(stall_seed.map(|seed| format!("+stalls={seed}")));
        let log = tools::run(command.current_dir(directory))?;
        match log.lines().find_map(|line| line.strip_prefix("FAIL: ")) {
            None if log.contains("PASS: ") => Ok(log),
            cause => Err(Error::Simulation {
                design: self.signature.name.clone(),
                cause: cause.unwrap_or("it ended before its jobs did").into(),
            }),
        }
    }
}

fn write_arrays<'a>(path: &Path, mut arrays: impl Iterator<Item = &'a Data>) -> io::Result<()> {
    let mut file = fs::File::create(path)?;
    arrays.try_for_each(|Data { bytes, .. }| {
        file.write_all(bytes)?;
        file.write_all(&[0; WORD][..bytes.len().next_multiple_of(WORD) - bytes.len()])
    })
}
