//! Proves two programs equal by their normal forms, or different by an example.

use fastrand::Rng;
use psiray::{
    element::{ElementType, Op, Order, Part, Scalar},
    form::program::{Input, Program, Stage, Term, TermKind, Transform},
};

use super::{dnf::normal_form, terms::subterms};
use crate::model::{Data, Type, offsets::coordinates, parts_of};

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

fn terms(program: &Program) -> impl Iterator<Item = &Term> {
    program.stages.iter().flat_map(|stage| subterms(&stage.value))
}

/// Whether it holds a function or a value that its form does not spell out.
fn is_opaque(program: &Program) -> bool {
    let is_hidden = |op: &Op| matches!(op, Op::Closure | Op::Named(_));
    let scans = |stage: &Stage| matches!(&stage.transform, Some((_, Transform::Scan { op, .. })) if is_hidden(op));
    let hides = |term: &Term| match &term.kind {
        TermKind::Apply { op, .. } | TermKind::Reduce { op, .. } if is_hidden(op) => true,
        _ => term.element == ElementType::Opaque,
    };
    terms(program).any(hides) || program.stages.iter().any(scans)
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

/// Whether two elements differ, and if they are floats by more than this share of their size or of 1.
fn differ([a, b]: [Scalar; 2], tolerance: f64) -> bool {
    let is_near = |a, b| match (a, b) {
        (Part::Float(a), Part::Float(b)) => {
            (a - b).abs() < tolerance * a.abs().min(b.abs()).max(1.0)
        }
        _ => false,
    };
    let are_near = match (a, b) {
        (Scalar::Real(a), Scalar::Real(b)) => is_near(a, b),
        (Scalar::Complex(a, b), Scalar::Complex(c, d)) => is_near(a, c) && is_near(b, d),
        _ => false,
    };
    !are_near && format!("{a:?}") != format!("{b:?}")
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
    // Such results count as different only in the first half of their digits.
    let is_free_sum =
        |term: &&Term| matches!(term.kind, TermKind::Reduce { order: Order::Blocked, .. });
    let kinds =
        forms.iter().flat_map(terms).filter(is_free_sum).flat_map(|term| parts_of(term.element));
    let tolerance =
        kinds.filter(|kind| kind.is_float()).map(Type::epsilon).fold(0.0, f64::max).sqrt();
    let (may_round, mut rng) = (tolerance == 0.0, Rng::with_seed(0));
    let differing = (0..TRIALS).find_map(|trial| {
        let inputs: Vec<_> =
            forms[0].inputs.iter().map(|input| sample(&mut rng, input, trial, may_round)).collect();
        let scalars: Vec<_> = inputs.iter().map(Data::scalars).collect();
        let [a, b] = forms.each_ref().map(|form| form.run(&scalars).ok());
        let pairs = a?.into_iter().zip(b?).map(|(a, b)| [a, b]);
        let (at, values) = pairs.enumerate().find(|(_, pair)| differ(*pair, tolerance))?;
        Some(Equality::Different { inputs, index: coordinates(at, &first_result.dims()), values })
    });
    differing.unwrap_or(Equality::Unknown)
}
