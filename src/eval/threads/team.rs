//! Running the parts of a loop on this thread and on rayon's.
//!
//! This thread starts at once, and the others take parts from the far end as they wake. It never
//! waits for one that has not started, as rayon's own `join` and `scope` would.

use core::any::Any;
use std::{
    boxed::Box,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread::{self, Thread},
};

use crate::eval::Machine;

/// Sleeping and waking take about as long as this many looks at a counter.
const SPINS: usize = 2000;

struct Team {
    /// Alive until every part has finished, and called only on a part that has not.
    visit: *const dyn Fn(usize),
    parts: usize,
    claimed: AtomicUsize,
    claimed_by_helpers: AtomicUsize,
    finished: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    leader: Thread,
}

// SAFETY: the caller of `for_each` lets `visit` run on any threads (E3).
unsafe impl Send for Team {}
// SAFETY: as above.
unsafe impl Sync for Team {}

impl Team {
    /// Runs parts while there are any, and returns whether it finished the last.
    fn work(&self, mut next: impl FnMut() -> usize) -> bool {
        let mut was_last = false;
        while self.claimed.fetch_add(1, SeqCst) < self.parts {
            // SAFETY: this part has not finished (E2).
            let visit = AssertUnwindSafe(|| unsafe { (*self.visit)(next()) });
            if let Err(panic) = catch_unwind(visit) {
                self.panic.lock().expect("nothing panics under the lock").get_or_insert(panic);
            }
            was_last = self.finished.fetch_add(1, SeqCst) + 1 == self.parts;
        }
        was_last
    }

    fn help(&self) {
        if self.work(|| self.parts - 1 - self.claimed_by_helpers.fetch_add(1, SeqCst)) {
            self.leader.unpark();
        }
    }

    fn lead(&self) {
        let mut own = 0..self.parts;
        self.work(|| own.next().expect("a part was claimed"));
        for look in 0.. {
            match self.finished.load(SeqCst) {
                finished if finished == self.parts => return,
                _ if look < SPINS => core::hint::spin_loop(),
                _ => thread::park(),
            }
        }
    }
}

/// Calls `visit` on each of `0..parts`, and passes on a panic once all have ended.
///
/// # Safety
/// The calls may run at once on any threads (E3).
pub unsafe fn for_each(parts: usize, visit: &dyn Fn(usize)) {
    let team = Arc::new(Team {
        // SAFETY: only the lifetime changes, and `lead` outlasts every call (E2).
        visit: unsafe { core::mem::transmute::<&dyn Fn(usize), *const dyn Fn(usize)>(visit) },
        parts,
        claimed: 0.into(),
        claimed_by_helpers: 0.into(),
        finished: 0.into(),
        panic: None.into(),
        leader: thread::current(),
    });
    let machine = Machine::current();
    for _ in 1..machine.threads().min(parts) {
        let team = Arc::clone(&team);
        rayon::spawn(move || machine.run(|| team.help()));
    }
    team.lead();
    let panic = team.panic.lock().expect("nothing panics under the lock").take();
    if let Some(panic) = panic {
        resume_unwind(panic);
    }
}
