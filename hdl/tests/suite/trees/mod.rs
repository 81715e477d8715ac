//! Seeded random designs, with the results that the CPU library gives for them.
//!
//! psiray's trees are types, so a random one is put together at run time: each operation is lowered
//! and evaluated alone, on the values of its operands, and the programs are inlined into each other.
//! Values come from `eval` for the main reductions and products, else from psiray's interpreter.

mod compose;
mod elements;
mod grow;
mod operations;

use psiray::element::ElementType;
use psiray_hdl::{Data, Design, internals::parts_of};

pub use elements::random_data;

/// A design, and what it must give for its samples.
pub struct Case {
    pub design: Design,
    pub expected: Vec<Data>,
    /// The seed, the arrays and the trees.
    pub description: String,
    /// For each element of each output, how far the order of a float sum may move it.
    slack: Vec<Vec<f64>>,
}

/// Up to three outputs, of any types, over arrays of a few dozen elements.
pub fn random(seed: u64) -> Case {
    random_where(seed, |_| true)
}

/// The same, with every value of a type that `allowed` accepts, such as `ElementType::is_exact`.
pub fn random_where(seed: u64, allowed: fn(ElementType) -> bool) -> Case {
    grow::case(seed, allowed)
}

impl Case {
    /// Whether these outputs are the CPU's: bit for bit, or within the error bound of a float sum.
    /// The error names the first element that is not, and describes the case.
    pub fn agrees(&self, outputs: &[Data]) -> Result<(), String> {
        let fail = |what: String| Err(format!("{what}\n{}", self.description));
        let shapes = |all: &[Data]| -> Vec<_> {
            all.iter().map(|data| (data.element, data.dims.clone(), data.bytes.len())).collect()
        };
        if shapes(outputs) != shapes(&self.expected) {
            return fail(format!("{:?} is not {:?}", shapes(outputs), shapes(&self.expected)));
        }
        for (number, (found, expected)) in outputs.iter().zip(&self.expected).enumerate() {
            let parts = parts_of(expected.element);
            for (word, (a, b)) in found.words().zip(expected.words()).enumerate() {
                let (kind, at) = (parts[0], word / parts.len());
                let slack = self.slack[number][at];
                let is_near = slack > 0.0 && (kind.float(a) - kind.float(b)).abs() <= slack;
                if !kind.same(a, b) && !is_near {
                    let (a, b) = (found.scalars()[at], expected.scalars()[at]);
                    return fail(format!("element {at} of output {number} is {a:?}, not {b:?}"));
                }
            }
        }
        Ok(())
    }
}
