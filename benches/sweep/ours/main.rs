//! psiray's side of the sweep.

mod operands;
mod operations;

use psiray_benches::sweep::Request;

fn main() {
    operations::run(&Request::from_args());
}
