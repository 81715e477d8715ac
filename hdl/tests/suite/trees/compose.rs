//! Inlines programs into each other, and changes their types.

use psiray::{
    element::{ElementType, Op, Order, Scalar},
    form::program::{Atom, Index, Loop, Program, Source, Stage, Term, TermKind, Transform},
};
use psiray_hdl::{Data, internals::parts_of};

/// For each axis of a program's array, the axes of a tree that it stands for.
pub type Groups = Vec<Vec<usize>>;

/// Gives the term for a load, from the loaded array and the index.
type Loader<'a> = &'a dyn Fn(&mut Composer, Source, Vec<Index>, ElementType) -> Term;

/// Copies terms with fresh loops.
#[derive(Default)]
pub struct Composer {
    next_loop: usize,
}

pub fn load(source: Source, index: Vec<Index>, element: ElementType) -> Term {
    Term { element, kind: TermKind::Load { source, index } }
}

pub fn index_of(loops: &[Loop]) -> Vec<Index> {
    loops.iter().map(|&this| Atom::Loop(this).into()).collect()
}

pub fn stage(loops: Vec<Loop>, value: Term) -> Stage {
    let (name, element) = ("a".into(), value.element);
    Stage { name, element, loops, value, transform: None, kernels: Vec::new() }
}

fn shifted(source: Source, by: usize) -> Source {
    if let Source::Stage(number) = source { Source::Stage(number + by) } else { source }
}

impl Composer {
    pub fn loops(&mut self, dims: &[usize]) -> Vec<Loop> {
        let ids = self.next_loop..;
        self.next_loop += dims.len();
        ids.zip(dims).map(|(id, &extent)| Loop { id, extent }).collect()
    }

    fn index(&mut self, index: &Index, scope: &[(Loop, Index)], loader: Loader<'_>) -> Index {
        index.substitute(&mut |atom| match atom {
            Atom::Data(term, extent) => {
                Atom::Data(Box::new(self.term(term, scope, loader)), *extent).into()
            }
            _ => scope.iter().rfind(|(this, _)| *atom == Atom::Loop(*this)).unwrap().1.clone(),
        })
    }

    fn term(&mut self, term: &Term, scope: &[(Loop, Index)], loader: Loader<'_>) -> Term {
        let mut copy = term.clone();
        match &mut copy.kind {
            TermKind::Load { source, index } => {
                let index = index.iter().map(|at| self.index(at, scope, loader)).collect();
                return loader(self, *source, index, term.element);
            }
            TermKind::Constant(_) => {}
            TermKind::Index(index) => *index = self.index(index, scope, loader),
            TermKind::Apply { operands, .. } => {
                operands.iter_mut().for_each(|term| *term = self.term(term, scope, loader));
            }
            TermKind::Select { index, below, above, .. } => {
                *index = self.index(index, scope, loader);
                [below, above].into_iter().for_each(|arm| **arm = self.term(arm, scope, loader));
            }
            TermKind::Reduce { loops, term, .. } => {
                let fresh = self.loops(&loops.iter().map(|this| this.extent).collect::<Vec<_>>());
                let own = loops.iter().copied().zip(index_of(&fresh));
                **term = self.term(term, &[scope, &own.collect::<Vec<_>>()].concat(), loader);
                *loops = fresh;
            }
        }
        copy
    }

    /// A copy of `stage` in which each loop has become a group of loops.
    fn stage(&mut self, stage: &Stage, groups: Option<&Groups>, loader: Loader<'_>) -> Stage {
        let own = stage.loops.iter().map(|this| vec![this.extent]).collect();
        let (groups, mut loops, mut scope) = (groups.unwrap_or(&own), Vec::new(), Vec::new());
        for (old, dims) in stage.loops.iter().zip(groups) {
            let group = self.loops(dims);
            let axes = index_of(&group).into_iter().zip(dims);
            scope.push((*old, axes.fold(Index::default(), |sum, (at, &n)| sum * n as isize + at)));
            loops.extend(group);
        }
        let transform = stage.transform.map(|(axis, how)| (groups[..axis].concat().len(), how));
        Stage { loops, value: self.term(&stage.value, &scope, loader), transform, ..stage.clone() }
    }

    /// The stages of `step`, with the stages of an operand in place of each input. An operand's
    /// last stage is inlined if its flag says so.
    pub fn apply(
        &mut self,
        step: &Program,
        operands: &[(&[Stage], &Groups, bool)],
        result: &Groups,
    ) -> Vec<Stage> {
        let (mut stages, mut offsets) = (Vec::new(), Vec::new());
        for &(own, _, inline) in operands {
            let offset = stages.len();
            let moved: Loader<'_> =
                &|_, source, at, element| load(shifted(source, offset), at, element);
            let kept = &own[..own.len() - usize::from(inline)];
            stages.extend(kept.iter().map(|stage| self.stage(stage, None, moved)));
            offsets.push(offset);
        }
        let first = stages.len();
        let loader: Loader<'_> = &|composer, source, index, element| {
            let Source::Input(number) = source else {
                return load(shifted(source, first), index, element);
            };
            let ((own, groups, inline), offset) = (operands[number], offsets[number]);
            let index = index.into_iter().zip(groups).flat_map(|(at, dims)| at.unravel(dims));
            if !inline {
                return load(Source::Stage(offset + own.len() - 1), index.collect(), element);
            }
            let last = &own[own.len() - 1];
            let scope: Vec<_> = last.loops.iter().copied().zip(index).collect();
            composer.term(&last.value, &scope, &|_, source, at, element| {
                load(shifted(source, offset), at, element)
            })
        };
        for (number, stage) in step.stages.iter().enumerate() {
            let groups = (number + 1 == step.stages.len()).then_some(result);
            stages.push(self.stage(stage, groups, loader));
        }
        stages
    }
}

/// Changes a program that was lowered for `i16`, whose accumulator is `i64`, to other types.
pub struct Retype {
    pub element: ElementType,
    pub accumulator: ElementType,
    /// Of float sums and products.
    pub order: Order,
}

impl Retype {
    fn element(&self, element: &mut ElementType) {
        use psiray::element::Element;
        *element = match *element {
            i16::TYPE => self.element,
            i64::TYPE => self.accumulator,
            other => other,
        };
    }

    /// Only zero, one and the extremes occur.
    fn scalar(scalar: &mut Scalar, element: ElementType) {
        use psiray::element::{Element, Format};
        let (parts, Some(value)) = (parts_of(element), i128::from_scalar(*scalar)) else { return };
        let first = match (value, super::elements::format_of(element)) {
            (-0x8000 | 0x7fff, _) => parts[0].extremes()[usize::from(value > 0)],
            (_, Format::Float { .. }) => parts[0].round(value as f64),
            (_, Format::Fixed { fraction, .. }) => parts[0].wrap(value << fraction),
            _ => parts[0].wrap(value),
        };
        *scalar = Data::from_words(element, &[], [first, 0]).scalars()[0];
    }

    fn term(&self, term: &mut Term) {
        self.element(&mut term.element);
        match &mut term.kind {
            TermKind::Constant(scalar) => Self::scalar(scalar, term.element),
            TermKind::Apply { operands, .. } => operands.iter_mut().for_each(|a| self.term(a)),
            TermKind::Select { below, above, .. } => [below, above].map(|arm| self.term(arm))[0],
            TermKind::Reduce { op, order, identity, term: each, .. } => {
                if !term.element.is_exact() && matches!(op, Op::Add | Op::Mul) {
                    *order = self.order;
                }
                Self::scalar(identity, term.element);
                self.term(each);
            }
            TermKind::Load { .. } | TermKind::Index(_) => {}
        }
    }

    pub fn program(&self, mut program: Program) -> Program {
        program.inputs.iter_mut().for_each(|input| self.element(&mut input.element));
        for stage in &mut program.stages {
            self.element(&mut stage.element);
            self.term(&mut stage.value);
            if let Some((_, Transform::Scan { identity, .. })) = &mut stage.transform {
                Self::scalar(identity, stage.element);
            }
        }
        program
    }
}
