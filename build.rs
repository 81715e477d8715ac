//! Writes the table that pairs each `Const<N>` with its typenum number (`src/shape/numeral.rs`),
//! and tells the crate whether it is being optimised.
//!
//! A macro could write the table too, but the compiler tells literals apart a hundred times faster than
//! the expressions that a macro would leave.

use std::{env, fs, io, path::Path};

const ROW: u64 = 64;

fn number(value: u64) -> String {
    match value {
        0 => "UTerm".into(),
        _ => format!("UInt<{}, B{}>", number(value / 2), value % 2),
    }
}

fn main() -> io::Result<()> {
    // Without the optimiser, forced inlining only makes builds slow and stack frames large.
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var_os("OPT_LEVEL").is_some_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimised");
    }

    let mut table = String::new();
    for value in (0..ROW * ROW).chain((12..31).map(|power| 1 << power)) {
        let (row, column) = (value / ROW, value % ROW);
        if column == 0 {
            table += &format!("row!(Row{row}, {});\n", number(row));
        }
        table += &format!("entry!({value}, {}, Row{row}, {});\n", number(value), number(column));
    }
    println!("cargo::rerun-if-changed=build.rs");
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("numerals.rs"), table)
}
