//! Pads an array with its own elements before a window slides over it.
//!
//! Taps that are each clamped or reflected do not move together, so each would need a copy of the
//! rows in use. Those of the padded array share one shift register.

use crate::model::{ArrayId, Atom, Index, Model, Range, Role, Stage, replace, walk::elements_read};

/// Brings an index back into an axis of an extent.
type Pad = fn(Index, usize) -> Index;

/// If `at` brings a sum of loops back into an axis of this extent: that sum, and how it does so.
fn unpadded(at: &Index, extent: usize) -> Option<(&Index, Pad)> {
    let (inner, &within, pad): (&Index, _, Pad) = match &at.terms[..] {
        [(1, Atom::Clamp(inner, within))] => (inner, within, Index::clamped),
        [(1, Atom::Reflect(inner, within))] => (inner, within, Index::reflected),
        _ => return None,
    };
    let is_loop = |atom: &Atom<_>| matches!(atom, Atom::Loop(var) if var.id != Model::LENGTH);
    let is_linear = inner.terms.iter().all(|(_, atom)| is_loop(atom));
    (at.constant == 0 && within == extent && is_linear).then_some((inner, pad))
}

/// The stage that pads `array` for a read at `index`, and where that read is in the padded array.
fn padded(model: &mut Model, array: ArrayId, index: &[Index]) -> Option<(Stage, Vec<Index>)> {
    let source = &model.arrays[array];
    let axes: Vec<_> =
        index.iter().zip(&source.dims).map(|(at, &extent)| unpadded(at, extent)).collect();
    let slides = axes.iter().flatten().any(|(inner, _)| inner.terms.len() > 1);
    (slides && !matches!(source.role, Role::Constant(_))).then_some(())?;

    let (name, mut loops) = (format!("{}_padded", source.name), model.ranges_over(array));
    let (mut from, mut read) = (loops.iter().map(Range::index).collect::<Vec<_>>(), index.to_vec());
    for (axis, padding) in axes.into_iter().enumerate() {
        let Some((inner, pad)) = padding else { continue };
        let (least, greatest) = inner.range();
        loops[axis] = Range::fixed(axis + 1, (greatest - least + 1) as usize);
        from[axis] = pad(loops[axis].index() + least, source.dims[axis]);
        read[axis] = inner.clone() + -least;
    }
    let parts = model.load(array, &from);
    Some((model.temporary(&name, loops, parts), read))
}

/// Adds a stage to the model for each padded array over which `stage` slides.
pub(super) fn separate(model: &mut Model, stage: &mut Stage) {
    let reads = elements_read(&model.graph, &stage.roots()).into_iter();
    let reads: Vec<_> = reads.map(|(array, index)| (array, index.to_vec())).collect();
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (array, index) in reads {
        let Some((earlier, read)) = padded(model, array, &index) else { continue };
        old.extend(model.load(array, &index));
        new.extend(model.load(earlier.stores[0].array, &read));
        model.stages.push(earlier);
    }
    stage.edit_roots(|roots| replace(&mut model.graph, roots, &old, &new));
}
