//! QR and the radar chain.

use psiray::{
    linalg::Qr,
    prelude::*,
    signal::radar::{Beamformer, RangeDoppler},
};
use psiray_benches::{C32, Case};

use crate::{NAME, input, matrix, vector};

pub fn run(case: &Case) {
    match case.kernel.as_str() {
        "qr" => qr(case),
        "radar" => radar(case),
        _ => {}
    }
}

/// Times the factorisation into R and reflections, from a row-major matrix.
fn qr(case: &Case) {
    let a = matrix::<C32>(case, 0);
    case.time_with(
        NAME,
        Qr::default(),
        |qr| qr.factor(&a).unwrap(),
        |qr| qr.r().abs().eval().into_vec(),
    );
}

fn radar(case: &Case) {
    let dims @ [_, pulses, _] = case.dims(0);
    let frame = input::<C32, _>(case, 0, dims);
    let mut filter = RangeDoppler::new(&vector::<C32>(case, 1), &Array::ones([pulses])).unwrap();
    // The case applies its weights as they are, and a beamformer conjugates them.
    let beams = Beamformer::new(matrix::<C32>(case, 2).conj()).unwrap();
    case.time_with(
        NAME,
        beams,
        |beams| _ = beams.power(filter.process(&frame).unwrap()).unwrap(),
        |beams| beams.last_power().eval().into_vec(),
    );
}
