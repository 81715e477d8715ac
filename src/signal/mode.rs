//! How much of a convolution is kept. Each mode is a type, so that constant extents survive.

use crate::shape::{
    Extent,
    rules::{Overlapped, Windowed},
};

/// The names of the modes, for a signal of `n` samples and a kernel of `m`.
#[derive(Clone, Copy, Debug)]
pub struct Mode;

#[allow(non_upper_case_globals, reason = "they read as an enum's variants")]
impl Mode {
    /// Wherever the two overlap: `n + m - 1` results.
    pub const Full: Full = Full;
    /// `n` results, from index `(m - 1) / 2` of `Full`, as in SciPy.
    pub const Same: Same = Same;
    /// Wherever the kernel lies wholly inside the signal: `n - m + 1` results.
    pub const Valid: Valid = Valid;
}

/// A mode that is chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AnyMode {
    /// [`Mode::Full`].
    Full,
    /// [`Mode::Same`].
    Same,
    /// [`Mode::Valid`].
    Valid,
}

impl AnyMode {
    /// How many zeros go before and after the signal, for a kernel that is not empty.
    #[inline(always)]
    pub(crate) fn padding(self, taps: usize) -> (usize, usize) {
        match self {
            Self::Full => (taps - 1, taps - 1),
            Self::Same => (taps / 2, (taps - 1) / 2),
            Self::Valid => (0, 0),
        }
    }

    /// The number of results, for a kernel that suits a signal of `len`.
    #[inline(always)]
    pub(crate) fn results(self, len: usize, taps: usize) -> usize {
        let (before, after) = self.padding(taps);
        before + len + after + 1 - taps
    }
}

/// A mode, for a signal of extent `N` and a kernel of extent `M`.
pub trait Keeps<N, M>: Copy + Into<AnyMode> {
    /// The result's extent.
    type Output: Extent;
}

impl<N, M> Keeps<N, M> for AnyMode {
    type Output = usize;
}

macro_rules! modes {
    ($($mode:ident: [$($bound:tt)*] $output:ty;)*) => {$(
        #[doc = concat!("The type of [`Mode::", stringify!($mode), "`].")]
        #[derive(Clone, Copy, Debug)]
        pub struct $mode;

        impl From<$mode> for AnyMode {
            #[inline(always)]
            fn from(_: $mode) -> Self {
                Self::$mode
            }
        }

        impl<N: $($bound)*, M> Keeps<N, M> for $mode {
            type Output = $output;
        }
    )*};
}

modes! {
    Full: [Overlapped<M>] N::Output;
    Same: [Extent] N;
    Valid: [Windowed<M>] N::Output;
}
