//! Convolutions and Fourier transforms, over and under the other operations.

chains! {
    full[n, m] {} (x: f32[n], h: f32[m + 1]) => x.convolve(h, Mode::Full);
    same[n, m] {k = signed(n)} (x: C32[n], h: C32[m + 1]) => x.correlate(h, Mode::Same).drop(k).rev();
    decimated[n, m] {s = positive(5)} (x: f64[n + m + 1], h: f64[m + 1]) => x.convolve(h, Mode::Valid).step(s);
    integers[n, m] {k = signed(n)} (x: i16[n], h: i16[m + 1]) => x.rotate(k).convolve(h, Mode::Same).rotate(k);
    rows[l, n, m] {s = positive(3)} (x: C32[l, n], h: f32[m + 1])
        => x.along(n!(1)).convolve(h, Mode::Same).along(n!(1)).step(s);
    columns[l, n, m] {} (x: f32[n, l], h: f32[m + 1]) => x.along(n!(0)).convolve(h, Mode::Full) * 2.0;
    middle_axis[k, l, n, m] {} (x: f64[k, n + m + 1, l], h: C64[m + 1])
        => x.along(n!(1)).correlate(h, Mode::Valid).t();
    separable[l, n, m] {} (x: f64[l, n], h: f64[m.min(9) + 1])
        => x.along(n!(0)).convolve(h, Mode::Same).along(n!(1)).convolve(h, Mode::Full);
    reflected[n, m] {} (x: f32[n + 1], h: f32[m + 1])
        => x.pad_with(m, m, padding::Reflect).convolve(h.cumsum().rev(), Mode::Valid).cat(x);
    image[l, n, p, q] {} (x: f32[l, n], h: f32[p.min(8) + 1, q + 1]) => x.convolve(h, Mode::Same);
    image_full[l, n, p, q] {s = positive(3)} (x: C64[l, n], h: C64[p.min(4) + 1, q.min(9) + 1])
        => x.correlate(h, Mode::Full).step(s).along(n!(1)).rev();
    images[k, l, n] {} (x: f32[k, l + 3, n + 3], h: f32[n!(3), n!(3)])
        => x.along(n!(1)).convolve(h, Mode::Valid).along(n!(0)).sum();
    spectrum[n] {k = signed(n)} (x: f32[n % 301]) => x.pad(0, 1).fft().rotate(k);
    row_spectra[m, n] {k = signed(m)} (x: C32[m, n % 70]) => x.along(n!(1)).fft().take(k);
    strided_spectra[l, m, n] {} (x: C64[l, m % 70, n], w: f64[n])
        => (x * w).along(n!(1)).ifft().along(n!(2)).rev();
    two_dimensions[m, n] {} (x: C32[m % 40, n % 70])
        => x.along(n!(1)).fft().along(n!(0)).fft().norm_sqr().along(n!(0)).sum();
    spectra_of_frames[m, n] {s = positive(4)} (x: f64[m + n % 40 + 1], w: f64[n % 40 + 1])
        => (x.windows(n % 40 + 1).step(s) * w).along(n!(1)).fft().t();
    beams[m, k, n] {} (a: C64[m, k], x: C64[k, n % 40], h: C64[3])
        => a.inner(x.along(n!(1)).correlate(h, Mode::Same)).along(n!(1)).fft();
}
