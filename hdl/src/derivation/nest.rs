//! Loop nests over flat offsets, and the steps that make their offsets linear and their loops few.

use psiray::{
    element::Op,
    form::program::{Atom, Index, Loop, Term, TermKind},
};

use super::terms::{Rewriter, Substitution, indices, position, stride, subterms, variable};
use crate::model::offsets::even_splits;

/// A stage is cut into at most so many nests. What remains keeps its remainders and choices.
const MOST_NESTS: usize = 16;

/// `array[target] = value`, or `array[target] = op(array[target], value)`, in each step of the loops.
#[derive(Clone, Debug)]
pub(super) struct Nest {
    /// The result's loops, and then those of the reduction. They are named in this order.
    pub loops: Vec<Loop>,
    /// How many of the loops are the reduction's.
    pub reducing: usize,
    pub op: Option<Op>,
    pub target: Index,
    pub value: Term,
}

/// The variable of `index`, if it has no other, with the first step at which it has crossed `bound`.
fn crossing(index: &Index, bound: isize) -> Option<(Loop, usize)> {
    let [(factor, Atom::Loop(this))] = index.terms[..] else { return None };
    let gap = if factor > 0 { bound - index.constant } else { index.constant - bound + 1 };
    let step = usize::try_from(gap).ok()?.div_ceil(factor.unsigned_abs());
    (1..this.extent).contains(&step).then_some((this, step))
}

impl Nest {
    fn atoms(&self) -> impl Iterator<Item = &Atom> {
        indices(&self.value).into_iter().flat_map(|index| &index.terms).map(|(_, atom)| atom)
    }

    /// The nest with `new` loops in the place of the `old`, which are adjacent and become indices.
    fn replaced(&self, old: &[(Loop, Index)], new: &[Loop]) -> Self {
        let (mut loops, mut change) = (self.loops.clone(), Substitution(old));
        let at = loops.iter().position(|this| *this == old[0].0).unwrap_or(0);
        let is_reducing = at >= loops.len() - self.reducing;
        loops.splice(at..at + old.len(), new.iter().copied());
        let reducing =
            if is_reducing { self.reducing + new.len() - old.len() } else { self.reducing };
        Self {
            loops,
            reducing,
            op: self.op,
            target: change.index(&self.target),
            value: change.term(&self.value),
        }
    }

    /// Makes two loops of one that is divided evenly, as by a reshape.
    fn lifted(&self, new_id: usize) -> Option<Self> {
        let mut splits = self.atoms().flat_map(even_splits);
        let (this, extent) = splits.find(|(this, _)| self.loops.contains(this))?;
        let new = [Loop { extent: this.extent / extent, ..this }, Loop { id: new_id, extent }];
        Some(self.replaced(&[(this, variable(new[0]) * extent as isize + variable(new[1]))], &new))
    }

    /// The steps at which a choice changes, as after `cat`.
    fn changes(&self) -> impl Iterator<Item = (Loop, usize)> {
        subterms(&self.value).into_iter().filter_map(|term| match &term.kind {
            TermKind::Select { index, bound, .. } => crossing(index, *bound),
            _ => None,
        })
    }

    /// The steps at which an index wraps for the only time, as after `rotate`.
    fn wraps(&self) -> impl Iterator<Item = (Loop, usize)> {
        self.atoms().filter_map(|atom| match atom {
            Atom::Div(index, by) | Atom::Mod(index, by) if index.range().1 < 2 * *by as isize => {
                crossing(index, *by as isize)
            }
            _ => None,
        })
    }

    /// The nests before and from the first of these steps that is one of its own loops'.
    fn cut(&self, mut steps: impl Iterator<Item = (Loop, usize)>) -> Option<[Self; 2]> {
        let (this, step) = steps.find(|(this, _)| self.loops.contains(this))?;
        Some([(0, step), (step, this.extent - step)].map(|(start, extent)| {
            let piece = Loop { extent, ..this };
            self.replaced(&[(this, variable(piece) + start as isize)], &[piece])
        }))
    }

    /// Joins two adjacent loops that every offset runs through as if they were one, or drops a
    /// loop of one step.
    fn merged(&self) -> Option<Self> {
        if let Some(&single) = self.loops.iter().find(|this| this.extent == 1) {
            return Some(self.replaced(&[(single, 0.into())], &[]));
        }
        let target = position(self.target.clone());
        let all = [indices(&target), indices(&self.value)].concat();
        let continues = |&&[outer, inner]: &&[Loop; 2]| {
            all.iter()
                .all(|index| stride(index, outer) == stride(index, inner) * inner.extent as isize)
        };
        let &[outer, inner] = self.loops.array_windows().find(continues)?;
        let both = Loop { extent: outer.extent * inner.extent, ..outer };
        Some(self.replaced(&[(outer, 0.into()), (inner, variable(both))], &[both]))
    }

    fn all_lifted(mut self, ids: &mut usize) -> Self {
        while let Some(lifted) = self.lifted(*ids) {
            (self, *ids) = (lifted, *ids + 1);
        }
        self
    }

    /// A reduction as one nest that stores its start, and one that takes in its terms.
    fn accumulating(self) -> Vec<Self> {
        let TermKind::Reduce { op, identity, loops, term, .. } = &self.value.kind else {
            return vec![self];
        };
        let start = Term { element: self.value.element, kind: TermKind::Constant(*identity) };
        let (all, value) = ([&self.loops[..], loops].concat(), (**term).clone());
        let terms = Self {
            loops: all,
            reducing: loops.len(),
            op: Some(*op),
            target: self.target.clone(),
            value,
        };
        vec![Self { value: start, ..self }, terms]
    }

    /// Nests that together do what this one does. New loops take ids from `ids` on.
    pub fn normalised(self, ids: &mut usize) -> Vec<Self> {
        let (mut pending, mut nests) = (vec![self], Vec::new());
        while let Some(mut nest) = pending.pop() {
            let pieces = nest.cut(nest.changes()).or_else(|| {
                nest = nest.clone().all_lifted(ids);
                nest.cut(nest.changes().chain(nest.wraps()))
            });
            match pieces.filter(|_| pending.len() + nests.len() + 2 <= MOST_NESTS) {
                Some([first, second]) => pending.extend([second, first]),
                None => nests.push(nest),
            }
        }
        let tidy = |nest: Self| {
            let merges = std::iter::successors(Some(nest.all_lifted(ids)), Self::merged);
            merges.last().expect("the first is there")
        };
        nests.into_iter().flat_map(Self::accumulating).map(tidy).collect()
    }

    /// Each load's array and offset.
    pub fn loads(&self) -> Vec<(&Term, &Index)> {
        let loads = subterms(&self.value).into_iter().filter_map(|term| match &term.kind {
            TermKind::Load { index, .. } => Some((term, index.first()?)),
            _ => None,
        });
        loads.collect()
    }

    /// Whether the result's last loop takes shorter strides than the reduction's, and so runs
    /// inside it.
    pub fn takes_rows(&self) -> bool {
        let (own, reducing) = self.loops.split_at(self.loops.len() - self.reducing);
        let longest =
            |this: &Loop| self.loads().iter().map(|(_, offset)| offset.slope(*this).abs()).max();
        own.last()
            .zip(reducing.last())
            .is_some_and(|(own, reducing)| longest(own) < longest(reducing))
    }

    /// The loops, outermost first.
    pub fn order(&self) -> Vec<Loop> {
        let mut loops = self.loops.clone();
        if self.takes_rows() {
            loops[self.loops.len() - self.reducing - 1..].rotate_left(1);
        }
        loops
    }
}
