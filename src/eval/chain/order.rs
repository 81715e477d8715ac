//! The order of a chain of products that takes the fewest multiplications.

use super::factors::{Factors, MOST};
use crate::element::Element;

/// For each run of links, the last link of its left operand; and the cost of them all.
pub struct Order {
    splits: [[u8; MOST]; MOST],
    cost: f64,
}

/// The cost of applying matrices of these extents, as a Kronecker product, to `vectors` vectors.
fn by_factors(dims: impl Iterator<Item = [f64; 2]> + Clone, vectors: f64) -> f64 {
    let mut size = vectors * dims.clone().map(|[_, cols]| cols).product::<f64>();
    dims.fold(0.0, |cost, [rows, cols]| {
        size *= rows / cols;
        cost + size * cols
    })
}

impl Order {
    /// `None` if every link is a Kronecker product, so that one has to be formed.
    pub fn cheapest<T: Element>(factors: &Factors<T>) -> Option<Self> {
        let dims = |link| {
            factors
                .link(link)
                .iter()
                .map(|factor| [factor.plane.rows as f64, factor.plane.cols as f64])
        };
        let extent = |link, side: usize| dims(link).map(|dims| dims[side]).product::<f64>();
        let factored = |first, last| first == last && factors.link(first).len() > 1;
        let (links, mut costs, mut splits) =
            (factors.links(), [[0.0; MOST]; MOST], [[0; MOST]; MOST]);
        for first in (0..links).rev() {
            for last in first + 1..links {
                let (rows, cols) = (extent(first, 0), extent(last, 1));
                let cost = |split: usize| {
                    let own = match (factored(first, split), factored(split + 1, last)) {
                        (true, true) => f64::INFINITY,
                        (true, false) => by_factors(dims(first), cols),
                        (false, true) => {
                            by_factors(dims(last).map(|[rows, cols]| [cols, rows]), rows)
                        }
                        (false, false) => rows * extent(split, 1) * cols,
                    };
                    (costs[first][split] + costs[split + 1][last] + own, split as u8)
                };
                (costs[first][last], splits[first][last]) =
                    (first..last).map(cost).min_by(|a, b| a.0.total_cmp(&b.0))?;
            }
        }
        let cost = costs[0][links - 1];
        cost.is_finite().then_some(Self { splits, cost })
    }

    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The last link of the left operand of the product of `first..=last`.
    pub fn split(&self, first: usize, last: usize) -> usize {
        self.splits[first][last].into()
    }
}
