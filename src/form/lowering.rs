//! Builds a [`Program`] from a form.

use core::any::TypeId;
use std::{boxed::Box, vec, vec::Vec};

use super::{
    Form, Nest, Point, Region, Store, is_tiny,
    program::{Index, Input, Kernel, Loop, Program, Source, Stage, Term, TermKind, Transform},
    unit,
};
use crate::{
    array::View,
    element::{Element, ElementType, Monoid, Op, Scalar},
    shape::{Rank, Shape},
};

/// A program under construction.
#[derive(Default)]
pub struct Lowering {
    inputs: Vec<Input>,
    /// The inputs' elements, if they were asked for.
    values: Option<Vec<Vec<Scalar>>>,
    stages: Vec<Stage>,
    loops_made: usize,
    stage: StageState,
    /// The indices of the cells that enclosing `omega`s are at, outermost first.
    pub frames: Vec<Frame>,
}

/// Which cell an `omega` is at.
#[derive(Clone)]
pub struct Frame {
    pub id: usize,
    pub index: Vec<Index>,
    pub dims: Vec<usize>,
}

#[derive(Default)]
struct StageState {
    /// The loops that the evaluator's rows and columns follow.
    down: Option<Loop>,
    across: Option<Loop>,
    kernels: Vec<Kernel>,
}

fn indices(loops: &[Loop]) -> Vec<Index> {
    loops.iter().map(|&this| this.into()).collect()
}

impl Lowering {
    pub fn new(with_values: bool) -> Self {
        Self { values: with_values.then(Vec::new), ..Self::default() }
    }

    /// The program for all of a prepared form, and its inputs' elements if they were asked for.
    pub fn finish<F: Form>(mut self, form: &F, dims: &[usize]) -> (Program, Vec<Vec<Scalar>>) {
        self.stage::<F::Elem, F>(form, &Region::whole(dims), None);
        // A result that only repeats the stage before it is written in that stage's place.
        if let [.., before, last] = &self.stages[..] {
            let index = indices(&last.loops);
            let copy = TermKind::Load { source: Source::Stage(self.stages.len() - 2), index };
            if last.value.kind == copy && last.dims() == before.dims() {
                self.stages.pop();
            }
        }
        (Program::new(self.inputs, self.stages), self.values.unwrap_or_default())
    }

    /// `term(index)` for the cell that the `omega` called `id` is at, if it encloses this point.
    /// What is staged for its operands does not depend on it, or on those inside it.
    pub fn at_cell(
        &mut self,
        id: usize,
        term: impl FnOnce(&mut Self, Option<&[Index]>) -> Term,
    ) -> Term {
        let place = self.frames.iter().rposition(|frame| frame.id == id);
        let inner = self.frames.split_off(place.unwrap_or(self.frames.len()));
        let term = term(self, inner.first().map(|frame| &frame.index[..]));
        self.frames.extend(inner);
        term
    }

    fn loops(&mut self, dims: &[usize]) -> Vec<Loop> {
        self.loops_made += dims.len();
        (self.loops_made - dims.len()..)
            .zip(dims)
            .map(|(id, &extent)| Loop { id, extent })
            .collect()
    }

    /// Adds a stage that holds `region` of `form`, once for each enclosing frame.
    fn stage<T: Element, F: Form>(
        &mut self,
        form: &F,
        region: &Region<F::Loops>,
        transform: Option<(usize, Transform)>,
    ) {
        let (frames, mut loops) = (self.frames.clone(), Vec::new());
        for (place, frame) in frames.iter().enumerate() {
            let own = self.loops(&frame.dims);
            self.frames[place].index = indices(&own);
            loops.extend(own);
        }
        let transform = transform.map(|(axis, transform)| (loops.len() + axis, transform));
        let (dims, points) = (region.counts(), region.points());
        let own = self.loops(dims.as_ref());
        let index = points.lower(&indices(&own));

        let store = Store::<T, F::Loops>::new(core::ptr::null_mut(), *region);
        let strides = store.offset.of(&points).slopes;
        let nest =
            Nest::<F::Loops>::writing(region.first, dims.as_ref(), strides.as_ref(), &|step| {
                form.probe(points.along(step))
            })
            .across_batch();
        let [down, across] = [nest.down(), nest.across()].map(|this| this.axis);
        let [down_probe, across_probe] =
            [down, across].map(|axis| form.probe(points.along(unit::<F::Loops>(axis))));
        let kernel = if is_tiny(nest.size(), across_probe.work) && own.len() + loops.len() > 0 {
            Kernel::Scalar
        } else if down_probe.is_transposed_from(across_probe) && !F::COSTLY {
            Kernel::Tiles
        } else {
            Kernel::Vector
        };
        let state = StageState {
            down: own.get(down).copied(),
            across: own.get(across).copied(),
            kernels: vec![kernel],
        };

        let outer = core::mem::replace(&mut self.stage, state);
        let value = form.lower(&index, self);
        let mut kernels = core::mem::replace(&mut self.stage, outer).kernels;
        if kernel == Kernel::Scalar {
            kernels.retain(|kernel| matches!(kernel, Kernel::Scalar | Kernel::Sparse));
        } else if kernels.len() > 1 && matches!(value.kind, TermKind::Reduce { .. }) {
            kernels.remove(0);
        }
        self.frames = frames;
        loops.extend(own);
        self.stages.push(Stage {
            name: Default::default(),
            element: T::TYPE,
            loops,
            value,
            transform,
            kernels,
        });
    }

    /// The element at `index` of a new stage that holds `region` of `form`.
    pub fn staged<T: Element, F: Form>(
        &mut self,
        form: &F,
        region: &Region<F::Loops>,
        transform: Option<(usize, Transform)>,
        index: &[Index],
    ) -> Term {
        self.stage::<T, F>(form, region, transform);
        self.load::<T>(self.stages.len() - 1, region.lower(index))
    }

    /// The number of a new stage that holds `region` of `form`.
    pub fn add_stage<F: Form>(&mut self, form: &F, region: &Region<F::Loops>) -> usize {
        self.stage::<F::Elem, F>(form, region, None);
        self.stages.len() - 1
    }

    /// An element of a stage that was added inside the present frames.
    pub fn load<T: Element>(&self, stage: usize, index: impl IntoIterator<Item = Index>) -> Term {
        let frames = self.frames.iter().flat_map(|frame| frame.index.clone());
        Term::new::<T>(TermKind::Load {
            source: Source::Stage(stage),
            index: frames.chain(index).collect(),
        })
    }

    /// The number of the input that is this view.
    pub fn input<T: Element, S: Shape>(&mut self, view: View<'_, T, S>) -> usize {
        self.input_with(Input::of(view), || {
            view.iter().map(|element| element.to_scalar()).collect()
        })
    }

    /// The number of an input, which is added if it is new.
    pub fn input_with(&mut self, input: Input, values: impl FnOnce() -> Vec<Scalar>) -> usize {
        self.inputs.iter().position(|known| *known == input).unwrap_or_else(|| {
            if let Some(all) = &mut self.values {
                all.push(values());
            }
            self.inputs.push(input);
            self.inputs.len() - 1
        })
    }

    /// The steps of `index` down and across the evaluator's blocks.
    pub fn directions<R: Rank>(&self, index: &[Index]) -> (Point<R>, Point<R>) {
        let step =
            |along: Option<Loop>| R::each(|axis| along.map_or(0, |along| index[axis].slope(along)));
        (step(self.stage.down), step(self.stage.across))
    }

    pub fn apply<T: Element, A: Form, B: Form>(
        &mut self,
        op: Op,
        left: &A,
        right: &B,
        index: &[Index],
    ) -> Term {
        let mut operands = vec![left.lower(index, self)];
        if TypeId::of::<B::Elem>() != TypeId::of::<()>() {
            match right.lower(index, self) {
                Term { kind: TermKind::Apply { op: Op::Pair, operands: arms }, .. }
                    if op == Op::Select =>
                {
                    operands.extend(arms)
                }
                right => operands.push(right),
            }
        }
        if op == Op::Cast && operands[0].element == T::TYPE && T::TYPE != ElementType::Opaque {
            return operands.remove(0);
        }
        Term::apply::<T>(op, operands)
    }

    /// `arm(true)` where `index < bound`, else `arm(false)`. An arm that is never taken is left out.
    pub fn select(
        &mut self,
        index: &Index,
        bound: isize,
        arm: impl Fn(&mut Self, bool) -> Term,
    ) -> Term {
        let (least, greatest) = index.range();
        if greatest < bound || least >= bound {
            return arm(self, greatest < bound);
        }
        let [below, above] = [true, false].map(|below| Box::new(arm(self, below)));
        Term {
            element: below.element,
            kind: TermKind::Select { index: index.clone(), bound, below, above },
        }
    }

    pub fn reduce<Operation: Monoid<F::Elem>, F: Form>(
        &mut self,
        operation: &Operation,
        form: &F,
        depths: &[usize],
        kernel: Kernel,
        index: &[Index],
    ) -> Term {
        if !self.stage.kernels.contains(&kernel) {
            self.stage.kernels.push(kernel);
        }
        let loops = self.loops(depths);
        let index = [index, &indices(&loops)].concat();
        let (outer, last) = ((self.stage.down, self.stage.across), loops.last().copied());
        (self.stage.down, self.stage.across) =
            if kernel == Kernel::ReduceAlong { (outer.1, last) } else { (last, outer.1) };
        let term = Box::new(form.lower(&index, self));
        (self.stage.down, self.stage.across) = outer;
        let identity = operation.identity().to_scalar();
        Term::new::<F::Elem>(TermKind::Reduce {
            op: operation.op(),
            order: Operation::ORDER,
            identity,
            loops,
            term,
        })
    }
}
