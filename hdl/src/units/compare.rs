//! Float comparisons. They have no registers, and never flush subnormals.

use super::float::Float;
use crate::netlist::Signal;

fn ordered<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    (!(float.is_nan(a) | float.is_nan(b))).named("ordered")
}

fn both_zero<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    (!(float.magnitude(a).any() | float.magnitude(b).any())).named("both_zero")
}

/// `a < b`, if neither is NaN.
fn precedes<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    // The lowest bits turn the one comparison into `<=` for negative numbers, whose order is the
    // opposite of their magnitudes'.
    let m = a.builder();
    let nearer =
        m.join([m.bit(false), float.magnitude(a)]).below(m.join([a.top(), float.magnitude(b)]));
    (a.top() ^ b.top()).mux(a.top() & !both_zero(float, a, b), nearer.named("nearer") ^ a.top())
}

/// `a == b`.
pub fn equal<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    let same_size = float.magnitude(a).equals(float.magnitude(b));
    same_size & !float.is_nan(a) & (a.top().equals(b.top()) | !float.magnitude(a).any())
}

/// `a < b`.
pub fn less<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    ordered(float, a, b) & precedes(float, a, b)
}

/// `a <= b`.
pub fn less_or_equal<'m>(float: Float, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    ordered(float, a, b) & !precedes(float, b, a)
}
