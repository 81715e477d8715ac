use core::{cell::Cell, fmt::Debug};
use std::{vec, vec::Vec};

use num_complex::Complex;

use super::{fir, gemm};
use crate::{
    element::{
        Binary, Element, ElementType, Format, MaxPlus, MaxTimes, MinPlus, Monoid, PlusTimes,
        Semiring, Starting,
        ops::{Closure, Plus},
        simd::Level,
    },
    eval::block::{Block, Matrix, Rect, Strided},
};

/// A seeded source of small numbers.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    /// Small and whole, so that float sums are exact in any order.
    fn whole(&mut self) -> i8 {
        self.below(15) as i8 - 7
    }

    fn real<T: From<i8>>(&mut self) -> T {
        self.whole().into()
    }

    fn complex<T: From<i8>>(&mut self) -> Complex<T> {
        Complex::new(self.real(), self.real())
    }
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    Rows,
    Columns,
    Reversed,
    /// Stored, but for its first and last columns.
    Margins,
    Lazy,
}

const LAYOUTS: [Layout; 5] =
    [Layout::Rows, Layout::Columns, Layout::Reversed, Layout::Margins, Layout::Lazy];

/// An operand that checks every rectangle that it is asked for.
struct Operand<T> {
    values: Vec<T>,
    dims: [usize; 2],
    layout: Layout,
}

impl<T: Copy> Operand<T> {
    fn new(dims: [usize; 2], layout: Layout, value: impl FnMut() -> T) -> Self {
        let values = core::iter::repeat_with(value).take(dims[0] * dims[1]).collect();
        Self { values, dims, layout }
    }

    fn random(dims: [usize; 2], dice: &mut Dice, value: fn(&mut Dice) -> T) -> Self {
        Self::new(dims, LAYOUTS[dice.below(LAYOUTS.len())], || value(dice))
    }

    fn strided(&self, rect: Rect) -> Strided<T> {
        let [rows, cols] = self.dims;
        assert!(rect.rows > 0 && rect.row + rect.rows <= rows, "{rect:?} of {rows} rows");
        assert!(rect.cols > 0 && rect.col + rect.cols <= cols, "{rect:?} of {cols} columns");
        let (start, row_stride, col_stride) = match self.layout {
            Layout::Columns => (0, 1, rows as isize),
            Layout::Reversed => (rows * cols - 1, -(cols as isize), -1),
            _ => (0, cols as isize, 1),
        };
        let first = self.values.as_ptr().cast_mut().wrapping_add(start);
        Strided { first, row_stride, col_stride }.from(rect.row, rect.col)
    }

    fn get(&self, row: usize, col: usize) -> T {
        // SAFETY: `strided` checks the index (E1).
        unsafe { *self.strided(Rect { row, col, rows: 1, cols: 1 }).first }
    }
}

impl<T: Copy> Matrix<T> for Operand<T> {
    fn stored(&self, rect: Rect) -> Option<Strided<T>> {
        Some(self.strided(rect)).filter(|_| match self.layout {
            Layout::Lazy => false,
            Layout::Margins => rect.col > 0 && rect.col + rect.cols < self.dims[1],
            _ => true,
        })
    }

    unsafe fn fill(&self, rect: Rect, out: Block<T>) {
        // SAFETY: `strided` checks the rectangle (E1), and the caller vouches for `out` (E2).
        unsafe { self.strided(rect).fill(Rect { row: 0, col: 0, ..rect }, out) }
    }
}

/// What `kernel` writes over `stale` values, in rows that lie `gap` apart.
fn written<T: Copy + Debug + PartialEq>(
    [rows, cols]: [usize; 2],
    gap: usize,
    stale: T,
    kernel: impl FnOnce(Block<T>),
) -> Vec<T> {
    let mut memory = vec![stale; rows * (cols + gap)];
    kernel(Block::dense(memory.as_mut_ptr(), cols + gap));
    let rows = memory.chunks(cols + gap);
    assert!(rows.clone().all(|row| row[cols..].iter().all(|&beyond| beyond == stale)));
    rows.flat_map(|row| &row[..cols]).copied().collect()
}

fn product<A: Element, B: Element, P: Semiring<A, B, Output: Debug + PartialEq>>(
    pair: P,
    a: &Operand<A>,
    b: &Operand<B>,
    swapped: bool,
) -> Vec<P::Output> {
    let ([rows, depth], [_, cols]) = if swapped { (b.dims, a.dims) } else { (a.dims, b.dims) };
    let stale = pair.mul().apply(a.values[0], b.values[0]);
    // SAFETY: the extents are the operands' own (E1), and `written` makes room (E2, E3).
    written([rows, cols], 1, stale, |out| unsafe {
        gemm(pair, a, b, swapped, rows, cols, depth, out)
    })
}

fn filtered<A: Element, B: Element, P: Semiring<A, B, Output: Debug + PartialEq>>(
    pair: P,
    signal: &Operand<A>,
    taps: &Operand<B>,
    steps: [usize; 2],
) -> Vec<P::Output> {
    let [rows, cols] = [0, 1].map(|k| (signal.dims[k] - taps.dims[k]) / steps[k] + 1);
    let stale = pair.mul().apply(signal.values[0], taps.values[0]);
    // SAFETY: every window is inside the signal (E1), and `written` makes room (E2, E3).
    written([rows, cols], cols % 2, stale, |out| unsafe {
        fir(pair, signal, taps, taps.dims, steps, rows, cols, out)
    })
}

fn naive<A, B, P: Semiring<A, B>>(
    pair: P,
    [rows, cols, depth]: [usize; 3],
    term: impl Fn(usize, usize, usize) -> (A, B),
) -> Vec<P::Output> {
    let add = |total, (a, b)| pair.add().apply(total, pair.mul().apply(a, b));
    (0..rows * cols)
        .map(|at| {
            (0..depth).map(|k| term(at / cols, at % cols, k)).fold(pair.add().identity(), add)
        })
        .collect()
}

/// Compares products and filters of many shapes and layouts with plain loops, at every level.
fn agrees_with_loops<A: Element, B: Element, P: Semiring<A, B, Output: Debug + PartialEq>>(
    pair: P,
    left: fn(&mut Dice) -> A,
    right: fn(&mut Dice) -> B,
) {
    let dice = &mut Dice(size_of::<(A, B, P::Output)>() as u64);
    let mut shapes =
        vec![[1, 1, 1], [9, 67, 330], [53, 3, 200], [2, 530, 250], [2, 2, 17_000], [11, 200, 70]];
    shapes.extend([[70, 1, 40], [33, 2, 35], [40, 1, 33], [50, 4, 32], [1100, 3, 32]]);
    // Panels that the first tiles pack, singly and in blocks, and in more than one block of terms.
    shapes.extend([[26, 150, 70], [50, 135, 330]]);
    shapes.extend((0..12).map(|_| [20, 130, 12].map(|most| 1 + dice.below(most))));
    for shape @ [rows, cols, depth] in shapes {
        let swapped = dice.below(2) == 1;
        let (a_dims, b_dims) =
            if swapped { ([depth, cols], [rows, depth]) } else { ([rows, depth], [depth, cols]) };
        let (mut a, mut b) =
            (Operand::random(a_dims, dice, left), Operand::random(b_dims, dice, right));
        if rows > 24 && cols > 128 {
            *(if swapped { &mut a.layout } else { &mut b.layout }) = Layout::Rows;
        }
        let expected = naive(pair, shape, |i, j, k| {
            if swapped { (a.get(k, j), b.get(i, k)) } else { (a.get(i, k), b.get(k, j)) }
        });
        for level in Level::available() {
            let found = level.run(|| product(pair, &a, &b, swapped));
            assert!(found == expected, "{shape:?} {:?} {:?} {level:?}", a.layout, b.layout);
        }
    }

    let mut shapes = vec![
        [1, 1, 1, 1, 1],
        [1, 5000, 1, 3, 1],
        [1, 140, 1, 300, 1],
        [2, 9, 20, 15, 2],
        [40, 6, 5, 1, 1],
        [1, 3, 1, 17_000, 1],
        [1, 30, 1, 2, 2000],
        [1, 400, 1, 19, 2],
        [2, 290, 1, 258, 1],
        [9, 150, 3, 7, 1],
        [5, 100, 5, 4, 1],
        [4, 70, 4, 5, 2],
        [4, 90, 66, 4, 1],
        [13, 150, 7, 7, 1],
        [6, 70, 6, 2, 1],
        [8, 100, 11, 40, 1],
        [3, 140, 5, 3, 1],
        [1, 300, 1, 71, 1],
        [1, 200, 1, 70, 2],
        [2, 300, 2, 11, 3],
        [1200, 2, 3, 3, 1],
        [70, 31, 1, 4, 1],
        [9, 7, 5, 5, 1],
    ];
    // Groups of every size, in rows that end on either side of a tile's and a vector's edge.
    shapes.extend((93..=97).chain(125..=129).map(|cols| [2, cols, 2, 2 + cols % 7, 1]));
    shapes.extend((0..14).map(|_| [3, 700, 2, 6, 4].map(|most| 1 + dice.below(most))));
    let mut shapes = Vec::from_iter(shapes.into_iter().map(|shape| (shape, 1)));
    shapes.extend([([1100, 2, 9, 1, 1], 1), ([700, 2, 19, 1, 1], 3), ([70, 4, 3, 1, 1], 5)]);
    shapes.extend([([3, 2, 300, 1, 1], 2), ([5, 2, 2, 1, 1], 9000), ([6, 150, 5, 5, 1], 2)]);
    shapes.extend([([5, 70, 4, 5, 2], 2), ([40, 3, 7, 1, 1], 2)]);
    for shape @ ([rows, cols, tall, wide, step], down) in shapes {
        let dims = [(rows - 1) * down + tall, (cols - 1) * step + wide];
        let signal = Operand::random(dims, dice, left);
        let taps = Operand::random([tall, wide], dice, right);
        let expected = naive(pair, [rows, cols, tall * wide], |r, c, k| {
            (signal.get(r * down + k / wide, c * step + k % wide), taps.get(k / wide, k % wide))
        });
        for level in Level::available() {
            let found = level.run(|| filtered(pair, &signal, &taps, [down, step]));
            assert!(found == expected, "{shape:?} {:?} {level:?}", signal.layout);
        }
    }
}

#[test]
fn real_floats() {
    agrees_with_loops(PlusTimes, Dice::real::<f32>, Dice::real::<f32>);
    agrees_with_loops(PlusTimes, Dice::real::<f64>, Dice::real::<f64>);
}

#[test]
fn complex_floats() {
    agrees_with_loops(PlusTimes, Dice::complex::<f32>, Dice::complex::<f32>);
    agrees_with_loops(PlusTimes, Dice::complex::<f64>, Dice::complex::<f64>);
}

#[test]
fn complex_with_real() {
    agrees_with_loops(PlusTimes, Dice::complex::<f32>, Dice::real::<f32>);
    agrees_with_loops(PlusTimes, Dice::real::<f64>, Dice::complex::<f64>);
}

#[test]
fn widening_integers() {
    agrees_with_loops(
        PlusTimes,
        |dice| dice.real::<i16>() * 4000,
        |dice| dice.real::<i16>() * 4000,
    );
}

#[test]
fn least_and_greatest_totals() {
    let spread = |dice: &mut Dice| dice.below(999) as f32 - 500.0;
    agrees_with_loops(MinPlus, spread, spread);
    agrees_with_loops(MaxPlus, spread, spread);
    agrees_with_loops(MaxTimes, spread, spread);
}

#[test]
fn terms_as_written_keep_their_order_and_sides() {
    let add =
        Starting(7, Closure(|total: i32, term: i32| total.wrapping_mul(31).wrapping_add(term)));
    let mul = Closure(|a: i8, b: i16| i32::from(a) - 3 * i32::from(b));
    agrees_with_loops((add, mul), Dice::whole, Dice::real::<i16>);
}

#[test]
fn a_type_that_only_describes_itself_as_a_float_keeps_its_own_arithmetic() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Doubled(f32);
    impl Element for Doubled {
        const TYPE: ElementType = ElementType::Real(Format::F32);
    }
    #[derive(Clone, Copy)]
    struct Scale;
    impl Binary<Doubled, f32> for Scale {
        type Output = f32;
        const OP: crate::element::Op = crate::element::Op::Mul;

        fn apply(&self, a: Doubled, b: f32) -> f32 {
            a.0 / 2.0 * b
        }
    }
    agrees_with_loops((Plus, Scale), |dice| Doubled(dice.real()), Dice::real::<f32>);
}

#[test]
fn a_closure_runs_once_per_term() {
    let calls = Cell::new(0);
    let mul = Closure(|a: i32, b: i32| {
        calls.set(calls.get() + 1);
        a * b
    });
    let ones = |dims| Operand::new(dims, Layout::Rows, || 1);
    product((Plus, mul), &ones([11, 5]), &ones([5, 19]), false);
    filtered((Plus, mul), &ones([1, 150]), &ones([1, 4]), [1, 1]);
    // Each helper multiplies once more, for its stale value.
    assert_eq!(calls.get(), 11 * 5 * 19 + 147 * 4 + 2);
}

#[test]
fn a_few_rows_times_a_large_operand_touch_only_those_rows() {
    fn check<T: Element + Debug + PartialEq + From<i16>>()
    where
        PlusTimes: Semiring<T, Output = T>,
    {
        let ones = |dims| Operand::new(dims, Layout::Rows, || T::from(1));
        for level in Level::available() {
            let sums = level.run(|| product(PlusTimes, &ones([3, 260]), &ones([260, 256]), false));
            assert!(sums == [T::from(260); 3 * 256], "{level:?}");
        }
    }
    check::<i32>();
    check::<f32>();
}

#[test]
fn spare_lanes_do_not_overflow() {
    let mut signal = Operand::new([1, 4], Layout::Rows, || 0);
    let mut taps = Operand::new([1, 2], Layout::Rows, || 1);
    (signal.values[3], taps.values[0]) = (i32::MAX, 2);
    assert_eq!(filtered(PlusTimes, &signal, &taps, [1, 1]), [0, 0, i32::MAX]);

    // Nor do windows that would straddle two rows.
    let mut values = [0, 0, i32::MAX].into_iter().cycle();
    let rows = Operand::new([9, 3], Layout::Rows, || values.next().unwrap());
    assert_eq!(filtered(PlusTimes, &rows, &taps, [1, 1]), [0, i32::MAX].repeat(9));
}

#[test]
fn a_nan_reaches_only_its_own_windows() {
    let mut signal = Operand::new([1, 700], Layout::Rows, || 1.0f32);
    signal.values[300] = f32::NAN;
    let taps = Operand::new([1, 5], Layout::Reversed, || 1.0f32);
    for level in Level::available() {
        for sums in level.run(|| {
            [filtered(PlusTimes, &signal, &taps, [1, 1]), filtered(MinPlus, &signal, &taps, [1, 1])]
        }) {
            assert!((0..sums.len()).filter(|&at| sums[at].is_nan()).eq(296..=300), "{level:?}");
        }
    }
}

#[test]
fn a_nan_term_reaches_least_and_greatest_totals() {
    fn check<P: Semiring<f32, Output = f32>>(pair: P, factor: f32, input: f32) {
        // In the first block of terms and in the second.
        for k in [0, 329] {
            let mut a = Operand::new([9, 330], Layout::Rows, || 1.0);
            let mut b = Operand::new([330, 5], Layout::Rows, || 1.0);
            (a.values[8 * 330 + k], b.values[k * 5 + 4]) = (factor, input);
            let expected = naive(pair, [9, 5, 330], |i, j, k| (a.get(i, k), b.get(k, j)));
            assert!(expected[9 * 5 - 1].is_nan());
            let numbers = |totals: &[f32]| -> Vec<_> {
                totals.iter().map(|&total| (!total.is_nan()).then_some(total)).collect()
            };
            for level in Level::available() {
                assert_eq!(
                    numbers(&level.run(|| product(pair, &a, &b, false))),
                    numbers(&expected)
                );
            }
        }
    }
    check(MinPlus, f32::NAN, 1.0);
    check(MinPlus, f32::INFINITY, f32::NEG_INFINITY);
    check(MaxPlus, 1.0, f32::NAN);
    check(MaxPlus, f32::INFINITY, f32::NEG_INFINITY);
    check(MaxTimes, 0.0, f32::INFINITY);
    check(MaxTimes, f32::NEG_INFINITY, 0.0);
}

#[test]
fn a_nan_factor_is_found_below_rows_that_are_tame() {
    let mut a = Operand::new([110, 330], Layout::Rows, || 1.0f32);
    a.values[99 * 330] = f32::NAN;
    let b = Operand::new([330, 5], Layout::Columns, || 1.0f32);
    for level in Level::available() {
        let least = level.run(|| product(MinPlus, &a, &b, false));
        assert!((0..least.len()).filter(|&at| least[at].is_nan()).eq(99 * 5..100 * 5), "{level:?}");
    }
}

#[test]
fn rounding_does_not_depend_on_place_or_layout() {
    let dice = &mut Dice(1);
    let mut fraction = || dice.below(1000) as f32 / 999.0;
    let (row, col): (Vec<f32>, Vec<f32>) = (0..400).map(|_| (fraction(), fraction())).unzip();
    let repeated = |values: &[f32], dims: [usize; 2], layout| {
        let mut values = values.iter().copied().cycle();
        Operand::new(dims, layout, || values.next().unwrap())
    };
    for level in Level::available() {
        let totals = |rows, cols| {
            let a = repeated(&row, [rows, 400], Layout::Rows);
            level.run(|| {
                product(PlusTimes, &a, &repeated(&col, [400, cols], Layout::Columns), false)
            })
        };
        assert_eq!(totals(9, 115), [totals(1, 1)[0]; 9 * 115]);
        assert_eq!(totals(40, 2), [totals(1, 1)[0]; 40 * 2]);
        // Factors that lie down the columns take tiles of their own.
        let a = Operand {
            dims: [37, 400],
            layout: Layout::Columns,
            values: row.iter().flat_map(|&x| [x; 37]).collect(),
        };
        let narrow = level
            .run(|| product(PlusTimes, &a, &repeated(&col, [400, 13], Layout::Columns), false));
        assert_eq!(narrow, [totals(1, 1)[0]; 37 * 13]);

        let taps = repeated(&row, [1, 300], Layout::Rows);
        let signal = repeated(&col[..7], [1, 299 + 7 * 23], Layout::Rows);
        let sums = level.run(|| filtered(PlusTimes, &signal, &taps, [1, 1]));
        assert!(sums.chunks(7).all(|period| period == &sums[..7]), "{level:?}");

        // Whole tiles and those at the edge take part.
        let taps = repeated(&row, [4, 5], Layout::Rows);
        let image = repeated(&col[..7], [9, 7 * 20], Layout::Rows);
        let sums = level.run(|| filtered(PlusTimes, &image, &taps, [1, 1]));
        assert!((0..sums.len()).all(|at| sums[at] == sums[at % 136 % 7]), "{level:?}");

        // Taps that go by columns round alike in a piece too low for their own tiles.
        let taps = repeated(&row, [6, 5], Layout::Rows);
        let [low, high] = [8, 14].map(|rows| {
            let image = repeated(&col[..7], [rows, 7 * 20], Layout::Rows);
            level.run(|| filtered(PlusTimes, &image, &taps, [1, 1]))
        });
        assert!((0..high.len()).all(|at| high[at] == low[at % 136 % 7]), "{level:?}");
    }
}

#[test]
fn long_sums_stay_accurate() {
    let depth = 1 << 19;
    let tenths = Operand::new([1, depth], Layout::Rows, || 0.1f32);
    let ones = |dims| Operand::new(dims, Layout::Rows, || 1.0f32);
    let exact = depth as f64 * f64::from(0.1f32);
    let by_product = product(PlusTimes, &tenths, &ones([depth, 1]), false)[0];
    let by_filter = filtered(PlusTimes, &tenths, &ones([1, depth]), [1, 1])[0];
    for total in [by_product, by_filter] {
        // A running total is off by 5e-3.
        assert!((f64::from(total) / exact - 1.0).abs() < 5e-6, "{total}");
    }
}
