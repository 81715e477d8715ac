//! The element types of random arrays, and their values.

use std::any::Any;

use fastrand::Rng;
use fixed::types::{I1F15, I4F4, I8F8, U3F5};
use half::f16;
use psiray::{
    element::{Element, ElementType, Format},
    form::program::Input,
    prelude::*,
};
use psiray_hdl::{
    Data, Design,
    internals::{Type, parts_of},
};

/// An input or a constant.
pub struct Leaf {
    pub name: String,
    pub is_constant: bool,
    pub data: Data,
}

/// The design with one more array, how programs know that array, and what keeps its address taken.
type Declared = (Design, Input, Box<dyn Any>);

fn declare_view<T: Element, S: Shape + 'static>(
    design: Design,
    leaf: &Leaf,
    array: Array<T, S>,
) -> Declared {
    let Leaf { name, is_constant, .. } = leaf;
    let input = Input { name: name.clone(), ..Input::of(array.view()) };
    let design =
        if *is_constant { design.constant(name, &array) } else { design.input(name, &array) };
    (design, input, Box::new(array))
}

fn declare<T: Element>(design: Design, leaf: &Leaf) -> Declared {
    match leaf.data.dims.len() {
        1 => declare_view(design, leaf, leaf.data.to_array::<T, 1>().unwrap()),
        _ => declare_view(design, leaf, leaf.data.to_array::<T, 2>().unwrap()),
    }
}

macro_rules! leaf_types {
    ($($t:ty),*) => { &[$((<$t>::TYPE, declare::<$t>)),*] };
}

type Declare = fn(Design, &Leaf) -> Declared;

/// The types of leaves, which have rank 1 or 2. The commonest are listed twice.
pub const TYPES: &[(ElementType, Declare)] = leaf_types!(
    i8,
    u8,
    i16,
    i16,
    u16,
    i32,
    u32,
    i64,
    I4F4,
    U3F5,
    I8F8,
    I1F15,
    f16,
    f32,
    f32,
    f32,
    f64,
    Complex<i16>,
    Complex<I1F15>,
    Complex<f32>
);

pub fn format_of(element: ElementType) -> Format {
    match element {
        ElementType::Real(format) | ElementType::Complex(format) => format,
        _ => Format::Int { signed: false, bits: 1 },
    }
}

/// `element` with parts of another format.
pub fn with_format(element: ElementType, format: Format) -> ElementType {
    match element {
        ElementType::Complex(_) => ElementType::Complex(format),
        _ => ElementType::Real(format),
    }
}

/// The type in which the CPU sums such elements, or their products.
pub fn accumulator(element: ElementType, of_products: bool) -> ElementType {
    let format = match format_of(element) {
        Format::Int { signed, bits: ..=16 } => Format::Int { signed, bits: 64 },
        Format::Fixed { signed, bits, fraction } => {
            let bits = if bits <= 16 || (bits == 32 && !of_products) { 64 } else { 128 };
            Format::Fixed { signed, bits, fraction: fraction << u32::from(of_products) }
        }
        Format::F16 | Format::BF16 => Format::F32,
        format => format,
    };
    with_format(element, format)
}

fn random_word(rng: &mut Rng, kind: Type, tame: bool) -> u128 {
    let (small, sign) = (rng.i8(-9..=9), rng.u128(..2) << (kind.bits() - 1));
    match (kind, rng.u8(..16)) {
        (Type::Int { .. }, _) if tame && kind.is_signed() => kind.wrap(small.into()),
        (Type::Int { .. }, _) if tame => kind.wrap(small.abs().into()),
        (Type::Int { .. }, 0..3) => kind.extremes()[rng.usize(..2)],
        (Type::Int { .. }, 3..6) => kind.wrap((small / 4).into()),
        (Type::Int { .. }, _) | (_, 0) if !tame => kind.wrap(rng.i128(..)),
        (_, _) if tame => kind.round(f64::from(small) / 2.0),
        (_, 1) => sign | kind.round([0.0, 1.0, f64::INFINITY, f64::NAN][rng.usize(..4)]),
        (_, 2) => sign | rng.u128(..4),
        _ => kind.round((rng.f64() - 0.5) * 2f64.powi(rng.i32(-2..7))),
    }
}

/// Elements biased to the edge cases or, if `tame`, small ones whose float sums are exact.
pub fn random_data(rng: &mut Rng, element: ElementType, dims: &[usize], tame: bool) -> Data {
    let parts = parts_of(element);
    let count = dims.iter().product::<usize>() * parts.len();
    Data::from_words(element, dims, (0..count).map(|_| random_word(rng, parts[0], tame)))
}

/// The inverse of [`Data::scalars`].
pub fn data_of(element: ElementType, dims: &[usize], scalars: &[psiray::element::Scalar]) -> Data {
    use psiray::element::{Part, Scalar};
    let kind = parts_of(element)[0];
    let parts = scalars.iter().flat_map(|scalar| match *scalar {
        Scalar::Bool(value) => vec![Part::Int(value.into())],
        Scalar::Real(value) => vec![value],
        Scalar::Complex(re, im) => vec![re, im],
        Scalar::Opaque => vec![],
    });
    let words = parts.map(|part| match part {
        Part::Int(raw) => kind.wrap(raw),
        Part::Float(value) => kind.round(value),
    });
    Data::from_words(element, dims, words)
}
