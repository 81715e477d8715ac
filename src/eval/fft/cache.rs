//! The plans that this thread used last.

use core::{any::Any, cell::RefCell};
use std::{rc::Rc, vec::Vec};

use super::Direction;

/// What one thread keeps at most, besides its latest plan.
const KEPT_PLANS: usize = 32;
const KEPT_POINTS: usize = 1 << 22;

struct Entry {
    len: usize,
    direction: Direction,
    plan: Rc<dyn Any>,
}

std::thread_local! {
    /// The most recently used is last.
    static RECENT: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
}

/// The plan of this type for `len` and `direction`, from `make` unless it was used lately.
pub fn plan<Plan: Any>(len: usize, direction: Direction, make: impl FnOnce() -> Plan) -> Rc<Plan> {
    let find = |recent: &RefCell<Vec<Entry>>| {
        let mut recent = recent.borrow_mut();
        let found = recent.iter().rposition(|entry| {
            entry.len == len && entry.direction == direction && entry.plan.is::<Plan>()
        })?;
        if found + 1 < recent.len() {
            recent[found..].rotate_left(1);
        }
        recent.last()?.plan.clone().downcast().ok()
    };
    RECENT.try_with(find).ok().flatten().unwrap_or_else(|| {
        let plan = Rc::new(make());
        keep(Entry { len, direction, plan: plan.clone() });
        plan
    })
}

fn keep(entry: Entry) {
    // While the thread is ending there is no cache, and the plan is used once.
    let _ = RECENT.try_with(|recent| {
        let mut recent = recent.borrow_mut();
        let points = |recent: &[Entry]| recent.iter().map(|entry| entry.len).sum::<usize>();
        // A long plan leaves room for its own inverse.
        while recent.len() >= KEPT_PLANS || points(&recent) > KEPT_POINTS.max(entry.len) {
            recent.remove(0);
        }
        recent.push(entry);
    });
}
