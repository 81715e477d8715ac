//! The arrays of a run. Each is computed once, however many mappings are tried.

use std::collections::HashMap;

use crate::{Data, Result, system::network::Kernel};

/// A position in [`Values`].
pub(super) type Value = usize;

#[derive(Default)]
pub(in crate::system) struct Values {
    arrays: Vec<Data>,
    by_bytes: HashMap<Vec<u8>, Vec<Value>>,
    results: HashMap<(String, Vec<Value>), Vec<Value>>,
}

impl std::ops::Index<Value> for Values {
    type Output = Data;

    fn index(&self, value: Value) -> &Data {
        &self.arrays[value]
    }
}

impl Values {
    pub(super) fn add(&mut self, data: &Data) -> Value {
        let alike = self.by_bytes.entry(data.bytes.clone()).or_default();
        alike.iter().copied().find(|&value| self.arrays[value] == *data).unwrap_or_else(|| {
            alike.push(self.arrays.len());
            self.arrays.push(data.clone());
            self.arrays.len() - 1
        })
    }

    pub(super) fn apply(&mut self, kernel: &Kernel, inputs: Vec<Value>) -> Result<Vec<Value>> {
        let key = (kernel.name().to_owned(), inputs);
        if let Some(known) = self.results.get(&key) {
            return Ok(known.clone());
        }
        let inputs: Vec<_> = key.1.iter().map(|&value| self[value].clone()).collect();
        let outputs: Vec<_> =
            kernel.model.run(&inputs)?.iter().map(|data| self.add(data)).collect();
        self.results.insert(key, outputs.clone());
        Ok(outputs)
    }
}
