//! The text of run-time shape errors, where they point, and that nothing is written before them.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use psiray::prelude::*;

thread_local! {
    /// The file and line of this thread's last panic.
    static PLACE: Cell<Option<(String, u32)>> = const { Cell::new(None) };
}

/// The message of the panic in `work`, which must point at the caller's line.
#[track_caller]
fn refusal<T>(work: impl FnOnce() -> T) -> String {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PLACE.set(info.location().map(|place| (place.file().to_owned(), place.line())));
            usual(info);
        }));
    });
    let Err(payload) = panic::catch_unwind(AssertUnwindSafe(work)) else { panic!("no panic") };
    let (message, caller) = (*payload.downcast::<String>().unwrap(), panic::Location::caller());
    assert_eq!(PLACE.take(), Some((caller.file().to_owned(), caller.line())), "{message}");
    message
}

/// Compares a transcript, so that one run shows every message that differs.
#[track_caller]
fn reads(messages: &[String], transcript: &str) {
    let expected: Vec<_> = transcript.trim().lines().map(str::trim).collect();
    assert!(messages == expected, "the messages are\n{}", messages.join("\n"));
}

type Vector = Array<f32, shape![_]>;
type Matrix = Array<f32, shape![_, _]>;

fn operands() -> (Vector, Matrix) {
    (Array::ones([4]), Array::ones([2, 3]))
}

#[test]
fn counts_and_positions() {
    let (v, m) = operands();
    let messages = [
        refusal(|| v.take(5)),
        refusal(|| m.along(n!(1)).drop(-4)),
        refusal(|| v.step(0)),
        refusal(|| v.slice(2..9)),
        refusal(|| v.pick(4)),
        refusal(|| m.psi([1, 3])),
        refusal(|| m[[2, 0]]),
        refusal(|| v.windows(5)),
        refusal(|| v.windows(0)),
        refusal(|| v.pad(-1, 2)),
        refusal(|| v.take(0).pad_with(1, 0, padding::Edge)),
        refusal(|| v.gather(iota(5))),
        refusal(|| m.remove_axis(n!(0))),
        refusal(|| m.take(0).along(n!(0)).max()),
        refusal(|| m.take(0).along(n!(0)).argmin()),
        refusal(|| m.along(n!(1)).kth(3)),
        refusal(|| iota(-1)),
    ];
    reads(
        &messages,
        "
        take: axis 0 of shape [4] is too short for the count 5
        drop: axis 1 of shape [2, 3] is too short for the count -4
        step: axis 0 of shape [4] cannot be stepped by 0
        slice: axis 0 of shape [4] has no range 2..9
        pick: axis 0 of shape [4] has no position 4
        psi: index [1, 3] is outside shape [2, 3]
        index: index [2, 0] is outside shape [2, 3]
        windows: axis 0 of shape [4] has no windows of length 5
        windows: axis 0 of shape [4] has no windows of length 0
        pad: axis 0 of shape [4] cannot be padded by -1
        pad: axis 0 of shape [0] cannot be padded by 1
        gather: axis 0 of shape [4] has no position 4
        remove_axis: axis 0 of shape [2, 3] does not have the extent 1
        max: axis 0 of shape [0, 3] has the extent 0
        argmin: axis 0 of shape [0, 3] has the extent 0
        kth: axis 1 of shape [2, 3] has no position 3
        iota: -1 is not a length
        ",
    );
}

#[test]
fn shapes_that_do_not_match() {
    let (v, m) = operands();
    let messages = [
        refusal(|| &m + &v),
        refusal(|| &v * v.take(1)),
        refusal(|| m.maximum(m.t())),
        refusal(|| m.greater(0.0).select(&v, 0.0)),
        refusal(|| m.cat(m.t())),
        refusal(|| m.stack(m.t())),
        refusal(|| m.reshape([4, 2])),
        refusal(|| v.take(0).reshape_cyclic([2])),
        refusal(|| v.broadcast([2, 3])),
        refusal(|| m.with_shape((2, n!(4)))),
        refusal(|| m.inner(&v)),
        refusal(|| m.matmul(&m)),
        refusal(|| m.khatri_rao(m.t())),
        refusal(|| v.convolve(v.take(0), Mode::Full)),
        refusal(|| v.take(3).correlate(&v, Mode::Valid)),
    ];
    reads(
        &messages,
        "
        `+`: shapes [2, 3] and [4] do not match
        `*`: shapes [4] and [1] do not match
        maximum: shapes [2, 3] and [3, 2] do not match
        select: shapes [2, 3] and [4] do not match
        cat: shapes [2, 3] and [3, 2] do not match
        stack: shapes [2, 3] and [3, 2] do not match
        reshape: shapes [2, 3] and [4, 2] hold different numbers of elements
        reshape_cyclic: shapes [0] and [2] differ, and the first is empty
        broadcast: shapes [4] and [2, 3] do not match
        with_shape: shapes [2, 3] and [2, 4] do not match
        inner: shapes [2, 3] and [4] do not match
        matmul: shapes [2, 3] and [2, 3] do not match
        khatri_rao: shapes [2, 3] and [3, 2] do not match
        convolve: shapes [4] and [0] cannot be combined: the kernel is empty
        correlate: shapes [3] and [4] have no valid part: the kernel is longer than the signal
        ",
    );
}

#[test]
fn sizes_that_cannot_exist() {
    let messages = [
        refusal(|| Array::<u8, _>::zeros([1 << 32, 1 << 32])),
        refusal(|| iota(1usize << 60).eval()),
        refusal(|| iota(1usize << 32).outer(iota(1usize << 32))),
        Array::from_vec([2, 3], vec![1; 5]).unwrap_err().to_string(),
        View::from_strides([3], [-2], 3, &[0; 6]).unwrap_err().to_string(),
        ViewMut::from_strides([2, 2], [1, 1], 0, &mut [0; 6]).unwrap_err().to_string(),
    ];
    reads(
        &messages,
        "
        zeros: shape [4294967296, 4294967296] is too large
        eval: shape [1152921504606846976] is too large
        outer: shape [4294967296, 4294967296] is too large
        from_vec: shape [2, 3] has 6 elements, but 5 were given
        from_strides: shape [3] with strides [-2] reaches offsets -1 to 3 of 6 elements
        from_strides: shape [2, 2] with strides [1, 1] may reach an element twice
        ",
    );
}

#[test]
fn a_refused_assignment_writes_nothing() {
    let (v, mut m) = operands();
    let twos = &v * 2.0;
    let messages = [
        refusal(|| m.assign(twos)),
        refusal(|| m += twos),
        refusal(|| m.view_mut().t().assign(twos.reshape([2, 2]).par())),
        refusal(|| m.update_with(twos, f32::max)),
        refusal(|| m.assign(twos.gather(iota(3) * 2))),
        refusal(|| m.view_mut().t().reshape([6]).assign(2.0)),
        refusal(|| m.view_mut().split_at(3).0.assign(2.0)),
        m.try_assign(twos).unwrap_err().to_string(),
    ];
    assert_eq!(m.as_slice(), [1.0; 6]);
    reads(
        &messages,
        "
        assign: shapes [2, 3] and [4] do not match
        `+=`: shapes [2, 3] and [4] do not match
        assign: shapes [3, 2] and [2, 2] do not match
        update_with: shapes [2, 3] and [4] do not match
        gather: axis 0 of shape [4] has no position 4
        reshape: a mutable view of shape [3, 2] with strides [1, 3] is not contiguous
        split_at: axis 0 of shape [2, 3] cannot be split at 3
        assign: shapes [2, 3] and [4] do not match
        ",
    );
}
