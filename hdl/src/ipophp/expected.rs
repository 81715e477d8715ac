//! A job's result on the CPU, in the circuit's order of summation.

use super::{
    Job,
    nest::points,
    settings::{Pair, Total},
};
use crate::{
    Data,
    model::{Primitive, Type, parts_of},
};

/// What a total starts from.
pub(super) fn identity(total: Total, kind: Type) -> u128 {
    match total {
        Total::Or | Total::Sum => 0,
        Total::Min => kind.extremes()[1],
        Total::Max => kind.extremes()[0],
    }
}

impl Job {
    /// The result that the circuit gives, bit for bit, computed on the CPU.
    pub fn expected(&self) -> Data {
        self.result_from(self.stored().into_iter())
    }

    /// What the job leaves in the result's memory.
    pub(super) fn stored(&self) -> Vec<u128> {
        let (plan, nest) = (&self.plan, &self.nest);
        let words: Vec<Vec<_>> =
            self.operands.iter().map(|(_, data)| data.words().collect()).collect();
        let [narrow, wide] = [&self.operands[0].0, &self.result].map(|of| parts_of(of.element)[0]);
        let apply = |primitive: Primitive, from, [a, b]: [u128; 2], to| {
            primitive.evaluate(&[(from, a), (from, b)], to, plan.subnormals)
        };
        let term = |result, term| {
            let [a, b] = nest.positions(result, term);
            let operands = [words[0][a], words.get(1).map_or(0, |words| words[b])];
            let value = match nest.pair {
                Pair::FullProduct => return apply(Primitive::Mul, narrow, operands, wide),
                Pair::Times => apply(Primitive::Mul, narrow, operands, narrow),
                Pair::Plus => apply(Primitive::Add, narrow, operands, narrow),
                Pair::Minus => apply(Primitive::Sub, narrow, operands, narrow),
                Pair::And => operands[0] & operands[1],
                Pair::Left => operands[0],
            };
            wide.wrap(narrow.integer(value))
        };
        let less = |pair| apply(Primitive::Less, wide, pair, Type::BOOL) == 1;
        let combine = |total: u128, term: u128| match nest.total {
            Total::Or => total | term,
            Total::Sum => apply(Primitive::Add, wide, [total, term], wide),
            _ if wide.is_float() && wide.float(term).is_nan() => term,
            Total::Min if less([term, total]) => term,
            Total::Max if less([total, term]) => term,
            Total::Min | Total::Max => total,
        };
        let slots = if self.along { plan.lanes * plan.slots() as usize } else { 1 };
        let result = |result| {
            let mut totals = vec![identity(nest.total, wide); slots];
            for number in 0..points(&nest.terms) {
                totals[number % slots] = combine(totals[number % slots], term(result, number));
            }
            while totals.len() > 1 {
                totals = totals.chunks(2).map(|pair| combine(pair[1], pair[0])).collect();
            }
            plan.result_type().wrap(wide.integer(totals[0]))
        };
        (0..points(&nest.results)).map(result).collect()
    }
}
