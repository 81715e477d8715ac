//! Compiles and links firmware.

use std::{collections::HashMap, fs};

use super::Files;
use crate::{
    Result,
    tools::{self, at},
};

/// The compiler's command, but for the sources and the RAM's size. Loops stay loops, since the
/// library's `memcpy` moves single bytes.
pub(in crate::system) const COMPILER: &str = "riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -O2 \
    -ffp-contract=off -fno-tree-loop-distribute-patterns --specs=picolibc.specs -nostartfiles -T firmware.ld -o firmware.elf";

/// A linked program.
pub(in crate::system) struct Image {
    /// The code and the constants, from address 0.
    pub bytes: Vec<u8>,
    pub symbols: HashMap<String, u32>,
}

impl Image {
    /// Compiles and links `files`, with further options for the linker.
    pub fn compile(files: &Files, linker: &[String]) -> Result<Self> {
        let directory = tools::scratch()?;
        tools::write_files(directory.path(), files)?;
        let run = |line: &str, more: Vec<String>| {
            tools::run(tools::command(line).args(more).current_dir(&directory))
        };
        let names = files.iter().map(|(name, _)| name.clone());
        let sources = names.filter(|name| name.ends_with(".c") || name.ends_with(".S"));
        run(
            COMPILER,
            sources.chain(linker.iter().map(|option| format!("-Wl,{option}"))).collect(),
        )?;
        run("riscv64-unknown-elf-objcopy -O binary firmware.elf firmware.bin", Vec::new())?;
        let symbol = |line: &str| {
            let (address, name) = (line.split_once(' ')?.0, line.rsplit_once(' ')?.1);
            Some((name.into(), u32::from_str_radix(address, 16).ok()?))
        };
        let symbols = run("riscv64-unknown-elf-nm firmware.elf", Vec::new())?;
        let path = directory.path().join("firmware.bin");
        let bytes = fs::read(&path).map_err(at(&path))?;
        Ok(Self { bytes, symbols: symbols.lines().filter_map(symbol).collect() })
    }

    /// The RAM that it takes, without a stack.
    pub fn size(&self) -> usize {
        self.symbols["bss_end"] as usize
    }

    /// For Verilog's `$readmemh`: a word on each line.
    pub fn hexadecimal(&self) -> String {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        self.bytes.chunks(4).map(|bytes| format!("{:08x}\n", word(bytes))).collect()
    }
}
