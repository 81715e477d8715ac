//! The arrays and trees that a user declares, and the model that they make.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hasher},
};

use psiray::{
    array::Viewable,
    element::ElementType,
    form::program::{Input, Program},
};

use crate::{
    Error, Result,
    model::{
        Array, ArrayId, Data, Length, Model, Parameter, Role, Subnormals, Type, parts_of,
        translate::{
            Tree, add_output,
            stretch::{bends, stretch},
        },
    },
    names::{Scope, plain},
};

/// An input or a constant.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    pub name: String,
    pub is_constant: bool,
    /// How programs know the array.
    pub key: Input,
    pub data: Data,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Declarations {
    pub leaves: Vec<Leaf>,
    pub outputs: Vec<(String, Program)>,
    /// What `eval` gave, by output.
    pub evaluated: HashMap<usize, Data>,
}

impl Leaf {
    /// Without `copied`, the data has a type and a shape but no elements.
    pub fn new<A: Viewable>(name: &str, array: &A, is_constant: bool, copied: bool) -> Self {
        let key = Input::of(array.as_view());
        let data =
            if copied { Data::of(array) } else { Data::from_words(key.element, &key.dims, []) };
        Self { name: name.into(), is_constant, key, data }
    }

    pub fn is(&self, input: &Input) -> bool {
        self.key == Input { name: String::new(), ..input.clone() }
    }
}

fn not_linear(name: &str, length: &Length) -> Error {
    Error::unsupported(
        format!("`{name}` for a run-time `{}`", length.name),
        "the length must be the first axis of the arrays that have it, and other extents may \
         differ from it only by a constant; give a fixed extent to an axis that is rotated, \
         stepped, reshaped or padded with its own elements, raise the least length if a slice \
         reaches beyond it, and pass numbers such as `n / 2` as inputs",
    )
}

/// Varied elements in place of `data`'s, which may all be zero. Floats are small and whole, so that
/// their sums are exact.
fn noise(data: &Data, random: &mut impl FnMut() -> u64) -> Data {
    let kind = parts_of(data.element)[0];
    let word = |_| match (kind, random()) {
        (Type::Float { .. }, bits) => kind.round((bits % 16) as f64 - 5.0),
        (_, bits) => kind.wrap(i128::from(bits as i64 >> (bits % 64))),
    };
    Data::from_words(data.element, &data.dims, data.words().map(word))
}

/// Gives out names that differ in more than case, since drivers change it.
#[derive(Default)]
struct Names(Scope);

impl Names {
    fn claim(&mut self, name: &str) -> String {
        let name = plain(name);
        let unique = self.0.claim(&name.to_lowercase());
        format!("{name}{}", &unique[name.len()..])
    }
}

impl Declarations {
    /// The sample values of the inputs.
    pub fn samples(&self) -> Vec<Data> {
        self.leaves.iter().filter(|leaf| !leaf.is_constant).map(|leaf| leaf.data.clone()).collect()
    }

    fn leaf(&self, input: &Input) -> Option<&Leaf> {
        self.leaves.iter().find(|leaf| leaf.is(input))
    }

    /// Each output's program, with the declared names.
    pub fn named_programs(&self) -> impl Iterator<Item = Program> {
        self.outputs.iter().map(|(name, program)| {
            let mut program = program.clone().name_result(name);
            for input in &mut program.inputs {
                input.name = self.leaf(input).map_or(&input.name, |leaf| &leaf.name).clone();
            }
            program
        })
    }

    /// An output for the samples, by psiray's interpreter.
    pub fn interpreted(&self, number: usize) -> Result<Data> {
        let (name, program) = &self.outputs[number];
        let leaves = program.inputs.iter().filter_map(|input| self.leaf(input));
        let scalars = program.run(&leaves.map(|leaf| leaf.data.scalars()).collect::<Vec<_>>());
        let scalars = scalars.map_err(|cause| {
            Error::Data(format!("the CPU has no `{name}` for the samples: {cause}"))
        })?;
        Ok(Data::from_scalars(program.result().element, &program.result().dims(), scalars))
    }

    fn check(&self, design: &str) -> Result<()> {
        let invalid = |reason: String| Err(Error::Invalid(reason));
        if self.outputs.is_empty() || self.leaves.iter().all(|leaf| leaf.is_constant) {
            return invalid(format!("`{design}` needs an input and an output"));
        }
        let leaves = self.leaves.iter().map(|leaf| (&leaf.name, leaf.key.dims.clone()));
        let outputs = self.outputs.iter().map(|(name, program)| (name, program.result().dims()));
        let arrays: Vec<_> = leaves.chain(outputs).collect();
        for (position, (name, dims)) in arrays.iter().enumerate() {
            if arrays[..position].iter().any(|(earlier, _)| earlier == name) {
                return invalid(format!("two arrays are called `{name}`"));
            } else if dims.contains(&0) {
                return invalid(format!("`{name}` has the shape {dims:?}, and so no elements"));
            }
        }
        for (position, Leaf { name, key, .. }) in self.leaves.iter().enumerate() {
            if let Some(twin) = self.leaves[..position].iter().find(|leaf| leaf.is(key)) {
                return invalid(format!("`{}` and `{name}` are the same array", twin.name));
            } else if key.element == ElementType::Opaque {
                let what = format!("`{name}`, whose elements are neither numbers nor `bool`");
                return Err(Error::unsupported(what, "use a built-in element type"));
            }
        }
        Ok(())
    }

    /// The model. With a run-time length, these are the declarations at its greatest value, and
    /// the others are those at one less.
    pub fn model(
        &self,
        design: &str,
        subnormals: Subnormals,
        length: Option<(&Length, &Self)>,
    ) -> Result<Model> {
        self.check(design)?;
        let (mut model, mut names) = (Model { subnormals, ..Model::default() }, Names::default());
        model.signature.name = plain(design);
        model.signature.length =
            length.map(|(length, _)| Length { name: names.claim(&length.name), ..length.clone() });

        let mut order: Vec<usize> = (0..self.leaves.len()).collect();
        order.sort_by_key(|&leaf| self.leaves[leaf].is_constant);
        for &position in &order {
            let (leaf, mut beyond_length) = (&self.leaves[position], None);
            let Data { element, dims, .. } = leaf.data.clone();
            if let Some((length, shorter)) = length {
                let shorter =
                    shorter.leaves.get(position).ok_or_else(|| not_linear(&leaf.name, length))?;
                if shorter.data != leaf.data {
                    let mut expected = dims.clone();
                    expected.iter_mut().take(1).for_each(|extent| *extent -= 1);
                    if leaf.is_constant || shorter.data.dims != expected {
                        return Err(not_linear(&leaf.name, length));
                    }
                    beyond_length = Some(dims[0] as isize - length.greatest as isize);
                }
            }
            let name = names.claim(&leaf.name);
            let role = if leaf.is_constant {
                Role::Constant(leaf.data.words().collect())
            } else {
                let (name, dims) = (name.clone(), dims.clone());
                model.signature.inputs.push(Parameter { name, element, dims, beyond_length });
                Role::Input(model.arrays.len())
            };
            model.arrays.push(Array { name, role, parts: parts_of(element), dims, beyond_length });
        }

        for (number, (name, program)) in self.outputs.iter().enumerate() {
            let tree = match length {
                None => Tree { program: program.clone(), beyond_length: Default::default() },
                Some((length, shorter)) => (shorter.outputs.get(number))
                    .and_then(|(_, shorter)| stretch(program, shorter, length.greatest))
                    .ok_or_else(|| not_linear(name, length))?,
            };
            let leaves = program.inputs.iter().map(|input| self.array_of(input, &order, name));
            let (leaves, name) = (leaves.collect::<Result<Vec<_>>>()?, names.claim(name));
            let array = add_output(&mut model, &tree, &leaves, &name, number)?;
            let Array { dims, beyond_length, .. } = model.arrays[array].clone();
            let element = program.result().element;
            model.signature.outputs.push(Parameter { name, element, dims, beyond_length });
        }
        Ok(model)
    }

    fn array_of(&self, input: &Input, order: &[usize], output: &str) -> Result<ArrayId> {
        order.iter().position(|&leaf| self.leaves[leaf].is(input)).ok_or_else(|| {
            let Input { element, dims, strides, .. } = input;
            if strides.len() < dims.len() {
                let what = format!("`{output}`, which reads a sparse matrix");
                return Error::unsupported(what, "`eval()` it to a dense array, and declare that");
            }
            Error::unsupported(
                format!(
                    "`{output}`, which reads an undeclared array of {element} and shape {dims:?}"
                ),
                "declare that very array or view with `input` or `constant` and leave it \
                 unchanged, or, if it came from `eval()`, write the expression in its place",
            )
        })
    }

    /// Checks that the numbers in `other`'s trees, made at the length `at`, lie on the lines through
    /// those of these declarations and `shorter`, made at the greatest length and at one less.
    pub fn line_up(&self, shorter: &Self, other: &Self, at: usize, length: &Length) -> Result<()> {
        let (greatest, others) = (length.greatest, shorter.outputs.iter().zip(&other.outputs));
        for ((name, program), ((_, shorter), (_, other))) in self.outputs.iter().zip(others) {
            let is_bent = |tree| bends(&tree, program, other, [greatest, greatest - at]);
            if at < greatest && stretch(program, shorter, greatest).is_none_or(is_bent) {
                return Err(not_linear(name, length));
            }
        }
        Ok(())
    }

    /// Checks that a model with a run-time length computes these declarations, made at one length.
    pub fn agree_with(&self, model: &Model, length: &Length) -> Result<()> {
        let (fixed, samples) =
            (self.model(&model.signature.name, model.subnormals, None)?, self.samples());
        let mut hasher = DefaultHasher::new();
        let mut random = || {
            hasher.write_u8(0);
            hasher.finish()
        };
        let noise: Vec<_> = samples.iter().map(|data| noise(data, &mut random)).collect();
        // Noise makes no valid indices for a `gather`.
        let (expected, found) = match fixed.run(&noise) {
            Ok(expected) => (expected, model.run(&noise)),
            Err(_) => (fixed.run(&samples)?, model.run(&samples)),
        };
        let differs = |&number: &usize| {
            let same = |found: &Data| {
                found.dims == expected[number].dims
                    && found.first_difference(&expected[number]).is_none()
            };
            !found.as_ref().is_ok_and(|found| found.get(number).is_some_and(same))
        };
        (0..expected.len())
            .find(differs)
            .map_or(Ok(()), |number| Err(not_linear(&self.outputs[number].0, length)))
    }
}
