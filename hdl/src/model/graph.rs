//! Values as a graph in which equal nodes are one.

use psiray::element::{ElementType, Op, Order};
use rustc_hash::FxHashMap;

use super::{ArrayId, Atom, Loop, Model, Primitive, Type};

/// A node of a [`Graph`]. Its operands have smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub usize);

/// A [`Fold`] of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FoldId(pub usize);

/// Arithmetic on loop variables, the run-time length and computed positions.
pub type Index = psiray::form::program::Index<NodeId>;

/// A loop. Its variable counts from 0.
///
/// A stage's loops have ids from 1, and those of a fold go on from the loops around it, so that
/// equal computations are equal nodes. Folds side by side therefore share ids.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    /// The variable, with the most steps that it takes.
    pub var: Loop,
    /// The loop also ends before the first step at which this is not negative. It is a linear
    /// function that rises with the variable, and is negative at the first step.
    pub stop: Option<Index>,
}

/// A real scalar that depends on the loops around it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// These bits.
    Constant(u128),
    /// A part of an array's element. The index is inside the array whenever the node is reached.
    Load {
        /// The array.
        array: ArrayId,
        /// One coordinate for each axis.
        index: Vec<Index>,
        /// 1 for an imaginary part.
        part: usize,
    },
    /// An index, wrapped into the node's integer type.
    Position(Index),
    /// An operation. All its operands are evaluated, and none can trap.
    Apply(Primitive, Vec<NodeId>),
    /// One of two values of the node's type. The other may load from outside an array.
    Branch {
        /// What is compared with 0.
        index: Index,
        /// The value where it is negative.
        below: NodeId,
        /// The value elsewhere.
        above: NodeId,
    },
    /// This part of a fold's result.
    Total(FoldId, usize),
    /// This part of the total so far, in the fold whose innermost loop this is. Only
    /// [`Graph::step`] leads to one.
    Carried(Loop, usize),
}

/// How a [`Fold`] takes in a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// Each part is a sum of its own, in the type of its start.
    Sum,
    /// Another of psiray's operations, on elements of this type.
    Other(Op, ElementType),
    /// The parts are a value and its position. The first NaN wins, else the first largest value.
    ArgMax,
    /// The same with the smallest value.
    ArgMin,
}

/// A reduction. It takes its terms in row-major order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    /// The loops, outermost first.
    pub loops: Vec<Range>,
    /// How a schedule may rearrange the terms.
    pub order: Order,
    /// What combines them.
    pub operator: Operator,
    /// Each part of the total before the first term.
    pub start: Vec<NodeId>,
    /// Constants that leave any term unchanged, unless the order is as written.
    pub identity: Vec<NodeId>,
    /// Each part of a term.
    pub terms: Vec<NodeId>,
}

#[derive(Clone, Debug)]
struct Entry {
    kind: Type,
    node: Node,
    operands: Vec<NodeId>,
    free: Vec<Loop>,
}

/// Values. Nodes are added and never changed.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    entries: Vec<Entry>,
    known: FxHashMap<(Type, Node), NodeId>,
    /// Each with its carried parts and their next values.
    folds: Vec<(Fold, [Vec<NodeId>; 2])>,
    known_folds: FxHashMap<Fold, FoldId>,
}

impl Range {
    /// A loop of a fixed number of steps.
    pub fn fixed(id: usize, extent: usize) -> Self {
        Self { var: Loop { id, extent }, stop: None }
    }

    /// The variable as an index: 0 if there is only one step.
    pub fn index(&self) -> Index {
        Atom::Loop(self.var).into()
    }

    /// An index that is negative just where `index` is inside the loop's range.
    pub fn beyond(&self, index: Index) -> Index {
        match &self.stop {
            Some(stop) => stop.clone() - self.var.into() + index,
            None => index + -(self.var.extent as isize),
        }
    }

    /// `c`, if the loop takes the run-time length plus `c` steps.
    pub fn beyond_length(&self) -> Option<isize> {
        let rest = self.stop.clone()? - Index::from(self.var);
        matches!(rest.terms[..], [(-1, Atom::Loop(Loop { id: Model::LENGTH, .. }))])
            .then_some(-rest.constant)
    }
}

/// The points of these loops, at the most.
pub fn steps(loops: &[Range]) -> usize {
    loops.iter().fold(1, |steps, range| range.var.extent.saturating_mul(steps))
}

/// How many points of these loops come before the present one.
pub fn step_number<'r>(loops: impl IntoIterator<Item = &'r Range>) -> Index {
    let inside = |outer: Index, range: &Range| outer * range.var.extent as isize + range.index();
    loops.into_iter().fold(Index::default(), inside)
}

impl Fold {
    /// The variable of its innermost loop.
    pub fn innermost(&self) -> Loop {
        self.loops[self.loops.len() - 1].var
    }
}

impl Node {
    /// The indices that it computes.
    pub fn indices(&self) -> &[Index] {
        match self {
            Self::Load { index, .. } => index,
            Self::Position(index) | Self::Branch { index, .. } => std::slice::from_ref(index),
            _ => &[],
        }
    }
}

/// Orders the terms, so that equal sums are equal.
fn sort_terms(index: &mut Index) {
    for (_, atom) in &mut index.terms {
        if let Atom::Div(inner, _)
        | Atom::Mod(inner, _)
        | Atom::Clamp(inner, _)
        | Atom::Reflect(inner, _) = atom
        {
            sort_terms(inner);
        }
    }
    index.terms.sort_by(|a, b| a.1.cmp(&b.1));
}

fn loops_in(index: &Index) -> impl Iterator<Item = Loop> {
    index.leaves().into_iter().filter_map(|atom| match atom {
        Atom::Loop(var) => Some(*var),
        _ => None,
    })
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.entries[id.0].node
    }
}

impl std::ops::Index<FoldId> for Graph {
    type Output = Fold;

    fn index(&self, id: FoldId) -> &Fold {
        &self.folds[id.0].0
    }
}

impl Graph {
    /// One more than the greatest node id.
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// A node's type.
    pub fn type_of(&self, id: NodeId) -> Type {
        self.entries[id.0].kind
    }

    /// The variables that a node depends on, in order, the run-time length among them.
    pub fn free_loops(&self, id: NodeId) -> &[Loop] {
        &self.entries[id.0].free
    }

    /// The [`Node::Carried`] for each part of a fold, and that part's value after one more term.
    pub fn step(&self, id: FoldId) -> (&[NodeId], &[NodeId]) {
        let [carried, next] = &self.folds[id.0].1;
        (carried, next)
    }

    /// The [`Node::Total`] for each part of a fold.
    pub fn totals(&self, id: FoldId) -> Vec<NodeId> {
        let parts = self[id].start.iter().enumerate();
        parts
            .map(|(part, &start)| self.known[&(self.type_of(start), Node::Total(id, part))])
            .collect()
    }

    /// The nodes that a node is computed from: for a total, the fold's start and terms.
    pub fn operands(&self, id: NodeId) -> &[NodeId] {
        &self.entries[id.0].operands
    }

    fn operands_of(&self, node: &Node) -> Vec<NodeId> {
        let leaves = node.indices().iter().flat_map(Index::leaves);
        let mut operands: Vec<_> = leaves
            .filter_map(|atom| if let Atom::Data(data, _) = atom { Some(*data) } else { None })
            .collect();
        match node {
            Node::Apply(_, own) => operands.extend(own),
            Node::Branch { below, above, .. } => operands.extend([below, above]),
            Node::Total(fold, _) => {
                operands.extend(self[*fold].start.iter().chain(&self[*fold].terms))
            }
            _ => {}
        }
        operands
    }

    /// The roots and all that they are computed from, operands first.
    pub fn reachable(&self, roots: &[NodeId]) -> Vec<NodeId> {
        let (mut seen, mut all) = (vec![0u64; self.size().div_ceil(64)], Vec::new());
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            let (word, bit) = (&mut seen[id.0 / 64], 1 << (id.0 % 64));
            if *word & bit == 0 {
                *word |= bit;
                all.push(id);
                pending.extend_from_slice(self.operands(id));
            }
        }
        all.sort_unstable();
        all
    }

    /// The node, which is added if it is new. A branch that can go only one way is that arm.
    pub fn add(&mut self, kind: Type, mut node: Node) -> NodeId {
        match &mut node {
            Node::Branch { index, below, above } => match index.range() {
                (_, ..0) => return *below,
                (0.., _) => return *above,
                _ if below == above => return *above,
                _ => sort_terms(index),
            },
            Node::Position(index) if index.terms.is_empty() => {
                node = Node::Constant(kind.wrap(index.constant as i128));
            }
            Node::Position(index) => sort_terms(index),
            Node::Load { index, .. } => index.iter_mut().for_each(sort_terms),
            _ => {}
        }
        let key = (kind, node);
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = NodeId(self.entries.len());
        let (node, operands) = (key.1.clone(), self.operands_of(&key.1));
        let free = self.free_in(&node, &operands);
        self.entries.push(Entry { kind, node, operands, free });
        self.known.insert(key, id);
        id
    }

    fn free_in(&self, node: &Node, operands: &[NodeId]) -> Vec<Loop> {
        let inherited = |nodes: &[NodeId]| -> Vec<Loop> {
            nodes.iter().flat_map(|&id| self.free_loops(id)).copied().collect()
        };
        let mut free = match node {
            Node::Carried(var, _) => vec![*var],
            Node::Total(fold, _) => {
                let Fold { loops, start, terms, .. } = &self[*fold];
                let mut free = inherited(terms);
                free.extend(loops.iter().flat_map(|range| range.stop.iter().flat_map(loops_in)));
                free.retain(|var| loops.iter().all(|range| range.var != *var));
                [free, inherited(start)].concat()
            }
            _ => inherited(operands),
        };
        free.extend(node.indices().iter().flat_map(loops_in));
        free.sort_unstable();
        free.dedup();
        free
    }

    /// A constant with these bits.
    pub fn constant(&mut self, kind: Type, bits: u128) -> NodeId {
        self.add(kind, Node::Constant(bits))
    }

    /// A small whole number, in an integer or a float type.
    pub fn whole(&mut self, kind: Type, value: i128) -> NodeId {
        self.constant(
            kind,
            if kind.is_float() { kind.round(value as f64) } else { kind.wrap(value) },
        )
    }

    /// An operation with a result of type `kind`. Converting to the type at hand does nothing.
    pub fn apply(&mut self, primitive: Primitive, kind: Type, operands: &[NodeId]) -> NodeId {
        if primitive == Primitive::Convert && self.type_of(operands[0]) == kind {
            return operands[0];
        }
        self.add(kind, Node::Apply(primitive, operands.into()))
    }

    /// `below` where `index` is negative, else `above`.
    pub fn branch(&mut self, index: Index, below: NodeId, above: NodeId) -> NodeId {
        self.add(self.type_of(below), Node::Branch { index, below, above })
    }

    /// The fold's id. If it is new, `next` of its carried parts is their value after one more term.
    pub(super) fn add_fold(
        &mut self,
        mut fold: Fold,
        next: impl FnOnce(&mut Self, &Fold, &[NodeId]) -> Vec<NodeId>,
    ) -> FoldId {
        fold.loops.iter_mut().flat_map(|range| &mut range.stop).for_each(sort_terms);
        if let Some(&id) = self.known_folds.get(&fold) {
            return id;
        }
        let innermost = fold.innermost();
        let carry = |(part, &start)| self.add(self.type_of(start), Node::Carried(innermost, part));
        let carried: Vec<_> = fold.start.iter().enumerate().map(carry).collect();
        let next = next(self, &fold, &carried);
        self.folds.push((fold.clone(), [carried, next]));
        *self.known_folds.entry(fold).or_insert(FoldId(self.folds.len() - 1))
    }
}
