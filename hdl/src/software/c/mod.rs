//! C99 that needs no library and no heap.

mod files;
mod integers;

use std::sync::LazyLock;

use integers::{balanced, cast, narrowest};

use super::{
    code::{Code, Value, container, decimal},
    dialect::{Arrays, Dialect, Integers, Syntax},
    library::{Library, Template},
    listing::{Buffer, Listing},
    span::Number,
};
use crate::{Result, model::Type, names::Scope};

const RESERVED: &str = "status DECIMAL_DIG INFINITY NAN PSIRAY_INT128 intmax_t uintmax_t";

/// What the macros of `stdint.h` and `float.h` begin and end with.
const MACRO_STEMS: &str =
    "DBL FLT LDBL INTMAX INTPTR PTRDIFF SIG_ATOMIC SIZE UINTMAX UINTPTR WCHAR WINT";
const MACRO_ENDS: &str = "C DECIMAL_DIG DIG EPSILON EVAL_METHOD HAS_SUBNORM MANT_DIG MAX MAX_10_EXP \
    MAX_EXP MIN MIN_10_EXP MIN_EXP RADIX ROUNDS TRUE_MIN WIDTH";

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let reals = [["float", "uint32_t", "FLT", "sqrtf"], ["double", "uint64_t", "DBL", "sqrt"]];
    let halves =
        [["f16", "0x1p-14", "0x1p42", "0x1.ffep15"], ["bf16", "0x1p-126", "0x1p45", "0x1.ffp127"]];
    let templates = [
        Template::new(&["NN"], [[32], [64], [128]]),
        Template::new(&["REAL", "WORD", "LIMIT", "ROOT"], reals),
        Template::new(&["HALF", "SMALLEST", "SCALE", "OVERFLOW"], halves),
    ];
    Library::new(include_str!("helpers.c"), "\n\n", &templates)
});

pub(super) const SYNTAX: Syntax = Syntax {
    name: "C",
    terminator: ";",
    open_if: "if ({}) {",
    otherwise: "} else {",
    close: Some("}"),
    and: "&&",
    or: "||",
    not: "!",
    unequal: "!=",
    adds_in_place: true,
    chooses_lazily: true,
    negate: None,
    abs: "abs",
    copysign: "copysign",
    floor: "floor",
    ceil: "ceil",
    nearest: "nearest",
    sqrt: "sqrt",
    arrays: Arrays::Flat,
};

pub(super) struct C;

fn is_half(kind: Type) -> bool {
    kind.is_float() && kind.bits() == 16
}

/// The type of a variable. The 16-bit floats are held in a `float`.
fn type_name(kind: Type) -> String {
    match kind {
        Type::F64 => "double".into(),
        Type::Float { .. } => "float".into(),
        _ => integers::type_name(kind),
    }
}

/// The type of an array's elements.
pub(crate) fn element_name(kind: Type) -> String {
    if is_half(kind) { "uint16_t".into() } else { type_name(kind) }
}

impl Dialect for C {
    fn syntax(&self) -> &'static Syntax {
        &SYNTAX
    }

    fn library(&self) -> &'static Library {
        &LIBRARY
    }

    fn scope(&self) -> Scope {
        static WORDS: LazyLock<Scope> = LazyLock::new(|| {
            let (mut words, mut stems) = (String::from(RESERVED), String::from(MACRO_STEMS));
            for family in ["int", "uint", "int_least", "uint_least", "int_fast", "uint_fast"] {
                for bits in [8, 16, 32, 64, 128] {
                    words += &format!(" {family}{bits}_t");
                    stems += &format!(" {}{bits}", family.to_uppercase());
                }
            }
            for stem in stems.split(' ') {
                words.extend(MACRO_ENDS.split(' ').map(|end| format!(" {stem}_{end}")));
            }
            Scope::c().and(&words)
        });
        WORDS.clone()
    }

    fn files(&self, listing: &Listing) -> Result<Vec<(&'static str, String)>> {
        Ok(vec![("h", files::header(listing)), ("c", files::source(listing))])
    }

    fn open_loop(&self, name: &str, start: usize, stop: &Code) -> String {
        format!("for (int {name} = {start}; {name} < {stop}; {name}++) {{")
    }

    fn declare(&self, variable: &Value, value: Option<&Value>, is_final: bool) -> Option<String> {
        let start = value.map(|value| format!(" = {value}")).unwrap_or_default();
        Some(format!(
            "{}{} {variable}{start}",
            if is_final { "const " } else { "" },
            type_name(variable.held)
        ))
    }

    fn variable(&self, name: &str, number: Number) -> Value {
        let held = match number.kind {
            Type::Int { bits: 65.., .. } => narrowest(&[number]).unwrap_or(container(number.kind)),
            Type::Int { .. } => container(number.kind),
            float => float,
        };
        Value { held, ..Value::new(Code::atom(name), number) }
    }

    fn load(&self, buffer: &Buffer, subscripts: &[Code]) -> Value {
        let (element, kind) =
            (Code::atom(format!("{}[{}]", buffer.name, subscripts[0])), buffer.kind);
        let code =
            if is_half(kind) { Code::call(format!("load_{kind}"), &[&element]) } else { element };
        Value::new(code, Number::any(kind))
    }

    fn store(&self, buffer: &Buffer, subscripts: &[Code], value: &Value) -> String {
        let kind = buffer.kind;
        let value =
            if is_half(kind) { format!("store_{kind}({value})") } else { value.to_string() };
        format!("{}[{}] = {value}", buffer.name, subscripts[0])
    }

    fn checked(&self, position: &Value, extent: &Code) -> Code {
        Code::call("checked", &[position, extent, &"&status"])
    }

    fn literal(&self, kind: Type, bits: u128) -> Value {
        if !kind.is_float() {
            return integers::literal(kind, bits);
        }
        let (value, suffix) = (kind.float(bits), if kind == Type::F64 { "" } else { "f" });
        let text = match value {
            _ if value.is_finite() => {
                decimal(if is_half(kind) { Type::F32 } else { kind }, value) + suffix
            }
            _ if value.is_nan() => format!("(0.0{suffix} / 0.0{suffix})"),
            _ => format!("({:?}{suffix} / 0.0{suffix})", value.signum()),
        };
        Value::new(Code::atom(text), Number::constant(kind, bits))
    }

    fn truth_as_number(&self, truth: &Code) -> Code {
        truth.clone()
    }

    fn choose(&self, condition: &Code, yes: &Value, no: &Value, number: Number) -> Value {
        let arms = [yes.clone(), no.clone()];
        let balanced = (!number.kind.is_float()).then(|| balanced(&arms, None)).flatten();
        let (arms, held) =
            balanced.unwrap_or_else(|| (arms.map(|arm| arm.code).into(), number.kind));
        Value { held, ..Value::new(condition.ternary(&arms[0], &arms[1]), number) }
    }

    fn comparands(&self, a: &Value, b: &Value) -> [Code; 2] {
        integers::comparands(a, b)
    }

    fn integers(&self, operation: Integers<'_>) -> Value {
        integers::apply(operation)
    }

    fn rounded(&self, result: Code, kind: Type) -> Code {
        if is_half(kind) { Code::call(format!("round_{kind}"), &[&result]) } else { result }
    }

    fn flushed(&self, float: &Code, kind: Type) -> Code {
        let format = if kind == Type::F16 { kind.to_string() } else { type_name(kind) };
        Code::call(format!("flush_{format}"), &[float])
    }

    fn suffix(&self, float: Type) -> String {
        format!("_{}", type_name(float))
    }

    fn convert(&self, value: &Value, to: Type) -> Value {
        let (number, from) = (Number::any(to), type_name(value.kind()));
        if is_half(to) {
            return Value::new(self.rounded(value.code.clone(), to), number);
        } else if to.is_float() {
            return Value::new(cast(&type_name(to), &value.code), number);
        }
        let held = Type::Int { signed: to.is_signed(), bits: container(to).bits().max(32) };
        let greatest = integers::literal(to, to.extremes()[1]);
        Value {
            held,
            ..Value::new(Code::call(format!("truncate_{from}_{held}"), &[value, &greatest]), number)
        }
    }
}
