//! Products, over and under the other operations.

chains! {
    matrices[m, k, n] {} (a: f32[m, k], b: f32[k, n]) => a.inner(b);
    sliced[m, k, n] {i = signed(m), s = positive(3)} (a: f64[m, k], b: f64[n, k])
        => a.rev().inner(b.t()).drop(i).along(n!(1)).step(s).t().rev();
    adjoint[m, k, n] {} (a: C32[k, m], b: C32[k, n]) => a.h().inner(b);
    complex_by_real[m, k, n] {} (a: C64[m, k], b: f64[k, n], c: C64[n]) => a.inner(b) * 2.0 + c;
    integers[m, k, n] {j = signed(n)} (a: i32[m, k], b: i32[k, n]) => a.inner(b).along(n!(1)).rotate(j);
    widened[m, k, n] {} (a: i16[m, k], b: i16[k, n]) => a.inner(b).ravel();
    constant[] {} (a: f32[n!(8), n!(8)], b: f32[n!(8), n!(8)]) => a.inner(b);
    shortest_paths[m, k, n] {} (a: f32[m, k + 1], b: f32[k + 1, n]) => a.inner_with(MinPlus, b);
    dot[n] {k = signed(n)} (a: f32[n], b: f32[n]) => a.rotate(k).inner(b.rev());
    with_vectors[m, n] {} (a: f64[m, n], x: f64[n]) => a.inner(x).inner(a);
    higher_ranks[l, m, k, p, n] {} (a: f32[l, m, k], b: f32[k, p, n]) => a.inner(b);
    computed_operands[m, j, k, n] {i = signed(n)} (a: f32[m, j], b: f32[m, k], c: f32[n, j + k])
        => a.along(n!(1)).cat(b).inner((c + 1.0).rotate(i).t());
    three_factors[m, j, k, n] {} (a: f64[m, j], b: f64[j, k], c: f64[k, n]) => a.inner(b.inner(c)).pad(1, 1);
    gathered[m, k, n] {} (a: f32[m + 1, k], b: f32[k, n + 1], p: usize[m] < m + 1, q: usize[n] < n + 1)
        => a.gather(p).inner(b).along(n!(1)).gather(q);
    diagonal[m, k, n] {} (a: f64[m, k], b: f64[k, n]) => a.inner(b).diagonal();
    reduced[m, k, n] {} (a: f32[k, m], b: f32[k, n]) => a.cumsum().t().inner(b).along(n!(0)).sum();
    of_broadcast[m, k, n] {} (a: f32[k], b: f32[k, n]) => a.broadcast([m, k]).inner(b).broadcast([2, m, n]);
    of_windows[m, k, n] {} (a: f32[m + k + 1], b: f32[k + 1, n]) => a.windows(k + 1).inner(b);
    filter_by_windows[n, k] {s = positive(3)} (a: f32[n + k + 1], h: f32[k + 1])
        => a.pad(k, 0).windows(k + 1).inner(h.rev()).step(s);
    batches[l, m, k, n] {} (a: f32[l, m, k], b: f32[l, k, n]) => a.matmul(b);
    shared_batches[p, l, m, k, n] {} (a: C64[l, m, k], b: C64[p, l, n, k]) => a.matmul(b.mt()).rev();
    constant_batches[l] {} (a: f32[l, n!(4), n!(4)], b: f32[n!(4), n!(4)]) => a.matmul(b);
    outers[l, m, n] {k = signed(n)} (a: i32[l, m], b: i32[n]) => a.along(n!(1)).cumsum().outer(b.rotate(k)).t();
    kronecker[k, l, m, n] {j = signed(l * n)} (a: f32[k, l], b: f32[m, n]) => a.kron(b.rev()).along(n!(1)).drop(j);
    kronecker_applied[k, l, m, n] {} (a: f64[k, l], b: f64[m, n], x: f64[l * n]) => a.kron(b).inner(x);
    khatri_rao[l, m, n] {} (a: C32[l, n.min(20)], b: C32[m, n.min(20)]) => a.khatri_rao(b).h();
}
