use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Not;

use super::term::Term;
use crate::error::invalid;
use crate::schema::{Column, Repetition};
use crate::{Columns, Result, Schema};

/// The most levels of AND within OR, so that no walk of the tree overflows the stack.
const DEEPEST: usize = 128;

/// A condition on rows, in SQL's logic: a comparison with a null is unknown, so is its negation,
/// and a row matches only if the whole is true.
///
/// NaN equals NaN and is greater than every other float, and `-0.0` equals `0.0`.
///
/// ```
/// use parqodec::select::{Comparison, Predicate};
///
/// // a >= 5 AND (s IN ('x', 'y') OR t IS NOT NULL)
/// let predicate = Predicate::compare("a", Comparison::GreaterOrEqual, 5)
///     .and(Predicate::is_in("s", ["x", "y"]).or(!Predicate::is_null("t")));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Predicate {
    /// `None` once it is too deep.
    tree: Option<Tree<Condition>>,
    depth: usize,
}

/// How a column's value must compare with a [`Literal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `=`
    Equal,
    /// `<>`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
}

/// What a column is compared with, in the unit that it stores.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Literal {
    /// For any column. A comparison with it is unknown.
    Null,
    /// For BOOLEAN.
    Boolean(bool),
    /// For integers, signed or not, whether or not the column could hold it. For a date or time it
    /// is the stored count, for a decimal the digits without the point, and for INT96 nanoseconds
    /// from 1970. It also suits floats, if a `f64` holds it exactly.
    Integer(i128),
    /// For FLOAT16, FLOAT and DOUBLE. It is not rounded, so use `0.1_f32` to find a FLOAT.
    Float(f64),
    /// For byte arrays. For a decimal in one, big-endian two's complement of any length.
    Bytes(Vec<u8>),
}

/// AND and OR. NOT has been pushed into the leaves, which De Morgan's laws allow with unknowns too.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Tree<T> {
    Leaf(T),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Condition {
    pub(super) column: Columns,
    pub(super) literals: Vec<Literal>,
    pub(super) accepts: Accepts,
}

/// The values for which a condition is true. With more or fewer literals than one, `below` and
/// `above` agree, and go for all other values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Accepts {
    pub(super) below: bool,
    pub(super) equal: bool,
    pub(super) above: bool,
    /// `None` for unknown.
    pub(super) null: Option<bool>,
}

impl Condition {
    pub(super) fn term(&self, schema: &Schema) -> Result<Term> {
        let (column, level) = self.subject(schema)?;
        Term::new(self, column, level).map_err(|error| error.in_column(column))
    }

    /// The column to decode, and the definition level from which the field in question is present.
    fn subject<'a>(&self, schema: &'a Schema) -> Result<(&'a Column, u8)> {
        let asks_for_null = self.accepts.null.is_some();
        let (column, depth) = match &self.column {
            Columns::Index(index) => (schema.find(index)?, usize::MAX),
            Columns::Path(path) if asks_for_null && schema.find(path).is_err() => {
                // Any column of a group tells, and that with the fewest levels likely does so cheapest.
                let (columns, depth) = schema.locate(path)?;
                let columns = schema.columns().get(columns).into_iter().flatten();
                let flattest =
                    columns.min_by_key(|it| (it.max_repetition_level(), it.max_definition_level()));
                (
                    flattest.ok_or_else(|| invalid!("the group has no columns"))?,
                    depth,
                )
            }
            Columns::Path(path) => (schema.find(path)?, usize::MAX),
        };
        let fields = column.path_fields();
        let mut upwards = fields.iter().take(depth).rev();
        let (mut field, parent) = (upwards.next(), upwards.next());
        // Outside a LIST or a MAP, a repeated field is a list that is there if its parent is.
        if asks_for_null
            && field.is_some_and(|it| it.field.repetition() == Repetition::Repeated)
            && parent.is_none_or(|it| it.field.logical_type().is_none())
        {
            field = parent;
        }
        match field.map_or((0, 0), |it| (it.repetition_level, it.definition_level)) {
            (0, level) => Ok((column, level)),
            _ => Err(invalid!(
                "a predicate needs one value in each row, but this column is repeated"
            )
            .in_column(column)),
        }
    }
}

impl Accepts {
    const IN: Self = Self {
        below: false,
        equal: true,
        above: false,
        null: None,
    };
}

impl Not for Accepts {
    type Output = Self;

    fn not(self) -> Self {
        Self {
            below: !self.below,
            equal: !self.equal,
            above: !self.above,
            null: self.null.map(Not::not),
        }
    }
}

impl Predicate {
    /// `column`, chosen by path or index, compared with `literal`.
    pub fn compare(
        column: impl Into<Columns>,
        comparison: Comparison,
        literal: impl Into<Literal>,
    ) -> Self {
        use Comparison::*;
        let accepts = Accepts {
            below: matches!(comparison, Less | LessOrEqual | NotEqual),
            equal: matches!(comparison, Equal | LessOrEqual | GreaterOrEqual),
            above: matches!(comparison, Greater | GreaterOrEqual | NotEqual),
            null: None,
        };
        Self::leaf(column.into(), vec![literal.into()], accepts)
    }

    /// `column` equals one of `literals`.
    pub fn is_in(
        column: impl Into<Columns>,
        literals: impl IntoIterator<Item = impl Into<Literal>>,
    ) -> Self {
        let literals = literals.into_iter().map(Into::into).collect();
        Self::leaf(column.into(), literals, Accepts::IN)
    }

    /// `column`, or a group above it, is null. It may also be the path of a struct, a list or a map.
    /// An empty list or map is not null.
    pub fn is_null(column: impl Into<Columns>) -> Self {
        let accepts = Accepts {
            below: false,
            equal: false,
            above: false,
            null: Some(true),
        };
        Self::leaf(column.into(), Vec::new(), accepts)
    }

    /// Both. `other` is decoded only where this leaves a doubt.
    pub fn and(self, other: Self) -> Self {
        self.join(other, true)
    }

    /// Either.
    pub fn or(self, other: Self) -> Self {
        self.join(other, false)
    }

    /// Fails if a column is missing from `schema` or is repeated, if a literal does not suit its
    /// column, or if AND and OR alternate more than 128 levels deep.
    pub fn check(&self, schema: &Schema) -> Result<()> {
        self.bind(schema).map(drop)
    }

    /// The terms, and the tree with their positions for leaves.
    pub(super) fn bind(&self, schema: &Schema) -> Result<(Tree<usize>, Vec<Term>)> {
        let mut terms = Vec::new();
        Ok((bind(self.tree()?, schema, &mut terms)?, terms))
    }

    pub(super) fn tree(&self) -> Result<&Tree<Condition>> {
        (self.tree.as_ref())
            .ok_or_else(|| invalid!("the predicate is more than {DEEPEST} levels deep"))
    }

    pub(super) fn leaf(column: Columns, literals: Vec<Literal>, accepts: Accepts) -> Self {
        let tree = Some(Tree::Leaf(Condition {
            column,
            literals,
            accepts,
        }));
        Self { tree, depth: 0 }
    }

    pub(super) fn join(self, other: Self, needs_all: bool) -> Self {
        let parts = |Self { tree, depth }| match (tree?, needs_all) {
            (Tree::All(parts), true) | (Tree::Any(parts), false) => Some((parts, depth)),
            (tree, _) => (depth < DEEPEST).then(|| (vec![tree], depth.saturating_add(1))),
        };
        let Some(((mut parts, left), (more, right))) = parts(self).zip(parts(other)) else {
            return Self {
                tree: None,
                depth: 0,
            };
        };
        parts.extend(more);
        Self {
            tree: Some(if needs_all {
                Tree::All(parts)
            } else {
                Tree::Any(parts)
            }),
            depth: left.max(right),
        }
    }
}

fn bind(tree: &Tree<Condition>, schema: &Schema, terms: &mut Vec<Term>) -> Result<Tree<usize>> {
    let mut each = |parts, lists| -> Result<_> {
        let parts = merge(parts, lists, schema)?;
        parts.iter().map(|part| bind(part, schema, terms)).collect()
    };
    let condition = match tree {
        Tree::All(parts) => return each(parts, !Accepts::IN).map(Tree::All),
        Tree::Any(parts) => return each(parts, Accepts::IN).map(Tree::Any),
        Tree::Leaf(condition) => condition,
    };
    let leaf = Tree::Leaf(terms.len());
    terms.push(condition.term(schema)?);
    Ok(leaf)
}

/// Makes one of a column's conditions that accept `lists`: `=` and IN under an OR, and their
/// negations under an AND. One search among all their literals then replaces a pass for each.
fn merge<'a>(
    parts: &'a [Tree<Condition>],
    lists: Accepts,
    schema: &Schema,
) -> Result<Vec<Cow<'a, Tree<Condition>>>> {
    let (mut merged, mut places) = (Vec::<Cow<'_, Tree<Condition>>>::new(), HashMap::new());
    for part in parts {
        if let Tree::Leaf(condition) = part
            && condition.accepts == lists
        {
            let column = condition.subject(schema)?.0.index();
            let place = *places.entry(column).or_insert(merged.len());
            if let Some(Tree::Leaf(first)) = merged.get_mut(place).map(Cow::to_mut) {
                first.literals.extend_from_slice(&condition.literals);
                continue;
            }
        }
        merged.push(Cow::Borrowed(part));
    }
    Ok(merged)
}

/// `!predicate` is true where `predicate` is false, and unknown where that is unknown.
impl Not for Predicate {
    type Output = Self;

    fn not(self) -> Self {
        fn negate(tree: Tree<Condition>) -> Tree<Condition> {
            match tree {
                Tree::Leaf(condition) => Tree::Leaf(Condition {
                    accepts: !condition.accepts,
                    ..condition
                }),
                Tree::All(parts) => Tree::Any(parts.into_iter().map(negate).collect()),
                Tree::Any(parts) => Tree::All(parts.into_iter().map(negate).collect()),
            }
        }
        Self {
            tree: self.tree.map(negate),
            ..self
        }
    }
}

macro_rules! literals {
    ($($variant:ident: $($plain:ty),*;)*) => {$($(
        impl From<$plain> for Literal {
            fn from(value: $plain) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}
literals! {
    Boolean: bool;
    Integer: i32, i64, i128, u32, u64;
    Float: f32, f64;
    Bytes: &str, String, &[u8], Vec<u8>;
}
