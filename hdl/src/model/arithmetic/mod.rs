//! psiray's scalar operations, spelled out in primitives.

mod complex;
mod folds;
mod real;
mod scaled;

use psiray::element::{ElementType, Op};
pub(super) use real::{Arithmetic, Real, format_of};

use super::{Graph, NodeId, parts_of};
use crate::{Error, Result};

/// An element, as the nodes of its real parts.
#[derive(Clone)]
pub(super) struct Value {
    pub element: ElementType,
    pub parts: Vec<NodeId>,
}

pub(super) fn refusal(op: Op, element: ElementType) -> Error {
    let name = format!("{op:?}").to_lowercase();
    match op {
        Op::Closure => Error::unsupported(
            "a closure",
            "write it with built-in operations, such as operators, `select`, `cast` and `round_to`",
        ),
        Op::Named(name) => Error::unsupported(
            format!("the user-defined operation `{name}`"),
            "write it with built-in operations",
        ),
        _ => Error::unsupported(
            format!("`{name}` of {element}"),
            "use a polynomial or `gather` from a constant table, or compute it on the CPU and \
             declare the result as an input",
        ),
    }
}

impl Value {
    fn reals(&self) -> Vec<Real> {
        let format = format_of(self.element);
        self.parts.iter().map(|&node| Real { format, node }).collect()
    }
}

/// By repeated squaring from the exponent's lowest bit up, as on the CPU.
fn power(graph: &mut Graph, base: &Value, exponent: i32) -> Result<Value> {
    let element = base.element;
    let parts = [1, 0].map(|part| Arithmetic(graph).whole(format_of(element), part).node);
    let one = Value { element, parts: parts[..base.parts.len()].into() };
    let (mut bits, mut square) = (exponent.unsigned_abs(), base.clone());
    let mut power = if bits & 1 == 1 { base.clone() } else { one.clone() };
    while bits > 1 {
        bits >>= 1;
        square = apply(graph, Op::Mul, &[square.clone(), square], element)?;
        if bits & 1 == 1 {
            power = apply(graph, Op::Mul, &[power, square.clone()], element)?;
        }
    }
    if exponent < 0 { apply(graph, Op::Div, &[one, power], element) } else { Ok(power) }
}

/// `op` of `operands`, as an element of type `element`.
pub(super) fn apply(
    graph: &mut Graph,
    op: Op,
    operands: &[Value],
    element: ElementType,
) -> Result<Value> {
    let reals: Vec<_> = operands.iter().map(Value::reals).collect();
    let (mut arithmetic, to) = (Arithmetic(graph), format_of(element));
    let parts = match op {
        Op::Powi(exponent) => return power(graph, &operands[0], exponent),
        Op::Select => {
            let arms = reals[1].iter().zip(&reals[2]);
            Some(arms.map(|(&yes, &no)| arithmetic.select(reals[0][0], yes, no)).collect())
        }
        _ if parts_of(element).len() == 1 && reals.iter().all(|parts| parts.len() == 1) => {
            arithmetic.real(op, &reals.concat(), to)?.map(|real| vec![real])
        }
        _ => complex::apply(&mut arithmetic, op, &reals, to)?,
    };
    let parts: Vec<Real> = parts.ok_or_else(|| refusal(op, operands[0].element))?;
    Ok(Value { element, parts: parts.into_iter().map(|part| part.node).collect() })
}
