//! The parts of a pulse-Doppler radar's processing chain, in `f32` or `f64`, on one thread.
//!
//! | part | from | to |
//! |---|---|---|
//! | [`RangeDoppler`] | samples by channel, pulse and time | cells by channel, Doppler bin and range |
//! | [`steering`] | bearings | a plane wave's phase at each channel |
//! | [`Mvdr`] | snapshots and steering vectors | weights that null interference |
//! | [`Beamformer`] | weights and cells | power by beam, Doppler bin and range |
//! | [`Cfar`] | power | detections |
//!
//! Each part keeps its plans, scratch space and result, and lends the result. A stream of frames of
//! one shape allocates nothing after the first, unless a frame has more than 4,096 detections and
//! more than any before it. An operand that is not in row-major order in memory, such as a `cast`
//! of integer samples, is first evaluated into a buffer that the part keeps.
//!
//! ```
//! use psiray::{prelude::*, signal::{Window, radar::*}};
//!
//! // An echo of a Barker code from range 20 and 30°, turning a quarter cycle per pulse.
//! let pulse = array![1.0f32, 1.0, 1.0, -1.0, 1.0].cast::<Complex<f32>>().eval();
//! let looks = steering(8, 0.5, &array![-30.0, 0.0, 30.0]);
//! let doppler = Array::from_fn([16], |[p]| Complex::<f32>::i().powu(p as u32));
//! let echo = looks.psi([2]).outer(&doppler).outer(pulse.pad(20, 39));
//!
//! let mut filter = RangeDoppler::new(&pulse, &Window::Hann.periodic(16))?;
//! let mut beams = Beamformer::conventional(&looks)?;
//! let mut cfar = Cfar::new(1, 8, 1e-6)?;
//!
//! cfar.detect(beams.power(filter.process(echo)?)?)?;
//! let strongest = cfar.peaks()[0];
//! assert_eq!((strongest.beam, strongest.doppler, strongest.range), (2, 4, 20));
//! # Ok::<(), Error>(())
//! ```
//!
//! For adaptive beams, [`train`](Mvdr::train) an [`Mvdr`] on each frame and give its
//! [`weights`](Mvdr::weights) to [`Beamformer::set_weights`]. In `f32` they null a jammer 70 dB
//! over the noise. The range-Doppler cells are not scaled.
//!
//! To run a step alone, use the lazy operations: `fft_convolve` with `FftFilter::matched`
//! compresses pulses, `along(n!(1)).fft()` filters Doppler, and `weights().conj().inner(x)` forms
//! complex beams.
//!
//! # Limits
//!
//! - The false-alarm rate is exact for independent Gaussian noise. An oversampled or tapered pulse
//!   correlates neighbouring ranges, and raises it.
//! - `peaks` merges targets within one range and one Doppler bin of each other, whatever their
//!   bearings.
//!
//! # How it runs
//!
//! A frame takes two passes over memory.
//!
//! 1. `RangeDoppler` takes a block of ranges of one channel at a time. Eight pulses are compressed
//!    together in the L1 cache, by an overlap-save whose butterflies never cross vector lanes, and
//!    the block goes through the Doppler FFT while it is still in L2. The next rows are prefetched
//!    meanwhile.
//! 2. `Beamformer::power` keeps the beams' sums in registers and writes only their power.
//!
//! On a 2.8 GHz Ice Lake Xeon the first pass takes three quarters of the time. A fifth of that is
//! spent waiting for memory, and the rest on seven sweeps of loads, butterflies and stores in the
//! caches. The second pass runs close to the CPU's peak rate of multiply-adds.

mod beams;
mod cfar;
mod mvdr;
mod range_doppler;

use bytemuck::Pod;

pub use self::{
    beams::{Beamformer, steering},
    cfar::{Cfar, Detection},
    mvdr::Mvdr,
    range_doppler::RangeDoppler,
};
pub use crate::linalg::{Error, ErrorKind};
use crate::{
    Array, ShapeError, View,
    element::{Float, Number},
    eval::fft::radar::Kernels,
    expr::{Elementwise, Expr, IntoExpr, Node, Reduce, Reshape},
    shape::{Extent, IntoShape, Shape},
};

/// A precision that radar frames are processed in: `f32` or `f64`.
pub trait RadarFloat: Float + Pod + Into<f64> + Kernels {}

impl RadarFloat for f32 {}
impl RadarFloat for f64 {}

type Result<T = ()> = core::result::Result<T, Error>;
type Vector<T> = Array<T, (usize,)>;
type Matrix<T> = Array<T, (usize, usize)>;
type Cube<T> = Array<T, (usize, usize, usize)>;
type CubeView<'a, T> = View<'a, T, (usize, usize, usize)>;

/// Gives `array` these extents, keeping its memory and contents if it has them already.
fn resize<T: Number, S>(array: &mut Array<T, S>, dims: S::Dims) -> Result
where
    S: Shape<Dims: IntoShape<Shape = S>>,
{
    if array.dims() != dims {
        *array = Array::try_zeros(dims)?;
    }
    Ok(())
}

/// The elements of `cube` in row-major order: where they lie, or else evaluated into `staged`.
fn elements<'a, N: Node<Elem: Number> + Copy>(
    cube: &'a Expr<N, (usize, usize, usize)>,
    staged: &'a mut Cube<N::Elem>,
) -> Result<&'a [N::Elem]> {
    if let Some(stored) = cube.node.stored() {
        return Ok(stored);
    }
    resize(staged, cube.dims())?;
    staged.assign(*cube);
    Ok(staged.as_slice())
}

/// Evaluates a matrix into `out`, which takes its shape.
fn store<T: Number, Rows: Extent, Cols: Extent>(
    out: &mut Matrix<T>,
    matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
) -> Result {
    let matrix = matrix.runtime_shape();
    resize(out, matrix.dims())?;
    out.assign(matrix);
    Ok(())
}

fn wrong_shape(operation: &str, problem: core::fmt::Arguments<'_>) -> Error {
    ShapeError::new(operation, problem).into()
}

/// Refuses an operand that holds NaN or an infinity.
fn check_finite<T: Number>(operation: &str, name: &str, values: &[T]) -> Result {
    if View::from(values).is_finite().all() {
        return Ok(());
    }
    Err(Error::new(ErrorKind::NotFinite, operation, format_args!("NaN or infinity in {name}")))
}
