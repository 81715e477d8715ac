//! The CPU library's own result for a tree, which must be taken while the tree's arrays live.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use psiray::form::program::{Loop, Program, Term, TermKind};

use crate::model::Data;

/// A tree that takes more steps is left to the interpreter, if it is ever verified.
const MOST_STEPS: usize = 1 << 24;

thread_local!(static IS_EVALUATING: Cell<bool> = const { Cell::new(false) });

fn repeated(loops: &[Loop], term: &Term) -> usize {
    loops.iter().fold(steps(term), |steps, this| steps.saturating_mul(this.extent))
}

fn steps(term: &Term) -> usize {
    match &term.kind {
        TermKind::Apply { operands, .. } => operands.iter().map(steps).max().unwrap_or(1),
        TermKind::Select { below, above, .. } => steps(below).max(steps(above)),
        TermKind::Reduce { loops, term, .. } => repeated(loops, term),
        _ => 1,
    }
}

/// What `eval` gives, unless `program` is long or the CPU panics on it.
///
/// A circuit wraps and divides by zero where the CPU panics. Such samples make a valid design, so
/// the panic is caught, and is not printed.
pub(super) fn evaluated(program: &Program, eval: impl FnOnce() -> Data) -> Option<Data> {
    static HOOK: Once = Once::new();
    let is_long =
        program.stages.iter().any(|stage| repeated(&stage.loops, &stage.value) > MOST_STEPS);
    if is_long || cfg!(panic = "abort") || std::thread::panicking() {
        return None;
    }
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |cause| {
            if !IS_EVALUATING.get() {
                print(cause);
            }
        }));
    });
    IS_EVALUATING.set(true);
    let data = panic::catch_unwind(AssertUnwindSafe(eval)).ok();
    IS_EVALUATING.set(false);
    data
}
