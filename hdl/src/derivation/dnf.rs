//! The denotational normal form.

use psiray::{
    element::ElementType,
    form::program::{Index, Input, Loop, Program, Source, Stage, Term, TermKind, Transform},
};

use super::terms::{Rewriter, variable};

/// Puts each stage that is a plain loop nest in the place of its loads.
struct Inliner<'a> {
    program: &'a Program,
    /// The new position of each input.
    inputs: Vec<usize>,
    /// What each loop in scope stands for, innermost last.
    scope: Vec<(usize, Index)>,
    loops: usize,
}

fn is_kept(stages: &[Stage], number: usize) -> bool {
    stages[number].transform.is_some() || number + 1 == stages.len()
}

impl Rewriter for Inliner<'_> {
    fn variable(&mut self, this: Loop) -> Index {
        self.scope
            .iter()
            .rfind(|(id, _)| *id == this.id)
            .map_or_else(|| variable(this), |(_, index)| index.clone())
    }

    fn bind(&mut self, this: Loop) -> Loop {
        let new = Loop { id: self.loops, ..this };
        self.loops += 1;
        self.scope.push((this.id, variable(new)));
        new
    }

    fn load(&mut self, element: ElementType, source: Source, index: Vec<Index>) -> Term {
        let stages = &self.program.stages;
        let source = match source {
            Source::Input(number) => Source::Input(self.inputs[number]),
            Source::Stage(number) if is_kept(stages, number) => {
                Source::Stage((0..number).filter(|&earlier| is_kept(stages, earlier)).count())
            }
            Source::Stage(number) => {
                let (stage, depth) = (&stages[number], self.scope.len());
                self.scope.extend(stage.loops.iter().map(|this| this.id).zip(index));
                let term = self.term(&stage.value);
                self.scope.truncate(depth);
                return term;
            }
        };
        Term { element, kind: TermKind::Load { source, index } }
    }
}

/// The normal form of `program`, reading `inputs`. Its own are added unless they are there.
pub(super) fn normal_form(program: &Program, mut inputs: Vec<Input>) -> Program {
    let mut unmatched: Vec<_> =
        inputs.iter().map(|input| Some(Input { name: String::new(), ..input.clone() })).collect();
    let place = |input: &Input| {
        let key = Some(Input { name: String::new(), ..input.clone() });
        let known = unmatched.iter().position(|other| *other == key);
        known.inspect(|&known| unmatched[known] = None).unwrap_or_else(|| {
            inputs.push(input.clone());
            inputs.len() - 1
        })
    };
    let places = program.inputs.iter().map(place).collect();
    let mut inliner = Inliner { program, inputs: places, scope: Vec::new(), loops: 0 };
    let kept = (0..program.stages.len()).filter(|&number| is_kept(&program.stages, number));
    let stages = kept.map(|number| {
        let mut stage = Stage { kernels: Vec::new(), ..program.stages[number].clone() };
        stage.loops.iter_mut().for_each(|this| *this = inliner.bind(*this));
        stage.value = inliner.term(&stage.value);
        if let Some((_, Transform::FftConvolve { kernel, .. })) = &mut stage.transform {
            *kernel = inliner.inputs[*kernel];
        }
        stage
    });
    Program { stages: stages.collect(), inputs }
}
