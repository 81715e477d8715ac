//! Every kind of element, and awkward names, in the drivers. No circuit runs here.

use std::process::Command;

use fixed::types::{I8F8, I64F64, U4F4};
use half::{bf16, f16};
use psiray::prelude::*;
use psiray_hdl::{
    Data, Dram, Interface, Lite, Stream, Top,
    internals::{self, bytes_of},
    tools,
};

use super::{STRICT_C, python};
use crate::gearboxes::{Cut, marker};

/// A design whose outputs have the types and shapes of its inputs.
fn echo(name: &str, arrays: &[(&str, Data)], interface: impl Into<Interface>) -> Top {
    let cut = |(_, data): &(_, Data)| Cut::flat(data.bytes.len(), bytes_of(data.element));
    let mut core = marker(&arrays.iter().map(cut).collect::<Vec<_>>(), None, true);
    let signature = &mut core.signature;
    signature.name = name.into();
    for (number, (name, data)) in arrays.iter().enumerate() {
        signature.inputs[number].name = name.to_string();
        for array in [&mut signature.inputs[number], &mut signature.outputs[number]] {
            (array.element, array.dims) = (data.element, data.dims.clone());
        }
        (core.inputs[number].lanes, core.outputs[number].lanes) = (1, 1);
    }
    interface.into().wrap(&core).unwrap()
}

/// The values in elements.py.
fn samples() -> Vec<(&'static str, Data)> {
    let [one, tiny] = [1.0, -0.375].map(I8F8::from_num);
    vec![
        ("bool", Data::of(&array![true, false, true])),
        ("i8", Data::of(&array![-128i8, 127, 0])),
        ("u64", Data::of(&array![u64::MAX, 1])),
        ("i128", Data::of(&array![i128::MIN, -1, 1 << 100])),
        ("f16", Data::of(&array![f16::from_f32(-1.5), f16::INFINITY])),
        ("bf16", Data::of(&array![bf16::from_f32(-2.5), bf16::from_f32(1.015625)])),
        ("f64", Data::of(&array![0.1f64, -1e300])),
        ("u4f4", Data::of(&array![U4F4::MAX, U4F4::from_num(0.125)])),
        ("i64f64", Data::of(&array![I64F64::from_num(-1.25), I64F64::DELTA])),
        ("complex_f32", Data::of(&array![Complex::new(1.5f32, f32::INFINITY)])),
        ("complex_f16", Data::of(&array![Complex::new(f16::ONE, f16::from_f32(-0.5))])),
        ("complex_i8", Data::of(&array![Complex::new(-3i8, 4)])),
        ("complex_i8f8", Data::of(&array![Complex::new(one, tiny), Complex::new(tiny, one)])),
    ]
}

fn files_of(top: &Top, arrays: &[(&str, Data)]) -> Vec<(String, String)> {
    let data: Vec<_> = arrays.iter().map(|(_, data)| data.clone()).collect();
    internals::files(top, &data, &data, None).unwrap()
}

#[test]
#[ignore = "needs NumPy"]
fn the_python_driver_lays_out_every_element_as_rust_does() {
    let (arrays, directory) = (samples(), tools::scratch().unwrap());
    let top = echo("echo", &arrays, Lite);
    let (inputs, outputs) = top.registers.as_ref().unwrap().windows.split_at(arrays.len());
    let describe = |(n, (name, data)): (usize, &(_, Data))| {
        format!("{name:?}: [{}, {}, {:?}]", inputs[n].offset, outputs[n].offset, data.bytes)
    };
    let entries: Vec<_> = arrays.iter().enumerate().map(describe).collect();
    let mut files = files_of(&top, &arrays);
    files.push(("arrays.json".into(), format!("{{{}}}", entries.join(", "))));
    tools::write_files(directory.path(), &files).unwrap();
    assert_eq!(python("elements.py", directory.path()).trim(), "13 arrays");
}

#[test]
#[ignore = "needs GCC and NumPy"]
fn drivers_with_any_elements_and_names_compile_together() {
    let names = ["NULL", "self", "psiray_put", "None", "uint8_t", "polls", "class", "tuple"];
    let names = names.into_iter().chain(["int_run", "PSIRAY_OK", "device", "size_t", "words"]);
    let arrays: Vec<_> = names.zip(samples()).map(|(name, (_, data))| (name, data)).collect();
    let tops = [
        echo("int", &arrays, Lite),
        echo("psiray", &arrays, Dram::bits(64)),
        echo("none", &arrays, Stream::bits(24).in_registers("words")),
    ];
    let directory = tools::scratch().unwrap();
    let (mut source, mut imports) = (String::new(), String::new());
    for top in &tops {
        tools::write_files(directory.path(), &files_of(top, &arrays)).unwrap();
        source += &format!("#include \"{}_driver.h\"\n", top.module.name);
        imports += &format!("import {}_driver\n", top.module.name);
    }
    let files = [("all.c".into(), source), ("all.py".into(), imports + "print('imported')")];
    tools::write_files(directory.path(), &files).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(STRICT_C).args(["-fsyntax-only", "all.c"]).current_dir(&directory);
    tools::run(&mut gcc).unwrap_or_else(|error| panic!("{error}"));
    let script = directory.path().join("all.py");
    assert_eq!(python(script.to_str().unwrap(), directory.path()).trim(), "imported");
}

#[test]
fn the_page_gives_what_a_dma_or_a_memory_must_provide() {
    let arrays = [("a", Data::of(&Array::<f32, _>::zeros([128, 128])))];
    let data = [arrays[0].1.clone()];
    let says = |interface: Interface, facts: &[&str]| {
        let files = internals::files(&echo("echo", &arrays, interface), &data, &data, Some(77));
        let (_, page) = files.unwrap().into_iter().find(|(name, _)| name == "echo.md").unwrap();
        facts.iter().for_each(|fact| assert!(page.contains(fact), "`{fact}` is not in:\n{page}"));
    };
    // 16 bits count only to 65,535.
    let packet = "| `s_axis` | `a` | 65536 | 17 |";
    says(Stream::bits(512).into(), &[packet, "to 17 or more", "64 bytes at least", "77 cycles"]);
    let burst = "| `m_axi_a` | 128 |";
    says(Dram::bits(256).tile(1 << 20).into(), &[burst, "multiple of 32 bytes", "| 0x18 | `y0` |"]);
    says(Lite.into(), &["| 0x10000 | `a` | 65536 bytes, write-only |", "| 0x10 | status |"]);
}
