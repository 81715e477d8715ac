//! Prints index arithmetic: loop variables, conditions and subscripts.

use super::Printer;
use crate::{
    model::{
        Atom, Model, Type,
        offsets::{offset, row_major},
    },
    software::{
        code::{Code, Value},
        dialect::Arrays,
        facts::is_computed,
        plan::{Index, Place, ValueId},
        span::{Number, Span},
    },
};

/// A bound on the size of every partial sum in `index`.
fn reach(index: &Index) -> u128 {
    let term = |(factor, atom): &(isize, Atom<ValueId>)| {
        let size = atom.range().0.unsigned_abs().max(atom.range().1.unsigned_abs());
        (factor.unsigned_abs() as u128 * size as u128).max(atom.operand().map_or(0, reach))
    };
    index.terms.iter().map(term).fold(index.constant.unsigned_abs() as u128, u128::saturating_add)
}

impl Printer<'_, '_> {
    /// The first value of a loop variable and of a subscript.
    fn origin(&self) -> isize {
        (self.syntax.arrays == Arrays::ColumnMajor).into()
    }

    pub(super) fn counter(&mut self, depth: usize) -> Code {
        while self.listing.counters.len() < depth {
            let number = self.listing.counters.len();
            let name =
                "ijkmpqrs".get(number..=number).map_or_else(|| format!("i{number}"), String::from);
            self.listing.counters.push(self.scope.claim(&name));
        }
        match depth {
            Model::LENGTH => self.listing.length_plus(0),
            _ => Code::atom(&self.listing.counters[depth - 1]),
        }
    }

    fn checked(&mut self, position: &Value, extent: &Code) -> Code {
        self.listing.checks_positions = true;
        self.dialect.checked(&self.speller.as_number(position), extent)
    }

    fn atom(&mut self, atom: &Atom<ValueId>) -> Code {
        match atom {
            Atom::Loop(var) => self.counter(var.id),
            Atom::Div(index, by) | Atom::Mod(index, by) => {
                self.dialect.divide_index(&self.index(index), *by, matches!(atom, Atom::Mod(..)))
            }
            Atom::Clamp(index, extent) => Code::call("clamp", &[&self.index(index), &(extent - 1)]),
            Atom::Reflect(index, extent) => {
                Code::call("reflect", &[&self.index(index), &(extent - 1)])
            }
            Atom::Data(value, extent) => {
                self.checked(&self.value(*value).clone(), &Code::atom(extent))
            }
        }
    }

    /// The same index, for loop variables that start at the origin.
    fn rebased(&self, index: &Index) -> Index {
        let counted = |(factor, atom): &(isize, Atom<ValueId>)| match atom {
            Atom::Loop(var) if var.id != Model::LENGTH => *factor,
            _ => 0,
        };
        index.clone() + -self.origin() * index.terms.iter().map(counted).sum::<isize>()
    }

    pub(super) fn index(&mut self, index: &Index) -> Code {
        self.sum(&self.rebased(index))
    }

    fn sum(&mut self, index: &Index) -> Code {
        self.reach = self.reach.max(reach(index));
        let mut terms = Vec::new();
        for (factor, atom) in &index.terms {
            let (size, atom) = (factor.unsigned_abs(), self.atom(atom));
            terms.push((
                *factor < 0,
                if size == 1 { atom } else { Code::atom(size).infix("*", &atom) },
            ));
        }
        if index.constant != 0 {
            terms.push((index.constant < 0, Code::atom(index.constant.unsigned_abs())));
        }
        // `6 - i` reads better than `-i + 6`.
        let first = terms.iter().position(|(is_negative, _)| !is_negative);
        let first = match first {
            Some(position) => terms.remove(position).1,
            None if terms.is_empty() => Code::atom(0),
            None => terms.remove(0).1.negated(),
        };
        let signed =
            terms.iter().map(|(is_negative, term)| (if *is_negative { "-" } else { "+" }, term));
        signed.fold(first, |sum, (sign, term)| sum.infix(sign, term))
    }

    /// `index < 0`, with no minus signs that can be avoided.
    pub(super) fn is_negative(&mut self, index: &Index) -> Code {
        let index = self.rebased(index);
        let (rising, falling) = index.terms.iter().cloned().partition(|(factor, _)| *factor > 0);
        let [rising, falling] = [rising, falling].map(|terms| Index { constant: 0, terms });
        if rising.terms.is_empty() {
            self.sum(&(falling * -1)).infix(">", &Code::atom(index.constant))
        } else {
            self.sum(&rising).infix("<", &self.sum(&((falling + index.constant) * -1)))
        }
    }

    pub(super) fn position(&mut self, index: &Index) -> Value {
        let span = Span::new(index.range().0, index.range().1);
        let bits = if self.syntax.arrays == Arrays::Flat { 32 } else { 64 };
        Value::new(self.index(index), Number::wrapped(Type::Int { signed: true, bits }, span))
    }

    pub(super) fn subscripts(&mut self, place: &Place) -> Vec<Code> {
        let buffer = &self.listing.buffers[place.array][place.part];
        let (array, is_interleaved, mut index) =
            (buffer.array, buffer.is_interleaved, place.index.clone());
        // A computed position may be inside the longest array, and yet outside this job's.
        let checked = array.beyond_length.filter(|_| is_computed(&index[0])).map(|beyond| {
            let position = self.position(&std::mem::take(&mut index[0]));
            self.checked(&position, &self.listing.length_plus(beyond))
        });
        if self.syntax.arrays != Arrays::Flat {
            let origin = self.origin();
            let mut codes: Vec<_> =
                index.into_iter().map(|at| self.index(&(at + origin))).collect();
            if let Some(first) = checked {
                codes[0] = first.shifted(origin);
            }
            return codes;
        }
        let (parts, part) = if is_interleaved { (array.parts.len(), place.part) } else { (1, 0) };
        let strides: Vec<_> =
            row_major(&array.dims).iter().map(|stride| stride * parts as isize).collect();
        self.reach = self.reach.max((array.size() * parts) as u128);
        let rest = offset(&index, &strides) + part as isize;
        vec![match checked {
            Some(first) if strides[0] == 1 => first,
            Some(first) => Code::atom(strides[0]).infix("*", &first).infix("+", &self.index(&rest)),
            None => self.index(&rest),
        }]
    }
}
