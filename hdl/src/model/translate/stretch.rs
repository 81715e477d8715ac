//! Finds how a program depends on a length, by comparing it with the program for one less.

use std::collections::HashMap;

use psiray::{
    element::{Element, ElementType, Format, Op, Part, Scalar},
    form::program::{Atom, Index, Loop, Program, Term, TermKind},
};

use super::Tree;

/// The id of the variable that stands for the length in a stretched program.
pub(super) const LENGTH: usize = usize::MAX;

struct Stretcher {
    length: usize,
    /// What the other program's length is less by.
    gap: usize,
    /// Whether some number changes by no whole multiple of that.
    is_bent: bool,
    beyond_length: HashMap<usize, isize>,
}

/// `program`, lowered at `length`, with that as a variable; `shorter` was lowered at `length - 1`.
/// `None` if they differ in more than extents, offsets and counts that grow with the length.
pub(crate) fn stretch(program: &Program, shorter: &Program, length: usize) -> Option<Tree> {
    stretch_over(program, shorter, length, 1).and_then(|(tree, is_bent)| (!is_bent).then_some(tree))
}

/// Whether `other`, lowered at a length that is less by `gap`, has the form of `program` but other
/// numbers than `tree`, its stretched version, has there.
pub(crate) fn bends(
    tree: &Tree,
    program: &Program,
    other: &Program,
    [length, gap]: [usize; 2],
) -> bool {
    // A NaN among the constants makes trees unequal, but not their text.
    let text = |tree: &Tree| format!("{:?}", tree.program);
    stretch_over(program, other, length, gap)
        .is_some_and(|(found, is_bent)| is_bent || text(&found) != text(tree))
}

fn stretch_over(
    program: &Program,
    shorter: &Program,
    length: usize,
    gap: usize,
) -> Option<(Tree, bool)> {
    let mut stretcher = Stretcher { length, gap, is_bent: false, beyond_length: HashMap::new() };
    let mut program = program.clone();
    for (stage, shorter) in paired(&mut program.stages, &shorter.stages)? {
        (stage.transform == shorter.transform).then_some(())?;
        stretcher.loops(&mut stage.loops, &shorter.loops)?;
        stretcher.term(&mut stage.value, &shorter.value)?;
    }
    Some((Tree { program, beyond_length: stretcher.beyond_length }, stretcher.is_bent))
}

fn paired<'a, T>(a: &'a mut [T], b: &'a [T]) -> Option<impl Iterator<Item = (&'a mut T, &'a T)>> {
    (a.len() == b.len()).then(|| a.iter_mut().zip(b))
}

/// The whole number that a constant is.
fn count(scalar: Scalar, element: ElementType) -> Option<isize> {
    match (scalar, element) {
        (Scalar::Real(Part::Int(value)), ElementType::Real(Format::Int { .. })) => {
            value.try_into().ok()
        }
        (Scalar::Real(Part::Float(value)), _) if value.fract() == 0.0 => Some(value as isize),
        _ => None,
    }
}

impl Stretcher {
    /// The linear function of the length that has these two values.
    fn line(&mut self, value: isize, shorter: isize) -> Index {
        let length = Index::from(Loop { id: LENGTH, extent: self.length + 1 });
        let (rise, gap) = (value - shorter, self.gap as isize);
        self.is_bent |= rise % gap != 0;
        (length + -(self.length as isize)) * (rise / gap) + value
    }

    fn loops(&mut self, loops: &mut [Loop], shorter: &[Loop]) -> Option<()> {
        paired(loops, shorter)?.try_for_each(|(this, shorter)| {
            if this.extent == shorter.extent + self.gap {
                self.beyond_length.insert(this.id, this.extent as isize - self.length as isize);
            }
            self.is_bent |= ![0, self.gap].contains(&this.extent.wrapping_sub(shorter.extent));
            (this.id == shorter.id).then_some(())
        })
    }

    fn index(&mut self, index: &mut Index, shorter: &Index) -> Option<()> {
        for ((factor, atom), (same, other)) in paired(&mut index.terms, &shorter.terms)? {
            (factor == same).then_some(())?;
            match (atom, other) {
                (Atom::Loop(this), Atom::Loop(other)) if this.id == other.id => {}
                (Atom::Data(term, _), Atom::Data(other, _)) => self.term(term, other)?,
                (Atom::Div(index, by), Atom::Div(other, same))
                | (Atom::Mod(index, by), Atom::Mod(other, same))
                | (Atom::Clamp(index, by), Atom::Clamp(other, same))
                | (Atom::Reflect(index, by), Atom::Reflect(other, same))
                    if by == same =>
                {
                    self.index(index, other)?;
                }
                _ => return None,
            }
        }
        let constant = self.line(std::mem::take(&mut index.constant), shorter.constant);
        *index = std::mem::take(index) + constant;
        Some(())
    }

    fn term(&mut self, term: &mut Term, shorter: &Term) -> Option<()> {
        use TermKind::{Apply, Constant, Load, Reduce, Select};
        match (&mut term.kind, &shorter.kind) {
            (Constant(value), Constant(same)) if format!("{value:?}") == format!("{same:?}") => {}
            (Constant(value), Constant(other)) => {
                let line = self.line(count(*value, term.element)?, count(*other, term.element)?);
                let operands = vec![Term { element: usize::TYPE, kind: TermKind::Index(line) }];
                term.kind = Apply { op: Op::Cast, operands };
            }
            (Load { source, index }, Load { source: same, index: other }) if source == same => {
                paired(index, other)?.try_for_each(|(index, other)| self.index(index, other))?;
            }
            (TermKind::Index(index), TermKind::Index(other)) => self.index(index, other)?,
            (Apply { op, operands }, Apply { op: same, operands: other }) if op == same => {
                paired(operands, other)?.try_for_each(|(term, other)| self.term(term, other))?;
            }
            (
                Select { index, bound, below, above },
                Select { index: at, bound: end, below: low, above: high },
            ) => {
                index.constant -= std::mem::take(bound);
                self.index(index, &(at.clone() + -end))?;
                self.term(below, low)?;
                self.term(above, high)?;
            }
            (
                Reduce { op, loops, term, .. },
                Reduce { op: same, loops: fewer, term: other, .. },
            ) if op == same => {
                self.loops(loops, fewer)?;
                self.term(term, other)?;
            }
            _ => return None,
        }
        Some(())
    }
}
