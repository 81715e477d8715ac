//! One call of generated software: its arrays as files, and its text in each language.

use std::{fs, path::Path};

use psiray::element::ElementType;
use serde_json::{Value, json};

use crate::{
    Data, Error, Language, Result,
    model::{Parameter, Signature, Type, parts_of},
    software::{has_complex, matlab_class, stem},
    text::list,
    tools::at,
};

/// One call of a design, with a file for each input and output.
pub(super) struct Call<'a> {
    signature: &'a Signature,
    pub name: String,
    length: usize,
    pub inputs: Vec<Transfer<'a>>,
    pub outputs: Vec<Transfer<'a>>,
}

pub(super) struct Transfer<'a> {
    parameter: &'a Parameter,
    file: String,
    kind: Type,
    dims: Vec<usize>,
    bytes: usize,
}

impl Transfer<'_> {
    fn is_complex(&self) -> bool {
        matches!(self.parameter.element, ElementType::Complex(_))
    }

    fn words(&self) -> usize {
        self.bytes / self.kind.bits().div_ceil(8) as usize
    }

    /// Whether the file holds `f32`s in place of 16-bit floats.
    fn is_widened(&self, language: Language) -> bool {
        language == Language::Matlab && self.kind.is_float() && self.kind.bits() == 16
    }

    pub fn write(&self, language: Language, data: &Data, scratch: &Path) -> Result<()> {
        let bytes = if language == Language::Verilog {
            data.words().map(|word| format!("{word:x}\n")).collect::<String>().into_bytes()
        } else if self.is_widened(language) {
            data.words().flat_map(|word| (self.kind.float(word) as f32).to_le_bytes()).collect()
        } else {
            data.bytes.clone()
        };
        let path = scratch.join(&self.file);
        fs::write(&path, bytes).map_err(at(&path))
    }

    pub fn read(&self, language: Language, scratch: &Path) -> Result<Data> {
        let (path, Parameter { name, element, .. }) = (scratch.join(&self.file), self.parameter);
        let bytes = fs::read(&path).map_err(at(&path))?;
        let words: Option<Vec<u128>> = if language == Language::Verilog {
            String::from_utf8_lossy(&bytes)
                .lines()
                .map(|line| u128::from_str_radix(line, 16).ok())
                .collect()
        } else if self.is_widened(language) {
            let narrowed = |&single: &[u8; 4]| {
                let value = f64::from(f32::from_le_bytes(single));
                Some(self.kind.round(value))
                    .filter(|&bits| value.is_nan() || self.kind.float(bits) == value)
            };
            bytes.as_chunks().0.iter().map(narrowed).collect()
        } else {
            Some(Data { element: *element, dims: Vec::new(), bytes }.words().collect())
        };
        let words = words.filter(|words| words.len() == self.words());
        let invalid =
            || Error::Data(format!("the {language} gave `{name}` elements that are not {element}"));
        Ok(Data::from_words(*element, &self.dims, words.ok_or_else(invalid)?))
    }
}

impl<'a> Call<'a> {
    pub fn new(number: usize, signature: &'a Signature, inputs: &[Data]) -> Result<Self> {
        let length = signature.check(inputs)?;
        let transfers = |parameters: &'a [Parameter], side: &str| {
            let transfer = |(position, parameter): (usize, &'a Parameter)| Transfer {
                parameter,
                file: format!("job{number}_{side}{position}"),
                kind: parts_of(parameter.element)[0],
                dims: parameter.dims_at(length),
                bytes: parameter.bytes_at(length),
            };
            parameters.iter().enumerate().map(transfer).collect()
        };
        let (inputs, outputs) =
            (transfers(&signature.inputs, "in"), transfers(&signature.outputs, "out"));
        Ok(Self { signature, name: stem(signature), length, inputs, outputs })
    }

    fn length(&self) -> Option<String> {
        self.signature.length.as_ref().map(|_| self.length.to_string())
    }

    pub fn in_c(&self) -> String {
        let loads =
            self.inputs.iter().map(|array| format!("load(\"{}\", {})", array.file, array.bytes));
        let outputs = self.outputs.iter().map(|array| array.file.clone());
        let arguments: Vec<_> = self.length().into_iter().chain(loads).chain(outputs).collect();
        let mut text = format!("require({}({}) == 0, \"{0}\");\n", self.name, arguments.join(", "));
        for Transfer { file, bytes, .. } in &self.outputs {
            text = format!(
                "void *{file} = blank({bytes});\n{text}save(\"{file}\", {bytes}, {file});\n"
            );
        }
        text
    }

    pub fn in_json(&self) -> Value {
        let array = |array: &Transfer| {
            let (Transfer { file, dims, kind, .. }, complex) = (array, array.is_complex());
            json!({"file": file, "shape": dims, "part": kind.to_string(), "complex": complex})
        };
        let [inputs, outputs] =
            [&self.inputs, &self.outputs].map(|arrays| Value::from_iter(arrays.iter().map(array)));
        json!({"name": self.name, "inputs": inputs, "outputs": outputs})
    }

    pub fn in_matlab(&self) -> String {
        let described = |array: &Transfer| {
            let form = if array.is_complex() { 2 - u8::from(has_complex(array.kind)) } else { 0 };
            let dims = if array.dims.is_empty() { &[1][..] } else { &array.dims };
            format!("'{}', '{}', {dims:?}, {form}", array.file, matlab_class(array.kind))
        };
        let inputs =
            list(self.inputs.iter().map(|array| format!("load_array({})", described(array))));
        let outputs = list(self.outputs.iter().map(|array| &array.file));
        let mut text = format!("[{outputs}] = {}({inputs});\n", self.name);
        text.extend(
            self.outputs
                .iter()
                .map(|array| format!("save_array({}, {});\n", described(array), array.file)),
        );
        text
    }

    /// The module's instance is named after it.
    pub fn in_verilog(&self) -> String {
        let (model, names) =
            (format!("{}_0", self.name), Language::Verilog.array_names(self.signature));
        let mut text = String::new();
        for (array, name) in self.inputs.iter().zip(&names) {
            text += &format!(
                "$readmemh(\"{}\", {model}.{name}, 0, {});\n",
                array.file,
                array.words() - 1
            );
        }
        text += &format!(
            "{model}.run{};\n",
            self.length().map(|n| format!("({n})")).unwrap_or_default()
        );
        text += &format!("if ({model}.status != 0) $display(\"{} failed\");\n", self.name);
        for (array, name) in self.outputs.iter().zip(&names[self.inputs.len()..]) {
            text += &format!(
                "file = $fopen(\"{}\", \"w\");\n\
                 for (at = 0; at < {}; at = at + 1) $fdisplay(file, \"%h\", {model}.{name}[at]);\n\
                 $fclose(file);\n",
                array.file,
                array.words()
            );
        }
        text
    }
}
