//! The vector instructions that loops run on, chosen at run time.

use fearless_simd::Level as Token;

/// A family of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// What every CPU of the target has: SSE2 on x86-64, NEON on AArch64.
    Baseline,
    /// AVX2 with FMA.
    Avx2,
    /// AVX-512, as on Ice Lake, Zen 4 and later.
    Avx512,
}

impl Level {
    /// The level that this thread uses: the CPU's best, unless inside [`Level::run`].
    pub fn current() -> Self {
        Self::of(token())
    }

    /// Every level that this CPU has, lowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Baseline, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|level| level.token().is_some())
    }

    /// Runs `work` with this level in force, on this thread and on those that its `par()` uses.
    ///
    /// ```
    /// use psiray::element::simd::Level;
    ///
    /// for level in Level::available() {
    ///     assert_eq!(level.run(Level::current), level);
    /// }
    /// ```
    ///
    /// # Panics
    /// If the CPU lacks the level.
    #[cfg(feature = "std")]
    #[track_caller]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore(Option<Token>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CHOSEN.set(self.0);
            }
        }
        let Some(token) = self.token() else { panic!("this CPU does not have {self:?}") };
        let _restore = Restore(CHOSEN.replace(Some(token)));
        work()
    }

    fn of(token: Token) -> Self {
        match token {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => Self::Avx512,
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => Self::Avx2,
            _ => Self::Baseline,
        }
    }

    fn token(self) -> Option<Token> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => best().as_avx512().map(Token::Avx512),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => best().as_avx2().map(Token::Avx2),
            #[cfg(target_arch = "x86_64")]
            Self::Baseline => best().as_sse2().map(Token::Sse2),
            #[cfg(not(target_arch = "x86_64"))]
            _ => (self == Self::Baseline).then(best),
        }
    }
}

#[cfg(feature = "std")]
std::thread_local! {
    static CHOSEN: core::cell::Cell<Option<Token>> = const { core::cell::Cell::new(None) };
}

#[inline]
fn best() -> Token {
    Token::try_detect().unwrap_or(Token::baseline())
}

#[cfg(feature = "std")]
#[cold]
fn choose_best() -> Token {
    CHOSEN.set(Some(best()));
    best()
}

#[inline(always)]
pub(crate) fn token() -> Token {
    #[cfg(feature = "std")]
    return CHOSEN.get().unwrap_or_else(choose_best);
    #[cfg(not(feature = "std"))]
    best()
}

/// Keeps the baseline's copy of a loop out of its caller, as the other levels' copies are.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
pub(crate) fn apart<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// `vectorized!(simd => body)` compiles `body` once per level, with `simd` bound to the level's
/// [`fearless_simd::Simd`] token, and runs the current one. Only code that is inlined into `body`
/// gains the level's instructions. With `[move]` before `simd`, the body captures by value.
macro_rules! vectorized {
    ($simd:ident => $body:expr) => { $crate::element::simd::vectorized!([] $simd => $body) };
    ([$($capture:tt)?] $simd:ident => $body:expr) => {{
        let token = $crate::element::simd::token();
        #[cfg(target_arch = "x86_64")]
        let result = match token {
            fearless_simd::Level::Avx512($simd) => {
                fearless_simd::Simd::vectorize($simd, #[inline(always)] $($capture)? || $body)
            }
            fearless_simd::Level::Avx2($simd) => {
                fearless_simd::Simd::vectorize($simd, #[inline(always)] $($capture)? || $body)
            }
            _ => {
                let $simd = token.as_sse2().expect("x86-64 has SSE2");
                $crate::element::simd::apart(#[inline(always)] $($capture)? || $body)
            }
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(token, $simd => $body);
        result
    }};
}
pub(crate) use vectorized;
