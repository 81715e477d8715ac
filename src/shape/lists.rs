//! Lists of axes in any order, as `contract` takes them. A list is a tuple of `Const`s, and so is
//! itself a shape.

use typenum::{B0, B1, Gr, IsGreater};

use super::{
    Axis, Const, First, HasAxis, InsertAxis, Numeral, Shape, axis::Differs, rules::Dropped,
};

/// The extents of the axes that `List` names, and the other extents.
#[diagnostic::on_unimplemented(
    message = "`{List}` does not name different axes of the shape `{Self}`",
    note = "count axes from the first, as in `(n!(2), n!(0))`"
)]
pub trait Listed<List> {
    /// The named extents, in the list's order.
    type Chosen: Shape;
    /// The others.
    type Rest: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: Shape> Listed<()> for S {
    type Chosen = ();
    type Rest = S;
}

#[diagnostic::do_not_recommend]
impl<S, List: HasAxis<First, Extent: Axis>, Tail, Chosen: InsertAxis<First>, Rest: Shape>
    Listed<List> for S
where
    S: HasAxis<List::Extent, Without: Listed<Tail, Chosen = Chosen, Rest = Rest>>,
    List::Without: Renumbered<List::Extent, Output = Tail>,
{
    type Chosen = Chosen::With<S::Extent>;
    type Rest = Rest;
}

/// A list of axes as they are numbered once the axis `Gone`, which it lacks, has been removed.
pub trait Renumbered<Gone> {
    type Output: Shape;
}

impl<Gone> Renumbered<Gone> for () {
    type Output = ();
}

impl<List: HasAxis<First>, Gone: Numeral, Tail: InsertAxis<First>> Renumbered<Gone> for List
where
    List::Extent: Differs<Gone> + Numeral<Number: IsGreater<Gone::Number>>,
    List::Without: Renumbered<Gone, Output = Tail>,
    Gr<<List::Extent as Numeral>::Number, Gone::Number>: Lowers<List::Extent>,
{
    type Output = Tail::With<
        <Gr<<List::Extent as Numeral>::Number, Gone::Number> as Lowers<List::Extent>>::Output,
    >;
}

/// The axis `A`, less 1 if `Self` is true.
pub trait Lowers<A> {
    type Output: super::Extent;
}

impl<A: super::Extent> Lowers<A> for B0 {
    type Output = A;
}

impl<A: Dropped<Const<1>>> Lowers<A> for B1 {
    type Output = A::Output;
}
