//! Elementwise expressions, transposes and reductions.

use nalgebra::{DMatrixView, DMatrixViewMut, DVectorView};
use ndarray::{ArrayView4, ArrayViewMut4, Axis, Zip, aview_mut1, aview1, s};
use psiray_benches::Case;

use crate::{for_chunks, matrix, matrix_mut, openblas, zip_for_each};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "rev-drop-take" => {
            let a: &[i32; 10] = case.input(0).try_into().unwrap();
            case.time("loop", |out| (0..4).for_each(|i| out[..4][i] = a[6 - i]));
        }
        "fused" => fused(case),
        "fused-new" => fused_new(case),
        "rev-rotate" => rev_rotate(case),
        "stencil" => stencil(case),
        "add-transposed" => add_transposed(case),
        "permute" => permute(case),
        "sum" => {
            let [a] = case.inputs();
            reduce(case, [a], 0.0, |[a]| a, |x, y| x + y);
            case.time("ndarray", |out| out[0] = aview1(a).sum());
            case.time("faer", |out| out[0] = faer::ColRef::from_slice(a).sum());
        }
        "dot" => {
            let [a, b] = case.inputs();
            reduce(case, [a, b], 0.0, |[a, b]| a * b, |x, y| x + y);
            case.time("ndarray", |out| out[0] = aview1(a).dot(&aview1(b)));
            case.time("nalgebra", |out| out[0] = DVectorView::from(a).dot(&DVectorView::from(b)));
            case.time("faer", |out| {
                out[0] = faer::RowRef::from_slice(a) * faer::ColRef::from_slice(b);
            });
            case.time("OpenBLAS", |out| out[0] = openblas::dot(a, b));
        }
        "max" => {
            let [a] = case.inputs();
            reduce(case, [a], f32::MIN, |[a]| a, |x, y| if x > y { x } else { y });
            case.time("ndarray", |out| out[0] = aview1(a).fold(f32::MIN, |x, &y| x.max(y)));
        }
        "squared-differences" => {
            let [a, b] = case.inputs();
            reduce(case, [a, b], 0.0, |[a, b]| (a - b) * (a - b), |x, y| x + y);
            case.time("ndarray", |out| {
                out[0] = Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + (a - b) * (a - b));
            });
        }
        "sum-axis-0" => sum_axis(case, 0),
        "sum-axis-1" => sum_axis(case, 1),
        "exp-sin" => exp_sin(case),
        _ => {}
    }
}

fn fused(case: &Case) {
    let [a, b, c, d, e] = case.inputs::<f32, _>();
    case.time("loop", |out| {
        let [a, b, c, d, e] = [a, b, c, d, e].map(|input| &input[..out.len()]);
        for (i, out) in out.iter_mut().enumerate() {
            *out = a[i] * b[i] + c[i] * d[i] - e[i];
        }
    });
    case.time("ndarray", |out| {
        let zip = Zip::from(out).and(a).and(b).and(c).and(d).and(e);
        zip_for_each!(case, zip, |out, a, b, c, d, e| *out = a * b + c * d - e);
    });
}

fn fused_new(case: &Case) {
    let [a, b, c, d, e] = case.inputs::<f32, _>();
    let collect = |out: &mut Vec<f32>| {
        let zip = a.iter().zip(b).zip(c).zip(d).zip(e);
        *out = zip.map(|((((a, b), c), d), e)| a * b + c * d - e).collect();
    };
    case.time_with("loop", Vec::new(), collect, Vec::clone);
    let map_collect = |out: &mut ndarray::Array1<f32>| {
        let zip = Zip::from(a).and(b).and(c).and(d).and(e);
        *out = zip.map_collect(|a, b, c, d, e| a * b + c * d - e);
    };
    case.time_with("ndarray", Default::default(), map_collect, |out| out.to_vec());
}

fn rev_rotate(case: &Case) {
    let [a, b] = case.inputs::<f32, _>();
    let count = a.len() / 3;
    let (a_low, a_high) = a.split_at(count);
    let (b_low, b_high) = b.split_at(count);
    case.time("loop", |out| {
        let (front, back) = out.split_at_mut(a_high.len());
        for (out, a, b) in [(front, a_high, b_high), (back, a_low, b_low)] {
            for ((out, a), b) in out.iter_mut().zip(a.iter().rev()).zip(b) {
                *out = a + b;
            }
        }
    });
    case.time("ndarray", |out| {
        let (front, back) = out.split_at_mut(a_high.len());
        for (out, a, b) in [(front, a_high, b_high), (back, a_low, b_low)] {
            let backwards = aview1(a).slice_move(s![..;-1]);
            Zip::from(out).and(backwards).and(b).for_each(|out, a, b| *out = a + b);
        }
    });
}

fn stencil(case: &Case) {
    let (a, [width, _]) = (case.input::<f32>(0), case.dims(0));
    let n = width - 2;
    let offsets = [(0, 1), (2, 1), (1, 0), (1, 2), (1, 1)];
    case.time("loop", |out| {
        for (row, out) in out.chunks_exact_mut(n).enumerate() {
            let [up, down, left, right, centre] =
                offsets.map(|(i, j)| &a[(row + i) * width + j..][..n]);
            for (j, out) in out.iter_mut().enumerate() {
                *out = up[j] + down[j] + left[j] + right[j] - 4.0 * centre[j];
            }
        }
    });
    let [up, down, left, right, centre] =
        offsets.map(|(i, j)| matrix(a, width).slice_move(s![i..i + n, j..j + n]));
    case.time("ndarray", |out| {
        Zip::from(matrix_mut(out, n)).and(up).and(down).and(left).and(right).and(centre).for_each(
            |out, up, down, left, right, centre| *out = up + down + left + right - 4.0 * centre,
        );
    });
}

fn add_transposed(case: &Case) {
    let ([a, b], [n, _]) = (case.inputs::<f32, _>(), case.dims(0));
    case.time("loop", |out| {
        for (i, (out, a)) in out.chunks_exact_mut(n).zip(a.chunks_exact(n)).enumerate() {
            for ((out, a), b) in out.iter_mut().zip(a).zip(b.chunks_exact(n)) {
                *out = a + b[i];
            }
        }
    });
    case.time("ndarray", |out| {
        let zip = Zip::from(matrix_mut(out, n)).and(matrix(a, n)).and(matrix(b, n).reversed_axes());
        zip.for_each(|out, a, b| *out = a + b);
    });
    case.time("nalgebra", |out| {
        let mut out = DMatrixViewMut::from_slice(out, n, n);
        DMatrixView::from_slice(b, n, n).transpose_to(&mut out);
        out += DMatrixView::from_slice(a, n, n);
    });
}

fn permute(case: &Case) {
    let (a, dims @ [n, ..]) = (case.input::<f32>(0), case.dims::<4>(0));
    case.time("loop", |out| {
        for (row, out) in out.chunks_exact_mut(n).enumerate() {
            let (i, j, k) = (row / (n * n), row / n % n, row % n);
            let plane = &a[(k * n + j) * n * n..][..n * n];
            out.iter_mut().zip(plane.chunks_exact(n)).for_each(|(out, line)| *out = line[i]);
        }
    });
    let permuted = ArrayView4::from_shape(dims, a).unwrap().permuted_axes([3, 1, 0, 2]);
    case.time("ndarray", |out| ArrayViewMut4::from_shape(dims, out).unwrap().assign(&permuted));
}

/// A fold with independent accumulators, which the compiler may vectorise.
fn fold_lanes<const LANES: usize, const INPUTS: usize>(
    inputs: [&[f32]; INPUTS],
    identity: f32,
    term: impl Fn([f32; INPUTS]) -> f32,
    combine: impl Fn(f32, f32) -> f32,
) -> f32 {
    let len = inputs[0].len();
    let inputs = inputs.map(|input| &input[..len]);
    let chunks = inputs.map(|input| input.as_chunks::<LANES>().0);
    let mut total = identity;
    if len >= LANES {
        let mut lanes = [identity; LANES];
        for chunk in 0..len / LANES {
            for (lane, value) in lanes.iter_mut().enumerate() {
                *value = combine(*value, term(chunks.map(|chunks| chunks[chunk][lane])));
            }
        }
        let mut eighths = [identity; 8];
        for group in lanes.as_chunks::<8>().0 {
            eighths = std::array::from_fn(|lane| combine(eighths[lane], group[lane]));
        }
        total = eighths.into_iter().fold(identity, &combine);
    }
    (len - len % LANES..len).fold(total, |total, i| combine(total, term(inputs.map(|x| x[i]))))
}

/// The best number of accumulators depends on the vector width, so two are tried.
fn reduce<const INPUTS: usize>(
    case: &Case,
    inputs: [&[f32]; INPUTS],
    identity: f32,
    term: impl Fn([f32; INPUTS]) -> f32 + Copy,
    combine: impl Fn(f32, f32) -> f32 + Copy,
) {
    case.time("loop, 32 lanes", |out| {
        out[0] = fold_lanes::<32, _>(inputs, identity, term, combine)
    });
    case.time("loop, 64 lanes", |out| {
        out[0] = fold_lanes::<64, _>(inputs, identity, term, combine)
    });
}

fn sum_axis(case: &Case, axis: usize) {
    let (a, [n, _]) = (case.input::<f32>(0), case.dims(0));
    if axis == 0 {
        case.time("loop", |out| {
            out.fill(0.0);
            for row in a.chunks_exact(n) {
                out.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            }
        });
    } else {
        case.time("loop", |out| {
            for (sum, row) in out.iter_mut().zip(a.chunks_exact(n)) {
                *sum = fold_lanes::<32, _>([row], 0.0, |[value]| value, |x, y| x + y);
            }
        });
    }
    case.time("ndarray", |out| aview_mut1(out).assign(&matrix(a, n).sum_axis(Axis(axis))));
}

fn exp_sin(case: &Case) {
    const CHUNK: usize = 4096;
    let [a, b] = case.inputs::<f32, _>();
    case.time("loop", |out| {
        for_chunks(case, out, CHUNK, |chunk, out| {
            for ((out, a), b) in out.iter_mut().zip(&a[chunk * CHUNK..]).zip(&b[chunk * CHUNK..]) {
                *out = a.exp() * b.sin();
            }
        });
    });
    case.time("ndarray", |out| {
        zip_for_each!(case, Zip::from(out).and(a).and(b), |out, a, b| *out = a.exp() * b.sin());
    });
}
