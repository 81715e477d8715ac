//! How far the order of its float sums can move a model's results.
//!
//! Each float that depends on such a sum gets a radius, which the model itself computes in `f64`.
//! Two orders differ by at most `n × ε × Σ|term|`, and later arithmetic passes that on. Truth values
//! and integers get none, so a comparison or a cast that the order flips shows as a difference.

use std::collections::HashMap;

use psiray::element::{Element, Op, Order};

use crate::{
    Data, Result,
    model::{
        Array, ArrayId, Fold, FoldId, Model, Node, NodeId, Operator, Parameter, Primitive, Role,
        Stage, Store, Type,
    },
};

struct Radii {
    model: Model,
    nodes: HashMap<NodeId, Option<NodeId>>,
    arrays: HashMap<ArrayId, ArrayId>,
}

/// For each output that has one, the radius of each real part of each element.
pub(super) fn radii(model: &Model, inputs: &[Data]) -> Result<Vec<Option<Vec<f64>>>> {
    let mut radii = Radii { model: model.clone(), nodes: HashMap::new(), arrays: HashMap::new() };
    model.stages.iter().for_each(|stage| radii.stage(stage));
    let Radii { mut model, arrays, .. } = radii;
    let mut positions = vec![None; model.signature.outputs.len()];
    for (&array, &radius) in &arrays {
        if let Role::Output(number) = model.arrays[array].role {
            let outputs = &mut model.signature.outputs;
            let is_complex = model.arrays[array].parts.len() == 2;
            let element =
                if is_complex { psiray::prelude::Complex::<f64>::TYPE } else { f64::TYPE };
            (positions[number], model.arrays[radius].role) =
                (Some(outputs.len()), Role::Output(outputs.len()));
            outputs.push(Parameter { element, ..outputs[number].clone() });
        }
    }
    let outputs = if arrays.is_empty() { Vec::new() } else { model.run(inputs)? };
    let floats =
        |position: usize| outputs[position].words().map(|bits| Type::F64.float(bits)).collect();
    Ok(positions.into_iter().map(|position| position.map(floats)).collect())
}

impl Radii {
    fn stage(&mut self, stage: &Stage) {
        let mut stores = Vec::new();
        for Store { array, parts } in &stage.stores {
            if parts.iter().all(|&part| self.radius(part).is_none()) {
                continue;
            }
            // A scan reads the radii that it stores, so they are derived again with that array.
            self.nodes.clear();
            self.arrays.insert(*array, self.model.arrays.len());
            let (kinds, role) = (vec![Type::F64; parts.len()], Role::Temporary);
            self.model.arrays.push(Array {
                parts: kinds,
                role,
                ..self.model.arrays[*array].clone()
            });
            let parts = parts.iter().map(|&part| self.radius_or_zero(part)).collect();
            stores.push(Store { array: self.arrays[array], parts });
        }
        self.model.stages.push(Stage { loops: stage.loops.clone(), stores });
    }

    fn number(&mut self, value: f64) -> NodeId {
        self.model.graph.constant(Type::F64, Type::F64.round(value))
    }

    fn apply(&mut self, primitive: Primitive, operands: &[NodeId]) -> NodeId {
        self.model.graph.apply(primitive, Type::F64, operands)
    }

    fn size(&mut self, id: NodeId) -> NodeId {
        let operands = [self.apply(Primitive::Convert, &[id]), self.number(0.0)];
        self.apply(Primitive::CopySign, &operands)
    }

    /// The size of a term before its parts cancel, since the CPU may sum them apart or fuse them.
    fn gross_size(&mut self, id: NodeId) -> NodeId {
        match self.model.graph[id].clone() {
            Node::Apply(Primitive::Add | Primitive::Sub, operands) => {
                let sizes: Vec<_> = operands.iter().map(|&operand| self.size(operand)).collect();
                self.apply(Primitive::Add, &sizes)
            }
            _ => self.size(id),
        }
    }

    /// `radius`, and the error of `count` roundings of a `kind` of this size.
    fn rounded(&mut self, radius: NodeId, size: NodeId, kind: Type, count: NodeId) -> NodeId {
        let [epsilon, smallest] = [kind.epsilon(), kind.float(1)].map(|value| self.number(value));
        let size = self.apply(Primitive::Add, &[size, radius]);
        let relative = self.apply(Primitive::Mul, &[size, epsilon]);
        let each = self.apply(Primitive::Add, &[relative, smallest]);
        let error = self.apply(Primitive::Mul, &[each, count]);
        self.apply(Primitive::Add, &[radius, error])
    }

    fn radius_or_zero(&mut self, id: NodeId) -> NodeId {
        self.radius(id).unwrap_or_else(|| self.number(0.0))
    }

    fn radius(&mut self, id: NodeId) -> Option<NodeId> {
        if let Some(&radius) = self.nodes.get(&id) {
            return radius;
        }
        let is_inexact =
            |radii: &mut Self, ids: &[NodeId]| ids.iter().any(|&id| radii.radius(id).is_some());
        let radius = match self.model.graph[id].clone() {
            _ if !self.model.graph.type_of(id).is_float() => None,
            Node::Load { array, index, part } => {
                self.arrays.get(&array).map(|&radii| self.model.load(radii, &index)[part])
            }
            Node::Branch { index, below, above } if is_inexact(self, &[below, above]) => {
                let [below, above] = [below, above].map(|arm| self.radius_or_zero(arm));
                Some(self.model.graph.branch(index, below, above))
            }
            Node::Apply(primitive, operands) if is_inexact(self, &operands) => {
                self.applied(id, primitive, &operands)
            }
            Node::Total(fold, part) => self.total(fold, part),
            _ => None,
        };
        self.nodes.insert(id, radius);
        radius
    }

    fn applied(&mut self, id: NodeId, primitive: Primitive, operands: &[NodeId]) -> Option<NodeId> {
        use Primitive::{Add, Convert, CopySign, Div, Mul, Neg, Select, Sqrt, Sub};
        let radii: Vec<_> = operands.iter().map(|&operand| self.radius_or_zero(operand)).collect();
        let size = self.size(id);
        let radius = match (primitive, operands) {
            (Neg | CopySign, _) => return Some(radii[0]),
            // Near a tie, the larger of two values may be either.
            (Select, _) => return Some(self.apply(Add, &radii[1..])),
            (Convert, _) => radii[0],
            (Add | Sub, _) => self.apply(Add, &radii),
            (Mul, &[a, b]) => {
                let (a, b) = (self.size(a), self.size(b));
                let most = self.apply(Add, &[b, radii[1]]);
                let parts = [[a, radii[1]], [most, radii[0]]].map(|pair| self.apply(Mul, &pair));
                self.apply(Add, &parts)
            }
            (Div, &[_, b]) => {
                let (scaled, b) = (self.apply(Mul, &[size, radii[1]]), self.size(b));
                let operands =
                    [self.apply(Add, &[radii[0], scaled]), self.apply(Sub, &[b, radii[1]])];
                self.apply(Div, &operands)
            }
            (Sqrt, &[a]) => {
                let a = self.size(a);
                let most = self.apply(Add, &[a, radii[0]]);
                let root = self.apply(Sqrt, &[most]);
                self.apply(Div, &[radii[0], root])
            }
            _ => return None,
        };
        let once = self.number(1.0);
        Some(self.rounded(radius, size, self.model.graph.type_of(id), once))
    }

    /// `start` plus `term` at every step of `fold`.
    fn sum(&mut self, fold: &Fold, start: NodeId, term: NodeId) -> NodeId {
        let (loops, order, operator) = (fold.loops.clone(), Order::Written, Operator::Sum);
        let (start, identity, terms) = (vec![start], vec![self.number(0.0)], vec![term]);
        self.model.graph.fold(Fold { loops, order, operator, start, identity, terms })[0]
    }

    fn total(&mut self, id: FoldId, part: usize) -> Option<NodeId> {
        let fold = self.model.graph[id].clone();
        let (start, term) = (fold.start[part], fold.terms[part]);
        let is_product = matches!(fold.operator, Operator::Other(Op::Mul, _));
        let is_reordered =
            fold.order != Order::Written && (is_product || fold.operator == Operator::Sum);
        if !is_reordered && [start, term].iter().all(|&id| self.radius(id).is_none()) {
            return None;
        }
        let [start_radius, term_radius] = [start, term].map(|id| self.radius_or_zero(id));
        let radius = self.sum(&fold, start_radius, term_radius);
        let size = if is_product {
            // Each part of a complex product is rounded in proportion to both.
            let totals = self.model.graph.fold(fold.clone());
            let sizes = [totals[0], totals[totals.len() - 1]].map(|total| self.size(total));
            self.apply(Primitive::Add, &sizes)
        } else {
            let (start, term) = (self.size(start), self.gross_size(term));
            self.sum(&fold, start, term)
        };
        // A fused product and its sum round twice less than the two apart.
        let [spare, one] = [2.0, 1.0].map(|value| self.number(value));
        let count = self.sum(&fold, spare, one);
        Some(self.rounded(radius, size, self.model.graph.type_of(start), count))
    }
}
