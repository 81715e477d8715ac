//! ndarray.

use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, ShapeBuilder, Zip, s};
use psiray_benches::{
    C32,
    sweep::{Layout, Value},
};

use crate::{
    inputs::Inputs,
    number::{Float, Number, Ordered},
    scalar::Contender,
};

pub struct Arrays<'a, T: 'static> {
    inputs: &'a Inputs<'a, T>,
    layout: Layout,
    a: ArrayView2<'a, T>,
    b: ArrayView2<'a, T>,
}

impl<'a, T: Value> Arrays<'a, T> {
    pub fn new(inputs: &'a Inputs<'a, T>, layout: Layout) -> Self {
        let shape = inputs.size.set_f(layout == Layout::Transposed);
        let mut a = ArrayView2::from_shape(shape, inputs.a).unwrap();
        if layout == Layout::Reversed {
            a.invert_axis(Axis(1));
        }
        Self { inputs, layout, a, b: ArrayView2::from_shape(inputs.size, inputs.b).unwrap() }
    }

    fn matrix<U: Value>(&self, name: &str, size: [usize; 2], f: impl Fn(ArrayViewMut2<U>)) {
        // SAFETY: `out` has as many elements. A user's array would not be checked again either.
        let run =
            |out: &mut [U]| f(unsafe { ArrayViewMut2::from_shape_ptr(size, out.as_mut_ptr()) });
        self.inputs.time(("ndarray", self.layout, name), size[0] * size[1], &run, None);
    }

    fn vector<U: Value>(&self, name: &str, len: usize, f: impl Fn(ArrayViewMut1<U>)) {
        self.inputs.time(("ndarray", self.layout, name), len, &|out| f(out.into()), None);
    }

    /// Times a method that returns a new array.
    fn new_array<U: Value>(&self, name: &str, f: impl Fn() -> ndarray::Array1<U>) {
        let key = ("ndarray", self.layout, name);
        self.inputs.time_state(key, &Default::default, &|out| *out = f(), &|out| out.to_vec());
    }
}

impl<T: Value> Contender<T> for Arrays<'_, T> {
    fn map<U: Value>(&self, name: &str, f: impl Fn(T) -> U + Sync) {
        self.matrix(name, self.inputs.size, |out| {
            Zip::from(out).and(self.a).for_each(|o, &a| *o = f(a))
        });
    }

    fn zip<U: Value>(&self, name: &str, f: impl Fn(T, T) -> U + Sync) {
        self.matrix(name, self.inputs.size, |out| zip(out, self.a, self.b, &f));
    }

    fn fold<U: Value>(&self, name: &str, first: U, f: impl Fn(U, T, T) -> U) {
        // These read one operand, which `fold` then follows through memory.
        let is_of_one = matches!(name, "sum" | "max" | "all");
        self.vector(name, 1, |mut out| {
            out[0] = match is_of_one {
                true => self.a.fold(first, |total, &a| f(total, a, a)),
                false => Zip::from(self.a).and(self.b).fold(first, |total, &a, &b| f(total, a, b)),
            }
        });
    }
}

#[inline(always)]
fn zip<T: Copy, U>(
    out: ArrayViewMut2<U>,
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    f: impl Fn(T, T) -> U,
) {
    Zip::from(out).and(a).and(b).for_each(|o, &a, &b| *o = f(a, b));
}

pub fn numbers<T: Number>(x: &Arrays<T>) {
    let (a, b, size, add) = (x.a, x.b, x.inputs.size, |a, b| a + b);
    let ([rows, cols], row) = (size, ArrayView1::from(x.inputs.row));
    x.inputs.time_state(
        ("ndarray", x.layout, "add in place"),
        &|| b.to_owned(),
        &|out| *out += &a,
        &|out| out.iter().copied().collect(),
    );
    x.matrix("write reversed", size, |out| zip(out.slice_move(s![.., ..;-1]), a, b, add));
    x.matrix("rev", size, |out| zip(out, a.slice(s![.., ..;-1]), b, add));
    x.matrix("step", [rows, cols.div_ceil(2)], |mut out| out.assign(&a.slice(s![.., ..;2])));
    x.matrix("drop", [rows, cols - 1], |out| {
        zip(out, a.slice(s![.., 1..]), a.slice(s![.., ..-1]), |a, b| a - b)
    });
    for (name, axis, size) in [("cat", 1, [rows, 2 * cols]), ("cat down", 0, [2 * rows, cols])] {
        x.matrix(name, size, |out| {
            let (mut front, mut back) = out.split_at(Axis(axis), size[axis] / 2);
            front.assign(&a);
            back.assign(&b);
        });
    }
    x.matrix("t", [cols, rows], |out| zip(out, a.t(), b.t(), add));
    x.vector("pick", rows, |mut out| out.assign(&a.column(1)));
    x.matrix("broadcast row", size, |out| zip(out, a, row.broadcast(size).unwrap(), add));
    x.matrix("rev down", size, |out| zip(out, a.slice(s![..;-1, ..]), b, add));
    // ndarray sums in the elements' own type, which would overflow `i16`.
    if size_of::<T>() == size_of::<T::Total>() {
        x.vector("sum", 1, |mut out| out[0] = a.sum());
        x.new_array("sum across", || a.sum_axis(Axis(1)));
        x.new_array("sum down", || a.sum_axis(Axis(0)));
        if let (Some(a), Some(b)) = (a.as_slice(), b.as_slice()) {
            x.vector("dot", 1, |mut out| out[0] = ArrayView1::from(a).dot(&ArrayView1::from(b)));
        }
    }
}

pub fn ordered<T: Ordered>(x: &Arrays<T>) {
    for (name, axis) in [("max down", 0), ("max across", 1)] {
        x.new_array(name, || x.a.fold_axis(Axis(axis), T::zero(), |most, &a| most.larger(a)));
    }
}

pub fn floats<T: Float>(x: &Arrays<T>) {
    x.vector("variance", 1, |mut out| out[0] = x.a.var(T::zero()));
    x.new_array("variance across", || x.a.var_axis(Axis(1), T::zero()));
    x.vector("norm across", x.a.nrows(), |out| {
        Zip::from(out).and(x.a.rows()).for_each(|o, row| *o = row.dot(&row).sqrt())
    });
    if let Some(all) = x.a.as_slice_memory_order().map(ArrayView1::from) {
        x.vector("norm", 1, |mut out| out[0] = all.dot(&all).sqrt());
    }
    x.matrix("centre", x.inputs.size, |out| {
        let means = x.a.mean_axis(Axis(0)).unwrap();
        zip(out, x.a, means.broadcast(x.a.dim()).unwrap(), |a, mean| a - mean)
    });
}

/// ndarray has nothing for complex numbers alone.
pub fn complex(_: &Arrays<C32>) {}
