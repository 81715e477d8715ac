//! What allocates. The counting allocator needs a binary of its own.
#![cfg(feature = "std")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    hint::black_box,
};

use psiray::prelude::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: passed on from the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: passed on from the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations<T>(work: impl FnOnce() -> T) -> usize {
    let before = ALLOCATIONS.get();
    black_box(work());
    ALLOCATIONS.get() - before
}

fn square(n: usize) -> Array<f32, shape![_, _]> {
    Array::from_fn([n, n], |[i, j]| (i + 2 * j) as f32)
}

#[test]
fn a_fused_expression_allocates_nothing() {
    for n in [3, 40, 300] {
        let (m, mut y, order) = (square(n), square(n), iota(n).rev().eval());
        let counts = [
            allocations(|| y.assign(m.rotate(1) * 2.0 + m.along(n!(1)).rev())),
            allocations(|| y += &m * m.t() - m.pick(0)),
            allocations(|| y.view_mut().t().rev().assign(m.drop(1).cat(m.take(1)))),
            allocations(|| y.assign(m.drop(2).pad(1, 1).t().ravel().rev().reshape([n, n]))),
            allocations(|| y.assign(m.gather(&order).map(|x| x + 1.0))),
            allocations(|| y.assign((&m * 0.001).exp() * m.sin())),
            allocations(|| y.assign(m.pick(0).outer(m.pick(1)))),
            allocations(|| y.view_mut().pick(0).assign((&m * &m).along(n!(0)).sum())),
            allocations(|| y.view_mut().pick(0).assign(m.inner(m.pick(1)))),
            allocations(|| ((&m - m.t()).norm_sqr().sum(), m.max(), m.argmax())),
        ];
        assert_eq!(counts, [0; 10], "at {n} by {n}");
    }
}

#[test]
fn eval_allocates_only_its_result() {
    let m = square(100);
    assert_eq!(allocations(|| (m.rotate(1) + m.t()).eval()), 1);
    let small = Inline::<f32, shape![8, 8]>::from_fn(|[i, j]| (i + j) as f32);
    assert_eq!(allocations(|| (small.inner(&small) + small.t()).eval_inline()), 0);
}

#[test]
fn staged_operands_allocate_only_the_first_time() {
    for n in [5, 70] {
        let (m, mut y, taps) = (square(n), square(n), array![1.0f32, 2.0, 1.0]);
        let mut round = || {
            [
                allocations(|| y.assign(&m - m.along(n!(0)).sum())),
                allocations(|| y.assign(m.t().inner(&m).inner(m.rev()))),
                allocations(|| y += m.along(n!(1)).convolve(&taps, Mode::Same)),
                allocations(|| y.assign(m.convolve(taps.outer(&taps), Mode::Same))),
                allocations(|| y.assign(m.cumsum().t() * 2.0)),
                allocations(|| y.assign(m.sort().rev())),
                #[cfg(feature = "fft")]
                allocations(|| y.assign(m.along(n!(1)).fft().along(n!(0)).fft().norm_sqr())),
            ]
        };
        round();
        let counts = round();
        assert!(counts.iter().all(|&count| count == 0), "{counts:?} at {n} by {n}");
    }
}

#[test]
#[cfg(feature = "fft")]
fn signals_allocate_nothing_after_the_first() {
    use psiray::signal::{FftFilter, StreamingFir};
    let (x, h) = (Array::<f32, _>::ones([100_000]), Array::<f32, _>::ones([300]));
    let (mut y, mut bins) = (x.clone(), x.rfft().eval());
    for decimation in [1, 3, 40] {
        let mut filter = StreamingFir::<f32>::decimating(&h, decimation);
        let counts = [1, 0, 64, 1024, 1025, 100_000, 7].map(|len| {
            let mut results = y.view_mut().take(filter.results(len));
            allocations(|| results.assign(filter.process(x.take(len))))
        });
        assert_eq!(counts[1..], [0; 6], "decimation {decimation}");
    }
    let filter = FftFilter::new(&h);
    let mut round = || {
        y.assign(x.fft_convolve(&filter, Mode::Same));
        bins.assign(y.rfft());
        y.assign(bins.irfft(x.len()));
    };
    round();
    assert_eq!(allocations(round), 0);
}

#[test]
#[cfg(all(feature = "fft", feature = "linalg"))]
fn radar_frames_allocate_nothing_after_the_first() {
    use psiray::signal::radar::{Beamformer, Cfar, Mvdr, RangeDoppler, steering};
    let looks = steering::<f32, _, _>(20, 0.5, iota(30).cast::<f64>());
    let mut frame = Array::from_fn([20, 7, 600], |[c, p, s]| Complex::cis((c * s * s + p) as f32));
    let mut filter = RangeDoppler::new(&Array::ones([9]), &Array::ones([7])).unwrap();
    let (mut mvdr, mut beams) = (Mvdr::new(0.01).unwrap(), Beamformer::default());
    let mut cfar = Cfar::new(8, 16, 1e-6).unwrap();
    let counts = [0.0, 1e3, 1e4].map(|echo| {
        frame[[0, 0, 300]].re += echo;
        allocations(|| {
            mvdr.train(frame.along(n!(1)).pick(1)).unwrap();
            beams.set_weights(mvdr.weights(&looks).unwrap()).unwrap();
            cfar.detect(beams.power(filter.process(frame.conj()).unwrap()).unwrap()).unwrap();
            beams.spectrum(frame.along(n!(1)).pick(0)).unwrap();
            cfar.peaks();
        })
    });
    assert_eq!(counts[1..], [0; 2]);
    assert!(!cfar.peaks().is_empty());
}

#[test]
#[cfg(feature = "linalg")]
fn factorisations_allocate_nothing_after_the_first() {
    use psiray::linalg::{Cholesky, Eigh, Lu, Qr};
    let a = Array::from_fn([70, 70], |[i, j]| 1.0 / (1 + i.abs_diff(j)) as f32);
    let (mut qr, mut lu, mut b) = (Qr::default(), Lu::default(), square(70));
    let (mut cholesky, mut eigh) = (Cholesky::default(), Eigh::default());
    let mut round = || {
        [
            allocations(|| qr.factor(&a).and_then(|()| qr.solve_in_place(b.view_mut())).unwrap()),
            allocations(|| lu.factor(&a).and_then(|()| lu.solve_in_place(b.view_mut())).unwrap()),
            allocations(|| cholesky.factor(&a).unwrap()),
            allocations(|| cholesky.solve_in_place(b.view_mut()).unwrap()),
            allocations(|| eigh.factor(a.t() * 2.0).unwrap()),
        ]
    };
    round();
    assert_eq!(round(), [0; 5]);
}
