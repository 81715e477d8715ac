//! Programs built by hand.

mod operations;
mod programs;

use std::{boxed::Box, string::String, vec, vec::Vec};

use super::*;

fn axis(id: usize, extent: usize) -> Loop {
    Loop { id, extent }
}

fn load<T: Element>(source: Source, index: impl Into<Vec<Index>>) -> Term {
    Term::new::<T>(TermKind::Load { source, index: index.into() })
}

fn constant<T: Element>(value: T) -> Term {
    Term::new::<T>(TermKind::Constant(value.to_scalar()))
}

fn apply<T: Element>(op: Op, operands: impl Into<Vec<Term>>) -> Term {
    Term::new::<T>(TermKind::Apply { op, operands: operands.into() })
}

fn reduce<T: Element>(op: Op, order: Order, identity: T, over: Loop, term: Term) -> Term {
    let (identity, loops, term) = (identity.to_scalar(), vec![over], Box::new(term));
    Term::new::<T>(TermKind::Reduce { op, order, identity, loops, term })
}

fn input<T: Element>(dims: &[usize]) -> Input {
    Input {
        name: String::new(),
        element: T::TYPE,
        dims: dims.into(),
        strides: vec![],
        address: 0,
        digest: 0,
    }
}

fn stage(loops: &[Loop], value: Term) -> Stage {
    let (name, element, kernels) = (String::new(), value.element, vec![Kernel::Vector]);
    Stage { name, element, loops: loops.into(), value, transform: None, kernels }
}

fn scalars<T: Element>(values: impl IntoIterator<Item = T>) -> Vec<Scalar> {
    values.into_iter().map(T::to_scalar).collect()
}
