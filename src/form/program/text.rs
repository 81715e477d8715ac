//! Programs as text, with NumPy's notation and Python's precedence.

use core::fmt;
use std::{
    borrow::ToOwned,
    format,
    string::{String, ToString},
    vec::Vec,
};

use super::{
    Atom, Index, Kernel, Loop, Program, Source, Stage, Term, TermKind, Transform, word::is_known,
};
use crate::element::{ElementType, Format, Op, Order, Part, Scalar};

/// How tightly a piece of text holds together, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Reduction,
    Comparison,
    Or,
    Xor,
    And,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
    Whole,
}

struct Text(Binding, String);

impl Text {
    fn whole(text: impl ToString) -> Self {
        Self(Binding::Whole, text.to_string())
    }

    fn number(text: String) -> Self {
        Self(if text.starts_with('-') { Binding::Sign } else { Binding::Whole }, text)
    }

    fn call(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::whole(format!("{name}({})", list(arguments.into_iter().map(|text| text.1))))
    }

    fn enclosed_if(&self, needed: bool) -> String {
        if needed { format!("({})", self.1) } else { self.1.clone() }
    }

    fn prefix(&self, sign: char) -> Self {
        Self(Binding::Sign, format!("{sign}{}", self.enclosed_if(self.0 <= Binding::Sign)))
    }

    fn infix(&self, (symbol, binding): (&str, Binding), right: &Self) -> Self {
        let chains = !matches!(binding, Binding::Comparison | Binding::Power);
        let left = self.enclosed_if(self.0 < binding || (self.0 == binding && !chains));
        Self(binding, format!("{left} {symbol} {}", right.enclosed_if(right.0 <= binding)))
    }

    fn choice(&self, yes: &Self, no: &Self) -> Self {
        let [yes, condition] =
            [yes, self].map(|text| text.enclosed_if(text.0 <= Binding::Reduction));
        Self(Binding::Choice, format!("{yes} if {condition} else {}", no.1))
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn symbol(op: Op) -> Option<(&'static str, Binding)> {
    Some(match op {
        Op::Add => ("+", Binding::Sum),
        Op::Sub => ("-", Binding::Sum),
        Op::Mul => ("*", Binding::Product),
        Op::Div => ("/", Binding::Product),
        Op::Rem => ("%", Binding::Product),
        Op::Pow => ("**", Binding::Power),
        Op::Eq => ("==", Binding::Comparison),
        Op::Ne => ("!=", Binding::Comparison),
        Op::Lt => ("<", Binding::Comparison),
        Op::Le => ("<=", Binding::Comparison),
        Op::Gt => (">", Binding::Comparison),
        Op::Ge => (">=", Binding::Comparison),
        Op::And => ("&", Binding::And),
        Op::Or => ("|", Binding::Or),
        Op::Xor => ("^", Binding::Xor),
        Op::Shl => ("<<", Binding::Shift),
        Op::Shr => (">>", Binding::Shift),
        _ => return None,
    })
}

pub(super) fn op_name(op: Op) -> String {
    match op {
        Op::Named(name) => name.into(),
        Op::NormSqr => "norm_sqr".into(),
        Op::Select => "where".into(),
        Op::Closure => "<closure>".into(),
        _ => format!("{op:?}").to_lowercase(),
    }
}

pub(super) fn type_name(element: ElementType) -> String {
    match element {
        ElementType::Real(format) | ElementType::Complex(format) if !is_known(format) => {
            format!("{element:?}")
        }
        _ => element.to_string(),
    }
}

fn constant(value: Scalar, element: ElementType) -> Text {
    let format = match element {
        ElementType::Real(format) | ElementType::Complex(format) => Some(format),
        _ => None,
    };
    let part = |part| {
        Text::number(match (part, format) {
            (Part::Int(raw), Some(Format::Int { signed: false, .. })) => (raw as u128).to_string(),
            (Part::Int(raw), Some(Format::Fixed { signed, fraction, .. })) => {
                let raw = if signed { raw as f64 } else { raw as u128 as f64 };
                format!("{:?}", raw * (-f64::from(fraction)).exp2())
            }
            (Part::Int(raw), _) => raw.to_string(),
            (Part::Float(value), Some(Format::F64)) => format!("{value:?}"),
            (Part::Float(value), _) => format!("{:?}", value as f32),
        })
    };
    match value {
        Scalar::Bool(value) => Text::whole(value),
        Scalar::Real(value) => part(value),
        Scalar::Complex(re, im) => Text::call("complex", [re, im].map(part)),
        Scalar::Opaque => Text::whole("<constant>"),
    }
}

fn kernel_name(kernel: &Kernel) -> &'static str {
    match kernel {
        Kernel::Scalar => "scalar loop",
        Kernel::Vector => "vector loop",
        Kernel::Tiles => "tiled vector loop",
        Kernel::ReduceAlong => "reduction along the terms",
        Kernel::ReduceAcross => "reduction across the results",
        Kernel::Product => "matrix product",
        Kernel::Filter => "FIR filter",
        Kernel::Sparse => "sparse product",
    }
}

fn loop_name(number: usize) -> String {
    "ijklmnpqrs".get(number..=number).map_or_else(|| format!("i{number}"), str::to_owned)
}

/// The names in force at one place in a program.
#[derive(Default)]
struct Scope<'a> {
    inputs: Vec<&'a str>,
    stages: Vec<&'a str>,
    loops: Vec<(usize, String)>,
}

impl Scope<'_> {
    /// Names a loop, and returns `i in 0..n`.
    fn enter(&mut self, this: &Loop) -> String {
        let loops = self.loops.iter().map(|(_, name)| name.as_str());
        let taken: Vec<&str> = loops.chain([&self.inputs[..], &self.stages].concat()).collect();
        let mut names = (0..=taken.len()).map(loop_name);
        let name = names.find(|name| !taken.contains(&name.as_str())).unwrap_or_default();
        self.loops.push((this.id, name.clone()));
        format!("{name} in 0..{}", this.extent)
    }

    fn atom(&mut self, atom: &Atom) -> Text {
        match atom {
            Atom::Loop(this) => match self.loops.iter().rfind(|(id, _)| *id == this.id) {
                Some((_, name)) => Text::whole(name),
                None => Text::whole(loop_name(this.id)),
            },
            Atom::Div(index, by) => {
                self.index(index).infix(("//", Binding::Product), &Text::whole(by))
            }
            Atom::Mod(index, by) => {
                self.index(index).infix(("%", Binding::Product), &Text::whole(by))
            }
            Atom::Clamp(index, extent) => self.kept_inside("clamp", index, *extent),
            Atom::Reflect(index, extent) => self.kept_inside("reflect", index, *extent),
            Atom::Data(term, _) => self.term(term),
        }
    }

    fn kept_inside(&mut self, rule: &str, index: &Index, extent: usize) -> Text {
        Text::call(rule, [self.index(index), Text::whole(format!("0..{extent}"))])
    }

    fn index(&mut self, index: &Index) -> Text {
        let mut parts: Vec<(bool, Text)> = Vec::new();
        for (factor, atom) in &index.terms {
            let text = match (factor.unsigned_abs(), self.atom(atom)) {
                (1, atom) => atom,
                (size, atom) => Text::whole(size).infix(("*", Binding::Product), &atom),
            };
            parts.push((*factor < 0, text));
        }
        if index.constant != 0 {
            parts.push((index.constant < 0, Text::whole(index.constant.unsigned_abs())));
        }
        // `6 - i` reads better than `-i + 6`.
        if let Some(first) = parts.iter().position(|&(negative, _)| !negative) {
            parts[..=first].rotate_right(1);
        }
        let sum = parts.into_iter().fold(None, |sum: Option<Text>, (negative, text)| {
            Some(match sum {
                Some(sum) => sum.infix((if negative { "-" } else { "+" }, Binding::Sum), &text),
                None if negative => text.prefix('-'),
                None => text,
            })
        });
        sum.unwrap_or_else(|| Text::whole(0))
    }

    fn term(&mut self, term: &Term) -> Text {
        match &term.kind {
            TermKind::Load { source, index } => {
                let index: Vec<String> = index.iter().map(|index| self.index(index).1).collect();
                let name = match *source {
                    Source::Input(number) => self.inputs.get(number),
                    Source::Stage(number) => self.stages.get(number),
                };
                Text::whole(subscripted(name.unwrap_or(&"<missing>"), &index))
            }
            TermKind::Constant(value) => constant(*value, term.element),
            TermKind::Index(index) => self.index(index),
            TermKind::Apply { op, operands } => {
                let operands = operands.iter().map(|operand| self.term(operand)).collect();
                applied(*op, operands, term.element)
            }
            TermKind::Select { index, bound, below, above } => {
                let bound = Text::number(bound.to_string());
                let condition = self.index(index).infix(("<", Binding::Comparison), &bound);
                condition.choice(&self.term(below), &self.term(above))
            }
            TermKind::Reduce { op, order, identity, loops, term: each } => {
                let depth = self.loops.len();
                let mut head: Vec<String> = loops.iter().map(|this| self.enter(this)).collect();
                let each = self.term(each);
                self.loops.truncate(depth);
                let name = reduction_name(*op, *order, term.element).unwrap_or_else(|| {
                    head.push(combining(*op, *identity, term.element));
                    "fold"
                });
                let each =
                    each.enclosed_if(each.0 < Binding::Product && each.0 != Binding::Reduction);
                Text(Binding::Reduction, format!("{name}({}) {each}", list(head)))
            }
        }
    }

    fn stage(&mut self, stage: &Stage, staged: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &stage.name;
        let dims = stage.checked_dims().map_or_else(|| "?".into(), list);
        write!(f, "{name}: {}[{dims}]", type_name(stage.element))?;
        f.write_str(if staged { ", staged" } else { ", result" })?;
        if !stage.kernels.is_empty() {
            write!(f, " ({})", list(stage.kernels.iter().map(kernel_name)))?;
        }
        self.loops.clear();
        for (depth, this) in stage.loops.iter().enumerate() {
            write!(f, "\n{}for {}:", "    ".repeat(depth), self.enter(this))?;
        }
        let index: Vec<String> = self.loops.iter().map(|(_, name)| name.clone()).collect();
        let (target, value) = (subscripted(name, &index), self.term(&stage.value).1);
        write!(f, "\n{}{target} = {value}", "    ".repeat(index.len()))?;
        let Some((axis, transform)) = stage.transform else { return Ok(()) };
        let (function, rest) = match transform {
            Transform::Fft => ("fft", String::new()),
            Transform::InverseFft => ("ifft", String::new()),
            Transform::RealFft => ("rfft", String::new()),
            Transform::InverseRealFft { len } => ("irfft", format!(", n={len}")),
            Transform::FftConvolve { kernel, before, after, .. } => {
                let kernel = self.inputs.get(kernel).unwrap_or(&"?");
                ("fft_convolve", format!(", kernel={kernel}, zeros=({before}, {after})"))
            }
            Transform::Scan { op, identity } => {
                ("scan", format!(", {}", combining(op, identity, stage.element)))
            }
            Transform::Sort => ("sort", String::new()),
            Transform::ArgSort => ("argsort", String::new()),
            Transform::Kth(k) => ("kth_smallest", format!(", k={k}")),
            Transform::ArgMax => ("argmax", String::new()),
            Transform::ArgMin => ("argmin", String::new()),
        };
        write!(f, "\n{name} = {function}({name}, axis={axis}{rest})")
    }
}

fn subscripted(name: &str, index: &[String]) -> String {
    if index.is_empty() { name.into() } else { format!("{name}[{}]", list(index)) }
}

fn applied(op: Op, operands: Vec<Text>, element: ElementType) -> Text {
    match (op, symbol(op), &operands[..]) {
        (_, Some(symbol), [left, right]) => left.infix(symbol, right),
        (Op::Neg, _, [operand]) => operand.prefix('-'),
        (Op::Not, _, [operand]) => operand.prefix('~'),
        (Op::Powi(power), _, [base]) => {
            base.infix(("**", Binding::Power), &Text::whole(power.to_string()))
        }
        (Op::Cast, ..) => Text::call(&type_name(element), operands),
        (Op::RoundTo, ..) => Text::call(&format!("round_to<{}>", type_name(element)), operands),
        (Op::Pair, ..) => Text::call("", operands),
        _ => Text::call(&op_name(op), operands),
    }
}

/// The usual name of a reduction. One in written order has a starting value that must be shown.
fn reduction_name(op: Op, order: Order, element: ElementType) -> Option<&'static str> {
    match (op, element) {
        _ if order == Order::Written => None,
        (Op::Add, _) => Some("sum"),
        (Op::Mul, _) => Some("prod"),
        (Op::Max, _) => Some("max"),
        (Op::Min, _) => Some("min"),
        (Op::And, ElementType::Bool) => Some("all"),
        (Op::Or, ElementType::Bool) => Some("any"),
        _ => None,
    }
}

fn combining(op: Op, identity: Scalar, element: ElementType) -> String {
    format!("op={}, initial={}", op_name(op), constant(identity, element).1)
}

/// A line for each input, then the loops of each stage.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scope = Scope {
            inputs: self.inputs.iter().map(|input| input.name.as_str()).collect(),
            stages: self.stages.iter().map(|stage| stage.name.as_str()).collect(),
            loops: Vec::new(),
        };
        for input in &self.inputs {
            writeln!(f, "{}: {}[{}]", input.name, type_name(input.element), list(&input.dims))?;
        }
        for (number, stage) in self.stages.iter().enumerate() {
            f.write_str(if number > 0 { "\n" } else { "" })?;
            scope.stage(stage, number + 1 < self.stages.len(), f)?;
        }
        Ok(())
    }
}

/// Loops are named by their ids: `i` for 0, `j` for 1, and so on.
impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Scope::default().index(self).1)
    }
}
