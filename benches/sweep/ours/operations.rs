//! The operations of the sweep, as a user would write them.

use psiray::{
    element::ops::{Max, Min},
    linalg,
    prelude::*,
};
use psiray_benches::{
    C32 as c32,
    sweep::{LARGEST_SQUARE, Layout, Request, TAPS, Value},
};

use crate::operands::Inputs;

/// Whether `name` starts with one of the comma-separated `words`, if there are any. The operations
/// and types that were not asked for are not compiled, which saves minutes.
const fn is_among(name: &str, words: Option<&str>) -> bool {
    let Some(words) = words else { return true };
    let (words, name, mut at, mut matched) = (words.as_bytes(), name.as_bytes(), 0, Some(0));
    while at < words.len() {
        matched = match matched {
            Some(_) if words[at] == b',' => return true,
            None if words[at] == b',' => Some(0),
            Some(len) if len < name.len() && name[len] == words[at] => Some(len + 1),
            _ => None,
        };
        at += 1;
    }
    matched.is_some()
}

/// `table!(inputs, x; KIND "name" => expression, ...)`, where `KIND` is a method of [`Inputs`].
macro_rules! table {
    ($inputs:ident, $x:ident; $($kind:ident $name:literal => $(|$out:ident|)? $(($operand:expr))? { $($body:tt)* })*) => {$(
        if const { is_among($name, option_env!("SWEEP_ONLY")) } {
            table!(@ $inputs, $x, $kind, $name, $($out)? $(($operand))?, $($body)*);
        }
    )*};
    (@ $inputs:ident, $x:ident, value, $name:literal, ($operand:expr), $($rest:tt)*) => {
        $inputs.value($name, #[inline(always)] |$x| $operand $($rest)*, #[inline(always)] |$x| $operand.par() $($rest)*)
    };
    (@ $inputs:ident, $x:ident, $kind:ident, $name:literal, $($out:ident)?, $($body:tt)*) => {
        $inputs.$kind($name, #[inline(always)] |$($out,)? $x| $($body)*)
    };
}

/// Operations on any rank, by the element types that have them.
macro_rules! on_any_rank {
    (numbers, $inputs:ident, $type:ty) => {
        let scale = <$type>::sample(0.25);
        table! { $inputs, x;
            lazy "copy" => { x.a.lazy() }
            lazy "add" => { x.a + x.b }
            lazy "scale" => { x.a * scale }
            lazy "fused" => { x.a * x.b + x.a - x.b }
            lazy "divide" => { x.a / x.b }
            lazy "map" => { x.a.map(|a| a * a + a) }
            in_place "add in place" => |out| { *out += x.a }
            in_place "write reversed" => |out| { out.view_mut().along(n!(-1)).rev().assign(x.a + x.b) }
            lazy "rev" => { x.a.along(n!(-1)).rev() + x.b }
            lazy "rotate" => { x.a.along(n!(-1)).rotate(1) + x.b }
            lazy "step" => { x.a.along(n!(-1)).step(n!(2)) }
            lazy "drop" => { x.a.along(n!(-1)).drop(n!(1)) - x.a.along(n!(-1)).drop(n!(-1)) }
            lazy "cat" => { x.a.along(n!(-1)).cat(x.b) }
            lazy "pad" => { x.a.along(n!(-1)).pad(n!(1), n!(1)) }
            lazy "pad edge" => { x.a.along(n!(-1)).pad_with(n!(1), n!(1), padding::Edge) }
            lazy "windows" => { x.a.along(n!(-1)).windows(n!(3)).along(n!(-1)).sum() }
            lazy "gather" => { x.a.along(n!(-1)).gather(x.some_columns) }
            lazy "cumsum" => { x.a.along(n!(-1)).cumsum() }
            lazy "convolve" => { x.a.along(n!(-1)).convolve(x.taps, Mode::Valid) }
            lazy "correlate" => { x.a.along(n!(-1)).correlate(x.taps, Mode::Same) }
            lazy "stack" => { x.a.stack(x.b) }
            value "sum" => (x.a) { .sum() }
            value "dot" => ((x.a * x.b)) { .sum() }
        }
    };
    (ordered, $inputs:ident, $type:ty) => {
        let [low, high] = [0.25, 0.75].map(<$type>::sample);
        table! { $inputs, x;
            lazy "abs" => { (x.a - x.b).abs() }
            lazy "maximum" => { x.a.maximum(x.b) }
            lazy "clamp" => { x.a.clamp(low, high) }
            lazy "less" => { x.a.less(x.b) }
            lazy "select" => { x.a.less(x.b).select(x.a, low) }
            lazy "cast" => { x.a.cast::<f64>() }
            lazy "sort" => { x.a.along(n!(-1)).sort() }
            lazy "argsort" => { x.a.along(n!(-1)).argsort() }
            lazy "iota" => { x.a + iota(x.row.shape().0).cast::<$type>() }
            value "reduce_each" => (x.a) { .reduce_each((Max, Min)).0 }
            value "median" => (x.a) { .median().unwrap() as f64 }
            eager "nonzero" => { x.a.less(x.b).nonzero() }
            value "max" => (x.a) { .max().unwrap() }
            value "argmax" => (x.a) { .argmax().unwrap().iter().sum::<usize>() }
            value "count" => (x.a.less(x.b)) { .count() }
            value "all" => (x.a.greater(0 as $type)) { .all() }
            value "kth" => (x.a) { .kth(x.a.len() / 2).unwrap() }
            eager "masked" => { x.a.masked(x.a.less(x.b)) }
        }
    };
    (floats, $inputs:ident, $type:ty) => {
        table! { $inputs, x;
            lazy "sqrt" => { x.a.sqrt() }
            lazy "floor" => { x.a.floor() }
            lazy "exp" => { x.a.exp() }
            lazy "ln" => { x.a.ln() }
            lazy "sin" => { x.a.sin() }
            lazy "tanh" => { x.a.tanh() }
            lazy "rfft" => { x.a.along(n!(-1)).rfft() }
            lazy "powi" => { x.a.powi(3) }
            lazy "powf" => { x.a.powf(x.b) }
            value "variance" => (x.a) { .variance().unwrap() }
            value "norm" => (x.a) { .norm_l2() }
        }
    };
    (complex, $inputs:ident, $type:ty) => {
        table! { $inputs, x;
            lazy "abs" => { (x.a - x.b).abs() }
            lazy "conj" => { x.a * x.b.conj() }
            lazy "re" => { x.a.re() }
            lazy "norm_sqr" => { x.a.norm_sqr() }
            lazy "exp" => { x.a.exp() }
            lazy "fft" => { x.a.along(n!(-1)).fft() }
        }
    };
}

/// Operations that need two axes.
macro_rules! on_matrices {
    (numbers, $inputs:ident) => {
        table! { $inputs, x;
            lazy "t" => { x.a.t() + x.b.t() }
            lazy "reshape" => { x.a.ravel() + x.b.ravel() }
            lazy "pick" => { x.a.along(n!(1)).pick(1) }
            lazy "broadcast row" => { x.a + x.row }
            lazy "broadcast column" => { x.a + x.a.along(n!(1)).spread(x.column) }
            lazy "rev down" => { x.a.rev() + x.b }
            lazy "rotate down" => { x.a.rotate(1) + x.b }
            lazy "cat down" => { x.a.cat(x.b) }
            lazy "gather down" => { x.a.gather(x.some_rows) }
            lazy "cumsum down" => { x.a.cumsum() }
            lazy "convolve down" => { x.a.along(n!(0)).convolve(x.taps, Mode::Valid) }
            lazy "convolve 2-D" => { x.a.convolve(x.kernel, Mode::Valid) }
            lazy "permute" => { x.a.windows(n!(2)).permute((n!(2), n!(0), n!(1))) }
            in_place "scatter" => |out| { out.scatter(x.some_rows, x.a) }
            lazy "khatri_rao" => { x.b.take(n!(2)).khatri_rao(x.a) }
            lazy "omega" => { x.a.omega(n!(1), |row| row + row.rev()) }
            lazy "sum across" => { x.a.along(n!(1)).sum() }
            lazy "sum down" => { x.a.along(n!(0)).sum() }
            lazy "outer" => { x.column.outer(x.row) }
            lazy "matrix by vector" => { x.a.inner(x.row) }
            lazy "vector by matrix" => { x.column.inner(x.a) }
        }
        if $inputs.has_square() {
            table! { $inputs, x;
                lazy "inner" => { x.a.inner(x.square) }
                lazy "gram" => { x.a.t().inner(x.b) }
                lazy "kron" => { x.kernel.kron(x.a) }
            }
        }
    };
    (ordered, $inputs:ident) => {
        table! { $inputs, x;
            lazy "max across" => { x.a.along(n!(1)).max() }
            lazy "max down" => { x.a.along(n!(0)).max() }
            lazy "argmax across" => { x.a.along(n!(1)).argmax() }
            lazy "argmax down" => { x.a.along(n!(0)).argmax() }
            lazy "sort down" => { x.a.sort() }
        }
        if $inputs.has_square() {
            table! { $inputs, x; lazy "min-plus" => { x.a.inner_with(MinPlus, x.square) } }
        }
    };
    (floats, $inputs:ident) => {
        table! { $inputs, x;
            lazy "centre" => { x.a - x.a.along(n!(0)).mean() }
            lazy "variance across" => { x.a.along(n!(1)).variance() }
            lazy "norm across" => { x.a.along(n!(1)).norm_l2() }
        }
        if $inputs.has_square() {
            table! { $inputs, x;
                eager "solve" => { linalg::solve(x.definite, x.a.t()).unwrap() }
                eager "cholesky" => { linalg::cholesky(x.definite).unwrap() }
                eager "eigvalsh" => { linalg::eigvalsh(x.definite).unwrap() }
                eager "least_squares" => { linalg::least_squares(x.definite, x.row).unwrap() }
            }
        }
    };
    (complex, $inputs:ident) => {
        table! { $inputs, x; lazy "fft down" => { x.a.along(n!(0)).fft() } }
    };
}

/// Runs the operations that a type has, on operands with these extents.
macro_rules! sweep {
    ($request:ident, $type:ty: $($class:ident)*, $rank:ident $shape:expr, $extents:expr) => {{
        if const { is_among(stringify!($type), option_env!("SWEEP_TYPE")) } {
            let inputs = Inputs::<$type, _, _, _, _>::new($request, $shape, $extents);
            $({ on_any_rank!($class, inputs, $type); })*
            sweep!(@ $rank inputs $($class)*);
        }
    }};
    (@ vector $($ignored:ident)*) => {};
    (@ matrix $inputs:ident $($class:ident)*) => { $(on_matrices!($class, $inputs);)* };
    ($request:ident, $type:ty: $($class:ident)*, constant $rows:literal $cols:literal) => {
        sweep!($request, $type: $($class)*, matrix (n!($rows), n!($cols)), (n!($rows), n!($cols), n!($cols), n!(3)))
    };
}

pub fn run(request: &Request) {
    let [rows, cols] = request.size();
    let extents = (rows, cols, if cols <= LARGEST_SQUARE { cols } else { 0 }, TAPS);
    let shape = (rows, cols);
    match (request.element.as_str(), request.has(Layout::Constant), &request.dims[..]) {
        ("f32", false, [_]) => {
            sweep!(request, f32: numbers ordered floats, vector (cols,), extents)
        }
        ("f32", false, _) => sweep!(request, f32: numbers ordered floats, matrix shape, extents),
        ("f64", false, _) => sweep!(request, f64: numbers ordered floats, matrix shape, extents),
        ("c32", false, _) => sweep!(request, c32: numbers complex, matrix shape, extents),
        ("i16", false, _) => sweep!(request, i16: numbers ordered, matrix shape, extents),
        ("f32", true, [3]) => sweep!(
            request, f32: numbers ordered floats, vector (n!(3),), (n!(1), n!(3), n!(3), n!(3))
        ),
        ("f32", true, [16, 16]) => sweep!(request, f32: numbers ordered floats, constant 16 16),
        ("f64", true, [3, 3]) => sweep!(request, f64: numbers ordered floats, constant 3 3),
        ("c32", true, [4, 4]) => sweep!(request, c32: numbers complex, constant 4 4),
        ("i16", true, [8, 8]) => sweep!(request, i16: numbers ordered, constant 8 8),
        _ => panic!("no constant shape is compiled for that type"),
    }
}
