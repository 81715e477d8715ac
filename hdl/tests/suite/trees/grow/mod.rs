//! Grows trees, one random operation at a time.

mod combination;
mod structure;

use fastrand::Rng;
use psiray::{
    element::{Element, ElementType, Format, Op},
    form::program::{Index, Input, Program, Source, Stage, Term, TermKind},
};
use psiray_hdl::{
    Data, Design,
    internals::{bytes_of, parts_of},
};

use super::{
    Case,
    compose::{Composer, Groups, index_of, load, stage},
    elements::{Leaf, TYPES, data_of, format_of, random_data},
    operations::Structure,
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
            digest: 0,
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
