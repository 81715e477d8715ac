//! How a nest's reads advance through an array.

use crate::model::{Atom, Index, Loop, Range};

/// The factor of each loop in `index`, if that is linear in them and in nothing else.
pub(super) fn slopes(index: &Index, loops: &[Range]) -> Option<Vec<isize>> {
    let is_loop =
        |(_, atom): &(isize, Atom<_>)| loops.iter().any(|range| *atom == Atom::Loop(range.var));
    index
        .terms
        .iter()
        .all(is_loop)
        .then(|| loops.iter().map(|range| index.slope(range.var)).collect())
}

/// Whether a linear function with these factors never falls as the loops run.
pub(super) fn never_falls(slopes: &[isize], loops: &[Range]) -> bool {
    let rewound = slopes.iter().zip(loops).try_rfold(0, |rewound, (&slope, range)| {
        // A loop that ends early rewinds less, and its outer loop has then ended too or moves on.
        (slope >= rewound).then(|| rewound + slope * (range.var.extent as isize - 1))
    });
    rewound.is_some()
}

/// A linear index that is within the returned distance of `index`.
fn straightened(index: &Index) -> (Index, isize) {
    let [(1, atom @ (Atom::Clamp(inner, extent) | Atom::Reflect(inner, extent)))] =
        &index.terms[..]
    else {
        return (index.clone(), 0);
    };
    let (least, greatest) = inner.range();
    let overhang = (-least).max(greatest + 1 - *extent as isize);
    (
        inner.clone() + index.constant,
        if matches!(atom, Atom::Clamp(..)) { overhang } else { 2 * overhang },
    )
}

/// A position that never falls, and bounds on how far from it the reads are.
pub(super) struct Progress {
    pub position: Index,
    pub behind: isize,
    pub ahead: isize,
}

impl Progress {
    /// The finest position in the outer `loops` for reads at these indices of an array's first axis.
    pub fn of(firsts: &[&Index], loops: &[Range]) -> Self {
        let firsts: Vec<_> = firsts.iter().map(|first| straightened(first)).collect();
        let slope_of = |index: &Index, var: Loop| {
            index
                .terms
                .iter()
                .find(|(_, atom)| *atom == Atom::Loop(var))
                .map_or(0, |&(factor, _)| factor)
        };
        let shared = |range: &Range| {
            let slope = slope_of(&firsts[0].0, range.var);
            firsts.iter().all(|(first, _)| slope_of(first, range.var) == slope).then_some(slope)
        };
        let mut slopes: Vec<_> = loops.iter().map_while(shared).collect();
        while !never_falls(&slopes, &loops[..slopes.len()]) {
            slopes.pop();
        }
        let vars: Vec<_> = loops.iter().map(Range::index).collect();
        let position = Index::combination(0, &slopes, &vars);
        let (mut behind, mut ahead) = (isize::MAX, 0);
        for (first, slack) in firsts {
            let (least, greatest) = (first - position.clone()).range();
            (behind, ahead) = (behind.min(least - slack), ahead.max(greatest + slack));
        }
        Self { position, behind, ahead }
    }
}
