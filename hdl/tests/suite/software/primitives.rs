//! Models that apply every primitive to integers of any width and to floats, at their edges.

use fastrand::Rng;
use psiray::{element::Element, prelude::*};
use psiray_hdl::{
    Data, Design, Model, Parameter,
    internals::{Graph, Index, NodeId, Primitive, Role, Rounding, Subnormals, Type},
};

use super::Job;

const WORD: Type = Type::Int { signed: false, bits: 64 };
const DOUBLE_WORD: Type = Type::Int { signed: false, bits: 128 };
const FLOATS: [Type; 4] = [Type::F16, Type::BF16, Type::F32, Type::F64];

fn integer_type(rng: &mut Rng) -> Type {
    let usual = [1, 8, 16, 31, 32, 33, 52, 53, 54, 63, 64, 65, 127, 128];
    let bits =
        if rng.bool() { usual[rng.usize(..usual.len())] } else { rng.u32(1..=128) >> rng.u32(..3) };
    Type::Int { signed: rng.bool(), bits: bits.max(1) }
}

/// Small, near a power of two, halfway between two floats, or anything.
fn edge_integer(rng: &mut Rng) -> u128 {
    let (near, power) =
        (rng.i128(-1..=1) as u128, [7, 15, 31, 63, 127, rng.u32(..128)][rng.usize(..6)]);
    match rng.u8(..5) {
        0 => near,
        1 | 2 => (1u128 << power).wrapping_add(near),
        3 => ((1u128 << [24, 53][rng.usize(..2)] | 1) << rng.u32(..70)).wrapping_add(near),
        _ => (rng.i128(..) >> rng.u32(..128)) as u128,
    }
}

/// Special, a tie, a neighbour of one, or near the ends of some format's range.
fn edge_float(rng: &mut Rng) -> f64 {
    let scales =
        [-1074, -1030, -149, -135, -127, -25, -16, -1, 0, 7, 15, 23, 31, 52, 63, 127, 1023];
    let scale = f64::from(scales[rng.usize(..scales.len())] + rng.i32(-1..=1)).exp2();
    let digits = [1, 8, 11, 24, 52][rng.usize(..5)];
    let fraction = if rng.bool() { rng.u64(..1 << digits) } else { (1 << digits) - 1 };
    let size = (1.0 + fraction as f64 / (1u64 << digits) as f64) * scale;
    let size = match rng.u8(..8) {
        0 => [0.0, 0.0, 1.0, f64::INFINITY, f64::NAN][rng.usize(..5)],
        1 => f64::from(rng.u8(..8)) / 2.0,
        2 => size.next_up(),
        _ => size,
    };
    if rng.bool() { size } else { -size }
}

struct Grower<'a> {
    rng: &'a mut Rng,
    graph: &'a mut Graph,
    integers: [NodeId; 2],
    floats: [NodeId; 2],
}

impl Grower<'_> {
    fn integer(&mut self, kind: Type, depth: u32) -> NodeId {
        use Primitive::*;
        let operand = |grower: &mut Self| {
            let own = if grower.rng.u8(..3) == 0 { kind } else { integer_type(grower.rng) };
            let depth = depth.saturating_sub(1 + grower.rng.u32(..2));
            grower.integer(own, depth)
        };
        let (primitive, operands) = match self.rng.u8(..10) {
            0 | 1 if depth == 0 => {
                return self.graph.constant(kind, kind.wrap(edge_integer(self.rng) as i128));
            }
            _ if depth == 0 => (Convert, vec![self.integers[self.rng.usize(..2)]]),
            0 => ([Neg, Convert][self.rng.usize(..2)], vec![operand(self)]),
            1 => (Select, vec![self.comparison(depth - 1), operand(self), operand(self)]),
            2 => (Convert, vec![self.comparison(depth - 1)]),
            3 => {
                let count = Type::Int { signed: false, bits: self.rng.u32(1..=7) };
                (
                    [ShiftLeft, ShiftRight][self.rng.usize(..2)],
                    vec![operand(self), self.integer(count, 0)],
                )
            }
            4 => {
                let float = FLOATS[self.rng.usize(..4)];
                (Convert, vec![self.float(float, depth - 1)])
            }
            _ => (
                [Add, Sub, Mul, Mul, Div, Rem, And, Or, Xor][self.rng.usize(..9)],
                vec![operand(self), operand(self)],
            ),
        };
        self.graph.apply(primitive, kind, &operands)
    }

    fn comparison(&mut self, depth: u32) -> NodeId {
        let (choice, float) = (self.rng.usize(..7), FLOATS[self.rng.usize(..4)]);
        let operands = [(); 2].map(|()| {
            let integer = integer_type(self.rng);
            if choice < 4 { self.integer(integer, depth) } else { self.float(float, depth) }
        });
        let primitive = if choice == 6 {
            Primitive::LessOrEqual
        } else {
            [Primitive::Equal, Primitive::Less][choice % 2]
        };
        self.graph.apply(primitive, Type::BOOL, &operands)
    }

    fn float(&mut self, kind: Type, depth: u32) -> NodeId {
        use Primitive::*;
        let operand = |grower: &mut Self| {
            let depth = depth.saturating_sub(1 + grower.rng.u32(..2));
            grower.float(kind, depth)
        };
        let (primitive, operands) = match self.rng.u8(..10) {
            0 if depth == 0 => return self.graph.constant(kind, kind.round(edge_float(self.rng))),
            _ if depth == 0 => (Convert, vec![self.floats[self.rng.usize(..2)]]),
            0 | 1 => {
                let integer = integer_type(self.rng);
                (Convert, vec![self.integer(integer, depth - 1)])
            }
            2 => {
                let other = FLOATS[self.rng.usize(..4)];
                (Convert, vec![self.float(other, depth - 1)])
            }
            3..6 => {
                let [down, up, nearest] =
                    [Rounding::Down, Rounding::Up, Rounding::Nearest].map(Whole);
                ([Neg, Sqrt, Sqrt, down, up, nearest][self.rng.usize(..6)], vec![operand(self)])
            }
            6 => {
                // The sign of a NaN is unspecified, so none is copied.
                let (sign, zero) = (operand(self), self.graph.whole(kind, 0));
                let is_number = self.graph.apply(Equal, Type::BOOL, &[sign, sign]);
                (
                    CopySign,
                    vec![operand(self), self.graph.apply(Select, kind, &[is_number, sign, zero])],
                )
            }
            _ => ([Add, Sub, Mul, Div][self.rng.usize(..4)], vec![operand(self), operand(self)]),
        };
        self.graph.apply(primitive, kind, &operands)
    }
}

/// The values of one random expression, as outputs that every language can hold.
fn expression(grower: &mut Grower) -> Vec<NodeId> {
    if grower.rng.u8(..3) == 0 {
        let kind = FLOATS[grower.rng.usize(..4)];
        return vec![grower.float(kind, 2)];
    }
    let kind = integer_type(grower.rng);
    let (value, half) = (grower.integer(kind, 2), grower.graph.whole(WORD, 64));
    let low = grower.graph.apply(Primitive::Convert, WORD, &[value]);
    let high =
        (kind.bits() > 64).then(|| grower.graph.apply(Primitive::ShiftRight, WORD, &[value, half]));
    [low].into_iter().chain(high).collect()
}

/// One stage with `count` expressions, on `rows` sets of operands. Odd seeds flush subnormals.
pub fn random(seed: u64, count: usize, rows: usize) -> Job {
    let mut rng = Rng::with_seed(seed);
    let words =
        (0..2 * rows).map(|_| edge_integer(&mut rng)).flat_map(|x| [x as u64, (x >> 64) as u64]);
    let words = Array::from_vec([rows, 4], words.collect()).unwrap();
    let floats =
        Array::from_vec([rows, 2], (0..2 * rows).map(|_| edge_float(&mut rng)).collect()).unwrap();
    let design =
        Design::new(&format!("primitives{seed}")).input("words", &words).input("floats", &floats);
    let mut model: Model = design.output("same", &floats).model().unwrap();
    model.subnormals = [Subnormals::Keep, Subnormals::Flush][seed as usize % 2];

    let row = model.ranges_over(0).remove(0);
    let mut load = |array, column: isize| model.load(array, &[row.index(), Index::from(column)])[0];
    let (halves, reals) =
        ([[0, 1], [2, 3]].map(|pair| pair.map(|at| load(0, at))), [0, 1].map(|at| load(1, at)));
    let graph = &mut model.graph;
    let integers = halves.map(|[low, high]| {
        let half = graph.whole(WORD, 64);
        let high = graph.apply(Primitive::ShiftLeft, DOUBLE_WORD, &[high, half]);
        graph.apply(Primitive::Or, DOUBLE_WORD, &[high, low])
    });
    let mut grower = Grower { rng: &mut rng, graph, integers, floats: reals };
    let values: Vec<_> = (0..count).flat_map(|_| expression(&mut grower)).collect();

    let mut stores = Vec::new();
    for value in values {
        let (number, kind) = (model.signature.outputs.len(), model.graph.type_of(value));
        let name = format!("y{number}");
        stores.extend(model.temporary(&name, vec![row.clone()], vec![value]).stores);
        model.arrays.last_mut().unwrap().role = Role::Output(number);
        let elements = [half::f16::TYPE, half::bf16::TYPE, f32::TYPE, f64::TYPE];
        let element =
            FLOATS.iter().position(|&float| float == kind).map_or(u64::TYPE, |at| elements[at]);
        model.signature.outputs.push(Parameter {
            name,
            element,
            dims: vec![rows],
            beyond_length: None,
        });
    }
    model.stages.push(psiray_hdl::internals::Stage { loops: vec![row], stores });
    Job { model, inputs: vec![Data::of(&words), Data::of(&floats)] }
}
