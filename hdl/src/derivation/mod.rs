//! An expression's way from its shape, through two normal forms, to loops over flat arrays.

mod dnf;
mod equality;
mod nest;
mod onf;
mod terms;

use std::fmt;

pub use equality::Equality;
pub use onf::Onf;
use psiray::form::program::{Index, Loop, Program};

use crate::model::offsets::row_major;

/// The order of an array's elements in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// The last axis varies fastest, as in C and NumPy.
    #[default]
    RowMajor,
    /// The first axis varies fastest, as in Fortran and MATLAB.
    ColumnMajor,
}

/// The steps from an expression to a generic program. It prints them all.
///
/// ```
/// use psiray::prelude::*;
/// use psiray_hdl::derivation::Derivation;
///
/// let (a, b) = (array![[1, 2], [3, 4]], array![[5, 6], [7, 8]]);
/// let program = (&a * &b * &b).explain().name("a", &a).name("b", &b).name_result("c");
/// let derivation = Derivation::of(program);
/// assert!(derivation.dnf().to_string().ends_with("c[i, j] = a[i, j] * b[i, j] * b[i, j]"));
/// assert_eq!(derivation.onf().generic_program(), "for i in 0..4:\n    c[i] = a[i] * b[i] * b[i]");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Derivation {
    program: Program,
    layout: Layout,
}

impl Layout {
    fn slowest_first<Axis: Clone>(self, axes: &[Axis]) -> Vec<Axis> {
        match self {
            Self::RowMajor => axes.to_vec(),
            Self::ColumnMajor => axes.iter().rev().cloned().collect(),
        }
    }

    fn strides(self, dims: &[usize]) -> Vec<isize> {
        self.slowest_first(&row_major(&self.slowest_first(dims)))
    }

    /// The offset in an array that has one axis for each loop.
    fn offset(self, loops: &[Loop]) -> Index {
        let loops = self.slowest_first(loops).into_iter();
        loops.fold(Index::default(), |sum, this| sum * this.extent as isize + terms::variable(this))
    }
}

impl Derivation {
    /// The derivation of what [`explain`](psiray::expr::Evaluate::explain) gives, for row-major arrays.
    pub fn of(program: Program) -> Self {
        Self { program, layout: Layout::RowMajor }
    }

    /// The same for arrays in this layout.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// The program that it starts from.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The result's extents.
    pub fn shape(&self) -> Vec<usize> {
        self.program.result().dims()
    }

    /// The denotational normal form: an element of the result from elements of the inputs, by their
    /// coordinates. Only functions of whole lines, such as scans and sorts, keep an array between.
    pub fn dnf(&self) -> Program {
        dnf::normal_form(&self.program, Vec::new())
    }

    /// The operational normal form. An operand that would be costly to repeat keeps its array.
    pub fn onf(&self) -> Onf {
        Onf::new(&self.program, self.layout)
    }

    /// Whether two expressions over the same arrays are equal. Arrays are told apart by where they
    /// are, so both expressions' arrays must have been alive at once. Each view is an array of its own.
    ///
    /// ```
    /// # use {psiray::prelude::*, psiray_hdl::derivation::{Derivation, Equality}};
    /// let a = array![[1, 2], [3, 4]];
    /// let [plain, twice, once] = [a.explain(), a.t().t().explain(), a.t().explain()].map(Derivation::of);
    /// assert_eq!(plain.compare(&twice), Equality::Equal);
    /// assert!(matches!(plain.compare(&once), Equality::Different { .. }));
    /// ```
    pub fn compare(&self, other: &Self) -> Equality {
        equality::equality(&self.program, &other.program)
    }
}

impl fmt::Display for Derivation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (onf, layout) =
            (self.onf(), if self.layout == Layout::RowMajor { "row" } else { "column" });
        write!(f, "Shape\n    {:?}", self.shape())?;
        let steps = [
            ("Denotational normal form".to_owned(), self.dnf().to_string()),
            (format!("Operational normal form, {layout}-major"), onf.to_string()),
            ("Generic program".to_owned(), onf.generic_program()),
        ];
        steps.iter().try_for_each(|(title, text)| {
            write!(f, "\n\n{title}\n    {}", text.replace('\n', "\n    "))
        })
    }
}
