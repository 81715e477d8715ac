//! Behavioural Verilog-2005: a module of memories, and a task of `for` loops.
//!
//! One unsigned operand would make a whole expression unsigned, so every integer is held signed.
//! A function such as `int24` gives its argument the width that it needs, and wraps it.

use std::sync::LazyLock;

use super::{
    code::{Code, Value, digits, integer_name},
    dialect::{Dialect, Integers, Syntax},
    library::{Library, Template},
    listing::{Buffer, Listing},
    span::Number,
};
use crate::{
    Result,
    model::{Length, Primitive, Type},
    names::Scope,
    text::{indented, list, paragraphs},
};

const INTEGER: Type = Type::Int { signed: true, bits: 32 };

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let floats =
        [["f16", "15", "10", "15"], ["bf16", "15", "7", "127"], ["f32", "31", "23", "127"]];
    let templates = [
        Template::new(&["NN", "TOP"], (1..=128).map(|bits| [bits, bits - 1])),
        Template::new(&["FMT", "SIGN", "FRACTION", "BIAS"], floats),
    ];
    Library::new(include_str!("helpers.v"), "\n\n", &templates)
});

pub(super) struct Verilog;

/// The low bits of `code`, as a signed expression of the same value as a `kind`.
fn wrapped(kind: Type, code: &Code) -> Code {
    Code::call(integer_name(kind), &[code])
}

/// What an assignment to `bits` bits may take in place of `value`.
fn unwrapped(value: &Value, bits: u32) -> &Code {
    value.modulo(bits).map_or(&value.code, |(code, _)| code)
}

fn memory(buffer: &Buffer) -> String {
    let (kind, array) = (buffer.kind, buffer.array);
    let words = array.size() * if buffer.is_interleaved { array.parts.len() } else { 1 };
    let sign = if kind.is_signed() { "signed " } else { "" };
    format!("reg {sign}[{}:0] {} [0:{}];", kind.bits() - 1, buffer.name, words - 1)
}

fn declaration(variable: &Value) -> String {
    match variable.kind() {
        Type::BOOL => format!("reg {variable};"),
        Type::Int { signed, bits } => {
            format!("reg signed [{}:0] {variable};", bits - u32::from(signed))
        }
        Type::Float { .. } => format!("real {variable};"),
    }
}

fn task(listing: &Listing) -> Vec<String> {
    let mut variables: Vec<_> = listing.variables.iter().map(declaration).collect();
    if !listing.counters.is_empty() {
        variables.insert(0, format!("integer {};", list(&listing.counters)));
    }
    let mut start = vec!["status = 0;".to_owned()];
    for (buffer, words) in listing.tables() {
        start.extend(words.iter().enumerate().map(|(at, &bits)| match buffer.kind {
            kind @ Type::Float { .. } => {
                format!("{}[{at}] = {}'h{bits:x};", buffer.name, kind.bits())
            }
            kind => format!("{}[{at}] = {};", buffer.name, Verilog.literal(kind, bits)),
        }));
    }
    let (mut head, mut body) = ("task run;".to_owned(), listing.body.clone());
    if let Some(Length { name, least, greatest }) = &listing.length {
        head = format!("task run(input integer {name});");
        let check = [
            format!("if ({name} < {least} || {name} > {greatest}) begin"),
            "    status = 1;".into(),
        ];
        body = [check.into(), vec!["end else begin".into()], indented(body), vec!["end".into()]]
            .concat();
    }
    let block =
        [variables, vec!["begin".into()], indented(paragraphs([start, body])), vec!["end".into()]];
    [vec![head], indented(block.concat()), vec!["endtask".into()]].concat()
}

impl Dialect for Verilog {
    fn syntax(&self) -> &'static Syntax {
        &Syntax {
            name: "behavioural Verilog",
            open_if: "if ({}) begin",
            otherwise: "end else begin",
            close: Some("end"),
            adds_in_place: false,
            negate: Some("negate"),
            floor: "$floor",
            ceil: "$ceil",
            sqrt: "$sqrt",
            ..super::c::SYNTAX
        }
    }

    fn library(&self) -> &'static Library {
        &LIBRARY
    }

    fn scope(&self) -> Scope {
        Scope::verilog().and("run status")
    }

    fn files(&self, listing: &Listing) -> Result<Vec<(&'static str, String)>> {
        let notes = [
            "A model for simulation. Fill the inputs' memories, call the task `run`, and read the outputs'.",
            "They are row-major. A float is its bits, a fixed-point number is its raw integer, and a complex",
            "number is two words, the real first.",
        ];
        let ports = listing
            .inputs
            .iter()
            .chain(&listing.outputs)
            .map(|port| &listing.buffers[port.array][0]);
        let buffers =
            ports.chain(listing.tables().map(|(buffer, _)| buffer)).chain(listing.temporaries());
        let status = [
            "// 0 after a good run, 1 for a length out of range, 2 for a computed position out of range.",
            "reg [1:0] status;",
        ];
        let task = task(listing);
        let helpers =
            LIBRARY.called_by(&task.join("\n")).join("\n\n").lines().map(String::from).collect();
        let items = paragraphs([
            buffers.map(memory).collect(),
            status.map(String::from).into(),
            task,
            helpers,
        ]);
        let text = format!(
            "{}/* verilator lint_off WIDTH */\nmodule {};\n{}\nendmodule\n/* verilator lint_on WIDTH */\n",
            listing.comment("// ", &notes),
            listing.name,
            indented(items).join("\n")
        );
        Ok(vec![("v", text)])
    }

    fn open_loop(&self, name: &str, start: usize, stop: &Code) -> String {
        format!("for ({name} = {start}; {name} < {stop}; {name} = {name} + 1) begin")
    }

    fn assign(&self, variable: &Value, value: &Value) -> String {
        // An unsigned variable has a sign bit, which must stay clear.
        let kind = variable.kind();
        format!("{variable} = {}", unwrapped(value, kind.bits() + u32::from(!kind.is_signed())))
    }

    fn load(&self, buffer: &Buffer, subscripts: &[Code]) -> Value {
        let (word, kind) = (Code::atom(format!("{}[{}]", buffer.name, subscripts[0])), buffer.kind);
        let code = match kind {
            Type::Float { .. } => Code::call(format!("from_{kind}"), &[&word]),
            Type::BOOL | Type::Int { signed: true, .. } => word,
            Type::Int { .. } => wrapped(kind, &word),
        };
        Value::new(code, Number::any(kind))
    }

    fn store(&self, buffer: &Buffer, subscripts: &[Code], value: &Value) -> String {
        let word = match buffer.kind {
            Type::F64 => Code::call("$realtobits", &[value]),
            kind @ Type::Float { .. } => Code::call(format!("to_{kind}"), &[value]),
            kind => unwrapped(value, kind.bits()).clone(),
        };
        format!("{}[{}] = {word}", buffer.name, subscripts[0])
    }

    fn literal(&self, kind: Type, bits: u128) -> Value {
        let number = Number::constant(kind, bits);
        let text = match kind.is_float().then(|| kind.float(bits)) {
            Some(value) if value.to_bits() == 0 || (1e-30..1e30).contains(&value.abs()) => {
                format!("{value:?}")
            }
            Some(value) => format!("from_f64(64'h{:016x})", value.to_bits()),
            None if number.fits(INTEGER) && number.span.least > i128::from(i32::MIN) => {
                digits(kind, bits)
            }
            None => match digits(kind, bits).split_once('-') {
                Some((_, size)) => format!("-{}'sd{size}", kind.bits() + 1),
                None => format!("{}'sd{bits}", kind.bits() + 1),
            },
        };
        Value::new(Code::atom(text), number)
    }

    fn truth_as_number(&self, truth: &Code) -> Code {
        wrapped(Type::BOOL, truth)
    }

    fn choose(&self, condition: &Code, yes: &Value, no: &Value, number: Number) -> Value {
        Value::new(condition.ternary(&yes.code, &no.code), number)
    }

    fn integers(&self, operation: Integers<'_>) -> Value {
        let Integers { primitive, operands, kind, .. } = operation;
        let (codes, number) = (operation.modular_operands(), operation.number());
        let is_narrow = operands
            .iter()
            .all(|operand| operand.number.fits(Type::Int { signed: true, bits: 63 }));
        let width = if is_narrow { "" } else { "wide_" };
        let exact = match primitive {
            Primitive::Div => Code::call(format!("{width}quotient"), &[&list(codes)]),
            Primitive::Rem => Code::call(format!("{width}remainder"), &[&list(codes)]),
            Primitive::ShiftRight => codes[0].infix(">>>", &codes[1]),
            _ => operation.spelled(&codes),
        };
        let is_whole = |operand: &Value| {
            operand.modulo(kind.bits()).is_none_or(|(_, right)| *right == u32::MAX)
        };
        let right = if !operation.wraps() && operands.iter().all(is_whole) {
            u32::MAX
        } else {
            kind.bits()
        };
        Value {
            unwrapped: Some((exact.clone(), right)),
            ..Value::new(wrapped(kind, &exact), number)
        }
    }

    fn rounded(&self, result: Code, kind: Type) -> Code {
        if kind == Type::F64 { result } else { Code::call(format!("round_{kind}"), &[&result]) }
    }

    fn flushed(&self, float: &Code, kind: Type) -> Code {
        Code::call(format!("flush_{kind}"), &[float])
    }

    fn convert(&self, value: &Value, to: Type) -> Value {
        let digits = if to == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        let code = match value.kind() {
            _ if !to.is_float() => wrapped(
                to,
                &Code::call("truncate", &[value, &to.bits(), &u8::from(to.is_signed())]),
            ),
            Type::Float { .. } => self.rounded(value.code.clone(), to),
            _ if value.number.fits(INTEGER) => {
                self.rounded(Code::call("$itor", &[&wrapped(INTEGER, &value.code)]), to)
            }
            _ => self.rounded(Code::call("real_of", &[value, &digits]), to),
        };
        Value::new(code, Number::any(to))
    }
}
