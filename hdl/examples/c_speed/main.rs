//! Times the generated C against hand-written loops, both built by `gcc -O3`.

#[path = "../common/mod.rs"]
mod common;

use std::process::{Command, ExitCode};

use common::Outcome;
use psiray::prelude::*;
use psiray_hdl::{Design, Language, tools};

const SIDE: usize = 128;
const LENGTH: usize = 8192;
const TAPS: usize = 32;

/// The best times of a design's C and of a function of `peers.c`, in microseconds.
fn race(design: &Design, peer: &str, [input, output]: [&str; 2]) -> Outcome<[f64; 2]> {
    let (directory, mut files) = (tools::scratch()?, Language::C.emit(&design.build()?.model)?);
    files.push(("peers.c".into(), include_str!("peers.c").into()));
    files.push(("race.c".into(), include_str!("race.c").into()));
    tools::write_files(directory.path(), &files)?;
    // Aligning both sides' loops keeps their place in memory out of the comparison.
    let line = format!(
        "-std=c99 -O3 -falign-loops=64 -DSIDE={SIDE} -DLENGTH={LENGTH} -DTAPS={TAPS} \
         -DINPUT={input} -DOUTPUT={output} -DMODEL=timed_model -DPEER={peer}_peer \
         -o race race.c peers.c timed_model.c"
    );
    tools::run(Command::new("gcc").args(line.split(' ')).current_dir(&directory))?;
    let printed = tools::run(&mut Command::new(directory.path().join("race")))?;
    let (generated, by_hand) = printed.trim().split_once(' ').ok_or("no times were printed")?;
    Ok([generated.parse()?, by_hand.parse()?])
}

fn table() -> Outcome {
    let [a, b] = [(); 2].map(|()| Array::<f32, _>::zeros([SIDE, SIDE]));
    let [u, v, w] = [LENGTH, LENGTH, TAPS].map(|length| Array::<f32, _>::zeros([length]));
    let [x, h] = [LENGTH, TAPS].map(|length| Array::<i16, _>::zeros([length]));
    let design = Design::new("timed");
    let product = design.clone().input("a", &a).input("b", &b).output("c", a.inner(&b));
    let fir = design.clone().input("x", &x).input("h", &h).output("y", x.convolve(&h, Mode::Valid));
    let padded =
        design.clone().input("x", &u).input("h", &w).output("y", u.convolve(&w, Mode::Full));
    let chain = design.input("a", &u).input("b", &v).output("c", (&u + &v) * &v - &u * 2.0);
    let floats = ["float"; 2];
    println!("{:44} generated    by hand  ratio", "");
    for (name, design, peer, types) in [
        ("f32 product, against the plain loops", &product, "product", floats),
        ("f32 product, against loops over whole rows", &product, "rows", floats),
        ("i16 FIR, Valid", &fir, "fir", ["int16_t", "int64_t"]),
        ("f32 FIR, Full", &padded, "padded", floats),
        ("f32 element-wise chain", &chain, "chain", floats),
    ] {
        let [generated, by_hand] = race(design, peer, types)?;
        println!("{name:44} {generated:6.1} µs  {by_hand:6.1} µs  {:5.2}", generated / by_hand);
    }
    Ok(())
}

fn main() -> ExitCode {
    common::exit(table())
}
