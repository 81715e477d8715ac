//! Filters and FFTs.

use psiray::{prelude::*, signal::FftFilter};
use psiray_benches::{C32, Case};

use crate::{matrices, time_assign, time_of, vectors};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "fir/f32" => {
            time_of!(case, vectors::<f32, _>, |signal, taps| signal.convolve(taps, Mode::Valid))
        }
        "fir/c32" => {
            time_of!(case, vectors::<C32, _>, |signal, taps| signal.convolve(taps, Mode::Valid))
        }
        "fir-by-fft" => {
            let [signal, taps] = &vectors::<C32, _>(case);
            let filter = FftFilter::new(taps);
            time_assign!(case, signal.fft_convolve(&filter, Mode::Valid));
        }
        "convolve-2d" => {
            time_of!(case, matrices::<f32, _>, |image, taps| image.convolve(taps, Mode::Valid), par)
        }
        "fft-axis-0" => time_of!(case, matrices::<C32, _>, |x| x.along(n!(0)).fft()),
        "fft-axis-1" => time_of!(case, matrices::<C32, _>, |x| x.along(n!(1)).fft()),
        _ => {}
    }
}
