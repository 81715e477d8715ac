//! A first-in, first-out queue whose writer books its places ahead.

use crate::netlist::{Signal, bits_for};

/// The signals that a [`fifo`] drives.
pub struct Fifo<'m> {
    /// Whether a place can be booked in this cycle.
    pub has_room: Signal<'m>,
    /// The places that are booked, for a writer that books several at once.
    pub booked: Signal<'m>,
    /// Whether `data` holds the oldest word.
    pub valid: Signal<'m>,
    /// It holds until it is taken.
    pub data: Signal<'m>,
}

/// A queue of `depth` words or more. The writer raises `book` once for each word, while there is
/// room, and `push` with its `data` then or any time later. The reader takes a word with `ready`.
///
/// No output depends on an input in the same cycle. A word every cycle needs a depth of 3 more than
/// the cycles from booking to pushing.
pub fn fifo<'m>(
    name: &str,
    depth: usize,
    [book, push]: [Signal<'m>; 2],
    data: Signal<'m>,
    ready: Signal<'m>,
) -> Fifo<'m> {
    let (m, bits) = (data.builder(), bits_for(depth));
    let counter = |what: &str| m.register(&format!("{name}_{what}"), bits + 1).reset_to(0);
    let (booked, pushed, fetched) = (counter("booked"), counter("pushed"), counter("fetched"));
    let valid = m.flag(&format!("{name}_valid"));
    let is_free = !valid.get() | ready;
    let has_word = !pushed.get().equals(fetched.get());
    let fetch = (has_word & is_free).named(&format!("{name}_fetch"));
    booked.set(booked.get() + book - fetch);
    pushed.set_when(push, pushed.get() + 1);
    fetched.set_when(fetch, fetched.get() + 1);
    valid.set_when(is_free, has_word);

    let words = m.ram(name, data.width(), 1 << bits).ignoring_collisions();
    words.write(push, pushed.get(), data);
    let data = words.read(fetched.get()).sampled(fetch).named(&format!("{name}_data"));
    Fifo { has_room: !booked.get().top(), booked: booked.get(), valid: valid.get(), data }
}
