//! What the evaluator asks a form before choosing loops, tiles and kernels.

/// The effect on a form's reads of one step in some direction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Probe {
    /// Whether the step can change the element. Loops merge, and kernels are recognised, by
    /// finding steps that cannot.
    pub moves: bool,
    /// Whether the step can lead from one piece of a piecewise form to another.
    pub seams: bool,
    /// How many loads move to an adjacent element.
    pub near: u32,
    /// How many loads move further.
    pub far: u32,
    /// How many more loads move to lower addresses than to higher ones.
    pub backward: i32,
    /// How many elements the loads move, in total.
    pub distance: usize,
    /// Which operands of products move: [`Self::LEFT`], [`Self::RIGHT`].
    pub sides: u8,
    /// A rough count of the operations in one element, whatever the direction.
    pub work: usize,
}

impl Probe {
    pub const LEFT: u8 = 1;
    pub const RIGHT: u8 = 2;

    /// A load that moves by `stride`.
    #[inline]
    pub fn load(stride: isize) -> Self {
        let distance = stride.unsigned_abs();
        Self {
            moves: stride != 0,
            seams: false,
            near: (distance == 1).into(),
            far: (distance > 1).into(),
            backward: -stride.signum() as i32,
            distance,
            sides: 0,
            work: 1,
        }
    }

    /// Both forms in one loop.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self {
            moves: self.moves | other.moves,
            seams: self.seams | other.seams,
            near: self.near + other.near,
            far: self.far + other.far,
            backward: self.backward + other.backward,
            distance: self.distance.saturating_add(other.distance),
            sides: self.sides | other.sides,
            work: self.work.saturating_add(other.work),
        }
    }

    #[inline]
    pub fn moving_if(self, moves: bool) -> Self {
        Self { moves: self.moves | moves, ..self }
    }

    #[inline]
    pub fn crossing_seams_if(self, seams: bool) -> Self {
        Self { seams: self.seams | seams, ..self.moving_if(seams) }
    }

    /// With `work` more operations in each element.
    #[inline]
    pub fn costing(self, work: usize) -> Self {
        Self { work: self.work.saturating_add(work), ..self }
    }

    /// Whether rows (`self`) and columns each move one operand of a product.
    #[inline]
    pub fn is_product_with(self, across: Self) -> bool {
        self.sides != 0 && across.sides != 0 && self.sides != across.sides
    }

    /// Whether something is stored down the rows (`self`) and not across them.
    #[inline]
    pub fn is_transposed_from(self, across: Self) -> bool {
        across.far > 0 && self.near > 0
    }
}
