//! MATLAB, with subscripts from 1 and the first axis varying fastest.

mod file;
mod integers;

use std::sync::LazyLock;

use integers::{is_small, narrowed, power_of_two};

use super::{
    code::{Code, Value, decimal, digits, integer_name},
    dialect::{Arrays, Dialect, Integers, Syntax},
    library::{Library, Template},
    listing::{Buffer, Listing},
    span::Number,
};
use crate::{
    Result,
    model::{Role, Type},
    names::Scope,
    text::list,
};

/// The keywords of MATLAB and Octave, and the built-in names that the main function uses.
const RESERVED: &str = "arguments break case catch classdef continue do else elseif end \
    end_try_catch end_unwind_protect endarguments endclassdef endenumeration endevents endfor \
    endfunction endif endmethods endparfor endproperties endspmd endswitch endwhile enumeration \
    events for function global if methods otherwise parfor persistent properties return spmd \
    switch try until unwind_protect unwind_protect_cleanup while \
    Inf NaN abs ans bitand bitor bitxor cat ceil cell complex double error floor imag int8 int16 \
    int32 int64 logical min mod nargin nargout numel permute real reshape single size uint8 uint16 \
    uint32 uint64 varargin varargout zeros";

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let halves = [["f16", "11", "-24", "16"], ["bf16", "8", "-133", "128"]];
    let halves = Template::new(&["HALF", "DIGITS", "FINEST", "OVERFLOW"], halves);
    Library::new(include_str!("helpers.m"), "\n\n", &[halves])
});

pub(super) struct Matlab;

/// The class of an input's or an output's real elements.
pub(crate) fn class(kind: Type) -> String {
    match kind {
        Type::BOOL => "logical".into(),
        Type::F64 => "double".into(),
        Type::Float { .. } => "single".into(),
        Type::Int { .. } => integer_name(kind),
    }
}

/// Whether the elements are wide integers, and so are kept in cells.
fn has_cells(buffer: &Buffer) -> bool {
    !is_small(Number::any(buffer.kind))
        && matches!(buffer.array.role, Role::Constant(_) | Role::Temporary)
}

fn element(buffer: &Buffer, subscripts: &[Code]) -> Code {
    let (name, at) =
        (&buffer.name, if subscripts.is_empty() { "1".into() } else { list(subscripts) });
    Code::atom(if has_cells(buffer) { format!("{name}{{{at}}}") } else { format!("{name}({at})") })
}

/// A constant, as a `double` or a wide integer.
fn number(kind: Type, bits: u128) -> String {
    match kind.is_float().then(|| kind.float(bits)) {
        None => integers::literal(kind, bits),
        Some(value) if !value.is_finite() => value.to_string().replace("inf", "Inf"),
        Some(value) => decimal(if kind == Type::F64 { kind } else { Type::F32 }, value),
    }
}

/// A `double` in the class that holds `kind`.
fn classed(kind: Type, code: Code) -> Code {
    if kind.is_float() && kind != Type::F64 { Code::call("single", &[&code]) } else { code }
}

impl Dialect for Matlab {
    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            name: "MATLAB",
            open_if: "if {}",
            otherwise: "else",
            close: Some("end"),
            not: "~",
            unequal: "~=",
            adds_in_place: false,
            chooses_lazily: false,
            sqrt: "root",
            arrays: Arrays::ColumnMajor,
            ..super::c::SYNTAX
        }
    }

    fn library(&self) -> &'static Library {
        &LIBRARY
    }

    fn scope(&self) -> Scope {
        Scope::reserving(RESERVED)
    }

    fn files(&self, listing: &Listing) -> Result<Vec<(&'static str, String)>> {
        Ok(vec![("m", file::text(listing)?)])
    }

    fn open_loop(&self, name: &str, start: usize, stop: &Code) -> String {
        format!("for {name} = {}:{stop}", start + 1)
    }

    fn load(&self, buffer: &Buffer, subscripts: &[Code]) -> Value {
        Value::new(element(buffer, subscripts), Number::any(buffer.kind))
    }

    fn store(&self, buffer: &Buffer, subscripts: &[Code], value: &Value) -> String {
        let element = element(buffer, subscripts);
        if has_cells(buffer) || is_small(value.number) {
            format!("{element} = {value}")
        } else {
            format!("{element} = wide_to_integer({value}, '{}')", class(buffer.kind))
        }
    }

    fn divide_index(&self, a: &Code, by: usize, is_remainder: bool) -> Code {
        if is_remainder {
            Code::call("mod", &[a, &by])
        } else {
            Code::call("floor", &[&a.infix("/", &Code::atom(by))])
        }
    }

    fn checked(&self, position: &Value, extent: &Code) -> Code {
        Code::call("checked", &[&narrowed(position), extent])
    }

    fn literal(&self, kind: Type, bits: u128) -> Value {
        Value::new(classed(kind, Code::atom(number(kind, bits))), Number::constant(kind, bits))
    }

    fn truth_as_number(&self, truth: &Code) -> Code {
        Code::call("double", &[truth])
    }

    fn choose(&self, condition: &Code, yes: &Value, no: &Value, number: Number) -> Value {
        Value::new(Code::call("pick", &[condition, yes, no]), number)
    }

    fn comparands(&self, a: &Value, b: &Value) -> [Code; 2] {
        if is_small(a.number) || is_small(b.number) {
            [a, b].map(narrowed)
        } else {
            [Code::call("wide_compare", &[a, b]), Code::atom(0)]
        }
    }

    fn integers(&self, operation: Integers<'_>) -> Value {
        integers::apply(operation)
    }

    fn rounded(&self, result: Code, kind: Type) -> Code {
        if kind.bits() == 16 { Code::call(format!("round_{kind}"), &[&result]) } else { result }
    }

    fn flushed(&self, float: &Code, kind: Type) -> Code {
        Code::call(if kind == Type::F16 { "flush_f16" } else { "flush" }, &[float])
    }

    fn convert(&self, value: &Value, to: Type) -> Value {
        let (number, from) = (Number::any(to), value.kind());
        let code = if !to.is_float() && is_small(number) {
            Code::call("truncate", &[value, &list(to.extremes().map(|end| digits(to, end)))])
        } else if !to.is_float() {
            let limit = power_of_two(&Code::atom(to.bits() - u32::from(to.is_signed())));
            let least = if to.is_signed() { format!("-{limit}") } else { "0".into() };
            Code::call("wide_truncate", &[value, &least, &limit])
        } else {
            let digits = if to == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
            let real = match from {
                Type::Float { .. } if to == Type::F64 => Code::call("double", &[value]),
                Type::Float { .. } => value.code.clone(),
                _ if is_small(value.number) => Code::call("float_of", &[value]),
                _ => Code::call("wide_to_float", &[value, &digits]),
            };
            if to.bits() == 16 { self.rounded(real, to) } else { classed(to, real) }
        };
        Value::new(code, number)
    }
}
