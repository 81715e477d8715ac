//! Row-major offsets, and the quotients and remainders that a reshape leaves in them.

use psiray::form::program::{Atom, Index, Loop};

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

/// The coordinates of a row-major position.
pub(crate) fn coordinates(position: usize, dims: &[usize]) -> Vec<usize> {
    dims.iter()
        .zip(row_major(dims))
        .map(|(extent, stride)| position / stride as usize % extent)
        .collect()
}

/// The loops that a quotient or a remainder divides evenly. Each comes with the extent of the inner
/// of two loops that, in its place, would need no division.
pub(crate) fn even_splits(atom: &Atom) -> impl Iterator<Item = (Loop, usize)> {
    let (terms, by) = match atom {
        Atom::Div(index, by) | Atom::Mod(index, by) => (&index.terms[..], *by),
        _ => (&[][..], 1),
    };
    terms.iter().filter_map(move |(factor, atom)| {
        let (Atom::Loop(this), part) = (atom, by / factor.unsigned_abs()) else { return None };
        let is_even = by.is_multiple_of(factor.unsigned_abs()) && this.extent.is_multiple_of(part);
        (is_even && (2..this.extent).contains(&part)).then_some((*this, part))
    })
}
