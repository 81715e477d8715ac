//! Structural operations over and under each other.

chains! {
    copy[m, n] {} (a: f32[m, n]) => a.t();
    copy_bytes[l, m, n] {} (a: u8[l, m, n]) => a.permute((n!(1), n!(2), n!(0)));
    copy_complex[m, n] {s = positive(3)} (a: C64[m, n]) => a.along(n!(1)).step(s).rev();
    arithmetic[n] {} (a: f32[n], b: f32[n], c: f32[]) => a * b.rev() - c + a * 2.0;
    lower_ranks[l, m, n] {} (a: f64[n, m, l], b: f64[m, n], c: f64[n]) => c * a.t() + b;
    slices[m, n] {j = signed(m), k = signed(n), s = positive(4)} (a: i32[m, n], b: i32[n, m])
        => (a + b.t()).take(j).along(n!(1)).drop(k).along(n!(1)).rev().step(s);
    constants[n] {k = signed(9)} (a: f32[n!(10), n], b: f32[n!(4), n])
        => a.rev().drop(n!(3)).take(n!(-4)) + b.rotate(k);
    constant_rows[m] {} (a: f32[m, n!(3)], b: f32[n!(3)]) => a.along(n!(1)).rotate(n!(1)) * b;
    rotations[n] {j = signed(3 * n), k = signed(n), s = positive(3)} (a: f32[n], b: f32[n])
        => (a.rotate(j).rev() + b).rotate(k).step(s);
    rotated_axes[m, n] {j = signed(m + 2), k = signed(n + 2)} (a: i32[m, n], b: i32[n, m])
        => a.rotate(j).along(n!(1)).rotate(k) - b.rotate(k).t();
    cats[l, m, n] {k = signed(l + m)} (a: f64[n, l], b: f64[n, m])
        => a.along(n!(1)).cat(b.rev()).along(n!(1)).rotate(k).along(n!(1)).rev();
    cat_of_rotations[m, n] {k = signed(m), s = positive(5)} (a: i16[m], b: i16[n])
        => (a.rotate(k).cat(b) + b.cat(a).rev()).step(s);
    stacked[m, n] {} (a: f32[m, n], b: f32[n, m]) => a.along(n!(1)).stack(b.t()).t();
    padded[m, n] {i = upto(3), j = upto(20), k = upto(3)} (a: f32[m, n])
        => a.pad(i, k).along(n!(1)).pad_with(j, i, padding::Value(5.0)).t().rev();
    edges[m, n] {j = upto(2 * n), k = upto(3), s = positive(3)} (a: f64[m + 1, n + 1])
        => a.along(n!(1)).pad_with(j, k, padding::Edge).pad_with(k, 1, padding::Reflect).along(n!(1)).step(s);
    reflections[n] {j = upto(3 * n + 4), k = upto(2 * n + 4), s = positive(4)} (a: i32[n + 1])
        => a.rotate(j).pad_with(j, k, padding::Reflect).rev().step(s);
    wrapped[m, n] {j = upto(2 * n + 3), k = upto(5)} (a: f32[m, n], b: f32[m, 1])
        => a.along(n!(1)).cat(b).along(n!(1)).pad_with(j, k, padding::Wrap).ravel();
    reshapes[l, m, n] {} (a: f32[l * m, n], b: f32[m * n, l])
        => a.reshape([l, m * n]) + b.t();
    nested_reshapes[l, m, n] {k = signed(n)} (a: i32[l, m, n])
        => a.t().reshape([m, l * n]).along(n!(1)).rotate(k).t().reshape([n, m, l]).rev();
    sliced_ravel[m, n] {k = signed(m * n), s = positive(7)} (a: f64[m, n], b: f64[n])
        => (a.rev() * b).ravel().drop(k).rev().step(s);
    cyclic[l, m, n] {} (a: i32[2, l + 1]) => a.t().reshape_cyclic([m * l, n]).t();
    windows_of_rotation[n] {w = positive(n.min(8) + 1), k = signed(n)} (a: f32[n], b: f32[1])
        => a.cat(b).rotate(k).windows(w).along(n!(1)).rev();
    windows_of_reshape[m, n] {w = positive(n.min(3) + 1), s = positive(3)} (a: i64[n + 1, m])
        => a.reshape([m, n + 1]).along(n!(1)).windows(w).along(n!(1)).step(s).ravel();
    gathered_columns[l, m, n] {k = signed(m)} (a: f32[l, m + 1], p: usize[n] < m + 1)
        => (a.along(n!(1)).rotate(k) * 2.0).along(n!(1)).gather(p.rev()).pad(1, 0);
    gathered_twice[l, m, n] {} (a: i32[m + 1, n], p: usize[l + 1] < m + 1, q: usize[l, 2] < l + 1)
        => a.gather(p).gather(q).t();
    gathered_by_gather[m, n] {k = signed(n)} (a: f64[m + 1], p: usize[m + 1] < m + 1, q: usize[n] < m + 1)
        => a.pad(1, 1).gather(p.gather(q).rotate(k).cat(iota(m)));
    broadcasts[l, m, n] {k = signed(n)} (a: f32[m, 1], b: f32[l, 1, n])
        => (a.rev().broadcast([l, m, n]) + b.broadcast([l, m, n])).along(n!(2)).rotate(k);
    ravel_of_broadcast[m, n] {k = signed(n)} (a: i32[n]) => a.rotate(k).broadcast([m, n]).t().ravel();
    diagonals[l, m, n] {k = signed(m)} (a: f64[l, m, n])
        => a.along(n!(1)).rotate(k).along(n!(2)).pad(2, 1).along(n!(1)).diagonal();
    indices[m, n] {k = signed(m * n)} (a: f32[n, m])
        => iota(m * n).rotate(k).reshape([m, n]).cast::<f32>() - a.t();
    selections[m, n] {k = signed(n)} (a: f32[m, n], b: f32[n])
        => a.greater(b.rotate(k)).select(a.rev(), b);
    functions[m, n] {k = signed(n)} (a: f32[m, n], b: f32[n])
        => (a * 0.25).exp().along(n!(1)).rotate(k) * b.rev().sin();
    functions_padded[m, n] {s = positive(3)} (a: f64[m, n]) => a.sin().t().pad(1, 2).ravel().step(s);
    mixed_types[m, n] {} (z: C32[m, n], a: f32[n, m]) => z.conj() * a.t() + z.rev().norm_sqr();
    picked_element[m, n] {j = upto(m), k = upto(n)} (a: i32[m + 1, n + 1])
        => a.rotate(1).t().ravel().reshape([m + 1, n + 1]).pick(j).pick(k);
    rank_eight[p, q, r, s, t, u, v, w] {k = signed(5)} (a: f32[p, q, r, s, t, u, v, w], b: f32[w, u, s, q, p, r, t, v])
        => a.along(n!(5)).rotate(k) + b.permute((n!(4), n!(3), n!(5), n!(2), n!(6), n!(1), n!(7), n!(0)));
}
