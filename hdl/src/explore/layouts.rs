//! Every sensible way to give one nest lanes, with bounds that cost no more than a few products.

use std::collections::BTreeMap;

use crate::{
    Area,
    estimate::{Sketcher, unconverted},
    model::{Model, Node, NodeId, Primitive, Role, Stage},
    schedule::{Axis, MOST_LANES, NestShape},
};

/// Beyond so many layouts of one nest, only powers of two and whole axes are added.
const MOST_LAYOUTS: usize = 10_000;

/// The lanes on each axis of a nest.
#[derive(Clone)]
pub(super) struct Layout {
    pub lanes: Vec<usize>,
    /// The points that the nest then starts: it cannot take fewer cycles.
    pub steps: u64,
    /// Its share of the budget, roughly. Only the order of these means anything.
    pub price: f64,
}

/// The lane counts worth trying on an axis: the powers of two, and the least count for each number
/// of steps, thinned out above 32.
pub(super) fn ladder(extent: usize) -> Vec<usize> {
    let is_round = |count: &usize| count >> count.trailing_zeros() < 32;
    let counts = (1..=extent.min(MOST_LANES)).filter(|count| is_round(count) || *count == extent);
    let mut ladder: Vec<_> = counts
        .flat_map(|count| {
            let least = extent.div_ceil(extent.div_ceil(count));
            [least, if count.is_power_of_two() { count } else { least }]
        })
        .collect();
    ladder.sort_unstable();
    ladder.dedup();
    ladder
}

/// The operations of a nest that vary along the same axes, and so are copied together.
#[derive(Default)]
struct Group {
    area: Area,
    loaded_bits: usize,
}

/// Groups by the axes along which they vary. A product by a constant array also has that array's
/// axes: with a lane for each of its elements, it may become a few adders.
type Groups = BTreeMap<(Vec<usize>, Option<Vec<usize>>), Group>;

fn groups(model: &Model, stage: &Stage, shape: &NestShape, sketcher: &mut Sketcher) -> Groups {
    let (graph, mut roots, mut sums) = (&model.graph, stage.roots(), &[][..]);
    for id in graph.reachable(&stage.roots()) {
        if let Node::Total(fold, _) = graph[id] {
            sums = &graph[fold].loops;
            roots.extend(graph.step(fold).1);
        }
    }
    let axes_of = |id: NodeId| -> Vec<usize> {
        let varies = |&position: &usize| {
            graph.free_loops(id).contains(match shape.axes[position].0 {
                Axis::Result(axis) => &stage.loops[axis].var,
                Axis::Sum(axis) => &sums[axis].var,
            })
        };
        (0..shape.axes.len()).filter(varies).collect()
    };
    let is_constant = |&id: &NodeId| match graph[id] {
        Node::Load { array, .. } => matches!(model.arrays[array].role, Role::Constant(_)),
        _ => false,
    };
    let mut groups = Groups::new();
    for id in graph.reachable(&roots) {
        let constant = match &graph[id] {
            Node::Apply(Primitive::Mul, factors) => {
                factors.iter().map(|&factor| unconverted(graph, factor)).find(is_constant)
            }
            _ => None,
        };
        let group = groups.entry((axes_of(id), constant.map(axes_of))).or_default();
        group.area = group.area + sketcher.operation(model, id);
        if matches!(graph[id], Node::Load { .. } | Node::Total(..)) {
            group.loaded_bits += graph.type_of(id).bits() as usize;
        }
    }
    groups
}

/// The layouts of a nest whose arithmetic alone does not overrun `budget`, and which take at least
/// `fewest_steps`. The first has one lane, whatever that takes.
pub(super) fn layouts(
    (model, stage, shape): (&Model, &Stage, &NestShape),
    budget: Area,
    fewest_steps: u64,
    sketcher: &mut Sketcher,
) -> Vec<Layout> {
    let groups = groups(model, stage, shape, sketcher);
    let extents: Vec<_> = shape.axes.iter().map(|&(_, extent)| extent.max(1)).collect();
    let layout = |lanes: Vec<usize>| {
        let (mut area, mut loaded_bits) = (Area::default(), 0);
        for ((axes, constant), group) in &groups {
            let is_whole = |axes: &Vec<usize>| axes.iter().all(|&at| lanes[at] == extents[at]);
            let copies = axes.iter().map(|&at| lanes[at]).product();
            area = area + group.area * if constant.iter().any(is_whole) { 0 } else { copies };
            loaded_bits += group.loaded_bits * copies;
        }
        let steps = shape.steps(lanes.iter().copied());
        // Rows arrive in beats of a power of two, and other counts of lanes need switches.
        let uneven = lanes.iter().skip(1).filter(|lanes| !lanes.is_power_of_two()).count();
        let price = (area.luts + loaded_bits) as f64 / budget.luts.max(1) as f64
            + area.dsps as f64 / budget.dsps.max(1) as f64;
        let may_fit = area.dsps <= budget.dsps && area.luts / 2 <= budget.luts;
        (Layout { lanes, steps, price: price * (1.0 + 0.1 * uneven as f64) }, may_fit)
    };
    let mut all = vec![layout(vec![1; extents.len()])];
    // The sum comes first: with all its lanes, products by constants may need no DSP block.
    for (axis, &extent) in extents.iter().enumerate().rev() {
        let known = all.len();
        for count in ladder(extent).into_iter().skip(1) {
            let is_plain = count.is_power_of_two() || count == extent;
            for position in 0..if is_plain || all.len() < MOST_LAYOUTS { known } else { 0 } {
                let (Layout { lanes, .. }, may_fit) = &all[position];
                let is_hopeless = !may_fit && count < extent;
                if is_hopeless || lanes.iter().product::<usize>() * count > MOST_LANES {
                    continue;
                }
                let mut lanes = lanes.clone();
                lanes[axis] = count;
                let (wider, may_fit) = layout(lanes);
                if wider.steps >= fewest_steps && (may_fit || count == extent) {
                    all.push((wider, may_fit));
                }
            }
        }
    }
    all[0].1 = true;
    all.into_iter().filter_map(|(layout, may_fit)| may_fit.then_some(layout)).collect()
}
