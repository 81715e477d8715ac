//! Runs generated software on arrays, many jobs in one process.

use std::{
    collections::BTreeSet,
    fs,
    path::{self, Path, PathBuf},
    process::Command,
};

use psiray::element::ElementType;

use crate::{
    Data, Error, Language, Result, Simulator,
    model::{Parameter, Signature, Type, parts_of},
    software::{has_complex, matlab_class, stem},
    tools::{self, at},
};

/// Runs the files that [`Language::emit`] makes, wherever they have been written.
///
/// It needs `gcc`; `$PSIRAY_PYTHON` or `python3`, with NumPy; `octave`; or a Verilog simulator.
/// The C is built with warnings as errors, and stops at any undefined behaviour.
#[derive(Clone, Copy, Debug)]
pub struct Runner<'a> {
    /// Where the files are.
    pub directory: &'a Path,
    /// What runs behavioural Verilog.
    pub simulator: Simulator,
}

/// One call of a design, with a file for each input and output.
struct Call<'a> {
    signature: &'a Signature,
    name: String,
    length: usize,
    inputs: Vec<Transfer<'a>>,
    outputs: Vec<Transfer<'a>>,
}

struct Transfer<'a> {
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

    fn write(&self, language: Language, data: &Data, scratch: &Path) -> Result<()> {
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

    fn read(&self, language: Language, scratch: &Path) -> Result<Data> {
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
    fn new(number: usize, signature: &'a Signature, inputs: &[Data]) -> Result<Self> {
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

    fn in_c(&self) -> String {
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

    fn in_json(&self) -> String {
        let array = |array: &Transfer| {
            let (Transfer { file, dims, kind, .. }, is_complex) = (array, array.is_complex());
            format!(
                r#"{{"file": "{file}", "shape": {dims:?}, "part": "{kind}", "complex": {is_complex}}}"#
            )
        };
        let [inputs, outputs] = [&self.inputs, &self.outputs]
            .map(|arrays| arrays.iter().map(array).collect::<Vec<_>>().join(", "));
        format!(r#"{{"name": "{}", "inputs": [{inputs}], "outputs": [{outputs}]}}"#, self.name)
    }

    fn in_matlab(&self) -> String {
        let described = |array: &Transfer| {
            let form = if array.is_complex() { 2 - u8::from(has_complex(array.kind)) } else { 0 };
            let dims = if array.dims.is_empty() { &[1][..] } else { &array.dims };
            format!("'{}', '{}', {dims:?}, {form}", array.file, matlab_class(array.kind))
        };
        let inputs: Vec<_> =
            self.inputs.iter().map(|array| format!("load_array({})", described(array))).collect();
        let outputs: Vec<_> = self.outputs.iter().map(|array| array.file.as_str()).collect();
        let mut text =
            format!("[{}] = {}({});\n", outputs.join(", "), self.name, inputs.join(", "));
        text.extend(
            self.outputs
                .iter()
                .map(|array| format!("save_array({}, {});\n", described(array), array.file)),
        );
        text
    }

    /// The module's instance is named after it.
    fn in_verilog(&self) -> String {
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

/// The calls of one run, and where they work.
struct Batch<'a> {
    calls: Vec<Call<'a>>,
    directory: PathBuf,
    scratch: &'a Path,
}

impl<'a> Batch<'a> {
    fn names(&self) -> BTreeSet<&str> {
        self.calls.iter().map(|call| call.name.as_str()).collect()
    }

    fn sources(&self, extension: &str) -> Vec<PathBuf> {
        self.names().iter().map(|name| self.directory.join(format!("{name}.{extension}"))).collect()
    }

    fn each(&self, text: impl Fn(&Call<'a>) -> String) -> Vec<String> {
        self.calls.iter().map(text).collect()
    }

    fn write(&self, name: &str, text: String) -> Result<()> {
        tools::write_files(self.scratch, &[(name.into(), text)])
    }

    /// `line` is a program and arguments, with single spaces between them.
    fn run(&self, line: &str, paths: &[PathBuf]) -> Result<String> {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let program =
            program.strip_prefix("./").map_or(program.into(), |own| self.scratch.join(own));
        tools::run(
            Command::new(program)
                .args(arguments.split_whitespace())
                .args(paths)
                .current_dir(self.scratch),
        )
    }

    fn c(&self) -> Result<()> {
        let includes: String =
            self.names().iter().map(|name| format!("#include \"{name}.h\"\n")).collect();
        let calls = self.each(Call::in_c).concat();
        self.write(
            "main.c",
            format!("{}{includes}int main(void)\n{{\n{calls}}}\n", include_str!("driver.c")),
        )?;
        let line = "gcc -std=c99 -Wall -Wextra -Werror -fsanitize=undefined \
                    -fsanitize-undefined-trap-on-error -o main main.c -iquote";
        self.run(
            line,
            &[vec![self.directory.clone()], self.sources("c"), vec!["-lm".into()]].concat(),
        )?;
        self.run("./main", &[]).map(drop)
    }

    fn python(&self) -> Result<()> {
        self.write("driver.py", include_str!("harness.py").into())?;
        self.write("jobs.json", format!("[{}]", self.each(Call::in_json).join(",\n")))?;
        let mut command = tools::python();
        command
            .args(["-B", "driver.py", "jobs.json"])
            .arg(&self.directory)
            .current_dir(self.scratch);
        match tools::run(&mut command) {
            Err(Error::Tool { output, .. }) if output.contains("No module named 'numpy'") => {
                Err(Error::MissingTool("numpy".into()))
            }
            outcome => outcome.map(drop),
        }
    }

    fn matlab(&self) -> Result<()> {
        // Octave splits a search path at colons, so the files come to it.
        for source in self.sources("m") {
            fs::copy(&source, self.scratch.join(source.file_name().unwrap_or_default()))
                .map_err(at(&source))?;
        }
        self.write(
            "driver.m",
            include_str!("driver.m").to_owned() + &self.each(Call::in_matlab).concat(),
        )?;
        self.run("octave --no-gui --no-window-system --norc --no-history --quiet driver.m", &[])
            .map(drop)
    }

    fn verilog(&self, simulator: Simulator) -> Result<()> {
        let instances: String =
            self.names().iter().map(|name| format!("{name} {name}_0 ();\n")).collect();
        let calls = self.each(Call::in_verilog).concat();
        let bench = format!(
            "module bench;\n{instances}integer file, at;\ninitial begin\n{calls}$finish;\nend\nendmodule\n"
        );
        self.write("bench.v", bench)?;
        let (build, start) = match simulator {
            Simulator::Icarus => ("iverilog -g2005 -o bench -s bench bench.v", "vvp -n bench"),
            Simulator::Verilator => (
                "verilator --main --exe --build -j 0 --no-timing -Wno-lint --unroll-count 1 \
                 -MAKEFLAGS OPT_FAST=-O0 -o ../bench --top-module bench bench.v",
                "./bench",
            ),
        };
        self.run(build, &self.sources("v"))?;
        let output = self.run(start, &[])?;
        if output.contains(" failed\n") {
            Err(Error::Tool { tool: "bench".into(), output })
        } else {
            Ok(())
        }
    }
}

impl Runner<'_> {
    /// The outputs of each job, which is a design's signature and its inputs. Different designs
    /// need different names.
    ///
    /// # Errors
    /// If a tool is missing, the inputs do not suit their design, or any job fails.
    pub fn run(
        &self,
        language: Language,
        jobs: &[(&Signature, &[Data])],
    ) -> Result<Vec<Vec<Data>>> {
        let (scratch, mut calls) = (tools::scratch()?, Vec::new());
        for (number, &(signature, inputs)) in jobs.iter().enumerate() {
            let call = Call::new(number, signature, inputs)?;
            call.inputs
                .iter()
                .zip(inputs)
                .try_for_each(|(array, data)| array.write(language, data, scratch.path()))?;
            calls.push(call);
        }
        let directory = path::absolute(self.directory).map_err(at(self.directory))?;
        let batch = Batch { calls, directory, scratch: scratch.path() };
        match language {
            Language::C => batch.c(),
            Language::Python => batch.python(),
            Language::Matlab => batch.matlab(),
            Language::Verilog => batch.verilog(self.simulator),
        }?;
        let outputs = |call: &Call| {
            call.outputs.iter().map(|array| array.read(language, batch.scratch)).collect()
        };
        batch.calls.iter().map(outputs).collect()
    }
}
