//! A shift register between a stream and a nest, with line buffers between distant taps.

use super::{
    Flow,
    datapath::Datapath,
    pipeline::{MEMORY, Timed},
};
use crate::{
    model::ArrayId,
    netlist::{Signal, bits_for},
    schedule::Window,
};

/// `chunk` as it was so many shifts earlier.
fn line<'m>(name: &str, chunk: Signal<'m>, shift: Signal<'m>, length: usize) -> Signal<'m> {
    let m = chunk.builder();
    let head = m.register(&format!("{name}_head"), bits_for(length)).reset_to(0);
    let next =
        (!head.get().equals(length - 1)).mux(head.get() + 1, 0).named(&format!("{name}_tail"));
    head.set_when(shift, next);
    let words = m.ram(name, chunk.width(), length).ignoring_collisions();
    words.write(shift, head.get(), chunk);
    words.read(next).sampled(shift)
}

/// Whether the next chunk is one of the array's, and not filler.
fn is_real<'m>(
    name: &str,
    pitches: &[(usize, usize)],
    shift: Signal<'m>,
    restart: Signal<'m>,
) -> Signal<'m> {
    let (m, mut steps) = (shift.builder(), shift);
    m.all(pitches.iter().rev().map(|&(real, pitch)| {
        let place = m.register(&format!("{name}_place"), bits_for(pitch)).reset_to(0);
        let wraps = place.get().equals(pitch - 1);
        place.set_when(steps, (!wraps).mux(place.get() + 1, 0));
        place.set_when(restart, 0);
        steps = steps & wraps;
        if real < pitch { place.get().below(real) } else { m.bit(true) }
    }))
}

/// Gives `path` the window's taps, and returns whether the nest may start a point. `last` tells
/// that the source's chunk ends its job.
///
/// A point starts in the cycle in which its last chunk is shifted in, or later, and reads the taps
/// in the next. After the array's last chunk comes filler; after the last point, the rest is drained.
pub(super) fn read<'m>(
    path: &mut Datapath<'m, '_>,
    array: ArrayId,
    plan: &Window,
    source: Flow<'m>,
    last: Signal<'m>,
) -> Signal<'m> {
    let (m, name) = (path.m, format!("{}_{}", path.nest.name, path.model.arrays[array].name));
    let flag = |what: &str| m.flag(&format!("{name}_{what}"));
    let (exhausted, finished) = (flag("exhausted"), flag("finished"));
    let lead = plan.needed.constant as usize;
    let count = m
        .register(&format!("{name}_count"), bits_for(plan.needed.range().1 as usize + 1))
        .reset_to(0);
    let (shift, restart) =
        (m.wire(&format!("{name}_shift"), 1), m.wire(&format!("{name}_restart"), 1));

    // The count never passes what is needed, so equality tells all.
    let [is_complete, lacks_one] = [lead, lead - 1].map(|chunks| {
        let target = plan.needed.clone() + (chunks as isize - lead as isize);
        count.get().equals(path.now(Datapath::index, &target))
    });
    let named = |signal: Signal<'m>, what: &str| signal.named(&format!("{name}_{what}"));
    let is_complete = named(is_complete, "complete");
    let takes = named(
        is_real(&name, &plan.pitches, shift.get(), restart.get()) & !exhausted.get(),
        "takes",
    );
    let is_hungry = named(!is_complete | finished.get(), "hungry");
    let can_shift = named(source.valid | !takes, "can_shift");
    source.ready.set(is_hungry & takes);
    shift.set(is_hungry & can_shift);
    let now_exhausted = named(exhausted.get() | (shift.get() & takes & last), "has_all");
    let now_finished = named(finished.get() | path.ends(&path.nest.loops), "used_all");
    restart.set(now_exhausted & now_finished);
    exhausted.set(now_exhausted & !now_finished);
    finished.set(now_finished & !now_exhausted);
    count.set_when(shift.get(), count.get() + 1);
    count.set_when(restart.get(), 0);

    let mut taps: Vec<_> = plan.taps.iter().collect();
    taps.sort_by_key(|(_, age, _)| age);
    let (mut chunk, mut age, mut delay) =
        (source.data.sampled(shift.get()).named(&format!("{name}_tap0")), 0, 0);
    for &(ref index, wanted, lane) in taps {
        if wanted - age >= Window::SHORTEST_LINE {
            let older = line(&format!("{name}_line"), chunk, shift.get(), wanted - age);
            (chunk, age, delay) = (older.named(&format!("{name}_tap{wanted}")), wanted, MEMORY);
        }
        while age < wanted {
            (chunk, age, delay) =
                (chunk.sampled(shift.get()).named(&format!("{name}_tap{}", age + 1)), age + 1, 0);
        }
        let (lane, width) = (lane as u32, chunk.width() / plan.lanes as u32);
        let signal = chunk.bits(lane * width..(lane + 1) * width);
        path.elements.insert((array, index.clone()), Timed { signal, cycle: 1, delay });
    }
    ((is_complete | (lacks_one & can_shift)) & !finished.get()).named(&format!("{name}_ready"))
}
