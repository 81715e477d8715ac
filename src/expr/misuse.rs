//! What an expression cannot do. These exist only to give the compiler a message that helps.

use core::ops::Index;

use super::{Expr, Node};

#[diagnostic::on_unimplemented(
    message = "an expression cannot be assigned to",
    label = "this only reads its array",
    note = "select on a mutable view: `a.view_mut().take(1).assign(x)`"
)]
pub trait Writable {
    fn impossible(&self) -> !;
}

#[diagnostic::on_unimplemented(
    message = "an expression has no elements to index until it is evaluated",
    note = "`eval()` it first, or compute one element with `psi([i, j]).value()`"
)]
pub trait Indexable {
    fn impossible(&self) -> !;
}

impl<N: Node, S> Expr<N, S> {
    #[doc(hidden)]
    pub fn assign<Y>(self, _: Y)
    where
        S: Writable,
    {
        self.shape.impossible()
    }
}

#[doc(hidden)]
impl<N: Node, S: Indexable, I> Index<I> for Expr<N, S> {
    type Output = N::Elem;

    fn index(&self, _: I) -> &N::Elem {
        self.shape.impossible()
    }
}
