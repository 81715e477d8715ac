//! The denotational normal form, and equality by it.

use fastrand::Rng;
use psiray::{
    element::{ElementType, Op, Order, Scalar},
    form::program::{Index, Input, Loop, Program, Source, Stage, Term, TermKind, Transform},
};

use super::{
    coordinates,
    terms::{Rewriter, subterms, variable},
};
use crate::model::{Data, Type, parts_of};

/// How many sets of inputs are tried on programs whose forms differ.
const TRIALS: u32 = 48;

/// Whether two expressions are the same function of their arrays.
#[derive(Clone, Debug, PartialEq)]
pub enum Equality {
    /// They have the same denotational normal form.
    Equal,
    /// Their results have different shapes or element types.
    Incomparable,
    /// They differ on these inputs.
    Different {
        /// The arrays of the first expression, and then those that only the second reads.
        inputs: Vec<Data>,
        /// The coordinates of the first element that differs.
        index: Vec<usize>,
        /// That element in the first and in the second.
        values: [Scalar; 2],
    },
    /// Their forms differ, but no input was found on which they do. That proves nothing.
    Unknown,
}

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

fn any_term(program: &Program, holds: impl Fn(&Term) -> bool) -> bool {
    program.stages.iter().flat_map(|stage| subterms(&stage.value)).any(holds)
}

/// Whether it holds a function or a value that its form does not spell out.
fn is_opaque(program: &Program) -> bool {
    let is_hidden = |op: &Op| matches!(op, Op::Closure | Op::Named(_));
    let scans = |stage: &Stage| matches!(&stage.transform, Some((_, Transform::Scan { op, .. })) if is_hidden(op));
    let hides = |term: &Term| match &term.kind {
        TermKind::Apply { op, .. } | TermKind::Reduce { op, .. } if is_hidden(op) => true,
        _ => term.element == ElementType::Opaque,
    };
    any_term(program, hides) || program.stages.iter().any(scans)
}

/// Small whole numbers at first, on which sums are exact and indices are in range.
fn sample(rng: &mut Rng, input: &Input, trial: u32, may_round: bool) -> Data {
    let parts = parts_of(input.element);
    let word = |&kind: &Type| {
        let small = rng.i128([0..2, 1..5, -4..5][trial as usize % 3].clone());
        match kind {
            Type::Int { .. } if trial < TRIALS / 2 => kind.wrap(small),
            Type::Int { bits, .. } => kind.wrap(rng.i128(..) >> rng.u32(128 - bits..128)),
            Type::Float { .. } if trial < TRIALS / 2 || !may_round => kind.round(small as f64),
            Type::Float { .. } => kind.round((rng.f64() - 0.5) * f64::from(rng.i32(-8..8)).exp2()),
        }
    };
    let count = input.dims.iter().product::<usize>() * parts.len();
    Data::from_words(input.element, &input.dims, parts.iter().cycle().take(count).map(word))
}

pub(super) fn equality(first: &Program, second: &Program) -> Equality {
    let (first_result, second_result) = (first.result(), second.result());
    if (first_result.element, first_result.dims()) != (second_result.element, second_result.dims())
    {
        return Equality::Incomparable;
    } else if is_opaque(first) || is_opaque(second) {
        return Equality::Unknown;
    }
    let second = normal_form(second, first.inputs.clone());
    let forms = [normal_form(first, second.inputs.clone()), second];
    // As text, 0.0 and -0.0 differ, and a NaN equals itself.
    let [a, b] = forms.each_ref().map(|form| {
        let unnamed = form.stages.iter().map(|stage| (&stage.loops, &stage.value, stage.transform));
        format!("{:?}", unnamed.collect::<Vec<_>>())
    });
    if a == b {
        return Equality::Equal;
    }
    // The order of a float sum is not part of its meaning, so its rounding must not tell them apart.
    let is_free_sum =
        |term: &Term| matches!(term.kind, TermKind::Reduce { order: Order::Blocked, .. });
    let (may_round, mut rng) =
        (!forms.iter().any(|form| any_term(form, is_free_sum)), Rng::with_seed(0));
    let differing = (0..TRIALS).find_map(|trial| {
        let inputs: Vec<_> =
            forms[0].inputs.iter().map(|input| sample(&mut rng, input, trial, may_round)).collect();
        let scalars: Vec<_> = inputs.iter().map(Data::scalars).collect();
        let [a, b] = forms.each_ref().map(|form| form.run(&scalars).ok());
        let pairs = a?.into_iter().zip(b?).map(|(a, b)| [a, b]);
        let (at, values) =
            pairs.enumerate().find(|(_, [a, b])| format!("{a:?}") != format!("{b:?}"))?;
        Some(Equality::Different { inputs, index: coordinates(at, &first_result.dims()), values })
    });
    differing.unwrap_or(Equality::Unknown)
}
