//! Functions of whole lines: scans, extremes and sorts.

use psiray::{
    element::{Element, Op, Order},
    form::program::{Stage, Transform},
};

use super::Translator;
use crate::{
    Error, Result,
    model::{
        ArrayId, Atom, Fold, Index, Node, NodeId, Operator, Primitive, Range, Type,
        arithmetic::{self, Arithmetic, Real, Value, format_of},
        parts_of,
    },
};

fn with_axis(loops: &[Range], axis: usize, at: Index) -> Vec<Index> {
    let mut index: Vec<_> = loops.iter().map(Range::index).collect();
    index[axis] = at;
    index
}

impl Translator<'_> {
    /// The array of a stage that has a transform. Its loops are open.
    pub(super) fn lines(
        &mut self,
        stage: &Stage,
        loops: &[Range],
        axis: usize,
        transform: Transform,
    ) -> Result<ArrayId> {
        match transform {
            Transform::Scan { op, identity } => {
                let (start, term) =
                    (self.constant(identity, stage.element), self.term(&stage.value)?);
                self.scan(loops, axis, op, &start, term)
            }
            Transform::ArgMax => self.extreme(stage, loops, axis, Operator::ArgMax),
            Transform::ArgMin => self.extreme(stage, loops, axis, Operator::ArgMin),
            Transform::Sort | Transform::ArgSort | Transform::Kth(_) => {
                self.sort(stage, loops, axis, transform)
            }
            _ => Err(Error::unsupported(
                "an FFT",
                "multiply by a constant DFT matrix with `inner`, filter with `convolve`, or \
                 transform on the CPU and declare the result as an input",
            )),
        }
    }

    fn scan(
        &mut self,
        loops: &[Range],
        axis: usize,
        op: Op,
        start: &Value,
        term: Value,
    ) -> Result<ArrayId> {
        let array = self.store(&self.name.clone(), loops, start.parts.clone())?;
        let (step_back, element) = (loops[axis].index() + -1, start.element);
        let earlier = self.model.load(array, &with_axis(loops, axis, step_back.clone()));
        let graph = &mut self.model.graph;
        let parts = start.parts.iter().zip(earlier);
        let parts = parts
            .map(|(&start, earlier)| graph.branch(step_back.clone(), start, earlier))
            .collect();
        let term = arithmetic::apply(graph, Op::Cast, &[term], element)?;
        let total = arithmetic::apply(graph, op, &[Value { element, parts }, term], element)?;
        let stage = self.model.stages.len() - 1;
        self.model.stages[stage].stores[0].parts = total.parts;
        Ok(array)
    }

    fn position(&mut self, range: &Range) -> NodeId {
        self.model.graph.add(Type::USIZE, Node::Position(range.index()))
    }

    fn extreme(
        &mut self,
        stage: &Stage,
        loops: &[Range],
        axis: usize,
        operator: Operator,
    ) -> Result<ArrayId> {
        let line = self.enter(&stage.loops[axis..=axis]);
        let (value, position) = (self.term(&stage.value)?.parts[0], self.position(&line[0]));
        let graph = &mut self.model.graph;
        let kind = graph.type_of(value);
        let worst = kind.extremes()[usize::from(operator == Operator::ArgMin)];
        let start =
            vec![graph.constant(kind, worst), graph.whole(Type::USIZE, line[0].var.extent as i128)];
        let (identity, terms) = (start.clone(), vec![value, position]);
        let best =
            graph.fold(Fold { loops: line, order: Order::Free, operator, start, identity, terms });
        let mut loops = loops.to_vec();
        loops[axis] = Range::fixed(axis + 1, 1);
        self.store(&self.name.clone(), &loops, vec![best[1]])
    }

    fn count(&mut self, line: &Range, term: NodeId) -> NodeId {
        let start = vec![self.model.graph.whole(Type::USIZE, 0)];
        let (loops, identity, terms) = (vec![line.clone()], start.clone(), vec![term]);
        let (order, operator) = (Order::Free, Operator::Sum);
        self.model.graph.fold(Fold { loops, order, operator, start, identity, terms })[0]
    }

    /// An element's place is the number of elements that precede it. That takes `n²` comparisons,
    /// but no step depends on the data.
    fn sort(
        &mut self,
        stage: &Stage,
        loops: &[Range],
        axis: usize,
        transform: Transform,
    ) -> Result<ArrayId> {
        let (name, element) = (self.name.clone(), stage.value.element);
        if parts_of(element).len() != 1 {
            return Err(Error::unsupported(format!("a sort of {element}"), "sort real numbers"));
        }
        let unsorted = self.term(&stage.value)?.parts;
        let unsorted = self.store(&format!("{name}_unsorted"), loops, unsorted)?;
        let line = self.enter(&stage.loops[axis..=axis]).remove(0);
        let [own, other] = [&loops[axis], &line].map(|range| {
            let value = self.model.load(unsorted, &with_axis(loops, axis, range.index()))[0];
            let position = Real { format: format_of(usize::TYPE), node: self.position(range) };
            [Real { format: format_of(element), node: value }, position]
        });
        let precedes = Arithmetic(&mut self.model.graph).precedes(other, own, true, false).node;
        let place = self.count(&line, precedes);
        let places = self.store(&format!("{name}_places"), loops, vec![place])?;

        let (mut loops, mut wanted) = (loops.to_vec(), own[1].node);
        if let Transform::Kth(k) = transform {
            loops[axis] = Range::fixed(axis + 1, 1);
            wanted = self.model.graph.whole(Type::USIZE, k as i128);
        }
        let place = self.model.load(places, &with_axis(&loops, axis, line.index()))[0];
        let graph = &mut self.model.graph;
        let (is_it, zero) = (
            graph.apply(Primitive::Equal, Type::BOOL, &[place, wanted]),
            graph.whole(Type::USIZE, 0),
        );
        let term = graph.apply(Primitive::Select, Type::USIZE, &[is_it, other[1].node, zero]);
        let source = self.count(&line, term);
        let parts = if transform == Transform::ArgSort {
            vec![source]
        } else {
            self.model.load(
                unsorted,
                &with_axis(&loops, axis, Atom::Data(source, line.var.extent).into()),
            )
        };
        self.store(&name, &loops, parts)
    }
}
