use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parqodec_format::SchemaElement;

use crate::index::NameIndex;
use crate::scope::Scope;
use crate::{Column, ColumnSelector, Field, Repetition, Result, Shape};
use crate::{elements, lookup, memory, validation};

/// A tree of fields, and the columns that are its leaves. Clones share one copy.
///
/// [`Display`](fmt::Display) and [`FromStr`](std::str::FromStr) give the
/// [text form](crate#the-text-form). Schemas are equal when their names and fields are.
#[derive(Clone)]
pub struct Schema(Arc<Inner>);

struct Inner {
    root: Arc<Scope>,
    columns: Vec<Column>,
    shape: OnceLock<Shape>,
}

impl Schema {
    /// Builds a schema from the root's name and fields.
    ///
    /// # Errors
    ///
    /// If an annotation does not fit its field, no rule covers the shape of a LIST, MAP, VARIANT
    /// or FILE, a fixed length is 0, or the tree is deeper than [`MAX_DEPTH`](crate::MAX_DEPTH).
    pub fn new(name: impl AsRef<str>, fields: impl IntoIterator<Item = Field>) -> Result<Self> {
        let fields: Vec<_> = fields.into_iter().collect();
        validation::validate(&fields).map_err(|fault| fault.error)?;
        Ok(Self::from_valid(name.as_ref(), fields, &[]))
    }

    /// Reads the flattened tree of a footer.
    ///
    /// This tolerates what real writers produce. The root's repetition is ignored. An annotation
    /// that does not exist or does not fit its field is left out
    /// ([`Column::has_ignored_annotation`]), so a malformed LIST, MAP or FILE is a plain group.
    /// So is a VARIANT with the wrong fields; one with a milder [fault](Field::variant_fault) stays.
    /// A newer writer's annotation is kept as [`Unrecognized`](crate::LogicalType::Unrecognized).
    /// A DECIMAL keeps its scale. A precision that is missing or too large becomes that of the
    /// physical type, and one below the scale becomes the scale. The parser would refuse a
    /// [scale beyond the type](Column::has_oversized_scale), and such a VARIANT.
    ///
    /// # Errors
    ///
    /// If the child counts do not add up, a physical type, length or repetition is missing or
    /// impossible, a DECIMAL has a negative scale, or the tree is deeper than
    /// [`MAX_DEPTH`](crate::MAX_DEPTH).
    pub fn from_elements(elements: &[SchemaElement]) -> Result<Self> {
        elements::read(elements)
    }

    /// The most bytes that the schema of `elements` takes, with its [`shape`](Self::shape), its
    /// index of names, and one copy of every column's path. A long name recurs in the path of each
    /// column under it, so this can be far more than the elements take.
    pub fn memory_bound(elements: &[SchemaElement]) -> usize {
        memory::bound(elements)
    }

    /// Flattens the tree for a footer, with logical and converted types both set where both exist.
    ///
    /// A MAP with an optional key, which the spec forbids and readers refuse, is written as a LIST
    /// of its entries. That keeps every name and level.
    pub fn to_elements(&self) -> Vec<SchemaElement> {
        elements::write(self)
    }

    /// `ignored_annotations` holds column indices.
    pub(crate) fn from_valid(
        name: &str,
        fields: Vec<Field>,
        ignored_annotations: &[usize],
    ) -> Self {
        let mut columns = Vec::with_capacity(fields.len());
        let root = Scope::root(Field::group(name, Repetition::Required, fields));
        Column::collect(&root, &mut columns);
        for &index in ignored_annotations {
            if let Some(column) = columns.get_mut(index) {
                column.ignored_annotation = true;
            }
        }
        Self(Arc::new(Inner {
            root,
            columns,
            shape: OnceLock::new(),
        }))
    }

    /// The name of the root, which is part of no path.
    pub fn name(&self) -> &str {
        self.0.root.group.name()
    }

    /// The top-level fields.
    pub fn fields(&self) -> &[Field] {
        self.0.root.group.fields()
    }

    /// The leaves, in the order of a row group's chunks.
    #[inline]
    pub fn columns(&self) -> &[Column] {
        &self.0.columns
    }

    /// Finds one column by index, path or names; see [`ColumnSelector`].
    ///
    /// ```
    /// # use parqodec_schema::Schema;
    /// let schema: Schema = "message m {
    ///     required int32 a.b;
    ///     required group a { required int32 b; required int32 c; }
    /// }".parse()?;
    /// assert_eq!(schema.find("a.c")?.index(), 2);
    /// assert!(schema.find("a.b").is_err());
    /// assert_eq!(schema.find(r#""a.b""#)?.index(), 0);
    /// assert_eq!(schema.find(["a", "b"])?.index(), 1);
    /// # Ok::<(), parqodec_schema::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no column matches, or several do. The message names the candidates.
    pub fn find(&self, selector: impl ColumnSelector) -> Result<&Column> {
        selector.find_in(self)
    }

    /// The indices of all columns at or under the field that `path` names, in order.
    ///
    /// ```
    /// # use parqodec_schema::Schema;
    /// let schema: Schema = "message m {
    ///     required int64 id;
    ///     optional group point { required double x; required double y; }
    /// }".parse()?;
    /// assert_eq!(schema.select("point")?, [1, 2]);
    /// # Ok::<(), parqodec_schema::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Schema::find`].
    pub fn select(&self, path: &str) -> Result<Vec<usize>> {
        Ok(self.locate(path)?.0.collect())
    }

    /// The same indices as a range, and how many of each column's
    /// [`path_fields`](Column::path_fields) lead to the field, itself included.
    ///
    /// # Errors
    ///
    /// As for [`Schema::find`].
    pub fn locate(&self, path: &str) -> Result<(Range<usize>, usize)> {
        lookup::typed_path(self, path, lookup::Target::LeafOrGroup)
    }

    /// The repetition and definition levels of the deepest group that holds both columns.
    ///
    /// Up to these levels, the two columns of a valid file must agree. The result is `(0, 0)` if
    /// they share only the root, or if an index is out of range.
    pub fn shared_levels(&self, a: usize, b: usize) -> (u8, u8) {
        let (Some(a), Some(b)) = (self.columns().get(a), self.columns().get(b)) else {
            return (0, 0);
        };
        let levels = a.path().parent.shared_levels(&b.path().parent);
        (levels.repetition, levels.definition)
    }

    /// The logical view of a row: a struct of the top-level fields. It is built on first use.
    pub fn shape(&self) -> &Shape {
        let Inner { root, shape, .. } = &*self.0;
        shape.get_or_init(|| Shape::of_root(&root.group))
    }

    pub(crate) fn index(&self) -> &NameIndex {
        self.0.root.index()
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.root.group == other.0.root.group
    }
}

impl Eq for Schema {}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
