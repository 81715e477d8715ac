//! Operations that choose among several loops, at sizes on both sides of each choice.

use psiray::{
    element::{CastTo, Element, simd::Level},
    prelude::*,
};

/// Well-mixed bits for each position.
fn bits(position: usize) -> u64 {
    let mixed = (position as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

#[test]
fn casts_of_floats_to_integers_are_those_of_as() {
    let mut values = vec![f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE, 0.0];
    for power in 0..=65 {
        let offsets = [-1.5, -1.0, -0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 0.75, 1.0, 1.5];
        values.extend(offsets.map(|offset| 2f64.powi(power) + offset));
    }
    values.extend((0..2000).map(|k| (bits(k) as f64) / 2f64.powi(28 + k as i32 % 38)));
    macro_rules! check {
        ($float:ty => $($integer:ty)*) => {
            let near = values.iter().map(|&x| x as $float).flat_map(|x| [x, x.next_up(), x.next_down()]);
            let floats: Vec<_> = near.flat_map(|x| [x, -x]).collect();
            $(for &x in &floats {
                assert_eq!(CastTo::<$integer>::cast_to(x), x as $integer, "{x}");
            })*
        };
    }
    check!(f32 => i8 u8 i16 u16 i32 u32 i64 u64);
    check!(f64 => i8 u8 i16 u16 i32 u32 i64 u64);
}

#[test]
fn argsort_equals_a_stable_sort() {
    fn check<T: Element + PartialOrd>(make: impl Fn(u64) -> T) {
        for len in [1, 2, 3, 64, 65, 1500] {
            let line = Array::from_fn([len], |[k]| make(bits(k)));
            let is_nan = |k: usize| line[k].partial_cmp(&line[k]).is_none();
            let mut wanted: Vec<_> = (0..len).collect();
            wanted.sort_by(|&a, &b| {
                line[a].partial_cmp(&line[b]).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)))
            });
            for level in Level::available() {
                assert_eq!(level.run(|| line.argsort().to_vec()), wanted, "{len} at {level:?}");
            }
        }
    }
    check(|bits| (bits >> 56) as i8);
    check(|bits| f32::from_bits((bits >> 32) as u32 & 0xff80_0001));
    check(f64::from_bits);
    // Keys that span every bit, and yet differ mostly in the lowest.
    check(|bits| bits & (3 << 62 | 15));
    check(|bits| (bits & (3 << 62 | 0xfff)) as i64);
    check(|bits| f64::from_bits(bits & (0x8008 << 48 | 7)));
    check(|bits| i128::from(bits >> 60));
}

#[test]
fn the_identity_is_right_in_every_direction() {
    let stored = Array::from_fn([40, 40], |[i, j]| i32::from(i == j));
    macro_rules! check {
        ($($($method:ident($($argument:expr),*)).+;)*) => {$(
            assert_eq!(eye::<i32, _>(40)$(.$method($($argument),*))+.to_vec(), stored$(.$method($($argument),*))+.to_vec());
        )*};
    }
    check! {
        drop(3);
        diagonal();
        rev().diagonal();
        drop(1).t().drop(-1).diagonal();
        step(2).along(n!(1)).step(3);
        along(n!(1)).rev().drop(7);
    }
}

#[test]
fn a_cyclic_reshape_repeats_any_period() {
    for (period, len) in [(1, 50), (3, 20_000), (7, 8 * 7), (1000, 9001), (5000, 12_000)] {
        let once = iota(period).eval();
        let wanted: Vec<_> = (0..len).map(|k| k % period).collect();
        assert_eq!(once.reshape_cyclic([len]).to_vec(), wanted);
        let backwards = once.reshape_cyclic([len]).rev().step(2).to_vec();
        assert!(backwards.iter().eq(wanted.iter().rev().step_by(2)));
    }
    let m = Array::from_fn([3, 5], |[i, j]| 5 * i + j);
    let padded = m.along(n!(1)).pad_with(8, 20, padding::Wrap).eval();
    assert_eq!(padded, Array::from_fn([3, 33], |[i, j]| 5 * i + (j + 2) % 5));
}

#[test]
fn many_short_rows_are_assigned_and_updated() {
    for (rows, cols) in [(63, 3), (64, 2), (3001, 3), (200, 4), (200, 5)] {
        let m = Array::from_fn([rows, cols], |[i, j]| (7 * i + j) as i32);
        let row = Array::from_fn([cols], |[j]| j as i32 - 2);
        let mut out = (m.along(n!(1)).rotate(1) * &row).eval();
        out += &m - &row;
        let wanted = |[i, j]: [usize; 2]| m[[i, (j + 1) % cols]] * row[j] + m[[i, j]] - row[j];
        assert_eq!(out, Array::from_fn([rows, cols], wanted));
    }
}

#[test]
fn a_row_is_written_exactly_wherever_it_starts() {
    for (start, len) in (0..=16).flat_map(|start| [17, 31, 32, 33, 48, 70].map(|len| (start, len)))
    {
        let mut out = Array::from_elem([100], -1);
        out.view_mut().slice(start..start + len).assign(iota(len).cast::<i32>());
        let wanted = |k: usize| k.checked_sub(start).filter(|&k| k < len).map_or(-1, |k| k as i32);
        assert_eq!(out, Array::from_fn([100], |[k]| wanted(k)));
    }
}

#[test]
fn running_sums_do_not_depend_on_how_their_terms_are_read() {
    for len in [15, 16, 63, 64, 100, 2048, 9001] {
        let m = Array::from_fn([len, 2], |[i, _]| (bits(i) >> 40) as f32 / 3.0);
        let (down, strided) = (m.cumsum().eval(), m.along(n!(1)).pick(0));
        let wanted = down.along(n!(1)).pick(0).to_vec();
        assert_eq!(strided.cumsum().to_vec(), wanted);
        assert_eq!(strided.eval().cumsum().to_vec(), wanted);
    }
}

#[test]
fn long_gathers_and_scatters_equal_plain_loops() {
    for len in [15, 16, 17, 103] {
        let values = Array::from_fn([len], |[k]| k as f32);
        let positions = Array::from_fn([len], |[k]| (bits(k) >> 32) as usize % len);
        assert_eq!(values.gather(&positions).eval(), positions.cast::<f32>().eval());
        let (mut out, mut wanted) = (Array::from_elem([len], -1.0), vec![-1.0; len]);
        out.scatter(&positions, &values);
        (0..len).for_each(|k| wanted[positions[k]] = values[k]);
        assert_eq!(out.as_slice(), wanted);
    }
}

#[test]
fn an_unordered_fold_visits_each_element_once() {
    let values: Vec<u64> = (0..600).map(bits).collect();
    let layouts = [
        ([4, 5, 6], [1, 4, 20], 0),
        ([4, 5, 6], [-1, 60, -8], 43),
        ([3, 1, 70], [0, -9, 2], 5),
        ([4, 0, 6], [-1, 4, -20], 0),
    ];
    for (dims, strides, start) in layouts {
        let view = View::from_strides(dims, strides, start, &values).unwrap();
        let mut wanted: Vec<_> = view.iter().copied().collect();
        let mut seen = view.fold_unordered(Vec::new(), |mut seen, value| {
            seen.push(value);
            seen
        });
        wanted.sort();
        seen.sort();
        assert_eq!(seen, wanted);
    }
}

#[test]
fn a_large_array_starts_on_a_page() {
    assert_eq!(Array::<f32, _>::zeros([1 << 14]).as_slice().as_ptr().addr() % 4096, 0);
}
