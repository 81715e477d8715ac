//! The operations as plain loops.

use std::cell::RefCell;

use num_traits::{Zero, clamp_max};
use psiray_benches::{
    C32,
    sweep::{TAPS, Value},
};
use rustfft::{FftPlanner, num_complex::Complex};

use crate::{
    indexing::{Loops, at, fill},
    inputs::Inputs,
    number::{Float, Number, Ordered},
};

#[inline(always)]
fn sum<U: Zero>(len: usize, term: impl Fn(usize) -> U) -> U {
    (1..len).fold(term(0), |total, k| total + term(k))
}

#[inline(always)]
fn argmax<T: Ordered>(len: usize, element: impl Fn(usize) -> T) -> usize {
    let better = |best: (usize, T), k| if element(k) > best.1 { (k, element(k)) } else { best };
    (1..len).fold((0, element(0)), better).0
}

pub fn numbers<T: Number, const L: u8, const R: usize, const C: usize>(x: Loops<T, L, R, C>) {
    let Inputs { row, column, square, taps, kernel, ref some_rows, ref some_columns, .. } =
        *x.inputs;
    let (same, one_a_row, zero) = (Loops::same, Loops::one_a_row, T::Total::zero());
    let flipped = |k: usize| taps[TAPS - 1 - k].wide();
    x.inputs.time_state(
        ("loop", Loops::<T, L, R, C>::OWN, "add in place"),
        &|| x.b.to_vec(),
        &|out| {
            for (i, out) in out[..x.rows() * x.cols()].chunks_exact_mut(x.cols()).enumerate() {
                out.iter_mut().enumerate().for_each(|(j, slot)| *slot += x.a(i, j));
            }
        },
        &Vec::clone,
    );
    x.cells("write reversed", same, |x, i, j| x.a(i, x.cols() - 1 - j) + x.b(i, x.cols() - 1 - j));
    x.cells("rev", same, |x, i, j| x.a(i, x.cols() - 1 - j) + x.b(i, j));
    x.by_rows("rotate", same, |x, i, out| {
        let last = x.cols() - 1;
        fill(&mut out[..last], |j| x.a(i, j + 1) + x.b(i, j));
        out[last] = x.a(i, 0) + x.b(i, last);
    });
    x.cells("step", |x| [x.rows(), x.cols().div_ceil(2)], |x, i, j| x.a(i, 2 * j));
    x.cells("drop", |x| [x.rows(), x.cols() - 1], |x, i, j| x.a(i, j + 1) - x.a(i, j));
    x.by_rows(
        "cat",
        |x| [x.rows(), 2 * x.cols()],
        |x, i, out| {
            let (front, back) = out.split_at_mut(x.cols());
            fill(front, |j| x.a(i, j));
            fill(back, |j| x.b(i, j));
        },
    );
    x.by_rows(
        "pad",
        |x| [x.rows(), x.cols() + 2],
        |x, i, out| {
            fill(&mut out[1..x.cols() + 1], |j| x.a(i, j));
            (out[0], out[x.cols() + 1]) = (T::zero(), T::zero());
        },
    );
    x.by_rows(
        "pad edge",
        |x| [x.rows(), x.cols() + 2],
        |x, i, out| {
            fill(&mut out[1..x.cols() + 1], |j| x.a(i, j));
            (out[0], out[x.cols() + 1]) = (x.a(i, 0), x.a(i, x.cols() - 1));
        },
    );
    x.cells("windows", |x| [x.rows(), x.cols() - 2], |x, i, j| sum(3, |k| x.a(i, j + k).wide()));
    x.cells("gather", same, |x, i, j| x.a(i, at(some_columns, j)));
    x.by_rows("cumsum", same, |x, i, out| {
        let mut total = T::Total::zero();
        fill(out, |j| {
            total += x.a(i, j).wide();
            total
        });
    });
    x.cells(
        "convolve",
        |x| [x.rows(), x.cols() - (TAPS - 1)],
        |x, i, j| sum(TAPS, |k| x.a(i, j + k).wide() * flipped(k)),
    );
    x.by_rows("correlate", same, |x, i, out| {
        let (last, term) =
            (x.cols() - 1, |j, k: usize| x.a(i, j).wide() * taps[k].conjugate().wide());
        fill(&mut out[1..last], |j| sum(TAPS, |k| term(j + k, k)));
        (out[0], out[last]) = (term(0, 1) + term(1, 2), term(last - 1, 0) + term(last, 1));
    });
    for name in ["stack", "cat down"] {
        x.by_rows(
            name,
            |x| [2 * x.rows(), x.cols()],
            |x, i, out| match i.checked_sub(x.rows()) {
                None => fill(out, |j| x.a(i, j)),
                Some(i) => fill(out, |j| x.b(i, j)),
            },
        );
    }
    if x.rows() == 1 {
        return;
    }

    x.by_rows(
        "permute",
        |x| [x.cols(), 2 * (x.rows() - 1)],
        |x, j, out| {
            out.as_chunks_mut()
                .0
                .iter_mut()
                .enumerate()
                .for_each(|(i, pair)| *pair = [x.a(i, j), x.a(i + 1, j)]);
        },
    );
    x.by_rows(
        "khatri_rao",
        |x| [2 * x.rows(), x.cols()],
        |x, i, out| {
            let (block, i) = i.checked_sub(x.rows()).map_or((0, i), |i| (1, i));
            fill(out, |j| x.b(block, j) * x.a(i, j));
        },
    );
    x.inputs.time_state(
        ("loop", Loops::<T, L, R, C>::OWN, "scatter"),
        &|| x.b.to_vec(),
        &|out| {
            for i in 0..x.rows() {
                fill(&mut out[at(some_rows, i) * x.cols()..][..x.cols()], |j| x.a(i, j));
            }
        },
        &Vec::clone,
    );
    x.cells("t", |x| [x.cols(), x.rows()], |x, i, j| x.a(j, i) + x.b(j, i));
    x.cells("pick", |x| [1, x.rows()], |x, _, i| x.a(i, 1));
    x.cells("broadcast row", same, |x, i, j| x.a(i, j) + at(row, j));
    x.cells("broadcast column", same, |x, i, j| x.a(i, j) + at(column, i));
    x.cells("rev down", same, |x, i, j| x.a(x.rows() - 1 - i, j) + x.b(i, j));
    x.by_rows("rotate down", same, |x, i, out| {
        let next = if i + 1 == x.rows() { 0 } else { i + 1 };
        fill(out, |j| x.a(next, j) + x.b(i, j));
    });
    x.cells("gather down", same, |x, i, j| x.a(at(some_rows, i), j));
    x.whole("cumsum down", x.same(), |x, out| {
        fill(&mut out[..x.cols()], |j| x.a(0, j).wide());
        for i in 1..x.rows() {
            let (above, out) = out[(i - 1) * x.cols()..][..2 * x.cols()].split_at_mut(x.cols());
            fill(out, |j| at(above, j) + x.a(i, j).wide());
        }
    });
    x.cells(
        "convolve down",
        |x| [x.rows() - (TAPS - 1), x.cols()],
        |x, i, j| sum(TAPS, |k| x.a(i + k, j).wide() * flipped(k)),
    );
    x.cells(
        "convolve 2-D",
        |x| [x.rows() - (TAPS - 1), x.cols() - (TAPS - 1)],
        |x, i, j| {
            let tap = |k: usize, l: usize| kernel[TAPS * TAPS - 1 - k * TAPS - l].wide();
            sum(TAPS, |k| sum(TAPS, |l| x.a(i + k, j + l).wide() * tap(k, l)))
        },
    );
    x.cells("omega", same, |x, i, j| x.a(i, j) + x.a(i, x.cols() - 1 - j));
    x.cells("sum across", one_a_row, |x, i, _| sum(x.cols(), |j| x.a(i, j).wide()));
    x.down("sum down", zero, |x, total, i, j| total + x.a(i, j).wide());
    x.cells("outer", same, |_, i, j| at(column, i) * at(row, j));
    x.cells("matrix by vector", one_a_row, |x, i, _| {
        sum(x.cols(), |j| x.a(i, j).wide() * at(row, j).wide())
    });
    x.down("vector by matrix", zero, |x, total, i, j| {
        total + at(column, i).wide() * x.a(i, j).wide()
    });
    if square.is_empty() {
        return;
    }

    x.by_rows(
        "kron",
        |x| [TAPS * x.rows(), TAPS * x.cols()],
        |x, i, out| {
            let (block, i) = (i / x.rows(), i % x.rows());
            for (l, out) in out.chunks_exact_mut(x.cols()).enumerate() {
                let factor = at(&kernel, block * TAPS + l);
                fill(out, |j| factor * x.a(i, j));
            }
        },
    );
    // Past this the libraries are far ahead, but none of them sums `i16` in 64 bits.
    if x.cols() > 64 && size_of::<T>() > 2 {
        return;
    }
    let add_rows = |out: &mut [T::Total], len, factor: &dyn Fn(usize) -> T, rows: &[T]| {
        out.fill(zero);
        for k in 0..len {
            let (factor, cols) = (factor(k).wide(), out.len());
            out.iter_mut()
                .enumerate()
                .for_each(|(j, o)| *o += factor * at(rows, k * cols + j).wide());
        }
    };
    x.by_rows("inner", same, |x, i, out| add_rows(out, x.cols(), &|k| x.a(i, k), square));
    x.by_rows("gram", |x| [x.cols(); 2], |x, i, out| add_rows(out, x.rows(), &|k| x.a(k, i), x.b));
}

pub fn ordered<T: Ordered, const L: u8, const R: usize, const C: usize>(x: Loops<T, L, R, C>) {
    let (one_a_row, spare) = (Loops::one_a_row, RefCell::new(Vec::new()));
    x.by_rows("sort", Loops::same, |x, i, out| {
        fill(out, |j| x.a(i, j));
        out.sort_unstable_by(T::order);
    });
    x.whole("argmax", [1, 1], |x, out| {
        let mut best = (x.a(0, 0), 0);
        x.for_each(|i, j| best = if x.a(i, j) > best.0 { (x.a(i, j), i + j) } else { best });
        out[0] = best.1;
    });
    let select = |x: Loops<T, L, R, C>, wants_lower: bool| {
        let (values, len) = (&mut *spare.borrow_mut(), x.rows() * x.cols());
        values.clear();
        (0..x.rows()).for_each(|i| values.extend((0..x.cols()).map(|j| x.a(i, j))));
        let (before, &mut upper, _) = values.select_nth_unstable_by(len / 2, T::order);
        let lower = (wants_lower && len % 2 == 0)
            .then(|| before.iter().fold(T::zero(), |most, &a| most.larger(a)));
        [lower.unwrap_or(upper), upper]
    };
    x.whole("kth", [1, 1], |x, out| out[0] = select(x, false)[1]);
    x.whole("median", [1, 1], |x, out| {
        out[0] = select(x, true).map(T::into).iter().sum::<f64>() / 2.0
    });
    x.by_rows("argsort", Loops::same, |x, i, out| {
        fill(out, |j| j);
        out.sort_by(|&j, &k| x.a(i, j).order(&x.a(i, k)));
    });
    x.cells("iota", Loops::same, |x, i, j| x.a(i, j) + T::counted(j));
    x.whole("reduce_each", [1, 1], |x, out| {
        let (mut most, mut least) = (x.a(0, 0), x.a(0, 0));
        x.for_each(|i, j| (most, least) = (most.larger(x.a(i, j)), clamp_max(x.a(i, j), least)));
        out[0] = std::hint::black_box((most, least)).0;
    });
    x.inputs.time_state(
        ("loop", Loops::<T, L, R, C>::OWN, "nonzero"),
        &Vec::new,
        &|out| {
            let (mut places, skipped) =
                (Vec::with_capacity(2 * x.rows() * x.cols()), usize::from(x.rows() == 1));
            x.for_each(|i, j| {
                if x.a(i, j) < x.b(i, j) {
                    places.extend_from_slice(&[i, j][skipped..])
                }
            });
            *out = places;
        },
        &Vec::clone,
    );
    x.inputs.time_state(
        ("loop", Loops::<T, L, R, C>::OWN, "masked"),
        &Vec::new,
        &|out| {
            let mut kept = Vec::with_capacity(x.rows() * x.cols());
            x.for_each(|i, j| kept.extend((x.a(i, j) < x.b(i, j)).then_some(x.a(i, j))));
            *out = kept;
        },
        &Vec::clone,
    );
    if x.rows() == 1 {
        return;
    }
    x.cells("max across", one_a_row, |x, i, _| {
        (1..x.cols()).fold(x.a(i, 0), |most, j| most.larger(x.a(i, j)))
    });
    x.down("max down", T::zero(), |x, most, i, j| most.larger(x.a(i, j)));
    x.cells("argmax across", one_a_row, |x, i, _| argmax(x.cols(), |j| x.a(i, j)));
    x.cells("argmax down", |x| [x.cols(), 1], |x, j, _| argmax(x.rows(), |i| x.a(i, j)));
    let square = x.inputs.square;
    if !square.is_empty() {
        x.by_rows("min-plus", Loops::same, |x, i, out| {
            fill(out, |j| x.a(i, 0) + at(square, j));
            for k in 1..x.cols() {
                let (left, row) = (x.a(i, k), &square[k * x.cols()..][..x.cols()]);
                out.iter_mut()
                    .zip(row)
                    .for_each(|(least, &right)| *least = clamp_max(left + right, *least));
            }
        });
    }
    x.whole("sort down", x.same(), |x, out| {
        let column = &mut *spare.borrow_mut();
        for j in 0..x.cols() {
            column.clear();
            column.extend((0..x.rows()).map(|i| x.a(i, j)));
            column.sort_unstable_by(T::order);
            column.iter().enumerate().for_each(|(i, &value)| out[i * x.cols() + j] = value);
        }
    });
}

pub fn floats<T: Float, const L: u8, const R: usize, const C: usize>(x: Loops<T, L, R, C>)
where
    Complex<T>: Value,
{
    let count = |len| T::from_usize(len).unwrap();
    let total = |x: Loops<T, L, R, C>, f: &dyn Fn(T) -> T| {
        sum(x.rows(), |i| sum(x.cols(), |j| f(x.a(i, j))))
    };
    let (plan, line) = (FftPlanner::new().plan_fft_forward(x.cols()), Complex::<T>::zero());
    let room = RefCell::new([x.cols(), plan.get_inplace_scratch_len()].map(|len| vec![line; len]));
    x.whole("rfft", [x.rows(), x.cols() / 2 + 1], |x, out| {
        let [line, scratch] = &mut *room.borrow_mut();
        for (i, out) in out.chunks_exact_mut(x.cols() / 2 + 1).enumerate() {
            fill(line, |j| x.a(i, j).into());
            plan.process_with_scratch(line, scratch);
            out.copy_from_slice(&line[..out.len()]);
        }
    });
    x.whole("norm", [1, 1], |x, out| out[0] = total(x, &|a| a * a).sqrt());
    x.whole("variance", [1, 1], |x, out| {
        let len = count(x.rows() * x.cols());
        let mean = total(x, &|a| a) / len;
        out[0] = total(x, &|a| (a - mean) * (a - mean)) / len;
    });
    if x.rows() == 1 {
        return;
    }
    x.cells("norm across", Loops::one_a_row, |x, i, _| sum(x.cols(), |j| x.a(i, j).powi(2)).sqrt());
    x.cells("variance across", Loops::one_a_row, |x, i, _| {
        let mean = sum(x.cols(), |j| x.a(i, j)) / count(x.cols());
        sum(x.cols(), |j| (x.a(i, j) - mean).powi(2)) / count(x.cols())
    });
    let means = RefCell::new(vec![T::zero(); x.cols()]);
    x.whole("centre", x.same(), |x, out| {
        let means = &mut means.borrow_mut()[..x.cols()];
        means.fill(T::zero());
        for i in 0..x.rows() {
            means.iter_mut().enumerate().for_each(|(j, total)| *total += x.a(i, j));
        }
        means.iter_mut().for_each(|total| *total /= count(x.rows()));
        for (i, out) in out[..x.rows() * x.cols()].chunks_exact_mut(x.cols()).enumerate() {
            fill(out, |j| x.a(i, j) - at(means, j));
        }
    });
}

/// Loops around rustfft, with its plans and scratch space kept.
pub fn complex<const L: u8, const R: usize, const C: usize>(x: Loops<C32, L, R, C>) {
    let planned = |len| {
        let plan = FftPlanner::new().plan_fft_forward(len);
        let scratch = RefCell::new(vec![C32::zero(); plan.get_inplace_scratch_len()]);
        move |lines: &mut [C32]| plan.process_with_scratch(lines, &mut scratch.borrow_mut())
    };
    let (across, down) = (planned(x.cols()), planned(x.rows()));
    x.whole("fft", x.same(), |x, out| {
        out.chunks_exact_mut(x.cols()).enumerate().for_each(|(i, out)| fill(out, |j| x.a(i, j)));
        across(out);
    });
    const STRIP: usize = 8;
    let strip = RefCell::new(vec![C32::zero(); STRIP * x.rows()]);
    x.whole("fft down", x.same(), |x, out| {
        for left in (0..x.cols()).step_by(STRIP) {
            let (rows, cols) = (x.rows(), STRIP.min(x.cols() - left));
            let strip = &mut strip.borrow_mut()[..rows * cols];
            (0..rows).for_each(|i| (0..cols).for_each(|j| strip[j * rows + i] = x.a(i, left + j)));
            down(strip);
            for i in 0..rows {
                fill(&mut out[i * x.cols() + left..][..cols], |j| at(strip, j * rows + i));
            }
        }
    });
}
