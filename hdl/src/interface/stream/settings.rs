//! What a processor sets between jobs: the run-time length, and inputs held in registers.

use super::Jobs;
use crate::{
    interface::{flow::Flow, walk::RunLength},
    model::Signature,
    netlist::{Builder, Signal},
    rtl::Core,
};

pub(super) struct Settings<'m> {
    pub length: Option<RunLength<'m>>,
    pub refused: Signal<'m>,
    pub settled: Signal<'m>,
}

impl<'m> Settings<'m> {
    pub fn new(m: &'m Builder, _: &Signature, _: &[bool]) -> Self {
        Self { length: None, refused: m.bit(false), settled: m.bit(true) }
    }

    pub fn replay(&self, _: &Core, _: &mut Jobs<'m>) -> Vec<(usize, Flow<'m>)> {
        Vec::new()
    }

    pub fn finish(self, _: Signal<'m>) {}
}
