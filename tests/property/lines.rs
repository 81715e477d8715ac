//! Reductions along axes, scans and sorts, over and under the other operations.

chains! {
    row_sums[m, n] {} (a: f32[m, n]) => a.along(n!(1)).sum();
    column_sums[m, n] {} (a: f32[m, n], b: f32[n]) => (a * b).along(n!(0)).sum().rev();
    widened_sums[l, m, n] {} (a: u8[l, m, n]) => a.along(n!(1)).sum().t();
    sums_of_two_axes[k, l, m, n] {} (a: f64[k, l, m, n]) => a.rev().along((n!(0), n!(2))).sum();
    sum_of_everything[m, n] {k = signed(n)} (a: C32[m, n])
        => a.along(n!(1)).rotate(k).along((n!(0), n!(1))).sum();
    sums_of_cats[l, m, n] {k = signed(n)} (a: f32[l, n], b: f32[m, n])
        => a.cat(b).along(n!(1)).rotate(k).along(n!(0)).sum().pad(1, 2);
    sums_of_reshapes[l, m, n] {} (a: i32[n, l * m])
        => a.t().reshape([l, m, n]).along(n!(1)).sum().ravel().rev();
    nested_reductions[l, m, n] {k = signed(l)} (a: f64[l, m + 1, n])
        => a.along(n!(2)).sum().rotate(k).along(n!(1)).max();
    centred_columns[m, n] {} (a: i64[m, n]) => a - a.along(n!(0)).sum();
    centred_rows[m, n] {} (a: f32[m, n + 1])
        => a - a.along(n!(1)).max().insert_axis(n!(1)).broadcast([m, n + 1]);
    sums_of_centred[m, n] {} (a: f64[m, n]) => (a - a.along(n!(0)).sum()).norm_sqr().along(n!(1)).sum();
    moving_sums[m, n] {w = positive(n.min(20) + 1)} (a: f32[m, n + 1])
        => a.along(n!(1)).windows(w).along(n!(2)).sum();
    windows_of_sums[m, n] {w = positive(m.min(5) + 1), j = upto(4)} (a: i32[m + 1, n])
        => a.along(n!(1)).sum().pad_with(j, 2, padding::Reflect).windows(w);
    gathered_sums[l, m, n] {} (a: f32[l + 1, m], p: usize[n] < l + 1)
        => a.along(n!(1)).sum().gather(p) + a.gather(p).along(n!(1)).sum();
    sums_of_functions[m, n] {} (a: f64[m, n]) => a.sin().along(n!(0)).sum().cat(a.along(n!(1)).sum().sin());
    argmaxes[l, m, n] {k = signed(m)} (a: f32[l, m + 1, n])
        => a.along(n!(1)).rotate(k).along(n!(1)).argmax().rev();
    gathered_by_argmax[m, n] {} (a: i32[m, n + 1], b: f64[n + 1]) => b.gather(a.along(n!(1)).argmax());
    scans[l, m, n] {j = signed(m), k = signed(n)} (a: f32[l, m, n])
        => a.along(n!(1)).cumsum().along(n!(1)).drop(j).along(n!(2)).take(k);
    summed_areas[m, n] {k = signed(m)} (a: i16[m, n]) => a.rev().cumsum().along(n!(1)).cumsum().rotate(k);
    scans_of_cats[m, n] {s = positive(3)} (a: f64[m], b: f64[n]) => a.cat(b).cumsum().rev().step(s).pad(1, 1);
    sorts[m, n] {k = signed(m)} (a: f32[m, n]) => a.sort().take(k).t().sort().ravel();
    sums_of_sorts[l, m, n] {} (a: i32[l, m, n], b: i32[m])
        => (a.along(n!(2)).sum().along(n!(1)).sort() * b).along(n!(1)).sum();
    medians[m, n] {w = positive(n.min(6) + 1)} (a: f64[m, n + 1])
        => a.along(n!(1)).windows(w).along(n!(2)).kth(w / 2).t();
    rank_eight[p, q, r, s, t, u, v, w] {} (a: i32[p, q, r, s, t, u, v, w])
        => a.along(n!(3)).cumsum().along((n!(1), n!(4), n!(7))).sum();
}
