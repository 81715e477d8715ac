//! Changes the size of the pieces in which an array moves.

use num_integer::gcd;

use super::walk::{Pieces, RunLength, Size, Walk};
use crate::{
    netlist::{Signal, bits_for},
    rtl::{Core, Flow},
};

/// What comes out of a gearbox.
#[derive(Clone, Copy)]
pub(crate) struct Regrouped<'m> {
    pub flow: Flow<'m>,
    pub walk: Walk<'m>,
    /// Whether the gearbox holds nothing.
    pub empty: Signal<'m>,
}

/// `width` bits of `data`, from `offset` times `unit` bits up. The offset is at most `greatest`.
fn funnel<'m>(
    data: Signal<'m>,
    offset: Signal<'m>,
    greatest: usize,
    unit: u32,
    width: u32,
) -> Signal<'m> {
    let stages = usize::BITS - greatest.leading_zeros();
    let stage = |data: Signal<'m>, bit: u32| {
        let kept = data.width().min(width + (unit << bit) - unit);
        offset.bit(bit).mux(data.shift_right(unit << bit).resize(kept), data.resize(kept))
    };
    (0..stages).rev().fold(data, stage).resize(width)
}

/// The array of `input`, which `from` follows, cut into other pieces.
///
/// Pieces shift into the top of a window, and leave from an offset in it, so that there is one
/// multiplexer at most, and none if a new piece is a whole number of old ones. A piece enters or
/// leaves on every cycle. `ready` passes through, and `valid` and the data come from registers.
fn regroup<'m>(name: &str, input: Flow<'m>, from: Walk<'m>, to: Pieces) -> Regrouped<'m> {
    let (m, size) = (input.data.builder(), from.size);
    let unit = gcd(from.pieces.unit(), to.unit());
    let units = |bytes: usize| bytes.min(size.greatest.next_multiple_of(unit)) / unit;
    let bits = |units: usize| (8 * unit * units) as u32;
    let [supply, short_supply] = [from.pieces.bytes, from.pieces.short_bytes()].map(units);
    let [need, short_need] = [to.bytes, to.short_bytes()].map(units);
    let port = 8 * to.port as u32;
    if supply == need && from.pieces.row.or(to.row).is_none() {
        let staged = Flow { data: input.data.resize(bits(need)), ..input }.staged(name);
        let flow = Flow { data: staged.data.resize(port), ..staged };
        return Regrouped {
            flow,
            walk: Walk::new(name, size, to, flow.moves()),
            empty: !flow.valid,
        };
    }

    let capacity = supply + need - 1;
    let window = m.register(&format!("{name}_window"), bits(capacity));
    let offset = m.register(&format!("{name}_offset"), bits_for(capacity + 1));
    let offset = offset.reset_to(capacity as u128);
    let constant = |units: usize| m.constant(units as u128, offset.get().width());
    let valid = m.wire(&format!("{name}_valid"), 1);
    let data = funnel(window.get(), offset.get(), capacity - short_need, bits(1), bits(need));
    let flow = Flow::new(name, data.resize(port).named(&format!("{name}_data")), valid.get());
    let walk = Walk::new(name, size, to, flow.moves());
    let fits = |need: usize| offset.get().below(capacity - need + 1);
    valid.set(walk.short.mux(fits(short_need), fits(need)));

    // Where an array can end inside a piece, zeros push its end out before the next may enter.
    let ends_evenly = |pieces: Pieces, full| size.granule % pieces.row.unwrap_or(full * unit) == 0;
    let (flush, open) = if ends_evenly(from.pieces, supply) && ends_evenly(to, need) {
        (m.bit(false), m.bit(true))
    } else {
        let draining = m.flag(&format!("{name}_draining"));
        let flush = flow.moves() & walk.last;
        let open = (!draining.get() | flush).named(&format!("{name}_open"));
        draining.set_when(open, input.moves() & from.last);
        (flush, open)
    };
    let freed = offset.get() + walk.short.mux(constant(short_need), constant(need));
    let entering = from.short.mux(constant(short_supply), constant(supply));
    let has_room = flow.moves().mux(freed.at_least(entering), offset.get().at_least(entering));
    let room = (flush | has_room).named(&format!("{name}_room"));
    input.ready.set(room & open);
    let shift = (room & (input.valid | !open)).named(&format!("{name}_shift"));
    let after = flush.mux(constant(capacity), flow.moves().mux(freed, offset.get()));
    offset.set(shift.mux(after - entering, after));

    let piece = open.mux(input.data.resize(bits(supply)), 0);
    let both = m.join([window.get(), piece]);
    let shifted = |count: usize| both.bits(bits(count)..bits(count + capacity));
    window.set_when(shift, from.short.mux(shifted(short_supply), shifted(supply)));
    Regrouped { flow, walk, empty: offset.get().equals(capacity) }
}

/// The chunks of a core's input, from the words of a bus, and where those words are in the array.
/// `role` names their counters.
pub(super) fn to_chunks<'m>(
    core: &Core,
    input: usize,
    words: Flow<'m>,
    length: Option<RunLength<'m>>,
    role: &str,
) -> (Regrouped<'m>, Walk<'m>) {
    let (array, bytes) = (&core.signature.inputs[input], words.data.width() as usize / 8);
    let (name, size) = (&array.name, Size::of(words.data.builder(), array, length));
    let walk = Walk::new(&format!("{name}_{role}"), size, Pieces::words(bytes), words.moves());
    let pieces = Pieces::chunks(core.inputs[input], array);
    (regroup(&format!("{name}_chunk"), words, walk, pieces), walk)
}

/// Words of `bytes`, which `role` names, from the chunks of a core's output.
pub(super) fn to_words<'m>(
    core: &Core,
    output: usize,
    chunks: Flow<'m>,
    length: Option<RunLength<'m>>,
    role: &str,
    bytes: usize,
) -> Regrouped<'m> {
    let array = &core.signature.outputs[output];
    let (name, size) = (&array.name, Size::of(chunks.data.builder(), array, length));
    let pieces = Pieces::chunks(core.outputs[output], array);
    let walk = Walk::new(&format!("{name}_chunk"), size, pieces, chunks.moves());
    regroup(&format!("{name}_{role}"), chunks, walk, Pieces::words(bytes))
}
