//! What each task costs as firmware and as an accelerator.
//!
//! A kernel's C is compiled as the firmware would be, which gives its size, and is run on its
//! sample data in an interpreter that counts instructions. The counts are priced by [`Costs`].

mod costs;
mod processor;

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

pub use costs::Costs;
pub(super) use costs::{Cost, Work};
use processor::Processor;

use super::{
    System,
    firmware::{self, Files, Image, LAYOUT, STACK_BYTES, job},
    network::{Kernel, Placement},
    soc::{self, Accelerator},
};
use crate::{Area, Circuit, Error, Estimate, Language, Result, estimate::area_of, software::stem};

/// A guard or an action on each side, or why it cannot be there.
#[derive(Clone, Debug)]
struct KernelEstimate {
    software: Result<CodeEstimate, String>,
    hardware: Result<AcceleratorEstimate, String>,
}

#[derive(Clone, Debug)]
pub(super) struct CodeEstimate {
    pub work: Work,
    bytes: usize,
}

#[derive(Clone, Debug)]
pub(super) struct AcceleratorEstimate {
    /// From its start to its interrupt.
    pub cycles: u64,
    /// The copying of each input, and then of each output.
    pub transfers: Vec<Work>,
    driver_bytes: usize,
    circuit: Arc<Circuit>,
    /// By which of its arrays are wired, as far as a mapping has asked.
    areas: Arc<Mutex<HashMap<Vec<bool>, Area>>>,
    /// With none wired.
    area: Area,
}

/// The cost of every task of a system on either side. It prints as a table.
#[derive(Clone, Debug)]
pub struct Estimates {
    pub(super) system: System,
    pub(super) costs: Costs,
    kernels: HashMap<String, KernelEstimate>,
    /// The firmware without guards, actions and drivers.
    runtime_bytes: usize,
    base_area: Area,
}

impl System {
    /// Estimates every task without simulating or synthesising any hardware. It needs the
    /// firmware's compiler.
    ///
    /// The time of float arithmetic in software depends on the numbers, so give the designs
    /// typical arrays rather than zeros.
    ///
    /// # Errors
    /// If the compiler is missing, or a task fails on its sample data.
    pub fn estimate(&self) -> Result<Estimates> {
        let placement = Placement::software(self);
        let (mut files, mut kernels) = (firmware::runtime(self, &placement), HashMap::new());
        for kernel in self.compiled(&placement.hardware) {
            // The runtime is compiled only for its size, so any declaration will do.
            let name = stem(&kernel.model.signature);
            files.push((format!("{name}.h"), format!("int {name}(const void *first, ...);\n")));
            kernels.insert(kernel.name().into(), KernelEstimate::of(kernel)?);
        }
        let options =
            ["--entry=start", "--unresolved-symbols=ignore-all", &firmware::ram_option(self)];
        let runtime_bytes =
            Image::compile(&files, &options.map(String::from))?.size() + STACK_BYTES;
        Ok(Estimates {
            system: self.clone(),
            costs: Costs::default(),
            kernels,
            runtime_bytes,
            base_area: soc::base_area(self),
        })
    }
}

/// Compiles some functions, and lays the kernel's arrays out behind them, with the samples in its
/// inputs. Returns the arrays' addresses too.
fn load(
    kernel: &Kernel,
    mut files: Files,
    functions: &[String],
) -> Result<(Image, Processor, Vec<u32>)> {
    files.push((LAYOUT.0.into(), LAYOUT.1.into()));
    let mut options: Vec<_> = functions.iter().map(|name| format!("--undefined={name}")).collect();
    options.push(format!("--entry={}", functions[0]));
    let (image, signature) = (Image::compile(&files, &options)?, &kernel.model.signature);
    let (mut end, mut addresses) = (image.size(), Vec::new());
    for array in signature.inputs.iter().chain(&signature.outputs) {
        addresses.push(end as u32);
        end += array.bytes_at(0).next_multiple_of(16);
    }
    let mut processor = Processor::new(image.bytes.clone(), end + (64 << 10));
    for (sample, &address) in kernel.design.samples().iter().zip(&addresses) {
        processor.bytes(address, sample.bytes.len())?.copy_from_slice(&sample.bytes);
    }
    Ok((image, processor, addresses))
}

impl KernelEstimate {
    fn of(kernel: &Kernel) -> Result<Self> {
        let software = match CodeEstimate::of(kernel) {
            // The generated C refuses a compiler that lacks something with an `#error`.
            Err(Error::Tool { output, .. }) if output.contains("#error \"") => {
                Err(output.split('"').nth(1).unwrap_or_default().into())
            }
            other => Ok(other?),
        };
        let hardware = match kernel.outputs[..] {
            [] => Err("it is a guard".into()),
            _ => AcceleratorEstimate::of(kernel).map_err(|error| error.to_string()),
        };
        Ok(Self { software, hardware })
    }
}

impl CodeEstimate {
    fn of(kernel: &Kernel) -> Result<Self> {
        let (function, sources) =
            ([stem(&kernel.model.signature)], Language::C.emit(&kernel.model)?);
        let (image, mut processor, arrays) = load(kernel, sources, &function)?;
        let work = processor.call(image.symbols[&function[0]], &arrays)?;
        // The interpreter of instructions is trusted only if it gives the right answer.
        let expected = kernel.model.run(&kernel.design.samples())?;
        for (mut output, &address) in expected.into_iter().zip(&arrays[kernel.inputs.len()..]) {
            let expected = output.clone();
            output.bytes = processor.bytes(address, output.bytes.len())?.into();
            if let Some(position) = output.first_difference(&expected) {
                let name = kernel.name();
                return Err(Error::Invalid(format!(
                    "the C of `{name}` is wrong at element {position}"
                )));
            }
        }
        Ok(Self { work, bytes: image.size() })
    }
}

impl AcceleratorEstimate {
    fn of(kernel: &Kernel) -> Result<Self> {
        let (circuit, count) = (kernel.circuit()?, kernel.places().count());
        let accelerator = Accelerator::new(kernel, &circuit, 0, &vec![false; count])?;
        let mut functions: Vec<_> = (0..count).map(|array| job::copier(kernel, array)).collect();
        functions.extend(
            ["open", "launch", "has_ended"].map(|verb| format!("{}_{verb}", kernel.name())),
        );
        let (image, mut processor, arrays) = load(kernel, job::files(&accelerator), &functions)?;
        let copy = |(function, &array)| processor.call(image.symbols[function], &[array]);
        let transfers = functions.iter().zip(&arrays).map(copy).collect::<Result<_>>()?;
        let (Estimate { cycles, area }, areas) = (circuit.estimate(), Arc::default());
        let (driver_bytes, circuit) = (image.size(), circuit.into());
        Ok(Self { cycles, transfers, driver_bytes, circuit, areas, area })
    }

    fn area_with(&self, kernel: &Kernel, wired: Vec<bool>) -> Result<Area> {
        let mut areas = self.areas.lock().unwrap_or_else(PoisonError::into_inner);
        match areas.get(&wired) {
            Some(&area) => Ok(area),
            None if !wired.contains(&true) => Ok(self.area),
            None => {
                let area = area_of(&Accelerator::new(kernel, &self.circuit, 0, &wired)?.top.module);
                Ok(*areas.entry(wired).or_insert(area))
            }
        }
    }
}

impl Estimates {
    /// Prices the processor's work by other costs, such as those from [`Costs::calibrate`].
    #[must_use]
    pub fn with_costs(self, costs: Costs) -> Self {
        Self { costs, ..self }
    }

    fn of(&self, kernel: &Kernel) -> &KernelEstimate {
        &self.kernels[kernel.name()]
    }

    /// For the firmware of a mapping whose [`size`](Self::size) is known.
    pub(super) fn code(&self, kernel: &Kernel) -> &CodeEstimate {
        self.of(kernel).software.as_ref().expect("the mapping has been checked")
    }

    /// For an action of a mapping whose [`size`](Self::size) is known.
    pub(super) fn accelerator(&self, kernel: &Kernel) -> &AcceleratorEstimate {
        self.of(kernel).hardware.as_ref().expect("the mapping has been checked")
    }

    /// Why a task cannot be on one side, if it cannot.
    pub(super) fn obstacle(&self, task: usize, is_hardware: bool) -> Option<Error> {
        let machine = &self.system.machines[task];
        let in_software = |kernel| self.of(kernel).software.as_ref().err();
        let reason = machine.steps.iter().find_map(|step| {
            step.guard.as_ref().and_then(in_software).or(match &step.action {
                Some(action) if is_hardware => self.of(action).hardware.as_ref().err(),
                action => action.as_ref().and_then(in_software),
            })
        })?;
        let side = if is_hardware { "hardware" } else { "software" };
        Some(Error::Invalid(format!("`{}` cannot be {side}: {reason}", machine.name)))
    }

    /// The area of a mapping, and the RAM that its firmware needs.
    pub(super) fn size(&self, placement: &Placement) -> Result<(Area, usize)> {
        let (system, hardware) = (&self.system, &placement.hardware);
        if let Some(error) =
            (0..hardware.len()).find_map(|task| self.obstacle(task, hardware[task]))
        {
            return Err(error);
        }
        let mut area = self.base_area;
        let mut bytes = self.runtime_bytes;
        bytes += system.compiled(hardware).iter().map(|k| self.code(k).bytes).sum::<usize>();
        for kernel in system.accelerated(hardware) {
            let estimate = self.accelerator(kernel);
            area = area + estimate.area_with(kernel, placement.wiring(kernel))?;
            bytes += estimate.driver_bytes;
        }
        for (queue, _) in system.queues.iter().zip(&placement.wired).filter(|(_, is)| **is) {
            area = area + area_of(&soc::wired_channel(queue));
            bytes -= queue.settings.capacity * queue.bytes().next_multiple_of(8);
        }
        Ok((area, bytes))
    }
}

impl fmt::Display for Estimates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:24}{:>10}{:>8}{:>10}{:>9}  area",
            "estimated", "C cycles", "bytes", "hardware", "copying"
        )?;
        for machine in &self.system.machines {
            for step in &machine.steps {
                for (kernel, what) in [(&step.guard, " (guard)"), (&step.action, "")] {
                    let Some(estimate) = kernel.as_ref().map(|kernel| self.of(kernel)) else {
                        continue;
                    };
                    let own = (step.name != machine.name).then(|| format!(": {}", step.name));
                    let name = format!("{}{}{what}", machine.name, own.unwrap_or_default());
                    match &estimate.software {
                        Ok(CodeEstimate { work, bytes }) => {
                            write!(f, "{name:24}{:10.0}{bytes:8}", self.costs.price(work))?;
                        }
                        Err(_) => write!(f, "{name:24}{:>10}{:>8}", "-", "-")?,
                    }
                    if let Ok(AcceleratorEstimate { cycles, transfers, area, .. }) =
                        &estimate.hardware
                    {
                        let copying: f64 =
                            transfers.iter().map(|work| self.costs.price(work)).sum();
                        write!(f, "{cycles:10}{copying:9.0}  {area}")?;
                    }
                    writeln!(f)?;
                }
            }
        }
        Ok(())
    }
}
