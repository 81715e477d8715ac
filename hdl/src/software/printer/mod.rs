//! The loop printer that every language shares.

mod indices;

use super::{
    code::{Binding, Code, Value},
    dialect::{Arrays, Dialect, Syntax},
    listing::Listing,
    plan::{Formula, Index, Plan, Statement, Usage, ValueId, interior, steps_where},
    span::Number,
    speller::Speller,
};
use crate::{
    Error, Result,
    model::Model,
    names::Scope,
    text::{indented, paragraphs},
};

/// A longer expression gets a name even if it is used once.
const LONGEST_INLINE: usize = 60;

/// Which steps of the loop around it a block is printed for.
#[derive(Clone, Copy, PartialEq)]
enum Region {
    Any,
    /// Those at which a fold may meet its padding.
    Edge,
    /// Those at which the loop of this depth takes no fold to its padding.
    Interior(usize),
}

struct Printer<'a, 'm> {
    dialect: &'a dyn Dialect,
    speller: Speller<'a>,
    syntax: &'static Syntax,
    usages: &'a [Usage],
    values: Vec<Option<Value>>,
    scope: Scope,
    listing: Listing<'m>,
    /// How many values have been given numbered names.
    numbered: usize,
    /// A bound on all index arithmetic.
    reach: u128,
}

/// The words that a dialect or its helper functions have taken.
pub(super) fn scope(dialect: &dyn Dialect) -> Scope {
    dialect.library().names().fold(dialect.scope(), Scope::and)
}

/// The files of `model` in a dialect, as extensions and texts.
pub(super) fn print(model: &Model, dialect: &dyn Dialect) -> Result<Vec<(&'static str, String)>> {
    let (syntax, mut scope) = (dialect.syntax(), scope(dialect));
    let plan = Plan::new(model, syntax.arrays);
    let mut printer = Printer {
        dialect,
        speller: Speller { dialect, subnormals: model.subnormals },
        syntax,
        usages: &plan.values,
        values: vec![None; plan.values.len()],
        listing: Listing::new(model, syntax.arrays, &mut scope),
        scope,
        numbered: 0,
        reach: 0,
    };
    let stages: Vec<_> =
        plan.stages.iter().map(|stage| printer.block(stage, Region::Any)).collect();
    if syntax.arrays == Arrays::Flat && printer.reach > i32::MAX as u128 {
        let what =
            format!("`{}` in {}, whose indices have 32 bits", model.signature.name, syntax.name);
        return Err(Error::unsupported(what, "split its arrays and loops into smaller ones"));
    }
    printer.listing.body = paragraphs(stages);
    dialect.files(&printer.listing)
}

impl Printer<'_, '_> {
    fn value(&self, id: ValueId) -> &Value {
        self.values[id].as_ref().expect("a value is computed before it is used")
    }

    fn formula(&mut self, formula: &Formula, number: Number) -> Value {
        match formula {
            Formula::Constant(bits) => self.speller.literal(number.kind, *bits),
            Formula::Load(place) => {
                let subscripts = self.subscripts(place);
                let buffer = &mut self.listing.buffers[place.array][place.part];
                buffer.is_read = true;
                Value { number, ..self.dialect.load(buffer, &subscripts) }
            }
            Formula::Position(index) => self.speller.fitted(&self.position(index), number.kind),
            Formula::Apply(primitive, operands, exact) => {
                let operands: Vec<_> = operands.iter().map(|&id| self.value(id).clone()).collect();
                self.speller.apply(*primitive, &operands, number, *exact)
            }
        }
    }

    fn statement(&self, text: String) -> String {
        text + self.syntax.terminator
    }

    /// Makes `id` a variable, which is numbered unless a name is given.
    fn declare(
        &mut self,
        id: ValueId,
        name: Option<&str>,
        value: Option<&Value>,
    ) -> Option<String> {
        self.numbered += usize::from(name.is_none());
        let claimed = self.scope.claim(name.unwrap_or(&format!("v{}", self.numbered)));
        let variable = self.dialect.variable(&claimed, self.usages[id].number);
        let value = value.map(|value| self.speller.fitted(value, variable.kind()));
        let text =
            self.dialect.declare(&variable, value.as_ref(), name.is_none() && value.is_some());
        self.listing.variables.push(variable.clone());
        self.values[id] = Some(variable);
        text.map(|text| self.statement(text))
    }

    /// Keeps `value` to be written where it is used, or else gives it a name.
    fn keep(&mut self, id: ValueId, value: Value, is_trivial: bool) -> Option<String> {
        let is_short = value.code.text.len() <= LONGEST_INLINE;
        if is_trivial || (self.usages[id].uses == 1 && is_short) {
            self.values[id] = Some(value);
            return None;
        }
        self.declare(id, None, Some(&value))
    }

    fn assign(&self, variable: ValueId, value: ValueId) -> String {
        let variable = self.value(variable);
        let value = self.speller.fitted(self.value(value), variable.kind());
        // Only a fold's last operation reads its total, so all that follows is one operand.
        let added = value.code.text.strip_prefix(&format!("{variable} + "));
        self.statement(match added.filter(|_| value.code.binding == Binding::Sum) {
            Some(term) if self.syntax.adds_in_place => format!("{variable} += {term}"),
            _ => self.dialect.assign(variable, &value),
        })
    }

    fn block(&mut self, statements: &[Statement], region: Region) -> Vec<String> {
        let mut lines = Vec::new();
        for (position, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Compute(id, formula) => {
                    let value = self.formula(formula, self.usages[*id].number);
                    let is_taken = |next: &Statement| match next {
                        Statement::Update { value, .. } | Statement::Store(_, value) => value == id,
                        _ => false,
                    };
                    let is_last = self.usages[*id].uses == 1
                        && statements[position..].iter().take(2).any(is_taken);
                    lines.extend(self.keep(*id, value, is_last || formula.is_trivial()));
                }
                Statement::Start { total, name, value } => {
                    lines.extend(self.declare(
                        *total,
                        Some(name),
                        Some(&self.value(*value).clone()),
                    ));
                }
                Statement::Update { total, value } => lines.push(self.assign(*total, *value)),
                Statement::Store(place, value) => {
                    let subscripts = self.subscripts(place);
                    let buffer = &self.listing.buffers[place.array][place.part];
                    let value = self.speller.fitted(self.value(*value), buffer.kind);
                    lines.push(self.statement(self.dialect.store(buffer, &subscripts, &value)));
                }
                Statement::Loop { depth, extent, end, body } => {
                    lines.extend(self.loops(*depth, *extent, end.as_ref(), body))
                }
                Statement::Either { conditions, bodies } => {
                    lines.extend(self.versions(conditions, bodies, region))
                }
                Statement::Branch { result, index, arms } => {
                    lines.extend(self.branch(*result, index, arms))
                }
            }
        }
        lines
    }

    /// One loop, or three if a part of its steps meets no padding.
    fn loops(
        &mut self,
        depth: usize,
        extent: usize,
        end: Option<&Index>,
        body: &[Statement],
    ) -> Vec<String> {
        let pieces = match interior(depth, extent, body).filter(|_| end.is_none()) {
            Some(inside) => vec![
                (0..inside.start, Region::Edge),
                (inside.clone(), Region::Interior(depth)),
                (inside.end..extent, Region::Edge),
            ],
            None => vec![(0..extent, Region::Any)],
        };
        let mut lines = Vec::new();
        for (steps, region) in pieces.into_iter().filter(|(steps, _)| !steps.is_empty()) {
            let (stop, counter) = (self.stop(steps.end, end), self.counter(depth));
            lines.push(self.dialect.open_loop(&counter.text, steps.start, &stop));
            lines.extend(indented(self.block(body, region)));
            lines.extend(self.syntax.close.map(String::from));
        }
        lines
    }

    fn stop(&mut self, extent: usize, end: Option<&Index>) -> Code {
        let most = self.index(&(extent as isize).into());
        match end {
            Some(end) if end.range().1 <= extent as isize => self.index(end),
            Some(end) => Code::call("min", &[&most, &self.index(end)]),
            None => most,
        }
    }

    fn branch(
        &mut self,
        result: ValueId,
        index: &Index,
        arms: &[(Vec<Statement>, ValueId); 2],
    ) -> Vec<String> {
        let (condition, number) = (self.is_negative(index), self.usages[result].number);
        let mut bodies = arms.each_ref().map(|(body, _)| self.block(body, Region::Any));
        if self.syntax.chooses_lazily && bodies.iter().all(Vec::is_empty) {
            let [below, above] =
                arms.each_ref().map(|(_, arm)| self.speller.fitted(self.value(*arm), number.kind));
            let value = self.dialect.choose(&condition, &below, &above, number);
            return self.keep(result, value, false).into_iter().collect();
        }
        let mut lines = Vec::from_iter(self.declare(result, None, None));
        for (body, (_, value)) in bodies.iter_mut().zip(arms) {
            body.push(self.assign(result, *value));
        }
        lines.extend(self.either(&condition, bodies));
        lines
    }

    /// A fold's loops with and without tests for padding, or those that the region needs.
    fn versions(
        &mut self,
        conditions: &[Index],
        bodies: &[Vec<Statement>; 2],
        region: Region,
    ) -> Vec<String> {
        let is_open = |condition: &&Index| match region {
            Region::Interior(depth) => steps_where(condition, depth).is_none(),
            _ => true,
        };
        let tests: Vec<_> =
            conditions.iter().filter(is_open).map(|index| self.is_negative(index).text).collect();
        if region == Region::Edge || tests.is_empty() {
            return self.block(&bodies[usize::from(region == Region::Edge)], Region::Any);
        }
        let all = Code::new(Binding::Logic, tests.join(&format!(" {} ", self.syntax.and)));
        let bodies = bodies.each_ref().map(|body| self.block(body, Region::Any));
        self.either(&all, bodies)
    }

    fn either(&self, condition: &Code, [yes, no]: [Vec<String>; 2]) -> Vec<String> {
        let Syntax { open_if, otherwise, close, .. } = *self.syntax;
        let (open, close) = (open_if.replace("{}", &condition.text), close.map(String::from));
        [vec![open], indented(yes), vec![otherwise.into()], indented(no), Vec::from_iter(close)]
            .concat()
    }
}
