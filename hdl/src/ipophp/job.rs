//! A job: a nest fitted to a circuit, and its settings.

use psiray::element::{Element, ElementType};

use super::{
    Ipophp,
    expected::identity,
    nest::{Axis, Nest, Refusal, points},
    settings::{Loops, Setting},
};
use crate::{
    Data, Design, Error, Result,
    model::{Parameter, bits_of, parts_of},
};

/// The cycles that the register block takes to start a job and to raise its interrupt.
const HANDSHAKE: u64 = 4;

/// An expression as the settings of one [`Engine`](super::Engine), with its operands' elements.
#[derive(Clone, Debug)]
pub struct Job {
    pub(super) name: String,
    pub(super) plan: Ipophp,
    /// What goes into the memories `a` and, if it is used, `b`.
    pub(super) operands: Vec<(Parameter, Data)>,
    pub(super) result: Parameter,
    pub(super) nest: Nest,
    /// Whether the lanes share each total's terms. Otherwise each slot has a result of its own.
    pub(super) along: bool,
}

impl Job {
    pub(super) fn new(plan: &Ipophp, design: &Design) -> Result<Self> {
        let signature = design.model()?.signature;
        let refuse = |reason: Refusal| {
            Error::Invalid(format!(
                "`{}` cannot run on `{}`: it {reason}",
                signature.name, plan.name
            ))
        };
        let (Some((program, inputs)), [result], None) =
            (design.first_program(), &signature.outputs[..], &signature.length)
        else {
            return Err(refuse("must have one output, and no run-time length".into()));
        };
        let starts_well = |total, start, element| {
            let kind = parts_of(element)[0];
            bits_of(start, kind).eq([identity(total, kind)])
        };
        let foreign = |element: &ElementType| ![plan.element, ElementType::Bool].contains(element);
        if let Some(element) = program.inputs.iter().map(|input| input.element).find(foreign) {
            return Err(refuse(format!("reads {element}, but the circuit takes {}", plan.element)));
        }
        let nest = Nest::of(program, plan.result_element(), starts_well).map_err(refuse)?;
        let samples = design.samples();
        let operand = |&input: &usize| {
            let input = inputs[input].ok_or("reads a constant, which must be an input")?;
            Ok((signature.inputs[input].clone(), samples[input].clone()))
        };
        let operands = nest.operands.iter().map(operand).collect::<Result<_, Refusal>>();
        let (name, plan, result) = (signature.name.clone(), plan.clone(), result.clone());
        let across =
            Self { name, plan, operands: operands.map_err(refuse)?, result, nest, along: false };
        let along = Self { along: true, ..across.clone() };
        match (across.check(), along.check()) {
            (Ok(()), Ok(())) if along.cycles() < across.cycles() => Ok(along),
            (Ok(()), _) => Ok(across),
            (_, Ok(())) => Ok(along),
            (Err(reason), _) => Err(refuse(reason)),
        }
    }

    /// Whether it fits the memories, the loops and the registers.
    fn check(&self) -> Result<(), Refusal> {
        let (plan, nest) = (&self.plan, &self.nest);
        let room = plan.result_memory() / if self.along { plan.lanes } else { 1 };
        let arrays = self.operands.iter().map(|(operand, _)| (operand, plan.memory));
        for (Parameter { name, dims, .. }, room) in arrays.chain([(&self.result, room)]) {
            let size: usize = dims.iter().product();
            if size > room {
                return Err(format!("has {size} elements in `{name}`, whose memory holds {room}"));
            }
        }
        let (spread, serial) = (plan.spread_loops(), plan.serial_loops());
        if self.axes(Loops::Spread).len() > spread || self.axes(Loops::Serial).len() > serial {
            return Err(format!(
                "needs {} loops over its results and {} over their terms, but the circuit has \
                 {spread} and {serial}",
                nest.results.len(),
                nest.terms.len()
            ));
        } else if self.along && !nest.may_reorder {
            return Err("must take its terms in order".into());
        }
        plan.settings().into_iter().try_for_each(|setting| {
            let (value, most) = (self.value(setting), (1 << plan.bits_of(setting)) - 1);
            match plan.fixed(setting) {
                Some(fixed) if value != fixed as usize => {
                    Err(format!("needs {value} in `{setting}`, which is fixed at {fixed}"))
                }
                _ if value > most => {
                    Err(format!("needs {value} in `{setting}`, which holds {most} at most"))
                }
                _ => Ok(()),
            }
        })
    }

    fn axes(&self, loops: Loops) -> &[Axis] {
        if (loops == Loops::Spread) == self.along { &self.nest.terms } else { &self.nest.results }
    }

    fn axis(&self, loops: Loops, level: usize) -> Axis {
        self.axes(loops).get(level).copied().unwrap_or(Axis { extent: 1, strides: [0; 2] })
    }

    fn value(&self, setting: Setting) -> usize {
        let spread = |level| self.axis(Loops::Spread, level);
        let value = match setting {
            Setting::Pair => self.nest.pair as isize,
            Setting::Total => self.nest.total as isize,
            Setting::Along => self.along.into(),
            Setting::Stop(loops, level) => self.axis(loops, level).extent as isize,
            Setting::Step(level) => {
                let rest =
                    (0..level).fold(self.plan.lanes, |rest, inner| rest / spread(inner).extent);
                let is_outermost = level + 1 == self.plan.spread_loops();
                (if is_outermost { rest } else { rest % spread(level).extent }) as isize
            }
            Setting::Start { operand } => self.nest.starts[operand],
            Setting::Stride { operand, loops, level } => {
                let inner = (0..level).map(|inner| self.axis(loops, inner));
                let covered = inner.map(|axis| (axis.extent as isize - 1) * axis.strides[operand]);
                self.axis(loops, level).strides[operand] - covered.sum::<isize>()
            }
            Setting::Leap { operand } => (0..self.plan.spread_loops())
                .map(|level| {
                    self.value(Setting::Step(level)) as isize * spread(level).strides[operand]
                })
                .sum(),
            Setting::Carry { operand, level } => {
                let Axis { extent, strides } = spread(level);
                spread(level + 1).strides[operand] - extent as isize * strides[operand]
            }
        };
        (if setting.is_distance() { value.rem_euclid(self.plan.memory as isize) } else { value })
            as usize
    }

    /// The design's name, by which the drivers know the job.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each register's name and value, in order of address.
    pub fn settings(&self) -> Vec<(String, u32)> {
        let registers = self.plan.registers().into_iter();
        registers.map(|setting| (setting.to_string(), self.value(setting) as u32)).collect()
    }

    /// The number of terms: multiplies, for a product.
    pub fn terms(&self) -> u64 {
        points(&self.nest.results) as u64 * points(&self.nest.terms) as u64
    }

    /// The cycles from the write of the start bit to the interrupt.
    pub fn cycles(&self) -> u64 {
        let (plan, slots) = (&self.plan, u64::from(self.plan.slots()));
        let [spread, serial] =
            [Loops::Spread, Loops::Serial].map(|of| points(self.axes(of)) as u64);
        let folds = if self.along { plan.folds().into() } else { 0 };
        let rounds = serial * (spread.div_ceil(slots * plan.lanes as u64) + folds);
        rounds * slots + u64::from(plan.draining()) + HANDSHAKE
    }

    /// The circuit's inputs: the settings, and operands that are cut or padded to these shapes.
    pub(super) fn inputs(&self, shapes: &[Vec<usize>]) -> Vec<Data> {
        let values: Vec<_> = self.settings().into_iter().map(|(_, value)| value.into()).collect();
        let operand = |(number, dims): (usize, &Vec<usize>)| {
            let words = self.operands.get(number).into_iter().flat_map(|(_, data)| data.words());
            let words = words.chain(std::iter::repeat(0)).take(dims.iter().product());
            Data::from_words(self.plan.element, dims, words)
        };
        let settings = Data::from_words(u32::TYPE, &[values.len()], values);
        [settings].into_iter().chain(shapes.iter().enumerate().map(operand)).collect()
    }

    /// The result, from the contents of its memory.
    pub(super) fn result_from(&self, words: impl Iterator<Item = u128>) -> Data {
        let Parameter { element, dims, .. } = &self.result;
        Data::from_words(*element, dims, words.take(dims.iter().product()))
    }
}
