//! Flat offsets and the ends of loops.

pub(crate) use psiray::form::program::Index;

use crate::model::Atom;

/// `Σ stride × coordinate`, with each quotient and remainder that a reshape split put together.
pub(crate) fn offset<Data: Clone + PartialEq>(
    index: &[Index<Data>],
    strides: &[isize],
) -> Index<Data> {
    let mut offset = Index::combination(0, strides, index);
    loop {
        // `by × (x / by) + x % by - x` is 0, however the quotient has been simplified.
        let shorter = offset.terms.iter().find_map(|(factor, atom)| {
            let Atom::Mod(whole, by) = atom else { return None };
            let quotient = Index::from(Atom::Div(whole.clone(), *by));
            let zero = quotient * *by as isize + Index::from(atom.clone()) - whole.clone();
            let other = offset.clone() - zero * *factor;
            (divisions(&other) < divisions(&offset)).then_some(other)
        });
        match shorter {
            Some(shorter) => offset = shorter,
            None => return offset,
        }
    }
}

fn divisions<Data: Clone + PartialEq>(index: &Index<Data>) -> usize {
    let operands = index.terms.iter().filter_map(|(_, atom)| atom.operand());
    operands.map(|operand| 1 + divisions(operand)).sum()
}

/// The strides of a row-major array.
pub(crate) fn row_major(dims: &[usize]) -> Vec<isize> {
    (0..dims.len()).map(|axis| dims[axis + 1..].iter().product::<usize>() as isize).collect()
}

/// A bound on the size of every partial sum in `index`.
pub(super) fn reach<Data: Clone + PartialEq>(index: &Index<Data>) -> u128 {
    let term = |(factor, atom): &(isize, Atom<Data>)| {
        let size = atom.range().0.unsigned_abs().max(atom.range().1.unsigned_abs());
        (factor.unsigned_abs() as u128 * size as u128).max(atom.operand().map_or(0, reach))
    };
    index.terms.iter().map(term).fold(index.constant.unsigned_abs() as u128, u128::saturating_add)
}
