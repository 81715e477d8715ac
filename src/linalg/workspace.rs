//! What all the factorisations that keep their memory have in common.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};

/// Scratch space for faer, which only grows.
#[derive(Default)]
pub(super) struct Scratch(Option<MemBuffer>);

impl Scratch {
    pub fn stack(&mut self, need: StackReq) -> &mut MemStack {
        self.0.take_if(|buffer| !MemStack::new(buffer).can_hold(need));
        MemStack::new(self.0.get_or_insert_with(|| MemBuffer::new(need)))
    }
}

/// Gives `new`, `dims`, `factor` and `Debug` to a type whose method `decompose` works on its field
/// `matrix`. The doc comment says what that refuses.
macro_rules! workspace {
    ($(#[$errors:meta])* $name:ident, $operation:expr) => {
        impl<T: Field> $name<T> {
            /// Factorises `matrix`.
            ///
            /// # Errors
            /// As for [`factor`](Self::factor).
            pub fn new<Rows: Extent, Cols: Extent>(
                matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
            ) -> Result<Self> {
                let mut workspace = Self::default();
                workspace.factor(matrix).map(|()| workspace)
            }

            /// Replaces the factorisation with that of `matrix`.
            ///
            /// # Errors
            $(#[$errors])*
            /// The workspace then holds a 0 × 0 matrix, as the default one does.
            pub fn factor<Rows: Extent, Cols: Extent>(
                &mut self,
                matrix: impl IntoExpr<Elem = T, Shape = (Rows, Cols)>,
            ) -> Result {
                let outcome = self.matrix.load($operation, matrix).and_then(|()| self.decompose());
                if outcome.is_err() {
                    self.matrix = Default::default();
                    self.decompose()?;
                }
                outcome
            }

            /// The shape of the matrix.
            pub fn dims(&self) -> [usize; 2] {
                self.matrix.dims()
            }
        }

        impl<T: Field> core::fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).field("dims", &self.dims()).finish_non_exhaustive()
            }
        }
    };
}

pub(super) use workspace;
