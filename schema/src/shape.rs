use std::ops::Range;

use crate::layout::{Layout, Role};
use crate::levels::Levels;
use crate::{Field, LogicalType, Repetition};

/// A node of the logical view of a schema, in which the LIST and MAP rules have been applied.
///
/// The groups that only carry a repetition are gone, and a repeated field without an annotation
/// is a required list of required elements.
///
/// ```
/// use parqodec_schema::{Schema, ShapeKind};
///
/// let schema: Schema = "message m { optional group n (LIST) { repeated int32 array; } }".parse()?;
/// let list = &schema.shape().fields()[0];
/// let ShapeKind::List { element_level, element, .. } = &list.kind else { unreachable!() };
/// // Definition level 0 is a null list, 1 an empty list and 2 an element.
/// assert_eq!((list.definition_level, *element_level), (1, 2));
/// assert_eq!(element.kind, ShapeKind::Leaf(0));
/// # Ok::<(), parqodec_schema::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shape {
    /// The field's name. A repeated field without an annotation names both list and element.
    pub name: String,
    /// The field's id. Of a repeated field without an annotation, only the list has it.
    pub id: Option<i32>,
    /// Whether the value can be null while its parent is present.
    pub nullable: bool,
    /// The definition level from which the value is present and not null.
    pub definition_level: u8,
    /// The columns at or under this node. The range is empty for a group without leaves.
    pub columns: Range<usize>,
    /// The annotation of the group, or the [meaning](crate::Column::logical_type) of the leaf.
    pub logical_type: Option<LogicalType>,
    /// What the value is.
    pub kind: ShapeKind,
}

/// What a [`Shape`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ShapeKind {
    /// One value of the column with this index.
    Leaf(usize),
    /// Named fields, in order.
    Struct(Vec<Shape>),
    /// Any number of elements.
    List {
        /// The repetition level of each element after the first.
        repetition_level: u8,
        /// The definition level from which the list has an element, null or not.
        element_level: u8,
        /// The element.
        element: Box<Shape>,
    },
    /// Any number of keys, each with a value.
    Map {
        /// The repetition level of each entry after the first.
        repetition_level: u8,
        /// The definition level from which the map has an entry.
        element_level: u8,
        /// The name of the repeated group, usually `key_value`.
        entries_name: String,
        /// The key. Some writers make it nullable, against the spec.
        key: Box<Shape>,
        /// The value, which a map may leave out.
        value: Option<Box<Shape>>,
    },
}

impl Shape {
    pub(crate) fn of_root(root: &Field) -> Self {
        Builder { next_column: 0 }.occurrence(root, Levels::default(), Role::Ordinary)
    }

    /// The fields of a struct. Other kinds have none.
    pub fn fields(&self) -> &[Shape] {
        match &self.kind {
            ShapeKind::Struct(fields) => fields,
            _ => &[],
        }
    }
}

struct Builder {
    next_column: usize,
}

impl Builder {
    /// A field whose repetition no annotation accounts for.
    fn field(&mut self, field: &Field, parent: Levels) -> Shape {
        let levels = parent.at(field);
        let mut shape = self.occurrence(field, levels, Role::Ordinary);
        if !field.is_repeated() {
            return shape;
        }
        Shape {
            name: shape.name.clone(),
            id: shape.id.take(),
            nullable: false,
            definition_level: parent.definition,
            columns: shape.columns.clone(),
            logical_type: None,
            kind: list(levels, shape),
        }
    }

    /// One occurrence of `field`, whose own levels are `levels`.
    fn occurrence(&mut self, field: &Field, levels: Levels, role: Role) -> Shape {
        let first_column = self.next_column;
        let kind = self.kind(field, levels, role);
        Shape {
            name: field.name().to_owned(),
            id: field.id(),
            nullable: field.repetition() == Repetition::Optional,
            definition_level: levels.definition,
            columns: first_column..self.next_column,
            logical_type: field
                .logical_type()
                .map(|annotation| match field.is_group() {
                    true => annotation.clone(),
                    false => annotation.or_fallback().clone(),
                }),
            kind,
        }
    }

    fn kind(&mut self, field: &Field, levels: Levels, role: Role) -> ShapeKind {
        match Layout::of(field, role).unwrap_or(Layout::Plain) {
            Layout::Plain if field.is_group() => {
                let fields = field.fields().iter();
                ShapeKind::Struct(fields.map(|child| self.field(child, levels)).collect())
            }
            Layout::Plain => {
                let column = self.next_column;
                self.next_column = column.saturating_add(1);
                ShapeKind::Leaf(column)
            }
            Layout::TwoLevelList { element } => {
                let inner = levels.at(element);
                list(inner, self.occurrence(element, inner, Role::Element))
            }
            Layout::ThreeLevelList { repeated, element } => {
                let inner = levels.at(repeated);
                list(inner, self.field(element, inner))
            }
            Layout::Map {
                entries,
                key,
                value,
            } => {
                let inner = levels.at(entries);
                ShapeKind::Map {
                    repetition_level: inner.repetition,
                    element_level: inner.definition,
                    entries_name: entries.name().to_owned(),
                    key: Box::new(self.field(key, inner)),
                    value: value.map(|value| Box::new(self.field(value, inner))),
                }
            }
        }
    }
}

fn list(repeated: Levels, element: Shape) -> ShapeKind {
    ShapeKind::List {
        repetition_level: repeated.repetition,
        element_level: repeated.definition,
        element: Box::new(element),
    }
}
