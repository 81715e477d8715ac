//! The CPU library's own result for a tree, which must be taken while the tree's arrays live.

use std::panic::{self, AssertUnwindSafe};

use psiray::form::program::{Loop, Program, Term, TermKind};

use crate::model::Data;

/// A tree that takes more steps is left to the interpreter, if it is ever verified.
const MOST_STEPS: usize = 1 << 24;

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
/// the panic is caught.
pub(super) fn evaluated(program: &Program, eval: impl FnOnce() -> Data) -> Option<Data> {
    let is_long =
        program.stages.iter().any(|stage| repeated(&stage.loops, &stage.value) > MOST_STEPS);
    if is_long || cfg!(panic = "abort") || std::thread::panicking() {
        return None;
    }
    panic::catch_unwind(AssertUnwindSafe(eval)).ok()
}
