//! One mapping of a system as files: Verilog, firmware, a host program and a board's top level.

mod board;
mod description;

use std::path::{self, Path, PathBuf};

pub use board::{Board, Measurement};

use super::{
    Mapping, System,
    firmware::{self, Files, Image, STACK_BYTES},
    soc::{self, Accelerator},
};
use crate::{
    Area, Error, Language, Result, synthesis,
    text::filled,
    tools::{self, at, python},
};

/// A system that has been built for one mapping.
#[derive(Clone, Debug)]
pub struct Platform {
    system: System,
    files: Files,
    ram_bytes: usize,
    processor: Option<PathBuf>,
}

impl System {
    /// Generates the hardware and compiles the firmware, which takes `riscv64-unknown-elf-gcc`
    /// with picolibc.
    ///
    /// # Errors
    /// If a task is unknown or cannot be built, the compiler is missing, or the firmware does not
    /// fit the RAM.
    pub fn build(&self, mapping: &Mapping) -> Result<Platform> {
        let (placement, name) = (mapping.placement(self)?, &self.name);
        let accelerators = Accelerator::all(self, &placement)?;
        let mut files = firmware::runtime(self, &placement);
        files.extend(accelerators.iter().flat_map(firmware::job::files));
        for kernel in self.compiled(&placement.hardware) {
            files.extend(Language::C.emit(&kernel.model)?);
        }
        let image = Image::compile(&files, &[firmware::ram_option(self), "--entry=start".into()])?;
        let ram_bytes = image.size() + STACK_BYTES;
        if ram_bytes > self.ram_bytes {
            return Err(Error::Invalid(format!(
                "the firmware of `{name}` needs {ram_bytes} bytes, but the RAM has {}: raise \
                 `ram_bytes`, or make the channels shorter",
                self.ram_bytes
            )));
        }
        let named = |text: &str| filled(text, &[("name", name)]);
        files.extend([
            (soc::IMAGE.into(), image.hexadecimal()),
            (format!("{name}_fabric.v"), soc::fabric(self, &placement, &accelerators).verilog()),
            (format!("{name}_system.v"), named(include_str!("system.v"))),
            (format!("{name}_arty_a7.v"), named(include_str!("arty_a7.v"))),
            (format!("{name}_arty_a7.xdc"), include_str!("arty_a7.xdc").into()),
            (format!("{name}_system.md"), description::page(self, &placement, &accelerators)),
            ("simulation.cpp".into(), include_str!("simulation.cpp").into()),
            ("host.py".into(), include_str!("host.py").into()),
            ("network.json".into(), description::json(self)),
        ]);
        Ok(Platform { system: self.clone(), files, ram_bytes, processor: None })
    }
}

impl Platform {
    /// The RAM that the firmware needs: code, constants, channels and stack.
    pub fn ram_bytes(&self) -> usize {
        self.ram_bytes
    }

    /// Writes every file into `directory`. No file is replaced until all are complete.
    /// `NAME_system.md` gives the address map and the commands.
    ///
    /// # Errors
    /// If a file cannot be written.
    pub fn write(&self, directory: impl AsRef<Path>) -> Result<()> {
        tools::write_files(directory.as_ref(), &self.files)
    }

    /// Synthesises the board's top level in Yosys, for the Artix-7.
    ///
    /// # Errors
    /// If Yosys or PicoRV32 is missing, or Yosys fails.
    pub fn synthesise(&self) -> Result<Area> {
        let (directory, name) = (tools::scratch()?, &self.system.name);
        self.write(&directory)?;
        let processor = [("picorv32.v".into(), tools::read(&self.processor()?)?)];
        tools::write_files(directory.path(), &processor)?;
        let script = format!(
            "read_verilog -defer picorv32.v {name}_fabric.v {name}_system.v {name}_arty_a7.v; \
             synth_xilinx -family xc7 -top {name}_arty_a7"
        );
        synthesis::area_after(&script, directory.path())
    }

    /// Takes `picorv32.v` from this path, not from the Python package `pythondata-cpu-picorv32`.
    #[must_use]
    pub fn with_processor(self, picorv32: impl Into<PathBuf>) -> Self {
        Self { processor: Some(picorv32.into()), ..self }
    }

    /// The path of `picorv32.v`, which is not among the files. Python is `$PSIRAY_PYTHON`, or else
    /// `python3`.
    ///
    /// # Errors
    /// If it is not there.
    pub fn processor(&self) -> Result<PathBuf> {
        let path = self.processor.clone().map_or_else(packaged_processor, Ok)?;
        path.metadata().and_then(|_| path::absolute(&path)).map_err(at(&path))
    }
}

fn packaged_processor() -> Result<PathBuf> {
    let program = "import pythondata_cpu_picorv32 as it; print(it.data_location)";
    let advice = "PicoRV32 is missing: `pip install pythondata-cpu-picorv32`, or give the path of \
                  picorv32.v to `with_processor`";
    match tools::run(python().args(["-c", program])) {
        Err(Error::Tool { .. }) => Err(Error::Invalid(advice.into())),
        found => Ok(Path::new(found?.trim_end()).join("picorv32.v")),
    }
}
