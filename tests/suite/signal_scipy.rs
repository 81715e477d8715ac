//! Signal processing, against NumPy, SciPy and a recorded electrocardiogram.

use std::{env, fmt::Write, path::PathBuf};

use psiray::{
    element::CastTo,
    npy,
    prelude::*,
    signal::{StreamingFir, Window, fftfreq, low_pass, rfftfreq},
};
use tempfile::TempDir;

use crate::{
    python,
    signal::{C64, MODES, assert_close, noise},
};

/// Evaluates each line of `cases.txt`. `z(seed, shape)` is the start of one of the saved noises.
const SCRIPT: &str = r#"
import pathlib, sys
import numpy as np
from scipy import signal
directory = pathlib.Path(sys.argv[1])
noises = np.load(directory / "noises.npy")
def z(seed: int, *shape: int) -> np.ndarray:
    return noises[seed, : np.prod(shape)].reshape(shape)
for number, case in enumerate((directory / "cases.txt").read_text().splitlines()):
    np.save(directory / f"{number}.npy", np.asarray(eval(case), complex))
"#;

/// Python expressions, each with psiray's shape and values for it.
#[derive(Default)]
struct Cases(Vec<(String, Vec<usize>, Vec<C64>)>);

impl Cases {
    fn add<T: CastTo<C64>, S: Shape>(&mut self, python: String, found: Array<T, S>) {
        let values = found.iter().map(|&value| value.cast_to()).collect();
        self.0.push((python, found.dims().as_ref().to_vec(), values));
    }

    fn check(self, tolerance: f64) {
        let directory = TempDir::new().unwrap();
        let path = |name: &str| directory.path().join(name);
        let noises = noise(70_000, 0).cat(&noise(70_000, 1)).eval();
        npy::write(path("noises.npy"), &noises.into_shape([2, 70_000]).unwrap()).unwrap();
        let mut lines = String::new();
        self.0.iter().for_each(|(python, ..)| writeln!(lines, "{python}").unwrap());
        std::fs::write(path("cases.txt"), lines).unwrap();
        python::run(SCRIPT, directory.path());
        for (number, (python, dims, found)) in self.0.iter().enumerate() {
            let reader = npy::Reader::open(path(&format!("{number}.npy"))).unwrap();
            assert_eq!(reader.dims(), dims, "{python}");
            let expected: Array<C64, shape![_]> = reader.flattened().read().unwrap();
            assert_close(found, expected.as_slice(), tolerance, python);
        }
    }
}

#[test]
#[ignore = "needs SciPy"]
fn windows_and_designs_match_scipy() {
    let windows = [
        (Window::Rectangular, "'boxcar'"),
        (Window::Bartlett, "'bartlett'"),
        (Window::Hann, "'hann'"),
        (Window::Hamming, "'hamming'"),
        (Window::Blackman, "'blackman'"),
        (Window::BlackmanHarris, "'blackmanharris'"),
        (Window::Nuttall, "'nuttall'"),
        (Window::FlatTop, "'flattop'"),
        (Window::Kaiser { beta: 0.0 }, "('kaiser', 0)"),
        (Window::Kaiser { beta: 8.6 }, "('kaiser', 8.6)"),
        (Window::Kaiser { beta: 26.0 }, "('kaiser', 26)"),
        (Window::Tukey { alpha: 0.0 }, "('tukey', 0)"),
        (Window::Tukey { alpha: 0.3 }, "('tukey', 0.3)"),
        (Window::Tukey { alpha: 2.0 }, "('tukey', 2)"),
        (Window::Gaussian { sigma: 2.5 }, "('gaussian', 2.5)"),
    ];
    let mut cases = Cases::default();
    for (window, name) in windows {
        assert!(
            window.symmetric::<f64, _>(0).is_empty() && window.periodic::<f64, _>(0).is_empty()
        );
        for len in [1, 2, 3, 8, 13, 64, 101] {
            let python = |periodic| format!("signal.get_window({name}, {len}, {periodic})");
            cases.add(python("False"), window.symmetric::<f64, _>(len));
            cases.add(python("True"), window.periodic::<f64, _>(len));
        }
        for taps in [1, 3, 8, 13, 64, 101] {
            let python = format!("signal.firwin({taps}, 7, window={name}, fs=50)");
            cases.add(python, low_pass::<f64, _>(taps, 7.0, 50.0, window).unwrap());
        }
    }
    cases.check(1e-14);
}

#[test]
#[ignore = "needs SciPy"]
fn transforms_match_numpy() {
    let mut cases = Cases::default();
    for len in [1, 2, 3, 6, 7, 16, 97, 202, 1000, 1009, 4096] {
        cases.add(format!("np.fft.fftfreq({len}, 0.3)"), fftfreq(len, 0.3));
        cases.add(format!("np.fft.rfftfreq({len}, 0.3)"), rfftfreq(len, 0.3));
        let x = noise(len * 15, 0).into_shape([3, len, 5]).unwrap();
        let bins = x.along(n!(1)).take(len / 2 + 1);
        let z = format!("z(0, 3, {len}, 5)");
        cases.add(format!("np.fft.rfft({z}.real, axis=1)"), x.re().along(n!(1)).rfft().eval());
        cases.add(format!("np.fft.rfft({z}.real)"), x.re().along(n!(-1)).rfft().eval());
        cases.add(format!("np.fft.irfft({z}, {len}, axis=1)"), bins.along(n!(1)).irfft(len).eval());
        let (all, two) = ((n!(0), n!(1), n!(2)), (n!(0), n!(1)));
        cases.add(format!("np.fft.fftn({z})"), x.along(all).fft().eval());
        cases.add(format!("np.fft.ifftn({z}, axes=(0, 1))"), x.along(two).ifft().eval());
        let half = x.re().along(n!(2)).rfft().along(two).fft();
        cases.add(format!("np.fft.rfftn({z}.real)"), half.eval());
        cases.add(format!("np.fft.fftshift({z})"), x.along(all).fftshift().eval());
        cases.add(format!("np.fft.ifftshift({z}, 1)"), x.along(n!(1)).ifftshift().eval());
    }
    cases.check(1e-13);
}

#[test]
#[ignore = "needs SciPy"]
fn filters_match_scipy() {
    let mut cases = Cases::default();
    for (len, taps) in [(1, 1), (7, 7), (97, 2), (1009, 31), (65536, 128), (65537, 1024)] {
        let (x, h) = (noise(len, 0), noise(taps, 1));
        let (zx, zh) = (format!("z(0, {len})"), format!("z(1, {taps})"));
        for mode in MODES {
            let name = format!("{mode:?}").to_lowercase();
            let python = |part| format!("signal.convolve({zx}{part}, {zh}{part}, '{name}')");
            cases.add(python(""), x.fft_convolve(&h, mode).eval());
            cases.add(python(".real"), x.re().fft_convolve(h.re(), mode).eval());
        }
        if len < 2000 {
            let mut filter = StreamingFir::decimating(&h, 3);
            let mut found = filter.process(x.take(len / 2)).eval().into_vec();
            found.extend(filter.process(x.drop(len / 2)).eval().iter());
            found.extend(filter.flush().eval().iter());
            cases.add(format!("signal.upfirdn({zh}, {zx}, down=3)"), Array::from(found));
        }
    }
    cases.check(1e-13);
}

fn electrocardiogram() -> Array<i16, shape![_]> {
    let data = PathBuf::from(env::var_os("PSIRAY_DATA").expect("PSIRAY_DATA is not set"));
    let words: Array<u16, shape![_]> = npy::read(data.join("ecg/ecg.npy")).unwrap();
    assert_eq!((words.len(), words.min(), words.max()), (108_000, Some(327), Some(1754)));
    (words.cast::<i16>() - 1024).eval()
}

#[test]
#[ignore = "needs PSIRAY_DATA"]
fn the_electrocardiogram_filters_exactly_in_integers() {
    let x = electrocardiogram();
    assert_eq!((&x.as_slice()[..4], x.sum()), (&[-49, -43, -37, -35][..], -3_566_349));
    let y = x.convolve(&array![2i16, 1, 0, -1, -2], Mode::Full).eval();
    assert_eq!((y.len(), &y.as_slice()[..5]), (108_004, &[-98, -135, -117, -58, 38][..]));
    assert_eq!((y.max(), y.argmax()), (Some(861), Some([35_825])));
    assert_eq!((y.min(), y.argmin()), (Some(-1280), Some([35_834])));
    assert_eq!((&y * &y).sum(), 1_602_375_956);
}

#[test]
#[ignore = "needs PSIRAY_DATA"]
fn the_electrocardiogram_passes_a_low_pass_by_every_method() {
    let x = (electrocardiogram().cast::<f64>() / 200.0).eval();
    let h: Array<f64, _> = low_pass(101, 40.0, 360.0, Window::Hamming).unwrap();
    let mut stream = StreamingFir::new(&h);
    let mut streamed = Vec::new();
    for second in x.as_slice().chunks(360) {
        streamed.extend(stream.process(View::from(second)).eval().into_vec());
    }
    streamed.extend(stream.flush().eval().into_vec());
    let streamed = Array::from(streamed[50..108_050].to_vec());
    for y in [x.convolve(&h, Mode::Same).eval(), x.fft_convolve(&h, Mode::Same).eval(), streamed] {
        assert_eq!(y.argmax(), Some([15_307]));
        for (found, expected) in [
            (h[[50]], 0.221980791609),
            (y[[0]], -0.134121558915),
            (y[[54_000]], -0.121161337058),
            (y[[107_999]], -0.240530279268),
            (y.max().unwrap(), 3.637926631552),
            (((&y * &y).sum() / 108_000.0).sqrt(), 0.620398774362),
        ] {
            assert!((found - expected).abs() < 1e-11, "{found}, {expected}");
        }
    }
}
