//! Steering vectors, and beams formed with any weights.

use core::f64::consts::TAU;

use num_complex::Complex;

use super::{
    Cube, CubeView, Error, ErrorKind, Matrix, RadarFloat, Result, Vector, check_finite, elements,
    resize, store, wrong_shape,
};
use crate::{
    Array, View,
    eval::fft::radar::BEAM_TILE,
    expr::{Elementwise, Evaluate, Expr, IntoExpr, Node, Reshape, Slice, Transpose},
    n,
    shape::Extent,
};

const NAME: &str = "beamformer";

/// A row for each bearing: the phases of a plane wave along a line of `channels` antennas.
///
/// Antenna `m` has `exp(2πi m spacing sin θ)`, with `spacing` in wavelengths and `θ` in degrees
/// from broadside. The other parts take any such matrix, so another geometry needs only its own.
///
/// ```
/// use psiray::{prelude::*, signal::radar::steering};
///
/// let looks: Array<Complex<f32>, shape![2, 3]> = steering(n!(3), 0.5, &array![0.0, 30.0]);
/// assert!((looks[[1, 1]] - Complex::i()).norm() < 1e-6);
/// ```
pub fn steering<R: RadarFloat, Looks: Extent, Channels: Extent>(
    channels: Channels,
    spacing: f64,
    degrees: impl IntoExpr<Elem = f64, Shape = (Looks,)>,
) -> Array<Complex<R>, (Looks, Channels)> {
    let steps = degrees.map(|degrees| TAU * spacing * degrees.to_radians().sin()).eval();
    Array::from_fn((steps.shape().0, channels), |[look, channel]| {
        let (im, re) = (steps[[look]] * channel as f64).sin_cos();
        Complex::new(R::of(re), R::of(im))
    })
}

/// A set of beams. With weights `w`, a beam's output for the snapshot `x` is `wᴴ x`. The default
/// has no beams, and is a start for [`set_weights`](Self::set_weights).
///
/// ```
/// use psiray::{prelude::*, signal::radar::{Beamformer, steering}};
///
/// let looks = steering::<f64, _, _>(4, 0.5, &array![0.0, 30.0]);
/// let mut beams = Beamformer::conventional(&looks)?;
/// // One snapshot of a wave of amplitude 3 from broadside, where the second beam has a null.
/// let power = beams.spectrum(&Array::from_elem([4, 1], Complex::from(3.0)))?;
/// assert!((power - &array![9.0, 0.0]).abs().max() < Some(1e-12));
/// # Ok::<(), psiray::signal::radar::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Beamformer<R: RadarFloat> {
    weights: Matrix<Complex<R>>,
    /// The conjugated weights as the kernel reads them.
    tiles: Cube<Complex<R>>,
    // Apart, so that taking turns between `power` and `spectrum` allocates nothing.
    each_cell: Output<R>,
    each_snapshot: Output<R>,
    spectrum: Vector<R>,
}

impl<R: RadarFloat> Beamformer<R> {
    /// A beam for each row of `weights`.
    ///
    /// # Errors
    /// If the weights are not finite.
    pub fn new<Beams: Extent, Channels: Extent>(
        weights: impl IntoExpr<Elem = Complex<R>, Shape = (Beams, Channels)>,
    ) -> Result<Self> {
        let mut beams = Self::default();
        beams.set_weights(weights).map(|()| beams)
    }

    /// Delay-and-sum beams, each with a gain of 1 towards its row of `steering`.
    ///
    /// # Errors
    /// If a steering vector is zero or not finite.
    pub fn conventional<Beams: Extent, Channels: Extent>(
        steering: impl IntoExpr<Elem = Complex<R>, Shape = (Beams, Channels)>,
    ) -> Result<Self> {
        let mut weights = steering.runtime_shape().try_eval()?;
        let energies = weights.norm_sqr().along(n!(1)).sum().eval();
        if let Some(beam) = energies.iter().position(|&energy| energy == R::ZERO) {
            let problem = format_args!("steering vector {beam} is zero");
            return Err(Error::new(ErrorKind::Parameter, NAME, problem));
        }
        weights.view_mut().t().update_with(&energies, |weight, energy| weight / energy);
        Self::new(&weights)
    }

    /// Replaces the weights.
    ///
    /// # Errors
    /// If they are not finite. There are then no beams.
    pub fn set_weights<Beams: Extent, Channels: Extent>(
        &mut self,
        weights: impl IntoExpr<Elem = Complex<R>, Shape = (Beams, Channels)>,
    ) -> Result {
        store(&mut self.weights, weights)?;
        check_finite(NAME, "the weights", self.weights.as_slice())
            .inspect_err(|_| *self = Self::default())?;
        let [beams, channels] = self.weights.dims();
        resize(&mut self.tiles, [beams.div_ceil(BEAM_TILE), channels, BEAM_TILE])?;
        for (at, weight) in self.weights.iter().enumerate() {
            let (beam, channel) = (at / channels, at % channels);
            self.tiles[[beam / BEAM_TILE, channel, beam % BEAM_TILE]] = weight.conj();
        }
        Ok(())
    }

    /// A row for each beam. `weights().conj().inner(x)` is the beams' complex output.
    pub fn weights(&self) -> View<'_, Complex<R>, (usize, usize)> {
        self.weights.view()
    }

    /// Turns cells by channel, Doppler bin and range into power by beam, Doppler bin and range.
    ///
    /// # Errors
    /// If the number of channels is not the weights'.
    pub fn power<Channels: Extent, Bins: Extent, Ranges: Extent>(
        &mut self,
        cells: impl IntoExpr<Elem = Complex<R>, Shape = (Channels, Bins, Ranges), Node: Copy>,
    ) -> Result<CubeView<'_, R>> {
        self.each_cell.form(&self.weights, &self.tiles, cells.runtime_shape())?;
        Ok(self.last_power())
    }

    /// The result of the last [`power`](Self::power), for use beside other borrows of the beams.
    pub fn last_power(&self) -> CubeView<'_, R> {
        self.each_cell.power.view()
    }

    /// Each beam's mean power over `snapshots`, which has a row for each channel. For conventional
    /// beams this is Bartlett's spectrum.
    ///
    /// # Errors
    /// If the number of channels is not the weights', or the snapshots are none or not finite.
    pub fn spectrum<Channels: Extent, Count: Extent>(
        &mut self,
        snapshots: impl IntoExpr<Elem = Complex<R>, Shape = (Channels, Count), Node: Copy>,
    ) -> Result<View<'_, R, (usize,)>> {
        let snapshots = snapshots.runtime_shape();
        let [_, count] = snapshots.dims();
        if count == 0 {
            return Err(wrong_shape(NAME, format_args!("a spectrum needs at least one snapshot")));
        }
        self.each_snapshot.form(
            &self.weights,
            &self.tiles,
            snapshots.insert_axis(n!(1)).runtime_shape(),
        )?;
        resize(&mut self.spectrum, [self.weights.dims()[0]])?;
        self.spectrum.assign(self.each_snapshot.power.along(n!(1)).pick(0).along(n!(1)).sum());
        self.spectrum /= R::of(count as f64);
        check_finite(NAME, "the snapshots' power", self.spectrum.as_slice())?;
        Ok(self.spectrum.view())
    }
}

/// The beams' power, and room for data that is not in row-major order.
#[derive(Clone, Debug, Default)]
struct Output<R: RadarFloat> {
    staged: Cube<Complex<R>>,
    power: Cube<R>,
}

impl<R: RadarFloat> Output<R> {
    fn form(
        &mut self,
        weights: &Matrix<Complex<R>>,
        tiles: &Cube<Complex<R>>,
        cells: Expr<impl Node<Elem = Complex<R>> + Copy, (usize, usize, usize)>,
    ) -> Result {
        let ([channels, bins, ranges], [beams, wanted]) = (cells.dims(), weights.dims());
        if channels != wanted {
            let problem =
                format_args!("the data has {channels} channels, and the weights {wanted}");
            return Err(wrong_shape(NAME, problem));
        }
        resize(&mut self.power, [beams, bins, ranges])?;
        let cells = elements(&cells, &mut self.staged)?;
        R::beam_power(tiles.as_slice(), channels, cells, self.power.as_mut_slice());
        Ok(())
    }
}
