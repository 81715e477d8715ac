//! A model as readable loops in C, Python, MATLAB and behavioural Verilog.
//!
//! One printer places the values and writes the loops, and a dialect spells what differs.

mod c;
mod code;
mod dialect;
mod facts;

mod library;
mod listing;
mod matlab;
mod plan;
mod printer;
mod python;
mod span;
mod speller;
mod verilog;

use std::fmt;

pub(crate) use c::element_name as c_type;
use dialect::Dialect;
pub(crate) use matlab::class as matlab_class;
pub(crate) use python::dtype as numpy_type;

use crate::{
    Result,
    model::{Model, Signature, Type},
};

/// A language in which a model can be written as loops that give its results bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// C99 that needs no library and no heap: a header and a source.
    C,
    /// A typed Python function on NumPy arrays.
    Python,
    /// A MATLAB function, which also runs in Octave.
    Matlab,
    /// A behavioural Verilog-2005 module, for reading and simulation.
    Verilog,
}

/// The integers on which a `double` computes exactly, with room to wrap them.
const DOUBLE_INTEGER: Type = Type::Int { signed: true, bits: 53 };

/// Whether NumPy and MATLAB have complex numbers with parts of this type.
pub(crate) fn has_complex(kind: Type) -> bool {
    matches!(kind, Type::F32 | Type::F64)
}

/// What a design's files, and the function or module in them, are called.
pub(crate) fn stem(signature: &Signature) -> String {
    format!("{}_model", signature.name)
}

impl Language {
    /// All four.
    pub const ALL: [Self; 4] = [Self::C, Self::Python, Self::Matlab, Self::Verilog];

    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::C => &c::C,
            Self::Python => &python::Python,
            Self::Matlab => &matlab::Matlab,
            Self::Verilog => &verilog::Verilog,
        }
    }

    /// What the inputs and then the outputs are called in this language.
    pub(crate) fn array_names(self, signature: &Signature) -> Vec<String> {
        listing::Names::new(signature, &mut printer::scope(self.dialect())).arrays
    }

    /// Files in place of [`emit`](Self::emit)'s, which stop whoever uses them with `reason`.
    pub(crate) fn refusal(self, signature: &Signature, reason: &str) -> Vec<(String, String)> {
        let (stem, reason) = (stem(signature), format!("{:?}", reason.replace('`', "'")));
        let (extensions, text): (&[_], _) = match self {
            Self::C => (&["h", "c"], format!("#error {reason}\n")),
            Self::Python => (&["py"], format!("raise ImportError({reason})\n")),
            Self::Matlab => (
                &["m"],
                format!("function varargout = {stem}(varargin)\n  error({reason});\nend\n"),
            ),
            Self::Verilog => {
                (&["v"], format!("module {stem};\n  initial $fatal(1, {reason});\nendmodule\n"))
            }
        };
        extensions.iter().map(|extension| (format!("{stem}.{extension}"), text.clone())).collect()
    }

    /// The names and texts of the files. For a design called `fir`, they are `fir_model` with the
    /// language's extensions, and hold a function or a module of that name.
    ///
    /// ```
    /// # use {psiray::prelude::*, psiray_hdl::{Design, Language}};
    /// let x = array![1.0f32, 2.0, 3.0];
    /// let files = Language::C.emit(&Design::new("flip").input("x", &x).output("y", x.rev()).model()?)?;
    /// assert_eq!(files[1].0, "flip_model.c");
    /// assert!(files[1].1.contains("y[i] = x[2 - i];"));
    /// # Ok::<(), psiray_hdl::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the language cannot hold one of the model's arrays.
    pub fn emit(self, model: &Model) -> Result<Vec<(String, String)>> {
        let (stem, files) = (stem(&model.signature), printer::print(model, self.dialect())?);
        Ok(files
            .into_iter()
            .map(|(extension, text)| (format!("{stem}.{extension}"), text))
            .collect())
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.dialect().syntax().name)
    }
}
