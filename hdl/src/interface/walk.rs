//! Counts the pieces in which an array moves.

use num_integer::gcd;

use crate::{
    model::{Parameter, bytes_of},
    netlist::{Builder, Signal, bits_for},
    schedule::Chunks,
};

/// A run-time length as the counters see it.
#[derive(Clone, Copy)]
pub(crate) struct RunLength<'m> {
    /// In range, and as wide as the core's port.
    pub value: Signal<'m>,
    /// Restarts the counters. It must be 1 for a cycle after every reset and change of `value`,
    /// [`DELAY`](Self::DELAY) cycles later at least, and before any data moves.
    pub reload: Signal<'m>,
}

impl RunLength<'_> {
    /// The cycles in which sizes follow a new value.
    pub const DELAY: u32 = 1;
}

/// The size of an array.
#[derive(Clone, Copy)]
pub(crate) struct Size<'m> {
    /// The bytes at the greatest length.
    pub greatest: usize,
    /// The bytes are `granule` times `granules`.
    pub granule: usize,
    granules: Signal<'m>,
    reload: Signal<'m>,
}

impl<'m> Size<'m> {
    pub fn of(m: &'m Builder, array: &Parameter, length: Option<RunLength<'m>>) -> Self {
        let greatest = array.greatest_bytes();
        let Some((length, beyond)) = length.zip(array.beyond_length) else {
            return Self {
                greatest,
                granule: greatest,
                granules: m.bit(true),
                reload: m.bit(false),
            };
        };
        let width = bits_for(array.dims[0] + 1);
        let granules = length.value.resize(width) + m.constant(beyond as u128, width);
        Self { greatest, granule: greatest / array.dims[0], granules, reload: length.reload }
    }

    /// The position of the last word, if words have so many bytes: a power of two.
    pub fn last_word(self, bytes: usize) -> Signal<'m> {
        let unit = gcd(self.granule, bytes);
        (self.in_units(unit) - 1).shift_right((bytes / unit).ilog2())
    }

    /// The size in units of so many bytes, which divide the granule.
    fn in_units(self, unit: usize) -> Signal<'m> {
        let (factor, width) = (self.granule / unit, bits_for(self.greatest / unit + 1));
        // Shifts and sums, since a product would take a DSP block.
        let shifts = (0..usize::BITS).filter(|shift| factor >> shift & 1 == 1);
        let terms = shifts.map(|shift| self.granules.scaled(shift).resize(width));
        terms.reduce(|sum, term| sum + term).expect("no array is empty").delay(RunLength::DELAY)
    }
}

/// How an array is cut into pieces.
#[derive(Clone, Copy)]
pub(crate) struct Pieces {
    /// The bytes of the port.
    pub port: usize,
    /// The bytes of a full piece.
    pub bytes: usize,
    /// The bytes of a row, if each ends with a shorter piece.
    pub row: Option<usize>,
}

impl Pieces {
    /// Words of a bus or a RAM, with no gaps.
    pub fn words(bytes: usize) -> Self {
        Self { port: bytes, bytes, row: None }
    }

    /// The chunks of a core's port.
    pub fn chunks(chunks: Chunks, array: &Parameter) -> Self {
        let element = bytes_of(array.element);
        let has_several = |row: &usize| *row < array.size();
        let row = chunks.ragged_row.filter(has_several).map(|row| row * element);
        let port = chunks.lanes * element;
        let bytes = port.min(row.unwrap_or(port));
        Self { port, bytes, row: row.filter(|row| row % bytes != 0) }
    }

    /// The bytes of a row's last piece.
    pub fn short_bytes(self) -> usize {
        self.row.map_or(self.bytes, |row| row % self.bytes)
    }

    /// The most bytes of which every piece but the array's last is a multiple.
    pub fn unit(self) -> usize {
        gcd(self.bytes, self.short_bytes())
    }
}

/// Where a flow is in its array. It starts again after the last piece.
#[derive(Clone, Copy)]
pub(crate) struct Walk<'m> {
    pub size: Size<'m>,
    pub pieces: Pieces,
    /// Whether this piece is the short one that ends a row.
    pub short: Signal<'m>,
    /// Whether this piece is the array's last.
    pub last: Signal<'m>,
    /// The bytes of a unit, and the units in the last piece.
    tail: (usize, Signal<'m>),
}

impl<'m> Walk<'m> {
    /// Goes on to the next piece whenever `step` is 1.
    pub fn new(name: &str, size: Size<'m>, pieces: Pieces, step: Signal<'m>) -> Self {
        let m = step.builder();
        let unit = gcd(pieces.unit(), size.granule);
        let [full, brief] = [pieces.bytes, pieces.short_bytes()].map(|bytes| bytes / unit);
        let total = size.in_units(unit).named(&format!("{name}_total"));
        let start = total.value().unwrap_or(0);

        let left = m.register(&format!("{name}_left"), total.width()).reset_to(start);
        let last = m.register(&format!("{name}_last"), 1).reset_to((start <= full as u128).into());
        let (step, restart) = (step | size.reload, last.get() | size.reload);
        let [short, next_short] = pieces.row.map_or([m.bit(false); 2], |row| {
            let end = row / pieces.bytes;
            let column = m.register(&format!("{name}_column"), bits_for(end + 1)).reset_to(0);
            let short = column.get().equals(end).named(&format!("{name}_short"));
            column.set_when(step, (!restart & !short).mux(column.get() + 1, 0));
            [short, column.get().equals(end - 1)]
        });
        let units = short.mux(m.number(brief as i128), full);
        let two = (short | next_short).mux(m.number((full + brief) as i128), 2 * full);
        left.set_when(step, restart.mux(total, left.get() - units));
        last.set_when(step, restart.mux(total.below(full + 1), two.at_least(left.get())));

        let tail = match total.value() {
            Some(total) => m.number((total as i128 - 1) % full as i128 + 1),
            None => left.get().resize(bits_for(full + 1)),
        };
        let last = if size.greatest <= pieces.bytes { m.bit(true) } else { last.get() };
        Self { size, pieces, short, last, tail: (unit, tail) }
    }

    /// For each byte of this word, whether it belongs to the array. The pieces have no rows.
    pub fn kept(self) -> Vec<Signal<'m>> {
        let (unit, tail) = self.tail;
        let kept = |byte: usize| match tail.at_least(byte / unit + 1) {
            _ if byte < unit => tail.builder().bit(true),
            within => !self.last | within,
        };
        (0..self.pieces.bytes).map(kept).collect()
    }

    /// `word` with zeros in the bytes beyond the array.
    pub fn masked(self, word: Signal<'m>) -> Signal<'m> {
        let (kept, mut end) = (self.kept(), 0);
        word.builder().join(kept.chunk_by(PartialEq::eq).map(|run| {
            let start = end;
            end += 8 * run.len() as u32;
            run[0].mux(word.bits(start..end), 0)
        }))
    }
}
