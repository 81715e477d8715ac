//! Python with NumPy. Integers are Python's own, and floats are NumPy's scalars.

use std::sync::LazyLock;

use psiray::element::ElementType;

use super::{
    code::{Binding, Code, Value, container, decimal, digits, integer_name},
    dialect::{Arrays, Dialect, Integers, Syntax},
    library::Library,
    listing::{Buffer, Listing, Port},
    span::Number,
};
use crate::{
    Result,
    model::{Length, Primitive, Type},
    names::Scope,
    text::{indented, list, paragraphs, rows, tuple},
};

static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| Library::new(include_str!("helpers.py"), "\n\n\n", &[]));

pub(super) struct Python;

/// The type of an array's real elements.
pub(crate) fn dtype(kind: Type) -> String {
    match kind {
        Type::BOOL => "np.bool_".into(),
        Type::BF16 => "np.float32".into(),
        Type::Float { .. } => format!("np.float{}", kind.bits()),
        Type::Int { bits: 65.., .. } => "np.object_".into(),
        Type::Int { .. } => format!("np.{}", integer_name(container(kind))),
    }
}

fn number(kind: Type, bits: u128) -> String {
    match kind.is_float().then(|| kind.float(bits)) {
        None => digits(kind, bits),
        Some(value) if value.is_nan() => "np.nan".into(),
        Some(value) if value.is_infinite() => if value < 0.0 { "-np.inf" } else { "np.inf" }.into(),
        Some(value) => decimal(if kind == Type::F64 { kind } else { Type::F32 }, value),
    }
}

fn element(buffer: &Buffer, subscripts: &[Code]) -> Code {
    let (mut name, mut subscripts) = (buffer.name.clone(), subscripts.to_vec());
    if buffer.is_interleaved && super::has_complex(buffer.kind) {
        name += [".real", ".imag"][buffer.part];
    } else if buffer.is_interleaved {
        subscripts.push(Code::atom(buffer.part));
    }
    Code::atom(format!(
        "{name}[{}]",
        if subscripts.is_empty() { "()".into() } else { list(subscripts) }
    ))
}

/// The dtype and the shape of an input or an output.
fn layout(listing: &Listing, port: &Port) -> (String, String) {
    let (mut name, mut extents) = (dtype(port.kind), listing.extents(listing.array(port)));
    match port.parameter.element {
        ElementType::Complex(_) if super::has_complex(port.kind) => {
            name = format!("np.complex{}", 2 * port.kind.bits());
        }
        ElementType::Complex(_) => extents.push(Code::atom(2)),
        _ => {}
    }
    (name, tuple(extents))
}

fn checks(listing: &Listing) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some((Length { name, least, greatest }, (port, beyond))) =
        listing.length.as_ref().zip(listing.length_giver())
    {
        lines.extend([
            format!("{name} = {}", Code::call("len", &[&port.name]).shifted(-beyond)),
            format!("if not {least} <= {name} <= {greatest}:"),
            format!("    raise ValueError(f\"{name} is {{{name}}}, but must be from {least} to {greatest}\")"),
        ]);
    }
    for port in &listing.inputs {
        let (name, (dtype, shape)) = (&port.name, layout(listing, port));
        lines.push(format!("require({name}, \"{name}\", {dtype}, {shape})"));
    }
    lines
}

fn arrays(listing: &Listing) -> Vec<String> {
    let mut lines = Vec::new();
    for (buffer, words) in listing.tables() {
        let (name, dtype, extents) =
            (&buffer.name, dtype(buffer.kind), listing.extents(buffer.array));
        let shape = if extents.len() == 1 {
            String::new()
        } else {
            format!(".reshape({})", tuple(extents))
        };
        match &rows(words.iter().map(|&bits| number(buffer.kind, bits)))[..] {
            [row] => lines.push(format!("{name} = np.array([{row}], {dtype}){shape}")),
            rows => {
                lines.push(format!("{name} = np.array(["));
                lines.extend(indented(rows));
                lines.push(format!("], {dtype}){shape}"));
            }
        }
    }
    let temporaries = listing.temporaries();
    let temporaries = temporaries
        .map(|buffer| (&buffer.name, (dtype(buffer.kind), tuple(listing.extents(buffer.array)))));
    let outputs = listing.outputs.iter().map(|port| (&port.name, layout(listing, port)));
    let zeros = |(name, (dtype, shape))| format!("{name} = np.zeros({shape}, {dtype})");
    lines.extend(temporaries.chain(outputs).map(zeros));
    lines
}

fn head(listing: &Listing) -> String {
    let annotation = |port: &Port| format!("npt.NDArray[{}]", layout(listing, port).0);
    let parameters =
        listing.inputs.iter().map(|port| format!("    {}: {},\n", port.name, annotation(port)));
    let result = match &listing.outputs[..] {
        [only] => annotation(only),
        all => format!("tuple[\n{}\n]", indented(rows(all.iter().map(annotation))).join("\n")),
    };
    let parameters: String = parameters.collect();
    format!("@np.errstate(all=\"ignore\")\ndef {}(\n{parameters}) -> {result}:", listing.name)
}

impl Dialect for Python {
    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            name: "Python",
            terminator: "",
            open_if: "if {}:",
            otherwise: "else:",
            close: None,
            and: "and",
            or: "or",
            not: "not ",
            unequal: "!=",
            adds_in_place: true,
            chooses_lazily: true,
            negate: None,
            abs: "abs",
            copysign: "np.copysign",
            floor: "np.floor",
            ceil: "np.ceil",
            nearest: "np.rint",
            sqrt: "np.sqrt",
            arrays: Arrays::RowMajor,
        }
    }

    fn library(&self) -> &'static Library {
        &LIBRARY
    }

    fn scope(&self) -> Scope {
        Scope::python().and("abs float int len min np npt range ValueError")
    }

    fn files(&self, listing: &Listing) -> Result<Vec<(&'static str, String)>> {
        let mut body = paragraphs([checks(listing), arrays(listing), listing.body.clone()]);
        body.push(format!("return {}", list(listing.outputs.iter().map(|port| &port.name))));
        let body = indented(body).join("\n");
        let helpers = LIBRARY.called_by(&body).join("\n\n\n");
        let math = if helpers.contains("math.") { "import math\n" } else { "" };
        let text = format!(
            "\"\"\"{}\n\n\
             A fixed-point number is its raw integer, and a bfloat16 is held in a float32. A complex array\n\
             that NumPy has no type for has a last axis of two parts, the real first.\n\"\"\"\n\n\
             {math}from typing import Any\n\nimport numpy as np\nimport numpy.typing as npt\n\n\n\
             {helpers}\n\n\n{}\n{body}\n",
            listing.summary().join("\n"),
            head(listing)
        );
        Ok(vec![("py", text)])
    }

    fn open_loop(&self, name: &str, start: usize, stop: &Code) -> String {
        let start = if start == 0 { String::new() } else { format!("{start}, ") };
        format!("for {name} in range({start}{stop}):")
    }

    fn load(&self, buffer: &Buffer, subscripts: &[Code]) -> Value {
        let (element, kind) = (element(buffer, subscripts), buffer.kind);
        let is_number = !kind.is_float() && kind != Type::BOOL;
        Value::new(
            if is_number { Code::call("int", &[&element]) } else { element },
            Number::any(kind),
        )
    }

    fn store(&self, buffer: &Buffer, subscripts: &[Code], value: &Value) -> String {
        format!("{} = {value}", element(buffer, subscripts))
    }

    fn divide_index(&self, a: &Code, by: usize, is_remainder: bool) -> Code {
        a.infix(if is_remainder { "%" } else { "//" }, &Code::atom(by))
    }

    fn literal(&self, kind: Type, bits: u128) -> Value {
        let code = match kind {
            Type::BOOL => Code::atom(if bits == 1 { "True" } else { "False" }),
            Type::Int { .. } => Code::atom(number(kind, bits)),
            Type::Float { .. } => Code::call(dtype(kind), &[&number(kind, bits)]),
        };
        Value::new(code, Number::constant(kind, bits))
    }

    fn truth_as_number(&self, truth: &Code) -> Code {
        Code::call("int", &[truth])
    }

    fn choose(&self, condition: &Code, yes: &Value, no: &Value, number: Number) -> Value {
        let [condition, yes] = [condition, &yes.code].map(|code| code.at(Binding::Logic));
        Value::new(Code::new(Binding::Choice, format!("{yes} if {condition} else {no}")), number)
    }

    fn integers(&self, operation: Integers<'_>) -> Value {
        let Integers { primitive, operands, kind, .. } = operation;
        let codes = match operation.wraps() {
            true => operation.modular_operands(),
            false => operands.iter().map(|operand| operand.code.clone()).collect(),
        };
        let is_natural = || operands[0].number.span.least >= 0 && operands[1].number.span.least > 0;
        let exact = match primitive {
            Primitive::Div if is_natural() => codes[0].infix("//", &codes[1]),
            Primitive::Div => Code::call("quotient", &[&list(codes)]),
            Primitive::Rem if !is_natural() => Code::call("remainder", &[&list(codes)]),
            _ => operation.spelled(&codes),
        };
        if !operation.wraps() {
            return Value::new(exact, operation.number());
        }
        let code = Code::call(
            if kind.is_signed() { "signed" } else { "unsigned" },
            &[&exact, &kind.bits()],
        );
        Value { unwrapped: Some((exact, kind.bits())), ..Value::new(code, operation.number()) }
    }

    fn rounded(&self, result: Code, kind: Type) -> Code {
        if kind == Type::BF16 { Code::call("round_bf16", &[&result]) } else { result }
    }

    fn flushed(&self, float: &Code, _: Type) -> Code {
        Code::call("flush", &[float])
    }

    fn convert(&self, value: &Value, to: Type) -> Value {
        let is_exact = value.kind().is_float() || value.number.fits(super::DOUBLE_INTEGER);
        let code = match to {
            Type::Int { .. } => {
                Code::call("truncate", &[value, &list(to.extremes().map(|end| digits(to, end)))])
            }
            Type::BF16 => self.rounded(value.code.clone(), to),
            _ if is_exact => Code::call(dtype(to), &[value]),
            Type::F32 => Code::call("float32_of", &[value]),
            _ => Code::call(dtype(to), &[&Code::call("float", &[value])]),
        };
        Value::new(code, Number::any(to))
    }
}
