//! The operational normal form as tables, and as a generic program.

use std::fmt;

use psiray::{
    element::Op,
    form::program::{Atom, Index, Input, Loop, Source, Stage, Term, TermKind},
};

use super::{Onf, extents};
use crate::derivation::{
    nest::Nest,
    terms::{Rewriter, Substitution, array, indices, load, position, stride, text, variable},
};

impl Onf {
    fn transform_line(&self, number: usize, stage: &Stage) -> Option<String> {
        let text = stage.transform.map(|_| self.transforming(number, stage).to_string())?;
        Some(format!("{}  # of shape {:?}", text.lines().last()?, extents(&stage.loops)))
    }

    fn name(&self, nest: &Nest, this: Loop) -> String {
        text(&self.arrays, &nest.loops, &position(this.into()))
    }

    /// The assignment in the innermost loop.
    fn statement(
        arrays: &[Input],
        loops: &[Loop],
        target: Term,
        op: Option<Op>,
        value: Term,
    ) -> String {
        let show = |term: &Term| text(arrays, loops, term);
        let (place, element) = (show(&target), target.element);
        match op {
            None => format!("{place} = {}", show(&value)),
            Some(Op::Add) => format!("{place} += {}", show(&value)),
            Some(op) => {
                let kind = TermKind::Apply { op, operands: vec![target, value] };
                format!("{place} = {}", show(&Term { element, kind }))
            }
        }
    }

    /// A reduction by whole rows, as in `c[i, :] += a[i, k] * b[k, :]`, if the stage is one.
    fn by_rows(&self, number: usize, stage: &Stage, nests: &[Nest]) -> Option<String> {
        let (TermKind::Reduce { op, loops, term, .. }, [_, nest]) = (&stage.value.kind, nests)
        else {
            return None;
        };
        let row = *self.layout.slowest_first(&stage.loops).last()?;
        let is_whole = |index: &&Index| stride(index, row) == 0 || **index == variable(row);
        if !nest.takes_rows() || !indices(term).iter().all(is_whole) {
            return None;
        }
        let arrays = [&self.arrays[..], &[array(":", stage.element, vec![])]].concat();
        let colon =
            Atom::Data(Box::new(load(stage.element, self.arrays.len(), vec![])), row.extent);
        let target =
            load(stage.element, number, stage.loops.iter().copied().map(variable).collect());
        let [target, term] =
            [&target, term].map(|term| Substitution(&[(row, colon.clone().into())]).term(term));
        let loops = [&self.layout.slowest_first(&stage.loops)[..], loops].concat();
        Some(Self::statement(&arrays, &loops, target, Some(*op), term))
    }

    fn table(&self, number: usize, nest: &Nest) -> Vec<String> {
        let order = nest.order();
        let ranges: Vec<_> = order
            .iter()
            .map(|&this| format!("{} in 0..{}", self.name(nest, this), this.extent))
            .collect();
        let mut lines = vec![if ranges.is_empty() { "once".into() } else { ranges.join(", ") }];
        let read = nest.loads().into_iter().filter_map(|(term, offset)| match term.kind {
            TermKind::Load { source: Source::Input(array), .. } => Some(("reads ", array, offset)),
            _ => None,
        });
        for (verb, array, offset) in [("writes", number, &nest.target)].into_iter().chain(read) {
            let (name, text) = (
                &self.arrays[array].name,
                text(&self.arrays, &nest.loops, &position(offset.clone())),
            );
            let mut line = format!("    {verb} {name}");
            let is_own = |atom: &Atom| matches!(atom, Atom::Loop(this) if order.contains(this));
            if offset.terms.iter().all(|(_, atom)| is_own(atom)) {
                let strides: Vec<_> = order.iter().map(|&this| stride(offset, this)).collect();
                line += &format!("[{text}]: start {}, strides {strides:?}", offset.constant);
            } else if offset.leaves().into_iter().all(is_own) {
                line += &format!("[{text}]");
            } else {
                line += " inside a reduction, or at a computed offset";
            }
            lines.extend((!lines.contains(&line)).then_some(line));
        }
        lines
    }

    /// The generic program: these loops, in no particular language.
    pub fn generic_program(&self) -> String {
        let mut lines = Vec::new();
        for (number, (stage, nests)) in self.numbered() {
            for nest in nests {
                for (depth, this) in nest.order().into_iter().enumerate() {
                    lines.push(format!(
                        "{}for {} in 0..{}:",
                        "    ".repeat(depth),
                        self.name(nest, this),
                        this.extent
                    ));
                }
                let target = load(stage.value.element, number, vec![nest.target.clone()]);
                let statement =
                    Self::statement(&self.arrays, &nest.loops, target, nest.op, nest.value.clone());
                lines.push("    ".repeat(nest.loops.len()) + &statement);
            }
            lines.extend(self.transform_line(number, stage));
        }
        lines.join("\n")
    }
}

impl fmt::Display for Onf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for (number, (stage, nests)) in self.numbered() {
            lines.extend(self.by_rows(number, stage, nests));
            lines.extend(nests.iter().flat_map(|nest| self.table(number, nest)));
            lines.extend(self.transform_line(number, stage));
        }
        f.write_str(&lines.join("\n"))
    }
}
