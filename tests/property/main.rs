//! Chains of operations on random shapes, counts, layouts and values, against a naive evaluator.
//!
//! An expression's tree is a type, and each type costs compile time, so the chains are a fixed
//! list and all else is drawn at random. They have a binary of their own, which compiles beside the
//! suite and is what `scripts/check-memory` runs.
#![cfg(all(feature = "fft", feature = "rayon"))]

mod compare;
mod naive;
mod random;

/// Each entry is `name[extents] {counts} (operands) => chain;`. A count names a method of
/// `Random`, and `< n` after an operand makes its values positions below `n`. The chain's text is
/// compiled twice: for psiray and for the naive evaluator.
macro_rules! chains {
    ($(
        $name:ident [$($extent:ident),*] {$($count:ident = $draw:ident($most:expr)),*}
        ($($operand:ident: $element:ident[$($dim:expr),*] $(< $bound:expr)?),*) => $chain:expr;
    )*) => {$(
        #[allow(unused_imports)]
        mod $name {
            use crate::{C32, C64, compare, naive, random::Random};

            fn case(random: &mut Random) {
                let [$($extent),*] = random.extents(<[&str]>::len(&[$(stringify!($extent)),*]))[..] else {
                    unreachable!()
                };
                $(let $count = random.$draw($most);)*
                $(random.log += &format!(", {} = {}", stringify!($extent), $extent);)*
                $(random.log += &format!(", {} = {}", stringify!($count), $count);)*
                $(let $operand = {
                    use psiray::prelude::*;
                    let shape = ($($dim,)*);
                    (random.operand::<$element>(&shape.dims(), None$(.or(Some($bound)))?), shape)
                };)*
                let expected = {
                    use naive::prelude::*;
                    $(let $operand = &$operand.0.naive();)*
                    $chain
                };
                {
                    use psiray::prelude::*;
                    $(let $operand = $operand.0.view($operand.1);)*
                    compare::compare(random, $chain, &expected);
                }
            }

            #[test]
            fn quick() {
                compare::cases(stringify!($name), compare::QUICK, case);
            }

            #[test]
            #[ignore = "takes minutes"]
            fn thorough() {
                compare::cases(stringify!($name), compare::THOROUGH, case);
            }
        }
    )*};
}

type C32 = psiray::prelude::Complex<f32>;
type C64 = psiray::prelude::Complex<f64>;

mod lines;
mod products;
mod signals;
mod structure;
