//! The `Lite` and `Dram` interfaces, and every interface's drivers.

mod bursts;
