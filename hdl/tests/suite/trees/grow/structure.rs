//! Operations that only move elements.

use psiray::element::{Element, Op, Order};
use psiray_hdl::{Data, internals::bytes_of};

use super::{Grower, Tree, around, run, singly, size, sizes};
use crate::trees::{
    compose::{Groups, Retype},
    operations::{Cube, Structure, rearrange},
};

impl Grower {
    /// Rearranging the elements' numbers tells where each one goes.
    fn moved(
        &mut self,
        structure: &Structure,
        operands: &[(&Tree, Groups)],
        result: impl Fn(&[usize]) -> Groups,
    ) -> Option<Tree> {
        let (element, mut count) = (operands[0].0.data.element, 0);
        let (mut items, mut slack) = (vec![0; bytes_of(element)], vec![0.0]);
        let cubes = [&operands[0], &operands[operands.len() - 1]].map(|(tree, groups)| {
            items.extend(&tree.data.bytes);
            slack.extend(&tree.slack);
            let dims = sizes(groups).try_into().unwrap_or([1, 1, tree.slack.len()]);
            let numbers = (0..tree.slack.len()).map(|_| {
                count += 1;
                count
            });
            Cube::from_vec(dims, numbers.collect()).unwrap()
        });
        let step = rearrange(structure, &cubes[0], &cubes[1]);
        // A program numbers its inputs in order of first use.
        let (mut operands, mut numbers) = (operands.to_vec(), cubes.each_ref().map(Data::of));
        if let Structure::Gather(_) = structure {
            operands.reverse();
            numbers = [operands[0].0.data.clone(), Data::of(&cubes[0])];
        }
        let numbers = run(&step, &numbers.each_ref()[..operands.len()]).expect("it only loads");
        let step = Retype { element, accumulator: element, order: Order::Free }.program(step);
        let sources: Vec<_> = numbers.words().map(|number| number as usize).collect();
        let items: Vec<_> = items.chunks(bytes_of(element)).collect();
        let bytes = sources.iter().flat_map(|&number| items[number]).copied().collect();
        let value = (Data { element, dims: vec![], bytes }, result(&numbers.dims));
        let tree = self.apply((&step, format!("{structure:?}"), 1), &operands, value)?;
        Some(Tree { slack: sources.iter().map(|&number| slack[number]).collect(), ..tree })
    }

    pub fn reshape(&mut self, x: &Tree, dims: &[usize]) -> Option<Tree> {
        if x.data.dims == dims {
            return Some(x.clone());
        }
        let (first, rest) = dims.split_at(dims.len().min(1));
        let operand = [(x, vec![vec![], vec![], x.data.dims.clone()])];
        let structure = Structure::Reshape([size(first), size(rest)]);
        self.moved(&structure, &operand, |_| vec![first.into(), rest.into()])
    }

    pub fn rearranged(&mut self, x: &Tree, y: &Tree, axis: usize, how: &Structure) -> Option<Tree> {
        let groups = around(&x.data.dims, axis);
        let mut operands = vec![(x, groups.clone())];
        match how {
            Structure::Cat => operands.push((y, around(&y.data.dims, axis))),
            Structure::Gather(_) => operands.push((y, singly(&y.data.dims))),
            _ => {}
        }
        let result = |dims: &[usize]| match how {
            Structure::Transpose => [1, 0, 2].map(|axis| groups[axis].clone()).into(),
            _ => [&groups[..1], &singly(&dims[1..dims.len() - 1]), &groups[2..]].concat(),
        };
        self.moved(how, &operands, result)
    }

    pub fn broadcast(&mut self, x: &Tree, axis: usize, copies: usize) -> Option<Tree> {
        let (before, after) = x.data.dims.split_at(axis);
        let groups = |middle| vec![before.into(), middle, after.into()];
        let structure = Structure::Broadcast([size(before), copies, size(after)]);
        self.moved(&structure, &[(x, groups(vec![]))], |_| groups(vec![copies]))
    }

    pub fn structure(&mut self, x: &Tree) -> Option<Tree> {
        use Structure::*;
        let (dims, copies) = (&x.data.dims, self.rng.usize(2..5));
        if dims.is_empty() {
            return self.broadcast(x, 0, copies);
        }
        let axis = self.rng.usize(..dims.len());
        let (n, sign) = (dims[axis], self.pick(&[1, -1]));
        let (count, before, after) =
            (self.rng.usize(1..=n), self.rng.usize(..4), self.rng.usize(..3));
        let mut y = x.clone();
        let how = match self.rng.u8(..17) {
            0 => Take(sign * count as isize),
            1 => Drop(sign * (count as isize / 2)),
            2 => Rev,
            3 => Rotate(self.rng.isize(-9..9)),
            4 => Step(self.rng.usize(2..4)),
            5 | 6 => {
                let mut dims = dims.clone();
                dims[axis] = self.pick(&[n, count]);
                y = self.partner(x.data.element, &dims)?;
                Cat
            }
            7 => Pad(before, after),
            8 => PadEdge(before, after),
            9 => PadReflect(before, after),
            10 => PadWrap(before, after),
            11 => Windows(count.min(4)),
            12 => {
                let all = size(dims);
                let rows = self
                    .pick(&(1..=all).filter(|rows| all.is_multiple_of(*rows)).collect::<Vec<_>>());
                let dims = [rows, all / rows];
                return self.reshape(x, &dims[usize::from(rows == 1)..]);
            }
            13 => {
                let axis = axis + self.rng.usize(..2);
                return self.broadcast(x, axis, copies);
            }
            14 | 15 if axis > 0 => Transpose,
            14 | 15 => return None,
            _ => {
                let (raw, extent) = (self.leaf(u8::TYPE, &[copies], after == 0)?, [n as u128]);
                let (raw, extent) =
                    (self.cast(&raw, usize::TYPE)?, self.scalar(usize::TYPE, &[copies], &extent));
                y = self.scalar_op(Op::Rem, &[&raw, &extent], usize::TYPE)?;
                Gather(y.data.to_vec().unwrap())
            }
        };
        self.rearranged(x, &y, axis, &how)
    }
}
