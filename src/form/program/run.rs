//! The reference interpreter: one element at a time, with nothing rearranged.

use std::{format, vec::Vec};

use super::{
    Atom, Index, Input, Loop, Program, RunError, Source, Stage, Term, TermKind,
    check::check,
    lines::transformed,
    value::{Value, apply},
};
use crate::element::{Element, Part, Scalar};

impl Program {
    /// Computes the result from the elements of each of [`inputs`](Self::inputs), all row-major.
    ///
    /// This is a slow reference for other back ends. Integers and fixed-point numbers wrap, every
    /// float operation rounds to its term's format, reductions run in written order whatever their
    /// [`Order`](crate::element::Order) allows, and an FFT is its defining sum, taken in `f64`.
    ///
    /// # Errors
    /// If the program holds a closure, a named operation of the user's or an opaque type, even
    /// where no element reaches it; if the inputs do not match; or if an index leaves its array, an
    /// exact number is divided by zero, or the program is malformed.
    pub fn run(&self, inputs: &[Vec<Scalar>]) -> Result<Vec<Scalar>, RunError> {
        check(self)?;
        if inputs.len() != self.inputs.len() {
            return Err(RunError::InputCount { expected: self.inputs.len(), found: inputs.len() });
        }
        let inputs = self.inputs.iter().zip(inputs).map(|(input, data)| Table::read(input, data));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let mut machine = Machine { inputs, stages: Vec::new(), loops: Vec::new() };
        for stage in &self.stages {
            let table = machine.stage(stage)?;
            machine.stages.push(table);
        }
        let result = machine.stages.pop().ok_or_else(|| malformed("it has no stages"))?;
        result.values.into_iter().map(Value::to_scalar).collect()
    }
}

fn malformed(reason: &str) -> RunError {
    RunError::Malformed(reason.into())
}

fn size(dims: &[usize]) -> Option<usize> {
    let product = dims.iter().try_fold(1usize, |size, &extent| size.checked_mul(extent));
    if dims.contains(&0) { Some(0) } else { product }
}

/// An array in row-major order.
struct Table<'a> {
    name: &'a str,
    dims: Vec<usize>,
    values: Vec<Value>,
}

impl<'a> Table<'a> {
    fn read(input: &'a Input, data: &[Scalar]) -> Result<Self, RunError> {
        let (name, dims, expected) = (input.name.as_str(), input.dims.clone(), input.element);
        if size(&dims) != Some(data.len()) {
            return Err(RunError::InputLength { name: name.into(), dims, found: data.len() });
        }
        let values = data.iter().enumerate().map(|(position, &found)| {
            let wrong = || RunError::InputValue { name: name.into(), position, expected, found };
            Value::new(found, expected).ok_or_else(wrong)
        });
        Ok(Self { name, dims, values: values.collect::<Result<_, _>>()? })
    }

    /// A table with room for its elements, holding `false` in each.
    fn blank(name: &'a str, dims: Vec<usize>) -> Result<Self, RunError> {
        let mut values = Vec::new();
        let size = size(&dims).filter(|&size| values.try_reserve_exact(size).is_ok());
        values.resize(size.ok_or_else(|| RunError::TooLarge(name.into()))?, Value::Bool(false));
        Ok(Self { name, dims, values })
    }

    fn get(&self, index: Vec<isize>) -> Result<Value, RunError> {
        let axes = || index.iter().zip(&self.dims);
        let inside = axes().all(|(&at, &extent)| usize::try_from(at).is_ok_and(|at| at < extent));
        if !inside || index.len() != self.dims.len() {
            let (name, dims) = (self.name.into(), self.dims.clone());
            return Err(RunError::OutOfBounds { name, index, dims });
        }
        Ok(self.values[axes().fold(0, |offset, (&at, extent)| offset * extent + at as usize)])
    }
}

struct Machine<'a> {
    inputs: Vec<Table<'a>>,
    stages: Vec<Table<'a>>,
    /// The id and the index of each enclosing loop.
    loops: Vec<(usize, usize)>,
}

type Visit<'v, M> = &'v mut dyn FnMut(&mut M) -> Result<(), RunError>;

impl<'a> Machine<'a> {
    /// Calls `visit` at each point of `loops`, in row-major order.
    fn each(&mut self, loops: &[Loop], visit: Visit<'_, Self>) -> Result<(), RunError> {
        let Some((outer, inner)) = loops.split_first() else { return visit(self) };
        if inner.iter().all(|this| this.extent > 0) {
            for step in 0..outer.extent {
                self.loops.push((outer.id, step));
                self.each(inner, visit)?;
                self.loops.pop();
            }
        }
        Ok(())
    }

    fn stage(&mut self, stage: &'a Stage) -> Result<Table<'a>, RunError> {
        let name = stage.name.as_str();
        let dims = stage.checked_dims().ok_or_else(|| {
            RunError::Malformed(format!("`{name}` has no axis for its transform"))
        })?;
        let mut table = Table::blank(name, stage.loops.iter().map(|this| this.extent).collect())?;
        let mut filled = 0;
        self.each(&stage.loops, &mut |machine| {
            table.values[filled] = machine.term(&stage.value)?;
            filled += 1;
            Ok(())
        })?;
        if let Some((axis, transform)) = stage.transform {
            let operand = core::mem::replace(&mut table, Table::blank(name, dims)?);
            let (len, result_len) = (operand.dims[axis], table.dims[axis]);
            let stride = size(&table.dims[axis + 1..]).unwrap_or(0);
            for line in 0..table.values.len().checked_div(result_len).unwrap_or(0) {
                let place = |len, at| (line / stride * len + at) * stride + line % stride;
                let values = (0..len).map(|at| operand.values[place(len, at)]).collect();
                let input = |number: usize| Some(&self.inputs.get(number)?.values[..]);
                for (at, value) in (0..).zip(transformed(transform, values, stage.element, input)?)
                {
                    table.values[place(result_len, at)] = value;
                }
            }
        }
        table.values.first().map(|value| value.of_type(stage.element)).transpose()?;
        Ok(table)
    }

    fn term(&mut self, term: &Term) -> Result<Value, RunError> {
        let value = match &term.kind {
            TermKind::Load { source, index } => {
                let index =
                    index.iter().map(|index| self.index(index)).collect::<Result<_, _>>()?;
                let table = match *source {
                    Source::Input(number) => self.inputs.get(number),
                    Source::Stage(number) => self.stages.get(number),
                };
                let missing =
                    || RunError::Malformed(format!("{source:?} is read before it exists"));
                table.ok_or_else(missing)?.get(index)?
            }
            TermKind::Constant(value) => Value::constant(*value, term.element)?,
            TermKind::Index(index) => Value::position(self.index(index)? as usize)?,
            TermKind::Apply { op, operands } => {
                let operands: Result<Vec<_>, _> =
                    operands.iter().map(|operand| self.term(operand)).collect();
                apply(*op, &operands?, term.element)?
            }
            TermKind::Select { index, bound, below, above } => {
                let arm = if self.index(index)? < *bound { below } else { above };
                self.term(arm)?
            }
            TermKind::Reduce { op, identity, loops, term: each, .. } => {
                let mut total = Value::constant(*identity, term.element)?;
                self.each(loops, &mut |machine| {
                    total = apply(*op, &[total, machine.term(each)?], term.element)?;
                    Ok(())
                })?;
                total
            }
        };
        value.of_type(term.element)
    }

    /// Sums wrap, as they do when an index is built.
    fn index(&mut self, index: &Index) -> Result<isize, RunError> {
        index.terms.iter().try_fold(index.constant, |sum, (factor, atom)| {
            Ok(sum.wrapping_add(factor.wrapping_mul(self.atom(atom)? as isize)))
        })
    }

    fn atom(&mut self, atom: &Atom) -> Result<i128, RunError> {
        let mut operands = |index, extent: &usize| match extent {
            0 => Err(malformed("an index is divided by 0 or kept inside an empty axis")),
            _ => Ok((self.index(index)? as i128, *extent as i128)),
        };
        match atom {
            Atom::Div(index, by) => operands(index, by).map(|(at, by)| at.div_euclid(by)),
            Atom::Mod(index, by) => operands(index, by).map(|(at, by)| at.rem_euclid(by)),
            Atom::Clamp(index, extent) => operands(index, extent).map(|(at, n)| at.clamp(0, n - 1)),
            Atom::Reflect(index, extent) => operands(index, extent).map(|(at, extent)| {
                let period = (2 * extent - 2).max(1);
                at.rem_euclid(period).min((-at).rem_euclid(period))
            }),
            Atom::Loop(this) => match self.loops.iter().rfind(|(id, _)| *id == this.id) {
                Some(&(_, step)) => Ok(step as i128),
                None => {
                    Err(RunError::Malformed(format!("loop {} is used outside itself", this.id)))
                }
            },
            Atom::Data(term, extent) => match self.term(term)?.of_type(usize::TYPE)?.to_scalar()? {
                Scalar::Real(Part::Int(at)) if at < *extent as i128 => Ok(at),
                Scalar::Real(Part::Int(at)) => {
                    Err(RunError::Position { position: at as usize, extent: *extent })
                }
                _ => Err(malformed("a computed index is not an integer")),
            },
        }
    }
}
