//! No pass changes a result, and each does its job.

mod arithmetic;
mod passes;

use fastrand::Rng;
use psiray::expr::Evaluate;
use psiray_hdl::{
    Data, Design, Model, Target,
    internals::{Node, Primitive},
    optimise_for,
};

use crate::{schedules::seeds, trees};

/// Declares an output without the CPU's code for it, which is slow to compile.
pub trait Lowered {
    fn lowered(self, name: &str, tree: impl Evaluate) -> Self;
}

impl Lowered for Design {
    fn lowered(self, name: &str, tree: impl Evaluate) -> Self {
        self.program(name, tree.explain())
    }
}

/// The optimised model, which after each pass has given the same bits for these jobs, and the
/// passes that changed it.
fn checked(design: &Design, target: Target, jobs: &[Vec<Data>]) -> (Model, Vec<String>) {
    let mut model = design.model().unwrap();
    let run =
        |model: &Model| jobs.iter().flat_map(|job| model.run(job).unwrap()).collect::<Vec<_>>();
    let (expected, mut before, mut passes) = (run(&model), model.clone(), Vec::new());
    optimise_for(&mut model, target, |pass, after| {
        let same = run(after).iter().zip(&expected).all(|(a, b)| a.first_difference(b).is_none());
        let name = &after.signature.name;
        assert!(same, "`{pass}` changed a result of {name}, from\n{before}\nto\n{after}");
        assert!(passes.len() < 80, "{name} never settles: {passes:?}\n{before}\n{after}");
        before = after.clone();
        passes.push(pass.to_owned());
    });
    (model, passes)
}

/// The samples, and a job with other elements.
fn jobs(design: &Design, seed: u64) -> [Vec<Data>; 2] {
    let (mut rng, samples) = (Rng::with_seed(seed), design.samples());
    let other = samples.iter().map(|it| trees::random_data(&mut rng, it.element, &it.dims, false));
    [other.collect(), samples]
}

/// How many nodes apply `primitive`, counted once in each stage.
fn count(model: &Model, primitive: Primitive) -> usize {
    let nodes = model.stages.iter().flat_map(|stage| model.graph.reachable(&stage.roots()));
    nodes.filter(|&id| matches!(model.graph[id], Node::Apply(it, _) if it == primitive)).count()
}

#[test]
fn random_trees_keep_every_bit_after_each_pass() {
    for seed in seeds(0..200) {
        let design = trees::random(seed).design;
        let design = if seed % 4 == 3 { design.flush_to_zero() } else { design };
        let (mut model, _) = checked(&design, Target::Circuit, &jobs(&design, seed));
        optimise_for(&mut model, Target::Circuit, |pass, _| panic!("`{pass}` had more to do"));
    }
}
