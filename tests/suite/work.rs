//! Laziness never multiplies work, and `explain()` says how the work is done.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use psiray::{
    element::{Binary, Op, ops::Plus},
    form::program::{Kernel, Program, RunError},
    prelude::*,
    shape::IntoShape,
};

#[derive(Default)]
struct Reads(AtomicUsize);

impl Reads {
    fn of<S: Shape>(&self, x: impl Operand<i64, S>) -> Expr<impl Lazy<i64>, S> {
        x.map(|value| {
            self.0.fetch_add(1, Relaxed);
            value
        })
    }

    /// Checks the reads since the last call.
    #[track_caller]
    fn at_most(&self, most: usize) {
        let count = self.0.swap(0, Relaxed);
        assert!((1..=most).contains(&count), "{count} reads, where {most} are enough");
    }
}

fn ones<Z: IntoShape>(dims: Z) -> Array<i64, Z::Shape> {
    Array::ones(dims)
}

#[test]
fn a_reduction_inside_an_expression_runs_once() {
    let reads = Reads::default();
    let x = reads.of(iota(1_000_000).cast::<i64>());
    let centred = (x - x.along(n!(0)).sum()).eval();
    assert_eq!((centred[[0]], centred[[999_999]]), (-499_999_500_000, -499_998_500_001));
    reads.at_most(2_000_000);

    for [m, n] in [[3, 4], [60, 70], [2, 5000], [5000, 2]] {
        let x = ones([m, n]);
        let x = reads.of(&x);
        assert_eq!((x - x.along(n!(0)).sum()).eval()[[0, 0]], 1 - m as i64);
        reads.at_most(2 * m * n);
        let row_sums = x.along(n!(1)).sum().insert_axis(n!(1)).broadcast([m, n]);
        assert_eq!((x - row_sums).ravel().rotate(1).max(), Some(1 - n as i64));
        reads.at_most(2 * m * n);
    }
}

#[test]
fn a_costly_operand_that_is_read_many_times_is_evaluated_once() {
    let (reads, m, taps) = (Reads::default(), ones([50, 40]), ones([9]));
    let sums = reads.of(&m).along(n!(1)).sum();
    assert_eq!(sums.windows(10).sum(), 41 * 10 * 40);
    reads.at_most(2000);
    assert_eq!(sums.outer(&taps).sum(), 9 * 2000);
    reads.at_most(2000);
    assert_eq!(sums.convolve(&taps, Mode::Full).sum(), 9 * 2000);
    reads.at_most(2000);
    assert_eq!(sums.gather(iota(500) % 50).sum(), 10 * 2000);
    reads.at_most(2000);
    assert_eq!(sums.pad_with(0, 450, padding::Wrap).sum(), 10 * 2000);
    reads.at_most(2000);
    assert_eq!(sums.reshape_cyclic([500]).sum(), 10 * 2000);
    reads.at_most(2000);
    assert_eq!(sums.rotate(3).reshape([5, 10]).t().ravel().broadcast([10, 50]).sum(), 10 * 2000);
    reads.at_most(2000);
    assert_eq!(sums.cumsum().broadcast([10, 50]).max(), Some(2000));
    reads.at_most(2000);
}

#[test]
fn a_product_of_products_is_cubic() {
    let (reads, j) = (Reads::default(), ones([32, 32]));
    assert!(reads.of(j.inner(&j)).inner(&j).eval().iter().all(|&x| x == 1024));
    reads.at_most(32 * 32);
    assert!(j.inner(reads.of(j.inner(&j)).t()).eval().iter().all(|&x| x == 1024));
    reads.at_most(32 * 32);

    let j = Array::<f64, _>::ones([256, 256]);
    assert_eq!(kernels(j.inner(&j).inner(&j).explain()), [[Kernel::Product]; 2]);
}

#[test]
fn a_slice_of_a_costly_operand_computes_only_that_slice() {
    let (reads, m, taps) = (Reads::default(), ones([60, 60]), ones([5]));
    let product = reads.of(&m).inner(&m);
    assert_eq!(product.take(2).sum(), 2 * 3600);
    reads.at_most(2 * 60);
    assert_eq!(product.psi([7, 9]).value(), 60);
    reads.at_most(60);
    assert_eq!(product.diagonal().sum(), 3600);
    reads.at_most(3600);
    assert_eq!(product.rotate(5).take(2).sum(), 2 * 3600);
    reads.at_most(2 * 60);
    assert_eq!(product.cat(&m).drop(58).sum(), 3 * 3600);
    reads.at_most(2 * 60);
    assert_eq!(product.ravel().take(120).sum(), 2 * 3600);
    reads.at_most(2 * 3600);
    assert_eq!(reads.of(&m).along(n!(1)).cumsum().take(2).sum(), 60 * 61);
    reads.at_most(2 * 60);
    assert_eq!(reads.of(m.ravel()).convolve(&taps, Mode::Valid).take(40).sum(), 200);
    reads.at_most(40 * 5);
}

fn kernels(program: Program) -> Vec<Vec<Kernel>> {
    program.stages.into_iter().map(|stage| stage.kernels).collect()
}

#[test]
fn slices_reduce_to_one_loop() {
    let b = array![1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
    let a = b.rev().drop(n!(3)).take(n!(4));
    assert_eq!(a.eval(), array![7, 6, 5, 4]);
    let text = a.explain().to_string();
    assert!(text.contains("a[i] = b[6 - i]") && text.matches("for ").count() == 1, "{text}");
}

#[test]
fn explain_names_the_kernel() {
    use Kernel::{Filter, Product, ReduceAcross, ReduceAlong, Scalar, Tiles, Vector};
    let (m, wide) = (Array::<f64, _>::ones([512, 512]), Array::<f64, _>::ones([512, 1024]));
    let (x, h) = (m.ravel().eval(), Array::<f64, _>::ones([16]));
    let cases = [
        ((&array![1.0, 2.0] * 2.0).explain(), Scalar),
        ((m.rotate(1) * 2.0 + m.along(n!(1)).rev()).explain(), Vector),
        ((&m + m.t()).explain(), Tiles),
        (m.along(n!(1)).sum().explain(), ReduceAlong),
        (m.along(n!(0)).sum().explain(), ReduceAcross),
        (m.t().inner(&m).explain(), Product),
        (m.rev().inner(&m).explain(), Product),
        (wide.along(n!(1)).step(2).inner(&m).explain(), Product),
        (m.inner_with(MinPlus, &m).explain(), Product),
        (x.convolve(&h, Mode::Same).explain(), Filter),
        (x.pad(15, 15).windows(16).inner(h.rev()).explain(), Filter),
        (m.along(n!(0)).correlate(&h, Mode::Valid).explain(), Filter),
        (m.convolve(h.reshape([4, 4]), Mode::Full).explain(), Filter),
    ];
    for (program, kernel) in cases {
        assert!(program.result().kernels.contains(&kernel), "no {kernel:?} in\n{program}");
        assert_eq!(program.stages.len(), 1, "{program}");
    }
}

#[test]
fn explain_shows_what_is_staged() {
    let m = Array::<f32, _>::ones([64, 48]);
    let staged = |program: Program| -> Vec<_> { program.stages.iter().map(|s| s.dims()).collect() };
    assert_eq!(staged((&m - m.along(n!(0)).sum()).explain()), [vec![48], vec![64, 48]]);
    assert_eq!(staged(m.t().inner(&m).inner(m.t()).explain()), [[48, 48], [48, 64]]);
    assert_eq!(staged((&m - m.pick(0) * 2.0).explain()), [[64, 48]]);
}

#[test]
fn a_closure_is_printed_but_not_interpreted() {
    let (program, inputs) = array![1, 2].map(|x| x + 1).lower();
    assert!(program.to_string().contains("<closure>(b[i])"), "{program}");
    assert_eq!(program.run(&inputs), Err(RunError::Closure));
}

#[test]
fn a_strided_slice_of_a_product_multiplies_only_its_rows() {
    let (reads, m) = (Reads::default(), ones([60, 60]));
    let slice = reads.of(&m).inner(&m).step(20);
    assert_eq!(slice.explain().result().dims(), [3, 60]);
    assert_eq!(slice.eval().sum(), 3 * 3600);
    reads.at_most(3 * 60);
    assert_eq!(slice.explain().stages[0].dims(), [3, 60]);

    let columns = m.inner(reads.of(&m)).along(n!(1)).step(7);
    assert_eq!(columns.rev().eval().sum(), 9 * 3600);
    reads.at_most(9 * 60);
    assert_eq!(reads.of(&m).inner(&m).inner(&m).drop(1).step(5).step(4).sum(), 3 * 60 * 3600);
    reads.at_most(3 * 60);
}

#[test]
fn what_follows_a_product_is_applied_to_each_tile_as_it_is_finished() {
    #[derive(Clone, Copy)]
    struct Counted<'a>(&'a AtomicUsize);
    impl Binary<i64, i64> for Counted<'_> {
        type Output = i64;
        const OP: Op = Op::Named("counted");

        fn apply(&self, a: i64, b: i64) -> i64 {
            self.0.fetch_add(1, Relaxed);
            a * b
        }
    }

    let (a, b, mut c) = (ones([100, 30]), ones([30, 200]), ones([100, 200]));
    let (products, longest_wait) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let scaled = a.inner_with((Plus, Counted(&products)), &b).map(|total| {
        longest_wait.fetch_max(products.swap(0, Relaxed), Relaxed);
        2 * total
    });
    assert!((scaled + &c).eval().iter().all(|&x| x == 61));
    c -= scaled;
    assert!(c.iter().all(|&x| x == -59));
    // No level holds more than 8 × 8 of these totals in registers.
    assert!((30..=8 * 8 * 30).contains(&longest_wait.into_inner()));
}

#[test]
fn an_inner_kronecker_product_is_formed_once() {
    let (reads, b) = (Reads::default(), Array::from_fn([5, 6], |[i, j]| (i * 6 + j) as i64));
    let (a, c) = (ones([4, 3]), ones([7, 9]));
    let nested = reads.of(&a).kron(&b).kron(&c).eval();
    assert_eq!(nested, Array::from_fn([140, 162], |[i, j]| b[[i / 7 % 5, j / 9 % 6]]));
    reads.at_most(4 * 3 * 5 * 6);
}
