//! The peers' side of the sweep: plain loops, ndarray, nalgebra, faer and rustfft.

mod arrays;
mod indexing;
mod inputs;
mod libraries;
mod loops;
mod number;
mod scalar;

use arrays::Arrays;
use indexing::Loops;
use inputs::Inputs;
use psiray_benches::{
    C32,
    sweep::{LAYOUTS, Layout, Request},
};

/// Runs the operations that a type has. The constant extents are those of psiray's side.
macro_rules! sweep {
    ($request:ident, $type:ty: $($class:ident)*, $constants:tt) => {{
        let owner = Inputs::<$type>::new($request);
        let inputs = &owner;
        sweep!(@loops inputs, [$($class)*], $constants);
        for layout in LAYOUTS {
            let arrays = &Arrays::new(inputs, layout);
            $(scalar::$class(arrays); arrays::$class(arrays);)*
        }
        owner
    }};
    (@loops $inputs:ident, $classes:tt, [$(($rows:literal, $cols:literal)),*]) => {
        sweep!(@each $classes, Loops::<_, { Layout::Contiguous as u8 }, 0, 0>::new($inputs));
        sweep!(@each $classes, Loops::<_, { Layout::Reversed as u8 }, 0, 0>::new($inputs));
        sweep!(@each $classes, Loops::<_, { Layout::Transposed as u8 }, 0, 0>::new($inputs));
        $(if $inputs.size == [$rows, $cols] {
            sweep!(@each $classes, Loops::<_, { Layout::Constant as u8 }, $rows, $cols>::new($inputs));
        })*
    };
    (@each [$($class:ident)*], $loops:expr) => {
        $(scalar::$class(&$loops); loops::$class($loops);)*
    };
}

fn main() {
    let request = &Request::from_args();
    match request.element.as_str() {
        "f32" => {
            libraries::reals(&sweep!(request, f32: numbers ordered floats, [(1, 3), (16, 16)]))
        }
        "f64" => libraries::reals(&sweep!(request, f64: numbers ordered floats, [(3, 3)])),
        "i16" => _ = sweep!(request, i16: numbers ordered, [(8, 8)]),
        _ => libraries::products(&sweep!(request, C32: numbers complex, [(4, 4)])),
    }
}
