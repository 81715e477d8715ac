//! A model as readable loops in C, Python, MATLAB and behavioural Verilog.
//!
//! One printer places the values and writes the loops, and a dialect spells what differs.

mod c;
mod code;
mod dialect;
mod facts;
pub(crate) mod index;
mod library;
mod listing;
mod plan;
mod printer;
mod span;

use std::fmt;

use dialect::Dialect;

use crate::{
    Result,
    model::{Model, Signature},
};

/// A language in which a model can be written as loops that give its results bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// C99 that needs no library and no heap: a header and a source.
    C,
}

/// What a design's files, and the function or module in them, are called.
pub(crate) fn stem(signature: &Signature) -> String {
    format!("{}_model", signature.name)
}

impl Language {
    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::C => &c::C,
        }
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
