//! A design as loops over real scalars: what the optimiser rewrites and every back end reads.
//!
//! psiray's programs are trees over any element type, one for each output. A [`Model`] joins them
//! in one graph in which equal values are one node, and spells complex and fixed-point arithmetic
//! out in a few [`Primitive`]s.

mod arithmetic;
pub(crate) mod bounds;
mod data;
mod graph;
pub(crate) mod offsets;
mod rewrite;
mod run;
mod scalar;
mod signature;
mod text;
pub(crate) mod translate;
pub(crate) mod walk;

pub(crate) use data::bits_of;
pub use data::{Data, bytes_of, parts_of};
pub use graph::{Fold, FoldId, Graph, Index, Node, NodeId, Operator, Range, step_number, steps};
pub use psiray::form::program::{Atom, Loop};
pub use rewrite::{Rewrite, replace, replace_loads, rewrite};
pub use scalar::{Primitive, Rounding, Subnormals, Type};
pub use signature::{Length, Parameter, Signature};

/// A position in [`Model::arrays`].
pub type ArrayId = usize;

/// Stages that fill arrays, one after another.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// What it takes and gives.
    pub signature: Signature,
    /// What its float arithmetic does with subnormals.
    #[doc(hidden)]
    pub subnormals: Subnormals,
    /// The inputs first, in order, and then the rest. A temporary that no stage stores is unused.
    #[doc(hidden)]
    pub arrays: Vec<Array>,
    /// Whether a stage may compute elements that nothing uses, from loads outside an array.
    pub(crate) speculates: bool,
    /// Whether the optimiser leaves each arm of a choice its own operators.
    pub(crate) unshared: bool,
    /// In the order in which they run.
    #[doc(hidden)]
    pub stages: Vec<Stage>,
    /// Every value. It may hold nodes that no stage reaches.
    #[doc(hidden)]
    pub graph: Graph,
}

/// A row-major array.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// Letters, digits and underscores, but perhaps a keyword.
    pub name: String,
    /// Where its elements come from.
    pub role: Role,
    /// The type of each real part of an element.
    pub parts: Vec<Type>,
    /// The extents, at the greatest length.
    pub dims: Vec<usize>,
    /// If the leading extent follows the run-time length, what it exceeds it by.
    pub beyond_length: Option<isize>,
}

/// Where an array's elements come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// The input at this position of the signature.
    Input(usize),
    /// These bits: each part of each element, row-major.
    Constant(Vec<u128>),
    /// A stage.
    Temporary,
    /// A stage; it is the output at this position of the signature. Later stages may read it.
    Output(usize),
}

/// A loop nest that fills arrays that have one axis for each loop.
///
/// It runs in row-major order. A scan reads the array that it fills, one step back along one axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// The loops, outermost first.
    pub loops: Vec<Range>,
    /// What is stored at each point.
    pub stores: Vec<Store>,
}

/// An array that a stage fills.
#[derive(Clone, Debug, PartialEq)]
pub struct Store {
    /// The array.
    pub array: ArrayId,
    /// The value of each part, in that part's type.
    pub parts: Vec<NodeId>,
}

impl Array {
    /// The number of elements, at the greatest length.
    pub fn size(&self) -> usize {
        self.dims.iter().product()
    }

    /// The bytes of an element in memory and on a bus.
    pub fn element_bytes(&self) -> usize {
        self.parts.iter().map(|part| part.bytes()).sum()
    }

    /// The row-major position of the element at `index`.
    pub fn position(&self, index: &[Index]) -> Index {
        let axes = index.iter().zip(&self.dims);
        axes.fold(Index::default(), |sum, (at, &extent)| sum * extent as isize + at.clone())
    }
}

impl Stage {
    /// The values that it stores.
    pub fn roots(&self) -> Vec<NodeId> {
        self.stores.iter().flat_map(|store| store.parts.iter().copied()).collect()
    }

    /// Lets `edit` change those.
    pub fn edit_roots(&mut self, edit: impl FnOnce(&mut [NodeId])) {
        let mut roots = self.roots();
        edit(&mut roots);
        self.set_roots(&mut roots.into_iter());
    }

    fn set_roots(&mut self, roots: &mut impl Iterator<Item = NodeId>) {
        let parts = self.stores.iter_mut().flat_map(|store| &mut store.parts);
        parts.zip(roots).for_each(|(part, root)| *part = root);
    }

    /// The index of the elements that it stores.
    pub fn index(&self) -> Vec<Index> {
        self.loops.iter().map(Range::index).collect()
    }
}

impl Model {
    /// The id of the [`Loop`] that stands for the run-time length in an [`Index`].
    pub(crate) const LENGTH: usize = 0;

    /// The variable that stands for the run-time length, if there is one.
    pub(crate) fn length(&self) -> Option<Loop> {
        let length = self.signature.length.as_ref()?;
        Some(Loop { id: Self::LENGTH, extent: length.greatest + 1 })
    }

    /// The values that all its stages store.
    pub(crate) fn roots(&self) -> Vec<NodeId> {
        self.stages.iter().flat_map(Stage::roots).collect()
    }

    /// Lets `edit` change those together.
    pub(crate) fn edit_roots(&mut self, edit: impl FnOnce(&mut Self, &mut [NodeId])) {
        let mut roots = self.roots();
        edit(self, &mut roots);
        let mut roots = roots.into_iter();
        self.stages.iter_mut().for_each(|stage| stage.set_roots(&mut roots));
    }

    /// The array of the output at this position of the signature.
    pub(crate) fn output(&self, number: usize) -> ArrayId {
        let array = self.arrays.iter().position(|array| array.role == Role::Output(number));
        array.expect("each output has an array")
    }

    /// The loop of `var`, which takes the run-time length plus `beyond` steps if that is given.
    fn range(&self, var: Loop, beyond: Option<isize>) -> Range {
        let end = beyond.zip(self.length());
        let stop = end.map(|(beyond, length)| Index::from(var) - Index::from(length) + -beyond);
        Range { var, stop }
    }

    /// Loops over every axis of `array`, with ids from 1.
    #[doc(hidden)]
    pub fn ranges_over(&self, array: ArrayId) -> Vec<Range> {
        let Array { dims, beyond_length, .. } = &self.arrays[array];
        let range =
            |(id, &extent)| self.range(Loop { id, extent }, beyond_length.filter(|_| id == 1));
        (1..).zip(dims).map(range).collect()
    }

    /// Each part of the element of `array` at `index`.
    #[doc(hidden)]
    pub fn load(&mut self, array: ArrayId, index: &[Index]) -> Vec<NodeId> {
        let parts = self.arrays[array].parts.iter().enumerate();
        let node = |part| Node::Load { array, index: index.into(), part };
        parts.map(|(part, &kind)| self.graph.add(kind, node(part))).collect()
    }

    /// Adds a temporary array of these values, and returns the stage that fills it. Only the first
    /// loop may follow the run-time length.
    #[doc(hidden)]
    pub fn temporary(&mut self, name: &str, loops: Vec<Range>, parts: Vec<NodeId>) -> Stage {
        self.arrays.push(Array {
            name: name.into(),
            role: Role::Temporary,
            parts: parts.iter().map(|&part| self.graph.type_of(part)).collect(),
            dims: loops.iter().map(|range| range.var.extent).collect(),
            beyond_length: loops.first().and_then(Range::beyond_length),
        });
        Stage { loops, stores: vec![Store { array: self.arrays.len() - 1, parts }] }
    }
}
