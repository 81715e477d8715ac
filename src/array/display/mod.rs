//! Printing arrays, as NumPy lays them out. Nothing here allocates.

mod float;
mod grid;

use core::fmt::{self, Formatter, Write};

#[cfg(feature = "alloc")]
use super::Array;
use super::{Fixed, Inline, View, ViewMut, for_kinds};
use crate::{
    element::{Element, ElementType, Format, Part, Scalar},
    shape::Shape,
};
use float::{Column, Style};
use grid::Grid;

/// One of the element type's own formatting methods.
type Show<T> = fn(&T, &mut Formatter<'_>) -> fmt::Result;

/// Counts the characters written to it.
struct Width(usize);

impl Write for Width {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.chars().count();
        Ok(())
    }
}

fn spaces(out: &mut dyn Write, count: usize) -> fmt::Result {
    (0..count).try_for_each(|_| out.write_char(' '))
}

fn element<T: Element, S: Shape>(view: View<'_, T, S>, index: &[usize]) -> T {
    let mut full = S::Dims::default();
    full.as_mut().copy_from_slice(index);
    view[full]
}

/// Prints each element as `show` does, aligned to the right.
fn print_text<T: Element, S: Shape>(
    view: View<'_, T, S>,
    grid: Grid<'_>,
    show: Show<T>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    // A precision would cut `true` short.
    let precision = f.precision().filter(|_| T::TYPE != ElementType::Bool);
    let plus = f.sign_plus();
    let write = |index: &[usize], out: &mut dyn Write| {
        let text = fmt::from_fn(|f| show(&element(view, index), f));
        match (precision, plus) {
            (Some(precision), true) => write!(out, "{text:+.precision$}"),
            (Some(precision), false) => write!(out, "{text:.precision$}"),
            (None, true) => write!(out, "{text:+}"),
            (None, false) => write!(out, "{text}"),
        }
    };
    let measure = |index: &[usize]| {
        let mut width = Width(0);
        // An element that fails to print fails again below, where it is reported.
        let _ = write(index, &mut width);
        width.0
    };
    let mut width = f.width().unwrap_or(0);
    grid.visit(&mut |index| width = width.max(measure(index)));
    grid.print(f, width, &|index, out| {
        spaces(out, width.saturating_sub(measure(index)))?;
        write(index, out).map(|()| 0)
    })
}

/// Prints real or complex floats with their points aligned.
fn print_floats(
    grid: Grid<'_>,
    style: Style,
    complex: bool,
    value: &dyn Fn(&[usize]) -> Scalar,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let parts = |index: &[usize]| match value(index) {
        Scalar::Real(Part::Float(re)) => [re, 0.0],
        Scalar::Complex(Part::Float(re), Part::Float(im)) => [re, im],
        _ => [f64::NAN; 2],
    };
    let column = |part: usize, style| {
        Column::fit(style, &|each| grid.visit(&mut |index| each(parts(index)[part])))
    };
    let real = column(0, style);
    let imaginary = complex.then(|| column(1, Style { plus: true, ..style }));
    let width = real.width() + imaginary.map_or(0, |column| column.width() + 1);
    let margin = f.width().unwrap_or(0).saturating_sub(width);
    grid.print(f, margin + width, &|index, out| {
        let [re, im] = parts(index);
        spaces(out, margin)?;
        let owed = real.write(re, out)?;
        let Some(imaginary) = imaginary else { return Ok(owed) };
        spaces(out, owed)?;
        let owed = imaginary.write(im, out)?;
        out.write_char('i').map(|()| owed)
    })
}

fn print<T: Element, S: Shape>(
    view: View<'_, T, S>,
    show: Show<T>,
    exponents: bool,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    if S::RANK == 0 {
        return show(&element(view, &[]), f);
    }
    let dims = view.dims();
    let grid = Grid::new(dims.as_ref(), "", f.alternate());
    match T::TYPE {
        ElementType::Real(Format::Float { exponent, fraction })
        | ElementType::Complex(Format::Float { exponent, fraction }) => {
            let (precision, plus) = (f.precision(), f.sign_plus());
            let style = Style {
                exponent_bits: exponent,
                fraction_bits: fraction,
                precision,
                plus,
                exponents,
            };
            let complex = matches!(T::TYPE, ElementType::Complex(_));
            print_floats(grid, style, complex, &|index| element(view, index).to_scalar(), f)
        }
        _ => print_text(view, grid, show, f),
    }
}

macro_rules! printable {
    ([$($life:tt)*] $kind:ident, $bound:ident) => {
        /// Aligned rows, as NumPy prints them. Beyond 1000 elements only the ends of each axis
        /// appear, unless the format is `{:#}`. Floats get up to 8 decimals, and exponents if their
        /// sizes call for them; `{:.3}` gives exactly 3 decimals, with no exponents below 10¹⁶.
        impl<$($life)* T: Element + fmt::Display, S: $bound> fmt::Display for $kind<$($life)* T, S> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                print(self.view(), T::fmt, false, f)
            }
        }

        /// As `Display`, with an exponent on every number.
        impl<$($life)* T: Element + fmt::LowerExp, S: $bound> fmt::LowerExp for $kind<$($life)* T, S> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                print(self.view(), T::fmt, true, f)
            }
        }

        /// Each element's own `Debug` text, so floats keep every digit, and then the shape. Beyond
        /// 1000 elements only the ends of each axis appear, in `dbg!` too.
        impl<$($life)* T: Element + fmt::Debug, S: $bound> fmt::Debug for $kind<$($life)* T, S> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let dims = self.dims();
                print_text(self.view(), Grid::new(dims.as_ref(), ",", false), T::fmt, f)?;
                write!(f, ", shape={dims:?}")
            }
        }
    };
}
for_kinds!(printable: all);
