//! The radar chain, against its defining sums, synthetic scenes and a recorded frame.

use std::f64::consts::{PI, TAU};

use psiray::{
    element::simd::Level,
    prelude::*,
    signal::{
        Window,
        radar::{Beamformer, Cfar, ErrorKind, Mvdr, RadarFloat, RangeDoppler, steering},
    },
};

use self::noise::Noise;

#[path = "../../examples/support/noise.rs"]
mod noise;

type C64 = Complex<f64>;
type Cube<T = C64> = Array<T, shape![_, _, _]>;

fn rounded<R: RadarFloat>(value: f64) -> R {
    num_traits::cast(value).unwrap()
}

fn narrow<R: RadarFloat, S: Shape>(values: &Array<C64, S>) -> Array<Complex<R>, S> {
    values.map(|z| Complex::new(rounded(z.re), rounded(z.im))).eval()
}

fn decibels(power: f64) -> f64 {
    10.0 * power.log10()
}

fn defining_sums(frame: &Cube, pulse: &[C64], window: &[f64]) -> Cube {
    let [channels, pulses, samples] = frame.dims();
    let dims = [channels, pulses, samples - pulse.len() + 1];
    let compressed = Array::from_fn(dims, |[c, p, range]| {
        let echo = &frame.as_slice()[(c * pulses + p) * samples + range..];
        pulse.iter().zip(echo).map(|(tap, sample)| tap.conj() * sample).sum::<C64>() * window[p]
    });
    Array::from_fn(dims, |[c, bin, range]| {
        let turn = |p: usize| Complex::cis(-TAU * (p * bin % pulses) as f64 / pulses as f64);
        (0..pulses).map(|p| compressed[[c, p, range]] * turn(p)).sum()
    })
}

#[test]
fn range_doppler_equals_its_defining_sums_at_every_level() {
    fn check<R: RadarFloat>(
        frame: &Cube,
        pulse: &Array<C64, shape![_]>,
        expected: &Cube,
        window: &[f64],
    ) {
        let window: Array<R, _> = window.iter().map(|&weight| rounded(weight)).collect();
        let (mut filter, frame) =
            (RangeDoppler::new(&narrow(pulse), &window).unwrap(), narrow(frame));
        let size = ((pulse.len() * window.len()) as f64).sqrt();
        let tolerance = 20.0 * size * <R as num_traits::Float>::epsilon().into();
        for level in Level::available() {
            let cells = level.run(|| filter.process(&frame).unwrap().eval());
            assert_eq!(cells.dims(), expected.dims());
            let gap = |(cell, wanted): (&Complex<R>, &C64)| {
                (C64::new(cell.re.into(), cell.im.into()) - wanted).norm()
            };
            assert!(
                cells.iter().zip(expected).all(|pair| gap(pair) < tolerance),
                "{level:?}, {:?}",
                frame.dims()
            );
        }
    }
    let mut noise = Noise::new(1);
    for (dims, taps) in [
        ([0, 2, 9], 3),
        ([1, 1, 1], 1),
        ([2, 3, 40], 40),
        ([1, 7, 256], 5),
        ([1, 2, 512], 512),
        ([2, 9, 513], 17),
        ([1, 16, 300], 2),
        ([1, 2, 1301], 128),
        ([1, 1, 2100], 300),
    ] {
        let (frame, pulse) =
            (Array::from_fn(dims, |_| noise.sample()), Array::from_fn([taps], |_| noise.sample()));
        let window = Vec::from_iter((0..dims[1]).map(|p| 1.0 / (1 + p % 3) as f64));
        let expected = defining_sums(&frame, pulse.as_slice(), &window);
        check::<f32>(&frame, &pulse, &expected, &window);
        check::<f64>(&frame, &pulse, &expected, &window);
    }
}

#[test]
fn beam_power_equals_its_defining_sums_at_every_level() {
    fn check<R: RadarFloat>() {
        let (mut noise, mut beams) = (Noise::new(2), Beamformer::<R>::default());
        for (count, dims) in
            [(0, [2, 1, 20]), (2, [0, 1, 20]), (1, [1, 1, 1]), (5, [3, 2, 33]), (17, [9, 3, 16])]
        {
            let weights = Array::from_fn([count, dims[0]], |_| noise.sample());
            let cells = Array::from_fn(dims, |_| noise.sample());
            let expected = Array::from_fn([count, dims[1], dims[2]], |[beam, bin, range]| {
                (0..dims[0])
                    .map(|c| weights[[beam, c]].conj() * cells[[c, bin, range]])
                    .sum::<C64>()
                    .norm_sqr()
            });
            beams.set_weights(&narrow(&weights)).unwrap();
            let (stored, transposed) = (narrow(&cells), narrow(&cells.t().eval()));
            for level in Level::available() {
                let power = level.run(|| beams.power(&stored).unwrap().eval());
                assert_eq!(level.run(|| beams.power(transposed.t()).unwrap().eval()), power);
                assert_eq!(power.dims(), expected.dims());
                let tolerance = 500.0 * <R as num_traits::Float>::epsilon().into();
                assert!(
                    power.iter().zip(&expected).all(|(&a, b)| (a.into() - b).abs() < tolerance)
                );
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn mvdr_finds_a_target_that_a_jammer_hides_from_conventional_beams() {
    let (mut noise, dims @ [channels, pulses, samples]) = (Noise::new(3), [8, 16, 300]);
    let pulse = Array::from_fn([32], |[k]| Complex::cis(PI * (k * k) as f64 / 32.0));
    let arrival = |degrees: f64, channel: usize| {
        Complex::cis(PI * channel as f64 * degrees.to_radians().sin())
    };
    let (degrees, cells) =
        (array![-40.0, -20.0, 0.0, 20.0], [(0, 13, 0), (3, 5, 140), (2, 0, 268)]);
    let mut quiet = Array::from_fn(dims, |_| noise.sample());
    for (beam, bin, range) in cells {
        for (c, p, k) in
            (0..channels * pulses * 32).map(|at| (at / 32 / pulses, at / 32 % pulses, at % 32))
        {
            let doppler = Complex::from_polar(0.25, TAU * (bin * p) as f64 / pulses as f64);
            quiet[[c, p, range + k]] += arrival(degrees[[beam]], c) * doppler * pulse[[k]];
        }
    }
    // 70 dB over the noise: in single precision, a covariance would have no digits left.
    let jamming = Array::from_fn([pulses, samples], |_| noise.sample() * 3000.0);
    let jammed =
        Array::from_fn(dims, |at @ [c, p, k]| quiet[at] + arrival(41.0, c) * jamming[[p, k]]);
    let (quiet, jammed) = (narrow::<f32, _>(&quiet), narrow::<f32, _>(&jammed));

    let mut filter = RangeDoppler::new(&narrow(&pulse), &Window::Hamming.periodic(pulses)).unwrap();
    let mut found = |frame: &Cube<Complex<f32>>, beams: &mut Beamformer<f32>| {
        let mut cfar = Cfar::new(2, 24, 1e-7).unwrap();
        cfar.detect(beams.power(filter.process(frame).unwrap()).unwrap()).unwrap();
        let mut peaks =
            Vec::from_iter(cfar.peaks().iter().map(|at| (at.beam, at.doppler, at.range)));
        peaks.sort_by_key(|peak| peak.2);
        peaks
    };
    let looks = steering(channels, 0.5, &degrees);
    let mut conventional = Beamformer::conventional(&looks).unwrap();
    assert_eq!(found(&quiet, &mut conventional), cells);
    assert_eq!(found(&jammed, &mut conventional), []);

    let mut mvdr = Mvdr::new(0.0).unwrap();
    mvdr.train(jammed.along(n!(1)).pick(0)).unwrap();
    let mut adaptive = Beamformer::new(mvdr.weights(&looks).unwrap()).unwrap();
    assert_eq!(found(&jammed, &mut adaptive), cells);
    for (beam, &look) in degrees.iter().enumerate() {
        let gain = |from: f64| {
            let weight = |c: usize| adaptive.weights()[[beam, c]];
            (0..channels)
                .map(|c| C64::new(weight(c).re.into(), (-weight(c).im).into()) * arrival(from, c))
                .sum::<C64>()
        };
        assert!((gain(look) - 1.0).norm() < 1e-3 && decibels(gain(41.0).norm_sqr()) < -85.0);
    }
}

#[test]
fn cfar_keeps_its_false_alarm_rate_at_any_level_and_at_the_ends() {
    let (mut noise, dims @ [beams, bins, ranges]) = (Noise::new(4), [4, 2000, 50]);
    let power = Array::from_fn(dims, |[beam, ..]| {
        noise.sample().norm_sqr() as f32 * 1e4f32.powi(beam as i32 - 2)
    });
    for (guard, training, rate) in [(2, 8, 1e-2), (0, 1, 5e-2), (1, 100, 1e-3)] {
        let mut cfar = Cfar::new(guard, training, rate).unwrap();
        let alarms = cfar.detect(&power).unwrap();
        let at_ends = alarms.iter().filter(|alarm| !(2..ranges - 2).contains(&alarm.range)).count();
        for (count, cells) in [(alarms.len(), ranges), (at_ends, 4)] {
            let expected = rate * (beams * bins * cells) as f64;
            assert!(
                (count as f64 - expected).abs() < 4.0 * expected.sqrt(),
                "{count} for {expected}"
            );
        }
    }
}

#[test]
fn cfar_trains_on_exactly_its_window() {
    let power = array![[[1e30, 1.0, 3.0, 500.0, 100.0, 500.0, 5.0, 7.0, 1e30]]];
    // Four cells that sum to 16, and (1 + f)⁻⁴ = rate, put the threshold at 16 f.
    for (factor, expected) in [(6.24f64, Some(4.0)), (6.26, None)] {
        let mut cfar = Cfar::new(1, 2, (1.0 + factor).powi(-4)).unwrap();
        let middle = cfar.detect(&power).unwrap().iter().find(|cell| cell.range == 4);
        assert_eq!(middle.map(|cell| cell.noise), expected);
    }
}

#[test]
fn bad_input_is_named() {
    let ones = |dims: [usize; 2]| Array::<C64, _>::ones(dims);
    let (pulse, window) = (Array::<C64, _>::ones([4]), Array::ones([2]));
    let mut filter = RangeDoppler::new(&pulse, &window).unwrap();
    let (mut mvdr, mut cfar) =
        (Mvdr::<f64>::new(0.0).unwrap(), Cfar::<f64>::new(2, 4, 0.1).unwrap());
    let errors = [
        (RangeDoppler::new(&Array::zeros([0]), &window).err(), "cannot be empty"),
        (
            RangeDoppler::new(&pulse, &Array::from_elem([2], f64::NAN)).err(),
            "NaN or infinity in the window",
        ),
        (
            filter.process(&Array::ones([1, 3, 9])).err(),
            "shape [1, 3, 9] is not channels of 2 pulses",
        ),
        (filter.process(&Array::ones([1, 2, 3])).err(), "of at least 4 samples"),
        (Beamformer::<f64>::conventional(&Array::zeros([1, 2])).err(), "steering vector 0 is zero"),
        (
            Beamformer::new(&ones([1, 2])).unwrap().spectrum(&ones([3, 5])).err(),
            "3 channels, and the weights 2",
        ),
        (Mvdr::<f64>::new(-1.0).err(), "not negative, but is -1"),
        (mvdr.train(&ones([3, 9])).err(), "use more snapshots or more loading"),
        (mvdr.weights(&ones([1, 3])).err(), "untrained"),
        (
            mvdr.train(&ones([1, 9])).and_then(|()| mvdr.spectrum(&ones([1, 3]))).err(),
            "have 3 channels",
        ),
        (Cfar::<f64>::new(1, 4, 1.0).err(), "between 0 and 1"),
        (cfar.detect(&Array::ones([1, 1, 5])).err(), "5 ranges are too few for 2 guard cells"),
        (cfar.detect(&Array::from_elem([1, 1, 9], -3.0)).err(), "negative, NaN or infinite"),
    ];
    for (error, expected) in errors {
        assert!(
            error.as_ref().is_some_and(|error| error.to_string().contains(expected)),
            "{expected}: {error:?}"
        );
    }

    let mut frame = Array::ones([1, 2, 30]);
    frame[[0, 1, 7]] = C64::from(f64::NAN);
    let power = filter.process(&frame).unwrap().norm_sqr().eval();
    assert_eq!(cfar.detect(&power).unwrap_err().kind(), ErrorKind::NotFinite);
}

#[cfg(feature = "npy")]
#[test]
#[ignore = "needs PSIRAY_DATA"]
fn a_recorded_frame_gives_its_reference_angle_spectra() {
    let data =
        std::path::PathBuf::from(std::env::var_os("PSIRAY_DATA").expect("PSIRAY_DATA is not set"));
    let mut frame: Cube = psiray::npy::read(data.join("radar/doppler_example_1.npy")).unwrap();
    frame.update(|word| C64::new((word.re as u16 as i16).into(), (word.im as u16 as i16).into()));
    let range_60 = frame.along(n!(2)).fft().along(n!(2)).pick(60).eval();
    let cell = range_60.along(n!(0)).fft().drop(7).take(1).t().eval();
    let snapshots = (&range_60 - range_60.along(n!(0)).sum() / 128.0).t().eval();

    let looks = steering(8, 0.5, iota(361).map(|look| look as f64 / 2.0 - 90.0));
    let (mut beams, mut mvdr) =
        (Beamformer::conventional(&looks).unwrap(), Mvdr::new(1e-3).unwrap());
    mvdr.train(&snapshots).unwrap();
    for (spectrum, peaks, levels) in [
        (beams.spectrum(&cell).unwrap().eval(), [7.5, -13.5], [108.815322, 87.044598, 104.628582]),
        (
            beams.spectrum(&snapshots).unwrap().eval(),
            [7.5, -13.5],
            [68.616862, 51.446698, 64.456630],
        ),
        (mvdr.spectrum(&looks).unwrap().eval(), [-13.5, 7.5], [56.662989, 33.924120, 39.701626]),
    ] {
        let power = spectrum.as_slice();
        let mut maxima =
            Vec::from_iter((1..360).filter(|&k| power[k] > power[k - 1].max(power[k + 1])));
        maxima.sort_by(|&a, &b| power[b].total_cmp(&power[a]));
        assert_eq!([maxima[0], maxima[1]].map(|look| look as f64 / 2.0 - 90.0), peaks);
        // At the peak, at -35° and at 0°.
        for (look, level) in [maxima[0], 110, 180].into_iter().zip(levels) {
            assert!(
                (decibels(power[look]) - level).abs() < 1e-5,
                "{} for {level}",
                decibels(power[look])
            );
        }
    }
}
