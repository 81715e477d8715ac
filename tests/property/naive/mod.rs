//! An eager evaluator with psiray's method names and none of its code.
//!
//! Every element is a `Complex<f64>`, which holds the small whole numbers of the tests exactly.

mod products;

use std::{f64::consts::TAU, ops};

use psiray::prelude::{Complex, padding};

pub type Value = Complex<f64>;
const ZERO: Value = Value::new(0.0, 0.0);

/// What a chain's text needs in scope to mean this evaluator.
#[allow(unused_imports, reason = "each chain uses only some")]
pub mod prelude {
    pub use psiray::prelude::{MaxPlus, MinPlus, Mode, padding};

    pub use super::iota;

    macro_rules! n {
        ($count:expr) => {
            $count
        };
    }
    pub(crate) use n;
}

#[derive(Clone, Debug)]
pub struct Naive {
    pub dims: Vec<usize>,
    pub values: Vec<Value>,
    /// The largest magnitude that has been rounded on the way here, or 0.
    pub rounded: f64,
    aim: Vec<usize>,
}

/// A number, or a tuple or array of them.
pub trait List {
    fn list(self) -> Vec<i128>;
}

macro_rules! lists {
    ($($int:ty),*; $(($($name:ident),*)),*) => {
        $(impl List for $int {
            fn list(self) -> Vec<i128> { vec![self as i128] }
        }
        impl From<$int> for Naive {
            fn from(value: $int) -> Self { (value as f64).into() }
        })*
        $(#[allow(non_snake_case)]
        impl<$($name: List),*> List for ($($name,)*) {
            fn list(self) -> Vec<i128> {
                let ($($name,)*) = self;
                [$($name.list()),*].concat()
            }
        })*
    };
}
lists!(i32, isize, usize; (A, B), (A, B, C), (A, B, C, D), (A, B, C, D, E, F, G, H));

impl<const R: usize> List for [usize; R] {
    fn list(self) -> Vec<i128> {
        self.map(|k| k as i128).to_vec()
    }
}

fn sizes(list: impl List) -> Vec<usize> {
    list.list().into_iter().map(|k| usize::try_from(k).unwrap()).collect()
}

impl From<f64> for Naive {
    fn from(value: f64) -> Self {
        Self::new(vec![], vec![value.into()])
    }
}

impl From<&Naive> for Naive {
    fn from(other: &Naive) -> Self {
        other.clone()
    }
}

/// `Σ index × stride` for every index, in row-major order.
pub fn offsets(dims: &[usize], strides: &[isize], first: usize) -> Vec<usize> {
    let mut all = vec![first];
    for (&extent, &stride) in dims.iter().zip(strides) {
        let mut longer = Vec::with_capacity(all.len() * extent);
        for start in all {
            longer.extend((0..extent as isize).map(|i| start.wrapping_add_signed(i * stride)));
        }
        all = longer;
    }
    all
}

pub fn iota(len: impl List) -> Naive {
    let len = sizes(len);
    Naive::new(len.clone(), (0..len[0]).map(|i| (i as f64).into()).collect())
}

/// Where position `i` of an axis of `n` reads when it lies outside, or the value there.
pub trait Padding {
    fn source(&self, i: i128, n: i128) -> Result<i128, Value>;
}

impl<T: Copy + Into<Naive>> Padding for padding::Value<T> {
    fn source(&self, _: i128, _: i128) -> Result<i128, Value> {
        Err(self.0.into().values[0])
    }
}

impl Padding for padding::Edge {
    fn source(&self, i: i128, n: i128) -> Result<i128, Value> {
        Ok(i.clamp(0, n - 1))
    }
}

impl Padding for padding::Wrap {
    fn source(&self, i: i128, n: i128) -> Result<i128, Value> {
        Ok(i.rem_euclid(n))
    }
}

impl Padding for padding::Reflect {
    fn source(&self, i: i128, n: i128) -> Result<i128, Value> {
        let turn = i.rem_euclid((2 * n - 2).max(1));
        Ok(if turn < n { turn } else { 2 * n - 2 - turn })
    }
}

/// The plumbing.
impl Naive {
    pub fn new(dims: Vec<usize>, values: Vec<Value>) -> Self {
        assert_eq!(values.len(), dims.iter().product::<usize>());
        Self { dims, values, rounded: 0.0, aim: vec![0] }
    }

    pub fn largest(&self) -> f64 {
        self.values
            .iter()
            .map(|value| value.l1_norm())
            .filter(|x| x.is_finite())
            .fold(0.0, f64::max)
    }

    fn with(&self, dims: Vec<usize>, values: Vec<Value>) -> Self {
        Self { rounded: self.rounded, ..Self::new(dims, values) }
    }

    fn inexact(self) -> Self {
        Self { rounded: self.rounded.max(self.largest()), ..self }
    }

    fn also(self, other: &Self) -> Self {
        Self { rounded: self.rounded.max(other.rounded), ..self }
    }

    fn axis(&self) -> usize {
        self.aim[0]
    }

    fn extent(&self) -> i128 {
        self.dims[self.axis()] as i128
    }

    fn strides(&self) -> Vec<isize> {
        (1..=self.dims.len()).map(|k| self.dims[k..].iter().product::<usize>() as isize).collect()
    }

    fn strided(&self, dims: Vec<usize>, strides: &[isize]) -> Self {
        let values = offsets(&dims, strides, 0).into_iter().map(|k| self.values[k]).collect();
        self.with(dims, values)
    }

    /// Replaces each line along the aimed axis with an array of the shape `dims`.
    fn lines(&self, dims: &[usize], line: impl Fn(&[Value]) -> Vec<Value>) -> Self {
        let (before, after) = (&self.dims[..self.axis()], &self.dims[self.axis() + 1..]);
        let [outer, len, inner] = [before, dims, after].map(|part| part.iter().product::<usize>());
        let n = self.extent() as usize;
        let mut values = vec![ZERO; outer * len * inner];
        for (o, i) in (0..outer).flat_map(|o| (0..inner).map(move |i| (o, i))) {
            let old: Vec<_> = (0..n).map(|k| self.values[(o * n + k) * inner + i]).collect();
            for (k, value) in line(&old).into_iter().enumerate() {
                values[(o * len + k) * inner + i] = value;
            }
        }
        self.with([before, dims, after].concat(), values)
    }

    fn at(&self, positions: impl Iterator<Item = i128>) -> Self {
        let positions: Vec<_> = positions.collect();
        self.lines(&[positions.len()], |line| positions.iter().map(|&k| line[k as usize]).collect())
    }

    fn reduced(&self, line: fn(&[Value]) -> Value) -> Self {
        let one = |x: Self, &axis: &usize| x.along(axis).lines(&[], |values| vec![line(values)]);
        self.aim.iter().rev().fold(self.clone(), one)
    }

    fn each(&self, function: fn(Value) -> Value) -> Self {
        self.with(self.dims.clone(), self.values.iter().map(|&x| function(x)).collect())
    }

    fn pairs(&self, other: Self, function: fn(Value, Value) -> Value) -> Self {
        let dims = if self.dims.len() < other.dims.len() { &other.dims } else { &self.dims };
        assert!(dims.ends_with(&self.dims) && dims.ends_with(&other.dims));
        let pairs = self.values.iter().cycle().zip(other.values.iter().cycle());
        let values = pairs.take(dims.iter().product()).map(|(&x, &y)| function(x, y)).collect();
        self.with(dims.clone(), values).also(&other)
    }
}

/// Structure.
impl Naive {
    pub fn along(&self, axes: impl List) -> Self {
        let rank = self.dims.len() as i128;
        let aim = axes.list().iter().map(|axis| axis.rem_euclid(rank) as usize).collect();
        Self { aim, ..self.clone() }
    }

    pub fn take(&self, count: impl List) -> Self {
        let (k, n) = (count.list()[0], self.extent());
        self.at(if k < 0 { n + k..n } else { 0..k })
    }

    pub fn drop(&self, count: impl List) -> Self {
        let (k, n) = (count.list()[0], self.extent());
        self.at(if k < 0 { 0..n + k } else { k..n })
    }

    pub fn rev(&self) -> Self {
        self.at((0..self.extent()).rev())
    }

    pub fn rotate(&self, count: impl List) -> Self {
        let (k, n) = (count.list()[0], self.extent());
        self.at((0..n).map(|i| (i + k).rem_euclid(n)))
    }

    pub fn step(&self, count: impl List) -> Self {
        self.at((0..self.extent()).step_by(sizes(count)[0]))
    }

    pub fn pick(&self, position: impl List) -> Self {
        let k = position.list()[0].rem_euclid(self.extent()) as usize;
        self.lines(&[], |line| vec![line[k]])
    }

    pub fn gather(&self, positions: impl Into<Self>) -> Self {
        let Self { dims, values, .. } = positions.into();
        self.lines(&dims, |line| values.iter().map(|k| line[k.re as usize]).collect())
    }

    pub fn windows(&self, len: impl List) -> Self {
        let m = sizes(len)[0];
        let starts = self.extent() as usize - m + 1;
        self.lines(&[starts, m], |line| line.windows(m).flatten().copied().collect())
    }

    pub fn pad(&self, before: impl List, after: impl List) -> Self {
        self.pad_with(before, after, padding::Value(0.0))
    }

    pub fn pad_with(&self, before: impl List, after: impl List, padding: impl Padding) -> Self {
        let n = self.extent();
        let source = |i| if (0..n).contains(&i) { Ok(i) } else { padding.source(i, n) };
        let sources: Vec<_> = (-before.list()[0]..n + after.list()[0]).map(source).collect();
        self.lines(&[sources.len()], |line| {
            sources.iter().map(|source| source.map_or_else(|x| x, |k| line[k as usize])).collect()
        })
    }

    pub fn cat(&self, other: impl Into<Self>) -> Self {
        let other = other.into().along(self.axis());
        self.pad(0, other.extent() as usize) + other.pad(self.extent() as usize, 0)
    }

    pub fn stack(&self, other: impl Into<Self>) -> Self {
        let axis = self.axis();
        self.insert_axis(axis).along(axis).cat(other.into().insert_axis(axis))
    }

    pub fn reshape(&self, dims: impl List) -> Self {
        self.with(sizes(dims), self.values.clone())
    }

    pub fn reshape_cyclic(&self, dims: impl List) -> Self {
        let dims = sizes(dims);
        let values = self.values.iter().cycle().take(dims.iter().product()).copied().collect();
        self.with(dims, values)
    }

    pub fn ravel(&self) -> Self {
        self.reshape(self.values.len())
    }

    pub fn insert_axis(&self, axis: impl List) -> Self {
        let mut dims = self.dims.clone();
        dims.insert(sizes(axis)[0], 1);
        self.with(dims, self.values.clone())
    }

    fn broadcast_to(&self, dims: Vec<usize>) -> Self {
        let mut strides = vec![0; dims.len() - self.dims.len()];
        strides.extend(self.strides().iter().zip(&self.dims).map(|(s, &n)| s * isize::from(n > 1)));
        self.strided(dims, &strides)
    }

    pub fn broadcast(&self, dims: impl List) -> Self {
        self.broadcast_to(sizes(dims))
    }

    fn permuted(&self, axes: impl Iterator<Item = usize>) -> Self {
        let own = self.strides();
        let (dims, strides): (Vec<_>, Vec<_>) = axes.map(|k| (self.dims[k], own[k])).unzip();
        self.strided(dims, &strides)
    }

    pub fn permute(&self, axes: impl List) -> Self {
        self.permuted(sizes(axes).into_iter())
    }

    pub fn t(&self) -> Self {
        self.permuted((0..self.dims.len()).rev())
    }

    pub fn mt(&self) -> Self {
        let rank = self.dims.len();
        self.permuted((0..rank - 2).chain([rank - 1, rank - 2]))
    }

    pub fn h(&self) -> Self {
        self.mt().conj()
    }

    pub fn diagonal(&self) -> Self {
        let (mut dims, mut strides, axis) = (self.dims.clone(), self.strides(), self.axis());
        dims[axis] = dims.remove(axis + 1).min(dims[axis]);
        strides[axis] += strides.remove(axis + 1);
        self.strided(dims, &strides)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<Y: Into<Naive>> ops::$trait<Y> for &Naive {
            type Output = Naive;
            fn $method(self, other: Y) -> Naive { self.pairs(other.into(), ops::$trait::$method) }
        }
        impl<Y: Into<Naive>> ops::$trait<Y> for Naive {
            type Output = Naive;
            fn $method(self, other: Y) -> Naive { (&self).$method(other) }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul);

/// Scalars, reductions and lines.
impl Naive {
    #[allow(clippy::extra_unused_type_parameters, reason = "psiray's signature")]
    pub fn cast<T>(&self) -> Self {
        self.clone()
    }

    pub fn conj(&self) -> Self {
        self.each(|x| x.conj())
    }

    pub fn norm_sqr(&self) -> Self {
        self.each(|x| x.norm_sqr().into())
    }

    pub fn sin(&self) -> Self {
        self.each(Value::sin).inexact()
    }

    pub fn exp(&self) -> Self {
        self.each(Value::exp).inexact()
    }

    pub fn greater(&self, other: impl Into<Self>) -> Self {
        self.pairs(other.into(), |x, y| f64::from(x.re > y.re).into())
    }

    pub fn select(&self, yes: impl Into<Self>, no: impl Into<Self>) -> Self {
        self * yes + self.each(|x| 1.0 - x) * no
    }

    pub fn sum(&self) -> Self {
        self.reduced(|line| line.iter().sum())
    }

    pub fn max(&self) -> Self {
        self.reduced(|line| line.iter().map(|x| x.re).fold(f64::MIN, f64::max).into())
    }

    pub fn argmax(&self) -> Self {
        self.reduced(|line| {
            let first = |best: usize, k: usize| if line[k].re > line[best].re { k } else { best };
            ((0..line.len()).fold(0, first) as f64).into()
        })
    }

    pub fn cumsum(&self) -> Self {
        self.lines(&[self.extent() as usize], |line| {
            let mut sums = line.to_vec();
            (1..sums.len()).for_each(|k| sums[k] = sums[k - 1] + line[k]);
            sums
        })
    }

    pub fn sort(&self) -> Self {
        self.lines(&[self.extent() as usize], |line| {
            let mut sorted = line.to_vec();
            sorted.sort_by(|x, y| x.re.total_cmp(&y.re));
            sorted
        })
    }

    pub fn kth(&self, k: usize) -> Self {
        self.sort().along(self.axis()).pick(k)
    }

    fn fourier(&self, turn: f64, scale: f64) -> Self {
        let n = self.extent() as usize;
        let roots: Vec<_> =
            (0..n).map(|k| Value::cis(turn * k as f64 / n as f64) * scale).collect();
        let bin = |line: &[Value], k| (0..n).map(|i| line[i] * roots[i * k % n]).sum();
        self.lines(&[n], |line| (0..n).map(|k| bin(line, k)).collect()).inexact()
    }

    pub fn fft(&self) -> Self {
        self.fourier(-TAU, 1.0)
    }

    pub fn ifft(&self) -> Self {
        self.fourier(TAU, 1.0 / self.extent() as f64)
    }
}
