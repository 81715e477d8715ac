//! The buffer between a master port and a core.

use std::sync::Arc;

use crate::netlist::{Builder, Instanced, Module, Signal};

/// Places a queue of `depth` words, a power of two, and one more in its output register.
///
/// Its outputs are `has_room`, `head` and `has_head`. `push` needs room; `pop` may be 1 at any time.
pub(super) fn queue<'m>(
    name: &str,
    depth: usize,
    [push, word, pop]: [Signal<'m>; 3],
) -> Instanced<'m> {
    let inputs = [("push", push), ("word", word), ("pop", pop)];
    push.builder().instance(name, &module(word.width(), depth), &inputs)
}

fn module(width: u32, depth: usize) -> Arc<Module> {
    let m = Builder::new("queue", &format!("A queue of {depth} words that moves one a cycle."));
    let (push, word, pop) = (m.input("push", 1), m.input("word", width), m.input("pop", 1));
    let counter = |name| m.register(name, depth.ilog2() + 1).reset_to(0);
    let (pushed, fetched) = (counter("pushed"), counter("fetched"));
    let filled = m.register("filled", 1).reset_to(0);
    let words = m.ram("words", width, depth).ignoring_collisions();

    let is_empty = pushed.get().equals(fetched.get());
    let fetch = (!is_empty & (pop | !filled.get())).named("fetch");
    words.write(push, pushed.get(), word);
    pushed.set_when(push, pushed.get() + 1);
    fetched.set_when(fetch, fetched.get() + 1);
    filled.set(fetch | (filled.get() & !pop));

    m.output("has_room", !pushed.get().equals(fetched.get() ^ depth));
    m.output("head", words.read(fetched.get()).sampled(fetch).named("oldest"));
    m.output("has_head", filled.get());
    m.finish()
}
