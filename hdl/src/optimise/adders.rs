//! Plans a sum of constant multiples as shifts and additions.

use rustc_hash::FxHashMap;

/// A value that is shifted left, and perhaps negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Digit {
    pub value: usize,
    pub shift: u32,
    pub negative: bool,
}

/// Values are numbered: first the operands, then the shared sums.
#[derive(Clone, Debug, Default)]
pub(super) struct Adders {
    /// Each is the sum of two digits.
    pub shared: Vec<[Digit; 2]>,
    /// The result is their sum.
    pub digits: Vec<Digit>,
}

/// The canonical signed digits of `factor × value`: the fewest, with no two adjacent.
pub(super) fn signed_digits(value: usize, mut factor: i128) -> Vec<Digit> {
    let (mut digits, mut shift) = (Vec::new(), 0);
    while factor != 0 {
        let negative = factor & 3 == 3;
        if factor & 1 == 1 {
            digits.push(Digit { value, shift, negative });
        }
        (factor, shift) = ((factor >> 1) + i128::from(negative), shift + 1);
    }
    digits
}

/// The sum of two digits, in order, without the shift and the sign that they can have in common.
fn pattern(a: Digit, b: Digit) -> [Digit; 2] {
    let common = a.shift.min(b.shift);
    [a, b].map(|it| Digit { shift: it.shift - common, negative: it.negative != a.negative, ..it })
}

impl Adders {
    /// Shares the commonest pair of digits, again and again, until no pair occurs twice.
    pub fn of(factors: &[i128]) -> Self {
        let digits = (0..).zip(factors).flat_map(|(value, &factor)| signed_digits(value, factor));
        let mut adders = Self { shared: Vec::new(), digits: digits.collect() };
        while let Some(pairs) = adders.commonest_pairs() {
            let value = factors.len() + adders.shared.len();
            adders.shared.push(pattern(pairs[0][0], pairs[0][1]));
            adders.digits.retain(|digit| !pairs.as_flattened().contains(digit));
            let sums =
                pairs.iter().map(|[a, b]| Digit { value, shift: a.shift.min(b.shift), ..*a });
            adders.digits.extend(sums);
            adders.digits.sort_unstable();
        }
        adders
    }

    /// Two or more pairs of one pattern that have no digit in common.
    fn commonest_pairs(&self) -> Option<Vec<[Digit; 2]>> {
        let mut pairs: FxHashMap<_, Vec<[Digit; 2]>> = FxHashMap::default();
        for (position, &a) in self.digits.iter().enumerate() {
            for &b in &self.digits[position + 1..] {
                let alike = pairs.entry(pattern(a, b)).or_default();
                if alike.iter().all(|pair| pair[1] != a) {
                    alike.push([a, b]);
                }
            }
        }
        // The closer two digits are, the narrower is their sum.
        let merit = |([a, b], alike): &([Digit; 2], Vec<_>)| {
            (alike.len(), std::cmp::Reverse((a.shift + b.shift, *a, *b)))
        };
        pairs.into_iter().filter(|(_, alike)| alike.len() > 1).max_by_key(merit).map(|best| best.1)
    }
}
