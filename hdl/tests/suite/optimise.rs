//! No pass changes a result, and each does its job.

use psiray_hdl::optimise::{Target, optimise_for};

use crate::trees;

#[test]
fn random_trees_keep_every_bit_after_each_pass() {
    let var = |name, default| std::env::var(name).map_or(default, |it: String| it.parse().unwrap());
    let mut fired = std::collections::BTreeMap::<String, usize>::new();
    for seed in var("A", 0)..var("B", 400) {
        let case = trees::random(seed);
        let (mut model, samples) = (case.design.model().unwrap(), case.design.samples());
        let (expected, mut before, mut count) =
            (model.run(&samples).unwrap(), model.to_string(), 0);
        println!("seed {seed}");
        optimise_for(&mut model, Target::Circuit, |pass, model| {
            let found = model.run(&samples).unwrap();
            let same = found.iter().zip(&expected).all(|(a, b)| a.first_difference(b).is_none());
            assert!(same, "{}\n{before}\nafter `{pass}`:\n{model}", case.description);
            count += 1;
            assert!(count < 60, "{}\n{before}\nafter `{pass}`:\n{model}", case.description);
            before = model.to_string();
            *fired.entry(pass.into()).or_default() += 1;
        });
    }
    println!("{fired:?}");
}
