//! Pipelined circuits for the operations that take more than a few gates.

use std::sync::Arc;

use crate::{
    model::{Primitive, Subnormals, Type},
    netlist::Module,
};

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
        todo!()
    }

    /// The unit, with inputs `a` and perhaps `b`, and the output `y`. It takes operands on every
    /// cycle, never stalls and needs no reset. Unless its latency is 0, `y` is a register.
    pub fn module(&self) -> Arc<Module> {
        todo!()
    }
}
