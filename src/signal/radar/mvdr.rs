//! Adaptive beams.

use num_complex::Complex;
use num_traits::Float;

use super::{
    Error, ErrorKind, Matrix, RadarFloat, Result, Vector, check_finite, resize, store, wrong_shape,
};
use crate::{
    Array, View,
    expr::{Elementwise, Expr, IntoExpr, Node, Products, Reduce, Reshape, Transpose},
    linalg::{Field, Qr},
    n,
    shape::Extent,
};

const NAME: &str = "MVDR";

/// Minimum-variance distortionless response (Capon) beams: each has a gain of 1 towards its
/// steering vector, and passes the least power that this allows.
///
/// The snapshots are factorised by QR. Their covariance, which would lose twice as many digits
/// beside a strong jammer, is never formed.
///
/// ```
/// use psiray::{prelude::*, signal::radar::{Mvdr, steering}};
///
/// let looks = steering::<f64, _, _>(8, 0.5, &array![0.0, 20.0]);
/// let jamming = looks.psi([1]).outer(&Array::from_fn([50], |[k]| Complex::cis(k as f64))).eval();
///
/// let mut mvdr = Mvdr::new(1e-6)?;
/// mvdr.train(&jamming)?;
/// let gains = looks.inner(mvdr.weights(&looks)?.psi([0]).conj()).abs().eval();
/// assert!((gains[[0]] - 1.0).abs() < 1e-9 && gains[[1]] < 1e-6);
/// # Ok::<(), psiray::signal::radar::Error>(())
/// ```
#[derive(Debug)]
pub struct Mvdr<R: RadarFloat>
where
    Complex<R>: Field<Part = R>,
{
    loading: f64,
    /// The snapshots beside a multiple of the identity: times its adjoint, the loaded covariance.
    root: Matrix<Complex<R>>,
    qr: Qr<Complex<R>>,
    weights: Matrix<Complex<R>>,
    spectrum: Vector<R>,
}

impl<R: RadarFloat> Mvdr<R>
where
    Complex<R>: Field<Part = R>,
{
    /// Beams that add `loading` times the mean power of a channel to the covariance's diagonal.
    /// More loading makes nulls shallower, and beams more tolerant of wrong steering vectors.
    ///
    /// # Errors
    /// If `loading` is negative or not finite.
    pub fn new(loading: f64) -> Result<Self> {
        if !(0.0..f64::INFINITY).contains(&loading) {
            let problem =
                format_args!("the loading must be finite and not negative, but is {loading}");
            return Err(Error::new(ErrorKind::Parameter, NAME, problem));
        }
        let (root, weights) = (Array::zeros([0; 2]), Array::zeros([0; 2]));
        Ok(Self { loading, root, qr: Qr::default(), weights, spectrum: Array::zeros([0]) })
    }

    /// Learns the interference from `snapshots`, which has a row for each channel, and forgets
    /// what was learnt before.
    ///
    /// # Errors
    /// If the snapshots are none or not finite, or span too few directions for the loading to make
    /// up. The beams are then untrained.
    pub fn train<Channels: Extent, Count: Extent>(
        &mut self,
        snapshots: impl IntoExpr<Elem = Complex<R>, Shape = (Channels, Count)>,
    ) -> Result {
        self.factor(snapshots.runtime_shape()).inspect_err(|_| self.qr = Qr::default())
    }

    fn factor(&mut self, snapshots: Expr<impl Node<Elem = Complex<R>>, (usize, usize)>) -> Result {
        let dims @ [channels, count] = snapshots.dims();
        if snapshots.is_empty() {
            return Err(wrong_shape(
                NAME,
                format_args!("cannot train on the empty shape {dims:?}"),
            ));
        }
        resize(&mut self.root, [channels, count + channels])?;
        let (mut data, mut loading) = self.root.view_mut().along(n!(1)).split_at(count);
        let scale = R::of((count as f64).sqrt().recip());
        data.assign(snapshots.map(move |sample| sample.scale(scale)));

        let trace: R = data.view().map(|sample| sample.norm_sqr()).sum();
        check_finite(NAME, "the snapshots' power", &[trace])?;
        let load = Float::sqrt(trace * R::of(self.loading / channels as f64));
        loading.assign(Complex::from(R::ZERO));
        (0..channels).for_each(|channel| loading[[channel, channel]] = Complex::from(load));

        self.qr.factor(self.root.h())?;
        self.qr.check_invertible(NAME).map_err(|error| {
            let problem =
                "the snapshots' covariance is singular: use more snapshots or more loading";
            Error::new(error.kind(), NAME, problem)
        })
    }

    /// The power that each row of `steering` receives, `1 / (aᴴ C⁻¹ a)`: Capon's spectrum.
    ///
    /// # Errors
    /// If the beams are untrained, or the steering vectors are zero, not finite or for another
    /// number of channels.
    pub fn spectrum<Looks: Extent, Channels: Extent>(
        &mut self,
        steering: impl IntoExpr<Elem = Complex<R>, Shape = (Looks, Channels)>,
    ) -> Result<View<'_, R, (usize,)>> {
        store(&mut self.weights, steering)?;
        self.whiten()?;
        Ok(self.spectrum.view())
    }

    /// The weights `C⁻¹ a / (aᴴ C⁻¹ a)` of each row `a` of `steering`, for a
    /// [`Beamformer`](super::Beamformer).
    ///
    /// # Errors
    /// As for [`spectrum`](Self::spectrum).
    pub fn weights<Looks: Extent, Channels: Extent>(
        &mut self,
        steering: impl IntoExpr<Elem = Complex<R>, Shape = (Looks, Channels)>,
    ) -> Result<View<'_, Complex<R>, (usize, usize)>> {
        self.spectrum(steering)?;
        let mut columns = self.weights.view_mut().t();
        columns.update_with(&self.spectrum, |weight, power| weight.scale(power));
        self.qr.divide_by_r(columns)?;
        Ok(self.weights.view())
    }

    /// Turns each steering vector in `weights` into `R⁻ᴴ a`, whose length gives the spectrum.
    fn whiten(&mut self) -> Result {
        let ([looks, channels], [_, trained]) = (self.weights.dims(), self.qr.dims());
        if trained == 0 {
            return Err(Error::new(
                ErrorKind::Parameter,
                NAME,
                "the beams are untrained: call `train` first",
            ));
        }
        if channels != trained {
            let problem = format_args!(
                "the steering vectors have {channels} channels, and the snapshots {trained}"
            );
            return Err(wrong_shape(NAME, problem));
        }
        check_finite(NAME, "the steering vectors", self.weights.as_slice())?;
        self.qr.divide_by_r_adjoint(self.weights.view_mut().t())?;
        resize(&mut self.spectrum, [looks])?;
        self.spectrum.assign(self.weights.map(|weight| weight.norm_sqr()).along(n!(1)).sum());
        self.spectrum.update(Float::recip);
        if self.spectrum.iter().all(|&power| power > R::ZERO && Float::is_finite(power)) {
            return Ok(());
        }
        let problem = "a steering vector is zero, or its power is outside the element type's range";
        Err(Error::new(ErrorKind::Overflow, NAME, problem))
    }
}
