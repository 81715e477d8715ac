//! Pipelined circuits for the operations that take more than a few gates.

mod add;
mod compare;
mod convert;
mod divide;
mod float;
mod multiply;
mod parts;
mod root;
mod whole;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::{
    model::{Primitive, Rounding, Subnormals, Type},
    netlist::{Builder, Driver, Module, Signal},
};
use float::Float;

/// Each unit is generated once, and its latency is read off its netlist.
static GENERATED: LazyLock<Mutex<FxHashMap<Operation, Unit>>> = LazyLock::new(Mutex::default);

#[derive(Clone)]
struct Unit {
    module: Arc<Module>,
    latency: u32,
}

/// What a unit computes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// The operation.
    pub primitive: Primitive,
    /// The operands' types.
    pub operands: Vec<Type>,
    /// The result's type.
    pub result: Type,
    /// What it does with subnormal floats.
    pub subnormals: Subnormals,
}

impl Operation {
    /// Whether there is a unit for it: an integer quotient or remainder, or anything but a
    /// selection or a change of sign that takes or gives a float.
    pub fn has_unit(&self) -> bool {
        match self.primitive {
            Primitive::Select | Primitive::Neg | Primitive::CopySign => false,
            Primitive::Div | Primitive::Rem => true,
            _ => self.result.is_float() || self.operands[0].is_float(),
        }
    }

    /// The cycles from operands to result: 0 for a comparison, which has no registers.
    pub fn latency(&self) -> u32 {
        self.unit().latency
    }

    /// The unit, with inputs `a` and perhaps `b`, and the output `y`. It takes operands on every
    /// cycle, never stalls and needs no reset. Unless its latency is 0, `y` is a register.
    pub fn module(&self) -> Arc<Module> {
        self.unit().module
    }

    fn unit(&self) -> Unit {
        let mut generated = GENERATED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(unit) = generated.get(self) {
            return unit.clone();
        }
        let (name, summary) = self.name_and_summary();
        let m = Builder::new(&name, &summary);
        let input = |(name, of): (&str, &Type)| m.input(name, of.bits()).with_sign(of.is_signed());
        let operands: Vec<_> = ["a", "b"].into_iter().zip(&self.operands).map(input).collect();
        m.output("y", self.circuit(operands[0], operands[operands.len() - 1]));
        let mut module = m.finish();
        let latency = registers_on_every_path(&module);
        if latency > 0 {
            Arc::make_mut(&mut module).summary += &format!("\nLatency {latency}, fully pipelined.");
        }
        generated.entry(self.clone()).or_insert(Unit { module, latency }).clone()
    }

    fn circuit<'m>(&self, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
        let [from, to] = [self.operands[0], self.result].map(|of| Float::of(of, self.subnormals));
        match (self.primitive, from, to) {
            (Primitive::Add, Some(float), _) => add::sum(float, a, b),
            (Primitive::Sub, Some(float), _) => {
                add::sum(float, a, b.builder().join([float.magnitude(b), !b.top()]))
            }
            (Primitive::Mul, Some(float), _) => multiply::product(float, a, b),
            (Primitive::Div, Some(float), _) => divide::float_quotient(float, a, b),
            (Primitive::Div, None, _) => divide::quotient(a, b, self.result.bits()),
            (Primitive::Rem, None, _) => divide::remainder(a, b, self.result.bits()),
            (Primitive::Sqrt, Some(float), _) => root::square_root(float, a),
            (Primitive::Equal, Some(float), _) => compare::equal(float, a, b),
            (Primitive::Less, Some(float), _) => compare::less(float, a, b),
            (Primitive::LessOrEqual, Some(float), _) => compare::less_or_equal(float, a, b),
            (Primitive::Whole(rounding), Some(float), _) => whole::whole(float, rounding, a),
            (Primitive::Convert, Some(from), Some(to)) => convert::between_floats(from, to, a),
            (Primitive::Convert, Some(from), None) => convert::to_integer(from, self.result, a),
            (Primitive::Convert, None, Some(to)) => convert::from_integer(to, a),
            _ => panic!("there is no unit for {self:?}"),
        }
    }

    fn name_and_summary(&self) -> (String, String) {
        let (from, to) = (self.operands[0], self.result);
        let (verb, formula) = match self.primitive {
            Primitive::Add => ("add", "a + b"),
            Primitive::Sub => ("sub", "a - b"),
            Primitive::Mul => ("mul", "a * b"),
            Primitive::Div => ("div", "a / b"),
            Primitive::Rem => ("rem", "a % b"),
            Primitive::Sqrt => ("sqrt", "sqrt(a)"),
            Primitive::Equal => ("equal", "a == b"),
            Primitive::Less => ("less", "a < b"),
            Primitive::LessOrEqual => ("less_or_equal", "a <= b"),
            Primitive::Whole(Rounding::Down) => ("floor", "floor(a)"),
            Primitive::Whole(Rounding::Up) => ("ceil", "ceil(a)"),
            Primitive::Whole(Rounding::Nearest) => ("round", "rint(a)"),
            _ => ("to", "a"),
        };
        let name = match self.operands[..] {
            _ if self.primitive == Primitive::Convert => format!("{from}_to_{to}"),
            [_, by] if !from.is_float() && [by, to] != [from; 2] => {
                format!("{from}_{verb}_{by}_to_{to}")
            }
            _ => format!("{from}_{verb}"),
        };
        let types: Vec<_> = self.operands.iter().map(Type::to_string).collect();
        let summary = format!("y = {formula}, from {} to {to}.", types.join(" and "));
        if from.is_float() && to.is_float() && self.subnormals == Subnormals::Flush {
            (name + "_ftz", summary + " Subnormal operands and results are flushed to zero.")
        } else {
            (name, summary)
        }
    }
}

/// The number of registers between the inputs and the output, which is the last port.
fn registers_on_every_path(module: &Module) -> u32 {
    // A constant belongs to no stage.
    let mut stages: Vec<Option<u32>> = Vec::new();
    for net in &module.nets {
        let mut read = net.driver.operands().into_iter().filter_map(|operand| stages[operand]);
        let stage = read.next();
        assert!(read.all(|other| Some(other) == stage), "{} mixes stages: {net:?}", module.name);
        stages.push(match net.driver {
            Driver::Outside => Some(0),
            Driver::Register { .. } => stage.map(|stage| stage + 1),
            _ => stage,
        });
    }
    module.ports.last().and_then(|output| stages[output.net]).unwrap_or(0)
}
