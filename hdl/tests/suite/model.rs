//! The model of a design gives the CPU's results.

use crate::trees;

#[test]
fn random_trees_equal_the_cpu() {
    let failures = (0..400).filter_map(|seed| {
        let case = trees::random(seed);
        match case.design.model() {
            Ok(model) => case.agrees(&model.run(&case.design.samples()).unwrap()).err(),
            Err(error) => Some(format!("{error}\n{}", case.description)),
        }
    });
    assert_eq!(failures.collect::<Vec<_>>().join("\n"), "");
}
