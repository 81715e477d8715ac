//! One notation for a set of floats, chosen by NumPy's rules.

use core::fmt::{self, Write};

use super::spaces;

/// The most decimals that appear unless more are asked for.
const MOST_DECIMALS: usize = 8;

/// The floats' format, and what the format string asked for.
#[derive(Clone, Copy)]
pub struct Style {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    pub precision: Option<usize>,
    pub plus: bool,
    pub exponents: bool,
}

impl Style {
    /// Whether numbers with these extreme magnitudes, zeros apart, read better with exponents.
    fn needs_exponents(self, least: f64, most: f64) -> bool {
        if self.precision.is_some() {
            return most >= 1e16;
        }
        let reliable_digits = (self.fraction_bits * 3 / 10).clamp(3, 8);
        let rounded =
            |value: f64| if self.fraction_bits == 23 { value as f32 as f64 } else { value };
        most >= f64::from(10u32.pow(reliable_digits))
            || least < rounded(1e-4)
            || rounded(most / least) > 1e3
    }

    /// The shortest scientific spelling that tells `value` from its neighbours in this format.
    fn shortest(self, value: f64) -> Spelling {
        match self.fraction_bits {
            23 => Spelling::of(format_args!("{:e}", value as f32)),
            ..23 if value != 0.0 => Spelling::of(format_args!("{:e}", self.fewest_digits(value))),
            _ => Spelling::of(format_args!("{value:e}")),
        }
    }

    /// For the narrow formats that `core` cannot print: the shortest decimal that rounds to `value`.
    fn fewest_digits(self, value: f64) -> f32 {
        let (value, least_exponent) = (value.abs(), 2 - (1 << (self.exponent_bits - 1)));
        let magnitude = libm::floor(libm::log10(value));
        let rounded = (0..MOST_DECIMALS as u32).map(|decimals| {
            let unit = libm::exp10(magnitude - f64::from(decimals));
            libm::rint(value / unit) * unit
        });
        let mut close = rounded.filter(|&decimal| {
            let exponent = libm::ilogb(decimal.min(value)).max(least_exponent);
            (decimal - value).abs() < libm::scalbn(0.5, exponent - self.fraction_bits as i32)
        });
        close.next().unwrap_or(value) as f32
    }
}

/// The lengths of the pieces of a number as `core` writes it: `-12.50e-3`.
#[derive(Clone, Copy, Default)]
struct Spelling {
    whole: usize,
    decimals: usize,
    decimals_to_last_nonzero: usize,
    exponent: i32,
    /// The last of `.`, `e` and the exponent's `-` to have been seen.
    mark: Option<u8>,
}

impl Spelling {
    fn of(number: fmt::Arguments<'_>) -> Self {
        let mut spelling = Self::default();
        // Neither `core`'s floats nor this writer can fail.
        let _ = spelling.write_fmt(number);
        spelling
    }
}

impl Write for Spelling {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            match (self.mark, byte) {
                (_, b'.' | b'e') | (Some(b'e'), b'-') => self.mark = Some(byte),
                (None, _) => self.whole += 1,
                (Some(b'.'), b'0') => self.decimals += 1,
                (Some(b'.'), _) => {
                    self.decimals += 1;
                    self.decimals_to_last_nonzero = self.decimals;
                }
                (Some(b'e'), _) => self.exponent = 10 * self.exponent + i32::from(byte - b'0'),
                (Some(_), _) => self.exponent = 10 * self.exponent - i32::from(byte - b'0'),
            }
        }
        Ok(())
    }
}

/// Passes on only the first so many bytes of ASCII text.
struct Start<'a>(&'a mut dyn Write, usize);

impl Write for Start<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let kept = text.len().min(self.1);
        self.1 -= kept;
        self.0.write_str(&text[..kept])
    }
}

/// Calls its argument with each of the values that a column holds.
type Values<'a> = &'a dyn Fn(&mut dyn FnMut(f64));

/// The notation and widths that suit a set of floats.
#[derive(Clone, Copy)]
pub struct Column {
    style: Style,
    whole: usize,
    decimals: usize,
    exponent_digits: usize,
}

impl Column {
    pub fn fit(mut style: Style, values: Values<'_>) -> Self {
        let (mut least, mut most, mut longest_word) = (f64::INFINITY, 0f64, 0);
        values(&mut |value| {
            if !value.is_finite() {
                longest_word = longest_word.max(word(value, style.plus).len());
            } else if value != 0.0 {
                (least, most) = (least.min(value.abs()), most.max(value.abs()));
            }
        });
        style.exponents |= style.needs_exponents(least, most);
        let mut column = Self { style, whole: 0, decimals: 0, exponent_digits: 2 };
        values(&mut |value| {
            if value.is_finite() {
                let spelling = column.spell(value, column.decimals_of(value));
                column.whole = column.whole.max(spelling.whole);
                column.decimals = column.decimals.max(spelling.decimals);
                if spelling.exponent.abs() >= 100 {
                    column.exponent_digits = 3;
                }
            }
        });
        column.whole += longest_word.saturating_sub(column.width());
        column
    }

    pub fn width(&self) -> usize {
        let exponent = if self.style.exponents { "e+".len() + self.exponent_digits } else { 0 };
        self.whole + self.point().len() + self.decimals + exponent
    }

    fn point(&self) -> &'static str {
        if self.style.precision == Some(0) { "" } else { "." }
    }

    fn number(&self, value: f64, decimals: usize) -> impl fmt::Display {
        let Style { exponents, plus, .. } = self.style;
        fmt::from_fn(move |f| match (exponents, plus) {
            (true, true) => write!(f, "{value:+.decimals$e}"),
            (true, false) => write!(f, "{value:.decimals$e}"),
            (false, true) => write!(f, "{value:+.decimals$}"),
            (false, false) => write!(f, "{value:.decimals$}"),
        })
    }

    fn spell(&self, value: f64, decimals: usize) -> Spelling {
        Spelling::of(format_args!("{}", self.number(value, decimals)))
    }

    /// How many decimals `value` needs on its own.
    fn decimals_of(&self, value: f64) -> usize {
        self.style.precision.unwrap_or_else(|| {
            let shortest = self.style.shortest(value);
            let shift = if self.style.exponents { 0 } else { shortest.exponent };
            match shortest.decimals.saturating_add_signed(-shift as isize) {
                decimals @ ..=MOST_DECIMALS => decimals,
                _ => self.spell(value, MOST_DECIMALS).decimals_to_last_nonzero,
            }
        })
    }

    /// Writes `value`, less the spaces that end it, and returns how many those are.
    pub fn write(&self, value: f64, out: &mut dyn Write) -> Result<usize, fmt::Error> {
        if !value.is_finite() {
            let word = word(value, self.style.plus);
            spaces(out, self.width() - word.len())?;
            return out.write_str(word).map(|()| 0);
        }
        let decimals = if self.style.exponents { self.decimals } else { self.decimals_of(value) };
        let spelling = self.spell(value, decimals);
        spaces(out, self.whole.saturating_sub(spelling.whole))?;
        let mantissa_len = spelling.whole + usize::from(decimals > 0) + decimals;
        write!(Start(out, mantissa_len), "{}", self.number(value, decimals))?;
        if decimals == 0 {
            out.write_str(self.point())?;
        }
        if self.style.exponents {
            write!(out, "e{:+01$}", spelling.exponent, 1 + self.exponent_digits)?;
        }
        Ok(self.decimals - decimals)
    }
}

/// The name of a value that is not finite.
fn word(value: f64, plus: bool) -> &'static str {
    let signed = match value {
        f64::INFINITY => "+inf",
        f64::NEG_INFINITY => return "-inf",
        _ => "+NaN",
    };
    &signed[usize::from(!plus)..]
}
