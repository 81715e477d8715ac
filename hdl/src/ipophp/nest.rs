//! Finds the one loop nest in a program, or says why it has none.

use std::collections::HashMap;

use psiray::{
    element::{ElementType, Op, Order, Scalar},
    form::program::{Atom, Index, Loop, Program, Source, Term, TermKind},
};

use super::settings::{Pair, Total};
use crate::model::offsets::{even_splits, row_major};

/// Why a program is no such nest. It completes a sentence that begins with the job's name.
pub(super) type Refusal = String;

/// A loop, with the move that a step makes in each operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Axis {
    pub extent: usize,
    pub strides: [isize; 2],
}

/// `result[results] = total over terms of pair(a, b)`. Loops are listed from the innermost.
#[derive(Clone, Debug)]
pub(super) struct Nest {
    pub pair: Pair,
    pub total: Total,
    /// Whether the terms may be taken in any order.
    pub may_reorder: bool,
    /// Which of the program's inputs each operand is. There are one or two.
    pub operands: Vec<usize>,
    pub starts: [isize; 2],
    pub results: Vec<Axis>,
    pub terms: Vec<Axis>,
}

/// What stands for each loop of the stages that were written out in place.
type Bindings = HashMap<usize, Index>;

fn bound(index: &Index, bindings: &Bindings) -> Index {
    index.substitute(&mut |atom| match atom {
        Atom::Loop(this) if bindings.contains_key(&this.id) => bindings[&this.id].clone(),
        _ => atom.clone().into(),
    })
}

fn name_of(op: Op) -> String {
    match op {
        Op::Named(name) => name.into(),
        _ => format!("{op:?}").to_lowercase(),
    }
}

/// Reads a program from its result inwards.
struct Reader<'p> {
    program: &'p Program,
    bindings: Bindings,
}

impl<'p> Reader<'p> {
    fn value_of(&self, stage: usize) -> Result<&'p Term, Refusal> {
        match &self.program.stages[stage].transform {
            None => Ok(&self.program.stages[stage].value),
            Some(_) => Err("transforms, scans, sorts or searches whole lines".into()),
        }
    }

    /// The term, seen through earlier stages and through casts that change nothing.
    fn plain(&mut self, term: &'p Term) -> Result<&'p Term, Refusal> {
        match &term.kind {
            TermKind::Load { source: Source::Stage(stage), index } => {
                let index: Vec<_> = index.iter().map(|at| bound(at, &self.bindings)).collect();
                let loops = self.program.stages[*stage].loops.iter().map(|this| this.id);
                self.bindings.extend(loops.zip(index));
                self.plain(self.value_of(*stage)?)
            }
            TermKind::Apply { op: Op::Cast, operands } if operands[0].element == term.element => {
                self.plain(&operands[0])
            }
            _ => Ok(term),
        }
    }

    /// The input that a term loads, and the row-major position.
    fn load(&mut self, term: &'p Term) -> Result<(usize, Index), Refusal> {
        match &self.plain(term)?.kind {
            TermKind::Load { source: Source::Input(input), index } => {
                let strides = row_major(&self.program.inputs[*input].dims);
                Ok((*input, bound(&Index::combination(0, &strides, index), &self.bindings)))
            }
            TermKind::Constant(_) => Err("has a scalar operand, where an array must be".into()),
            TermKind::Index(_) => Err("computes with indices, as `iota` does".into()),
            TermKind::Select { .. } => Err("joins or pads arrays".into()),
            _ => Err("has more operations than one for a term and one for a total".into()),
        }
    }
}

fn total_of(op: Op, element: ElementType) -> Result<Total, Refusal> {
    Ok(match op {
        Op::Add => Total::Sum,
        Op::Min => Total::Min,
        Op::And if element == ElementType::Bool => Total::Min,
        Op::Max => Total::Max,
        Op::Or => Total::Or,
        _ => return Err(format!("reduces by `{}`, not by sum, min, max or or", name_of(op))),
    })
}

fn pair_of(op: Op, widens: bool) -> Result<Pair, Refusal> {
    Ok(match op {
        Op::Mul | Op::MulConj if widens => Pair::FullProduct,
        Op::Mul | Op::MulConj => Pair::Times,
        Op::Add => Pair::Plus,
        Op::Sub => Pair::Minus,
        Op::And => Pair::And,
        _ => return Err(format!("applies `{}`, which is not `*`, `+`, `-` or `&`", name_of(op))),
    })
}

/// A loop that a quotient or remainder in `index` divides evenly, and the inner part's extent.
fn divided_loop(index: &Index) -> Option<(Loop, usize)> {
    let within = |atom: &Atom| atom.operand().and_then(divided_loop);
    index.terms.iter().find_map(|(_, atom)| within(atom).or_else(|| even_splits(atom).next()))
}

/// Splits loops in two until no quotient or remainder is left.
fn split(nests: &mut [Vec<Loop>; 2], positions: &mut [Index]) -> Result<(), Refusal> {
    // The program's ids count up from 0.
    let mut ids = (0..usize::MAX).rev();
    while let Some((whole, part)) = positions.iter().find_map(divided_loop) {
        let halves = [whole.extent / part, part]
            .map(|extent| Loop { id: ids.next().unwrap_or_default(), extent });
        let value = Index::from(halves[0]) * part as isize + Index::from(halves[1]);
        let bindings = Bindings::from([(whole.id, value)]);
        positions.iter_mut().for_each(|position| *position = bound(position, &bindings));
        for loops in nests.iter_mut() {
            if let Some(at) = loops.iter().position(|this| *this == whole) {
                loops.splice(at..=at, halves);
            }
        }
    }
    let mut atoms = positions.iter().flat_map(|position| &position.terms);
    match atoms.find(|(_, atom)| !matches!(atom, Atom::Loop(_))) {
        None => Ok(()),
        Some((_, Atom::Data(..))) => Err("reads at positions that come from data".into()),
        Some(_) => Err("has an index that wraps or is clamped, so it has no fixed strides".into()),
    }
}

/// The loops from the innermost, with those that continue one another as one.
fn merged(loops: &[Loop], positions: &[Index]) -> Vec<Axis> {
    let mut axes: Vec<Axis> = Vec::new();
    for &this in loops.iter().rev().filter(|this| this.extent != 1) {
        let strides = [0, 1].map(|operand| positions.get(operand).map_or(0, |at| at.slope(this)));
        match axes.last_mut() {
            Some(inner) if inner.strides.map(|by| by * inner.extent as isize) == strides => {
                inner.extent *= this.extent;
            }
            _ => axes.push(Axis { extent: this.extent, strides }),
        }
    }
    axes
}

/// The number of points of a nest.
pub(super) fn points(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.extent).product()
}

impl Nest {
    /// `wide` is the type in which the circuit sums, and `starts_well` tells whether it starts a
    /// total from this value of this type.
    pub fn of(
        program: &Program,
        wide: ElementType,
        starts_well: impl Fn(Total, Scalar, ElementType) -> bool,
    ) -> Result<Self, Refusal> {
        let mut reader = Reader { program, bindings: Bindings::new() };
        let mut term = reader.plain(reader.value_of(program.stages.len() - 1)?)?;
        let mut nests = [program.result().loops.clone(), Vec::new()];
        let (mut total, mut may_reorder, result) = (None, true, term.element);
        while let TermKind::Reduce { op, order, identity, loops, term: inner } = &term.kind {
            let this = total_of(*op, term.element)?;
            if *total.get_or_insert(this) != this || term.element != result {
                return Err("has two different reductions".into());
            } else if !starts_well(this, *identity, result) {
                return Err("starts a reduction from a value of its own".into());
            }
            may_reorder &= *order != Order::Written;
            nests[1].extend(loops);
            term = reader.plain(inner)?;
        }
        let sums_widely = total == Some(Total::Sum) && result == wide;
        if let TermKind::Apply { op: Op::Cast, operands } = &term.kind
            && sums_widely
        {
            term = reader.plain(&operands[0])?;
        }
        let (pair, loads) = match &term.kind {
            TermKind::Apply { op, operands } => {
                let widens = sums_widely && operands[0].element != wide && term.element == wide;
                (pair_of(*op, widens)?, operands.iter().collect())
            }
            _ => (Pair::Left, vec![term]),
        };
        let loads = loads.into_iter().map(|load| reader.load(load));
        let (operands, mut positions): (Vec<_>, Vec<_>) = loads.collect::<Result<_, _>>()?;
        let element = program.inputs[operands[0]].element;
        let is_same = term.element == element || pair == Pair::FullProduct;
        if !is_same
            || !(result == element || sums_widely)
            || (element == ElementType::Bool && result != element)
        {
            return Err(format!("turns {element} into {result}"));
        } else if total == Some(Total::Sum) && matches!(pair, Pair::Plus | Pair::Minus) {
            return Err("sums sums or differences, but a lane has one adder".into());
        }
        split(&mut nests, &mut positions)?;
        let starts = [0, 1].map(|operand| positions.get(operand).map_or(0, |at| at.constant));
        let [results, terms] = nests.map(|loops| merged(&loops, &positions));
        if points(&terms) == 0 {
            return Err("reduces over an empty axis".into());
        }
        let total = total.unwrap_or(Total::Or);
        Ok(Self { pair, total, may_reorder, operands, starts, results, terms })
    }

    /// The position in each operand of a result's term.
    pub fn positions(&self, result: usize, term: usize) -> [usize; 2] {
        let mut positions = self.starts;
        for (axes, mut point) in [(&self.results, result), (&self.terms, term)] {
            for Axis { extent, strides } in axes {
                positions = [0, 1].map(|n| positions[n] + strides[n] * (point % extent) as isize);
                point /= extent;
            }
        }
        positions.map(|position| position as usize)
    }
}
