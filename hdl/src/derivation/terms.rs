//! Rewrites and prints the terms of psiray's programs.

use psiray::{
    element::{Element, ElementType},
    form::program::{Atom, Index, Input, Loop, Program, Source, Stage, Term, TermKind},
};

/// A change to a term's loops and loads. Indices are simplified, and settled choices are made.
pub(super) trait Rewriter {
    fn variable(&mut self, this: Loop) -> Index;

    /// What a reduction's loop becomes. Its variable is asked for only after this.
    fn bind(&mut self, this: Loop) -> Loop {
        this
    }

    fn load(&mut self, element: ElementType, source: Source, index: Vec<Index>) -> Term {
        Term { element, kind: TermKind::Load { source, index } }
    }

    fn index(&mut self, index: &Index) -> Index {
        let mut index = index.substitute(&mut |atom| match atom {
            Atom::Data(term, extent) => Atom::Data(Box::new(self.term(term)), *extent).into(),
            Atom::Loop(this) => self.variable(*this),
            _ => unreachable!("only loops and data are leaves"),
        });
        sort(&mut index);
        index
    }

    fn term(&mut self, term: &Term) -> Term {
        let kind = match &term.kind {
            TermKind::Load { source, index } => {
                let index = index.iter().map(|at| self.index(at)).collect();
                return self.load(term.element, *source, index);
            }
            TermKind::Constant(_) => return term.clone(),
            TermKind::Index(index) => TermKind::Index(self.index(index)),
            TermKind::Apply { op, operands } => TermKind::Apply {
                op: *op,
                operands: operands.iter().map(|term| self.term(term)).collect(),
            },
            TermKind::Select { index, bound, below, above } => {
                let index = self.index(index);
                match index.range() {
                    (_, greatest) if greatest < *bound => return self.term(below),
                    (least, _) if least >= *bound => return self.term(above),
                    _ => {
                        let [below, above] = [below, above].map(|arm| Box::new(self.term(arm)));
                        let bound = bound - index.constant;
                        TermKind::Select {
                            index: Index { constant: 0, ..index },
                            bound,
                            below,
                            above,
                        }
                    }
                }
            }
            TermKind::Reduce { op, order, identity, loops, term } => {
                let loops = loops.iter().map(|&this| self.bind(this)).collect();
                let (op, order, identity) = (*op, *order, *identity);
                TermKind::Reduce { op, order, identity, loops, term: Box::new(self.term(term)) }
            }
        };
        Term { element: term.element, kind }
    }
}

/// Loops that are replaced, each by an index.
pub(super) struct Substitution<'a>(pub &'a [(Loop, Index)]);

impl Rewriter for Substitution<'_> {
    fn variable(&mut self, this: Loop) -> Index {
        let replaced = self.0.iter().find(|(old, _)| old.id == this.id);
        replaced.map_or_else(|| variable(this), |(_, index)| index.clone())
    }
}

/// A loop's variable: 0 if there is only one step.
pub(super) fn variable(this: Loop) -> Index {
    Atom::Loop(this).into()
}

/// Puts the longest strides first, and breaks ties so that equal sums are equal.
fn sort(index: &mut Index) {
    for (_, atom) in &mut index.terms {
        if let Atom::Div(inner, _)
        | Atom::Mod(inner, _)
        | Atom::Clamp(inner, _)
        | Atom::Reflect(inner, _) = atom
        {
            sort(inner);
        }
    }
    index.terms.sort_by_cached_key(|(factor, atom)| {
        let first =
            atom.operand().map_or(atom, |inner| inner.leaves().first().copied().unwrap_or(atom));
        let id = if let Atom::Loop(this) = first { this.id } else { usize::MAX };
        (std::cmp::Reverse(factor.unsigned_abs()), id, format!("{atom:?}"))
    });
}

fn own_indices(term: &Term) -> &[Index] {
    match &term.kind {
        TermKind::Load { index, .. } => index,
        TermKind::Index(index) | TermKind::Select { index, .. } => std::slice::from_ref(index),
        _ => &[],
    }
}

/// The term and every term within it.
pub(super) fn subterms(term: &Term) -> Vec<&Term> {
    let leaves = own_indices(term).iter().flat_map(Index::leaves);
    let mut parts: Vec<&Term> = leaves
        .filter_map(|atom| if let Atom::Data(term, _) = atom { Some(&**term) } else { None })
        .collect();
    match &term.kind {
        TermKind::Apply { operands, .. } => parts.extend(operands),
        TermKind::Select { below, above, .. } => parts.extend([&**below, above]),
        TermKind::Reduce { term, .. } => parts.push(term),
        _ => {}
    }
    [term].into_iter().chain(parts.into_iter().flat_map(subterms)).collect()
}

/// Every index within the term, those inside other indices too.
pub(super) fn indices(term: &Term) -> Vec<&Index> {
    let mut all: Vec<_> = subterms(term).into_iter().flat_map(own_indices).collect();
    let mut next = 0;
    while let Some(&index) = all.get(next) {
        all.extend(index.terms.iter().filter_map(|(_, atom)| atom.operand()));
        next += 1;
    }
    all
}

/// The factor of a loop's own variable in `index`.
pub(super) fn stride(index: &Index, this: Loop) -> isize {
    index.terms.iter().filter(|(_, atom)| *atom == Atom::Loop(this)).map(|(factor, _)| factor).sum()
}

pub(super) fn load(element: ElementType, array: usize, index: Vec<Index>) -> Term {
    Term { element, kind: TermKind::Load { source: Source::Input(array), index } }
}

pub(super) fn position(index: Index) -> Term {
    Term { element: usize::TYPE, kind: TermKind::Index(index) }
}

pub(super) fn array(name: &str, element: ElementType, dims: Vec<usize>) -> Input {
    Input { name: name.into(), element, dims, strides: Vec::new(), address: 0, digest: 0 }
}

/// The program that gives `value` at each point of `loops`.
pub(super) fn tabulated(inputs: &[Input], loops: &[Loop], value: &Term) -> Program {
    let (element, loops, value) = (value.element, loops.into(), value.clone());
    let stage =
        Stage { name: String::new(), element, loops, value, transform: None, kernels: Vec::new() };
    Program { inputs: inputs.into(), stages: vec![stage] }
}

/// A term as psiray prints it inside these loops.
pub(super) fn text(inputs: &[Input], loops: &[Loop], term: &Term) -> String {
    let whole = tabulated(inputs, loops, term).to_string();
    let statement = whole.lines().last().unwrap_or_default();
    statement.split_once(" = ").map_or(statement, |(_, value)| value).into()
}
