//! The operational normal form: loops over flat arrays in one layout.

mod text;

use psiray::{
    element::{ElementType, Scalar},
    form::program::{Index, Input, Loop, Program, RunError, Source, Stage, Term, TermKind},
};

use super::{
    Layout,
    nest::Nest,
    terms::{Rewriter, array, load, stride, subterms, tabulated, variable},
};
use crate::model::offsets::{coordinates, offset};

/// An expression as loops with starts, stops and strides over flat arrays.
///
/// Loops are split and cut until the offsets are linear, as far as they can be, and then adjacent
/// ones are merged. It prints as a table for each loop nest.
#[derive(Clone, Debug)]
pub struct Onf {
    layout: Layout,
    /// The inputs and then each stage's array, all of rank 1.
    arrays: Vec<Input>,
    /// Each stage, reading those arrays by coordinates, and its nests.
    stages: Vec<(Stage, Vec<Nest>)>,
}

/// Makes every load one of [`Onf::arrays`], and with `strides` one by a flat offset.
struct Flattener<'a> {
    inputs: usize,
    strides: Option<&'a [Vec<isize>]>,
}

impl Rewriter for Flattener<'_> {
    fn variable(&mut self, this: Loop) -> Index {
        variable(this)
    }

    fn load(&mut self, element: ElementType, source: Source, index: Vec<Index>) -> Term {
        let array = match source {
            Source::Input(number) => number,
            Source::Stage(number) => self.inputs + number,
        };
        load(
            element,
            array,
            self.strides.map_or(index.clone(), |all| vec![offset(&index, &all[array])]),
        )
    }
}

fn extents(loops: &[Loop]) -> Vec<usize> {
    loops.iter().map(|this| this.extent).collect()
}

impl Onf {
    pub(super) fn new(program: &Program, layout: Layout) -> Self {
        let results =
            program.stages.iter().map(|stage| array(&stage.name, stage.element, stage.dims()));
        let mut arrays: Vec<_> = program.inputs.iter().cloned().chain(results).collect();
        let strides: Vec<_> = arrays.iter().map(|array| layout.strides(&array.dims)).collect();
        arrays.iter_mut().for_each(|array| array.dims = vec![array.dims.iter().product()]);
        let terms = program.stages.iter().flat_map(|stage| subterms(&stage.value));
        let reducing = terms.flat_map(|term| {
            if let TermKind::Reduce { loops, .. } = &term.kind { &loops[..] } else { &[] }
        });
        let loops = reducing.chain(program.stages.iter().flat_map(|stage| &stage.loops));
        let (inputs, mut ids) =
            (program.inputs.len(), loops.map(|this| this.id + 1).max().unwrap_or(0));
        let stages = program.stages.iter().map(|stage| {
            let [value, flat] = [None, Some(&strides[..])]
                .map(|strides| Flattener { inputs, strides }.term(&stage.value));
            let (target, loops) = (layout.offset(&stage.loops), layout.slowest_first(&stage.loops));
            let nests =
                Nest { loops, reducing: 0, op: None, target, value: flat }.normalised(&mut ids);
            (Stage { value, ..stage.clone() }, nests)
        });
        Self { layout, stages: stages.collect(), arrays }
    }

    /// Each stage with the position of its array.
    fn numbered(&self) -> impl Iterator<Item = (usize, &(Stage, Vec<Nest>))> {
        (self.arrays.len() - self.stages.len()..).zip(&self.stages)
    }

    /// Runs the loops as they are printed. The inputs are the program's, and they and the result
    /// are in the layout of this form.
    ///
    /// # Errors
    /// As for [`Program::run`].
    pub fn run(&self, inputs: &[Vec<Scalar>]) -> Result<Vec<Scalar>, RunError> {
        let mut memory = inputs.to_vec();
        for (number, (stage, nests)) in self.numbered() {
            let mut filled = vec![Scalar::Opaque; extents(&stage.loops).iter().product()];
            for nest in nests {
                let (order, element) = (nest.order(), stage.value.element);
                let values = tabulated(&self.arrays[..number], &order, &nest.value).run(&memory)?;
                let operands =
                    [array("total", element, vec![]), array("term", nest.value.element, vec![])];
                let step = nest.op.map(|op| {
                    let loads = [0, 1].map(|at| load(operands[at].element, at, vec![])).into();
                    tabulated(
                        &operands,
                        &[],
                        &Term { element, kind: TermKind::Apply { op, operands: loads } },
                    )
                });
                for (at, value) in offsets(&order, &nest.target).zip(values) {
                    filled[at] = match &step {
                        Some(step) => step.run(&[vec![filled[at]], vec![value]])?[0],
                        None => value,
                    };
                }
            }
            memory.push(filled);
            if stage.transform.is_some() {
                memory[number] = self.transformed(number, stage, &memory)?;
            }
        }
        Ok(memory.pop().unwrap_or_default())
    }

    /// The program that applies a stage's transform to the array that its nests have filled.
    fn transforming(&self, number: usize, stage: &Stage) -> Program {
        let (mut inputs, element) = (self.arrays[..number].to_vec(), stage.value.element);
        inputs.push(array(&stage.name, element, vec![extents(&stage.loops).iter().product()]));
        let value = load(element, number, vec![self.layout.offset(&stage.loops)]);
        Program { inputs, stages: vec![Stage { value, ..stage.clone() }] }
    }

    fn transformed(
        &self,
        number: usize,
        stage: &Stage,
        memory: &[Vec<Scalar>],
    ) -> Result<Vec<Scalar>, RunError> {
        let values = self.transforming(number, stage).run(memory)?;
        let loops: Vec<_> =
            stage.dims().into_iter().enumerate().map(|(id, extent)| Loop { id, extent }).collect();
        let mut placed = values.clone();
        offsets(&loops, &self.layout.offset(&loops))
            .zip(values)
            .for_each(|(at, value)| placed[at] = value);
        Ok(placed)
    }
}

/// A linear offset at each step of the loops.
fn offsets(loops: &[Loop], index: &Index) -> impl Iterator<Item = usize> + use<> {
    let (dims, start) = (extents(loops), index.constant);
    let strides: Vec<_> = loops.iter().map(|&this| stride(index, this)).collect();
    (0..dims.iter().product()).map(move |step| {
        let moves = coordinates(step, &dims).into_iter().zip(&strides);
        (start + moves.map(|(at, stride)| at as isize * stride).sum::<isize>()) as usize
    })
}
