//! What is left of a predicate where some columns have one value in all rows.

use super::Predicate;
use super::predicate::{Condition, Tree};
use super::term::Term;
use crate::{Columns, Result, Schema, Value};

/// Simplifies one [`Predicate`] for many sets of rows, such as the partitions of a table.
///
/// ```
/// use parqodec::Value;
/// use parqodec::select::{Binding, Comparison, Predicate, Residue, Simplifier};
///
/// let schema = "message m { optional int32 k; required int32 x; }".parse()?;
/// let large = |x| Predicate::compare(x, Comparison::Greater, 2);
/// let simplifier = Simplifier::new(&Predicate::is_in("k", [1]).or(large(1)), &schema)?;
/// // A file lacks k, so x is its first column.
/// let given = |k| simplifier.given(|column| [k, Binding::Column(0)][column]);
/// assert_eq!(given(Binding::Value(Value::Int32(1))), Residue::Always);
/// assert_eq!(given(Binding::Null), Residue::Where(large(0)));
/// # Ok::<(), parqodec::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simplifier(Tree<(Condition, Term)>);

/// What stands for a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding<'a> {
    /// Null, with every group above it.
    Null,
    /// This value, of the column's physical type.
    Value(Value<'a>),
    /// The column with this index and the same path, in the schema that the residue is for.
    Column(usize),
}

/// For which rows a predicate is true.
#[derive(Clone, Debug, PartialEq)]
pub enum Residue {
    /// For all.
    Always,
    /// For none.
    Never,
    /// For those where this is. It must not be negated, since it has false in place of unknown.
    Where(Predicate),
}

impl Simplifier {
    /// Fails as [`Predicate::check`] does.
    pub fn new(predicate: &Predicate, schema: &Schema) -> Result<Self> {
        prepare(predicate.tree()?, schema).map(Self)
    }

    /// The residue, given what stands for the column of each index.
    pub fn given<'a>(&self, binding: impl Fn(usize) -> Binding<'a>) -> Residue {
        simplify(&self.0, &binding)
    }
}

fn prepare(tree: &Tree<Condition>, schema: &Schema) -> Result<Tree<(Condition, Term)>> {
    let each = |parts: &[_]| -> Result<_> { parts.iter().map(|it| prepare(it, schema)).collect() };
    Ok(match tree {
        Tree::Leaf(condition) => Tree::Leaf((condition.clone(), condition.term(schema)?)),
        Tree::All(parts) => Tree::All(each(parts)?),
        Tree::Any(parts) => Tree::Any(each(parts)?),
    })
}

/// Without a NOT above it, unknown can count as false.
fn simplify<'a>(tree: &Tree<(Condition, Term)>, binding: &dyn Fn(usize) -> Binding<'a>) -> Residue {
    let known = |is_true| match is_true {
        true => Residue::Always,
        false => Residue::Never,
    };
    let (parts, needs_all) = match tree {
        Tree::All(parts) => (parts, true),
        Tree::Any(parts) => (parts, false),
        Tree::Leaf((condition, term)) => {
            return match binding(term.column.index()) {
                Binding::Null => known(term.accepts_null()),
                Binding::Value(value) => known(term.accepts_value(value)),
                Binding::Column(index) => {
                    let column = match &condition.column {
                        Columns::Index(_) => Columns::Index(index),
                        path => path.clone(),
                    };
                    let literals = condition.literals.clone();
                    Residue::Where(Predicate::leaf(column, literals, condition.accepts))
                }
            };
        }
    };
    let mut left = known(needs_all);
    for part in parts {
        left = match (left, simplify(part, binding)) {
            (Residue::Where(a), Residue::Where(b)) => Residue::Where(a.join(b, needs_all)),
            (_, first @ Residue::Where(_)) => first,
            (left, neutral) if neutral == known(needs_all) => left,
            (_, decisive) => return decisive,
        };
    }
    left
}
