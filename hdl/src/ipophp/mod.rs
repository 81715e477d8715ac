//! One circuit for inner, outer, Hadamard and Kronecker products and for reductions.
//!
//! All five are one loop nest, `c[results] = total over terms of pair(a[..], b[..])`, with affine
//! indices. Its starts, stops, strides and two operators are registers, whose values
//! [`Engine::job`] derives from an expression.
//!
//! ```
//! use psiray::prelude::*;
//! use psiray_hdl::{Design, ipophp::Ipophp};
//!
//! let engine = Ipophp::new::<i32>("products").lanes(2).memory(64).build()?;
//! let (a, b) = (array![[1, 2], [3, 4]], array![[0, 1], [1, 0]]);
//! let design = Design::new("kron").input("a", &a).input("b", &b).output("c", a.t().kron(&b));
//! let job = engine.job(&design)?;
//! assert_eq!(job.expected().to_vec::<i32>()?[..4], [0, 1, 0, 3]);
//! assert!(job.settings().contains(&("stop3".into(), 2)));
//! # Ok::<(), psiray_hdl::Error>(())
//! ```

mod circuit;
mod engine;
mod expected;
mod files;
mod job;
mod lane;
mod nest;
mod sequence;
mod settings;

pub use engine::Engine;
pub use job::Job;
use psiray::element::{Element, ElementType, Format};

use crate::{
    Error, Result,
    model::{Primitive, Subnormals, Type, parts_of},
    names::plain,
    units::Operation,
};

/// What a specialised circuit computes, from whole row-major arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Sums of products over one shared axis.
    Inner,
    /// Every product of an element of each.
    Outer,
    /// Products of elements at the same position.
    Hadamard,
    /// The Kronecker product of matrices.
    Kronecker,
    /// Sums along one axis, or of everything.
    Reduction,
}

impl Kind {
    /// All five.
    pub const ALL: [Self; 5] =
        [Self::Inner, Self::Outer, Self::Hadamard, Self::Kronecker, Self::Reduction];
}

/// What is fixed when the circuit is generated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Ipophp {
    name: String,
    element: ElementType,
    subnormals: Subnormals,
    lanes: usize,
    memory: usize,
    results: Option<usize>,
    only: Option<Kind>,
}

impl Ipophp {
    const MOST_LANES: usize = 64;
    const MEMORIES: [usize; 2] = [16, 1 << 16];

    /// Four lanes and memories of 4,096 elements of `T`: an integer of up to 64 bits, `f32` or `f64`.
    pub fn new<T: Element>(name: &str) -> Self {
        Self {
            name: plain(name),
            element: T::TYPE,
            subnormals: Subnormals::Keep,
            lanes: 4,
            memory: 4096,
            results: None,
            only: None,
        }
    }

    /// Sets the number of multipliers, a power of two up to 64.
    pub fn lanes(self, lanes: usize) -> Self {
        Self { lanes, ..self }
    }

    /// Sets the elements that each memory holds, a power of two from 16 to 65,536.
    pub fn memory(self, elements: usize) -> Self {
        Self { memory: elements, ..self }
    }

    /// Gives the result's memory a size of its own, in the same range.
    pub fn results(self, elements: usize) -> Self {
        Self { results: Some(elements), ..self }
    }

    /// Makes float arithmetic treat subnormal numbers as zero, which takes less logic.
    pub fn flush_to_zero(self) -> Self {
        Self { subnormals: Subnormals::Flush, ..self }
    }

    /// Leaves out every loop, register and unit that `kind` does not need.
    pub fn only(self, kind: Kind) -> Self {
        Self { only: Some(kind), ..self }
    }

    /// Generates the circuit.
    ///
    /// # Errors
    /// If the element type, the lanes or a memory's size is not one of those allowed.
    pub fn build(&self) -> Result<Engine> {
        use Format::Int;
        if !matches!(
            self.element,
            ElementType::Real(Int { bits: ..=64, .. } | Format::F32 | Format::F64)
        ) {
            let what = format!("`{}` for elements of {}", self.name, self.element);
            return Err(Error::unsupported(
                what,
                "use `f32`, `f64` or an integer of up to 64 bits",
            ));
        }
        let check = |what: &str, value: usize, least: usize, most: usize| {
            if value.is_power_of_two() && (least..=most).contains(&value) {
                return Ok(());
            }
            let rule = format!("must be a power of two from {least} to {most}");
            Err(Error::Invalid(format!("{what} {rule}, not {value}")))
        };
        let [least, most] = Self::MEMORIES;
        check("the number of lanes", self.lanes, 1, Self::MOST_LANES)?;
        check("an operand's memory", self.memory, least, most)?;
        check("the result's memory", self.result_memory(), least.max(2 * self.lanes), most)?;
        Ok(Engine { top: circuit::top(self), plan: self.clone() })
    }

    fn result_memory(&self) -> usize {
        self.results.unwrap_or(self.memory)
    }

    fn operand_type(&self) -> Type {
        parts_of(self.element)[0]
    }

    /// The elements of the result's memory. As on the CPU, narrow integers are summed in 64 bits.
    fn result_element(&self) -> ElementType {
        match self.element {
            ElementType::Real(Format::Int { signed, bits: ..=16 }) => {
                ElementType::Real(Format::Int { signed, bits: 64 })
            }
            element => element,
        }
    }

    fn result_type(&self) -> Type {
        parts_of(self.result_element())[0]
    }

    fn operands(&self) -> usize {
        if self.only == Some(Kind::Reduction) { 1 } else { 2 }
    }

    /// The loops whose points are dealt out to the lanes.
    fn spread_loops(&self) -> usize {
        match self.only {
            Some(Kind::Hadamard) => 1,
            Some(Kind::Inner | Kind::Outer | Kind::Reduction) => 2,
            Some(Kind::Kronecker) | None => 4,
        }
    }

    /// The loops that all lanes step through together.
    fn serial_loops(&self) -> usize {
        if self.has_totals() { 2 } else { 0 }
    }

    fn has_totals(&self) -> bool {
        matches!(self.only, None | Some(Kind::Inner | Kind::Reduction))
    }

    /// The float unit for an operation. Integers need none.
    fn unit(&self, primitive: Primitive) -> Option<Operation> {
        let kind = self.operand_type();
        let result = if primitive == Primitive::Less { Type::BOOL } else { kind };
        let (operands, subnormals) = (vec![kind; 2], self.subnormals);
        kind.is_float().then_some(Operation { primitive, operands, result, subnormals })
    }

    fn multiplier_latency(&self) -> u32 {
        self.unit(Primitive::Mul).map_or(2, |unit| unit.latency())
    }

    fn adder_latency(&self) -> u32 {
        self.unit(Primitive::Add).map_or(0, |unit| unit.latency())
    }

    /// The totals that a lane works on in turn, so that the adder never waits for one. A round
    /// gives each of them a term.
    fn slots(&self) -> u32 {
        if self.has_totals() { (self.adder_latency() + 2).next_power_of_two() } else { 1 }
    }

    /// The rounds that fold all lanes' slots into one total: first the lanes, then the slots.
    fn folds(&self) -> u32 {
        self.lanes.ilog2() + self.slots().ilog2()
    }
}
