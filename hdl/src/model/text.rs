//! A model as text.

use std::{
    collections::{HashMap, HashSet},
    fmt::{self, Display},
};

use super::{
    Atom, FoldId, Index, Loop, Model, Node, NodeId, Operator, Primitive, Range, Role, Stage, Type,
};
use crate::text::list;

/// The lines inside some loops, and the names that they define.
#[derive(Default)]
struct Block {
    loops: Vec<Loop>,
    lines: Vec<String>,
    names: HashMap<NodeId, String>,
}

/// Prints one stage.
struct Printer<'m> {
    model: &'m Model,
    /// The stage's, and then that of each fold that is open.
    blocks: Vec<Block>,
    uses: HashMap<NodeId, usize>,
    names_given: usize,
}

/// Text, and whether it needs parentheses to be an operand.
struct Text(String, bool);

impl Text {
    fn operand(self) -> String {
        if self.1 { format!("({})", self.0) } else { self.0 }
    }
}

fn symbol(primitive: Primitive) -> Option<&'static str> {
    use Primitive::*;
    let arithmetic = [(Add, "+"), (Sub, "-"), (Mul, "*"), (Div, "/"), (Rem, "%")];
    let logic = [(And, "&"), (Or, "|"), (Xor, "^"), (ShiftLeft, "<<"), (ShiftRight, ">>")];
    let comparisons = [(Equal, "=="), (Less, "<"), (LessOrEqual, "<=")];
    let mut all = arithmetic.into_iter().chain(logic).chain(comparisons);
    all.find(|known| known.0 == primitive).map(|known| known.1)
}

impl Printer<'_> {
    fn variable(&self, var: Loop) -> String {
        match (var.id, &self.model.signature.length) {
            (Model::LENGTH, Some(length)) => length.name.clone(),
            (id @ 1..=5, _) => "ijklm"[id - 1..id].into(),
            (id, _) => format!("i{id}"),
        }
    }

    fn atom(&mut self, atom: &Atom<NodeId>) -> Text {
        match atom {
            Atom::Loop(var) => Text(self.variable(*var), false),
            Atom::Div(index, by) => Text(format!("{} // {by}", self.index(index).operand()), true),
            Atom::Mod(index, by) => Text(format!("{} % {by}", self.index(index).operand()), true),
            Atom::Clamp(index, n) => Text(format!("clamp({}, {n})", self.index(index).0), false),
            Atom::Reflect(index, n) => {
                Text(format!("reflect({}, {n})", self.index(index).0), false)
            }
            Atom::Data(data, _) => self.value(*data),
        }
    }

    fn index(&mut self, index: &Index) -> Text {
        if let ([(1, atom)], 0) = (&index.terms[..], index.constant) {
            return self.atom(atom);
        }
        let mut terms = Vec::new();
        for (factor, atom) in &index.terms {
            let times =
                if factor.abs() == 1 { String::new() } else { format!("{}*", factor.abs()) };
            terms.push((*factor < 0, times + &self.atom(atom).operand()));
        }
        if index.constant != 0 || terms.is_empty() {
            terms.push((index.constant < 0, index.constant.unsigned_abs().to_string()));
        }
        terms.sort_by_key(|term| term.0);
        let signed = terms.iter().enumerate().map(|(position, (negative, text))| {
            [["", "-"], [" + ", " - "]][position.min(1)][usize::from(*negative)].to_owned() + text
        });
        Text(signed.collect(), !index.terms.is_empty())
    }

    /// The innermost open block that binds a variable of the node's.
    fn block_of(&mut self, id: NodeId) -> &mut Block {
        let free = self.model.graph.free_loops(id);
        let binds = |block: &Block| block.loops.iter().any(|var| free.contains(var));
        let depth = self.blocks.iter().rposition(binds).unwrap_or(0);
        &mut self.blocks[depth]
    }

    fn name(&mut self, id: NodeId, letter: char) -> String {
        self.names_given += 1;
        let name = format!("{letter}{}", self.names_given);
        self.block_of(id).names.insert(id, name.clone());
        name
    }

    /// The lines of these loops, the last of which `body` gives.
    fn nest(
        &mut self,
        loops: &[Range],
        body: impl FnOnce(&mut Self) -> Vec<String>,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        for range @ Range { var, stop } in loops {
            let end = match (range.beyond_length().zip(self.model.length()), stop) {
                (Some((beyond, length)), _) => self.index(&(Index::from(length) + beyond)).0,
                (_, Some(stop)) => format!("{} while {} < 0", var.extent, self.index(stop).0),
                _ => var.extent.to_string(),
            };
            lines.push(format!(
                "{}for {} in 0..{end}:",
                "  ".repeat(lines.len()),
                self.variable(*var)
            ));
        }
        self.blocks
            .push(Block { loops: loops.iter().map(|it| it.var).collect(), ..Block::default() });
        let last = body(self);
        let inside = self.blocks.pop().unwrap_or_default().lines.into_iter().chain(last);
        lines.extend(inside.map(|line| "  ".repeat(loops.len()) + &line));
        lines
    }

    fn fold(&mut self, id: FoldId) {
        let (fold, totals) = (&self.model.graph[id], self.model.graph.totals(id));
        let names: Vec<_> = totals.iter().map(|&total| self.name(total, 's')).collect();
        let start = |(name, &start)| {
            format!("{name}: {} = {}", self.model.graph.type_of(start), self.value(start).0)
        };
        let mut lines: Vec<_> = names.iter().zip(&fold.start).map(start).collect();
        lines.extend(self.nest(&fold.loops, |printer| {
            let terms: Vec<_> = fold.terms.iter().map(|&term| printer.value(term).0).collect();
            let function = match fold.operator {
                Operator::Sum => {
                    return names.iter().zip(terms).map(|(a, b)| format!("{a} += {b}")).collect();
                }
                Operator::Other(op, _) => format!("{op:?}"),
                other => format!("{other:?}"),
            };
            let (totals, terms) = (list(&names), list(terms));
            vec![format!("{totals} = {}({totals}, {terms})", function.to_lowercase())]
        }));
        self.block_of(totals[0]).lines.extend(lines);
    }

    fn operation(&mut self, primitive: Primitive, kind: Type, operands: &[NodeId]) -> Text {
        use Primitive::*;
        let is_usual = match primitive {
            Equal | Less | LessOrEqual => true,
            _ => self.model.graph.type_of(operands[usize::from(primitive == Select)]) == kind,
        };
        let mut texts = operands.iter().map(|&operand| self.value(operand));
        let mut next = || texts.next().map(Text::operand).unwrap_or_default();
        let text = match (primitive, symbol(primitive)) {
            (_, Some(symbol)) => Text(format!("{} {symbol} {}", next(), next()), true),
            (Neg, _) => Text(format!("-{}", next()), true),
            (Select, _) => Text(format!("{1} if {0} else {2}", next(), next(), next()), true),
            (Convert, _) => Text(list(texts.map(|text| text.0)), false),
            _ => {
                let name = format!("{primitive:?}").replace('(', "_").replace(')', "");
                Text(format!("{}({})", name.to_lowercase(), list(texts.map(|text| text.0))), false)
            }
        };
        if is_usual { text } else { Text(format!("{kind}({})", text.0), false) }
    }

    fn element(&mut self, array: usize, index: &[Index], part: usize) -> String {
        let array = &self.model.arrays[array];
        let part = if array.parts.len() == 2 { [".re", ".im"][part] } else { "" };
        format!("{}[{}]{part}", array.name, list(index.iter().map(|at| self.index(at).0)))
    }

    fn value(&mut self, id: NodeId) -> Text {
        if let Some(name) = self.block_of(id).names.get(&id) {
            return Text(name.clone(), false);
        }
        let (graph, kind) = (&self.model.graph, self.model.graph.type_of(id));
        let text = match &graph[id] {
            Node::Constant(bits) => {
                let text = match kind {
                    Type::F64 => format!("{:?}", kind.float(*bits)),
                    Type::Float { .. } => format!("{:?}", kind.float(*bits) as f32),
                    _ if kind.is_signed() => kind.integer(*bits).to_string(),
                    _ => bits.to_string(),
                };
                return Text(text, false);
            }
            Node::Load { array, index, part } => {
                return Text(self.element(*array, index, *part), false);
            }
            Node::Position(index) => return self.index(index),
            Node::Carried(_, part) => return Text(format!("carried{part}"), false),
            Node::Total(fold, _) => {
                self.fold(*fold);
                return self.value(id);
            }
            Node::Apply(primitive, operands) => self.operation(*primitive, kind, operands),
            Node::Branch { index, below, above } => {
                let (moving, bound) = (Index { constant: 0, ..index.clone() }, -index.constant);
                let [below, above] = [below, above].map(|&arm| self.value(arm).operand());
                Text(format!("{below} if {} < {bound} else {above}", self.index(&moving).0), true)
            }
        };
        if self.uses.get(&id).is_none_or(|&uses| uses == 1) {
            return text;
        }
        let name = self.name(id, 'v');
        self.block_of(id).lines.push(format!("{name} = {}", text.0));
        Text(name, false)
    }
}

fn lines(model: &Model, stage: &Stage) -> Vec<String> {
    let (graph, mut uses, mut folds) = (&model.graph, HashMap::new(), HashSet::new());
    let is_first = |id: &NodeId| !matches!(graph[*id], Node::Total(fold, _) if !folds.insert(fold));
    let users = graph.reachable(&stage.roots()).into_iter().filter(is_first);
    for id in users.flat_map(|id| graph.operands(id)).copied().chain(stage.roots()) {
        *uses.entry(id).or_default() += 1;
    }
    Printer { model, blocks: Vec::new(), uses, names_given: 0 }.nest(&stage.loops, |printer| {
        let parts =
            stage.stores.iter().flat_map(|it| (0..).zip(&it.parts).map(|part| (it.array, part)));
        let assign = |(array, (part, &value))| {
            format!("{} = {}", printer.element(array, &stage.index(), part), printer.value(value).0)
        };
        parts.map(assign).collect()
    })
}

/// The arrays, and then each stage's loops. `i20(a + b)` is a sum that is wrapped into 20 signed
/// bits; an operation that shows no type has its first operand's. A named value is computed only
/// where it is needed.
impl Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (id, array) in self.arrays.iter().enumerate() {
            let mut stores = self.stages.iter().flat_map(|stage| &stage.stores);
            let role = match array.role {
                Role::Input(_) => "input",
                Role::Constant(_) => "constant",
                Role::Output(_) => "output",
                Role::Temporary if stores.any(|store| store.array == id) => "temporary",
                Role::Temporary => continue,
            };
            let element = Text(list(&array.parts), array.parts.len() > 1).operand();
            writeln!(f, "{role} {}: {element}[{}]", array.name, list(&array.dims))?;
        }
        let mut lines = self.stages.iter().flat_map(|stage| lines(self, stage));
        lines.try_for_each(|line| writeln!(f, "{line}"))
    }
}
