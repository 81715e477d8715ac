//! A running platform, in Verilator or on a serial port, driven by its own host program.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use super::{Platform, description};
use crate::{
    Data, Error, Result,
    system::{Outcome, System, Workload},
    tools::{self, at, python},
};

/// How long the host program waits for an answer. A simulated second takes minutes.
const SIMULATION_SECONDS: u32 = 600;
const BOARD_SECONDS: u32 = 10;

/// A platform that runs, at the other end of a serial line. A simulation ends with this value.
#[derive(Debug)]
pub struct Board {
    system: System,
    port: PathBuf,
    simulation: Option<Child>,
    directory: tempfile::TempDir,
}

/// What a [`Board`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measurement {
    /// The results.
    pub outcome: Outcome,
    /// The cycles that the system's timer counted, without the transfers over the UART.
    pub cycles: u64,
}

impl Platform {
    /// Builds the whole system in Verilator and starts it, with its UART on a pseudo-terminal.
    ///
    /// # Errors
    /// If Verilator or PicoRV32 is missing, or the build fails.
    pub fn simulate(&self) -> Result<Board> {
        let (mut board, line) = (self.connect("")?, description::verilator(&self.system.name));
        let directory = board.directory.path();
        tools::run(tools::command(&line).arg(self.processor()?).current_dir(directory))?;

        let program = directory.join("simulation");
        let mut command = Command::new(&program);
        command.arg("--until-input-ends").stdin(Stdio::piped()).stdout(Stdio::piped());
        let child = command.current_dir(directory).spawn().map_err(at(&program))?;
        let output = board.simulation.insert(child).stdout.as_mut().expect("it is piped");
        let mut port = String::new();
        BufReader::new(output).read_line(&mut port).map_err(at(&program))?;
        if !port.starts_with('/') {
            return Err(Error::Tool { tool: "simulation".into(), output: port });
        }
        board.port = port.trim_end().into();
        Ok(board)
    }

    /// A real board that has been loaded with this platform, on the serial port given.
    ///
    /// # Errors
    /// If the host program cannot be written to a temporary directory.
    pub fn connect(&self, port: impl Into<PathBuf>) -> Result<Board> {
        let directory = tools::scratch()?;
        self.write(&directory)?;
        Ok(Board { system: self.system.clone(), port: port.into(), simulation: None, directory })
    }
}

impl Board {
    /// The serial port, for other host programs.
    pub fn port(&self) -> &Path {
        &self.port
    }

    /// Resets the network and runs a workload through `host.py`, which needs NumPy and pyserial.
    /// Its warnings about damaged messages go to the standard error stream.
    ///
    /// # Errors
    /// If a message does not suit its channel, the line fails, or the tasks stop while some
    /// messages are unsent.
    pub fn run(&mut self, workload: &Workload) -> Result<Measurement> {
        let (queues, scratch) = (&self.system.queues, tools::scratch()?);
        let seconds = if self.simulation.is_some() { SIMULATION_SECONDS } else { BOARD_SECONDS };
        let mut host = python();
        host.arg(self.directory.path().join("host.py")).arg("--port").arg(&self.port);
        host.arg(format!("--timeout={seconds}"));
        let file = |number: usize| scratch.path().join(format!("{number}.bin"));
        for (number, messages) in workload.sorted(&self.system)?.iter().enumerate() {
            let path = file(number);
            if queues[number].receiver.is_none() {
                host.arg(format!("--receive=#{number}={}", path.display()));
            } else if !messages.is_empty() {
                let bytes: Vec<_> = messages.iter().flat_map(|data| &data.bytes).copied().collect();
                fs::write(&path, bytes).map_err(at(&path))?;
                host.arg(format!("--send=#{number}={}", path.display()));
            }
        }

        let mut measured = Measurement { outcome: Outcome::default(), cycles: 0 };
        for line in tools::run(&mut host)?.lines() {
            let words: Vec<_> = line.split(' ').collect();
            let number = |at: usize| words.get(at)?.trim_start_matches('#').parse::<u64>().ok();
            let name = number(3).and_then(|at| Some(queues.get(at as usize)?.name.clone()));
            match (words[0], number(1), name) {
                ("cycles", Some(cycles), _) => measured.cycles = cycles,
                ("left", Some(count), Some(name)) => {
                    measured.outcome.left.insert(name, count);
                }
                ("overwritten", Some(count), Some(name)) => {
                    measured.outcome.overwritten.insert(name, count);
                }
                ("warning:", ..) => eprintln!("{line}"),
                _ => return Err(Error::Tool { tool: "host.py".into(), output: line.into() }),
            }
        }
        for (number, queue) in queues.iter().enumerate().filter(|(_, q)| q.receiver.is_none()) {
            let bytes = fs::read(file(number)).map_err(at(&file(number)))?;
            let message = |bytes: &[u8]| Data {
                element: queue.element,
                dims: queue.dims.clone(),
                bytes: bytes.into(),
            };
            let messages = bytes.chunks(queue.bytes()).map(message).collect();
            measured.outcome.messages.insert(queue.name.clone(), messages);
        }
        Ok(measured)
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        if let Some(simulation) = &mut self.simulation {
            // It may have ended already, and then there is nothing to do.
            let _ = simulation.kill();
            let _ = simulation.wait();
        }
    }
}
