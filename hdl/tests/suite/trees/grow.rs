//! Grows trees, one random operation at a time.

use fastrand::Rng;
use psiray::{
    element::{Element, ElementType, Format, Op, Order},
    form::program::{Index, Input, Program, Source, Stage, Term, TermKind},
    signal::mode::AnyMode,
};
use psiray_hdl::{
    Data, Design,
    model::{Type, bytes_of, parts_of},
};

use super::{
    Case,
    compose::{Composer, Groups, Retype, index_of, load, stage},
    elements::{Leaf, TYPES, accumulator, data_of, format_of, random_data},
    operations::{Combination, Cube, Structure, combine_i16, rearrange, reordered_f32},
};

/// The most elements in an array, and the most work in a tree.
const SIZE: usize = 64;
const WORK: usize = 60;

#[derive(Clone)]
struct Tree {
    stages: Vec<Stage>,
    data: Data,
    /// Of each element. Only structural operations act on a tree that has any.
    slack: Vec<f64>,
    /// The loads for one element of the last stage.
    work: usize,
    text: String,
}

struct Grower {
    rng: Rng,
    allowed: fn(ElementType) -> bool,
    tame: bool,
    composer: Composer,
    leaves: Vec<Leaf>,
    /// Trees that are there to be shared.
    grown: Vec<Tree>,
}

fn size(dims: &[usize]) -> usize {
    dims.iter().product()
}

fn singly(dims: &[usize]) -> Groups {
    dims.iter().map(|&extent| vec![extent]).collect()
}

fn around(dims: &[usize], axis: usize) -> Groups {
    vec![dims[..axis].into(), vec![dims[axis]], dims[axis + 1..].into()]
}

fn sizes(groups: &Groups) -> Vec<usize> {
    groups.iter().map(|dims| size(dims)).collect()
}

fn run(program: &Program, operands: &[&Data]) -> Option<Data> {
    let inputs: Vec<_> = operands.iter().map(|data| data.scalars()).collect();
    let result = program.result();
    Some(data_of(result.element, &result.dims(), &program.run(&inputs).ok()?))
}

/// `|re| + |im|` of each element, unless a finite one could overflow a sum of products.
fn magnitudes(data: &Data) -> Option<Data> {
    let parts = parts_of(data.element);
    let words: Vec<_> = data.words().map(|word| parts[0].float(word).abs()).collect();
    let sums = words.chunks(parts.len()).map(|parts| Type::F64.round(parts.iter().sum()));
    let is_safe = words.iter().all(|&size| size < 1e15 || !size.is_finite());
    is_safe.then(|| Data::from_words(f64::TYPE, &data.dims, sums))
}

impl Grower {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn leaf_type(&mut self) -> ElementType {
        let types = TYPES.iter().map(|known| known.0).filter(|&element| (self.allowed)(element));
        self.pick(&types.collect::<Vec<_>>())
    }

    fn source(&mut self, data: Data, text: String, term: impl Fn(Vec<Index>) -> Term) -> Tree {
        let loops = self.composer.loops(&data.dims);
        let value = term(index_of(&loops));
        let slack = vec![0.0; size(&data.dims)];
        Tree { stages: vec![stage(loops, value)], data, slack, work: 1, text }
    }

    fn scalar(&mut self, element: ElementType, dims: &[usize], words: &[u128]) -> Tree {
        let data = Data::from_words(element, dims, words.repeat(size(dims)));
        let scalar = data.scalars()[0];
        let text = format!("{scalar:?}");
        self.source(data, text, |_| Term { element, kind: TermKind::Constant(scalar) })
    }

    fn leaf(&mut self, element: ElementType, dims: &[usize], is_constant: bool) -> Option<Tree> {
        if !TYPES.iter().any(|known| known.0 == element) {
            let other = self.leaf_type();
            let other = self.leaf(other, dims, is_constant)?;
            return self.cast(&other, element);
        }
        let stored = if let 1 | 2 = dims.len() { dims.into() } else { vec![size(dims)] };
        let (number, tame) = (self.leaves.len(), self.tame || self.rng.u8(..4) == 0);
        let mut data = random_data(&mut self.rng, element, &stored, tame);
        if is_constant && self.rng.bool() {
            // Symmetric, as most filters are.
            let mut items: Vec<_> = data.bytes.chunks(bytes_of(element)).collect();
            (0..items.len() / 2).for_each(|at| items[at] = items[items.len() - 1 - at]);
            data.bytes = items.concat();
        }
        let name = format!("{}{number}", if is_constant { 'k' } else { 'x' });
        self.leaves.push(Leaf { name: name.clone(), is_constant, data: data.clone() });
        let tree = self.source(data, name, |at| load(Source::Input(number), at, element));
        if stored == dims { Some(tree) } else { self.reshape(&tree, dims) }
    }

    /// Another operand: a tree that exists, a scalar, or a new array.
    fn partner(&mut self, element: ElementType, dims: &[usize]) -> Option<Tree> {
        let fits = |tree: &&Tree| {
            (tree.data.element, size(&tree.data.dims)) == (element, size(dims))
                && tree.slack.iter().all(|&slack| slack == 0.0)
        };
        let known: Vec<_> = self.grown.iter().filter(fits).cloned().collect();
        match self.rng.u8(..10) {
            0..4 if !known.is_empty() => {
                let known = self.pick(&known);
                let tree = self.reshape(&known, dims)?;
                if self.rng.bool() || dims.is_empty() {
                    return Some(tree);
                }
                let structure = self.pick(&[Structure::Rev, Structure::Rotate(1)]);
                self.rearranged(&tree, &tree, 0, &structure)
            }
            4 => {
                let tame = self.rng.bool();
                let words: Vec<_> =
                    random_data(&mut self.rng, element, &[], tame).words().collect();
                Some(self.scalar(element, dims, &words))
            }
            choice => self.leaf(element, dims, choice >= 8),
        }
    }

    /// The tree of `step` on these operands, which reads each `reads` times for one element.
    fn apply(
        &mut self,
        (step, name, reads): (&Program, String, usize),
        operands: &[(&Tree, Groups)],
        (mut data, result): (Data, Groups),
    ) -> Option<Tree> {
        data.dims = result.concat();
        let is_small = (1..=SIZE).contains(&size(&data.dims)) && data.dims.len() <= 4;
        let bits = parts_of(data.element)[0].bits();
        let is_basic = matches!(data.element, ElementType::Bool | usize::TYPE);
        (is_small && bits <= 64 && (is_basic || (self.allowed)(data.element))).then_some(())?;
        let (mut inlined, mut work) = (Vec::new(), 0);
        for (tree, groups) in operands {
            let is_plain = tree.stages[tree.stages.len() - 1].transform.is_none();
            let keep = tree.work * reads > WORK || (tree.work > 1 && self.rng.u8(..6) == 0);
            work += if is_plain && !keep { tree.work * reads } else { reads };
            inlined.push((&tree.stages[..], groups, is_plain && !keep));
        }
        let stages = self.composer.apply(step, &inlined, &result);
        let texts: Vec<_> = operands.iter().map(|(tree, _)| tree.text.as_str()).collect();
        let (slack, text) = (vec![0.0; size(&data.dims)], format!("{name}({})", texts.join(", ")));
        (stages.len() <= 6).then_some(Tree { stages, data, slack, work, text })
    }

    /// `None` if the CPU has no such operation, or divides by zero.
    fn scalar_op(&mut self, op: Op, operands: &[&Tree], element: ElementType) -> Option<Tree> {
        let dims = &operands[0].data.dims;
        let loops = self.composer.loops(dims);
        let elements = || operands.iter().map(|tree| tree.data.element);
        let loads =
            (0..).zip(elements()).map(|(n, of)| load(Source::Input(n), index_of(&loops), of));
        let value = Term { element, kind: TermKind::Apply { op, operands: loads.collect() } };
        let input = |element| Input {
            name: "b".into(),
            element,
            dims: dims.clone(),
            strides: vec![],
            address: 0,
        };
        let step =
            Program { inputs: elements().map(input).collect(), stages: vec![stage(loops, value)] };
        let data = run(&step, &operands.iter().map(|tree| &tree.data).collect::<Vec<_>>())?;
        let name = if op == Op::Cast { format!("Cast<{element}>") } else { format!("{op:?}") };
        let operands: Vec<_> = operands.iter().map(|&tree| (tree, singly(dims))).collect();
        self.apply((&step, name, 1), &operands, (data, singly(dims)))
    }

    fn cast(&mut self, x: &Tree, to: ElementType) -> Option<Tree> {
        let is_complex = |element| matches!(element, ElementType::Complex(_));
        (to != ElementType::Bool && (is_complex(to) || !is_complex(x.data.element)))
            .then_some(())?;
        self.scalar_op(Op::Cast, &[x], to)
    }

    fn elementwise(&mut self, x: &Tree) -> Option<Tree> {
        use Op::*;
        let (element, dims) = (x.data.element, &x.data.dims[..]);
        let real = ElementType::Real(format_of(element));
        let is_integer = matches!(element, ElementType::Real(Format::Int { .. }));
        let op = match self.rng.u8(..10) {
            0..4 => self.pick(&[Add, Add, Sub, Mul, Mul, Div]),
            4..7 if is_integer => self.pick(&[Rem, Div, And, Or, Xor, Not, Shl, Shr, Shr, Cast]),
            4 | 5 => {
                self.pick(&[Sqrt, Sqrt, Abs, Floor, Ceil, Round, Conj, Re, Im, NormSqr, Complex])
            }
            6 | 7 => self.pick(&[Min, Max, Neg, Abs, Sign, Powi(2), Powi(3), Cast, Cast, Cast]),
            _ => self.pick(&[Lt, Le, Gt, Ge, Eq, Ne, IsNan, IsFinite]),
        };
        let condition = match op {
            _ if element == ElementType::Bool && op != Cast => x.clone(),
            Cast => {
                let to = self.leaf_type();
                return self.cast(x, to);
            }
            Sqrt if element == real => {
                let size = self.scalar_op(Abs, &[x], real)?;
                let x = self.pick(&[&size, &size, x]);
                return self.scalar_op(op, &[x], real);
            }
            Abs | Re | Im | NormSqr => return self.scalar_op(op, &[x], real),
            Sqrt | Not | Floor | Ceil | Round | Conj | Neg | Sign | Powi(_) => {
                return self.scalar_op(op, &[x], element);
            }
            IsNan | IsFinite if element.is_exact() => return None,
            IsNan | IsFinite => self.scalar_op(op, &[x], ElementType::Bool)?,
            Lt | Le | Gt | Ge | Eq | Ne => {
                let y = self.partner(element, dims)?;
                self.scalar_op(op, &[x, &y], ElementType::Bool)?
            }
            _ => {
                let of = self.pick(&[element, element, real]);
                let y = self.partner(of, dims)?;
                let to =
                    if op == Complex { ElementType::Complex(format_of(real)) } else { element };
                let operands = self.pick(&[[x, &y], [x, &y], [&y, x]]);
                return self.scalar_op(op, &operands, to);
            }
        };
        if self.rng.u8(..5) == 0 {
            return Some(condition);
        }
        let yes = if element == ElementType::Bool {
            self.leaf(i16::TYPE, dims, false)?
        } else {
            x.clone()
        };
        let element = yes.data.element;
        let mut arms = [self.partner(element, dims)?, yes];
        if self.rng.bool() {
            let op = self.pick(&[Add, Mul]);
            for arm in &mut arms {
                let other = self.partner(element, dims)?;
                *arm = self.scalar_op(op, &[arm, &other], element)?;
            }
        }
        self.scalar_op(Select, &[&condition, &arms[0], &arms[1]], element)
    }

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

    fn reshape(&mut self, x: &Tree, dims: &[usize]) -> Option<Tree> {
        if x.data.dims == dims {
            return Some(x.clone());
        }
        let (first, rest) = dims.split_at(dims.len().min(1));
        let operand = [(x, vec![vec![], vec![], x.data.dims.clone()])];
        let structure = Structure::Reshape([size(first), size(rest)]);
        self.moved(&structure, &operand, |_| vec![first.into(), rest.into()])
    }

    fn rearranged(&mut self, x: &Tree, y: &Tree, axis: usize, how: &Structure) -> Option<Tree> {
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

    fn broadcast(&mut self, x: &Tree, axis: usize, copies: usize) -> Option<Tree> {
        let (before, after) = x.data.dims.split_at(axis);
        let groups = |middle| vec![before.into(), middle, after.into()];
        let structure = Structure::Broadcast([size(before), copies, size(after)]);
        self.moved(&structure, &[(x, groups(vec![]))], |_| groups(vec![copies]))
    }

    fn structure(&mut self, x: &Tree) -> Option<Tree> {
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
                let rows = self.pick(&(1..=all).filter(|rows| all % rows == 0).collect::<Vec<_>>());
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

    fn combination(&mut self, x: &Tree) -> Option<Tree> {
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

    fn outer(&mut self, x: &Tree) -> Option<Tree> {
        let (element, len) = (x.data.element, self.rng.usize(2..5));
        let mut y = self.partner(element, &[len])?;
        for &extent in x.data.dims.iter().rev() {
            y = self.broadcast(&y, 0, extent)?;
        }
        let x = self.broadcast(x, x.data.dims.len(), len)?;
        self.scalar_op(Op::Mul, &[&x, &y], element)
    }

    fn tree(&mut self) -> Tree {
        let mut tree = if self.grown.is_empty() || self.rng.u8(..4) == 0 {
            let (rows, columns) = (self.rng.usize(2..6), self.rng.usize(2..8));
            let dims = self.pick(&[vec![rows + columns + columns % 3 * 4], vec![rows, columns]]);
            let element = self.leaf_type();
            self.leaf(element, &dims, false).expect("a leaf is always possible")
        } else {
            self.grown[self.rng.usize(..self.grown.len())].clone()
        };
        let mut steps = self.rng.usize(1..7);
        for _attempt in 0..30 {
            let (leaves, is_exact) =
                (self.leaves.len(), tree.slack.iter().all(|&slack| slack == 0.0));
            let next = match self.rng.u8(..20) {
                0..8 if is_exact => self.elementwise(&tree),
                8..12 if is_exact => self.combination(&tree),
                12 if is_exact => self.outer(&tree),
                _ => self.structure(&tree),
            };
            let Some(next) = next else {
                self.leaves.truncate(leaves);
                continue;
            };
            self.grown.push(std::mem::replace(&mut tree, next));
            steps = steps.saturating_sub(if is_exact { 1 } else { 3 });
            if steps == 0 {
                break;
            }
        }
        self.grown.push(tree.clone());
        tree
    }
}

pub fn case(seed: u64, allowed: fn(ElementType) -> bool) -> Case {
    let mut rng = Rng::with_seed(seed);
    let (tame, composer) = (rng.u8(..3) == 0, Composer::default());
    let mut grower = Grower { rng, allowed, tame, composer, leaves: vec![], grown: vec![] };
    let trees: Vec<_> = (0..grower.pick(&[1, 1, 1, 2, 2, 3])).map(|_| grower.tree()).collect();

    let (mut design, mut description) =
        (Design::new(&format!("tree{seed}")), format!("seed {seed}"));
    let (mut inputs, mut arrays) = (Vec::new(), Vec::new());
    for leaf in &grower.leaves {
        let declare = TYPES.iter().find(|known| known.0 == leaf.data.element).unwrap().1;
        let (declared, input, array) = declare(design, leaf);
        description += &format!("\n  {}: {}{:?}", leaf.name, input.element, input.dims);
        design = declared;
        inputs.push(input);
        arrays.push(array);
    }
    for (number, Tree { stages, data, text, .. }) in trees.iter().enumerate() {
        let mut program = Program { inputs: inputs.clone(), stages: stages.clone() };
        (0..).zip(&mut program.stages).for_each(|(at, stage)| stage.name = format!("t{at}"));
        let name = format!("y{number}");
        description += &format!("\n  {name}: {}{:?} = {text}", data.element, data.dims);
        design = design.program(&name, program.name_result(&name));
    }
    let (expected, slack) = trees.into_iter().map(|tree| (tree.data, tree.slack)).unzip();
    Case { design, expected, description, slack }
}
