//! Runs a compiled function on an RV32IM interpreter, to count its instructions by kind.

use super::costs::{Cost, Work};
use crate::{Error, Result, system::soc::DEVICES};

/// A return to this address ends the call.
const RETURN: u32 = 0xffff_fff0;
const MOST_INSTRUCTIONS: u64 = 200_000_000;

/// A processor with RAM. Peripherals read as 0 and ignore writes.
pub(super) struct Processor {
    memory: Vec<u8>,
    registers: [u32; 32],
}

fn fault(what: String) -> Error {
    Error::Invalid(format!("the firmware of a task {what} on its sample data"))
}

fn arithmetic(function: u32, is_variant: bool, a: u32, b: u32) -> u32 {
    match (function, is_variant) {
        (0, false) => a.wrapping_add(b),
        (0, true) => a.wrapping_sub(b),
        (1, _) => a.wrapping_shl(b),
        (2, _) => u32::from((a as i32) < b as i32),
        (3, _) => u32::from(a < b),
        (4, _) => a ^ b,
        (5, false) => a.wrapping_shr(b),
        (5, true) => (a as i32).wrapping_shr(b) as u32,
        (6, _) => a | b,
        _ => a & b,
    }
}

fn product_or_quotient(function: u32, a: u32, b: u32) -> u32 {
    let ([x, y], [u, v]) = ([a, b].map(|word| i64::from(word as i32)), [a, b].map(u64::from));
    match function {
        0 => a.wrapping_mul(b),
        1 => ((x * y) >> 32) as u32,
        2 => ((x * i64::from(b)) >> 32) as u32,
        3 => ((u * v) >> 32) as u32,
        4 => x.checked_div(y).unwrap_or(-1) as u32,
        5 => a.checked_div(b).unwrap_or(u32::MAX),
        6 => x.checked_rem(y).unwrap_or(x) as u32,
        _ => a.checked_rem(b).unwrap_or(a),
    }
}

impl Processor {
    /// RAM of `size` bytes that begins with `image`.
    pub fn new(mut image: Vec<u8>, size: usize) -> Self {
        image.resize(size, 0);
        Self { memory: image, registers: [0; 32] }
    }

    pub fn bytes(&mut self, address: u32, count: usize) -> Result<&mut [u8]> {
        let range = address as usize..address as usize + count;
        self.memory.get_mut(range).ok_or_else(|| fault(format!("reaches for {address:#x}")))
    }

    fn load(&mut self, address: u32, count: usize) -> Result<u32> {
        let mut word = [0; 4];
        word[..count].copy_from_slice(self.bytes(address, count)?);
        Ok(u32::from_le_bytes(word))
    }

    pub fn call(&mut self, function: u32, arguments: &[u32]) -> Result<Work> {
        let (in_registers, on_stack) = arguments.split_at(arguments.len().min(8));
        let stack = (self.memory.len() - (4 * on_stack.len()).next_multiple_of(16)) as u32;
        for (address, word) in (stack..).step_by(4).zip(on_stack) {
            self.bytes(address, 4)?.copy_from_slice(&word.to_le_bytes());
        }
        self.registers[10..][..in_registers.len()].copy_from_slice(in_registers);
        self.registers[1..3].copy_from_slice(&[RETURN, stack]);
        let (mut work, mut counter) = (Work::default(), function);
        for _ in 0..MOST_INSTRUCTIONS {
            if counter == RETURN {
                return Ok(work);
            }
            work.count(self.step(&mut counter)?);
        }
        Err(fault(format!("takes more than {MOST_INSTRUCTIONS} instructions")))
    }

    fn step(&mut self, counter: &mut u32) -> Result<Cost> {
        let (here, word) = (*counter, self.load(*counter, 4)?);
        let field = |low: u32, bits: u32| word >> low & ((1 << bits) - 1);
        let sign = |from: u32| (((word as i32) >> 31) << from) as u32;
        let (a, b) = (self.registers[field(15, 5) as usize], self.registers[field(20, 5) as usize]);
        let (function, immediate) = (field(12, 3), sign(11) | field(20, 11));
        let (is_variant, size) = (field(30, 1) == 1, 1 << (function & 3).min(2));
        *counter = here + 4;
        let (cost, result) = match field(0, 7) {
            0x37 => (Cost::Simple, word & !0xfff),
            0x17 => (Cost::Simple, here.wrapping_add(word & !0xfff)),
            0x13 => (Cost::Simple, arithmetic(function, is_variant && function == 5, a, immediate)),
            0x33 if field(25, 7) == 1 => {
                let cost = if function < 4 { Cost::Multiply } else { Cost::Divide };
                (cost, product_or_quotient(function, a, b))
            }
            0x33 => (Cost::Simple, arithmetic(function, is_variant, a, b)),
            0x6f => {
                let offset =
                    sign(20) | field(12, 8) << 12 | field(20, 1) << 11 | field(21, 10) << 1;
                *counter = here.wrapping_add(offset);
                (Cost::Jump, here + 4)
            }
            0x67 => {
                *counter = a.wrapping_add(immediate) & !1;
                (Cost::Return, here + 4)
            }
            0x03 if a.wrapping_add(immediate) >= DEVICES => (Cost::BusRead, 0),
            0x03 => {
                let value = self.load(a.wrapping_add(immediate), size)?;
                let spare = if function < 4 { 32 - 8 * size } else { 0 };
                (Cost::Load, ((value << spare) as i32 >> spare) as u32)
            }
            0x23 => {
                let address = a.wrapping_add(immediate & !31 | field(7, 5));
                if address >= DEVICES {
                    return Ok(Cost::BusWrite);
                }
                self.bytes(address, size)?.copy_from_slice(&b.to_le_bytes()[..size]);
                return Ok(Cost::Store);
            }
            0x63 => {
                let holds =
                    if function < 4 { a == b } else { arithmetic(function >> 1, false, a, b) == 1 };
                if holds == (function & 1 == 1) {
                    return Ok(Cost::Simple);
                }
                let offset = sign(12) | field(7, 1) << 11 | field(25, 6) << 5 | field(8, 4) << 1;
                *counter = here.wrapping_add(offset);
                return Ok(Cost::Branch);
            }
            _ => return Err(fault(format!("meets the instruction {word:#010x}"))),
        };
        self.registers[field(7, 5) as usize] = result;
        self.registers[0] = 0;
        Ok(cost)
    }
}
