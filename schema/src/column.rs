use std::sync::Arc;

use crate::levels::Levels;
use crate::scope::Scope;
use crate::{ColumnPath, Field, LogicalType, PhysicalType, SortOrder};

/// A leaf of a schema, with what its place in the tree implies. Cloning allocates nothing.
///
/// ```
/// # use parqodec_schema::Schema;
/// let schema: Schema = "message m {
///     optional group links { repeated group page { optional binary url (STRING); } }
/// }".parse()?;
/// let url = schema.find("links.page.url")?;
/// assert_eq!((url.max_repetition_level(), url.max_definition_level()), (1, 3));
/// assert_eq!(url.repeated_definition_levels(), [2]);
/// assert!(url.is_text());
/// # Ok::<(), parqodec_schema::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Column {
    index: usize,
    path: ColumnPath,
    physical_type: PhysicalType,
    levels: Levels,
    pub(crate) ignored_annotation: bool,
}

/// A field on the path of a column, with the maximum levels at that field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathField<'a> {
    /// The group or leaf.
    pub field: &'a Field,
    /// The number of repeated fields down to and including this one.
    pub repetition_level: u8,
    /// The definition level from which this field is present.
    pub definition_level: u8,
}

impl Column {
    /// Appends the columns under `scope`, depth first.
    pub(crate) fn collect(scope: &Arc<Scope>, columns: &mut Vec<Column>) {
        for (position, field) in scope.group.fields().iter().enumerate() {
            match field.physical_type() {
                None => Self::collect(&scope.enter(field), columns),
                Some(physical_type) => columns.push(Self {
                    index: columns.len(),
                    path: ColumnPath::new(Arc::clone(scope), position),
                    physical_type,
                    levels: scope.levels.at(field),
                    ignored_annotation: false,
                }),
            }
        }
    }

    /// The position among the schema's columns, and so among the chunks of a row group.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The names that lead to this column.
    pub fn path(&self) -> &ColumnPath {
        &self.path
    }

    /// The leaf field.
    pub fn field(&self) -> &Field {
        self.path.leaf()
    }

    /// The fields along the path with their levels, outermost first and ending with the leaf.
    pub fn path_fields(&self) -> Vec<PathField<'_>> {
        let groups = self.path.parent.ancestry().map(|s| (&s.group, s.levels));
        let mut fields: Vec<_> = std::iter::once((self.field(), self.levels))
            .chain(groups)
            .map(|(field, levels)| PathField {
                field,
                repetition_level: levels.repetition,
                definition_level: levels.definition,
            })
            .collect();
        fields.reverse();
        fields
    }

    /// How the values are stored.
    #[inline]
    pub fn physical_type(&self) -> PhysicalType {
        self.physical_type
    }

    /// What the values mean. It always fits the physical type. For a newer writer's annotation,
    /// which the [`field`](Self::field) keeps, it is the converted type beside it, if there is one.
    pub fn logical_type(&self) -> Option<&LogicalType> {
        self.field().logical_type().map(LogicalType::or_fallback)
    }

    /// Whether this is a DECIMAL whose scale is more digits than its physical type holds. Only a
    /// footer can give a schema one. It can be read, but not written.
    pub fn has_oversized_scale(&self) -> bool {
        matches!(self.logical_type(), Some(&LogicalType::Decimal { scale, .. })
            if Some(scale) > self.physical_type.most_digits())
    }

    /// Whether the file gave this column an annotation that was left out, because it does not
    /// exist or does not fit the physical type.
    pub fn has_ignored_annotation(&self) -> bool {
        self.ignored_annotation
    }

    /// The number of repeated fields on the path.
    #[inline]
    pub fn max_repetition_level(&self) -> u8 {
        self.levels.repetition
    }

    /// The number of optional and repeated fields on the path: the level of a value that is not null.
    #[inline]
    pub fn max_definition_level(&self) -> u8 {
        self.levels.definition
    }

    /// For each repeated field on the path, outermost first, the definition level from which it
    /// has an element.
    pub fn repeated_definition_levels(&self) -> &[u8] {
        let (levels, count) = (&self.path.parent.repeated_levels, self.levels.repetition);
        levels.get(..count.into()).unwrap_or_default()
    }

    /// Whether the column is repeated or lies inside a group.
    pub fn is_nested(&self) -> bool {
        self.max_repetition_level() > 0 || self.path().names().count() > 1
    }

    /// Whether the values must be UTF-8: STRING, ENUM and JSON.
    pub fn is_text(&self) -> bool {
        use LogicalType::{Enum, Json, String};
        matches!(self.logical_type(), Some(String | Enum | Json))
    }

    /// The type-defined order of the values, which statistics follow.
    pub fn sort_order(&self) -> SortOrder {
        match self.field().logical_type() {
            Some(logical) => logical.sort_order(),
            // The writer may have ordered its statistics by the annotation.
            None if self.ignored_annotation => SortOrder::Undefined,
            None => self.physical_type.sort_order(),
        }
    }
}

/// Columns are equal when their indices, paths, levels and leaf fields are.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
            && self.path == other.path
            && self.field() == other.field()
            && self.max_definition_level() == other.max_definition_level()
            && self.repeated_definition_levels() == other.repeated_definition_levels()
    }
}

impl Eq for Column {}
