//! The description of the machine that loops are lifted onto.

use crate::element::simd::Level;

/// The levels that the evaluator lifts an axis over: processors, caches and vector lanes.
///
/// It is detected unless [`run`](Self::run) gives another. `par()` shares work among its
/// processors, and tiles are sized to its caches. Neither changes any result.
///
/// ```
/// use psiray::{Machine, prelude::*};
///
/// let x = Array::from_fn([1 << 20], |[i]| (i as f32).sin());
/// let modest = Machine { processors: Some(1), inner_cache: 16 << 10, ..Machine::detect() };
/// assert_eq!(modest.run(|| x.exp().par().sum()), x.exp().par().sum());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Machine {
    /// How many threads `par()` may keep busy. `None` means all those of rayon's current pool.
    pub processors: Option<usize>,
    /// The bytes of one core's first-level data cache.
    pub inner_cache: usize,
    /// The bytes of one core's second-level cache.
    pub outer_cache: usize,
    /// The vector instructions.
    pub simd: Level,
}

#[cfg(feature = "std")]
std::thread_local! {
    static GIVEN: core::cell::Cell<Option<Machine>> = const { core::cell::Cell::new(None) };
}

/// The sizes of the two caches, or common ones where the system does not say.
fn caches() -> [usize; 2] {
    const COMMON: [usize; 2] = [32 << 10, 1 << 20];
    #[cfg(all(feature = "std", target_os = "linux", target_env = "gnu"))]
    {
        static DETECTED: std::sync::LazyLock<[usize; 2]> = std::sync::LazyLock::new(|| {
            // SAFETY: `sysconf` only reads.
            let sizes = [libc::_SC_LEVEL1_DCACHE_SIZE, libc::_SC_LEVEL2_CACHE_SIZE]
                .map(|name| unsafe { libc::sysconf(name) });
            [0, 1].map(|level| if sizes[level] > 0 { sizes[level] as usize } else { COMMON[level] })
        });
        *DETECTED
    }
    #[cfg(not(all(feature = "std", target_os = "linux", target_env = "gnu")))]
    COMMON
}

impl Machine {
    /// This computer.
    pub fn detect() -> Self {
        let [inner_cache, outer_cache] = caches();
        Self {
            processors: None,
            inner_cache,
            outer_cache,
            simd: Level::available().last().unwrap_or(Level::Baseline),
        }
    }

    /// The description in force on this thread.
    #[inline]
    pub fn current() -> Self {
        #[cfg(feature = "std")]
        if let Some(given) = GIVEN.get() {
            return Self { simd: Level::current(), ..given };
        }
        let [inner_cache, outer_cache] = caches();
        Self { processors: None, inner_cache, outer_cache, simd: Level::current() }
    }

    /// Runs `work` with this description in force, on this thread and those that its `par()` uses.
    ///
    /// # Panics
    /// If the CPU lacks the vector instructions.
    #[cfg(feature = "std")]
    #[track_caller]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore(Option<Machine>);
        impl Drop for Restore {
            fn drop(&mut self) {
                GIVEN.set(self.0);
            }
        }
        let _restore = Restore(GIVEN.replace(Some(self)));
        self.simd.run(work)
    }

    /// How many threads `par()` shares work among.
    pub fn threads(&self) -> usize {
        #[cfg(feature = "rayon")]
        return self.processors.unwrap_or_else(rayon::current_num_threads).max(1);
        #[cfg(not(feature = "rayon"))]
        1
    }

    /// How many elements of type `T` one vector holds.
    pub fn lanes<T>(&self) -> usize {
        let bytes = match self.simd {
            Level::Baseline => 16,
            Level::Avx2 => 32,
            Level::Avx512 => 64,
        };
        (bytes / size_of::<T>().max(1)).max(1)
    }
}
