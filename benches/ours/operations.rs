//! Single scalar operations.

use psiray::prelude::*;
use psiray_benches::{C32, Case};

use crate::{time_of, vectors};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "less" => time_of!(case, vectors::<f32, _>, |a, b| a.less(b)),
        "select" => time_of!(case, vectors::<f32, _>, |a, b, c| a.less(b).select(c, a)),
        "clamp" => time_of!(case, vectors::<f32, _>, |a| a.clamp(-0.5, 0.5)),
        "abs" => time_of!(case, vectors::<f32, _>, |a| a.abs()),
        "sqrt" => time_of!(case, vectors::<f32, _>, |a| a.sqrt()),
        "exp" => time_of!(case, vectors::<f32, _>, |a| a.exp()),
        "ln" => time_of!(case, vectors::<f32, _>, |a| a.ln()),
        "sin" => time_of!(case, vectors::<f32, _>, |a| a.sin()),
        "cos" => time_of!(case, vectors::<f32, _>, |a| a.cos()),
        "tanh" => time_of!(case, vectors::<f32, _>, |a| a.tanh()),
        "pow" => time_of!(case, vectors::<f32, _>, |a, b| a.powf(b)),
        "shift" => time_of!(case, vectors::<i32, _>, |a| a >> 3),
        "bitwise-and" => time_of!(case, vectors::<i32, _>, |a, b| a & b),
        "cast-to-u8" => time_of!(case, vectors::<f32, _>, |a| a.cast::<u8>()),
        "real-part" => time_of!(case, vectors::<C32, _>, |a| a.re()),
        "complex-abs" => time_of!(case, vectors::<C32, _>, |a| a.abs()),
        _ => {}
    }
}
