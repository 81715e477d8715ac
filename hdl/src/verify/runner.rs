//! Runs generated software on arrays, many jobs in one process.

use std::{
    collections::BTreeSet,
    fs,
    path::{self, Path, PathBuf},
    process::Command,
};

use serde_json::Value;

use super::call::Call;
use crate::{
    Data, Error, Language, Result, Simulator,
    model::Signature,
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

    fn each(&self, text: impl Fn(&Call<'a>) -> String) -> String {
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
        let calls = self.each(Call::in_c);
        self.write(
            "main.c",
            format!("{}{includes}int main(void)\n{{\n{calls}}}\n", include_str!("harness.c")),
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
        self.write("harness.py", include_str!("harness.py").into())?;
        self.write(
            "jobs.json",
            Value::from_iter(self.calls.iter().map(Call::in_json)).to_string(),
        )?;
        let mut command = tools::python();
        command
            .args(["-B", "harness.py", "jobs.json"])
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
            "harness.m",
            include_str!("harness.m").to_owned() + &self.each(Call::in_matlab),
        )?;
        self.run("octave --no-gui --no-window-system --norc --no-history --quiet harness.m", &[])
            .map(drop)
    }

    fn verilog(&self, simulator: Simulator) -> Result<()> {
        let instances: String =
            self.names().iter().map(|name| format!("{name} {name}_0 ();\n")).collect();
        let calls = self.each(Call::in_verilog);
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
