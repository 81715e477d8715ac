//! Reductions, scans, sorts, products and convolutions, and the error bounds of float sums.

use psiray::{
    element::{Element, ElementType, Format, Order},
    signal::mode::AnyMode,
};
use psiray_hdl::{
    Data,
    internals::{Type, parts_of},
};

use super::{Grower, Tree, around, run, singly, size, sizes};
use crate::trees::{
    compose::Retype,
    elements::{accumulator, format_of},
    operations::{Combination, combine_i16, reordered_f32},
};

/// `|re| + |im|` of each element, unless a finite one could overflow a sum of products.
fn magnitudes(data: &Data) -> Option<Data> {
    let parts = parts_of(data.element);
    let words: Vec<_> = data.words().map(|word| parts[0].float(word).abs()).collect();
    let sums = words.chunks(parts.len()).map(|parts| Type::F64.round(parts.iter().sum()));
    let is_safe = words.iter().all(|&size| size < 1e15 || !size.is_finite());
    is_safe.then(|| Data::from_words(f64::TYPE, &data.dims, sums))
}

impl Grower {
    pub fn combination(&mut self, x: &Tree) -> Option<Tree> {
        use Combination::*;
        let (element, dims) = (x.data.element, &x.data.dims[..]);
        (element != ElementType::Bool && !dims.is_empty()).then_some(())?;
        let (axis, mode) = (
            self.rng.usize(..dims.len()),
            self.pick(&[AnyMode::Full, AnyMode::Same, AnyMode::Valid]),
        );
        let (n, k) = (dims[axis], self.rng.usize(..dims[axis]));
        let how = match self.rng.u8(..10) {
            0..7 => self.pick(&[
                Sum,
                Sum,
                Sum,
                Cumsum,
                Inner,
                Inner,
                Inner,
                Convolve(mode),
                Convolve(mode),
                Correlate(mode),
                Convolve2d(mode),
            ]),
            _ if matches!(element, ElementType::Complex(_)) => return None,
            _ => self.pick(&[
                Max,
                Min,
                ArgMax,
                ArgMin,
                RunningMax,
                Sort,
                ArgSort,
                Kth(k),
                MinPlus,
                Product,
            ]),
        };
        let is_integer = matches!(format_of(element), Format::Int { .. });
        (is_integer || !matches!(how, Product | MinPlus)).then_some(())?;
        let (mut groups, mut reads) = (vec![around(dims, axis)], n);
        let is_constant = self.rng.bool();
        let y = match how {
            Inner | MinPlus => {
                let (rows, last) = dims.split_at(dims.len() - 1);
                let columns = self.pick(&[vec![], vec![2], vec![3], vec![5]]);
                (groups, reads) =
                    (vec![vec![rows.into(), last.into()], vec![last.into(), columns]], last[0]);
                self.partner(element, &groups[1].concat())?
            }
            Convolve(_) | Correlate(_) => {
                reads = self.rng.usize(1..=n.min(6));
                groups.push(singly(&[reads]));
                self.leaf(element, &[reads], is_constant)?
            }
            Convolve2d(_) => {
                let taps = <[usize; 2]>::try_from(dims).ok()?.map(|n| self.rng.usize(1..=n.min(3)));
                (groups, reads) = (vec![singly(dims), singly(&taps)], size(&taps));
                self.leaf(element, &taps, is_constant)?
            }
            _ => x.clone(),
        };
        let operands: Vec<_> = [x, &y].into_iter().zip(groups.clone()).collect();
        let data = [&operands[0], &operands[operands.len() - 1]]
            .map(|(tree, groups)| Data { dims: sizes(groups), ..tree.data.clone() });
        let zeros = data
            .each_ref()
            .map(|data| Data::from_words(i16::TYPE, &data.dims, vec![0; size(&data.dims)]));
        let retyped = |element, accumulator| {
            let order = Order::Blocked;
            Retype { element, accumulator, order }.program(combine_i16(how, &zeros[0], &zeros[1]).0)
        };
        let (step, value) = match element {
            i16::TYPE => combine_i16(how, &data[0], &data[1]),
            _ => (
                retyped(element, accumulator(element, operands.len() == 2)),
                reordered_f32(how, &data[0], &data[1]),
            ),
        };
        // A program numbers its inputs in order of first use.
        let swapped = step.inputs.len() == 2 && step.inputs[0].dims != data[0].dims;
        let order = if swapped { &[1, 0][..] } else { &[0, 1][..operands.len()] };
        let inputs: Vec<_> = order.iter().map(|&at| &data[at]).collect();
        let value = value.or_else(|| run(&step, &inputs))?;
        let result = match (how, &groups[0][..]) {
            (Inner | MinPlus, _) => vec![groups[0][0].clone(), groups[1][1].clone()],
            (_, [before, _, after]) => {
                let own = singly(&value.dims[1..value.dims.len() - 1]);
                [vec![before.clone()], own, vec![after.clone()]].concat()
            }
            _ => singly(&value.dims),
        };
        let operands: Vec<_> = order.iter().map(|&at| operands[at].clone()).collect();
        let name = format!("{how:?}@{axis}");
        let mut tree = self.apply((&step, name, reads), &operands, (value, result))?;
        let is_sum =
            matches!(how, Sum | Cumsum | Inner | Convolve(_) | Correlate(_) | Convolve2d(_));
        if let (true, Format::Float { fraction, .. }) = (is_sum, format_of(tree.data.element)) {
            let sizes = inputs.iter().map(|data| magnitudes(data)).collect::<Option<Vec<_>>>()?;
            let totals = run(&retyped(f64::TYPE, f64::TYPE), &sizes.iter().collect::<Vec<_>>())?;
            let kind = parts_of(element)[0];
            let mut words = inputs.iter().flat_map(|data| data.words());
            let is_coarse = words.all(|word| (kind.float(word) * 16.0).fract() == 0.0);
            let epsilon = 0.5f64.powi(fraction as i32);
            let slack = |total: f64| match total * epsilon {
                ulp if !ulp.is_finite() || (is_coarse && ulp < 1.0 / 256.0) => 0.0,
                ulp => (reads + 2) as f64 * (ulp + f64::from(f32::from_bits(2))),
            };
            tree.slack = totals.to_vec().unwrap().into_iter().map(slack).collect();
        }
        Some(tree)
    }
}
