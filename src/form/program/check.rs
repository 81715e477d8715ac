//! What the interpreter refuses before it starts, whether or not any element would reach it.

use std::{format, vec, vec::Vec};

use super::{Atom, Index, Program, RunError, Stage, Term, TermKind, Transform, word::is_known};
use crate::element::{ElementType, Op};

/// `term` and every term within it, those in its indices included.
fn all_terms(term: &Term) -> Vec<&Term> {
    let (mut terms, mut visited) = (vec![term], 0);
    while let Some(term) = terms.get(visited) {
        match &term.kind {
            TermKind::Load { index, .. } => {
                index.iter().for_each(|index| add_data_terms(index, &mut terms))
            }
            TermKind::Constant(_) => {}
            TermKind::Index(index) => add_data_terms(index, &mut terms),
            TermKind::Apply { operands, .. } => terms.extend(operands),
            TermKind::Select { index, below, above, .. } => {
                add_data_terms(index, &mut terms);
                terms.extend([&**below, above]);
            }
            TermKind::Reduce { term, .. } => terms.push(term),
        }
        visited += 1;
    }
    terms
}

fn add_data_terms<'a>(index: &'a Index, terms: &mut Vec<&'a Term>) {
    for atom in index.leaves() {
        if let Atom::Data(term, _) = atom {
            terms.push(term);
        }
    }
}

fn check_operations(stage: &Stage) -> Result<(), RunError> {
    let applied = all_terms(&stage.value).into_iter().filter_map(|term| match term.kind {
        TermKind::Apply { op, .. } | TermKind::Reduce { op, .. } => Some(op),
        _ => None,
    });
    let scanned = match stage.transform {
        Some((_, Transform::Scan { op, .. })) => Some(op),
        _ => None,
    };
    applied.chain(scanned).try_for_each(|op| match op {
        Op::Closure => Err(RunError::Closure),
        Op::Named(name) => Err(RunError::Named(name)),
        _ => Ok(()),
    })
}

fn check_type(name: &str, element: ElementType) -> Result<(), RunError> {
    match element {
        ElementType::Opaque => Err(RunError::Opaque(name.into())),
        ElementType::Real(format) | ElementType::Complex(format) if !is_known(format) => {
            Err(RunError::Malformed(format!("`{name}` uses the unsupported format {format:?}")))
        }
        _ => Ok(()),
    }
}

/// Operations come first, since a closure is usually the reason for an opaque type.
pub(super) fn check(program: &Program) -> Result<(), RunError> {
    program.stages.iter().try_for_each(check_operations)?;
    program.inputs.iter().try_for_each(|input| check_type(&input.name, input.element))?;
    program.stages.iter().try_for_each(|stage| {
        let types = all_terms(&stage.value).into_iter().map(|term| term.element);
        types.chain([stage.element]).try_for_each(|element| check_type(&stage.name, element))
    })
}
